"""Float folds against mpmath, in every format, on the values where arithmetic goes wrong."""

import itertools
import math
import operator
from typing import NamedTuple

import pytest
from support import children, parse, run_pipeline

from nestpass.engine import constant_value, fold
from nestpass.ir import FloatAttr, IntegerAttr

mp = pytest.importorskip("mpmath").mp.clone()
mp.prec = 400  # so far beyond 113 bits that rounding twice does no harm


class Number(NamedTuple):
    """mpmath has no -0, so the sign is kept apart."""

    size: object
    is_negative: bool = False

    @property
    def value(self):
        return -self.size if self.is_negative else self.size

    @property
    def stand_in(self):
        """A Python float of the same class and sign."""
        size = float(self.size) if not self.size or not mp.isfinite(self.size) else 1.0
        return -size if self.is_negative else size


NAN = Number(mp.nan)


def number_of(value):
    if isinstance(value, float):
        return NAN if math.isnan(value) else Number(mp.mpf(abs(value)), math.copysign(1, value) < 0)
    return Number(abs(mp.mpf(value)), value < 0)


class Format:
    """A format as its name describes it, written apart from the one under test."""

    def __init__(self, name, exponent, fraction, bias=None):
        self.name, self.exponent, self.fraction = name, exponent, fraction
        self.bias = bias or 2 ** (exponent - 1) - 1
        self.stored = fraction + (name == "f80")
        self.is_ieee, self.is_unsigned = "FN" not in name, name.endswith("FNU")
        self.has_nan = name[:3] not in ("f4E", "f6E")
        self.sign = 1 << exponent + self.stored
        self.width = exponent + self.stored + (not self.is_unsigned)
        self.top = self.bits(2**exponent - 1, 0)
        last = self.sign - 1 - (self.has_nan and not name.endswith("UZ"))
        self.largest = self.bits(2**exponent - 2, 2**fraction - 1) if self.is_ieee else last

    def bits(self, exponent, fraction):
        leading = (self.name == "f80" and exponent > 0) << self.fraction
        return exponent << self.stored | leading | fraction

    def read(self, bits):
        magnitude, is_negative = bits % self.sign, bits >= self.sign
        if self.name.endswith("UZ") and bits == self.sign:
            return NAN
        if magnitude > self.largest:
            return Number(mp.inf, is_negative) if self.is_ieee and magnitude == self.top else NAN
        exponent, fraction = magnitude >> self.stored, magnitude % 2**self.fraction
        if exponent or self.is_unsigned:
            fraction += 2**self.fraction
        scale = max(exponent, not self.is_unsigned) - self.bias - self.fraction
        return Number(mp.ldexp(fraction, scale), is_negative)

    def round(self, number):
        """The nearest value, or `None` where the format has no fair answer."""
        size, is_negative = number
        if mp.isnan(size) or (mp.isinf(size) and not self.is_ieee):
            return NAN if self.has_nan else None
        if self.is_unsigned and (is_negative or not size):
            return None
        if size and mp.isfinite(size):
            scale = max(mp.frexp(size)[1] - 1, (not self.is_unsigned) - self.bias) - self.fraction
            size = mp.ldexp(max(mp.nint(mp.ldexp(size, -scale)), self.is_unsigned), scale)
            if size > self.read(self.largest).size:
                if not self.has_nan:
                    return Number(self.read(self.largest).size, is_negative)
                return self.round(Number(mp.inf, is_negative))
        return Number(size, is_negative and bool(size or not self.name.endswith("UZ")))

    def samples(self):
        """Zeros, subnormals, the ends of the range, infinities, NaNs, and makers of ties."""
        one, half_step = self.bits(self.bias, 0), max(self.bias - self.fraction - 1, 0)
        sizes = [0, 1, self.bits(1, 0), self.bits(self.bias - 1, 0), self.bits(half_step, 0)]
        sizes += [one, one + 1, one | 1 << self.fraction >> 1, self.largest, self.top]
        sizes += [self.bits(self.bias + 1, 1 << self.fraction >> 2), self.sign - 1, self.top | 1]
        sizes.append(self.top | 3 << self.fraction >> 2)
        negatives = [] if self.is_unsigned else [0, 3, one, sizes[7], self.largest, self.top]
        return list(dict.fromkeys(sizes + [each | self.sign for each in negatives]))


FORMATS = [
    Format(*each)
    for each in [
        *[("f16", 5, 10), ("bf16", 8, 7), ("tf32", 8, 10), ("f32", 8, 23), ("f64", 11, 52)],
        *[("f80", 15, 63), ("f128", 15, 112), ("f8E5M2", 5, 2), ("f8E4M3", 4, 3), ("f8E3M4", 3, 4)],
        *[("f8E4M3FN", 4, 3), ("f8E8M0FNU", 8, 0), ("f8E5M2FNUZ", 5, 2, 16)],
        *[("f8E4M3FNUZ", 4, 3, 8), ("f8E4M3B11FNUZ", 4, 3, 11)],
        *[("f6E2M3FN", 2, 3), ("f6E3M2FN", 3, 2), ("f4E2M1FN", 2, 1)],
    ]
]
each_format = pytest.mark.parametrize("format", FORMATS, ids=lambda each: each.name)


def operations(arguments, *lines):
    text = "\n".join(f"%{number} = {line}" for number, line in enumerate(lines))
    return children(children(parse(f"func.func @f({arguments}) {{\n{text}\nreturn\n}}"))[0])[:-1]


def folded(op, *numbers):
    """The bits or the integer that `op` gives for these, or `None`."""
    constants = [
        FloatAttr.from_bits(n, x.type) if str(x.type)[0] != "i" else IntegerAttr.get(n, x.type)
        for n, x in zip(numbers, op.operands, strict=True)
    ]
    found = fold(op, constants)
    if found is None:
        return None
    if found[0] in op.operands:
        return numbers[op.operands.index(found[0])]
    return found[0].bits if isinstance(found[0], FloatAttr) else found[0].value


def agree(format, bits, expected):
    """Whether a fold gave the right answer, or gave none where there is none."""
    if bits is None or expected is None:
        return bits is None and (expected is None or format.is_unsigned)
    got = format.read(bits)
    return got == expected or (mp.isnan(got.size) and mp.isnan(expected.size))


def divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def remainder(a, b):
    return math.fmod(a, b) if b and math.isfinite(a) else math.nan


def exact_remainder(a, b):
    with mp.workprec(40_000):
        return mp.sign(a) * mp.fmod(abs(a), abs(b))


ARITHMETIC = {
    "addf": (operator.add, lambda a, b: mp.fadd(a, b, exact=True)),
    "subf": (operator.sub, lambda a, b: mp.fsub(a, b, exact=True)),
    "mulf": (operator.mul, operator.mul),
    "divf": (divide, operator.truediv),
    "remf": (remainder, exact_remainder),
}


def exact_result(name, a, b):
    """mpmath's, and for infinities, NaNs and the sign of a zero, the machine's."""
    special, exact = ARITHMETIC[name]
    if mp.isfinite(a.size) and mp.isinf(b.size) and name == "remf":
        return a
    if mp.isfinite(a.size) and mp.isfinite(b.size) and (b.size or name not in ("divf", "remf")):
        result = exact(a.value, b.value)
        if result:
            return number_of(result)
    return number_of(special(a.stand_in, b.stand_in))


@each_format
def test_arithmetic_is_rounded_once(format):
    type = format.name
    ops = operations(f"%a: {type}, %b: {type}", *[f"arith.{x} %a, %b : {type}" for x in ARITHMETIC])
    values = {bits: format.read(bits) for bits in format.samples()}
    for name, op in zip(ARITHMETIC, ops, strict=True):
        for a, b in itertools.product(values, repeat=2):
            expected = format.round(exact_result(name, values[a], values[b]))
            assert agree(format, folded(op, a, b), expected), (name, hex(a), hex(b))


@each_format
def test_order(format):
    type, names = format.name, ["minimumf", "maximumf", "minnumf", "cmpf olt,", "cmpf ueq,"]
    ops = operations(f"%a: {type}, %b: {type}", *[f"arith.{x} %a, %b : {type}" for x in names])
    values = {bits: format.read(bits) for bits in format.samples()}
    for a, b in itertools.product(values, repeat=2):
        x, y = values[a], values[b]
        least, most, least_number, is_less, is_equal = (folded(op, a, b) for op in ops)
        numbers = [each for each in (x, y) if each is not NAN]
        numbers.sort(key=lambda each: (each.value, not each.is_negative))
        low, high = numbers if len(numbers) == 2 else (NAN, NAN)
        assert agree(format, least, low) and agree(format, most, high)
        may_signal = format.is_ieee and format.top | 1 in (a, b)
        assert may_signal or agree(format, least_number, (numbers or [NAN])[0])
        assert (is_less, is_equal) == (x.value < y.value, x.value == y.value or low is NAN)


WHOLE = {
    "ceil": mp.ceil,
    "floor": mp.floor,
    "roundeven": mp.nint,
    "round": lambda x: mp.floor(abs(x) + 0.5),
    "trunc": lambda x: mp.floor(abs(x)),
}


@each_format
def test_signs_and_whole_numbers(format):
    names = ["arith.negf", "math.absf", *[f"math.{each}" for each in WHOLE]]
    ops = operations(f"%a: {format.name}", *[f"{each} %a : {format.name}" for each in names])
    for bits in format.samples():
        x = format.read(bits)
        expected = [Number(x.size, not x.is_negative), Number(x.size)]
        expected += [Number(abs(whole(x.value)), x.is_negative) for whole in WHOLE.values()]
        for op, number in zip(ops, expected, strict=True):
            got = folded(op, bits)
            is_left = got is None and op.name in ("math.round", "math.trunc")
            assert is_left or agree(format, got, format.round(number)), (op.name, hex(bits))


@each_format
def test_conversions_between_floats_are_exact_or_left(format):
    for target in [each for each in FORMATS if each.width != format.width]:
        there, back = ("extf", "truncf")[:: 1 if target.width > format.width else -1]
        first, second = operations(
            f"%a: {format.name}",
            f"arith.{there} %a : {format.name} to {target.name}",
            f"arith.{back} %0 : {target.name} to {format.name}",
        )
        undoes = fold(second) is not None
        for bits in format.samples():
            x, got = format.read(bits), folded(first, bits)
            assert got is None or agree(target, got, x), (target.name, hex(bits))
            assert not undoes or x is NAN or target.round(x) == x, (target.name, hex(bits))


@each_format
def test_conversions_from_and_to_integers(format):
    type, step = format.name, 2 ** (format.fraction + 1)
    signed, unsigned, to_signed, to_unsigned = operations(
        f"%a: i128, %b: {type}",
        *[f"arith.{each}itofp %a : i128 to {type}" for each in "su"],
        *[f"arith.fpto{each}i %b : {type} to i8" for each in "su"],
    )
    for n in [0, 1, -1, step + 1, step + 3, -step - 1, 65519, 65520, 2**127 - 1, -(2**127)]:
        assert agree(format, folded(signed, n), format.round(number_of(n))), n
        assert agree(format, folded(unsigned, n), format.round(number_of(n % 2**128))), n
    for bits in format.samples():
        x = format.read(bits).value
        assert folded(to_signed, bits) == (int(x) if -129 < x < 128 else None)
        got = folded(to_unsigned, bits)
        assert (got and got % 256) == (int(x) if -1 < x < 256 else None)


@pytest.mark.parametrize("format", FORMATS[7:], ids=lambda each: each.name)
def test_comparing_an_integer_in_place_of_its_conversion(format):
    """In narrow formats even small integers overflow."""
    type, lines, cases = format.name, [], []
    for sign, bits in itertools.product("su", format.samples()):
        lines.append(f"%c{sign}{bits} = arith.constant 0x{bits:X} : {type}")
        for name, test in (("oeq", operator.eq), ("ogt", operator.gt)):
            lines.append(f"%{len(cases)} = arith.cmpf {name}, %{sign}, %c{sign}{bits} : {type}")
            lines.append(f'"acme.use"(%{len(cases)}) : (i1) -> ()')
            cases.append((sign, test, format.read(bits).value))
    casts = [f"%{sign} = arith.{sign}itofp %a : i5 to {type}" for sign in "su"]
    text = "\n".join(["func.func @f(%a: i5) {", *casts, *lines, "return }"])
    module = run_pipeline("canonicalize", parse(text), "serial")
    uses = [each for each in module.walk() if not each.is_registered]
    converted = {n: format.round(number_of(n)) for n in range(-16, 32)}
    for use, (sign, test, bound) in zip(uses, cases, strict=True):
        op = use.operands[0].defining_op
        for n in range(-16, 16) if sign == "s" else range(32):
            if op.name != "arith.cmpf" and converted[n] is not None:
                known = constant_value(op.operands[1] if op.operands else op.result).value
                got = folded(op, n, known) if op.operands else known
                assert got == test(converted[n].value, bound), (sign, test, bound, n)


LIBRARY = {
    name: getattr(mp, name)
    for name in """acos acosh asin asinh atan atanh cos cosh erf erfc exp expm1 log log10 log1p
    sin sinh sqrt tan tanh atan2""".split()
} | {"exp2": lambda x: mp.power(2, x), "log2": lambda x: mp.log(x, 2), "powf": mp.power}


@pytest.mark.parametrize("format", FORMATS[3:5], ids=lambda each: each.name)
@pytest.mark.parametrize("name", LIBRARY)
def test_library_functions(name, format):
    """Within two steps of mpmath. At zeros, infinities and NaNs, what Python's `math` says."""
    type, count = format.name, 1 + (name in ("atan2", "powf"))
    operands = ", ".join(["%a", "%b"][:count])
    (op,) = operations(f"%a: {type}, %b: {type}", f"math.{name} {operands} : {type}")
    checked = 0
    for inputs in itertools.product(format.samples(), repeat=count):
        numbers, bits = [format.read(each) for each in inputs], folded(op, *inputs)
        if bits is None or (format.top | 1 in inputs and name == "powf"):
            continue
        floats = [math.copysign(float(x.size), x.stand_in) for x in numbers]
        try:
            expected = format.round(number_of(getattr(math, name.replace("powf", "pow"))(*floats)))
        except (ValueError, OverflowError):
            assert not mp.isfinite(format.read(bits).size), floats
            continue
        checked += 1
        if all(0 < x.size < 1000 for x in [*numbers, expected]):
            got, exact = format.read(bits).value, LIBRARY[name](*[x.value for x in numbers])
            step = max(mp.ldexp(abs(exact), -format.fraction), format.read(1).size)
            assert abs(got - exact) <= 2 * step, floats
        elif not 0 < expected.size < mp.inf:
            assert agree(format, bits, expected), floats
    assert checked > 4
