"""Dominance, against its definition."""

import random

import pytest
from support import parse

from nestpass.ir import Builder, Dominance, PostDominance


def graph(edges):
    """A region whose block `i` branches to the blocks `edges[i]`."""
    holder = parse('"t.graph"() ({}) : () -> ()').regions[0].entry.first_op
    blocks = [holder.regions[0].add_block() for _ in edges]
    for block, targets in zip(blocks, edges, strict=True):
        Builder.at_end(block).create("t.br", successors=[blocks[each] for each in targets])
    return holder, blocks


def reached(starts, edges, without=None):
    seen, pending = set(), list(starts)
    while pending:
        node = pending.pop()
        if node != without and node not in seen:
            seen.add(node)
            pending.extend(edges[node])
    return seen


def random_edges(rng):
    count = rng.randint(1, 14)
    return [rng.choices(range(count), k=rng.choice([0, 1, 1, 2, 2, 3])) for _ in range(count)]


def test_a_dominator_is_on_every_path_from_the_entry():
    for seed in range(300):
        edges = random_edges(random.Random(seed))
        holder, blocks = graph(edges)
        dominance = Dominance(holder)
        for a in range(len(edges)):
            avoiding = reached([0], edges, a)
            for b in range(len(edges)):
                assert dominance.dominates(blocks[a], blocks[b]) == (b not in avoiding), edges


def test_a_post_dominator_is_on_every_path_to_an_exit():
    for seed in range(300):
        edges = random_edges(random.Random(seed))
        nodes = range(len(edges))
        backward = [[a for a in nodes if b in edges[a]] for b in nodes]
        exits = [node for node in nodes if not edges[node]]
        for node in reversed(nodes):  # the last block of an endless loop stands for an exit
            if node not in reached(exits, backward):
                exits.append(node)
        holder, blocks = graph(edges)
        dominance = PostDominance(holder)
        for a in nodes:
            avoiding = reached(exits, backward, a)
            for b in nodes:
                assert dominance.dominates(blocks[a], blocks[b]) == (b not in avoiding), edges


def test_twenty_thousand_blocks():
    half = 10_000  # a long chain, whose two ends both branch to every other block
    leaves = list(range(half, 2 * half))
    edges = [[1, *leaves], *[[i + 1] for i in range(1, half - 1)], leaves, *[[]] * half]
    holder, blocks = graph(edges)
    tree = Dominance(holder).tree(holder.regions[0])
    assert tree.children(blocks[0]).count(blocks[-1]) == 1
    assert tree.parent(blocks[half - 1]) is blocks[half - 2]
    assert all(len(block.predecessors) == 2 for block in blocks[half:])
    assert PostDominance(holder).dominates(blocks[half - 1], blocks[1])


@pytest.fixture
def ops():
    text = """func.func @f(%a: i1) {
      %first = "t.first"() ({ "t.inner"() : () -> ()  "t.sibling"() : () -> () }) : () -> i1
      "t.second"() : () -> ()
      return
    }"""
    return {op.name.partition(".")[2]: op for op in parse(text).walk()}


def test_operations_and_values(ops):
    dominance, first = Dominance(ops["func"]), ops["first"]
    assert dominance.dominates(first, first) and not dominance.properly_dominates(first, first)
    assert dominance.properly_dominates(first, ops["inner"])
    assert not dominance.dominates(first.result, ops["inner"])
    assert not dominance.dominates(first.result, first)
    assert dominance.dominates(first.result, ops["second"])
    assert not dominance.dominates(ops["inner"], ops["second"])
    assert dominance.dominates(first.parent_block.arguments[0], ops["inner"])
    assert dominance.dominates(ops["sibling"], ops["inner"])  # a graph region has no order


def test_post_dominance_of_operations(ops):
    dominance = PostDominance(ops["func"])
    assert dominance.dominates(ops["second"], ops["inner"])
    assert not dominance.dominates(ops["first"], ops["second"])


@pytest.mark.parametrize("edit", ["retarget", "replace", "move"])
def test_a_new_analysis_sees_each_change_of_the_edges(edit):
    holder, blocks = graph([[1], [2], []])
    assert Dominance(holder).dominates(blocks[1], blocks[2])
    if edit == "retarget":
        blocks[0].last_op.set_successor(0, blocks[2])
    elif edit == "replace":
        Builder.at_end(blocks[0]).create("t.br", successors=blocks[1:])
    else:
        blocks[2].move_before(blocks[0])
    assert not Dominance(holder).dominates(blocks[1], blocks[2])
