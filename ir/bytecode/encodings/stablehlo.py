"""Reading the attributes and types of the `stablehlo` dialect."""

from __future__ import annotations

from typing import Any, Final

from ...attributes.base import Attribute, Type
from ...attributes.dialect import DialectAttr, declaration_of, is_declared_as
from ...attributes.types import F64, spell_size
from ..entries import EntryReader, expect

_CASES: Final = {
    "comparison_direction": ["EQ", "NE", "GE", "GT", "LE", "LT"],
    "comparison_type": ["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"],
    "fft_type": ["FFT", "IFFT", "RFFT", "IRFFT"],
    "precision": ["DEFAULT", "HIGH", "HIGHEST"],
    "rng_algorithm": ["DEFAULT", "THREE_FRY", "PHILOX"],
    "rng_distribution": ["", "UNIFORM", "NORMAL"],
    "transpose": ["TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"],
}
_KEYWORDS: Final = {
    2: "comparison_direction",
    3: "comparison_type",
    6: "fft_type",
    8: "precision",
    9: "rng_algorithm",
    10: "rng_distribution",
    12: "transpose",
}
# Each has a letter for each parameter, in the order of its declaration: a number, a list of
# numbers, a type or a flag.
_RECORDS: Final = {
    1: ("channel_handle", "nn"),
    4: ("conv", "nnlnnlnnl"),
    5: ("dot", "llll"),
    7: ("gather", "llllln"),
    11: ("scatter", "llllln"),
    14: ("output_operand_alias", "lnl"),
    15: ("dot_algorithm", "tttnnnf"),
}
_BOUNDS: Final = 13
_ACCURACY_MODE: Final = 16
_ACCURACY: Final = 17
_REPLICA_GROUPS: Final = 18
_SUB_AXIS: Final = 19
_AXIS: Final = 20
_MESH_AXIS: Final = 21
_MESH: Final = 22


def read_keyword(entry: EntryReader, dialect: str, mnemonic: str) -> Attribute:
    word = entry.word(_CASES[mnemonic], dialect)
    return expect(declaration_of(f"#{dialect}.{mnemonic}").get(value=word), Attribute)


def read_attribute(entry: EntryReader, code: int) -> Attribute | None:
    if code in _KEYWORDS:
        return read_keyword(entry, "stablehlo", _KEYWORDS[code])
    if code in _RECORDS:
        mnemonic, letters = _RECORDS[code]
        declaration = declaration_of("#stablehlo." + mnemonic)
        fields = [_field(entry, letter) for letter in letters]
        values = dict(zip(declaration.parameters, fields, strict=True))
        return expect(declaration.get(**values), Attribute)
    text = _text(entry, code)
    return entry.tables.parse_attribute("#stablehlo." + text, entry.index) if text else None


def _field(entry: EntryReader, letter: str) -> Any:
    if letter == "t":
        return entry.type()
    if letter == "l":
        return entry.cursor.signed_numbers()
    return entry.cursor.signed() if letter == "n" else entry.cursor.flag()


def _text(entry: EntryReader, code: int) -> str:
    """Of an attribute that we keep as text, as StableHLO prints it."""
    cursor = entry.cursor
    if code == _BOUNDS:
        return f"bounds<{', '.join(map(spell_size, cursor.signed_numbers()))}>"
    if code == _ACCURACY_MODE:
        word = entry.word(["DEFAULT", "HIGHEST", "TOLERANCE"], "stablehlo")
        return f"result_accuracy_mode<{word}>"
    if code == _ACCURACY:
        tolerances = {name: cursor.fixed_width(64) for name in ("atol", "rtol")}
        fields = [f"{name} = {F64.format.spell(x)}" for name, x in tolerances.items() if x]
        ulps = cursor.signed()
        fields += [f"ulps = {ulps}"] if ulps else []
        mode = _nested(entry.attribute(), "result_accuracy_mode")
        return f"result_accuracy<{', '.join([*fields, f'mode = {mode}'])}>"
    if code == _SUB_AXIS:
        return f"sub_axis_info<pre_size = {cursor.signed()}, size = {cursor.signed()}>"
    return ""


def _nested(attribute: Attribute, mnemonic: str) -> DialectAttr:
    if not is_declared_as("#stablehlo." + mnemonic, attribute):
        raise ValueError(f"expected a #stablehlo.{mnemonic}")
    return expect(attribute, DialectAttr)


def read_type(entry: EntryReader, code: int) -> Type | None:
    if code == 0:
        return expect(declaration_of("!stablehlo.token").get(), Type)
    if code == 1:
        return expect(declaration_of("!stablehlo.future").get(types=entry.types()), Type)
    return None
