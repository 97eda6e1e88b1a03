"""The IR graph: values, operations, blocks and regions, and the context that they live in.

Public members check for stale handles and for isolation. The functions here are for the rest of
nestpass and not for users, and most check nothing.

Names with an underscore stay in this package, but for the `INTERNAL_FIELDS`: a loop over every
operation may use those, as compiled code reads them with no call. Change them only through the
functions here, or keep the lists of users and branches right yourself.
"""

from .blocks import Block, Region, add_regions, erase_blocks
from .checks import (
    check_add,
    check_block_change,
    check_change,
    check_erase,
    check_insert,
    check_live,
    check_move,
    check_value_change,
    holder_of,
    move_op,
    visible_signature,
)
from .context import (
    find_dialect,
    offer_to_handlers,
    op_kind,
    prints_op_on_diagnostic,
    resources_of,
    runs_of,
    settings_of,
    thread_memo,
)
from .guards import describe, guard_of, refuse, set_guard
from .lifetime import ERASED, STALE, clear_region, destroy, destroy_block
from .links import (
    add_user,
    append_op,
    blocks_in,
    children_of,
    depth_of,
    distinct_users,
    drop_use,
    has_no_blocks,
    link_before,
    link_block,
    open_regions,
    ops_in,
    owner_of,
    parent_of,
    redirect_uses,
    root_of,
    set_source,
    set_stored_body,
    set_successors,
    set_tag,
    source_of,
    stored_body,
    tag_of,
    take_blocks,
    unlink_block,
    unlink_op,
)
from .operations import Operation
from .replacing import replace_all_uses
from .values import BlockArgument, Value, check_usable, home_of

INTERNAL_FIELDS = {
    Operation: "_signature _operands _results _regions _successors _location _place"
    " _block _previous _next _order _state _queue",
    Value: "_type _op _users _use_count",
    BlockArgument: "_location _place",
    Block: "_arguments _first _last _region _previous _branches",
    Region: "_first _last _op",
}

__all__ = [
    "ERASED",
    "INTERNAL_FIELDS",
    "STALE",
    "Block",
    "BlockArgument",
    "Operation",
    "Region",
    "Value",
    "add_regions",
    "add_user",
    "append_op",
    "blocks_in",
    "check_add",
    "check_block_change",
    "check_change",
    "check_erase",
    "check_insert",
    "check_live",
    "check_move",
    "check_usable",
    "check_value_change",
    "children_of",
    "clear_region",
    "depth_of",
    "describe",
    "destroy",
    "destroy_block",
    "distinct_users",
    "drop_use",
    "erase_blocks",
    "find_dialect",
    "guard_of",
    "has_no_blocks",
    "holder_of",
    "home_of",
    "link_before",
    "link_block",
    "move_op",
    "offer_to_handlers",
    "op_kind",
    "open_regions",
    "ops_in",
    "owner_of",
    "parent_of",
    "prints_op_on_diagnostic",
    "redirect_uses",
    "refuse",
    "replace_all_uses",
    "resources_of",
    "root_of",
    "runs_of",
    "set_guard",
    "set_source",
    "set_stored_body",
    "set_successors",
    "set_tag",
    "settings_of",
    "source_of",
    "stored_body",
    "tag_of",
    "take_blocks",
    "thread_memo",
    "unlink_block",
    "unlink_op",
    "visible_signature",
]
