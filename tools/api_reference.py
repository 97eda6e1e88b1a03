"""Write `docs/api.md` from the docstrings and signatures of the public names.

With `--check`, it changes nothing, and fails if the page is out of date. It reads the source
beside it, so the page is the same whether the installed package is compiled or not.
"""

from __future__ import annotations

import argparse
import ast
import difflib
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ("ir", "engine", "instrument", "passes.xdsl", "cli")
HEAD = """\
# API reference

Every public name, from the source: `python tools/api_reference.py` writes this page. The other
pages explain how the parts fit together. [Builders](building.md) follow from each operation's
declaration, so ask for them one by one, as in `help(stablehlo.transpose)`.

<!-- fmt:off -->
"""
_SHOWN_DECORATORS = ("property", "staticmethod", "classmethod")


class Definition(NamedTuple):
    """What a name stands for, and in which file. `doc` is that of a variable."""

    file: Path
    node: ast.AST
    doc: str = ""


@cache
def _tree(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def _file_of(path: Path) -> Path:
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _statements(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement, also under `if TYPE_CHECKING:`, with the string that follows it."""
    for each, after in pairwise([*body, ast.Pass()]):
        if isinstance(each, ast.If):
            yield from _statements(each.body)
        else:
            text = after.value if isinstance(after, ast.Expr) else None
            yield each, str(text.value) if isinstance(text, ast.Constant) else ""


def _name_of(node: ast.stmt) -> str:
    if isinstance(node, (ast.ClassDef, ast.FunctionDef)):
        return node.name
    if isinstance(node, (ast.Assign, ast.AnnAssign)):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return ""


def find(file: Path, name: str) -> Definition | None:
    """Follow imports to where `name` is defined. There is none if it is not the project's."""
    for node, doc in reversed(list(_statements(_tree(file).body))):  # the last overload is the code
        if _name_of(node) == name:
            return Definition(file, node, doc)
        if isinstance(node, ast.ImportFrom) and node.level:
            home = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in [each for each in node.names if (each.asname or each.name) == name]:
                module = _file_of(home / alias.name)
                if alias.name.islower() and home.is_dir() and module.exists():
                    return Definition(module, _tree(module))
                return find(_file_of(home), alias.name)
    return None


def exported(file: Path) -> list[str]:
    """The names in `__all__`, or else all that the module defines without an underscore."""
    listed = find(file, "__all__")
    if listed is not None and isinstance(listed.node, ast.Assign):
        return sorted(ast.literal_eval(listed.node.value), key=str.lower)
    names = [_name_of(node) for node, _ in _statements(_tree(file).body)]
    return sorted({name for name in names if name[:1] not in "_"}, key=str.lower)


def _docstring(text: str | None) -> list[str]:
    lines = f'"""{text}{chr(10) * (chr(10) in (text or ""))}"""'.split("\n") if text else []
    return [each and "    " + each for each in lines]


def _parameters(node: ast.arguments) -> list[str]:
    """The text of each parameter. Commas inside brackets do not separate them."""
    found = [""]
    for piece in ast.unparse(node).split(", "):
        is_open = sum(map(found[-1].count, "([")) > sum(map(found[-1].count, ")]"))
        found[-1:] = [f"{found[-1]}, {piece}"] if is_open else [found[-1], piece]
    return [re.sub(r"^([^=]*: [^=]*)=", r"\1 = ", each) for each in found[1:]]


def _function(node: ast.FunctionDef, name: str = "", doc: str | None = None) -> list[str]:
    lines = [f"@{x}" for x in map(ast.unparse, node.decorator_list) if x in _SHOWN_DECORATORS]
    lines.append(f"def {name or node.name}(")
    for index, each in enumerate(_parameters(node.args)):
        if index and len(lines[-1]) + len(each) > 90:
            lines[-1:] = [lines[-1] + ",", " " * 8 + each]
        else:
            lines[-1] += ", " * bool(index) + each
    body = _docstring(doc or ast.get_docstring(node))
    returns = "" if node.returns is None else f" -> {ast.unparse(node.returns)}"
    lines[-1] += f"){returns}:" + " ..." * (not body)
    return lines + body


def _forwarding(found: Definition, node: ast.stmt) -> list[str]:
    """A method such as `op = _declaring(OpDefinition)` takes the arguments of that class."""
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call) and node.value.args:
        target = find(found.file, ast.unparse(node.value.args[-1]))
        if target is not None and isinstance(target.node, ast.ClassDef):
            for each in target.node.body:
                if isinstance(each, ast.FunctionDef) and each.name == "__init__":
                    return _function(each, _name_of(node), ast.get_docstring(target.node))
    return []


def _is_for_users(found: Definition, constructor: ast.FunctionDef, public: set[str]) -> bool:
    """Whether users can call it: it has parameters, and needs no object of a private class."""
    arguments = constructor.args.args[1:]
    required = arguments[: len(arguments) - len(constructor.args.defaults)]
    names = {x.id for each in required for x in ast.walk(each) if isinstance(x, ast.Name)} - public
    private = [
        x for x in names if isinstance(getattr(find(found.file, x), "node", 0), ast.ClassDef)
    ]
    is_interned = found.file.parent.name == "attributes"  # those are made by their `get`
    return bool(arguments or constructor.args.kwonlyargs) and not private and not is_interned


def _variable(node: ast.AST, doc: str) -> list[str]:
    is_alias = isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias"
    if isinstance(node, ast.AnnAssign) and not is_alias:
        annotation = ast.unparse(node.annotation)
        text = ast.unparse(node.target) + ("" if annotation == "Final" else f": {annotation}")
    else:
        text = ast.unparse(node) if is_alias or not isinstance(node, ast.stmt) else _name_of(node)
    return [text.removeprefix("self."), *[each[4:] for each in _docstring(doc)]]


def _with_type(field: ast.stmt, constructor: ast.FunctionDef) -> ast.stmt:
    """`self.x = x` has the type of the parameter `x`."""
    if isinstance(field, ast.Assign) and isinstance(field.targets[0], ast.Attribute):
        for each in constructor.args.args + constructor.args.kwonlyargs:
            if each.annotation is not None and each.arg == ast.unparse(field.value):
                return ast.AnnAssign(field.targets[0], each.annotation, None, 0)
    return field


def _members(found: Definition, public: set[str]) -> dict[str, list[str]]:
    """The public members of a class, with those of the bases that have no entry of their own."""
    assert isinstance(found.node, ast.ClassDef)
    members: dict[str, list[str]] = {}
    for name in map(ast.unparse, found.node.bases):
        if name not in public and (base := find(found.file, name)) is not None:
            members |= _members(base, public) if isinstance(base.node, ast.ClassDef) else {}
    for node, doc in _statements(found.node.body):
        name = _name_of(node)
        if isinstance(node, ast.FunctionDef):
            is_setter = any(ast.unparse(x).endswith(".setter") for x in node.decorator_list)
            is_shown = _is_for_users(found, node, public) if name == "__init__" else name[0] != "_"
            if is_shown and not is_setter:
                members[name] = _function(node)
            for field, text in _statements(node.body) if name == "__init__" else ():
                if own := re.fullmatch(r"self\.([^\W_]\w*)", _name_of(field)):
                    members.setdefault(own[1], _variable(_with_type(field, node), text))
        elif name[:1] not in "_" and not isinstance(node, ast.ClassDef):
            members[name] = _forwarding(found, node) or _variable(node, doc)
    return members


def _class(found: Definition, public: set[str]) -> list[str]:
    assert isinstance(found.node, ast.ClassDef)
    bases = [
        x for x in map(ast.unparse, found.node.bases) if x in public or not find(found.file, x)
    ]
    lines = _docstring(ast.get_docstring(found.node))
    lines += [x and "    " + x for each in _members(found, public).values() for x in each]
    listed = f"({', '.join(bases)})" if bases else ""
    return [f"class {found.node.name}{listed}:" + " ..." * (not lines), *lines]


def _section(title: str, file: Path, public: set[str]) -> Iterator[str]:
    yield f"## `{title}`\n\n{(ast.get_docstring(_tree(file)) or '').partition(chr(10) * 2)[0]}\n"
    variables, modules = [], []
    for name in exported(file):
        found = find(file, name)
        if found is None:
            raise SystemExit(f"{file} exports '{name}', whose definition was not found")
        if isinstance(found.node, ast.Module):
            modules.append((f"{title}.{name}", found.file))
        elif isinstance(found.node, (ast.ClassDef, ast.FunctionDef)):
            node = found.node
            lines = _function(node) if isinstance(node, ast.FunctionDef) else _class(found, public)
            yield f"### `{name}`\n\n```pyi\n" + "\n".join(lines) + "\n```\n"
        else:
            variables += _variable(found.node, found.doc)
    if variables:
        yield (
            f"### Constants and aliases of `{title}`\n\n```pyi\n" + "\n".join(variables) + "\n```\n"
        )
    for name, module in modules:
        yield from _section(name, module, public | set(exported(module)))


def page() -> str:
    files = {f"nestpass.{name}": _file_of(ROOT.joinpath(*name.split("."))) for name in PACKAGES}
    public = {name for file in files.values() for name in exported(file)}
    return "\n".join(
        [HEAD, *[x for name, file in files.items() for x in _section(name, file, public)]]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "api.md", help="its file")
    arguments = parser.parse_args()
    text = page()
    if not arguments.check:
        arguments.page.write_text(text, "utf-8")
        return 0
    stored = arguments.page.read_text("utf-8")
    if stored != text:
        sys.stdout.writelines(difflib.unified_diff(stored.splitlines(True), text.splitlines(True)))
        print(f"{arguments.page} is out of date: run `python tools/api_reference.py`")
    return int(stored != text)


if __name__ == "__main__":
    sys.exit(main())
