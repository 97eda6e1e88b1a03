"""What pass authors really do, and the same clear answer on every executor."""

import io
import multiprocessing
from dataclasses import dataclass

import pytest
from support import children, collect_diagnostics, functions, parse

from nestpass.engine import Pass, PassFailure, PassManager


def messages(executor, *passes, text=None):
    """The messages of a run that must fail."""
    module = parse(text or functions(1), lazy=True)
    seen = collect_diagnostics(module)
    with PassManager(executor=executor, jobs=2) as manager, pytest.raises(PassFailure):
        for each in passes:
            manager.nest("func.func").add(each)
            manager.add("symbol-privatize{exclude=f0}")  # so that the adaptors do not merge
        manager.run(module)
    return [each.message for each in seen]


@dataclass
class Width(Pass):
    width: int = 0

    def initialize(self, context):
        self.width = self.width or 32

    def run(self, op, state):
        op.attributes["probe.width"] = self.width


def test_an_option_that_initialize_filled_in_can_be_set_again(executor):
    module, width = parse(functions(2)), Width()
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(width)
        for expected in (32, 64):
            manager.run(module)
            assert [op.attributes["probe.width"].value for op in children(module)] == [expected] * 2
            width.width = 64


def fail_with_an_exception(op, state):
    state.fail(ValueError("my reason"))


def raise_a_failure(op, state):
    raise PassFailure("my reason")


@pytest.mark.parametrize("failing", [fail_with_an_exception, raise_a_failure])
def test_the_reason_for_a_failure_is_reported(executor, failing):
    assert messages(executor, failing) == ["my reason"]


class Quits(Pass):
    def initialize(self, context):
        raise SystemExit(0)


class Unsure(Pass):
    def can_schedule_on(self, info):
        raise KeyError(info.name)


def note_nowhere(op, state):
    op.emit_remark(5, [("here", "a note")])


def add_handler(op, state):
    op.context.add_diagnostic_handler(print)


@pytest.mark.parametrize(
    "culprit, expected",
    [
        (Quits(), "the initialization of pass 'quits' raised SystemExit"),
        (Unsure(), "`can_schedule_on` of pass 'unsure' raised KeyError"),
        (note_nowhere, "pass 'note-nowhere' raised TypeError"),
        (add_handler, "a pass cannot add a diagnostic handler"),
    ],
)
def test_a_mistake_is_blamed_on_its_pass(executor, culprit, expected):
    (message,) = messages(executor, culprit)
    assert expected in message


class Define(Pass):
    number: int = 0

    def run(self, op, state):
        body = f"%0 = arith.constant {self.number} : i32 return %0 : i32"
        (helper,) = children(op.context.parse(f"func.func @h() -> i32 {{ {body} }}"))
        state.declare(helper.clone())


def test_a_definition_that_differs_from_an_earlier_one_is_an_error(executor):
    found = messages(executor, Define(number=1), Define(number=1), Define(number=2))
    assert set(found) == {"conflicting declarations of symbol 'h'"}


def count_outer_uses(op, state):
    print(op.previous_op.result.use_count)


def test_the_uses_of_an_outer_value_are_out_of_reach(executor):
    text = "%k = arith.constant 1 : i32\n" + functions(1)
    (message,) = messages(executor, count_outer_uses, text=text)
    assert "cannot read the uses of 'arith.constant'" in message


def start_a_process(op, state):
    child = multiprocessing.get_context("spawn").Process(target=int)
    child.start()
    child.join()
    print(child.exitcode)


def test_a_pass_in_a_worker_can_start_a_process(capsys):
    with PassManager(executor="process") as manager:
        manager.nest("func.func").add(start_a_process)
        manager.run(parse(functions(1)))
    assert capsys.readouterr().out == "0\n"


def test_a_pass_whose_body_would_never_run_is_refused():
    def generator(op, state):
        yield

    with pytest.raises(TypeError, match="generator cannot be a pass"):
        PassManager().add(generator)
    with pytest.raises(TypeError, match=r"Waiting\.run cannot be a pass"):

        class Waiting(Pass):
            async def run(self, op, state):
                pass


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PassManager().run("module {}"), "must be of type Operation, not str"),
        (lambda: PassManager().compile(parse(""), "out.mlir"), "an open text file, not str"),
        (lambda: PassManager().compile(parse(""), io.BytesIO()), "text file, not BytesIO"),
    ],
)
def test_a_path_or_text_in_the_wrong_place_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_one_value_may_replace_an_operation_with_one_result():
    function = children(parse(functions(1)))[0]
    first, second = children(function)[:2]
    second.replace_all_uses_with(first.result)
    assert (first.result.use_count, second.result.use_count) == (2, 0)
