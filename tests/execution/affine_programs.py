"""Seeded programs of `affine` loops, conditions and index arithmetic, for `lower-affine`."""

import itertools
import random

REDUCTIONS = ["addi", "muli", "andi", "ori"]


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(f"affine {seed}")
        self.numbers = itertools.count()
        self.lines = []

    def define(self, text):
        name = f"%v{next(self.numbers)}"
        self.lines.append(f"{name} = {text}")
        return name

    def expr(self, depth=2):
        rng = self.rng
        if not depth:
            return rng.choice(["d0", "d1", "s0", str(rng.randint(-9, 9))])
        operator = rng.choice(["+", "-", "*", "floordiv", "ceildiv", "mod"])
        right = self.expr(depth - 1) if operator in "+-" else rng.randint(1, 5)
        return f"({self.expr(depth - 1)} {operator} {right})"

    def inputs(self, dims):
        return f"({self.rng.choice(dims)}, {self.rng.choice(dims)})[%n]"

    def map(self, dims, *results):
        return f"affine_map<(d0, d1)[s0] -> ({', '.join(results)})>{self.inputs(dims)}"

    def mix(self, total, value):
        return self.define(
            f"arith.addi {self.define(f'arith.muli {total}, %k : index')}, {value} : index"
        )

    def block(self, dims, total, depth):
        kinds = [
            "apply",
            "extreme",
            "memory",
            "indices",
            *["loop", "branch", "parallel"] * bool(depth),
        ]
        for kind in self.rng.choices(kinds, k=4):
            total = self.mix(total, getattr(self, kind)(dims, total, depth - 1))
        return total

    def nested(self, dims, total, depth, end="}"):
        self.lines.append(f"affine.yield {self.block(dims, total, depth)} : index\n{end}")

    def apply(self, dims, total, depth):
        return self.define(f"affine.apply {self.map(dims, self.expr(3))}")

    def extreme(self, dims, total, depth):
        which = self.rng.choice(["min", "max"])
        return self.define(
            f"affine.{which} {self.map(dims, self.expr(), self.expr(), self.expr())}"
        )

    def memory(self, dims, total, depth):
        places = [self.define(f"affine.apply {self.map(dims, self.expr())}") for _ in range(2)]
        self.lines.append(f"affine.store {total}, %m[{places[0]} mod 4] : memref<4xindex>")
        return self.define(f"affine.load %m[({places[1]} + 1) mod 4] : memref<4xindex>")

    def indices(self, dims, total, depth):
        name, whole = f"%p{next(self.numbers)}", self.apply(dims, total, depth)
        parts = "(3, %size) : index, index, index"
        self.lines.append(f"{name}:3 = affine.delinearize_index {whole} into {parts}")
        return self.define(
            f"affine.linearize_index [{name}#2, {name}#0, {name}#1] by (%size, 7) : index"
        )

    def loop(self, dims, total, depth):
        number = next(self.numbers)
        bounds = (
            f"max {self.map(dims, '-4', self.expr())} to min {self.map(dims, '5', self.expr())}"
        )
        step = f"step {self.rng.randint(1, 3)} iter_args(%a{number} = {total})"
        result = self.define(f"affine.for %i{number} = {bounds} {step} -> index {{")
        self.nested([*dims, f"%i{number}"], f"%a{number}", depth)
        return result

    def branch(self, dims, total, depth):
        tests = [f"{self.expr()} {self.rng.choice(['>=', '>=', '=='])} 0" for _ in range(2)]
        condition = f"affine_set<(d0, d1)[s0] : ({', '.join(tests[: self.rng.randint(1, 2)])})>"
        result = self.define(f"affine.if {condition}{self.inputs(dims)} -> index {{")
        self.nested(dims, total, depth, "} else {")
        self.nested(dims, total, depth)
        return result

    def parallel(self, dims, total, depth):
        i, j, kind = f"%i{next(self.numbers)}", self.rng.choice(dims), self.rng.choice(REDUCTIONS)
        bounds = f"({i}, {i}_) = (max(-2, {j}), 0) to (3, min(4, {j} + 3)) step (1, 2)"
        result = self.define(f'affine.parallel {bounds} reduce ("{kind}") -> i64 {{')
        value = self.define(f"arith.index_cast {self.apply([i, i + '_'], total, 0)} : index to i64")
        self.lines.append(f"affine.yield {value} : i64\n}}")
        return self.define(f"arith.index_cast {result} : i64 to index")


def generate(seed):
    """A module whose `@main` returns an `i64`."""
    writer = Writer(seed)
    total = writer.block(["%n"], "%k", 3)
    stores = "\n".join(f"affine.store %n, %m[{i}] : memref<4xindex>" for i in range(4))
    body = "\n".join(writer.lines)
    return f"""
func.func private @work(%n: index, %k: index, %size: index) -> index {{
%m = memref.alloca() : memref<4xindex>
{stores}
{body}
return {total} : index
}}
func.func @main() -> i64 {{
%n = arith.constant {writer.rng.randint(-5, 5)} : index
%k = arith.constant 31 : index
%size = arith.constant 5 : index
%r = call @work(%n, %k, %size) : (index, index, index) -> index
%s = arith.index_cast %r : index to i64
return %s : i64
}}
"""
