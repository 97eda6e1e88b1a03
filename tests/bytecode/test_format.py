"""Reading and writing each version of the format, alone and against `mlir-opt`."""

import os
import pickle

import pytest
from bytecode_support import EXACT, SAMPLE, SHOWN, mlir_opt, output_of
from support import children, parse

from nestpass.ir import Builder, Context, IRError, ParseError
from nestpass.ir.attributes.dense import resource_blob, stored_elements
from nestpass.ir.bytecode import varints
from nestpass.ir.bytecode.output import as_buffers, to_bytecode, write_file
from nestpass.ir.core import source_of
from nestpass.ir.errors import BytecodeWriteError, UnknownEncodingError

# Before version 5 the format has no properties, and so none of unknown operations.
PLAIN = SAMPLE.replace("<{p = 1}>", "").replace('<"raw">', "").replace("overflow<nuw>", "")
NATIVE = """
func.func @f(%p: !ptr.ptr<#ptr.generic_space>, %i: index, %q: !llvm.ptr) {
  %0 = ptr.load %p : !ptr.ptr<#ptr.generic_space> -> f32
  %1 = ptr.load volatile %p atomic monotonic alignment = 4 : !ptr.ptr<#ptr.generic_space> -> i32
  %2 = affine.linearize_index disjoint [%i, %i] by (2, 3) : index
  %3 = llvm.getelementptr inbounds %q[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call %q(%1) : !llvm.ptr, (i32) -> ()
  return
}"""


def sample_for(version):
    return SAMPLE if version >= 5 else PLAIN


def shown(module):
    return module.to_text(EXACT)


def read(text):
    return Context(allow_unregistered_dialects=True).parse(text, "<stdin>")


@pytest.mark.parametrize(
    "number", [0, 127, 128, 2**14 - 1, 2**14, 2**21, 2**56 - 1, 2**56, 2**64 - 1]
)
def test_a_varint_reads_back(number):
    assert varints.value_of(varints.varint(number)) == number
    data = varints.signed_varint(number - 2**63)
    assert varints.Cursor(data, 0, len(data)).signed() == number - 2**63


@pytest.mark.parametrize("version", range(7))
def test_what_we_write_reads_back(version):
    module = read(sample_for(version))
    data = module.to_bytecode(version)
    assert data[:5] == b"ML\xefR" + bytes([2 * version + 1])
    assert shown(read(data)) == shown(parse(data, lazy=True)) == shown(module)
    assert read(data).to_bytecode(version) == data


@pytest.mark.parametrize("version", range(7))
def test_we_and_mlir_opt_read_each_other(version):
    text = sample_for(version) + (NATIVE if version >= 5 else "")
    theirs = mlir_opt(text, "--emit-bytecode", f"--emit-bytecode-version={version}")
    expected = mlir_opt(theirs, *SHOWN)
    assert mlir_opt(shown(read(theirs)), *SHOWN) == expected
    assert mlir_opt(read(text).to_bytecode(version), *SHOWN) == expected


def test_we_and_a_newer_mlir_read_each_other():
    tool = os.environ.get("TORCH_MLIR_OPT") or pytest.skip("TORCH_MLIR_OPT is not set")
    rows = [row for row in SAMPLE.splitlines() if row.startswith(("  t.affine", "  t.types"))]
    names = (
        "tf32 f8E5M2 f8E4M3 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 f6E2M3FN f6E3M2FN"
    )
    module = read(f"module attributes {{{''.join(rows)} t.f = [{names.replace(' ', ', ')}]}} {{}}")
    assert shown(read(output_of([tool, "--emit-bytecode"], module.to_bytecode()))) == shown(module)


def user_orders(module):
    ops = list(module.walk())
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    values = [x for op in ops for x in op.results] + [x for b in blocks for x in b.arguments]
    return [[ops.index(user) for user in value.users] for value in values]


@pytest.mark.parametrize("moved", [[0], [1, 0], [5, 3, 1], [8, 7]])
def test_the_order_of_users_survives_us_and_mlir_opt(moved):
    uses = '"t.use"(%a, %r#1, %a) : (i1, i1, i1) -> ()\n' * 9
    module = read(f'func.func @f(%a: i1) {{ %r:2 = "t.two"() : () -> (i1, i1)\n{uses} return }}')
    users = children(children(module)[0])[1:]
    for index in moved:
        users[index].set_operands(users[index].operands)
    expected = user_orders(module)
    assert expected[1] != sorted(expected[1])
    assert user_orders(read(module.to_bytecode())) == expected
    assert user_orders(read(mlir_opt(module.to_bytecode(), "--emit-bytecode"))) == expected


def weighted():
    digits = [bytes((i * k) % 251 for i in range(8000)).hex() for k in (1, 2)]
    return f"""func.func @f() {{
      %0 = arith.constant dense<"0x{digits[0]}"> : tensor<8000xi8>
      %1 = arith.constant dense_resource<w> : tensor<8000xi8>
      return }}
    {{-# dialect_resources: {{ builtin: {{ w: "0x40000000{digits[1]}" }} }} #-}}"""


def test_weights_go_through_as_views_of_the_input():
    data = mlir_opt(weighted(), "--emit-bytecode")
    module = read(data)
    inline, resource = [op.attributes["value"] for op in children(children(module)[0])[:2]]
    assert stored_elements(inline).view().obj is resource_blob(resource).view().obj is data
    buffers = list(as_buffers(write_file(module, 6)))
    views = [each for each in buffers if isinstance(each, memoryview)]
    assert [(len(each), each.obj) for each in views] == [(8000, data)] * 2
    assert b"".join(buffers).index(resource.data) % 64 == 0


def test_a_workers_copy_of_a_file_has_its_weights_only_as_blobs():
    file = source_of(read(read(weighted()).to_bytecode())).bytecode
    copy = pickle.loads(pickle.dumps(file))
    assert len(copy.data) < 1000
    assert copy.blobs() == file.blobs() and len(file.blobs()) == 2


def test_resources_of_one_name_stay_apart():
    text = '"t.a"() {v = dense_resource<w> : tensor<1xi8>} : () -> ()\n'
    text += '{-# dialect_resources: { builtin: { w: "0x01000000%s" } } #-}'
    module, other = read(text % "01"), read(text % "02")
    children(module)[0].set_attribute("x", children(other)[0].attributes["v"])
    found = children(read(module.to_bytecode()))[0].attributes
    assert [(found[x].name, found[x].data) for x in "vx"] == [("w", b"\1"), ("w_1", b"\2")]


def test_external_resources_are_kept():
    module = read(
        r'{-# external_resources: { tool: { on: true, text: "a\\\0A", raw: "0x0800000001" } } #-}'
    )
    assert str(read(module.to_bytecode())) == str(module)
    assert 'raw: "0x0800000001"' in str(module)


def test_any_operation_that_stands_alone_is_a_file():
    function = children(read(SAMPLE))[0]
    alone = Context().parse(function.to_bytecode(), implicit_module=False)
    assert (alone.name, alone.symbol_name) == ("func.func", "declared")
    assert children(Context().parse(function.to_bytecode()))[0].symbol_name == "declared"
    with pytest.raises(IRError, match="has operands, results or successors"):
        children(children(read(SAMPLE))[1])[0].to_bytecode()
    with pytest.raises(ValueError, match=r"must be in range \[0, 6\]"):
        function.to_bytecode(7)


def test_a_tool_gets_unknown_properties_as_attributes():
    module = read('"t.a"() <{p = 1}> {q = 2} : () -> ()')
    assert '"t.a"() {p = 1 : i64, q = 2 : i64}' in str(read(to_bytecode(module, 6, True)))


SCOPES = """
#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#a = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>
#b = #llvm.alias_scope<id = distinct[2]<>, domain = #domain>
llvm.func @f(%%p: !llvm.ptr) {
  %%0 = llvm.load %%p {%s} : !llvm.ptr -> i8
  llvm.return
}"""


@pytest.mark.parametrize(
    ("text", "version", "message"),
    [
        (NATIVE, 4, "input.mlir:4:8: .* of 'ptr.load' needs version 5"),
        ('"t.a"() <"raw"> : () -> ()', 4, "do not fit among its attributes"),
        (
            '"t.a"() {a = distinct[0]<>, b = #t.b<distinct[0]<>>} : () -> ()',
            6,
            "dialect 't' shares",
        ),
        (SCOPES % "alias_scopes = [#a, #b]", 6, "several alias scopes of one domain"),
    ],
)
def test_what_bytecode_would_change_is_refused(text, version, message):
    with pytest.raises(BytecodeWriteError, match=message):
        parse(text).to_bytecode(version)


def test_alias_scopes_with_one_text_stay_apart():
    module = read(read(SCOPES % "alias_scopes = [#a], noalias_scopes = [#b]").to_bytecode())
    load = children(children(module)[0])[0].attributes
    assert load["alias_scopes"] is not load["noalias_scopes"]


def test_a_field_that_an_encoding_lacks_is_kept():
    module = read(SAMPLE.replace("nameTableKind = None", 'splitDebugFilename = "a.dwo"'))
    assert shown(read(module.to_bytecode())) == shown(module)


def test_a_value_from_outside_is_refused():
    module = read('%0 = "t.a"() : () -> i1\nfunc.func @f() { return }')
    value, function = children(module)
    function.regions[0].blocks[0].insert(Builder(module.context).create("t.b", value.results))
    with pytest.raises(BytecodeWriteError, match="defined outside"):
        module.to_bytecode()


def replaced(data, old, new):
    assert data.count(old) == 1 and len(old) == len(new)
    return data.replace(old, new)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (SAMPLE, b"\0quant\0", b"\0queue\0", "dialect 'queue' has a type in an encoding"),
        (NATIVE, b"\0func\0", b"\0fnuc\0", "dialect 'fnuc' lays out the properties of 'fnuc"),
        (NATIVE, b"\0call\0", b"\0fadd\0", "'llvm.fadd' otherwise in 'MLIR22"),
        (NATIVE, b"R\x0d", b"R\x0f", "version 7 is newer"),
    ],
)
def test_what_we_do_not_know_is_never_guessed(text, old, new, message):
    data = replaced(mlir_opt(text, "--emit-bytecode"), old, new)
    with pytest.raises(UnknownEncodingError, match=f"{message}.*--native"):
        parse(data)


def test_an_unknown_dialect_must_be_allowed():
    with pytest.raises(ParseError, match=r"dialect 't' is unknown.*allow-unregistered"):
        Context().parse(parse('"t.a"() : () -> ()').to_bytecode())


def test_what_is_read_is_verified():
    module = parse("func.func @f() -> i1 {\n %0 = arith.constant true\n return %0 : i1 }")
    children(children(module)[0])[1].set_operands([])
    with pytest.raises(ParseError, match=r"input.mlir:3:2: error: 'func.return' op has 0 operands"):
        parse(module.to_bytecode())
    with pytest.raises(ParseError, match="has 0 operands"):
        list(parse(module.to_bytecode(), lazy=True).walk())
