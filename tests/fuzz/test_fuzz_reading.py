"""Every way to read and write a module agrees with the plain one, on valid and damaged text.

For a long run: FUZZ_SECONDS=300 pytest tests/fuzz --timeout=0
"""

import pickle

from fuzz.generate import Generator, seeds
from support import parse

from nestpass.ir import Context, ParseError, PrintOptions
from nestpass.ir.body import Body, BodyPrinter, can_print_apart, write
from nestpass.ir.body.packing import pack, replace_body

EXACT = PrintOptions(generic=True, debug_info=True)
STYLES = [
    PrintOptions(),
    EXACT,
    PrintOptions(debug_info=True),
    PrintOptions(debug_info=True, local_scope=True),
    PrintOptions(debug_info=True, pretty_debug_info=True),
]


def outcome(text, **options):
    try:
        module = parse(text, **options)
        for _ in module.walk():
            pass
    except ParseError as error:
        assert error.diagnostics
        return "error", str(error)
    return "module", module.to_text(EXACT)


def inputs(quick):
    for seed in seeds(quick):
        generator = Generator(seed)
        text = generator.module()
        yield text
        for _ in range(8):
            yield generator.damaged(text)


def test_lazy_reading_agrees_with_eager():
    for text in inputs(25):
        assert outcome(text, lazy=True) == outcome(text), text


def test_printed_text_reads_back():
    for text in inputs(15):
        kind, generic = outcome(text)
        if kind == "module":
            custom = parse(generic).to_text(PrintOptions(debug_info=True))
            # Not `generic` itself: as in MLIR, a fused location may shed an `unknown` when reread.
            assert outcome(parse(custom).to_text(EXACT)) == outcome(outcome(generic)[1]), text


def graph(module):
    """All that a pass can see of the order of uses."""
    ops = {op: number for number, op in enumerate(module.walk())}
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    values = [x for op in ops for x in op.results] + [x for b in blocks for x in b.arguments]
    users = [[ops[user] for user in value.users] for value in values]
    return users, [[blocks.index(each) for each in block.predecessors] for block in blocks]


def test_packing_keeps_everything():
    for seed in seeds(25):
        generator = Generator(seed)
        module = parse(generator.module())
        for op in generator.choices(list(module.walk()), k=10):
            op.set_operands(op.operands)
            for index, block in enumerate(op.successors):
                op.set_successor(index, block)
        before = module.to_text(EXACT), graph(module)
        replace_body(module, pickle.loads(pickle.dumps(pack(module, None))))
        assert (module.to_text(EXACT), graph(module)) == before


def test_printing_apart_joins_to_the_same_text():
    for seed in seeds(40):
        generator = Generator(seed)
        options = generator.choice(STYLES)
        module = parse(generator.module())
        expected = module.to_text(options)
        workers = [BodyPrinter(options, None, None) for _ in range(2)]
        functions = [op for op in module.walk() if op.name == "func.func"]
        generator.shuffle(functions)
        for op in functions:
            if can_print_apart(op.parent_op, options):
                body = generator.choice(workers).print(Body(op))
                replace_body(op, pickle.loads(pickle.dumps(body)))
        assert "".join(write(module, options._replace(assume_verified=True))) == expected


def test_damaged_attributes_raise_only_parse_errors():
    for seed in seeds(300):
        generator = Generator(seed)
        attribute = generator.one(
            generator.dense, generator.affine, generator.attribute, generator.type, generator.float
        )
        try:
            module = Context(allow_unregistered_dialects=True).parse(
                f'"t.op"() {{a = {generator.damaged(attribute)}}} : () -> ()'
            )
        except ParseError as error:
            assert str(error).startswith("<string>:")
        else:
            assert str(parse(str(module))).startswith(("module", "#", "!"))
