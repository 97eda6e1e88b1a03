"""The syntax of LLVM's attributes, where their table has none."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from ...attributes.base import Attribute
from ...attributes.builtin import IntegerAttr, spell_integer
from ...attributes.dialect import DialectAttr
from ...attributes.types import IntegerType
from ...declare.constraints import DICTIONARY_ARRAY_ATTR
from ...declare.parameters import ATTRIBUTE, INTEGER, Parameter, array_of, declared
from .extension import CODE

if TYPE_CHECKING:
    from ...declare.parametric import Values
    from ...text.parser import Parser
    from ...text.printer import Printer


@cache
def keyword_attribute(mnemonic: str, word: str) -> DialectAttr | None:
    """`#llvm.mnemonic<word>`, if the word is a case of that enum."""
    made = DialectAttr.get("llvm", f"{mnemonic}<{word}>")
    return made if made.parameters else None


def parse_keyword(parser: Parser, mnemonic: str, default: str) -> Attribute:
    """Read the bare keyword of an enum attribute, if one comes next."""

    def read() -> DialectAttr | None:
        word = parser.optional_keyword()
        return keyword_attribute(mnemonic, word) if word else None

    found = (None if parser.at("@") else parser.attempt(read)) or keyword_attribute(
        mnemonic, default
    )
    assert found is not None
    return found


@cache
def keyword_of(attribute: Attribute | None) -> str:
    values = attribute.parameters.values() if isinstance(attribute, DialectAttr) else ()
    return "".join(values)


def _dwarf(prefix: str, what: str) -> Parameter:
    """One of DWARF's constants, by its name."""

    def convert(word: str) -> str:
        if not word.startswith(prefix) or not word.isidentifier():
            raise ValueError(f"invalid debug info {what} name: {word}")
        return word

    return Parameter(
        f"a name that starts with {prefix}",
        lambda value: isinstance(value, str),
        lambda parser: convert(parser.keyword()),
        lambda printer, word: str(word),
        convert=convert,
    )


_OPCODE = _dwarf("DW_OP_", "operation encoding")


def _parse_step(parser: Parser) -> tuple[str | int, ...]:
    def argument() -> str | int:
        return parser.optional_keyword() or parser.integer() % (1 << 64)

    opcode = _OPCODE.parse(parser)
    return (opcode, *(parser.enclosed("(", argument, ")") if parser.at("(") else ()))


def _spell_step(printer: Printer, step: tuple[str | int, ...]) -> str:
    return f"{step[0]}({', '.join(map(str, step[1:]))})" if step[1:] else str(step[0])


_STEP = Parameter(
    "an opcode and its arguments, as a tuple",
    lambda step: isinstance(step, tuple) and len(step) > 0 and _OPCODE.accepts(step[0]),
    _parse_step,
    _spell_step,
)


def _braced(inner: Parameter) -> Parameter:
    def parse(parser: Parser) -> Any:
        parser.expect("{")
        found = inner.parse(parser)
        parser.expect("}")
        return found

    def spell(printer: Printer, value: Any) -> str:
        return "{" + inner.spell(printer, value) + "}"

    return Parameter(inner.summary, inner.accepts, parse, spell, convert=inner.convert)


def _parse_range(parser: Parser) -> Values:
    parser.expect("<")
    start, type = parser.position(), parser.type()
    if not isinstance(type, IntegerType):
        parser.fail("invalid kind of type specified", start)
    wide, bounds = IntegerType.get(type.width + 1), []
    for _ in range(2):
        parser.expect(",")
        start, bound = parser.position(), parser.attribute(wide)
        if not isinstance(bound, IntegerAttr):
            parser.fail("expected integer value", start)
        bounds.append(bound.value)
    parser.expect(">")
    lower, upper = [signed(each, type.width) for each in bounds]
    return {"lower": lower, "upper": upper, "width": type.width}


def signed(value: int, width: int) -> int:
    half = (1 << width) >> 1
    return (value + half) % (1 << width) - half


def _print_range(printer: Printer, values: Values) -> None:
    width = values["width"]
    bounds = [signed(values[name], width) for name in ("lower", "upper")]
    lower, upper = [spell_integer(each, IntegerType.get(width + 1)) for each in bounds]
    printer.write(f"<i{width}, {lower}, {upper}>")


_BOUND = Parameter("an integer", INTEGER.accepts, INTEGER.parse, INTEGER.spell)

CODE.attribute(
    "constant_range",
    parameters={"lower": _BOUND, "upper": _BOUND, "width": INTEGER},
    parse=_parse_range,
    print=_print_range,
)
CODE.attribute("di_expression", parameters={"operations": array_of(_STEP).optional()})
CODE.parameter("LLVM_DITagParameter", _dwarf("DW_TAG_", "tag"))
CODE.parameter("LLVM_DIEncodingParameter", _dwarf("DW_ATE_", "encoding"))
CODE.parameter("LLVM_DILanguageParameter", _dwarf("DW_LANG_", "language"))
CODE.parameter("LLVM_DICallingConventionParameter", _dwarf("DW_CC_", "calling convention"))
CODE.parameter("LLVM_TBAAMemberAttrArray", _braced(array_of(declared("#llvm.tbaa_member"))))
for _name in ("DINodeAttr", "DIScopeAttr", "DITypeAttr", "DIVariableAttr", "TBAANodeAttr"):
    CODE.parameter(_name, ATTRIBUTE)
# Nearly every function has new values for this, and code tests them faster than a table's terms.
CODE.predicate("DictArrayAttr", DICTIONARY_ARRAY_ATTR.accepts)
