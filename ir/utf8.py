"""Between bytes and text. MLIR allows any byte in a string, so both ways are lossless."""


def decode(data: bytes | memoryview) -> str:
    """A byte that is not part of valid UTF-8 becomes a lone surrogate."""
    return str(data, "utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    """Undo `decode`."""
    return text.encode("utf-8", "surrogateescape")
