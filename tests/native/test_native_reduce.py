"""`nestpass-reduce` and `--bisect` on a native tool's passes."""

import sys

from support import functions, nestpass_opt, parse, run


def reduce(folder, text, *words):
    (folder / "in.mlir").write_text(text)
    result = run([sys.executable, "-m", "nestpass.cli.reduce", "in.mlir", *words], cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_crash_comes_down_to_its_operation_and_pass(fake, tmp_path):
    text = "func.func @f() {\n  %0 = arith.constant {t.bad} 1 : i32\n  return\n}\n"
    reduced = reduce(
        tmp_path, text + "func.func @g() { return }", f"--native={fake}", "--idle", "--crash"
    )
    assert [op.name for op in parse(reduced).walk()][2:] == ["arith.constant", "func.return"]
    assert "--crash" in reduced and "--idle" not in reduced
    assert not list(tmp_path.glob("nestpass-*")), "the tries left files behind"


def test_the_tool_reads_and_prints_syntax_that_only_it_knows(real, tmp_path):
    text = "func.func @f() {\n test.format_attr_op 10\n test.format_attr_op 11\n return\n}"
    reduced = reduce(tmp_path, text, f"--native={real}", "--test=grep -q 'format_attr_op 11'")
    assert reduced.count("test.format_attr_op") == 1


def test_bisect_names_the_tools_pass(real):
    flags = [f"--native={real}", "--cse", "--convert-arith-to-llvm", "--canonicalize"]
    report = nestpass_opt(*flags, "--bisect=! grep -q llvm.mul", text=functions(1)).stdout
    assert "  pass 'convert-arith-to-llvm' on" in report and "+    %1 = llvm.mul" in report
