"""The flat tables in which MDPs and SMDPs look alike to the layers above."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._checks import Bools, Floats, Ints


class Choices(NamedTuple):
    """What a decision can pick: the available pairs of an MDP, or the options of an SMDP."""

    state: Ints  # where each choice starts
    label: Ints  # what a policy holds to pick it: an action, or an index into the options
    transitions: sparse.csr_array  # (choices, states): where it ends
    rewards: Floats  # mean total reward
    durations: Floats  # mean number of steps


class Nodes(NamedTuple):
    """Every (choice, inner state), the start first, and the steps between them."""

    offsets: Ints  # choice c has nodes offsets[c]:offsets[c + 1]
    pair: Ints  # s * A + a, for the action taken at each node
    termination: Floats  # chance of ending on arriving at each node
    indptr: Ints  # node i has edges indptr[i]:indptr[i + 1]
    entry: Ints  # each edge's place in the MDP's sparse transitions
    target: Ints  # the node that it goes on to, or -1 if it ends the choice
    probability: Floats


def owners(indptr: Ints) -> Ints:
    """Return the row of each entry of a compressed sparse layout."""
    return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))


def offsets_of(sizes: Ints) -> Ints:
    """Return where each of several consecutive blocks starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Return `arange(start, start + size)` for each start and size, joined."""
    return np.repeat(starts - offsets_of(sizes)[:-1], sizes) + np.arange(sizes.sum())


def state_graph(choices: Choices) -> sparse.csr_array:
    """Return a matrix that is positive where some choice leads from one state to another."""
    moves, n = choices.transitions, choices.transitions.shape[1]
    origins = choices.state[owners(moves.indptr)]
    return sparse.csr_array((np.ones(moves.nnz), (origins, moves.indices)), shape=(n, n))


def closed_classes(graph: sparse.csr_array) -> list[Ints]:
    """Return the sets of states that reach each other and nothing else, and have an edge."""
    n, component = csgraph.connected_components(graph, connection="strong")
    origins, ends = component[owners(graph.indptr)], component[graph.indices]
    closed = np.zeros(n, bool)
    closed[origins] = True
    closed[origins[origins != ends]] = False
    members = np.split(np.argsort(component, kind="stable"), np.cumsum(np.bincount(component)))
    return sorted((members[c] for c in np.flatnonzero(closed)), key=lambda states: states[0])


def reachable(origins: Ints, ends: Ints, sources: Bools) -> Bools:
    """Mark what the edges from `origins` to `ends` lead to from `sources`, these included."""
    n, first = len(sources), np.flatnonzero(sources)
    rows, columns = np.append(origins, np.full(len(first), n)), np.append(ends, first)
    graph = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(n + 1, n + 1))
    marked = np.zeros(n + 1, bool)
    marked[csgraph.breadth_first_order(graph, n, return_predecessors=False)] = True
    return marked[:n]
