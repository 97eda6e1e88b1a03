"""The part of a key that stands for code: ours, and all that the user's can reach."""

from __future__ import annotations

import sys
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from ...ir.body.portable import Uncacheable
from ...ir.core import settings_of
from ..origins import OURS, is_foreign, is_ours
from ..pipeline.container import OpPassManager, passes_in
from ..pipeline.registry import plugin_versions
from ..user_code.description import UserCode
from ..user_code.modules import file_of, files_under, locate, needed_by, package_of, stamp_of

if TYPE_CHECKING:
    from ..user_code.snapshot import Snapshot

_FOLDERS = ("ir", "instrument", "engine", "passes")
_DECLARING = ("depends_on_file", "depends_on_variable")

# Of each `functools.cache`: how full it was after the last run, the digest of the variables in that
# run, and the digest of what it held that no run has seen being computed.
_MEMOS: WeakKeyDictionary[Any, tuple[object, bytes, bytes]] = WeakKeyDictionary()


def digest_of_code(manager: OpPassManager, code: UserCode, is_whole: bool) -> bytes:
    """The digest of the code of one of a job's pipelines. Raises `Uncacheable`.

    `is_whole` says that this is the job's only pipeline.
    """
    dialects = [(each.name, each.digest) for each in settings_of(code.context)[2]]
    plugins = sorted([each or b"" for each in plugin_versions().values()])
    modules = sorted({type(each).__module__ for each in passes_in(manager)})
    stock = [_libraries_of(name) for name in modules if is_ours(name)]
    parts: list[object] = [_our_digest(), str(manager), dialects, plugins, stock]
    if not code.is_stock:
        from ..user_code.log_records import levels
        from ..user_code.snapshot import Snapshot

        snapshot = code.snapshot()
        if not is_whole:
            snapshot = Snapshot(code.roots(manager), code.packages, False)
        _refuse_unobservable(snapshot, code)
        parts += [snapshot.digest, [_held_by(each, code) for each in snapshot.memos]]
        parts.append(levels() if "logging" in snapshot.packages else None)
    return sha256(ascii(parts).encode()).digest()


def _refuse_unobservable(snapshot: Snapshot, code: UserCode) -> None:
    from ..user_code.effects import unrepeatable
    from ..user_code.inputs import REPLACED

    if snapshot.opaque:
        raise Uncacheable(f"{snapshot.opaque}, which cannot be described")
    if snapshot.effect:
        raise Uncacheable(f"a pass {snapshot.effect}")
    if snapshot.holds_ir:
        raise Uncacheable("a pass holds an operation of the module that it runs on")
    watched = code.watch.snapshot
    if watched.unseen and watched.words.isdisjoint(_DECLARING):
        raise Uncacheable(
            f"what a pass reads cannot be seen, as {watched.unseen}. Declare its inputs with "
            "`state.depends_on_file`, or claim `register_pass(scratch=True)` if there are none"
        )
    if code.may_debug():
        raise Uncacheable("a pass may stop at a prompt")
    if "os.scandir" in snapshot.borrowed and "stat" in snapshot.words:
        raise Uncacheable("a pass may call `DirEntry.stat`, which cannot be observed")
    if name := unrepeatable(snapshot.borrowed, snapshot.words):
        raise Uncacheable(f"a pass uses `{name}`, which may give another value in each run")
    for name in sorted(snapshot.borrowed):
        if name.startswith("os.") and name[3:] in REPLACED:
            raise Uncacheable(f"a pass holds `{name}` itself, whose calls cannot be observed")


def _held_by(memo: Any, code: UserCode) -> bytes:
    """A digest of what a `functools.cache` holds that no observed run has computed.

    Such contents, and those computed while variables had other values, are an input too.
    """
    from ..user_code.memos import entries_of, title_of
    from ..user_code.snapshot import Snapshot

    if why := _about_ir(memo, code):
        raise Uncacheable(why)
    pairs = entries_of(memo)
    now = (_filling(memo, code), code.snapshot().digest)
    if _MEMOS.get(memo, ())[:2] != now:
        snapshot = Snapshot([pairs], code.packages, False)
        if snapshot.opaque or snapshot.holds_ir:
            raise Uncacheable(f"the memo of `{title_of(memo)}` cannot be described")
        _MEMOS[memo] = (*now, snapshot.digest if pairs else b"")
    return _MEMOS[memo][2]


def _about_ir(memo: Any, code: UserCode) -> str:
    from ..user_code.memos import entries_of, title_of
    from ..user_code.snapshot import state_of
    from ..user_code.values import is_fixed

    state = state_of([pair for pair in entries_of(memo) if not is_fixed(pair)], code.packages)
    why = f"the memo of `{title_of(memo)}` keeps answers about the IR. An analysis can be cached"
    return why if state.holds_ir else ""


def watched_memos(code: UserCode) -> list[Any]:
    return [] if code.is_stock else code.watch.snapshot.memos


def left_in_memos(code: UserCode) -> str:
    """After a run, in words: what later passes may ask for, and a hit would not leave them."""
    return next(filter(None, [_about_ir(each, code) for each in watched_memos(code)]), "")


def _filling(memo: Any, code: UserCode) -> object:
    from ..user_code.memos import entries_of
    from ..user_code.snapshot import state_of
    from ..user_code.values import is_fixed

    answers = [answer for _, answer in entries_of(memo)]
    # The others are compared as they are, with their types, as 1 equals 1.0.
    editable = state_of([each for each in answers if not is_fixed(each)], code.packages)
    fixed = [(each, type(each)) for each in answers if is_fixed(each)]
    return memo.cache_info()[1:], fixed, editable.digest


def accept_memos(code: UserCode) -> None:
    """After a recorded run: what memos have gained in it follows from what was observed."""
    for memo in () if code.is_stock or code.writes else code.snapshot().memos:
        if memo in _MEMOS:
            _MEMOS[memo] = (_filling(memo, code), *_MEMOS[memo][1:])


@cache
def _libraries_of(module: str) -> list[str]:
    """The stamps of what the module of a stock pass imports."""
    source = _read(file_of(sys.modules[module]) or "")
    imported = {package_of(x) for x in needed_by(module, locate(module), source) if is_foreign(x)}
    return [stamp_of(name) for name in sorted(imported)]


@cache
def _our_digest() -> bytes:
    """A digest of our own sources, which change more often than the version number does.

    It also stands for the compiled modules, which are built from them.
    """
    digest = sha256(sys.version.encode())
    for folder in _FOLDERS:
        __import__(f"{OURS}.{folder}")
        for path in files_under(sys.modules[f"{OURS}.{folder}"].__path__[0], (".py", ".json")):
            digest.update(sha256(_read(path)).digest())
    return digest.digest()


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise Uncacheable(f"our code in '{path}' cannot be read: {error.strerror}") from None
