"""A tool's passes beside Python passes, under instrumentation, and from the command line."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
from native_runs import compiled, tidy_module
from support import ROOT, functions, llvm_tool, mlir_opt, nestpass_opt, run

from nestpass.engine import NativeTool, PassManager, register_pass
from nestpass.instrument import Instrumentation, IRPrinter, PassExecution, Reproducer, Timing
from nestpass.ir import Context, PrintOptions

MODEL = ROOT / "examples" / "linalg_model.mlir"
THREE = functions(3)


@register_pass
def remark_on_products(op, state):
    for inner in op.walk():
        if inner.name in ("arith.muli", "test.op_a"):
            inner.emit_remark("a product")


@register_pass
def mark_first(op, state):
    op.regions[0].blocks[0].operations[0].attributes["user.first"] = True


def test_the_linalg_example_computes_its_numbers(real):
    lowered = run([sys.executable, MODEL.with_suffix(".py"), real])
    assert "llvm.fmul" in lowered.stdout and "llvm.fdiv" not in lowered.stdout, lowered.stderr
    ran = run([llvm_tool("mlir-runner"), "--entry-point-result=f32"], lowered.stdout)
    assert float(ran.stdout) == (14 + 1 + 32 + 0) / 4


def test_a_python_pass_between_native_ones_sees_the_users_locations(real, executor, tmp_path):
    pipeline = "func.func(cse,remark-on-products,canonicalize),convert-to-llvm"
    wanted = mlir_opt("--cse", "--canonicalize", "--convert-to-llvm", text=THREE).stdout
    for _ in range(2):
        ran = compiled(real, pipeline, THREE, executor=executor, cache_dir=tmp_path)
        assert ran.output == wanted
        assert re.findall(r":(\d+):8: remark: a product\n  %m = ", ran.said) == ["4", "12", "22"]


def test_locations_in_the_output_survive_a_python_pass(real):
    ran = compiled(real, "func.func(remark-on-products)", THREE, PrintOptions(debug_info=True))
    assert ran.output == mlir_opt("--mlir-print-debuginfo", text=THREE).stdout


def test_python_passes_see_and_nest_on_dialects_that_only_the_tool_has(real, executor):
    text = (
        '"test.isolated_one_region_op"() ({\n  %0 = arith.constant 1 : i32\n'
        '  %1 = "test.op_a"(%0) {attr = 1 : i32} : (i32) -> i32\n'
        '  "test.valid"() : () -> ()\n}) : () -> ()\n'
    )
    ran = compiled(real, "test.isolated_one_region_op(remark-on-products)", text, executor=executor)
    assert ran.output == mlir_opt(text=text).stdout and "<stdin>:3:8: remark" in ran.said


@pytest.mark.parametrize("executor", ["auto", "thread"])
def test_a_body_that_no_python_pass_touches_stays_text(real, executor):
    text, timing = MODEL.read_text(), Timing()
    ran = compiled(real, "cse,mark-first,cse", text, hooks=[timing], executor=executor)
    marked = text.replace(
        "-> tensor<2x2xf32> {", "-> tensor<2x2xf32> attributes {user.first = true} {"
    )
    assert ran.output == mlir_opt("--cse", text=marked).stdout
    # The report names each function that was parsed or printed here.
    assert re.findall(r"@\w+", timing.report()) == ["@layer"]


def test_a_module_in_memory_is_changed_in_place(real):
    module = Context().parse(THREE)
    with PassManager(native=real, implicit_nesting=True) as manager:
        manager.add("cse,affine-scalrep").nest("func.func").add("nestpass.canonicalize")
        assert str(manager).startswith(
            "builtin.module(cse,func.func(affine-scalrep),func.func(nestpass.can"
        )
        manager.run(module)
    assert f"{module}\n" == mlir_opt("--cse", "--canonicalize", text=THREE).stdout


class Sizes(Instrumentation):
    def __init__(self):
        self.rows = []

    def before_pass(self, run):
        if not run.is_adaptor:
            self.rows.append((run.name, run.op.symbol_name, len(list(run.op.walk()))))

    after_pass = before_pass


def test_a_hook_sees_the_ir_around_each_native_pass(real):
    native, ours = Sizes(), Sizes()
    ran = compiled(real, "func.func(cse),canonicalize", THREE, hooks=[native])
    assert ran == compiled("", "func.func(cse),canonicalize", THREE, hooks=[ours])
    assert native.rows == ours.rows and native.rows[0] != native.rows[1]


def test_an_action_handler_skips_a_native_pass_on_one_function(real):
    def handler(action, transform):
        if action.op.symbol_name != "f1":
            transform()

    outputs = []
    for tool in (real, ""):
        with PassManager.parse("builtin.module(func.func(cse))", native=tool) as manager:
            manager.add_action_handler(handler, PassExecution)
            manager.compile_text(THREE, file := io.StringIO())
            outputs.append(file.getvalue())
    assert outputs[0] == outputs[1] and outputs[0].count("arith.addi") == 6


def test_dumps_and_times_are_the_tools(real):
    file, timing, pipeline = io.StringIO(), Timing(), "func.func(cse,canonicalize)"
    compiled(real, pipeline, THREE, hooks=[IRPrinter(after=True, file=file)])
    flags = [f"--pass-pipeline=builtin.module({pipeline})", "--mlir-print-ir-after-all"]
    assert file.getvalue() == mlir_opt(*flags, text=THREE).stderr
    assert compiled(real, pipeline, THREE, hooks=[timing]).said == ""
    assert re.search(r"(?s)' Pipeline\n.*  CSE\n.*  Canonicalizer\n", timing.report())


@pytest.mark.parametrize("local", [False, True])
def test_a_reproducer_replays_in_the_tool_alone(real, tmp_path, local):
    path, pipeline = tmp_path / "failure.mlir", "func.func(cse,test-pass-failure{gen-diagnostics})"
    ran = compiled(real, pipeline, THREE, hooks=[Reproducer(path, local=local)])
    assert ran.output is None and "reproducer generated" in ran.said
    assert ("f2" in path.read_text()) != local
    again = mlir_opt("--run-reproducer", path)
    assert again.returncode == 1 and "illegal operation" in again.stderr


def test_flags_mean_what_they_mean_to_the_tool(real):
    text = MODEL.read_text() + "// -----\n" + THREE
    flags = [
        "--split-input-file",
        "--linalg-generalize-named-ops",
        "--affine-loop-tile=tile-size=4",
    ]
    flags += ["--cse", "--verify-roundtrip", "--dump-pass-pipeline"]
    environment = os.environ | {"NESTPASS_NATIVE": real}
    ours = nestpass_opt("--executor=process", "-j2", *flags, text=text, env=environment)
    theirs = mlir_opt(*flags, text=text)
    assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)


def test_bytecode_in_and_out_in_a_batch(real, tmp_path):
    (tmp_path / "in").mkdir()
    mlir_opt(MODEL, "--emit-bytecode", "-o", tmp_path / "in" / "a.mlir")
    (tmp_path / "in" / "b.mlir").write_text(THREE)
    flags = [f"--native={real}", "--cse", "--emit-bytecode", "--executor=process", "-j2"]
    result = nestpass_opt(*flags, "--output-dir=out", "in", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    for name in ("a.mlir", "b.mlir"):
        command = [real, f"in/{name}", "--cse", "--emit-bytecode"]
        wanted = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout
        assert (tmp_path / "out" / name).read_bytes() == wanted


def test_expected_diagnostics(real):
    text = (
        "func.func @f(%a: i32) {\n  // expected-error@+1 {{has 1 operands}}\n  return %a : i32\n}\n"
    )
    flags = [f"--native={real}", "--verify-diagnostics", "--split-input-file", "--cse"]
    assert nestpass_opt(*flags, text=f"{THREE}// -----\n{text}").returncode == 0
    assert nestpass_opt(*flags, text=text.replace("has 1", "has 2")).returncode == 1
    text = text.replace("error@", "error-re@").replace("has 1", "has {{[[:digit:]]+}}")
    assert nestpass_opt(*flags, text=text).returncode == 0


def test_both_sets_of_passes_are_listed_and_a_tool_is_suggested(fake, tmp_path):
    listed = nestpass_opt(f"--native={fake}", "--list-passes").stdout
    assert "--sccp" in listed and "--garble" in listed and "--pass-pipeline" not in listed
    shutil.copy(fake, tmp_path / "mlir-opt")
    result = nestpass_opt("--garble", env=os.environ | {"PATH": str(tmp_path)})
    assert result.returncode == 1 and "--native=mlir-opt adds" in result.stderr


def test_a_warning_for_patterns_that_the_tool_cannot_use(real, tmp_path):
    plugin = tmp_path / "folds.py"
    plugin.write_text(
        "from nestpass.engine import register_fold\n"
        "@register_fold('arith.addi')\ndef nothing(op, constants):\n    return None\n"
    )
    flags = [f"--native={real}", f"--load-pass-plugin={plugin}", "--canonicalize"]
    assert "add 'nestpass.canonicalize'" in nestpass_opt(*flags, text=THREE).stderr


def test_a_worker_elsewhere_refuses_another_build_of_the_tool(fake, monkeypatch):
    text, tool = tidy_module(4), NativeTool(fake)
    with ProcessPoolExecutor(1) as pool:
        assert compiled(tool, "func.func(idle)", text, executor=pool).output == text + "\n"
        monkeypatch.setattr("nestpass.engine.native.stages.pin", lambda tool: None)
        fake.write_text(fake.read_text() + "# another build\n")
        assert "is not the same tool" in compiled(tool, "func.func(idle)", text, executor=pool).said


def test_on_a_dask_cluster(real):
    pytest.importorskip("distributed")
    flags = ["--cse", "--convert-to-llvm"]
    ran = nestpass_opt(f"--native={real}", "--executor=dask", "-j2", "-v", *flags, text=THREE)
    assert ran.stdout == mlir_opt(*flags, text=THREE).stdout and "dask workers" in ran.stderr


def test_iree_opt():
    tool = os.environ.get("IREE_OPT") or shutil.which("iree-opt")
    if not tool:
        pytest.skip("iree-opt is not installed (iree-base-compiler, or set IREE_OPT)")
    text = THREE.replace("func.func", "util.func").replace("return", "util.return")
    wanted = run([tool, "--pass-pipeline=builtin.module(util.func(cse,canonicalize))"], text)
    ran = compiled(tool, "util.func(cse,remark-on-products,canonicalize)", text)
    assert ran.output == wanted.stdout and ran.said.count("remark: a product") == 3


def test_functions_that_an_edit_has_moved_still_hit_and_have_their_new_lines(real, tmp_path):
    pipeline = "func.func(cse,remark-on-products,canonicalize)"
    edited = THREE.replace("  %m =", "  %new = arith.constant 1 : i32\n  %m =", 1)
    compiled(real, pipeline, THREE, cache_dir=tmp_path)
    timing = Timing()
    ran = compiled(real, pipeline, edited, hooks=[timing], cache_dir=tmp_path)
    assert ran == compiled(real, pipeline, edited) and ":23:8: remark" in ran.said
    # `cse` removes the new line, so the last call hits for all three.
    assert json.loads(timing.report(format="json"))[-1]["cache"] == {"hits": 5, "misses": 4}
    assert compiled(real, pipeline, edited, cache_dir=tmp_path, check=True) == ran


def test_the_tool_prints_what_a_stock_pass_on_the_module_has_made(real):
    text = MODEL.read_text()
    assert compiled(real, "nestpass.cse", text).output == mlir_opt("--cse", text=text).stdout
