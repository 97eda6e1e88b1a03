"""A lazy parse passes most aliases through unread. The eager one, which reads all, is the truth."""

import io
import random

import pytest
from support import children, mlir_opt, parse

from nestpass.engine import PassManager
from nestpass.ir import FileLocation, FusedLocation, NameLocation, ParseError, PrintOptions

DEBUG = PrintOptions(debug_info=True)
OPTIONS = [
    DEBUG,
    PrintOptions(),
    PrintOptions(debug_info=True, generic=True),
    PrintOptions(debug_info=True, local_scope=True),
    PrintOptions(debug_info=True, pretty_debug_info=True),
    PrintOptions(name_locations=True),
]
# Spellings that print as they are, and others of the same values.
STRINGS = [
    '"a.c"',
    '"b#1:2"',
    r'"\61.c"',
    r'"\C3\A9"',
    '"é"',
    r'"\22\\"',
    r'"\"\5C"',
    r'"\n"',
    '""',
]
POSITIONS = [
    ":1:2",
    ":1:0",
    ":1",
    ":01:2",
    ":1:2 to :2",
    ":1:2 to :9",
    ":1:2 to 1:9",
    ":1:2 to 3:0",
]


def random_module(seed):
    generator = random.Random(seed)
    pick = generator.choice
    locations, metadata = ["#l"], ["#m"]
    rows = ['#l = loc("a.c":1:2)', '#m = #llvm.di_file<"a.c" in "">', "#n = 3 : i32", "!t = i8"]
    rows.append("#range = #llvm.di_subrange<count = #m>")
    for number in range(40):
        a, b, c = pick(locations), pick(locations), pick(locations)
        m, string = pick(metadata), pick(STRINGS)
        if generator.random() < 0.3:
            scope = pick([m, m, m, a, "#n", "!t", "#llvm.other", f"#llvm.x<{m}>", "#range"])
            identity = pick(
                ["", "", "id = distinct[0]<>, ", " id = distinct[1]<>, ", "id = distinct[01]<>, "]
            )
            rest = pick(["", "", f", name = {string}", ", line = 0", ", line = 7", ",line = 07"])
            nested = pick(["", "", f", retainedNodes = {m}, #llvm.di_subrange<count = {m}>"])
            form = f"di_subprogram<{identity}scope = {scope}{rest}{nested}>"
            rows.append(f"#m{number} = #llvm.{pick([form, form, form, f'di_unknown<{scope}>'])}")
            metadata.append(f"#m{number}")
            continue
        name = pick(["#loc", "#loc", "#loc0", "#loc9999999", "#l"]) + str(number)
        forms = [
            string + pick(POSITIONS),
            string,
            "unknown",
            a,
            f"{string}({a})",
            f"callsite({a} at {b})",
            f"callsite({a}  at {b})",
            f"fused[{a}]",
            f"fused[{a}, {b}]",
            f"fused[{a}, {b}, {c}]",
            f"fused<{m}>[{a}]",
            f"fused<{m}>[{a}, {b}]",
            f"fused<{b}>[{a}]",
            f"fused<{m}>[]",
            f"fused<distinct[{100 + number}]<{m}>>[{a}]",
        ]
        rows.append(f"{name} = loc({pick(forms)})" + pick(["", "", "", "\n", " // note"]))
        locations.append(name)
    for number in range(4):
        rows.append(f"func.func @f{number}(%a: i32 loc({pick(locations)})) {{")
        for value in range(8):
            properties = pick(["", "", f"<{{p = {pick(locations + metadata)}}}> "])
            attributes = pick(["", "", f"{{a = {pick(locations + metadata)}}} "])
            op = f'"x.op"(%a) {properties}{attributes}: (i32) -> i32'
            rows.append(f"  %{value} = {op} loc({pick([*locations, '#last'])})")
        rows.append(f"  return loc({pick(locations)})\n}} loc({pick(locations)})")
    return "\n".join([*rows, f"#last = loc(callsite({pick(locations)} at #l))"])


def relocate(op, state):
    """Reads some locations, and makes some that the input has under an alias as well."""
    first, second, third = children(op)[:3]
    first.set_location(FusedLocation.get([second.location, third.location]))
    second.set_location(NameLocation.get("a.c", FileLocation.get("a.c", 1, 2)))


def compiled(text, options, executor, lazy, stages=1):
    return compiled_op(parse(text, lazy=lazy), options, executor, stages)


def compiled_op(op, options=DEBUG, executor="serial", stages=1):
    output = io.StringIO()
    with PassManager(executor=executor, jobs=2) as manager:
        for _ in range(stages):
            manager.add("symbol-dce")
            manager.nest("func.func").add(relocate)
        manager.compile(op, output, options)
    return output.getvalue()


@pytest.mark.parametrize("options", OPTIONS)
def test_lazy_and_eager_print_alike(options):
    for seed in range(12):
        text = random_module(seed)
        assert parse(text, lazy=True).to_text(options) == parse(text).to_text(options), seed
        assert compiled(text, options, "serial", True) == compiled(text, options, "serial", False)


@pytest.mark.parametrize("stages", [1, 2])
@pytest.mark.parametrize("executor", ["thread", "process"])
def test_workers_agree_on_aliases(executor, stages):
    for seed in range(6):
        text = random_module(seed)
        expected = compiled(text, DEBUG, "serial", False, stages)
        assert compiled(text, DEBUG, executor, True, stages) == expected


def test_a_spawned_worker_finds_the_same_aliases(monkeypatch):
    monkeypatch.setattr("nestpass.engine.executors.processes._can_fork", lambda: False)
    text, output = random_module(0), io.StringIO()
    with PassManager.parse("builtin.module(func.func(cse))", executor="process", jobs=1) as manager:
        manager.compile(parse(text, lazy=True), output, DEBUG)
    assert output.getvalue() == parse(text).to_text(DEBUG)


INLINED = """\
#file = #llvm.di_file<"a.c" in "">
#unit = #llvm.di_compile_unit<id = distinct[7]<>, sourceLanguage = DW_LANG_C, file = #file, \
isOptimized = false, emissionKind = Full>
#f = #llvm.di_subprogram<id = distinct[3]<>, compileUnit = #unit, name = "f", file = #file, \
subprogramFlags = Definition>
func.func @f(%a: i32 loc(#none)) {
  %0 = arith.addi %a, %a : i32 loc(#call)
  return loc(#named)
} loc(#scoped)
#none = loc(unknown)
#line = loc("a.c":1:2 to :5)
#scoped = loc(fused<#f>[#line])
#call = loc(callsite(#scoped at #line))
#named = loc("x"(#call))
"""


def test_what_mlir_opt_prints_passes_through_unread():
    expected = mlir_opt("--mlir-print-debuginfo", text=INLINED).stdout
    module = parse(expected, lazy=True)
    assert module.to_text(DEBUG) + "\n" == expected
    assert not module._source.alias_starts
    assert {str(each.value) for each in module._source.plain.all} <= {"None", "loc(unknown)"}


def test_a_parsed_module_compiles_inside_another():
    def inner(lazy):
        module = parse(random_module(1), lazy=lazy)
        outer = module.context.parse(INLINED, lazy=lazy)
        outer.regions[0].blocks[0].insert(module)
        return module

    assert compiled_op(inner(True)) == compiled_op(inner(False))


@pytest.mark.parametrize("executor", ["serial", "thread", "process"])
def test_a_function_keeps_its_locations_in_another_module(executor):
    def merged(lazy):
        module = parse(random_module(1), lazy=lazy)
        other = module.context.parse(random_module(2).replace("@f", "@g"), lazy=lazy)
        children(other)[1].move_before(children(module)[0])
        return module

    assert compiled_op(merged(True), DEBUG, executor) == compiled_op(merged(False))


def test_a_file_name_is_never_taken_for_a_plain_alias():
    module = parse('"x.op"() : () -> () loc("=0":1:2)')
    assert "() =0:1:2\n" in module.to_text(PrintOptions(debug_info=True, pretty_debug_info=True))


@pytest.mark.parametrize("lazy", [False, True])
def test_a_location_in_a_comment_is_ignored(lazy):
    op = '"x.op"() : () -> () //'
    module = parse(f'#l = loc("z")\n{INLINED}module {{\n{op}\n{op} loc(#l)\n{op}\n}}', lazy=lazy)
    assert '"z"' not in module.to_text(DEBUG)


def test_a_location_outlives_its_module():
    module = parse(INLINED, lazy=True)
    copy = children(children(module)[0])[0].clone()
    del module
    assert copy.has_location
    assert copy.location.caller is FileLocation.get("a.c", 1, 2, 1, 5)


@pytest.mark.parametrize(
    "definition",
    [
        'loc("a":1:99999999999)',
        'loc("a\\q":1:2)',
        "loc(callsite(#line at #file))",
        "loc(callsite(#line at #bad))",
        "loc(fused[#line, #missing])",
        "loc(fused<#f>[#line]",
        "loc(",
        'loc("a")\n#bad = loc("b")',
        'loc("a")\n#loc1 = 1\n#loc1 = loc("b")',
        'loc("a")\n#loc1 = loc("b")\n#loc1 = 1',
        'loc("a")\n#a.b = loc("b")',
        "#llvm.di_label<id = distinct[0]<x>>",
        "#llvm.di_label<(>",
    ],
)
def test_a_bad_alias_that_nothing_uses_gives_the_eager_error(definition):
    text = f"{INLINED}#bad = {definition}"
    errors = []
    for lazy in (False, True):
        with pytest.raises(ParseError) as raised:
            parse(text, lazy=lazy).to_text()
        errors.append(str(raised.value))
    assert errors[0] == errors[1]


def test_an_attribute_may_not_name_a_later_alias():
    text = 'func.func @f() {\n  return {a = #loc1}\n}\n#loc1 = loc("a")\n'
    with pytest.raises(ParseError, match="undefined symbol alias id 'loc1'"):
        parse(text, lazy=True).to_text()


def test_a_memory_model_tag_prints_through_an_alias():
    text = str(parse('module attributes {acme.tag = #llvm.mmra_tag<"a":"b">} {}'))
    assert text.startswith('#mmra_tag = #llvm.mmra_tag<"a":"b">\n')
