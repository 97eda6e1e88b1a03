"""Reading, verifying, printing and diagnostics cost in proportion to their input."""

import io
import tracemalloc

import pytest
from support import children, collect_diagnostics, count_steps, parse

from nestpass.engine import PassManager
from nestpass.ir import Builder, ParseError, StringAttr


def listed(template, n, separator=", "):
    return separator.join(template.format(i, i + 1) for i in range(n))


def chain(n):
    rows = listed("%v{1} = arith.addi %v{0}, %v{0} : i32", n, "\n")
    return f"func.func @f(%v0: i32) -> i32 {{\n{rows}\nreturn %v{n} : i32\n}}"


def blocks(n):
    rows = listed("^b{0}: cf.cond_br %c, ^exit, ^b{1}", n, "\n")
    return f"func.func @f(%c: i1) {{ cf.br ^b0\n{rows}\n^b{n}: return\n^exit: return }}"


def switch(n):
    cases = listed("{0}: ^exit(%x : i32)", n)
    return f"""func.func @f(%x: i32) {{ cf.switch %x : i32, [default: ^exit(%x : i32), {cases}]
        ^exit(%r: i32): return }}"""


def module_level(n):
    return listed('%v{0} = "t.make"() : () -> i32', n, "\n")


def nested_loops(n):
    loops = listed("scf.for %i{0} = %a to %a step %a {{", n, "\n")
    return f"func.func @f(%a: index) {{\n{loops}{'}' * n}\nreturn }}"


def nested_modules(n):
    return listed("module {{ func.func @f{0}() {{ return }}", n, "\n") + "}" * n


def growth(work):
    work(3)()  # imports
    return count_steps(work(200)) / max(count_steps(work(50)), 1)


@pytest.mark.parametrize(
    "shape", [chain, blocks, switch, module_level, nested_loops, nested_modules]
)
def test_reading_and_printing(shape):
    def work(n):
        manager = PassManager(executor="serial")
        return lambda: manager.compile(parse(shape(n), lazy=True), io.StringIO())

    assert growth(work) < 4.5


@pytest.mark.parametrize("shape", [chain, blocks, module_level])
@pytest.mark.parametrize("how", ["emit_remark", "emit_error"])
def test_a_diagnostic_on_every_operation(shape, how):
    def work(n):
        module = parse(shape(n))
        module.context.add_diagnostic_handler(module.context.format_diagnostic)
        return lambda: [getattr(op, how)("here") for op in list(module.walk())[:1:-1]]

    assert growth(work) < 4.5


def test_a_diagnostic_shows_the_operation_as_it_is_after_an_edit():
    module = parse(chain(3))
    seen = collect_diagnostics(module)
    first, second, third, _ = children(children(module)[0])

    def shown():
        third.emit_remark("here")
        return seen[-1].notes[0].message.removeprefix("see current operation: ")

    assert shown() == "%2 = arith.addi %1, %1 : i32"
    extra = Builder.before(first).insert(first.clone())
    assert shown() == "%3 = arith.addi %2, %2 : i32"
    extra.erase()
    assert shown() == "%2 = arith.addi %1, %1 : i32"
    second.set_attribute("overflowFlags", StringAttr.get("invalid"))
    assert shown().startswith('%2 = "arith.addi"(%1, %1)')


def test_retargeting_each_edge_of_a_wide_branch():
    def work(n):
        function = children(parse(switch(n)))[0]
        branch, (_, old) = children(function)[0], function.regions[0].blocks
        new = function.regions[0].add_block([old.arguments[0].type])

        def retarget():
            for index in range(n):
                branch.set_successor(index, new)
            assert (len(old.predecessors), len(new.predecessors)) == (1, n)

        return retarget

    assert growth(work) < 4.5


def constant(elements, type):
    return children(parse(f'"t.op"() {{a = dense<{elements}> : {type}}} : () -> ()'))[0].attributes[
        "a"
    ]


def test_a_long_list_of_elements_takes_little_more_room_than_its_text():
    n = 20_000
    elements = f"[{listed('{0}', n)}]"
    constant("[1, 2]", "tensor<2xi32>")
    tracemalloc.start()
    try:
        found = constant(elements, f"tensor<{n}xi32>")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found.data == b"".join(each.to_bytes(4, "little") for each in range(n))
    assert peak < 10 * len(elements)


@pytest.mark.parametrize(
    ("element", "type"),
    [
        ("-{1}", "i16"),
        ("{0}.5e1 // ], 7\n", "f32"),
        ("0x{0:x}", "f16"),
        ("({0}, {1})", "complex<i16>"),
        ("[{0}, {1}]", "2xi16"),
    ],
)
def test_a_long_list_reads_as_its_parts_do(element, type):
    items = [element.format(i, i + 1) for i in range(2400)]

    def data(part):
        return constant(f"[{', '.join(part)}]", f"tensor<{len(part)}x{type}>").data

    assert data(items) == b"".join(data(items[i : i + 400]) for i in range(0, 2400, 400))


@pytest.mark.parametrize(
    ("last", "problem"), [("70000", "out of range"), ("[1]", "ranks are not consistent")]
)
def test_an_error_late_in_a_long_list(last, problem):
    with pytest.raises(ParseError, match=problem) as caught:
        constant(f"[{listed('{0}', 3000)},\n{last}, 1]", "tensor<3002xi16>")
    assert caught.value.diagnostics[0].location.line == 2
