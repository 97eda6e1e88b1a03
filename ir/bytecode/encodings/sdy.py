"""Reading the attributes of the `sdy` dialect, which we keep as the text that Shardy prints."""

from __future__ import annotations

from typing import Final

from ...attributes.base import Attribute, Type, quote
from ...attributes.builtin import StringAttr, SymbolRefAttr
from ..entries import EntryReader, expect
from .stablehlo import text_after

_MNEMONICS: Final = """
    manual_axes mesh_axis mesh sub_axis_info axis_ref dimension_sharding sharding sharding_per_value
    dim_mapping tensor_mapping op_sharding_rule axis_ref_list list_of_axis_ref_lists
    all_to_all_param all_to_all_param_list sharding sharding_per_value
""".split()
_WITH_UNREDUCED_AXES: Final = 15
# Those that are only a list: its opening, the mnemonic of its items, and its closing.
_LISTS: Final = {
    "sharding_per_value": ("<[", "sharding", "]>"),
    "tensor_mapping": ("[", "dim_mapping", "]"),
    "axis_ref_list": ("{", "axis_ref", "}"),
    "list_of_axis_ref_lists": ("[", "axis_ref_list", "]"),
    "all_to_all_param_list": ("[", "all_to_all_param", "]"),
}
_FACTOR_NAMES: Final = "ijklmnopqrstuvwxyz"


def read_type(entry: EntryReader, code: int) -> Type | None:
    return None


def read_attribute(entry: EntryReader, code: int) -> Attribute | None:
    if code >= len(_MNEMONICS):
        return None
    mnemonic = _MNEMONICS[code]
    text = _sharding(entry, code) if mnemonic == "sharding" else _text(entry, mnemonic)
    return entry.tables.parse_attribute(f"#sdy<{mnemonic}{text}>", entry.index)


def _items(entry: EntryReader, mnemonic: str) -> list[str]:
    return [text_after(each, "sdy", mnemonic).strip() for each in entry.attributes()]


def _listed(entry: EntryReader, mnemonic: str) -> str:
    return ", ".join(_items(entry, mnemonic))


def _text(entry: EntryReader, mnemonic: str) -> str:
    """What follows the mnemonic."""
    cursor = entry.cursor
    if mnemonic in _LISTS:
        opening, item, closing = _LISTS[mnemonic]
        return opening + _listed(entry, item) + closing
    if mnemonic == "manual_axes":
        return f"{{{', '.join([quote(expect(x, StringAttr).value) for x in entry.attributes()])}}}"
    if mnemonic == "mesh_axis":
        return f"{quote(entry.string())}={cursor.signed()}"
    if mnemonic == "mesh":
        axes, devices = _listed(entry, "mesh_axis"), cursor.signed_numbers()
        return f"<[{axes}], device_ids={devices}>" if devices else f"<[{axes}]>"
    if mnemonic == "sub_axis_info":
        return f"({cursor.signed()}){cursor.signed()}"
    if mnemonic == "axis_ref":
        name, part = quote(entry.string()), entry.optional_attribute()
        return name if part is None else f"{name}:{text_after(part, 'sdy', 'sub_axis_info')}"
    if mnemonic == "dimension_sharding":
        names = _items(entry, "axis_ref") + ([] if cursor.flag() else ["?"])
        priority = cursor.number()
        return f"{{{', '.join(names)}}}" + (f"p{priority >> 1}" if priority & 1 else "")
    if mnemonic == "dim_mapping":
        return " " + "".join(map(_factor, cursor.signed_numbers()))
    if mnemonic == "all_to_all_param":
        return f"{{{_listed(entry, 'axis_ref')}}}: {cursor.signed()}->{cursor.signed()}"
    return _rule(entry)


def _sharding(entry: EntryReader, code: int) -> str:
    mesh = entry.attribute()
    text = (
        str(mesh) if isinstance(mesh, SymbolRefAttr) else "mesh" + text_after(mesh, "sdy", "mesh")
    )
    text += f", [{_listed(entry, 'dimension_sharding')}]"
    for name in ("replicated", "unreduced") if code == _WITH_UNREDUCED_AXES else ("replicated",):
        axes = _listed(entry, "axis_ref")
        text += f", {name}={{{axes}}}" if axes else ""
    return f"<{text}>"


def _factor(index: int) -> str:
    if index < 0:
        raise ValueError(f"the index of a factor cannot be negative, as {index} is")
    last = len(_FACTOR_NAMES) - 1
    return _FACTOR_NAMES[index] if index <= last else f"z_{index - last}"


def _rule(entry: EntryReader) -> str:
    cursor = entry.cursor
    sizes = [f"{_factor(index)}={size}" for index, size in enumerate(cursor.signed_numbers())]
    text = f"({_listed(entry, 'tensor_mapping')})->({_listed(entry, 'tensor_mapping')})"
    text += f" {{{', '.join(sizes)}}}" if sizes else ""
    for name in ("reduction", "need_replication", "permutation", "blocked_propagation"):
        factors = ", ".join(map(_factor, cursor.signed_numbers()))
        text += f" {name}={{{factors}}}" if factors else ""
    return f"<{text}, custom>" if cursor.flag() else f"<{text}>"
