"""Running a call on some operations of a module, and telling what it made of each."""

from __future__ import annotations

import json
from bisect import bisect_right
from contextlib import suppress
from typing import NamedTuple

from ..work.results import UNCHANGED, Failed, Outcome, Replaced
from .calls import INPUT, Answer, Call, Text, renamed
from .cutting import Part, Unshardable, cut, symbols_in
from .faults import Fault, blame, subject
from .messages import Message, read_messages
from .pieces import Piece, Printed
from .process import Running, decode, encode
from .reports import Row, take_reports
from .shards import FUNCTIONS, Shard, Sharder

_WAYS = 8  # to split a shard that faults: each level costs a hang's whole timeout


class Made(NamedTuple):
    """What the tool made of one operation."""

    piece: Piece
    frame: tuple[Piece, Piece]
    added: dict[str, bool]  # the new symbols that it needs, and whether each is a mere declaration
    messages: list[Message]  # in a file named `INPUT`, lines count from the operation's first

    def to_bytes(self) -> bytes:
        rest = json.dumps([self.piece[1:], self.frame, self.added, self.messages])
        return encode(f"{rest}\n{self.piece.text}")

    @staticmethod
    def from_bytes(data: bytes) -> Made:
        rest, _, text = decode(data).partition("\n")
        piece, (opening, closing), added, messages = json.loads(rest)
        frame = (Piece(*opening), Piece(*closing))
        return Made(Piece(text, *piece), frame, added, [Message(*x) for x in messages])


Result = Made | Fault | str
"""A string says why the module must go to the tool whole."""


def outcome_of(index: int, result: Result) -> Outcome:
    if isinstance(result, Made):
        return Outcome(index, Replaced(result))
    if isinstance(result, Fault):
        return Outcome(index, Failed(result.problem, Replaced(result), True))
    return Outcome(index, Failed(result, UNCHANGED, True))


def result_of(outcome: Outcome) -> Result:
    effect, result = outcome.effect, outcome.result
    if isinstance(result, Failed) and not isinstance(effect, Replaced):
        return result.reason
    assert isinstance(effect, Replaced) and isinstance(effect.new, (Made, Fault))
    return effect.new


class Shards:
    """One call's work on one module."""

    def __init__(self, call: Call, sharder: Sharder, source: Text) -> None:
        self.call = call
        self.sharder = sharder
        self.source = source
        self.filename = source.filename
        self.running = Running()

    def __reduce__(self) -> tuple[object, ...]:
        return Shards, (self.call, self.sharder, self.source._replace(text=""))

    def run(self, own: list[int], times: list[Row]) -> dict[int, Result]:
        """Results in IR order, up to the first that is not `Made`. Adds the tool's own `times`."""
        try:
            shard = self.sharder.shard(own)
            answer = self.call.on_shard(shard.text, self.running)
            if answer.is_fault and len(own) == 1:
                # A pass may fall over a declaration that only the shard has.
                fuller = self.sharder.shard(own, has_bodies=True)
                if fuller.text != shard.text and answer.finished.status is not None:
                    second = self.call.on_shard(fuller.text, self.running)
                    shard, answer = (shard, answer) if second.is_fault else (fuller, second)
            if not answer.is_fault:
                return dict(self._read(own, shard, answer, times))
        except Unshardable as reason:
            return {own[0]: str(reason)}
        if len(own) == 1:
            return {own[0]: self._fault(own[0], shard, answer)}
        results: dict[int, Result] = {}
        for part in split(own):
            results |= self.run(part, times)
            if not all(isinstance(each, Made) for each in results.values()):
                break
        return results

    def culprit(self, own: list[int], status: int | None) -> Fault | None:
        """The first operation on which, alone, the call ends as it did on the whole module."""
        for part in split(own):
            shard = self.sharder.shard(part)
            answer = self.call.on_shard(shard.text, self.running)
            if answer.ir is None and answer.finished.status == status:
                is_one = len(part) == 1
                found = (
                    self._fault(part[0], shard, answer) if is_one else self.culprit(part, status)
                )
                if found is not None:
                    return found
        return None

    def _fault(self, index: int, shard: Shard, answer: Answer) -> Fault:
        source = Text(shard.text, self.filename)
        return blame(self.call, source, answer, self.sharder.layout.items[index], self.running)

    def lost(self, index: int, problem: str) -> Fault:
        """A fault that is not the tool's own, and that no file repeats."""
        what, place = subject(self.sharder.layout.items[index], self.filename)
        return Fault(f"on {what}: {problem}", "", "", place, "", "")

    def printed(self, shard: Shard, answer: Answer) -> Printed:
        if answer.ir is None:
            raise Unshardable("the tool fails on a shard")
        if answer.chatter:
            raise Unshardable("a pass prints to standard output")
        ir = answer.ir
        # Only locations may name the file, and a pass that copies one may cut it in two.
        stem = INPUT.rpartition("/")[0]
        if stem in ir:
            if not self.call.output.debug_info or ir.count(stem) != ir.count(f'"{INPUT}":'):
                raise Unshardable("a pass writes the name of the file into the IR")
            ir = renamed(ir, self.filename)
        return Printed(ir, shard, self.sharder.layout)

    def _read(
        self, own: list[int], shard: Shard, answer: Answer, times: list[Row]
    ) -> dict[int, Made]:
        printed = self.printed(shard, answer)
        stderr, rows, _ = take_reports(answer.finished.stderr)
        times += rows
        added, said = _needs(printed), self._owners(read_messages(stderr), shard)
        pieces = {index: piece for index, _, piece in printed.sequence}
        return {x: Made(pieces[x], printed.frame, added.get(x, {}), said.get(x, [])) for x in own}

    def _owners(self, messages: list[Message], shard: Shard) -> dict[int, list[Message]]:
        """Each message under the operation that it is about."""
        indexes = list(shard.parts)
        lines = [part.line for part in shard.parts.values()]
        said: dict[int, list[Message]] = {}
        owner = -1
        for message in messages:
            if not message.severity or INPUT in message.text or "loc(" in message.text:
                raise Unshardable("a pass prints something that depends on the whole module")
            if message.file == INPUT:
                found = [indexes[bisect_right(lines, message.line) - 1]]
                part = shard.parts[found[0]]
                message = message._replace(line=message.line - part.line)
                found *= 0 <= message.line <= part.text.count("\n")
            else:
                place = f'"{message.file}":{message.line}:{message.column})'
                found = [index for index, part in shard.parts.items() if place in part.text]
            if len(found) != 1 or (message.severity == "note" and found != [owner]):
                raise Unshardable("a diagnostic is not about one function alone")
            owner = found[0]
            said.setdefault(owner, []).append(message)
        return said


def find_fault(call: Call, source: Text, answer: Answer) -> Fault:
    """Narrow down what went wrong on a whole module, to one function if one alone repeats it."""
    with suppress(Unshardable):
        layout = cut(source.text, source.first_line)
        shards = Shards(call, Sharder(layout), source)
        found = shards.culprit(list(range(len(layout.items))), answer.finished.status)
        if found is not None:
            return found
    return blame(call, source, answer, None, Running())


def split(own: list[int]) -> list[list[int]]:
    size = -(-len(own) // _WAYS)
    return [own[start : start + size] for start in range(0, len(own), size or 1)]


def _needs(printed: Printed) -> dict[int | None, dict[str, bool]]:
    """For each operation, the added symbols that it names, or else that name it."""
    added = {part.name: part for index, part, _ in printed.sequence if index is None}
    if not added:
        return {}
    uses = {part.name: symbols_in(part.text) for _, part, _ in printed.sequence}
    needs: dict[int | None, dict[str, bool]] = {}

    def reach(index: int | None, pending: list[str]) -> None:
        found = needs.setdefault(index, {})
        while pending:
            if (name := pending.pop()) in added and name not in found:
                found[name] = _is_declaration(added[name])
                pending += uses[name]

    places = {part.name: index for index, part, _ in printed.sequence if index is not None}
    for index, part, _ in printed.sequence:
        if index is not None:
            reach(index, [x for x in symbols_in(part.text) if x != part.name])
    for name in added.keys() - {name for found in needs.values() for name in found}:
        owners = [places[x] for x in uses[name] if x in places]
        if not owners:
            raise Unshardable(f"a pass adds @{name}, which belongs to no function")
        for owner in owners:
            reach(owner, [name])
    return needs


def _is_declaration(part: Part) -> bool:
    return part.op in FUNCTIONS and part.text.count("\n") <= part.is_generic
