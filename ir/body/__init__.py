"""The one owner of a body's form, and of whether it is verified.

A body is the blocks of an isolated operation. It is objects, or it is stored as input text
(`input`), tables of numbers (`packing`) or final text (`printing`). Stored bodies cost nothing
until touched and can cross to a worker. The engine works through `Body` and treats them as opaque.
None of this is for users.
"""

from ..core.stored import StoredBody, Summary
from ..text.reading import check_aliases
from ..text.resources import Piece, as_strings
from ..text.source import Source, Span
from ..text.writing import can_print_apart, plain_aliases_around, write, write_pieces
from ..verify.verifier import Verifier
from .changes import Change, Header, header_of, inner_anchors, visible_header
from .copies import header_copy, take_over, whole_copy
from .input import input_error, vouch_for
from .packing import pack_op, unpack_op
from .printing import BodyPrinter, is_printable_apart, print_verbatim, same_definition
from .section import output_pieces
from .state import Body, Findings, accept_findings
from .surroundings import pack_surroundings, surroundings_of

__all__ = [
    "Body",
    "BodyPrinter",
    "Change",
    "Findings",
    "Header",
    "Piece",
    "Source",
    "Span",
    "StoredBody",
    "Summary",
    "Verifier",
    "accept_findings",
    "as_strings",
    "can_print_apart",
    "check_aliases",
    "header_copy",
    "header_of",
    "inner_anchors",
    "input_error",
    "is_printable_apart",
    "output_pieces",
    "pack_op",
    "pack_surroundings",
    "plain_aliases_around",
    "print_verbatim",
    "same_definition",
    "surroundings_of",
    "take_over",
    "unpack_op",
    "visible_header",
    "vouch_for",
    "whole_copy",
    "write",
    "write_pieces",
]
