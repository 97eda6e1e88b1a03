"""What a function's bytecode names, and a digest of it."""

from __future__ import annotations

import dis
import marshal
from _blake2 import blake2s  # `hashlib` has it too, but takes 5 ms to load OpenSSL
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

MOST_CODES = 1 << 16
"""How many code objects we keep findings about. With fewer than a pass reaches, none is reused."""

_GLOBAL_READS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
_VARIABLE_READS = (*_GLOBAL_READS, "LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF")
_GLOBAL_WRITES = ("STORE_GLOBAL", "DELETE_GLOBAL")
_MEMBER_ACCESSES = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR", "DELETE_ATTR")
_OTHER_WRITES = ("STORE_ATTR", "DELETE_ATTR", "STORE_DEREF")


class Names:
    """Of one code object and of the functions, classes and comprehensions inside it."""

    def __init__(self, code: CodeType) -> None:
        self.globals: dict[str, None] = {}
        self.attributes: set[str] = set()
        self.assigned: set[str] = set()
        """The globals, attributes and closure variables that it sets or deletes."""
        self.passed: set[str] = set()
        """The names whose values it uses whole, rather than to get at one attribute."""
        self.strings: set[str] = set()
        self.imports: list[tuple[str, int]] = []
        """Each module or member that it imports, with the number of dots before it."""
        self.codes: list[CodeType] = []
        self.has_sets = False
        """Whether it spells out a set, other than to test for a member at once."""
        self._members: dict[str, set[str]] = {}  # by a path such as `np.random`
        self._used_whole: set[str] = set()
        self.digest = blake2s(marshal.dumps(self._read(code), 2)).digest()

    def taken_from(self, path: str) -> set[str]:
        """The attributes that it names after a variable's `path`. Empty if it may take others."""
        return set() if path in self._used_whole else self._members.get(path, set())

    def _read(self, code: CodeType) -> Any:
        """Take in the names, and return the code as plain data that is equal in every process."""
        self.codes.append(code)
        steps = list(instructions_of(code))
        path = ""
        for index, step in enumerate(steps):
            name = step.argval
            if path and step.opname in _MEMBER_ACCESSES:
                self._members.setdefault(path, set()).add(name)
                path = f"{path}.{name}"
            else:
                self._used_whole.add(path)
                path = name if step.opname in _VARIABLE_READS else ""
            if step.opname in _GLOBAL_READS or step.opname in _GLOBAL_WRITES:
                self.globals[name] = None
            elif step.opname == "IMPORT_NAME":
                level, members = steps[index - 2].argval, steps[index - 1].argval or ()
                inner = [f"{name}.{each}".lstrip(".") for each in members]
                self.imports += [(each, level) for each in (name, *inner)]
            elif step.opcode in dis.hasname:
                self.attributes.add(name)
            if type(name) is frozenset or (step.opname == "BUILD_SET" and name):
                self.has_sets |= steps[index + 1].opname != "CONTAINS_OP"
            is_load = step.opname.startswith("LOAD_") and step.opcode not in dis.hasconst
            if (
                is_load
                and isinstance(name, str)
                and steps[index + 1].opname not in _MEMBER_ACCESSES
            ):
                self.passed.add(name)
            if step.opname in _GLOBAL_WRITES or step.opname in _OTHER_WRITES:
                self.assigned.add(name)
        shape = (code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_freevars)
        lines = (code.co_firstlineno, code.co_linetable)  # a cached warning has its line
        constants = self._constant(code.co_consts)
        return code.co_code, code.co_exceptiontable, code.co_names, shape, lines, constants

    def _constant(self, value: object) -> object:
        if isinstance(value, CodeType):
            return self._read(value)
        if isinstance(value, tuple):
            return tuple([self._constant(each) for each in value])
        if isinstance(value, frozenset):
            return sorted([ascii(self._constant(each)) for each in value])
        if isinstance(value, str):
            self.strings.add(value)
        return ascii(value) if isinstance(value, slice) or callable(value) else value


def instructions_of(code: CodeType) -> Iterator[dis.Instruction]:
    """Without the prefixes of long arguments. A jump to one of those lands on what follows it."""
    start = None
    for step in dis.get_instructions(code):
        if step.opname == "EXTENDED_ARG":
            start = step.offset if start is None else start
        else:
            yield step if start is None else step._replace(offset=start)
            start = None


@lru_cache(MOST_CODES)
def names_in(code: CodeType) -> Names:
    return Names(code)


def absolute(name: str, level: int, package: str) -> str:
    """The full name of what a module of `package` imports."""
    if not level:
        return name
    return ".".join(filter(None, [package.rsplit(".", level - 1)[0], name]))
