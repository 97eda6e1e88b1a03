"""A dialect of complex numbers, declared by a plugin.

    nestpass-opt --load-pass-plugin=examples/toy_dialect.py --cse FILE.mlir

It reads and prints code such as this:

    %z = toy.make %re, %im
    %w = toy.rotate left %z by 90
    %p = toy.iterate 3 times from %x = %w {
      %square = toy.mul %x, %x
      toy.yield %square
    }
    %a, %b = toy.split %p
"""

from __future__ import annotations

from nestpass.ir import (
    Dialect,
    DialectType,
    FloatType,
    IntegerAttr,
    IntegerType,
    Invalid,
    LoopLike,
    Operation,
    OpState,
    Parser,
    Printer,
    constraints,
    register_dialect,
    traits,
)

TOY = Dialect("toy")
TOY.type("number")

NUMBER_TYPE = DialectType.get("toy", "number")
NUMBER = constraints.exactly("a toy number", NUMBER_TYPE)
PART = constraints.exactly("a 64-bit float", FloatType.get("f64"))
COUNT = constraints.integer_attr("a positive count", IntegerType.get(64), lambda n: n > 0)

TOY.op(
    "make",
    operands={"re": PART, "im": PART},
    results={"result": NUMBER},
    traits=[traits.PURE],
    syntax="$re `,` $im attr-dict",
)
TOY.op(
    "split",
    operands={"input": NUMBER},
    results={"re": PART, "im": PART},
    traits=[traits.PURE],
    syntax="$input attr-dict",
    result_names=["re", "im"],
)
TOY.op(
    "add mul",
    operands={"lhs": NUMBER, "rhs": NUMBER},
    results={"result": NUMBER},
    traits=[traits.PURE, traits.COMMUTATIVE],
    syntax="$lhs `,` $rhs attr-dict",
)


def verify_rotate(op: Operation) -> None:
    degrees = op.attributes["degrees"]
    if isinstance(degrees, IntegerAttr) and degrees.value % 90:
        raise Invalid(f"can only turn by right angles, not by {degrees.value} degrees")


TOY.op(
    "rotate",
    operands={"input": NUMBER},
    results={"result": NUMBER},
    attributes={"direction": constraints.enum_attr(["left", "right"]), "degrees": COUNT},
    traits=[traits.PURE],
    syntax="$direction $input `by` $degrees attr-dict",
    verify_types=verify_rotate,
)


# A format cannot name a region's argument, so this syntax is code.
def parse_iterate(parser: Parser, state: OpState) -> None:
    state.attributes["count"] = IntegerAttr.get(parser.integer())
    parser.expect("times")
    parser.expect("from")
    current = parser.argument()
    current.type = NUMBER_TYPE
    parser.expect("=")
    state.operands["start"] = [parser.operand()]
    parser.region(state, "body", [current])
    parser.attr_dict(state)


def print_iterate(printer: Printer, op: Operation) -> None:
    count = printer.attribute(op.attributes["count"], typed=False)
    current = printer.value(op.regions[0].blocks[0].arguments[0])
    printer.write(f" {count} times from {current} = {printer.value(op.operands[0])} ")
    printer.region(op.regions[0], entry_arguments=False)
    printer.write(printer.attr_dict(op, ["count"]))


def verify_iterate(op: Operation) -> None:
    if [each.type for each in op.regions[0].blocks[0].arguments] != [NUMBER_TYPE]:
        raise Invalid("expects its body to take one toy number")


TOY.op(
    "iterate",
    operands={"start": NUMBER},
    results={"result": NUMBER},
    attributes={"count": COUNT},
    regions={"body": constraints.ONE_BLOCK},
    traits=[traits.RECURSIVE_EFFECTS, LoopLike()],
    terminator="toy.yield",
    parse=parse_iterate,
    print=print_iterate,
    verify=verify_iterate,
)
TOY.op(
    "yield",
    operands={"next": NUMBER},
    traits=[traits.PURE, traits.TERMINATOR],
    parent=["toy.iterate"],
    syntax="$next attr-dict",
)

register_dialect(TOY)
