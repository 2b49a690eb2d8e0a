"""A check of a reader's own confidence set."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy
from scipy import sparse

from .._support.jit import as_python
from .._support.types import Floats, Ints
from .bound import Bound, read_bound
from .dense_rows import Block
from .level import Level
from .making import SetMaker
from .own_sets import checked_maximizer
from .rows import Rows
from .sets import Sets

_DELTA = 0.05
_SAMPLES = 200  # of each size, for the test of coverage
_SLACK = 1e-6  # for a maximiser that searches numerically

# True rows, with a zero, a rare entry and a certain one.
_TRUTHS = [[0.5, 0.5], [0.7, 0.2, 0.1, 0], [0, 1, 0], [0.1, 0.1, 0.2, 0.3, 0.3]]


def check_bound(bound: Bound | str, *, p_min: float | None = None) -> None:
    """Try a bound on sampled rows, and raise `ValueError` at the first fault, which it describes.

    It checks that

    - the radius has the right shape, is not negative, and makes the set shrink with the visits;
    - `maximize` returns a distribution that no other point of the set beats, and gives the same
      answer each time, compiled or not;
    - the set holds the estimate, and lets some mass go to an unseen state (unless there is a
      `p_min`, which may forbid both);
    - the set is optimistic: it offers the true row's value in at least 1 - δ of the samples.

    Passing is evidence and not proof. A radius that is slightly too small will pass.

    Parameters
    ----------
    bound : Bound or str
    p_min : float, optional
        For a bound that takes it. Rows with a rarer entry are left out.

    Examples
    --------
    >>> fs.confidence.check_bound("bernstein")
    >>> def tiny(visits):
    ...     return 0.01 / np.sqrt(visits)
    >>> fs.confidence.check_bound(fs.confidence.Bound(tiny, fs.confidence.maximize_l1))
    Traceback (most recent call last):
    ValueError: the sets are too small: ...
    """
    maker = SetMaker(read_bound(bound, p_min), p_min)
    rng = np.random.default_rng(0)
    for truth in map(np.array, _TRUTHS):
        if truth[truth > 0].min() < (p_min or 0):
            continue
        for visits in 1, 30, 1000, 10**6:
            counts = rng.multinomial(visits, truth, size=_SAMPLES)
            _check_maximizer(maker, counts[0], rng)
            _check_coverage(maker, truth, counts, rng)
        _check_shrinking(maker, truth, rng)


def _level(counts: Ints) -> Level:
    return Level(2 * int(counts[0].sum()) + 1, _DELTA, counts.shape[1], 2)


def _best_values(maker: SetMaker, counts: Ints, values: Floats) -> Floats:
    """Return the largest q·values around each row of counts, as a planner would find it."""
    n_rows, n_states = counts.shape
    states = np.arange(n_states)
    visits = counts.sum(axis=1)
    rows = Rows.from_counts(sparse.csr_array(counts), visits)
    sets = maker.make(rows, visits, _level(counts), 1.0, [Block(0, n_rows, states)], n_states)
    return Sets(sets, states, states, n_states).best_values(values)


def _value_vectors(n_states: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Yield values that favour one state, that shun one, that tie, and that are far from 0."""
    yield from np.eye(n_states)
    yield from -np.eye(n_states)
    yield np.zeros(n_states)
    yield from rng.normal(size=(4, n_states))
    yield rng.normal(size=n_states) - 50
    yield rng.normal(size=n_states) * 50


def _check_maximizer(maker: SetMaker, counts: Ints, rng: np.random.Generator) -> None:
    table = counts[None, :]
    p_hat = counts / counts.sum()
    estimate = p_hat[None, :] if maker.arguments.needs_estimate else None
    radius = maker.radius(table.sum(axis=1), _level(table), len(counts), 1.0, estimate)[0]
    maximize: Any = as_python(maker.bound.maximize)
    if maker.p_min is not None and maker.arguments.maximize_takes_p_min:
        maximize = partial(maximize, p_min=maker.p_min)
    vectors = list(_value_vectors(len(counts), rng))
    points = np.array([checked_maximizer(maximize, p_hat, radius, u) for u in vectors])

    for values, q in zip(vectors, points, strict=True):
        slack = _SLACK * (1 + np.abs(values).max())
        case = f"for p_hat {p_hat}, radius {radius} and values {values}, maximize returned {q}"
        rival = points[(points @ values).argmax()]
        if rival @ values > q @ values + slack:
            raise ValueError(
                f"maximize does not find the maximum: {case}. But {rival}, which it returned for "
                "other values, is in the same set and is better"
            )
        if maker.p_min is None and p_hat @ values > q @ values + slack:
            raise ValueError(f"the set must hold the estimate: {case}, which is worse than p_hat")
        if abs(_best_values(maker, table, values)[0] - q @ values) > slack:
            raise ValueError(
                f"maximize must depend on its arguments alone: {case}, and something else when a "
                "planner called it"
            )

    closed = (p_hat == 0) & (points.max(axis=0) <= 0)
    if maker.p_min is None and closed.any():
        raise ValueError(
            f"the set gives no mass to an unseen state: for p_hat {p_hat} and radius {radius}, "
            f"state {closed.argmax()} gets none even when it is the best. A rare move may not have "
            "been seen yet, and planning may not converge; leave some room for it"
        )


def _check_coverage(maker: SetMaker, truth: Floats, counts: Ints, rng: np.random.Generator) -> None:
    missed = np.zeros(len(counts), bool)
    for values in [*np.eye(len(truth)), *-np.eye(len(truth)), rng.normal(size=len(truth))]:
        missed |= _best_values(maker, counts, values) < truth @ values - _SLACK
    chance_of_so_many = scipy.special.bdtrc(missed.sum() - 1, len(counts), _DELTA)
    if chance_of_so_many <= 1e-6:
        raise ValueError(
            f"the sets are too small: with {counts[0].sum():,} visits to the row {truth}, they "
            f"left out the truth in {missed.sum()} of {len(counts)} samples, where delta is "
            f"{_DELTA}; widen the radius, and use the learner's alpha_p to shrink it"
        )


def _check_shrinking(maker: SetMaker, truth: Floats, rng: np.random.Generator) -> None:
    counts = rng.multinomial(10**12, truth, size=1)
    for values in np.eye(len(truth)):
        excess = _best_values(maker, counts, values)[0] - truth @ values
        if excess > 0.01:
            raise ValueError(
                f"the sets do not shrink: after 1e12 visits to the row {truth}, an entry may still "
                f"be {excess:.2g} too large, so a learner would explore for ever; make the radius "
                "fall to 0 as the visits grow"
            )
