"""Passes and analyses that show what the engine does with them."""

import faulthandler
import os
import signal
import threading
import time

from nestpass.engine import Pass, register_pass
from nestpass.ir import (
    Builder,
    Dialect,
    FunctionType,
    SymbolRefAttr,
    SymbolTable,
    constraints,
    traits,
)

KERNELS = Dialect("kernels")
KERNELS.op(
    "kernel", regions={"body": constraints.ANY_REGION}, traits=[traits.ISOLATED, traits.SYMBOL]
)
KERNELS.op("done", traits=[traits.TERMINATOR])


def whoami():
    return f"{os.getpid()}.{threading.get_ident()}"


@register_pass
class Say(Pass):
    """Use every ordered channel, more slowly on earlier functions."""

    word: str = "at"
    pause: float = 0.0

    def run(self, op, state):
        time.sleep(self.pause / (1 + int((op.symbol_name or "0").strip("fm"))))
        print(self.word, op.symbol_name)
        state.log(f"{self.word} {op.symbol_name}")
        op.emit_remark(f"{self.word} {op.symbol_name}")
        state.count("said")
        state.preserve_all()


@register_pass
def knock(op, state):
    """Show each real run, past the capture of output and so past the cache."""
    os.__getattribute__("write")(1, b"knock ")  # a way out that nothing observes


@register_pass
class Stamp(Pass):
    """Note on the anchor who ran it, and with which copy of the pass."""

    pause: float = 0.0

    def run(self, op, state):
        time.sleep(self.pause)
        op.attributes["probe.worker"] = whoami()
        op.attributes["probe.copy"] = f"{os.getpid()}.{id(self)}"


@register_pass
class Misbehave(Pass):
    """Go wrong on some anchors."""

    how: str = "fail"
    on: list[str] = []

    def run(self, op, state):
        if op.symbol_name not in self.on:
            return
        if self.how == "fail":
            state.fail(f"refused {op.symbol_name}")
        elif self.how == "raise":
            raise KeyError("no such thing")
        elif self.how == "invalid":
            op.regions[0].blocks[0].last_op.erase()
        elif self.how == "sys-exit":
            raise SystemExit(3)
        elif self.how == "exit":
            os._exit(3)
        elif self.how == "hang":
            time.sleep(600)
        else:
            faulthandler.disable()  # pytest's would dump every thread
            os.kill(os.getpid(), signal.Signals[self.how])


@register_pass
class Ledger(Pass):
    """Write each call to a file, which any process can reach."""

    path: str = ""
    label: str = "a"
    refuse: bool = False

    def initialize(self, context):
        self.lock = threading.Lock()  # cannot be pickled or copied
        self.note("initialize")
        print("initializing", self.label)
        if self.refuse:
            raise ValueError("cannot start")

    def run(self, op, state):
        with self.lock:
            self.note("run")

    def note(self, event):
        with open(self.path, "a") as file:
            file.write(f"{event} {self.label} {os.getpid()}.{id(self)}\n")


@register_pass
class CallRuntime(Pass):
    """Call a function that it declares."""

    anchor = "func.func"
    callee: str = "trace"
    disagree: bool = False

    def run(self, op, state):
        if op.is_declaration:
            return
        entry = op.regions[0].blocks[0]
        arguments = entry.arguments[: self.disagree and op.symbol_name == "f1"]
        header = {
            "sym_name": self.callee,
            "sym_visibility": "private",
            "function_type": FunctionType.get([each.type for each in arguments], []),
        }
        state.declare(Builder(op.context).create("func.func", attributes=header, regions=1))
        callee = {"callee": SymbolRefAttr.get(self.callee)}
        Builder.at_start(entry).create("func.call", arguments, attributes=callee)


@register_pass
class Recast(Pass):
    """Replace some anchors, or all, by a new operation that takes over their blocks."""

    dependent_dialects = (KERNELS,)
    into: str = "kernels.kernel"
    on: list[str] = []

    def run(self, op, state):
        if op.is_declaration or (self.on and op.symbol_name not in self.on):
            return
        header = dict(op.attributes) if self.into == op.name else {"sym_name": op.symbol_name}
        builder = Builder(op.context, location=op.location)
        new = builder.create(self.into, attributes=header | {"probe.was": op.name}, regions=1)
        state.replace_anchor(new)
        for block in op.regions[0].blocks:
            block.move_to_end(new.regions[0])
            if block.last_op.name == "func.return" and new.name != op.name:
                Builder.before(block.last_op).create("kernels.done")
                block.last_op.erase()


def sibling(op):
    return next(each for each in op.parent_block.operations if each is not op)


TRESPASSES = {
    "set-parent-attribute": lambda op: op.parent_op.attributes.update({"probe.x": 1}),
    "set-sibling-attribute": lambda op: sibling(op).set_attribute("probe.x", 1),
    "remove-sibling-attribute": lambda op: sibling(op).remove_attribute("sym_name"),
    "locate-sibling": lambda op: sibling(op).set_location(op.location),
    "erase-sibling": lambda op: sibling(op).erase(),
    "erase-anchor": lambda op: op.erase(),
    "detach-anchor": lambda op: op.detach(),
    "move-anchor": lambda op: op.move_to_end(op.parent_block),
    "move-out": lambda op: op.regions[0].blocks[0].first_op.move_before(op),
    "insert-beside": lambda op: Builder.before(op).create("acme.op"),
    "insert-clone": lambda op: op.parent_block.insert(op.clone()),
    "insert-symbol": lambda op: SymbolTable(op.parent_op).insert(op.clone()),
    "add-parent-block": lambda op: op.parent_region.add_block(),
    "add-parent-argument": lambda op: op.parent_block.add_argument(op.attributes["function_type"]),
    "split-parent": lambda op: op.parent_block.split_before(op),
    "read-sibling": lambda op: sibling(op).regions[0].blocks,
    "walk-parent": lambda op: list(op.parent_op.walk()),
    "print-parent": lambda op: str(op.parent_op),
    "print-sibling": lambda op: str(sibling(op)),
    "clone-sibling": lambda op: sibling(op).clone(),
    "verify-parent": lambda op: op.parent_op.verify(),
}


@register_pass
class Trespass(Pass):
    """Reach outside the anchor."""

    how: str = ""

    def run(self, op, state):
        TRESPASSES[self.how](op)


@register_pass
class Gossip(Pass):
    """Mark the anchor, then report which siblings seem marked."""

    def run(self, op, state):
        op.attributes["probe.mark"] = True
        marked = [x.symbol_name for x in op.parent_block.operations if "probe.mark" in x.attributes]
        print(op.symbol_name, "sees", *marked)


@register_pass
def tag_function(op, state):
    """Mark the anchor."""
    op.attributes["probe.tag"] = op.symbol_name or ""
