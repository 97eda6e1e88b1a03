"""Taking IR from MLIR's Python bindings and from `jax.export`, and handing it back.

Each build of the bindings has classes of its own, so they are known by their methods. The IR
crosses as generic text, which needs no dialect's syntax and is alike in every version of MLIR.
"""

from __future__ import annotations

import dataclasses
from importlib import import_module
from typing import Any, TypeVar, cast

from ..attributes.base import require
from ..core import Operation, children_of, source_of
from ..core.context import Context, admit_any_dialect
from ..text.options import PrintOptions

T = TypeVar("T")

_FOR_ANY_READER = PrintOptions(generic=True, debug_info=True, bit_layout="list")


def _is_jax_export(given: object) -> bool:
    return hasattr(given, "mlir_module_serialized")


def _operation_of(given: Any) -> Any:
    """The bindings' `ir.Operation` for one of their modules or operations."""
    operation = getattr(given, "operation", None)
    if not hasattr(operation, "get_asm"):
        raise TypeError(
            "expected text, bytecode, a module or operation of MLIR's Python bindings, "
            f"or a `jax.export.Exported`, not a {type(given).__name__}"
        )
    return operation


def _jax_context() -> Any:
    return import_module("jax.interpreters.mlir").make_ir_context()


def _generic_text(given: Any) -> str:
    if _is_jax_export(given):
        with _jax_context():
            return _generic_text(given.mlir_module(serialized=False))
    # MLIR prints the weights only with an outermost operation. A copy is one, and shares them.
    operation = _operation_of(given).clone(ip=False).operation
    return str(operation.get_asm(print_generic_op_form=True, enable_debug_info=True))


def parse_foreign(
    context: Context, given: object, filename: str, implicit_module: bool, lazy: bool
) -> Operation:
    """`Context.parse` of another library's object. That library has vouched for its dialects."""
    text = _generic_text(given)
    admit_any_dialect(context)
    op = context.parse(text, filename, lazy=lazy, implicit_module=implicit_module)
    source = source_of(op)
    if source is not None and '"stablehlo.' in text:
        # Generic form was our choice: print StableHLO as the library that gave it does.
        source.style = (False, "bytes")
    return op


def export_like(op: Operation, original: T) -> T:
    """Make from `op` a new object of the kind that `Context.parse` took as `original`.

    A module or operation of MLIR's Python bindings is made in the context of `original`. A
    `jax.export.Exported` keeps its calling convention, so the type of `@main` must be unchanged.
    It has no gradient, since the one of `original` belongs to the old program.
    """
    require(op, Operation, "what to export")
    given: Any = original
    if _is_jax_export(given):
        return cast(T, _to_jax_export(op, given))
    operation = _operation_of(given)
    is_module = not hasattr(given, "get_asm")
    if op.name == "builtin.module" != operation.name:  # parsing put a module around it
        op = _only_child(op)
    kind: Any = type(given if is_module else operation)
    return cast(T, kind.parse(op.to_text(_FOR_ANY_READER), context=given.context))


def _only_child(module: Operation) -> Operation:
    children = list(children_of(module))
    if len(children) != 1:
        raise ValueError(
            f"cannot make one operation of a module that holds {len(children)}: "
            "give `export_like` a module as the original"
        )
    return children[0]


def _to_jax_export(op: Operation, exported: Any) -> Any:
    mlir = import_module("jax.extend.mlir")
    ir = import_module("jax.extend.mlir.ir")
    stablehlo = import_module("jax.extend.mlir.dialects.stablehlo")

    def type_of_main(module: Any) -> str:
        symbols = ir.SymbolTable(module.operation)
        return str(symbols["main"].attributes["function_type"]) if "main" in symbols else "missing"

    with _jax_context():
        module = ir.Module.parse(op.to_text(_FOR_ANY_READER))
        found, wanted = type_of_main(module), type_of_main(exported.mlir_module(serialized=False))
        if found != wanted:
            raise ValueError(f"JAX will call @main as {wanted}, but it is now {found}")
        # These are the settings of `jax.export`: readers up to four weeks old, and Shardy kept.
        weeks = stablehlo.StablehloCompatibilityRequirement.WEEK_4
        version = stablehlo.get_version_from_compatibility_requirement(weeks)
        artifact = mlir.serialize_portable_artifact(module, version, True)
    return dataclasses.replace(exported, mlir_module_serialized=artifact, _get_vjp=None)
