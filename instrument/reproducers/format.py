"""MLIR's reproducer format: IR, then an `mlir_reproducer` entry in its external resources."""

from __future__ import annotations

from typing import NamedTuple

from ...ir import Operation, PrintOptions
from ...ir.attributes.base import quote
from ...ir.core import set_source, source_of
from ...ir.text.scanner import Scanner
from ...ir.text.source import Source

_SECTION, _PROVIDER = "external_resources", "mlir_reproducer"


class ReproducerSettings(NamedTuple):
    """What a reproducer says of its run. `None` is for what it leaves out."""

    pipeline: str | None = None
    disable_threading: bool | None = None
    verify_each: bool | None = None


def take_reproducer_settings(op: Operation) -> ReproducerSettings:
    """Remove the settings from the file that `op` was parsed from, and return them.

    Raises `ValueError` for an unknown key or a value of the wrong kind.
    """
    source = source_of(op)
    metadata = {} if source is None else source.metadata
    entries = metadata.get(_SECTION, {}).pop(_PROVIDER, {})
    flags: dict[str, bool] = {}
    pipeline = None
    for key, value in entries.items():
        if key not in ReproducerSettings._fields:
            raise ValueError(f"unknown '{_PROVIDER}' resource key '{key}'")
        if key == "pipeline":
            if not value.startswith('"'):
                raise ValueError(f"expected string value for key '{key}'")
            pipeline = Scanner(op.context, Source(value, "", 1, True)).string()
        elif value in ("true", "false"):
            flags[key] = value == "true"
        else:
            raise ValueError(f"expected 'true' or 'false' value for key '{key}'")
    return ReproducerSettings(pipeline, **flags)


def reproducer_text(
    copy: Operation, source: Source | None, settings: ReproducerSettings, options: PrintOptions
) -> str:
    """The file for a detached copy of IR. It keeps the other resources of `source`."""
    entries = _entries(settings)
    metadata = {} if source is None else source.metadata
    source = Source("", "", 1, True)
    set_source(copy, source)
    source.metadata = metadata | {_SECTION: metadata.get(_SECTION, {}) | {_PROVIDER: entries}}
    # Other options leave things out, or print what cannot be read back.
    return copy.to_text(PrintOptions(generic=options.generic, debug_info=options.debug_info))


def with_settings(text: str, settings: ReproducerSettings) -> str:
    """The file for IR that is text already."""
    rows = ",\n".join([f"      {key}: {value}" for key, value in _entries(settings).items()])
    block = f"{{-#\n  {_SECTION}: {{\n    {_PROVIDER}: {{\n{rows}\n    }}\n  }}\n#-}}\n"
    return f"{text.rstrip()}\n\n{block}"


def _entries(settings: ReproducerSettings) -> dict[str, str]:
    return {
        key: quote(value) if isinstance(value, str) else str(value).lower()
        for key, value in settings._asdict().items()
    }
