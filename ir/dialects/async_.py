"""The `async` dialect: what its table leaves to code."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Final, cast

from ..attributes.dialect import DialectType, is_declared_as
from ..attributes.types import FunctionType
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from ..errors import Invalid
from .func import verify_call
from .shared import entry_arguments, parse_arrow_types, plain_type, types_of, yielded

if TYPE_CHECKING:
    from ..attributes.base import Type
    from ..core import Operation
    from ..text.op_state import Argument, OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("async")

_TOKEN: Final = plain_type("async", "token")


def _payloads(types: Sequence[Type]) -> list[Type]:
    """What the `!async.value`s among some types hold."""
    return [cast(DialectType, x).value_type for x in types if is_declared_as("!async.value", x)]


def _parse_awaited(parser: Parser, state: OpState, operand: str, result: str) -> None:
    state.types[operand] = [parser.type()]
    state.types[result] = _payloads(state.types[operand])


def _print_awaited(printer: Printer, op: Operation, operand: str, result: str) -> None:
    printer.write(printer.types(op.operands))


def _verify_await(op: Operation) -> None:
    payloads, results = _payloads(types_of(op.operands)), types_of(op.results)
    if results and not payloads:
        raise Invalid("awaiting on a token must have empty result")
    if results != payloads:
        found = results[0] if results else "none"
        raise Invalid(f"result type '{found}' does not match async value type '{payloads[0]}'")


def _parse_execute(parser: Parser, state: OpState) -> None:
    state.operands["dependencies"] = parser.operands("[", "]") if parser.at("[") else []
    uses = state.operands["bodyOperands"] = []
    types = state.types["bodyOperands"] = []

    def item() -> Argument:
        uses.append(parser.operand())
        parser.expect("as")
        start, argument = parser.position(), parser.argument(typed=True)
        types.append(cast("Type", argument.type))
        if not _payloads(types[-1:]):
            parser.fail(f"expected async value type, but got '{types[-1]}'", start)
        argument.type = _payloads(types[-1:])[0]
        return argument

    arguments = parser.enclosed("(", item, ")") if parser.at("(") else []
    state.types["bodyResults"] = parse_arrow_types(parser)
    parser.attr_dict(state, keyword=True)
    parser.region(state, "bodyRegion", arguments)


def _print_execute(printer: Printer, op: Operation) -> None:
    awaited = op.operand_group("dependencies")
    items = [
        f"{printer.value(value)} as {printer.value(argument)}: {printer.type(value.type)}"
        for value, argument in zip(op.operands[len(awaited) :], entry_arguments(op), strict=True)
    ]
    printer.write(f" [{printer.values(awaited)}]" if awaited else "")
    printer.write(f" ({', '.join(items)})" if items else "")
    printer.write(" -> " + printer.result_types(op.results[1:]) if op.results[1:] else "")
    printer.write(printer.attr_dict(op, keyword=True) + " ")
    printer.region(op.regions[0], entry_arguments=False)


def _verify_execute(op: Operation) -> None:
    if _payloads(types_of(op.operand_group("bodyOperands"))) != types_of(entry_arguments(op)):
        raise Invalid(
            "async body region argument types do not match the execute operation arguments types"
        )
    if _payloads(types_of(op.results)) != types_of(yielded(op)):
        raise Invalid("yields types that do not match its async value results")


def _results_of(function: Operation) -> Sequence[Type]:
    return cast(FunctionType, function.get_attribute("function_type")).results


def _verify_function(op: Operation) -> None:
    results = _results_of(op)
    if not results:
        raise Invalid("result is expected to be at least of size 1, but got 0")
    for index, type in enumerate(results):
        if type is not _TOKEN and not _payloads([type]):
            raise Invalid(
                f"result type must be async value type or async token type, but got '{type}'"
            )
        if type is _TOKEN and index:
            raise Invalid(
                " results' (optional) async token type is expected to appear as the 1st "
                f"return value, but got {index + 1}"
            )


def _verify_return(op: Operation) -> None:
    if _payloads(_results_of(cast("Operation", op.parent_op))) != types_of(op.operands):
        raise Invalid("operand types do not match the types returned from the parent FuncOp")


CODE.type("value", syntax="`<` $valueType `>`")
CODE.directive("AwaitResultType", Directive(_parse_awaited, _print_awaited))
CODE.op("await", verify_types=_verify_await)
CODE.op("execute", parse=_parse_execute, print=_print_execute, verify_regions=_verify_execute)
CODE.op("func", like="func.func")
CODE.op("func", verify_types=_verify_function)
CODE.op("return", verify=_verify_return)
CODE.op("call", verify_symbols=partial(verify_call, kind="async.func", noun="async function"))
