"""Confidence intervals for a mean: of one step's reward, or of an option's reward or duration."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._support.checks import finite
from .._support.jit import kernel
from .._support.types import Floats, Ints
from .level import Level


def hoeffding_radius(
    visits: ArrayLike, *, time: float, n_states: int, n_actions: int, delta: float
) -> Floats:
    r"""Return the half-width for a mean reward (chapter 3), :math:`\sqrt{3.5 \ln(2SAt/\delta)/N}`.

    Examples
    --------
    >>> level = dict(time=1000, n_states=2, n_actions=2, delta=0.05)
    >>> fs.confidence.hoeffding_radius([100, 400], **level)
    array([0.6476..., 0.3238...])
    """
    level = Level.checked(time, delta, n_states, n_actions)
    return _hoeffding(finite("visits", visits, 0), level)


def subexponential_radius(
    visits: ArrayLike,
    *,
    sigma: ArrayLike,
    b: ArrayLike = 0.0,
    time: float,
    n_states: int,
    n_actions: int,
    delta: float,
) -> Floats:
    r"""Return the half-width for the mean of a :math:`(\sigma, b)` sub-exponential variable.

    With `h` the `hoeffding_radius`, it is :math:`\max(\sigma h, b h^2)`. The second branch
    rules while visits are few. On either, for a fixed count, each tail has probability at most
    :math:`(2SAt/\delta)^{-7/4}`. SUCRL uses it for an option's duration and total reward.

    Examples
    --------
    >>> level = dict(time=1000, n_states=2, n_actions=2, delta=0.05)
    >>> fs.confidence.subexponential_radius([10, 1000], sigma=2, b=3, **level)
    array([12.58...,  0.409...])
    """
    level = Level.checked(time, delta, n_states, n_actions)
    visits = finite("visits", visits, 0)
    return subexponential(visits, level, finite("sigma", sigma, 0), finite("b", b, 0))


def _after_one_visit(level: Level) -> float:
    return math.sqrt(
        3.5 * math.log(2 * level.n_states * level.n_actions * level.time / level.delta)
    )


def _hoeffding(visits: Floats | Ints, level: Level) -> Floats:
    return _after_one_visit(level) / np.sqrt(np.maximum(visits, 1.0))


def subexponential(visits: Floats | Ints, level: Level, sigma: ArrayLike, b: ArrayLike) -> Floats:
    """Return `subexponential_radius`, for arguments that need no checking."""
    width = _hoeffding(visits, level)
    return np.maximum(np.multiply(sigma, width), np.multiply(b, width**2))


def upper_means(means: Floats, visits: Ints, level: Level, alpha: float) -> Floats:
    """Return ``min(mean + α · hoeffding_radius, 1)``, and 1 where there is no visit.

    The arrays have one row for each state and one column for each action.
    """
    upper = np.empty(means.shape)
    _fill_upper_means(means, visits, alpha * _after_one_visit(level), upper)
    return upper


@kernel
def _fill_upper_means(means: Floats, visits: Ints, width: float, upper: Floats) -> None:
    n_states, n_actions = upper.shape
    for state in range(n_states):
        for action in range(n_actions):
            n = visits[state, action]
            optimistic = float(means[state, action]) + width / math.sqrt(n) if n else 1.0
            upper[state, action] = 1.0 if optimistic > 1 else optimistic
