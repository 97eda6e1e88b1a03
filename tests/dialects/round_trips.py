"""Checks that what we print reads back as the same IR, for every declared operation.

    python tests/dialects/round_trips.py --rounds 20 [--peer mlir-opt-22] [FOLDER ...]

Operations come from the `.mlir` files in the folders, and from each declaration. They are varied at
random in every way that still verifies, printed, parsed and compared.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from nestpass.ir import (
    ArrayAttr,
    Builder,
    Context,
    DenseArrayAttr,
    ParseError,
    PrintOptions,
    VerificationError,
)
from nestpass.ir.core import kind_of, op_kind
from nestpass.ir.declare.dialect import operation_names
from nestpass.ir.text.syntax import hooks_of

GENERIC = PrintOptions(generic=True)
CAST = "builtin.unrealized_conversion_cast"
LARGEST_MODULE = 1500  # operations
TYPES = """i1 i8 i16 i32 i64 si32 ui8 index f16 bf16 f32 f64 complex<f32> tensor<f32> tensor<4xf32>
    tensor<?xindex> tensor<2x2xi32> vector<4xf32> vector<4xi1> vector<4xi32> vector<2xf16>
    vector<[4]xf32> vector<[4]xi1> memref<4xf32> memref<?x?xi32> !llvm.ptr !llvm.ptr<1> !llvm.ptr<3>
    !llvm.ptr<6> !llvm.ptr<7> !llvm.struct<(i32,i32)> !transform.any_op !pdl.operation"""
ATTRIBUTES = """unit; true; false; 0; 1; -1; 3; 0 : i32; 1 : i32; 2 : i32; -1 : i32; 2 : index;
    1 : i8; 1 : i16;
    1 : ui32; 1.5; 1.5 : f32; "a"; ""; "a b"; "a" : i32; @a; @a::@b; []; [1]; [1, 0];
    [1 : i32]; ["a"]; [@a]; [{}]; [true]; {}; {a}; array<i64>; array<i64: 1>; array<i32: 1, 0>;
    array<i1: true>; dense<1> : tensor<2xi64>; affine_map<(d0) -> (d0)>; i32; () -> ()"""


class Pool:
    """The types and attributes met so far, to draw from."""

    def __init__(self, context, chance):
        self.chance = chance
        self.types = dict.fromkeys(map(context.parse_type, TYPES.split()))
        self.attributes = dict.fromkeys(map(context.parse_attribute, ATTRIBUTES.split(";")))
        self._fitting = {}

    def add(self, module):
        for op in module.walk():
            self.types.update(dict.fromkeys(each.type for each in op.operands + op.results))
            short = [each for each in op.attributes.values() if len(str(each)) < 200]
            self.attributes.update(dict.fromkeys(short))

    def fitting(self, constraint, among):
        key = (id(constraint), id(among))
        if key not in self._fitting:
            self._fitting[key] = [each for each in among if constraint.accepts(each)]
        return self._fitting[key]

    def draw(self, constraint, among):
        """Half of the draws are among the first few, which are the odd ones listed above."""
        fitting = self.fitting(constraint, among)
        return self.chance.choice(fitting[: self.chance.choice([30, None])]) if fitting else None


def definition_of(op):
    return kind_of(op).definition


def value_of(type, op):
    return Builder.before(op).create(CAST, [], [type]).result


# Each variation changes an operation, or does nothing where it does not apply.
def add_discardable_attribute(op, pool):
    op.set_attribute(pool.chance.choice(["acme.tag", "tag"]), 1)


def set_declared_attribute(op, pool):
    definition = definition_of(op)
    names = [x for x in definition.attributes if x not in definition.size_attributes]
    if names := [x for x in names if x != "sym_name" and not op.symbol_refs]:
        name = pool.chance.choice(names)
        if (value := pool.draw(definition.attributes[name], pool.attributes)) is not None:
            op.set_attribute(name, value)


def remove_attribute(op, pool):
    if names := [name for name in op.attributes if name != "sym_name"]:
        op.remove_attribute(pool.chance.choice(names))


def empty_list_attribute(op, pool):
    for name, value in op.attributes.items():
        if isinstance(value, ArrayAttr) and pool.chance.random() < 0.5:
            op.set_attribute(name, ArrayAttr.get([]))
        elif isinstance(value, DenseArrayAttr) and pool.chance.random() < 0.5:
            op.set_attribute(name, DenseArrayAttr.get([], value.element_type))


def repeat_operand(op, pool):
    if op.operands:
        value = pool.chance.choice(op.operands)
        op.set_operands([value if each.type is value.type else each for each in op.operands])


def resize_operand_list(op, pool):
    declared = definition_of(op).operands
    if names := [x for x in declared if declared[x].is_variadic or declared[x].is_optional]:
        name = pool.chance.choice(names)
        type = None if op.operand_group(name) else pool.draw(declared[name], pool.types)
        values = [] if type is None else [value_of(type, op)]
        setattr(op.named, name, values if declared[name].is_variadic else [*values, None][0])


def retype_operand(op, pool):
    declared = definition_of(op).operands
    if names := [name for name in declared if op.operand_group(name)]:
        name = pool.chance.choice(names)
        if (type := pool.draw(declared[name], pool.types)) is not None:
            op.set_operand(pool.chance.choice(op.operand_range(name)), value_of(type, op))


def edit_region_of(op, pool):
    """Add an operation before `op`, in what may be a region that syntax leaves out."""
    Builder.before(op).create(CAST, [], [next(iter(pool.types))])


def swap_operands(op, pool):
    op.set_operands(op.operands[::-1])


VARIATIONS = [
    add_discardable_attribute,
    set_declared_attribute,
    set_declared_attribute,
    remove_attribute,
    empty_list_attribute,
    repeat_operand,
    resize_operand_list,
    retype_operand,
    edit_region_of,
    swap_operands,
]


def is_valid(op):
    try:
        op.verify()
    except VerificationError:
        return False
    return True


def vary(op, pool):
    """Apply a variation if the operation and its holder still verify, and say which it was."""
    variation = pool.chance.choice(VARIATIONS)
    signature, operands, before = op._signature, op.operands, op.previous_op
    variation(op, pool)
    is_changed = (op._signature, op.operands, op.previous_op) != (signature, operands, before)
    holder = op.parent_op
    is_small = len(op.parent_block.operations) < 12 and holder.parent_op is not None
    if is_changed and is_valid(holder if is_small else op):
        return variation.__name__
    op._signature = signature
    op.set_operands(operands)
    while op.previous_op is not before:
        op.previous_op.erase()
    return None


def draw_operation(name, end, pool, successor=None):
    """Put an operation before `end`, with parts drawn at random. `None` if the pool lacks one."""
    definition, chance, drawn = op_kind(end.context, name).definition, pool.chance, []

    def types(constraint):
        count = chance.choice([0, 1, 2] if constraint.is_variadic else [0, 1])
        found = []
        for _ in range(count if constraint.is_variadic or constraint.is_optional else 1):
            alike = [each for each in drawn if constraint.accepts(each)]
            is_alike = alike and chance.random() < 0.8
            found.append(chance.choice(alike) if is_alike else pool.draw(constraint, pool.types))
            drawn.extend(filter(None, found[-1:]))
        return found

    operands = [types(each) for each in definition.operands.values()]
    results = [types(each) for each in definition.results.values()]
    attributes = {
        name: pool.draw(each, pool.attributes)
        for name, each in definition.attributes.items()
        if name not in definition.size_attributes
        and (not each.is_optional or chance.random() < 0.4)
    }
    if any(None in group for group in (*operands, *results, attributes.values())):
        return None
    values = [[value_of(each, end) for each in group] for group in operands]
    regions = sum(not each.is_variadic for each in definition.regions.values())
    targets = [successor for each in definition.successors.values() if not each.is_variadic]
    return Builder.before(end).create(
        name, values, results, attributes, regions=regions, successors=[*filter(None, targets)]
    )


def build_from_declaration(name, holder, pool):
    """Add an operation of this name to a block, if parts drawn at random verify."""
    end = holder.regions[0].blocks[0].last_op
    before = end.previous_op
    op = draw_operation(name, end, pool)
    if op and not definition_of(op).verify_symbols and not op.symbol_name and is_valid(op):
        return True
    while end.previous_op is not before:
        end.previous_op.erase()
    return False


def outline(module):
    """A row for each operation, with all that reading back must keep."""
    numbers, rows = {}, []

    def number(each):
        return numbers.setdefault(each, len(numbers))

    for op in module.walk():
        declared = definition_of(op).attributes if definition_of(op) else {}
        attributes = {x: each.default for x, each in declared.items() if each.default is not None}
        attributes = {x: anonymous(each) for x, each in {**attributes, **op.attributes}.items()}
        for name in ("arg_attrs", "res_attrs"):  # a list of empty dictionaries says nothing
            if name in declared and not attributes.get(name, "").strip("[]{}, "):
                attributes.pop(name, None)
        attributes.pop("linalg.memoized_indexing_maps", None)  # only a cache
        if attributes.get("unnamed_addr") == "0 : i64":  # the same as none
            del attributes["unnamed_addr"]
        operands = [number(each) for each in op.operands]
        if op.name.startswith("affine.") and op.name not in ("affine.apply", "affine.for"):
            attributes, operands = with_subscripts(op, attributes, operands)
        regions = [
            [
                (number(x), [(number(y), anonymous(y.type)) for y in x.arguments])
                for x in each.blocks
            ]
            for each in op.regions
        ]
        results = [(number(each), anonymous(each.type)) for each in op.results]
        successors = [number(each) for each in op.successors]
        place = number(op.parent_block)
        rows.append((op, (op.name, place, attributes, operands, results, successors, regions)))
    return rows


def anonymous(attribute):
    return re.sub(r"distinct\[\d+\]", "distinct", str(attribute))


def with_subscripts(op, attributes, operands):
    """Subscripts may renumber the inputs of a map. What they compute must stay."""
    names = ["map", "src_map", "dst_map", "tag_map", "lowerBoundsMap", "upperBoundsMap"]
    indices = [
        x for x, each in zip(operands, op.operands, strict=True) if str(each.type) == "index"
    ]
    if op.name.endswith("store") and str(op.operands[0].type) == "index":
        indices.pop(0)
    maps = [name for name in names if name in attributes and op.name[7:] not in ("min", "max")]
    for name in maps:
        map = op.attributes[name]
        inputs = [101 + 37 * indices.pop(0) for _ in range(map.dims + map.symbols)]
        attributes[name] = [x.evaluate(inputs[: map.dims], inputs[map.dims :]) for x in map.results]
    others = [x for x, each in zip(operands, op.operands, strict=True) if str(each.type) != "index"]
    return attributes, others + indices if maps else operands


def difference(module, text):
    """What is wrong with `text` as a print of `module`, or `None`."""
    try:
        read = module.context.parse(text)
    except ParseError as error:
        return "does not parse: " + "\n".join(str(error).splitlines()[:2])
    for (op, row), (other, found) in zip(outline(module), outline(read), strict=False):
        if row != found:
            brief = PrintOptions(generic=True, skip_regions=True)
            return f"{op.to_text(brief)}\n  reads back as\n{other.to_text(brief)}"
    is_whole = sum(1 for _ in module.walk()) == sum(1 for _ in read.walk())
    return None if is_whole else "has another number of operations"


def difference_in_peer(module, text, peer):
    """The same by MLIR's own tool, if it takes the module in generic form."""

    def read(text):
        flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic"]
        return subprocess.run([peer, *flags], input=text, capture_output=True, encoding="utf-8")

    if read(module.to_text(GENERIC)).returncode:
        return None
    found = read(text)
    return "\n".join(found.stderr.splitlines()[:2]) if found.returncode else None


class RoundTrips:
    """One seeded search. `faults` lists what it has found."""

    def __init__(self, seed, peer=None):
        self.context = Context(allow_unregistered_dialects=True, print_op_on_diagnostic=False)
        self.pool = Pool(self.context, random.Random(seed))
        self.peer = peer
        self.modules = {}
        self.faults = []
        self.variations = Counter()
        self.tried = set()
        self.generic = Counter()  # the operations that had a syntax which could not hold them

    def load(self, path):
        """Keep the parts of a file that are valid, and check them as they are."""
        for index, text in enumerate(re.split(r"(?m)^// -----.*$", path.read_text("utf-8"))):
            try:
                module = self.context.parse(text)
            except ParseError:
                continue
            if sum(1 for _ in module.walk()) <= LARGEST_MODULE:
                self.modules[f"{path}, part {index}"] = module
                self.pool.add(module)
                self.check(module, path)

    def check(self, module, origin):
        text = module.to_text()
        self.tried.update(op.name for op in module.walk())
        for name in re.findall(r'(?m)^ *(?:%[^="]*= )?"(\w+\.[\w.]+)"\(', text):
            definition = op_kind(self.context, name).definition
            if definition is not None and hooks_of(definition) is not None:
                self.generic[name] += 1
        fault = difference(module, text)
        if fault is None and self.peer:
            fault = difference_in_peer(module, text, self.peer)
        if fault is not None:
            self.faults.append(f"{origin}: {fault}")

    def vary_modules(self):
        chance = self.pool.chance
        for origin, original in self.modules.items():
            module, by_name = original.clone(), {}
            for op in list(module.walk())[1:]:
                if definition_of(op) is not None:
                    by_name.setdefault(op.name, []).append(op)
            for ops in by_name.values():
                for op in chance.sample(ops, min(len(ops), 3)):
                    self.variations[vary(op, self.pool)] += 1
            if is_valid(module):
                self.check(module, origin)

    def build_declared(self, dialect, tries=4):
        module = self.context.parse("func.func @f() { return }")
        function = module.regions[0].blocks[0].first_op
        for name in operation_names(self.context.dialect(dialect)):
            for _ in range(tries):
                self.variations["built"] += build_from_declaration(name, function, self.pool)
        if is_valid(module):
            self.check(module, f"built from the declarations of {dialect}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="*", type=Path, default=[Path(__file__).parent.parent])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peer", help="an mlir-opt that must read what we print, too")
    arguments = parser.parse_args()
    search = RoundTrips(arguments.seed, arguments.peer)
    for folder in arguments.folders:
        for path in sorted(folder.rglob("*.mlir")):
            search.load(path)
    print("In generic form before any variation:", dict(search.generic))
    context = search.context
    for _ in range(arguments.rounds):
        search.vary_modules()
        for dialect in context.dialects:
            search.build_declared(dialect)
    declared = {x for each in context.dialects for x in operation_names(context.dialect(each))}
    with_syntax = {x for x in declared if hooks_of(op_kind(context, x).definition) is not None}
    del search.variations[None]
    print(*dict.fromkeys(search.faults), sep="\n\n")
    print("Variations:", dict(search.variations))
    print("In generic form:", dict(search.generic))
    print(
        f"Tried {len(with_syntax & search.tried)} of {len(with_syntax)} operations with a syntax."
    )
    print(len(search.faults), "faults")
    return bool(search.faults)


if __name__ == "__main__":
    sys.exit(main())
