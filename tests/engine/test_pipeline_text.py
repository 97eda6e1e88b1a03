import enum
import sys

import probes
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import children, functions, parse, run_pipeline

from nestpass.engine import (
    OpPassManager,
    Pass,
    PassManager,
    PipelineError,
    describe_passes,
    load_plugin,
    option,
    register_pass,
    register_pipeline,
)
from nestpass.engine.pipeline import registry


class Mode(enum.Enum):
    FAST = 1
    VERY_SLOW = 2


@register_pass
class Knobs(Pass):
    """Take every kind of option."""

    flag: bool = False
    size: int = option(4, help="How large.")
    ratio: float = 0.5
    text: str = ""
    mode: Mode = Mode.FAST
    words: list[str] | None = None
    numbers: list[int] = [1]
    inner: OpPassManager | None = None
    inners: list[OpPassManager] = []

    def run(self, op, state):
        print(self.size, self.mode.name, self.words)
        if self.inner is not None:
            state.run_pipeline(self.inner)


@register_pipeline("clean-up")
def clean_up(manager, *, rounds: int = 1):
    """Run cse on functions."""
    manager.nest("func.func").add(",".join(["cse"] * rounds))


def knobs(text):
    (only,) = OpPassManager.parse(f"any(knobs{{{text}}})")
    return only


@pytest.mark.parametrize(
    "text, field, value",
    [
        ("flag", "flag", True),
        ("flag=0", "flag", False),
        ("size=-3", "size", -3),
        ("ratio=1e3", "ratio", 1000.0),
        ("text='a b' size=1", "text", "a b"),
        ("text={x{y=1},z(w)}", "text", "x{y=1},z(w)"),
        ("mode=very-slow", "mode", Mode.VERY_SLOW),
        ("", "words", None),
        ("words={}", "words", []),
        ('words=""', "words", [""]),
        ('words={x,y},"p q" words=f(a,b)', "words", ["x,y", "p q", "f(a,b)"]),
        ("numbers={2,3}", "numbers", [2, 3]),
    ],
)
def test_options_are_typed(text, field, value):
    assert getattr(knobs(text), field) == value


def test_options_reach_workers(executor, capsys):
    pipeline = "func.func(knobs{size=9 mode=very-slow words=a inner=func.func(cse)})"
    module = run_pipeline(pipeline, parse(functions(2)), executor)
    assert capsys.readouterr().out == "9 VERY_SLOW ['a']\n" * 2
    assert [len(children(each)) for each in children(module)] == [3, 3]


@pytest.mark.parametrize(
    "text, at, message",
    [
        ("any(cse,knob)", "knob", "'knob' does not refer .*; did you mean 'knobs'"),
        ("any(knobs{flag sise=1})", "sise", "no such option sise in 'knobs'; did you mean 'size'"),
        ("any(knobs{numbers=1,two})", "two", "option 'numbers' takes <int>"),
        ("any(knobs{mode=fats})", "fats", "did you mean 'fast'"),
        ("any(knobs{inner=any(cze)})", "cze", "did you mean 'cse'"),
        ("any(knobs{size=1)", "{size", "missing closing '}'"),
        ("any(func.func(cse)", "func.func", "unbalanced parentheses"),
        ("any(cse))", "))", "extra closing"),
        ("any(cse cse)", "cse)", "expected ','"),
        ("cse", "cse", "wrapped with the anchor operation type"),
    ],
)
def test_errors_point_into_the_text(text, at, message):
    with pytest.raises(PipelineError, match=message) as caught:
        PassManager.parse(text)
    _, shown, caret = str(caught.value).splitlines()
    assert shown == text.removeprefix("any(").removesuffix(")")
    assert text[text.index(shown) + len(caret) - 1 :].startswith(at)


texts = st.text(" \t\n\"'{}()[],=aé\\", max_size=8)
leaves = st.builds(
    Knobs,
    flag=st.booleans(),
    size=st.integers(),
    ratio=st.floats(allow_nan=False),
    text=texts,
    mode=st.sampled_from(Mode),
    words=st.none() | st.lists(texts, max_size=3),
    numbers=st.lists(st.integers(), max_size=2),
)


def manager_of(entries):
    manager = OpPassManager("any")
    for each in entries:
        manager.add(each)
    return manager


def managers(entries):
    return st.lists(entries, min_size=1, max_size=2).map(manager_of)


def holders(entries):
    inner = managers(entries)
    return inner | st.builds(Knobs, inner=inner, inners=st.lists(inner, max_size=2))


def contents(item):
    if isinstance(item, (OpPassManager, list)):
        return [contents(each) for each in item]
    fields = Knobs.__annotations__ if isinstance(item, Knobs) else ()
    return {field: contents(getattr(item, field)) for field in fields} or item


@given(managers(st.recursive(leaves, holders, max_leaves=4)))
def test_printing_then_parsing_gives_the_same_pipeline(manager):
    assert contents(OpPassManager.parse(str(manager))) == contents(manager)


@given(st.text("any.(){},= \"'knobs[]text-1", max_size=30))
def test_any_text_parses_or_is_refused_with_a_place(text):
    try:
        manager = OpPassManager.parse(f"any(knobs{text})")
    except PipelineError as error:
        assert str(error).startswith("MLIR Textual PassPipeline Parser:1:")
    else:
        assert str(OpPassManager.parse(str(manager))) == str(manager)


def test_pipelines_nest_200_deep_and_are_refused_past_the_limit(executor):
    module = parse("module {" * 201 + functions(2) + "}" * 201, lazy=True)
    run_pipeline("builtin.module(" * 200 + "func.func(cse)" + ")" * 200, module, executor)
    assert str(module).count("arith.addi") == 2
    with pytest.raises(PipelineError, match="at most 256 deep"):
        PassManager.parse("any(" * 100_000 + "cse" + ")" * 100_000)


def test_a_manager_is_a_plain_container():
    manager = OpPassManager("builtin.module").add("cse").add(probes.tag_function)
    manager.nest("func.func").add(probes.Say(word="hi"))
    copy = manager.clone()
    assert [type(each) for each in manager][::2] == [type(next(iter(copy))), OpPassManager]
    assert not set(map(id, manager)) & set(map(id, copy))
    manager.clear()
    assert (len(manager), str(manager)) == (0, "builtin.module()")
    assert str(copy) == "builtin.module(cse,tag-function,func.func(say{pause=0.0 word=hi}))"


def test_registered_pipelines_take_options():
    manager = PassManager.parse("builtin.module(clean-up{rounds=2})")
    assert manager.dump() == (
        "Pass Manager with 1 passes:\nbuiltin.module(\n  func.func(\n    cse,\n    cse\n  )\n)\n"
    )


def test_help_shows_summaries_types_and_defaults():
    rows = [" ".join(row.split()) for row in describe_passes().splitlines()]
    assert "--knobs - Take every kind of option." in rows
    assert "size=<int> - How large. (default: 4)" in rows
    assert "mode=<fast|very-slow> - (default: fast)" in rows


def test_mistakes_in_python_are_refused():
    with pytest.raises(TypeError, match="no option 'sise'; did you mean 'size'"):
        Knobs(sise=1)
    with pytest.raises(TypeError, match="option 'size' takes <int>, not 'big'"):
        Knobs(size="big")
    with pytest.raises(TypeError, match="cannot have an option 'anchor'"):
        type("Clash", (Pass,), {"__annotations__": {"anchor": int}, "anchor": 1})
    with pytest.raises(PipelineError, match="'cse' is"):
        register_pass(name="cse")(lambda op, state: None)


PLUGIN = """
from nestpass.engine import register_pass

@register_pass(name="{0}")
def mark(op, state):
    op.attributes["plugin.mark"] = "{0}"
"""


@pytest.mark.parametrize("way", ["file", "module", "entry-point"])
def test_plugins_load(executor, way, tmp_path, monkeypatch):
    name = f"from_{way}_{executor}".replace("-", "_")
    (tmp_path / f"{name}.py").write_text(PLUGIN.format(name))
    monkeypatch.setattr(sys, "path", sys.path + ([] if way == "file" else [str(tmp_path)]))
    if way == "entry-point":
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[nestpass.plugins]\nmine = {name}\n")
    else:
        load_plugin(tmp_path / f"{name}.py" if way == "file" else name)
    module = run_pipeline(f"func.func({name})", parse(functions(2)), executor)
    assert [op.attributes["plugin.mark"].value for op in children(module)] == [name] * 2


def test_a_pass_may_be_registered_while_the_others_are_listed(monkeypatch):
    """As by another thread, which here gets its turn when a module's name is read."""

    class Interrupting:
        @property
        def __module__(self):
            registry._REGISTERED.setdefault("late", registry._REGISTERED["knobs"])
            return __name__

    first = registry.Registration("first", Interrupting(), {}, print)
    monkeypatch.setattr(registry, "_REGISTERED", {"first": first, "knobs": registry.find("knobs")})
    assert [each.name for each in registry.user_registrations()] == ["first", "knobs"]
