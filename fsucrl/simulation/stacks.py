"""The nodes' stacks of edges, as far as batches have revealed them. See `batches`.

A **block** is a stretch of a node's stack, known only by how often each edge occurs in it. In
`Stacks.pool` it is stored as [address of the next block, total, a count for each edge]. The
address 0 means no block.
"""

import mmap
from typing import NamedTuple

import numpy as np

from .._support.bits import bits
from .._support.jit import by_reference, helper, inline, nonnegative
from .._support.records import Record
from .._support.types import Bools, Ints
from .budgets import spend_one
from .draws import multinomial, split, take_one
from .graph import Graph, draw, duration
from .stepping import Walk, node_at

# The places in a block.
NEXT = 0
TOTAL = 1
COUNTS = 2

POOL_SIZE = 2**24  # only the part in use takes memory


class PoolUse(Record):
    free: int  # the address for the next new block
    end: int  # of the half that is in use
    unread: int  # entries that have been revealed and not yet walked


@by_reference
class Stacks(NamedTuple):
    """The revealed blocks, and the working space of a batch."""

    pool: Ints  # two halves, used in turn
    use: PoolUse
    oldest: Ints  # by node: its first unread block
    last_read: Ints  # by node: the block that it last read in this batch
    tokens: Ints  # by position
    is_busy: Bools  # by state: whether its choice may have tokens inside it
    saved_left: Ints  # the budgets before this batch
    scratch: Ints  # three rows, as wide as the widest node


def new_pool(size: int) -> Ints:
    """Return room for blocks, in ordinary pages of memory.

    For an array this large NumPy asks for huge pages, and clearing even one slows a short run.
    """
    if size == 0:
        return np.empty(0, np.int64)
    return np.frombuffer(mmap.mmap(-1, 8 * size, access=mmap.ACCESS_COPY), np.int64)


@helper
def keep_unread(graph: Graph, walk: Walk, stacks: Stacks) -> None:
    """Move the unread blocks to the other half of the pool, which frees the room of the rest."""
    pool = stacks.pool
    use = stacks.use
    half = len(pool) // 2
    if use.unread == 0:
        use.free = 1
        use.end = half
        return
    free = half if use.end == half else 1
    use.end = 2 * half if free == half else half
    for choice in walk.chosen:
        if choice < 0:
            continue
        for node in range(graph.first_node[choice], graph.stop_node[choice]):
            size = COUNTS + graph.indptr[node + 1] - graph.indptr[node]
            block = stacks.oldest[node]
            stacks.oldest[node] = free if block else 0
            while block:
                for place in range(TOTAL, size):
                    pool[free + place] = pool[block + place]
                block = pool[block + NEXT]
                pool[free + NEXT] = free + size if block else 0
                free += size
    use.free = free


@helper
def drop_unread(graph: Graph, walk: Walk, stacks: Stacks) -> None:
    """Forget every block. This is exact only at a time that the real walk determines."""
    if stacks.use.unread == 0:
        return
    for choice in walk.chosen:
        if choice >= 0:
            for node in range(graph.first_node[choice], graph.stop_node[choice]):
                stacks.oldest[node] = 0
    stacks.use.unread = 0


@helper
def step_through_blocks(graph: Graph, walk: Walk, stacks: Stacks, steps: int, until: int) -> int:
    """Like `stepping.step`, but read the blocks first, and stop early at the position `until`."""
    pool = stacks.pool
    position = walk.progress.position
    taken = 0
    while taken < steps and position != until:
        word = walk.budgets.words[position]
        if not spend_one(walk.budgets, position, word):
            break
        node = node_at(graph, walk, position)
        block = stacks.oldest[node]
        if block:
            edge = graph.indptr[node] + take_one(
                walk.rng, pool, block + COUNTS, pool[block + TOTAL]
            )
            pool[block + TOTAL] -= 1
            stacks.use.unread -= 1
            if pool[block + TOTAL] == 0:
                stacks.oldest[node] = pool[block + NEXT]
        else:
            edge = np.int64(draw(graph.slots, word, bits(walk.rng))[0])
        walk.edge_counts[edge] += 1
        position = graph.goal[edge]
        taken += duration(word)
    walk.progress.position = position
    walk.progress.remaining -= taken
    return taken


@inline
def reveal(graph: Graph, walk: Walk, stacks: Stacks, node: int, n: int) -> int:
    """Draw the next `n` entries of a node's stack as a new block, and return its address."""
    pool = stacks.pool
    block = nonnegative(stacks.use.free)
    counts = block + COUNTS
    first_edge = nonnegative(graph.indptr[node])
    width = graph.indptr[node + 1] - first_edge
    pool[block + NEXT] = 0
    pool[block + TOTAL] = n
    stacks.use.free += COUNTS + width
    stacks.use.unread += n

    if n < 20 * (width - 1):  # so few that single draws are quicker
        for k in range(width):
            pool[counts + k] = 0
        word = walk.budgets.words[node]
        for _ in range(n):
            edge = np.int64(draw(graph.slots, word, bits(walk.rng))[0])
            pool[counts + edge - first_edge] += 1
        walk.progress.work += n // 2
        return block

    multinomial(walk.rng, n, graph.share, first_edge, pool[counts : counts + width])
    walk.progress.work += 10 * (width - 1)
    return block


@helper
def divide(walk: Walk, stacks: Stacks, block: int, width: int, n: int) -> None:
    """Split a block in two for good, with `n` of its entries in front."""
    pool = stacks.pool
    among = stacks.scratch[0, :width]
    taken = stacks.scratch[1]
    for k in range(width):
        among[k] = pool[block + COUNTS + k]
    split(walk.rng, among, pool[block + TOTAL], n, taken, stacks.scratch[2])

    rest = stacks.use.free
    pool[rest + NEXT] = pool[block + NEXT]
    pool[rest + TOTAL] = pool[block + TOTAL] - n
    pool[block + NEXT] = rest
    pool[block + TOTAL] = n
    for k in range(width):
        pool[rest + COUNTS + k] = pool[block + COUNTS + k] - taken[k]
        pool[block + COUNTS + k] = taken[k]
    stacks.use.free += COUNTS + width
    walk.progress.work += min(2 * n, 25 * width)
