"""Weights on their way from text to text."""

import pickle

import pytest
from support import children, mlir_opt, parse
from weighted import COUNT, block, constants, data, digits, model

from nestpass.ir import (
    Context,
    DenseElementsAttr,
    DenseResourceAttr,
    ParseError,
    PrintOptions,
    SymbolTable,
)
from nestpass.ir.blobs import Blob

TYPE = f"tensor<{COUNT}xf32>"
DENSE = f'dense<"0x{digits(1)}"> : {TYPE}'


def holding(*names):
    uses = ", ".join(f"dense_resource<{name}> : tensor<1xi32>" for name in names)
    return f'"t.op"() {{a = [{uses}]}} : () -> ()\n'


@pytest.mark.parametrize("lazy", [False, True])
def test_untouched_weights_are_neither_decoded_nor_hashed(lazy):
    text = model(seed=10 + 10 * lazy)
    module = parse(text, lazy=lazy)
    assert str(module) == text
    blobs = module._source.blobs()
    assert len(blobs) == 6 and not any(each._bytes or each._digest for each in blobs)


def test_a_model_prints_as_in_mlir():
    assert str(parse(model())) + "\n" == mlir_opt(text=model()).stdout


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: bytearray(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: "\ufeff// é\n" + text,
        lambda text: text.replace(digits(1), digits(1).lower()),
        lambda text: text.replace(digits(1), digits(1)[:999].lower() + digits(1)[999:]),
    ],
)
def test_an_input_in_any_form(saved):
    assert str(parse(saved(model()))) == model()


def test_a_module_outlives_its_file(tmp_path):
    path = tmp_path / "model.mlir"
    path.write_text(model())
    module = Context().parse(path, lazy=True)
    path.write_text("")
    assert str(module) == model()
    assert module.location.file == str(path)


def test_equal_weights_are_one_object_whatever_they_came_from():
    (parsed, resource), context = constants(parse(model(1))), Context()
    assert parsed is DenseElementsAttr.from_bytes(data(0), context.parse_type(TYPE))
    assert resource is DenseResourceAttr.from_bytes(data(-1000), resource.type, "w0")
    assert pickle.loads(pickle.dumps([parsed, resource])) == [parsed, resource]


def test_weights_that_differ_in_one_byte_stay_apart():
    type = Context().parse_type(TYPE)
    variants = [bytes(n) + b"\1" + bytes(4 * COUNT - n - 1) for n in range(100, 110)]
    made = [DenseElementsAttr.from_bytes(each, type) for each in variants]
    assert [each.data for each in made] == variants
    assert Blob.of_bytes(bytes(variants[3])).data is made[3].data


def test_a_long_splat_is_a_splat():
    text = f'dense<"0x{"0000803F" * COUNT}"> : {TYPE}'
    assert str(Context().parse_attribute(text)) == f"dense<1.000000e+00> : {TYPE}"


@pytest.mark.parametrize(
    "attribute",
    [
        f'#t.raw<dense<"0x{digits(1).lower()}">, key: "0x{digits(2)}">',
        f'dense<"0x{digits(1)}"> : tensor<2x!t.string>',
        f'"0x{digits(1).lower()}"',
        f'sparse<{[[each] for each in range(COUNT)]}, "0x{digits(1)}"> : {TYPE}',
        f'dense<"0x{digits(1)}"> : tensor<{32 * COUNT}xi1>',
    ],
    ids=["opaque", "strings", "string", "sparse", "bits"],
)
def test_long_hex_that_is_no_plain_weight(attribute):
    text = f'// dense<"0x{digits(3)}">\n"t.op"() {{a = {attribute}}} : () -> ()'
    assert f"{{a = {attribute}}}" in str(parse(text))


@pytest.mark.parametrize("lazy", [False, True])
def test_columns_count_the_digits(lazy):
    op = f'"t.op"() {{a = {DENSE}}} : () -> () '
    text = f"{op}func.func @f() {{ {op}{op}\n{op}return }} {op}"
    flags = ["--allow-unregistered-dialect", "--mlir-print-debuginfo"]
    module = Context(allow_unregistered_dialects=True).parse(text, "<stdin>", lazy=lazy)
    expected = mlir_opt(*flags, text=text).stdout
    assert module.to_text(PrintOptions(debug_info=True)) + "\n" == expected


def test_an_error_after_a_weight_quotes_its_line():
    text = f'"t.op"() {{a = {DENSE}, ?}} : () -> ()'
    with pytest.raises(ParseError) as error:
        parse(text)
    assert f"input.mlir:1:{text.index(' ?') + 1}: error" in str(error.value)
    assert text[-100:] in str(error.value)


@pytest.mark.parametrize(
    "text, problem",
    [
        (model().replace(digits(1), digits(1)[:5001] + "G" + digits(1)[5002:]), "hex digits"),
        (model().replace(digits(1), digits(1)[1:]), "hex digits"),
        (model().replace(digits(1), digits(1)[2:]), "size is invalid"),
        (model().replace(digits(-1001), digits(-1001)[:-1] + " "), "blob for key 'w1'"),
        (model().replace('"0x04000000', '"0x03000000'), "non-power-of-2"),
        (model()[:-2000], "expected '\"'"),
    ],
    ids=["letter", "odd", "short", "resource", "alignment", "truncated"],
)
def test_damaged_digits(text, problem):
    with pytest.raises(ParseError, match=problem):
        str(parse(text, lazy=True))


def test_a_block_in_a_comment_gives_no_data():
    comment = '// {-# dialect_resources: {builtin: {w: "0x0400000001000000"}} #-}\n'
    module = parse(f"#a = dense_resource<w> : tensor<1xi32>\n{holding('w')}{comment}")
    assert children(module)[0].attributes["a"].elements[0].data is None


def test_names_are_unique_and_kept_where_possible():
    module = parse(holding("w") + block(w="01000000", unused="09000000"))
    others = [
        holding("w", "w_1") + block(w="02000000", w_1="03000000"),
        holding("w") + block(w="01000000"),
        holding("x") + block(x="04000000"),
        holding("x"),
    ]
    for text in others:
        module.regions[0].entry.insert(children(parse(text))[0].clone())
    expected = block(w="01000000", w_2="02000000", w_1="03000000", x_1="04000000")
    assert str(module).endswith(expected)
    assert "dense_resource<x> :" in str(module)


def test_a_clone_takes_its_weights_to_another_context():
    module = Context().parse("module {}")
    SymbolTable(module).insert(children(parse(model(1)))[0].clone())
    assert str(module) == model(1)


def test_a_part_reads_back_from_its_own_text():
    function = children(parse(model(1)))[0]
    resource = constants(function)[1]
    assert str(resource) == f"dense_resource<w0> : {TYPE}"
    assert Context().parse_attribute(str(resource)) is resource
    with pytest.raises(ParseError, match="the text has no data for the resource"):
        Context().parse_attribute(f"[{resource}]")
    assert constants(parse(str(function).replace("@f0", "@g"))) == constants(function)


def test_a_notebook_shows_no_weights():
    class Pretty:
        def text(self, text):
            self.shown = text

    module = parse(model())
    module._repr_pretty_(pretty := Pretty(), False)
    assert "func.func @f2" in pretty.shown and "dense_resource<w2>" in pretty.shown
    assert len(pretty.shown) < 1500
    assert repr(constants(module)[0]) == f'DenseElementsAttr(dense<"0x..."> : {TYPE})'
