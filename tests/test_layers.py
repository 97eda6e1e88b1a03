"""A folder imports only from those below it, and passes/ and cli/ use only public names."""

import ast
import importlib

import pytest
from support import ROOT

LAYERS = ["ir", "instrument", "engine", "passes", "cli"]


def sources(folder):
    for path in sorted((ROOT / folder).rglob("*.py")):
        yield path.relative_to(ROOT), ast.parse(path.read_text(encoding="utf-8"))


def imports(folder):
    """Each `(file, module as a list of parts, name)` that the folder takes from the project."""
    for path, tree in sources(folder):
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = list(path.parts[: len(path.parts) - node.level])
                module = base + (node.module.split(".") if node.module else [])
                for alias in node.names:
                    yield str(path), module or [alias.name], alias.name
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                names = [getattr(node, "module", ""), *(alias.name for alias in node.names)]
                assert not any(name.startswith("nestpass") for name in names), path


@pytest.mark.parametrize("folder", LAYERS)
def test_a_folder_imports_only_from_those_below(folder):
    allowed = LAYERS[: LAYERS.index(folder) + 1]
    assert [row for row in imports(folder) if row[1][0] not in allowed] == []


@pytest.mark.parametrize("folder", ["passes", "cli"])
def test_only_public_names_are_imported(folder):
    def is_public(module, name):
        exported = importlib.import_module(f"nestpass.{module[0]}").__all__
        return len(module) == 1 and name in [*exported, *module]

    assert [row for row in imports(folder) if row[1][0] != folder and not is_public(*row[1:])] == []


@pytest.mark.parametrize("folder", ["passes", "cli"])
def test_no_private_member_of_another_object_is_used(folder):
    def is_private(node):
        if not isinstance(node, ast.Attribute) or getattr(node.value, "id", "") == "self":
            return False
        return node.attr.startswith("_") and not node.attr.endswith("__")

    used = [
        (str(path), x.attr)
        for path, tree in sources(folder)
        for x in ast.walk(tree)
        if is_private(x)
    ]
    assert used == []
