"""Algs. 1 and 2 on one dense row. The planners' sparse kernels are tested against these."""

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, distribution, finite, number


def read_row(p_hat: ArrayLike, values: ArrayLike) -> tuple[Floats, Floats]:
    """Check an estimate and its values. An estimate of all zeros, never tried, stays so."""
    p, u = finite("p_hat", p_hat, 0), finite("values", values)
    if p.shape != u.shape or p.ndim != 1 or not p.size:
        raise ValueError(
            f"p_hat has shape {p.shape} and values {u.shape}; give two vectors of one length"
        )
    return distribution("p_hat", p) if p.any() else p, u


def _fill(room: Floats, amount: float, order: ArrayLike) -> Floats:
    """Pour `amount` into places of the given `room`, in the given order."""
    filled, queue = np.zeros(len(room)), room[np.asarray(order)]
    filled[np.asarray(order)] = np.clip(amount - np.append(0, queue.cumsum()[:-1]), 0, queue)
    return filled


def maximize_l1(p_hat: ArrayLike, radius: float, values: ArrayLike) -> Floats:
    """Return the distribution `q` within L1 distance `radius` of `p_hat` with the largest q·values.

    This is Alg. 1: half the radius moves from the worst states to the best. A row of zeros has
    never been tried, and puts all its mass on the best state.

    Examples
    --------
    >>> fs.confidence.maximize_l1([0.5, 0.3, 0.2], 0.4, values=[0, 1, 2])
    array([0.3, 0.3, 0.4])
    """
    p, u = read_row(p_hat, values)
    q = p - _fill(p, number("radius", radius) / 2, np.argsort(-u, kind="stable")[::-1])
    q[u.argmax()] = 0
    q[u.argmax()] = max(0, 1 - q.sum())
    return q


def maximize_box(p_hat: ArrayLike, widths: ArrayLike, values: ArrayLike) -> Floats:
    """Return the distribution `q` with ``abs(q - p_hat) <= widths`` and the largest q·values.

    This is Alg. 2: every entry starts at its lower end, and the best states are filled first.
    A row of zeros has never been tried, and puts all its mass on the best state.

    Examples
    --------
    >>> fs.confidence.maximize_box([0.5, 0.3, 0.2], [0.2, 0.1, 0.1], values=[0, 1, 2])
    array([0.3, 0.4, 0.3])
    """
    (p, u), width = read_row(p_hat, values), finite("widths", widths, 0)
    if width.shape not in ((), p.shape):
        raise ValueError(f"widths has shape {width.shape}; give one number, or {len(p)}")
    freed, room = np.minimum(p, width), width if p.any() else 1
    return (
        p - freed + _fill(freed + room, freed.sum() + (not p.any()), np.argsort(-u, kind="stable"))
    )
