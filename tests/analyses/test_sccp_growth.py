"""`sccp` takes steps in proportion to its input, however wide one operation is."""

import pytest
from support import count_steps, parse, run_pipeline


def listed(template, n):
    return ", ".join(template.format(i) for i in range(n))


def lines(template, n):
    return "".join(template.format(i, i + 1) + "\n" for i in range(n))


def table(n):
    return f"""func.func @f(%x: i32) -> i32 {{ {lines("%c{0} = arith.constant {0} : i32", n)}
      cf.switch %x : i32, [default: ^end(%x : i32), {listed("{0}: ^end(%c{0} : i32)", n)}]
      ^end(%r: i32): return %r : i32 }}"""


def fan_out(n):
    case = "^b{0}: %c{0} = arith.constant {0} : i32 cf.br ^end(%c{0} : i32)"
    return f"""func.func @f(%x: i32) -> i32 {{
      cf.switch %x : i32, [default: ^end(%x : i32), {listed("{0}: ^b{0}", n)}] {lines(case, n)}
      ^end(%r: i32): return %r : i32 }}"""


def shifting_loop(n):
    """Each carried value moves on to the next, so they stop being constant one at a time."""
    return f"""func.func @f(%n: index, %x: i32) {{ %c = arith.constant 0 : i32
      %r:{n} = scf.for %i = %n to %n step %n iter_args({listed("%a{} = %c", n)})
          -> ({listed("i32", n)}) {{ scf.yield %x, {listed("%a{}", n - 1)} : {listed("i32", n)} }}
      return }}"""


def late_results(n):
    """One operation waits for the results of many functions, which come one at a time."""
    callee = "func.func @g{0}() -> i32 {{ %c = arith.constant {0} : i32 return %c : i32 }}"
    return f"""func.func @f() {{ {lines("%r{0} = call @g{0}() : () -> i32", n)}
      %all = "t.use"({listed("%r{}", n)}) : ({listed("i32", n)}) -> i32 return }}
      {lines(callee, n)}"""


def steps(text):
    module = parse(text)
    return count_steps(lambda: run_pipeline("sccp", module, "serial", verify_each=False))


@pytest.mark.parametrize("shape", [table, fan_out, shifting_loop, late_results])
def test_four_times_the_input_takes_four_times_the_steps(shape):
    steps(shape(2))  # imports
    assert steps(shape(240)) < 4.4 * steps(shape(60))
