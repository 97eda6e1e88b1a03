"""Passes, as their authors declare them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from ...ir import Context, Dialect, Interface, Operation, Trait
from ..errors import suggest
from .options import Option

if TYPE_CHECKING:
    from ...ir.core.signature import OpKind
    from ..runner.state import PassState

T = TypeVar("T")

PassFunction = Callable[[Operation, "PassState"], None]

_DEFERS_ITS_BODY = 0x20 | 0x80 | 0x200  # flags of code, as in `inspect`, which is slow to import

# All that `Pass` will ever define, so that no option can be broken by a later release.
_RESERVED = (
    "name",
    "display_name",
    "anchor",
    "dependent_dialects",
    "can_schedule_on",
    "initialize",
    "run",
)


class OpInfo:
    """What is known of a kind of operation, without an instance of it."""

    def __init__(self, kind: OpKind) -> None:
        self.name = kind.name
        self._traits = () if kind.definition is None else kind.definition.traits

    def has_trait(self, trait: Trait) -> bool:
        return trait in self._traits

    def interface(self, kind: type[T]) -> T | None:
        return next((each for each in self._traits if isinstance(each, kind)), None)


class Pass:
    """A transformation or check of one operation. Annotated class attributes are its options.

    Each worker has a copy of its own, which it initializes for itself.
    """

    name: ClassVar[str] = ""
    """Its name in pipeline text; by default the class's name in lower case, with dashes."""
    display_name: ClassVar[str] = ""
    """Its name in dumps and reports; by default the class's name."""
    anchor: ClassVar[str | Trait | type[Interface] | None] = None
    """The operation name, trait or interface that it runs on; `None` for anything."""
    dependent_dialects: ClassVar[Sequence[Dialect]] = ()
    """Dialects whose operations it makes. They are registered before any pass runs."""

    _options: ClassVar[dict[str, Option]] = {}

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        _refuse_generator(cls.run)
        cls._options = _declared_options(cls)
        if "display_name" not in vars(cls):
            cls.display_name = cls.__name__
        if "name" not in vars(cls):
            dashed = "".join("-" + x.lower() if x.isupper() else x for x in cls.__name__)
            cls.name = dashed.strip("-_")

    def __init__(self, **options: Any) -> None:
        for field in options.keys() - self._options.keys():
            raise TypeError(f"'{self.name}' has no option '{field}'{suggest(field, self._options)}")
        for field, each in self._options.items():
            if field in options or each.is_list:
                setattr(self, field, each.check(options.get(field, getattr(self, field))))

    def can_schedule_on(self, info: OpInfo) -> bool:
        """Whether this can run on operations of a kind. By default, `anchor` decides."""
        anchor = self.anchor
        if isinstance(anchor, Trait):
            return info.has_trait(anchor)
        if isinstance(anchor, type):
            return info.interface(anchor) is not None
        return anchor is None or anchor == info.name

    def initialize(self, context: Context) -> None:
        """Build what `run` needs for every anchor. It runs once for each copy of the pass."""

    def run(self, op: Operation, state: PassState) -> None:
        raise NotImplementedError(f"{type(self).__name__} does not define run(self, op, state)")

    def __getstate__(self) -> dict[str, Any]:
        """The state without what `initialize` made. An option set since then stays."""
        state = dict(vars(self))
        made, replaced = state.pop("_initialized", ({}, {}))
        for name, value in made.items():
            if name in state and (state[name] is value or name not in self._options):
                del state[name]
                state.update({name: replaced[name]} if name in replaced else {})
        return state

    def _text(self, as_mlir: bool = False) -> str:
        options = sorted(self._options.values(), key=lambda each: each.name)
        written = [each.write(getattr(self, each.field), as_mlir) for each in options]
        name: str = vars(self).get("_prefix", "") + self.name
        return f"{name}{{{' '.join(written)}}}" if written else name

    def __str__(self) -> str:
        return self._text()

    def __repr__(self) -> str:
        return f"<Pass {self}>"


def initialize_pass(instance: Pass, context: Context) -> None:
    """Call `initialize`, and note what it makes, so that copies of the pass can leave that out."""
    before = instance.__getstate__()
    held = {name: x.copy() for name, x in before.items() if type(x) in (list, dict, set)}
    try:
        instance.initialize(context)
    finally:
        before |= {name: x for name, x in held.items() if len(x) != len(before[name])}
        now = {name: x for name, x in vars(instance).items() if name != "_initialized"}
        made = {name: x for name, x in now.items() if before.get(name, instance) is not x}
        vars(instance)["_initialized"] = (made, {x: before[x] for x in made if x in before})


def initial_state_of(instance: Pass) -> dict[str, Any]:
    """Its fields, without what `initialize` has made of them."""
    return Pass.__getstate__(instance)


def uninitialize(instance: Pass) -> None:
    """Remove what `initialize` has built, so that the pass equals a fresh copy."""
    state = instance.__getstate__()
    vars(instance).clear()
    getattr(instance, "__setstate__", vars(instance).update)(state)


def options_of(instance: Pass) -> dict[str, Any]:
    """The value of each option, by field."""
    return {field: getattr(instance, field) for field in instance._options}


def _refuse_generator(function: Any) -> None:
    """Calling a generator or a coroutine runs none of its body, so the pass would do nothing."""
    code = getattr(function, "__code__", None)
    if code is not None and code.co_flags & _DEFERS_ITS_BODY:
        raise TypeError(f"{function.__qualname__} cannot be a pass: it has `yield` or is `async`")


def _declared_options(cls: type[Pass]) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for base in reversed(cls.__mro__[1:]):
        options.update(getattr(base, "_options", {}))
    for field in options.keys() & vars(cls).keys() - cls.__annotations__.keys():
        inherited = options[field]
        options[field] = Option(field, inherited.annotation, vars(cls)[field])
    for field, annotation in cls.__annotations__.items():
        if field.startswith("_") or "ClassVar" in str(annotation):
            continue
        if field in _RESERVED:
            raise TypeError(
                f"{cls.__name__} cannot have an option '{field}': `Pass` uses that name. "
                "To set the attribute, leave out the annotation"
            )
        try:
            resolved = resolve_annotation(annotation, cls.__module__, dict(vars(cls)))
            options[field] = Option(field, resolved, vars(cls).get(field))
        except (TypeError, NameError) as error:
            if field in vars(cls):  # without a value, it only tells a type checker about state
                raise TypeError(f"in {cls.__name__}: {error}") from None
    for field, each in options.items():
        setattr(cls, field, each.default)
    return options


def resolve_annotation(annotation: Any, module: str, names: dict[str, Any]) -> Any:
    if not isinstance(annotation, str):
        return annotation
    types = {name: value for name, value in names.items() if isinstance(value, type)}
    return eval(annotation, vars(sys.modules.get(module, sys)), types)


class FunctionPass(Pass):
    """A plain function `(op, state)` as a pass."""

    def __init__(
        self,
        function: PassFunction,
        name: str = "",
        anchor: str | Trait | type[Interface] | None = None,
    ) -> None:
        _refuse_generator(function)
        self._function = function
        title = getattr(function, "__name__", type(function).__name__)
        name = name or title.replace("_", "-").strip("-<>")
        vars(self).update(name=name, display_name=title, anchor=anchor)

    def run(self, op: Operation, state: PassState) -> None:
        self._function(op, state)
