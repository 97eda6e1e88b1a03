"""`check=True` accepts a true claim to preserve an analysis, whatever that holds, and no other."""

import threading
from array import array
from collections import deque

import pytest
from support import children, collect_diagnostics, functions, parse

from nestpass.engine import Liveness, Pass, PassFailure, PassManager


class Plain:
    def __init__(self, value):
        self.value = value

    def get(self):
        return self.value


class Slotted:
    __slots__ = ("value",)
    __init__ = Plain.__init__


class Vector(array):
    """As with NumPy's, its `==` is no truth value."""

    def __eq__(self, other):
        raise ValueError("ambiguous")


HOLDERS = {
    "slots": Slotted,
    "queue": lambda size: deque([Plain(size)]),
    "array": lambda size: Vector("i", [size, 0]),
    "method": lambda size: Plain(size).get,
    "opaque": lambda size: (size, float("nan"), threading.Lock()),
}


def make_analysis(hold):
    class Size:
        def __init__(self, op):
            self.held = hold(len(children(op)))

    return Size


ANALYSES = {name: make_analysis(hold) for name, hold in HOLDERS.items()} | {"liveness": Liveness}


class Claim(Pass):
    analysis: str = ""
    is_true: bool = True

    def run(self, op, state):
        kind = ANALYSES[self.analysis]
        found = state.analysis(kind)
        if kind is Liveness:
            found.live_in(op.regions[0].entry)
        op.attributes["probe.mark"] = True
        if not self.is_true:
            first = children(op)[0]
            first.parent_block.insert(first.clone(), children(op)[-1])
        state.preserve(kind)


@pytest.mark.parametrize("analysis", ANALYSES)
def test_only_a_false_claim_fails(analysis):
    with PassManager(executor="serial", check=True) as manager:
        manager.nest("func.func").add(claim := Claim(analysis=analysis))
        manager.run(parse(functions(1)))
        claim.is_true = False
        seen = collect_diagnostics(module := parse(functions(1)))
        with pytest.raises(PassFailure):
            manager.run(module)
    assert [each.message.startswith("pass 'claim' claims to preserve") for each in seen] == [True]
