"""Matchers, slices, and outlining a set of operations."""

import pytest
from support import children, parse

from nestpass.engine import PassManager, apply_patterns_greedily, pattern
from nestpass.ir import IRError, SymbolTable, backward_slice, forward_slice, outline_ops
from nestpass.ir import matchers as m


def function(body, arguments="%a: f32, %b: f32, %m: memref<f32>, %c: i1"):
    module = parse(f"func.func @f({arguments}) {{\n{body}\nreturn }}")
    return module, list(children(children(module)[0]))


def names(ops):
    return [op.name.partition(".")[2] for op in ops]


FMA = m.op("arith.addf", m.op("arith.mulf", "x", "y", single_use=True, bind="product"), "z")


def test_a_graph_matches_in_a_pattern_in_either_order_unless_it_is_shared():
    @pattern("arith.addf")
    def fuse(op, rewriter):
        if found := FMA.match(op):
            assert found.ops == [found["product"], op]
            rewriter.replace_with(op, "math.fma", [found["x"], found["y"], found["z"]])

    module, _ = function("""%p = arith.mulf %a, %b : f32\n %s = arith.addf %a, %p : f32
        %q = arith.mulf %s, %b : f32\n %t = arith.addf %q, %a : f32
        "t.use"(%t, %q) : (f32, f32) -> ()""")
    apply_patterns_greedily(module, [fuse])
    assert names(children(children(module)[0])) == ["fma", "mulf", "addf", "use", "return"]


def test_a_later_operand_can_overturn_the_order_chosen_for_an_earlier_one():
    _, (product, difference, _) = function(
        "%p = arith.mulf %a, %b : f32 %d = arith.subf %p, %b : f32"
    )
    a, b = product.operands
    found = m.op("arith.subf", m.op("arith.mulf", "x", "y"), "x").match(difference)
    assert found.captures == {"x": b, "y": a}
    fixed = m.op("arith.mulf", "x", "y", commutative=False)
    assert m.op("arith.subf", fixed, "x").match(difference) is None
    assert m.op("arith.subf", b, None).match(difference) is None
    assert m.op("arith.subf", b, None, commutative=True).match(difference.result)


@pytest.mark.parametrize(
    ("matcher", "matches"),
    [
        (m.op("t.op"), True),
        (m.op("t.op", "x"), False),
        (m.op(["t.other", "t.op"], "x", ...), True),
        (m.op("t.op", "x", "x"), False),
        (m.op("t.op", None, 0.1), True),
        (m.op("t.op", None, 0.1001), False),
        (m.op("t.op", None, m.constant(0.1001, tolerance=0.01)), True),
        (m.op("t.op", None, 1 | m.constant(0.1)), True),
        (m.op("t.op", m.constant(), None), False),
        (m.op("t.op", m.value(where=lambda x: x.defining_op), None), False),
        (m.op("t.op", attributes={"n": 2, "s": "fast", "e": "#t.e<on>"}), True),
        (m.op("t.op", attributes={"n": 3}), False),
        (m.op("t.op", attributes={"absent": 2}), False),
        (m.op("t.op", where=lambda op: op.results), False),
    ],
)
def test_what_a_matcher_can_ask(matcher, matches):
    _, ops = function("""%k = stablehlo.constant dense<0.1> : tensor<f32>
        %s = stablehlo.broadcast_in_dim %k, dims = [] : (tensor<f32>) -> tensor<4xf32>
        "t.op"(%a, %s) {n = 2, s = "fast", e = #t.e<on>} : (f32, tensor<4xf32>) -> ()""")
    assert bool(matcher.match(ops[2])) == matches


@pytest.mark.parametrize(
    ("constant", "is_zero"),
    [
        ("arith.constant 0 : i8", True),
        ("arith.constant -0.0 : f32", False),
        ("arith.constant dense<[0, 1]> : tensor<2xi8>", False),
        ('"tosa.const"() <{values = dense<0.0> : tensor<2xf16>}> : () -> tensor<2xf16>', True),
        ('"torch.constant.int"() {value = 0} : () -> !torch.int', True),
    ],
)
def test_constants_of_any_dialect(constant, is_zero):
    _, (op, _) = function(f"%k = {constant}")
    assert m.constant(bind="k").match(op)["k"] in op.attributes.values()
    assert bool(m.constant(0).match(op)) == is_zero


def test_a_wrong_matcher_is_refused_where_it_is_written():
    with pytest.raises(ValueError, match="name like"):
        m.op("addf")
    with pytest.raises(TypeError, match="an operand is"):
        m.op("arith.addf", ["x", "y"])
    with pytest.raises(TypeError, match="bind="):
        m.constant("w")


CHAIN = """%0 = math.exp %a : f32
    %1 = math.log %b : f32
    %2 = math.sin %0 : f32
    %3 = scf.if %c -> f32 { %x = math.cos %2 : f32\n scf.yield %x : f32 }
         else { scf.yield %1 : f32 }
    %4 = arith.addf %3, %0 : f32
    memref.store %4, %m[] : memref<f32>"""


def test_slices():
    _, (exp, log, sin, branch, add, store, _) = function(CHAIN)
    assert backward_slice(add) == [exp, log, sin, branch]
    assert backward_slice(add.result, stop_at=[sin.result, exp.result]) == [log, branch, add]
    assert backward_slice(add, where=lambda op: not op.regions, inclusive=True) == [exp, add]
    assert forward_slice(sin) == [branch, add, store]
    assert forward_slice([log.operands[0], sin], stop_at=branch.results) == [log, branch]


def test_a_slice_may_be_long_or_a_ring():
    rows = [f"%v{i + 1} = math.exp %v{i} : f32" for i in range(3000)]
    _, ops = function("\n".join(rows), "%v0: f32")
    assert backward_slice(ops[-2], inclusive=True) == ops[:-1]
    first, second = children(parse("%a = math.exp %b : f32\n%b = math.exp %a : f32"))
    assert forward_slice(second.result) == [first, second]


def test_outlining_passes_inputs_returns_what_is_used_and_delays_its_users():
    module, ops = function("""%k = arith.constant 2.0 : f32
        %0 = arith.mulf %a, %k : f32
        %1 = math.log %0 : f32
        %2 = math.exp %b : f32
        %3 = arith.addf %0, %2 : f32
        %4 = math.sin %3 : f32
        "t.use"(%1, %4, %k) : (f32, f32, f32) -> ()""")
    outlined = outline_ops([ops[5], ops[0], ops[1], ops[4]], "part")
    SymbolTable(module).insert(outlined)
    module.verify()
    assert names(children(children(module)[0])) == "constant exp call log use return".split()
    assert names(children(outlined)) == "constant mulf addf sin return".split()
    assert str(outlined.attributes["function_type"]) == "(f32, f32) -> (f32, f32)"
    call = ops[3].next_op
    assert ops[2].operands[0] is call.results[0] and ops[6].operands[1] is call.results[1]


def test_graphs_that_share_a_computed_constant_give_equal_functions():
    module, ops = function("""%k = arith.constant 2.0 : f32\n %n = arith.negf %k : f32
        %0 = arith.mulf %a, %n : f32\n %1 = arith.mulf %0, %n : f32\n "t.use"(%1) : (f32) -> ()""")
    scale = m.op("arith.mulf", "x", m.op("arith.negf", 2))
    first, second = [outline_ops(scale.match(op).ops, "scale") for op in ops[2:4]]
    assert str(first) == str(second)
    assert names(children(first)) == ["constant", "negf", "mulf", "return"]
    assert names(children(children(module)[0])) == ["call", "call", "use", "return"]


def test_outlining_takes_regions_along():
    module, ops = function(CHAIN)
    outlined = outline_ops([*ops[3].walk(), ops[2]], "part")
    SymbolTable(module).insert(outlined)
    module.verify()
    assert str(outlined.attributes["function_type"]) == "(f32, i1, f32) -> f32"


LOAD, STORE = "memref.load %m[] : memref<f32>", "memref.store %a, %m[] : memref<f32>"


def test_a_store_between_them_stays_after_the_load_that_it_followed():
    module, ops = function(f"%0 = {LOAD}\n{STORE}\n%1 = math.exp %0 : f32")
    outline_ops([ops[0], ops[2]], "part")
    assert names(children(children(module)[0])) == ["call", "store", "return"]


@pytest.mark.parametrize(
    ("body", "chosen", "problem"),
    [
        (CHAIN, "exp addf", "must run before it"),
        (f"%0 = {LOAD}\n{STORE}\n%1 = {LOAD}", "load", "must run before it"),
        (f'{STORE}\n"t.use"() : () -> ()\n{STORE}', "store", "must run before it"),
        (CHAIN, "cos addf", "another block"),
        (CHAIN, "store return", "ends its block"),
        (
            "%0 = memref.alloca() : memref<f32>\n memref.store %a, %0[] : memref<f32>",
            "alloca",
            "memory",
        ),
        (
            """affine.for %i = 0 to 2 { %j = affine.apply affine_map<(i) -> (i + 1)>(%i)
            affine.for %k = affine_map<(j) -> (j)>(%j) to 4 {} }""",
            "apply",
            "affine value",
        ),
    ],
)
def test_a_refusal_changes_nothing(body, chosen, problem):
    module, _ = function(body)
    before = str(module)
    with pytest.raises(IRError, match=problem):
        outline_ops([op for op in module.walk() if names([op])[0] in chosen.split()], "part")
    assert str(module) == before


def outline_products(function, state):
    for op in function.walk():
        if found := FMA.match(op):
            state.declare(outline_ops(found.ops, "fma"))


@pytest.mark.parametrize("executor", ["serial", "thread", "process"])
def test_function_passes_share_what_they_outline(executor):
    body = "%p = arith.mulf %a, %b : f32\n %s = arith.addf %p, %c : f32\n return %s : f32"
    rows = [f"func.func @f{i}(%a: f32, %b: f32, %c: f32) -> f32 {{ {body} }}" for i in range(3)]
    module = parse("\n".join(rows))
    with PassManager(executor=executor, jobs=2) as manager:
        manager.nest("func.func").add(outline_products)
        manager.run(module)
    assert [op.symbol_name for op in children(module)] == ["f0", "f1", "f2", "fma"]
    assert names(children(children(module)[2])) == ["call", "return"]


@pytest.mark.parametrize("name", ["kernel", "f"])
def test_a_call_follows_its_function_to_a_free_name(name):
    module, ops = function("%s = arith.addf %a, %b : f32\n %p = arith.mulf %s, %s : f32")
    table = SymbolTable(module)
    for op in ops[:2]:
        table.insert(outline_ops([op], name))
    callees = [table.lookup(x.attributes["callee"]) for x in module.walk() if x.name == "func.call"]
    assert [names(children(each))[0] for each in callees] == ["addf", "mulf"]


def test_a_shape_of_tosa_passes_through_no_call():
    module, ops = function(
        """%s = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
        %r = tosa.reshape %t, %s : (tensor<2x2xf32>, !tosa.shape<1>) -> tensor<4xf32>""",
        "%t: tensor<2x2xf32>",
    )
    before = str(module)
    with pytest.raises(IRError, match="may not pass through a call"):
        outline_ops(ops[:1], "shape")
    assert str(module) == before


@pytest.mark.parametrize(
    ("text", "name", "equal", "other"),
    [
        ("arith.cmpf olt, %a, %a : f32", "predicate", "olt", "ogt"),
        (
            "stablehlo.compare GT, %t, %t : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xi1>",
            "comparison_direction",
            "GT",
            "LT",
        ),
        (
            "stablehlo.transpose %t, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>",
            "permutation",
            [1, 0],
            [0, 1],
        ),
        ('"acme.op"() {dims = array<i64: 1, 0>} : () -> f32', "dims", (1, 0), (1,)),
    ],
)
def test_attributes_match_as_builders_spell_them(text, name, equal, other):
    op = function(f"%r = {text}", "%a: f32, %t: tensor<2x2xf32>")[1][0]
    assert m.op(op.name, attributes={name: equal}).match(op)
    assert not m.op(op.name, attributes={name: other}).match(op)
