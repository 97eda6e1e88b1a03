"""Dividing adjacent passes into those that run in shards and those that run on the whole module.

Each cut costs a hand-over of the module, so `auto` makes one only where it expects to gain. The
command asks before it imports `ir`, from a look at the input that takes no parsing.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from mmap import mmap
from typing import NamedTuple

from .listed import LOADS_STATE, OPENED, can_shard, ignores_locations, passes_of
from .steps import Step, reads_back, unopened
from .tool import NativeTool

BYTECODE = b"ML\xefR"

# Seconds for each megabyte of input, from `mlir-opt` on C++, `linalg`, `tosa` and `gpu` modules.
_READING = _PRINTING = 0.04
_MODULE_PASS = 0.08  # on one thread
_NESTED_PASS = 0.03  # which the tool's threads share out already
_UNKNOWN_PASS = 0.5  # as it may be a whole compiler
_OUR_WORK = 0.02
_HAND_OVER = 0.08
_HAND_OVER_WITH_LOCATIONS = 0.25
# And in seconds, whatever the size.
_START = 0.12
_EACH_FUNCTION = 40e-6
_EACH_REFERENCE = 140e-6  # beyond three for each function: shards then show many stand-ins

_MOST_SEGMENTS = 3  # that run in shards, for `auto`
_MOST_IN_ONE = 0.75  # with more in one function, the cache has too little left to save
_LARGE, _SAMPLES, _SAMPLE_SIZE = 1 << 23, 16, 1 << 16


class Shape(NamedTuple):
    """Rough measures of a module's text, taken without parsing it."""

    megabytes: float
    functions: int
    largest: float  # the share of the text from one function to the next, at most
    references: float = 0  # to symbols, roughly


class Means(NamedTuple):
    """What shards could gain from. With `insists`, they are wanted whatever they cost."""

    jobs: int
    is_cached: bool = False
    insists: bool = False


class Segment(NamedTuple):
    """Adjacent steps. They run in shards if no worker would get over `limit` of the text."""

    steps: tuple[Step, ...]
    limit: float = 0


def shape_of(data: bytes | mmap) -> Shape:
    """Measure an input. Bytecode is not read, and nor is text that is mostly weights."""
    size = len(data)
    if data[: len(BYTECODE)] == BYTECODE or is_mostly_weights(data):
        return Shape(size / 1e6, 1, 1)
    places = [0, *[each.start() for each in re.finditer(rb"\.func\b", data)], size]
    largest = max([end - start for start, end in pairwise(places)]) / max(size, 1)
    sample = b"".join([data[x : x + _SAMPLE_SIZE] for x in range(0, size, 4 * _SAMPLE_SIZE)])
    references = sample.count(b"@") * size / max(len(sample), 1)
    return Shape(size / 1e6, len(places) - 2, largest, references)


def is_mostly_weights(text: bytes | mmap) -> bool:
    """Whether most samples of a large text fall inside very long lines."""
    places = range(0, len(text), len(text) // _SAMPLES) if len(text) > _LARGE else ()
    return sum([text[x : x + _SAMPLE_SIZE].count(b"\n") < 4 for x in places]) > _SAMPLES // 2


def divide(
    tool: NativeTool, steps: Sequence[Step], shape: Shape, means: Means, needs_locations: bool
) -> tuple[list[Segment], str]:
    """The segments, or none and why the module goes to the tool whole."""
    is_free = means.insists or means.is_cached
    if not is_free and (means.jobs == 1 or shape.largest > _MOST_IN_ONE or shape.megabytes < 0.2):
        return [], "auto: too little work to share between workers"
    if any(each.name in LOADS_STATE for step in steps for each in passes_of(tool, step)):
        return [], "a pass leaves something in the tool for a later one"
    runs = groupby(_opened(tool, steps), lambda step: can_shard(tool, step))
    segments = [Segment(tuple(run), can) for can, run in runs] or [Segment((), 1)]
    if not any(segment.limit for segment in segments):
        return [], "it is not listed as treating each function alone"
    if not means.insists:
        limits = [
            _limit(tool, segments, number, shape, means, needs_locations) if segment.limit else 0
            for number, segment in enumerate(segments)
        ]
        ranked = sorted(range(len(limits)), key=lambda x: (limits[x], len(segments[x].steps)))
        for number in ranked[:-_MOST_SEGMENTS]:
            limits[number] = 0
        segments = [Segment(x.steps, limit) for x, limit in zip(segments, limits, strict=True)]
    merged = [
        Segment(tuple([step for each in run for step in each.steps]), limit)
        for limit, run in groupby(segments, lambda segment: segment.limit)
    ]
    if any(segment.limit for segment in merged):
        return merged, ""
    return [], "auto: cutting and joining the module would cost more than shards save"


def _opened(tool: NativeTool, steps: Sequence[Step]) -> list[Step]:
    """The steps, with each named pipeline opened of which only a part can run in shards."""
    parts = [passes_of(tool, step) if _opens(tool, step) else [step] for step in steps]
    kept = [step for step, part in zip(steps, parts, strict=True) if part == [step]]
    # A flag beside an opened pipeline must become pipeline text too.
    if len(kept) < len(steps) and all(x.has_text and len(unopened(tool, x)) == 1 for x in kept):
        return [step for part in parts for step in part]
    return list(steps)


def _opens(tool: NativeTool, step: Step) -> bool:
    if step.name not in (OPENED | tool.opened) - tool.whole or can_shard(tool, step):
        return False
    return any(can_shard(tool, each) for each in passes_of(tool, step)) and reads_back(tool, step)


def _limit(
    tool: NativeTool,
    segments: list[Segment],
    number: int,
    shape: Shape,
    means: Means,
    needs_locations: bool,
) -> float:
    """The largest share of the text for one worker at which a segment still gains, or 0."""
    steps, is_first, is_last = segments[number].steps, number == 0, number == len(segments) - 1
    passes = [each for step in steps for each in passes_of(tool, step)]
    later = [step for segment in segments[number:] for step in segment.steps]
    has_locations = needs_locations or not ignores_locations(tool, later)
    cuts = (not is_first) + (not is_last or needs_locations)
    cost = cuts * (_HAND_OVER_WITH_LOCATIONS if has_locations else _HAND_OVER)
    serial = _READING * is_first + _PRINTING * is_last
    serial += _MODULE_PASS * sum([not each.nests for each in passes])
    if means.is_cached:
        known = [ignores_locations(tool, [each]) for each in passes if each.nests]
        saved = serial + sum([_NESTED_PASS if each else _UNKNOWN_PASS for each in known])
        pays = not all(known) or (saved - cost) * shape.megabytes > _START
        pays = len(segments) == 1 or (pays and shape.largest <= _MOST_IN_ONE)
        return 0 if not pays else _MOST_IN_ONE if shape.megabytes > 1 else 1
    seconds = _START + _EACH_REFERENCE * max(shape.references - 3 * shape.functions, 0)
    cost += _OUR_WORK + (seconds + _EACH_FUNCTION * shape.functions) / shape.megabytes
    if is_first and not ignores_locations(tool, steps):  # each shard first gets its locations
        cost += _HAND_OVER_WITH_LOCATIONS / means.jobs
    limit = 1 - cost / serial if serial else 0
    return limit if limit > max(1 / means.jobs, shape.largest) else 0
