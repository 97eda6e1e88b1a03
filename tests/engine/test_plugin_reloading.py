"""`load_plugin` on a file that has been edited."""

import sys

from support import run

PLUGIN = """
from nestpass.engine import register_fold, register_pass

@register_pass
def speak(op, state):
    print("{word}")

{more}
"""

FOLD = "register_fold('arith.muli')(lambda op, constants: op.operands[0])"

SCRIPT = """
import pathlib
from nestpass.engine import PassManager, load_plugin
from nestpass.ir import Context

TEXT = "func.func @f(%a: i8, %b: i8) -> i8 {{ %0 = arith.muli %a, %b : i8 return %0 : i8 }}"
plugin, manager = pathlib.Path("mine.py"), PassManager(executor="{executor}")
for source in {sources!r}:
    plugin.write_text(source)
    load_plugin(plugin)
    manager.clear()
    manager.add("func.func(speak,canonicalize)")
    module = Context().parse(TEXT)
    manager.run(module)
    print("muli" in str(module))
"""


def test_the_new_code_takes_the_place_of_the_old(executor, tmp_path):
    versions = [("one", FOLD), ("two", FOLD), ("two", FOLD), ("six", "")]
    sources = [PLUGIN.format(word=word, more=more) for word, more in versions]
    script = SCRIPT.format(executor=executor, sources=sources)
    result = run([sys.executable, "-c", script], cwd=tmp_path)
    expected = ["one", "False", "two", "False", "two", "False", "six", "True"]
    assert result.stdout.split() == expected, result.stderr
