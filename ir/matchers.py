"""Matching a graph of operations in one expression.

from nestpass.ir import matchers as m

fma = m.op("arith.addf", m.op("arith.mulf", "a", "b", single_use=True), "c")
if found := fma.match(op):
    rewriter.replace_with(op, "math.fma", [found["a"], found["b"], found["c"]])
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from math import isclose
from numbers import Real
from types import EllipsisType
from typing import Any, Final, TypeAlias

from .attributes.base import Attribute
from .attributes.builtin import FloatAttr, IntegerAttr, StringAttr
from .attributes.dense import DenseElementsAttr
from .attributes.types import ComplexType, FloatType
from .core import Operation, Value
from .declare.constraints import ANY
from .ops.coercion import stands_for
from .traits import COMMUTATIVE, CONSTANT

__all__ = ["Match", "Matcher", "constant", "op", "value"]

# Constants that lack the trait, or whose dialect is seldom declared.
_LITERALS: Final = """sdy.constant mhlo.constant torch.vtensor.literal torch.constant.bool
    torch.constant.float torch.constant.int torch.constant.str""".split()
# These give a tensor or vector of just the elements of their first operand.
_SPREADERS: Final = """stablehlo.broadcast stablehlo.broadcast_in_dim stablehlo.reshape
    tensor.splat tosa.reshape vector.broadcast""".split()


class Match:
    """What a matcher has found. `match[name]` is a capture."""

    def __init__(self, captures: dict[str, Any], ops: tuple[Operation, ...]) -> None:
        self.captures = captures
        self._ops = ops

    @property
    def ops(self) -> list[Operation]:
        """The matched operations, constants included, each after those that it uses."""
        return list(dict.fromkeys(self._ops))

    def __getitem__(self, name: str) -> Any:
        return self.captures[name]

    def __repr__(self) -> str:
        return f"<Match of {len(self.ops)} operations, with {list(self.captures)}>"

    def _extended(self, name: str, found: object, *ops: Operation) -> Iterator[Match]:
        """This match with more in it, unless `name` already stands for something else."""
        if self.captures.get(name, found) is found:
            yield Match({**self.captures, name: found} if name else self.captures, self._ops + ops)


class Matcher:
    """A description of a value and what computes it. `a | b` matches what either does."""

    def match(self, subject: Operation | Value) -> Match | None:
        """The first way in which an operation or a value fits, or `None`. Nothing is changed."""
        if not isinstance(subject, (Operation, Value)):
            raise TypeError(f"a matcher takes an operation or a value, not {subject!r}")
        ways = self._on_op if isinstance(subject, Operation) else self._on_value
        return next(ways(subject, Match({}, ())), None)  # type: ignore[arg-type]

    def __or__(self, other: Operand) -> Matcher:
        return _Either(self, _matcher(other))

    def __ror__(self, other: Operand) -> Matcher:
        return _Either(_matcher(other), self)

    def _on_value(self, subject: Value, found: Match) -> Iterator[Match]:
        """Each way to extend `found`. A later operand may rule out the first."""
        raise NotImplementedError

    def _on_op(self, subject: Operation, found: Match) -> Iterator[Match]:
        for result in subject.results:
            yield from self._on_value(result, found)


Operand: TypeAlias = Matcher | str | float | Value | None


def _matcher(given: Operand) -> Matcher:
    if isinstance(given, Matcher):
        return given
    if given is None or isinstance(given, str):
        return value(given or "")
    if isinstance(given, Value):
        return value(where=lambda each: each is given)
    if isinstance(given, Real):
        return constant(given)
    raise TypeError(f"an operand is a matcher, a name, a number, a value or None, not {given!r}")


class _Either(Matcher):
    def __init__(self, *choices: Matcher) -> None:
        self._choices = choices

    def _on_value(self, subject: Value, found: Match) -> Iterator[Match]:
        for each in self._choices:
            yield from each._on_value(subject, found)

    def _on_op(self, subject: Operation, found: Match) -> Iterator[Match]:
        for each in self._choices:
            yield from each._on_op(subject, found)


class value(Matcher):
    """Any value that `where` accepts, captured as `bind`. A name used twice means one value."""

    def __init__(
        self,
        bind: str = "",
        *,
        single_use: bool = False,
        where: Callable[[Value], object] | None = None,
    ) -> None:
        self._bind = bind
        self._single_use = single_use
        self._where = where

    def _on_value(self, subject: Value, found: Match) -> Iterator[Match]:
        if self._single_use and subject.use_count != 1:
            return
        if self._where is None or self._where(subject):
            yield from found._extended(self._bind, subject)


class constant(Matcher):
    """A constant, whose attribute is captured as `bind`.

    With a `number`, each element must equal that, once it is rounded to the element's type or
    within the relative `tolerance`. Such a constant is also found behind broadcasts and reshapes.
    """

    def __init__(
        self, number: float | None = None, *, bind: str = "", tolerance: float = 0
    ) -> None:
        if not isinstance(number, (Real, type(None))):
            raise TypeError(f"{number!r} is not a number; to capture a constant, give `bind=`")
        self._number = number
        self._bind = bind
        self._tolerance = tolerance

    def _on_value(self, subject: Value, found: Match) -> Iterator[Match]:
        source = subject.defining_op
        between: dict[Operation, None] = {}
        while self._number is not None and source is not None and source.name in _SPREADERS:
            if source in between or not source.operands:
                return
            between[source] = None
            source = source.operands[0].defining_op
        if source is None or not (source.has_trait(CONSTANT) or source.name in _LITERALS):
            return
        attribute = source.attributes.get("value", source.get_attribute("values"))
        if attribute is None:
            return
        if self._number is None or _is_number(attribute, self._number, self._tolerance):
            yield from found._extended(self._bind, attribute, source, *reversed(between))


def _is_number(attribute: Attribute, number: Any, tolerance: float = 0) -> bool:
    if isinstance(attribute, DenseElementsAttr) and attribute.is_splat:
        if isinstance(attribute.shaped_type.element_type, ComplexType):
            return False
        attribute = attribute.elements[0]
    if not isinstance(attribute, (IntegerAttr, FloatAttr)):
        return False
    if tolerance:
        return isclose(attribute.value, number, rel_tol=tolerance)
    if isinstance(attribute.type, FloatType):  # by its bits, so that 0.0 is not -0.0
        return attribute is FloatAttr.get(float(number), attribute.type)
    return bool(attribute.value == number)


class op(Matcher):
    """A result of an operation with this name, or one of these. `bind` captures the operation.

    Args:
        operands: one for each, or none to leave them open. A last `...` stands for any more.
            A string is `value(string)`, a number `constant(number)`, and `None` any value.
        commutative: whether the operands may come in any order. By default the declaration says.
        single_use: whether its results must have just one use between them.
        attributes: those that it must have, as attributes, their text, or as for a builder.
        where: a last test of the operation.
    """

    def __init__(
        self,
        name: str | Sequence[str],
        *operands: Operand | EllipsisType,
        bind: str = "",
        commutative: bool | None = None,
        single_use: bool = False,
        attributes: Mapping[str, Any] | None = None,
        where: Callable[[Operation], object] | None = None,
    ) -> None:
        self._names = (name,) if isinstance(name, str) else tuple(name)
        if not self._names or not all(isinstance(x, str) and "." in x for x in self._names):
            raise ValueError(f"an operation has a name like 'arith.addi', not {name!r}")
        if any(each is ... for each in operands[:-1]):
            raise ValueError("`...` may only be the last operand")
        self._operands = [_matcher(x) for x in operands if not isinstance(x, EllipsisType)]
        self._allows_more = not operands or operands[-1] is ...
        self._bind = bind
        self._commutative = commutative
        self._single_use = single_use
        self._attributes = dict(attributes or {})
        self._where = where

    def _on_value(self, subject: Value, found: Match) -> Iterator[Match]:
        if subject.defining_op is not None:
            yield from self._on_op(subject.defining_op, found)

    def _on_op(self, subject: Operation, found: Match) -> Iterator[Match]:
        if subject.name not in self._names or not self._fits(subject):
            return
        values, count = subject.operands, len(self._operands)
        commutes = self._commutative
        if commutes is None:
            commutes = subject.has_trait(COMMUTATIVE)
        for order in permutations(values, count) if commutes else [values[:count]]:
            for each in self._on_operands(order, 0, found):
                if self._where is None or self._where(subject):
                    yield from each._extended(self._bind, subject, subject)

    def _fits(self, subject: Operation) -> bool:
        spare = len(subject.operands) - len(self._operands)
        if spare < 0 or (spare and not self._allows_more):
            return False
        if self._single_use and sum(each.use_count for each in subject.results) != 1:
            return False
        return all(_has(subject, key, x) for key, x in self._attributes.items())

    def _on_operands(self, values: Sequence[Value], index: int, found: Match) -> Iterator[Match]:
        if index == len(values):
            yield found
            return
        for each in self._operands[index]._on_value(values[index], found):
            yield from self._on_operands(values, index + 1, each)


def _has(subject: Operation, name: str, wanted: Any) -> bool:
    """`wanted` is the attribute, its text, or what a builder takes for it."""
    attribute, definition = subject.get_attribute(name), subject._signature.kind.definition
    if attribute is None or isinstance(wanted, Attribute):
        return attribute is wanted
    if isinstance(wanted, Real):
        return _is_number(attribute, wanted)
    if isinstance(wanted, str) and isinstance(attribute, StringAttr):
        return wanted == attribute.value
    if isinstance(wanted, str) and wanted == str(attribute):
        return True
    rule = ANY if definition is None else definition.attributes.get(name, ANY)
    return stands_for(wanted, attribute, rule, subject.context)
