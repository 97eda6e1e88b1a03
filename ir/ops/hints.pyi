"""What the builders take. The stubs use these through one name that no operation can have."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypedDict
from typing import Unpack as Unpack
from typing import overload as overload

from ..attributes.base import Attribute
from ..attributes.base import Type as Type
from ..attributes.locations import Location
from ..core import Block as Block
from ..core import Operation as Operation
from ..core import Value as Value

class Array(Protocol):
    def __array__(self) -> Any: ...

Data: TypeAlias = float | Sequence[Data]
Operand: TypeAlias = Value | Operation | Attribute | Array | Data
Operands: TypeAlias = Sequence[Operand] | Operand
Groups: TypeAlias = Sequence[Operands]
Blocks: TypeAlias = Sequence[Block] | Block
Types: TypeAlias = Sequence[Type] | Type
TypeOrShape: TypeAlias = Type | Sequence[int]
Count: TypeAlias = int
Body: TypeAlias = Callable[..., object]
# A value where there is one result, and otherwise the operation.
Either: TypeAlias = Any

Anything: TypeAlias = object
Flag: TypeAlias = bool | Attribute
Keyword: TypeAlias = str | int | Attribute
Name: TypeAlias = str | Operation | Attribute
Number: TypeAlias = int | Attribute
Numbers: TypeAlias = Sequence[int] | Attribute
Mixed: TypeAlias = Sequence[int | Value | Operation] | Attribute

class Rest(TypedDict, total=False):
    attributes: Mapping[str, object] | None
    location: Location | None
