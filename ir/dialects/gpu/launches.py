"""`gpu.launch` and `gpu.launch_func`, and the operations that ask for a place in their grid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, cast

from ...attributes.builtin import UNIT, SymbolRefAttr
from ...attributes.dialect import DialectAttr
from ...attributes.types import INDEX
from ...declare.definition import Directive
from ...errors import Invalid
from ...interfaces import FunctionLike
from ..scf.loops import give_types, parse_assignments, spell_assignments
from ..shared import entry_arguments
from .functions import (
    KERNEL,
    WORKGROUP_COUNT,
    parse_buffers,
    spell_buffers,
    type_of,
    verify_buffers,
    workgroup_count,
)
from .runtime import parse_dependencies

if TYPE_CHECKING:
    from ...attributes.base import Type
    from ...core import Operation, Value
    from ...declare.extension import DialectExtension
    from ...symbols import SymbolTable
    from ...text.op_state import Argument, OpState, Use
    from ...text.parser import Parser
    from ...text.printer import Printer

# In the order of the text: the stem of a level's operands, and where its three ids and its three
# sizes start among the arguments of the body.
_LEVELS: Final = {
    "clusters": ("clusterSize", 12, 15),
    "blocks": ("gridSize", 0, 6),
    "threads": ("blockSize", 3, 9),
}
_NAMES: Final = ("module", "function")
_SHARED: Final = "dynamicSharedMemorySize"


def _sizes(op: Operation, stem: str) -> list[Value]:
    return [value for axis in "XYZ" for value in op.operand_group(stem + axis)]


def _index_count(op: Operation) -> int:
    return 18 if _sizes(op, "clusterSize") else 12


def _parse_launch(parser: Parser, state: OpState) -> None:
    parse_dependencies(parser, state, "asyncToken", "asyncDependencies")
    placed: dict[int, list[Argument]] = {}
    for word, (stem, ids, sizes) in _LEVELS.items():
        if word == "clusters" and not parser.at(word):
            continue
        start = parser.position()
        parser.expect(word)
        placed[ids] = parser.enclosed("(", parser.argument, ")")
        parser.expect("in")
        placed[sizes] = parse_assignments(parser, state, stem)
        if len(placed[ids]) != 3 or len(placed[sizes]) != 3:
            parser.fail(f"expected 3 ids and 3 sizes for '{word}'", start)
        for axis, use in zip("XYZ", state.operands.pop(stem), strict=True):
            state.operands[stem + axis] = [use]
    if parser.accept("dynamic_shared_memory_size"):
        state.operands[_SHARED] = [parser.operand()]
    for name in _NAMES:
        if parser.accept(name):
            parser.expect("(")
            state.attributes[name] = SymbolRefAttr.get(parser.symbol_name())
            parser.expect(")")
    indices = [each for start in sorted(placed) for each in placed[start]]
    give_types(indices, [INDEX] * len(indices))
    parser.region(state, "body", indices + parse_buffers(parser, state, False))
    parser.attr_dict(state)


def _print_launch(printer: Printer, op: Operation) -> None:
    arguments, awaited = entry_arguments(op), op.operand_group("asyncDependencies")
    printer.write(" async" if op.results else "")
    printer.write(f" [{printer.values(awaited)}]" if awaited else "")
    for word, (stem, ids, sizes) in _LEVELS.items():
        if values := _sizes(op, stem):
            printer.write(f" {word}({printer.values(arguments[ids : ids + 3])}) in ")
            printer.write(spell_assignments(printer, arguments[sizes : sizes + 3], values))
    for value in op.operand_group(_SHARED):
        printer.write(f" dynamic_shared_memory_size {printer.value(value)}")
    for name in _NAMES:
        if (symbol := op.get_attribute(name)) is not None:
            printer.write(f" {name}({printer.attribute(symbol)})")
    printer.write(spell_buffers(printer, op, arguments[_index_count(op) :]) + " ")
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(printer.attr_dict(op, (WORKGROUP_COUNT, *_NAMES)))


def _verify_cluster(op: Operation) -> None:
    sizes = _sizes(op, "clusterSize")
    if len(sizes) % 3:
        raise Invalid("cluster size must be all present")
    if len({each.type for each in sizes}) > 1:
        raise Invalid("expects types of the cluster dimensions must be the same")


def _verify_launch(op: Operation) -> None:
    arguments, count = entry_arguments(op), _index_count(op)
    if len(arguments) < count + workgroup_count(op):
        raise Invalid("unexpected number of region arguments")
    if any(each.type is not INDEX for each in arguments[:count]):
        raise Invalid(f"expected the first {count} region arguments to be of type 'index'")
    verify_buffers(op, arguments[count:])
    for block in op.regions[0].blocks:
        last = block.last_op
        if last is not None and not last.successors and last.name != "gpu.terminator":
            raise Invalid(
                "expected 'gpu.terminator' or a terminator with successors",
                op=last,
                notes=[(op.location, "in 'gpu.launch' body region")],
                prefix=False,
            )


def _parse_size_type(parser: Parser, state: OpState, grid: str, *clusters: str) -> None:
    type = parser.type() if parser.accept(":") else INDEX
    for name in (grid, *clusters):
        state.types[name] = [type] * len(state.operands.get(name, ()))


def _print_size_type(printer: Printer, op: Operation, grid: str, *clusters: str) -> None:
    type = op.operand_group(grid)[0].type
    printer.write("" if type is INDEX else ": " + printer.type(type))


def _parse_arguments(parser: Parser, state: OpState, name: str, _: str) -> None:
    def item() -> tuple[Use, Type]:
        use = parser.operand()
        parser.expect(":")
        return use, parser.type()

    pairs = parser.enclosed("(", item, ")", "in argument list") if parser.accept("args") else []
    state.operands[name] = [use for use, _ in pairs]
    state.types[name] = [type for _, type in pairs]


def _print_arguments(printer: Printer, op: Operation, name: str, _: str) -> None:
    items = [f"{printer.value(x)} : {printer.type(x.type)}" for x in op.operand_group(name)]
    printer.write(f"args({', '.join(items)})" if items else "")


def _verify_kernel(op: Operation, table: SymbolTable) -> None:
    if table.op.name != "builtin.module":
        return
    if table.op.get_attribute("gpu.container_module") is not UNIT:
        raise Invalid(
            "expected the closest surrounding module to have the 'gpu.container_module' attribute"
        )
    symbol = cast(SymbolRefAttr, op.get_attribute("kernel"))
    container = table.lookup(symbol.root)
    if container is None:
        raise Invalid(f"kernel container '{symbol.root}' is undefined")
    if container.name == "gpu.binary":
        return
    if container.name != "gpu.module":
        raise Invalid(f"kernel module '{symbol.root}' is undefined")
    kernel = table.lookup(symbol)
    if kernel is None:
        raise Invalid(f"kernel function '{symbol}' is undefined")
    if kernel.interface(FunctionLike) is None:
        note = (kernel.location, "see the kernel definition here")
        raise Invalid(f"referenced kernel '{symbol}' is not a function", notes=[note])
    if kernel.get_attribute(KERNEL) is not UNIT:
        raise Invalid(f"kernel function is missing the '{KERNEL}' attribute")
    if kernel.name == "gpu.func":  # any other has been lowered, and its types with it
        _verify_passed(op.operand_group("kernelOperands"), type_of(kernel).inputs)


def _verify_passed(passed: Sequence[Value], inputs: Sequence[Type]) -> None:
    if len(passed) != len(inputs):
        raise Invalid(f"got {len(passed)} kernel operands but expected {len(inputs)}")
    for index, value in enumerate(passed):
        if value.type is not inputs[index]:
            raise Invalid(f"type of function argument {index} does not match")


def _name_by_axis(op: Operation) -> list[str]:
    axis = cast(DialectAttr, op.get_attribute("dimension")).value
    return [f"{op.name.removeprefix('gpu.')}_{axis}"]


def extend(code: DialectExtension) -> None:
    code.op("launch", parse=_parse_launch, print=_print_launch, verify=_verify_launch)
    code.op("launch launch_func", verify_types=_verify_cluster)
    code.op("launch_func", verify_symbols=_verify_kernel)
    code.directive("LaunchDimType", Directive(_parse_size_type, _print_size_type))
    code.directive("LaunchFuncOperands", Directive(_parse_arguments, _print_arguments))
    code.op(
        "thread_id block_id block_dim grid_dim global_id "
        "cluster_id cluster_dim cluster_block_id cluster_dim_blocks",
        result_names=_name_by_axis,
    )
