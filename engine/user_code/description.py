"""The one answer to "what of the user's does this job depend on?"."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple

from ...ir import Context
from ...ir.core import settings_of
from ..origins import OURS, SCRIPTS, is_foreign, is_ours, owners, rule_registry, this_process
from ..pipeline import registry
from ..pipeline.container import OpPassManager
from ..pipeline.passes import Pass, initial_state_of
from .subjects import Subject

if TYPE_CHECKING:
    from .inputs import Recorder
    from .snapshot import Snapshot
    from .watch import Watch

_DEBUGGERS = frozenset(["pdb", "ipdb", "pudb", "debugpy"])
# A first write may only fill something in, as a lazy import does. A second one is state.
_MOST_WRITES = 2


def is_stock(value: object) -> bool:
    """Whether a pipeline, a pass or the value of a field is sure to hold nothing of the user's."""
    if isinstance(value, Pass):
        return is_ours(type(value).__module__) and is_stock(list(initial_state_of(value).values()))
    if isinstance(value, (OpPassManager, list, tuple)):
        return all(map(is_stock, value))
    return value is None or isinstance(value, (bool, int, float, str)) or _is_native(value)


def _is_native(value: object) -> bool:
    return type(value).__module__.startswith(f"{OURS}.engine.native")


class UserCode:
    """A job's `subject`, with the dialects, rules and `hooks` that its tasks may run besides.

    Nothing is looked at until it is asked for, so a small serial run pays nothing.
    """

    def __init__(
        self, subject: Subject, is_ours_alone: bool, context: Context, hooks: Sequence[type] = ()
    ) -> None:
        self.subject = subject
        self.context = context
        self.is_ours_alone = is_ours_alone
        """Whether the subject holds nothing of the user's, and so needs no watching."""
        self.hooks = [each for each in hooks if not is_ours(each.__module__)]
        rules = rule_registry()
        self._rules = [x for x in rules.all_rules() if rules.users_part(x)] if rules else []
        self._dialects = sorted(settings_of(context)[2], key=lambda each: each.name)
        has_dialects = any(is_foreign(name) for x in self._dialects for name in x.modules)
        self.is_stock = is_ours_alone and not (self.hooks or self._rules or has_dialects)
        """Whether it is all our own code, which needs no observing."""
        self.is_watched = True
        """Whether workers must see the present, and give tasks back that change it."""
        self.writes: list[str] = []
        """The variables that tasks have changed so far."""

    def roots(self, value: object) -> list[object]:
        """All that can run, given the subject's value or a worker's copy of it."""
        rules = sorted(self._rules, key=lambda rule: [x.__module__ for x in owners(rule)])
        return [None if self.is_ours_alone else value, *self._dialects, *rules, *self.hooks]

    @cached_property
    def packages(self) -> set[str]:
        """Those that define the passes, and so count as the user's even if they are installed."""
        names = [x.__module__ for x in _definitions_in(self.roots(self.subject.value))]
        names += [name for each in self._dialects for name in each.modules]
        names += [*self.plugins(), *[each.__module__ for each in self.nameable()]]
        return {name.partition(".")[0] for name in names if is_foreign(name)}

    @cached_property
    def watch(self) -> Watch:
        from .watch import Watch

        return Watch(self.roots(self.subject.value), self.packages)

    @property
    def has_watch(self) -> bool:
        return "watch" in vars(self)

    def snapshot(self) -> Snapshot:
        """The present, if the `watch` was checked after the last task that ran here."""
        return self.watch.whole()

    @cached_property
    def recorder(self) -> Recorder:
        from .inputs import Recorder
        from .snapshot import Snapshot

        snapshot = self.snapshot()
        scratch = Snapshot(snapshot.scratch, self.packages, False).codes
        return Recorder(snapshot, self.plugins(), scratch)

    @property
    def has_recorder(self) -> bool:
        return "recorder" in vars(self)

    def note_write(self, variable: str, is_last: bool = False) -> None:
        """If it `is_last`, workers get no other try."""
        self.writes += [variable] * (_MOST_WRITES if is_last else 1)

    def scratch_code(self) -> set[CodeType]:
        """The code that only passes which claim scratch can reach."""
        return self.snapshot().codes - self.watch.snapshot.codes

    def obstacle(self, is_named: bool, is_near: bool) -> str:
        """Why tasks must run here and in order, if they must.

        An executor that `is_named` was asked for by name, and one that `is_near` has threads.
        """
        if len(self.writes) >= _MOST_WRITES:
            return (
                f"a pass changes {self.writes[-1]}. To run in parallel, hand results back with "
                "`state.report`, keep memos with `functools.cache`, or claim "
                "`register_pass(scratch=True)` if no anchor needs what another has left"
            )
        if self.may_debug():
            return "a pass may stop at a prompt, which needs this process's terminal"
        watched = self.watch.snapshot
        if watched.opaque and not (is_near or (is_named and watched.has_locks)):
            return (
                f"{watched.opaque}, so a change to it would go unnoticed. If no anchor needs what "
                "another has left there, claim `register_pass(scratch=True)`"
            )
        if is_near and (kind := self._uncopyable()):
            return f"a pass holds a `{kind.__name__}`, whose `__getattr__` stops a copy"
        if not is_named and (watched.unseen or watched.effect):
            from .effects import WAYS_OUT

            what = f"may depend on state that cannot be seen, as {watched.unseen}"
            return f"a pass {what if watched.unseen else watched.effect}. {WAYS_OUT}"
        return ""

    def _uncopyable(self) -> type | None:
        from .values import invents_attributes

        snapshot = self.snapshot()
        own = [x for key, (x, _) in snapshot.objects.items() if key not in snapshot.shared]
        return next((type(each) for each in own if invents_attributes(each)), None)

    def holds_ir(self) -> bool:
        return not self.is_stock and self.snapshot().holds_ir

    def may_debug(self) -> bool:
        snapshot = self.snapshot()
        stops = "breakpoint" in snapshot.globals and os.environ.get("PYTHONBREAKPOINT") != "0"
        return stops or not _DEBUGGERS.isdisjoint(snapshot.packages)

    @staticmethod
    def plugins() -> set[str]:
        """A plugin that the run does not name may still have changed what it does."""
        return set(registry.plugin_versions()) & sys.modules.keys()

    @staticmethod
    def nameable() -> list[Any]:
        """The registered passes and pipelines, which a dynamic pipeline may ask for by name."""
        return [x for each in registry.user_registrations() for x in owners(each.source)]

    def imports(self) -> tuple[str, ...]:
        """The user's modules that a worker needs and can import, in the order that we did."""
        names = self.plugins()
        if not self.is_stock:
            snapshot = self.snapshot()
            names |= {*snapshot.modules, *[name for x in self._dialects for name in x.modules]}
            names |= {each.__module__ for each in snapshot.definitions + self.nameable()}
        wanted = [x for x in sys.modules.copy() if x in names]
        return tuple([x for x in wanted if is_foreign(x) and x not in SCRIPTS])

    def registrations(self) -> Registrations:
        passes = {each.name: each.source.__module__ for each in registry.user_registrations()}
        rules = rule_registry()
        return Registrations(this_process(), passes, rules.user_rules() if rules else {})


def _definitions_in(items: Iterable[Any]) -> Iterator[Any]:
    """The classes and functions of the passes in pipelines, and of other callables."""
    for each in items:
        if isinstance(each, (OpPassManager, list, tuple)):
            yield from _definitions_in(each)
        elif isinstance(each, Pass):
            yield type(each)
            if is_ours(type(each).__module__):
                yield from _definitions_in(initial_state_of(each).values())
        elif callable(each):
            yield from owners(each)


def registered_state() -> list[object]:
    """Equal only while a worker that was started earlier has all that is registered here."""
    rules = rule_registry()
    own = [x for x in rules.all_rules() if rules.users_part(x)] if rules else []
    return [*registry.user_registrations(), *own, registry.plugin_versions()]


class Registrations(NamedTuple):
    """For a worker: the module of each pass by its name, and the rules by operation or dialect."""

    origin: tuple[bytes, int]
    passes: dict[str, str]
    rules: dict[str, list[tuple[str, str]]]

    @property
    def are_own(self) -> bool:
        """Whether the worker is a thread of the coordinator's own process."""
        return self.origin == this_process()

    def expect(self) -> None:
        """Have this worker import each when it is first needed, or give its tasks back."""
        registry.expect_passes(self.passes)
        if self.rules or rule_registry():
            import_module(f"{OURS}.engine.rewriting.registry").expect_rules(self.rules)
