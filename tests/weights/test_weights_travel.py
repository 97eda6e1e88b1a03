"""Weights in workers and in the cache."""

import io
import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import children, forget_registrations, parse
from weighted import constants, data, digits, model, note_process, reverse

from nestpass.engine import PassManager

LARGE = 100_000  # elements


def manager(*passes, **settings):
    made = PassManager(jobs=2, **settings)
    for each in passes:
        made.nest("func.func").add(each)
    return made


def compiled(text, *passes, **settings):
    with manager(*passes, **settings) as made:
        made.compile(parse(text, lazy=True), file := io.StringIO())
    return file.getvalue()


class CountingPool(ProcessPoolExecutor):
    def __init__(self):
        super().__init__(1, multiprocessing.get_context("spawn"))
        self.sent = 0

    def submit(self, *arguments):
        self.sent += len(pickle.dumps(arguments))
        return super().submit(*arguments)


def test_new_weights_print_alike_on_every_executor(executor):
    text = compiled(model(), reverse, executor=executor)
    assert text == compiled(model(), reverse, executor="serial")
    assert f'r_2: "0x04000000{data(-1002)[::-1].hex().upper()}"' in text
    assert digits(0) not in text and digits(-1000) not in text


@pytest.mark.parametrize("lazy", [False, True])
def test_bytes_are_sent_only_to_a_pass_that_reads_them(lazy, monkeypatch):
    forget_registrations(monkeypatch)  # or the source of other tests' passes is sent too
    with CountingPool() as pool:
        module = parse(model(count=LARGE), lazy=lazy)
        with manager(note_process, "cse", executor=pool) as passes:
            passes.run(module)
        assert pool.sent < LARGE
        assert constants(module) == constants(parse(model(count=LARGE)))
        module = parse(model(count=LARGE), lazy=lazy)
        with manager(reverse, note_process, executor=pool) as passes:
            passes.run(module)
    assert children(module)[0].attributes["acme.pid"].value != os.getpid()
    assert [x.data[::-1] for x in constants(module)[:2]] == [data(0, LARGE), data(-1000, LARGE)]


def test_warm_workers_read_the_weights_of_later_inputs():
    with manager(reverse, note_process, executor="process") as passes:
        for seed in (0, 10, 20, 0):
            passes.run(module := parse(model(2, LARGE, seed), lazy=True))
            assert children(module)[0].attributes["acme.pid"].value != os.getpid()
            assert constants(module)[2].data[::-1] == data(seed + 1, LARGE)


def test_the_cache_holds_no_untouched_weight(tmp_path):
    text = model(count=LARGE)
    for _ in range(2):
        assert compiled(text, "cse", cache_dir=tmp_path) == text
    assert sum(each.stat().st_size for each in tmp_path.rglob("*")) < 4 * LARGE


@pytest.mark.parametrize("seed", [1, -1001], ids=["inline", "resource"])
def test_the_cache_sees_a_changed_weight(tmp_path, seed):
    edited = model().replace(digits(seed), digits(seed)[:999] + "ABCD" + digits(seed)[1003:])
    for text in (model(), model(), edited, edited):
        assert compiled(text, reverse, cache_dir=tmp_path) == compiled(text, reverse)
