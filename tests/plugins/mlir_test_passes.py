"""The `test-*` passes and pipelines of MLIR's own test suite, on the public API alone."""

from typing import Literal

from nestpass.engine import (
    OpPassManager,
    Pass,
    PassFailure,
    option,
    register_pass,
    register_pipeline,
)
from nestpass.ir import (
    Builder,
    Diagnostic,
    Dialect,
    FunctionLike,
    Invalid,
    SymbolRefAttr,
    UnknownLocation,
    constraints,
    register_dialect,
    traits,
)


def verify_call(op, table):
    if table.lookup(op.attributes["callee"]) is None:
        raise Invalid(f"'{op.attributes['callee'].root}' does not reference a valid function")


TEST = register_dialect(Dialect("test", open=True))
TEST.op("any_attr_of_i32_str", attributes={"attr": constraints.ANY})
TEST.op("call", attributes={"callee": constraints.FLAT_SYMBOL_ATTR}, verify_symbols=verify_call)


@register_pass
class TestModulePass(Pass):
    """Do nothing to a module."""

    anchor = "builtin.module"

    def run(self, op, state):
        pass


@register_pass
class TestFunctionPass(Pass):
    """Do nothing to a function."""

    anchor = "func.func"

    def run(self, op, state):
        pass


@register_pass
class TestInterfacePass(Pass):
    """Remark on anything that is like a function."""

    anchor = FunctionLike

    def run(self, op, state):
        op.emit_remark("Executing interface pass on operation")


@register_pass
class TestOptionsPass(Pass):
    """Take an option of each kind."""

    anchor = "func.func"
    enum: Literal["zero", "one", "two"] = "zero"
    string: str = ""
    string_list: list[str] = []
    numbers: list[int] = option([], name="list")

    def run(self, op, state):
        pass


@register_pass
class TestStatisticPass(Pass):
    """Count operations."""

    name = "test-stats-pass"

    def run(self, op, state):
        state.count("num-ops", sum(1 for _ in op.walk()))
        state.count("num-ops2", sum(1 for _ in op.walk()))


@register_pass
class TestFailurePass(Pass):
    """Fail."""

    name = "test-pass-failure"
    gen_diagnostics: bool = False

    def run(self, op, state):
        if self.gen_diagnostics:
            op.context.emit(Diagnostic("error", "illegal operation", op.location))
        state.fail()


@register_pass
class TestCrashRecoveryPass(Pass):
    """Raise an exception."""

    name = "test-pass-crash"

    def run(self, op, state):
        raise RuntimeError("crashed on purpose")


@register_pass
class TestInvalidIRPass(Pass):
    """Add an operation that does not verify."""

    name = "test-pass-create-invalid-ir"
    anchor = FunctionLike
    emit_invalid_ir: bool = True
    signal_pass_failure: bool = False

    def run(self, op, state):
        if self.emit_invalid_ir:
            builder = Builder.at_start(op.regions[0].blocks[0])
            builder.create("test.any_attr_of_i32_str", location=UnknownLocation.get())
        if self.signal_pass_failure:
            state.fail()


@register_pass
class TestInvalidParentPass(Pass):
    """Add a call that only the parent can tell is wrong."""

    name = "test-pass-invalid-parent"
    anchor = FunctionLike

    def run(self, op, state):
        callee = {"callee": SymbolRefAttr.get("some_unknown_func")}
        Builder.at_start(op.regions[0].blocks[0]).create("test.call", attributes=callee)


@register_pass
class TestDynamicPipelinePass(Pass):
    """Run a pipeline from inside a pass."""

    name = "test-dynamic-pipeline"
    dynamic_pipeline: str = ""
    op_name: list[str] = []
    run_on_nested_operations: bool = False
    run_on_parent: bool = False

    def run(self, op, state):
        state.log(f"Dynamic execute '{self.dynamic_pipeline}' on {op.name}")
        if not self.dynamic_pipeline:
            state.log("Empty pipeline")
            return
        if not op.has_trait(traits.SYMBOL):
            op.emit_warning("Ignoring because not implementing SymbolOpInterface")
            return
        if self.op_name and op.symbol_name not in self.op_name:
            state.log(f"dynamic-pipeline skip op name: {op.symbol_name}")
            return
        pipeline = OpPassManager(op.name, implicit_nesting=True).add(self.dynamic_pipeline)
        if self.run_on_parent and op.parent_op is not None:
            try:
                state.run_pipeline(pipeline, op.parent_op)
            except PassFailure:
                return
            state.fail()
        if not self.run_on_nested_operations:
            state.run_pipeline(pipeline, op)
            return
        state.log("Run on nested op")
        for inner in reversed(list(op.walk())[1:]):
            if inner.name == op.name:
                state.log(f"Run on {inner}")
                state.run_pipeline(pipeline, inner)


@register_pipeline("test-pm-nested-pipeline")
def nested_pipeline(manager):
    """Passes at three depths."""
    manager.nest("builtin.module").add(TestModulePass()).nest("func.func").add(TestFunctionPass())
    manager.nest("func.func").add(TestFunctionPass())


@register_pipeline("test-textual-pm-nested-pipeline")
def textual_nested_pipeline(manager):
    """The same, by name."""
    manager.add("test-pm-nested-pipeline")
