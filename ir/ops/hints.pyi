"""What the builders take. The stubs use these through one name that no operation can have."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypedDict
from typing import Unpack as Unpack

from ..attributes.base import Attribute
from ..attributes.base import Type as Type
from ..attributes.locations import Location
from ..core import Block as Block
from ..core import Operation as Operation
from ..core import Value as Value

Operand: TypeAlias = Value | Operation | float
Operands: TypeAlias = Sequence[Operand] | Operand
Groups: TypeAlias = Sequence[Operands]
Blocks: TypeAlias = Sequence[Block] | Block
Types: TypeAlias = Sequence[Type] | Type
Count: TypeAlias = int

Anything: TypeAlias = object
Flag: TypeAlias = bool | Attribute
Keyword: TypeAlias = str | int | Attribute
Name: TypeAlias = str | Operation | Attribute
Number: TypeAlias = int | Attribute
Numbers: TypeAlias = Sequence[int] | Attribute

class Rest(TypedDict, total=False):
    attributes: Mapping[str, object] | None
    location: Location | None
