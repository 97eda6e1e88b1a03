"""`warnings.warn` in a pass."""

import warnings

import pytest
from support import functions, nestpass_opt, parse, run_pipeline

from nestpass.engine import register_pass

PLUGIN = """
import warnings
from nestpass.engine import register_pass

@register_pass
def grumble(op, state):
    state.log(op.symbol_name)
    warnings.warn(f"remainder {int(op.symbol_name[1:]) % 2}")
"""


def test_each_warning_shows_once_where_a_serial_run_shows_it(tmp_path):
    (tmp_path / "grumbling.py").write_text(PLUGIN)
    flags = ["--load-pass-plugin", tmp_path / "grumbling.py", "-j3"]
    flags += ["-p", "builtin.module(func.func(grumble))"]
    cache = f"--cache-dir={tmp_path}"
    ways = ["--mlir-disable-threading", "--executor=thread", "--executor=process", cache, cache]
    first, *others = [nestpass_opt(*flags, way, text=functions(9)).stderr for way in ways]
    rows = [row.rpartition(": ")[2] for row in first.splitlines() if "warn(" not in row]
    assert rows == ["f0", "remainder 0", "f1", "remainder 1", *[f"f{n}" for n in range(2, 9)]]
    assert others == [first] * 4


@register_pass
def deprecated(op, state):
    warnings.warn(f"old {op.symbol_name}", FutureWarning, stacklevel=1)


def test_the_host_catches_them_and_gets_its_filters_back(executor):
    with pytest.warns(FutureWarning) as caught:
        warnings.filterwarnings("once", "unrelated")
        before = list(warnings.filters), warnings.showwarning
        run_pipeline("func.func(deprecated)", parse(functions(3)), executor, shuffle=1)
        assert (list(warnings.filters), warnings.showwarning) == before
    texts = [str(each.message) for each in caught if each.category is FutureWarning]
    assert texts == ["old f0", "old f1", "old f2"]


class Dated(UserWarning):
    def __init__(self, text, since):
        self.text, self.since = text, since

    def __str__(self):
        return f"{self.text} since {self.since}"


@register_pass
def dated(op, state):
    warnings.warn(Dated("old", 2), stacklevel=1)


def test_a_warning_may_word_its_own_text(executor):
    with pytest.warns(Dated, match="^old since 2$"):
        run_pipeline("func.func(dated)", parse(functions(2)), executor)
