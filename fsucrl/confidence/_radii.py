"""The widths of Fruit et al.'s Eq. 6, with the constants that their experiments used."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Ints, finite, number, whole


class Clock(NamedTuple):
    """What a radius depends on besides the visits. Its methods check nothing."""

    time: float
    delta: float
    n_states: int = 1
    n_actions: int = 1

    def mean(self, visits: Floats | Ints) -> Floats:
        log = np.log(2 * self.n_states * self.n_actions * self.time / self.delta)
        return np.sqrt(3.5 * log / np.maximum(visits, 1))

    def subexponential(self, visits: Floats | Ints, sigma: ArrayLike, b: ArrayLike) -> Floats:
        width = self.mean(visits)
        return np.maximum(np.multiply(sigma, width), np.multiply(b, width**2))

    def l1(self, visits: Floats | Ints, n_outcomes: int | Ints) -> Floats:
        log = np.log(2 * self.n_actions * self.time / self.delta)
        return np.sqrt(14 * log * n_outcomes / np.maximum(visits, 1))

    def bernstein(self, visits: Floats | Ints, n_outcomes: int | Ints) -> tuple[Floats, Floats]:
        """Return the factor of √(p(1 - p)), and the second term."""
        log = 4 * np.log(np.maximum(n_outcomes * np.log(self.time + 1) / self.delta, 1))
        rate = log / np.maximum(visits, 1)
        return np.sqrt(2 * rate), 7 / 3 * rate


def checked_clock(time: float, delta: float, n_states: int = 1, n_actions: int = 1) -> Clock:
    sizes = whole("n_states", n_states, 1), whole("n_actions", n_actions, 1)
    return Clock(number("time", time, 1), number("delta", delta, 0, 1, ends="(]"), *sizes)


def hoeffding_radius(
    visits: ArrayLike, *, time: float, n_states: int, n_actions: int, delta: float
) -> Floats:
    r"""Return the half-width for a mean reward (Eq. 6a), :math:`\sqrt{3.5 \ln(2SAt/\delta)/N}`.

    Examples
    --------
    >>> fs.confidence.hoeffding_radius([100, 400], time=1000, n_states=2, n_actions=2, delta=0.05)
    array([0.6476..., 0.3238...])
    """
    return checked_clock(time, delta, n_states, n_actions).mean(finite("visits", visits, 0))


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
    rules while visits are few. On either, each tail has probability at most
    :math:`(2SAt/\delta)^{-7/4}`. SUCRL uses it for an option's duration and total reward.

    Examples
    --------
    >>> clock = dict(time=1000, n_states=2, n_actions=2, delta=0.05)
    >>> fs.confidence.subexponential_radius([10, 1000], sigma=2, b=3, **clock)
    array([12.58...,  0.409...])
    """
    return checked_clock(time, delta, n_states, n_actions).subexponential(
        finite("visits", visits, 0), finite("sigma", sigma, 0), finite("b", b, 0)
    )


def l1_radius(
    visits: ArrayLike, *, time: float, n_states: int, n_actions: int, delta: float
) -> Floats:
    r"""Return UCRL's L1 radius for a row of transitions, :math:`\sqrt{14 S \ln(2At/\delta)/N}`.

    For a row of an option's chain, `n_states` is its number of inner states.

    Examples
    --------
    >>> radius = fs.confidence.l1_radius(400, time=1000, n_states=2, n_actions=2, delta=0.05)
    >>> print(f"{radius:.3f}")
    0.889
    """
    clock = checked_clock(time, delta, n_states, n_actions)
    return clock.l1(finite("visits", visits, 0), clock.n_states)


def bernstein_widths(
    p_hat: ArrayLike, visits: ArrayLike, *, time: float, delta: float, alpha: float = 1.0
) -> Floats:
    r"""Return a half-width for each entry of the rows `p_hat` (Eqs. 6b and 6c).

    It is :math:`\sqrt{2 \hat p (1 - \hat p) Z/N} + 7 \alpha Z/(3N)`, where
    :math:`Z = 4 \ln(K \ln(t + 1)/\delta)` and `K` is the length of a row. `visits` has one
    number for each row.

    Examples
    --------
    >>> fs.confidence.bernstein_widths([0.5, 0.5, 0], 1000, time=1e4, delta=0.05).round(3)
    array([0.171, 0.171, 0.059])
    """
    p, visits = finite("p_hat", p_hat, 0), finite("visits", visits, 0)
    if p.ndim == 0 or p.max() > 1 or visits.shape not in ((), p.shape[:-1]):
        raise ValueError(
            f"p_hat has shape {p.shape} and largest entry {p.max()}, and visits has shape "
            f"{visits.shape}; give rows of probabilities, and one count for each row"
        )
    slope, floor = checked_clock(time, delta).bernstein(visits[..., None], p.shape[-1])
    return slope * np.sqrt(p * (1 - p)) + number("alpha", alpha) * floor
