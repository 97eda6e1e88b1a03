"""The `nestpass-opt` command."""

from .command import main

__all__ = ["main"]
