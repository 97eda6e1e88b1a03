"""What `arith`, `ub` and the integer part of `math` mean, as terms of SMT-LIB.

A value is a list of lanes, and a lane is its bits and whether it is poison. Poison spreads to the
results of every operation but `select`. Undefined behaviour belongs to the whole function. The
rules are those of the dialects' documentation and, where that is silent, of the LLVM instructions
that they lower to. Nothing here uses the arithmetic that the folds use.
"""

from typing import NamedTuple

from nestpass.ir import DenseElementsAttr, FloatAttr, ShapedType, bit_width, element_type_of

# The bits of exponent and significand. Z3 knows only the formats that follow IEEE 754.
FLOATS = {"f8E3M4": (3, 5), "bf16": (8, 8), "f16": (5, 11), "f32": (8, 24), "f64": (11, 53)}
ROUNDINGS = ["RNE", "RTN", "RTP", "RTZ", "RNA"]


class Lane(NamedTuple):
    bits: str
    poison: str
    others: tuple = ()  # other bits that the operation is free to give


def number(value, width):
    return f"(_ bv{value % (1 << width)} {width})"


def either(*terms):
    return f"(or false {' '.join(terms)})"


def boolean(term):
    return f"(ite {term} #b1 #b0)"


def resize(term, old, new, is_signed):
    if new <= old:
        return f"((_ extract {new - 1} 0) {term})"
    return f"((_ {'sign' if is_signed else 'zero'}_extend {new - old}) {term})"


def widened(operator, a, b, width, is_signed):
    """The exact result, in twice the width."""
    a, b = (resize(each, width, 2 * width, is_signed) for each in (a, b))
    return f"({operator} {a} {b})"


def to_float(bits, type):
    return "((_ to_fp {} {}) {})".format(*FLOATS[str(type)], bits)


def to_bits(term, type):
    return f"(ite (fp.isNaN {term}) {number(-1, bit_width(type))} (fp.to_ieee_bv {term}))"


class Step:
    """One lane of one operation. A meaning returns its bits, and adds to the three lists."""

    def __init__(self, op, lanes, define):
        self.op, self.lanes, self.define = op, lanes, define
        self.name = op.name.partition(".")[2]
        self.source = element_type_of(op.operands[-1].type)
        self.target = element_type_of(op.results[0].type)
        self.width = bit_width(self.source)
        self.poison = [each.poison for each in lanes]
        self.undefined, self.others = [], []

    def number(self, value):
        return number(value, self.width)

    def has(self, flag, op=None):
        attributes = (op or self.op).attributes
        text = str(attributes.get("overflowFlags") or attributes.get("fastmath") or "")
        return flag in text or ("<fast>" in text and flag not in ("nsw", "nuw"))

    def attribute(self, name):
        found = self.op.get_attribute(name)
        return 0 if found is None else found.value

    def forbid_wrapping(self, is_intact):
        for flag, is_signed in (("nsw", True), ("nuw", False)):
            if self.has(flag):
                self.poison.append(f"(not {is_intact(is_signed)})")


MEANINGS = {}


def meaning(names, dialect="arith"):
    def register(function):
        MEANINGS.update({f"{dialect}.{name}": function for name in names.split()})
        return function

    return register


@meaning("addi subi muli")
def wrapping(step, a, b):
    operator, width = "bv" + step.name[:3], step.width
    result = f"({operator} {a} {b})"
    step.forbid_wrapping(
        lambda signed: (
            f"(= {widened(operator, a, b, width, signed)} "
            f"{resize(result, width, 2 * width, signed)})"
        )
    )
    return result


@meaning("andi ori xori")
def bitwise(step, a, b):
    return f"(bv{step.name[:-1]} {a} {b})"


@meaning("maxsi maxui minsi minui")
def extreme(step, a, b):
    order = "gt" if step.name.startswith("max") else "lt"
    return f"(ite (bv{step.name[3]}{order} {a} {b}) {a} {b})"


@meaning("divsi divui ceildivsi ceildivui floordivsi remsi remui")
def division(step, a, b):
    name, sign, zero = step.name, step.name[-2], step.number(0)
    step.undefined += [step.lanes[1].poison, f"(= {b} {zero})"]
    if sign == "s":
        is_least = either(step.lanes[0].poison, f"(= {a} {step.number(1 << step.width - 1)})")
        step.undefined.append(f"(and {is_least} (= {b} {step.number(-1)}))")
    quotient, rest = f"(bv{sign}div {a} {b})", f"(bv{sign}rem {a} {b})"
    is_inexact = f"(distinct {rest} {zero})"
    is_negative = f"(xor (bvslt {a} {zero}) (bvslt {b} {zero}))" if sign == "s" else "false"
    if "isExact" in step.op.attributes:
        step.poison.append(is_inexact)
    if name.startswith("ceil"):
        up = f"(bvadd {quotient} {step.number(1)})"
        return f"(ite (and {is_inexact} (not {is_negative})) {up} {quotient})"
    if name.startswith("floor"):
        down = f"(bvsub {quotient} {step.number(1)})"
        return f"(ite (and {is_inexact} {is_negative}) {down} {quotient})"
    return rest if name.startswith("rem") else quotient


@meaning("shli shrsi shrui")
def shift(step, a, b):
    operator = {"shli": "bvshl", "shrsi": "bvashr", "shrui": "bvlshr"}[step.name]
    result = f"({operator} {a} {b})"
    step.poison.append(f"(bvugt {b} {step.number(step.width - 1)})")
    step.forbid_wrapping(lambda signed: f"(= (bv{'a' if signed else 'l'}shr {result} {b}) {a})")
    if "isExact" in step.op.attributes:
        step.poison.append(f"(distinct (bvshl {result} {b}) {a})")
    return result


@meaning("addui_extended mulsi_extended mului_extended")
def extended(step, a, b):
    operator, width = "bv" + step.name[:3], step.width
    top = width if operator == "bvadd" else 2 * width - 1
    exact = widened(operator, a, b, width, step.name[3] == "s")
    return f"({operator} {a} {b})", f"((_ extract {top} {width}) {exact})"


@meaning("cmpi")
def compare_integers(step, a, b):
    tests = "= distinct bvslt bvsle bvsgt bvsge bvult bvule bvugt bvuge".split()
    return boolean(f"({tests[step.attribute('predicate')]} {a} {b})")


@meaning("select")
def select(step, condition, a, b):
    test, first, second = step.poison
    step.poison = [test, f"(ite (= {condition} #b1) {first} {second})"]
    return f"(ite (= {condition} #b1) {a} {b})"


@meaning("extsi extui trunci index_cast index_castui bitcast")
def integer_cast(step, a):
    old, new = step.width, bit_width(step.target)
    result = resize(a, old, new, not step.name.endswith("ui"))
    step.forbid_wrapping(lambda signed: f"(= {resize(result, new, old, signed)} {a})")
    return result


@meaning("absi", "math")
def magnitude(step, a):
    return f"(ite (bvslt {a} {step.number(0)}) (bvneg {a}) {a})"


@meaning("ctlz cttz ctpop", "math")
def count_bits(step, a):
    is_set = [f"(= ((_ extract {i} {i}) {a}) #b1)" for i in range(step.width)]
    zero, one = step.number(0), step.number(1)
    if step.name == "ctpop":
        return f"(bvadd {zero} {' '.join(f'(ite {each} {one} {zero})' for each in is_set)})"
    result = step.number(step.width)
    for count, each in reversed(list(enumerate(is_set[:: -1 if step.name == "ctlz" else 1]))):
        result = f"(ite {each} {step.number(count)} {result})"
    return result


@meaning("ipowi", "math")
def power(step, a, b):
    """A negative power is 1 divided by the positive one, rounded toward zero."""
    zero, one = step.number(0), step.number(1)
    result, square = one, a
    for i in range(step.width):
        is_set = f"(= ((_ extract {i} {i}) {b}) #b1)"
        result = step.define(f"(ite {is_set} (bvmul {result} {square}) {result})", step.width)
        square = step.define(f"(bvmul {square} {square})", step.width)
    is_negative = f"(bvslt {b} {zero})"
    may_be_zero = either(step.lanes[0].poison, f"(= {a} {zero})")
    step.undefined.append(f"(and {either(step.lanes[1].poison, is_negative)} {may_be_zero})")
    is_unit = either(f"(= {a} {one})", f"(= {a} {step.number(-1)})")
    return f"(ite (and {is_negative} (not {is_unit})) {zero} {result})"


def rounded(step, term, *operands):
    """The bits of a float result, under the operation's fast-math flags."""
    for flag, test in (("nnan", "fp.isNaN"), ("ninf", "fp.isInfinite")):
        if step.has(flag):
            step.poison += [f"({test} {each})" for each in (term, *operands)]
    bits = to_bits(term, step.target)
    if step.has("nsz"):
        step.others.append(f"(ite (fp.isZero {term}) (fp.to_ieee_bv (fp.neg {term})) {bits})")
    return bits


@meaning("addf subf mulf divf")
def float_arithmetic(step, a, b):
    a, b = to_float(a, step.source), to_float(b, step.source)
    return rounded(step, f"(fp.{step.name[:3]} RNE {a} {b})", a, b)


@meaning("remf")
def float_remainder(step, a, b):
    """C's `fmod`, from IEEE's remainder, which rounds the quotient to the nearest."""
    a, b = to_float(a, step.source), to_float(b, step.source)
    near = f"(fp.rem (fp.abs {a}) (fp.abs {b}))"
    size = f"(ite (fp.isNegative {near}) (fp.add RNE {near} (fp.abs {b})) {near})"
    return rounded(step, f"(ite (fp.isNegative {a}) (fp.neg {size}) {size})", a, b)


@meaning("negf")
def negate(step, a):
    a = to_float(a, step.source)
    return rounded(step, f"(fp.neg {a})", a)


@meaning("maximumf minimumf maxnumf minnumf")
def float_extreme(step, *operands):
    a, b = (to_float(each, step.source) for each in operands)
    is_below = f"(or (fp.lt {a} {b}) (and (fp.isNegative {a}) (fp.isPositive {b})))"
    ordered = f"(ite {is_below} {f'{b} {a}' if step.name.startswith('max') else f'{a} {b}'})"
    if not step.name.endswith("numf"):
        return rounded(step, f"(ite (fp.isNaN {a}) {a} (ite (fp.isNaN {b}) {b} {ordered}))", a, b)
    bits = rounded(step, f"(ite (fp.isNaN {a}) {b} (ite (fp.isNaN {b}) {a} {ordered}))", a, b)
    quiet = FLOATS[str(step.source)][1] - 2
    for each, value in zip(operands, (a, b), strict=True):  # a signalling NaN may also win
        signals = f"(and (fp.isNaN {value}) (= ((_ extract {quiet} {quiet}) {each}) #b0))"
        step.others.append(f"(ite {signals} {each} {bits})")
    return bits


@meaning("cmpf")
def compare_floats(step, a, b):
    a, b = to_float(a, step.source), to_float(b, step.source)
    tests = [f"(fp.{each} {a} {b})" for each in ("eq", "gt", "geq", "lt", "leq")]
    tests.append(either(tests[1], tests[3]))
    unordered = f"(or (fp.isNaN {a}) (fp.isNaN {b}))"
    table = ["false", *tests, f"(not {unordered})", *[either(unordered, x) for x in tests]]
    return boolean([*table, unordered, "true"][step.attribute("predicate")])


@meaning("extf truncf")
def float_cast(step, a):
    a, mode = to_float(a, step.source), ROUNDINGS[step.attribute("roundingmode")]
    return rounded(step, to_float(f"{mode} {a}", step.target), a)


@meaning("sitofp uitofp")
def integer_to_float(step, a):
    exact = resize(a, step.width, step.width + 1, step.name == "sitofp")
    return to_bits(to_float(f"RNE {exact}", step.target), step.target)


@meaning("fptosi fptoui")
def float_to_integer(step, a):
    width, is_signed = bit_width(step.target), step.name == "fptosi"
    whole = f"((_ to_fp 15 113) RNE (fp.roundToIntegral RTZ {to_float(a, step.source)}))"
    least = -(1 << width >> 1) * is_signed
    low, high = (f"((_ to_fp 15 113) RNE {number(x, 112)})" for x in (least, least + (1 << width)))
    step.poison.append(f"(not (and (fp.leq {low} {whole}) (fp.lt {whole} {high})))")
    return f"((_ fp.to_{'s' if is_signed else 'u'}bv {width}) RTZ {whole})"


def lane_count(type):
    """One lane stands for all of a shape that is not known."""
    return type.element_count if isinstance(type, ShapedType) and type.has_static_shape else 1


class Meaning:
    """The results of a function of one block, and when it is undefined.

    `script` defines the names in them, each starting with `prefix`. `arguments` declares the rest.
    """

    def __init__(self, function, prefix):
        block = function.regions[0].blocks[0]
        self.prefix, self.script, self.arguments, self.undefined = prefix, [], [], []
        self.values = {each: self.argument(each) for each in block.arguments}
        for op in block.operations[:-1]:
            self.run(op)
        self.results = [(self.values[x], element_type_of(x.type)) for x in block.last_op.operands]

    def define(self, term, width=0):
        name = f"{self.prefix}{len(self.script)}"
        sort = f"(_ BitVec {width})" if width else "Bool"
        self.script.append(f"(define-fun {name} () {sort} {term})")
        return name

    def argument(self, value):
        names = [f"arg{value.index}.{lane}" for lane in range(lane_count(value.type))]
        width = bit_width(element_type_of(value.type))
        for name in names:
            self.arguments.append(f"(declare-const {name} (_ BitVec {width}))")
            self.arguments.append(f"(declare-const {name}.poison Bool)")
        return [Lane(name, f"{name}.poison") for name in names]

    def run(self, op):
        type = op.results[0].type
        count, width = lane_count(type), bit_width(element_type_of(type))
        if op.name == "ub.poison":
            self.values[op.result] = [Lane(number(0, width), "true")] * count
        elif op.name == "arith.constant":
            value = op.attributes["value"]
            elements = value.elements if isinstance(value, DenseElementsAttr) else [value]
            numbers = [x.bits if isinstance(x, FloatAttr) else x.value for x in elements]
            numbers *= count // len(numbers)
            self.values[op.result] = [Lane(number(x, width), "false") for x in numbers]
        else:
            rows = [self.lane(op, index) for index in range(count)]
            self.values.update(zip(op.results, zip(*rows, strict=True), strict=True))

    def lane(self, op, index):
        lanes = [self.values[each][index % len(self.values[each])] for each in op.operands]
        step = Step(op, lanes, self.define)
        terms = MEANINGS[op.name](step, *[each.bits for each in lanes])
        inner = op.operands[0].defining_op
        if op.name == "arith.extf" and inner is not None and inner.name == "arith.truncf":
            # `contract` on both allows them to be one operation, which would not round.
            if step.has("contract") and step.has("contract", inner):
                if inner.operands[0].type is op.result.type:
                    step.others.append(self.values[inner.operands[0]][index].bits)
        terms = [terms] if isinstance(terms, str) else terms
        self.undefined += step.undefined
        poison = self.define(either(*step.poison))
        return [
            Lane(self.define(term, bit_width(element_type_of(x.type))), poison, tuple(step.others))
            for term, x in zip(terms, op.results, strict=True)
        ]


def is_same(a, b, type):
    """One NaN is as good as another."""
    if str(type) not in FLOATS:
        return f"(= {a} {b})"
    return f"(= {to_float(a, type)} {to_float(b, type)})"


def counterexample_query(before, after):
    """A script that is satisfiable just if `after` does something that `before` may not."""
    faults = list(after.undefined)
    for (old_lanes, type), (new_lanes, _) in zip(before.results, after.results, strict=True):
        for old, new in zip(old_lanes, new_lanes, strict=True):
            is_allowed = either(*[is_same(x, new.bits, type) for x in (old.bits, *old.others)])
            faults.append(f"(and (not {old.poison}) (or {new.poison} (not {is_allowed})))")
    claims = [f"(assert (not {either(*before.undefined)}))", f"(assert {either(*faults)})"]
    return "\n".join([*before.arguments, *before.script, *after.script, *claims])
