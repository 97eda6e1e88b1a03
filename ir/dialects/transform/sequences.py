"""The operations that hold other transformations, and those that call them by name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ...attributes.builtin import ArrayAttr, IntegerAttr, SymbolRefAttr
from ...attributes.types import INDEX, FunctionType
from ...declare.definition import Directive
from ...errors import Invalid
from ..shared import entry_arguments, types_of, yielded
from .handles import kinds_agree

if TYPE_CHECKING:
    from ...attributes.base import Attribute, Type
    from ...core import Operation
    from ...declare.extension import DialectExtension
    from ...symbols import SymbolTable
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def _parse_bindings(parser: Parser, state: OpState, root: str, _: str, extra: str, __: str) -> None:
    uses = parser.operands()
    types: list[Type] = []
    if uses:
        parser.expect(":")
        types = parser.enclosed("(", parser.type, ")") if parser.at("(") else parser.types()
    if len(types) != len(uses):
        parser.fail("expected types to be provided for all operands")
    state.operands[root], state.operands[extra] = uses[:1], uses[1:]
    state.types[root], state.types[extra] = types[:1], types[1:]


def _print_bindings(printer: Printer, op: Operation, *_: str) -> None:
    if op.operands:
        types = printer.types(op.operands)
        printer.write(f"{printer.values(op.operands)} : ")
        printer.write(f"({types})" if op.operands[1:] else types)


def _verify_sequence(op: Operation) -> None:
    if op.operands and not op.operand_group("root"):
        raise Invalid("does not expect extra operands when used as top-level")
    arguments = types_of(entry_arguments(op))
    if not arguments:
        raise Invalid("expects the entry block to have at least one argument")
    if op.operands and op.operands[0].type is not arguments[0]:
        raise Invalid("expects the type of the block argument to match the type of the operand")
    _verify_yields(
        op, "expects the types of the terminator operands to match the types of the result"
    )


def _verify_yields(op: Operation, problem: str) -> None:
    if any(types_of(yielded(op, n)) != types_of(op.results) for n in range(len(op.regions))):
        raise Invalid(problem)


def _verify_alternatives(op: Operation) -> None:
    _verify_yields(
        op, "expects terminator operands to have the same type as results of the operation"
    )


def _all_agree(first: Sequence[Type], second: Sequence[Type]) -> bool:
    return len(first) == len(second) and all(map(kinds_agree, first, second))


def _verify_foreach(op: Operation) -> None:
    if len(op.operands) != len(entry_arguments(op)):
        raise Invalid("expects the same number of targets as the body has block arguments")
    if types_of(op.operands) != types_of(entry_arguments(op)):
        raise Invalid(
            "expects co-indexed targets and the body's block arguments to have the same "
            "op/value/param type"
        )
    if len(op.results) != len(yielded(op)):
        raise Invalid("expects the same number of results as the yield terminator has operands")
    _verify_yields(
        op, "expects co-indexed results and yield operands to have the same op/value/param type"
    )


def _type_of(sequence: Operation) -> FunctionType:
    return cast(FunctionType, sequence.get_attribute("function_type"))


def _verify_named(op: Operation) -> None:
    parent, entry = op.parent_op, op.regions[0].entry
    if parent is not None and parent.get_attribute("transform.with_named_sequence") is None:
        raise Invalid(
            "expects the parent symbol table to have the 'transform.with_named_sequence' attribute",
            notes=[(parent.location, "symbol table operation")],
            prefix=False,
        )
    if entry is None:
        return
    last, results = entry.last_op, _type_of(op).results
    if last is None or last.name != "transform.yield":
        raise Invalid("expected 'transform.yield' as terminator", prefix=False)
    if len(last.operands) != len(results):
        problem = "expected terminator to have as many operands as the parent op has results"
        raise Invalid(problem, op=last, prefix=False)
    for index, type in enumerate(types_of(last.operands)):
        if type is not results[index]:
            problem = (
                f"the type of the terminator operand #{index} must match the type of the "
                f"corresponding parent op result ('{type}' vs '{results[index]}')"
            )
            raise Invalid(problem, op=last, prefix=False)


def _signature(table: SymbolTable, symbol: Attribute, problem: str) -> FunctionType:
    found = table.lookup(cast(SymbolRefAttr, symbol))
    type = None if found is None else found.get_attribute("function_type")
    if not isinstance(type, FunctionType):
        raise Invalid(problem, prefix=problem.startswith("does"))
    return type


def _verify_include(op: Operation, table: SymbolTable) -> None:
    problem = "does not reference a named transform sequence"
    type = _signature(table, op.attributes["target"], problem)
    if len(type.inputs) != len(op.operands):
        raise Invalid("incorrect number of operands for callee", prefix=False)
    for index, found in enumerate(types_of(op.operands)):
        if found is not type.inputs[index]:
            raise Invalid(
                f"operand type mismatch: expected operand type '{type.inputs[index]}', "
                f"but provided '{found}' for operand number {index}"
            )
    if len(type.results) != len(op.results):
        raise Invalid("incorrect number of results for callee", prefix=False)
    for index, found in enumerate(types_of(op.results)):
        if not kinds_agree(found, type.results[index]):
            raise Invalid(
                f"type of result #{index} must implement the same transform dialect interface "
                "as the corresponding callee result"
            )


def _verify_collect(op: Operation, table: SymbolTable) -> None:
    matcher = op.attributes["matcher"]
    type = _signature(table, matcher, f"unresolved matcher symbol {matcher}")
    if not _all_agree(type.inputs, types_of(op.operands)):
        raise Invalid("expected the matcher to take one operation handle argument", prefix=False)
    if not _all_agree(type.results, types_of(op.results)):
        raise Invalid("expected the matcher to yield handles of the kinds of the results")


def _parse_pairs(parser: Parser, state: OpState, matchers: str, actions: str) -> None:
    def pair() -> tuple[str, str]:
        matcher = parser.symbol_name()
        parser.expect("->")
        return matcher, parser.symbol_name()

    pairs = parser.separated(pair)
    for side, name in enumerate((matchers, actions)):
        state.attributes[name] = ArrayAttr.get([SymbolRefAttr.get(each[side]) for each in pairs])


def _pairs(op: Operation) -> list[tuple[Attribute, Attribute]]:
    matchers, actions = [
        cast(ArrayAttr, op.attributes[x]).elements for x in ("matchers", "actions")
    ]
    if len(matchers) != len(actions):
        raise Invalid("expected the same number of matchers and actions")
    return list(zip(matchers, actions, strict=True))


def _print_pairs(printer: Printer, op: Operation, *_: str) -> None:
    for index, (matcher, action) in enumerate(_pairs(op)):
        printer.write(", " if index else "")
        printer.newline()
        printer.write(f"    {printer.attribute(matcher)} -> {printer.attribute(action)}")


def _verify_pairs(op: Operation) -> None:
    if not _pairs(op):
        raise Invalid("expected at least one match/action pair")


def _verify_matches(op: Operation, table: SymbolTable) -> None:
    for matcher, action in _pairs(op):
        first = _signature(table, matcher, f"unresolved matcher symbol {matcher}")
        second = _signature(table, action, f"unresolved action symbol {action}")
        for given, taken, what in (
            (types_of(op.operands), first.inputs, f"operands and the arguments of {matcher}"),
            (first.results, second.inputs, f"results of {matcher} and the arguments of {action}"),
            (second.results, types_of(op.results[1:]), f"results of {action} and the op's own"),
        ):
            if not _all_agree(given, taken):
                raise Invalid(f"mismatching number or kinds of the {what}", prefix=False)


def _match_names(op: Operation) -> list[str]:
    return ["updated_root", *["yielded"] * (len(op.results) - 1)]


def _parse_selected(parser: Parser, state: OpState, static: str, dynamic: str) -> None:
    if parser.at("%"):
        state.operands[dynamic] = [parser.operand()]
    else:
        state.attributes[static] = IntegerAttr.get(parser.integer(), INDEX)


def _print_selected(printer: Printer, op: Operation, static: str, dynamic: str) -> None:
    found = op.get_attribute(static)
    printer.write(str(found.value) if isinstance(found, IntegerAttr) else "")
    printer.write(printer.values(op.operand_group(dynamic)))


def extend(code: DialectExtension) -> None:
    code.directive("SequenceOpOperands", Directive(_parse_bindings, _print_bindings))
    code.directive("ForeachMatchSymbols", Directive(_parse_pairs, _print_pairs))
    code.directive("AlternativesOpSelectedRegion", Directive(_parse_selected, _print_selected))
    code.op("sequence", verify_regions=_verify_sequence)
    code.op("alternatives tune.alternatives", verify_regions=_verify_alternatives)
    code.op("foreach", verify_regions=_verify_foreach)
    code.op("named_sequence", like="func.func")
    code.op("named_sequence", verify=_verify_named)
    code.op("include", verify_symbols=_verify_include)
    code.op("collect_matching", verify_symbols=_verify_collect)
    code.op(
        "foreach_match",
        result_names=_match_names,
        verify_types=_verify_pairs,
        verify_symbols=_verify_matches,
    )
