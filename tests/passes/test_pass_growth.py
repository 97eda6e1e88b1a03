"""Four times the input takes about four times the steps."""

import sys

import pytest
from support import ROOT, count_steps, parse, run_pipeline

from nestpass.ir import traits

sys.path.append(str(ROOT / "bench"))
from growth import stock_passes
from growth_shapes import SHAPES, each, function

AGGRESSIVE = "canonicalize{region-simplify=aggressive}"
WIDE = ("lookup-table", "carried-values", "chain-of-calls")  # small ones take another way


def steps(shape, n, pipeline):
    module = parse(SHAPES[shape](n))
    return count_steps(lambda: run_pipeline(pipeline, module, "serial"))


@pytest.mark.parametrize(
    ("shape", "pipeline"),
    [
        ("switch-to-blocks", "canonicalize"),
        ("switch-to-blocks", AGGRESSIVE),
        ("lookup-table", "canonicalize"),
        ("lookup-table", "cse"),
        ("carried-values", "cse"),
        ("jumps-into-a-chain", "canonicalize"),
        ("carried-values", "canonicalize"),
        ("carried-values", "convert-scf-to-cf"),
        ("repeated-condition", "canonicalize"),
        ("nest-of-loops", "canonicalize"),
        ("nest-of-loops", "cse"),
        ("nest-of-loops", "loop-invariant-code-motion"),
        ("chain-of-calls", "inline{default-pipeline=}"),
    ],
)
def test_steps_grow_with_the_input(shape, pipeline):
    steps(shape, 8, pipeline)  # loads the pass and its rules
    n = 70 if shape in WIDE else 40
    assert steps(shape, 4 * n, pipeline) < 4.4 * steps(shape, n, pipeline)


@pytest.mark.parametrize("shape", ["lookup-table", "carried-values"])
def test_the_count_notices_when_cse_replaces_wide_operands_one_by_one(shape, monkeypatch):
    steps(shape, 8, "cse")
    monkeypatch.setattr("nestpass.passes.cse.eliminator._WIDE", 10**9)
    assert steps(shape, 280, "cse") > 4.4 * steps(shape, 70, "cse")


def test_the_count_notices_when_cse_searches_each_level_of_a_nest(monkeypatch):
    steps("nest-of-loops", 8, "cse")
    monkeypatch.setattr("nestpass.ir.traits.RECURSIVE_EFFECTS", traits.Trait("Absent"))
    assert steps("nest-of-loops", 160, "cse") > 4.4 * steps("nest-of-loops", 40, "cse")


def test_a_long_chain_is_inlined_up_to_each_call_that_must_stay():
    text = SHAPES["chain-of-calls"](90).replace("@f20(%y)", "@f20(%y) {no_inline}")
    ops = list(run_pipeline("inline", parse(text), "serial").walk())
    assert [op.symbol_name for op in ops if op.name == "func.func"] == ["main", "f20"]
    assert sum(op.name == "arith.muli" for op in ops) == 91


def test_merged_cases_pass_what_their_blocks_used():
    """With so many cases, they are all changed at once."""
    loads = each("%x$i = memref.load %cell[] : memref<i64>", 80).replace("%x0 ", "%first ")
    text = SHAPES["switch-to-blocks"](80).replace("cf.switch", f"{loads}\ncf.switch")
    for number in range(80):
        text = text.replace(f"%u{number}, %a", f"%u{number}, %x{number}")
    ops = list(run_pipeline(AGGRESSIVE, parse(text), "serial").walk())
    (switch,) = [op for op in ops if op.name == "cf.switch"]
    values = [op.result for op in ops if op.name == "memref.load"]
    assert len(set(switch.successors)) == 2
    assert list(switch.operand_group("caseOperands")) == values


def test_a_condition_is_known_inside_a_long_row_of_its_branches():
    text = function(each('scf.if %flag { "acme.use"(%flag) : (i1) -> () }', 40))
    ops = list(run_pipeline("canonicalize", parse(text), "serial").walk())
    assert {op.operands[0].defining_op.name for op in ops if not op.is_registered} == {
        "arith.constant"
    }


def test_the_table_has_every_stock_pass():
    assert {"cse", "inline", "sccp", "convert-func-to-llvm"} < set(stock_passes())
