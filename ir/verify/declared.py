"""The rules that an operation's declaration states."""

from __future__ import annotations

from collections.abc import Sequence

from ..attributes.base import Type, TypedAttr
from ..attributes.builtin import StringAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.types import DYNAMIC, ShapedType, TensorType, VectorType, element_type_of
from ..core import Operation
from ..core.signature import Signature
from ..declare.constraints import Constraint
from ..declare.definition import (
    OPTIONAL_SYMBOL,
    RESULT_SEGMENTS,
    SEGMENTS,
    OpDefinition,
    SameType,
    is_variable,
    split_groups,
)
from ..errors import Invalid
from ..traits import HAS_SAME_TYPE, IS_ELEMENTWISE, IS_SYMBOL


def check_signature(op: Operation, definition: OpDefinition) -> None:
    """Check what depends only on attributes, types and counts. The verifier remembers a pass."""
    if definition.bits & IS_SYMBOL:
        _check_symbol(op, definition)
    signature, operands = op._signature, [value._type for value in op._operands]
    shape, known = _shape(op, definition, operands), signature.kind.valid_shapes
    is_known = shape in known and _accepts_all(definition, signature)
    if not is_known:
        _check_parts(op, definition, operands)
    if definition.verify_types is not None:
        definition.verify_types(op)
    if not is_known:
        results = list(signature.types)
        if definition.bits & IS_ELEMENTWISE:
            _check_elementwise(operands, results)
        if definition.bits & HAS_SAME_TYPE and operands:
            check_inferred([operands[0]] * len(results), results)
        known.add(shape)


def _shape(op: Operation, definition: OpDefinition, operands: list[Type]) -> tuple[object, ...]:
    """All that the declared rules read, but for each attribute's own constraint.

    Many operations differ only in the value of an attribute, as calls do in their callee.
    """
    entries = op._signature.entries
    shape: list[object] = [len(op._regions), len(op._successors), op._signature.types]
    shape.append(tuple(operands))
    shape.extend(entries)
    for name in definition.size_attributes:
        shape.append(entries.get(name))
    for name in definition.typed_attributes:
        value = entries.get(name)
        shape.append(value.type if isinstance(value, TypedAttr) else None)
    return tuple(shape)


def _accepts_all(definition: OpDefinition, signature: Signature) -> bool:
    accepted = signature.kind.accepted
    for name, value in signature.entries.items():
        known = accepted.get(name)
        if known is None:
            known = accepted[name] = set()
        if value not in known:
            constraint = definition.attributes.get(name)
            if constraint is not None and not constraint.accepts(value):
                return False
            if not signature.bulk:
                known.add(value)
    return True


def _check_parts(op: Operation, definition: OpDefinition, operands: list[Type]) -> None:
    _check_count("region", definition.regions, len(op._regions))
    _check_count("result", definition.results, len(op._results))
    _check_count("successor", definition.successors, len(op._successors))
    _check_count("operand", definition.operands, len(op._operands))
    segments: Sequence[int] | None = None
    result_segments: Sequence[int] | None = None
    if definition.has_segments:
        segments = _segments(op, SEGMENTS, "operand", len(definition.operands), len(op._operands))
    if definition.has_result_segments and RESULT_SEGMENTS in op._signature.entries:
        groups = len(definition.results)
        result_segments = _segments(op, RESULT_SEGMENTS, "result", groups, len(op._results))
    entries = op._signature.entries
    types: dict[str, list[Type]] = {}
    for name, constraint in definition.attributes.items():
        value = entries.get(name)
        if value is None and not constraint.is_optional:
            raise Invalid(f"requires attribute '{name}'")
        if value is not None and not constraint.accepts(value):
            raise Invalid(f"attribute '{name}' failed to satisfy constraint: {constraint.summary}")
        if isinstance(value, TypedAttr):
            types[name] = [value.type]
    results = list(op._signature.types)
    _check_types("operand", definition.operands, operands, segments, types)
    _check_types("result", definition.results, results, result_segments, types)
    for name, constraint in definition.operands.items():
        if constraint.segments:
            _segments(op, constraint.segments, name, -1, len(types[name]))
    _check_rules(definition, types)
    if definition.bits & HAS_SAME_TYPE:
        _check_same_type(results + operands)


def check_terminators(op: Operation, wanted: str) -> None:
    """Check the end of each region. As in MLIR, errors inside the regions come first."""
    for region in op._regions:
        last = None if region._first is None else region._first._last
        if last is not None and last._signature.name != wanted:
            hint = f"in custom textual format, the absence of terminator implies '{wanted}'"
            raise Invalid(
                f"expects regions to end with '{wanted}', found '{last._signature.name}'",
                notes=[(op.location, hint)],
            )


def _check_symbol(op: Operation, definition: OpDefinition) -> None:
    entries, declared = op._signature.entries, definition.attributes.get("sym_name")
    may_be_absent = declared is not None or OPTIONAL_SYMBOL in definition.traits
    if "sym_name" not in entries and may_be_absent:
        return  # optional, or reported with the other attributes
    if not isinstance(entries.get("sym_name"), StringAttr):
        raise Invalid("requires string attribute 'sym_name'")
    visibility = entries.get("sym_visibility")
    if visibility is not None:
        if not isinstance(visibility, StringAttr) or visibility.value not in _VISIBILITIES:
            raise Invalid(
                'visibility expected to be one of ["public", "private", "nested"], '
                f"but got {visibility}"
            )


_VISIBILITIES = ("public", "private", "nested")


def _check_count(what: str, declared: dict[str, Constraint], count: int) -> None:
    fixed = sum([not is_variable(each) for each in declared.values()])
    if fixed < len(declared):
        if count < fixed:
            raise Invalid(f"expected {fixed} or more {what}s, but found {count}")
    elif count != fixed:
        if what == "successor":
            raise Invalid(
                f"requires {fixed} successor{'' if fixed == 1 else 's'} but found {count}"
            )
        if fixed > 1:
            raise Invalid(f"expected {fixed} {what}s, but found {count}")
        one = "a single" if what == "operand" else "one"
        raise Invalid(f"requires {one} {what}" if fixed else f"requires zero {what}s")


def _segments(op: Operation, key: str, what: str, groups: int, count: int) -> Sequence[int]:
    """The sizes in the attribute `key`, of so many `groups`, or of any number if that is -1."""
    sizes = op._signature.entries.get(key)
    if not isinstance(sizes, DenseArrayAttr):
        raise Invalid(f"requires dense i32 array attribute '{key}'")
    if groups >= 0 and len(sizes.values) != groups:
        raise Invalid(
            f"'{key}' attribute for specifying {what} segments must have "
            f"{groups} elements, but got {len(sizes.values)}"
        )
    if min(sizes.values, default=0) < 0:
        raise Invalid(f"'{key}' attribute cannot have negative elements")
    if sum(sizes.values) != count:
        raise Invalid(
            f"{what} count ({count}) does not match with the total size "
            f"({sum(sizes.values)}) specified in attribute '{key}'"
        )
    return sizes.values


def _check_types(
    what: str,
    declared: dict[str, Constraint],
    actual: list[Type],
    segments: Sequence[int] | None,
    found: dict[str, list[Type]],
) -> None:
    end = 0
    for name, positions in split_groups(declared, len(actual), segments).items():
        constraint, end = declared[name], positions.stop
        if not constraint.is_variadic and len(positions) != 1:
            if positions or not constraint.is_optional:
                needed = "0 or 1 element" if constraint.is_optional else "1 element"
                raise Invalid(
                    f"{what} group starting at #{positions.start} requires {needed}, "
                    f"but found {len(positions)}"
                )
        found[name] = actual[positions.start : end]
        for index in positions:
            if not constraint.accepts(actual[index]):
                summary = ("variadic of " if constraint.is_variadic else "") + constraint.summary
                raise Invalid(f"{what} #{index} must be {summary}, but got '{actual[index]}'")
    if end != len(actual):
        raise Invalid(f"has {len(actual)} {what}s, which do not fill its groups evenly")


def _check_rules(definition: OpDefinition, types: dict[str, list[Type]]) -> None:
    for rule in definition.types:
        if isinstance(rule, SameType):
            holds = len({each for name in rule.names for each in types.get(name, [])}) < 2
        elif rule.checked and types.get(rule.source):
            derived, actual = rule.derive(types[rule.source][0]), types.get(rule.target, [])
            wanted = [derived] * len(actual) if isinstance(derived, Type) else derived
            holds = wanted is not None and list(wanted) == actual
        else:
            continue
        if not holds:
            raise Invalid(rule.message)


def shapes_agree(types: Sequence[Type]) -> bool:
    """Whether all types are scalars, or all have shapes that may be the same at run time."""
    shaped = [each for each in types if isinstance(each, ShapedType)]
    if len(shaped) != len(types):
        return not shaped
    if len({each.scalable for each in shaped if isinstance(each, VectorType)}) > 1:
        return False
    shapes = [each.shape for each in shaped if each.has_rank]
    if len({len(shape) for shape in shapes}) > 1:
        return False
    return all(len(set(sizes) - {DYNAMIC}) < 2 for sizes in zip(*shapes, strict=True))


def quoted(types: Sequence[Type]) -> str:
    return ", ".join([f"'{each}'" for each in types])


def check_inferred(inferred: list[Type], results: list[Type]) -> None:
    if inferred != results:
        raise Invalid(
            f"inferred type(s) {quoted(inferred)} are incompatible with "
            f"return type(s) of operation {quoted(results)}"
        )


def _check_same_type(types: list[Type]) -> None:
    if len({element_type_of(each) for each in types}) > 1 or not shapes_agree(types):
        raise Invalid("requires the same type for all operands and results")
    encodings = [each.encoding for each in types if isinstance(each, TensorType)]
    if len(set(encodings)) > 1 and encodings[0] is not None:
        raise Invalid("requires the same encoding for all operands and results")


def _check_elementwise(operands: list[Type], results: list[Type]) -> None:
    inputs = [each for each in operands if isinstance(each, ShapedType)]
    outputs = [each for each in results if isinstance(each, ShapedType)]
    if outputs and not inputs:
        raise Invalid("if a result is non-scalar, then at least one operand must be non-scalar")
    if inputs and not outputs:
        raise Invalid(
            "if an operand is non-scalar, then there must be at least one non-scalar result"
        )
    if inputs and len(outputs) != len(results):
        raise Invalid("if an operand is non-scalar, then all results must be non-scalar")
    if len({type(each) for each in inputs + outputs}) > 1 or not shapes_agree(inputs + outputs):
        raise Invalid("all non-scalar operands/results must have the same shape and base type")
