"""Check that passes keep what random programs compute, by running both with mlir-runner.

python tests/execution/soak.py --minutes 60     # prints each failure
python tests/execution/soak.py --show 17        # prints the program of one seed
"""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import affine_programs
import hazards
import random_programs
from support import llvm_tool, parse, run

from nestpass.engine import PassManager
from nestpass.ir import PrintOptions

LOCAL_PASSES = [
    "canonicalize",
    "canonicalize{region-simplify=aggressive top-down=false}",
    "cse",
    "sccp",
    "loop-invariant-code-motion",
    "convert-scf-to-cf",
]
PASSES = [
    *LOCAL_PASSES,
    "inline",
    "inline{default-pipeline=}",
    "symbol-privatize{exclude=main},symbol-dce,strip-debuginfo",
]
TO_LLVM = (
    "convert-scf-to-cf,convert-arith-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)
# mlir-opt lowers whatever our passes have left.
LOWERING = [
    "--mlir-disable-threading",
    "--mlir-print-op-generic",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-arith-to-llvm",  # not --arith-expand, whose minimumf(-0.0, 0.0) is 0.0
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
SEEDS_PER_PROCESS = 4


def output_of(command, text):
    result = run(command, text, timeout=100)
    if result.returncode:
        raise RuntimeError(f"{command[0]} exited with {result.returncode}: {result.stderr[:500]}")
    return result.stdout


def is_daring(seed):
    return seed % 2 == 0


def generate(seed):
    return (hazards if is_daring(seed) else random_programs).generate(seed)


def execute(text, level="--O0"):
    """What `@main` returns. At `--O0` traps and stack use stay; at `--O3` LLVM acts on poison."""
    lowered = output_of([llvm_tool("mlir-opt"), *LOWERING], text)
    return int(output_of([llvm_tool("mlir-runner"), level, "--entry-point-result=i64"], lowered))


def results(seed, pipeline):
    """What the program of a seed returns after a pipeline, at each level that it is run at."""
    text = generate(seed)
    if not is_daring(seed):
        return {execute(transform(text, pipeline) if pipeline else text)}
    # mlir-opt lowers their wide switches, scopes and casts wrongly. They check themselves.
    text = transform(text, f"{pipeline},convert-scf-to-cf,finalize-memref-to-llvm".lstrip(","))
    return {execute(text, level) for level in ("--O0", "--O3")}


def transform(text, pipeline):
    module = parse(text)
    with PassManager.parse(f"builtin.module({pipeline})", executor="serial") as manager:
        manager.run(module)
    # Generic, as mlir-opt cannot read its own `cf.switch` with `%0#1` among the default operands.
    return module.to_text(PrintOptions(generic=True))


def random_pipeline(seed):
    choices = PASSES + [f"func.func({each})" for each in LOCAL_PASSES]
    generator = random.Random(f"pipeline {seed}")
    return ",".join(generator.choices(choices, k=generator.randint(2, 6)))


def failures(seed):
    """What goes wrong when one program goes through each pass, and through random pipelines."""
    expected = results(seed, "")
    pipelines = PASSES + [random_pipeline(4 * seed + n) for n in range(3)]
    for pipeline in [*pipelines, TO_LLVM, f"{random_pipeline(4 * seed + 3)},{TO_LLVM}"]:
        try:
            result = results(seed, pipeline)
        except Exception as error:
            result = f"{type(error).__name__}: {error}"[:600]
        if result != expected or len(result) > 1:
            yield f"seed {seed}, {pipeline}: expected {expected}, got {result}"
    yield from affine_failures(seed)


def affine_failures(seed):
    text = affine_programs.generate(seed)
    expected = execute(text)
    for pipeline in ["lower-affine", f"lower-affine,{random_pipeline(seed)},{TO_LLVM}"]:
        result = execute(transform(text, pipeline))
        if result != expected:
            yield f"affine program {seed}, {pipeline}: expected {expected}, got {result}"


def soak(first, minutes):
    """Check seeds in a series of processes, so that a crash or a hang costs only a few."""
    deadline, seed, failed = time.monotonic() + 60 * minutes, first, False
    while time.monotonic() < deadline:
        command = [sys.executable, __file__, f"--first={seed}", f"--count={SEEDS_PER_PROCESS}"]
        try:
            ok = subprocess.run(command, timeout=600).returncode == 0
        except subprocess.TimeoutExpired:
            ok = False
        print(
            f"seeds {seed} to {seed + SEEDS_PER_PROCESS - 1}: {'ok' if ok else 'FAILED'}",
            flush=True,
        )
        seed += SEEDS_PER_PROCESS
        failed |= not ok
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1, help="how many seeds to check")
    parser.add_argument("--minutes", type=float, help="check seeds for this long instead")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print a program")
    arguments = parser.parse_args()
    if arguments.show is not None:
        print(generate(arguments.show), end="")
        return 0
    if arguments.minutes is not None:
        return int(soak(arguments.first, arguments.minutes))
    failed = False
    for seed in range(arguments.first, arguments.first + arguments.count):
        try:
            found = list(failures(seed))
        except RuntimeError as error:
            found = [f"seed {seed}: {error}"]
        for failure in found:
            print(failure, flush=True)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
