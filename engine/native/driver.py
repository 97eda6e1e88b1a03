"""Adjacent passes of the tool on one module: in shards where that is safe and pays, else whole.

A call on the whole module is always right. So whatever a shard leaves in doubt, from a failure
to a symbol in an odd place, is settled by one.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ...ir import Context, PrintOptions
from ...ir.outline.fragments import Fragment, join_fragments
from ...ir.outline.reader import Node, OutlineError, read_outline
from ...ir.outline.sums import has_grouped_sums, has_new_sums
from ..jobs.job import Dispatch
from ..programs import Running, decode, encode
from .additions import Places, place_additions
from .calls import LOCATED, Answer, Call, Input, renamed
from .faults import Fault, find_fault, subject
from .job import CallJob, ShardJob, Task, ToolJob
from .listed import NUMBERED, PER_CHILD, can_shard, ignores_locations, prints
from .memo import result_of
from .messages import Message, read_messages
from .reports import Row, take_reports
from .results import Compiled, neighbours
from .segments import Means, Segment, divide, shape_of
from .shards import ANCHOR, BYSTANDER, HOLDER, Shards
from .steps import MODULE
from .tool import NativeTool

_REPEATS = 4  # of a call that `check=True` suspects of varying by itself


class Policy(NamedTuple):
    """What the pass manager's settings mean for the tool's passes."""

    tool: NativeTool
    timeout: float | None
    verify_each: bool
    fail_fast: bool
    dispatch: Dispatch
    means: Means
    checks: bool
    log: Callable[[str], None]
    why_whole: str = ""
    narrows_failures: bool = False  # to one function and one pass, as for a fault


class Driver:
    """Runs one call's passes, and holds all that came of them. There is no `ir` if they failed."""

    def __init__(self, context: Context, policy: Policy) -> None:
        self._context = context
        self._policy = policy
        self.ir: bytes | None = None
        self.bytecode: bytes | None = None
        self.messages: list[Message] = []
        self.printed = ""  # by passes, to standard output
        self.fault: Fault | None = None
        # Whether the tool's own errors explain the failure, so that `fault` only narrows it down.
        self.is_mere_failure = False
        self.times: list[Row] = []
        self.counts: list[Row] = []
        self.jobs = 1  # how many copies of the tool shared those times
        self.hits = self.misses = 0

    def run(self, call: Call, source: Input) -> None:
        why = self._policy.why_whole
        if not source.is_text or call.root != MODULE:
            why = "it is not the text of a module"
        elif call.hand_over is None and (call.emits_bytecode or call.output.value_users):
            why = "the output shows the order of each value's uses, which joining would lose"
        if not why:
            shape, means = shape_of(source.data), self._policy.means
            segments, why = divide(call.tool, call.steps, shape, means, not _is_plain(call))
        if not why:
            try:
                self._run_segments(call, segments, source)
                return self._check(call, source) if self._policy.checks and self.ir else None
            except OutlineError as doubt:
                why, self.messages, self.printed, self.fault = str(doubt), [], "", None
        self._run_whole(call, source, why)

    def _run_segments(self, call: Call, segments: list[Segment], source: Input) -> None:
        """Raises `OutlineError` if one call on the whole of `source` must take their place."""
        has_locations = True
        for number, segment in enumerate(segments):
            later = tuple([step for each in segments[number + 1 :] for step in each.steps])
            part, said = call._replace(steps=segment.steps), len(self.messages)
            # Locations double the size of the text, so they are handed over only if a later pass
            # can use them.
            if later:
                is_bare = _is_plain(call) and ignores_locations(call.tool, later)
                part = part._replace(hand_over=PrintOptions() if is_bare else LOCATED)
            try:
                if segment.limit:
                    self._run_shards(part, source, segment.limit)
                else:
                    self._run_whole(part, source, "it is not listed, or would not gain")
            except OutlineError as doubt:
                if not number:
                    raise
                del self.messages[said:]
                self._run_whole(call._replace(steps=segment.steps + later), source, str(doubt))
                later = ()
            if number and self.ir is None and (self.fault is None or not segment.limit):
                raise OutlineError("a pass fails after a hand-over")
            if self.messages[said:] and not has_locations:
                raise OutlineError("a diagnostic needs the locations that a hand-over left out")
            before = _numbered(source.data) if number else None
            if before and _numbered(self.ir or b"") - before:
                raise OutlineError("the tool numbers symbols from one pass to the next")
            if self.ir is None or not later:
                return
            if has_new_sums(source.data, self.ir):
                raise OutlineError("a hand-over may regroup an affine sum")
            source, has_locations = Input(self.ir, source.filename, 1, True), part.output.debug_info

    def _dispatch(self, job: ToolJob, tasks: list[Task]) -> list[object]:
        outcomes = self._policy.dispatch.run(job, tasks)
        self.times += [row for outcome in outcomes for row in outcome.report or ()]
        if job.kept is not None:
            self.hits, self.misses = self.hits + job.kept.hits, self.misses + job.kept.misses
        return [result_of(outcome) for outcome in outcomes]

    def _call(self, call: Call, source: Input) -> Answer:
        """The timeout is for one function, so passes that could have had shards get it for each."""
        if call.timeout is not None and all(can_shard(call.tool, step) for step in call.steps):
            call = call._replace(timeout=call.timeout * max(shape_of(source.data).functions, 1))
        if self._policy.means.jobs == 1 or any(map(prints, call.steps)):
            call = call.serial  # the tool's threads would print in any order
        (answer,) = self._dispatch(
            CallJob(self._context, call, source), [Task(0, len(source.data) + 1)]
        )
        assert isinstance(answer, Answer)
        return answer

    def _run_whole(self, call: Call, source: Input, why: str) -> None:
        self._policy.log(f"{call.title} runs on the whole module: {why}")
        answer = self._call(call, source)
        self.ir, self.bytecode = answer.ir, answer.bytecode
        if answer.is_fault or (answer.ir is None and self._policy.narrows_failures):
            self.fault, self.is_mere_failure = find_fault(call, source, answer), not answer.is_fault
        if not answer.is_fault:
            stderr, times, counts = take_reports(answer.finished.stderr)
            self.times, self.counts = self.times + times, self.counts + counts
            self.messages += read_messages(stderr)
            self.printed += answer.finished.stdout

    def _compile(
        self, shards: Shards, nodes: set[Node] | None = None
    ) -> dict[Node, Compiled] | None:
        """What becomes of each task, or of these; `None` after a fault."""
        tasks = [
            Task(index, len(node.header if shards.roles[node] == HOLDER else node.text) + 1)
            for index, node in enumerate(shards.nodes)
            if nodes is None or node in nodes
        ]
        results = self._dispatch(ShardJob(self._context, shards, self._policy.checks), tasks)
        for result in results:
            if isinstance(result, str):
                raise OutlineError(result)
            if isinstance(result, Fault):
                self.fault = result
                return None
        pairs = zip(tasks, results, strict=True)
        return {shards.nodes[task.index]: x for task, x in pairs if isinstance(x, Compiled)}

    def _run_shards(self, call: Call, source: Input, limit: float) -> None:
        final, means = call, self._policy.means
        if not _is_plain(call) and call.hand_over is None:  # only the tool can print it so
            call = call._replace(hand_over=LOCATED)
        shards, self.ir, self.bytecode = Shards(call, source), None, None
        if len(shards.nodes) < 2:
            raise OutlineError("it holds no functions")
        if not shards.is_blind and has_grouped_sums(source.data):
            raise OutlineError("giving shards their locations may regroup an affine sum")
        workers = len(shards.nodes) if means.is_cached else means.jobs
        if limit < 1 and shards.largest_share(workers) > limit:
            raise OutlineError("auto: one shard would hold too much of it")
        results = self._compile(shards)
        if results is None:
            return
        self.jobs = means.jobs
        for node, result in results.items():
            if result.seen != [results[each].header for each in neighbours(shards, node)]:
                raise OutlineError("a pass changes a header that another shard has seen")
        places = place_additions(shards, results, self._call)
        self.messages += [each for result in results.values() for each in result.messages]
        text, is_certain = join_fragments(_in_order(shards.outline.root, results, places))
        data = encode(text + "\n" * (not call.output.local_scope))
        data = renamed(data, source) if call.output.debug_info else data
        joined = Input(data, source.filename, 1, True)
        is_certain = is_certain and all(x.is_numbered_by_first_use for x in results.values())
        if final.hand_over is None and not (is_certain and call is final):
            self._policy.log(f"{call.tool.program} prints the joined module again, to number it")
            self.ir = self._call(final._replace(steps=()), joined).ir
            if self.ir is None:
                raise OutlineError("the tool refuses the joined module")
        elif self._verify_bystanders(shards, joined):
            self.ir = joined.data

    def _verify_bystanders(self, shards: Shards, joined: Input) -> bool:
        """An operation that no pass ran on must still agree with the anchors that it names."""
        users = {
            _outermost(node).symbol
            for node, role in shards.roles.items()
            if role == BYSTANDER
            and any(shards.roles[shards.task_of(x)] == ANCHOR for x in shards.named_by(node))
        }
        if not users:
            return True
        after = Shards(shards.call._replace(steps=()), joined)
        return self._compile(after, {x for x in after.nodes[1:] if x.symbol in users}) is not None

    def _check(self, call: Call, source: Input) -> None:
        """For `check=True`: compare with what the tool makes of the whole module."""
        running, ours = Running(), self.bytecode or self.ir
        call = call._replace(timeout=None, hand_over=call.hand_over and call.output)

        def text_of(ir: bytes | None) -> str:
            """Only the tool gives a hand-over's aliases their own names, or can print bytecode."""
            if ir and (call.hand_over is not None or call.emits_bytecode):
                bare = call._replace(steps=(), hand_over=LOCATED)
                ir = bare.run(Input(ir, source.filename, 1, True), running).ir
            return decode(ir or b"")

        whole = call.run(source, running).ir
        wanted, got = text_of(whole), text_of(ours)
        if wanted == got:
            return
        if whole and any(text_of(call.run(source, running).ir) != wanted for _ in range(_REPEATS)):
            problem = f"{call.title} varies from run to run, so its shards cannot be checked"
            self.messages.append(Message("warning", problem))
            return
        node = None
        with suppress(OutlineError):
            theirs, joined = (read_outline(x, 1, True).root.symbols for x in (wanted, got))
            users = read_outline(decode(source.data), source.first_line, False).root.symbols
            names = [x for x in joined if x not in theirs or theirs[x].text != joined[x].text]
            node = next((users[name] for name in names if name in users), None)
        what, place = subject(node, source.filename)
        suspects = tuple([x for x in call.steps if x.name not in PER_CHILD]) or call.steps
        problem = (
            f"{call._replace(steps=suspects).title} gives another result on {what} in a shard "
            "than in the whole module: if it looks at other functions, name it in --native-whole"
        )
        self.ir, self.fault = None, Fault(problem, place)


def _is_plain(call: Call) -> bool:
    """Whether the output has no locations, and does not number values across the module."""
    output = call.output
    plain = PrintOptions(local_scope=output.local_scope, hex_above=output.hex_above)
    return output == plain and not call.emits_bytecode


def _numbered(ir: bytes) -> set[str]:
    return {found[0] for found in NUMBERED.finditer(decode(ir))}


def _outermost(node: Node) -> Node:
    while node.parent is not None and node.parent.parent is not None:
        node = node.parent
    return node


def _in_order(node: Node, results: dict[Node, Compiled], places: Places) -> list[Fragment]:
    first, *last = results[node].fragments
    inside = [
        x for each in (last and node.members()) or () for x in _in_order(each, results, places)
    ]
    added = places.get(None, []) if node.parent is None else []
    return [*places.get(node, ()), first, *inside, *added, *last]
