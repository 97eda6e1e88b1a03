"""From the flags that name passes and executors to a pass manager."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from collections.abc import Callable
from typing import Any, NamedTuple

from .. import instrument
from ..engine import OpPassManager, PassManager, PipelineError
from ..ir import Operation
from . import flags
from .arguments import Arguments, UsageError, checked


class Recipe(NamedTuple):
    """What a pass manager is built from, where a reproducer may have a say."""

    pipeline: str | None
    verify_each: bool
    is_serial: bool


def recipe_for(arguments: Arguments, op: Operation | None) -> Recipe:
    """The flags' settings, and with `--run-reproducer` those of the file that `op` came from."""
    pipeline, verify_each = arguments["pass-pipeline"], arguments["verify-each"]
    is_serial = bool(arguments["mlir-disable-threading"])
    if op is None or not arguments["run-reproducer"]:
        return Recipe(pipeline, verify_each, is_serial)
    stored = checked("run-reproducer", instrument.take_reproducer_settings, op)
    wants_workers = arguments["executor"] != "auto" or arguments["task-timeout"] is not None
    return Recipe(
        stored.pipeline if pipeline is None else pipeline,
        verify_each if stored.verify_each is None else stored.verify_each,
        is_serial or (bool(stored.disable_threading) and not wants_workers),
    )


def build_manager(
    arguments: Arguments, root: str, recipe: Recipe, progress: Callable[[float], None] | None
) -> PassManager:
    text, verify_each, is_serial = recipe
    settings: dict[str, Any] = {
        "jobs": arguments["jobs"],
        "executor": "serial" if is_serial else arguments["executor"],
        "scheduler": None if is_serial else arguments["scheduler"],
        "progress": progress,
        "verify_each": verify_each,
        "fail_fast": arguments["fail-fast"],
        "task_timeout": arguments["task-timeout"],
        "shuffle": arguments["shuffle"],
        "check": arguments["check"],
        "cache_dir": arguments["cache-dir"] or None,
        "cache_size": arguments["cache-size"],
        "verbose": bool(arguments["verbose"]),
        "native": arguments.tool or "",
    }
    try:
        manager = PassManager(root, implicit_nesting=True, **settings)
    except ValueError as error:
        raise UsageError(str(error)) from None
    for name, options in arguments.passes:
        _add_flag(manager, name, options)
    if text is None:
        return manager
    if arguments.passes and arguments["pass-pipeline"] is not None:
        raise UsageError("'-pass-pipeline' option can't be used with individual pass options")
    whole = PassManager.parse(text, **settings)
    for entry in manager:  # flags for passes add to a reproducer's pipeline
        whole.add(entry)
    return whole


def _add_flag(manager: PassManager, name: str, options: str) -> None:
    if name in flags.UNSUPPORTED:
        raise UsageError(f"--{name} is a flag of mlir-opt that nestpass-opt does not have")
    try:
        manager.add(f"{name}{{{options}}}" if options else name or "-")
    except PipelineError as error:
        if f"'{name}' does not refer" not in str(error):
            raise
        from difflib import get_close_matches

        near = get_close_matches(name, [flag.name for flag in flags.ALL], 1, 0.8)
        hint = f"; did you mean '{near[0]}'?" if near else _hint_in(error)
        raise UsageError(f"unknown flag or pass '--{name}'{hint}") from None


def pass_name(arguments: Arguments, flag: str, name: str) -> str:
    """The value of a flag, which must name one pass."""
    hint = ""
    if arguments.tool is not None and arguments.tool.has_pass(name):
        return name
    try:
        if [getattr(each, "name", "") for each in OpPassManager().add(name)] == [name]:
            return name
    except PipelineError as error:
        hint = _hint_in(error)
    raise UsageError(f"--{flag}: '{name}' is not the name of a pass{hint}")


def _hint_in(error: PipelineError) -> str:
    """The `; did you mean ...` of an error about an unknown pass, if it has one."""
    return "".join(str(error).partition("\n")[0].partition(";")[1:])
