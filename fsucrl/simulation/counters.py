"""From counts of edges, which are all that the walk keeps, to the sums that a learner sees."""

from typing import NamedTuple

import numpy as np

from .._support.jit import by_reference, helper, inline, kernel, nonnegative
from .._support.types import Floats, Ints, frozen
from ..learners.counts import SparseCounts
from .draws import binomial
from .graph import Graph
from .stepping import Walk


@by_reference
class Counters(NamedTuple):
    """Sums of edge counts, and where each edge belongs in them."""

    pair: Ints  # by node
    entry: Ints  # by edge: its place in `entry_counts`
    end: Ints  # by edge: its place in `end_counts`, or -1 if the choice goes on
    reward: Floats  # by entry, scaled to [0, 1]
    random_rewards: bool
    gap: Floats  # by pair
    added: Ints  # by edge: the part of its count that is already in the sums
    entry_counts: Ints
    end_counts: Ints
    pair_visits: Ints
    pair_rewards: Floats
    pair_squares: Floats
    choice_visits: Ints
    choice_rewards: Floats
    choice_steps: Ints


@helper
def add_new_steps(graph: Graph, walk: Walk, counters: Counters) -> tuple[float, float]:
    """Add the steps since the last call to the sums. Return their total reward and total gap."""
    earned = 0.0
    lost = 0.0
    for chosen in walk.chosen:
        if chosen < 0:
            continue
        for node in range(graph.first_node[chosen], graph.stop_node[chosen]):
            node_earned, node_lost = add_node(graph, walk, counters, node)
            earned += node_earned
            lost += node_lost
    return earned, lost


@inline
def add_node(graph: Graph, walk: Walk, counters: Counters, node: int) -> tuple[float, float]:
    """Do the same for the steps from one node."""
    earned = 0.0
    lost = 0.0
    choice = graph.choice[node]
    pair = counters.pair[node]
    if choice < 0:  # a lottery takes no step
        return earned, lost
    for edge in range(graph.indptr[node], graph.indptr[node + 1]):
        count = walk.edge_counts[edge] - counters.added[edge]
        if count == 0:
            continue
        counters.added[edge] += count

        reward = counters.reward[counters.entry[edge]]
        if counters.random_rewards:  # each step pays 0 or 1
            paid = float(binomial(walk.rng, count, reward))
            squares = paid
        else:
            paid = count * reward
            squares = paid * reward
        earned += paid
        lost += count * counters.gap[pair]

        counters.entry_counts[counters.entry[edge]] += count
        counters.pair_visits[pair] += count
        counters.pair_rewards[pair] += paid
        counters.pair_squares[pair] += squares
        counters.choice_steps[choice] += count
        counters.choice_rewards[choice] += paid
        if counters.end[edge] >= 0:
            counters.end_counts[counters.end[edge]] += count
            counters.choice_visits[choice] += count
    return earned, lost


def seen_entries(indptr: Ints, states: Ints, counts: Ints, n_states: int) -> SparseCounts:
    """Drop the entries that have not been seen, so that a learner cannot know the true support."""
    n_seen = np.count_nonzero(counts)
    seen = SparseCounts(
        np.empty(len(indptr), np.int64),
        np.empty(n_seen, np.int64),
        np.empty(n_seen, np.int64),
        n_states,
    )
    _fill_seen(indptr, states, counts, seen.indptr, seen.indices, seen.data)
    return seen


@kernel
def _fill_seen(
    indptr: Ints, states: Ints, counts: Ints, new_indptr: Ints, new_states: Ints, new_counts: Ints
) -> None:
    kept = 0
    for row in range(len(indptr) - 1):
        new_indptr[row] = kept
        for entry in range(nonnegative(indptr[row]), indptr[row + 1]):
            # An unseen entry is overwritten by the next. Asking first would be a slow branch.
            if kept < len(new_states):
                new_states[nonnegative(kept)] = states[entry]
                new_counts[nonnegative(kept)] = counts[entry]
                kept += counts[entry] != 0
    new_indptr[len(indptr) - 1] = kept


def means(totals: Floats, visits: Ints) -> Floats:
    """Return each total over its number of visits, or 0 if there is none, as a read-only array."""
    result = np.empty(len(totals))
    _fill_means(totals, visits, result)
    return frozen(result)


@kernel
def _fill_means(totals: Floats, visits: Ints, result: Floats) -> None:
    for place in range(len(totals)):
        result[place] = totals[place] / (visits[place] or 1)


def pair_means(counters: Counters, visits: Ints) -> tuple[Floats, Floats]:
    """Return each pair's mean reward, and the mean of its square, in the shape (S, A).

    Two calls of `means` give the same numbers. One call costs less, which a short run notices.
    """
    rewards = np.empty(visits.shape)
    squares = np.empty(visits.shape)
    _fill_pair_means(counters.pair_rewards, counters.pair_squares, visits, rewards, squares)
    return frozen(rewards), frozen(squares)


@kernel
def _fill_pair_means(
    reward_sums: Floats, square_sums: Floats, visits: Ints, rewards: Floats, squares: Floats
) -> None:
    n_states, n_actions = visits.shape
    for state in range(n_states):
        for action in range(n_actions):
            pair = state * n_actions + action
            rewards[state, action] = reward_sums[pair] / (visits[state, action] or 1)
            squares[state, action] = square_sums[pair] / (visits[state, action] or 1)
