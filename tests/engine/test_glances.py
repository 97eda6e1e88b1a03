"""Writes that are easy to miss, as they replace no item of a container."""

import abc
import atexit
import builtins
import collections
import dataclasses
import os
import sys
import types
from contextlib import nullcontext

import pytest
from support import forget_registrations, functions, parse, spawning

from nestpass.engine import PassManager

COUNT = 10


def new_class():
    class Idle:
        value = 0

    class Busy:
        value = 1

    machine = Idle()
    return lambda: machine.value, lambda: setattr(machine, "__class__", Busy)


def new_class_attribute_beside_an_import():
    class Flags:
        pass

    def write():
        import acme_late  # noqa: F401

        Flags.is_raised = True

    return lambda: hasattr(Flags, "is_raised"), write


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
    "class attribute": new_class_attribute_beside_an_import,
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
    (tmp_path / "acme_late.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(globals(), "space", __import__("acme_settings").space)
    yield
    del sys.modules["acme_settings"]
    sys.modules.pop("acme_late", None)
    vars(builtins).pop("FRESH_BUILTIN", None)


@pytest.mark.parametrize("start", [nullcontext, spawning])
@pytest.mark.parametrize("kind", KINDS)
def test_a_late_write_gives_the_serial_result_and_state(kind, start):
    read, write = KINDS[kind]()

    def touch(op, state):
        state.report(int(read()))
        if op.symbol_name == "f4":
            write()

    with start(), PassManager(jobs=2, shuffle=1) as manager:
        manager.nest("func.func").add(touch)
        reports = manager.run(parse(functions(COUNT), lazy=True))
    assert [each.value for each in reports] == [0] * 5 + [1] * 5
    assert read()


def test_to_import_a_submodule_while_running_is_no_write(tmp_path, monkeypatch):
    def use_helper(op, state):
        from acme_package import helper

        state.report((helper.WIDTH, os.getpid()))

    (tmp_path / "acme_package").mkdir()
    (tmp_path / "acme_package" / "__init__.py").touch()
    (tmp_path / "acme_package" / "helper.py").write_text("WIDTH = 32")
    monkeypatch.setitem(sys.modules, "acme_package", __import__("acme_package"))
    with PassManager(executor="process", jobs=2) as manager:
        manager.nest("func.func").add(use_helper)
        width, process = manager.run(parse(functions(COUNT), lazy=True))[-1].value
    assert width == 32 and process != os.getpid()
