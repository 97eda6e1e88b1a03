"""The `memref` operations that make and free buffers, globals included."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ... import traits
from ...attributes.affine import AffineMapAttr
from ...attributes.builtin import UNIT, SymbolRefAttr
from ...attributes.dense import ElementsAttr
from ...attributes.types import DYNAMIC, MemRefType, ShapedType, StridedLayoutAttr, TensorType
from ...declare.constraints import (
    ANY,
    FLAT_SYMBOL_ATTR,
    INDEX_TYPE,
    ONE_BLOCK,
    STRING_ATTR,
    SYMBOL_NAME_ATTR,
    UNIT_ATTR,
    optional,
    variadic,
)
from ...declare.definition import Directive
from ...effects import EffectsOn
from ...errors import Invalid
from ...interfaces import RegionBranchLike
from ...traits import Effect
from ..shared import parse_arrow_types, verify_exits
from .kinds import ALIGNMENT, ANY_MEMREF, INDICES, MEMREF, memref_type, ranked, verify_dynamic_sizes
from .layouts import is_plain

if TYPE_CHECKING:
    from ...core import Operation
    from ...declare.dialect import Dialect
    from ...symbols import SymbolTable
    from ...text.op_state import OpState
    from ...text.parser import Parser
    from ...text.printer import Printer


def verify_allocation(op: Operation) -> None:
    type = memref_type(op.results[0])
    verify_dynamic_sizes(op, "dynamicSizes")
    layout, given = type.layout, len(op.operand_range("symbolOperands"))
    symbols = layout.symbols if isinstance(layout, AffineMapAttr) else 0
    if isinstance(layout, StridedLayoutAttr):
        symbols = (layout.offset, *layout.strides).count(DYNAMIC)
    if given != symbols:
        raise Invalid(
            "symbol operand count does not equal memref symbol count: "
            f"expected {symbols}, got {given}"
        )


def _verify_alloca_scope(op: Operation) -> None:
    holder = op.parent_op
    while holder is not None:
        if holder.has_trait(traits.ALLOCATION_SCOPE) or not holder.is_registered:
            return
        holder = holder.parent_op
    raise Invalid("requires an ancestor op with AutomaticAllocationScope trait")


def _verify_realloc(op: Operation) -> None:
    source, result = memref_type(op.operands[0]), memref_type(op.result)
    for what, type in (("source", source), ("result", result)):
        if not is_plain(type):
            raise Invalid(f"unsupported layout for {what} memref type '{type}'", prefix=False)
    both = f"for source memref type '{source}' and result memref type '{result}'"
    if source.memory_space is not result.memory_space:
        raise Invalid(f"different memory spaces specified {both}", prefix=False)
    if source.element_type is not result.element_type:
        raise Invalid(f"different element types specified {both}", prefix=False)
    if result.has_static_shape != (len(op.operands) == 1):
        problem = "unnecessary" if result.has_static_shape else "missing"
        raise Invalid(f"{problem} dimension operand for result type '{result}'", prefix=False)


def _parse_scope(parser: Parser, state: OpState) -> None:
    state.types["results"] = parse_arrow_types(parser)
    parser.region(state, "bodyRegion")
    parser.attr_dict(state)


def _print_scope(printer: Printer, op: Operation) -> None:
    printer.write(f"  -> ({printer.types(op.results)}) " if op.results else "  ")
    printer.region(op.regions[0], entry_arguments=False, terminator=bool(op.results))
    printer.write(printer.attr_dict(op))


def _parse_contents(parser: Parser, state: OpState, *names: str) -> None:
    type = state.attributes["type"] = parser.type()
    if not isinstance(type, MemRefType) or not type.has_static_shape:
        raise ValueError(f"type should be static shaped memref, but got '{type}'")
    if parser.accept("="):
        tensor = TensorType.get(type.shape, type.element_type)
        value = UNIT if parser.accept("uninitialized") else parser.attribute(tensor)
        if value is not UNIT and not isinstance(value, ElementsAttr):
            raise ValueError("initial value should be a unit or elements attribute")
        state.attributes["initial_value"] = value


def _print_contents(printer: Printer, op: Operation, *names: str) -> None:
    printer.write(printer.attribute(op.attributes["type"]))
    value = op.get_attribute("initial_value")
    if value is not None:
        text = "uninitialized" if value is UNIT else printer.attribute(value, typed=False)
        printer.write(" = " + text)


def _verify_global(op: Operation) -> None:
    type, value = cast(MemRefType, op.get_attribute("type")), op.get_attribute("initial_value")
    if not type.has_static_shape:
        raise Invalid(f"type should be static shaped memref, but got '{type}'")
    if value is None or value is UNIT:
        return
    if not isinstance(value, ElementsAttr):
        raise Invalid(f"initial value should be a unit or elements attribute, but got {value}")
    given = cast(ShapedType, value.type)
    if given.element_type is not type.element_type:
        raise Invalid(
            f"initial value element expected to be of type '{type.element_type}', "
            f"but was of type '{given.element_type}'"
        )
    if given.shape != type.shape:
        wanted, found = [", ".join(map(str, each.shape)) for each in (type, given)]
        raise Invalid(f"initial value shape expected to be {wanted} but was {found}")


def _verify_get_global(op: Operation, table: SymbolTable) -> None:
    name = cast(SymbolRefAttr, op.get_attribute("name"))
    found = table.lookup(name)
    if found is None or found.name != "memref.global":
        raise Invalid(f"'{name.root}' does not reference a valid global memref")
    if found.get_attribute("type") is not op.result.type:
        raise Invalid(
            f"result type '{op.result.type}' does not match type "
            f"'{found.get_attribute('type')}' of the global memref @{name.root}"
        )


def declare(memref: Dialect) -> None:
    for name, verify in (("alloc", None), ("alloca", _verify_alloca_scope)):
        memref.op(
            name,
            operands={"dynamicSizes": INDICES, "symbolOperands": INDICES},
            results={"memref": MEMREF},
            attributes=ALIGNMENT,
            effects=EffectsOn(memref=Effect.ALLOCATE),
            syntax="`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict "
            "`:` type($memref)",
            result_names=[name],
            verify_types=verify_allocation,
            verify=verify,
        )
    memref.op(
        "dealloc",
        operands={"memref": ANY_MEMREF},
        effects=EffectsOn(memref=Effect.FREE),
        syntax="$memref attr-dict `:` type($memref)",
    )
    flat = ranked("1D memref of any type values", lambda type: len(type.shape) == 1)
    memref.op(
        "realloc",
        operands={"source": flat, "dynamicResultSize": optional(INDEX_TYPE)},
        results={"result": flat},
        attributes=ALIGNMENT,
        effects=EffectsOn(source=Effect.FREE, result=Effect.ALLOCATE),
        syntax="$source (`(` $dynamicResultSize^ `)`)? attr-dict "
        "`:` type($source) `to` type($result)",
        verify_types=_verify_realloc,
    )
    memref.op(
        "alloca_scope",
        results={"results": variadic(ANY)},
        regions={"bodyRegion": ONE_BLOCK},
        traits=[
            traits.RECURSIVE_EFFECTS,
            traits.NO_REGION_ARGUMENTS,
            traits.ALLOCATION_SCOPE,
            RegionBranchLike(),
        ],
        terminator="memref.alloca_scope.return",
        parse=_parse_scope,
        print=_print_scope,
        verify_regions=verify_exits,
    )
    memref.op(
        "alloca_scope.return",
        operands={"results": variadic(ANY)},
        traits=[traits.PURE, traits.TERMINATOR, traits.RETURN_LIKE],
        parent=["memref.alloca_scope"],
        syntax="attr-dict ($results^ `:` type($results))?",
    )
    memref.op(
        "global",
        attributes={
            "sym_name": SYMBOL_NAME_ATTR,
            "sym_visibility": optional(STRING_ATTR),
            "type": ranked("memref type attribute"),
            "initial_value": optional(ANY),
            "constant": UNIT_ATTR,
            **ALIGNMENT,
        },
        traits=[traits.SYMBOL],
        syntax="($sym_visibility^)? (`constant` $constant^)? $sym_name `:` "
        "custom<Contents>($type, $initial_value) attr-dict",
        directives={"Contents": Directive(_parse_contents, _print_contents)},
        verify_types=_verify_global,
    )
    static = ranked("statically shaped memref of any type values", lambda x: x.has_static_shape)
    memref.op(
        "get_global",
        results={"result": static},
        attributes={"name": FLAT_SYMBOL_ATTR},
        traits=[traits.PURE],
        syntax="$name `:` type($result) attr-dict",
        verify_symbols=_verify_get_global,
    )
