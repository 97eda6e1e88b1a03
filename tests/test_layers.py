"""Imports run one way, and private names stay at home.

A unit is a sub-package of one of the five folders, or a loose file in one.
"""

import ast
import importlib
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import pytest
from support import ROOT

from nestpass.ir.core import INTERNAL_FIELDS

LAYERS = ["ir", "instrument", "engine", "passes", "cli"]
FIELDS = {name for names in INTERNAL_FIELDS.values() for name in names.split()}
# What the standard library itself spells with an underscore.
STANDARD = {
    "_asdict",
    "_dump_registry",
    "_exit",
    "_field_defaults",
    "_fields",
    "_getframe",
    "_make",
    "_replace",
}


class Import(NamedTuple):
    file: tuple
    module: tuple
    name: str
    is_for_types: bool


@cache
def sources(folder):
    """The syntax tree of each module, by the parts of its name."""
    return {
        path.relative_to(ROOT).with_suffix("").parts: ast.parse(path.read_text(encoding="utf-8"))
        for path in sorted((ROOT / folder).rglob("*.py"))
    }


def unit(module):
    return "/".join(module[:2])


def file_of(module):
    is_package = ROOT.joinpath(*module).is_dir()
    return (*module, "__init__") if is_package else module


@cache
def imports(folder):
    """All that the folder takes from the project, inside functions too."""
    found = []
    for file, tree in sources(folder).items():
        guards = [x for x in ast.walk(tree) if isinstance(x, ast.If)]
        typed = {y for x in guards if getattr(x.test, "id", "") == "TYPE_CHECKING" for y in x.body}
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = (*file[: -node.level], *(node.module.split(".") if node.module else ()))
                for alias in node.names:
                    path = ROOT.joinpath(*module, alias.name)
                    is_module = alias.name.islower() and (
                        path.with_suffix(".py").exists() or (path / "__init__.py").exists()
                    )
                    target = (*module, alias.name) if is_module else module
                    found.append(Import(file, target, alias.name, node in typed))
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                names = [getattr(node, "module", ""), *(alias.name for alias in node.names)]
                assert not any(name.startswith("nestpass") for name in names), file
    return found


def circle(edges):
    graph = defaultdict(set)
    for start, end in edges:
        if start != end:
            graph[start].add(end)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return " -> ".join(reversed(error.args[1]))
    return None


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def is_own(node):
    return getattr(getattr(node.value, "func", node.value), "id", "") in ("self", "cls", "super")


@cache
def private_members(folder):
    """The private members that each unit's classes define."""
    defined = defaultdict(set)
    for file, tree in sources(folder).items():
        for node in ast.walk(tree):
            if isinstance(node, (ast.ClassDef, ast.Module)):
                for each in node.body:
                    targets = getattr(each, "targets", [getattr(each, "target", each)])
                    names = [getattr(x, "id", getattr(x, "name", "")) for x in targets]
                    defined[unit(file)].update(names)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                if is_own(node):
                    defined[unit(file)].add(node.attr)
    return defined


def private_uses(folder):
    """Each `(file, name)` where a private member of another object is used."""
    return {
        (file, node.attr)
        for file, tree in sources(folder).items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and is_private(node.attr) and not is_own(node)
    }


@cache
def compiled_units():
    (patterns,) = [
        node.value.func.value.value.split()
        for node in ast.parse((ROOT / "setup.py").read_text(encoding="utf-8")).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "COMPILED"
    ]
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    return {unit(path.relative_to(ROOT).with_suffix("").parts) for path in paths}


@pytest.mark.parametrize("folder", LAYERS)
def test_a_folder_imports_only_from_those_below(folder):
    allowed = LAYERS[: LAYERS.index(folder) + 1]
    assert [each for each in imports(folder) if each.module[0] not in allowed] == []


@pytest.mark.parametrize("folder", LAYERS)
def test_no_files_import_each_other_at_run_time(folder):
    real = [each for each in imports(folder) if not each.is_for_types]
    assert circle(("/".join(x.file), "/".join(file_of(x.module))) for x in real) is None


@pytest.mark.parametrize("folder", LAYERS)
def test_no_units_import_each_other_at_run_time(folder):
    real = [each for each in imports(folder) if not each.is_for_types]
    assert circle((unit(each.file), unit(file_of(each.module))) for each in real) is None


@pytest.mark.parametrize("folder", LAYERS)
def test_no_private_name_is_imported_from_another_unit(folder):
    foreign = [each for each in imports(folder) if unit(each.file) != unit(each.module)]
    assert [x for x in foreign if is_private(x.name) and x.name != x.module[-1]] == []


@pytest.mark.parametrize("folder", LAYERS)
def test_private_members_stay_in_their_unit(folder):
    """`ir`, and units with compiled loops, may also use the fields that `ir/core` lists."""
    defined = private_members(folder)
    assert [
        ("/".join(file), name)
        for file, name in sorted(private_uses(folder))
        if name not in defined[unit(file)] | STANDARD
        and not (name in FIELDS and (folder == "ir" or unit(file) in compiled_units()))
    ] == []


def test_only_ir_body_knows_the_forms_of_a_body():
    inside = {"stored_body", "replace_body", "TextBody", "PackedBody", "PrintedBody", "AbsentBody"}
    users = {unit(x.file) for folder in LAYERS for x in imports(folder) if x.name in inside}
    assert users == {"ir/body"}


def test_stock_passes_import_only_public_names():
    def is_public(each):
        exported = importlib.import_module(f"nestpass.{each.module[0]}").__all__
        is_top = each.module[1:] in ((), (each.name,))
        return is_top and each.name in [*exported, each.module[0]]

    assert [x for x in imports("passes") if x.module[0] != "passes" and not is_public(x)] == []


@pytest.mark.parametrize("folder", ["passes", "cli"])
def test_no_private_member_of_another_object_is_used(folder):
    assert list(private_uses(folder)) == []
