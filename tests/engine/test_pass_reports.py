"""`state.report` hands values back in IR order, from wherever a pass ran."""

import io
import sys
from fractions import Fraction

import stateful  # noqa: F401
from support import children, functions, parse, run

from nestpass.engine import PassManager

PIPELINE = "builtin.module(func.func(report-size,cse,report-size))"
NAMES = [f"f{number // 2}" for number in range(10)]


def test_each_way_to_run_returns_them(executor):
    with PassManager.parse(PIPELINE, executor=executor, jobs=2) as manager:
        module = parse(functions(5), lazy=True)
        first = manager.run(module)
        assert [each.anchor for each in first[::2]] == list(children(module))
        assert [each.value["size"] for each in first[:4]] == [5, 4, 7, 4]
        for reports in (
            manager.compile(parse(functions(5), lazy=True), io.StringIO()),
            manager.compile_text(functions(5), io.StringIO()),
        ):
            assert [each.anchor.symbol_name for each in reports] == NAMES
            assert [(x.pass_name, x.value) for x in reports] == [(x[0], x[2]) for x in first]


def test_each_file_of_a_batch_has_its_own(executor, tmp_path):
    for count in (1, 2, 3):
        (tmp_path / f"{count}.mlir").write_text(functions(count))
    with PassManager.parse(PIPELINE, executor=executor, jobs=2) as manager:
        files = manager.compile_files([tmp_path], tmp_path / "out")
    found = [[each.anchor.symbol_name for each in file.reports] for file in files]
    assert found == [NAMES[:2], NAMES[:4], NAMES[:6]]


def report_twice(op, state):
    value = [Fraction(1, 3)]
    state.report(value)
    value.append(op.symbol_name)
    state.report(value)


def test_a_value_is_taken_as_it_is_when_reported(executor):
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("builtin.module").nest("func.func").add(report_twice)
        reports = manager.run(parse(f"module {{ module {{ {functions(1)} }} module {{}} }}"))
    assert [each.value for each in reports] == [[Fraction(1, 3)], [Fraction(1, 3), "f0"]]
    assert {each.anchor.symbol_name for each in reports} == {"f0"}


def test_a_breakpoint_gives_a_prompt_although_workers_were_asked_for(tmp_path):
    (tmp_path / "in.mlir").write_text(functions(50))
    (tmp_path / "stop.py").write_text(
        "from nestpass.engine import register_pass\n@register_pass\ndef stop(op, state):\n"
        "    if op.symbol_name == 'f40':\n        breakpoint()\n    state.preserve_all()\n"
    )
    flags = ["--load-pass-plugin=stop.py", "-p", "builtin.module(func.func(stop))", "-o", "out"]
    command = [sys.executable, "-m", "nestpass.cli", "in.mlir", "--executor=process", *flags]
    result = run(command, "p op.symbol_name * 2\ncontinue\n", cwd=tmp_path)
    assert result.returncode == 0 and "'f40f40'" in result.stdout
