"""What a leaping walk has seen of its chain, and the batch that this suggests. See `leaping`."""

import math
from typing import NamedTuple

from .._support.jit import by_reference, helper
from .._support.records import Record
from .._support.types import Floats, Ints
from .budgets import Budgets, spend_many
from .graph import Ends, Graph, duration, n_nodes
from .stepping import Walk

_NO_ANCHOR = -1


class LeapState(Record):
    """What the walk has shown since the **mark**: the last time that its rates were forgotten."""

    anchor: int
    n_ordered: int  # the states that lead back to it, or 0 until they are put in order
    steps: int  # since the mark
    price: int  # the work that a batch is thought to take
    ceiling: int  # a batch has failed within this many steps from here
    work: int  # since the episode began, or the last checkpoint
    lease: int  # the steps until the unread blocks are dropped
    surveyed: int  # batches of up to this many laps from the anchor need no new survey
    slow_work: int  # the part of `work` that was not in a batch of more steps than work
    stake: int  # if not 0, the walk asks for `wells`, which may save about this much work
    least_stake: int  # for which it asks


@by_reference
class Leaper(NamedTuple):
    """What `leap` keeps between calls."""

    state: LeapState
    is_eager: bool  # whether to leap even where stepping would be quicker
    ends: Ends
    decisions_at_mark: Ints  # by state
    left_at_mark: Ints  # by budget
    order: Ints  # of the states in a batch
    scratch: Ints  # two rows, by state
    flow: Floats  # two rows, by position; see `survey`


@helper
def mark(graph: Graph, walk: Walk, leaper: Leaper) -> None:
    """Forget the rates seen so far."""
    for state in range(len(walk.chosen)):
        leaper.decisions_at_mark[state] = _decisions(graph, walk, state)
    for counter in range(len(walk.budgets.left)):
        leaper.left_at_mark[counter] = walk.budgets.left[counter]
    leaper.state.anchor = _NO_ANCHOR
    leaper.state.steps = 0


@helper
def take_as_seen(graph: Graph, walk: Walk, leaper: Leaper, visits: Floats, n_laps: int) -> None:
    """Replace the rates seen so far by those of `n_laps` laps with these mean visits."""
    anchor = leaper.state.anchor
    mark(graph, walk, leaper)
    leaper.state.anchor = anchor
    budgets = walk.budgets
    at_mark = Budgets(budgets.words, budgets.others, leaper.left_at_mark, budgets.n_strict)
    for position in range(len(visits)):
        n = int(visits[position] * n_laps + 0.5)
        if n:
            spend_many(at_mark, position, -n)
            leaper.state.steps += n * duration(budgets.words[position])
            if position >= n_nodes(graph):
                leaper.decisions_at_mark[position - n_nodes(graph)] -= n


@helper
def choose_anchor(graph: Graph, walk: Walk, leaper: Leaper) -> None:
    """Take the state with the most decisions since the mark."""
    anchor = _NO_ANCHOR
    most = 0
    for state in range(len(walk.chosen)):
        visits = _decisions(graph, walk, state) - leaper.decisions_at_mark[state]
        if visits > most:
            anchor = state
            most = visits
    if anchor != leaper.state.anchor:
        leaper.state.anchor = anchor
        leaper.state.n_ordered = 0
        leaper.state.surveyed = 0


@helper
def laps_that_fit(graph: Graph, walk: Walk, leaper: Leaper, margin: float) -> tuple[int, float]:
    """Return the size for a batch, or 0 if it would not be worth its price; and a lap's steps."""
    state = leaper.state
    if state.anchor == _NO_ANCHOR:
        return 0, 0.0
    remaining = min(walk.progress.remaining, state.lease)
    laps_seen = _decisions(graph, walk, state.anchor) - leaper.decisions_at_mark[state.anchor]
    lap = state.steps / laps_seen
    before_checkpoint = remaining / (1 + margin * math.sqrt(1 / laps_seen + lap / remaining))
    steps = min(before_checkpoint, _steps_within_budgets(walk, leaper, margin), state.ceiling / 2)
    n_laps = int(steps / lap)
    return (n_laps if n_laps * lap > state.price else 0), lap


@helper
def _steps_within_budgets(walk: Walk, leaper: Leaper, margin: float) -> float:
    """Guess, from the rates since the mark, how many steps fit before a budget stops the walk.

    A budget with nothing left stops it only at the next use, which may be far off.
    """
    times_as_many = math.inf
    for counter in range(1, len(walk.budgets.left)):
        left = walk.budgets.left[counter]
        used = leaper.left_at_mark[counter] - left
        if used:
            caution = 1 + margin * math.sqrt(1 / (left + 1) + 1 / used)
            times_as_many = min(times_as_many, (left + 1) / used / caution)
    return times_as_many * leaper.state.steps


@helper
def _decisions(graph: Graph, walk: Walk, state: int) -> int:
    """Return how often the policy's choice in a state has been made, in the whole run."""
    if walk.chosen[state] < 0:
        return 0
    node = graph.first_node[walk.chosen[state]]
    total = 0
    for edge in range(graph.indptr[node], graph.indptr[node + 1]):
        total += walk.edge_counts[edge]
    return total
