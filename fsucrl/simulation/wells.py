"""Leaping through a chain with wells, at a cost that does not depend on their number or depth.

A **well** is a part of the chain that the walk takes long to leave. A batch of tokens lasts as
long as its slowest token, so wells make it slow. Here the chain's positions are eliminated instead
(`legs`), and all the loops that the walk makes in a well are counted by one draw (`stretches`).

The walk goes from root to root, a stretch at a time. A stretch that fits in the budgets and ends
by the checkpoint is walked. The first that does not fit holds the stop, and its counts become the
known ones. It is cut into parts, which are tried in their order. The first part that does not fit
is cut in its turn, and so on, down to the one edge that the walk may not take.

Why this is exact:

1. A path divides into legs and ways in just one manner, and its probability is the product of
   theirs. So each leg picks its way independently, and each passage has an independent, geometric
   number of loops. Fresh counts are sums of such draws: multinomial and negative binomial.
2. That product depends only on the counts. So given a stretch's counts, all arrangements of them
   are equally likely, and the counts of its front are hypergeometric and beta-binomial. Given
   those, the arrangements of the front and of the rest are again uniform, and independent.
3. Counts only grow along a path, so the stop lies in the first part that does not fit. Nothing
   before the stop is ever drawn twice. What is forgotten lies after it, and the stop is a time
   that the real walk determines.

The walk comes here only while no revealed block of `stacks` is unread; see `leaping`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .._support.bits import uniform
from .._support.jit import by_reference, helper, kernel
from .._support.records import Record
from .._support.types import Ints
from .budgets import Budgets, spend_many
from .elimination import eliminate
from .graph import Graph, duration, n_nodes
from .legs import MOST_WAYS, NONE, WORK_PER_WAY, Chain, list_edges, new_chain
from .rates import LeapState
from .stepping import FINISHING, Walk
from .stretches import draw_stretch, keep_as_known

_STEPS_PER_WAY = 50  # about what a way costs, in all the stretches up to one stop
_LEAST_CUT = 1 / 8  # of a stretch, since its steps may come in bursts


class Stretch(Record):
    leg: int
    n: int


class Search(Record):
    """How far the search for the stop has come."""

    has_chain: bool
    is_known: bool  # whether the waiting stretches are the parts of one that does not fit
    n_waiting: int


@by_reference
class Wells(NamedTuple):
    """What `cross_wells` keeps between calls."""

    chain: Chain
    search: Search
    waiting: Any  # the stretches that come next, the first of them last
    saved_left: Ints  # the budgets before the stretch being tried
    scratch: Ints  # three rows, as wide as a leg has ways


def new_wells(budgets: Budgets) -> Wells:
    """Return the working space for a walk whose budgets are laid out like these."""
    return Wells(
        chain=new_chain(len(budgets.words)),
        search=Search.new(),
        waiting=Stretch.array(3),
        saved_left=budgets.left.copy(),
        scratch=np.zeros((3, MOST_WAYS), np.int64),
    )


@kernel
def cross_wells(graph: Graph, walk: Walk, state: LeapState, wells: Wells, most_work: int) -> None:
    """Walk until stepping would stop, and clear `state.stake`; or pause after `most_work`.

    If elimination would cost more than the stake, stay, and ask for a higher stake next time.
    """
    progress = walk.progress
    search = wells.search
    pause_at = progress.work + most_work
    if not search.has_chain:
        room = min(MOST_WAYS, 1000 + state.stake // _STEPS_PER_WAY)
        is_listed = list_edges(graph, walk, wells.chain, progress.phase == FINISHING, room)
        if not (is_listed and eliminate(wells.chain, progress.remaining, room)):
            state.least_stake = 4 * state.stake
            state.stake = 0
            return
        progress.work += WORK_PER_WAY * wells.chain.sizes.ways
        search.has_chain = True
        search.is_known = False
        search.n_waiting = 0

    steps = progress.steps
    while search.has_chain and progress.work < pause_at:
        if search.n_waiting:
            search.has_chain = _try_stretch(walk, wells)
        elif progress.phase == FINISHING and progress.position >= n_nodes(graph):
            search.has_chain = False
        else:
            _go_on_from_root(walk, wells)
    state.steps += progress.steps - steps
    if not search.has_chain:
        state.stake = 0


@helper
def _go_on_from_root(walk: Walk, wells: Wells) -> None:
    """Line up the root's loops, and its next leg unless they should outlast the checkpoint."""
    chain = wells.chain
    root = chain.site_at[walk.progress.position]
    leaving = chain.sites[root].leaving
    loop = chain.legs[root]
    enough = 1 + int(2 * walk.progress.remaining / max(1.0, loop.steps))
    n_loops = 0.0 if leaving else math.inf
    if leaving and loop.chance:
        n_loops = -math.log(uniform(walk.rng)) / math.log1p(leaving / loop.chance)  # geometric

    if n_loops < enough:
        _line_up(wells, _leg_to_next_root(walk, chain, root), 1)
    _line_up(wells, root, int(min(n_loops, enough)))


@helper
def _leg_to_next_root(walk: Walk, chain: Chain, root: int) -> int:
    rest = uniform(walk.rng) * chain.sites[root].leaving
    leg = chain.sites[root].newest_out
    while rest > chain.legs[leg].chance and chain.legs[leg].older_out != NONE:
        rest -= chain.legs[leg].chance
        leg = chain.legs[leg].older_out
    return leg


@helper
def _line_up(wells: Wells, leg: int, n: int) -> None:
    """Put a stretch in front of those that are waiting."""
    if n:
        stretch = wells.waiting[wells.search.n_waiting]
        stretch.leg = leg
        stretch.n = n
        wells.search.n_waiting += 1


@helper
def _try_stretch(walk: Walk, wells: Wells) -> bool:
    """Walk the next stretch, or cut it if it does not fit. Say whether the search goes on."""
    chain = wells.chain
    search = wells.search
    search.n_waiting -= 1
    leg = wells.waiting[search.n_waiting].leg
    n = wells.waiting[search.n_waiting].n
    walk.progress.work += draw_stretch(walk.rng, chain, leg, n, search.is_known, wells.scratch)

    remaining = walk.progress.remaining
    for counter in range(len(wells.saved_left)):
        wells.saved_left[counter] = walk.budgets.left[counter]
    _count_edges(walk, chain, 1)
    share = _share_that_fits(walk, remaining, wells.saved_left)
    if share >= 1:
        walk.progress.position = chain.sites[chain.legs[leg].target].position
        return True
    _count_edges(walk, chain, -1)

    keep_as_known(chain)
    search.is_known = True
    search.n_waiting = 0
    if n > 1:
        _cut_in_two(wells, leg, n, share)
    else:
        _cut_at_passage(wells, leg)
    return search.n_waiting > 0


@helper
def _count_edges(walk: Walk, chain: Chain, sign: int) -> None:
    """Add the edges of the stretch just drawn to the walk, or with a sign of -1 take them out."""
    for index in range(chain.sizes.legs):
        leg = chain.legs[index]
        position = chain.sites[leg.source].position
        way = leg.newest_way if leg.count else NONE
        while way != NONE:
            if chain.ways[way].edge != NONE:
                n = sign * chain.ways[way].count
                steps = n * duration(walk.budgets.words[position])
                walk.edge_counts[chain.ways[way].edge] += n
                walk.progress.steps += steps
                walk.progress.remaining -= steps
                spend_many(walk.budgets, position, n)
            way = chain.ways[way].older


@helper
def _share_that_fits(walk: Walk, remaining: int, left: Ints) -> float:
    """Guess how much of the stretch just counted comes before the stop; 1 only if all of it does.

    `remaining` and `left` are from before the stretch. A choice that is finishing has no budget.
    """
    share = _share_within(remaining, walk.progress.remaining)
    if walk.progress.phase != FINISHING:
        for counter in range(len(left)):
            share = min(share, _share_within(left[counter], walk.budgets.left[counter]))
    return share


@helper
def _share_within(before: int, after: int) -> float:
    return 1.0 if after >= 0 else min((before + 0.5) / (before - after), 1 - _LEAST_CUT)


@helper
def _cut_in_two(wells: Wells, leg: int, n: int, share: float) -> None:
    """Line up a stretch's front and its rest, cut near where the stop should be."""
    front = max(1, int(n * max(share, _LEAST_CUT)))
    _line_up(wells, leg, n - front)
    _line_up(wells, leg, front)


@helper
def _cut_at_passage(wells: Wells, leg: int) -> None:
    """Line up the three parts of a single leg, or nothing if it is one edge."""
    chain = wells.chain
    way = chain.ways[chain.legs[leg].newest_way]
    while way.count == 0:
        way = chain.ways[way.older]
    if way.edge == NONE:
        loop = chain.legs[way.first].target
        _line_up(wells, way.second, 1)
        _line_up(wells, loop, chain.legs[loop].count)
        _line_up(wells, way.first, 1)
