"""Printing a whole operation: in one go, or body by body in workers and then joined."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from ..attributes.locations import Location
from ..core import (
    Operation,
    add_regions,
    blocks_in,
    children_of,
    guard_of,
    open_regions,
    ops_in,
    parent_of,
    prints_op_on_diagnostic,
    root_of,
    source_of,
    stands_alone,
    thread_memo,
    visible_signature,
)
from ..core.context import quote_input_of
from ..core.guards import check_read, is_frozen
from ..core.stored import Printed, is_closed, printed_text
from ..core.watching import current_watch, start_watch
from ..diagnostics import Diagnostic, shorten
from ..limits import HEADROOM
from ..spelled import with_resources
from ..traits import IS_ISOLATED, IS_SYMBOL_TABLE
from ..verify.verifier import Verifier
from .join import Join
from .numbering import Numbering
from .options import PrintOptions
from .plain import PlainAliases
from .print_memo import PrintMemo
from .printer import Printer, default_dialect_in
from .resources import Piece, as_strings, metadata_block, with_blobs
from .source import Resources, Source
from .style import InputStyle

_IS_VALID: Final = "is valid"
_DEFAULT: Final = PrintOptions()
_IN_NOTEBOOK: Final = PrintOptions(elide_above=100, elide_resources_above=0)
_MOST_PREVIEWED: Final = 2000  # lines
_IN_NOTE: Final = PrintOptions(local_scope=True, elide_above=16)
_IN_ERROR: Final = PrintOptions(local_scope=True, elide_above=16, generic=True)


def _memo(op: Operation, options: PrintOptions) -> PrintMemo:
    source = whole_source(op)
    if source is not None:
        return PrintMemo(options, False, source.plain, source)
    memos = thread_memo(op.context, "print")
    if options not in memos:
        memos[options] = PrintMemo(options)
    memo: PrintMemo = memos[options]
    return memo


def plain_aliases_around(op: Operation) -> PlainAliases | None:
    """Those of the input that the outermost operation around `op` was parsed from."""
    source = source_of(root_of(op))
    return None if source is None else source.plain


def whole_source(op: Operation) -> Source | None:
    """The input whose style the text of `op` follows: one of which it is all that was read."""
    return source_of(op) if op._block is None else None


def fitted_to_input(op: Operation, options: PrintOptions) -> PrintOptions:
    """Settle the options that follow the input now."""
    return InputStyle(options, whole_source(op)).settled()


def all_printed(op: Operation) -> dict[Operation, Printed]:
    """`op`, or those in it, that tasks have printed: only their own run can join that text."""
    found: dict[Operation, Printed] = {}
    pending = [op]
    while pending:
        holder = pending.pop()
        printed = printed_text(holder)
        if printed is not None:
            found[holder] = printed
        elif holder._signature.bits & IS_SYMBOL_TABLE and not is_closed(holder):
            pending.extend(children_of(holder)[::-1])
    return found


def check_printable(op: Operation) -> None:
    """Raise unless this thread may read all of `op`."""
    if op._regions:
        check_read(op)
        if is_frozen(op):
            for child in children_of(op):
                child.regions  # noqa: B018  (raises if that is a sibling's body)
        for printed in all_printed(op):
            open_regions(printed)  # raises


def to_text(op: Operation, options: PrintOptions | None) -> str:
    check_printable(op)
    pieces, unwritten = _write(op, options or _DEFAULT)
    return with_resources("".join(as_strings(pieces)), unwritten)


def preview(op: Operation) -> str:
    """The text for a notebook: with no weights, and without its middle if it is still long."""
    if all_printed(op):
        return repr(op)
    text = to_text(op, _IN_NOTEBOOK).removesuffix("\n{-#\n\n#-}\n").rstrip("\n")
    lines, half = text.split("\n"), _MOST_PREVIEWED // 2
    if len(lines) > _MOST_PREVIEWED:
        lines[half:-half] = [f"// ... {len(lines) - 2 * half} lines; `print` shows them all"]
    return "\n".join([shorten(each) for each in lines])


def write(op: Operation, options: PrintOptions) -> list[str]:
    """The text of `op`, in pieces. One inside another prints in local scope."""
    return list(as_strings(write_pieces(op, options)))


def write_pieces(op: Operation, options: PrintOptions) -> list[Piece]:
    """As `write`, but the digits of weights stay in their blobs until they are written out."""
    return _write(op, options)[0]


def _write(op: Operation, options: PrintOptions) -> tuple[list[Piece], Resources]:
    """Also return the resources that the text names but does not hold."""
    with HEADROOM:
        scope = op
        while not scope._signature.bits & IS_ISOLATED:
            parent = parent_of(scope)
            if parent is None or is_frozen(parent):
                break
            scope = parent
        # Many of one scope's operations may be printed, as in diagnostics: do its part only once.
        known = {} if scope is op else _known_of(scope)
        if not options.generic and not options.assume_verified:
            is_valid = known.get(_IS_VALID)
            if is_valid is None:
                is_valid = known[_IS_VALID] = Verifier(op.context).verify(scope)
            if not is_valid:
                options = options._replace(generic=True)
        printer = Printer(_memo(op, options))
        numbering = known.get(options)
        if isinstance(numbering, Numbering) and printer._commenter is None:
            printer._numbering, printer._names = numbering, numbering.values
        else:
            printer._numbering.name_all(scope)
            known[options] = printer._numbering
        printer._operation(op, printer._recent())
        if printer._commenter is not None:
            printer.write(printer._commenter.comment(op))
        if printer._speller.holds_much():
            thread_memo(op.context, "print").pop(options, None)
        return _join(op, printer, options)


def _known_of(scope: Operation) -> dict[object, object]:
    """What earlier calls have noted about `scope`, unless it has changed since."""
    watch = current_watch(scope) or start_watch(scope)
    return watch.known


def _join(op: Operation, printer: Printer, options: PrintOptions) -> tuple[list[Piece], Resources]:
    is_whole = op._block is None and not options.local_scope
    out, speller = printer._out, printer._speller
    definitions, plain, blobs = speller.definitions, speller.plain, speller.blobs
    if printer._printed:
        definitions, plain, blobs = definitions.copy(), plain_aliases_around(op), blobs.copy()
        for _, printed in printer._printed.values():
            definitions.update(printed.definitions)
            blobs.update(printed.blobs)
    join = Join(definitions, plain, blobs)
    before, after = join.name_aliases(printer._visits, printer._pinned, not is_whole)
    if blobs:
        join.reserve_names(["".join(out)])
    texts = [join.define(before)]
    start = 0
    for index, (apart, _) in printer._printed.items():
        values, arguments = printer._numbering.bases[apart]
        texts.append(join.fill("".join(out[start:index])))
        texts.append(join.fill(out[index], values, arguments))
        start = index + 1
    texts.append(join.fill("".join(out[start:])))
    if is_whole:
        texts += ["\n", join.define(after)]
    pieces, used = with_blobs(texts, blobs), join.resources.used
    if is_whole:
        source = source_of(op)
        others = {} if source is None else source.metadata
        return pieces + metadata_block(used, others, options.elide_resources_above), {}
    if used and stands_alone(op) and not options.local_scope:  # it may be read again as a file
        return [*pieces, "\n", *metadata_block(used, {}, options.elide_resources_above)], {}
    return pieces, used


def can_print_apart(parent: Operation, options: PrintOptions) -> bool:
    """Whether the text of the isolated operations in `parent` is known without the rest."""
    if options.skip_regions or options.unique_ids or options.value_users or options.name_locations:
        return False
    if options.debug_info and options.pretty_debug_info:  # `same_definition` could not skip them
        return False
    holder: Operation | None = parent
    while holder is not None:
        bits = holder._signature.bits
        if not bits & IS_SYMBOL_TABLE or not bits & IS_ISOLATED or not stands_alone(holder):
            return False
        if not options.generic:  # names in a module push those in its functions aside
            for block in blocks_in(holder._regions[0]):
                if block._arguments or any(op._results for op in ops_in(block)):
                    return False
        holder = parent_of(holder)
    return True


def print_apart(op: Operation, holder: Operation | None, memo: PrintMemo) -> Printed:
    """Print a verified, isolated operation as it will stand in the module `holder`."""
    printer = Printer(memo)
    if holder is not None:
        dialect = memo.default_dialects.get(holder._signature)
        if dialect is None:
            dialect = memo.default_dialects[holder._signature] = default_dialect_in(holder)
        printer._default_dialect = dialect
    while holder is not None:
        printer._indent += "  "
        holder = parent_of(holder)
    numbering = printer._numbering
    numbering.name_all(op)
    printer._operation(op, printer._recent())
    visits, pinned = list(dict.fromkeys(printer._visits)), list(dict.fromkeys(printer._pinned))
    counts = (numbering.next_value, numbering.next_argument)
    printed = Printed("".join(printer._out), counts, visits, pinned, memo.speller.take_new())
    printed.blobs = memo.speller.take_new_blobs()
    return printed


def snippet(op: Operation, generic: bool, header_only: bool = False) -> str:
    """The text of an operation for a message. An ancestor or sibling of the anchor has no body."""
    options = _IN_ERROR if generic else _IN_NOTE
    guard = guard_of(op)
    parent = parent_of(op)
    if guard is not None:
        is_outside = guard.freezes > 0 or not guard.is_visible()
    else:
        is_outside = parent is not None and is_frozen(parent)
    if header_only or is_outside or all_printed(op):
        header = Operation(visible_signature(op), (), op.location, 0)
        header._operands = op._operands
        add_regions(header, len(op._regions))
        op, options = header, _IN_ERROR._replace(skip_regions=True)
    return shorten("".join(write(op, options)))


def diagnostic_on(
    op: Operation,
    severity: str,
    message: str,
    notes: Sequence[tuple[Location, str]],
    header_only: bool = False,
) -> Diagnostic:
    location = op.location
    attached = [Diagnostic("note", text, where) for where, text in notes]
    if prints_op_on_diagnostic(op.context) and not op._state:
        text = snippet(op, severity == "error", header_only)
        note = "see current operation: " + ("\n" if "\n" in text else "") + text
        attached.insert(0, Diagnostic("note", note, location))
    diagnostic = Diagnostic(severity, message, location, attached)
    quote_input_of(op, diagnostic)
    return diagnostic
