"""Turning a template such as `(addi|subi (addi x c) y)` into functions.

`x`, `y` and `z` are arguments, and `c` is a boundary constant or poison. `_` is `x`, `y` or `c`.
`top` is the number of bits that the cast around it cuts off. Of `mului_extended.0` only the first
result is used. What is left open (types, flags, predicates, constants) is a choice.
"""

import itertools
import random
import re

from semantics import FLOATS

WIDTHS = {"i1": 1, "i8": 8, "i13": 13, "i64": 64, "i100": 100, "index": 64}
WIDTHS |= {"i4": 4, "i16": 16, "i32": 32} | {name: sum(bits) for name, bits in FLOATS.items()}
FIXED = ["i1", "i8", "i13", "i64", "i100"]

WRAPS = ["", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"]
FAST = ["", *[f"fastmath<{x}>" for x in ("nnan", "nsz", "nnan,nsz", "ninf", "contract", "fast")]]
FLAGS = dict.fromkeys("addi subi muli shli trunci".split(), WRAPS)
FLAGS |= dict.fromkeys("divsi divui shrsi shrui".split(), ("", "exact"))
FLOAT_BINARY = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf".split()
FLAGS |= dict.fromkeys([*FLOAT_BINARY, "negf", "extf"], FAST)
FLAGS["truncf"] = ["", "fastmath<contract>", "upward", "toward_zero fastmath<fast>"]
PREDICATES = {
    "cmpi": "eq ne slt sle sgt sge ult ule ugt uge".split(),
    "cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(),
}
MATH = "absi ctlz cttz ctpop ipowi".split()


class Impossible(Exception):
    """These choices give no valid function."""


def read(template):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", template):
        if token == "(":
            stack.append([])
        else:
            item = tuple(stack.pop()) if token == ")" else token
            stack[-1].append(item)
    return stack[0][0]


def variants(node):
    """A template for each choice among operation names."""
    if isinstance(node, str):
        return [node]
    return list(itertools.product(node[0].split("|"), *map(variants, node[1:])))


def boundaries(type):
    width = WIDTHS[type]
    if type not in FLOATS:
        half = 1 << width - 1
        numbers = [0, 1, -1, 2, half, half - 1, half >> 1, -3, width - 1, width]
        return list(dict.fromkeys(str((each + half) % (2 * half) - half) for each in numbers))
    exponent, precision = FLOATS[type]
    unit, sign = 1 << precision - 1, 1 << width - 1
    infinity = ((1 << exponent) - 1) * unit
    one = infinity >> 1 & infinity
    sizes = [0, 1, one, one - unit, one + unit + unit // 4, infinity - 1, infinity]
    sizes += [min(one + x, infinity) for x in (7 * unit, 8 * unit - 1, precision * unit)]
    nans = [infinity | unit >> 1, infinity | 1]
    return [f"0x{x:X}" for x in (*sizes, *[x | sign for x in sizes], *nans)]


def cast_sources(name, type):
    """The types that a cast can make `type` from; `None` if `name` is no cast."""
    width, is_float, is_fixed = WIDTHS[type], type in FLOATS, type not in (*FLOATS, "index")
    if name in ("extsi", "extui", "trunci", "extf", "truncf"):
        kind = (FLOATS if is_float else []) if name[-1] == "f" else FIXED * is_fixed
        sign = 1 if name.startswith("trunc") else -1
        return [each for each in kind if (WIDTHS[each] - width) * sign > 0]
    if name.startswith("index_cast"):
        return FIXED if type == "index" else ["index"] * is_fixed
    if name == "bitcast":
        return [x for x in WIDTHS if WIDTHS[x] == width and "index" not in (x, type)]
    if name.endswith("tofp"):
        return ["i1", "i8", "i13", "i64"] * is_float
    return list(FLOATS) * is_fixed if name.startswith("fpto") else None


class Writer:
    """Writes one function. `choose(options, is_flag)` makes each choice."""

    def __init__(self, choose, shape, compared):
        self.choose, self.shape, self.compared = choose, shape, compared
        self.arguments, self.constants, self.lines = {}, {}, []

    def pick(self, options, is_flag=False):
        if not options:
            raise Impossible
        return self.choose(options, is_flag) if len(options) > 1 else options[0]

    def spell(self, type):
        return self.shape.format(type)

    def define(self, text, count=1):
        names = [f"%v{len(self.lines)}_{index}" for index in range(count)]
        self.lines.append(f"{', '.join(names)} = {text}")
        return names

    def constant(self, literal, type):
        if literal == "poison":
            return self.define(f"ub.poison : {self.spell(type)}")
        if self.shape != "{}":
            if "?" in self.shape:
                raise Impossible
            literal = f"dense<{literal}>"
        text = f"arith.constant {literal} : {self.spell(type)}"
        if text not in self.constants:
            self.constants[text] = self.define(text)
        return self.constants[text]

    def leaf(self, word, type, cut):
        word = self.pick(["x", "y", "c"] if word == "_" else word.split("|"))
        if word in ("x", "y", "z"):
            self.arguments[f"%{word}_{type}"] = self.spell(type)
            return [f"%{word}_{type}"]
        if word == "c":
            word = self.pick([*boundaries(type), "poison"])
            if self.shape != "{}" and word != "poison" and self.pick([False, False, True]):
                word = f"[{word}, {self.pick(boundaries(type))}]"
        elif word == "top":
            word = str(cut)
        elif word != "poison" and type == "i1":
            word = str(int(word) % 2)
        return self.constant(word, type)

    def value(self, node, type, cut):
        if isinstance(node, str):
            return self.leaf(node, type, cut)[0]
        return self.pick([name for name, each in self.results(node, type, cut) if each == type])

    def results(self, node, type, cut=0):
        """The names and types of what an operation gives, the first of which is `type`."""
        name, _, only = node[0].partition(".")
        sources, source, head = cast_sources(name, type), type, ""
        if sources is not None:
            source = self.pick(sources)
            cut = WIDTHS[source] - WIDTHS[type]
            types = f"{self.spell(source)} to {self.spell(type)}"
        elif name in PREDICATES:
            if type != "i1":
                raise Impossible
            source = self.compared
            head, types = self.pick(PREDICATES[name]) + ", ", self.spell(source)
        elif name == "select":
            types = f"{self.spell('i1')}, {self.spell(type)}"
        else:
            types = self.spell(type) + f", {self.spell('i1')}" * (name == "addui_extended")
        if sources is None and name != "select" and name.endswith("f") != (source in FLOATS):
            raise Impossible
        inputs = ["i1", type, type] if name == "select" else [source] * (len(node) - 1)
        operands = [self.value(x, each, cut) for x, each in zip(node[1:], inputs, strict=True)]
        flags = self.pick(FLAGS.get(name, [""]), True)
        text = f"{'math' if name in MATH else 'arith'}.{name} {head}{', '.join(operands)} {flags}"
        names = self.define(f"{text} : {types}", 1 + name.endswith("_extended"))
        types = [type, "i1" if name == "addui_extended" else type]
        return list(zip(names, types, strict=False))[: 1 if only else 2]


def write(node, type, choose):
    """A function without its name. `type` is that of its result, or of what it compares."""
    shape, element = "{}", type
    if "<" in type:
        start, _, element = type[:-1].partition("x")
        shape = start + "x{}>"
    writer = Writer(choose, shape, element)
    is_test = node[0] in PREDICATES or (node[0] == "xori" and node[1][0] in PREDICATES)
    results = writer.results(node, "i1" if is_test else element)
    arguments = ", ".join(f"{name}: {each}" for name, each in writer.arguments.items())
    types = ", ".join(writer.spell(each) for _, each in results)
    end = f"return {', '.join(name for name, _ in results)} : {types}"
    return "\n  ".join([f"({arguments}) -> ({types}) {{", *writer.lines, end]) + "\n}"


def some(node, type, count, seed):
    """Up to `count` functions. The flags go through their combinations in turn."""
    generator, found = random.Random(f"{seed} {node} {type}"), {}
    start = generator.randrange(1 << 20)
    for turn in range(start, start + count):

        def choose(options, is_flag):
            nonlocal turn
            if not is_flag:
                return generator.choice(options)
            turn, index = divmod(turn, len(options))
            return options[index]

        try:
            found[write(node, type, choose)] = None
        except Impossible:
            pass
    return list(found)


def every(node, type, limit):
    """The function of each combination of choices; `None` if there are over `limit`."""
    found, path = {}, []  # the index and the number of options of each choice
    for _ in range(limit):
        depth = itertools.count()

        def choose(options, is_flag, depth=depth):
            level = next(depth)
            if level == len(path):
                path.append([0, len(options)])
            return options[path[level][0]]

        try:
            found[write(node, type, choose)] = None
        except Impossible:
            pass
        while path and path[-1][0] + 1 == path[-1][1]:
            path.pop()
        if not path:
            return list(found)
        path[-1][0] += 1
    return None
