"""The numbers that MLIR's bytecode format gives a meaning to."""

from __future__ import annotations

from typing import Final

MAGIC: Final = b"ML\xefR"
PRODUCER: Final = "nestpass"
PADDING: Final = b"\xcb"

# The first version of the format that has each feature.
DIALECT_VERSIONS: Final = 1
REGION_SECTIONS: Final = 2
USE_ORDERS: Final = 3
OPTIONAL_ARGUMENT_LOCATIONS: Final = 4
NATIVE_PROPERTIES: Final = 5
NATIVE_SEGMENTS: Final = 6
NEWEST: Final = 6

# The kinds of sections.
STRINGS: Final = 0
DIALECTS: Final = 1
ENTRIES: Final = 2
ENTRY_SIZES: Final = 3
OPERATIONS: Final = 4
RESOURCES: Final = 5
RESOURCE_SIZES: Final = 6
DIALECT_VERSION: Final = 7
PROPERTIES: Final = 8
IS_ALIGNED: Final = 0x80

# The bits that say which parts an operation has.
HAS_ATTRIBUTES: Final = 1
HAS_RESULTS: Final = 2
HAS_OPERANDS: Final = 4
HAS_SUCCESSORS: Final = 8
HAS_REGIONS: Final = 16
HAS_USE_ORDERS: Final = 32
HAS_PROPERTIES: Final = 64

# The kinds of resources.
BLOB: Final = 0
BOOL: Final = 1
STRING: Final = 2
