from concurrent.futures import ThreadPoolExecutor

import pytest
import stress
from support import spawning

from nestpass.engine.dispatch.placement import Placement
from nestpass.engine.executors import schedule
from nestpass.engine.user_code import copies


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_random_runs_equal_the_serial_run(first):
    assert stress.differences(range(first, first + 30))[0] == []


def test_random_runs_on_a_pool_of_the_users_equal_the_serial_run():
    assert stress.differences(range(120, 150), ["pool"])[0] == []


def test_input_that_is_still_unread_when_a_pass_leaves_an_invalid_header():
    assert stress.differences([8047], ["process"])[0] == []


def test_spawned_workers_give_the_same():
    cases = [case for case in map(stress.Case, range(20)) if case.jobs == 2][:3]
    with spawning():
        assert [case.parallel("process") for case in cases] == [case.serial() for case in cases]


def test_hash_seeds_change_nothing():
    results = [stress.in_new_process(range(200, 212), hash_seed) for hash_seed in (1, 2)]
    assert [each.returncode for each in results] == [0, 0]
    assert results[0].stdout == results[1].stdout


def test_several_managers_can_run_at_once():
    cases = [stress.Case(seed) for seed in range(300, 324)]

    def result(case):
        executor = "process" if case.seed % 12 == 0 else ("serial", "thread")[case.seed % 2]
        return case.result(executor, case.lazy, jobs=2)

    with stress.tiny_switch_interval(), ThreadPoolExecutor(4) as users:
        results = list(users.map(result, cases))
    assert results == [case.serial()[0] for case in cases]


def break_ordering(monkeypatch):
    place = Placement._place
    monkeypatch.setattr(Placement, "_place", lambda *arguments: place(*arguments)[::-1])


def break_cloning(monkeypatch):
    monkeypatch.setattr(copies, "deepcopy", lambda subject, shared: subject)


def break_the_failure_flag(monkeypatch):
    class Forgetful(schedule.Spans):
        def perform(self, *arguments):
            for outcome in super().perform(*arguments):
                if outcome.bad_input is None:
                    outcome.result = outcome.effect
                yield outcome

    monkeypatch.setattr(schedule, "Spans", Forgetful)


@pytest.mark.parametrize("sabotage", [break_ordering, break_cloning, break_the_failure_flag])
def test_the_comparison_catches_a_broken_engine(sabotage, monkeypatch):
    sabotage(monkeypatch)
    assert any(stress.differences([seed], ["thread"])[0] for seed in range(200))
