import os
import subprocess
import sys

import pytest
from support import NESTPASS_OPT, PLUGINS, functions, nestpass_opt

PROBES = f"--load-pass-plugin={PLUGINS / 'probes.py'}"
EXPECTED = """module {
  func.func @f0(%arg0: i32) -> i32 {
    %0 = arith.addi %arg0, %arg0 : i32
    %1 = arith.muli %0, %0 : i32
    return %1 : i32
  }
}

"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in put.mlir"
    path.write_text(functions(1))
    return path


@pytest.mark.parametrize(
    "flags",
    [
        ["--cse"],
        ["-cse", "-", "-o", "-", "-verify-each=false"],
        ["-p", "builtin.module(func.func(cse))", "--executor=process", "-j2"],
        ["-pass-pipeline=any(any(cse))", "--executor", "thread", "--jobs", "3", "--shuffle=1"],
        ["--cse", "--executor=process", "--mlir-disable-threading", "-o", "/dev/stdout"],
    ],
)
def test_flags_take_llvms_spellings(flags):
    result = nestpass_opt(*flags, text=functions(1))
    assert (result.returncode, result.stdout, result.stderr) == (0, EXPECTED, "")


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--cze"], "unknown flag or pass '--cze'; did you mean 'cse'?"),
        (["--split-input-fil"], "did you mean 'split-input-file'?"),
        (["--verify-roundtrip"], "--verify-roundtrip is a flag of mlir-opt"),
        (["--executor=gpu"], "--executor takes one of auto, serial"),
        (["-j0"], "at least 1"),
        (["-j", "many"], "--jobs takes a number, not 'many'"),
        (["-o"], "--output needs a value"),
        (["--cse", "-p", "any(cse)"], "can't be used with individual pass options"),
        (["absent.mlir"], "cannot open input file 'absent.mlir': No such file"),
        (["--plugin", "a.py", "a.mlir"], "unknown flag or pass '--plugin'"),
        (["a.mlir", "b.mlir"], "expected one input file, not 2"),
        (["."], "'.' is a directory; to compile its files, give --output-dir"),
        (["--load-pass-plugin=absent.py"], "absent.py': no such file"),
        (["--load-pass-plugin=absent"], "No module named 'absent'"),
        (["-o", "absent/out.mlir"], "cannot write 'absent/out.mlir': No such file"),
    ],
)
def test_a_mistake_gets_one_line(flags, message, tmp_path):
    result = nestpass_opt(*flags, cwd=tmp_path)
    assert result.returncode == 1 and result.stdout == ""
    assert message in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "flag, shown",
    [
        ("--help", "--pass-pipeline"),
        ("--help", "--cache-size=MB"),
        ("--list-passes", "--cse"),
        ("--show-dialects", "bufferization,builtin,cf"),
        ("--version", "nestpass-opt 0."),
    ],
)
def test_the_command_describes_itself(flag, shown):
    assert shown in nestpass_opt(flag).stdout


def test_logging_is_quiet_unless_asked_for():
    result = nestpass_opt("-v", "-p", "builtin.module(func.func(cse))", "-j2", text=functions(1))
    assert result.stdout == EXPECTED and "too little work" in result.stderr


def test_the_log_says_when_a_pipeline_matches_nothing():
    result = nestpass_opt("-v", "-p", "builtin.module(llvm.func(cse))", text=functions(1))
    assert "'llvm.func(cse)' finds nothing to run on" in result.stderr


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.rstrip().replace("  ", "\t").encode(),
        lambda text: text.replace("\n", " ").encode(),
        lambda text: text.replace("\n", " // naïve ☃ }\n").encode(),
    ],
)
def test_files_as_people_save_them(source, saved):
    source.write_bytes(saved(functions(1)))
    assert nestpass_opt(source, "--cse").stdout == EXPECTED


@pytest.mark.parametrize(
    "data, advice",
    [
        (b"ML\xefR\x0dMLIR22", "invalid bytecode at byte"),
        ("module {}".encode("utf-16"), "is not UTF-8 text, at line 1; save it as UTF-8"),
        ("\n// café".encode("latin-1"), "is not UTF-8 text, at line 2"),
        (b"%0 = acme.empty() : tensor<f32>", "mlir-opt --mlir-print-op-generic"),
    ],
)
def test_other_formats_get_a_way_out(source, data, advice):
    source.write_bytes(data)
    result = nestpass_opt(source)
    assert result.returncode == 1 and advice in result.stderr


def test_an_empty_file_is_an_empty_module():
    assert nestpass_opt().stdout == "module {\n}\n\n"


def test_parts_keep_their_lines_and_do_not_stop_each_other():
    result = nestpass_opt(
        "--split-input-file", "--cse", text="\nbad\n// -----\nworse\n// -----\n" + functions(1)
    )
    assert (result.returncode, result.stdout) == (1, "// -----\n// -----\n" + EXPECTED)
    assert [row[:11] for row in result.stderr.splitlines()[::3]] == ["<stdin>:2:1", "<stdin>:4:1"]


@pytest.mark.parametrize("failure", ["--misbehave=on=m", "--misbehave=on=m how=raise"])
def test_the_output_survives_a_failure_even_as_the_input(source, failure):
    source.write_text("module @m {}")
    assert nestpass_opt(source, "-o", source, PROBES, failure).returncode == 1
    assert source.read_text() == "module @m {}" and os.listdir(source.parent) == [source.name]


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices")
def test_links_pipes_and_devices_work_as_outputs(source, tmp_path):
    link, target, fifo = tmp_path / "link", tmp_path / "target", tmp_path / "fifo"
    target.touch(0o600)
    link.symlink_to(target)
    nestpass_opt(source, "--cse", "-o", link)
    assert link.is_symlink() and target.read_text() == EXPECTED
    assert target.stat().st_mode & 0o777 == 0o600
    os.mkfifo(fifo)
    with subprocess.Popen([*NESTPASS_OPT, source, "--cse", "-o", fifo]):
        assert fifo.read_text() == EXPECTED
    assert nestpass_opt(source, "-o", "/dev/null").returncode == 0
    full = nestpass_opt(source, "-o", "/dev/full")
    assert full.stderr == "nestpass-opt: error: cannot write '/dev/full': No space left on device\n"


def test_a_closed_pipe_ends_the_command_quietly(source):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*NESTPASS_OPT, source], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
