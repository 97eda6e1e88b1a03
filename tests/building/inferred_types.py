"""Check the builders' inferred types on real modules: `inferred_types.py FILE_OR_FOLDER...`.

Each `stablehlo`, `chlo`, `tosa`, `linalg` and `tensor` operation is built again without its result
types, and without a region that is implied. Its types must be those that the file has. Then
jaxlib or `mlir-opt` verifies the rebuilt module, and must print it as it prints the original.
"""

import argparse
import lzma
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from nestpass.ir import Builder, Context, IRError, Operation, ParseError, PrintOptions, ops
from nestpass.ir.core.named import python_name
from nestpass.ir.declare.dialect import definition_in
from nestpass.ir.ops.signatures import slots_of

DIALECTS = ("stablehlo", "chlo", "tosa", "linalg", "tensor")
# What a user must say of the result, since nothing else tells.
ELEMENT_TYPE = """stablehlo.convert stablehlo.bitcast_convert stablehlo.uniform_quantize
    stablehlo.uniform_dequantize tosa.cast tosa.rescale tensor.bitcast""".split()
SHAPE = """stablehlo.reshape stablehlo.broadcast_in_dim tensor.cast tensor.reshape
    tensor.splat""".split()
WHOLE_TYPE = """stablehlo.iota stablehlo.custom_call stablehlo.case stablehlo.if tosa.cond_if
    tensor.empty tensor.generate""".split()
# These take an element type if it is not that of their first operand.
ACCUMULATING = ("stablehlo.dot_general", "stablehlo.dot", "stablehlo.convolution")
# A model may be stored with a word in place of each weight's digits.
LEFT_OUT = re.compile(r'dense<"[A-Z]+">')


def result_argument(op):
    types = [each.type for each in op.results]
    if op.name in WHOLE_TYPE:
        return types
    if op.name in SHAPE:
        return list(types[0].shape)
    if op.name in ELEMENT_TYPE:
        return types[0].element_type
    if op.name in ACCUMULATING and types[0].element_type is not op.operands[0].type.element_type:
        return types[0].element_type
    return None


def build_again(op):
    dialect, _, name = op.name.partition(".")
    definition = definition_in(op.context.dialect(dialect), op.name)
    given = {
        "attributes": {k: v for k, v in op.attributes.items() if k not in definition.attributes}
    }
    for slot in slots_of(definition):
        if slot.role in ("operand", "attribute"):
            given[slot.parameter] = getattr(op.named, slot.name)
        elif slot.role == "result":
            given[slot.parameter] = result_argument(op)
        elif slot.role == "region":
            given[slot.parameter] = len(op.regions)
    with Builder.before(op):
        made = getattr(getattr(ops, dialect), python_name(name))(**given)
    return made if isinstance(made, Operation) else made.defining_op


def rebuild(module, counts):
    """Replace each operation with one from its builder, and return what differs."""
    problems = []
    for op in list(module.walk())[::-1]:
        if op.name.partition(".")[0] not in DIALECTS or not op.results:
            continue
        counts[op.name] += 1
        try:
            made = build_again(op)
        except IRError as error:
            problems.append(f"{op.location}: {error}")
            continue
        got, wanted = [[str(each.type) for each in x.results] for x in (made, op)]
        if got != wanted:
            problems.append(f"{op.location}: '{op.name}' has {wanted}, but we infer {got}")
            made.erase()
            continue
        for old, new in zip(op.regions, made.regions, strict=True):
            if not new.blocks:
                old.clone_into(new)
        for old, new in zip(op.results, made.results, strict=True):
            old.replace_all_uses_with(new)
        op.erase()
    return problems


def as_jaxlib_prints(text):
    from jax.extend.mlir import ir
    from jax.interpreters.mlir import make_ir_context

    with make_ir_context():
        return ir.Module.parse(text).operation.get_asm(print_generic_op_form=True)


def as_mlir_opt_prints(text, tool):
    command = [tool, "--allow-unregistered-dialect", "--mlir-print-op-generic"]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def check(text, name, counts, mlir_opt, other_opt):
    context = Context(allow_unregistered_dialects=True)
    try:
        module = context.parse(text, name)
    except ParseError:
        if other_opt is None:
            raise
        mlir_opt = other_opt
        module = context.parse(as_mlir_opt_prints(text, other_opt), name)
    problems = rebuild(module, counts)
    texts = text, module.to_text(PrintOptions(generic=True, bit_layout="list"))
    is_hlo = "stablehlo." in text
    old, new = [as_jaxlib_prints(x) if is_hlo else as_mlir_opt_prints(x, mlir_opt) for x in texts]
    return problems + [f"{name}: the reference reads another module after rebuilding"] * (
        old != new
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="`.mlir` or `.mlir.xz`, or folders")
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--other-opt", help="the reference for files in a syntax that we lack")
    arguments = parser.parse_args()
    counts, problems = Counter(), []
    for path in arguments.paths:
        for file in sorted(path.rglob("*.mlir*")) if path.is_dir() else [path]:
            with (lzma.open if file.suffix == ".xz" else open)(file, "rt", encoding="utf-8") as f:
                text = LEFT_OUT.sub("dense_resource<__elided__>", f.read())
            if any(f"{before}{each}." in text for each in DIALECTS for before in ("= ", '= "')):
                problems += check(text, str(file), counts, arguments.mlir_opt, arguments.other_opt)
    print(*problems, f"{counts.total()} operations of {len(counts)} kinds", sep="\n")
    return 1 if problems or not counts else 0


if __name__ == "__main__":
    sys.exit(main())
