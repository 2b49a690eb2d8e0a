"""Balls in the L1 norm: UCRL's confidence sets (chapters 2 and 3)."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._support.checks import finite, number, whole
from .._support.jit import by_reference, kernel, nonnegative
from .._support.types import Floats, Ints
from .floors import largest_support
from .level import Level
from .rows import Rows, pour, read_row
from .sets import highest, sort_entries


def l1_radius(
    visits: ArrayLike, *, time: float, n_states: int, n_actions: int, delta: float
) -> Floats:
    r"""Return UCRL's L1 radius for a row of transitions, :math:`\sqrt{14 S \ln(2At/\delta)/N}`.

    For a row of an option's chain, `n_states` is its number of inner states.

    Examples
    --------
    >>> level = dict(time=1000, n_states=2, n_actions=2, delta=0.05)
    >>> print(f"{fs.confidence.l1_radius(400, **level):.3f}")
    0.889
    """
    level = Level.checked(time, delta, n_states, n_actions)
    return _after_one_visit(level) / np.sqrt(np.maximum(finite("visits", visits, 0), 1.0))


def _after_one_visit(level: Level) -> Any:
    """Return the radius for N = 1: by row, if the level has a number of states for each."""
    log = math.log(2 * level.n_actions * level.time / level.delta)
    return (14 * log * level.n_states) ** 0.5


def weissman_radius(visits: ArrayLike, *, support_size: int, delta: float) -> Floats:
    r"""Return Weissman's bound on :math:`\|\hat p - p\|_1`, for `p` on at most `K` states.

    It is :math:`\sqrt{2 (\ln(2^K - 2) + \ln(1/\delta))/N}`, and 0 if `K` is 1: Hoeffding's
    inequality for each proper subset of the support. Which `K` states they are need not be known.

    Examples
    --------
    >>> fs.confidence.weissman_radius([100, 400], support_size=2, delta=0.05).round(3)
    array([0.272, 0.136])
    """
    log = -math.log(number("delta", delta, 0, 1, ends="(]"))
    return _weissman(finite("visits", visits, 0), whole("support_size", support_size, 1), log)


def weissman_union_radius(
    visits: ArrayLike,
    *,
    time: float,
    n_states: int,
    n_actions: int,
    delta: float,
    p_min: float | None = None,
) -> Floats:
    """Return `weissman_radius` at the level δ/(SAt), for as many states as `p_min` allows."""
    log = Level(time, delta, n_states, n_actions).union_log()
    return _weissman(visits, largest_support(p_min, n_states), log)


def _weissman(visits: ArrayLike, support_size: int, log: float) -> Floats:
    if support_size == 1:
        return np.zeros(np.shape(visits))[()]
    log_subsets = support_size * math.log(2) + math.log1p(-(0.5 ** (support_size - 1)))
    return np.sqrt(2 * (log_subsets + log) / np.maximum(visits, 1))


def maximize_l1(p_hat: ArrayLike, radius: float, values: ArrayLike) -> Floats:
    """Return the distribution `q` within L1 distance `radius` of `p_hat` with the largest q·values.

    This is Algorithm 2.1: half the radius moves from the worst states to the best. A row of zeros
    has never been tried, and puts all its mass on the best state.

    Examples
    --------
    >>> fs.confidence.maximize_l1([0.5, 0.3, 0.2], 0.4, values=[0, 1, 2])
    array([0.3, 0.3, 0.4])
    """
    p, u = read_row(p_hat, values)
    worst_first = np.argsort(-u, kind="stable")[::-1]
    q = p - pour(number("radius", radius) / 2, p, worst_first)
    best = u.argmax()
    q[best] = 0
    q[best] = max(0, 1 - q.sum())
    return q


@by_reference
class L1Balls(NamedTuple):
    """`maximize_l1` for many sparse rows (the book's Algorithm 2.1). See `sets` for the methods."""

    indptr: Ints
    states: Ints
    mass: Floats
    radius: Floats  # by row

    def prepare(self, values: Floats, targets: Ints, start: int, stop: int) -> float:
        return highest(values, targets, start, stop)

    def maximum(self, row: int, values: Floats, top: float) -> float:
        row = nonnegative(row)
        start = nonnegative(self.indptr[row])
        stop = self.indptr[row + 1]
        if start == stop or self.radius[row] >= 2:
            return top
        # Hope that the row is still sorted from the last sweep. If not, sort it and start again.
        while True:
            to_move = self.radius[row] / 2
            total = 0.0
            previous = -math.inf
            is_sorted = True
            entry = start
            # The worst states give their mass to the best one, whose value is `top`.
            while to_move > 0 and entry < stop:
                value = values[nonnegative(self.states[entry])]
                mass = self.mass[entry]
                moved = mass if mass < to_move else to_move
                rise = top - value if top > value else 0.0
                total += mass * value + moved * rise
                to_move -= mass
                is_sorted &= not value < previous
                previous = value
                entry += 1
            # The others keep theirs. Their order does not matter, if none is worse than those.
            while entry < stop:
                value = values[nonnegative(self.states[entry])]
                total += self.mass[entry] * value
                is_sorted &= not value < previous
                entry += 1
            if is_sorted:
                return total
            sort_entries(self.states, self.mass, start, stop, values)

    def l1_radii(self, sizes: Ints) -> Floats:
        return self.radius

    def largest_entry_change(self) -> Floats:
        return self.radius / 2


def l1_balls(rows: Rows, radius: Floats, n_columns: int, p_min: float | None = None) -> L1Balls:
    """Return the balls of the given radii."""
    return L1Balls(*rows, radius)


def holds_everything(most_visits: int, level: Level, alpha: float) -> bool:
    """Say whether even the smallest ball of the bound "hoeffding" holds every distribution."""
    return alpha * _after_one_visit(level) / math.sqrt(max(most_visits, 1)) >= 2


def whole_balls(n_rows: int) -> L1Balls:
    """Return balls that hold every distribution, as those of untried rows do."""
    no_states = np.zeros(0, np.int64)
    return L1Balls(np.zeros(n_rows + 1, np.int64), no_states, np.zeros(0), np.full(n_rows, 2.0))


def hoeffding_balls(
    rows: Rows, visits: Ints, level: Level, alpha: float, n_columns: int
) -> L1Balls:
    """Return the sets of the bound "hoeffding"."""
    radii = np.empty(len(visits))
    radii[:] = alpha * _after_one_visit(level)
    _divide_by_roots(radii, visits)
    return L1Balls(*rows, radii)


@kernel
def _divide_by_roots(radii: Floats, visits: Ints) -> None:
    """Divide by √max(1, N). For a small model, this takes half the time that NumPy does."""
    for row in range(len(radii)):
        radii[row] /= math.sqrt(visits[row]) if visits[row] > 1 else 1.0
