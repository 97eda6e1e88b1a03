"""Recording what passes read outside the process, and what they do there, for the cache.

An audit hook sees files that are opened or listed, and new processes. It sees neither
`os.stat` nor `os.environ`, so those have stand-ins while anything records.
"""

from __future__ import annotations

import os
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache, wraps
from hashlib import sha256
from importlib.util import source_from_cache
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

from ...ir.attributes.locations import POSITION_READERS
from ...ir.core.guards import Reads, current_reads, watch_reads
from ..errors import NeedsCoordinator
from ..origins import OURS, SCRIPTS, is_foreign, is_ours
from .effects import ASKING, EVENTS, effect_of, is_importing
from .log_records import observe_records
from .memos import function_of, title_of
from .modules import loaded_libraries, locate, package_of, stamp_of

if TYPE_CHECKING:
    from .snapshot import Snapshot

FILE, VARIABLE, MODULES = "file", "variable", "modules"
KIND, STATUS, LISTING = "kind", "status", "listing"
DIRECTORY, ENVIRONMENT = "directory", "environment"

REPLACED = ("stat", "lstat", "access", "readlink", "getcwd")
"""The functions of `os` that have stand-ins."""

_OURS = tuple(os.path.join(x, "") for x in sys.modules[f"{OURS}.ir"].__path__)
_SYSTEM = ("/proc/", "/sys/", "/dev/")
# Those who ask for a file's status through these only learn what kind of file it is.
_KIND_TESTS = frozenset(
    "exists lexists isfile isdir islink is_file is_dir is_symlink realpath _joinrealpath".split()
)
_LOADER_METHODS = ("exec_module", "get_code", "get_data", "get_source", "load_module")
# Python's own modules that read a file once, and answer from memory after that.
_REMEMBERING = ("gettext", "linecache", "mimetypes")
_MOST_RETAINED = 500
_SETS_UP = "initialize"

_RETAINED: dict[CodeType | str, Reads] = {}
_MEMOIZED: set[CodeType | str] = set()
_IMPORTED_LATE: set[str] = set()  # the packages of the modules that passes have imported
_THREAD = threading.local()


def value_of(kind: str, name: str) -> str:
    """A digest of what an input holds now. One that is missing has a digest too."""
    outer = watch_reads(None)
    try:
        value = _READERS[kind](name)
    except (OSError, ValueError) as error:
        value = type(error).__name__
    finally:
        watch_reads(outer)
    return sha256(ascii(value).encode()).hexdigest()[:32]


def _content(path: str) -> object:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        return None
    if path.startswith(_SYSTEM):
        return _digest.__wrapped__(path)
    facts = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    # Two quick edits may get the same time, so only large files are taken to be as they were.
    return _digest(path, facts) if status.st_size > 1 << 16 else _digest.__wrapped__(path)


@lru_cache(256)
def _digest(path: str, *facts: object) -> bytes:
    from hashlib import file_digest

    with open(path, "rb") as file:
        return file_digest(file, sha256).digest()


def _status(path: str) -> object:
    status = os.stat(path)
    return _kind(path), status.st_size, status.st_mtime_ns


def _kind(path: str) -> object:
    target = os.readlink(path) if os.path.islink(path) else ""
    return target, os.path.exists(path) and os.stat(path).st_mode


_READERS: dict[str, Callable[[str], object]] = {
    FILE: _content,
    KIND: _kind,
    STATUS: _status,
    LISTING: lambda path: sorted([(each.name, each.is_dir()) for each in os.scandir(path)]),
    VARIABLE: lambda name: os.environ.get(name),
    ENVIRONMENT: lambda _: sorted(os.environ.items()),
    DIRECTORY: lambda _: os.getcwd(),
    MODULES: lambda names: [stamp_of(name) for name in names.split()],
}


def declare_input(kind: str, name: str) -> None:
    """Note that the result on this thread's anchor depends on an input."""
    reads = current_reads()
    if reads is not None:
        _note(reads, kind, name)


def _note(reads: Reads, kind: str, name: str) -> None:
    if (kind, name) in reads.inputs:
        return
    outer = watch_reads(None)
    try:
        if kind == FILE and os.path.exists(name) and not os.path.isfile(name):
            reads.refusal = f"a pass reads '{name}', which is not a regular file"
        else:
            reads.inputs[kind, name] = value_of(kind, name)
    finally:
        watch_reads(outer)


def _observe(kind: str, name: Any, caller: FrameType | None) -> None:
    """Note a read, also for later anchors if what made it may keep the answer for them."""
    reads = current_reads()
    if reads is None or isinstance(name, int) or caller is None:
        return
    name = os.fsdecode("." if name is None else name)
    if name.startswith(_OURS) or name == os.devnull:
        return
    if is_importing(caller):
        if kind != FILE or not _loads_by_hand(caller):
            return
        with suppress(ValueError):  # it is no compiled file, and so stands for itself
            name = source_from_cache(name)
    keeper, is_import = _keeper(caller)
    if keeper is None:
        _note(reads, kind, name)
    elif not (is_import and name.startswith(_SYSTEM)):
        kept = _RETAINED.setdefault(keeper, Reads(None))
        if getattr(keeper, "co_name", "") == _SETS_UP:
            # What it has read for earlier passes may be gone.
            kept.inputs = {read: x for read, x in kept.inputs.items() if value_of(*read) == x}
        kept.inputs.pop((kind, name), None)
        _note(kept, kind, name)
        if len(kept.inputs) > _MOST_RETAINED:
            kept.inputs.clear()
            kept.refusal = "a pass reads too many files through a library or a memo"


def _loads_by_hand(frame: FrameType) -> bool:
    """Whether a loader was called for a file that will be no module of `sys.modules`."""
    while frame.f_back is not None and is_importing(frame.f_back):
        frame = frame.f_back
    return frame.f_code.co_name in _LOADER_METHODS


def _keeper(frame: FrameType | None) -> tuple[CodeType | str | None, bool]:
    """The user's function or module under which a memo, a library or an import is at work."""
    may_keep = is_import = False
    owner: CodeType | str | None = None
    while frame is not None and frame is not getattr(_THREAD, "base", None):
        module, code = frame.f_globals.get("__name__"), frame.f_code
        is_top = code.co_name == "<module>"
        is_import |= is_top
        may_keep |= module in _REMEMBERING
        if is_foreign(module):
            is_library = locate(package_of(module)).is_library
            may_keep |= is_top or is_library or code in _MEMOIZED or code.co_name == _SETS_UP
            owner = str(module) if is_top else code
            if may_keep and not is_library and not is_import:
                break
        frame = frame.f_back
    return owner if may_keep else None, is_import


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (reads := current_reads()) is None:
        return
    caller, effect = sys._getframe().f_back, effect_of(event, arguments)
    if event == "ctypes.dlopen":
        if arguments[0] and os.sep in str(arguments[0]):
            _observe(STATUS, arguments[0], caller)
    elif not effect:
        _observe(FILE if event == "open" else LISTING, arguments[0], caller)
    if not effect or caller is None or is_importing(caller):
        return
    keeper, is_import = _keeper(caller)
    if is_import:
        return
    reads.refusal = f"a pass {effect}"
    if keeper is not None and keeper in _MEMOIZED and effect in ASKING:
        kept = _RETAINED.setdefault(keeper, Reads(None))
        kept.refusal = f"a pass {effect}, and may keep its answer for other anchors"


_EVENTS = frozenset([*EVENTS, "os.listdir", "os.scandir", "ctypes.dlopen"])


class _SearchObserver:
    """A finder that finds nothing, and notes the modules that may be installed or removed later."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        reads, caller = current_reads(), sys._getframe(1)
        if reads is None or not is_foreign(name) or _keeper(caller)[1]:
            return
        if _is_only_looked_for(caller) or _is_missing(package_of(name)):
            _IMPORTED_LATE.add(package_of(name))
            reads.inputs[MODULES, package_of(name)] = ""


def _is_only_looked_for(frame: FrameType) -> bool:
    """Whether the user's code calls `importlib.util.find_spec`. An import counts by itself."""
    while frame.f_back is not None and is_importing(frame):
        frame = frame.f_back
    asker = (frame.f_back or frame).f_globals.get("__name__")
    return frame.f_code.co_name == "find_spec" and not is_ours(asker)


def _is_missing(package: str) -> bool:
    outer = watch_reads(None)
    try:
        return not locate(package).extent
    finally:
        watch_reads(outer)


def _stand_in(name: str) -> Callable[..., Any]:
    function = getattr(os, name)

    @wraps(function)
    def observed(*arguments: Any, **options: Any) -> Any:
        if current_reads() is not None:
            caller = sys._getframe(1)
            callers = {caller.f_code.co_name, (caller.f_back or caller).f_code.co_name}
            kind = STATUS if "stat" in name and _KIND_TESTS.isdisjoint(callers) else KIND
            path = next(iter(arguments), options.get("path", ""))
            _observe(DIRECTORY if name == "getcwd" else kind, path, caller)
        return function(*arguments, **options)

    # `shutil` looks its functions up in these.
    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if function in able:
            able.add(observed)
    return observed


_ENVIRON: Any = type(os.environ)


class _ObservedEnviron(_ENVIRON):  # type: ignore[misc]
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, (str, bytes)):
            _refuse_unless_sent(os.fsdecode(key))
            _observe(VARIABLE, key, sys._getframe(1))
        return super().__getitem__(key)

    def __iter__(self) -> Any:
        _refuse_unless_sent("")
        _observe(ENVIRONMENT, "", sys._getframe(1))
        return super().__iter__()

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        self._forget(key)

    def __delitem__(self, key: Any) -> None:
        super().__delitem__(key)
        self._forget(key)

    def _forget(self, key: Any) -> None:
        """Some libraries give a variable its default on import, as they will in any process."""
        for kept in list(_RETAINED.values()) if current_reads() is not None else ():
            for read in [(VARIABLE, os.fsdecode(key)), (ENVIRONMENT, "")]:
                if read in kept.inputs:
                    kept.inputs[read] = value_of(*read)


def _refuse_unless_sent(name: str) -> None:
    sent: set[str] | None = getattr(_THREAD, "sent", None)
    frame = sys._getframe(2) if sent is not None and name not in sent else None
    while frame is not None and frame.f_globals.get("__name__") in ("os", "collections.abc"):
        frame = frame.f_back
    module = None if frame is None else frame.f_globals.get("__name__")
    if not is_ours(module) and is_foreign(module) and not locate(package_of(module)).is_library:
        raise NeedsCoordinator(f"a pass reads {name or 'the environment'}, which was not sent")


def _note_position(part: str) -> None:
    reads = current_reads()
    if reads is not None:
        reads.inputs[part, ""] = ""


class _StandIns:
    """In place while any thread is inside a `with`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._functions = {name: (getattr(os, name), _stand_in(name)) for name in REPLACED}
        self._environs = [os.environ, getattr(os, "environb", os.environ)]
        self.has_hook = False

    def __enter__(self) -> None:
        with self._lock:
            self._holders += 1
            if self._holders == 1:
                self._put(True)

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._put(False)

    def _put(self, is_on: bool) -> None:
        for name, pair in self._functions.items():
            if getattr(os, name) is pair[not is_on]:
                setattr(os, name, pair[is_on])
        for environ in self._environs:
            environ.__class__ = _ObservedEnviron if is_on else _ENVIRON


_STAND_INS = _StandIns()


@contextmanager
def recording(reads: Reads, depth: int = 2) -> Iterator[None]:
    """Meanwhile, what this thread reads and does is noted in `reads`.

    The frame that is `depth` above this one, and those above it, are not part of that work.
    """
    if not _STAND_INS.has_hook:  # it cannot be removed, so a run without a cache never gets it
        _STAND_INS.has_hook = True
        sys.addaudithook(_audit)
        sys.meta_path.insert(0, _SearchObserver())
        POSITION_READERS.append(_note_position)
    observe_records()
    outer, base = watch_reads(reads), getattr(_THREAD, "base", None)
    _THREAD.base = sys._getframe(depth)
    try:
        with _STAND_INS:
            yield
    finally:
        _THREAD.base = base
        watch_reads(outer)


def recording_setup() -> AbstractContextManager[None]:
    """For imports and `initialize`. What they read counts for each later task of their code."""
    return recording(Reads(None))


class Recorder:
    """Records the tasks of some code, of which `snapshot` has all that `plugins` do not.

    `scratch` is the code of the passes that claim that. It may keep what it reads, as a memo does.
    """

    def __init__(self, snapshot: Snapshot, plugins: set[str], scratch: set[CodeType]) -> None:
        modules = {*snapshot.modules, *plugins, *[x.__module__ for x in snapshot.definitions]}
        self._keepers = {*snapshot.codes, *modules, *map(_keeper_for, snapshot.memos)}
        self._uses_libraries = any(map(is_foreign, snapshot.packages))
        self._modules = set(sys.modules)
        self._libraries: str | None = None
        _MEMOIZED.update(map(_keeper_for, snapshot.memos), scratch)

    @contextmanager
    def task(self, reads: Reads) -> Iterator[None]:
        with recording(reads, 4):
            yield
        self.complete(reads)

    def complete(self, reads: Reads) -> None:
        """Add the libraries, and what the code has read earlier in this process and may keep."""
        for keeper, kept in list(_RETAINED.items()):
            if keeper in self._keepers:
                reads.inputs = kept.inputs | reads.inputs
                reads.refusal = reads.refusal or kept.refusal
        if self._libraries is None or len(sys.modules) != len(self._modules):
            known, self._modules = self._modules, set(sys.modules)
            _IMPORTED_LATE.update([package_of(x) for x in self._modules - known if is_foreign(x)])
            _IMPORTED_LATE.difference_update(SCRIPTS)  # `multiprocessing` gives one a second name
            loaded = loaded_libraries() if self._uses_libraries else []
            self._libraries = " ".join(sorted({*loaded, *_IMPORTED_LATE}))
        if self._libraries:
            reads.inputs[MODULES, self._libraries] = ""


def retain(memo: Any, inputs: dict[tuple[str, str], str], refusal: str) -> None:
    """Count what a worker has read for each later task that can get its answers from a memo."""
    kept = _RETAINED.setdefault(_keeper_for(memo), Reads(None))
    kept.inputs |= inputs
    kept.refusal = kept.refusal or refusal


def _keeper_for(memo: Any) -> CodeType | str:
    code: CodeType | None = getattr(function_of(memo), "__code__", None)
    return code or title_of(memo)


@contextmanager
def having_only(variables: set[str]) -> Iterator[None]:
    """In a worker that was sent just these variables, give the tasks back if they need another."""
    _THREAD.sent = variables
    try:
        with _STAND_INS:
            yield
    finally:
        _THREAD.sent = None
