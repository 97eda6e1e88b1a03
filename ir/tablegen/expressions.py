"""From the small C++ expressions in records to the terms of a table.

Only calls whose meaning is fixed by MLIR's core are understood. Any other call becomes a `call`
term, which is looked up by name, and any other construct raises `Untranslatable`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from ..attributes.floats import FORMATS
from .records import Records, last_word

Term = Any
SELF: Final = ["self"]

_TEMPLATES: Final = (
    "isa|isa_and_nonnull|isa_and_present|cast|dyn_cast|static_cast|getType|getAttr|hasTrait"
    "|hasPromiseOrImplementsInterface|ArrayRef|SmallVector"
)
_TOKEN: Final = re.compile(
    rf"(?:::)?(?:\w+::)*(?:{_TEMPLATES})<[\w:, ]*>|[0-9]\w*|\$\w+|(?:::)?\w+(?:::\w+)*"
    r'|"[^"\\]*"|&&|\|\||[=!<>]=|->|\S'
)
_LEVELS: Final = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), "*/%")

KINDS: Final = {
    "Type": "type",
    "TypeAttr": "type",
    "IntegerType": "integer",
    "IndexType": "index",
    "FloatType": "float",
    "ComplexType": "complex",
    "FunctionType": "function",
    "TupleType": "tuple",
    "NoneType": "none",
    "ShapedType": "shaped",
    "VectorType": "vector",
    "FixedVectorType": "fixed-vector",
    "ScalableVectorType": "scalable-vector",
    "TensorType": "tensor",
    "RankedTensorType": "ranked-tensor",
    "UnrankedTensorType": "unranked-tensor",
    "BaseMemRefType": "memref",
    "MemRefType": "ranked-memref",
    "UnrankedMemRefType": "unranked-memref",
    "Attribute": "attribute",
    "TypedAttr": "typed-attribute",
    "IntegerAttr": "integer-attribute",
    "BoolAttr": "bool-attribute",
    "FloatAttr": "float-attribute",
    "StringAttr": "string",
    "UnitAttr": "unit",
    "ArrayAttr": "array",
    "DictionaryAttr": "dictionary",
    "SymbolRefAttr": "symbol",
    "FlatSymbolRefAttr": "flat-symbol",
    "AffineMapAttr": "affine-map",
    "IntegerSetAttr": "integer-set",
    "StridedLayoutAttr": "strided-layout",
    "DistinctAttr": "distinct",
    "LocationAttr": "location",
    "FusedLoc": "location",
    "ElementsAttr": "elements",
    "DenseElementsAttr": "dense",
    "DenseIntOrFPElementsAttr": "dense",
    "DenseIntElementsAttr": "dense-integers",
    "DenseFPElementsAttr": "dense-floats",
    "DenseArrayAttr": "dense-array",
    "DenseBoolArrayAttr": "array<i1>",
    **{f"Dense{x.upper()}ArrayAttr": f"array<{x}>" for x in "i8 i16 i32 i64 f32 f64".split()},
}
_FLOATS: Final = {
    **{f"Float{name[1:]}Type": name for name in FORMATS if name[0] == "f"},
    "BFloat16Type": "bf16",
    "FloatTF32Type": "tf32",
}
_SHORT_FLOATS: Final = {name.upper(): name for name in FORMATS}
_ACCESSORS: Final = {
    "getType": "type",
    "getTypes": "type",
    "getElementType": "element",
    "getRank": "rank",
    "hasRank": "has-rank",
    "getShape": "shape",
    "hasStaticShape": "is-static",
    "getNumElements": "count",
    "getScalableDims": "scalable",
    "isStrided": "is-strided",
    "getInputs": "inputs",
    "getResults": "results",
    "getWidth": "width",
    "getIntOrFloatBitWidth": "width",
    "isPowerOf2": "is-power-of-two",
    "size": "size",
    **dict.fromkeys(["getValue", "getInt", "getSExtValue", "asArrayRef"], "value"),
}
_SIGNS: Final = {
    "isInteger": "integer",
    "isSignlessInteger": "signless",
    "isSignedInteger": "signed",
    "isUnsignedInteger": "unsigned",
}
_UNIONS: Final = {
    "isIndex": ["index"],
    "isIntOrIndex": ["integer", "index"],
    "isIntOrFloat": ["integer", "float"],
    "isIntOrIndexOrFloat": ["integer", "index", "float"],
    "isSignlessIntOrIndex": ["signless", "index"],
    "isSignlessIntOrFloat": ["signless", "float"],
    "isSignlessIntOrIndexOrFloat": ["signless", "index", "float"],
    **{f"is{short}": [name] for short, name in _SHORT_FLOATS.items()},
}
_AGAINST_ZERO: Final = {"isNegative": "<", "isStrictlyPositive": ">", "isNonNegative": ">="}
_CONTEXT: Final = ["context"]


class Untranslatable(Exception):
    """The C++ is more than an expression that a table can hold."""


class Scope(NamedTuple):
    """What the names in an expression may mean."""

    records: Records
    namespace: str
    parts: Sequence[str] = ()
    variable: str = ""  # of the enclosing lambda, which stands for `self`


def translate(cpp: str, scope: Scope) -> Term:
    reader = _Reader(cpp.strip().rstrip(";"), scope)
    term = reader.expression()
    if reader.tokens or "'context'" in repr(term):
        raise Untranslatable
    return term


def combine(operator: str, terms: Sequence[Term]) -> Term:
    """`all` or `any` of the terms, flattened."""
    neutral = operator == "all"
    flat: list[Term] = []
    for term in terms:
        if term is (not neutral):
            return term
        for each in term[1:] if isinstance(term, list) and term[0] == operator else [term]:
            if each is not neutral and each not in flat:
                flat.append(each)
    return [operator, *flat] if len(flat) > 1 else flat[0] if flat else neutral


def kind_of(cpp: str, scope: Scope) -> str:
    """A table's word for a C++ class of types or attributes; empty if it has none."""
    declared = scope.records.declared(cpp, scope.namespace)
    name = cpp.strip().removeprefix("::").removeprefix("mlir::")
    if declared is not None and declared.name[0] in "!#" and not re.search(r"mlir::\w+$", cpp):
        return declared.name
    return KINDS.get(name) or _FLOATS.get(name) or (declared.name if declared else "")


def constant_text(term: Term) -> str:
    """The MLIR text of a term that builds one fixed type; empty for any other term."""
    if not isinstance(term, list):
        return ""
    if term[0] == "constant":
        return str(term[1])
    if term[0] == "vector" and term[1][0] == "list" and constant_text(term[2]):
        if all(isinstance(size, int) for size in term[1][1:]):
            return f"vector<{''.join(f'{size}x' for size in term[1][1:])}{term[2][1]}>"
    return ""


class _Reader:
    def __init__(self, cpp: str, scope: Scope) -> None:
        self.tokens: list[str] = _TOKEN.findall(cpp)[::-1]
        self._scope = scope
        self._cast = ""  # the class that the term just read was cast to

    def _take(self) -> str:
        if not self.tokens:
            raise Untranslatable
        return self.tokens.pop()

    def _accept(self, token: str) -> bool:
        return self.tokens[-1:] == [token] and bool(self.tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise Untranslatable

    def _list(self, closing: str) -> list[Term]:
        items: list[Term] = []
        while not self._accept(closing):
            if items:
                self._expect(",")
            items.append(self.expression())
        return [each for each in items if each != _CONTEXT]

    def expression(self, level: int = 0) -> Term:
        if level == len(_LEVELS):
            return self._unary()
        term = self.expression(level + 1)
        while self.tokens and self.tokens[-1] in tuple(_LEVELS[level]):
            operator, other = self._take(), self.expression(level + 1)
            if level < 2:
                term = combine("all" if level else "any", [term, other])
            else:
                term = ["not", ["==", term, other]] if operator == "!=" else [operator, term, other]
        return term

    def _unary(self) -> Term:
        if self._accept("!"):
            return ["not", self._unary()]
        if self._accept("-"):
            term = self._unary()
            return -term if isinstance(term, int) else ["-", 0, term]
        term = self._primary()
        while True:
            cast, self._cast = self._cast, ""
            if self._accept("["):
                term = ["at", term, *self._list("]")]
            elif self._accept(".") or self._accept("->"):
                name = self._take()
                self._expect("(")
                term = self._method(term, cast, name, self._list(")"))
            else:
                return term

    def _primary(self) -> Term:
        token = self._take()
        if token == "(":
            term = self.expression()
            self._expect(")")
            return term
        if token == "{":
            return ["list", *self._list("}")]
        if token[0] == '"' and len(token) > 1:
            return token[1:-1]
        if re.fullmatch(r"(0x[0-9a-fA-F]+|0|[1-9][0-9]*)[uUlL]*", token):
            return int(token.rstrip("uUlL"), 0)
        if token in ("true", "false"):
            return token == "true"
        if token in ("$_self", self._scope.variable):
            return SELF
        if token in ("$_builder", "$_ctxt", "$_op"):
            return _CONTEXT
        if token[0] == "$" and token[1:] in self._scope.parts:
            return ["of", token[1:]]
        if not last_word(token) or not self._accept("("):
            raise Untranslatable
        return self._function(token, self._list(")"))

    def _is(self, term: Term, classes: str) -> Term:
        kinds = {each: kind_of(each, self._scope) for each in classes.split(",")}
        known = [kind for kind in kinds.values() if kind]
        others = [["call", last_word(each), term] for each, kind in kinds.items() if not kind]
        return combine("any", [["is", term, *known] if known else False, *others])

    def _function(self, cpp: str, arguments: list[Term]) -> Term:
        name, parameter = last_word(cpp), cpp.partition("<")[2][:-1]
        if len(arguments) == 1:
            if name.startswith("isa") and parameter:
                return self._is(arguments[0], parameter)
            if name in ("cast", "static_cast", "ArrayRef"):
                self._cast = parameter
                return arguments[0]
            if name == "getElementTypeOrSelf":
                return ["element-or-self", arguments[0]]
        if len(arguments) == 2:
            if name == "is_contained":
                return ["contains", *arguments]
            if name == "SmallVector":
                return ["repeat", *arguments]
            if name in _COUNTS:
                return [_COUNTS[name], ["size", arguments[0]], arguments[1]]
        if name == "get":
            return self._build(cpp.removesuffix("::get"), arguments)
        if not arguments:  # a method of the operation
            for part in self._scope.parts:
                if name.lower() == "get" + part.replace("_", "").lower():
                    return ["of", part]
            raise Untranslatable
        return ["call", name, *arguments]

    def _build(self, cpp: str, arguments: list[Term]) -> Term:
        kind = kind_of(cpp, self._scope)
        if kind == "integer" and len(arguments) == 1:
            width = arguments[0]
            return ["constant", f"i{width}"] if isinstance(width, int) else ["integer", width]
        if kind == "vector" and len(arguments) == 2:
            return ["vector", *arguments]
        if not arguments and (kind in (*FORMATS, "index", "none") or kind[:1] in ("!", "#")):
            return ["constant", kind]
        declared = self._scope.records.declared(cpp, self._scope.namespace)
        if declared is not None and declared.is_bracketed and len(arguments) == 1:
            inner = str(arguments[0]) if type(arguments[0]) is int else constant_text(arguments[0])
            if inner:
                return ["constant", f"{kind}<{inner}>"]
        return ["call", last_word(cpp) + ".get", *arguments]

    def _of_builder(self, cpp: str, arguments: list[Term]) -> Term:
        """A method of the builder, the context or the operation."""
        name, parameter = last_word(cpp), cpp.partition("<")[2][:-1]
        short = name.removeprefix("get").removesuffix("Type")
        if name == "getContext":
            return _CONTEXT
        if parameter or name == "getIntegerType":
            if len(arguments) == 2 and not parameter and isinstance(arguments[1], bool):
                return ["constant", f"{'s' if arguments[1] else 'u'}i{arguments[0]}"]
            return self._build(parameter or "IntegerType", arguments)
        if name in ("getOperand", "getResult") and len(arguments) == 1:
            return ["at", [short.lower() + "-types"], arguments[0]]
        if name in ("getNumOperands", "getNumResults"):
            return ["size", [name[6:-1].lower() + "-types"]]
        if re.fullmatch(r"Index|None|I[0-9]+", short) or short in _SHORT_FLOATS:
            return ["constant", _SHORT_FLOATS.get(short, short.lower())]
        raise Untranslatable

    def _method(self, term: Term, cast: str, cpp: str, arguments: list[Term]) -> Term:
        name, parameter = last_word(cpp), cpp.partition("<")[2][:-1]
        if term == _CONTEXT or name == "getContext":
            return self._of_builder(cpp, arguments)
        if parameter:
            if name == "isa":
                return self._is(term, parameter)
            if name == "cast":
                self._cast = parameter
                return term
            return ["call", last_word(parameter), term]
        if cast and kind_of(cast, self._scope)[:1] in ("", "!", "#"):
            return self._of_dialect_class(term, cast, name, arguments)
        if name in _SIGNS:
            widths = [["==", ["width", term], each] for each in arguments]
            return combine("all", [["is", term, _SIGNS[name]], *widths])
        if name == "getDimSize" and len(arguments) == 1:
            return ["at", ["shape", term], arguments[0]]
        if name == "clone" and len(arguments) == 1 and constant_text(arguments[0]):
            return ["with-element", term, arguments[0]]
        if arguments:
            return ["call", name, term, *arguments]
        if name in _UNIONS:
            return ["is", term, *_UNIONS[name]]
        if name in _AGAINST_ZERO:
            return [_AGAINST_ZERO[name], term, 0]
        if name in ("front", "back"):
            return ["at", term, 0 if name == "front" else -1]
        if name == "getType" and term[0] == "at" and term[1][0].endswith("-types"):
            return term
        return [_ACCESSORS[name], term] if name in _ACCESSORS else ["call", name, term]

    def _of_dialect_class(self, term: Term, cast: str, name: str, arguments: list[Term]) -> Term:
        declared = self._scope.records.declared(cast, self._scope.namespace)
        for parameter in () if declared is None or arguments else declared.parameters:
            if name.lower() == "get" + parameter.replace("_", "").lower():
                return ["parameter", term, parameter]
        return ["call", name, term, *arguments]


_COUNTS: Final = {"hasNItems": "==", "hasNItemsOrMore": ">=", "hasNItemsOrLess": "<="}
