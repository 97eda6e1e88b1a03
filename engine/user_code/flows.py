"""Where a function's bytecode takes each value from, and what it does with it.

Two things leave no trace that a check could find: a write that is undone in the same task, and
reading the order of a set. So they are read from the code, with no regard to the order of its
statements. `traces.py` joins the flows of all functions.
"""

from __future__ import annotations

import dis
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from .names import MOST_CODES, instructions_of
from .parts import Field, Part, Parts, Step, copied, inside, named, wrapped

ANY_VARIABLE, NAMESPACE, ANY_FUNCTION = "any variable", "a namespace", "any function"
SET_OF_CONSTANTS = "a set that the code spells out"
IN_PLACE = "an operator"
# These make a name together with a function.
RESULT, RECEIVER, ANY_ARGUMENT = "its result", "its receiver", "any argument"
SHARED = "as a class has it, or as it is stored"
"""With an attribute's name: the values that it may have on any object."""

_MUTATORS = frozenset(
    """
    __delitem__ __setitem__ add append appendleft clear difference_update discard extend extendleft
    fill insert intersection_update move_to_end pop popitem popleft put remove reverse rotate seed
    set setdefault setstate sort subtract symmetric_difference_update update
    """.split()
)
_MUTATING_FUNCTIONS = frozenset(
    """
    copyto delitem heapify heappop heappush heappushpop heapreplace insort insort_left insort_right
    setitem shuffle
    """.split()
)
_GETTERS = frozenset(["__getitem__", "get", "pop", "popleft", "setdefault"])
_COPIERS = frozenset(
    """
    chain copy deque dict difference frozenset intersection iter list reversed set
    symmetric_difference tuple union
    """.split()
)
# These functions, methods and instructions give the same for any order of a set.
_BLIND = frozenset(
    "__contains__ all any bool id isdisjoint isinstance issubset issuperset len type".split()
)
_STRING_TESTS = frozenset(["endswith", "lower", "startswith", "str", "upper"])
_BLIND_STEPS = ("COMPARE_OP", "CONTAINS_OP", "IS_OP", "TO_BOOL", "UNARY_NOT")
_WITHOUT_RESULT = tuple(
    """
    POP_ JUMP NOP NOT_TAKEN RESUME END_ MAKE_CELL COPY_FREE_VARS DELETE_ RAISE RERAISE RETURN_
    SETUP_
    """.split()
)
_ENDS = ("JUMP_FORWARD", "JUMP_BACKWARD", "RAISE", "RERAISE", "RETURN_VALUE", "RETURN_CONST")
_ADDS = ("LIST_APPEND", "SET_ADD", "MAP_ADD")
_MERGES = ("LIST_EXTEND", "SET_UPDATE", "DICT_UPDATE", "DICT_MERGE")


class _Slot(NamedTuple):
    """A value on the interpreter's stack."""

    parts: Parts = frozenset()
    title: object = None
    """If it is called: the name that it was loaded by, or the code that it was made from."""
    owner: Parts = frozenset()
    """What it is an attribute of."""
    is_local: bool = False
    holder: object = None
    """If it is an attribute: the title of its owner. That of a local is empty, but for `self`."""
    key: Any = Step.ANY
    """Its value if it is a constant, or the `Flows` of its code."""


_NULL = _Slot()


class Call(NamedTuple):
    """Of a function that is not one of Python's own."""

    callee: object
    is_unnamed: bool
    """Whether it is a local's value, or an item."""
    holder: object
    """What it is an attribute of, if anything, as in `_Slot`."""
    arguments: Parts


class _State(NamedTuple):
    stack: list[_Slot]
    latest: dict[str, Parts]


class Flows:
    """Of one code object, without those inside it."""

    def __init__(self, code: CodeType) -> None:
        self.sources: defaultdict[object, set[Part]] = defaultdict(set)
        """What each name may be given."""
        self.changes: set[tuple[Part, str]] = set()
        """What may be changed, and by which method."""
        self.stores: set[tuple[Part | None, str]] = set()
        """The attributes that may be set, each with its holder. A variable has none."""
        self.ordered: set[Part] = set()
        """What may be read in its own order."""
        self.escaping: set[Part] = set()
        """What may be read in order at any depth."""
        self.calls: list[Call] = []
        self.called: set[object] = set()
        """The titles of the functions whose results it takes."""
        self.function = hash(code)
        """Stands for the code in names, as a code object is slow to look up."""
        self._code = code
        self._cells = {*code.co_cellvars, *code.co_freevars}
        self._latest: dict[str, Parts] = {}  # the last stores of each local, where they are known
        self._stack: list[_Slot] = []
        self._keywords: tuple[str, ...] = ()
        self._is_testing = False  # from Python 3.14, the loop of `any` or `all` is spelled out
        self._read()

    def _read(self) -> None:
        """One pass will do, as only locals carry values around a loop."""
        steps = list(instructions_of(self._code))
        loops = {x.argval: x.offset for x in steps if "BACKWARD" in x.opname}
        branches: defaultdict[int, list[_State]] = defaultdict(list)
        is_reached = True
        for step in steps:
            if step.offset in branches or not is_reached:
                own = [_State(self._stack, self._latest)] * is_reached
                self._stack, self._latest = _joined(own + branches.pop(step.offset, []))
            if step.offset in loops:
                self._enter_loop([x for x in steps if step.offset <= x.offset < loops[step.offset]])
            if step.opcode in dis.hasjrel:
                effect = dis.stack_effect(step.opcode, step.arg, jump=True)
                there = (self._stack + [_Slot()] * effect)[: max(len(self._stack) + effect, 0)]
                branches[step.argval].append(_State(there, self._latest.copy()))
            effect = dis.stack_effect(step.opcode, step.arg, jump=False)
            if not (self._move(step, effect) or self._access(step) or self._build(step, effect)):
                self._compute(step, effect)
            is_reached = not step.opname.startswith(_ENDS)

    def _enter_loop(self, steps: list[dis.Instruction]) -> None:
        """A handler may jump back too, with any of the values that a local has had."""
        stores = [_locals_of(each) for each in steps if "STORE_FAST" in each.opname]
        stored = {name for names in stores for name in names}
        is_handled = any(each.opname == "PUSH_EXC_INFO" for each in steps)
        self._latest = {k: x for k, x in self._latest.items() if not (is_handled or k in stored)}

    def _pop(self, count: int) -> list[_Slot]:
        """An exception's handler starts with values that we have not followed."""
        self._stack[:0] = [_Slot()] * (count - len(self._stack))
        start = len(self._stack) - count
        taken, self._stack[start:] = self._stack[start:], []
        return taken

    def _push(self, parts: Parts) -> None:
        self._stack.append(_Slot(parts))

    def _move(self, step: dis.Instruction, effect: int) -> bool:
        """Follow an instruction that loads, stores or moves a value as it is."""
        kind, name, stack = step.opname, step.argval, self._stack
        if kind in ("LOAD_CONST", "LOAD_SMALL_INT", "KW_NAMES"):
            value = self._code.co_consts[step.arg or 0] if kind == "KW_NAMES" else name
            self._keywords = value if kind == "KW_NAMES" else self._keywords
            parts = named(SET_OF_CONSTANTS) if type(value) is frozenset else frozenset()
            inner = flows_in(value) if type(value) is CodeType else None
            stack += [_Slot(parts, inner and inner.function, key=inner or value)] * effect
        elif kind.startswith(("LOAD_FAST", "STORE_FAST")):
            verbs = [word for word in kind.split("_") if word in ("LOAD", "STORE")]
            for verb, each in zip(verbs, _locals_of(step), strict=True):
                variable = (self.function, each)
                if verb == "STORE":
                    self.sources[variable, step.offset] |= self._pop(1)[0].parts
                    self._latest[each] = named((variable, step.offset))
                    self.sources[variable] |= self._latest[each]
                elif each in self._cells:  # it goes into a closure
                    stack.append(_Slot())
                else:
                    parts = self._latest.get(each, named(variable))
                    stack.append(_Slot(parts, each, is_local=True))
        elif kind.endswith(("_GLOBAL", "_NAME", "DEREF", "_GLOBALS")) or kind == "IMPORT_FROM":
            is_cell = kind.endswith("DEREF")
            variable = (self.function, name) if is_cell else name
            if kind.startswith(("STORE_", "DELETE_")):
                self.sources[variable].update(*[each.parts for each in self._pop(-effect)])
                if kind.endswith("_GLOBAL") or name in self._code.co_freevars:
                    self.stores.add((None, name))
            else:
                self._pop(max(1 - effect, 0))
                stack += [_NULL] * (effect - 1)
                stack.append(_Slot(named(variable), name, is_local=is_cell))
        elif kind in ("COPY", "SWAP"):
            top = self._pop(name)
            stack += [*top, top[0]] if kind == "COPY" else [top[-1], *top[1:-1], top[0]]
        elif kind in ("RETURN_VALUE", "YIELD_VALUE"):
            parts = self._pop(1)[0].parts
            is_yield = kind == "YIELD_VALUE"
            self.sources[self.function, RESULT] |= wrapped(parts, Step.EACH) if is_yield else parts
            stack.append(_Slot())
        elif kind == "LOAD_COMMON_CONSTANT":
            self._is_testing = step.argrepr.endswith((" any>", " all>"))
            stack.append(_Slot())
        elif kind == "PUSH_NULL":
            stack.append(_NULL)
        else:
            return kind == "PRECALL"
        return True

    def _access(self, step: dis.Instruction) -> bool:
        """Follow an instruction that reads or sets an attribute or an item."""
        kind, name = step.opname, step.argval
        if kind in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
            holder = self._pop(3 if kind == "LOAD_SUPER_ATTR" else 1)[-1]
            self.sources[name, RECEIVER] |= (owner := holder.parts)
            self._change(owner if name in _MUTATORS else (), name)
            is_blind = name in _BLIND or name in _COPIERS or name in _MUTATORS - _GETTERS
            self.ordered.update(() if is_blind else owner)
            parts = _namespace() if name == "__dict__" else named(name)
            if holder.title == "self" and name != "__dict__":
                parts = inside(owner, Field(name)) | named((name, SHARED))
            is_known = not holder.is_local or holder.title in ("self", "cls")
            self._stack.append(_Slot(parts, name, owner, holder=(is_known and holder.title) or ""))
            is_method = kind == "LOAD_METHOD" or ("NULL" in step.argrepr.replace(name, "", 1))
            self._stack += [_NULL] * is_method
        elif kind in ("STORE_ATTR", "DELETE_ATTR"):
            *value, holder = self._pop(2 if kind == "STORE_ATTR" else 1)
            self._set(holder.parts, name, _union(value))
        elif kind in ("BINARY_SUBSCR", "BINARY_SLICE") or step.argrepr == "[]":
            whole, key, *end = self._pop(3 if kind == "BINARY_SLICE" else 2)
            self.ordered |= whole.parts
            is_slice = end or type(key.key) is slice
            self._push(copied(whole.parts) if is_slice else inside(whole.parts, key.key))
        elif kind in ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"):
            holder = self._pop(3 if kind == "STORE_SLICE" else 2)[0]
            self._change(holder.parts, "__setitem__")
            if kind != "DELETE_SUBSCR":
                self.escaping |= (value_parts := self._pop(1)[0].parts)
                self._put(holder.parts, wrapped(value_parts, Step.ANY))
        elif kind in ("GET_ITER", "GET_YIELD_FROM_ITER", "FOR_ITER"):
            whole = self._pop(1)[0]
            self.ordered.update(() if kind == "GET_ITER" else whole.parts)
            self._push(whole.parts)
            if kind == "FOR_ITER":
                self._push(inside(whole.parts, Step.EACH))
            elif kind == "GET_YIELD_FROM_ITER":
                self.sources[self.function, RESULT] |= whole.parts
        elif kind in ("UNPACK_SEQUENCE", "UNPACK_EX"):
            self.ordered |= (parts := self._pop(1)[0].parts)
            for place in reversed(range(dis.stack_effect(step.opcode, step.arg) + 1)):
                self._push(inside(parts, place if kind == "UNPACK_SEQUENCE" else Step.EACH))
        else:
            return False
        return True

    def _build(self, step: dis.Instruction, effect: int) -> bool:
        """Follow an instruction that makes a container or a function."""
        kind = step.opname
        if kind in ("BUILD_TUPLE", "BUILD_LIST", "BUILD_SET", "BUILD_MAP", "BUILD_CONST_KEY_MAP"):
            wrap = Step.ANY if kind.endswith("MAP") else Step.EACH
            items = list(enumerate(self._pop(1 - effect)))
            made = [wrapped(x.parts, n if kind == "BUILD_TUPLE" else wrap) for n, x in items]
            if kind == "BUILD_SET" and sum([x.key is not Step.ANY for _, x in items]) > 1:
                made.append(named(SET_OF_CONSTANTS))
            self._push(frozenset().union(*made))
        elif kind in _ADDS or kind in _MERGES:
            added, rest = _union(self._pop(-effect)), self._pop(step.argval)
            wrap = Step.ANY if kind == "MAP_ADD" else Step.EACH
            added = copied(added) if kind in _MERGES else wrapped(added, wrap)
            self._stack += [_Slot(rest[0].parts | added), *rest[1:]]
        elif kind in ("MAKE_FUNCTION", "SET_FUNCTION_ATTRIBUTE"):
            *defaults, function = self._pop(1 - effect)
            self.sources[function.title, ANY_ARGUMENT] |= inside(_union(defaults), Step.ANY)
            self._stack.append(function)
        elif kind == "BUILD_SLICE":
            self._pop(1 - effect)
            self._stack.append(_Slot(key=slice(None)))
        else:
            return False
        return True

    def _compute(self, step: dis.Instruction, effect: int) -> None:
        """Follow any other instruction. One that we do not know lets its operands escape."""
        kind = step.opname
        if kind in ("CALL", "CALL_KW"):
            keywords, self._keywords = self._keywords, ()
            keywords = self._pop(1)[0].key if kind == "CALL_KW" else keywords
            taken = self._pop(step.argval + 2)
            function, *given = [each for each in taken if each is not _NULL] or taken
            places = [*range(len(given) - len(keywords)), *keywords]
            self.called.add(function.title)
            if self._tests_items(function):
                items = wrapped(inside(_union(given), Step.EACH), Step.EACH)
                given = [_Slot(items)]
            made = self._call(function, dict(zip(places, given, strict=False)))
            self._stack.append(_Slot(made, "self" if function.title == "super" else None))
        elif kind == "CALL_FUNCTION_EX":
            taken = self._pop(1 - effect)
            function, *given = [each for each in taken if each is not _NULL] or taken
            self.called.add(function.title)
            self.ordered |= (parts := _union(given))
            spread = _Slot(inside(parts, Step.EACH) | inside(parts, Step.ANY))
            self._push(self._call(function, {ANY_ARGUMENT: spread}))
        elif kind == "BINARY_OP":
            left, right = [each.parts for each in self._pop(2)]
            is_in_place = step.argrepr.endswith("=")
            self._change(left if is_in_place else (), IN_PLACE)
            self.escaping.update(right if step.argrepr.startswith("%") else ())
            self._push(copied(right) | (left if is_in_place else copied(left)))
        else:
            count = not kind.startswith(_WITHOUT_RESULT) and kind != "END_SEND"
            operands = _union(self._pop(max(count - effect, 0)))
            if kind == "MATCH_KEYS":  # it leaves its operands on the stack
                operands = _union(self._stack[-2:])
            self.escaping.update(operands if count and kind not in _BLIND_STEPS else ())
            self._stack += [_Slot()] * max(count, effect)

    def _tests_items(self, function: _Slot) -> bool:
        """Whether it is a generator for `any` or `all` that does the same in any order."""
        inner = function.key
        if not (isinstance(inner, Flows) and inner._code.co_name == "<genexpr>"):
            return False
        callees = {each.callee for each in inner.calls}
        is_tested = self._is_testing or any(x.title in ("any", "all") for x in self._stack[-2:])
        self._is_testing = False
        return is_tested and callees <= _STRING_TESTS and not (inner.changes or inner.stores)

    def _call(self, function: _Slot, given: dict[object, _Slot]) -> Parts:
        """Python's own functions and methods go by their names, as the user's do."""
        name, owner, arguments = function.title, function.owner, _union(given.values())
        first, second = given.get(0, _NULL), given.get(1, _NULL)
        if name == "partial" and 0 in given:
            rest = {x - 1 if type(x) is int else x: each for x, each in given.items() if x != 0}
            self._call(first, rest)
            return frozenset()
        for place, argument in given.items():
            self.sources[name, place] |= argument.parts
        self._change(first.parts if name in _MUTATING_FUNCTIONS else (), "__setitem__")
        self._change(given.get("out", _NULL).parts, "__setitem__")
        if name in _MUTATORS:
            self._put(owner, wrapped(arguments, Step.EACH) | copied(arguments))
        made = named((name, RESULT))
        if name in _BLIND or name in ("endswith", "startswith"):
            return made
        if name == "super":
            return named((self.function, "self"))
        if name == "join" and len(given) == 1:
            self.ordered |= arguments
            return made
        if name == "attrgetter":
            keys = [x.key if isinstance(x.key, str) else ANY_VARIABLE for x in given.values()]
            self.escaping.update([Part(key.rpartition(".")[2]) for key in keys])
        if name in _COPIERS and all(type(place) is int for place in given):
            return made | copied(owner | arguments)
        if name in _GETTERS and owner:  # types and attributes are made by a `get` too
            self.escaping.update([x for x in arguments if x.wraps or x in first.parts])
            return made | inside(owner, first.key) | second.parts
        if name in ("keys", "values", "items") and not given:
            views = {"keys": inside(owner, Step.EACH), "values": inside(owner, Step.ANY)}
            pairs = wrapped(views["keys"], 0) | wrapped(views["values"], 1)
            return made | wrapped(views.get(name, pairs), Step.EACH)
        if name in ("sorted", "min", "max", "next", "enumerate", "zip"):
            is_sorted = name in ("sorted", "min", "max") and "key" not in given
            self.ordered.update(() if is_sorted else arguments)
            items = inside(arguments, Step.EACH)
            if name in ("enumerate", "zip"):
                inner = {place: inside(each.parts, Step.EACH) for place, each in given.items()}
                rows = [wrapped(x, 1 if name == "enumerate" else n) for n, x in inner.items()]
                return made | wrapped(frozenset().union(*rows), Step.EACH)
            return made | (wrapped(items, Step.EACH) if name == "sorted" else items)
        if name in ("getattr", "setattr", "delattr"):
            key = second.key if isinstance(second.key, str) else ANY_VARIABLE
            if name != "getattr":
                self._set(first.parts, key, given.get(2, _NULL).parts)
            return named(key) | given.get(2, _NULL).parts
        if name in ("vars", "globals"):
            return _namespace()
        is_unnamed = function.is_local or name is None
        self.calls.append(Call(name, is_unnamed, function.holder, arguments))
        return made

    def _change(self, parts: Iterable[Part], method: str) -> None:
        self.changes.update([(each, method) for each in parts])

    def _set(self, holders: Parts, name: str, value: Parts) -> None:
        self.sources[name, SHARED] |= value
        self.stores.update([(each, name) for each in holders])

    def _put(self, holders: Parts, items: Parts) -> None:
        for each in holders:
            self.sources[each.name] |= wrapped(items, *[Step.EACH] * len(each.path))


def _namespace() -> Parts:
    return named(NAMESPACE) | wrapped(named(ANY_VARIABLE), Step.ANY)


def _union(slots: Iterable[_Slot]) -> Parts:
    return frozenset().union(*[each.parts for each in slots])


def _locals_of(step: dis.Instruction) -> tuple[str, ...]:
    return step.argval if type(step.argval) is tuple else (step.argval,)


def _joined(states: list[_State]) -> _State:
    """Where branches meet. There are none at the start of an exception's handler."""
    stack, latest = states.pop() if states else _State([], {})
    for other in states:
        short, long = sorted([stack, other.stack], key=len)
        start = len(long) - len(short)
        pairs = zip(long[start:], short, strict=True)
        stack = long[:start] + [x if x is y else _Slot(x.parts | y.parts) for x, y in pairs]
        latest = {key: x | other.latest[key] for key, x in latest.items() if key in other.latest}
    return _State(stack, latest)


@lru_cache(MOST_CODES)
def flows_in(code: CodeType) -> Flows:
    return Flows(code)
