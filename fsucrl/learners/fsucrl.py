"""FSUCRL (Algorithm 7.1): optimism with options as irreducible chains, with no prior knowledge.

Version 1 plans as in chapter 7, with `planning/explicit.py`. Version 2 plans as in chapter 8, by
nested extended value iteration, with `planning/nested.py`.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .._support.checks import number, one_of
from .._support.types import Ints
from ..confidence.bound import Bound
from ..models.problem import Problem
from ..planning.explicit import ExplicitEVI
from ..planning.nested_planner import NestedEVI
from .counts import Counts
from .episodes import Rule
from .plausible import PlausibleModels
from .settings import adopt_episodes, check_kind, check_sets


@dataclass(frozen=True, kw_only=True)
class FSUCRL:
    """The parameter-free learner of Algorithm 7.1. Options that share a pair share its samples.

    Parameters
    ----------
    version : {1, 2}
        1 plans with a ball around each option's stationary law (`planning.explicit_evi`), and 2
        by nested iteration (`planning.nested_evi`), which is never looser.
    bound : str or confidence.Bound
        The confidence set for end states and for the rows of the options' chains: any of `UCRL`'s
        that needs no `p_min`.
    alpha_p : float above 0
        Multiplies the radius for end states, as in `UCRL`.
    alpha_mc : float above 0
        Multiplies the radius for each row of an option's chain.
    alpha_r : float
        Multiplies the radius for one step's reward.
    delta : float, optional
        As in `UCRL`. Chapter 21 proves the regret of ``bound="bernstein", episodes="both"``, and
        says how small a `delta` that needs.
    kappa : float, optional
        Version 1 only: use this in place of every estimated condition number.
    episodes : str or function, optional
        When an episode ends: ``"pairs"`` (the default), ``"choices"``, ``"both"``,
        ``"vanishing"``, or a function of the counts. `Budget` describes them.

    Notes
    -----
    By default an episode ends when the count of a pair has doubled, as in the paper. That rule
    does not watch an option's own count, so an option made only of well-worn pairs can be
    repeated for a long time on scant evidence about where it ends, and regret can be linear.
    ``episodes="both"`` watches the options too, and cures this.

    While some inner states could plausibly hold an optimistic chain for ever, Eq. 6.3 has many
    solutions. Version 2 then starts its iteration from one that also counts the time needed to
    reach such a trap. The book's appendix of departures shows both effects.

    That helps only if some option reaches the trap often. If none does, both versions **stall**:
    they go on hoping for the trap, and lose most of the reward, for billions of steps.
    Shrinking only shortens the wait. `option_report` foresees a stall, `Result.stall` reports one,
    and `PSRL` and `SCAL` do not wait in this way. See chapter 17.

    Examples
    --------
    >>> smdp = fs.domains.grid_with_options(size=4, max_duration=2)
    >>> result = fs.run(fs.FSUCRL(alpha_p=0.02, alpha_mc=0.02), smdp, 1e6)
    >>> bool(result.regret[-1] < 0.1 * result.gain * 1e6)
    True
    """

    version: int = 2
    bound: str | Bound = "hoeffding"
    alpha_p: float = 1.0
    alpha_mc: float = 1.0
    alpha_r: float = 1.0
    delta: float | None = None
    kappa: float | None = None
    episodes: str | Rule | None = None
    episode_rule: ClassVar[Any] = "pairs"

    def __post_init__(self) -> None:
        check_sets(self, options=True)
        adopt_episodes(self)
        one_of("version", self.version, (1, 2))
        if self.kappa is not None:
            number("kappa", self.kappa, ends="(]")
            if self.version == 2:
                raise ValueError(
                    "version 2 uses no condition number; drop kappa, or pass version=1"
                )

    def start(self, problem: Problem, rng: np.random.Generator) -> "FSUCRLAgent":
        """Return the agent for one run."""
        check_kind(self, problem, options=True)
        return FSUCRLAgent(self, problem, rng)


class FSUCRLAgent:
    """One run of FSUCRL. The episode loop calls `plan` at the start of each episode k."""

    def __init__(self, settings: FSUCRL, problem: Problem, rng: np.random.Generator) -> None:
        self.settings = settings
        self.plausible = PlausibleModels(problem, bound=settings.bound, delta=settings.delta)
        self.evi = ExplicitEVI(problem, rng) if settings.version == 1 else NestedEVI(problem, rng)
        self.episode_rule = settings.episode_rule
        self.gain: float | None = None  # ρ̃_k

    def plan(self, counts: Counts) -> Ints:
        settings = self.settings

        # Step 1. From the counts, compute the estimates r̂, b̂_o and P̂'_o and their confidence sets.
        rewards = self.plausible.upper_rewards(counts, settings.alpha_r)  # r̃ = r̂ + d_r
        ends = self.plausible.end_states(counts, settings.alpha_p)  # within d_p of b̂_o
        chains = self.plausible.chains(counts, settings.alpha_mc)  # within d_P of each row of P̂'_o

        # Step 2. Find a policy over options whose optimistic gain is within ε of the best.
        epsilon = (counts.decisions + 1) ** -0.5
        if settings.version == 1:  # explicit EVI, with a ball around each stationary law
            plan = self.evi.solve(rewards, ends, chains, tolerance=epsilon, kappa=settings.kappa)
        else:  # nested EVI, Algorithm 8.1
            plan = self.evi.solve(rewards, ends, chains, tolerance=epsilon)
        self.gain = plan.gain

        # Step 3. The episode loop runs the options that this policy chooses, and counts every
        # execution and every step: see `simulation/episode_loop.py`.
        # Step 4. The episode ends when the count of a pair has doubled: see `episodes.by_pairs`.
        return plan.policy
