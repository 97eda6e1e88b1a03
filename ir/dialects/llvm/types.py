"""LLVM's types: their syntax, and which builtin types belong with them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from ...attributes.base import Type, quote
from ...attributes.dialect import DialectType, declaration_of, parameters_of
from ...attributes.types import I1, FloatType, IntegerType, VectorType
from ...declare.definition import Directive
from ...declare.parameters import BOOL, INTEGER, STRING, TYPE, array_of
from .extension import CODE

if TYPE_CHECKING:
    from ...declare.parametric import Values
    from ...text.parser import Parser
    from ...text.printer import Printer


_FLOATS = ("bf16", "f16", "f32", "f64", "f80", "f128")
_NO_VALUES = ("void", "label", "metadata", "func", "token")
_NESTED = ("array", "ptr", "struct", "target", "ppc_fp128", "x86_amx", *_NO_VALUES)


@cache
def kind_of(type: object) -> str:
    """The mnemonic of a type of this dialect, and `""` for anything else."""
    return type.mnemonic if isinstance(type, DialectType) and type.dialect == "llvm" else ""


def field(type: Any, name: str) -> Any:
    """A parameter of a type or attribute of this dialect."""
    return parameters_of(type)[name]


def is_float(type: object) -> bool:
    return (
        type.format.name in _FLOATS if isinstance(type, FloatType) else kind_of(type) == "ppc_fp128"
    )


def is_vector(type: object) -> bool:
    if not isinstance(type, VectorType) or len(type.shape) != 1:
        return False
    element = type.element_type
    if isinstance(element, IntegerType):
        return not element.signedness
    return is_float(element) or kind_of(element) == "ptr" or _is_foreign_pointer(element)


def _is_foreign_pointer(type: object) -> bool:
    """Whether it is a `!ptr.ptr` into one of LLVM's address spaces."""
    return isinstance(type, DialectType) and str(type).startswith("!ptr.ptr<#llvm.address_space")


def is_compatible_outside(type: object) -> bool:
    """Whether LLVM has such a type, whatever is nested in it."""
    if isinstance(type, IntegerType):
        return not type.signedness
    if isinstance(type, VectorType):
        return len(type.shape) == 1
    return kind_of(type) != "" or is_float(type) or _is_foreign_pointer(type)


def _nested_types(type: object) -> tuple[Type, ...]:
    kind = kind_of(type)
    if isinstance(type, VectorType):
        return (type.element_type,)
    if not isinstance(type, DialectType) or not kind:
        return ()
    values = [x if isinstance(x, tuple) else (x,) for x in parameters_of(type).values()]
    return tuple([each for value in values for each in value if isinstance(each, Type)])


@cache
def is_compatible(type: object) -> bool:
    """Whether LLVM has this type, and all that is nested in it."""
    return is_compatible_outside(type) and all(map(is_compatible, _nested_types(type)))


def is_loadable(type: object) -> bool:
    kind = kind_of(type)
    if kind == "struct":
        return not field(type, "opaque")
    return is_compatible_outside(type) and kind not in ("void", "func")


def scalar_of(type: Type) -> Type:
    return type.element_type if isinstance(type, VectorType) else type


def members(type: Type) -> tuple[Type, ...]:
    """The fields of a struct."""
    return field(type, "body") or ()


@cache
def _bare(mnemonic: str) -> Type:
    return DialectType.get("llvm", mnemonic)


def parse_nested(parser: Parser) -> Type:
    """Inside another, a type of this dialect may leave out its `!llvm.`."""
    found = None if parser.at("ptr") else parser.optional_type()
    if found is not None:
        return found
    start, word = parser.position(), parser.keyword()
    if word not in _NESTED:
        parser.fail(f"unknown LLVM type: {word}", start)
    if not parser.at("<") and word in ("ptr", "void"):
        return _bare(word)
    nested = parser.stripped("!llvm." + word)
    assert isinstance(nested, Type)
    return nested


def spell_nested(printer: Printer, type: Type) -> str:
    return printer.type(type).removeprefix(_omitted_prefix(type))


@cache
def _omitted_prefix(type: Type) -> str:
    return "!llvm." if is_compatible(type) and not is_float(type) else ""


def function_type(result: Type | None, inputs: list[Type], is_variadic: bool) -> Type:
    """The `!llvm.func`. Without a result it returns `void`."""
    return _function_type(result, tuple(inputs), is_variadic)


@cache
def _function_type(result: Type | None, inputs: tuple[Type, ...], is_variadic: bool) -> Type:
    made: Type = declaration_of("!llvm.func").get(
        returnType=result or _bare("void"), params=inputs, varArg=is_variadic
    )
    return made


@cache
def results_of(function: Type) -> tuple[Type, ...]:
    """What a function of this `!llvm.func` returns: one type, or none."""
    result = field(function, "returnType")
    return () if kind_of(result) == "void" else (result,)


def _parse_element(parser: Parser, values: Values, name: str) -> None:
    values[name] = parse_nested(parser)


def _print_element(printer: Printer, values: Values, name: str) -> None:
    printer.write(spell_nested(printer, values[name]))


def _parse_inputs(parser: Parser, values: Values, *names: str) -> None:
    inputs: list[Type] = []
    is_variadic = False
    while not is_variadic and not parser.at(")") and (not inputs or parser.accept(",")):
        is_variadic = parser.accept("...")
        inputs += [] if is_variadic else [parse_nested(parser)]
    parser.expect(")")
    values.update(params=tuple(inputs), varArg=is_variadic)


def _print_inputs(printer: Printer, values: Values, *names: str) -> None:
    items = [spell_nested(printer, each) for each in values["params"]]
    printer.write(", ".join(items + ["..."] * values["varArg"]) + ")")


def _parse_target_parameters(parser: Parser, values: Values, *names: str) -> None:
    types: list[Type] = []
    numbers: list[int] = []
    while not (types or numbers) or parser.accept(","):
        number = INTEGER.parse(parser) if numbers else parser.attempt(parser.integer)
        if number is None:
            types.append(parse_nested(parser))
        else:
            numbers.append(number)
    values.update(typeParams=tuple(types), intParams=tuple(numbers))


def _print_target_parameters(printer: Printer, values: Values, *names: str) -> None:
    items = [*map(printer.type, values["typeParams"]), *map(str, values["intParams"])]
    printer.write(", ".join(items))


def _parse_struct(parser: Parser) -> Values:
    """A struct that contains itself does so by its name alone, and that one has no `body`."""
    parser.expect("<")
    values: Values = {"name": parser.string() if parser.at('"') else None}
    if values["name"] is None or parser.accept(","):
        values["opaque"] = parser.accept("opaque")
        if not values["opaque"]:
            values["packed"] = parser.accept("packed")
            values["body"] = tuple(parser.enclosed("(", lambda: parse_nested(parser), ")"))
    parser.expect(">")
    return values


def _print_struct(printer: Printer, values: Values) -> None:
    items = [] if values["name"] is None else [quote(values["name"])]
    if values["opaque"]:
        items.append("opaque")
    elif values["body"] is not None:
        fields = ", ".join([spell_nested(printer, each) for each in values["body"]])
        items.append(f"{'packed ' * values['packed']}({fields})")
    printer.write(f"<{', '.join(items)}>")


def _verify_struct(values: Values) -> None:
    if values["name"] is None and (values["opaque"] or values["body"] is None):
        raise ValueError("only identified structs can be opaque")
    for each in values["body"] or ():
        if kind_of(each) in _NO_VALUES:
            raise ValueError(f"invalid LLVM structure element type: '{each}'")


def _verify_array(values: Values) -> None:
    if kind_of(values["elementType"]) in _NO_VALUES:
        raise ValueError(f"invalid array element type: '{values['elementType']}'")


def _verify_function(values: Values) -> None:
    if kind_of(values["returnType"]) in ("func", "metadata", "label"):
        raise ValueError(f"invalid function result type: '{values['returnType']}'")
    for each in values["params"]:
        if kind_of(each) in ("void", "func"):
            raise ValueError(f"invalid function argument type: '{each}'")


_FIELDS = array_of(TYPE).optional()
_FIELDS.default = None

for _name in ("void", "label", "metadata", "token"):
    CODE.type(_name, parameters={})
CODE.type("array", verify=_verify_array)
CODE.type("func", verify=_verify_function)
CODE.type(
    "struct",
    parameters={
        "name": STRING.optional(),
        "body": _FIELDS,
        "packed": BOOL.optional(False),
        "opaque": BOOL.optional(False),
    },
    parse=_parse_struct,
    print=_print_struct,
    verify=_verify_struct,
)
CODE.directive("PrettyLLVMType", Directive(_parse_element, _print_element))
CODE.directive("FunctionTypes", Directive(_parse_inputs, _print_inputs))
CODE.directive("ExtTypeParams", Directive(_parse_target_parameters, _print_target_parameters))
CODE.predicate("isCompatibleType", is_compatible)
CODE.predicate("isCompatibleOuterType", is_compatible_outside)
CODE.predicate("isCompatibleFloatingPointType", is_float)
CODE.predicate("isCompatibleVectorType", is_vector)
CODE.predicate("isLoadableType", is_loadable)
CODE.predicate("LLVMVoidType", lambda type: kind_of(type) == "void")
CODE.predicate("LLVMTokenType", lambda type: kind_of(type) == "token")
CODE.predicate("isScalableVectorType", lambda x: isinstance(x, VectorType) and any(x.scalable))
CODE.predicate("getVectorNumElements", lambda x: x.shape[0] if is_vector(x) else 0)
CODE.predicate(
    "getValAndBoolStructType", lambda x: declaration_of("!llvm.struct").get(body=[x, I1])
)
# No type of MLIR's own has this interface, and that of another dialect may.
CODE.predicate(
    "PointerElementTypeInterface", lambda x: isinstance(x, DialectType) and not kind_of(x)
)
