"""`cse` gives mlir-opt's text on random programs that are full of repeats."""

import random

from support import mlir_opt, parse, run_pipeline

ARGUMENTS = "%a: i32, %b: i32, %c: i1, %n: index, %m0: memref<i32>, %m1: memref<i32>"


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.shift = self.random.randrange(10_000)

    def name(self):
        self.names += 1
        return f"%v{self.names}"

    def plan(self):
        """A seed for each statement. Equal seeds give equal statements, nested ones included."""
        return [self.random.randrange(40) for _ in range(self.random.randint(0, 9))]

    def block(self, seeds, values, depth):
        rows = []
        for seed in seeds + [seed for seed in seeds if self.random.random() < 0.4]:
            text, has_result = self.statement(random.Random(seed + self.shift), values, depth)
            if has_result:
                values.append(self.name())
                text = f"{values[-1]} = {text}"
            rows.append(text)
        return "\n".join(rows)

    def statement(self, choice, values, depth):
        x, y = choice.choices(values[:3] + values[-1:], k=2)
        if self.random.random() < 0.2:
            x, y = y, x
        memory = f"%m{choice.randrange(2)}"

        def body(ending="scf.yield {} : i32", extra=()):
            inner = [*extra, *values]
            seeds = [choice.randrange(40) for _ in range(choice.randrange(4))]
            return f"{{\n{self.block(seeds, inner, depth + 1)}\n{ending.format(inner[-1])}\n}}"

        kind = choice.randrange(18 if depth < 2 else 12)
        if kind < 5:
            return f"arith.{choice.choice(['addi', 'subi', 'divsi'])} {x}, {y} : i32", True
        if kind < 7:
            return f"arith.constant {choice.randrange(2)} : i32", True
        if kind < 10:
            return f"memref.load {memory}[] : memref<i32>", True
        if kind < 12:
            buffer = self.name()
            effects = [
                f"memref.store {x}, {memory}[] : memref<i32>",
                f'"t.use"({x}) : (i32) -> ()',
                f"memref.dealloc {memory} : memref<i32>",
                f"memref.copy %m0, {memory} : memref<i32> to memref<i32>",
                f"{buffer} = memref.alloc() : memref<i32>",
                'cf.assert %c, "holds"',
            ]
            return choice.choice(effects), False
        if kind < 14:
            return f"scf.if %c -> i32 {body()} else {body()}", True
        if kind < 16:
            carried = self.name()
            head = f"scf.for {self.name()} = %n to %n step %n iter_args({carried} = {x}) -> i32"
            return f"{head} {body(extra=[carried])}", True
        if kind < 17:
            ending = choice.choice(["", "cf.br ^next\n^next:\n"]) + "scf.yield {} : i32"
            return f"scf.execute_region -> i32 {body(ending)}", True
        ending = '"t.end"({}) : (i32) -> ()'
        return f'"t.region"() ({body(ending)}) : () -> i32', True

    def function(self, number):
        count, shared, rows = self.random.randint(1, 5), ["%a", "%b"], []
        for index in range(count):
            values = shared.copy() if index else shared
            rows += [f"^bb{index}:"] * bool(index) + [self.block(self.plan(), values, 0)]
            used = [each for each in values if self.random.random() < 0.8]
            rows.append(f'"t.use"({", ".join(used)}) : ({", ".join(["i32"] * len(used))}) -> ()')
            if index == count - 1:
                rows.append("return")
            else:
                left, right = self.random.choices(range(1, count), k=2)
                rows.append(f"cf.cond_br %c, ^bb{left}, ^bb{right}")
        return f"func.func @f{number}({ARGUMENTS}) {{\n" + "\n".join(rows) + "\n}\n"

    def graph(self, number):
        names = [self.name() for _ in range(8)]
        rows = []
        for name in names:
            x, y = self.random.choices(names[:2] + names[-2:], k=2)
            text = self.random.choice(["constant 1", f"addi {x}, {y}", f"subi {x}, {y}"])
            rows.append(f"{name} = arith.{text} : i32")
            if self.random.random() < 0.6:
                rows.append(f'"t.use"({self.random.choice(names)}) : (i32) -> ()')
        return f"module @g{number} {{\n" + "\n".join(rows) + "\n}\n"


def differences(seeds):
    """The inputs on which the two differ, each with our output and mlir-opt's."""
    inputs = [x for seed in seeds for x in (Writer(seed).function(seed), Writer(seed).graph(seed))]
    text = "".join(inputs)
    expected = mlir_opt("--allow-unregistered-dialect", "--cse", text=text)
    assert expected.stderr == ""
    ours = str(run_pipeline("cse", parse(text), "serial"))
    assert len(ours.splitlines()) < 0.9 * len(text.splitlines())
    parts = [x.strip().split("\n  }\n")[:-1] for x in (ours, expected.stdout)]
    return [row for row in zip(inputs, *parts, strict=True) if row[1] != row[2]]


def test_cse_matches_mlir_opt():
    assert differences(range(60))[:1] == []
