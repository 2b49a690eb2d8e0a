"""Optimism with primitive actions."""

from dataclasses import dataclass

import numpy as np

from .._checks import Ints
from .._kernels.sweeps import Ratio
from .._protocol import Counts, Planner, Problem
from ..confidence._sets import BOUNDS, Evidence, Rows
from .optimist import Optimist, check_kind, check_settings


@dataclass(frozen=True, kw_only=True)
class UCRL:
    """UCRL2 for an MDP: each episode follows the best policy of the best plausible model.

    Parameters
    ----------
    bound : str
        The confidence set for transitions: ``"hoeffding"`` (L1 balls) or ``"bernstein"`` (boxes).
    alpha_p, alpha_r : float
        They multiply the radii of transitions and of rewards; under Bernstein, `alpha_p`
        multiplies the second term only. Below 1, learning is faster and the guarantee is lost.
    delta : float, optional
        The confidence level. By default ``1/sqrt(decisions + 1)``, as in the paper's experiments.
    p_min : float, optional

    Examples
    --------
    >>> result = fs.run(fs.UCRL(bound="bernstein"), fs.domains.river_swim(), 1e6)
    >>> bool(result.regret[-1] < 0.05 * result.gain * 1e6)
    True
    """

    bound: str = "hoeffding"
    alpha_p: float = 1.0
    alpha_r: float = 1.0
    delta: float | None = None
    p_min: float | None = None

    def __post_init__(self) -> None:
        check_settings(self, BOUNDS)

    def start(self, problem: Problem, rng: np.random.Generator) -> Planner:
        """Return the planner for one run."""
        check_kind(self, problem, options=False)
        return _Planner(self, problem, rng)


class _Planner(Optimist):
    def plan(self, counts: Counts) -> Ints:
        learner, n, visits = self.learner, self.problem.n_states, counts.visits.ravel()
        rows, clock = Rows.of(counts.transitions, visits), self.pair_clock(counts)
        sets = BOUNDS[learner.bound](
            Evidence(rows, visits, n, n, clock, learner.alpha_p, learner.p_min)
        )
        one_step = np.ones(len(visits))
        form = Ratio(self.optimistic_rewards(counts), one_step, one_step)
        return self.greedy(counts, form, sets) % self.problem.n_actions
