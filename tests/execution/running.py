"""Running programs with mlir-runner, many in one process: starting the tools costs the most."""

import re
import subprocess
from pathlib import Path

from support import llvm_tool, run

# mlir-opt lowers whatever our passes have left.
LOWERING = [
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-arith-to-llvm",  # not --arith-expand, whose minimumf(-0.0, 0.0) is 0.0
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
BUFFERIZATION = [
    "--lower-vector-mask",
    "--one-shot-bufferize=allow-return-allocs-from-loops",
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf",
    "--convert-vector-to-llvm",
]
LIBRARY = {"malloc", "aligned_alloc", "free", "puts", "abort", "memrefCopy"}
_SYMBOL = re.compile(r'(@|sym_name = ")([\w$.]+)')
_DECLARATION = re.compile(rf'^  "llvm.func".*sym_name = "({"|".join(LIBRARY)})".*\n.*\n', re.M)


class RunError(Exception):
    """A tool refused a program, or the program crashed or did not end."""


def _output_of(command, text, timeout):
    try:
        result = run(command, text, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise RunError(f"{Path(command[0]).name} did not end") from None
    if result.returncode:
        tool = Path(command[0]).name
        raise RunError(f"{tool} exited with {result.returncode}: {result.stderr[:300]}")
    return result.stdout


def _linked(modules):
    """One module that prints what the `@main` of each returns. They are in generic form."""
    declarations, bodies, calls = {}, [], []
    for number, text in enumerate(modules):

        def rename(match, number=number):
            return match[0] if match[2] in LIBRARY else f"{match[1]}p{number}_{match[2]}"

        declarations |= {match[1]: match[0] for match in _DECLARATION.finditer(text)}
        text = re.sub(r"#(map|set)(\d*)\b", rf"#p{number}_\1\2", _DECLARATION.sub("", text))
        aliases, _, body = _SYMBOL.sub(rename, text).partition('"builtin.module"() ({\n')
        bodies += [aliases, body.rpartition("})")[0]]
        dialect = "llvm" if re.search(r'"llvm.func".*sym_name = "main"', text) else "func"
        calls.append(
            f"%r{number} = {dialect}.call @p{number}_main() : () -> i64\n"
            f"llvm.call @printI64(%r{number}) : (i64) -> ()\nllvm.call @printNewline() : () -> ()\n"
        )
    printing = "llvm.func @printI64(i64)\nllvm.func @printNewline()\n"
    main = f"func.func @main() {{\n{''.join(calls)}return\n}}\n"
    return "".join([*bodies, *declarations.values(), printing, main])


def execute_together(modules, levels=("--O0",), has_tensors=False):
    """For each module, the set of what it returns at these levels of optimization.

    At `--O0` traps and stack use stay as written. At `--O3` LLVM acts on poison.
    """
    flags = ["--mlir-disable-threading", "--mlir-print-op-generic"]
    timeout, runner = 30 + 5 * len(modules), llvm_tool("mlir-runner")
    lowering = [llvm_tool("mlir-opt"), *flags, *BUFFERIZATION * has_tensors, *LOWERING]
    lowered = _output_of(lowering, _linked(modules), timeout)
    library = Path(runner).resolve().parent.parent / "lib" / "libmlir_c_runner_utils.so"
    command = [runner, "--entry-point-result=void", f"--shared-libs={library}"]
    columns = [_output_of([*command, level], lowered, timeout).split() for level in levels]
    return [set(map(int, row)) for row in zip(*columns, strict=True)]


def execute_each(modules, *settings):
    """As `execute_together`, with a `RunError` in the place of each module that has one."""
    try:
        return execute_together(modules, *settings) if modules else []
    except RunError as error:
        if len(modules) == 1:
            return [error]
    half = len(modules) // 2
    return execute_each(modules[:half], *settings) + execute_each(modules[half:], *settings)
