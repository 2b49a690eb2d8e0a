"""A policy's chain with its positions eliminated one by one, as in Gaussian elimination.

A **leg** is a piece of the walk from one position to another, which passes only through positions
that were eliminated before both. A **way** of making a leg is one edge of the graph, or a passage
through an eliminated position k: a leg to k, any number of **loops** from k back to k, and a leg
from k onwards. The positions that are never eliminated are the **roots**.

The chance of leaving k is a sum over its other legs, and never 1 less the chance of a loop. With no
subtraction, a deep well costs no accuracy (as in the method of Grassmann, Taksar and Heyman).
"""

from typing import Any, NamedTuple

import numpy as np

from .._support.jit import by_reference, helper
from .._support.records import Record
from .._support.types import Ints
from .graph import Graph, duration, n_nodes
from .stepping import Walk, node_at

NONE = -1  # also ends a linked list
MOST_WAYS = 2**20  # so that Ctrl-C is heard in time; only the part in use takes memory
WORK_PER_WAY = 25  # to make it or to draw its count, when the ways outgrow the cache


class Site(Record):
    """A position that the walk can reach. Its loop is the leg with the same index."""

    position: int
    newest_out: int  # of the legs to other sites
    newest_in: int
    n_out: int  # of those legs that are still open
    n_in: int
    is_settled: bool  # as a root, or by elimination
    last_round: int  # in which a neighbour was eliminated
    leg_here: int  # from the site whose legs are being joined; see `elimination`
    leaving: float  # the chance of not making a loop
    passages: int  # through it, in the stretch being drawn; see `stretches`
    known_passages: int


class Leg(Record):
    source: int
    target: int
    chance: float  # that the walk makes this leg next, when it is at the source
    steps: float  # the mean length
    newest_way: int
    older_out: int  # the source's next leg
    older_in: int  # the target's next leg
    is_closed: bool  # whether it has all its ways
    count: int  # in the stretch being drawn
    known_count: int


class Way(Record):
    older: int  # the leg's next way
    share: float  # its probability, given that no newer way is taken
    edge: int  # or NONE for a passage
    first: int  # the legs to and from the site of a passage
    second: int
    count: int  # in the stretch being drawn; stale if its leg's count is 0
    known_count: int


class Sizes(Record):
    sites: int
    legs: int
    ways: int
    closed: int


@by_reference
class Chain(NamedTuple):
    """The sites, legs and ways, in arrays of which `sizes` gives the part in use."""

    sizes: Sizes
    sites: Any
    legs: Any
    ways: Any
    site_at: Ints  # by position; stale unless that site has this position
    closed: Ints  # the legs, each after those of which it is made


def new_chain(n_positions: int) -> Chain:
    most_legs = n_positions + MOST_WAYS
    return Chain(
        sizes=Sizes.new(),
        sites=Site.array(n_positions),
        legs=Leg.array(most_legs),
        ways=Way.array(MOST_WAYS),
        site_at=np.zeros(n_positions, np.int64),
        closed=np.zeros(most_legs, np.int64),
    )


@helper
def list_edges(graph: Graph, walk: Walk, chain: Chain, ends_at_decision: bool, room: int) -> bool:
    """Make a chain of what the walk can reach, with its position as site 0 and its edges as ways.

    Say whether there was room for that many ways.
    """
    sizes = chain.sizes
    _list_sites(graph, walk, chain, ends_at_decision)
    sizes.legs = 0
    sizes.ways = 0
    sizes.closed = 0
    for site in range(sizes.sites):
        _add_leg(chain, site, site)

    for site in range(sizes.sites):
        position = chain.sites[site].position
        steps = float(duration(walk.budgets.words[position]))
        rest = 1.0
        first_edge, stop_edge = _edges(graph, walk, position, ends_at_decision)
        if sizes.ways + stop_edge - first_edge > room:
            return False
        for edge in range(first_edge, stop_edge):
            chance = rest * graph.share[edge]
            rest *= 1 - graph.share[edge]
            if chance > 0:
                leg = leg_between(chain, site, chain.site_at[graph.goal[edge]])
                chain.ways[add_way(chain, leg, chance, steps)].edge = edge
    return True


@helper
def _list_sites(graph: Graph, walk: Walk, chain: Chain, ends_at_decision: bool) -> None:
    """Search breadth first from where the walk stands."""
    chain.sizes.sites = 0
    _reach(chain, walk.progress.position)
    site = 0
    while site < chain.sizes.sites:
        first_edge, stop_edge = _edges(graph, walk, chain.sites[site].position, ends_at_decision)
        for edge in range(first_edge, stop_edge):
            if graph.share[edge] > 0:
                _reach(chain, graph.goal[edge])
        site += 1


@helper
def _edges(graph: Graph, walk: Walk, position: int, ends_at_decision: bool) -> tuple[int, int]:
    """Return the range of the edges that the walk can take from a position."""
    if ends_at_decision and position >= n_nodes(graph):
        return 0, 0
    node = node_at(graph, walk, position)
    return graph.indptr[node], graph.indptr[node + 1]


@helper
def _reach(chain: Chain, position: int) -> None:
    """Give a position a site, unless it has one."""
    index = chain.site_at[position]
    if index < chain.sizes.sites and chain.sites[index].position == position:
        return
    chain.site_at[position] = chain.sizes.sites
    site = chain.sites[chain.sizes.sites]
    chain.sizes.sites += 1
    site.position = position
    site.newest_out = NONE
    site.newest_in = NONE
    site.n_out = 0
    site.n_in = 0
    site.is_settled = False
    site.last_round = 0
    site.leg_here = NONE


@helper
def leg_between(chain: Chain, source: int, target: int) -> int:
    """Return the leg between two sites, which is new unless the target's `leg_here` names it."""
    if source == target:
        return source
    start = chain.sites[source]
    end = chain.sites[target]
    if end.leg_here != NONE and chain.legs[end.leg_here].source == source:
        return end.leg_here
    leg = _add_leg(chain, source, target)
    chain.legs[leg].older_out = start.newest_out
    chain.legs[leg].older_in = end.newest_in
    start.newest_out = leg
    start.n_out += 1
    end.newest_in = leg
    end.n_in += 1
    end.leg_here = leg
    return leg


@helper
def _add_leg(chain: Chain, source: int, target: int) -> int:
    leg = chain.legs[chain.sizes.legs]
    leg.source = source
    leg.target = target
    leg.chance = 0.0
    leg.steps = 0.0
    leg.newest_way = NONE
    leg.is_closed = False
    chain.sizes.legs += 1
    return chain.sizes.legs - 1


@helper
def add_way(chain: Chain, index: int, chance: float, steps: float) -> int:
    """Give a leg one more way, of this chance and mean length, and return the way's index."""
    leg = chain.legs[index]
    way = chain.ways[chain.sizes.ways]
    leg.chance += chance
    way.share = chance / leg.chance
    leg.steps += way.share * (steps - leg.steps)
    way.older = leg.newest_way
    way.edge = NONE
    leg.newest_way = chain.sizes.ways
    chain.sizes.ways += 1
    return leg.newest_way
