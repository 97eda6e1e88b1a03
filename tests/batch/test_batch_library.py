import io
import multiprocessing
import os
import time
from pathlib import Path

import probes
import pytest
from support import functions

from nestpass.engine import FileError, Pass, PassFailure, PassManager
from nestpass.engine.batch import job
from nestpass.engine.executors import processes
from nestpass.instrument import Statistics
from nestpass.ir import Context, ParseError, PrintOptions

PIPELINE = "builtin.module(func.func(say,misbehave{on=f13},cse),ledger{path=calls})"
TEXTS = {
    "a.mlir": functions(2),
    "tree/bad.mlir": functions(2).replace("muli", "mulf"),
    "tree/deep/refused.mlir": functions(3, 12),
    "tree/large.mlir": functions(9),
    "tree/z.mlir": "",
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(texts):
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def written(folder="out"):
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def compile_files(pipeline, inputs, **settings):
    with PassManager.parse(f"builtin.module({pipeline})", jobs=2, **settings) as manager:
        return manager.compile_files(inputs, "out")


def alone(name, options):
    context, out = Context(), io.StringIO()
    try:
        module = context.parse(TEXTS[name], name)
        PassManager.parse(PIPELINE, executor="serial").compile(module, out, options)
    except ParseError as error:
        for diagnostic in error.diagnostics:
            context.emit(diagnostic)
    except PassFailure:
        pass
    return out.getvalue()


@pytest.mark.parametrize("shuffle", [None, 1])
def test_each_file_comes_out_as_it_does_alone(executor, shuffle, capsys, monkeypatch):
    monkeypatch.setattr(job, "_LARGE_FILE", 0)
    write(TEXTS)
    options = PrintOptions(debug_info=True)
    outputs = {name.removeprefix("tree/"): alone(name, options) for name in TEXTS}
    said = capsys.readouterr()
    with PassManager.parse(PIPELINE, executor=executor, jobs=2, shuffle=shuffle) as manager:
        files = manager.compile_files(["a.mlir", Path("tree")], "out", options)
    assert capsys.readouterr() == said
    assert said.out.count("initializing") == 4
    assert [(each.input, each.ok) for each in files] == list(
        zip(TEXTS, [True, False, False, True, True], strict=True)
    )
    assert written() == {name: text + "\n" for name, text in outputs.items() if text}


def test_the_given_context_sets_the_rules_and_gets_the_diagnostics(executor):
    write({f"{n}.mlir": f'"acme.op"() : () -> ()\n{functions(1, n)}' for n in range(4)})
    context, seen = Context(allow_unregistered_dialects=True), []
    context.add_diagnostic_handler(seen.append)
    with PassManager.parse("builtin.module(func.func(say))", executor=executor) as manager:
        manager.compile_files([".", "gone.mlir"], "out", context=context)
    assert [each.message for each in seen] == [
        *(f"at f{n}" for n in range(4)),
        "cannot open input file 'gone.mlir': No such file or directory",
    ]


def workers_of(text):
    return {row.split('probe.worker = "')[1].split('"')[0] for row in text.split("func.func")[1:]}


def test_workers_take_small_files_whole_and_share_out_a_large_one(monkeypatch):
    monkeypatch.setattr(job, "_LARGE_FILE", 0)
    write({"in/large.mlir": functions(40)} | {f"in/{n}.mlir": functions(2) for n in range(6)})
    compile_files("func.func(stamp)", ["in"], executor="process")
    workers = {name: workers_of(text) for name, text in written().items()}
    pool = workers.pop("large.mlir")
    assert len(pool) == 2 and probes.whoami() not in pool
    assert [len(each) for each in workers.values()] == [1] * 6
    assert len(set().union(*workers.values())) == 2
    alive = {str(each.pid) for each in multiprocessing.active_children()}
    assert alive.isdisjoint(each.partition(".")[0] for each in pool)


def test_each_worker_initializes_one_clone(executor):
    write({f"in/{n}.mlir": functions(1) for n in range(12)})
    compile_files("func.func(ledger{path=calls})", "in", executor=executor)
    calls = [row.split() for row in Path("calls").read_text().splitlines()]
    clones = [who for event, _, who in calls if event == "initialize"]
    assert sorted(clones) == sorted({who for _, _, who in calls})
    # Threads get the files only after the first has run here, with its function on one of them.
    assert len(clones) <= (4 if executor == "thread" else 2)


def test_a_dying_worker_blames_its_file(capsys):
    write({f"in/{n:02}.mlir": functions(1, n) for n in range(30)})
    files = compile_files("func.func(misbehave{how=exit on=f4,f20})", "in", executor="process")
    assert [each.input for each in files if not each.ok] == ["in/04.mlir", "in/20.mlir"]
    assert len(written()) == 28
    assert capsys.readouterr().err == "".join(
        "<unknown>:0: error: pass 'misbehave' ended its worker, which exited with status 3, "
        f"on 'in/{name}.mlir'\n"
        for name in ("04", "20")
    )


def test_a_timeout_applies_to_each_body(capsys, monkeypatch):
    def seconds_on_task(worker):
        """Any pass that is found in a worker has run too long. Reading takes no time."""
        return 1 if worker.holding()[1] else 0

    monkeypatch.setattr(processes._Process, "seconds_on_task", seconds_on_task)
    write({"in/a.mlir": functions(1, 1), "in/b.mlir": ""})
    pipeline = "func.func(misbehave{how=hang on=f1})"
    assert [each.ok for each in compile_files(pipeline, "in", task_timeout=0.1)] == [False, True]
    assert "timed out after 0.1 seconds on 'func.func' @f1" in capsys.readouterr().err


def test_checking_still_finds_a_pass_that_keeps_state(capsys):
    write({f"in/{n}.mlir": functions(3) for n in range(2)})
    files = compile_files("func.func(stamp)", "in", executor="process", check=True)
    assert not any(each.ok for each in files)
    assert capsys.readouterr().err.count("pass 'stamp' gives another result") == 2


def test_workers_share_the_cache(executor, capfd):
    write({f"in/{n}.mlir": functions(2, n * 2) for n in range(4)})
    outputs = []
    for _ in range(2):
        compile_files("func.func(knock,cse)", "in", executor=executor, cache_dir="c")
        outputs.append(written())
    assert capfd.readouterr().out.count("knock") == 8
    assert outputs[0] == outputs[1]


def test_what_cannot_be_observed_runs_here(executor, capsys):
    source = (each for each in "a generator")

    class Local(Pass):
        def run(self, op, state):
            assert source
            print(op.symbol_name, os.getpid())

    write({f"in/{n}.mlir": functions(1, n) for n in range(4)})
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(Local())
        assert all(each.ok for each in manager.compile_files("in", "out"))
    assert capsys.readouterr().out == "".join(f"f{n} {os.getpid()}\n" for n in range(4))


def test_the_managers_instrumentation_sees_every_file(executor):
    write({f"in/{n}.mlir": functions(3) for n in range(4)})
    with PassManager.parse("builtin.module(func.func(say))", executor=executor) as manager:
        manager.add_instrumentation(statistics := Statistics())
        manager.compile_files("in", "out")
    assert statistics.totals() == {"Say": {"said": 12}}


def test_warm_workers_follow_the_working_directory(monkeypatch):
    write({"one/in/a.mlir": functions(1), "two/in/a.mlir": functions(1, 5)})
    with PassManager(executor="process") as manager:
        for folder in ("one", "../two"):
            monkeypatch.chdir(folder)
            manager.compile_files("in", "out")
    assert "@f5" in written()["a.mlir"]


def test_relative_paths_are_kept(tmp_path, monkeypatch):
    write(dict.fromkeys(["far.mlir", "w/a/x.mlir", "w/b/x.mlir", "w/d/e/y.mlir", "w/d/z.txt"], ""))
    monkeypatch.chdir("w")
    compile_files("cse", ["a/x.mlir", tmp_path / "w/b/x.mlir", "./a/x.mlir", "../far.mlir", "d/"])
    assert sorted(written()) == ["a/x.mlir", "b/x.mlir", "e/y.mlir", "far.mlir"]


def test_earlier_outputs_are_not_inputs():
    write({"a.mlir": ""})
    assert [len(compile_files("cse", ".")) for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    "inputs, problem",
    [
        (["a", "b"], "'a/x.mlir' and 'b/x.mlir' would both be written to 'out/x.mlir'"),
        (["a", "out/x.mlir"], "the output of 'a/x.mlir' would replace input 'out/x.mlir'"),
        (["out"], "the output of 'out/x.mlir' would replace input 'out/x.mlir'"),
        (["a", "c"], "of 'a/x.mlir' would stand where that of 'c/x.mlir/y.mlir' needs a directory"),
        (["a", "d"], "'d' holds no .mlir or .mlirbc files"),
        (["a", "-"], "standard input cannot be part of a batch"),
    ],
)
def test_clashes_are_refused_before_any_work(inputs, problem):
    names = ["a/first.mlir", "a/x.mlir", "b/x.mlir", "c/x.mlir/y.mlir", "d/x.txt", "out/x.mlir"]
    write(dict.fromkeys(names, ""))
    with pytest.raises(FileError, match=problem):
        compile_files("cse", inputs)
    assert written() == {"x.mlir": ""}


def test_a_file_that_fails_leaves_its_old_output(executor, capsys):
    write({"in/a.mlir": "nonsense", "in/b/c.mlir": "", "in/d.mlir": ""})
    write({"out/a.mlir": "old", "out/b": "in the way"})
    assert [each.ok for each in compile_files("cse", "in", executor=executor)] == [0, 0, 1]
    assert written() == {"a.mlir": "old", "b": "in the way", "d.mlir": "module {\n}\n\n"}
    assert "cannot write 'out/b/c.mlir': Not a directory" in capsys.readouterr().err


def test_progress_rises_to_one(executor, monkeypatch):
    monkeypatch.setattr(job, "_LARGE_FILE", 0)
    write({"in/large.mlir": functions(30)} | {f"in/{n}.mlir": functions(1) for n in range(5)})
    shares = []
    compile_files("func.func(cse)", "in", executor=executor, progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1 and len(set(shares)) >= 35


def test_an_output_that_would_not_change_is_left_alone(executor, tmp_path):
    sources = [tmp_path / f"{number}.mlir" for number in range(2)]
    stamps = []
    for sizes in ([1, 2], [1, 3]):
        for source, size in zip(sources, sizes, strict=True):
            source.write_text(functions(size))
        with PassManager.parse("builtin.module(func.func(cse))", executor=executor) as manager:
            files = manager.compile_files(sources, tmp_path / "out")
        stamps.append([os.stat(each.output).st_mtime_ns for each in files])
        for each in files:
            os.utime(each.output, ns=(0, 0))
    assert stamps[1][0] == 0 and stamps[1][1] > 0
    assert sorted(os.listdir(tmp_path / "out")) == ["0.mlir", "1.mlir"]


@pytest.mark.parametrize("shuffle", [1, 2, 3])
def test_a_result_that_a_write_has_outdated_replaces_no_output(shuffle):
    exported = set()

    def refuse_clashes(op, state):
        if op.symbol_name == "f5":
            time.sleep(0.3)  # so that workers finish later files first
            exported.add("f7")
        elif op.symbol_name in exported:
            state.fail("it clashes with an export")

    write({f"in/{n}.mlir": functions(1, n) for n in range(9)})
    write({f"out/{n}.mlir": "old" for n in range(9)})
    with PassManager(executor="process", jobs=2, shuffle=shuffle) as manager:
        manager.nest("func.func").add(refuse_clashes)
        files = manager.compile_files(["in"], "out")
    assert [each.ok for each in files] == [n != 7 for n in range(9)]
    assert [name for name, text in written().items() if text == "old"] == ["7.mlir"]
