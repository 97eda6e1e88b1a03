"""The context: which dialects exist, and where diagnostics go."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Container
from importlib import import_module
from threading import local
from typing import TYPE_CHECKING, Any, Final

from ..attributes.base import trim_attributes
from ..attributes.dialect import DECLARERS
from ..declare.dialect import (
    Dialect,
    definition_in,
    forget_declared,
    newest_dialects,
    origin_of,
    parametric_in,
)
from ..declare.extension import extended_by_users, forget_extensions
from ..diagnostics import Diagnostic, line_on_disk, quote_from, render
from ..errors import IRError
from .links import root_of
from .signature import OpKind
from .upward import UPWARD

if TYPE_CHECKING:
    from ..attributes.base import Attribute, Type
    from ..declare.parametric import Parametric
    from ..text.source import Lines, Source
    from .operations import Operation

# Each has a module of its name in `dialects`, a table there, or both. They load when first needed.
STOCK_DIALECTS: Final = frozenset(
    """
    acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf chlo complex
    dlti emitc func gpu index irdl linalg llvm math memref mhlo ml_program mpi nvgpu nvvm omp pdl
    pdl_interp ptr quant rocdl scf sdy shape shard smt sparse_tensor spirv stablehlo tensor tosa
    transform ub vector wasmssa x86vector xegpu xevm
    """.split()
)
# These are declared in Python alone, and the commonest inputs need no code that reads tables.
_WITHOUT_TABLES: Final = ("arith", "builtin", "cf", "func", "math", "memref", "scf", "ub")

# A context's caches are emptied once they have grown by so many bytes: at any time, and between
# two inputs, when they are worth less.
_MOST_GROWTH: Final = 64_000_000
_MOST_GROWTH_KEPT: Final = 4_000_000
_GROWTH_PER_BYTE: Final = 32
_BYTES_PER_SIGNATURE: Final = 1500

_LOADED: Final[dict[str, Dialect]] = {}
_FOR_NEW_CONTEXTS: Final[dict[str, Dialect]] = {}

Settings = tuple[tuple[bool, bool], bool, tuple[Dialect, ...]]
"""Whether any dialect and any version are admitted, whether diagnostics show the operation, and the
dialects that were added."""

DIVERTED: Final = local()
"""While a thread's `sink` attribute is set, it receives the diagnostics that the thread emits."""


def register_dialect(dialect: Dialect) -> Dialect:
    """Put a dialect in every context made from now on. A plugin calls this on import."""
    _FOR_NEW_CONTEXTS[dialect.name] = dialect
    return dialect


class Context:
    """The dialects, settings and diagnostic handlers that a body of IR lives under."""

    def __init__(
        self, *, allow_unregistered_dialects: bool = False, print_op_on_diagnostic: bool = True
    ) -> None:
        self._allow_unregistered = allow_unregistered_dialects
        self._any_version = False
        self._print_op = print_op_on_diagnostic
        self._added: dict[str, Dialect] = dict(_FOR_NEW_CONTEXTS)
        self._kinds: dict[str, OpKind] = {}
        self._handlers: list[Callable[[Diagnostic], object]] = []
        self._sources: dict[str, Lines] = {}
        self._snippet_names: set[str] = set()
        self._runs: list[object] = []
        self._per_thread = local()
        self._growth = 0  # roughly how many bytes the caches have gained since they were emptied
        self._most_growth = _MOST_GROWTH

    @property
    def allow_unregistered_dialects(self) -> bool:
        return self._allow_unregistered

    @property
    def dialects(self) -> tuple[str, ...]:
        """The names of the dialects that this context knows."""
        return tuple(sorted({*STOCK_DIALECTS, *self._added}))

    def dialect(self, name: str) -> Dialect | None:
        """The dialect of this name, if the context knows one."""
        return find_dialect(self, name)

    def register_dialect(self, dialect: Dialect) -> None:
        """Add a dialect. Operations of it that exist already take on its definitions."""
        if self._added.get(dialect.name) is dialect:
            return
        if self._runs:
            raise IRError(
                f"cannot register dialect '{dialect.name}' while passes run; "
                "list it in the pass's `dependent_dialects`"
            )
        self._added[dialect.name] = dialect
        self._per_thread = local()
        for kind in self._kinds.values():
            if kind.dialect == dialect.name:
                kind.define(definition_in(dialect, kind.name))

    def parse(
        self,
        text: object,
        filename: str = "<string>",
        *,
        lazy: bool = False,
        implicit_module: bool = True,
        first_line: int = 1,
    ) -> Operation:
        """Parse and verify MLIR text or bytecode, or raise `ParseError`.

        The text may be a string, bytes, or a `Path`, which then is the default `filename`.
        It also takes a module or operation of MLIR's Python bindings, or a `jax.export.Exported`.
        With `lazy`, function bodies are skipped, and parsed by whatever first touches them.
        Without `implicit_module`, the text must hold one operation, which is returned as it is.
        """
        if isinstance(text, os.PathLike):
            filename = os.fsdecode(text) if filename == "<string>" else filename
            with open(text, "rb") as file:
                text = file.read()
        elif isinstance(text, (bytearray, memoryview)):
            text = bytes(text)  # weights stay spans of it, so it must never change
        if not isinstance(text, (str, bytes)):
            return UPWARD.parse_foreign(self, text, filename, implicit_module, lazy)
        return UPWARD.parse(self, text, filename, first_line, implicit_module, lazy)

    def parse_type(self, text: str) -> Type:
        """The type that `text` spells, such as `"memref<4xf32>"`. Raises `ParseError`."""
        return UPWARD.parse_type(self, text)

    def parse_attribute(self, text: str) -> Attribute:
        """The attribute that `text` spells, such as `"[1, 2]"`. Raises `ParseError`."""
        return UPWARD.parse_attribute(self, text)

    def add_diagnostic_handler(self, handler: Callable[[Diagnostic], object]) -> None:
        """Send diagnostics to `handler` instead of standard error.

        The newest handler is asked first. One that returns `False` passes the diagnostic on.
        """
        if self._runs and getattr(DIVERTED, "sink", None) is not None:
            raise IRError("a pass cannot add a diagnostic handler: diagnostics leave its worker")
        self._handlers.append(handler)

    def remove_diagnostic_handler(self, handler: Callable[[Diagnostic], object]) -> None:
        self._handlers.remove(handler)

    def emit(self, diagnostic: Diagnostic) -> None:
        """Report a diagnostic. During a run of passes, handlers get it in IR order."""
        sink, source = getattr(DIVERTED, "sink", None), getattr(DIVERTED, "source", None)
        if source is not None:
            quote_from(diagnostic, source.filename, source.line)
        if sink is not None:
            sink(diagnostic)
        elif not offer_to_handlers(self, diagnostic):
            sys.stderr.write(self.format_diagnostic(diagnostic))

    def format_diagnostic(self, diagnostic: Diagnostic) -> str:
        """Write `file:line:col: error: ...`, with the source line, a caret and the notes."""
        return render(diagnostic, self._source_line)

    def _source_line(self, file: str, line: int) -> str | None:
        lines = self._sources.get(file)
        return line_on_disk(file, line) if lines is None else lines.line(line)

    def _kind(self, name: str) -> OpKind:
        found = self._kinds.get(name)
        if found is None:
            if "\0" in name:  # see `OpKind.key`
                name, _, variant = name.partition("\0")
                return self._kind(name).variant_of(variant)
            dialect = find_dialect(self, name.partition(".")[0])
            definition = None if dialect is None else definition_in(dialect, name)
            found = self._kinds.setdefault(name, OpKind(self, name, definition))
        return found

    def _note_signature(self, bulk: int) -> None:
        """Count a new signature, whose large attributes take `bulk` bytes."""
        self._growth += _BYTES_PER_SIGNATURE + bulk
        if self._growth > self._most_growth:
            self._empty_caches()

    def _empty_caches(self) -> None:
        """Signatures that no operation has are then freed, and their attributes with them."""
        self._growth = 0
        self._per_thread = local()
        for kind in list(self._kinds.values()):
            kind.empty_caches()

    def __repr__(self) -> str:
        return f"<Context with {', '.join(self.dialects)}>"


def context_from(settings: Settings) -> Context:
    context = Context(print_op_on_diagnostic=settings[1])
    context._allow_unregistered, context._any_version = settings[0]
    context._added = {dialect.name: dialect for dialect in settings[2]}
    return context


def find_dialect(context: Context, name: str) -> Dialect | None:
    found = context._added.get(name) or _LOADED.get(name)
    if found is None and name in STOCK_DIALECTS:
        package = __name__.rsplit(".", 2)[0]
        if name in _WITHOUT_TABLES:
            made: Dialect = import_module(f"{package}.dialects.{name}").DIALECT
        else:
            made = import_module(f"{package}.tables.dialect").stock_dialect(name)
        found = _LOADED.setdefault(name, made)
    return found


def context_with_all_dialects() -> Context:
    """A context in which the text of any type or attribute that was made so far reads again."""
    context = Context(allow_unregistered_dialects=True)
    context._added = {
        name: each for name, each in newest_dialects().items() if name not in STOCK_DIALECTS
    }
    return context


def _find_parametric(name: str, key: str) -> Parametric | None:
    newest = newest_dialects().get(name)
    stock = _LOADED.get(name) or newest or find_dialect(Context(), name)
    for dialect in (stock, newest):  # a user may have added to one of ours
        if dialect is not None and (found := parametric_in(dialect, key)) is not None:
            return found
    return None


DECLARERS.append(_find_parametric)


def op_kind(context: Context, name: str) -> OpKind:
    return context._kind(name)


def thread_memo(context: Context, name: str) -> dict[Any, Any]:
    """A cache that this thread alone uses, so that threads never contend for it."""
    memos: dict[str, dict[Any, Any]] = context._per_thread.__dict__
    found = memos.get(name)
    if found is None:
        found = memos[name] = {}
    return found


def trim_caches(context: Context, text_size: int = 0) -> None:
    """Call this before work on other IR begins, so that what earlier IR left does not pile up.

    Most of what a large text adds to the caches stays in use, so they may grow in proportion to it.
    """
    if context._growth > _MOST_GROWTH_KEPT:
        context._empty_caches()
    context._most_growth = max(_MOST_GROWTH, _GROWTH_PER_BYTE * text_size)
    trim_attributes(_GROWTH_PER_BYTE * text_size)


def settings_of(context: Context) -> Settings:
    """All that a worker needs to make an equal context."""
    dialects = dict(context._added)
    for name in extended_by_users():
        if (dialect := find_dialect(context, name)) is not None:
            dialects[name] = dialect
    admitted = (context._allow_unregistered, context._any_version)
    return admitted, context._print_op, tuple(dialects.values())


def offer_to_handlers(context: Context, diagnostic: Diagnostic) -> bool:
    return any(handler(diagnostic) is not False for handler in context._handlers[::-1])


def runs_of(context: Context) -> list[object]:
    """The runs of passes that are under way. Whoever starts one adds it, and removes it."""
    return context._runs


def prints_op_on_diagnostic(context: Context) -> bool:
    return context._print_op


def quote_input_of(op: Operation, diagnostic: Diagnostic) -> None:
    """Have a diagnostic quote the text that `op` was parsed from, unless a run decides that."""
    source = root_of(op)._source
    if source is not None and getattr(DIVERTED, "sink", None) is None:
        quote_from(diagnostic, source.filename, source.line)


class Quoting:
    """While entered, what this thread emits quotes the input of `op`. A worker cannot say so."""

    def __init__(self, op: Operation) -> None:
        self._source = root_of(op)._source
        self._outer: object = None

    def __enter__(self) -> None:
        self._outer = getattr(DIVERTED, "source", None)
        DIVERTED.source = self._source

    def __exit__(self, *exception: object) -> None:
        DIVERTED.source = self._outer


def admit_any_dialect(context: Context) -> None:
    """Accept operations of unknown dialects from now on, as a native tool has vouched for them."""
    context._allow_unregistered = True


def admit_any_version(context: Context) -> None:
    """From now on, read what a tool of any version of MLIR has printed.

    An operation, type or attribute that does not fit our declarations is then kept as it came and
    counts as unknown, for the tool is the authority on its own IR. So does any unknown dialect.
    """
    if not context._any_version:
        context._allow_unregistered = context._any_version = True
        context._per_thread = local()


def admits_any_version(context: Context) -> bool:
    return context._any_version


def remember_source(context: Context, source: Source) -> None:
    """Keep an input, so that diagnostics can quote it."""
    if not context._runs or getattr(DIVERTED, "sink", None) is None:  # not a pass's snippet
        context._sources[source.filename] = source.lines
    else:
        context._snippet_names.add(source.filename)


def is_only_input_named(context: Context, source: Source) -> bool:
    """Whether every location under the file name of `source` is a place in it."""
    file = source.filename
    return context._sources.get(file) is source.lines and file not in context._snippet_names


def forget_dialects(modules: Container[str]) -> None:
    """Undo what the import of these modules has declared and registered."""
    forget_declared(modules)
    forget_extensions(modules)
    for name, dialect in list(_FOR_NEW_CONTEXTS.items()):
        if origin_of(dialect)[0] in modules:
            del _FOR_NEW_CONTEXTS[name]
