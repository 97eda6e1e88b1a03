"""Whether the user's passes could tell that two nested pipelines were merged.

Merged, each anchor goes through both before the next one starts, and all see the headers as they
were before the first. That is faster, as a body is opened once, and it is what MLIR does.
"""

from __future__ import annotations

from ...ir import Context
from ..origins import is_foreign
from ..pipeline.container import OpPassManager, passes_in
from ..user_code.description import UserCode, is_stock
from ..user_code.snapshot import Snapshot
from ..user_code.subjects import Subject

# Each way out of an anchor, or to code that might take one.
_LEAVING = frozenset(
    """
    parent_op parent_block parent_region next_op previous_op nearest lookup cached_analysis
    cached_parent_analysis run_pipeline getattr attrgetter eval exec
    """.split()
)
# The stock passes that read the headers of the functions that their anchor calls.
_READ_SIBLINGS = ("convert-func-to-llvm", "xdsl")


def would_notice(earlier: list[OpPassManager], later: OpPassManager, context: Context) -> bool:
    first, second = _snapshot(earlier, context), _snapshot(later, context)
    if not is_stock(earlier) and any(each.name in _READ_SIBLINGS for each in passes_in(later)):
        return True
    if not _LEAVING.isdisjoint(second.words) or any(map(is_foreign, second.packages)):
        return True
    both = _snapshot([earlier, later], context)
    return not both.mutable.isdisjoint(first.reached & second.reached)


def _snapshot(pipelines: object, context: Context) -> Snapshot:
    return Snapshot([pipelines], UserCode(Subject(pipelines), False, context).packages, False)
