"""SUCRL (chapter 5): UCRL's three steps (Algorithm 3.1), with options as black boxes."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from .._support.types import Ints
from ..analysis.knowledge import PriorKnowledge
from ..confidence.bound import Bound
from ..confidence.means import subexponential
from ..models.problem import Problem
from ..planning.smdp import SMDPEVI
from .counts import Counts
from .episodes import Rule
from .plausible import PlausibleModels
from .settings import adopt_episodes, check_kind, check_sets


@dataclass(frozen=True)
class SUCRL:
    """UCRL for an SMDP (Algorithm 5.1). It learns each option's reward, duration and end state.

    Parameters
    ----------
    knowledge : PriorKnowledge
        Sets the widths for rewards and durations; see `prior_knowledge`.
    bound : str or confidence.Bound
        The confidence set for end states: any of `UCRL`'s that needs no `p_min`.
    alpha_p : float above 0
        Multiplies the radius for end states, as in `UCRL`.
    alpha_r : float
        Multiplies the radius for an option's total reward.
    alpha_tau : float
        Multiplies the radius for its duration.
    delta, episodes : optional
        As in `UCRL`.

    Examples
    --------
    >>> smdp = fs.domains.grid_with_options(size=4, max_duration=2)
    >>> result = fs.run(fs.SUCRL(fs.prior_knowledge(smdp), alpha_p=0.02), smdp, 1e6)
    >>> bool(result.regret[-1] < 0.1 * result.gain * 1e6)
    True
    """

    knowledge: PriorKnowledge
    _: KW_ONLY
    bound: str | Bound = "hoeffding"
    alpha_p: float = 1.0
    alpha_r: float = 1.0
    alpha_tau: float = 1.0
    delta: float | None = None
    episodes: str | Rule | None = None
    episode_rule: ClassVar[Any] = "choices"

    def __post_init__(self) -> None:
        if not isinstance(self.knowledge, PriorKnowledge):
            raise ValueError(
                f"knowledge is a {type(self.knowledge).__name__}; give fs.prior_knowledge(smdp)"
            )
        check_sets(self, options=True)
        adopt_episodes(self)

    def start(self, problem: Problem, rng: np.random.Generator) -> "SUCRLAgent":
        """Return the agent for one run."""
        check_kind(self, problem, options=True)
        for name, value in vars(self.knowledge).items():
            if np.shape(value) not in ((), problem.option_starts.shape):
                raise ValueError(
                    f"the knowledge has {name} of shape {np.shape(value)}, and the model has "
                    f"{len(problem.options)} options; take fs.prior_knowledge of this model"
                )
        return SUCRLAgent(self, problem, rng)


class SUCRLAgent:
    """One run of SUCRL. The episode loop calls `plan` at the start of each episode k."""

    def __init__(self, settings: SUCRL, problem: Problem, rng: np.random.Generator) -> None:
        self.settings = settings
        self.plausible = PlausibleModels(problem, bound=settings.bound, delta=settings.delta)
        self.evi = SMDPEVI(problem, rng)
        self.episode_rule = settings.episode_rule
        self.gain: float | None = None  # ρ̃_k

    def plan(self, counts: Counts) -> Ints:
        settings = self.settings
        known = settings.knowledge
        visits = counts.option_visits

        # Step 1. Estimate each option's total reward R̂, duration τ̂ and end states b̂. The radii for
        # the first two, Eq. (5.1), come from prior knowledge.
        level = self.plausible.option_level(counts)
        d_reward = settings.alpha_r * subexponential(visits, level, known.sigma_r, known.b_r)
        d_tau = settings.alpha_tau * subexponential(visits, level, known.sigma_tau, known.b_tau)
        rewards = np.where(visits > 0, counts.option_rewards + d_reward, known.tau_max)  # R̃
        ends = self.plausible.end_states(counts, settings.alpha_p)  # within d_p of b̂

        # Step 2. Solve Eq. (5.2) by extended value iteration, to accuracy ε = 1/√n.
        n = counts.decisions + 1
        plan = self.evi.solve(
            rewards,
            counts.option_durations,
            ends,
            duration_radius=d_tau,
            tau_min=known.tau_min,
            tau_max=known.tau_max,
            tolerance=n**-0.5,
        )
        self.gain = plan.gain

        # Step 3. The episode loop follows π_k until a count doubles: see `episodes.by_choices`.
        return plan.policy
