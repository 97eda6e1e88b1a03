import pytest
from support import mlir_opt, parse

from nestpass.engine import PassManager
from nestpass.ir import Effect, ParseError, PrintOptions

LLVM = """
llvm.comdat @group { llvm.comdat_selector @any any }
llvm.mlir.global internal @g() comdat(@group::@any) : i32 {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.constant(1 : i32) : i32
  llvm.return %1 : i32
}
llvm.mlir.alias external @other : i32 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @use(...)
"""
# Each is tried twice in a row, left unused, and between two loads.
LLVM_OPERATIONS = [
    "llvm.add %a, %a overflow<nsw> : i32",
    "llvm.sdiv %a, %a : i32",
    "llvm.intr.smax(%a, %a) : (i32, i32) -> i32",
    "llvm.load %p : !llvm.ptr -> i32",
    "llvm.load volatile %p : !llvm.ptr -> i32",
    "llvm.load %p atomic unordered {alignment = 4} : !llvm.ptr -> i32",
    "llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32",
    "llvm.atomicrmw add %p, %a monotonic : !llvm.ptr, i32",
    "llvm.va_arg %p : (!llvm.ptr) -> i32",
    'llvm.inline_asm "", "=r" : () -> i32',
    'llvm.inline_asm has_side_effects "", "=r" : () -> i32',
    '"llvm.intr.vscale"() : () -> i32',
]


def after_cse(text, pipeline="builtin.module(cse)"):
    module = parse(text)
    with PassManager.parse(pipeline, executor="serial") as manager:
        manager.run(module)
    return module


def test_cse_on_llvm_is_mlir_opts():
    text = LLVM
    for index, operation in enumerate(LLVM_OPERATIONS):
        text += f"""llvm.func @f{index}(%a: i32, %p: !llvm.ptr, %q: !llvm.ptr) {{
          %slot = llvm.alloca %a x i32 : (i32) -> !llvm.ptr
          %0 = llvm.load %q : !llvm.ptr -> i32
          %1 = {operation}
          %2 = {operation}
          %3 = {operation}
          %4 = llvm.load %q : !llvm.ptr -> i32
          llvm.call @use(%0, %1, %2, %4) vararg(!llvm.func<void (...)>) : (i32, i32, i32, i32) -> ()
          llvm.return
        }}"""
    generic = mlir_opt("--mlir-print-op-generic", text=text)
    assert generic.returncode == 0, generic.stderr
    expected = mlir_opt("--cse", "--mlir-print-op-generic", text=text).stdout
    assert after_cse(generic.stdout).to_text(PrintOptions(generic=True)).strip() == expected.strip()


def in_function(*lines):
    return "func.func @f(%a: i32, %b: i32) {\n" + "\n".join(lines) + "\nreturn }"


@pytest.mark.parametrize(
    "name, properties, effects",
    [
        ("llvm.not_declared", "", Effect.UNKNOWN),
    ],
)
def test_effects(name, properties, effects):
    module = parse(in_function(f'%0 = "{name}"(%a) <{{{properties}}}> : (i32) -> i32'))
    assert [op.effects for op in module.walk() if op.name == name] == [effects]


@pytest.mark.parametrize(
    "name, operands, properties, left",
    [
        ("llvm.add", "%b, %a", "overflowFlags = 0 : i32", 1),
        ("llvm.add", "%a, %b", "overflowFlags = 1 : i32", 2),
        ("llvm.and", "%b, %a", "", 2),
    ],
)
def test_defaults_and_commutativity_decide_what_merges(name, operands, properties, left):
    text = in_function(
        f'%0 = "{name}"(%a, %b) : (i32, i32) -> i32',
        f'%1 = "{name}"({operands}) <{{{properties}}}> : (i32, i32) -> i32',
        '"acme.use"(%0, %1) : (i32, i32) -> ()',
    )
    assert sum(op.name == name for op in after_cse(text).walk()) == left


def test_custom_syntax_is_refused_with_advice():
    with pytest.raises(ParseError, match="known only in generic form"):
        parse("llvm.intr.vscale : i32")


def test_data_layout_attributes_are_kept():
    attribute = '#dlti.dl_spec<"dlti.endianness" = "little">'
    assert attribute in str(parse(f"module attributes {{dlti.dl_spec = {attribute}}} {{}}"))
