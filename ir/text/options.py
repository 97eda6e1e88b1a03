"""How IR is printed."""

# Annotations are evaluated here: a `NamedTuple` would compile postponed ones, slowing start-up.

from typing import NamedTuple


class PrintOptions(NamedTuple):
    """The choices behind `mlir-opt`'s `--mlir-print-*` flags. Pass them by keyword."""

    generic: bool = False
    """Print every operation in generic form."""
    debug_info: bool = False
    """Print locations."""
    local_scope: bool = False
    """Print attributes in place instead of through aliases."""
    skip_regions: bool = False
    unique_ids: bool = False
    """Number values across the whole text, as generic form always does."""
    assume_verified: bool = False
    """Skip the check that falls back to generic form for invalid IR."""
    hex_above: int = 100
    """Print dense attributes with more elements than this as hex; -1 never does."""
    elide_above: int = -1
    """Leave out dense attributes with more elements than this; -1 never does."""
    elide_resources_above: int = -1
    """Leave out resources whose text is longer than this; -1 never does."""
    pretty_debug_info: bool = False
    """With `debug_info`, print locations in a short form that cannot be parsed."""
    value_users: bool = False
    """Say in comments which operations use each value."""
    name_locations: bool = False
    """Name each value after the first name in its location."""
    generic_hlo: bool | None = None
    """Print `stablehlo`, `chlo` and `sdy` in generic form; by default, if the input did so."""
    bit_layout: str = ""
    """Large `i1` constants as "packed" hex, hex "bytes" or a "list"; else as the input suits."""
    bytecode_version: int | None = None
    """Have a pass manager's `compile` write this version of bytecode, from 0 to 6, and not text."""
