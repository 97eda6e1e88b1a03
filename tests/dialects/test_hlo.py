"""StableHLO, CHLO and Shardy. `hlo.mlir` is our own sample, in the text that jaxlib gives it."""

import io
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import parse

from nestpass.engine import PassManager
from nestpass.ir import Context, Effect, ParseError, PrintOptions

SAMPLE = Path(__file__).with_name("hlo.mlir")
S, V = "tensor<f32>", "tensor<4xf32>"


def in_function(body):
    return f"func.func @f(%x: {V}, %y: {V}, %s: {S}) {{\n{body}\nreturn }}"


def after(name, text):
    module = parse(text)
    with PassManager(executor="serial") as manager:
        manager.add(name).run(module)
    return module


def named(module, name):
    return [op for op in module.walk() if op.name == name]


def test_the_sample_survives_both_forms():
    text = SAMPLE.read_text()
    assert str(parse(text)).strip() == text.strip()
    generic = parse(parse(text).to_text(PrintOptions(generic=True)))
    assert generic.to_text(PrintOptions(generic_hlo=False)).strip() == text.strip()


@pytest.mark.skipif(find_spec("jax") is None, reason="JAX is not installed")
def test_jaxlib_prints_alike_and_computes_the_same_after_cse():
    command = [sys.executable, SAMPLE.with_name("jax_reference.py"), SAMPLE]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


@pytest.mark.parametrize("executor", ["serial", "process"])
@pytest.mark.parametrize(
    "line", [f"stablehlo.abs %arg0 : {V}", f'"stablehlo.abs"(%arg0) : ({V}) -> {V}']
)
def test_the_output_has_the_form_of_the_input(line, executor):
    body = f"(%arg0: {V}) -> {V} {{\n%0 = {line}\nreturn %0 : {V} }}\n"
    text, output = (
        f"// Uses stablehlo.abs twice.\nfunc.func @a{body}func.func @b{body}",
        io.StringIO(),
    )
    with PassManager.parse("builtin.module(func.func(cse))", executor=executor, jobs=2) as manager:
        manager.compile(Context().parse(text, lazy=True), output)
    assert output.getvalue().count(line) == 2


@pytest.mark.parametrize(
    "line, effects",
    [
        (f"%0 = chlo.square %x : {V} -> {V}", Effect.NONE),
        ("stablehlo.custom_call @g() : () -> ()", Effect.NONE),
        ("stablehlo.custom_call @g() {has_side_effect = true} : () -> ()", Effect.UNKNOWN),
        (
            f"%0 = stablehlo.rng %s, %s, %x, distribution = NORMAL : ({S}, {S}, {V}) -> {V}",
            Effect.UNKNOWN,
        ),
        ('"stablehlo.newer"() : () -> ()', Effect.UNKNOWN),
    ],
)
def test_effects(line, effects):
    assert list(parse(in_function(line)).walk())[2].effects == effects


@pytest.mark.parametrize(
    "name, second, left",
    [
        ("stablehlo.add", "%x, %y", 1),
        ("stablehlo.add", "%y, %x", 2),
        ("chlo.broadcast_add", "%y, %x", 1),
    ],
)
def test_commutativity_decides_what_merges(name, second, left):
    type = f"({V}, {V}) -> {V}"
    body = f"""%0 = {name} %x, %y : {type}
      %1 = {name} {second} : {type}
      "acme.use"(%0, %1) : ({V}, {V}) -> ()"""
    assert len(named(after("cse", in_function(body)), name)) == left


@pytest.mark.parametrize("flag, left", [("false", 0), ("true", 1)])
def test_a_reduction_has_the_effects_of_its_body(flag, left):
    body = f"""%0 = stablehlo.reduce(%x init: %s) across dimensions = [0] : ({V}, {S}) -> {S}
      reducer(%a: {S}, %b: {S}) {{
        stablehlo.custom_call @g() {{has_side_effect = {flag}}} : () -> ()
        stablehlo.return %a : {S}
      }}"""
    assert len(named(after("cse", in_function(body)), "stablehlo.reduce")) == left


@pytest.mark.parametrize("name", ["cse", "canonicalize"])
@pytest.mark.parametrize(
    "opening, closing",
    [("chlo.scan() inits (%k) dimension=0 {", "}"), ('"stablehlo.async_start"(%k) ({', "})")],
)
def test_an_isolated_region_keeps_its_own_constant(name, opening, closing):
    body = f"""%k = stablehlo.constant dense<3.0> : {S}
      %0 = {opening} ^bb0(%a: {S}):
        %own = stablehlo.constant dense<3.0> : {S}
        stablehlo.return %own : {S}
      {closing} : ({S}) -> {S}
      "acme.use"(%0) : ({S}) -> ()"""
    outer, inner = named(after(name, in_function(body)), "stablehlo.constant")
    assert inner.parent_op is outer.results[0].users[0]


def test_parts_have_names():
    module = parse(SAMPLE.read_text())
    dot = named(module, "stablehlo.dot_general")[-1]
    assert dot.attributes["dot_dimension_numbers"].lhs_contracting_dimensions == (1,)
    assert named(module, "stablehlo.compare")[0].attributes["comparison_direction"].value == "EQ"
    reduce = named(module, "stablehlo.reduce")[0]
    assert list(reduce.operand_group("init_values")) == [reduce.operands[1]]


@pytest.mark.parametrize(
    "line, problem",
    [
        (f"stablehlo.add %x, %s : ({V}, {S}) -> {V}", "requires compatible types"),
        (f"stablehlo.reshape %x : ({V}) -> {S}", "number of output elements"),
        (f"stablehlo.transpose %x, dims = [1] : ({V}) -> {V}", "no permutation"),
        (f"stablehlo.broadcast_in_dim %x, dims = [0] : ({V}) -> tensor<5xf32>", "cannot broadcast"),
        (f"stablehlo.slice %x [0:2] : ({V}) -> {V}", "expected output shape '2', got '4'"),
        (
            f"stablehlo.dot_general %x, %y, contracting_dims = [0] x [0] : ({V}, {V}) -> {V}",
            "expected output shape '', got '4'",
        ),
        (f"stablehlo.compare LESS, %x, %y : ({V}, {V}) -> tensor<4xi1>", "one of: EQ"),
        (
            f'"stablehlo.if"(%s) ({{stablehlo.return}}, {{stablehlo.return}}) : ({S}) -> {S}',
            "returns 0",
        ),
        ("stablehlo.convolution(%x, %y) dim_numbers = [b, b]", "each once"),
    ],
)
def test_bad_operations_are_refused(line, problem):
    with pytest.raises(ParseError, match=problem):
        parse(in_function(f"%0 = {line}"))


BITS = {
    "packed": '"0x' + "81" * 15 + '"',
    "bytes": '"0x' + "0100000000000001" * 15 + '"',
    "list": "[" + ", ".join(["true", *["false"] * 6, "true"] * 15) + "]",
}


@pytest.mark.parametrize(
    "holder, given, generic, printed",
    [
        ("arith.constant {}", "packed", False, "packed"),
        ("arith.constant {}", "bytes", False, "list"),
        ("stablehlo.constant {}", "packed", False, "bytes"),
        ("stablehlo.constant {}", "bytes", True, "list"),
        ('"stablehlo.constant"() <{{value = {}}}> : () -> tensor<120xi1>', "bytes", False, "list"),
    ],
)
def test_a_mask_is_written_for_those_who_read_the_input(holder, given, generic, printed):
    module = parse(in_function("%0 = " + holder.format(f"dense<{BITS[given]}> : tensor<120xi1>")))
    assert f"dense<{BITS[printed]}>" in module.to_text(PrintOptions(generic=generic))
