"""Reading the attributes and types of the `stablehlo` dialect."""

from __future__ import annotations

from typing import Any, Final

from ...attributes.base import Attribute, Type, quote
from ...attributes.builtin import ArrayAttr, SymbolRefAttr
from ...attributes.dense import DenseElementsAttr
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
    return entry.tables.parse_attribute(f"#stablehlo<{text}>", entry.index) if text else None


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
        mode = text_after(entry.attribute(), "stablehlo", "result_accuracy_mode")
        fields.append(f"mode = #stablehlo.result_accuracy_mode{mode}")
        return f"result_accuracy<{', '.join(fields)}>"
    return _mesh_text(entry, code)


def _mesh_text(entry: EntryReader, code: int) -> str:
    cursor = entry.cursor
    if code == _SUB_AXIS:
        return f"sub_axis_info({cursor.signed()}){cursor.signed()}"
    if code == _AXIS:
        text = f"name = {quote(entry.string())}"
        if cursor.flag():
            text += ", sub_axis_info = " + text_after(
                entry.attribute(), "stablehlo", "sub_axis_info"
            )
        return f"axis_ref<{text}>"
    if code == _MESH_AXIS:
        return f"mesh_axis<name = {quote(entry.string())}, size = {cursor.signed()}>"
    if code == _MESH:
        listed = expect(entry.attribute(), ArrayAttr).elements
        text = (
            f"axes=[{', '.join([text_after(each, 'stablehlo', 'mesh_axis') for each in listed])}]"
        )
        if cursor.flag():
            text += f", device_ids={expect(entry.attribute(), DenseElementsAttr)}"
        return f"mesh<{text}>"
    if code == _REPLICA_GROUPS:
        mesh, axes = entry.attribute(), entry.attributes()
        names = ["#stablehlo.axis_ref" + text_after(each, "stablehlo", "axis_ref") for each in axes]
        if not isinstance(mesh, SymbolRefAttr) and expect(mesh, DialectAttr).mnemonic != "mesh":
            raise ValueError("expected a mesh, or the name of one")
        return f"replica_group_mesh_axes<mesh = {mesh}, axes = [{', '.join(names)}]>"
    return ""


def text_after(attribute: Attribute, dialect: str, mnemonic: str) -> str:
    """The text of an attribute that must have this mnemonic, without that."""
    if not is_declared_as(f"#{dialect}.{mnemonic}", attribute):
        raise ValueError(f"expected a #{dialect}.{mnemonic}")
    return "".join(map(str, expect(attribute, DialectAttr).parts))[len(mnemonic) :]


def read_type(entry: EntryReader, code: int) -> Type | None:
    if code == 0:
        return expect(declaration_of("!stablehlo.token").get(), Type)
    if code == 1:
        return expect(declaration_of("!stablehlo.future").get(types=entry.types()), Type)
    return None
