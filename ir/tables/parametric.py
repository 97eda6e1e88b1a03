"""The declaration of a type or attribute, from its entry in a table and from code."""

from __future__ import annotations

from typing import Any, Final, cast

from ..attributes.types import FloatType, IntegerType
from ..declare import parameters
from ..declare.constraints import Constraint, dense_array_attr
from ..declare.parameters import Parameter
from ..declare.parametric import Parametric
from ..text.parameter_format import ParameterText
from . import code
from .files import Entry
from .layers import Layer
from .terms import scalar_named

_PLAIN: Final = {
    "bool": parameters.BOOL,
    "string": parameters.STRING,
    "float": parameters.FLOAT,
    "float32": parameters.floating(FloatType.get("f32")),
    "affine-map": parameters.AFFINE_MAP,
    "self-type": parameters.SELF_TYPE,
}


def build_parametric(layer: Layer, key: str, entry: Entry | None) -> tuple[Parametric, list[str]]:
    """Also says what is missing. Without all of its syntax, a type is kept as text."""
    name = f"{key[0]}{layer.dialect}.{key[1:]}"
    arguments: dict[str, Any] = {}
    if entry is not None:
        listed = entry.get("parameters", [])
        arguments["parameters"] = {each[0]: _parameter(layer, *each[1:]) for each in listed}
        arguments["alias"] = entry.get("alias", "")
        if "syntax" in entry:
            arguments["syntax"] = " ".join(entry["syntax"])
            arguments["directives"] = layer.directives(entry["syntax"])[0]
    for more in code.given(layer.dialect, key[0], key[1:]):
        code.merge(arguments, more)
    missing = [] if entry is None or "parse" in arguments else _missing(entry, arguments)
    if not missing and "normalize" not in arguments:
        for parameter, kind in arguments.get("parameters", {}).items():
            arguments["parameters"][parameter] = kind or _ANYTHING
        made = Parametric(name, **arguments)
        try:
            if entry is not None and made.syntax == " ".join(entry.get("syntax", ())):
                ParameterText(made)
            return made, []
        except SyntaxError as error:
            missing = [f"a format that we can read ({error})"]
    kept = {word: arguments[word] for word in ("normalize", "alias") if word in arguments}
    return Parametric(name, **kept), [f"{each}: kept as text" for each in missing]


_ANYTHING: Final = Parameter(
    "any value", lambda value: True, parameters.ATTRIBUTE.parse, lambda printer, value: str(value)
)


def _missing(entry: Entry, arguments: dict[str, Any]) -> list[str]:
    if "syntax" not in arguments:
        return ["its parser"] if "syntax" in entry.get("code", ()) else []
    syntax: str = arguments["syntax"]
    tokens = syntax.split()
    missing = [x for x in tokens if x[:7] == "custom<" and x[7:-1] not in arguments["directives"]]
    in_directives = {
        token[1:] for each in syntax.split("custom<")[1:] for token in each.split(")")[0].split()
    }
    return missing + [
        f"the syntax of parameter '{name}'"
        for name, kind in arguments["parameters"].items()
        if kind is None and name not in in_directives
    ]


def _parameter(layer: Layer, kind: list[Any], options: Entry | None = None) -> Parameter | None:
    found = _kind(layer, kind)
    if found is None or options is None or "default" not in options:
        return found
    return found.optional(options["default"])


def _kind(layer: Layer, kind: list[Any]) -> Parameter | None:
    word = kind[0]
    if word == "integer":
        return parameters.integer(kind[1], kind[2] == "signed")
    if word == "enum":
        return layer.enum(kind[1]).quoted_parameter() if kind[2:] else layer.enum(kind[1]).parameter
    if word == "code":
        return layer.parameter(kind[1])
    if word == "array":
        item = _kind(layer, kind[1])
        return None if item is None else parameters.array_of(item)
    if word not in ("type", "attribute"):
        return _PLAIN.get(word)
    if kind[1] == word:
        return parameters.TYPE if word == "type" else parameters.ATTRIBUTE
    if kind[1][0] in "!#":
        return parameters.of(parameters.declared(kind[1]))
    if kind[1].startswith("array<"):
        return parameters.of(dense_array_attr(cast(IntegerType, scalar_named(kind[1][6:-1]))))
    test = ["is", ["self"], kind[1]]
    return parameters.of(Constraint(kind[1], lambda x: layer.evaluator.holds(test, x, {})))
