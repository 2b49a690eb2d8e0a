"""A fast path for UCRL in a large model, while every confidence set holds every distribution.

Each action may then lead to the best state, so the optimality equation needs no iteration: the
value of a state is its largest optimistic reward. The plain path, `Planner.iterate`, converges to
the same plan. Ties are broken uniformly there too, but with a random number for every pair.
"""

import math
from typing import Any

import numpy as np

from .._support.jit import helper, inline, kernel, nonnegative, specialised
from .._support.types import Floats, Ints
from ..confidence.sets import Sets, highest
from .plan import Plan
from .planner import Planner
from .state import Solver
from .ties import TIE

MANY_STATES = 1000

_KERNEL: list[Any] = []


def are_whole(planner: Planner, sets: Sets) -> bool:
    """Say whether the model is large, and no L1 ball in it has an estimate to stay near."""
    return len(sets.rows.states) == 0 and len(planner.solver.states) >= MANY_STATES


def solve_whole(planner: Planner, rewards: Floats, tolerance: float) -> Plan:
    solver = planner.solver
    n_states = len(solver.states)
    draws = np.zeros(n_states) if planner.rng is None else planner.rng.random(n_states)
    arguments = solver, rewards, draws, min(TIE, tolerance)
    if not _KERNEL:
        _KERNEL.append(specialised(_take_best_rewards, *arguments))
    _KERNEL[0](*arguments)
    return planner.last_plan()


@kernel
def _take_best_rewards(solver: Solver, rewards: Floats, draws: Floats, tie: float) -> None:
    """Fill the solver. Of the n best actions in a state, a draw in [0, 1) picks the ⌊n draw⌋-th."""
    are_equal = True  # as they are until some pair has been taken many times
    for pair in range(len(rewards)):
        are_equal &= rewards[pair] == rewards[0]

    for index in range(len(solver.states)):
        state = nonnegative(solver.states[index])
        first = nonnegative(solver.offsets[state])
        stop = solver.offsets[state + 1]
        least = best = rewards[0]
        if not are_equal:
            least, best = _extremes(solver.choices, first, stop, rewards)
        solver.values[state] = best
        if least >= best - tie:
            winner = first + int((stop - first) * draws[index])
            solver.best[state] = solver.choices[nonnegative(winner)]
        else:
            solver.best[state] = _draw_tied(
                solver.choices[first:stop], rewards, best - tie, draws[index]
            )

    gain = highest(solver.values, solver.targets, 0, len(solver.targets))
    for state in solver.states:
        solver.increments[nonnegative(state)] = gain
    solver.status.gain = gain
    solver.status.span = 0.0
    solver.status.sweeps = 1


@inline
def _extremes(choices: Ints, first: int, stop: int, rewards: Floats) -> tuple[float, float]:
    """Return the least and the largest reward of ``choices[first:stop]``."""
    least = math.inf
    best = -math.inf
    for place in range(first, stop):
        reward = rewards[nonnegative(choices[place])]
        least = reward if reward < least else least
        best = reward if reward > best else best
    return least, best


@helper
def _draw_tied(choices: Ints, rewards: Floats, cutoff: float, draw: float) -> int:
    """Return one of the choices whose reward is at least the cutoff."""
    n_tied = 0
    for choice in choices:
        n_tied += rewards[choice] >= cutoff
    to_pass = int(n_tied * draw)
    for choice in choices:
        to_pass -= rewards[choice] >= cutoff
        if to_pass < 0:
            break
    return choice
