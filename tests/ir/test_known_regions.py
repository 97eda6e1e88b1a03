"""An operation with regions, or on several lines, reads the second time as it did the first."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import parse

from nestpass.ir import Context, Dialect, ParseError, PrintOptions, constraints, traits
from nestpass.ir.text import trie

EXACT = PrintOptions(generic=True, debug_info=True, local_scope=True)
HEAD = "func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {\n"
FORMS = [
    "%r@ = scf.for %i@ = %n to %n step %n iter_args(%a@ = %x) -> (f32) {\n"
    "  %s = arith.addf %a@, %x : f32\n  scf.yield %s : f32\n}",
    "scf.for %i@ = %n to %n step %n {\n  %s = arith.addi %i@, %n : index\n}",
    "scf.for %i@ = %n to %n step %n {\n  %s = arith.addi %i@, %n : index\n} {note}",
    "scf.for %i@ = %n to %n step %n {\n}",
    "scf.if %c {\n  %s = arith.addf %x, %x : f32\n}",
    "scf.if %c {\n  %s = arith.addf %x, %x : f32\n} else {\n  %s = arith.mulf %x, %x : f32\n}",
    "scf.if %c {\n  %s = arith.addf %x, %x : f32\n}\nelse {\n  %s = arith.mulf %x, %x : f32\n}",
    "scf.if %c {\n}",
    'scf.if %c {\n  %s = arith.addf %x, %x : f32\n} loc("here")',
    '"x.y"(%x) ({\n^bb0(%b@: f32):\n  "x.z"(%b@) : (f32) -> ()\n}) : (f32) -> ()',
    "%r@ = linalg.add ins(%t, %t : tensor<4xf32>, tensor<4xf32>)\n"
    "    outs(%t : tensor<4xf32>) -> tensor<4xf32>",
    "%r@ = arith.addf %x,\n    %x : f32",
    "%r@ =\n    arith.addf %x, %x : f32",
]


def function(rows):
    return HEAD + "".join(row + "\n" for row in rows) + "return\n}\n"


def texts(rows, lazy):
    body = parse(function(rows), lazy=lazy).regions[0].entry.first_op.regions[0].entry
    return [[repr(op.location) + op.name for op in top.walk()] for top in body.operations[:-1]], [
        [repr(each.location) for block in region.blocks for each in block.arguments]
        for top in body.operations
        for region in top.regions
    ]


@given(st.lists(st.sampled_from(FORMS), min_size=2, max_size=8), st.booleans())
def test_each_reads_as_when_nothing_is_known(forms, lazy):
    rows = [form.replace("@", "7" * number) for number, form in enumerate(forms)]
    # No operation is learned if a comment follows it.
    unknown = [row + " //" for row in rows]
    assert texts(rows, lazy) == texts(unknown, lazy)
    assert parse(function(rows)).to_text(EXACT) == parse(function(unknown)).to_text(EXACT)


@pytest.mark.parametrize(
    ("counter", "bound", "message"),
    [
        ("%n", "%n", ":5:9: error: region entry argument '%n' is already in use"),
        ("%j#1", "%n", ":5:11: error: expected '='"),
        ("%j", "%x", ":5:14: error: use of value '%x' expects different type"),
        ("%j", "%late", ":5:14: error: use of undeclared SSA value name"),
    ],
)
def test_errors_are_those_of_the_full_parser(counter, bound, message):
    loop = "scf.for {} = {} to %n step %n {{\n  %s = arith.addf %x, %x : f32\n}}"
    with pytest.raises(ParseError, match=message):
        parse(function([loop.format("%i", "%n"), loop.format(counter, bound)]))


def test_a_miss_after_a_region_does_not_read_the_region_again():
    calls, nest = [], Dialect("nest")

    def parse_level(parser, state):
        calls.append(None)
        parser.region(state, "body")
        parser.attr_dict(state)

    nest.op(
        "level",
        regions={"body": constraints.ANY_REGION},
        traits=[traits.NO_TERMINATOR],
        parse=parse_level,
        print=lambda printer, op: None,
    )
    context = Context()
    context.register_dialect(nest)
    leaf = "nest.level {}\n"
    deep = "nest.level {\n" * 12 + leaf + "".join(f"}} {{n = {n}}}\n" for n in range(12))
    module = context.parse(f"module {{\nnest.level {{\n{leaf}}}\n{deep}}}")
    assert len(list(module.walk())) == 16 and len(calls) == 15


@given(st.lists(st.binary(max_size=30).map(lambda x: x.replace(b"%", b"") + b"%"), min_size=2))
def test_a_trie_finds_just_its_keys(keys):
    *added, other = keys
    top = None
    for key in added:
        top, leaf = trie.with_key(top, key)
        assert leaf.key == key
    for key in added:
        assert trie.find(top, b"ab" + key + other, 2).key == key
    assert (trie.find(top, other, 0) is not None) == (other in added)
