"""Puts docstrings into the C that mypyc writes, so that `help` works on a compiled install.

mypyc leaves them out, and Python cannot set that of a compiled function later. As constants in the
library they cost nothing at start-up. `setup.py` calls `add_docstrings` before it compiles.
"""

from __future__ import annotations

import ast
import re
from pathlib import Path

# mypyc writes the tables of a module's classes and functions first, and this definition last.
_MODULE = re.compile(
    r'(static struct PyModuleDef \w+ = \{\s*PyModuleDef_HEAD_INIT,\s*"([\w.]+)",\s*)NULL'
)
_TABLE = re.compile(
    r"^static (?:PyMethodDef|PyGetSetDef|PyTypeObject) (\w+)(?:\[\])? = \{\n.*?^\};", re.M | re.S
)
_DOC = r'PyDoc_STR\((NULL|"(?:[^"\\]|\\.)*")\)'
_FUNCTION = re.compile(r'(\{"(\w+)",[^{}"]*?)' + _DOC)
_PROPERTY = re.compile(r'(\{"(\w+)",[^{}"]*?)NULL(, NULL\})')


def _literal(text: str) -> str:
    """A C string. A question mark is escaped too, as two of them may start a trigraph."""
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(x) if x in plain else f"\\{x:03o}" for x in text.encode()) + '"'


def _after_signature(signature: str, doc: str | None) -> str:
    """Python reads a compiled function's signature from the start of its docstring."""
    parts = [signature] * (signature != "NULL") + ([_literal(doc)] if doc else [])
    return f"PyDoc_STR({' '.join(parts) or 'NULL'})"


def _function_docs(holder: ast.Module | ast.ClassDef) -> dict[str, str]:
    functions = [each for each in holder.body if isinstance(each, ast.FunctionDef)]
    return {each.name: doc for each in functions if (doc := ast.get_docstring(each))}


def _document_members(table: str, docs: dict[str, str]) -> str:
    def function(found: re.Match[str]) -> str:
        return found[1] + _after_signature(found[3], docs.get(found[2]))

    def getter(found: re.Match[str]) -> str:
        return found[1] + _literal(docs[found[2]]) + found[3] if found[2] in docs else found[0]

    if table.startswith("static PyGetSetDef"):
        return _PROPERTY.sub(getter, table)
    return _FUNCTION.sub(function, table)


def _document_module(code: str, tree: ast.Module) -> str:
    """Add the docstrings of `tree` to the tables in `code`, which is the C of that module."""
    classes = {each.name: each for each in tree.body if isinstance(each, ast.ClassDef)}
    owners: dict[str, ast.ClassDef] = {}  # by the C name of each table of a class
    for table in _TABLE.finditer(code):
        name = re.search(r'\.tp_name = "(\w+)"', table[0])
        if name is not None and name[1] in classes:
            tables = [table[1], *re.findall(r"\.tp_(?:getset|methods) = (\w+)", table[0])]
            owners |= dict.fromkeys(tables, classes[name[1]])

    def document(table: re.Match[str]) -> str:
        if table[1] not in owners:
            is_module = table[1].endswith("module_methods")
            return _document_members(table[0], _function_docs(tree)) if is_module else table[0]
        owner = owners[table[1]]
        if table[0].startswith("static PyTypeObject"):
            return re.sub(
                _DOC, lambda x: _after_signature(x[1], ast.get_docstring(owner)), table[0]
            )
        return _document_members(table[0], _function_docs(owner))

    return _TABLE.sub(document, code)


def add_docstrings(c_file: Path, sources: Path) -> None:
    """Rewrite `c_file`. The modules that it was made from are in packages under `sources`."""
    code, pieces, start = c_file.read_text("utf-8"), [], 0
    for module in _MODULE.finditer(code):
        tree = ast.parse(sources.joinpath(*module[2].split(".")).with_suffix(".py").read_bytes())
        doc = ast.get_docstring(tree)
        pieces.append(_document_module(code[start : module.start()], tree))
        pieces.append(module[1] + (_literal(doc) if doc else "NULL"))
        start = module.end()
    c_file.write_text("".join([*pieces, code[start:]]), "utf-8")
