"""What custom syntax collects for one operation, and the types that follow from it."""

from __future__ import annotations

from ..attributes.base import Attribute, Type, TypedAttr
from ..attributes.builtin import EMPTY, DictAttr
from ..attributes.locations import Location
from ..core import Block, Region
from ..declare.constraints import Constraint
from ..declare.definition import DerivedType, OpDefinition, SameType, split_groups
from ..traits import HAS_SAME_TYPE


class Use:
    """A `%name` in the text, not yet tied to a value."""

    def __init__(self, name: str, position: int) -> None:
        self.name = name
        self.position = position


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

    def _operand_types(self) -> list[Type]:
        definition = self._definition
        if "operands" in self.types and "operands" not in definition.operands:
            return self.types["operands"]
        types: list[Type] = []
        for name, constraint in definition.operands.items():
            count = len(self.operands.get(name, ()))
            group = self.types.get(name)
            if group is None:
                group = self._infer(name, constraint, count) if count else []
            if len(group) != count:
                raise ValueError(
                    f"number of operands and types do not match: "
                    f"got {count} operands and {len(group)} types"
                )
            types.extend(group)
        return types

    def _result_types(self) -> list[Type]:
        definition = self._definition
        if "results" in self.types and not definition.declares("results"):
            return self.types["results"]
        types: list[Type] = []
        for name, constraint in definition.results.items():
            group = self.types.get(name)
            if group is None:
                is_single = not constraint.is_variadic and not constraint.is_optional
                group = self._infer(name, constraint, int(is_single))
            types.extend(group)
        return types

    def _known(self, name: str) -> Type | None:
        group = self.types.get(name)
        if group:
            return group[0]
        definition = self._definition
        for whole, declared in (("results", definition.results), ("operands", definition.operands)):
            if whole in self.types and name in declared and not definition.declares(whole):
                positions = split_groups(declared, len(self.types[whole]))[name]
                if len(positions) and positions.start < len(self.types[whole]):
                    return self.types[whole][positions.start]
        attribute = self.attributes.get(name)
        return attribute.type if isinstance(attribute, TypedAttr) else None

    def _infer(self, name: str, constraint: Constraint, count: int) -> list[Type]:
        definition = self._definition
        if constraint.implied is not None:
            return [constraint.implied] * count
        peers: list[str] = []
        if definition.bits & HAS_SAME_TYPE:
            peers = [*definition.operands, *definition.results]
        for rule in definition.types:
            if isinstance(rule, SameType) and name in rule.names:
                peers.extend(rule.names)
            elif isinstance(rule, DerivedType) and rule.target == name:
                source = self._known(rule.source)
                if source is not None:
                    derived = rule.derive(source)
                    if derived is None:
                        raise ValueError(f"invalid kind of type specified: '{source}'")
                    return [derived] * count if isinstance(derived, Type) else list(derived)
        for peer in peers:
            known = self._known(peer)
            if known is not None:
                return [known] * count
        if not count:
            return []
        raise ValueError(f"the syntax gives no type for '{name}'")
