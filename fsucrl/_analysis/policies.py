"""The steps that every policy iteration here shares: route, compare, pick."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._checks import Floats, Ints
from .._models.tables import Choices, owners

EPSILON = float(np.finfo(float).eps)
MAX_ROUNDS = 20_000


def rounds() -> Iterator[int]:
    """Count the rounds of a policy iteration, and raise at the limit."""
    yield from range(MAX_ROUNDS)
    raise RuntimeError(f"policy iteration did not stop in {MAX_ROUNDS:,} rounds")


def restrict(choices: Choices, states: Ints) -> Choices:
    """Return the choices in a closed set of states, sorted by state, with the states renumbered."""
    number = np.full(choices.transitions.shape[1], -1)
    number[states] = np.arange(len(states))
    if len(states) == len(number) and (np.diff(choices.state) >= 0).all():
        return choices
    rows = np.argsort(number[choices.state], kind="stable")[(number[choices.state] < 0).sum() :]
    state, label, moves, rewards, durations = (column[rows] for column in choices)
    return Choices(number[state], label, moves[:, states], rewards, durations)


def best(choices: Choices, scores: Any) -> Ints:
    """Return each state's first choice of highest score. Choices are sorted by state."""
    firsts = np.flatnonzero(np.diff(choices.state, prepend=-1))
    top = scores == np.maximum.reduceat(scores, firsts)[choices.state]
    return np.minimum.reduceat(np.where(top, np.arange(len(top)), len(top)), firsts)


def drift(moves: sparse.csr_array, state: Ints, values: Any) -> Any:
    """Return each row's mean change of `values`. Subtracting first keeps rare moves exact."""
    change = values[moves.indices] - np.repeat(values[state], np.diff(moves.indptr))
    return np.add.reduceat(moves.data * change, moves.indptr[:-1])


class Router:
    """Finds choices that surely lead to given states, cheaply as a rule: a policy to start from."""

    def __init__(self, choices: Choices, costs: Floats) -> None:
        moves, (m, n) = choices.transitions, choices.transitions.shape
        rows = owners(moves.indptr)
        # Backwards, on states and then choices. A move costs as if repeated until it succeeds.
        weights = np.append(costs[rows] / np.maximum(moves.data, 1e-200), np.zeros(m))
        places = np.append(moves.indices, n + np.arange(m)), np.append(n + rows, choices.state)
        self.graph = sparse.csr_array((weights, np.int32(places)), shape=(n + m, n + m))
        self.n = n

    def towards(self, targets: Ints) -> Ints:
        """Return a choice for each state; it is negative at the targets."""
        found = csgraph.dijkstra(
            self.graph, indices=targets, min_only=True, return_predecessors=True
        )
        return found[1][: self.n].astype(np.int64) - self.n
