"""Reading and writing the `llvm` dialect's debug information and loop annotations.

These form large graphs with `distinct` nodes. As text, an entry would repeat all that it reaches.
"""

from __future__ import annotations

from functools import cache
from typing import Any, Final

from ...attributes.base import Attribute, Type
from ...attributes.builtin import StringAttr
from ...attributes.dialect import DialectAttr, declaration_of, is_declared_as, parameters_of
from ...declare.parameters import Parameter
from ..entries import EntryReader, EntryWriter, expect
from . import dwarf

_STEP: Final = 4
_EXPRESSION: Final = 5
# By code: the mnemonic, and the parameters in the order of the file. A parameter is an attribute
# that may be absent, unless its form follows a colon.
_LAYOUTS: Final = {
    0: "di_basic_type tag:tag name:string sizeInBits:number encoding:encoding",
    1: "di_compile_unit id:required sourceLanguage:language file:required producer"
    " isOptimized:flag emissionKind:enum nameTableKind:enum",
    2: "di_composite_type recId isRecSelf:flag tag:tag name file line:number scope baseType"
    " flags:enum sizeInBits:number alignInBits:number dataLocation rank allocated associated"
    " elements:list",
    3: "di_derived_type tag:tag name baseType sizeInBits:number alignInBits:number"
    " offsetInBits:number dwarfAddressSpace:optional_number extraData",
    6: "di_file name:string directory:string",
    7: "di_global_variable scope name linkageName file:required line:number type:required"
    " isLocalToUnit:flag isDefined:flag alignInBits:number",
    8: "di_global_variable_expression var:required expr",
    9: "di_imported_entity tag:tag scope:required entity:required file line:number name"
    " elements:list",
    10: "di_label scope:required name file line:number",
    11: "di_lexical_block scope:required file line:number column:number",
    12: "di_lexical_block_file scope:required file discriminator:number",
    13: "di_local_variable scope:required name file line:number arg:number alignInBits:number type"
    " flags:enum",
    14: "di_namespace name scope exportSymbols:flag",
    15: "di_subprogram recId isRecSelf:flag id compileUnit scope name linkageName file line:number"
    " scopeLine:number subprogramFlags:enum type retainedNodes:list annotations:list",
    16: "di_subrange count lowerBound upperBound stride",
    17: "di_subroutine_type callingConvention:convention types:list",
    18: "loop_annotation disableNonforced vectorize interleave unroll unrollAndJam licm distribute"
    " pipeline peeled unswitch mustProgress isVectorized startLoc endLoc parallelAccesses:list",
}
_CODES: Final = {layout.partition(" ")[0]: code for code, layout in _LAYOUTS.items()}
_CONSTANTS: Final = {
    "tag": dwarf.TAGS,
    "encoding": dwarf.ENCODINGS,
    "language": dwarf.LANGUAGES,
    "convention": dwarf.CALLING_CONVENTIONS,
}


class _Layout:
    def __init__(self, code: int) -> None:
        mnemonic, *words = _LAYOUTS[code].split()
        self.declaration = declaration_of("#llvm." + mnemonic)
        kinds = self.declaration.kinds()
        pairs = [word.partition(":") for word in words]
        self.fields = [(name, form, kinds.pop(name)) for name, _, form in pairs]
        self.left_out = list(kinds)


@cache
def _layout(code: int) -> _Layout:
    return _Layout(code)


def read_type(entry: EntryReader, code: int) -> Type | None:
    return None


def read_attribute(entry: EntryReader, code: int) -> Attribute | None:
    if code == _STEP or code == _EXPRESSION:
        steps = [_read_step(entry)] if code == _STEP else _read_steps(entry)
        return expect(declaration_of("#llvm.di_expression").get(operations=steps), Attribute)
    if code not in _LAYOUTS:
        return None
    layout = _layout(code)
    values = {name: _read_field(entry, form, kind) for name, form, kind in layout.fields}
    return expect(layout.declaration.get(**values), Attribute)


def _read_step(entry: EntryReader) -> tuple[str | int, ...]:
    """A step has no text of its own, so its entry becomes an expression of one step."""
    cursor = entry.cursor
    step: list[str | int] = [_constant(entry, dwarf.OPERATIONS, cursor.number())]
    for index, argument in enumerate(cursor.numbers() if cursor.flag() else []):
        is_encoding = index > 0 and step[0] == "DW_OP_LLVM_convert"
        step.append(dwarf.ENCODINGS.names.get(argument, argument) if is_encoding else argument)
    return tuple(step)


def _read_steps(entry: EntryReader) -> list[tuple[str | int, ...]]:
    steps: list[Any] = []
    for each in _read_list(entry):
        is_step = is_declared_as("#llvm.di_expression", each)
        found: Any = parameters_of(expect(each, DialectAttr))["operations"] if is_step else ()
        if len(found) != 1:
            raise ValueError("expected one step of a DWARF expression")
        steps.append(found[0])
    return steps


def _read_list(entry: EntryReader) -> list[Any]:
    count = entry.cursor.count() if entry.cursor.flag() else 0
    return [entry.optional_attribute() for _ in range(count)]


def _constant(entry: EntryReader, constants: dwarf.Constants, number: int) -> str:
    if number not in constants.names:
        entry.unknown("llvm", "a DWARF constant", number)
    return constants.names[number]


def _read_field(entry: EntryReader, form: str, kind: Parameter) -> Any:
    """`None` stands for the default."""
    cursor = entry.cursor
    if not form:
        return entry.optional_attribute()
    if form == "required":
        return entry.attribute()
    if form == "flag":
        return cursor.flag()
    if form == "string":
        return StringAttr.get(entry.string())
    if form == "list":
        return _read_list(entry)
    number = cursor.number()
    if form == "optional_number":
        return number >> 1 if number & 1 else None
    if form == "number":
        return number
    if not number and kind.is_optional:
        return None
    if kind.keywords is None:
        return _constant(entry, _CONSTANTS[form], number)
    if not kind.keywords.holds(number):
        entry.unknown("llvm", f"a case of {kind.keywords.name}", number)
    return kind.keywords.spell(number)


def write_attribute(out: EntryWriter, attribute: DialectAttr) -> bool:
    """Return `False`, and write nothing, if no encoding holds all of it."""
    code = _CODES.get(attribute.mnemonic)
    values = {} if code is None else parameters_of(attribute)
    if code is None or not values:
        return False
    layout = _layout(code)
    if any(values[name] is not None for name in layout.left_out):
        return False
    if not all(_fits(form, values[name]) for name, form, _ in layout.fields):
        return False
    out.number(code)
    for name, form, kind in layout.fields:
        _write_field(out, form, kind, values[name])
    return True


def _fits(form: str, value: Any) -> bool:
    if form in _CONSTANTS:
        return value is None or value in _CONSTANTS[form].numbers
    return value is not None or (form != "required" and form != "string")


def _write_field(out: EntryWriter, form: str, kind: Parameter, value: Any) -> None:
    if not form:
        out.optional_attribute(value)
    elif form == "required":
        out.attribute(value)
    elif form == "flag":
        out.flag(bool(value))
    elif form == "string":
        out.string(value.value)
    elif form == "list":
        out.flag(bool(value))
        if value:
            out.number(len(value))
            for each in value:
                out.optional_attribute(each)
    elif form == "optional_number":
        out.number(0 if value is None else value << 1 | 1)
    elif form == "number" or value is None:
        out.number(value or 0)
    elif kind.keywords is None:
        out.number(_CONSTANTS[form].numbers[value])
    else:
        out.number(kind.keywords.value(value))
