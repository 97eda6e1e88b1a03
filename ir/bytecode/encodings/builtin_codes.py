"""The codes that begin the entries of builtin attributes and types."""

from __future__ import annotations

from typing import Final

# Attributes.
ARRAY: Final = 0
DICTIONARY: Final = 1
STRING: Final = 2
TYPED_STRING: Final = 3
FLAT_SYMBOL: Final = 4
SYMBOL: Final = 5
TYPE: Final = 6
UNIT: Final = 7
INTEGER: Final = 8
FLOAT: Final = 9
CALL_SITE: Final = 10
POSITION: Final = 11
FUSED: Final = 12
FUSED_WITH_METADATA: Final = 13
NAME_LOCATION: Final = 14
UNKNOWN_LOCATION: Final = 15
DENSE_RESOURCE: Final = 16
DENSE_ARRAY: Final = 17
DENSE: Final = 18
DENSE_STRINGS: Final = 19
SPARSE: Final = 20
DISTINCT: Final = 21
RANGE: Final = 22
# MLIR 22 cannot read these three, so we write their text.
AFFINE_MAP: Final = 23
INTEGER_SET: Final = 24
STRIDED: Final = 25

# Types.
INTEGER_TYPE: Final = 0
INDEX: Final = 1
FUNCTION: Final = 2
COMPLEX: Final = 9
MEMREF: Final = 10
MEMREF_IN_SPACE: Final = 11
NONE: Final = 12
TENSOR: Final = 13
TENSOR_WITH_ENCODING: Final = 14
TUPLE: Final = 15
UNRANKED_MEMREF: Final = 16
UNRANKED_MEMREF_IN_SPACE: Final = 17
UNRANKED_TENSOR: Final = 18
VECTOR: Final = 19
SCALABLE_VECTOR: Final = 20

WIDE_FLOATS: Final = {"bf16": 3, "f16": 4, "f32": 5, "f64": 6, "f80": 7, "f128": 8}
# MLIR 22 cannot read the codes of these either.
_NARROW_FLOATS: Final = """
    tf32 f8E5M2 f8E4M3 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 f4E2M1FN f6E2M3FN
    f6E3M2FN f8E8M0FNU
""".split()
FLOAT_TYPES: Final = {code: name for name, code in WIDE_FLOATS.items()} | dict(
    enumerate(_NARROW_FLOATS, 21)
)
