"""Random modules, pipelines and failures on random executors, each compared with a serial run.

For a long run: `python tests/stress/stress.py --cases 10000`.
"""

import argparse
import contextlib
import hashlib
import io
import multiprocessing
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "plugins"))

import probes  # noqa: F401
import stateful

from nestpass.engine import Pass, PassFailure, PassManager, register_pass
from nestpass.ir import Context, ParseError, PrintOptions


@register_pass(scratch=True)
class Scratch(Pass):
    """Use `self` within one run, which is safe only while no two workers share it."""

    def run(self, op, state):
        self.name_seen = op.symbol_name
        threading.Event().wait(0.0005)
        op.attributes["probe.scratch"] = self.name_seen


def random_body(rng, names):
    values, rows = ["%a"], []
    for number in range(rng.choice([1, 3, 8, 25])):
        x, y = rng.choice(values), rng.choice(values)
        shift = f"affine_map<(d) -> (d + {rng.randrange(4)})>"
        text = rng.choice(
            [
                f"arith.constant {rng.randrange(3)} : i32",
                f"arith.{rng.choice(['addi', 'muli', 'xori'])} {x}, {y} : i32",
                f"arith.addi {x}, {y} : i32 loc(#shared)",
                f"func.call @{rng.choice(names)}({x}) : (i32) -> i32",
                f'"acme.op"({x}) {{m = {shift}, d = distinct[{number % 3}]<>}} : (i32) -> i32',
                f"scf.if %c -> i32 {{ scf.yield {x} : i32 }} else {{ scf.yield {y} : i32 }}",
            ]
        )
        rows.append(f"  %v{number} = {text}\n")
        values.append(f"%v{number}")
    head = '  %c = "acme.flag"() : () -> i1\n'
    return f"{head}{''.join(rows)}  return {values[-1]} : i32\n"


def random_table(rng, depth=0):
    names = [f"f{number}" for number in range(rng.randint(1, 9))]
    rows = []
    for number, name in enumerate(names):
        visibility = rng.choice(["", "", "private "])
        rows.append(
            f"func.func {visibility}@{name}(%a: i32) -> i32 {{\n{random_body(rng, names)}}}\n"
        )
        if depth < 2 and rng.random() < 0.15:
            rows.append(f"module @m{number} {{\n{random_table(rng, depth + 1)}}}\n")
    return "".join(rows)


def random_module(rng):
    """A module, which one time in ten does not parse or verify."""
    text = random_table(rng)
    if rng.random() < 0.1:
        old, new = rng.choice(
            [("@f0(%v", "@gone(%v"), ("addi", "addf"), ("%a,", "%b,"), ("-> i1", "")]
        )
        text = text.replace(old, new, rng.randint(1, 3))
    return text + '#shared = loc("model.py":3:1)\n'


def random_pipeline(rng, keepers, depth=0):
    failure = (
        f"misbehave{{how={rng.choice(['fail', 'raise', 'invalid'])} on=f{rng.randrange(12)},f7}}"
    )
    in_function = [
        "cse",
        "canonicalize",
        "sccp",
        "say",
        "scratch",
        "gossip",
        "call-runtime",
        "recast{into=func.func}",
        f"recast{{on=f{rng.randrange(12)},f8}}",
        failure,
        *keepers,
    ]
    entries = []
    for _ in range(rng.randint(1, 3)):
        draw = rng.random()
        if draw < 0.6:
            entries.append(f"func.func({','.join(rng.choices(in_function, k=rng.randint(1, 3)))})")
        elif draw < 0.8 and depth < 2:
            entries.append(random_pipeline(rng, keepers, depth + 1))
        else:
            entries.append(
                rng.choice(["cse", "canonicalize", "symbol-dce", "inline", "any(tag-function)"])
            )
    if rng.random() < 0.2:
        entries.insert(rng.randint(1, len(entries)), "kernels.kernel(say,cse)")
    return f"builtin.module({','.join(entries)})"


class Case:
    """Everything about one run but where it runs. `keepers` are more passes to draw from."""

    def __init__(self, seed, keepers=()):
        rng = random.Random(seed)
        self.seed = seed
        self.text, self.pipeline = random_module(rng), random_pipeline(rng, keepers)
        self.options = PrintOptions(generic=rng.random() < 0.3, debug_info=rng.random() < 0.5)
        self.fail_fast, self.compiles = rng.random() < 0.2, rng.random() < 0.5
        self.lazy = rng.random() < 0.8
        self.jobs, self.shuffle = rng.choice([1, 2, 2, 3, 4, 7, 16]), rng.choice([None, seed])

    def result(self, executor, lazy, **settings):
        """The IR or the failure, and all diagnostics. Printed text goes to the streams."""
        context, out = Context(allow_unregistered_dialects=True), io.StringIO()
        context.add_diagnostic_handler(lambda each: out.write(context.format_diagnostic(each)))
        settings["fail_fast"] = self.fail_fast
        with PassManager.parse(self.pipeline, executor=executor, **settings) as manager:
            try:
                module = context.parse(self.text, "stress.mlir", lazy=lazy)
                if self.compiles:
                    reports = manager.compile(module, out, self.options)
                else:
                    reports = manager.run(module)
                    out.write(module.to_text(self.options))
                out.write(str([(x.pass_name, x.anchor.symbol_name, x.value) for x in reports]))
            except (ParseError, PassFailure) as error:
                out.write(f"{type(error).__name__}: {error}")
        return out.getvalue()

    def observe(self, executor, lazy, **settings):
        stateful.reset(self.seed)
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            result = self.result(executor, lazy, **settings)
        # Bad input is found only as the passes go, and what they have done here stays done.
        kept = None if "ParseError" in result else stateful.kept()
        return result, out.getvalue(), err.getvalue(), kept

    def serial(self):
        return self.observe("serial", False)

    def parallel(self, executor):
        return self.observe(executor, self.lazy, jobs=self.jobs, shuffle=self.shuffle)


@contextlib.contextmanager
def tiny_switch_interval():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        yield
    finally:
        sys.setswitchinterval(before)


@contextlib.contextmanager
def executor_for(name, pools):
    """`pool` stands for one that the user owns. It serves many runs, and so stays warm."""
    if name == "pool" and name not in pools:
        pools[name] = ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    with tiny_switch_interval() if name == "thread" else contextlib.nullcontext():
        yield pools.get(name, name)


def keepers_for(seed, executor):
    """For three cases in five, passes that read, keep, change and report state."""
    keepers = ["read-settings", "report-size", "number", "collect", f"write-late{{on=f{seed % 7}}}"]
    if seed % 5 < 2 and executor != "thread":  # there, a passing value may be seen with no warning
        keepers.append(f"write-and-undo{{on=f{seed % 4} off=f{seed % 4 + seed % 3 + 1}}}")
    return keepers if seed % 5 < 3 else ()


def is_excused(case, executor, seen):
    """A write cannot be undone on threads, or where one worker shuffles. A warning says so."""
    is_shuffled_here = case.shuffle is not None and (executor == "serial" or case.jobs == 1)
    is_in_place = executor == "thread" or (executor in ("serial", "auto") and is_shuffled_here)
    return is_in_place and "ran out of order in this process" in seen[2]


def differences(seeds, executors=("serial", "thread", "process")):
    """The seeds whose run differs from the serial one, and a digest of all results."""
    found, digest, pools = [], hashlib.sha256(), {}
    # The pool's cases come last, as its threads would have all later workers spawned.
    for seed in sorted(seeds, key=lambda seed: executors[seed % len(executors)] == "pool"):
        name = executors[seed % len(executors)]
        case = Case(seed, keepers_for(seed, name))
        expected = case.serial()
        digest.update(repr(expected).encode())
        with executor_for(name, pools) as executor:
            seen = case.parallel(executor)
            if seen != expected and not is_excused(case, name, seen):
                found.append(seed)
    for pool in pools.values():
        pool.shutdown()
    return found, digest.hexdigest()


def in_new_process(seeds, hash_seed):
    command = [sys.executable, __file__, "--only", str(seeds.start), str(seeds.stop)]
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--only", type=int, nargs=2, help="run seeds in this range, here")
    arguments = parser.parse_args()
    if arguments.only:
        found, digest = differences(
            range(*arguments.only), ("thread", "process", "pool", "thread", "auto", "serial")
        )
        print(digest, *found)
        return 1 if found or multiprocessing.active_children() else 0
    end, failures = arguments.first + arguments.cases, 0
    for start in range(arguments.first, end, 250):
        result = in_new_process(range(start, min(start + 250, end)), start)
        failures += result.returncode != 0
        print(
            f"from {start}:",
            *result.stdout.split()[1:] or ["no difference"],
            result.stderr,
            flush=True,
        )
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
