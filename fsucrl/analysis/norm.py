"""The distribution norm of Maillard, Mann and Mannor, and its dual."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._support.checks import distribution, finite
from .._support.sparse import owners
from .._support.types import Floats, Ints
from ..models.tables import Choices


def _law_beside(name: str, vector: Floats, p: ArrayLike) -> Floats:
    """Check that `p` is a distribution with the shape of the argument `name`, and return it."""
    law = distribution("p", p)
    if vector.shape != law.shape:
        raise ValueError(f"{name} has shape {vector.shape}; give {law.shape}, like p")
    return law


def _deviations(indptr: Ints, chances: Floats, values: Floats) -> Floats:
    """Return the standard deviation of `values` in each row of a sparse layout."""
    firsts = indptr[:-1]
    row = owners(indptr)
    # Counting from the likeliest outcome makes a constant give exactly 0, and keeps a rare one.
    is_likeliest = chances == np.maximum.reduceat(chances, firsts)[row]
    values = values - np.maximum.reduceat(np.where(is_likeliest, values, -np.inf), firsts)[row]
    values -= np.add.reduceat(chances * values, firsts)[row]
    # Unlike a sum of squares, hypot neither overflows nor underflows.
    return np.hypot.reduceat(np.sqrt(chances) * np.abs(values), firsts)


def distribution_norm(f: ArrayLike, p: ArrayLike) -> float:
    """Return ``‖f‖_p``, the standard deviation of the vector `f` under the distribution `p`.

    Examples
    --------
    >>> fs.distribution_norm([0, 1, 100], [0.5, 0.5, 0])
    0.5
    """
    values = finite("f", f)
    law = _law_beside("f", values, p)
    possible = law > 0
    return float(_deviations(np.array([0, possible.sum()]), law[possible], values[possible])[0])


def dual_norm(q: ArrayLike, p: ArrayLike) -> float:
    """Return ``‖q - p‖`` in the dual of the distribution norm at `p`.

    It is the largest ``(q - p) · f`` with ``‖f‖_p ≤ 1``, and equals ``√(Σ (q - p)²/p)`` by
    Lemma 10.2. It is not symmetric, and it is ``inf`` if `q` has mass where `p` has none.

    Examples
    --------
    >>> fs.dual_norm([1, 0], [0.5, 0.5]), fs.dual_norm([0.5, 0.5], [1, 0])
    (1.0, inf)
    """
    other = distribution("q", q)
    law = _law_beside("q", other, p)
    if other[law == 0].any():
        return math.inf
    possible = law > 0
    return math.sqrt(((other - law)[possible] ** 2 / law[possible]).sum())


def norms(choices: Choices, rises: Floats) -> Floats:
    """Return the standard deviation of a value over each choice's successors.

    `rises` has the change of that value along each transition.
    """
    return _deviations(choices.transitions.indptr, choices.transitions.data, rises)
