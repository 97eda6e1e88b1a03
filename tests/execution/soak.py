"""Check that passes keep what random programs compute, by running both with mlir-runner.

python tests/execution/soak.py --minutes 60     # prints each failure
python tests/execution/soak.py --show 17        # prints the program of one seed
"""

import argparse
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent))

import affine_programs
import descriptor_programs
import hazards
import random_programs
import tensor_programs
from running import execute_each, execute_together
from support import parse

from nestpass.engine import PassManager
from nestpass.ir import PrintOptions

LOCAL_PASSES = [
    "canonicalize",
    "canonicalize{region-simplify=aggressive top-down=false}",
    "cse",
    "sccp",
    "loop-invariant-code-motion",
]
PASSES = [
    *LOCAL_PASSES,
    *[f"func.func({each})" for each in LOCAL_PASSES],
    "inline",
    "inline{default-pipeline=}",
    "symbol-privatize{exclude=main},symbol-dce,strip-debuginfo",
]
TO_BRANCHES = ["convert-scf-to-cf", "func.func(convert-scf-to-cf)"]
TO_LLVM = ["convert-arith-to-llvm", "finalize-memref-to-llvm", "convert-cf-to-llvm"]
BOTH_LEVELS = ("--O0", "--O3")
SEEDS_PER_PROCESS = 60


class Family(NamedTuple):
    """A kind of program, and how it is run.

    `start` comes before all other passes. `end` follows them where mlir-opt would lower the program
    wrongly: such programs assert their own results. With `None`, our passes do all the lowering.
    `functions` is the pass that lowers those, or `None` if our lowering cannot finish the program.
    """

    name: str
    generate: Callable[[int], str]
    levels: tuple = ("--O0",)
    start: str = ""
    end: str | None = ""
    functions: str | None = "convert-func-to-llvm"


FAMILIES = [
    Family("plain", random_programs.generate),
    Family(
        "daring", hazards.generate, BOTH_LEVELS, end="convert-scf-to-cf,finalize-memref-to-llvm"
    ),
    Family("affine", affine_programs.generate, start="lower-affine"),
    Family("tensor", tensor_programs.generate, functions=None),
    Family("unranked", descriptor_programs.generate_unranked, BOTH_LEVELS, "lower-affine", None),
    Family(
        "bare",
        descriptor_programs.generate_bare,
        start="lower-affine",
        end=None,
        functions="convert-func-to-llvm{use-bare-ptr-memref-call-conv}",
    ),
]


def family_of(seed):
    return FAMILIES[seed % len(FAMILIES)]


def generate(seed):
    return family_of(seed).generate(seed)


def transform(text, pipeline):
    module = parse(text)
    with PassManager.parse(f"builtin.module({pipeline})", executor="serial") as manager:
        manager.run(module)
    # Generic, as mlir-opt cannot read its own `cf.switch` with `%0#1` among the default operands.
    return module.to_text(PrintOptions(generic=True))


def execute(text, pipeline=""):
    """What the `@main` of one program returns after a pipeline."""
    ((result,),) = execute_together([transform(text, pipeline)])
    return result


def pipelines(seed):
    """The pipeline that gives the expected result, and then those that are checked against it."""
    family, rng = family_of(seed), random.Random(f"pipeline {seed}")
    choices = PASSES + TO_BRANCHES * (family.functions is not None)

    def lowering():
        passes = rng.sample([*TO_LLVM, family.functions], len(TO_LLVM) + 1)
        passes.insert(rng.randint(0, passes.index("convert-cf-to-llvm")), "convert-scf-to-cf")
        if passes.index("convert-scf-to-cf") > passes.index("convert-arith-to-llvm"):
            passes.append("convert-arith-to-llvm")
        return [*passes, "reconcile-unrealized-casts"]

    def end():
        return lowering() if family.end is None else [family.end]

    last = lowering() if family.functions else [rng.choice(choices)]
    steps = [
        [family.start, *end()] if family.end is None else [family.end],
        [family.start, rng.choice(choices), *end()],
        [family.start, *rng.choices(choices, k=rng.randint(2, 6)), *end()],
        [family.start, *rng.choices(choices, k=rng.randint(0, 3)), *last],
    ]
    return [",".join(filter(None, each)) for each in steps]


def _outcomes(family, seeds):
    """By seed and pipeline, the set of results or an exception."""
    texts = {}
    for seed in seeds:
        program = generate(seed)
        for pipeline in pipelines(seed):
            try:
                texts[seed, pipeline] = transform(program, pipeline)
            except Exception as error:
                texts[seed, pipeline] = error
    modules = list(dict.fromkeys(each for each in texts.values() if isinstance(each, str)))
    results = execute_each(modules, family.levels, family.functions is None)
    by_text = dict(zip(modules, results, strict=True))
    return {key: by_text.get(text, text) for key, text in texts.items()}


def failures(seeds):
    """What goes wrong with these seeds: a line for each, with the first pipeline that fails."""
    for family in FAMILIES:
        own = [seed for seed in seeds if family_of(seed) is family]
        outcomes = _outcomes(family, own)
        for seed in own:
            expected = outcomes[seed, pipelines(seed)[0]]
            for pipeline in pipelines(seed):
                got = outcomes[seed, pipeline]
                if isinstance(got, Exception) or len(got) > 1 or got != expected:
                    problem = got if isinstance(got, Exception) else f"{got}, not {expected}"
                    yield f"seed {seed} ({family.name}), {pipeline}: {problem}"[:900]
                    break


def soak(first, minutes):
    """Check seeds in a series of processes, so that a crash or a hang costs only a few."""
    deadline, seed, failed = time.monotonic() + 60 * minutes, first, False
    while time.monotonic() < deadline:
        command = [sys.executable, __file__, f"--first={seed}", f"--count={SEEDS_PER_PROCESS}"]
        try:
            ok = subprocess.run(command, timeout=600).returncode == 0
        except subprocess.TimeoutExpired:
            ok = False
        last = seed + SEEDS_PER_PROCESS - 1
        print(f"seeds {seed} to {last}: {'ok' if ok else 'FAILED'}", flush=True)
        seed, failed = last + 1, failed or not ok
    print(f"{seed - first} seeds; go on with --first={seed}")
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
    for failure in failures(range(arguments.first, arguments.first + arguments.count)):
        print(failure, flush=True)
        failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
