"""What custom syntax collects for one operation, and the types that follow from it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, TypeVar

from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.builtin import EMPTY, DictAttr
from ..attributes.dense import DenseArrayAttr
from ..attributes.locations import Location
from ..attributes.types import I32
from ..core import Block, Region
from ..declare.constraints import Constraint
from ..declare.definition import (
    RESULT_SEGMENTS,
    SEGMENTS,
    DerivedType,
    OpDefinition,
    SameType,
    is_variable,
    split_groups,
)
from ..traits import HAS_SAME_TYPE

T = TypeVar("T")

# The keys for all of an operation's parts of one kind. No declared name can be one of them.
ALL_OPERANDS: Final = "*operands"
ALL_RESULTS: Final = "*results"
ALL_REGIONS: Final = "*regions"
ALL_SUCCESSORS: Final = "*successors"


class Use:
    """A `%name` in the text, not yet tied to a value."""

    def __init__(self, name: str, position: int) -> None:
        self._name = name
        self.position = position
        self._was_named = False

    @property
    def name(self) -> str:
        """The name without its `%`. Syntax that asks may treat lines that look alike apart."""
        self._was_named = True
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name, self._was_named = name, True


class Label:
    """A `^name` in the text."""

    def __init__(self, block: Block, position: int) -> None:
        self._block = block
        self.position = position


class Argument:
    """A region's argument that the operation's own syntax names. Set `type` before its region."""

    def __init__(self, use: Use) -> None:
        self._use = use
        self.type: Type | None = None
        self.attributes: DictAttr = EMPTY
        self._location: Location | None = None
        self._alias: Use | None = None


class Opening:
    """A region in the text, and all that its operation's syntax says about how to read it."""

    def __init__(
        self,
        start: int,
        arguments: Sequence[Argument],
        dialect: str,
        completed_as: OpDefinition | None,
    ) -> None:
        self.start = self.end = start
        self.arguments = arguments
        self.dialect = dialect  # the default one inside
        self.completed_as = completed_as  # says what block and terminator the text may leave out
        self.region = Region(None)
        self.is_skimmed = False  # whether only its end was looked for


class OpState:
    """The parts of the operation being parsed, each under the name that it is declared by.

    `types` holds those of operands and of results; `"operands"` and `"results"` stand for all of
    them. Types that the declaration implies may be left out.
    """

    def __init__(self, definition: OpDefinition, place: int) -> None:
        self._definition = definition
        self._place = place
        self.operands: dict[str, list[Use]] = {}
        self.types: dict[str, list[Type]] = {}
        self.attributes: dict[str, Attribute] = {}
        self.successors: dict[str, list[Label]] = {}
        self._regions: dict[str, list[Region]] = {}

    def set_groups(self, name: str, groups: Sequence[Sequence[Use]]) -> None:
        """Give the operands of a variadic of variadics, group by group."""
        self.operands[name] = [use for group in groups for use in group]
        self.attributes[self._definition.operands[name].segments] = _sizes(groups)

    def _resolve(self) -> tuple[list[Use], list[Type], list[Type]]:
        """The operands, their types, and those of the results. Raises `ValueError`."""
        definition, operands, types = self._definition, self.operands, self.types
        if not (operands or types or definition.operands or definition.results):  # as a function
            if definition.infer_results is None and not definition.size_attributes:
                return [], [], []
        uses = operands.get(ALL_OPERANDS)
        if uses is None and "operands" not in definition.operands:
            uses = operands.get("operands")
        if uses is None:
            groups = [operands.get(name, []) for name in definition.operands]
            uses = [use for group in groups for use in group]
            if definition.has_segments:
                self.attributes[SEGMENTS] = _sizes(groups)
        else:
            self._spread(uses, definition.operands, SEGMENTS, operands)
        operand_types = self._all_types(ALL_OPERANDS, "operands")
        if operand_types is not None:
            _check_count(len(uses), len(operand_types))
            self._spread(operand_types, definition.operands, SEGMENTS, types)
        result_types = self._all_types(ALL_RESULTS, "results")
        if result_types is not None:
            self._spread(result_types, definition.results, RESULT_SEGMENTS, types)
        if operand_types is None:
            operand_types = []
            for name in definition.operands:
                count = len(operands.get(name, ()))
                group = self._types_of(name, count) if count or name in types else []
                _check_count(count, len(group))
                operand_types.extend(group)
            _check_count(len(uses), len(operand_types))
        return uses, operand_types, self._result_types() if result_types is None else result_types

    def _all_types(self, key: str, name: str) -> list[Type] | None:
        found = self.types.get(key)
        if found is None and (found := self.types.get(name)) is not None:
            return None if self._definition.declares(name) else found
        return found

    def _spread(
        self, items: list[T], declared: dict[str, Constraint], key: str, named: dict[str, list[T]]
    ) -> None:
        """Give each declared name its share of all operands, or of all types."""
        stored = self.attributes.get(key) if key in self._definition.attributes else None
        sizes = stored.values if isinstance(stored, DenseArrayAttr) else None
        if sizes is not None and len(sizes) != len(declared):
            raise ValueError(f"'{key}' must have {len(declared)} elements, but got {len(sizes)}")
        for name, positions in split_groups(declared, len(items), sizes).items():
            named[name] = items[positions.start : positions.stop]

    def _result_types(self) -> list[Type]:
        definition, types = self._definition, self.types
        if definition.infer_results is not None and not any(x in types for x in definition.results):
            given = {name: types.get(name, []) for name in definition.operands}
            return list(definition.infer_results(given, self.attributes))
        groups = [
            self._types_of(name, int(not is_variable(constraint)))
            for name, constraint in definition.results.items()
        ]
        if definition.has_result_segments:
            self.attributes[RESULT_SEGMENTS] = _sizes(groups)
        return [each for group in groups for each in group]

    def _types_of(self, name: str, count: int) -> list[Type]:
        found = self.types.get(name)
        if found is None:
            found = self._infer(name, count, [])
            if found is None and count:
                raise ValueError(f"the syntax gives no type for '{name}'")
            found = self.types[name] = found or []
        return found

    def _known(self, name: str, waiting: list[str]) -> Type | None:
        """The type of an operand, result or attribute, for those `waiting` to be inferred."""
        group = self.types.get(name)
        if group is None and name not in waiting and self._definition.declares(name):
            group = self._infer(name, 1, waiting)
        if group:
            return group[0]
        attribute = self.attributes.get(name)
        return attribute.type if isinstance(attribute, TypedAttr) else None

    def _infer(self, name: str, count: int, waiting: list[str]) -> list[Type] | None:
        definition = self._definition
        implied = (definition.operands.get(name) or definition.results[name]).implied
        if implied is not None:
            return [implied] * count
        waiting.append(name)
        peers: list[str] = []
        if definition.bits & HAS_SAME_TYPE:
            peers = [*definition.operands, *definition.results]
        for rule in definition.types:
            if isinstance(rule, SameType) and name in rule.names:
                peers.extend(rule.names)
            elif isinstance(rule, DerivedType) and rule.target == name:
                source = self._known(rule.source, waiting)
                if source is not None:
                    derived = rule.derive(source)
                    if derived is None:
                        raise ValueError(f"invalid kind of type specified: '{source}'")
                    return [derived] * count if isinstance(derived, Type) else list(derived)
        for peer in [x for x in peers if x in self.types or x in self.attributes] + peers:
            known = self._known(peer, waiting)
            if known is not None:
                return [known] * count
        return None

    def _labels(self) -> list[Label]:
        found = self.successors.get(ALL_SUCCESSORS)
        if found is None:
            found = [x for key in self._definition.successors for x in self.successors.get(key, [])]
        return found

    def _all_regions(self) -> list[Region]:
        regions = self._regions.get(ALL_REGIONS)
        if regions is None:
            regions = []
            for name, constraint in self._definition.regions.items():
                given = self._regions.get(name)
                if given is not None:
                    regions.extend(given)
                elif not constraint.is_variadic:
                    regions.append(Region(None))
        return regions


def inferred_types(
    definition: OpDefinition,
    types: dict[str, list[Type]],
    attributes: dict[str, Attribute],
    name: str,
    count: int,
) -> list[Type] | None:
    """The types of `count` operands of one name, if they follow from what is known of the rest."""
    return _knowing(definition, types, attributes)._infer(name, count, [])


def inferred_results(
    definition: OpDefinition, types: dict[str, list[Type]], attributes: dict[str, Attribute]
) -> list[Type]:
    """The types of all results. The sizes of their groups go to `attributes`, if they must."""
    return _knowing(definition, types, attributes)._result_types()


def _knowing(
    definition: OpDefinition, types: dict[str, list[Type]], attributes: dict[str, Attribute]
) -> OpState:
    state = OpState(definition, 0)
    state.types, state.attributes = types, attributes
    return state


def _sizes(groups: Sequence[Sequence[object]]) -> DenseArrayAttr:
    return DenseArrayAttr.get([len(each) for each in groups], I32)


def _check_count(operands: int, types: int) -> None:
    if operands != types:
        counts = f"got {operands} operands and {types} types"
        raise ValueError(f"number of operands and types do not match: {counts}")
