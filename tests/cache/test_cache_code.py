"""The code of passes and dialects is in the key."""

import importlib
import sys

import pytest
from cached_runs import Cached
from support import functions, nestpass_opt, run

from nestpass.engine.cache import code
from nestpass.engine.pipeline import registry
from nestpass.engine.user_code.modules import _first_stamp

TEXT = functions(2)
PLUGIN = """
from nestpass.engine import Pass
{imports}

class Mark(Pass):
    def run(self, op, state):
        {statement}
"""


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """A function that writes files and imports them afresh, as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in [name for name in sys.modules if name.startswith("edited_")]:
            del sys.modules[name]

    def load(files, name="edited_plugin"):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            if not (tmp_path / path).exists() or (tmp_path / path).read_text() != text:
                (tmp_path / path).write_text(text)
        forget()
        importlib.invalidate_caches()
        return importlib.import_module(name)

    yield load
    registry._REGISTERED.pop("mark", None)
    forget()


def plugin(value, imports="", first="pass"):
    statement = f"{first}; op.attributes['probe.x'] = {value}"
    return {"edited_plugin.py": PLUGIN.format(imports=imports, statement=statement)}


def test_editing_a_pass_is_a_miss(modules, cached):
    counts = [cached(TEXT, [modules(plugin(value)).Mark()]) for value in (1, 1, 2, 1)]
    assert counts == [(0, 2), (2, 0), (0, 2), (2, 0)]


@pytest.mark.parametrize(
    "files",
    [
        plugin("TABLE[0]", "from edited_helper import TABLE"),
        plugin("edited_helper.TABLE[0]", first="import edited_helper"),
        plugin("helper.TABLE[0]", "helper = __import__('edited_' + 'helper')"),
        plugin("importlib.import_module('edited_helper').TABLE[0]", "import importlib"),
        plugin("inner.TABLE[0]", first="from edited_package import inner")
        | {
            "edited_package/__init__.py": "",
            "edited_package/inner.py": "from .deep import TABLE",
            "edited_package/deep.py": "from edited_helper import TABLE",
        },
    ],
    ids=["from", "late", "computed", "by-name", "package"],
)
def test_editing_a_helper_is_a_miss(modules, tmp_path, files):
    cached, counts = Cached(tmp_path / "cache"), []
    for value in (1, 1, 2):
        module = modules(files | {"edited_helper.py": f"TABLE = ({value},)"})
        counts.append(cached(TEXT, [module.Mark()]))
        assert f"probe.x = {value}" in cached.seen.output
    assert counts == [(0, 2), (2, 0), (0, 2)]


def test_changing_an_installed_library_is_a_miss(modules, tmp_path, monkeypatch):
    cached = Cached(tmp_path / "cache")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    for value in (1, 22):
        library = {"site-packages/edited_library/__init__.py": f"TABLE = [{value}]"}
        module = modules(plugin("TABLE[0]", "from edited_library import TABLE") | library)
        _first_stamp.cache_clear()
        assert [cached(TEXT, [module.Mark()]) for _ in range(2)] == [(0, 2), (2, 0)]


@pytest.mark.parametrize(("value", "runs_first"), [("{}", False), ("TABLE[0]", True)])
def test_code_older_than_its_file_is_not_kept_under_the_new(modules, tmp_path, value, runs_first):
    def version(number):
        return plugin(value.format(number), f"TABLE = [{number}]")

    cached, old = Cached(tmp_path / "cache"), modules(version(1))
    if runs_first:
        cached(TEXT, [old.Mark()])
    (tmp_path / "edited_plugin.py").write_text(version(2)["edited_plugin.py"])
    cached(TEXT, [old.Mark()])
    assert cached(TEXT, [modules(version(2)).Mark()]) == (0, 2)


def test_a_constant_that_was_assigned_is_in_the_key(modules, tmp_path):
    cached, module = Cached(tmp_path / "cache"), modules(plugin("LEVEL", "LEVEL = 1"))
    cached(TEXT, [module.Mark()])
    module.input_text = "what no function names"
    assert cached(TEXT, [module.Mark()]) == (2, 0)
    module.LEVEL = 2
    assert cached(TEXT, [module.Mark()]) == (0, 2)


def test_code_without_a_file_is_keyed_by_its_bytecode(modules, tmp_path):
    counts = []
    for value in (1, 1, 2):
        module = modules(plugin(value))
        del module.__file__
        counts.append(Cached(tmp_path / "cache")(TEXT, [module.Mark()]))
    assert counts == [(0, 2), (2, 0), (0, 2)]


def test_a_pass_that_reads_lines_hits_only_in_place(modules, cached):
    mark = modules(plugin("op.location.line")).Mark
    assert [cached(x, [mark()]) for x in (TEXT, TEXT, "\n" + TEXT)] == [(0, 2), (2, 0), (0, 2)]


def test_a_pass_that_reads_file_names_hits_only_in_that_file(modules, tmp_path):
    cached, mark = Cached(tmp_path / "cache"), modules(plugin("op.location.file[0]")).Mark
    cached(TEXT, [mark()])
    assert cached("\n" + TEXT, [mark()]) == (2, 0)
    assert cached(TEXT, [mark()], file="other.mlir") == (0, 2)


def test_a_pass_that_a_dynamic_pipeline_names_is_an_input(modules, tmp_path):
    cached, counts = Cached(tmp_path / "cache"), []
    outer = {"edited_outer.py": PLUGIN.format(imports="", statement="state.run_pipeline('mark')")}
    for value in (1, 1, 2):
        registry.register_pass(modules(plugin(value) | outer).Mark)
        counts.append(cached(TEXT, [importlib.import_module("edited_outer").Mark()]))
    assert counts == [(0, 2), (2, 0), (0, 2)]


def test_our_own_code_is_in_the_key(tmp_path, monkeypatch):
    Cached(tmp_path)(TEXT, "func.func(cse)")
    read = code._read
    monkeypatch.setattr(code, "_our_digest", code._our_digest.__wrapped__)
    monkeypatch.setattr(code, "_read", lambda path: read(path) + b"#" * ("dominance" in path))
    assert Cached(tmp_path)(TEXT, "func.func(cse)") == (0, 2)


def test_editing_a_dialect_plugin_is_a_miss(tmp_path):
    path, flags = tmp_path / "acme.py", ["-p", "builtin.module(func.func(cse))", "-v"]
    text = 'func.func @f() {\n  %0 = "acme.op"() : () -> i1\n  return\n}'
    results = []
    for effects in ("None", "None", "0"):
        path.write_text(
            "from nestpass.ir import Dialect, register_dialect\n"
            f"register_dialect(Dialect('acme')).light('op', effects={effects})\n"
        )
        result = nestpass_opt(
            *flags, "--load-dialect-plugin", path, "--cache-dir", tmp_path, text=text
        )
        results.append(("1 hits" in result.stderr, "acme.op" in result.stdout))
    assert results == [(False, True), (True, True), (False, False)]


def test_the_folds_of_a_plugin_are_in_the_key_and_stock_ones_do_not_hinder(tmp_path):
    path = tmp_path / "folds.py"
    (tmp_path / "script.py").write_text(
        "import sys, folds\nfrom nestpass.cli import main\n"
        "from nestpass.engine.rewriting import registry\n"
        "for name in registry._STOCK: registry._load(name)\nmain(sys.argv[1:])"
    )
    flags = ["-p", "builtin.module(func.func(canonicalize))", "-v", "--cache-dir", tmp_path]
    results = []
    for body in ("None", "None", "op.operands[0]"):
        path.write_text(
            "from nestpass.engine import register_fold\n"
            f"register_fold('arith.muli')(lambda op, constants: {body})\n"
        )
        result = run([sys.executable, tmp_path / "script.py", *flags], TEXT)
        results.append(("2 hits" in result.stderr, "arith.muli" in result.stdout))
    assert results == [(False, True), (True, True), (False, False)]


def test_a_dialect_that_is_declared_from_data_is_keyed_on_its_declarations(tmp_path):
    (tmp_path / "from_data.py").write_text(
        "import json, pathlib\nfrom nestpass.ir import Dialect, register_dialect\n"
        "def declare(text):\n"
        "    register_dialect(Dialect('acme')).light('op', **json.loads(text))\n"
        "declare(pathlib.Path(__file__).with_suffix('.json').read_text())\n"
    )
    text = 'func.func @f() {\n"acme.op"() : () -> ()\nreturn\n}\n'
    flags = ["-p", "builtin.module(func.func(cse))", "-v", "--cache-dir", tmp_path]
    results = []
    for data in ("{}", "{}", '{"effects": 0}'):
        (tmp_path / "from_data.json").write_text(data)
        result = nestpass_opt(*flags, "--load-pass-plugin", tmp_path / "from_data.py", text=text)
        results.append(("1 hits" in result.stderr, "acme.op" in result.stdout))
    assert results == [(False, True), (True, True), (False, False)]


def test_the_log_says_why_an_anchor_missed(tmp_path):
    (tmp_path / "reading.py").write_text(
        "from nestpass.engine import register_pass\n@register_pass\n"
        "def read(op, state): state.depends_on_file('facts')\n"
    )
    flags = ["-p", "builtin.module(func.func(read))", "-v", "--cache-dir=cache"]
    logs = []
    for facts in ("old", "new"):
        (tmp_path / "facts").write_text(facts)
        logs += [nestpass_opt(*flags, "--load-pass-plugin=reading.py", text=TEXT, cwd=tmp_path)]
    assert "2 missed: no entry is for this text, pipeline, flags and code" in logs[0].stderr
    assert "2 missed: an entry is there, but the file 'facts' has changed" in logs[1].stderr
