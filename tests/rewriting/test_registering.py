"""Registering rules again, as a notebook does, and naming operations that do not exist."""

import sys

import pytest
from support import parse, run

from nestpass.engine import fold, pattern, register_fold
from nestpass.ir import Dialect

NOTEBOOK = '''
import sys
from nestpass.engine import *
from nestpass.ir import *

CELL = """
@register_fold("arith.negf")
def fold_it(op, constants):
    return FloatAttr.get(NUMBER, op.result.type)

@register_canonicalization
@pattern("arith.subi")
def rewrite_it(op, rewriter):
    rewriter.replace(op, rewriter.constant(IntegerAttr.get(NUMBER, op.result.type)))
"""
TEXT = "".join(f"""
func.func @f{n}(%x: f32, %a: i32, %b: i32) -> (f32, i32) {{
  %0 = arith.negf %x : f32
  %1 = arith.subi %a, %b : i32
  return %0, %1 : f32, i32
}}""" for n in range(4))

pipeline = "builtin.module(func.func(canonicalize))"
with PassManager.parse(pipeline, executor=sys.argv[1], jobs=2) as manager:
    for number in (3, 4):
        exec(CELL.replace("NUMBER", str(number)))
        module = Context().parse(TEXT)
        manager.run(module)
        print({int(x.attributes["value"].value) for x in module.walk() if "value" in x.attributes})
'''


@pytest.mark.parametrize("executor", ["serial", "thread", "process"])
def test_a_rule_that_is_defined_again_replaces_the_old_one(executor):
    done = run([sys.executable, "-c", NOTEBOOK, executor])
    assert (done.stdout.split(), done.stderr) == (["{3}", "{4}"], "")


def test_lambdas_and_the_rules_of_one_factory_all_stay(own_rules):
    tried = []
    for number in (1, 2):
        register_fold("registering.op")(lambda op, constants, n=number: tried.append(n))
    register_fold("registering.op")(lambda op, constants: tried.append(3))
    fold(list(parse('"registering.op"() : () -> ()').walk())[1])
    assert tried == [1, 2, 3]


def test_a_root_that_its_dialect_lacks_is_refused():
    with pytest.raises(ValueError, match=r"'arith\.addii' is no operation .* mean 'arith\.addi'"):
        pattern("arith.addii")
    Dialect("registered_nowhere").op("twice")
    pattern("registered_nowhere.twice", "registered_nowhere.once")
    pattern("unheard_of.anything")
    with pytest.raises(ValueError, match="no operation of 'registered_nowhere'"):
        pattern("registered_nowhere.thrice")
