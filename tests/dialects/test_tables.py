"""Table files, the ones that we ship, and how dialects reach workers and cache keys."""

import json
import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from support import ROOT, nestpass_opt, parse, run, run_pipeline

from nestpass.ir import (
    Context,
    Dialect,
    DialectExtension,
    DialectLoadError,
    Effect,
    Enum,
    constraints,
    load_dialect,
)
from nestpass.ir.core.context import forget_dialects
from nestpass.ir.declare.dialect import definition_in, operation_names
from nestpass.ir.text.syntax import hooks_of

SHIPPED = sorted((ROOT / "ir" / "dialects" / "tables").glob("*.json"))
# Written by the first release that had tables. Never make it anew: later ones must still open it.
FORMAT_1 = Path(__file__).parent / "wave-format-1.json"
MIRRORS = """
func.func @{0}(%in: !wave.signal<f32 at 8>) {{
  %0 = wave.mirror %in in time : <f32 at 8>
  %1 = wave.mirror %in in time : <f32 at 8>
  wave.play %1 : <f32 at 8>
  wave.play %0 : <f32 at 8>
  return
}}
"""


def loaded(*paths):
    context = Context()
    load_dialect(*paths, context=context)
    return context


@pytest.fixture
def changed(tmp_path):
    def write(change, name="changed.json"):
        table = json.loads(FORMAT_1.read_text())
        change(table, table["dialects"]["wave"])
        (tmp_path / name).write_text(json.dumps(table))
        return tmp_path / name

    return write


def test_a_table_of_format_1_reaches_spawned_workers():
    module = loaded(FORMAT_1).parse(MIRRORS.format("f") + MIRRORS.format("g"), lazy=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        run_pipeline("func.func(cse)", module, pool)
    assert str(module).count("wave.mirror %arg0 in time : <f32 at 8>") == 2


def test_an_extension_that_workers_cannot_import_keeps_the_work_at_home():
    DialectExtension("wave").op("mirror", effects=Effect.WRITE)
    try:
        module = loaded(FORMAT_1).parse(MIRRORS.format("f") + MIRRORS.format("g"), lazy=True)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            run_pipeline("func.func(cse)", module, pool)
        assert str(module).count("wave.mirror") == 4
    finally:
        forget_dialects([__name__])


def test_stock_passes_use_a_tables_functions_and_calls():
    code = DialectExtension("wave")
    code.op("func", like="func.func")
    code.allow_inlining()
    try:
        module = loaded(FORMAT_1).parse((ROOT / "examples" / "wave.mlir").read_text())
        run_pipeline("inline,symbol-dce", module, "serial")
    finally:
        forget_dialects([__name__])
    assert "@squared" not in str(module) and "wave.map" in str(module)


def test_what_a_later_release_adds_is_passed_over(changed):
    def change(table, wave):
        table["novel"] = wave["novel"] = wave["operations"]["play"]["novel"] = [1]
        wave["constraints"]["Wave_Signal"]["test"] = ["not", ["novel", ["self"]]]
        wave["operations"]["mirror"]["effects"] = [["novel"]]

    module = loaded(changed(change)).parse(MIRRORS.format("f"))
    assert {op.effects for op in module.walk() if op.name == "wave.mirror"} == {Effect.UNKNOWN}


@pytest.mark.parametrize(
    "change, problem",
    [
        (lambda table, wave: table.update({"nestpass-table": 2}), "has format 2"),
        (lambda table, wave: table.pop("dialects"), "not a dialect table"),
        (lambda table, wave: wave["operations"]["map"].update(traits=1), r"map\.traits must be"),
        (lambda table, wave: wave["constraints"].pop("Wave_Axis"), "wave.mirror.*Wave_Axis"),
        (lambda table, wave: wave["constraints"]["AnyFloat"].update(test=["call"]), "AnyFloat"),
        (lambda table, wave: wave["constraints"]["StrAttr"].update(implied="?"), "wave.func"),
    ],
)
def test_a_damaged_table_is_refused_when_it_is_loaded(changed, change, problem):
    with pytest.raises(DialectLoadError, match=f"changed.json.*{problem}"):
        loaded(changed(change))


@pytest.mark.parametrize(
    "name, problem", [("absent.td", "cannot read"), ("x.json", "not a dialect")]
)
def test_the_command_reports_a_bad_file(tmp_path, name, problem):
    (tmp_path / "x.json").write_text("{")
    done = nestpass_opt(f"--load-dialect={tmp_path / name}", f"-I{tmp_path}")
    assert done.returncode == 1 and problem in done.stderr and "Traceback" not in done.stderr


def test_a_format_that_we_cannot_read_is_reported_and_not_guessed(changed):
    def change(table, wave):
        for each in (wave["operations"]["play"], wave["types"]["signal"]):
            each["syntax"].append("novel")

    context = loaded(changed(change))
    report = "\n".join(context.dialect("wave").missing())
    assert re.search(r"wave.play lacks a format.*generic form only", report)
    assert str(context.parse_type("!wave.signal<f32  at 8>")) == "!wave.signal<f32  at 8>"


def test_files_of_one_dialect_add_up_and_save_as_one(changed, tmp_path):
    def change(table, wave):
        wave["operations"] = {"stop": wave["operations"]["play"]}
        wave["constraints"] = {"Wave_Signal": {"summary": "any type"}}

    context = loaded(FORMAT_1, changed(change))
    context.dialect("wave").save(tmp_path / "both.json")
    for each in (context, loaded(tmp_path / "both.json")):
        text = MIRRORS.format("f") + "%c = arith.constant true\nwave.stop %c : i1"
        assert "wave.stop %true : i1" in str(each.parse(text))


def test_a_digest_follows_the_declarations(changed):
    def declared(limit, effects):
        dialect = Dialect("digested")
        bound = constraints.Constraint("small", lambda type: type.width < limit)
        dialect.op("a", operands={"x": bound}, effects=effects, syntax="$x attr-dict `:` type($x)")
        return dialect

    used = declared(8, Effect.READ)
    hooks_of(definition_in(used, "digested.a"))
    others = [declared(8, Effect.READ), declared(9, Effect.READ), declared(8, Effect.WRITE)]
    assert [each.digest == used.digest for each in others] == [True, False, False]
    spaced = [Dialect("digested"), Dialect("digested")]
    for dialect, separator in zip(spaced, ("|", " | "), strict=True):
        flags = Enum("flags", {"a": 1, "b": 2}, bits=True, separator=separator)
        dialect.op("a", attributes={"flags": flags.integer_attr()})
    assert spaced[0].digest != spaced[1].digest
    edited = changed(lambda table, wave: wave["operations"]["play"].update(effects=[]))
    first, again, other = [loaded(x).dialect("wave").digest for x in (FORMAT_1, FORMAT_1, edited)]
    assert first == again != other


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_shipped_table_declares_all_its_operations_and_holds_no_code(path):
    dialect, text = Context().dialect(path.stem), path.read_text()
    for name in operation_names(dialect):
        hooks_of(definition_in(dialect, name))
    assert not [each for each in dialect.missing() if "not in the table" in each]
    assert "LLVM Project" in text and not re.search(r'\$_|::\w+[(<]|"description":', text)


def test_tables_load_only_when_named():
    script = """
import sys
from nestpass.ir import Context
def tables(): return [x for x in sys.modules if ".tables" in x or ".tablegen" in x or "linalg" in x]
Context().parse("%0 = arith.constant 1 : i32")
assert not tables(), tables()
Context().parse("%0 = tensor.empty() : tensor<f32>")
assert not [x for x in tables() if ".tables" not in x], tables()
"""
    done = run([sys.executable, "-c", script])
    assert done.returncode == 0, done.stderr


def test_effects_on_buffers_are_none_on_tensors():
    text = """func.func @f(%t: tensor<4xf32>, %m: memref<4xf32>, %x: f32) {
      %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
      linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
      return
    }"""
    result = str(run_pipeline("canonicalize", parse(text), "serial"))
    assert re.findall(r"outs\(%\w+ : (\w+)", result) == ["memref"]


def test_a_call_stays_where_its_subscripts_would_not_be_affine():
    text = """
    func.func private @get(%m: memref<4xf32>, %i: index) -> f32 {
      %0 = affine.load %m[%i] : memref<4xf32>
      return %0 : f32
    }
    func.func @f(%m: memref<4xf32>, %n: index) -> f32 {
      scf.for %i = %n to %n step %n {
        %0 = func.call @get(%m, %i) : (memref<4xf32>, index) -> f32
      }
      %1 = call @get(%m, %n) : (memref<4xf32>, index) -> f32
      return %1 : f32
    }"""
    result = str(run_pipeline("inline{default-pipeline=}", parse(text), "serial"))
    assert result.count("call @get") == 1 and result.count("affine.load") == 2
