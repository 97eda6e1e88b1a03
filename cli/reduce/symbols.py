"""Steps on whole symbols: erasing them, and trimming what functions take and give."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir import (
    ArrayAttr,
    Builder,
    FileLocation,
    FunctionLike,
    FunctionType,
    Operation,
    symbol_uses,
    traits,
)


def _is_table(op: Operation) -> bool:
    return op.has_trait(traits.SYMBOL_TABLE)


def members(table: Operation) -> list[Operation]:
    """What a symbol table holds, and the tables inside it. This opens no function's body."""
    found: list[Operation] = []
    pending = [table]
    while pending:
        op = pending.pop()
        found.append(op)
        if _is_table(op):
            blocks = [block for region in op.regions for block in region.blocks]
            pending += [inner for block in blocks for inner in block.operations][::-1]
    return found[1:]


def erasable(module: Operation) -> list[Operation]:
    return [op for op in members(module) if not op.results and not op.has_trait(traits.TERMINATOR)]


def all_but_the_one_at(line: int, module: Operation) -> list[list[Operation]]:
    """One site: all that can be erased but the member that holds this line."""
    ops = erasable(module)
    begun = [op for op in ops if isinstance(at := op.location, FileLocation) and at.line <= line]
    return [[op for op in ops if op is not begun[-1]]] if begun else []


def erase_symbols(module: Operation, chosen: Sequence[Operation]) -> None:
    """Erase the symbols that nothing else refers to. A function still in use loses its body."""
    everything, doomed = members(module), set(chosen)
    by_name: dict[str | None, list[Operation]] = {}
    for op in chosen:
        by_name.setdefault(op.symbol_name, []).append(op)
    declared: set[Operation] = set()
    pending = [module, *[op for op in everything if op not in doomed]]
    while pending:
        op = pending.pop()
        needed = [each for name in _mentions(op) for each in by_name.pop(name, ())]
        for each in [*needed, op.parent_op]:
            if each is not None and each in doomed:
                doomed.remove(each)
                if each.interface(FunctionLike) is None or each.is_declaration:
                    pending.append(each)
                else:
                    declared.add(each)
                    pending.append(_declaration(each))
    for op in reversed(chosen):
        if op in doomed or op in declared:
            op.erase()


def _mentions(op: Operation) -> list[str]:
    refs = symbol_uses(op)
    if refs is None:
        refs = [ref for inner in op.walk() for ref in inner.symbol_refs]
    return [name for ref in refs for name in ref.path]


def _declaration(function: Operation) -> Operation:
    """Put a twin without a body before a function."""
    properties = function.properties.entries
    for name in ("linkage", "comdat"):  # an `llvm.func` without a body must be plainly external
        properties.pop(name, None)
    made = Builder.before(function).create(
        function.name,
        attributes=function.discardable_attributes.entries,
        properties=properties,
        regions=1,
    )
    made.set_attribute("sym_visibility", "private")
    return made


def function_type(op: Operation) -> FunctionType | None:
    """The type of a function that has a body, if it is one that we can change."""
    type = op.get_attribute("function_type")
    return type if isinstance(type, FunctionType) and not op.is_declaration else None


def results(module: Operation) -> list[tuple[Operation, int]]:
    typed = [(op, function_type(op)) for op in members(module)]
    return [(op, i) for op, type in typed if type is not None for i in range(len(type.results))]


def drop_results(module: Operation, chosen: Sequence[tuple[Operation, int]]) -> None:
    for function, index in reversed(chosen):
        type = function_type(function)
        assert type is not None
        _drop_entry(function, "res_attrs", index)
        kept = [*type.results[:index], *type.results[index + 1 :]]
        function.set_attribute("function_type", FunctionType.get(type.inputs, kept))
        for block in function.regions[0].blocks:
            last = block.last_op
            if last is not None and not last.successors:
                last.set_operands(last.operands[:index] + last.operands[index + 1 :])


def unused_arguments(module: Operation) -> list[tuple[Operation, int]]:
    functions = [op for op in members(module) if function_type(op) is not None]
    return [
        (op, each.index)
        for op in functions
        for each in op.regions[0].blocks[0].arguments
        if not each.use_count
    ]


def drop_arguments(module: Operation, chosen: Sequence[tuple[Operation, int]]) -> None:
    for function, index in reversed(chosen):
        _drop_entry(function, "arg_attrs", index)
        function.regions[0].blocks[0].erase_argument(index)
        retype(function)


def retype(function: Operation) -> None:
    """Make a function's type agree with the arguments of its body."""
    type = function_type(function)
    assert type is not None
    inputs = [each.type for each in function.regions[0].blocks[0].arguments]
    function.set_attribute("function_type", FunctionType.get(inputs, type.results))


def _drop_entry(op: Operation, name: str, index: int) -> None:
    array = op.get_attribute(name)
    if isinstance(array, ArrayAttr):
        op.set_attribute(name, ArrayAttr.get(array.elements[:index] + array.elements[index + 1 :]))
