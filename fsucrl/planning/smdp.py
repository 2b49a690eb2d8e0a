"""Extended value iteration with options as black boxes (chapter 5): SUCRL's planner."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._support.checks import finite, number
from .._support.types import Floats
from ..confidence.sets import Sets
from ..models.smdp import SMDP
from .known_model import KnownModel
from .plan import Plan
from .planner import Planner
from .state import Status


class RatioWorth(NamedTuple):
    """An option is worth (R̃ + max b·u - u(s)) / τ̃, as in Eq. (5.2) of the book.

    The most favourable duration τ̃ is the shortest if the total is a gain, and the longest if it is
    a loss. See `iteration` for the methods.
    """

    reward: Floats  # R̃, by option
    shortest: Floats
    longest: Floats

    def worth(self, option: int, advantage: float, cutoff: float, status: Status) -> float:
        total = self.reward[option] + advantage
        return total / (self.shortest[option] if total > 0 else self.longest[option])

    def inner_tolerance(self, status: Status) -> float:
        return 0.0


class SMDPEVI(Planner):
    """`smdp_evi` from counts: SUCRL's planner. It is made as `EVI` is.

    Examples
    --------
    >>> class Planned:
    ...     def start(self, problem, rng):
    ...         self.plausible, self.evi = fs.PlausibleModels(problem), fs.planning.SMDPEVI(problem)
    ...         return self
    ...     def plan(self, counts):
    ...         rewards = counts.option_rewards + 5 / np.sqrt(counts.option_visits + 1)
    ...         ends = self.plausible.end_states(counts, alpha=0.1)
    ...         return self.evi.solve(rewards, counts.option_durations, ends, tau_max=2).policy
    >>> result = fs.run(Planned(), fs.domains.grid_with_options(size=3, max_duration=2), 1e6)
    >>> bool(result.regret[-1] < 0.1 * result.gain * 1e6)
    True
    """

    def solve(
        self,
        rewards: ArrayLike,
        durations: ArrayLike,
        ends: Sets,
        *,
        tau_max: float,
        tau_min: float = 1.0,
        duration_radius: ArrayLike = 0.0,
        **controls: Any,
    ) -> Plan:
        """Plan for optimistic total `rewards`, estimated `durations` and the sets of `ends`.

        The arrays have shape (O,). The other arguments are those of `smdp_evi`.
        """
        self.cover(ends)
        shape = self.problem.option_starts.shape
        tau_min = number("tau_min", tau_min, 1)
        tau_max = number("tau_max", tau_max, tau_min)
        durations = finite("durations", durations)
        radius = finite("duration_radius", duration_radius, 0)
        if durations.shape != shape or radius.shape not in ((), shape):
            raise ValueError(
                f"durations has shape {durations.shape} and duration_radius {radius.shape}; give "
                f"one number for each option: {shape}"
            )

        # No step pays more than 1, so an option must last long enough to earn its reward.
        reward = np.minimum(self.read_rewards(rewards, shape), tau_max)
        least = np.maximum(reward, tau_min)
        shortest = np.minimum(np.maximum(durations - radius, least), tau_max)
        longest = np.minimum(np.maximum(durations + radius, least), tau_max)
        return self.iterate(RatioWorth(reward, shortest, longest), ends, **controls)


def smdp_evi(
    smdp: SMDP,
    radius: ArrayLike = 0.0,
    *,
    reward_radius: ArrayLike = 0.0,
    duration_radius: ArrayLike = 0.0,
    tau_min: float = 1.0,
    tau_max: float | None = None,
    **controls: Any,
) -> Plan:
    r"""SUCRL's planner (Eq. 5.2), which treats an option as a black box.

    The increment :math:`Lu(s) - u(s)` is
    :math:`\max_o (\tilde R + \max_b b \cdot u - u(s)) / \tilde\tau`. For each
    option, `radius` bounds the law of its end state, `reward_radius` its mean total reward and
    `duration_radius` its mean duration. An optimistic duration stays from `tau_min` to `tau_max`
    (by default the longest mean duration), and is long enough to earn its reward.

    Examples
    --------
    >>> smdp = fs.domains.grid_with_options(size=4, max_duration=2)
    >>> round(fs.planning.smdp_evi(smdp).gain, 4)
    0.25
    """
    known = KnownModel(smdp, SMDP, controls)
    totals = smdp.rewards + known.by_option("reward_radius", reward_radius)
    plan = SMDPEVI(known.problem).solve(
        (totals - known.low * smdp.durations) / known.unit,
        smdp.durations,
        known.end_states(radius),
        duration_radius=known.by_option("duration_radius", duration_radius),
        tau_min=tau_min,
        tau_max=max(1.0, smdp.durations.max()) if tau_max is None else tau_max,
        **known.controls,
    )
    return known.in_own_units(plan)
