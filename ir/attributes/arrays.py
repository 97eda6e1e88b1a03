"""How element types and their bytes correspond to NumPy's. NumPy itself is not imported."""

from __future__ import annotations

from typing import Any, Final

from .base import Type
from .types import INDEX, ComplexType, FloatType, IntegerType

_F32: Final = FloatType.get("f32")
_WIDTHS: Final = (8, 16, 32, 64)
_TYPES: Final[dict[str, Type]] = {
    "bool": IntegerType.get(1),
    "float16": FloatType.get("f16"),
    "float32": _F32,
    "float64": FloatType.get("f64"),
    "complex64": ComplexType.get(_F32),
    "complex128": ComplexType.get(FloatType.get("f64")),
}


# The types of the package `ml_dtypes`. Each takes whole bytes, with the bits at the low end.
_ML_FLOATS: Final = {
    "bfloat16": "bf16",
    "float8_e3m4": "f8E3M4",
    "float8_e4m3": "f8E4M3",
    "float8_e4m3b11fnuz": "f8E4M3B11FNUZ",
    "float8_e4m3fn": "f8E4M3FN",
    "float8_e4m3fnuz": "f8E4M3FNUZ",
    "float8_e5m2": "f8E5M2",
    "float8_e5m2fnuz": "f8E5M2FNUZ",
    "float8_e8m0fnu": "f8E8M0FNU",
    "float6_e2m3fn": "f6E2M3FN",
    "float6_e3m2fn": "f6E3M2FN",
    "float4_e2m1fn": "f4E2M1FN",
}


def dtype_name(type: Type, widen: bool = False) -> str:
    """The dtype that stores `type` as we do, or with `widen` one that holds all its values.

    It is empty if there is none.
    """
    if type is INDEX:
        return "int64"
    if isinstance(type, IntegerType) and type.width != 1:
        for width in _WIDTHS:
            if width == type.width or (widen and width > type.width):
                return f"uint{width}" if type.signedness == "u" else f"int{width}"
    if widen and isinstance(type, FloatType) and type.width < 32:
        return "float32"
    if isinstance(type, IntegerType) and type.width == 1:
        return "bool"
    return next((name for name, each in _TYPES.items() if each is type), "")


def element_type_for(name: str) -> Type:
    """The element type for a dtype. Signed integers become signless, as MLIR's dialects want."""
    if name in _ML_FLOATS:
        return FloatType.get(_ML_FLOATS[name])
    for width in (2, 4, *_WIDTHS):
        if name in (f"int{width}", f"uint{width}"):
            return IntegerType.get(width, "u" if name[0] == "u" else "")
    if name not in _TYPES:
        raise ValueError(f"NumPy's '{name}' stands for no element type; give the type to make")
    return _TYPES[name]


def is_stored_alike(name: str, type: Type) -> bool:
    """Whether an array of this dtype has the very bytes of elements of `type`."""
    if isinstance(type, FloatType) and type.width % 8 == 0 and name in _ML_FLOATS:
        return element_type_for(name) is type
    return dtype_name(type) == name


def own_bytes(array: Any) -> bytes:
    """The little-endian, row-major bytes of an array: those that it views, if it views just so."""
    array = array.astype(array.dtype.newbyteorder("<"), copy=False)
    owner = array
    # An unpickled array has `bytes` as its base, and writes to them all the same.
    while hasattr(owner, "flags") and not owner.flags.writeable:
        owner = owner.base
    if isinstance(owner, bytes) and array.flags.c_contiguous and len(owner) == array.nbytes:
        return owner
    data: bytes = array.tobytes()
    return data
