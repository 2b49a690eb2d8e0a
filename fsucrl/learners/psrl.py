"""Posterior sampling: plan in one model, drawn at random from the posterior."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .._support.types import Ints
from ..confidence.sets import Sets
from ..models.problem import Problem, without_options
from ..planning.flat import FlatEVI
from ..planning.primitive import EVI
from .counts import Counts
from .episodes import Rule
from .posterior import draw_model
from .scope import Scope
from .settings import adopt_episodes

MAX_PAIRS = 100_000
EAGER_PAIRS = 2_400_000  # to draw before the learner starts to save time


@dataclass(frozen=True, kw_only=True)
class PSRL:
    r"""Posterior sampling: each episode follows the best policy of one model drawn at random.

    It learns in an MDP or with options, and has nothing to tune. It is the practical choice, but
    no bound on its regret is proved here; `SCAL` has one.

    The MDP must be communicating, with at most 100,000 state-action pairs. A run's time grows at
    least as the square of the number of pairs, since both the number of episodes and the cost of
    each grow with it.

    Parameters
    ----------
    episodes : str or function, optional
        As in `UCRL`. The default is ``"choices"`` in an MDP, and ``"both"`` with options.

    Notes
    -----
    With options the algorithm is ours. It draws a model of the primitive pairs, and finds that
    model's best policy over options with `planning.flat_evi`.

    Episodes that double give only about :math:`\log_2 T` draws for each pair that is in use. If a
    good action had a few unlucky samples, none of those draws may favour it, and regret is then
    linear for the whole run. On two arms that happens to a few seeds in a hundred.
    ``episodes="vanishing"`` draws far more often, which takes time and makes this much rarer.
    Chapter 17 shows both.

    A mean reward, scaled to [0, 1], has a uniform prior. After `N` visits with mean
    :math:`\hat r` it is drawn from :math:`\mathrm{Beta}(1 + N \hat r, 1 + N (1 - \hat r))`: the
    posterior if rewards are 0 or 1, and wider than need be if they are not.

    A row of transitions has the prior :math:`\mathrm{Dirichlet}(1/S, \dots, 1/S)`, which weighs
    as much as one visit and expects few successors. (With 1 for every state, a pair would need
    `S` visits to outweigh it.) To keep a draw sparse, the prior's part of it is made by stick
    breaking, and what is left after five sticks is spread evenly. The mean is exact, and no
    variance is more than 0.5% too small. With options, that last even part ends the running option.

    A large MDP has tens of thousands of short episodes. So once 2.4 million pairs have been drawn
    (1,000 models the size of Taxi), the learner saves time, at some cost in regret. An episode
    keeps the last policy until the time `t` has grown by :math:`4t/(SA)`, and a draw is solved to
    within :math:`\sqrt{SA/t}/2`, about the spread of a drawn reward, not :math:`1/\sqrt{t}`.

    Examples
    --------
    >>> result = fs.run(fs.PSRL(), fs.domains.river_swim(), 1e5)
    >>> bool(result.regret[-1] < 0.05 * result.gain * 1e5)
    True
    >>> result = fs.run(fs.PSRL(), fs.domains.sutton_rooms_with_options(), 1e7)
    >>> bool(result.pseudo_regret[-1] < 0.01 * result.gain * 1e7)
    True
    """

    episodes: str | Rule | None = None
    episode_rule: ClassVar[Any] = None  # the agent's, which depends on the problem

    def __post_init__(self) -> None:
        adopt_episodes(self)

    def start(self, problem: Problem, rng: np.random.Generator) -> "PSRLAgent":
        """Return the agent for one run."""
        n_pairs = problem.n_states * problem.n_actions
        if n_pairs > MAX_PAIRS:
            raise ValueError(
                f"the MDP has {n_pairs:,} state-action pairs, and PSRL takes at most "
                f"{MAX_PAIRS:,}, since it draws them all for every plan; use a smaller model"
            )
        return PSRLAgent(self, problem, rng)


class PSRLAgent:
    """One run of PSRL. The episode loop calls `plan` at the start of each episode."""

    def __init__(self, settings: PSRL, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.rng = rng
        self.scope = Scope(without_options(problem))
        self.evi = FlatEVI(problem, rng) if problem.options else EVI(problem, rng)
        self.episode_rule = settings.episode_rule or ("both" if problem.options else "choices")
        self.gain: float | None = None  # that of the model last drawn
        self.policy: Ints = np.zeros(0, np.int64)
        self.n_draws = 0
        self.next_draw = 0.0  # the time until which a policy may be kept

    def plan(self, counts: Counts) -> Ints:
        n_pairs = counts.visits.size
        t = counts.steps + 1
        is_eager = self.n_draws * n_pairs < EAGER_PAIRS
        if not is_eager and t < self.next_draw:
            return self.policy.copy()
        self.n_draws += 1
        self.next_draw = t * (1 + 4 / n_pairs)

        # Draw a model. To the planner it is a confidence set that holds a single point.
        self.scope.update(counts)
        rewards, drawn = draw_model(counts, self.scope.targets, self.rng)
        transitions = Sets(drawn, self.scope.targets, self.scope.planned, self.problem.n_states)

        # Follow its best policy.
        tolerance = t**-0.5 if is_eager else (n_pairs / t) ** 0.5 / 2
        plan = self.evi.solve(rewards, transitions, tolerance=tolerance)
        self.gain = plan.gain
        self.policy = plan.policy
        return self.policy.copy()
