"""Random programs that come close to undefined behaviour without having any.

They hold what a pass may be tempted to get wrong: a trap in a loop that never runs, flags that only
just hold, poison that nothing uses, large stack buffers, views at an offset, and wide switches.
Where the generator knows the right value, the program asserts it.
"""

from random_programs import WIDTHS, Writer, join

BUFFER = "memref<65536xi32>"  # 256 KiB: a hundred of them overflow the stack
TURNS = 100
VIEW = "memref<4xi32, strided<[1], offset: ?>>"

PRELUDE = f"""\
memref.global "private" @zero : memref<i64> = dense<0>
memref.global "private" @table : memref<16xi32> = dense<{list(range(100, 116))}>
func.func private @scratch(%i: index, %x: i32) -> i32 {{
  %buffer = memref.alloca() : {BUFFER}
  memref.store %x, %buffer[%i] : {BUFFER}
  %0 = memref.load %buffer[%i] : {BUFFER}
  return %0 : i32
}}
func.func private @through(%i: index, %x: i32) -> i32 {{
  %0 = func.call @scratch(%i, %x) : (index, i32) -> i32
  return %0 : i32
}}"""

WRAPPING = {"addi": int.__add__, "subi": int.__sub__, "muli": int.__mul__}


def generate(seed):
    return Daring(seed).program()


def signed(number, width):
    half = 1 << width - 1
    return (number + half) % (2 * half) - half


class Daring(Writer):
    def __init__(self, seed):
        super().__init__(seed)
        self.lines.append(PRELUDE)

    def statements(self, most=5):
        super().statements((most + 1) // 2)
        if self.chance(0.6 if self.depth < 2 else 0.15):
            kinds = [self.idle_loop, self.flagged, self.flagged, self.narrowed, self.guarded_poison]
            kinds += [self.view, self.wide_switch, self.last_step] + [self.stack] * (
                self.trips == 1
            )
            self.pick(kinds)()

    def hidden(self, number, type):
        """A number that no pass can see."""
        cell = self.op("memref.get_global @zero : memref<i64>")
        zero = self.op(f"memref.load {cell}[] : memref<i64>")
        if type == "i128":
            wide = self.op(f"arith.extui {zero} : i64 to i128")
            return self.binary("xori", wide, self.op(f"arith.constant {number} : i128"), type)
        return self.binary("xori", self.convert(zero, "i64", type), number, type)

    def literal(self, number, type):
        return self.constant(type, number)

    def expect(self, value, number, type):
        self.line(f'cf.assert {self.binary("cmpi eq,", value, number, type)}, "{value} is wrong"')
        self.observe(value, type)

    @staticmethod
    def edges(width):
        half = 1 << width - 1
        return [0, 1, -1, 2, 5, -7, half // 2, -half // 2, half - 1, -half, half - 20, 20 - half]

    def loop(self, count, start, type, body):
        """`body(index, carried)` gives the next carried value."""
        index, carried = self.name(), self.name()
        zero, one = self.constant("index", 0), self.constant("index", 1)
        bounds = f"{index} = {zero} to {count} step {one}"
        result = self.op(f"scf.for {bounds} iter_args({carried} = {start}) -> ({type}) {{")
        with self.scope():
            self.line(f"scf.yield {body(index, carried)} : {type}")
        self.line("}")
        return result

    def choice(self, condition, then, otherwise, type):
        result = self.op(f"scf.if {condition} -> ({type}) {{")
        with self.scope():
            self.line(f"scf.yield {then()} : {type}")
        self.line(f"}} else {{ scf.yield {otherwise} : {type} }}")
        return result

    def idle_loop(self):
        type = self.pick(["i8", "i32", "i64", "index"])
        name = self.pick("divsi divui remsi remui ceildivsi ceildivui floordivsi".split())
        number = self.pick([0, -1] if name.endswith("si") else [0])
        divisor = self.hidden(number, type) if self.chance(0.7) else self.constant(type, number)
        least, yes = self.hidden(1 << WIDTHS[type] - 1, type), self.hidden(1, "i1")

        def divide():
            return self.binary(name, least, divisor, type)

        def body(index, carried):
            result = divide() if self.chance(0.7) else self.choice(yes, divide, least, type)
            return self.binary("addi", carried, result, type)

        self.expect(self.loop(self.hidden(0, "index"), self.constant(type, 7), type, body), 7, type)

    def flags(self, fits_signed, fits_unsigned):
        words = ["nsw"] * fits_signed + ["nuw"] * fits_unsigned
        words = [each for each in words if self.chance(0.9)]
        return f" overflow<{join(words)}>" if words else ""

    def flagged(self):
        """A chain of operations with constants, each with the flags that hold of it."""
        type = self.pick(["i8", "i8", "i32", "i64", "index"])
        width = WIDTHS[type]
        first = number = self.pick(self.edges(width))
        start = value = self.hidden(number, type)
        for _ in range(self.random.randint(2, 4)):
            name, other = self.pick(["addi", "subi", *WRAPPING]), self.pick(self.edges(width))
            pairs = [(value, number), (self.constant(type, other), other)]
            (left, a), (right, b) = pairs[:: self.pick([1, 1, -1])]
            exact, natural = WRAPPING[name](a, b), WRAPPING[name](a % 2**width, b % 2**width)
            number = signed(exact, width)
            flags = self.flags(number == exact, 0 <= natural < 2**width)
            value = self.binary(name, left, right + flags, type)
        # LLVM uses the flags to decide these.
        self.expect(self.binary("maxsi", value, start, type), max(number, first), type)
        least = min(number % 2**width, first % 2**width)
        self.expect(self.binary("minui", value, start, type), least, type)

    def narrowed(self):
        number = self.pick([*self.edges(64), (1 << 32) + 5, -(1 << 40)])
        value, type = self.hidden(number, "i64"), "i64"
        for narrow in self.pick([["i32", "i8"], ["i16", "i8"], ["i32"], ["i8"]]):
            width = WIDTHS[narrow]
            if self.chance(0.4):
                value = self.binary("shrsi", value, WIDTHS[type] - width, type)
                number >>= WIDTHS[type] - width
            flags = self.flags(number == signed(number, width), 0 <= number < 2**width)
            value = self.op(f"arith.trunci {value}{flags} : {type} to {narrow}")
            number, type = signed(number, width), narrow
        self.expect(self.binary("cmpi slt,", value, 0, type), int(number < 0), "i1")

    def guarded_poison(self):
        x, start = self.hidden(50, "i32"), self.constant("i32", 3)
        poison = self.binary(self.pick(["shli", "shrui"]), x, 32, "i32")
        test = self.binary("cmpi eq,", poison, 0, "i32")

        def branch(*_):
            return self.choice(test, lambda: self.binary("muli", x, x, "i32"), start, "i32")

        if self.chance(0.5):
            result = self.choice(self.binary("cmpi ult,", x, 32, "i32"), branch, start, "i32")
        else:
            result = self.loop(self.hidden(0, "index"), start, "i32", branch)
        self.expect(result, 3, "i32")

    def stack(self):
        def call(index, x):
            callee = self.pick(["@scratch", "@through"])
            return self.op(f"func.call {callee}({index}, {x}) : (index, i32) -> i32")

        def scoped(index, x):
            result = self.op("memref.alloca_scope -> i32 {")
            with self.scope():
                buffer = self.op(f"memref.alloca() : {BUFFER}")
                self.line(f"memref.store {x}, {buffer}[{index}] : {BUFFER}")

                def load():
                    return self.op(f"memref.load {buffer}[{index}] : {BUFFER}")

                value = load() if self.chance(0.5) else self.choice(yes, load, x, "i32")
                self.line(f"memref.alloca_scope.return {value} : i32")
            self.line("}")
            return result

        def bare(index, x):
            buffer = self.op(f"memref.alloca() : {BUFFER}")
            self.line(f"memref.store {x}, {buffer}[{index}] : {BUFFER}")
            return self.op(f"memref.load {buffer}[{index}] : {BUFFER}")

        yes, count, start = self.hidden(1, "i1"), self.hidden(TURNS, "index"), self.hidden(9, "i32")
        self.expect(self.loop(count, start, "i32", self.pick([call, scoped, bare])), 9, "i32")
        self.cost += TURNS

    def last_step(self):
        """A loop whose counter has no room for one more step."""
        type = self.pick(["i8", "i16", "i32"])
        upper = (1 << WIDTHS[type] - 1) - self.random.randint(1, 3)
        lower, step = upper - self.random.randint(1, 100), self.random.randint(30, 127)
        bounds = [self.pick([self.hidden, self.literal])(x, type) for x in (lower, upper, step)]
        count, start = self.name(), self.constant("i32", 0)
        head = "{} = {} to {} step {}".format(self.name(), *bounds)
        result = self.op(f"scf.for {head} iter_args({count} = {start}) -> (i32) : {type} {{")
        with self.scope():
            self.line(f'cf.assert {self.binary("cmpi slt,", count, 4, "i32")}, "it goes on"')
            self.line(f"scf.yield {self.binary('addi', count, 1, 'i32')} : i32")
        self.line("}")
        self.expect(result, len(range(lower, upper, step)), "i32")

    def view(self):
        value, type = self.op("memref.get_global @table : memref<16xi32>"), "memref<16xi32>"
        offset = self.random.randrange(5)
        start = self.hidden(offset, "index") if self.chance(0.6) else self.constant("index", offset)
        value = self.op(f"memref.subview {value}[{start}] [4] [1] : {type} to {VIEW}")
        for _ in range(self.random.randint(0, 2)):
            if self.chance(0.5):
                value = self.op(f"memref.subview {value}[0] [4] [1] : {VIEW} to {VIEW}")
                continue
            offset = self.pick([0, 0, 3])
            start = self.pick([offset, self.constant("index", offset)])
            layout = f"offset: [{start}], sizes: [4], strides: [1]"
            value = self.op(f"memref.reinterpret_cast {value} to {layout} : {VIEW} to {VIEW}")
        cell = self.random.randrange(4)
        loaded = self.op(f"memref.load {value}[{self.constant('index', cell)}] : {VIEW}")
        self.expect(loaded, 100 + offset + cell, "i32")

    def wide_switch(self):
        type = self.pick(["index", "i64", "i128"] if self.may_branch else ["index"])
        numbers = [1, -1, (1 << 32) + 1, -(1 << 32) + 1, 1 << 31, -(1 << 63)]
        numbers += [(1 << 64) + 1, (1 << 64) - 1, -(1 << 100)] * (type == "i128")
        # MLIR's translation to LLVM keeps only 64 bits of a case.
        possible = [each for each in numbers if type != "i128" or 0 <= each < 1 << 64]
        cases, number = self.random.sample(possible, self.random.randint(1, 3)), self.pick(numbers)
        flag = self.hidden(number, type) if self.chance(0.7) else None
        flag = flag or self.op(f"arith.constant {number} : {type}")
        marks = [self.constant("i32", each) for each in range(len(cases) + 1)]
        if type == "index":
            result = self.op(f"scf.index_switch {flag} -> i32")
            for case, mark in zip(cases, marks[1:], strict=True):
                self.line(f"case {case} {{ scf.yield {mark} : i32 }}")
            self.line(f"default {{ scf.yield {marks[0]} : i32 }}")
        else:
            end, count = self.name("^b"), len(cases)
            self.line(
                f'"cf.switch"({flag}, {join(marks)})[{join([end] * len(marks))}] <{{'
                f"case_operand_segments = array<i32: {join('1' * count)}>, "
                f"case_values = dense<{cases}> : vector<{count}x{type}>, "
                f"operandSegmentSizes = array<i32: 1, 1, {count}>}}> "
                f": ({type}, {join(['i32'] * len(marks))}) -> ()"
            )
            (result,) = self.label(end, ["i32"])
        self.expect(result, cases.index(number) + 1 if number in cases else 0, "i32")
