"""From the flags that name passes and executors to a pass manager."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from collections.abc import Callable
from typing import Any, NamedTuple

from .. import instrument
from ..engine import OpPassManager, PassManager
from ..engine.errors import suggest
from ..engine.pipeline import registry
from ..engine.pipeline.container import add_flag, pass_names
from ..ir import Operation
from . import flags
from .arguments import Arguments, UnknownFlagError, UsageError, checked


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
    if text is not None:
        if arguments.passes and arguments["pass-pipeline"] is not None:
            raise UsageError("'-pass-pipeline' option can't be used with individual pass options")
        entries, manager = list(manager), PassManager.parse(text, **settings)
        for entry in entries:  # flags for passes add to a reproducer's pipeline
            manager.add(entry)
    if text is not None or not arguments["run-reproducer"]:
        _insert_passes(arguments, manager)
    return manager


def _add_flag(manager: PassManager, name: str, options: str) -> None:
    if name in flags.UNSUPPORTED:
        raise UnknownFlagError(f"--{name} is a flag of mlir-opt that nestpass-opt does not have")
    if not add_flag(manager, name, options):
        from difflib import get_close_matches

        near = get_close_matches(name, [flag.name for flag in flags.ALL], 1, 0.8)
        hint = f"; did you mean '{near[0]}'?" if near else suggest(name, pass_names(manager))
        raise UnknownFlagError(f"unknown flag or pass '--{name}'{hint}")


def _insert_passes(arguments: Arguments, manager: PassManager) -> None:
    # Each goes right beside its pass, so those that are to follow it go in from last to first.
    for flag, order in (("insert-before", 1), ("insert-after", -1)):
        for rule in arguments[flag][::order]:
            from ..engine.native.passes import insert

            name, _, text = rule.partition(":")
            if not text.strip():
                raise UsageError(f"--{flag} takes PASS:PIPELINE, not '{rule}'")
            if not insert(manager, name, text, flag == "insert-after"):
                raise UsageError(f"--{flag}: the pipeline has no pass '{name}'")


def pass_name(arguments: Arguments, flag: str, name: str) -> str:
    """The value of a flag, which must name one pass."""
    if arguments.tool is not None and arguments.tool.has_pass(name):
        return name
    manager, hint = OpPassManager(), ""
    if registry.find(name) is None:
        hint = suggest(name, pass_names(manager))
    elif [getattr(each, "name", "") for each in manager.add(name)] == [name]:
        return name
    raise UsageError(f"--{flag}: '{name}' is not the name of a pass{hint}")
