"""The declaration of an operation, from its entry in a table and from code."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final

from ..attributes.base import Type
from ..core import Operation
from ..declare.constraints import Constraint
from ..declare.definition import DerivedType, Directive, OpDefinition, SameType, is_variable
from ..dialects.signatures import verify_entry_arguments
from ..errors import Invalid
from ..text.format_elements import result_group
from ..text.syntax import hooks_of
from ..traits import PURE, RECURSIVE_EFFECTS, SAME_TYPE, Effect, Trait
from . import code
from .files import Entry
from .layers import Layer
from .terms import Term, Unknown
from .traits import TYPE_CHECKS, effects_listed, traits_named

if TYPE_CHECKING:
    from ..text.op_state import OpState
    from ..text.parser import Parser

_SECTIONS: Final = ("operands", "results", "attributes", "regions", "successors")
_SHARED: Final = ("parse", "print", "verify_types", "verify", "verify_regions", "verify_symbols")
_COPY: Final = "TypesOfPeer"
_TYPED: Final = re.compile(r"type \(([^()]*)\)")
# What C++ that a table only mentions would have given, and what follows from its absence.
_CODE: Final = {
    "syntax": (("syntax", "parse"), "its parser: generic form only"),
    "effects": (("effects",), "its effects: it may do anything"),
    "verifier": (_SHARED[2:], "its verifier: only its constraints are checked"),
    "result names": (("result_names",), "its result names: results are numbered"),
    "parent": (("parent",), "its parents: unchecked"),
    "terminator": (("terminator",), "its implied terminator: that must be written"),
}


def build_operation(
    layer: Layer,
    name: str,
    entry: Entry,
    additions: list[dict[str, Any]],
    model: Callable[[str], OpDefinition],
) -> tuple[OpDefinition, list[str]]:
    """Also says what is missing. `model` finds the operation that an addition is `like`."""
    arguments = _arguments(layer, entry)
    own_syntax = arguments.get("syntax")
    given: set[str] = set()
    for addition in additions:
        more = {key: addition[key] for key in addition if key not in ("like", "new", "without")}
        if addition.get("like"):
            other = model(addition["like"])
            for part in ("operands", "results", "regions", "successors"):
                if list(getattr(other, part)) != list(arguments[part]):
                    names = ", ".join(getattr(other, part)) or "none"
                    raise ValueError(f"to be like '{other.name}', its {part} must be: {names}")
            more = {key: getattr(other, key) for key in _SHARED if getattr(other, key)} | more
        code.merge(arguments, more)
        given.update(more)
        without = addition.get("without", ())
        arguments["traits"] = [each for each in arguments["traits"] if each not in without]
    missing: list[str] = []
    if "syntax" in arguments:
        arguments["directives"] = layer.directives(_tokens(arguments))[0] | arguments["directives"]
        gaps = _gaps(layer, entry, arguments, arguments["syntax"] == own_syntax)
        missing = [f"{each}: generic form only" for each in dict.fromkeys(gaps)]
        if missing:
            del arguments["syntax"]
    if "syntax" not in arguments and "parse" not in arguments:
        arguments["default_dialect"] = ""  # in generic form, the regions need every prefix
    for each in entry.get("code", ()):
        keys, consequence = _CODE.get(each, (("attributes",), f"the {each}"))
        missing += [] if given.intersection(keys) else [consequence]
    definition = OpDefinition(name, **arguments)
    try:
        if own_syntax is not None and definition.syntax == own_syntax:
            hooks_of(definition)
    except SyntaxError as error:
        definition.syntax, definition.default_dialect = None, ""
        missing.append(f"a format that we can read ({error}): generic form only")
    return definition, missing


def unchecked(layer: Layer, entry: Entry) -> list[str]:
    """The names of the predicates that an operation's constraints and rules lack."""
    parts = [part for section in _SECTIONS for part in entry.get(section, ())]
    names = [name for part in parts for name in layer.unchecked(part[1])]
    for rule in entry.get("rules", ()):
        names += layer.evaluator.missing(rule.get("test", rule.get("type")))
    return list(dict.fromkeys(names))


def _tokens(arguments: dict[str, Any]) -> list[str]:
    return re.findall(r"custom<\w+>", arguments["syntax"] or "")


def _arguments(layer: Layer, entry: Entry) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        section: {x[0]: layer.part(x[1], x[2] if x[2:] else {}) for x in entry.get(section, ())}
        for section in _SECTIONS
    }
    names = entry.get("traits", ())
    traits = traits_named(names, arguments["operands"], arguments["attributes"])
    if "parents" in entry or "parent" in entry.get("code", ()):
        traits.append(Trait("HasParent"))
    arguments |= {
        "traits": traits,
        "types": _type_rules(layer, entry, arguments),
        "parent": entry.get("parents", ()),
        "terminator": entry.get("terminator", ""),
        "default_dialect": entry.get("default_dialect", ""),
        "directives": {},
        "verify_types": _rule_checker(layer, entry),
        "verify": verify_entry_arguments if "FunctionOpInterface" in names else None,
    }
    if "SameVariadicOperandSize" in names or "SameVariadicResultSize" in names:
        arguments["segments"] = "AttrSizedOperandSegments" in names
    if "effects" in entry:
        arguments["effects"] = effects_listed(entry["effects"])
    elif "effects" in entry.get("code", ()) or (PURE in traits and RECURSIVE_EFFECTS not in traits):
        arguments["effects"] = Effect.UNKNOWN
    if "syntax" in entry:
        copies = _copies(entry, arguments)
        arguments["syntax"] = " ".join(entry["syntax"]) + copies
        if copies:
            arguments["directives"] = {_COPY: Directive(_copy_types, lambda *_: None)}
    if "result_names" in entry:
        arguments["result_names"] = _namer(entry["result_names"], list(arguments["results"]))
    return arguments


def _namer(names: Sequence[str], groups: Sequence[str]) -> Callable[[Operation], Sequence[str]]:
    """The first result of each group gets the group's name."""

    def result_names(op: Operation) -> list[str]:
        found = [""] * len(op.results)
        for name, group in zip(names, groups, strict=False):
            for value in result_group(op, group)[:1]:
                found[value.index] = name
        return found

    return result_names


def _type_rules(layer: Layer, entry: Entry, parts: dict[str, Any]) -> list[SameType | DerivedType]:
    rules: list[SameType | DerivedType] = []
    declared = {*parts["operands"], *parts["results"], *parts["attributes"]}
    for rule in entry.get("rules", ()):
        if _lists_in(rule, entry):
            continue
        if "same" in rule and declared.issuperset(rule["same"]):
            rules.append(SameType(*rule["same"]))
        elif "type" in rule and not layer.evaluator.missing(rule["type"]):
            if declared.issuperset((rule["to"], rule["from"])):
                derive = _deriver(layer, rule["type"])
                rules.append(DerivedType(rule["to"], rule["from"], derive, "", checked=False))
    if "SameTypeOperands" in entry.get("traits", ()):
        message = "requires all operands to have the same type"
        rules.append(SameType(*parts["operands"], message=message))
    return rules


def _equated(rule: Entry) -> list[str]:
    """The parts to which a rule gives the same types."""
    return [rule["from"], rule["to"]] if rule.get("type") == ["self"] else rule.get("same", [])


def _lists_in(rule: Entry, entry: Entry) -> list[str]:
    """The same, if all are variadic. Their types then agree position by position."""
    values = [*entry.get("operands", ()), *entry.get("results", ())]
    lists = {x[0] for x in values if x[2:] and x[2].get("count") == "variadic"}
    return _equated(rule) if lists.issuperset(_equated(rule)) else []


def _copies(entry: Entry, parts: dict[str, Any]) -> str:
    """A tail for the format, which gives a group whose types are not written those of its peer.

    A type rule cannot: it knows one type, and not how many results there are.
    """
    written, tail = _written(" ".join(entry["syntax"]), parts), ""
    groups = {name for name, each in parts["results"].items() if is_variable(each)}
    for rule in entry.get("rules", ()):
        sources = [name for name in _equated(rule) if name in written]
        for name in _equated(rule) if sources else ():
            if name not in written and (name in groups or _lists_in(rule, entry)):
                tail += f" `` custom<{_COPY}> ( type ( ${name} ) , ref ( type ( ${sources[0]} ) ) )"
                written.add(name)
    return tail


def _copy_types(parser: Parser, state: OpState, target: str, source: str) -> None:
    state.types[target] = list(state.types.get(source, ()))


def _deriver(layer: Layer, term: Term) -> Callable[[Type], Any]:
    def derive(source: Type) -> Any:
        try:
            return layer.evaluator.value(term, source, {})
        except Unknown:
            return None

    return derive


def _rule_checker(layer: Layer, entry: Entry) -> Callable[[Operation], None] | None:
    """Checks the rules that are terms, each of which passes where it has no value."""
    tests: list[tuple[Term, str]] = []
    for rule in entry.get("rules", ()):
        if "test" in rule:
            tests.append((rule["test"], rule.get("summary", "")))
        elif "same" in rule:
            lists = [["type", ["of", name]] for name in _lists_in(rule, entry)]
            tests += [(["==", lists[0], each], rule.get("summary", "")) for each in lists[1:]]
        elif "type" in rule and rule.get("checked", True):
            derived = ["with", ["type", ["of", rule["from"]]], rule["type"]]
            tests.append((["==", derived, ["type", ["of", rule["to"]]]], rule.get("summary", "")))
    checks = [TYPE_CHECKS[each] for each in entry.get("traits", ()) if each in TYPE_CHECKS]
    if not tests and not checks:
        return None

    def verify_types(op: Operation) -> None:
        parts = _parts(op, entry) if tests else {}
        for test, summary in tests:
            if not layer.evaluator.holds(test, op, parts):
                raise Invalid(f"failed to verify that {summary}")
        for check in checks:
            check(op)

    return verify_types


def _parts(op: Operation, entry: Entry) -> dict[str, Any]:
    """By name: an attribute, a value's type, the types of a variadic group, or `None`."""
    parts: dict[str, Any] = {x[0]: op.get_attribute(x[0]) for x in entry.get("attributes", ())}
    for section, group in (("operands", Operation.operand_group), ("results", result_group)):
        for name, _, *options in entry.get(section, ()):
            types = tuple([value.type for value in group(op, name)])
            is_many = options and options[0].get("count") == "variadic"
            parts[name] = types if is_many else types[0] if types else None
    parts["operand-types"] = tuple([value.type for value in op.operands])
    parts["result-types"] = tuple([value.type for value in op.results])
    return parts


def _gaps(layer: Layer, entry: Entry, arguments: dict[str, Any], is_own: bool) -> list[str]:
    """The code without which a format cannot be read. An extension answers for its own."""
    syntax: str = arguments["syntax"] or ""
    gaps = [each for each in _tokens(arguments) if each[7:-1] not in arguments["directives"]]
    if not is_own:
        return gaps
    outside = re.sub(r"custom<\w+> \((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)", "", syntax).split()
    for name, key, *_ in entry.get("attributes", ()):
        if layer.lacks_syntax(key) and f"${name}" in outside:
            if arguments["attributes"][name].parse is None:
                gaps.append(f"the syntax of property '{name}'")
    typed = _typed(syntax, arguments)
    untyped = [x for x in arguments["operands"] if x not in typed]
    if "infer_results" not in arguments:
        untyped += [x for x in arguments["results"] if x not in typed]
    return gaps + [f"the type of '{name}'" for name in untyped]


def _written(syntax: str, arguments: dict[str, Any]) -> set[str]:
    """The parts whose types are written."""
    written: set[str] = set()
    for word in " ".join(_TYPED.findall(syntax)).split():
        written.update(arguments[word] if word in ("operands", "results") else [word[1:]])
    return written


def _typed(syntax: str, arguments: dict[str, Any]) -> set[str]:
    """The parts whose types are written, or follow from what is."""
    values: dict[str, Constraint] = arguments["operands"] | arguments["results"]
    typed = {*arguments["attributes"], *_written(syntax, arguments)}
    typed.update(
        name
        for name, each in values.items()
        if each.implied is not None and (name in arguments["operands"] or not is_variable(each))
    )
    rules = [
        *arguments["types"],
        *([SameType(*values)] if SAME_TYPE in arguments["traits"] else []),
    ]
    for rule in rules * len(rules):
        if isinstance(rule, DerivedType):
            typed.update([rule.target] if rule.source in typed else [])
        elif typed.intersection(rule.names):
            typed.update(rule.names)
    return typed
