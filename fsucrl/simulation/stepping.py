"""Walking along the graph one step at a time: one random draw and one counter a step."""

from typing import NamedTuple

from .._support.bits import STRIDE, U, Words, bits, scramble
from .._support.jit import by_reference, helper, inline
from .._support.records import Record
from .._support.types import Ints
from .budgets import Budgets, spend_one
from .graph import Graph, draw, duration, n_nodes

# Why a stretch of the walk has stopped.
TIME_UP = 0  # it has reached a checkpoint
BLOCKED = 1  # a budget forbids the next move
EPISODE_OVER = 2
PAUSED = 3  # so that Python can hear Ctrl-C

# The phases of an episode.
BEGINNING = 0
BEGUN = 1  # the budgets are set, and nothing else is prepared
FOLLOWING = 2  # the policy, within the budget
FINISHING = 3  # the budget is spent, and the running choice goes on to its end


class Progress(Record):
    """How far a run has come."""

    position: int
    steps: int  # so far
    checkpoint: int  # the index of the next one
    remaining: int  # the steps until it
    phase: int  # of the episode
    work: int  # so far, in about the time of one plain step


@by_reference
class Walk(NamedTuple):
    """What changes as the agent moves."""

    chosen: Ints  # the policy's choice in each state, or -1
    budgets: Budgets
    edge_counts: Ints  # how often each edge has been taken
    rng: Words
    progress: Progress


@inline
def node_at(graph: Graph, walk: Walk, position: int) -> int:
    """Return the node from which the next move is made. At a decision, the policy picks it."""
    state = position - n_nodes(graph)
    return position if state < 0 else graph.first_node[walk.chosen[state]]


@helper
def step(graph: Graph, walk: Walk, steps: int) -> int:
    """Take `steps` steps, or stop before one that a budget forbids. Return how many were taken."""
    position = U(walk.progress.position)
    counter = walk.rng[0]
    taken = 0
    while taken < steps:
        word = walk.budgets.words[position]
        if not spend_one(walk.budgets, position, word):  # type: ignore[arg-type]
            break
        counter += STRIDE
        edge, position = draw(graph.slots, word, scramble(counter))
        walk.edge_counts[edge] += 1
        taken += duration(word)
    walk.rng[0] = counter
    walk.progress.position = position  # type: ignore[assignment]
    walk.progress.remaining -= taken
    return taken


@helper
def step_until_blocked(graph: Graph, walk: Walk, most_work: int) -> int:
    """Step until the checkpoint or a budget stops the walk, or pause after `most_work` steps."""
    steps = min(most_work, walk.progress.remaining)
    taken = step(graph, walk, steps)
    walk.progress.work += taken
    if taken < steps:
        return BLOCKED
    return PAUSED if walk.progress.remaining else TIME_UP


@helper
def force_move(graph: Graph, walk: Walk) -> None:
    """Make one move, whatever the budgets say."""
    progress = walk.progress
    edge, position = draw(graph.slots, walk.budgets.words[progress.position], bits(walk.rng))
    walk.edge_counts[edge] += 1
    progress.position = position  # type: ignore[assignment]
    progress.remaining -= 1
    progress.work += 1


@helper
def finish_choice(graph: Graph, walk: Walk, most_work: int) -> int:
    """Step until the running choice ends or the checkpoint comes, or pause after `most_work`."""
    progress = walk.progress
    pause_at = progress.work + min(most_work, progress.remaining)
    while progress.position < n_nodes(graph):
        if progress.work == pause_at:
            return PAUSED if progress.remaining else TIME_UP
        force_move(graph, walk)
    return EPISODE_OVER
