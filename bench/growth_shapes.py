"""Modules that are large in one way only. The text of each grows in proportion to `n`."""

from __future__ import annotations

from collections.abc import Callable

SHAPES: dict[str, Callable[[int], str]] = {}

_ARGUMENTS = "%a: i64, %flag: i1, %n: index, %cell: memref<i64>"


def shape(make: Callable[[int], str]) -> Callable[[int], str]:
    SHAPES[make.__name__.replace("_", "-")] = make
    return make


def each(template: str, n: int, separator: str = "\n") -> str:
    """`template` n times. `$i` counts from 0, and `$j` from 1."""
    copies = [template.replace("$i", str(i)).replace("$j", str(i + 1)) for i in range(n)]
    return separator.join(copies)


def keep(value: str) -> str:
    return f"memref.store {value}, %cell[] : memref<i64>"


def function(*parts: str) -> str:
    return "\n".join([f"func.func @main({_ARGUMENTS}) {{", *parts, "return", "}"])


_ZERO = "%zero = arith.constant 0 : index"
_FIRST = "%x0 = memref.load %cell[] : memref<i64>"


@shape
def straight_code(n: int) -> str:
    step = "%k$i = arith.constant $i : i64\n%y$i = arith.xori %x$i, %k$i : i64\n"
    return function(_FIRST, each(step + "%x$j = arith.subi %a, %y$i : i64", n), keep(f"%x{n}"))


@shape
def diamonds(n: int) -> str:
    test = "%t$i = arith.cmpi ult, %x$i, %a : i64\ncf.cond_br %t$i, ^side$i, ^join$i(%a : i64)\n"
    side = f"^side$i:\n{keep('%x$i')}\ncf.br ^join$i(%x$i : i64)\n^join$i(%x$j: i64):"
    return function(_FIRST, each(test + side, n))


@shape
def jumps_into_a_chain(n: int) -> str:
    """Each of n blocks can enter one run of n blocks, at its start."""
    test = "%x$i = memref.load %cell[] : memref<i64>\n%t$i = arith.trunci %x$i : i64 to i1\n"
    entries = each(test + "cf.cond_br %t$i, ^hop, ^next$i\n^next$i:", n)
    run = each(f"^run$i:\n{keep('%a')}\ncf.br ^run$j", n)
    return function(entries, "return\n^hop:\ncf.br ^run0", run, f"^run{n}:")


def _switch(case: str, n: int) -> str:
    return f"cf.switch %a : i64, [default: ^end(%a : i64),\n{each(case, n, ', ')}]"


_END = f"^end(%result: i64):\n{keep('%result')}"


@shape
def switch_to_blocks(n: int) -> str:
    """Each case has a block, with one argument that it uses and one that it does not."""
    block = "^case$i(%u$i: i64, %v$i: i64):\n%y$i = arith.addi %u$i, %a : i64\n"
    blocks = each(block + "cf.br ^end(%y$i : i64)", n)
    return function(_FIRST, _switch("$i: ^case$i(%x0, %a : i64, i64)", n), blocks, _END)


@shape
def lookup_table(n: int) -> str:
    """Each case passes a constant to one block, and two cases the same number."""
    constants = [f"%k{i} = arith.constant {i // 2} : i64" for i in range(n)]
    return function(*constants, _switch("$i: ^end(%k$i : i64)", n), _END)


@shape
def carried_values(n: int) -> str:
    """One loop carries n values that never change, n that nothing reads, and n that matter."""
    starts = each("%p$i = %a, %q$i = %a, %r$i = %x$i", n, ", ")
    types, read = each("i64", 3 * n, ", "), each("i64", n, ", ")
    main = function(
        _ZERO,
        each("%x$i = memref.load %cell[] : memref<i64>", n),
        f"%out:{3 * n} = scf.for %i = %zero to %n step %n iter_args({starts}) -> ({types}) {{",
        each("%s$i = arith.muli %r$i, %p$i : i64", n),
        f"scf.yield {each('%p$i, %s$i, %s$i', n, ', ')} : {types}\n}}",
        f"call @sink({', '.join(f'%out#{3 * i + 2}' for i in range(n))}) : ({read}) -> ()",
    )
    return f"{main}\nfunc.func private @sink({read})"


@shape
def repeated_condition(n: int) -> str:
    return function(each(f"scf.if %flag {{ {keep('%a')} }}", n))


_LOOP = "scf.for %i$i = %zero to %n step %n {"


@shape
def row_of_loops(n: int) -> str:
    return function(_ZERO, each(f"{_LOOP}\n%y = arith.muli %a, %a : i64\n{keep('%y')}\n}}", n))


@shape
def nest_of_loops(n: int) -> str:
    """The depth is a quarter of n, and at most 1,000."""
    body = f"%y = arith.muli %a, %a : i64\n{keep('%y')}"
    return function(_ZERO, each(_LOOP, n // 4), body, "}" * (n // 4))


def _callee(name: str, *parts: str) -> str:
    work = "%k = arith.muli %a, %a : i64\n%y = arith.subi %a, %k : i64"
    return "\n".join([f"func.func private {name}(%a: i64) -> i64 {{", work, *parts, "}"])


@shape
def chain_of_calls(n: int) -> str:
    link = _callee("@f$i", "%z = call @f$j(%y) : (i64) -> i64", "return %z : i64")
    start = function("%y = call @f0(%a) : (i64) -> i64", keep("%y"))
    return "\n".join([start, each(link, n), _callee(f"@f{n}", "return %y : i64")])


@shape
def many_callees(n: int) -> str:
    calls = function(_FIRST, each("%x$j = call @f$i(%x$i) : (i64) -> i64", n), keep(f"%x{n}"))
    return f"{calls}\n{each(_callee('@f$i', 'return %y : i64'), n)}"
