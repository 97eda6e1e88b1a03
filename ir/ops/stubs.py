"""Writes the stubs from which editors and mypy learn the builders.

`python -m nestpass.ir.ops.stubs ir/ops` writes those of the stock dialects into that folder.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Final

from ..attributes.builtin import UNIT, ArrayAttr, IntegerAttr, StringAttr, SymbolRefAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.types import I1, I32, I64, INDEX
from ..core import find_dialect
from ..core.context import Context
from ..declare.constraints import Constraint
from ..declare.definition import OpDefinition
from ..declare.dialect import definition_in
from ..inference import ShapeRule
from .building import function_names
from .describing import returned_by
from .signatures import Slot, mixed_lists, operands_first, slots_of

DIALECTS: Final = """
    affine arith bufferization builtin cf chlo complex func index linalg llvm math memref scf
    stablehlo tensor tosa ub vector
""".split()

_HEAD: Final = """\
# Written by `python -m nestpass.ir.ops.stubs ir/ops`. Do not edit.
# mypy: disable-error-code="overload-cannot-match"
from . import hints as _
"""


def _attribute_hint(constraint: Constraint) -> str:
    if constraint.convert is not None or constraint.accepts(ArrayAttr.get([])):
        return "_.Anything"
    accepts = constraint.accepts
    is_text, is_flag = (
        accepts(StringAttr.get("x")),
        accepts(UNIT) or accepts(IntegerAttr.get(1, I1)),
    )
    is_number = any(accepts(IntegerAttr.get(n, x)) for x in (I64, I32, INDEX) for n in (0, 1, 8))
    if is_text + is_flag + is_number > 1:
        return "_.Anything"
    if is_text or accepts(SymbolRefAttr.get("x")):
        return "_.Name"
    if is_flag or is_number:
        return "_.Flag" if is_flag else "_.Number" if constraint.parse is None else "_.Keyword"
    if any(accepts(DenseArrayAttr.get([1], type)) for type in (I64, I32, I1)):
        return "_.Numbers"
    return "_.Anything" if constraint.parse is None else "_.Keyword"


def _parameter(slot: Slot, definition: OpDefinition) -> str:
    if slot.role == "attribute":
        is_mixed = slot.name in mixed_lists(definition)
        hint = "_.Mixed" if is_mixed else _attribute_hint(slot.constraint)
    elif slot.role in ("region", "body"):
        hint = "_.Count" if slot.role == "region" else "_.Body"
    elif slot.constraint.segments:
        hint = "_.Groups"
    else:
        hint = {"operand": "_.Operand", "successor": "_.Block", "result": "_.Type"}[slot.role]
        hint += "s" * slot.constraint.is_variadic
        if hint == "_.Type" and isinstance(definition.infer_results, ShapeRule):
            hint = "_.TypeOrShape"
    return f"{slot.parameter}: {hint}" + ("" if slot.is_required else " | None = ...")


def _overload(name: str, definition: OpDefinition, slots: list[Slot]) -> str:
    parameters = [_parameter(slot, definition) for slot in slots if not slot.is_keyword]
    keywords = [_parameter(slot, definition) for slot in slots if slot.is_keyword]
    parameters += ["*", *keywords] if keywords else []
    may_be_value, may_be_operation = returned_by(definition)
    result = "_.Operation" if not may_be_value else "_.Either" if may_be_operation else "_.Value"
    return f"def {name}({', '.join([*parameters, '**rest: _.Unpack[_.Rest]'])}) -> {result}: ...\n"


def _function(name: str, definition: OpDefinition) -> str:
    usual, other = _overload(name, definition, slots_of(definition)), operands_first(definition)
    if other is None:
        return usual
    return f"@_.overload\n{_overload(name, definition, other)}@_.overload\n{usual}"


def stub(name: str) -> str:
    """The text of one dialect's stub."""
    dialect = find_dialect(Context(), name)
    lines = [_HEAD, "\n"]
    for function, full_name in sorted(function_names(dialect).items()) if dialect else ():
        definition = definition_in(dialect, full_name) if dialect else None
        if definition is not None:
            lines.append(_function(function, definition))
    return "".join(lines)


if __name__ == "__main__":
    for each in DIALECTS:
        Path(sys.argv[1], f"{each}.pyi").write_text(stub(each), encoding="utf-8")
