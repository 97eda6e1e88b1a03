"""Gives the lower packages the few functions that they need from higher ones."""

from __future__ import annotations

from . import cloning
from .attributes.base import ALONE
from .body import input
from .core.upward import UPWARD
from .text import join, reading, writing
from .verify import verifier


def connect() -> None:
    ALONE.spell = join.spell_alone
    UPWARD.parse = input.parse
    UPWARD.parse_type = reading.read_type
    UPWARD.parse_attribute = reading.read_attribute
    UPWARD.verify = verifier.verify_or_raise
    UPWARD.to_text = writing.to_text
    UPWARD.snippet = writing.snippet
    UPWARD.diagnostic_on = writing.diagnostic_on
    UPWARD.clone_op = cloning.clone_op
    UPWARD.clone_blocks = cloning.clone_blocks
