"""Seeded random functions that give `canonicalize` much to do."""

import random

INTEGER_OPS = """addi addi addi subi subi subi muli muli andi ori xori xori maxsi maxui minsi minui
divsi divui ceildivsi ceildivui floordivsi remsi remui shli shrsi shrui""".split()
FLOAT_OPS = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf".split()
EXACT_MATH = "absf ceil floor round roundeven trunc sqrt".split()
INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
WIDTHS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64, "i100": 100, "index": 64}
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52), "f128": (15, 112)}
BUFFER = "memref<?xi32>"


class Function:
    """Builds one function. `scope` holds the (name, type) of each value in reach."""

    def __init__(self, rng, integers, floats=(), shape=""):
        self.rng, self.integers, self.floats, self.shape = rng, integers, floats, shape
        self.lines, self.count = [], 0
        types = [self.shaped(each) for each in ("i1", *integers, *floats)] * 2
        self.scope = [(self.fresh(), each) for each in [*types, "i1", "index", "index", BUFFER]]
        self.arguments = list(self.scope)

    def shaped(self, type):
        return f"vector<{self.shape}x{type}>" if self.shape else type

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def define(self, text, *types):
        names = [self.fresh() for _ in types]
        self.lines.append(f"{', '.join(names)} = {text}" if names else text)
        self.scope += zip(names, types, strict=True)
        return names[0] if names else None

    def literal(self, type):
        rng = self.rng
        if type in WIDTHS:
            half = 1 << (WIDTHS[type] - 1)
            number = rng.choice([0, 0, 1, 1, -1, -1, 2, 3, 7, -7, 24, half - 1, -half])
            return str(number % 2) if type == "i1" else str(number)
        exponent, fraction = FLOATS[type]
        top, sign = ((1 << exponent) - 1) << fraction, 1 << (exponent + fraction)
        one = top >> 1 & top
        special = [0, 0, one, one, top, top | 1 << (fraction - 1), top | 1, top - 1, 1]
        near = one + (rng.randrange(-8, 40) << (fraction - 2))
        bits = rng.choice([*special, near, near, near, near, rng.randrange(sign)])
        return f"0x{bits | rng.choice([0, 0, sign]):X}"

    def constant(self, type):
        if self.rng.random() < 0.02:
            return self.define(f"ub.poison : {type}", type)
        if not type.startswith("vector"):
            return self.define(f"arith.constant {self.literal(type)} : {type}", type)
        element = type[:-1].partition("x")[2]
        items = [self.literal(element) for _ in range(int(self.shape))]
        text = items[0] if self.rng.random() < 0.6 else f"[{', '.join(items)}]"
        return self.define(f"arith.constant dense<{text}> : {type}", type)

    def pick(self, type, constant=0.3):
        names = [name for name, each in self.scope if each == type]
        if not names or (type != BUFFER and self.rng.random() < constant):
            return self.constant(type)
        return self.rng.choice(names[-self.rng.choice([1, 2, 3, 8]) :])

    def picks(self, types, constant=0.2):
        names = ", ".join([self.pick(each, constant) for each in types])
        return f"{names} : {', '.join(types)}" if types else ""

    def some_types(self, most=3):
        return [self.rng.choice(self.integers) for _ in range(self.rng.randint(0, most))]

    def integer_step(self):
        rng, roll = self.rng, self.rng.random()
        element = rng.choice(self.integers)
        type, flag = self.shaped(element), self.shaped("i1")
        a, b = self.pick(type, 0.2), self.pick(type, 0.4)
        if roll < 0.55:
            name = rng.choice(INTEGER_OPS)
            flags = ""
            if name in ("addi", "subi", "muli"):
                flags = rng.choice(["", "", "overflow<nsw>", "overflow<nsw, nuw>"])
            if self.shape and name.startswith("sh"):
                b = self.define(f"arith.constant dense<{rng.choice([0, 1])}> : {type}", type)
            self.define(f"arith.{name} {a}, {b} {flags} : {type}", type)
        elif roll < 0.67:
            self.define(f"arith.cmpi {rng.choice(INTEGER_PREDICATES)}, {a}, {b} : {type}", flag)
        elif roll < 0.79:
            self.define(f"arith.select {self.pick(flag, 0.1)}, {a}, {b} : {flag}, {type}", type)
        elif roll < 0.94:
            self.integer_cast(a, element, rng.choice(self.integers))
        elif roll < 0.96 and element != "index":
            self.define(f"arith.addui_extended {a}, {b} : {type}, {flag}", type, flag)
        elif roll < 0.98:
            self.define(f"arith.mul{rng.choice('su')}i_extended {a}, {b} : {type}", type, type)
        elif element != "index":
            name = rng.choice(["absi", "ctlz", "cttz", "ctpop", f"ipowi {b},"])
            self.define(f"math.{name} {a} : {type}", type)

    def integer_cast(self, value, source, target):
        if source == target:
            return
        if "index" in (source, target):
            # MLIR drops a round trip through a narrower type, and we do not.
            if WIDTHS[target] < WIDTHS[source]:
                return
            name = self.rng.choice(["index_cast", "index_castui"])
        elif WIDTHS[source] > WIDTHS[target]:
            name = "trunci"
        else:
            name = self.rng.choice(["extsi", "extui"])
        self.cast(name, value, source, target)

    def cast(self, name, value, source, target):
        type = self.shaped(target)
        return self.define(f"arith.{name} {value} : {self.shaped(source)} to {type}", type)

    def float_step(self):
        rng, roll = self.rng, self.rng.random()
        element, other = rng.choice(self.floats), rng.choice(self.floats)
        type, integer = self.shaped(element), rng.choice(self.integers)
        a, b = self.pick(type, 0.5), self.pick(type, 0.5)
        width, other_width = sum(FLOATS[element]) + 1, sum(FLOATS[other]) + 1
        if roll < 0.4:
            flags = rng.choice(["", "", "fastmath<fast>", "fastmath<nnan>"])
            self.define(f"arith.{rng.choice(FLOAT_OPS)} {a}, {b} {flags} : {type}", type)
        elif roll < 0.48:
            self.define(f"arith.negf {a} : {type}", type)
        elif roll < 0.6:
            name = rng.choice([*EXACT_MATH, f"copysign {b},"])
            self.define(f"math.{name} {a} : {type}", type)
        elif roll < 0.63:
            name = rng.choice(["isfinite", "isinf", "isnan", "isnormal"])
            self.define(f"math.{name} {a} : {type}", self.shaped("i1"))
        elif roll < 0.78:
            if rng.random() < 0.5:
                source = self.pick(self.shaped(integer))
                a = self.cast(rng.choice(["sitofp", "uitofp"]), source, integer, element)
                self.scope.pop()  # MLIR narrows a conversion even if that rounds it differently
            text = f"arith.cmpf {rng.choice(FLOAT_PREDICATES)}, {a}, {b} : {type}"
            self.define(text, self.shaped("i1"))
        elif roll < 0.86:
            self.cast(rng.choice(["fptosi", "fptoui"]), a, element, integer)
        elif roll < 0.9:
            bits = self.cast("bitcast", a, element, f"i{width}")
            self.cast("bitcast", bits, f"i{width}", element)
        elif width != other_width:
            self.cast("extf" if width < other_width else "truncf", a, element, other)

    def use(self):
        name, type = self.rng.choice(self.scope[-3:])
        self.define(f'"acme.use"({name}) : ({type}) -> ()')

    def straight(self, steps):
        for _ in range(steps):
            roll = self.rng.random()
            if roll < 0.25:
                self.use()
            elif self.floats and roll < 0.9:
                self.float_step()
            else:
                self.integer_step()

    def region(self, depth, arguments, end):
        outer = list(self.scope)
        self.scope += arguments
        self.structured(depth - 1, self.rng.choice([0, 0, 1, 1, 2, 4]))
        self.lines.append(end())
        self.scope = outer

    def structured(self, depth, steps):
        kinds = [self.branch] * 4 + [self.loop] * 3 + [self.while_loop] * 2
        kinds += [self.switch, self.execute, self.parallel, self.memory, self.memory]
        for _ in range(steps):
            if depth and self.rng.random() < 0.5:
                self.rng.choice(kinds)(depth, self.some_types())
            else:
                self.straight(1)

    def holder(self, head, types, parts):
        """Add an operation; each part is the text before a region and a function to fill it."""
        names = [self.fresh() for _ in types]
        self.lines.append(f"{', '.join(names)} = {head}" if names else head)
        for text, fill in parts:
            self.lines.append(text)
            fill()
            self.lines.append("}")
        self.scope += zip(names, types, strict=True)

    def yielding(self, depth, types, arguments=()):
        return lambda: self.region(depth, list(arguments), lambda: f"scf.yield {self.picks(types)}")

    def branch(self, depth, types):
        parts = [("{", self.yielding(depth, types))]
        if types or self.rng.random() < 0.5:
            parts.append(("else {", self.yielding(depth, types)))
        self.holder(f"scf.if {self.pick('i1', 0.1)} -> ({', '.join(types)})", types, parts)

    def bounds(self):
        numbers = [self.rng.choice([0, 1]), self.rng.choice([0, 1, 2, 5]), self.rng.choice([1, 2])]
        return [
            self.define(f"arith.constant {number} : index", "index")
            if self.rng.random() < 0.7
            else self.rng.choice(self.arguments[-3:-1])[0]
            for number in numbers
        ]

    def carried(self, types):
        arguments = [(self.fresh(), each) for each in types]
        return arguments, ", ".join([f"{name} = {self.pick(type)}" for name, type in arguments])

    def loop(self, depth, types):
        counter, (arguments, inits) = self.fresh(), self.carried(types)
        head = "scf.for {} = {} to {} step {}".format(counter, *self.bounds())
        head += f" iter_args({inits}) -> ({', '.join(types)})" if types else ""
        body = self.yielding(depth, types, [(counter, "index"), *arguments])
        self.holder(head, types, [("{", body)])

    def while_loop(self, depth, types):
        inputs = types if self.rng.random() < 0.5 else self.some_types()
        (arguments, inits), passed = self.carried(inputs), [(self.fresh(), each) for each in types]
        head = f"scf.while ({inits}) : ({', '.join(inputs)}) -> ({', '.join(types)})"

        def test():
            # MLIR erases a loop without effects, and we keep one that may not end.
            self.lines.append('"acme.tick"() : () -> ()')
            return f"scf.condition({self.pick('i1', 0.05)}) {self.picks(types)}"

        parts = [
            ("{", lambda: self.region(depth, arguments, test)),
            (f"do {{ ^bb0({declared(passed)}):", self.yielding(depth, inputs, passed)),
        ]
        self.holder(head, types, parts)

    def switch(self, depth, types):
        head = f"scf.index_switch {self.pick('index')}" + (f" -> {', '.join(types)}" * bool(types))
        labels = ["case 0 {", "case 2 {", "default {"][self.rng.randrange(3) :]
        self.holder(head, types, [(label, self.yielding(depth, types)) for label in labels])

    def execute(self, depth, types):
        head = f"scf.execute_region -> ({', '.join(types)}) " + self.rng.choice(["", "no_inline"])
        self.holder(head, types, [("{", self.yielding(depth, types))])

    def parallel(self, depth, types):
        counters = [(self.fresh(), "index") for _ in range(self.rng.randint(1, 2))]
        columns = zip(*[(name, *self.bounds()) for name, _ in counters], strict=True)
        head = "scf.parallel ({}) = ({}) to ({}) step ({})".format(*map(", ".join, columns))
        self.holder(head, [], [("{", lambda: self.region(depth, counters, lambda: "scf.reduce"))])

    def memory(self, depth, types):
        buffer, index = self.pick(BUFFER), self.pick("index")
        zero = self.define("arith.constant 0 : index", "index")
        self.define(
            *self.rng.choice(
                [
                    (f"memref.alloc({index}) : {BUFFER}", BUFFER),
                    (f"memref.alloca({index}) : {BUFFER}", BUFFER),
                    (f"memref.load {buffer}[{index}] : {BUFFER}", "i32"),
                    (f"memref.store {self.pick('i32')}, {buffer}[{index}] : {BUFFER}",),
                    (f"memref.dim {buffer}, {zero} : {BUFFER}", "index"),
                    (f"memref.dealloc {buffer} : {BUFFER}",),
                    (f"memref.copy {buffer}, {self.arguments[-1][0]} : {BUFFER} to {BUFFER}",),
                ]
            )
        )

    def graph(self, count):
        """Blocks that branch forward, and now and then back under a condition."""
        rng = self.rng
        blocks = [
            [],
            *[[(self.fresh(), each) for each in self.some_types(2)] for _ in range(count)],
        ]

        def target(first):
            number = rng.randint(first, min(first + 2, count))
            values = self.picks([type for _, type in blocks[number]])
            return f"^b{number}({values})" if values else f"^b{number}"

        for number, arguments in enumerate(blocks):
            outer = list(self.scope)
            if number:
                self.lines.append(f"^b{number}({declared(arguments)}):")
            self.scope += arguments
            self.straight(rng.choice([0, 0, 1, 3]))
            roll = rng.random()
            if number == count or (number and roll < 0.1):
                end = rng.choice(["return"] * 4 + ["ub.unreachable"])
            elif roll < 0.4:
                end = f"cf.br {target(number + 1)}"
            elif roll < 0.85:
                other = target(rng.randint(1, number + 1))
                end = f"cf.cond_br {self.pick('i1', 0.15)}, {target(number + 1)}, {other}"
            else:
                labels = ["default", *rng.sample(["0", "1", "2", "7"], rng.randint(0, 3))]
                cases = ", ".join([f"{label}: {target(number + 1)}" for label in labels])
                end = f"cf.switch {self.pick('i32', 0.2)} : i32, [{cases}]"
            self.lines.append(end)
            self.scope = outer if number else self.scope


def declared(values):
    return ", ".join([f"{name}: {type}" for name, type in values])


def function_text(kind, seed):
    """One function of a kind: integers, floats, vectors, structured or graph."""
    rng = random.Random(f"{kind} {seed}")
    if kind in ("structured", "graph"):
        function = Function(rng, ["i32", "i32", "i1"])
    else:
        fixed = [each for each in WIDTHS if each != "index"]
        has_floats = kind == "floats" or (kind == "vectors" and rng.random() < 0.4)
        integers = rng.sample(fixed if has_floats else list(WIDTHS), rng.randint(1, 3))
        floats = rng.sample(list(FLOATS), rng.randint(1, 3)) if has_floats else []
        function = Function(rng, integers, floats, "2" * (kind == "vectors"))
    if kind == "graph":
        function.graph(rng.randint(2, 7))
    else:
        if kind == "structured":
            function.structured(2, 4)
        function.straight(3 if kind == "structured" else 16)
        function.lines.append("return")
    head = f"func.func @{kind}{seed}({declared(function.arguments)}) {{"
    return "\n".join([head, *function.lines, "}"])
