"""Explicit EVI (chapter 7): FSUCRLv1's planner, with a ball around each stationary law."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._support.checks import number
from .._support.types import Floats, Ints
from ..confidence.l1 import L1Balls
from ..confidence.sets import ChainSets, Sets, maximum
from ..models.inner_states import InnerStates
from ..models.smdp import SMDP
from . import pausing
from .condition import stationary_laws
from .known_model import KnownModel
from .plan import Plan
from .planner import Planner
from .state import Status

MAX_INNER_STATES = 1000  # of one option, since a condition number costs their cube


class BallWorth(NamedTuple):
    """An option is worth the largest μ·ζ in a ball around μ̂, as in Eq. (7.3) of the book.

    See `iteration` for the methods.
    """

    offsets: Ints  # option o has the nodes offsets[o]:offsets[o + 1], its start first
    reward: Floats  # by option: r̃ at its start
    best_later_reward: Floats  # by option: the largest r̃ at its other inner states
    zeta: Floats  # ζ, by node
    balls: L1Balls  # a row for each option

    def worth(self, option: int, advantage: float, cutoff: float, status: Status) -> float:
        start = self.offsets[option]
        self.zeta[start] = self.reward[option] + advantage
        pausing.spend(status, self.offsets[option + 1] - start)
        largest_zeta = max(self.zeta[start], self.best_later_reward[option])
        return maximum(self.balls, option, self.zeta, largest_zeta)

    def inner_tolerance(self, status: Status) -> float:
        return 0.0


class ExplicitEVI(Planner):
    """`explicit_evi` from counts: FSUCRLv1's planner. It is made as `EVI` is.

    Examples
    --------
    >>> class Planned:
    ...     def start(self, problem, rng):
    ...         self.plausible = fs.PlausibleModels(problem)
    ...         self.evi = fs.planning.ExplicitEVI(problem)
    ...         return self
    ...     def plan(self, counts):
    ...         rewards = self.plausible.upper_rewards(counts)
    ...         ends, chains = self.plausible.end_states(counts), self.plausible.chains(counts)
    ...         return self.evi.solve(rewards, ends, chains, kappa=1).policy
    >>> result = fs.run(Planned(), fs.domains.grid_with_options(size=3, max_duration=2), 1e7)
    >>> bool(result.regret[-1] < 0.1 * result.gain * 1e7)
    True
    """

    def solve(
        self,
        rewards: ArrayLike,
        ends: Sets,
        chains: ChainSets,
        *,
        kappa: float | None = None,
        **controls: Any,
    ) -> Plan:
        """Plan for optimistic `rewards`, of shape (S, A), and the sets of `ends` and `chains`.

        If `kappa` is given, it takes the place of every estimated condition number.
        """
        self.cover(ends)
        self.check_chains(chains)
        inner = chains.inner
        if kappa is not None:
            kappa = number("kappa", kappa, ends="(]")

        zeta = self.read_rewards(rewards, self.problem.available.shape)[inner.pairs]
        starts = inner.offsets[:-1].clip(max=len(inner) - 1)  # an absent option's is never read
        later = zeta.copy()
        later[starts[inner.present]] = -np.inf
        valuation = BallWorth(
            offsets=inner.offsets,
            reward=zeta[starts],
            best_later_reward=_largest_by_option(inner, later),
            zeta=zeta,
            balls=_balls_around_laws(chains, kappa),
        )
        return self.iterate(valuation, ends, **controls)


def _balls_around_laws(chains: ChainSets, kappa: float | None) -> L1Balls:
    """Return the balls of Eq. (7.2): around μ̂, with radius κ̂ times the largest radius of a row.

    The ball holds every distribution if the option has an untried row, or if its estimated chain
    may never restart.
    """
    inner = chains.inner
    sizes = np.diff(inner.offsets)
    if sizes.max() > MAX_INNER_STATES:
        raise ValueError(
            f"an option has {sizes.max():,} inner states, and the explicit form takes at most "
            f"{MAX_INNER_STATES:,}; use the nested form (version 2)"
        )
    is_tried = np.diff(chains.rows.indptr) > 0
    row_radii = np.where(is_tried, chains.rows.l1_radii(inner.sizes), np.inf)
    largest_radius = _largest_by_option(inner, row_radii)

    # A radius of 2 holds every distribution, and κ is at least ½. So many options need no κ.
    least_kappa = 0.5 if kappa is None else kappa
    needed = np.flatnonzero(largest_radius * least_kappa < 2)
    laws, kappas = stationary_laws(needed, inner, chains.rows)

    radius = np.full(len(sizes), 2.0)
    known = np.isfinite(kappas)
    radius[known] = largest_radius[known] * (kappas[known] if kappa is None else kappa)
    return L1Balls(inner.offsets, np.arange(len(inner)), laws, radius)


def _largest_by_option(inner: InnerStates, by_node: Floats) -> Floats:
    largest = np.full(len(inner.offsets) - 1, np.inf)
    largest[inner.present] = np.maximum.reduceat(by_node, inner.offsets[inner.present])
    return largest


def explicit_evi(
    smdp: SMDP,
    radius: ArrayLike = 0.0,
    *,
    chain_radius: ArrayLike = 0.0,
    reward_radius: ArrayLike = 0.0,
    kappa: float | None = None,
    **controls: Any,
) -> Plan:
    r"""FSUCRLv1's planner (Algorithm 7.2), with an L1 ball around each option's stationary law.

    The ball's radius is Seneta's :math:`\kappa`, or `kappa` if given, times the largest L1 radius
    of a row of the option's chain. `radius` bounds each option's end-state law. For each
    primitive pair, `chain_radius` bounds the rows that use it, and `reward_radius` its reward.

    Examples
    --------
    >>> smdp = fs.domains.grid_with_options(size=4, max_duration=2)
    >>> round(fs.planning.explicit_evi(smdp).gain, 4)
    0.25
    """
    known = KnownModel(smdp, SMDP, controls)
    rewards = known.upper_rewards(reward_radius)
    ends = known.end_states(radius)
    chains = known.chains(chain_radius)
    plan = ExplicitEVI(known.problem).solve(rewards, ends, chains, kappa=kappa, **known.controls)
    return known.in_own_units(plan)
