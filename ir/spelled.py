"""Text that names resources but has no place for their data, such as that of one attribute."""

from __future__ import annotations

from .blobs import Blob


class _Spelled(str):
    """It brings the data along, so that parsing it again gives the same attributes."""

    resources: dict[str, tuple[Blob, int]]


def with_resources(text: str, resources: dict[str, tuple[Blob, int]]) -> str:
    if not resources:
        return text
    spelled = _Spelled(text)
    spelled.resources = resources
    return spelled


def resources_with(text: object) -> dict[str, tuple[Blob, int]]:
    return text.resources if isinstance(text, _Spelled) else {}
