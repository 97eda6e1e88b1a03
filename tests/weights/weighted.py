"""Inputs with weights, and passes that workers can import."""

import os
import random

from nestpass.ir import DenseElementsAttr, DenseResourceAttr, IntegerAttr

COUNT = 4096  # elements, which is enough for their digits to be cut out of the text


def data(seed, count=COUNT):
    return random.Random(seed).randbytes(4 * count)


def digits(seed, count=COUNT):
    return data(seed, count).hex().upper()


def block(**resources):
    rows = ",\n".join(f'      {name}: "0x04000000{text}"' for name, text in resources.items())
    return f"\n{{-#\n  dialect_resources: {{\n    builtin: {{\n{rows}\n    }}\n  }}\n#-}}\n"


def model(functions=3, count=COUNT, seed=0):
    """As it prints: each function has an inline constant and a resource."""
    type, rows = f"tensor<{count}xf32>", []
    for number in range(functions):
        rows.append(
            f"  func.func @f{number}() -> ({type}, {type}) {{\n"
            f'    %cst = arith.constant dense<"0x{digits(seed + number, count)}"> : {type}\n'
            f"    %cst_0 = arith.constant dense_resource<w{number}> : {type}\n"
            f"    return %cst, %cst_0 : {type}, {type}\n  }}\n"
        )
    resources = {f"w{x}": digits(-1000 - seed - x, count) for x in range(functions)}
    return f"module {{\n{''.join(rows)}}}\n{block(**resources)}"


def constants(op):
    return [x.attributes["value"] for x in op.walk() if x.name == "arith.constant"]


def note_process(op, state):
    op.attributes["acme.pid"] = IntegerAttr.get(os.getpid())


def reverse(op, state):
    """Reverse the bytes of each weight. The resources all get one name."""
    for each in op.walk():
        old = each.attributes.get("value")
        if isinstance(old, DenseResourceAttr):
            each.attributes["value"] = DenseResourceAttr.from_bytes(old.data[::-1], old.type, "r")
        elif isinstance(old, DenseElementsAttr):
            each.attributes["value"] = DenseElementsAttr.from_bytes(old.data[::-1], old.type)
