"""The stage that runs one Python pass."""

from __future__ import annotations

from ...ir import PrintOptions
from ...ir.blobs import WeightsNotSent
from ..errors import (
    NeedsCoordinator,
    PassFailure,
    PipelineError,
    ReportedFailure,
    TimedOut,
)
from ..pipeline.passes import OpInfo, Pass
from ..runner.anchor import Anchor
from ..runner.runner import Runner
from ..runner.state import PassState


class PassStage:
    def __init__(self, instance: Pass) -> None:
        self._pass = instance
        self.instance: object = instance
        self.name: str = instance.name
        self.display_name: str = instance.display_name
        self.anchors: tuple[str, ...] = ()
        self.takes_unread_input = False

    def accepts(self, info: OpInfo) -> bool:
        try:
            return bool(self._pass.can_schedule_on(info))
        except Exception as error:
            culprit = f"`can_schedule_on` of pass '{self.name}'"
            raise PipelineError(f"{culprit} raised {error!r} for '{info.name}'") from error

    def run(
        self, runner: Runner, anchor: Anchor, state: PassState, output: PrintOptions | None
    ) -> bool:
        if runner.announce is not None:
            runner.announce(self.name)
        try:
            if runner.timer is None:
                return self._run(runner, anchor, state)
            with runner.timer.running(self._pass, anchor.op):
                return self._run(runner, anchor, state)
        except BaseException as error:
            report_raised(error, self.name, runner, anchor)
        return False

    def _run(self, runner: Runner, anchor: Anchor, state: PassState) -> bool:
        if not runner.checks:
            self._pass.run(anchor.op, state)
            return True
        from ..runner.checks import check_claims, digest

        before = digest(anchor.op)
        self._pass.run(anchor.op, state)
        return check_claims(self.name, state, before)


def report_raised(error: BaseException, name: str, runner: Runner, anchor: Anchor) -> None:
    """Say what the code of a pass has raised, or raise it on if that is not its failure."""
    if isinstance(error, (KeyboardInterrupt, NeedsCoordinator, WeightsNotSent)):
        raise error
    if isinstance(error, TimedOut) and runner.timer is not None:
        runner.context.emit(runner.timer.diagnostic(name, anchor.op))
    elif not isinstance(error, PassFailure):
        runner.report_exception(error, f"pass '{name}'", anchor.op)
    elif not (isinstance(error, ReportedFailure) or error.diagnostics) and str(error):
        anchor.op.emit_error(error)
