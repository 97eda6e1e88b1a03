"""MLIR's IR: operations, types and attributes, their text, and their verifier."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import traits, wiring
from .attributes.affine import AffineExpr, AffineMapAttr, IntegerSetAttr
from .attributes.base import Attribute, Type, TypedAttr
from .attributes.builtin import (
    ArrayAttr,
    DictAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
)
from .attributes.dense import DenseArrayAttr, DenseElementsAttr, DenseResourceAttr, ElementsAttr
from .attributes.dialect import DialectAttr, DialectType
from .attributes.locations import (
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
    UnknownLocation,
)
from .attributes.types import (
    DYNAMIC,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    NoneType,
    ShapedType,
    StridedLayoutAttr,
    TensorType,
    TupleType,
    VectorType,
    bit_width,
    element_type_of,
)
from .borders import Borders
from .builder import Builder
from .core import Block, BlockArgument, Operation, Region, Value, erase_blocks, replace_all_uses
from .core.context import Context, register_dialect
from .data_layout import fit_constant, index_width, pointer_width, value_width
from .declare import constraints
from .declare.definition import DerivedType, Directive, SameType
from .declare.dialect import Dialect
from .declare.extension import DialectExtension
from .diagnostics import Diagnostic
from .dominance import Dominance, PostDominance
from .errors import (
    BytecodeWriteError,
    DialectLoadError,
    Invalid,
    IRError,
    IsolationError,
    ParseError,
    StaleHandleError,
    VerificationError,
)
from .interfaces import (
    BranchLike,
    CallLike,
    CarriedValue,
    ConditionallySpeculatable,
    FunctionLike,
    Interface,
    LoopCounter,
    LoopLike,
    RegionBranchLike,
    RegionEdge,
    counted_loop,
)
from .region_limits import may_hold_several_blocks
from .symbols import SymbolTable, count_symbol_uses, is_internal_symbol, symbol_uses
from .text.op_state import OpState
from .text.options import PrintOptions
from .text.parser import Parser
from .text.printer import Printer
from .traits import Effect, Trait

if TYPE_CHECKING:
    from . import matchers, ops
    from .declare import parameters
    from .declare.enums import Enum
    from .effects import EffectsOn, effects_by_value
    from .foreign.bindings import export_like
    from .linkage import is_plain_function
    from .slices import backward_slice, forward_slice
    from .speculation import can_run_early
    from .tablegen.loading import load_dialect
    from .transforms.loops import tile_loops, unroll_loop
    from .transforms.outlining import outline_ops, outline_region

wiring.connect()

__all__ = [
    "DYNAMIC",
    "AffineExpr",
    "AffineMapAttr",
    "ArrayAttr",
    "Attribute",
    "Block",
    "BlockArgument",
    "Borders",
    "BranchLike",
    "Builder",
    "BytecodeWriteError",
    "CallLike",
    "CallSiteLocation",
    "CarriedValue",
    "ComplexType",
    "ConditionallySpeculatable",
    "Context",
    "DenseArrayAttr",
    "DenseElementsAttr",
    "DenseResourceAttr",
    "DerivedType",
    "Diagnostic",
    "Dialect",
    "DialectAttr",
    "DialectExtension",
    "DialectLoadError",
    "DialectType",
    "DictAttr",
    "Directive",
    "Dominance",
    "Effect",
    "EffectsOn",
    "ElementsAttr",
    "Enum",
    "FileLocation",
    "FloatAttr",
    "FloatType",
    "FunctionLike",
    "FunctionType",
    "FusedLocation",
    "IRError",
    "IndexType",
    "IntegerAttr",
    "IntegerSetAttr",
    "IntegerType",
    "Interface",
    "Invalid",
    "IsolationError",
    "Location",
    "LoopCounter",
    "LoopLike",
    "MemRefType",
    "NameLocation",
    "NoneType",
    "OpState",
    "Operation",
    "ParseError",
    "Parser",
    "PostDominance",
    "PrintOptions",
    "Printer",
    "Region",
    "RegionBranchLike",
    "RegionEdge",
    "SameType",
    "ShapedType",
    "StaleHandleError",
    "StridedLayoutAttr",
    "StringAttr",
    "SymbolRefAttr",
    "SymbolTable",
    "TensorType",
    "Trait",
    "TupleType",
    "Type",
    "TypedAttr",
    "UnitAttr",
    "UnknownLocation",
    "Value",
    "VectorType",
    "VerificationError",
    "backward_slice",
    "bit_width",
    "can_run_early",
    "constraints",
    "count_symbol_uses",
    "counted_loop",
    "effects_by_value",
    "element_type_of",
    "erase_blocks",
    "export_like",
    "fit_constant",
    "forward_slice",
    "index_width",
    "is_internal_symbol",
    "is_plain_function",
    "load_dialect",
    "matchers",
    "may_hold_several_blocks",
    "ops",
    "outline_ops",
    "outline_region",
    "parameters",
    "pointer_width",
    "register_dialect",
    "replace_all_uses",
    "symbol_uses",
    "tile_loops",
    "traits",
    "unroll_loop",
    "value_width",
]

# These are imported on first use, as many runs need none. Each is a module, or a name in one.
_HOMES = {
    "ops": ".ops",
    "export_like": ".foreign.bindings",
    "matchers": ".matchers",
    "backward_slice": ".slices",
    "forward_slice": ".slices",
    "can_run_early": ".speculation",
    "is_plain_function": ".linkage",
    "outline_ops": ".transforms.outlining",
    "outline_region": ".transforms.outlining",
    "tile_loops": ".transforms.loops",
    "unroll_loop": ".transforms.loops",
    "EffectsOn": ".effects",
    "effects_by_value": ".effects",
    "Enum": ".declare.enums",
    "load_dialect": ".tablegen.loading",
    "parameters": ".declare.parameters",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = import_module(_HOMES[name], __name__)
        return home if _HOMES[name].endswith("." + name) else getattr(home, name)
