"""Seeded random programs that always end, and whose result no valid rewrite can change.

`@main` returns a checksum of what the program observes. Divisors, shifts, indices and casts are
guarded, and the sign and payload of a NaN are never observed.
"""

import random
import struct
from contextlib import contextmanager

WIDTHS = {"i1": 1, "i8": 8, "i13": 13, "i16": 16, "i32": 32, "i64": 64, "index": 64}
INTEGERS = list(WIDTHS)
FLOATS = ["f32", "f64"]
TYPES = INTEGERS + FLOATS + ["i32", "i64", "index"]
FLOAT_VALUES = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    2.5,
    -3.5,
    0.1,
    1e-40,
    3e38,
    1e999,
    -1e999,
    1e999 * 0,
]
CELLS = 4  # in each buffer
MOST_TRIPS = 4
MOST_COST = 3000  # of one call, in statements run

PRELUDE = """\
memref.global "private" @state : memref<i64> = dense<1>
func.func private @observe(%x: i64) attributes {no_inline} {
  %state = memref.get_global @state : memref<i64>
  %prime = arith.constant 1099511628211 : i64
  %half = arith.constant 29 : i64
  %0 = memref.load %state[] : memref<i64>
  %1 = arith.addi %0, %x : i64
  %2 = arith.muli %1, %prime : i64
  %3 = arith.shrui %2, %half : i64
  %4 = arith.xori %2, %3 : i64
  memref.store %4, %state[] : memref<i64>
  return
}"""


def generate(seed):
    return Writer(seed).program()


def join(items):
    return ", ".join(items)


def typed(values, types):
    return f"{join(values)} : {join(types)}" if types else ""


def declared(values, types):
    return join(f"{value}: {type}" for value, type in zip(values, types, strict=True))


def target(label, values=(), types=()):
    return f"{label}({typed(values, types)})" if types else label


class Function:
    """Its first argument is fuel: it calls itself or a later function only with less."""

    def __init__(self, name, inputs, outputs):
        self.name, self.inputs, self.outputs = name, inputs, outputs
        self.type = f"({join(['i32', *inputs])}) -> ({join(outputs)})"
        self.cost = 0


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.constancy = self.pick([0.1, 0.25, 0.6])
        self.curiosity = self.pick([0.3, 0.7, 1.0])  # how many results are observed
        self.lines = [PRELUDE]
        self.names = 0
        self.values = []  # those in scope, with their types
        self.buffers = []
        self.callable = []
        self.depth = 0
        self.trips = 1
        self.cost = 0
        self.may_branch = True

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, prefix="%v"):
        self.names += 1
        return f"{prefix}{self.names}"

    def fresh(self, types):
        return [self.name() for _ in types]

    def types(self, least=0):
        return self.random.choices(TYPES, k=self.random.randint(least, 3))

    def line(self, text):
        self.lines.append("  " * self.depth + text)

    def op(self, text):
        result = self.name()
        self.line(f"{result} = {text}")
        return result

    def results(self, types, text):
        names = self.fresh(types)
        self.line(f"{join(names)} = {text}" if types else text)
        return names

    def offer(self, values, types):
        self.values += zip(values, types, strict=True)

    @contextmanager
    def scope(self, values=(), types=(), trips=1, may_branch=False):
        saved = list(self.values), list(self.buffers), self.trips, self.may_branch
        self.offer(values, types)
        self.depth += 1
        self.trips *= trips
        self.may_branch = may_branch
        yield
        self.depth -= 1
        self.values, self.buffers, self.trips, self.may_branch = saved

    def constant(self, type, number=None):
        if type in FLOATS:
            number = self.pick(FLOAT_VALUES) if number is None else number
            bits = struct.pack(">f" if type == "f32" else ">d", number).hex()
            return self.op(f"arith.constant 0x{bits} : {type}")
        half = 1 << WIDTHS[type] - 1
        if number is None:
            number = self.pick(
                [0, 0, 1, 1, -1, 2, 3, 8, half, half - 1, self.random.getrandbits(64)]
            )
        return self.op(f"arith.constant {(number + half) % (2 * half) - half} : {type}")

    def value(self, type):
        known = [name for name, each in self.values if each == type]
        if self.chance(self.constancy) or not self.values:
            return self.constant(type)
        if not known:
            return self.convert(*self.pick(self.values), type)
        return self.pick(known[-3:] if self.chance(0.6) else known)

    def some(self, types):
        return [self.value(type) for type in types]

    def binary(self, name, left, right, type):
        """An operation of `arith`. A number stands for a constant."""
        right = right if isinstance(right, str) else self.constant(type, right)
        return self.op(f"arith.{name} {left}, {right} : {type}")

    def below(self, limit, type="index"):
        if self.chance(0.5):
            return self.constant(type, self.random.randrange(limit))
        return self.binary("remui", self.value(type), limit, type)

    def select(self, condition, then, otherwise, type):
        return self.op(f"arith.select {condition}, {then}, {otherwise} : {type}")

    def without_nan(self, value, type):
        is_nan = self.binary("cmpf uno,", value, value, type)
        return self.select(is_nan, self.constant(type, 7.0), value, type)

    def convert(self, value, source, type):
        if source == type:
            return value
        if source in FLOATS and type in FLOATS:
            name = "extf" if type == "f64" else "truncf"
        elif source in FLOATS:
            size = self.op(f"math.absf {value} : {source}")
            fits = self.binary("cmpf olt,", size, 1e9, source)
            safe = self.select(fits, value, self.constant(source, -2.5), source)
            return self.convert(self.op(f"arith.fptosi {safe} : {source} to i32"), "i32", type)
        elif type in FLOATS:
            if source == "index":
                return self.convert(self.convert(value, source, "i64"), "i64", type)
            name = self.pick(["sitofp", "uitofp"])
        elif "index" in (source, type):
            name = self.pick(["index_cast", "index_castui"])
        else:
            name = "trunci" if WIDTHS[type] < WIDTHS[source] else self.pick(["extsi", "extui"])
        return self.op(f"arith.{name} {value} : {source} to {type}")

    def observe(self, value, type):
        if type in FLOATS:
            bits = f"i{type[1:]}"
            value = self.op(f"arith.bitcast {self.without_nan(value, type)} : {type} to {bits}")
            type = bits
        self.line(f"func.call @observe({self.convert(value, type, 'i64')}) : (i64) -> ()")

    def integer(self, type):
        left, right, kind = self.value(type), self.value(type), self.random.randrange(12)
        if kind == 0 and type != "i1":
            return self.divide(left, right, type)
        if kind == 1:
            amount = self.below(WIDTHS[type], type) if type != "i1" else 0
            return self.binary(self.pick(["shli", "shrsi", "shrui"]), left, amount, type)
        if kind == 2 and type != "index":
            return self.op(f"math.{self.pick(['absi', 'ctlz', 'cttz', 'ctpop'])} {left} : {type}")
        if kind == 3 and type != "index":
            name = self.pick(["mulsi_extended", "mului_extended"])
            return self.pick(self.results([type, type], f"arith.{name} {left}, {right} : {type}"))
        if kind == 4 and WIDTHS[type] >= 16:
            left, right = (self.binary("andi", each, 127, type) for each in (left, right))
            flags = f"{right} overflow<{self.pick(['nsw', 'nuw', 'nsw, nuw'])}>"
            return self.binary(self.pick(["addi", "muli"]), left, flags, type)
        names = "addi addi subi subi muli andi ori xori minsi maxsi minui maxui".split()
        return self.binary(self.pick(names), left, right, type)

    def divide(self, left, right, type):
        name = self.pick("divsi divui remsi remui ceildivsi ceildivui floordivsi".split())
        if self.chance(0.4):
            return self.binary(name, left, self.pick([1, 2, 3, 7, -2, -5]), type)
        is_safe = self.binary("cmpi ugt,", self.binary("addi", right, 1, type), 1, type)
        if self.chance(0.5):
            return self.binary(
                name, left, self.select(is_safe, right, self.constant(type, 1), type), type
            )
        result = self.op(f"scf.if {is_safe} -> ({type}) {{")
        with self.scope():
            self.line(f"scf.yield {self.binary(name, left, right, type)} : {type}")
        self.line(f"}} else {{ scf.yield {left} : {type} }}")
        return result

    def floating(self, type):
        left, kind = self.value(type), self.random.randrange(8)
        if kind == 0:
            name = self.pick("absf ceil floor round roundeven trunc sqrt".split())
            return self.op(f"math.{name} {left} : {type}")
        if kind == 1:
            return self.op(f"arith.negf {left} : {type}")
        if kind == 2:
            sign = self.without_nan(self.value(type), type)
            return self.op(f"math.copysign {left}, {sign} : {type}")
        name = self.pick("addf subf mulf divf maximumf minimumf".split())
        return self.binary(name, left, self.value(type), type)

    def comparison(self):
        type = self.pick(TYPES)
        if type in FLOATS:
            name = "cmpf " + self.pick(
                "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
            )
        else:
            name = "cmpi " + self.pick("eq ne slt sle sgt sge ult ule ugt uge".split())
        return self.binary(name + ",", self.value(type), self.value(type), type)

    def condition(self):
        condition = self.comparison() if self.chance(0.6) else self.value("i1")
        return self.binary("xori", condition, 1, "i1") if self.chance(0.15) else condition

    def compute(self):
        type, kind = self.pick(TYPES), self.random.randrange(10)
        if kind == 0:
            value, type = self.comparison(), "i1"
        elif kind == 1:
            value = self.select(self.condition(), self.value(type), self.value(type), type)
        elif kind == 2:
            source = self.pick(TYPES)
            value = self.convert(self.value(source), source, type)
        else:
            value = self.floating(type) if type in FLOATS else self.integer(type)
        self.offer([value], [type])

    def memory(self):
        if not self.buffers or self.chance(0.1):
            type = self.pick(TYPES[1:])
            buffer, filler = self.op(f"memref.alloca() : memref<{CELLS}x{type}>"), self.value(type)
            for cell in range(CELLS):
                index = self.constant("index", cell)
                self.line(f"memref.store {filler}, {buffer}[{index}] : memref<{CELLS}x{type}>")
            self.buffers.append((buffer, type))
        buffer, type = self.pick(self.buffers)
        place = f"{buffer}[{self.below(CELLS)}] : memref<{CELLS}x{type}>"
        if self.chance(0.5):
            self.line(f"memref.store {self.value(type)}, {place}")
        else:
            self.offer([self.op(f"memref.load {place}")], [type])

    def call(self, function, fuel):
        arguments = join([fuel, *self.some(function.inputs)])
        if self.chance(0.15):
            address = self.op(f"func.constant {function.name} : {function.type}")
            text = f"func.call_indirect {address}({arguments})"
        else:
            text = f"func.call {function.name}({arguments})" + " {no_inline}" * self.chance(0.15)
        self.offer(self.results(function.outputs, f"{text} : {function.type}"), function.outputs)
        self.cost += function.cost * self.trips

    def call_earlier(self):
        cheap = [x for x in self.callable if self.cost + x.cost * self.trips < MOST_COST]
        if cheap:
            self.call(self.pick(cheap), self.fuel)

    def statements(self, most=5):
        for _ in range(self.random.randint(0, most)):
            self.cost += self.trips
            kind, known = self.random.random(), len(self.values)
            if kind < 0.22 and self.depth < 4:
                kinds = [self.if_, self.if_, self.for_, self.for_, self.while_, self.switch]
                kinds += [self.region, self.parallel, self.forall]
                self.pick(kinds + [self.fork, self.fork, self.cycle] * 2 * self.may_branch)()
            elif kind < 0.32:
                self.memory()
            elif kind < 0.42:
                self.call_earlier()
            else:
                self.compute()
            if len(self.values) > known and self.chance(self.curiosity):
                self.observe(*self.pick(self.values[known:]))

    def body(self, types, may_branch=False):
        with self.scope(may_branch=may_branch):
            self.statements()
            self.line(f"scf.yield {typed(self.some(types), types)}")

    def if_(self):
        types = self.types()
        results = self.results(types, f"scf.if {self.condition()} -> ({join(types)}) {{")
        self.body(types)
        if types or self.chance(0.5):
            self.line("} else {")
            self.body(types)
        self.line("}")
        self.offer(results, types)

    def switch(self):
        types = self.types()
        arrow = f" -> {join(types)}" if types else ""
        results = self.results(types, f"scf.index_switch {self.below(4)}{arrow}")
        for case in self.random.sample(range(4), self.random.randint(0, 3)):
            self.line(f"case {case} {{")
            self.body(types)
            self.line("}")
        self.line("default {")
        self.body(types)
        self.line("}")
        self.offer(results, types)

    def region(self):
        types = self.types()
        results = self.results(types, f"scf.execute_region -> ({join(types)}) {{")
        self.body(types, may_branch=True)
        self.line("}")
        self.offer(results, types)

    def bounds(self, type="index"):
        step = self.constant(type, self.pick([1, 1, 2, 3]))
        return self.below(2, type), self.below(MOST_TRIPS + 1, type), step

    def next_turn(self, carried, types):
        return [
            x if self.chance(0.25) else self.value(t) for x, t in zip(carried, types, strict=True)
        ]

    def for_(self):
        types, type, index = self.types(), self.pick(["index", "index", "i32"]), self.name()
        carried, (lower, upper, step) = self.fresh(types), self.bounds(type)
        initial = join(f"{x} = {y}" for x, y in zip(carried, self.some(types), strict=True))
        text = f"scf.for {'unsigned ' * self.chance(0.1)}{index} = {lower} to {upper} step {step}"
        text += f" iter_args({initial}) -> ({join(types)})" if types else ""
        results = self.results(types, f"{text} : {type} {{")
        with self.scope([index, *carried], [type, *types], MOST_TRIPS):
            self.statements()
            self.line(f"scf.yield {typed(self.next_turn(carried, types), types)}")
        self.line("}")
        self.offer(results, types)

    def while_(self):
        types = ["i32", *self.types()]
        before, after, limit = self.fresh(types), self.fresh(types), self.below(MOST_TRIPS, "i32")
        starts = [self.below(2, "i32"), *self.some(types[1:])]
        initial = join(f"{x} = {y}" for x, y in zip(before, starts, strict=True))
        results = self.results(
            types, f"scf.while ({initial}) : ({join(types)}) -> ({join(types)}) {{"
        )
        with self.scope(before, types, MOST_TRIPS):
            self.statements(3)
            goes_on = self.binary("cmpi slt,", before[0], limit, "i32")
            passed = [
                self.binary("addi", before[0], 1, "i32"),
                *self.next_turn(before[1:], types[1:]),
            ]
            self.line(f"scf.condition({goes_on}) {typed(passed, types)}")
        self.line(f"}} do {{ ^bb0({declared(after, types)}):")
        with self.scope(after, types, MOST_TRIPS):
            if self.chance(0.7):
                self.statements(3)
                after = [after[0], *self.next_turn(after[1:], types[1:])]
            self.line(f"scf.yield {typed(after, types)}")
        self.line("}")
        self.offer(results, types)

    def parallel(self):
        """Iterations may run in any order, so they only compute, and reduce commutatively."""
        indices = self.fresh(range(self.random.randint(1, 2)))
        lower, upper, step = (join(x) for x in zip(*[self.bounds() for _ in indices], strict=True))
        types = self.random.choices(INTEGERS, k=self.random.randint(1, 2))
        results = self.results(
            types,
            f"scf.parallel ({join(indices)}) = ({lower}) to ({upper}) step ({step}) "
            f"init ({join(self.some(types))}) -> ({join(types)}) {{",
        )
        with self.scope(indices, ["index"] * len(indices)):
            for _ in range(3):
                self.compute()
            self.line(f"scf.reduce({typed(self.some(types), types)})")
            for number, type in enumerate(types):
                pair = self.fresh([type, type])
                self.line(f"{',' * (number > 0)} {{ ^bb0({declared(pair, [type, type])}):")
                total = self.binary(self.pick(["addi", "xori", "maxsi"]), *pair, type)
                self.line(f"scf.reduce.return {total} : {type} }}")
        self.line("}")
        self.offer(results, types)

    def forall(self):
        if self.buffers:
            (buffer, type), index = self.pick(self.buffers), self.name()
            count = self.pick([self.below(CELLS + 1), 1, CELLS])
            self.line(f"scf.forall ({index}) in ({count}) {{")
            with self.scope([index], ["index"]):
                self.compute()
                self.line(
                    f"memref.store {self.value(type)}, {buffer}[{index}] : memref<{CELLS}x{type}>"
                )
            self.line("}")

    def label(self, label, types):
        arguments = self.fresh(types)
        self.line(f"{label}({declared(arguments, types)}):" if types else f"{label}:")
        return arguments

    def fork(self):
        """A branch to several blocks that join again. Some edges go straight to the join."""
        end, types = self.name("^b"), self.types()
        count = self.pick([2, 2, 2, 3, 4])  # mlir-runner crashes on a switch without cases
        arms = [
            (self.name("^b"), self.types()) if self.chance(0.75) else (end, types)
            for _ in range(count)
        ]
        edges = [target(label, self.some(inputs), inputs) for label, inputs in arms]
        if count == 2:
            self.line(f"cf.cond_br {self.condition()}, {join(edges)}")
        else:
            cases = join(
                f"{case}: {x}" for case, x in zip(["default", 0, 2, 3], edges, strict=False)
            )
            self.line(f"cf.switch {self.below(4, 'i32')} : i32, [{cases}]")
        for label, inputs in arms:
            if label != end:
                with self.scope(self.label(label, inputs), inputs, may_branch=True):
                    self.statements(3)
                    self.line(f"cf.br {target(end, self.some(types), types)}")
        self.offer(self.label(end, types), types)

    def cycle(self):
        start, end, types = self.name("^b"), self.name("^b"), ["i32", *self.types()]
        limit = self.below(MOST_TRIPS, "i32")
        self.line(f"cf.br {target(start, [self.below(2, 'i32'), *self.some(types[1:])], types)}")
        carried = self.label(start, types)
        with self.scope(carried, types, MOST_TRIPS, may_branch=True):
            self.statements(4)
            passed = [
                self.binary("addi", carried[0], 1, "i32"),
                *self.next_turn(carried[1:], types[1:]),
            ]
            goes_on = self.binary("cmpi slt,", carried[0], limit, "i32")
            self.line(f"cf.cond_br {goes_on}, {target(start, passed, types)}, {end}")
        self.label(end, [])
        self.offer(carried, types)

    def function(self, function, later):
        self.fuel, arguments, self.cost = self.name(), self.fresh(function.inputs), 1
        inputs = declared([self.fuel, *arguments], ["i32", *function.inputs])
        visibility = "private " * self.chance(0.75)
        self.line(
            f"func.func {visibility}{function.name}({inputs}) -> ({join(function.outputs)}) {{"
        )
        with self.scope(arguments, function.inputs, may_branch=True):
            self.statements(self.pick([4, 12, 20]))
            if self.chance(0.25):
                self.line(f"scf.if {self.binary('cmpi sgt,', self.fuel, 0, 'i32')} {{")
                with self.scope():
                    self.call(self.pick(later), self.binary("subi", self.fuel, 1, "i32"))
                self.line("}")
            if self.chance(0.2):
                early, rest = self.name("^b"), self.name("^b")
                self.line(f"cf.cond_br {self.condition()}, {early}, {rest}")
                with self.scope(self.label(early, [])):
                    self.line(f"return {typed(self.some(function.outputs), function.outputs)}")
                self.label(rest, [])
            for value, type in self.values[-3:]:
                self.observe(value, type)
            self.line(f"return {typed(self.some(function.outputs), function.outputs)}")
        self.line("}")
        function.cost = self.cost
        self.callable.append(function)

    def program(self):
        count = self.random.randint(2, 5)
        functions = [Function(f"@f{n}", self.types(1), self.types()) for n in range(count)]
        for number, function in enumerate(functions):
            self.function(function, functions[number:])
        self.line("func.func @main() -> i64 {")
        with self.scope():
            for function in [
                *functions[self.random.randrange(3) :],
                *self.random.choices(functions, k=3),
            ]:
                known = len(self.values)
                self.call(function, self.constant("i32", self.pick([0, 1, 1])))
                for value, type in self.values[known:]:
                    self.observe(value, type)
            self.finish()
        return self.text()

    def finish(self):
        """End `@main`, which returns the checksum."""
        state = self.op("memref.get_global @state : memref<i64>")
        self.line(f"return {self.op(f'memref.load {state}[] : memref<i64>')} : i64")
        self.lines.append("}")

    def text(self):
        return "\n".join(self.lines) + "\n"
