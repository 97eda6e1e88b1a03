"""What stands in the parentheses of a clause."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat
from typing import TYPE_CHECKING, Final, cast

from ...attributes.base import Attribute
from ...attributes.builtin import UNIT, ArrayAttr, IntegerAttr
from ...attributes.dialect import DialectAttr, declaration_of
from ...declare.definition import Directive
from ...errors import Invalid
from ..shapes import elements, number

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer

# By the name of an attribute, the enum that its bare word belongs to.
_ENUMS: Final = {
    "bind_kind": "bindkind",
    "cancel_directive": "cancellationconstructtype",
    "depend_kinds": "clause_task_depend",
    "grainsize_mod": "grainsizetype",
    "memory_order": "memoryorderkind",
    "num_tasks_mod": "numtaskstype",
    "order": "orderkind",
    "order_mod": "order_mod",
    "proc_bind_kind": "procbindkind",
    "reduction_mod": "reduction_modifier",
    "schedule_kind": "schedulekind",
    "schedule_mod": "sched_mod",
}
_HINTS: Final = {"uncontended": 1, "contended": 2, "nonspeculative": 4, "speculative": 8}
# One item of each list. `%x` is an operand, `:x` its type and `#x` an element of an attribute.
_LISTS: Final = {
    "AllocateAndAllocator": "%allocator_vars : :allocator_vars -> %allocate_vars : :allocate_vars",
    "AlignedClause": "%aligned_vars : :aligned_vars -> #alignments",
    "Copyprivate": "%copyprivate_vars -> #copyprivate_syms : :copyprivate_vars",
    "DependVarList": "#depend_kinds -> %depend_vars : :depend_vars",
    "LinearClause": "%linear_vars = %linear_step_vars : :linear_vars",
}


def read_word(parser: Parser, name: str) -> Attribute:
    start, word = parser.position(), parser.keyword()
    try:
        return cast(Attribute, declaration_of(f"#omp.{_ENUMS[name]}").get(value=word))
    except ValueError:
        parser.fail(f"invalid clause value: '{word}'", start)


def word_of(op: Operation, name: str) -> str:
    found = op.get_attribute(name)
    return str(found.value) if isinstance(found, DialectAttr) else ""


class _List:
    def __init__(self, item: str) -> None:
        self._tokens = [(x[0], x[1:]) if x[-1].isalpha() else ("", x) for x in item.split()]

    def parse(self, parser: Parser, state: OpState, *_: str) -> None:
        arrays: dict[str, list[Attribute]] = {}

        def item() -> None:
            for sigil, name in self._tokens:
                if sigil == "%":
                    state.operands.setdefault(name, []).append(parser.operand())
                elif sigil == ":":
                    state.types.setdefault(name, []).append(parser.type())
                elif sigil == "#":
                    value = read_word(parser, name) if name in _ENUMS else parser.attribute()
                    arrays.setdefault(name, []).append(value)
                else:
                    parser.expect(name)

        parser.separated(item)
        state.attributes.update({name: ArrayAttr.get(each) for name, each in arrays.items()})

    def print(self, printer: Printer, op: Operation, *_: str) -> None:
        columns: list[Iterable[str]] = []
        for sigil, name in self._tokens:
            if sigil == "#" and name in _ENUMS:
                columns.append([cast(DialectAttr, each).value for each in elements(op, name)])
            elif sigil == "#":
                columns.append(map(printer.attribute, elements(op, name)))
            elif sigil:
                values = op.operand_group(name)
                columns.append(
                    [printer.value(x) if sigil == "%" else printer.type(x.type) for x in values]
                )
            else:
                columns.append(repeat(name))
        printer.write(", ".join(map(" ".join, zip(*columns, strict=False))))

    def verify(self, op: Operation) -> None:
        counts = {
            name: len(elements(op, name) if sigil == "#" else op.operand_group(name))
            for sigil, name in self._tokens
            if sigil
        }
        if len(set(counts.values())) > 1:
            raise Invalid(f"expected equal sizes for {' and '.join(counts)}")


def _parse_word(parser: Parser, state: OpState, name: str) -> None:
    state.attributes[name] = read_word(parser, name)


def _print_word(printer: Printer, op: Operation, name: str) -> None:
    printer.write(word_of(op, name))


def _parse_order(parser: Parser, state: OpState, order: str, modifier: str) -> None:
    if not parser.at("concurrent"):
        _parse_word(parser, state, modifier)
        parser.expect(":")
    _parse_word(parser, state, order)


def _print_order(printer: Printer, op: Operation, order: str, modifier: str) -> None:
    printer.write(":".join(filter(None, (word_of(op, modifier), word_of(op, order)))))


def _parse_value(parser: Parser, state: OpState, name: str) -> None:
    state.operands[name] = [parser.operand()]
    parser.expect(":")
    state.types[name] = [parser.type()]


def _parse_schedule(
    parser: Parser, state: OpState, kind: str, modifier: str, simd: str, chunk: str, _: str
) -> None:
    _parse_word(parser, state, kind)
    if parser.accept("="):
        _parse_value(parser, state, chunk)
    if parser.accept(","):
        if parser.at("simd"):
            state.attributes[modifier] = declaration_of("#omp.sched_mod").get(value="none")
        else:
            _parse_word(parser, state, modifier)
            if not parser.accept(","):
                return
        parser.expect("simd")
        state.attributes[simd] = UNIT


def _print_schedule(
    printer: Printer, op: Operation, kind: str, modifier: str, simd: str, chunk: str, _: str
) -> None:
    sizes = [f" = {printer.value(x)} : {printer.type(x.type)}" for x in op.operand_group(chunk)]
    items = [word_of(op, kind) + "".join(sizes), word_of(op, modifier)]
    printer.write(", ".join(filter(None, [*items, "simd" if op.get_attribute(simd) else ""])))


def _parse_amount(parser: Parser, state: OpState, modifier: str, name: str, _: str) -> None:
    if not parser.at("%"):
        _parse_word(parser, state, modifier)
        parser.expect(",")
    _parse_value(parser, state, name)


def _print_amount(printer: Printer, op: Operation, modifier: str, name: str, _: str) -> None:
    items = [f"{printer.value(x)}: {printer.type(x.type)}" for x in op.operand_group(name)]
    printer.write(", ".join(filter(None, [word_of(op, modifier), *items])))


def _parse_hint(parser: Parser, state: OpState, name: str) -> None:
    def bit() -> int:
        start, word = parser.position(), parser.keyword()
        return _HINTS.get(word) or parser.fail(f"{word} is not a valid hint", start)

    bits = [] if parser.accept("none") else parser.separated(bit)
    state.attributes[name] = IntegerAttr.get(sum(set(bits)))


def _print_hint(printer: Printer, op: Operation, name: str) -> None:
    printer.write(", ".join([x for x, bit in _HINTS.items() if number(op, name) & bit]) or "none")


def extend(code: DialectExtension) -> None:
    lists = {name: _List(item) for name, item in _LISTS.items()}
    for name, each in lists.items():
        code.directive(name, Directive(each.parse, each.print))
    for name, users in (
        (
            "AllocateAndAllocator",
            "distribute parallel sections single task taskgroup taskloop teams wsloop",
        ),
        ("AlignedClause", "simd"),
        ("Copyprivate", "single"),
        ("DependVarList", "task taskwait target_enter_data target_exit_data target_update"),
        ("LinearClause", "simd wsloop"),
    ):
        code.op(users, verify_types=lists[name].verify)
    code.directive("ClauseAttr", Directive(_parse_word, _print_word))
    code.directive("OrderClause", Directive(_parse_order, _print_order))
    code.directive("ScheduleClause", Directive(_parse_schedule, _print_schedule))
    code.directive("GrainsizeClause", Directive(_parse_amount, _print_amount))
    code.directive("NumTasksClause", Directive(_parse_amount, _print_amount))
    code.directive("SynchronizationHint", Directive(_parse_hint, _print_hint))
