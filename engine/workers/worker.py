"""How a worker in another process answers the messages of a session."""

from __future__ import annotations

import pickle
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from ...ir.blobs import WeightsNotSent
from ...ir.body.lending import Loans, receive_source
from ..errors import NeedsCoordinator
from ..user_code.description import Registrations
from ..work.jobs import CannotCross
from ..work.link import Link
from ..work.tasks import Ordered, Performer, Seat, perform
from .script import advice, lent_to_main, unpack_definitions


class Worker:
    """Runs batches of tasks. It tells `report` which it holds, and in which pass."""

    _performer: Performer

    def __init__(self, link: Link, report: Callable[[int, str], None]) -> None:
        self._report = report
        self._link = link
        self._seat = Seat(self._announce)
        self._script: dict[str, Any] = {}
        self._fail_fast = False
        self._held = -1
        self.is_ready = False

    def answer(self, sources: dict[str, bytes], setup: bytes, batch: bytes, delay: float) -> bytes:
        """Return a list of outcomes, or text that says what could not cross.

        The last `setup` holds if this one is empty.
        """
        link = self._link
        with ExitStack() as stack:
            try:
                self.is_ready = False
                known = link.sources
                link.sources = {} if setup else known
                link.loans = Loans(is_lender=False) if setup else link.loans
                for key, data in sources.items():
                    link.sources[key] = receive_source(data, known.get(key))
                    link.loans.add_source(link.sources[key])
                stack.enter_context(lent_to_main(self._script))
                if setup:
                    self._set_up(stack, *pickle.loads(setup))
                self.is_ready = True
                orders = link.loads(batch)
            except WeightsNotSent as need:
                return pickle.dumps(need)
            except (Exception, NeedsCoordinator) as error:
                return refusal(error)
            time.sleep(delay)
            return self._run(orders)

    def _set_up(
        self,
        stack: ExitStack,
        script: bytes,
        identities: list[tuple[object, int]],
        scene: bytes,
        registrations: Registrations,
        parcel: bytes,
        fail_fast: bool,
    ) -> None:
        if any(id(each) != known for each, known in identities):
            raise CannotCross("it was defined again after the worker started")
        if not registrations.are_own:
            registrations.expect()
            if script:
                self._script.update(unpack_definitions(script))
                stack.enter_context(lent_to_main(self._script))
        self._link.packed_scene = scene
        self._performer = pickle.loads(parcel).open(self._seat, self._link)
        self._fail_fast = fail_fast

    def _run(self, orders: list[Ordered]) -> bytes:
        try:
            outcomes = list(perform(self._performer, orders, self._fail_fast, self._begin))
        except WeightsNotSent as need:
            return pickle.dumps(need)
        except MemoryError:
            return pickle.dumps("a worker ran out of memory")
        except NeedsCoordinator as need:
            return pickle.dumps(str(need))
        self._hold(-1)
        for stream in (sys.__stdout__, sys.__stderr__):  # what passes wrote past the capture
            with suppress(AttributeError, OSError, ValueError):
                stream.flush()  # type: ignore[union-attr]
        try:
            return self._link.dumps(outcomes)
        except Exception as error:
            return pickle.dumps(f"a worker cannot send back its results: {error!r}")

    def _begin(self, order: Ordered) -> bool:
        self._hold(order.index)
        return True

    def _hold(self, index: int) -> None:
        self._held = index
        self._announce("")

    def _announce(self, name: str) -> None:
        self._report(self._held, name)


def refusal(error: BaseException) -> bytes:
    """The answer of a worker that cannot get ready."""
    why = str(error) if isinstance(error, (CannotCross, NeedsCoordinator)) else repr(error)
    why = advice(why) if "'__main__'" in why else why
    return pickle.dumps(f"a worker cannot load the pipeline: {why}")
