"""Boxes, which give each entry of a row its own interval, from Bernstein's inequality."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._support.checks import finite, number
from .._support.jit import inline, nonnegative
from .._support.types import Floats, Ints
from .level import Level
from .rows import Rows, pour, read_row
from .sets import sort_entries


def bernstein_widths(
    p_hat: ArrayLike, visits: ArrayLike, *, time: float, delta: float, alpha: float = 1.0
) -> Floats:
    r"""Return a half-width for each entry of the rows `p_hat` (Fruit et al., Eqs. 6b and 6c).

    It is :math:`\sqrt{2 \hat p (1 - \hat p) Z/N} + 7 \alpha Z/(3N)`, where
    :math:`Z = 4 \ln(K \ln(t + 1)/\delta)` and `K` is the length of a row. `visits` has one
    number for each row. `Z` has no union bound over the rows, so for many rows `delta` must be
    smaller than the chance of failure that you accept.

    Examples
    --------
    >>> fs.confidence.bernstein_widths([0.5, 0.5, 0], 1000, time=1e4, delta=0.05).round(3)
    array([0.171, 0.171, 0.059])
    """
    p = finite("p_hat", p_hat, 0)
    visits = finite("visits", visits, 0)
    if p.ndim == 0 or p.max() > 1 or visits.shape not in ((), p.shape[:-1]):
        raise ValueError(
            f"p_hat has shape {p.shape} and largest entry {p.max()}, and visits has shape "
            f"{visits.shape}; give rows of probabilities, and one count for each row"
        )
    slope, base = _two_terms(visits[..., None], Level.checked(time, delta, p.shape[-1]))
    return slope * np.sqrt(p * (1 - p)) + number("alpha", alpha) * base


def _two_terms(visits: Floats | Ints, level: Level) -> tuple[Floats, Floats]:
    """Return the factor of √(p̂(1 - p̂)) in a half-width, and the term that has no p̂."""
    log = 4 * np.log(np.maximum(level.n_states * np.log(level.time + 1) / level.delta, 1))
    rate = log / np.maximum(visits, 1)
    return np.sqrt(2 * rate), 7 / 3 * rate


def maximize_box(p_hat: ArrayLike, widths: ArrayLike, values: ArrayLike) -> Floats:
    """Return the distribution `q` with ``abs(q - p_hat) <= widths`` and the largest q·values.

    This is Algorithm 2.2: every entry starts at its lower end, and the best states fill first.
    A row of zeros has never been tried, and puts all its mass on the best state.

    Examples
    --------
    >>> fs.confidence.maximize_box([0.5, 0.3, 0.2], [0.2, 0.1, 0.1], values=[0, 1, 2])
    array([0.3, 0.4, 0.3])
    """
    p, u = read_row(p_hat, values)
    width = finite("widths", widths, 0)
    if width.shape not in ((), p.shape):
        raise ValueError(f"widths has shape {width.shape}; give one number, or {len(p)}")
    best_first = np.argsort(-u, kind="stable")
    if not p.any():
        return pour(1, np.ones(len(p)), best_first)
    freed = np.minimum(p, width)
    return p - freed + pour(freed.sum(), freed + width, best_first)


class Boxes(NamedTuple):
    """`maximize_box` for many sparse rows. See `sets` for the methods.

    An entry's half-width is ``slope · √(p̂(1 - p̂)) + base``. So all the unseen states of a row have
    the same room, `base`, and a run of them is filled at once, from running totals of the values.
    """

    indptr: Ints
    states: Ints
    mass: Floats
    slope: Floats  # by row
    base: Floats  # by row
    rank: Floats  # by state, with 0 for the best; infinite for a state that is not a target
    ranked: Floats  # the targets' values, from the best
    totals: Floats  # totals[k] is the sum of the k best values

    def prepare(self, values: Floats, targets: Ints, start: int, stop: int) -> int:
        sort_entries(targets, self.ranked, start, stop, values)
        for place in range(stop - start):
            state = targets[stop - 1 - place]
            self.rank[state] = place
            self.ranked[place] = values[state]
            self.totals[place + 1] = self.totals[place] + values[state]
        return stop - start

    def maximum(self, row: int, values: Floats, n_targets: int) -> float:
        row = nonnegative(row)
        start = nonnegative(self.indptr[row])
        stop = self.indptr[row + 1]
        base = self.base[row]
        if start == stop or base >= 1:
            return self.ranked[0]

        # Put every entry at its lower end. That frees some mass.
        spare = 0.0
        total = 0.0
        previous = -1.0
        is_sorted = True
        for entry in range(start, stop):
            p = self.mass[entry]
            state = nonnegative(self.states[entry])
            freed = min(p, _half_width(self, row, p))
            spare += freed
            total += (p - freed) * values[state]
            is_sorted &= self.rank[state] >= previous
            previous = self.rank[state]
        if not is_sorted:
            sort_entries(self.states, self.mass, start, stop, self.rank)

        # From the best state down, fill the unseen states before each seen one, and then that one.
        place = 0
        for entry in range(start, stop):
            p = self.mass[entry]
            state = nonnegative(self.states[entry])
            rank = int(min(self.rank[state], n_targets))
            if (rank - place) * base >= spare:
                break
            spare -= (rank - place) * base
            total += base * (self.totals[rank] - self.totals[place])
            width = _half_width(self, row, p)
            added = min(spare, min(p, width) + width)
            spare -= added
            total += added * values[state]
            place = min(rank + 1, n_targets)

        # What is left fills some more unseen states, and part of the next.
        if spare > 0 and base > 0 and place < n_targets:
            n_full = int(min(spare / base, n_targets - 1 - place))
            total += base * (self.totals[place + n_full] - self.totals[place])
            total += (spare - n_full * base) * self.ranked[place + n_full]
        return total

    def l1_radii(self, sizes: Ints) -> Floats:
        """Return the sum of each row's half-widths, over its `sizes` states."""
        roots = np.append(0, np.sqrt(self.mass * (1 - self.mass)).cumsum())
        return self.slope * np.diff(roots[self.indptr]) + self.base * sizes

    def largest_entry_change(self) -> Floats:
        return self.slope / 2 + self.base


@inline
def _half_width(sets: Boxes, row: int, p: float) -> float:
    return sets.slope[row] * math.sqrt(p * (1 - p)) + sets.base[row]


def make_boxes(rows: Rows, slope: Floats, base: Floats, n_columns: int) -> Boxes:
    """Return the boxes of half-width ``slope · √(p̂(1 - p̂)) + base``."""
    rank = np.full(n_columns, np.inf)
    return Boxes(*rows, slope, base, rank, np.zeros(n_columns), np.zeros(n_columns + 1))


def even_boxes(rows: Rows, radius: Floats, n_columns: int, p_min: float | None = None) -> Boxes:
    """Return the boxes that give every entry of a row the same half-width."""
    return make_boxes(rows, np.zeros(len(radius)), radius, n_columns)


def bernstein_boxes(rows: Rows, visits: Ints, level: Level, alpha: float, n_columns: int) -> Boxes:
    """Return the sets of the bound "bernstein"."""
    slope, base = _two_terms(visits, level)
    return make_boxes(rows, slope, alpha * base, n_columns)
