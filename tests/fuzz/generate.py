"""Random MLIR text, mostly valid, and random damage to it."""

import os
import random
import re
import struct
import time

FLOATS = {
    "f16": 16, "bf16": 16, "tf32": 19, "f32": 32, "f64": 64, "f80": 80, "f128": 128,
    "f8E5M2": 8, "f8E4M3": 8, "f8E3M4": 8, "f8E4M3FN": 8, "f8E8M0FNU": 8, "f8E5M2FNUZ": 8,
    "f8E4M3FNUZ": 8, "f8E4M3B11FNUZ": 8, "f6E2M3FN": 6, "f6E3M2FN": 6, "f4E2M1FN": 4,
}  # fmt: skip
_TOKEN = re.compile(r'"[^"\n]*"|[%^#!@]?[\w.$]+|->|\s+|.')
_STRAY = [
    *"{}()[]<>,:=\"%^#!@-+*?x\\/\n\t\r\0é", "//", "// }\n", "// {>\n", "->", "::", "{-#", "#-}",
    " loc(", " loc(unknown)", " loc(#l0)", "#a0", "!t0", "%0#1", "%0:2", "^bb0", "0x", "1.", "-1",
    "99999999999999999999999", "i0", "none", "true", "\n: i32", "\n{a}", "\n, %v0", "<{}>", "({})",
]  # fmt: skip


def seeds(quick):
    """`quick` fixed seeds; or with FUZZ_SECONDS set, fresh ones for that long."""
    seconds = float(os.environ.get("FUZZ_SECONDS", 0))
    if not seconds:
        yield from range(quick)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        seed = random.getrandbits(48)
        print("seed", seed)
        yield seed


class Generator(random.Random):
    """Each method gives the text of one construct."""

    def __init__(self, seed):
        super().__init__(seed)
        self._aliases, self._names = [], 0

    def one(self, *choices):
        """One of `choices`, called if it is a function."""
        chosen = self.choice(choices)
        return chosen() if callable(chosen) else chosen

    def some(self, make, most=3, least=0):
        return ", ".join(make() for _ in range(self.randint(least, most)))

    def float_literal(self, type):
        is_wide = FLOATS[type] > 64  # we keep the bits beyond an f64's, which MLIR loses
        if self.random() < 0.3 and not is_wide:
            return f"0x{self.getrandbits(FLOATS[type]):X}"
        value = self.one(
            lambda: self.uniform(0, 10),
            lambda: float(self.randrange(10 ** self.randint(1, 20))),
            lambda: self.randrange(300) * 2.0 ** self.randint(-30, 20),
            lambda: self.random() * 10.0 ** self.randint(-50, 50),
            lambda: struct.unpack("d", struct.pack("Q", self.randrange(0x7FF << 52)))[0],
        )
        sign = self.one("", "" if type == "f8E8M0FNU" else "-")  # MLIR alters a negative one
        return sign + f"{value:#.{self.randint(0, 16 if is_wide else 18)}e}"

    def integer_literal(self, width):
        edge = 2 ** self.one(0, width, max(width - 1, 0), self.randint(0, width))
        value = abs(edge + self.randint(-2, 1))
        return self.one("", "", "-") + self.one(str(value), hex(value))

    def float(self):
        type = self.choice(list(FLOATS))
        return f"{self.float_literal(type)} : {type}"

    def integer(self):
        width = self.one(1, 2, 7, 8, 32, 63, 64, 65, 128, 200)
        type = self.one("i", "si", "ui") + str(width)
        return f"{self.integer_literal(width)} : {self.one(type, type, 'index')}"

    def dense(self):
        shape = [self.one(1, 2, 3, 5) for _ in range(self.randint(0, 3))]
        width, name = self.one(1, 1, 3, 8, 17, 64, 100), self.choice(list(FLOATS))
        type, scalar = self.one(
            (self.one("i", "si", "ui") + str(width), lambda: str(self.getrandbits(width - 1))),
            (f"i{width}", lambda: str(self.getrandbits(width))),
            (name, lambda: self.float_literal(name)),
        )
        pair = self.random() < 0.2 and type[-2:] != "i1"
        pool = [f"({scalar()},{scalar()})" if pair else scalar() for _ in range(self.one(1, 9))]

        def nest(sizes):
            if not sizes:
                return self.choice(pool)
            return f"[{', '.join(nest(sizes[1:]) for _ in range(sizes[0]))}]"

        type = "".join(f"{size}x" for size in shape) + (f"complex<{type}>" if pair else type)
        return f"dense<{nest(self.one(shape, shape, []))}> : tensor<{type}>"

    def affine_expr(self, depth, dims=True):
        def sub(dims=dims):
            return self.affine_expr(depth - 1, dims)

        def factor():
            return self.one("1", "2", "2", "3", "4", "8", "-1", "-2", "s0", lambda: sub(False))

        if depth <= 0 or self.random() < 0.15:
            leaves = ["s0", "s1", "0", "1", "2", "4", "6", "-3"]
            return self.choice(leaves + ["d0", "d0", "d1", "d2"] * 2 * dims)
        return self.one(
            lambda: f"({sub()} + {sub()})",
            lambda: f"({sub()} + {sub()} - {sub()})",
            lambda: f"({sub()} * {factor()})",
            lambda: f"({factor()} * {sub()})",
            lambda: f"(-{sub()})",
            lambda: f"({sub()} {self.one('floordiv', 'ceildiv', 'mod')} {factor()})",
            lambda: "({0} - ({0} floordiv {1}) * {1})".format(sub(), factor()),
        )

    def affine(self):
        first, second = (self.affine_expr(self.randint(1, 3)) for _ in range(2))
        if self.random() < 0.8:
            return f"affine_map<(d0, d1, d2)[s0, s1] -> ({first})>"
        return f"affine_set<(d0, d1, d2)[s0, s1] : ({first} {self.one('>=', '<=', '==')} {second})>"

    def _alias(self, stem, default):
        return self.choice([each for each in self._aliases if each.startswith(stem)] or [default])

    def _map(self):
        return f"affine_map<(d0) -> (d0 + {self.randint(0, 4)})>"

    def type(self, depth=2):
        if depth <= 0 or self.random() < 0.5:
            return self.one("i32", "i32", "f32", "index", "!t.x<{}>", self._alias("!t", "i1"))
        return self.one(
            lambda: f"memref<4xf32, {self._map()}{self.one('', ', 1', ', 0', ', 2 : i32')}>",
            lambda: f"tensor<?xi8, [{self.attribute(depth - 1)}]>",
            lambda: f"tuple<{self.some(lambda: self.type(depth - 1))}>",
            lambda: f"tuple<{'i1, ' * 16}{self.type(depth - 1)}>",
            lambda: f"({self.some(lambda: self.type(depth - 1))}) -> ({self.type(depth - 1)})",
            "vector<2x[4]xf16>",
        )

    def location(self, depth=2):
        if depth <= 0 or self.random() < 0.4:
            line = self.randint(1, 3)
            return self.one("unknown", f'"f":{line}:1', '"n"', '"f":1:2 to :4', '"arg1"', '"1 é"')

        def inner():
            return self.one(lambda: self.location(depth - 1), self._alias("#l", "unknown"))

        return self.one(
            lambda: f'"m"({inner()})',
            lambda: f"callsite({inner()} at {inner()})",
            lambda: f"fused[{self.some(inner)}]",
            lambda: f"fused<{self.attribute(depth - 1)}>[{self.some(inner)}]",
        )

    def attribute(self, depth=2):
        if depth <= 0 or self.random() < 0.4:
            return self.one(
                "1", "2.5", "true", "unit", '"}%v0 ^{ loc("', '#t.x<"}" // {a}>', "array<i8: 1>",
                "distinct[0]<>", "distinct[1]<1>", "dense<[1, 2]> : vector<2xi8>", self._map,
                "affine_set<(d0) : (d0 >= 0)>", "@f0", self._alias("#a", "0 : i8"),
                "dense_resource<blob> : tensor<1xi32>", "distinct[2]<[distinct[0]<>]>",
            )  # fmt: skip
        return self.one(
            lambda: f"[{self.some(lambda: self.attribute(depth - 1))}]",
            lambda: self.dictionary(depth - 1),
            lambda: f"loc({self.location(depth - 1)})",
            lambda: self.type(depth),
        )

    def dictionary(self, depth=2):
        keys = self.sample(["t.a", "t.b", '"t.c d"'], self.randint(0, 2))
        return "{" + ", ".join(f"{key} = {self.attribute(depth)}" for key in keys) + "}"

    def _trailer(self):
        return self.one("", "", "", " loc(#late)", lambda: f" loc({self.location()})")

    def _define(self, values, type):
        self._names += 1
        values.append((f"%v{self._names}", type))
        return values[-1][0]

    def _arguments(self, values):
        def argument():
            type = self.type()
            return f"{self._define(values, type)}: {type}{self._trailer()}"

        return f"({self.some(argument)})"

    def _generic(self, values, depth):
        used = self.choices(values, k=self.randint(0, 2)) if values else []
        text = f'"t.op"({", ".join(name for name, _ in used)})'
        if self.random() < 0.15:
            # mlir-opt may use an alias here before it defines it.
            properties = self.dictionary(1)
            has_alias = re.search(r"loc\(|#a|!t\d|affine|distinct|tuple", properties)
            text += "" if has_alias else f" <{properties}>"
        if depth and self.random() < 0.25:
            text += f" ({self.some(lambda: self._region(values, depth - 1), 2, 1)})"
        if self.random() < 0.3:
            text += " " + self.dictionary()
        results = [self.type(self.one(0, 0, 2)) for _ in range(self.one(0, 1, 1, 2))]
        text += f" : ({', '.join(type for _, type in used)}) -> ({', '.join(results)})"
        if len(results) == 2 and self.random() < 0.5:
            name = self._define(values, results[0])
            values.append((name + "#1", results[1]))
            return f"{name}:2 = {text}"
        names = ", ".join(self._define(values, type) for type in results)
        return f"{names} = {text}" if results else text

    def _operation(self, values, depth):
        integers = [name for name, type in values if type == "i32"]
        if self.random() < 0.5:
            return self._generic(values, depth)
        if integers and self.random() < 0.7:
            text = f"arith.addi {self.choice(integers)}, {self.choice(integers)} : i32"
        else:
            text = f"arith.constant {self.randint(0, 1)} : i32"
        return f"{self._define(values, 'i32')} = {text}"

    def _operations(self, values, depth):
        count = self.randint(0, 5)
        return "".join(
            f"  {self._operation(values, depth)}{self._trailer()}\n" for _ in range(count)
        )

    def _blocks(self, values, depth, last):
        count, text = self.one(1, 1, 3), ""
        for index in range(count):
            seen = values.copy() if index else values
            text += f"^b{index}{self._arguments(seen)}:\n" if index else ""
            text += self._operations(seen, depth)
            if index == count - 1:
                return f"{text}  {last}\n"
            targets = self.some(lambda: f"^b{self.randrange(1, count)}", 2, 1)
            text += f'  "t.br"()[{targets}] : () -> ()\n'

    def _region(self, values, depth):
        values = values.copy()
        label = f"^b0{self._arguments(values)}:\n"
        last = '"t.end"() : () -> ()'
        return self.one("{}", "{\n" + label + self._blocks(values, depth, last) + "}")

    def _function(self, name):
        values = []
        head = f"func.func @{name}{self._arguments(values)} attributes {self.dictionary()}"
        last = self.one("return", "return", "func.call @leaf() : () -> ()\n  return")
        return f"{head} {{\n{self._blocks(values, 2, last)}}}{self._trailer()}\n"

    def _members(self, depth):
        text = "func.func private @leaf()\n"
        for index in range(self.randint(1, 3)):
            text += self._function(f"f{index}")
        if depth and self.random() < 0.3:
            text += f"module @inner {{\n{self._members(depth - 1)}}}\n"
        return text + (self._generic([], 1) + "\n" if self.random() < 0.2 else "")

    def module(self):
        self._aliases, text = [], ""
        for index in range(self.randint(0, 4)):
            stem, value = self.one(
                lambda: ("#a", self.attribute()),
                lambda: ("!t", self.type()),
                lambda: ("#l", f"loc({self.location()})"),
            )
            self._aliases.append(f"{stem}{index}")
            text += f"{stem}{index} = {value}\n"
        text += self.one("{}", "module {{\n{}}}\n").format(self._members(1))
        text += f"#late = loc({self.location()})\n"
        blob = '{-# dialect_resources: {builtin: {blob: "0x0400000001000000"}} #-}\n'
        return text + self.one("", blob)

    def damaged(self, text):
        """`text` with a few tokens or lines dropped, repeated, swapped or added."""
        for _ in range(self.one(1, 1, 1, 2, 4)):
            by_line = self.random() < 0.25
            items = (text.splitlines(keepends=True) if by_line else _TOKEN.findall(text)) or [""]
            at, other = self.randrange(len(items)), self.choice(items)
            alike = self.choice([each for each in items if each[:1] == items[at][:1]])
            stray = self.choice(_STRAY)
            items[at] = self.one(
                "", other, alike, alike, stray, items[at] + stray, other + items[at]
            )
            text = "".join(items)
        return text
