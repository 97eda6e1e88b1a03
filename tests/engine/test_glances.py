"""Writes that leave every container with the very items that it had."""

import abc
import atexit
import builtins
import collections
import dataclasses
import sys
import types

import pytest
from support import forget_registrations, functions, parse

from nestpass.engine import PassManager

COUNT = 10


def new_class():
    class Idle:
        value = 0

    class Busy:
        value = 1

    machine = Idle()
    return lambda: machine.value, lambda: setattr(machine, "__class__", Busy)


def new_fields():
    class Options:
        pass

    def write():
        options.__dict__ = {"level": 1}

    options = Options()
    return lambda: getattr(options, "level", 0), write


def new_attribute_of_an_imported_module():
    def read():
        import acme_settings

        return hasattr(acme_settings, "entry")

    def write():
        import acme_settings

        acme_settings.entry = 1

    return read, write


def new_global():
    return lambda: "FRESH" in space(), lambda: space().update(FRESH=1)


def new_builtin():
    def read():
        try:
            return FRESH_BUILTIN
        except NameError:
            return 0

    return read, lambda: vars(builtins).update(FRESH_BUILTIN=1)


def new_subclass():
    class Handler:
        pass

    # Python holds a subclass only weakly, so `atexit` keeps this one alive.
    return lambda: len(Handler.__subclasses__()), lambda: atexit.register(
        id, type("Special", (Handler,), {})
    )


def new_virtual_subclass():
    class Legal(abc.ABC):  # noqa: B024
        pass

    return lambda: issubclass(int, Legal), lambda: Legal.register(int)


def new_factory():
    def write():
        costs.default_factory = lambda: 1

    costs = collections.defaultdict(int)
    return lambda: costs.copy()["x"], write


def new_alias(make):
    def write():
        scopes.current = scopes.outer

    scopes = make(outer={}, current={})
    return lambda: scopes.current is scopes.outer, write


@dataclasses.dataclass(slots=True)
class Scopes:
    outer: dict
    current: dict


KINDS = {
    "class": new_class,
    "fields": new_fields,
    "import": new_attribute_of_an_imported_module,
    "global": new_global,
    "builtin": new_builtin,
    "subclass": new_subclass,
    "virtual subclass": new_virtual_subclass,
    "factory": new_factory,
    "alias in slots": lambda: new_alias(Scopes),
    "alias in a namespace": lambda: new_alias(types.SimpleNamespace),
}
space = None


@pytest.fixture(autouse=True)
def alone(monkeypatch, tmp_path):
    forget_registrations(monkeypatch, __name__)
    (tmp_path / "acme_settings.py").write_text("def space():\n    return globals()\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(globals(), "space", __import__("acme_settings").space)
    yield
    del sys.modules["acme_settings"]
    vars(builtins).pop("FRESH_BUILTIN", None)


@pytest.mark.parametrize("kind", KINDS)
def test_a_late_write_gives_the_serial_result_and_state(kind):
    read, write = KINDS[kind]()

    def touch(op, state):
        state.report(int(read()))
        if op.symbol_name == "f4":
            write()

    with PassManager(jobs=2, shuffle=1) as manager:
        manager.nest("func.func").add(touch)
        reports = manager.run(parse(functions(COUNT), lazy=True))
    assert [each.value for each in reports] == [0] * 5 + [1] * 5
    assert read()
