"""Prove with Z3 that what `canonicalize` makes of an expression only refines it.

python tests/proofs/prove.py                # the quick mode, as in the test suite
python tests/proofs/prove.py --scale 100    # all choices where they are few, else 100 times as many
"""

import argparse
import sys
from collections import Counter
from contextlib import contextmanager

import z3
from expressions import every, read, some, variants
from semantics import MEANINGS, Meaning, counterexample_query
from templates import SLOW, TEMPLATES

from nestpass.engine import Pattern, PatternSet, apply_patterns_greedily
from nestpass.engine.rewriting import registry
from nestpass.ir import Context

# Each is tried until it has taken so many of Z3's steps. The second reasons on whole numbers,
# which suits wide products.
_BITS = "(then simplify propagate-values fpa2bv simplify propagate-values solve-eqs bit-blast sat)"
_NUMBERS = "(using-params smt :bv.solver 2)"
STRATEGIES = [(_BITS, 20_000), (_NUMBERS, 500_000), (_BITS, 30_000_000)]

# Or Z3 would need a function of its own for the bits of a NaN, which no meaning asks for.
z3.set_param("rewriter.hi_fp_unspecified", True)


def solve(context, query):
    """`unsat`, `unknown`, or a model."""
    is_wide_product = "bvmul" in query and "BitVec 64" in query
    for tactic, steps in STRATEGIES if is_wide_product else STRATEGIES[-1:]:
        script = f"(push){query}(set-option :rlimit {steps})(check-sat-using {tactic})"
        answer = z3.Z3_eval_smtlib2_string(context.ref(), script + "(set-option :rlimit 0)").strip()
        if answer == "sat":
            answer = z3.Z3_eval_smtlib2_string(context.ref(), "(get-model)")
        z3.Z3_eval_smtlib2_string(context.ref(), "(pop)")
        if answer != "unknown":
            break
    return answer


def registered():
    """The folds and patterns of each operation that must be proved."""
    for name in MEANINGS:
        registry.folds_of(name)
    names = {*registry._FOLDS, *registry._CANONICAL}
    return {
        name: (registry._FOLDS.get(name, ()), registry._CANONICAL.get(name, ()))
        for name in sorted(names)
        if name.startswith(("arith.", "ub.")) or name in MEANINGS
    }


def label(name, rule):
    return f"{name}: {rule.name if isinstance(rule, Pattern) else 'fold ' + rule.__name__}"


def rule_labels():
    return {label(name, x) for name, kinds in registered().items() for each in kinds for x in each}


@contextmanager
def watching(applied):
    """Have each rule add its label to `applied` when it applies."""

    def watch_fold(name, fold):
        def watched(op, constants):
            folded = fold(op, constants)
            if folded is not None:
                applied.append(label(name, fold))
            return folded

        return watched

    def watch_pattern(name, rule):
        def watched(op, rewriter):
            edits = rewriter._edits
            rule.function(op, rewriter)
            if rewriter._edits != edits:
                applied.append(label(name, rule))

        return Pattern(watched, rule.roots, rule._operands, rule.benefit, rule.name)

    rules = registered()
    for name, (folds, patterns) in rules.items():
        registry._FOLDS[name] = tuple(watch_fold(name, each) for each in folds)
        registry._CANONICAL[name] = tuple(watch_pattern(name, each) for each in patterns)
    try:
        yield
    finally:
        for name, (folds, patterns) in rules.items():
            registry._FOLDS[name], registry._CANONICAL[name] = folds, patterns


class Prover:
    """Rewrites functions with the real driver, and keeps the score."""

    def __init__(self, extra_patterns=(), traced=()):
        self.extra_patterns = extra_patterns
        self.traced, self.lines = traced, set()  # files, and the lines of them that have run
        self.solver = z3.Context()
        self.proved = Counter()  # how many proofs each rule took part in
        self.proofs = 0
        self.faults, self.undecided = [], []

    def check(self, texts):
        applied = []
        with watching(applied):
            patterns = PatternSet(self.extra_patterns, canonical=True)
            module = Context().parse("\n".join(f"func.func @f{n}{x}" for n, x in enumerate(texts)))
            for text, function in zip(texts, module.regions[0].blocks[0].operations, strict=True):
                before = Meaning(function, "old")
                applied.clear()
                outcome = self.rewrite(function, patterns)
                if outcome.applied or outcome.folded:
                    self.compare(text, before, function, applied)
            module.verify()

    def rewrite(self, function, patterns):
        def trace(frame, event, argument):
            if frame.f_code.co_filename not in self.traced:
                return None
            self.lines.add((frame.f_code.co_filename, frame.f_lineno))
            return trace

        outer = sys.gettrace()
        sys.settrace(trace if self.traced else outer)
        try:
            return apply_patterns_greedily(function, patterns)
        finally:
            sys.settrace(outer)

    def compare(self, text, before, function, applied):
        answer = solve(self.solver, counterexample_query(before, Meaning(function, "new")))
        if answer == "unsat":
            self.proofs += 1
            self.proved.update(set(applied))
            return
        report = f"{', '.join(applied)} made\nfunc.func @f{text}\ninto\n{function}\n{answer}"
        (self.undecided if answer == "unknown" else self.faults).append(report)

    def check_template(self, template, scale=1, seed=0):
        for node in variants(read(template.text)):
            texts, count = [], template.count * scale
            for type in template.types:
                whole = every(node, type, count) if scale > 1 else None
                texts += some(node, type, count, seed) if whole is None else whole
            if texts:
                self.check(texts)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=int, default=1, help="how many times as many functions")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    prover, shown = Prover(), 0
    for template in TEMPLATES + SLOW * (arguments.scale > 1):
        prover.check_template(template, arguments.scale, arguments.seed)
        for fault in prover.faults[shown:]:
            print(f"WRONG: {fault}\n", flush=True)
        shown = len(prover.faults)
    for each in prover.undecided:
        print(f"UNDECIDED: {each}\n")
    missed = sorted(rule_labels() - set(prover.proved))
    print(f"{prover.proofs} proofs of {len(prover.proved)} rules; never applied: {missed}")
    print(f"{len(prover.faults)} wrong, {len(prover.undecided)} undecided")
    return int(bool(prover.faults or missed))


if __name__ == "__main__":
    sys.exit(main())
