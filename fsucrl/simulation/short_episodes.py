"""A fast path for a large MDP, where most episodes end within a few steps at an untried pair.

The plain `Simulator` goes through the whole model in each episode, to prepare for leaping and to
add up the counts. This one first takes some steps and notes where it has been. If the episode ends
within them, only those pairs are brought up to date. Otherwise the plain path takes over.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._support.jit import kernel, specialised
from .._support.types import Bools, Floats, Ints, frozen
from ..learners.counts import DeferredCounts, SparseCounts
from ..models.interface import Model, primitive
from .counters import Counters, add_node, means, seen_entries
from .episode import Checkpoints, allow_a_step, link_decisions, stop_before_choice
from .graph import Graph, n_nodes
from .simulator import WORK_BETWEEN_PAUSES, Simulator
from .stepping import BEGINNING, BEGUN, Walk, force_move, node_at, step

MANY_STATES = 1000  # below this, going through the model costs less than an episode's Python


def has_short_episodes(model: Model) -> bool:
    return model is primitive(model) and model.n_states >= MANY_STATES


class Recent(NamedTuple):
    """What short episodes keep up to date, beside the counters."""

    rewards: Floats  # by pair: the mean
    squares: Floats  # by pair: the mean of the square
    has_new_means: Bools  # one flag: whether those two have changed since they were handed out
    nodes: Ints  # by step of this episode; its length is the most that a short episode takes
    entries: Ints  # by step since the last copy of the counts: its place among the transitions


class ShortEpisodeSimulator(Simulator):
    """A `Simulator` with the same law, for a model in which `has_short_episodes` holds."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.short_kernel: Any = None
        self._copy_counts()

    def advance(self, most_work: int = WORK_BETWEEN_PAUSES) -> bool:
        if self.walk.progress.phase == BEGINNING and self.random_policy is None:
            state = self.graph, self.walk, self.counters, self.checkpoints, self.recent
            n_noted = self.steps - self.steps_at_copy
            self.short_kernel = self.short_kernel or specialised(walk_short, *state, n_noted)
            if self.short_kernel(*state, n_noted):
                self.steps = int(self.walk.progress.steps)
                return True
        is_over = super().advance(most_work)
        if is_over:
            self._copy_counts()
        return is_over

    def reward_means(self, visits: Ints) -> tuple[Floats, Floats]:
        """Hand out the same read-only arrays again while they hold. Most steps pay nothing."""
        recent = self.recent
        if recent.has_new_means[0]:
            recent.has_new_means[0] = False
            rewards = frozen(recent.rewards.reshape(visits.shape).copy())
            squares = frozen(recent.squares.reshape(visits.shape).copy())
            self.handed_out = rewards, squares
        return self.handed_out

    def seen_transitions(self) -> DeferredCounts:
        """Leave the work until the counts are read. Early in a run, UCRL never reads them."""
        later = self.recent.entries[: self.steps - self.steps_at_copy]
        moves = self.mdp.pair_transitions
        layout = moves.indptr, moves.indices, self.mdp.n_states
        return DeferredCounts(partial(_add_up, *layout, self.entry_counts, later))

    def _copy_counts(self) -> None:
        """Start again from the counters, in new arrays, since deferred counts hold the old ones."""
        counters = self.counters
        self.entry_counts = counters.entry_counts.copy()
        self.steps_at_copy = self.steps
        self.recent = Recent(
            rewards=means(counters.pair_rewards, counters.pair_visits).copy(),
            squares=means(counters.pair_squares, counters.pair_visits).copy(),
            has_new_means=np.ones(1, bool),
            nodes=np.empty(1 + self.mdp.n_states // 4, np.int64),
            entries=np.empty(len(self.entry_counts), np.int64),
        )


def _add_up(indptr: Ints, states: Ints, n_states: int, earlier: Ints, later: Ints) -> SparseCounts:
    """Return the `earlier` counts of the entries, with one more for each entry in `later`."""
    counts = earlier.copy()
    np.add.at(counts, later, 1)
    return seen_entries(indptr, states, counts, n_states)


@kernel
def walk_short(
    graph: Graph,
    walk: Walk,
    counters: Counters,
    checkpoints: Checkpoints,
    recent: Recent,
    n_noted: int,
) -> bool:
    """Start an episode. Return True if it has ended soon, and before the next checkpoint.

    `recent.entries` holds `n_noted` steps already.
    """
    progress = walk.progress
    allow_a_step(walk.budgets)
    progress.remaining = checkpoints.times[progress.checkpoint] - progress.steps
    most_steps = min(len(recent.nodes), len(recent.entries) - n_noted, progress.remaining - 1)

    n_steps = 0
    is_over = False
    while n_steps < most_steps and not is_over:
        state = progress.position - n_nodes(graph)
        link_decisions(graph, walk, state, state + 1)
        node = node_at(graph, walk, progress.position)
        is_over = step(graph, walk, 1) == 0
        if is_over and stop_before_choice(graph, walk):
            break
        if is_over:  # a limit on pairs lets the last step go over it
            force_move(graph, walk)
        recent.nodes[n_steps] = node
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            if graph.goal[edge] == progress.position:
                recent.entries[n_noted + n_steps] = counters.entry[edge]
        n_steps += 1
    progress.steps += n_steps
    if not is_over:
        progress.phase = BEGUN
        return False

    for node in recent.nodes[:n_steps]:
        earned, gaps = add_node(graph, walk, counters, node)
        checkpoints.earned[progress.checkpoint] += earned
        checkpoints.gaps[progress.checkpoint] += gaps
        pair = counters.pair[node]
        if counters.pair_rewards[pair]:  # otherwise both means are still 0
            recent.rewards[pair] = counters.pair_rewards[pair] / counters.pair_visits[pair]
            recent.squares[pair] = counters.pair_squares[pair] / counters.pair_visits[pair]
            recent.has_new_means[0] = True
    return True
