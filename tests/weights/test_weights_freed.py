"""What nothing holds is freed, and what something holds stays the one object of its value."""

import gc
import weakref

import pytest
from support import children
from weighted import constants, model

from nestpass.engine import PassManager
from nestpass.ir import ArrayAttr, Context, IntegerAttr, StringAttr


@pytest.mark.parametrize("lazy", [False, True])
def test_a_dropped_model_is_freed_while_its_context_lives(executor, lazy):
    context = Context()
    with PassManager.parse("builtin.module(func.func(cse))", executor=executor, jobs=2) as manager:
        manager.run(module := context.parse(model(seed=70), lazy=lazy))
    str(children(module)[0])
    held = [weakref.ref(each) for each in [*constants(module), *module._source.blobs()]]
    del module
    gc.collect()
    assert [each() for each in held] == [None] * 12


def test_a_replaced_attribute_is_freed_at_once():
    module = Context().parse("module {}")
    module.attributes["t.a"] = ArrayAttr.get([StringAttr.get("long" * 10_000)])
    module.verify()
    held = weakref.ref(module.attributes["t.a"].elements[0])
    del module.attributes["t.a"]
    assert held() is None


def test_many_small_attributes_do_not_pile_up():
    module = Context().parse("module {}")
    module.attributes["t.a"] = kept = ArrayAttr.get([IntegerAttr.get(-7)])
    signature, held = module.signature, []
    for number in range(60_000):
        if number % 1000 == 0:
            module.context.parse("")
        module.attributes["t.a"] = made = IntegerAttr.get(10**9 + number)
        held.append(weakref.ref(made))
    assert not any(each() for each in held[:10_000])
    module.attributes["t.a"] = ArrayAttr.get([IntegerAttr.get(-7)])
    assert module.attributes["t.a"] is kept and module.signature is signature
