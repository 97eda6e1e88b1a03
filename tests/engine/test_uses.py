"""What the bytecode shows of the sets whose order a pass reads, and the objects that it changes."""

import sys
from textwrap import indent
from types import ModuleType

import pytest

from nestpass.engine.user_code import traces
from nestpass.engine.user_code.snapshot import Snapshot
from nestpass.engine.user_code.traces import Function, traces_of

PRELUDE = """
import collections, dataclasses, functools, heapq, os
KINDS = {"a", "b", "c"}
BY_NAME = {"name": "x", "kinds": KINDS}
PAIRS = [("x", KINDS)]
ROW = [1, 2]
TABLE = {"row": ROW, "other": [3], "size": 4}
LEVEL = 1

@dataclasses.dataclass
class Config:
    kinds: set
    row: list
    width: int = 1
    @property
    def chosen(self): return self.kinds
    def has(self, name): return name in self.kinds
    def first(self): return self.row[0]

class Registry:
    def __init__(self): self.entries = ROW
    def enter(self, x): self.entries.append(x)
    def count(self): return len(self.entries)

@dataclasses.dataclass(frozen=True)
class Frozen:
    kinds: frozenset
    def first(this): return [x for x in this.kinds][0]

CHAIN = collections.ChainMap(BY_NAME)
CONFIG, REGISTRY = Config(KINDS, ROW), Registry()
FROZEN = Frozen(frozenset(KINDS))
def has(name, kinds): return name in kinds
def among(names, kinds): return [x for x in names if x in kinds]
def get_kinds(): return KINDS
def push(value, onto=ROW): onto.append(value)
def collect(source, found): found.extend(source)
def rows(): yield from TABLE.values()
def apply(function, *arguments): return function(*arguments)
BOUND = functools.partial(among, KINDS)
"""


def snapshot_of(body, monkeypatch):
    monkeypatch.setitem(sys.modules, "probe", module := ModuleType("probe"))
    exec(f"{PRELUDE}\ndef run(op, state):\n{indent(body, '    ')}", vars(module))
    return Snapshot([module.run], ["probe"], False), module


BLIND = """
return op.name in KINDS and len(KINDS) and not KINDS.isdisjoint(op)
return sorted(KINDS), min(KINDS), KINDS == op, bool(KINDS)
return [x for x in sorted(KINDS | op)]
return op.name in (KINDS if op else ())
return op.name in list(KINDS) or op.name in {*KINDS, 1} or op.name in KINDS - op
kinds = KINDS or op; return op.name in kinds
return has(op.name, KINDS), has(kinds=KINDS, name=op.name), among(op, KINDS)
return op.name in get_kinds()
return any(op.name.startswith(x) for x in KINDS) or ", ".join(BY_NAME)
return state.map(functools.partial(has, kinds=KINDS), op)
kinds = KINDS; kinds = sorted(kinds); return [x for x in kinds]
return op.name in FROZEN.kinds
return op.name.startswith(tuple(KINDS)) or op.name in BY_NAME.get(op, KINDS)
kinds = set(KINDS); kinds.add(op); return op.name in kinds
print(BY_NAME["name"], BY_NAME.get("name")); return op.name in BY_NAME["kinds"]
return [print(key) for key in BY_NAME]
return [print(key) for key, kinds in BY_NAME.items() if op.name in kinds]
return [f"{n}{key}" for n, (key, kinds) in enumerate(PAIRS) if op.name in kinds]
return CONFIG.has(op.name), op.name in CONFIG.chosen, print(CONFIG.width)
return op.name in getattr(CONFIG, "kinds"), list(getattr(op, "results"))[0]
return any(x.name in KINDS for x in op.walk())
kinds = {"a", "b", "c"}; return op.name in kinds or op.name in {"d", "e"} or sorted({"f", "g"})
"""
ORDERED = """
return list(KINDS).index("a")
return tuple(KINDS)[0]
return next(iter(KINDS))
return any(op.erase(x) for x in KINDS)
return state.map(functools.partial(among, KINDS), op)
return [x for x in collections.ChainMap(BY_NAME)["kinds"]]
return [x for x in CHAIN["kinds"]]
return FROZEN.first()
return op.get(list(KINDS))
return has(op, op) and state.has(op, KINDS)
return state.map(lambda op: list(KINDS), op)
return [x for x in {"a", "b", "c"}]
kinds = {"a", "b", "c"}; return list(kinds).index("a")
return ",".join({"a", "b"})
return hash(op.name) % 4
return ", ".join(KINDS)
return f"{KINDS}"
return "%s" % KINDS
print(*KINDS)
print(BY_NAME)
print(CONFIG)
first, *rest = KINDS
return [x for x in KINDS]
return [x for x in KINDS - op]
return [x for x in [*KINDS]]
return sorted(KINDS, key=len)
return KINDS.copy().pop()
return dict(zip(KINDS, op))
op.attributes["kinds"] = KINDS
kinds = op or KINDS; return [x for x in kinds]
kinds = KINDS; return (lambda: [x for x in kinds])()
return (lambda kinds=KINDS: [x for x in kinds])()
return among(KINDS, op)
return among(kinds=op, names=KINDS)
return apply(among, KINDS, op)
return BOUND(op)
return [x for x in get_kinds()]
return [x for x in BY_NAME["kinds"]]
return [x for x in BY_NAME.get(op, ())]
return [x for _, kinds in sorted(BY_NAME.items()) for x in kinds]
return [x for _, kinds in PAIRS[:] for x in kinds]
return [x for x in CONFIG.chosen]
return [x for x in getattr(CONFIG, op)]
return [x for x in globals()["KINDS"]]
found = []; found.append(KINDS); return [x for x in found[0]]
"""


@pytest.mark.parametrize("body", BLIND.strip().splitlines() + ORDERED.strip().splitlines())
def test_the_order_of_a_set_counts_only_if_the_code_can_tell(body, monkeypatch):
    snapshot, _ = snapshot_of(body, monkeypatch)
    assert any("order of a set" in name for name in snapshot.digests) == (f"\n{body}\n" in ORDERED)


READING = """
return ROW[0] + TABLE["row"][1] + CONFIG.first() + REGISTRY.count()
size = TABLE[op]; op.attributes["size"] = size
size = TABLE["size"]; size += 1
size = ROW[0]; size += 1
TABLE["other"].append(ROW[0])
row = list(ROW); row.append(1)
row = ROW; row = list(row); row.append(1)
found = set(); found.add(REGISTRY.count())
row = ROW[:]; row.sort()
row = ROW + op; row[0] = 1
table = dict(TABLE); table["row"] = 1
found = []; collect(ROW, found)
found = [ROW]; found.append(1)
"""
CHANGING = """
ROW[0] = 1
del ROW[0]
ROW[:] = op
TABLE["row"].append(1)
TABLE.get(op).clear()
row = TABLE[op]; row += [1]
row = ROW if op else []; row.pop()
table = dict(TABLE); table["row"][0] = 1
found = [ROW]; found[0].append(1)
add = ROW.append; add(1)
[row.clear() for key, row in TABLE.items()]
[row.clear() for row in rows()]
CONFIG.row.append(1)
REGISTRY.enter(1)
push(1)
collect(op, found=ROW)
apply(collect, op, ROW)
heapq.heappush(ROW, 1)
"""


@pytest.mark.parametrize("body", READING.strip().splitlines() + CHANGING.strip().splitlines())
def test_a_change_is_followed_to_its_object(body, monkeypatch):
    snapshot, module = snapshot_of(body, monkeypatch)
    assert (id(module.ROW) in snapshot.uses.changed_objects) == (f"\n{body}\n" in CHANGING)


@pytest.mark.parametrize(
    ("body", "name", "is_assigned"),
    [
        ("global LEVEL; LEVEL = 2", "LEVEL", True),
        ("globals()[op] = LEVEL", "LEVEL", True),
        ("config = CONFIG; config.width = 2", "width", True),
        ("setattr(CONFIG, 'width', 2)", "width", True),
        ("setattr(CONFIG, op, 2)", "width", True),
        ("LEVEL = 2", "LEVEL", False),
        ("config = Config(op, op); config.width = CONFIG.width", "width", False),
    ],
)
def test_an_assignment_counts_if_other_anchors_can_see_it(body, name, is_assigned, monkeypatch):
    assert snapshot_of(body, monkeypatch)[0].uses.may_assign(name) == is_assigned


@pytest.mark.parametrize(
    "body",
    [
        "for x in op:\n    try:\n        x()\n    except ValueError:\n        print(*KINDS)",
        "with op as held:\n    for x in (held and KINDS):\n        print(x)",
        "kinds = op\nwhile op:\n    print(*kinds)\n    kinds = KINDS",
        "kinds = KINDS\ntry:\n    kinds = op()\nexcept ValueError:\n    pass\nprint(*kinds)",
        "kinds = KINDS\nif op:\n    kinds = []\nprint(*kinds)",
        "match BY_NAME:\n    case {'kinds': kinds}:\n        print(*kinds)",
        "for x in (KINDS if op else [" + "op.name, " * 300 + "]):\n    print(x)",
    ],
)
def test_a_set_is_followed_through_branches(body, monkeypatch):
    snapshot, module = snapshot_of(body, monkeypatch)
    assert id(module.KINDS) in snapshot.uses.ordered_sets


def test_recursive_code_has_few_paths(monkeypatch):
    calls = " + ".join(f"run(op['key{number}'], state)" for number in range(14))
    snapshot, _ = snapshot_of(f"return op in KINDS and print(op) and {calls}", monkeypatch)
    assert not snapshot.order
    assert len(traces_of((Function(snapshot.functions[0].__code__),), frozenset()).ordered) < 1000


@pytest.fixture
def without_paths(monkeypatch):
    """As for code that is too large to trace with them."""
    monkeypatch.setattr(traces, "_MOST_STEPS", -1)
    traces_of.cache_clear()
    yield
    traces_of.cache_clear()


@pytest.mark.parametrize("body", ORDERED.strip().splitlines() + CHANGING.strip().splitlines())
def test_a_trace_without_paths_misses_nothing(body, without_paths, monkeypatch):
    snapshot, module = snapshot_of(body, monkeypatch)
    if f"\n{body}\n" in ORDERED:
        assert snapshot.order
    else:
        assert id(module.ROW) in snapshot.uses.changed_objects


def test_large_code_is_traced_in_few_steps(monkeypatch):
    lines = ['KINDS, TESTED = {"a", "b"}, {"c", "d"}', "def run(op): return step0({'x': KINDS})"]
    for n in range(300):
        calls = [f"step{(n * 7 + k) % 300}(x['key{n + k}'] or x)" for k in range(1, 4)]
        lines.append(f"def step{n}(x): return x in TESTED and [*x[{n}], {', '.join(calls)}]")
    monkeypatch.setitem(sys.modules, "probe", module := ModuleType("probe"))
    exec("\n".join([*lines, "def step299(x): print(*x['x'])"]), vars(module))
    steps, through = [], traces.through
    monkeypatch.setattr(traces, "through", lambda *x: steps.append(x) or through(*x))
    ordered = Snapshot([module.run], ["probe"], False).uses.ordered_sets
    assert ordered == {id(module.KINDS)} and 20_000 < len(steps) < 40_000
