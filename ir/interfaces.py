"""Interfaces: what a declaration tells passes that know nothing of its dialect.

An operation implements one by listing an instance among its traits, and a pass gets that
instance from `op.interface(TheClass)`. Subclass `Interface` to define your own.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from .attributes.base import Attribute
from .attributes.builtin import IntegerAttr
from .data_layout import fit_constant, value_width
from .errors import Invalid
from .traits import CONSTANT, RETURN_LIKE

if TYPE_CHECKING:
    from .attributes.builtin import SymbolRefAttr
    from .core import Operation, Region, Value

Known = Callable[["Value"], Attribute | None]
"""Gives the constant that a value is known to equal, or `None`."""


def nothing_known(value: Value) -> None:
    return None


def defined_constant(value: Value) -> Attribute | None:
    """What `value` is defined as, if that is a constant."""
    definer = value.defining_op
    if definer is None or not definer.has_trait(CONSTANT):
        return None
    return fit_constant(definer.get_attribute("value"), value)


class Interface:
    """The base of all interfaces."""

    def verify(self, op: Operation) -> None:
        """Raise `Invalid` if `op` breaks a rule that all implementers share."""


class FunctionLike(Interface):
    """A symbol whose first region, unless empty, is a body that can be called.

    `is_plain(op)` says whether a call surely runs this body, on just the values that it passes.
    Passes look through no other. `may_inline(op)` says whether the body means the same elsewhere.
    """

    is_plain: Callable[[Operation], bool] | None = None
    may_inline: Callable[[Operation], bool] | None = None

    def __init__(
        self,
        is_plain: Callable[[Operation], bool] | None = None,
        may_inline: Callable[[Operation], bool] | None = None,
    ) -> None:
        self.is_plain = is_plain
        self.may_inline = may_inline


class CallLike(Interface):
    """A call. `callee` gives a symbol or a value, and `arguments` the values passed.

    `may_inline(op, function)` says whether a copy of that function's body may take its place.
    """

    may_inline: Callable[[Operation, Operation], bool] | None = None

    def __init__(
        self,
        callee: Callable[[Operation], SymbolRefAttr | Value],
        arguments: Callable[[Operation], Sequence[Value]],
        may_inline: Callable[[Operation, Operation], bool] | None = None,
    ) -> None:
        self.may_inline = may_inline
        self.callee = callee
        self.arguments = arguments


class BranchLike(Interface):
    """A terminator that passes operands to its successors' arguments.

    `forwarded(op, i)` gives the positions of the operands that go to successor `i`.
    `taken(op, known)` gives the number of the successor that is sure to be taken, or `None`.
    It may call `known(operand)`, which gives the operand's constant value or `None`.
    """

    taken: Callable[[Operation, Known], int | None] | None = None

    def __init__(
        self,
        forwarded: Callable[[Operation, int], range],
        taken: Callable[[Operation, Known], int | None] | None = None,
    ) -> None:
        self.forwarded = forwarded
        self.taken = taken

    def verify(self, op: Operation) -> None:
        operands = op.operands
        for number, block in enumerate(op.successors):
            positions, arguments = self.forwarded(op, number), block.arguments
            if len(positions) != len(arguments):
                raise Invalid(
                    f"branch has {len(positions)} operands for successor #{number}, "
                    f"but target block has {len(arguments)}",
                    prefix=False,
                )
            for index, position in enumerate(positions):
                if operands[position].type is not arguments[index].type:
                    raise Invalid(
                        f"type mismatch for bb argument #{index} of successor #{number}",
                        prefix=False,
                    )


class RegionEdge:
    """A way into a region or, with `None`, out to the results of the operation that holds it.

    `values` go to the last of the region's arguments, or of the results, unless `inputs` says to
    which. The others, such as a loop's counter, get values that the operation makes itself.
    """

    def __init__(
        self,
        region: Region | None,
        values: Sequence[Value] = (),
        inputs: Sequence[Value] | None = None,
    ) -> None:
        self.region = region
        self.values = values
        self.inputs = inputs


def _into_any_region(op: Operation, known: Known) -> list[RegionEdge]:
    return [RegionEdge(region if region.entry is not None else None) for region in op.regions]


def _out_to_results(op: Operation, terminator: Operation, known: Known) -> list[RegionEdge]:
    if terminator.has_trait(RETURN_LIKE):
        return [RegionEdge(None, terminator.operands)]
    return [] if terminator.name in ("ub.unreachable", "llvm.unreachable") else [RegionEdge(None)]


class RegionBranchLike(Interface):
    """An operation that says which of its regions runs next, and with which values.

    `entries(op, known)` gives the `RegionEdge`s that `op` may take first, and
    `exits(op, terminator, known)` those that the last operation of a region may take. Both may
    call `known(operand)`, which gives a constant or `None`, to leave out edges. By default one
    region runs once, and the operands of its `RETURN_LIKE` terminator are the results.
    """

    def __init__(
        self,
        entries: Callable[[Operation, Known], Sequence[RegionEdge]] = _into_any_region,
        exits: Callable[[Operation, Operation, Known], Sequence[RegionEdge]] = _out_to_results,
    ) -> None:
        self._entries = entries
        self._exits = exits

    def entries(self, op: Operation, known: Known = nothing_known) -> Sequence[RegionEdge]:
        return self._entries(op, known)

    def exits(
        self, op: Operation, terminator: Operation, known: Known = nothing_known
    ) -> Sequence[RegionEdge]:
        return self._exits(op, terminator, known)


class LoopCounter:
    """An induction variable. It runs from `lower` up to, but not including, `upper`.

    A bound is a value, a number, or `None` where it is neither, such as the least of several.
    """

    def __init__(
        self,
        variable: Value,
        lower: Value | int | None,
        upper: Value | int | None,
        step: Value | int | None,
        *,
        is_unsigned: bool = False,
    ) -> None:
        self.variable = variable
        self.lower = lower
        self.upper = upper
        self.step = step
        self.is_unsigned = is_unsigned

    @property
    def trip_count(self) -> int | None:
        """How many values it takes, if the bounds are constants and the step is positive."""
        lower, upper, step = map(self._number, (self.lower, self.upper, self.step))
        if lower is None or upper is None or step is None or step <= 0:
            return None
        return max(0, -((lower - upper) // step))

    def _number(self, bound: Value | int | None) -> int | None:
        if bound is None or isinstance(bound, int):
            return bound
        constant = defined_constant(bound)
        if not isinstance(constant, IntegerAttr):
            return None
        size = 1 << value_width(bound)
        bits = constant.value % size
        return bits if self.is_unsigned or bits < size // 2 else bits - size


class CarriedValue:
    """A value that one iteration of a loop hands to the next.

    The body's `argument` is `initial` at first, and then what the last iteration `yielded`.
    `result` is what it is at the end. Those two are `None` where the loop has no such value.
    """

    def __init__(
        self, initial: Value, argument: Value, yielded: Value | None, result: Value | None
    ) -> None:
        self.initial = initial
        self.argument = argument
        self.yielded = yielded
        self.result = result


class LoopLike(Interface):
    """An operation whose regions may run many times.

    `counters(op)` gives its `LoopCounter`s, outermost first, and `carried(op)` its
    `CarriedValue`s. A loop that does not say has none.
    """

    _counters: Callable[[Operation], Sequence[LoopCounter]] | None = None
    _carried: Callable[[Operation], Sequence[CarriedValue]] | None = None

    def __init__(
        self,
        counters: Callable[[Operation], Sequence[LoopCounter]] | None = None,
        carried: Callable[[Operation], Sequence[CarriedValue]] | None = None,
    ) -> None:
        self._counters = counters
        self._carried = carried

    def counters(self, op: Operation) -> Sequence[LoopCounter]:
        return () if self._counters is None else self._counters(op)

    def carried(self, op: Operation) -> Sequence[CarriedValue]:
        return () if self._carried is None else self._carried(op)


def counted_loop(
    counters: Callable[[Operation], Sequence[LoopCounter]],
    initial: Callable[[Operation], Sequence[Value]],
) -> list[Interface]:
    """The interfaces of a loop like `scf.for`, whose one block runs any number of times.

    The `initial` values go to the block's last arguments. Its terminator's operands go to those
    of the next iteration, and at the end to the results.
    """

    def carried(op: Operation) -> list[CarriedValue]:
        body, values = op.regions[0].blocks[0], initial(op)
        arguments = body.arguments[len(body.arguments) - len(values) :]
        yielded = body.operations[-1].operands
        parts = zip(values, arguments, yielded, op.results, strict=True)
        return [CarriedValue(*each) for each in parts]

    def again_or_out(op: Operation, values: Sequence[Value]) -> list[RegionEdge]:
        return [RegionEdge(op.regions[0], values), RegionEdge(None, values)]

    flow = RegionBranchLike(
        lambda op, known: again_or_out(op, initial(op)),
        lambda op, terminator, known: again_or_out(op, terminator.operands),
    )
    return [LoopLike(counters, carried), flow]


class PartialSyntax(Interface):
    """An operation that is printed in generic form where its custom syntax would lose something.

    `covers` says whether the syntax will do. Of an operation without regions it may read only
    attributes and types.
    """

    def __init__(self, covers: Callable[[Operation], bool]) -> None:
        self.covers = covers


class NamesUsers(Interface):
    """An operation whose named result lends a name to its users: `name(op, user)`, or `""`."""

    def __init__(self, name: Callable[[Operation, Operation], str]) -> None:
        self.name = name


class ConditionallySpeculatable(Interface):
    """An operation that is safe to run early only where `is_speculatable` says so.

    The test need not look into its regions: `can_run_early` does that.
    """

    def __init__(self, is_speculatable: Callable[[Operation], bool]) -> None:
        self.is_speculatable = is_speculatable
