"""Extended value iteration with primitive actions (chapter 2): UCRL's planner."""

from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from .._support.types import Floats
from ..confidence.sets import Sets
from ..models.mdp import MDP
from .known_model import KnownModel
from .plan import Plan
from .planner import Planner, read_tolerance
from .state import Status
from .usual import is_usual, solve_usual
from .whole_sets import are_whole, solve_whole


class StepWorth(NamedTuple):
    """An action is worth r̃(s, a) + max q·u - u(s). See `iteration` for the methods."""

    reward: Floats  # r̃, by pair

    def worth(self, pair: int, advantage: float, cutoff: float, status: Status) -> float:
        return self.reward[pair] + advantage

    def inner_tolerance(self, status: Status) -> float:
        return 0.0


class EVI(Planner):
    """`evi` from counts: UCRL's planner. See `fsucrl.PlausibleModels` for a learner built on it.

    Parameters
    ----------
    problem : Problem
    rng : numpy.random.Generator, optional
        Breaks ties at random.

    Examples
    --------
    >>> class Planned:
    ...     def start(self, problem, rng):
    ...         self.plausible, self.evi = fs.PlausibleModels(problem), fs.planning.EVI(problem)
    ...         return self
    ...     def plan(self, counts):
    ...         rewards = self.plausible.upper_rewards(counts)
    ...         return self.evi.solve(rewards, self.plausible.transitions(counts)).policy
    >>> fs.run(Planned(), fs.domains.river_swim(3), 1e6).policy
    array([1, 1, 1])
    """

    has_options = False

    def solve(
        self,
        rewards: ArrayLike,
        transitions: Sets,
        *,
        prefer: ArrayLike | None = None,
        **controls: Any,
    ) -> Plan:
        """Plan for optimistic `rewards`, of shape (S, A), and the sets of `transitions`.

        Of actions that tie, the plan takes one with the largest `prefer`, of shape (S, A).
        """
        self.cover(transitions)
        shape = self.problem.available.shape
        valuation = StepWorth(self.read_rewards(rewards, shape))
        if prefer is None and is_usual(transitions, controls):
            if are_whole(self, transitions):
                return solve_whole(self, valuation.reward, read_tolerance(controls["tolerance"]))
            return solve_usual(self, valuation, transitions, controls["tolerance"])
        priority = None if prefer is None else self.read_rewards(prefer, shape, "prefer")
        return self.iterate(valuation, transitions, priority, **controls)


def evi(
    mdp: MDP, radius: ArrayLike = 0.0, *, reward_radius: ArrayLike = 0.0, **controls: Any
) -> Plan:
    r"""Extended value iteration (Eq. 2.3): :math:`Lu(s) = \max_a \tilde r(s,a) + \max_q q \cdot u`.

    `radius` bounds the transitions of each pair, and `reward_radius` its mean reward. With both
    at 0 this is value iteration.

    Examples
    --------
    >>> river = fs.domains.river_swim()
    >>> [round(fs.planning.evi(river, radius).gain, 3) for radius in (0, 2)]
    [0.429, 1.0]
    >>> fs.planning.evi(river, values=[0, 0, 0, 0, 0, 2], sweeps=1).increments
    array([0.005, 0.   , 0.   , 0.   , 0.7  , 0.2  ])
    """
    known = KnownModel(mdp, MDP, controls)
    rewards = known.upper_rewards(reward_radius)
    plan = EVI(known.problem).solve(rewards, known.transitions(radius), **known.controls)
    return known.in_own_units(plan)
