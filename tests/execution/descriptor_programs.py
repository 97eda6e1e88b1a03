"""Seeded programs that hand memrefs around: without a rank, or as bare pointers.

The generator knows what each memref holds, and the program asserts it.
"""

import math

from hazards import Daring
from random_programs import join

ANY, ROW, CELL = "memref<*xi32>", "memref<?xi32>", "memref<memref<*xi32>>"
BARE = "memref<4xi32>"
LONG = 200_000  # iterations: a descriptor for each would overflow the stack

SCRIBBLE = """\
func.func private @scribble() attributes {no_inline} {
  %m = memref.alloca() : memref<64xindex>
  affine.for %i = 0 to 64 { affine.store %i, %m[%i] : memref<64xindex> }
  return
}"""
UNRANKED = f"""\
func.func private @same(%u: {ANY}) -> {ANY} {{ return %u : {ANY} }}
func.func private @forget(%m: {ROW}) -> {ANY} {{
  %u = memref.cast %m : {ROW} to {ANY}
  return %u : {ANY}
}}
func.func private @keep(%m: {ROW}, %cell: {CELL}) {{
  %u = memref.cast %m : {ROW} to {ANY}
  memref.store %u, %cell[] : {CELL}
  return
}}"""


def generate_unranked(seed):
    return Unranked(seed).program()


def generate_bare(seed):
    return Bare(seed).program()


class Unranked(Daring):
    """A view is an unranked memref of the start of `@table`, with its shape."""

    def program(self):
        self.lines += [SCRIBBLE, UNRANKED, "func.func @main() -> i64 {"]
        with self.scope():
            self.table = self.op("memref.get_global @table : memref<16xi32>")
            self.cell = self.op(f"memref.alloca() : {CELL}")
            views = [self.view() for _ in range(self.random.randint(2, 4))]
            self.line("func.call @scribble() : () -> ()")
            for view in views:
                self.check(*view)
            self.finish()
        return self.text()

    def check(self, value, shape):
        self.expect(self.op(f"memref.rank {value} : {ANY}"), len(shape), "index")
        for index, size in enumerate(shape):
            place = self.constant("index", index)
            self.expect(self.op(f"memref.dim {value}, {place} : {ANY}"), size, "index")
        type = f"memref<{'?x' * len(shape)}i32>"
        ranked = self.op(f"memref.cast {value} : {ANY} to {type}")
        last = join(self.constant("index", size - 1) for size in shape)
        self.expect(self.op(f"memref.load {ranked}[{last}] : {type}"), 99 + math.prod(shape), "i32")

    def view(self):
        kinds = [self.scoped, self.chosen, self.carried, self.passed] * (self.depth < 4)
        return self.pick([self.shaped, self.shaped, self.row, *kinds])()

    def start_of_table(self, sizes, strides, type):
        layout = f"offset: [0], sizes: [{join(map(str, sizes))}], strides: {strides}"
        return self.op(
            f"memref.reinterpret_cast {self.table} to {layout} : memref<16xi32> to {type}"
        )

    def shaped(self):
        shape = [self.random.randint(1, 2) for _ in range(self.random.randint(0, 4))]
        type = f"memref<{''.join(f'{size}x' for size in shape)}i32>"
        strides = [math.prod(shape[index + 1 :]) for index in range(len(shape))]
        ranked = self.start_of_table(shape, strides, type)
        return self.op(f"memref.cast {ranked} : {type} to {ANY}"), shape

    def forget(self, size):
        ranked, way = self.start_of_table([size], [1], ROW), self.random.randrange(5)
        if way < 2:
            return self.op(f"memref.cast {ranked} : {ROW} to {ANY}")
        if way < 4 or self.trips > 100:
            return self.op(f"func.call @forget({ranked}) : ({ROW}) -> {ANY}")
        self.line(f"func.call @keep({ranked}, {self.cell}) : ({ROW}, {CELL}) -> ()")
        return self.op(f"memref.load {self.cell}[] : {CELL}")

    def row(self):
        size = self.random.randint(1, 16)
        return self.forget(self.hidden(size, "index")), [size]

    def passed(self):
        value, shape = self.view()
        return self.op(f"func.call @same({value}) : ({ANY}) -> {ANY}"), shape

    def scoped(self):
        result = self.op(f"memref.alloca_scope -> {ANY} {{")
        with self.scope():
            value, shape = self.view()
            self.line(f"memref.alloca_scope.return {value} : {ANY}")
        self.line("}")
        return result, shape

    def chosen(self):
        holds, (other, shape) = self.chance(0.5), self.shaped()
        shapes = [shape]

        def then():
            value, shape = self.view()
            shapes.append(shape)
            return value

        return self.choice(self.hidden(holds, "i1"), then, other, ANY), shapes[holds]

    def carried(self):
        """Each iteration makes a view, and shifts it into a row of earlier ones."""
        length = self.random.randint(1, 3)
        count = LONG if self.trips == 1 and self.chance(0.3) else self.random.randint(0, 5)
        values, shapes = map(list, zip(*[self.shaped() for _ in range(length)], strict=True))
        index, arguments, types = self.name(), self.fresh(values), [ANY] * length
        bounds = f"{self.constant('index', 0)} to {self.hidden(count, 'index')}"
        head = f"scf.for {index} = {bounds} step {self.constant('index', 1)}"
        initial = join(f"{a} = {b}" for a, b in zip(arguments, values, strict=True))
        results = self.results(types, f"{head} iter_args({initial}) -> ({join(types)}) {{")
        with self.scope(trips=max(count, 2)):
            size = self.binary("addi", self.binary("remui", index, 16, "index"), 1, "index")
            new = self.forget(size)
            if count < LONG and self.chance(0.5):
                self.check(*self.view())
            self.line(f"scf.yield {join([new, *arguments[:-1]])} : {join(types)}")
        self.line("}")
        shapes = [[turn % 16 + 1] for turn in reversed(range(count)[-length:])] + shapes
        return results[-1], shapes[length - 1]


class Bare(Daring):
    """Each function gives a buffer: a global, one from the heap, or that of an earlier function."""

    def program(self):
        self.lines.append(SCRIBBLE)
        self.line(f"func.func private @release(%m: {BARE}) {{ memref.dealloc %m : {BARE} return }}")
        sources = []
        for number in range(self.random.randint(2, 4)):
            sources.append(self.source(f"@f{number}", sources))
        self.line("func.func @main() -> i64 {")
        with self.scope():
            for name, numbers, is_owned in self.random.choices(sources, k=4):
                buffer, _ = self.results([BARE, "i32"], f"func.call {name}() : () -> ({BARE}, i32)")
                self.line("func.call @scribble() : () -> ()")
                for index, number in enumerate(numbers):
                    self.expect(self.op(f"affine.load {buffer}[{index}] : {BARE}"), number, "i32")
                if is_owned:
                    release = f"func.call @release({buffer}) : ({BARE}) -> ()"
                    self.line(self.pick([release, f"memref.dealloc {buffer} : {BARE}"]))
            self.finish()
        return self.text()

    def source(self, name, earlier):
        numbers, kind = self.random.sample(range(1000), 4), self.random.randrange(3 + bool(earlier))
        self.line(f'memref.global "private" {name}_data : {BARE} = dense<{numbers}>')
        self.line(f"func.func private {name}() -> ({BARE}, i32) {{")
        with self.scope():
            buffer, is_owned = self.op(f"memref.get_global {name}_data : {BARE}"), kind > 0
            if kind == 3:
                callee, numbers, is_owned = self.pick(earlier)
                buffer, _ = self.results(
                    [BARE, "i32"], f"func.call {callee}() : () -> ({BARE}, i32)"
                )
            elif kind:
                alignment = f"{{alignment = {self.pick([8, 64, 4096])}}}" * (kind == 2)
                data, buffer = buffer, self.op(f"memref.alloc() {alignment} : {BARE}")
                self.line(f"memref.copy {data}, {buffer} : {BARE} to {BARE}")
            self.line(f"return {buffer}, {self.constant('i32')} : {BARE}, i32")
        self.line("}")
        return name, numbers, is_owned
