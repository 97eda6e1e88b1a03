"""Dominator trees, and the dominance queries built on them."""

from __future__ import annotations

from typing import cast

from .core import Block, Operation, Region, Value, blocks_in, owner_of
from .traits import HAS_GRAPH_REGIONS, IS_UNREGISTERED


def has_ssa_dominance(region: Region) -> bool:
    """Whether definitions must precede uses here. They need not in a graph region."""
    op = region._op
    if op is None or region._first is not region._last:
        return True
    return not op._signature.bits & (HAS_GRAPH_REGIONS | IS_UNREGISTERED)


class DominatorTree:
    """The dominators of one region's blocks, or with `post` their post-dominators.

    Built with the semi-NCA algorithm. Node 0 is a virtual root above the entry, or above the
    exits; queries take constant time.
    """

    def __init__(self, region: Region, post: bool = False) -> None:
        blocks = blocks_in(region)
        self._region = region
        # What it is made from: each block, and then its successors.
        self._graph: list[object] = []
        for block in blocks:
            self._graph.append(block)
            self._graph.append(None if block._last is None else block._last._successors)
        self._numbers: dict[Block, int] = {}
        self._blocks: list[Block | None] = [None]
        self._parents = [0]
        # The other edges into a node, as a chain: its last, and each one's source and forerunner.
        self._last_edges = [0]
        self._sources = [0]
        self._earlier_edges = [0]
        if post:
            backward: dict[Block, list[Block]] = {block: [] for block in blocks}
            exits: list[Block] = []
            for block in blocks:
                targets = [each for each in block.successors if each._region is region]
                for target in targets:
                    backward[target].append(block)
                if not targets:
                    exits.append(block)
            # An endless loop reaches no exit, so its last block stands in for one.
            for block in exits + blocks[::-1]:
                self._search(block, backward)
        elif blocks:
            self._search(blocks[0], None)
        self._find_dominators()
        count = len(self._blocks)
        self._sizes = [1] * count
        self._starts = [0] * count
        self._first_children = [0] * count
        self._next_siblings = [0] * count
        for node in range(count - 1, 0, -1):
            parent = self._parents[node]
            self._sizes[parent] += self._sizes[node]
            self._next_siblings[node] = self._first_children[parent]
            self._first_children[parent] = node
        filled = [1] * count
        for node in range(1, count):
            parent = self._parents[node]
            self._starts[node] = self._starts[parent] + filled[parent]
            filled[parent] += self._sizes[node]

    def _holds(self) -> bool:
        """Whether its region has the same blocks and edges as when it was built."""
        graph, index, block = self._graph, 0, self._region._first
        while block is not None and index < len(graph) and graph[index] is block:
            if graph[index + 1] is not (None if block._last is None else block._last._successors):
                return False
            index, block = index + 2, block._next
        return block is None and index == len(graph)

    def _search(self, root: Block, backward: dict[Block, list[Block]] | None) -> None:
        """Number the blocks depth first, along their successors or else `backward`."""
        pending, origins = [root], [0]
        while pending:
            block, origin = pending.pop(), origins.pop()
            node = self._numbers.get(block, 0)
            if not node:
                node = self._numbers[block] = len(self._blocks)
                self._blocks.append(block)
                self._parents.append(origin)
                self._last_edges.append(0)
                targets = block.successors if backward is None else tuple(backward[block])
                for index in range(len(targets) - 1, -1, -1):
                    if targets[index]._region is self._region:
                        pending.append(targets[index])
                        origins.append(node)
            elif origin:  # no edge of the search tree
                self._earlier_edges.append(self._last_edges[node])
                self._last_edges[node] = len(self._sources)
                self._sources.append(origin)

    def _find_dominators(self) -> None:
        """Turn `_parents` from the search tree into the dominator tree."""
        parents = self._parents
        links = parents.copy()
        semi = list(range(len(parents)))
        least = semi.copy()
        for node in range(len(parents) - 1, 0, -1):
            semi[node] = parents[node]
            edge = self._last_edges[node]
            while edge:
                start, edge = self._sources[edge], self._earlier_edges[edge]
                if start > node:
                    path: list[int] = []
                    top = start
                    while links[top] > node:
                        path.append(top)
                        top = links[top]
                    for step in reversed(path):
                        least[step] = min(least[step], least[top])
                        links[step] = links[top]
                        top = step
                semi[node] = min(semi[node], least[start])
            least[node] = semi[node]
        # Each node also points to a far ancestor, which makes the climb logarithmic.
        jumps, depths = [0] * len(parents), [0] * len(parents)
        for node in range(1, len(parents)):
            parent = parents[node]
            while parent > semi[node]:
                parent = jumps[parent] if jumps[parent] > semi[node] else parents[parent]
            far = jumps[parent]
            is_even = depths[parent] - depths[far] == depths[far] - depths[jumps[far]]
            parents[node], depths[node] = parent, depths[parent] + 1
            jumps[node] = jumps[far] if is_even else parent

    def is_reachable(self, block: Block) -> bool:
        return block in self._numbers

    def parent(self, block: Block) -> Block | None:
        """The immediate dominator."""
        return self._blocks[self._parents[self._numbers.get(block, 0)]]

    def children(self, block: Block) -> list[Block]:
        """The blocks that `block` immediately dominates."""
        node = self._numbers.get(block, 0)
        found: list[Block] = []
        child = self._first_children[node] if node else 0
        while child:
            found.append(cast(Block, self._blocks[child]))
            child = self._next_siblings[child]
        return found

    def dominates(self, a: Block, b: Block) -> bool:
        """Whether every path to `b` passes `a`. That holds for a block that no path reaches."""
        upper, lower = self._numbers.get(a, 0), self._numbers.get(b, 0)
        if not upper or not lower:
            return not lower
        return 0 <= self._starts[lower] - self._starts[upper] < self._sizes[upper]


def _tree_of(region: Region) -> DominatorTree:
    """The verifier asks after each pass, and few passes change a branch."""
    tree = region._tree
    if not isinstance(tree, DominatorTree) or not tree._holds():
        tree = region._tree = DominatorTree(region)
    return tree


class Dominance:
    """Dominance between the operations, blocks and values under one operation."""

    def __init__(self, op: Operation) -> None:
        self._trees: dict[Region, DominatorTree] = {}
        self._post = False

    def tree(self, region: Region) -> DominatorTree:
        tree = self._trees.get(region)
        if tree is None:
            tree = DominatorTree(region, True) if self._post else _tree_of(region)
            self._trees[region] = tree
        return tree

    def has_ssa_dominance(self, region: Region) -> bool:
        """Whether definitions must precede uses here. They need not in a graph region."""
        return has_ssa_dominance(region)

    def dominates(self, a: Operation | Block | Value, b: Operation | Block) -> bool:
        return a is b or self.properly_dominates(a, b)

    def properly_dominates(self, a: Operation | Block | Value, b: Operation | Block) -> bool:
        """An operation dominates what is inside it; its results do not."""
        if isinstance(a, Value):
            op = a.defining_op
            if op is None:
                return self._reaches(a.block, None, b, True)
            return self._reaches(op._block, op, b, False)
        if isinstance(a, Block):
            return a is not b and self._reaches(a, None, b, True)
        return self._reaches(a.parent_block, a, b, a is not b)

    def _reaches(
        self, block: Block | None, op: Operation | None, b: Operation | Block, enclosing: bool
    ) -> bool:
        other = b if isinstance(b, Operation) else None
        other_block = b.parent_block if isinstance(b, Operation) else b
        region = None if block is None else block._region
        if block is None or region is None:
            return op is not None and enclosing and op.is_ancestor_of(other or b.parent_op)
        while other_block is not None and other_block._region is not region:
            other = owner_of(other_block)
            other_block = None if other is None else other._block
        if other_block is None:
            return False
        if other_block is not block:
            return self.tree(region).dominates(block, other_block)
        if op is None or not has_ssa_dominance(region):
            return True
        if other is None:
            return self._post
        if other is op:
            return enclosing
        return (op._order < other._order) != self._post


class PostDominance(Dominance):
    """The same queries for post-dominance: every path from `b` to an exit passes `a`."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._post = True


def has_same_trees(kept: Dominance, fresh: Dominance) -> bool:
    """Whether each tree that `kept` has worked out, for a region that still exists, holds."""
    trees = [(tree, fresh.tree(region)) for region, tree in kept._trees.items() if region._op]
    return all(_parents(old) == _parents(new) for old, new in trees)


def _parents(tree: DominatorTree) -> dict[Block, Block | None]:
    return {block: tree.parent(block) for block in tree._numbers}
