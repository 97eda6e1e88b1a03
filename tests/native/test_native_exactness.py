"""What shards show, what settles their doubts, and what is handed from one call to the next."""

import io
import os
import shutil
import struct
import subprocess

import pytest
from native_runs import agree, calls_of, compiled, tidy_module
from support import NESTPASS_OPT, functions, mlir_opt, nestpass_opt, run

from nestpass.engine import NativeTool, PassManager, register_pass
from nestpass.engine.native import session
from nestpass.ir import DenseResourceAttr, PrintOptions

KERNELS = (
    "module attributes {gpu.container_module} {\n"
    + "".join(
        f"gpu.module @k{n} {{\n  gpu.func @k(%m: memref<?xf32>) kernel {{\n"
        "    %t = gpu.thread_id x\n    %v = memref.load %m[%t] : memref<?xf32>\n"
        f"    %w = arith.addf %v, %v {{user.n = {n}}} : f32\n"
        "    memref.store %w, %m[%t] : memref<?xf32>\n    gpu.return\n  }\n}\n"
        for n in range(3)
    )
    + "func.func @main(%m: memref<?xf32>, %c: index) {\n"
    "  gpu.launch_func @k1::@k blocks in (%c, %c, %c) threads in (%c, %c, %c)"
    " args(%m : memref<?xf32>)\n  return\n}\n}\n"
)
WEIGHTS = """\
func.func @f() -> (tensor<2xf32>, tensor<1xi8>, tensor<1xi8>) {
  %w = arith.constant dense_resource<w> : tensor<2xf32>
  %b = arith.constant dense_resource<"a b"> : tensor<1xi8>
  %n = arith.constant dense_resource<absent> : tensor<1xi8>
  return %w, %b, %n : tensor<2xf32>, tensor<1xi8>, tensor<1xi8>
}
{-# dialect_resources: { builtin: { "a b": "0x0100000007", w: "0x400000000000803F00000040" } } #-}
"""


@register_pass
def read_all(op, state):
    state.count("operations", sum(1 for _ in op.walk()))


@register_pass
def touch(op, state):
    op.attributes["user.touched"] = True
    del op.attributes["user.touched"]


@register_pass
def double_weights(op, state):
    for inner in op.walk():
        old = inner.attributes.get("value")
        if isinstance(old, DenseResourceAttr) and old.name == "w":
            data = struct.pack("<2f", *[2 * x for x in struct.unpack("<2f", old.data)])
            inner.attributes["value"] = DenseResourceAttr.from_bytes(data, old.type, "w")


@pytest.mark.parametrize(
    ("pipeline", "text"),
    [
        ("gpu.module(canonicalize,convert-gpu-to-nvvm)", KERNELS),
        ("gpu.module(gpu.func(cse))", KERNELS),
        ("builtin.module(func.func(cse))", f"module {{\nmodule @inner {{\n{functions(3)}}}\n}}\n"),
    ],
)
def test_one_edit_at_any_depth_runs_one_anchor(real, pipeline, text, tmp_path, whole_calls):
    agree(real, pipeline, text, cache_dir=tmp_path)
    edited = text.replace("arith.addf", "arith.subf", 1).replace("arith.muli", "arith.subi", 1)
    flags = [f"--native={real}", f"--cache-dir={tmp_path}", "--mlir-timing"]
    ours = nestpass_opt(*flags, f"-p=builtin.module({pipeline})", text=edited)
    assert ours.stdout == mlir_opt(f"-p=builtin.module({pipeline})", text=edited).stdout
    assert "2 hits, 1 miss" in ours.stderr and not whole_calls


def test_a_pass_that_reads_its_callee_sees_that_it_has_a_body(real):
    text = (
        "func.func private @make() -> memref<4xf32> {\n  %m = memref.alloc() : memref<4xf32>\n"
        "  return %m : memref<4xf32>\n}\nfunc.func @use(%i: index) -> f32 {\n"
        "  %m = call @make() : () -> memref<4xf32>\n  %x = memref.load %m[%i] : memref<4xf32>\n"
        "  return %x : f32\n}\n"
    )
    name = "ownership-based-buffer-deallocation{private-function-dynamic-ownership}"
    agree(real, f"func.func({name})", text, executor="serial", check=True)


def test_a_header_that_changes_after_another_shard_saw_it_means_one_call(fake, whole_calls):
    text = tidy_module(2).replace("{\n    return", "{\n    x.bad\n    return", 1)
    text = text.replace("{\n    return", "{\n    call @f0() : () -> ()\n    return")
    assert "attributes {marked}" in compiled(fake, "func.func(mark)", text).output
    assert whole_calls == ["a pass changes a header that another shard has seen"]


def test_a_pass_that_may_read_locations_has_shards_before_a_python_pass(real, sharded):
    options, pipeline = PrintOptions(debug_info=True), "func.func(affine-scalrep)"
    wanted = agree(real, pipeline, functions(3), "--mlir-print-debuginfo", options=options)
    assert compiled(real, pipeline + ",touch", functions(3), options).output == wanted
    assert sharded == ["affine-scalrep"] * 2


def test_the_grouping_of_an_affine_sum_survives_hand_overs(real, tmp_path):
    text = functions(1) + (
        "func.func @sum(%a: index, %b: index, %c: index) -> index {\n"
        "  %x = affine.apply affine_map<()[a, b, c] -> (a + (b * 3 + c * 5))>()[%a, %b, %c]\n"
        "  return %x : index\n}\n"
    )
    wanted = agree(real, "cse,symbol-dce,lower-affine", text)
    assert wanted != mlir_opt("--lower-affine", text=agree(real, "cse", text)).stdout
    assert compiled(real, "cse,read-all,lower-affine", text).output == wanted
    (path := tmp_path / "in.mlir").write_text(text)
    flags = [path, "-p=builtin.module(func.func(lower-affine,affine-scalrep))"]
    ours = nestpass_opt(f"--native={real}", "--executor=thread", *flags)
    assert ours.stdout == mlir_opt(*flags).stdout


def test_a_budget_of_rewrites_and_native_whole_mean_one_call(real, fake, sharded):
    agree(real, "canonicalize{max-num-rewrites=1 max-iterations=1}", functions(3))
    compiled(NativeTool(fake, whole=["idle"]), "func.func(idle)", tidy_module(5))
    assert not sharded and [len(call) for call in calls_of(fake)] == [5]


def test_a_preloaded_library_reaches_a_pass_after_a_python_one(real, tmp_path):
    library = tmp_path / "a library.mlir"
    load = f'transform-preload-library{{transform-library-paths="{library}"}}'
    for name in ("user.first", "user.second"):
        library.write_text(
            "module attributes {transform.with_named_sequence} {\n"
            "transform.named_sequence @__transform_main(%r: !transform.any_op {transform.readonly})"
            f' {{\n  transform.annotate %r "{name}" : !transform.any_op\n  transform.yield\n}}\n}}'
        )
        pipeline = f"{load},read-all,transform-interpreter"
        assert name in compiled(real, pipeline, functions(2), cache_dir=tmp_path / "c").output


def test_a_pass_that_quotes_the_ir_sees_no_flag_of_a_hand_over(real):
    text = (
        "func.func @a(%m: memref<?xf32>, %i: index) -> f32 {\n"
        "  %x = memref.load %m[%i] : memref<?xf32>\n  return %x : f32\n}\n"
    )
    wanted = mlir_opt("--generate-runtime-verification", text=text).stdout
    assert compiled(real, "touch,generate-runtime-verification,touch", text).output == wanted


def test_locations_survive_two_hand_overs_from_python(real, executor):
    pipeline, options = "touch,canonicalize,func.func(touch)", PrintOptions(debug_info=True)
    text = KERNELS.replace("gpu.return", "gpu.return loc(unknown)")
    wanted = mlir_opt("--canonicalize", "--mlir-print-debuginfo", text=text).stdout
    assert compiled(real, pipeline, text, options, executor=executor).output == wanted


@pytest.mark.parametrize("is_bytecode", [False, True])
def test_weights_pass_between_python_and_the_tool(real, is_bytecode, monkeypatch, tmp_path):
    monkeypatch.setattr(session, "_MANY_WEIGHTS", 0)
    bytecode = subprocess.check_output([real, "--emit-bytecode"], input=WEIGHTS.encode())
    doubled = WEIGHTS.replace("400000000000803F00000040", "040000000000804000000041")
    pipeline = "builtin.module(double-weights,sccp,symbol-dce,double-weights)"
    for _ in range(2):
        with PassManager.parse(pipeline, native=real, cache_dir=tmp_path) as manager:
            manager.compile_text(bytecode if is_bytecode else WEIGHTS, file := io.StringIO())
        assert file.getvalue() == mlir_opt("--sccp", text=doubled).stdout


def test_print_options_ask_the_tool_for_bytecode(real):
    with PassManager.parse("builtin.module(cse,touch)", native=real) as manager:
        manager.compile_text(functions(2), file := io.BytesIO(), PrintOptions(bytecode_version=5))
    data = file.getvalue()
    assert data.startswith(b"ML\xefR\x0b")
    assert subprocess.check_output([real], input=data).decode() == agree(real, "cse", functions(2))


def test_a_python_pass_keeps_what_an_older_mlir_has_made():
    if not (tool := shutil.which("mlir-opt-19")):
        pytest.skip("mlir-opt-19 is not installed")
    wanted = run([tool, "--convert-to-llvm"], functions(2)).stdout
    assert compiled(tool, "convert-to-llvm,read-all,touch", functions(2)).output == wanted


def test_a_python_pass_keeps_what_a_newer_mlir_has():
    if not (tool := os.environ.get("IREE_OPT")):
        pytest.skip("set IREE_OPT")
    text = (
        "func.func @f(%a: f32) -> (f32, f32, index) {\n  %low = arith.addf %a, %a downward : f32\n"
        "  %high = arith.addf %a, %a upward : f32\n  %t = gpu.thread_id x\n"
        "  return %low, %high, %t : f32, f32, index\n}\n"
    )
    wanted = run([tool, "--cse"], text).stdout
    assert "downward" in wanted and compiled(tool, "read-all,touch,cse", text).output == wanted


def test_the_cache_follows_a_wrapper_or_says_why_it_cannot(fake, tmp_path):
    def runs():
        flags = ["--native=./wrapper", "--cache-dir=cache", "--idle", "-v"]
        said = nestpass_opt(*flags, text=tidy_module(2), cwd=tmp_path).stderr
        return bool(calls_of(fake)), "works out what to run" in said

    wrapper = tmp_path / "wrapper"
    wrapper.write_text('#!/bin/sh\nexec ./fake-opt "$@"\n')
    wrapper.chmod(0o755)
    assert [runs(), runs()] == [(True, False), (False, False)]
    fake.write_text(fake.read_text() + "# rebuilt\n")
    assert runs() == (True, False)
    wrapper.write_text('#!/bin/sh\nexec "$PWD/fake-opt" "$@"\n')
    assert [runs(), runs()] == [(True, True)] * 2


@pytest.mark.parametrize("pipeline", ["setting", "func.func(setting)"])
def test_the_cache_follows_the_variables_that_a_tool_names(fake, tmp_path, monkeypatch, pipeline):
    def word():
        output = compiled(fake, pipeline, tidy_module(2, [1]), cache_dir=tmp_path / "cache").output
        return output.partition("return {")[2].partition("}")[0], bool(calls_of(fake))

    assert [word(), word()] == [("unset", True), ("unset", False)]
    monkeypatch.setenv("UNRELATED_TO_THE_TOOL", "1")
    assert word() == ("unset", False)
    monkeypatch.setenv("FAKE_SETTING", "high")
    assert [word(), word()] == [("high", True), ("high", False)]
    monkeypatch.setenv("FAKE_SETTING", str(tmp_path / "my settings"))
    for content in ("first", "second"):
        (tmp_path / "my settings").write_text(content)
        assert [word(), word()] == [(content, True), (content, False)]


@pytest.mark.parametrize("pipeline", ["embed", "func.func(embed)"])
def test_the_cache_follows_a_file_that_the_ir_names(fake, tmp_path, pipeline):
    path = tmp_path / "kernel.o"
    text = tidy_module(2, [1]).replace("bad", f'path = "{path}"')
    for content in ("first", "second"):
        path.write_text(content)
        for is_new in (True, False):
            assert content in compiled(fake, pipeline, text, cache_dir=tmp_path / "cache").output
            assert bool(calls_of(fake)) == is_new


def test_the_cache_follows_a_file_that_bytecode_names(real, tmp_path):
    (tmp_path / "in.mlir").write_text('module attributes {a.path = "kernel"} {}')
    mlir_opt(tmp_path / "in.mlir", "--emit-bytecode", "-o", tmp_path / "in.mlirbc")

    def is_hit():
        flags = [f"--native={real}", "--cache-dir=cache", "in.mlirbc", "--strip-debuginfo", "-v"]
        said = nestpass_opt(*flags, "--convert-gpu-to-spirv", cwd=tmp_path).stderr
        return "1 hits, 0 misses" in said

    for content in ("first", "second"):
        (tmp_path / "kernel").write_text(content)
        assert [is_hit(), is_hit()] == [False, True]


def test_a_call_that_writes_a_file_is_not_cached(real, tmp_path):
    path = tmp_path / "snapshot.mlir"
    for _ in range(2):
        pipeline = f"snapshot-op-locations{{filename={path}}}"
        compiled(real, pipeline, functions(1), cache_dir=tmp_path / "cache")
        assert "func.func" in path.read_text()
        path.unlink()


def test_check_tells_a_pass_that_varies_by_itself(fake):
    ran = compiled(fake, "func.func(vary)", tidy_module(3, [1]), check=True)
    assert ran.output and "varies from run to run" in ran.said


@pytest.mark.parametrize("executor", ["auto", "thread"])
def test_the_tools_ways_to_write_a_command_line(real, tmp_path, executor):
    (tmp_path / "flags").write_text("--cse\n--split-input-file=\n")
    (tmp_path / "d.irdl").write_text("irdl.dialect @d { }")
    text = f"{functions(1)}// -----\n{functions(1)}"
    flags = [f"@{tmp_path}/flags", "--irdl-file", tmp_path / "d.irdl", "--color=false"]
    flags += ["--symbol-privatize=exclude=f0},convert-to-llvm{"]
    ours = nestpass_opt(f"--native={real}", f"--executor={executor}", *flags, text=text)
    assert ours.stdout == mlir_opt(*flags, text=text).stdout != ""


@pytest.mark.parametrize("flag", ["--help-hidden", "--show-dialects"])
def test_questions_go_to_the_tool(real, flag):
    assert nestpass_opt(f"--native={real}", flag).stdout == mlir_opt(flag).stdout


def test_the_users_file_goes_straight_to_the_tool(fake, tmp_path):
    path, output = tmp_path / "in.mlir", tmp_path / "out.mlir"
    path.write_text(tidy_module(2, [1]))
    output.write_text("old")
    python, *command = NESTPASS_OPT
    command = [python, "-X", "importtime", *command, f"--native={fake}", path, "-o", output]
    assert run([*command, "--refuse"]).returncode == 1 and output.read_text() == "old"
    said = run([*command, "--remark"]).stderr
    assert f"{path}:6:5: remark" in said and "nestpass.ir" not in said
    assert output.read_text() == path.read_text() + "\n"


def test_a_python_pass_keeps_wide_floats_as_a_newer_mlir_means_them():
    tool = os.environ.get("IREE_OPT") or pytest.skip("IREE_OPT is not set")
    text = "func.func @f() -> f128 {\n  %0 = arith.constant 1.1 : f128\n  return %0 : f128\n}"
    assert (
        "constant 1.100000e+00 : f128"
        in compiled(tool, "cse,func.func(read-all,touch)", text).output
    )


def test_a_dialect_that_a_pass_has_loaded_outlasts_an_idle_python_pass(real):
    text = "func.func @f(%x: i32) {\n  %0 = llvm.add %x, %x : i32\n  return\n}"
    wanted = mlir_opt("--canonicalize", "--ensure-debug-info-scope-on-llvm-func", text=text).stdout
    pipeline = "canonicalize,read-all,ensure-debug-info-scope-on-llvm-func"
    assert compiled(real, pipeline, text) == (wanted, "")


def with_resource(use, entries):
    return (
        f"func.func @f() attributes {{a = dense_resource<{use}> : tensor<1xi8>}} {{\n  return\n}}\n"
        + functions(2)
        + f"\n{{-# dialect_resources: {{ builtin: {{ {entries} }} }} #-}}"
    )


@pytest.mark.parametrize(
    "text",
    [
        with_resource("ab", r'"a\62": "0x0100000007"'),
        with_resource('"é"', r'"\C3\A9": "0x0100000007"'),
        with_resource("// a comment\n ab", 'ab: "0x0100000007"'),
        "func.func private @a() attributes {x = distinct[0]<>}\n"
        + functions(4)
        + "\nfunc.func private @b() attributes {x = distinct[00]<>}",
    ],
)
def test_two_spellings_of_one_name_stay_one(real, text, tmp_path):
    agree(real, "cse", text)
    agree(real, "cse", text, cache_dir=tmp_path)


def test_an_unused_resource_is_checked_too(real):
    text = with_resource("ab", 'ab: "0x0100000007", cd: "zz"')
    assert "expected hex string blob" in compiled(real, "cse", text).said


def test_the_order_of_uses_is_the_tools(real):
    text = functions(2) + (
        "\nfunc.func @g(%a: i32) -> (i32, i32) {\n  %x = arith.addi %a, %a : i32\n"
        "  %y = arith.addi %a, %a : i32\n  %p = arith.muli %y, %a : i32\n"
        "  %q = arith.subi %x, %a : i32\n  return %p, %q : i32, i32\n}"
    )
    agree(real, "cse", text, "--mlir-print-value-users", options=PrintOptions(value_users=True))


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_the_cache_follows_nested_files_of_flags(real, tmp_path, monkeypatch, is_wrapped):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "outer").write_text("@inner")
    (wrapper := tmp_path / "wrapper").write_text(f'#!/bin/sh\nexec {real} @outer "$@"\n')
    wrapper.chmod(0o755)
    tool = NativeTool(wrapper) if is_wrapped else NativeTool(real, flags=["@outer"])
    for flag in ("", "--mlir-print-op-generic"):
        (tmp_path / "inner").write_text(flag)
        output = compiled(tool, "symbol-dce", THE_FUNCTION, cache_dir="cache").output
        assert ('"func.func"' in output) == bool(flag)


THE_FUNCTION = "func.func @f() { return }"
SCRIPT = """module attributes {{transform.with_named_sequence}} {{
  func.func private @g() {{ return }}
  transform.named_sequence @__transform_main(%r: !transform.any_op {{transform.readonly}}) {{
    {}
    transform.yield
  }}
}}"""


def test_the_cache_follows_a_path_of_many_words(real, tmp_path):
    library = tmp_path / " ".join("abcdefghijkl")
    pipeline = f'transform-preload-library{{transform-library-paths="{library}"}},'
    pipeline += "transform-interpreter"
    for word in ("one", "two"):
        library.write_text(
            SCRIPT.format(f'transform.annotate %r "user.{word}" : !transform.any_op')
        )
        assert word in compiled(real, pipeline, THE_FUNCTION, cache_dir=tmp_path / "cache").output


def test_a_call_that_writes_a_file_which_the_ir_names_is_not_cached(real, tmp_path):
    written = tmp_path / "snapshot.out"
    text = SCRIPT.format(
        '%f = transform.structured.match ops{["func.func"]} in %r'
        " : (!transform.any_op) -> !transform.any_op\n"
        '%x = transform.apply_registered_pass "snapshot-op-locations" with options = '
        f'{{"filename" = "{written}"}} to %f : (!transform.any_op) -> !transform.any_op',
    )
    for _ in range(2):
        assert compiled(real, "transform-interpreter", text, cache_dir=tmp_path / "cache").output
        written.unlink()
