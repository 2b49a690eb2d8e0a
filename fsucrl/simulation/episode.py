"""One episode, through any number of checkpoints, in a single call from Python."""

from typing import NamedTuple

from .._support.jit import helper, kernel
from .._support.types import Floats, Ints
from ..learners.episodes import ENDLESS
from .budgets import Budgets, is_strictly_spent
from .counters import Counters, add_new_steps
from .graph import Graph, n_nodes
from .leaping import begin_leaping, finish_or_ask, leap
from .rates import Leaper
from .stacks import Stacks
from .stepping import (
    BEGINNING,
    BEGUN,
    BLOCKED,
    EPISODE_OVER,
    FINISHING,
    FOLLOWING,
    PAUSED,
    Walk,
    finish_choice,
    force_move,
    node_at,
    step_until_blocked,
)


class Checkpoints(NamedTuple):
    """When to record the regret, and what has happened since the checkpoint before."""

    times: Ints
    earned: Floats
    gaps: Floats


@kernel
def advance(
    graph: Graph,
    walk: Walk,
    counters: Counters,
    stacks: Stacks,
    leaper: Leaper,
    checkpoints: Checkpoints,
    most_work: int,
) -> bool:
    """Go on until the episode or the run is over, and return True, or pause after `most_work`.

    A pause with a stake in the leaper's state asks for `wells.cross_wells`.
    """
    progress = walk.progress
    may_leap = len(stacks.pool) > 0
    if progress.phase == BEGINNING:
        allow_a_step(walk.budgets)
        progress.phase = BEGUN
    if progress.phase == BEGUN:
        link_decisions(graph, walk, 0, len(walk.chosen))
        if may_leap:
            begin_leaping(graph, walk, leaper)
        progress.phase = FOLLOWING

    pause_at = progress.work + most_work
    while progress.work < pause_at and not leaper.state.stake:
        until = checkpoints.times[progress.checkpoint]
        progress.remaining = until - progress.steps
        if progress.phase == FINISHING and may_leap:
            outcome = finish_or_ask(graph, walk, leaper, pause_at - progress.work)
        elif progress.phase == FINISHING:
            outcome = finish_choice(graph, walk, pause_at - progress.work)
        elif may_leap:
            outcome = leap(graph, walk, stacks, leaper, pause_at - progress.work)
        else:
            outcome = step_until_blocked(graph, walk, pause_at - progress.work)
        if outcome == BLOCKED and not stop_before_choice(graph, walk):
            force_move(graph, walk)
            progress.phase = FINISHING
            outcome = PAUSED
        progress.steps = until - progress.remaining

        if outcome != PAUSED:
            earned, gaps = add_new_steps(graph, walk, counters)
            checkpoints.earned[progress.checkpoint] += earned
            checkpoints.gaps[progress.checkpoint] += gaps
            progress.work += len(walk.edge_counts)
            if progress.steps == until:
                progress.checkpoint += 1
            if outcome in (BLOCKED, EPISODE_OVER) or progress.checkpoint == len(checkpoints.times):
                progress.phase = BEGINNING
                return True
    return False


@helper
def allow_a_step(budgets: Budgets) -> None:
    """Raise every limit to at least 1."""
    for counter in range(len(budgets.left)):
        budgets.left[counter] = max(1, budgets.left[counter])
    budgets.left[0] = ENDLESS


@helper
def link_decisions(graph: Graph, walk: Walk, first_state: int, stop_state: int) -> None:
    """Make the decision in each of these states act as the first node of its choice."""
    budgets = walk.budgets
    for state in range(first_state, stop_state):
        choice = walk.chosen[state]
        if choice >= 0:
            decision = n_nodes(graph) + state
            budgets.words[decision] = budgets.words[graph.first_node[choice]]
            for kind in range(len(budgets.others)):
                budgets.others[kind, decision] = budgets.others[kind, graph.first_node[choice]]


@helper
def stop_before_choice(graph: Graph, walk: Walk) -> bool:
    """If the blocked move would start a choice that the budget forbids, stay at the decision.

    Say whether that is so. A lottery may already have drawn the choice, and that draw is dropped.
    """
    position = walk.progress.position
    node = node_at(graph, walk, position)
    choice = graph.choice[node]
    if node != graph.first_node[choice] or not is_strictly_spent(walk.budgets, position):
        return False
    walk.progress.position = n_nodes(graph) + graph.start[choice]
    return True
