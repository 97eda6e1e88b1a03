"""Source locations."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final, cast

from .base import Attribute, Speller, quote, require, require_all, unique

POSITION_READERS: Final[list[Callable[[str], None]]] = []
"""Each is called with `"line"` or `"filename"` when that is read from a location.

A cached result may move to another line or file only if its passes have not looked at those.
"""


def note_position_read(part: str) -> None:
    for reader in POSITION_READERS:
        reader(part)


class Location(Attribute):
    """Where an operation came from."""

    def __init__(self) -> None:
        super().__init__()
        # The first file position, and the first name, in it.
        self._file: FileLocation | None = None
        self._name: str | None = None

    def _adopt(self, parts: tuple[Location, ...]) -> None:
        require_all(parts, Location, "a part of a location")
        for each in parts:
            self._file = self._file or each._file
            self._name = each._name if self._name is None else self._name

    def _alias_name(self) -> str:
        return "#loc"

    def _spell(self, speller: Speller) -> str:
        text = self._spell_inside(speller)
        return text if speller.pretty_locations else f"loc({text})"

    def _spell_inside(self, speller: Speller) -> str:
        raise NotImplementedError

    def _at(self, place: int) -> Location:
        raise NotImplementedError

    def __str__(self) -> str:
        note_position_read("line")
        return super().__str__()

    def file_location(self) -> FileLocation | None:
        """The first file position inside this location, if there is one."""
        return self._file


class UnknownLocation(Location):
    """`loc(unknown)`."""

    @staticmethod
    def get() -> UnknownLocation:
        return cast(UnknownLocation, unique((UnknownLocation,)))

    def _spell_inside(self, speller: Speller) -> str:
        return "[unknown]" if speller.pretty_locations else "unknown"


class FileLocation(Location):
    """`loc("file":line:column)`, perhaps with the end of a range."""

    def __init__(self, file: str, line: int, column: int, end_line: int, end_column: int) -> None:
        super().__init__()
        require(file, str, "a file's name")
        self._file = self
        self._path = file
        self._line = line
        self.column = column
        self._end_line = end_line
        self.end_column = end_column

    @property
    def file(self) -> str:
        note_position_read("filename")
        return self._path

    @property
    def line(self) -> int:
        note_position_read("line")
        return self._line

    @property
    def end_line(self) -> int:
        note_position_read("line")
        return self._end_line

    @staticmethod
    def get(
        file: str, line: int, column: int, end_line: int = -1, end_column: int = -1
    ) -> FileLocation:
        end_line = line if end_line < 0 else end_line
        end_column = column if end_column < 0 else end_column
        return cast(FileLocation, unique((FileLocation, file, line, column, end_line, end_column)))

    def _at(self, place: int) -> Location:
        return FileLocation.get(self._path, place >> 32, place & 0xFFFFFFFF)

    def _spell_inside(self, speller: Speller) -> str:
        file = self._path.replace("\0", "\\00") if speller.pretty_locations else quote(self._path)
        text = f"{file}:{self._line}:{self.column}"
        if self._end_line != self._line:
            return f"{text} to {self._end_line}:{self.end_column}"
        return text if self.end_column == self.column else f"{text} to :{self.end_column}"


class NameLocation(Location):
    """`loc("name"(child))`."""

    def __init__(self, name: str, child: Location | None) -> None:
        super().__init__()
        require(name, str, "a location's name")
        self.name = self._name = name
        self.child = child
        self._adopt(() if child is None else (child,))

    @staticmethod
    def get(name: str, child: Location | None = None) -> NameLocation:
        return cast(NameLocation, unique((NameLocation, name, None if child is UNKNOWN else child)))

    def _spell_inside(self, speller: Speller) -> str:
        child = "" if self.child is None else f"({speller.spell_location(self.child)})"
        return quote(self.name) + child


class CallSiteLocation(Location):
    """`loc(callsite(callee at caller))`."""

    def __init__(self, callee: Location, caller: Location) -> None:
        super().__init__()
        self.callee = callee
        self.caller = caller
        self._adopt((callee, caller))

    @staticmethod
    def get(callee: Location, caller: Location) -> CallSiteLocation:
        return cast(CallSiteLocation, unique((CallSiteLocation, callee, caller)))

    def _spell_inside(self, speller: Speller) -> str:
        callee, caller = speller.spell_location(self.callee), speller.spell_location(self.caller)
        if not speller.pretty_locations:
            return f"callsite({callee} at {caller})"
        is_brief = isinstance(self.callee, NameLocation) and isinstance(self.caller, FileLocation)
        return f"{callee} at {caller}" if is_brief else f"{callee}\n at {caller}"


class FusedLocation(Location):
    """`loc(fused<metadata>[a, b])`."""

    def __init__(self, metadata: Attribute | None, locations: tuple[Location, ...]) -> None:
        super().__init__()
        self.metadata = metadata
        self.locations = locations
        self._adopt(locations + (metadata,) if isinstance(metadata, Location) else locations)

    @staticmethod
    def get(locations: Iterable[Location], metadata: Attribute | None = None) -> Location:
        """Fuse locations, dropping unknown and repeated ones; one that remains stands alone."""
        kept: dict[Location, None] = {}
        for each in locations:
            if isinstance(each, FusedLocation) and each.metadata is metadata:
                kept.update(dict.fromkeys(each.locations))
            elif each is not UNKNOWN:
                kept[each] = None
        parts = tuple(kept) or (UNKNOWN,)
        if len(parts) == 1 and metadata is None:
            return parts[0]
        return cast(Location, unique((FusedLocation, metadata, parts)))

    def _spell_inside(self, speller: Speller) -> str:
        metadata = "" if self.metadata is None else f"<{speller.spell(self.metadata)}>"
        parts = ", ".join([speller.spell_location(each) for each in self.locations])
        return f"{'' if speller.pretty_locations else 'fused'}{metadata}[{parts}]"


UNKNOWN: Final = UnknownLocation.get()


def located(base: Location, place: int) -> Location:
    """Expand the compact location that operations and block arguments store.

    Most locations are positions in the input that nobody asks for. They are kept as the file's
    location and `line << 32 | column`. A negative `place` is one of the input's `PlainAliases`,
    and 0 means `base` itself.
    """
    return base._at(place) if place else base
