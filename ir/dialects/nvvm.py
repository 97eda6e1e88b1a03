"""The `nvvm` dialect: the syntax of `mma.sync`, which its table lacks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..attributes.dialect import DialectAttr
from ..declare.extension import DialectExtension
from ..interfaces import PartialSyntax

if TYPE_CHECKING:
    from ..attributes.base import Attribute, Type
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("nvvm")

# What the type of a multiplicand's registers says of its elements. Integers say nothing.
_ELEMENTS = {"f64": "f64", "f32": "tf32", "f16": "f16", "vector<2xf16>": "f16"}


def _implied(type: Type) -> Attribute | None:
    word = _ELEMENTS.get(str(type))
    return None if word is None else DialectAttr.get("nvvm", f"mma_type<{word}>")


def _parse_mma(parser: Parser, state: OpState) -> None:
    for letter in "ABC":
        parser.expect(letter)
        state.operands[f"operand{letter}"] = parser.operands("[", "]")
    parser.attr_dict(state)
    parser.expect(":")
    start, type = parser.position(), parser.function_type()
    if len(type.inputs) != 3:
        problem = f"expected one type for each operand segment but got {len(type.inputs)} types"
        parser.fail(problem, start)
    for letter, each in zip("ABC", type.inputs, strict=True):
        state.types[f"operand{letter}"] = [each] * len(state.operands[f"operand{letter}"])
        name = f"multiplicand{letter}PtxType"
        if letter != "C" and name not in state.attributes:
            implied = _implied(each)
            if implied is None:
                raise ValueError(
                    f"attribute {name} is not provided explicitly and cannot be inferred"
                )
            state.attributes[name] = implied
    state.types["res"] = list(type.results)


def _print_mma(printer: Printer, op: Operation) -> None:
    groups = {letter: op.operand_group(f"operand{letter}") for letter in "ABC"}
    implied = [
        name
        for letter in "AB"
        if op.get_attribute(name := f"multiplicand{letter}PtxType")
        is _implied(groups[letter][0].type)
    ]
    for letter, values in groups.items():
        printer.write(f" {letter}[{printer.values(values)}] ")
    printer.write(printer.attr_dict(op, implied))
    printer.write(" : " + printer.function_type([x[0] for x in groups.values()], op.results))


def _has_one_type_each(op: Operation) -> bool:
    return all(len({x.type for x in op.operand_group(f"operand{each}")}) == 1 for each in "ABC")


CODE.op("mma.sync", parse=_parse_mma, print=_print_mma, traits=[PartialSyntax(_has_one_type_each)])
