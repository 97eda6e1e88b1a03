"""The tool that writes the API reference, and `help` on the installed package."""

import ast
import importlib
import inspect
import re
import runpy
import sys

import pytest
from support import ROOT, run

TOOL = ROOT / "tools" / "api_reference.py"
PACKAGES = ["ir", "engine", "instrument"]


def test_the_page_has_each_public_name_and_no_private_one(tmp_path):
    page = tmp_path / "api.md"
    assert run([sys.executable, TOOL, "--page", page]).returncode == 0
    text = page.read_text("utf-8")
    for package in PACKAGES:
        for name in importlib.import_module(f"nestpass.{package}").__all__:
            assert re.search(rf"^(### `|## `nestpass\.{package}\.|){name}\b", text, re.MULTILINE), (
                name
            )
    assert re.findall(r"^ *(?:def|class) _(?!_init__)\w+", text, re.MULTILINE) == []
    assert "def walk(self" in text


def test_a_page_that_is_out_of_date_fails_the_check(tmp_path):
    page = tmp_path / "api.md"
    command = [sys.executable, TOOL, "--page", page]
    run(command, check=True)
    assert run([*command, "--check"]).returncode == 0
    page.write_text(page.read_text("utf-8").replace("def walk(", "def stroll("), "utf-8")
    done = run([*command, "--check"])
    assert (done.returncode, "-    def stroll(" in done.stdout) == (1, True)


@pytest.mark.parametrize("package", PACKAGES)
def test_the_installed_package_has_the_docstrings_of_the_source(package):
    """This is a test of `tools/docstrings.py` where the install is compiled."""
    tool, module = runpy.run_path(str(TOOL)), importlib.import_module(f"nestpass.{package}")
    pairs = []
    for name in module.__all__:
        node, installed = (
            tool["find"](ROOT / package / "__init__.py", name).node,
            getattr(module, name),
        )
        # On some versions of Python, mypyc makes a module in a way that drops its own docstring.
        if isinstance(node, (ast.ClassDef, ast.FunctionDef)):
            pairs.append((name, node, installed))
        for each in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(each, ast.FunctionDef) and not each.name.startswith("_"):
                pairs.append((f"{name}.{each.name}", each, getattr(installed, each.name)))
    documented = [(name, ast.get_docstring(node), each) for name, node, each in pairs]
    assert len(documented) > 20
    assert [name for name, doc, each in documented if doc and inspect.getdoc(each) != doc] == []
