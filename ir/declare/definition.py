"""The declaration of one kind of operation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..attributes.base import Attribute, Type
from ..attributes.dense import DenseArrayAttr
from ..attributes.types import I32
from ..border_table import border_of, ties_of
from ..interfaces import Interface
from ..traits import (
    HAS_GRAPH_REGIONS,
    HAS_RECURSIVE_EFFECTS,
    HAS_SINGLE_BLOCK,
    IS_PURE,
    IS_TERMINATOR,
    Effect,
    Trait,
    bits_of,
)
from .constraints import (
    ANY,
    ANY_REGION,
    SUCCESSOR,
    Constraint,
    defaulted,
    dense_array_attr,
    optional,
    variadic,
)

if TYPE_CHECKING:
    from ..core import Operation, Region
    from ..symbols import SymbolTable
    from ..text.op_state import OpState
    from ..text.parser import Parser
    from ..text.printer import Printer

Hooks = tuple[Callable[["Parser", "OpState"], None], Callable[["Printer", "Operation"], None]]

InferResults = Callable[[Mapping[str, Sequence[Type]], Mapping[str, Attribute]], Sequence[Type]]

SEGMENTS = "operandSegmentSizes"
RESULT_SEGMENTS = "resultSegmentSizes"

OPTIONAL_SYMBOL = Trait("OptionalSymbol")
"""A symbol that is valid without a name."""

UNKNOWN_REGION_KINDS = Trait("RegionKindInterface")
"""Code that we lack says which regions are graphs, so any region of one block may be one."""


class SameType:
    """A rule: these operands, results and attributes have one type. `message` words the error."""

    def __init__(self, *names: str, message: str = "") -> None:
        self.names = names
        listed = ", ".join(names)
        self.message = message or f"failed to verify that all of {{{listed}}} have same type"


class DerivedType:
    """A rule: the type of `target` is `derive` of the type of `source`.

    For a variadic target, `derive` gives all its types. It gives `None` where there is no answer.
    A rule that is not `checked` only serves custom syntax.
    """

    def __init__(
        self,
        target: str,
        source: str,
        derive: Callable[[Any], Type | Sequence[Type] | None],
        summary: str,
        *,
        checked: bool = True,
    ) -> None:
        self.names = (target, source)
        self.checked = checked
        self.target = target
        self.source = source
        self.derive = derive
        self.message = f"failed to verify that {summary}"


class Directive:
    """The code behind `custom<Name>($a, $b)`. Both functions also get the names, `"a"` and `"b"`.

    They are called as `parse(parser, state, *names)` and `print(printer, op, *names)`. In the
    format of a type or attribute, both get its parameters, as a `dict`, in second place. An
    argument in `type(...)` or `ref(...)` is its name too. Where the directive opens an optional
    group, `parse` returns `False` if there is nothing to read.
    """

    def __init__(self, parse: Callable[..., object], print: Callable[..., None]) -> None:
        self.parse = parse
        self.print = print


class OpDefinition:
    """One kind of operation. `Dialect.op` takes these arguments and makes it.

    Args:
        operands, results, attributes, regions, successors: each by name, with its constraint.
            The attributes are the operation's properties. With more than one operand of
            variable length, `operandSegmentSizes` is declared too, and for results
            `resultSegmentSizes`, without which their groups are of one size.
        open: on if it may have other properties too, which `effects` and the hooks allow for.
            Otherwise one that is not declared makes the operation opaque to passes.
        segments: off if groups of variable length are all of one size, which then is not stored.
        traits: `Trait`s and `Interface` instances.
        types: `SameType` and `DerivedType` rules, which custom syntax also uses to infer types.
        infer_results: gives the result types where custom syntax has none, from the types of the
            operands and from the attributes, both by name.
        effects: `Effect` bits, or a function from the attributes to them. The default is
            unknown, or none with the trait `PURE` or `RECURSIVE_EFFECTS`.
        parent: the operations that may hold this one.
        terminator: the operation that ends each single-block region, and that syntax may omit.
        default_dialect: the dialect whose prefix may be left out inside the regions.
        syntax: custom syntax, in the language of MLIR's `assemblyFormat`.
        directives: the `custom<Name>(...)` parts of `syntax`, by name.
        parse, print: custom syntax as code, where a format cannot say it. Without regions, the
            text may depend only on the operation's own attributes, types and value names.
        result_names: the name to print for each result, or `""`; or a function that gives them
            from attributes and types.
        argument_names: gives the name to print for each argument of a region's entry block.
        verify_types: checks that read only attributes and the types of operands and results.
            It runs once for each combination of them.
        verify: other checks, before the regions are verified.
        verify_regions: checks after the regions are verified.
        verify_symbols: checks of the symbols that the operation refers to. Like `verify_types`
            it may read only attributes and types, as it also runs on stand-ins.
    """

    def __init__(
        self,
        name: str,
        *,
        operands: Mapping[str, Constraint] | None = None,
        results: Mapping[str, Constraint] | None = None,
        attributes: Mapping[str, Constraint] | None = None,
        regions: Mapping[str, Constraint] | None = None,
        successors: Mapping[str, Constraint] | None = None,
        traits: Sequence[Trait | Interface] = (),
        types: Sequence[SameType | DerivedType] = (),
        open: bool = False,
        segments: bool = True,
        infer_results: InferResults | None = None,
        effects: int | Callable[[Mapping[str, Attribute]], int] | None = None,
        parent: Sequence[str] = (),
        terminator: str = "",
        default_dialect: str = "",
        syntax: str | None = None,
        directives: Mapping[str, Directive] | None = None,
        parse: Callable[[Parser, OpState], None] | None = None,
        print: Callable[[Printer, Operation], None] | None = None,
        result_names: Sequence[str] | Callable[[Operation], Sequence[str]] = (),
        argument_names: Callable[[Region], Sequence[str]] | None = None,
        verify_types: Callable[[Operation], None] | None = None,
        verify: Callable[[Operation], None] | None = None,
        verify_regions: Callable[[Operation], None] | None = None,
        verify_symbols: Callable[[Operation, SymbolTable], None] | None = None,
    ) -> None:
        self.name = name
        self.is_open = open
        self.operands = dict(operands or {})
        self.results = dict(results or {})
        self.attributes = dict(attributes or {})
        self.regions = dict(regions or {})
        self.constrains_regions = any(each is not ANY_REGION for each in self.regions.values())
        self.successors = dict(successors or {})
        if SEGMENTS in self.attributes or (segments and _several_vary(self.operands)):
            empty = DenseArrayAttr.get([0] * len(self.operands), I32)
            self.attributes[SEGMENTS] = defaulted(dense_array_attr(I32), empty)
        if RESULT_SEGMENTS in self.attributes or (segments and _several_vary(self.results)):
            self.attributes[RESULT_SEGMENTS] = optional(dense_array_attr(I32))
        self.has_segments = SEGMENTS in self.attributes
        self.has_result_segments = RESULT_SEGMENTS in self.attributes
        self.infer_results = infer_results
        self.traits = tuple(traits)
        self.interfaces = [each for each in traits if isinstance(each, Interface)]
        self.bits = HAS_SINGLE_BLOCK if terminator else 0
        for each in traits:
            self.bits |= bits_of(each) if isinstance(each, Trait) else 0
        if UNKNOWN_REGION_KINDS in self.traits:
            self.bits |= HAS_GRAPH_REGIONS
        self.types = tuple(types)
        # The attributes that say how operands and results are grouped, and those in type rules.
        self.size_attributes = [x for x in (SEGMENTS, RESULT_SEGMENTS) if x in self.attributes]
        self.size_attributes += [x.segments for x in self.operands.values() if x.segments]
        self.typed_attributes = [x for rule in types for x in rule.names if x in self.attributes]
        effect_free = self.bits & (IS_PURE | HAS_RECURSIVE_EFFECTS)
        assumed = Effect.NONE if effect_free else Effect.UNKNOWN
        self.effects = assumed if effects is None else effects
        self.parent = (parent,) if isinstance(parent, str) else tuple(parent)
        # It is only as pure as what it holds. A terminator's regions just describe its results.
        if self.regions and self.effects != Effect.UNKNOWN and not self.bits & IS_TERMINATOR:
            self.bits |= HAS_RECURSIVE_EFFECTS
        self.border: int = border_of(name, traits)
        has_operands = bool(operands) and not open  # the declaration of an open one may not say
        self.ties: int = ties_of(name, traits, has_parent=bool(parent), has_operands=has_operands)
        self.terminator = terminator
        self.default_dialect = default_dialect
        self.syntax = syntax
        self.directives = dict(directives or {})
        self.parse = parse
        self.print = print
        self.result_names: Callable[[Operation], Sequence[str]] | None = None
        if result_names:
            self.result_names = result_names if callable(result_names) else _always(result_names)
        self.argument_names = argument_names
        self.verify_types = verify_types
        self.verify = verify
        self.verify_regions = verify_regions
        self.verify_symbols = verify_symbols
        if (parse is None) != (print is None) or (syntax is not None and parse is not None):
            raise ValueError(f"'{name}' needs either `syntax`, or both `parse` and `print`")
        for part in [part for rule in types for part in rule.names]:
            if not self.declares(part) and part not in self.attributes:
                raise ValueError(f"a type rule of '{name}' names '{part}', which is not declared")

    def declares(self, name: str) -> bool:
        """Whether an operand or result has this name."""
        return name in self.operands or name in self.results

    def defaults(self) -> dict[str, Attribute]:
        return {
            name: each.default
            for name, each in self.attributes.items()
            if each.stores_default and each.default is not None
        }


def unconstrained_parts() -> dict[str, Any]:
    """The arguments of `OpDefinition` that admit any parts and properties."""
    return {
        "operands": {"operands": variadic(ANY)},
        "results": {"results": variadic(ANY)},
        "regions": {"regions": variadic(ANY_REGION)},
        "successors": {"successors": variadic(SUCCESSOR)},
        "open": True,
    }


def _always(names: Sequence[str]) -> Callable[[Operation], Sequence[str]]:
    return lambda op: names


def is_variable(constraint: Constraint) -> bool:
    return constraint.is_variadic or constraint.is_optional


def _several_vary(declared: Mapping[str, Constraint]) -> bool:
    return sum(map(is_variable, declared.values())) > 1


def split_groups(
    declared: dict[str, Constraint], count: int, segments: Sequence[int] | None = None
) -> dict[str, range]:
    """Give each declared name its positions among `count` operands, results or the like.

    Without `segments`, the groups of variable length share what the others leave.
    """
    if segments is None:
        variable = [is_variable(each) for each in declared.values()]
        shares = variable.count(True)
        size = max(count - len(declared) + shares, 0) // max(shares, 1)
        segments = [size if each else 1 for each in variable]
    groups, start = {}, 0
    for index, name in enumerate(declared):
        groups[name] = range(start, start + segments[index])
        start += segments[index]
    return groups
