"""An operation's custom syntax from a format, in the language of MLIR's `assemblyFormat`."""

from __future__ import annotations

from ..attributes.builtin import EMPTY, UNIT
from ..declare.constraints import Constraint
from ..declare.definition import RESULT_SEGMENTS, SEGMENTS, Hooks, OpDefinition
from .format_elements import (
    AttributeValue,
    Blank,
    Clauses,
    Custom,
    Dictionary,
    Element,
    Flag,
    FunctionalType,
    Group,
    Named,
    Newline,
    Operands,
    Properties,
    Regions,
    Run,
    Successors,
    Token,
    Types,
)
from .format_tree import FormatReader, Node, Spacing
from .op_state import ALL_OPERANDS, ALL_REGIONS, ALL_RESULTS, ALL_SUCCESSORS


def compile_format(definition: OpDefinition, syntax: str) -> Hooks:
    """The functions that parse and print `syntax`. Raises `SyntaxError` if it is faulty."""
    whole = _Compiler(definition, syntax).compile()
    return whole.parse, whole.print


class _Compiler:
    def __init__(self, definition: OpDefinition, syntax: str) -> None:
        self._definition = definition
        self._reader = FormatReader(definition.name, syntax)
        self._spacing = Spacing()
        self._attributes: set[str] = set()  # those that the format places or implies
        self._placed: set[str] = set()  # operands, regions and successors
        self._dictionaries: list[Dictionary] = []
        self._has_all_results = False

    def compile(self) -> Run:
        whole = Run([self._element(each) for each in self._reader.nodes()])
        for each in whole.elements:
            if isinstance(each, AttributeValue):
                each.may_be_absent = each.declared.is_optional and not each.declared.stores_default
        if ALL_OPERANDS not in self._placed:
            self._attributes.add(SEGMENTS)
        if not self._has_all_results:
            self._attributes.add(RESULT_SEGMENTS)
        has_properties = any(isinstance(each, Properties) for each in self._dictionaries)
        for dictionary in self._dictionaries:
            dictionary.has_declared = not has_properties
        self._check_complete()
        return whole

    def _check_complete(self) -> None:
        """Refuse a format whose text would leave out a part of the operation."""
        definition = self._definition
        if all(isinstance(each, Properties) for each in self._dictionaries):
            self._reader.refuse("'attr-dict' is missing")
        for whole, declared in (
            (ALL_OPERANDS, definition.operands),
            (ALL_REGIONS, definition.regions),
            (ALL_SUCCESSORS, definition.successors),
        ):
            for name in declared:
                if whole not in self._placed and name not in self._placed:
                    self._reader.refuse(f"'{name}' is missing")

    def _element(self, node: Node) -> Element:
        kind = node.kind
        if kind == "literal":
            if node.text == "\\n":
                return Newline()
            element: Element = Blank() if node.is_blank() else Token(node.text)
            element.space = self._spacing.literal(node.text)
            return element
        if kind == "group":
            return self._group(node)
        if kind == "oilist":
            return self._clauses(node)
        element = self._value(node)
        if isinstance(element, Dictionary):  # it brings its own space
            self._spacing.after_punctuation = False
        else:
            element.space = self._spacing.before_value()
        return element

    def _value(self, node: Node) -> Element:
        kind, definition = node.kind, self._definition
        if kind in ("attr-dict", "attr-dict-with-keyword", "prop-dict"):
            if kind == "prop-dict":
                self._dictionaries.append(Properties(definition, self._attributes, False))
            else:
                keyword = kind != "attr-dict"
                self._dictionaries.append(Dictionary(definition, self._attributes, keyword))
            return self._dictionaries[-1]
        if kind == "type":
            return self._types(self._arguments(node, 1)[0])
        if kind == "functional-type":
            inputs, results = self._arguments(node, 2)
            return FunctionalType(self._types(inputs), self._types(results))
        if kind == "qualified":
            inner = self._value(self._arguments(node, 1)[0])
            if isinstance(inner, Named):
                inner.is_qualified = True
            elif isinstance(inner, AttributeValue):
                inner.is_qualified = True
            return inner
        if kind == "custom":
            return self._custom(node)
        if kind == "variable" and node.text in definition.attributes:
            self._attributes.add(node.text)
            return AttributeValue(node.text, definition.attributes[node.text])
        part = self._part(node)
        self._placed.add(part.name)
        if part.declared is not None and part.is_nested:
            self._attributes.add(part.declared.segments)
        return part

    def _arguments(self, node: Node, count: int) -> list[Node]:
        if len(node.children) != count:
            self._reader.refuse(f"'{node.kind}' takes {count} argument{'s' * (count > 1)}")
        return node.children

    def _part(self, node: Node) -> Named:
        definition, name = self._definition, node.text
        if node.kind == "operands":
            return Operands(ALL_OPERANDS, definition, None)
        if node.kind == "regions":
            return Regions(ALL_REGIONS, definition, None)
        if node.kind == "successors":
            return Successors(ALL_SUCCESSORS, definition, None)
        if node.kind == "variable":
            if name in definition.operands:
                return Operands(name, definition, definition.operands[name])
            if name in definition.regions:
                return Regions(name, definition, definition.regions[name])
            if name in definition.successors:
                return Successors(name, definition, definition.successors[name])
            if name in definition.results:
                self._reader.refuse(f"the result '${name}' can stand only in `type(...)`")
        self._reader.refuse(f"'{_shown(node)}' is not declared")

    def _types(self, node: Node) -> Types:
        definition = self._definition
        if node.kind == "operands":
            return Types(ALL_OPERANDS, definition, None)
        if node.kind == "results":
            self._has_all_results = True
            return Types(ALL_RESULTS, definition, None)
        declared = definition.operands.get(node.text) or definition.results.get(node.text)
        if node.kind != "variable" or declared is None:
            self._reader.refuse(f"'{_shown(node)}' is not declared as an operand or result")
        return Types(node.text, definition, declared)

    def _custom(self, node: Node) -> Custom:
        directive = self._definition.directives.get(node.text)
        if directive is None:
            self._reader.refuse(f"`directives` has no '{node.text}'")
        names: list[str] = []
        parts: list[Element] = []
        for each in node.children:
            if each.kind == "results" or (
                each.kind == "variable" and each.text in self._definition.results
            ):
                parts.append(self._types(each))
            elif each.kind != "string" and each.kind != "ref":
                parts.append(self._value(each))
            while each.children:
                each = each.children[0]
            names.append(each.text)
        return Custom(directive, names, parts)

    def _flag(self, node: Node) -> Flag | None:
        declared = self._definition.attributes.get(node.text) if node.kind == "variable" else None
        if declared is None or not _is_unit(declared):
            return None
        self._attributes.add(node.text)
        return Flag(node.text, declared)

    def _group(self, node: Node) -> Group:
        runs: list[Run] = []
        anchor = Element()
        for branch in node.children:
            elements: list[Element] = []
            for each in branch.children:
                flag = self._flag(each) if each.is_anchor and elements else None
                elements.append(flag or self._element(each))
                if each.is_anchor:
                    anchor = elements[-1]
            runs.append(Run(elements))
        return Group(runs[0], runs[1] if len(runs) > 1 else Run([]), anchor)

    def _clauses(self, node: Node) -> Clauses:
        clauses: dict[str, Run] = {}
        for branch in node.children:
            first, rest = branch.children[0], branch.children[1:]
            if first.kind != "literal" or first.is_blank() or first.text in clauses:
                self._reader.refuse("each clause of an `oilist` needs a keyword of its own")
            elements = [self._element(first)]
            for each in rest:
                flag = self._flag(each) if len(rest) == 1 else None
                elements.append(flag or self._element(each))
            clauses[first.text] = Run(elements)
        return Clauses(clauses)


def _shown(node: Node) -> str:
    return "$" + node.text if node.kind == "variable" else node.text


def _is_unit(declared: Constraint) -> bool:
    return declared.accepts(UNIT) and not declared.accepts(EMPTY)
