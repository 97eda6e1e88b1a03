"""The `shard` dialect: what its table leaves to code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ..attributes.dense import DenseArrayAttr
from ..attributes.types import DYNAMIC, IntegerType, spell_size
from ..declare import parameters
from ..declare.constraints import dense_array_attr
from ..declare.definition import Directive
from ..declare.extension import DialectExtension
from ..errors import Invalid
from .shared import integers

if TYPE_CHECKING:
    from ..core import Operation
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

CODE = DialectExtension("shard")

_NAMED_ALIKE: Final = (
    "all_gather all_reduce all_slice all_to_all broadcast gather grid_shape recv reduce "
    "reduce_scatter scatter send shard_shape sharding shift"
)
_NAMES: Final = {
    **{name: [name] for name in _NAMED_ALIKE.split()},
    "neighbors_linear_indices": ["down_linear_idx", "up_linear_idx"],
    "process_linear_index": ["proc_linear_idx"],
    "process_multi_index": ["proc_linear_idx"],
    "shard": ["sharding_annotated"],
}


def _parse_shape(parser: Parser, state: OpState, name: str) -> None:
    sizes = [*parser.dimensions(), DYNAMIC if parser.accept("?") else parser.integer()]
    state.attributes[name] = DenseArrayAttr.get(sizes)


def _print_shape(printer: Printer, op: Operation, name: str) -> None:
    printer.write("x".join(map(spell_size, integers(op, name))))


def _verify_grid(op: Operation) -> None:
    if not integers(op, "shape"):
        raise Invalid("rank of grid is expected to be a positive integer")
    if any(DYNAMIC != size < 0 for size in integers(op, "shape")):
        raise Invalid("dimension size of a grid is expected to be non-negative or dynamic")


CODE.parameter("GridAxesAttr", parameters.of(dense_array_attr(IntegerType.get(16))))
CODE.directive("DimensionList", Directive(_parse_shape, _print_shape))
CODE.op("grid", verify_types=_verify_grid)
for _name, _results in _NAMES.items():
    CODE.op(_name, result_names=_results)
