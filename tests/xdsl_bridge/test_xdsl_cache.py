import re
import sys

import pytest
from support import ROOT, functions, nestpass_opt, run

pytest.importorskip("xdsl")

PLUGIN = """
from dataclasses import dataclass
from xdsl.dialects.builtin import StringAttr
from xdsl.passes import ModulePass
from xdsl.transforms.common_subexpression_elimination import CommonSubexpressionElimination
from nestpass.engine import register_pipeline
from nestpass.passes.xdsl import XdslPass

@dataclass(frozen=True)
class Mark(ModulePass):
    name = "mark"
    path: str

    def apply(self, ctx, op):
        with open(self.path) as file:
            op.body.block.last_op.attributes["x.mark"] = StringAttr("old " + file.read())

@register_pipeline("mark")
def build(manager, *, path: str = ""):
    manager.nest("func.func").add(XdslPass(Mark(path), CommonSubexpressionElimination()))
"""


def test_a_cached_run_does_not_import_xdsl(tmp_path):
    script = """if True:
        import sys
        from nestpass.engine import PassManager
        from nestpass.ir import Context
        module = Context().parse(sys.stdin.read(), lazy=True)
        text = "builtin.module(func.func(xdsl{passes=cse}))"
        PassManager.parse(text, executor="serial", cache_dir=sys.argv[1]).run(module)
        print(str(module).count("addi"), "xdsl" in sys.modules)
    """
    runs = [run([sys.executable, "-c", script, tmp_path], functions(2)) for _ in range(2)]
    assert [each.stdout for each in runs] == ["2 True\n", "2 False\n"]


def test_the_key_covers_a_steps_code_options_and_files(tmp_path):
    def mark(path):
        flags = ["-v", "--cache-dir=cache", "--load-pass-plugin=marks.py", f"--mark=path={path}"]
        result = nestpass_opt(*flags, "--executor=serial", text=functions(1), cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return re.search('x.mark = "(.*)"', result.stdout)[1], " 1 hit" in result.stderr

    (tmp_path / "marks.py").write_text(PLUGIN)
    (tmp_path / "a").write_text("one")
    (tmp_path / "b").write_text("two")
    assert [mark("a"), mark("a")] == [("old one", False), ("old one", True)]
    assert mark("b") == ("old two", False)
    (tmp_path / "b").write_text("three")
    assert mark("b") == ("old three", False)
    (tmp_path / "marks.py").write_text(PLUGIN.replace("old ", "newer "))
    assert mark("b") == ("newer three", False)


def test_the_manuals_example_runs(tmp_path):
    page = (ROOT / "docs" / "xdsl.md").read_text(encoding="utf-8")
    (tmp_path / "example.py").write_text(re.search("```python\n(.*?)```", page, re.S)[1])
    result = run([sys.executable, tmp_path / "example.py"])
    assert (result.returncode, result.stderr) == (0, "")
