"""Passes whose results depend on more than their anchor's text."""

import ctypes
import os

from nestpass.engine import Pass, register_pass
from nestpass.ir import Builder, SymbolTable


def libc():
    return ctypes.CDLL(None)


def calls(op):
    return [each for each in op.walk() if each.name == "func.call"]


@register_pass
def remark_everywhere(op, state):
    for each in op.walk():
        each.emit_remark("here", [(op.location, "in this")])


@register_pass
def copy_callee_cost(op, state):
    for call in calls(op):
        callee = SymbolTable.nearest(op).lookup(call.attributes["callee"])
        call.attributes["probe.cost"] = callee.attributes["probe.cost"]


@register_pass
def point_at_callee(op, state):
    for call in calls(op):
        callee = SymbolTable.nearest(op).lookup(call.attributes["callee"])
        call.set_location(callee.location)


@register_pass
class Peek(Pass):
    """Print what one accessor finds outside the anchor."""

    how: str = ""

    def run(self, op, state):
        found = getattr(op, self.how)
        while found is not None and not hasattr(found, "attributes"):
            found = found.parent_op
        print(found and sorted(found.attributes))


@register_pass
def print_location(op, state):
    print(op.location)


@register_pass
def location_as_text(op, state):
    op.attributes["probe.where"] = str(op.location)


@register_pass
class ReadFile(Pass):
    """Copy a file's text to the anchor. C code reads it, so Python's hooks see nothing."""

    path: str = ""
    declare: bool = True

    def run(self, op, state):
        if self.declare:
            state.depends_on_file(self.path)
        file = libc().open(os.fsencode(self.path), os.O_RDONLY)
        op.attributes["probe.text"] = os.read(file, 100).decode() if file >= 0 else "none"
        libc().close(file)


@register_pass
def read_variable(op, state):
    state.depends_on_variable("PROBE_LEVEL")
    op.attributes["probe.level"] = os.environ.get("PROBE_LEVEL", "unset")


@register_pass
def refuse_f1(op, state):
    if op.symbol_name == "f1":
        state.do_not_cache()


@register_pass
class RunText(Pass):
    """Run a dynamic pipeline on the anchor."""

    text: str = ""

    def run(self, op, state):
        state.run_pipeline(self.text)


class Size:
    def __init__(self, op):
        self.size = sum(1 for _ in op.walk())


class ParentSize:
    def __init__(self, op, analyses):
        self.found = analyses.cached_parent_analysis(Size)


@register_pass
def measure(op, state):
    state.analysis(Size)
    state.preserve_all()


@register_pass
class AskSize(Pass):
    """Note the module's size, if that is cached."""

    directly: bool = True

    def run(self, op, state):
        if self.directly:
            found = state.cached_parent_analysis(Size)
        else:
            found = state.analysis(ParentSize).found
        op.attributes["probe.size"] = found.size if found else 0


@register_pass
def drop_body(op, state):
    op.attributes["sym_visibility"] = "private"
    for block in op.regions[0].blocks:
        block.erase()


@register_pass
class Splice(Pass):
    """Insert an operation that was parsed from a text of the input's name."""

    def initialize(self, context):
        self.template = context.parse('\n"acme.op"() : () -> ()', "input.mlir")

    def run(self, op, state):
        made = self.template.regions[0].blocks[0].first_op.clone()
        Builder.at_start(op.regions[0].blocks[0]).insert(made)


class Tagged(Pass):
    def __init__(self, tag):
        super().__init__()
        self.tag = tag

    def run(self, op, state):
        op.attributes["probe.tag"] = self.tag
