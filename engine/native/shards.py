"""The text of a shard: some operations of a module, and all that they need to be read.

Each part stays on the line where the module has it, so the tool's locations need no mapping.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from hashlib import sha256
from typing import NamedTuple

from .cutting import RESOURCE_USE, STRING, Layout, Part, Unshardable, resource_section, symbols_in
from .process import encode

FUNCTIONS = ("func.func", "llvm.func")
WRAPPER_PREFIX = "_mlir_ciface_"  # of the function that `llvm.emit_c_interface` adds after its own
# Lists a shard's `distinct` attributes, which tells what numbers the tool has given them.
ROLL = "nestpass.distinct"

_ALIAS_USE = re.compile(r"[#!][\w$.-]+")
_UP_TO_NAME = re.compile(rf'((?:[^"#!%/]++|{STRING}|//.*|/)*+)(%\w[\w$.-]*+|[#!][\w$.-]*+|["%]|\Z)')
_DISTINCT = re.compile(r"distinct\s*\[\s*(\d+)\s*\]\s*<\s*(>?)")
_AFTER_BODY = re.compile(r"\s*(?:loc\(.*\))?\s*(?://.*)?")
_LINKAGE = (
    "private|internal|available_externally|linkonce|weak|common|appending|linkonce_odr|weak_odr"
)


class Shard(NamedTuple):
    text: str
    parts: dict[int, Part]  # by their place in the module, in its order
    distinct: list[str]  # the numbers on the roll


def declaration_of(item: Part) -> Part:
    """A function without its body. Anything else is shown in full, as a fold may read it."""
    if item.op not in FUNCTIONS or item.body is None:
        return item
    head, tail = item.text[: item.body[0]], item.text[item.body[1] :]
    if not item.is_generic:
        if not _AFTER_BODY.fullmatch(tail):
            return item  # those braces were an argument's attributes
        if item.op == "func.func":
            head = re.sub(r"func\.func\s+(?:public\s+)?@", "func.func private @", head, count=1)
        else:
            head = re.sub(rf"llvm\.func\s+(?:{_LINKAGE})\b", "llvm.func", head, count=1)
        text = head + tail
    else:
        text = head + "{}" + tail
        if item.op == "llvm.func":
            text = re.sub(rf"#llvm\.linkage<(?:{_LINKAGE})>", "#llvm.linkage<external>", text)
        elif "sym_visibility" in text:
            text = text.replace('sym_visibility = "public"', 'sym_visibility = "private"')
        else:
            text = text.replace("sym_name", 'sym_visibility = "private", sym_name', 1)
    return Part(text, item.line, item.op, item.name)


class Sharder:
    """Makes the shards of one module, and says what each operation is shown in any of them."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._declarations: dict[int, Part] = {}
        self._uses: dict[Part, tuple[list[int], list[Part]]] = {}
        self._digests: dict[Part, tuple[bytes, list[str]]] = {}
        self._unused: list[Part] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Sharder, (self.layout,)

    def _declaration(self, index: int) -> Part:
        if index not in self._declarations:
            self._declarations.setdefault(index, declaration_of(self.layout.items[index]))
        return self._declarations[index]

    def _used_by(self, part: Part) -> tuple[list[int], list[Part]]:
        """The operations and the aliases that a part names."""
        if part not in self._uses:
            symbols, aliases = self.layout.symbols, self.layout.aliases
            names = symbols_in(part.text) + [WRAPPER_PREFIX + part.name]
            found = dict.fromkeys(_ALIAS_USE.findall(part.text)) if aliases else {}
            self._uses[part] = (
                [symbols[x] for x in names if x in symbols and x != part.name],
                [aliases[x] for x in found if x in aliases and x != part.name],
            )
        return self._uses[part]

    def _unused_aliases(self) -> list[Part]:
        """They go with the first operation, so that the tool still finds an error in them."""
        if self._unused is None:
            layout = self.layout
            parts = [*layout.frame, *layout.items, *layout.aliases.values()]
            used = {x for part in parts if layout.aliases for x in self._used_by(part)[1]}
            self._unused = [x for x in layout.aliases.values() if x not in used]
        return self._unused

    def _gather(
        self, own: Collection[int], beside: Iterable[int], has_bodies: bool
    ) -> tuple[dict[int, Part], dict[Part, None]]:
        items = self.layout.items
        shown = items.__getitem__ if has_bodies else self._declaration
        parts = {x: shown(x) for x in beside} | {x: items[x] for x in own}
        aliases = dict.fromkeys(self._unused_aliases() if 0 in own else ())
        pending = [*self.layout.frame, *parts.values(), *aliases]
        while pending:
            indexes, named = self._used_by(pending.pop())
            for index in indexes:
                if index not in parts:
                    parts[index] = shown(index)
                    pending.append(parts[index])
            for alias in named:
                if alias not in aliases:
                    aliases[alias] = None
                    pending.append(alias)
        return parts, aliases

    def shard(
        self, own: Collection[int], beside: Iterable[int] = (), has_bodies: bool = False
    ) -> Shard:
        """Functions that are not its `own` are declarations, unless it `has_bodies` for all."""
        layout = self.layout
        parts, aliases = self._gather(own, beside, has_bodies)
        (first, *others) = parts
        if not layout.frame and not others and parts[first].op == "builtin.module":
            # Alone, it would be taken for the outermost module.
            parts, aliases = self._gather(own, [first - 1 if first else 1], has_bodies)
        ordered = sorted([*layout.frame, *parts.values(), *aliases], key=lambda part: part.line)
        pieces, line = [], 1
        for part in ordered:
            pieces += ["\n" * (part.line - line), part.text]
            line = part.line + part.text.count("\n")
        distinct = dict(x for part in ordered for x in _distinct_in(part.text))
        if not all(distinct.values()):
            raise Unshardable("a `distinct` attribute holds another attribute")
        if distinct:
            listed = ", ".join([f"distinct[{number}]<>" for number in distinct])
            roll = f'\n"builtin.module"() ({{^bb0:}}) {{{ROLL} = [{listed}]}} : () -> ()\n'
            pieces.insert(2 * ordered.index(layout.frame[1]) if layout.frame else len(pieces), roll)
        pieces += ["\n", resource_section(self._resources(ordered))]
        return Shard("".join(pieces), dict(sorted(parts.items())), list(distinct))

    def _resources(self, parts: Iterable[Part]) -> list[str]:
        known = self.layout.resources
        names = [x.strip('"') for part in parts if known for x in RESOURCE_USE.findall(part.text)]
        return [known[name] for name in dict.fromkeys(names) if name in known]

    def digest(self, index: int, ignored: re.Pattern[str] | None) -> bytes:
        """Of all that a shard shows one operation, but for what is always `ignored`."""
        parts, aliases = self._gather([index], (), False)
        shown = [*self.layout.frame, *parts.values(), *aliases]
        total = sha256(b"%d" % len(self.layout.frame))
        places = {alias.name: place for place, alias in enumerate(aliases)}
        for part in shown:
            digest, named = self._digests.get(part) or self._digest_of(part, ignored)
            total.update(digest + str([places[name] for name in named]).encode())
        # An alias must be defined before it is used, and only some may follow the module.
        own = parts[index].line
        total.update(bytes([part.line < own for part in aliases]))
        return total.digest()

    def _digest_of(self, part: Part, ignored: re.Pattern[str] | None) -> tuple[bytes, list[str]]:
        """With the aliases that it names. A printer numbers those, and in generic form values too,
        across the module, so their names must not count."""
        text, aliases, names = part.text, self.layout.aliases, list[str]()
        text = text if ignored is None else ignored.sub("", text)
        if part.is_generic or part.name in aliases or self._used_by(part)[1]:
            pairs = _UP_TO_NAME.findall(text)
            words = dict.fromkeys([word for _, word in pairs])
            names = [word for word in words if word in aliases]
            values = [word for word in words if word.startswith("%")]
            numbers = {word: f"{word[0]}\0{n}\0" for n, word in enumerate(names + values)}
            text = "".join([before + numbers.get(word, word) for before, word in pairs])
        digest = sha256(encode("\0".join([text, *self._resources([part])]))).digest()
        return self._digests.setdefault(part, (digest, names))


def _distinct_in(text: str) -> list[tuple[str, str]]:
    return _DISTINCT.findall(text) if "distinct" in text else []
