"""Write a seeded MLIR module of `linalg` layers and `affine` loop nests to standard output."""

from __future__ import annotations

import argparse
import random

SIZES = [8, 10, 12, 16, 24, 32, 48, 56, 64, 96, 100, 128, 192, 256, 384, 512, 768, 1000, 1024]
BINARY = ["addf", "addf", "mulf", "mulf", "subf", "divf", "maximumf"]
UNARY = ["math.exp", "math.tanh", "math.rsqrt", "arith.negf"]
MAPS = """#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
#tiled = affine_map<(tile, i) -> (tile * 4 + i)>"""

Shape = tuple[int, ...]


def shaped(kind: str, shape: Shape) -> str:
    return f"{kind}<{'x'.join(map(str, shape))}xf32>"


class Function:
    """The text of one function, which gains arguments as its body needs them."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.arguments: list[str] = []
        self.lines: list[str] = []
        self.types: dict[str, str] = {}
        self.depth = 1

    def name(self, hint: str, type_: str) -> str:
        name = f"%{hint}{len(self.types)}"
        self.types[name] = type_
        return name

    def argument(self, type_: str) -> str:
        name = self.name("in", type_)
        self.arguments.append(f"{name}: {type_}")
        return name

    def typed(self, *values: str) -> str:
        return f"{', '.join(values)} : {', '.join(self.types[each] for each in values)}"

    def emit(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    def define(self, hint: str, text: str, type_: str = "f32") -> str:
        name = self.name(hint, type_)
        self.emit(f"{name} = {text}")
        return name

    def constant(self, number: float) -> str:
        return self.define("c", f"arith.constant {number} : f32")

    def formula(self, operands: list[str]) -> str:
        """Scalar arithmetic that reads all the operands, and may compute one thing twice."""
        rng, value = self.rng, operands[0]
        for other in operands[1:] or [self.constant(rng.choice([0.5, 1.0, 2.0, 6.0]))]:
            text = f"arith.{rng.choice(BINARY)} {value}, {other} : f32"
            value = self.define("t", text)
            if rng.random() < 0.15:
                value = self.define("t", f"arith.mulf {value}, {self.define('t', text)} : f32")
            if rng.random() < 0.3:
                value = self.define("t", f"{rng.choice(UNARY)} {value} : f32")
        return value

    def text(self, name: str, *results: str) -> str:
        arrow = "".join(f" -> {self.types[each]}" for each in results)
        self.emit(f"return {self.typed(*results)}" if results else "return")
        head = f"func.func @{name}({', '.join(self.arguments)}){arrow} {{"
        return "\n".join([head, *self.lines, "}"])


class Layers(Function):
    """A chain of operations on one matrix, `value`. Each makes its own constants and outputs."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.rows, self.columns = rng.choices(SIZES, k=2)
        self.value = self.argument(self.matrix())

    def matrix(self) -> str:
        return shaped("tensor", (self.rows, self.columns))

    def empty(self, type_: str) -> str:
        return self.define("empty", f"tensor.empty() : {type_}", type_)

    def operands(self, inputs: list[str], output: str) -> str:
        return f"ins({self.typed(*inputs)}) outs({self.typed(output)})"

    def named(self, name: str, inputs: list[str], output: str) -> str:
        type_ = self.types[output]
        return self.define(name, f"linalg.{name} {self.operands(inputs, output)} -> {type_}", type_)

    def zeros(self, type_: str) -> str:
        return self.named("fill", [self.constant(0.0)], self.empty(type_))

    def generic(self, inputs: list[str], output: str, maps: str, inner: str = "parallel") -> str:
        traits = f'{{indexing_maps = [{maps}], iterator_types = ["parallel", "{inner}"]}}'
        result = self.define("v", f"linalg.generic {traits}", self.types[output])
        self.emit(f"    {self.operands(inputs, output)} {{")
        *elements, old = (self.name("x", "f32") for _ in [*inputs, output])
        self.emit(f"^bb0({', '.join(f'{each}: f32' for each in [*elements, old])}):")
        self.depth += 1
        value = self.formula(elements)
        if inner == "reduction":
            value = self.define("sum", f"arith.addf {old}, {value} : f32")
        self.emit(f"linalg.yield {value} : f32")
        self.depth -= 1
        self.emit(f"}} -> {self.types[output]}")
        return result

    def dense(self) -> str:
        inner, self.columns = self.columns, self.rng.choice(SIZES)
        weights = self.argument(shaped("tensor", (inner, self.columns)))
        return self.named("matmul", [self.value, weights], self.zeros(self.matrix()))

    def bias(self) -> str:
        inputs = [self.value, self.argument(shaped("tensor", (self.columns,)))]
        return self.generic(inputs, self.empty(self.matrix()), "#same, #column, #same")

    def activation(self) -> str:
        return self.generic([self.value], self.empty(self.matrix()), "#same, #same")

    def normalization(self) -> str:
        start = self.zeros(shaped("tensor", (self.rows,)))
        sums = self.generic([self.value], start, "#same, #row", "reduction")
        return self.generic([self.value, sums], self.empty(self.matrix()), "#same, #row, #same")

    def residual(self) -> str:
        name = self.rng.choice(["add", "mul", "sub", "max"])
        return self.named(name, [self.value, self.activation()], self.empty(self.matrix()))

    def transpose(self) -> str:
        self.rows, self.columns = self.columns, self.rows
        operands = self.operands([self.value], self.empty(self.matrix()))
        return self.define(
            "flip", f"linalg.transpose {operands} permutation = [1, 0]", self.matrix()
        )

    def window(self) -> str:
        """Work on some of the rows, and put them back."""
        shape = self.rng.choice([2, 4, self.rows // 2]), self.columns
        place = f"[{self.rng.randint(0, self.rows - shape[0])}, 0] {list(shape)} [1, 1]"
        whole, part = self.matrix(), shaped("tensor", shape)
        take = f"tensor.extract_slice {self.value}{place} : {whole} to {part}"
        inputs = [self.define("slice", take, part), self.argument(part)]
        new = self.generic(inputs, self.define("slice", take, part), "#same, #same, #same")
        put = f"tensor.insert_slice {new} into {self.value}{place} : {part} into {whole}"
        return self.define("whole", put, whole)


class Nests(Function):
    """Loop nests that read and write a few buffers."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.rows, self.columns = rng.choices(SIZES, k=2)
        self.buffers = [self.buffer(self.rows, self.columns) for _ in range(3)]

    def buffer(self, *shape: int) -> str:
        return self.argument(shaped("memref", shape))

    def loop(self, start: int, end: int) -> str:
        index = self.name("i", "index")
        self.emit(f"affine.for {index} = {start} to {end} {{")
        self.depth += 1
        return index

    def load(self, buffer: str, place: str) -> str:
        return self.define("x", f"affine.load {buffer}[{place}] : {self.types[buffer]}")

    def store_and_close(self, value: str, buffer: str, place: str) -> None:
        self.emit(f"affine.store {value}, {buffer}[{place}] : {self.types[buffer]}")
        while self.depth > 1:
            self.depth -= 1
            self.emit("}")

    def product(self) -> None:
        inner, target = self.rng.choice(SIZES), self.rng.choice(self.buffers)
        left, right = self.buffer(self.rows, inner), self.buffer(inner, self.columns)
        i, j, k = (self.loop(0, end) for end in (self.rows, self.columns, inner))
        a, b = self.load(left, f"{i}, {k}"), self.load(right, f"{k}, {j}")
        term = self.define("t", f"arith.mulf {a}, {b} : f32")
        total = self.define("sum", f"arith.addf {self.load(target, f'{i}, {j}')}, {term} : f32")
        self.store_and_close(total, target, f"{i}, {j}")

    def stencil(self) -> None:
        source, target = self.rng.sample(self.buffers, 2)
        i, j = self.loop(1, self.rows - 1), self.loop(1, self.columns - 1)
        near = [f"{i}{x}, {j}{y}" for x in ("", " - 1", " + 1") for y in ("", " - 1", " + 1")]
        points = self.rng.choices(near, k=self.rng.randint(3, 6))
        value = self.formula([self.load(source, each) for each in points])
        self.store_and_close(value, target, f"{i}, {j}")

    def tiles(self) -> None:
        *sources, target = self.rng.sample(self.buffers, 3)
        tile, j, i = (self.loop(0, end) for end in (self.rows // 4, self.columns, 4))

        def place() -> str:
            return f"{self.define('row', f'affine.apply #tiled({tile}, {i})', 'index')}, {j}"

        value = self.formula([self.load(each, place()) for each in sources])
        self.store_and_close(value, target, place())


def function(rng: random.Random, number: int) -> str:
    steps = max(2, int(10 * rng.lognormvariate(-0.32, 0.8)))
    if rng.random() < 0.4:
        nests = Nests(rng)
        for nest in rng.choices([nests.product, nests.stencil, nests.tiles], k=steps):
            nest()
        return nests.text(f"nests{number}")
    x = Layers(rng)
    kinds = [x.dense, x.bias, x.activation, x.normalization, x.residual, x.transpose, x.window]
    for layer in rng.choices(kinds, [3, 2, 2, 1, 1, 1, 1], k=steps):
        x.value = layer()
    return x.text(f"layers{number}", x.value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=1650)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    print(MAPS)
    for number in range(options.functions):
        print(f"\n{function(rng, number)}")


if __name__ == "__main__":
    main()
