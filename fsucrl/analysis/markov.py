"""The stationary law of a Markov chain, and how far an error in the chain can move it."""

from typing import Any, NamedTuple

import numpy as np
import scipy
from scipy import sparse

from .._support.checks import SUM_TOLERANCE, floats
from .._support.graphs import closed_classes
from .._support.sparse import Edges
from .._support.types import Floats, Ints
from .cycles import Cycles, class_numbers, find_cycles

MAX_STATES = 3_000  # of a chain held as a dense matrix


class ConditionNumbers(NamedTuple):
    """The condition numbers of a stationary law, in the L1 norm and in the largest entry."""

    kappa_1: float
    kappa_inf: float


def _square(matrix: Any) -> Any:
    """Return a square matrix, sparse or as an array of floats."""
    if not sparse.issparse(matrix):
        matrix = floats("the matrix", matrix)
    if matrix.ndim != 2 or not 0 < matrix.shape[0] == matrix.shape[1]:
        raise ValueError(f"the matrix has shape {matrix.shape}; give P[s, s'] of shape (S, S)")
    return matrix


def _read(square: Any) -> tuple[Edges, Ints]:
    """Return a chain's edges, and for each state 0 if it recurs or else -1."""
    matrix = sparse.csr_array(square, dtype=float, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    origin, end, chance = Edges.of(matrix)
    if not (chance > 0).all():
        i = (chance > 0).argmin()
        raise ValueError(f"matrix[{origin[i]}, {end[i]}] is {chance[i]}; give a number from 0 to 1")
    sums = matrix.sum(axis=1)
    wrong = np.abs(sums - 1) > SUM_TOLERANCE
    if wrong.any():
        row = wrong.argmax()
        raise ValueError(f"row {row} of the matrix sums to {sums[row]:.9g}; make it sum to 1")
    classes = closed_classes(matrix)
    if len(classes) > 1:
        raise ValueError(
            f"the chain has {len(classes)} recurrent classes, such as those of states "
            f"{classes[0][0]} and {classes[1][0]}, so its stationary law is not unique; pass "
            "just one"
        )
    return Edges(origin, end, chance / sums[origin]), class_numbers(classes, len(sums))


def _law(cycles: Cycles) -> Floats:
    return cycles.visits / cycles.visits.sum()


def _widest(rows: Floats) -> float:
    """Return the largest L1 distance between two rows, skipping rows too central to give it."""
    cdist = scipy.spatial.distance.cdist
    centre = np.median(rows[:: 1 + len(rows) // 16], axis=0)
    radii = cdist(rows, [centre], "cityblock")[:, 0]
    widest = 0.0
    for i in np.argsort(-radii):
        rivals = radii + radii[i] > widest  # by the triangle inequality
        if not rivals.any():
            break
        widest = max(widest, cdist(rows[rivals], rows[[i]], "cityblock").max())
        radii[i] = -np.inf
    return widest


def condition(edges: Edges, class_of: Ints) -> tuple[Floats, ConditionNumbers]:
    """Return the stationary law of a chain with one recurrent class, and its condition numbers."""
    n_states = len(class_of)
    cycles = find_cycles(edges, np.ones(n_states), class_of, hint=np.ones(n_states))
    law = _law(cycles)
    # Only differences between the rows of Z matter, so take the hub's row from each.
    rows = cycles.solver.totals(np.eye(n_states) - law)
    rows[cycles.hubs] = 0
    kappa_1 = _widest(rows) / 2
    kappa_inf = np.ptp(rows, axis=0).max() / 2
    return law, ConditionNumbers(float(kappa_1), float(kappa_inf))


def stationary_distribution(matrix: Any) -> Floats:
    """Return the law μ with ``μ P = μ`` of a chain that has one recurrent class.

    The algorithm of Grassmann, Taksar and Heyman (GTH) never subtracts, so each entry is accurate
    relative to its own size, even on a nearly reducible chain. The chain may be periodic.

    Parameters
    ----------
    matrix : array or sparse matrix of shape (S, S)

    Examples
    --------
    >>> fs.stationary_distribution([[1, 1e-17], [3e-17, 1]])
    array([0.75, 0.25])
    """
    edges, class_of = _read(_square(matrix))
    return _law(find_cycles(edges, np.ones(len(class_of)), class_of, careful=True))


def condition_numbers(matrix: Any) -> ConditionNumbers:
    """Return ``(kappa_1, kappa_inf)`` for a chain that has one recurrent class.

    If another chain's rows are each within ε of this one's in the L1 norm, its stationary law is
    within ``kappa_1 * ε`` in that norm, and within ``kappa_inf * ε`` in each entry. With the
    fundamental matrix ``Z = (I - P + 1 μᵀ)⁻¹``, ``kappa_1`` is half the largest L1 distance
    between two rows of Z and ``kappa_inf`` is half the largest span of a column (Definition 7.1).
    App. E.2 of Fruit et al. writes the second with mean passage times.

    Parameters
    ----------
    matrix : array or sparse matrix of shape (S, S)
        At most 3,000 states.

    Examples
    --------
    >>> fs.condition_numbers([[0.75, 0.25], [0.25, 0.75]])
    ConditionNumbers(kappa_1=2.0, kappa_inf=1.0)
    """
    matrix = _square(matrix)
    if matrix.shape[0] > MAX_STATES:
        raise ValueError(f"the chain has {matrix.shape[0]:,} states; give at most {MAX_STATES:,}")
    _, kappas = condition(*_read(matrix))
    return kappas
