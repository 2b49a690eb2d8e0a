"""The Python side of nested EVI. The algorithm itself is in `nested`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support.types import Floats
from ..confidence.sets import ChainSets, Sets, is_compiled
from ..confidence.shared_chains import SharedChains
from ..models.inner_states import InnerStates
from ..models.smdp import SMDP
from .bundles import Bundles
from .known_model import KnownModel
from .nested import InnerLoop, NestedWorth
from .plan import Plan
from .planner import DAMPING, TOLERANCE, Planner, read_damping, read_tolerance, sweep_limit
from .primitive import StepWorth
from .traps import may_hold_a_trap
from .warm_start import WarmStart, joint_sweeps


class NestedEVI(Planner):
    """`nested_evi` from counts: FSUCRLv2's planner. It is made as `EVI` is.

    While some inner states could plausibly hold an optimistic chain for ever, the optimality
    equation has many solutions. Unless it is given `values` or `sweeps`, `solve` then starts from
    one that also counts the time needed to reach them.

    Given no keyword but `tolerance`, `solve` takes shortcuts that keep the same accuracy. Among
    policies that are equally good to within it, the result may then be another one.

    Examples
    --------
    >>> class Planned:
    ...     def start(self, problem, rng):
    ...         self.plausible = fs.PlausibleModels(problem)
    ...         self.evi = fs.planning.NestedEVI(problem)
    ...         return self
    ...     def plan(self, counts):
    ...         rewards = self.plausible.upper_rewards(counts)
    ...         ends, chains = self.plausible.end_states(counts), self.plausible.chains(counts)
    ...         return self.evi.solve(rewards, ends, chains).policy
    >>> result = fs.run(Planned(), fs.domains.grid_with_options(size=3, max_duration=2), 1e7)
    >>> bool(result.regret[-1] < 0.1 * result.gain * 1e7)
    True
    """

    inner: InnerStates | None = None  # the nodes that the inner values belong to
    bundles: Bundles | None = None

    def solve(self, rewards: ArrayLike, ends: Sets, chains: ChainSets, **controls: Any) -> Plan:
        """Plan for optimistic `rewards`, of shape (S, A), and the sets of `ends` and `chains`."""
        self.cover(ends)
        self.check_chains(chains)
        by_pair = self.read_rewards(rewards, self.problem.available.shape)
        wants_only_a_plan = controls.keys() <= {"tolerance"}  # and so shortcuts are allowed

        inner = chains.inner
        if wants_only_a_plan and len(inner) == len(inner.present):
            # Every option takes one step, so its inner loop would find r̃ plus its advantage.
            by_option = np.zeros(len(self.solver.worths))
            by_option[inner.present] = by_pair[inner.pairs]
            return self.iterate(StepWorth(by_option), ends, **controls)

        valuation: Any
        if wants_only_a_plan and isinstance(chains, SharedChains) and is_compiled(ends.rows):
            if self.bundles is None or self.bundles.tables is not chains.tables:
                self.bundles = Bundles(chains, self.problem.option_starts)
            valuation = self.bundles.valuation(by_pair, chains)
            ends = self.bundles.ends(ends)
            warm_start = self.bundles.warm_start
        else:
            valuation = self._valuation(by_pair, ends, chains, controls)
            warm_start = self.warm_start

        is_free_to_start = controls.get("values") is None and controls.get("sweeps") is None
        if not (is_free_to_start and may_hold_a_trap(chains)):
            return self.iterate(valuation, ends, **controls)

        tolerance = read_tolerance(controls.get("tolerance", TOLERANCE))
        self.set_priority(None)
        has_settled = warm_start.apply(self.solver, valuation, ends, tolerance / 2)
        if has_settled and wants_only_a_plan:
            self.solver.status.sweeps = 1
            return self.last_plan()
        return self.iterate(valuation, ends, self.solver.worths.copy(), **controls)

    def _valuation(
        self, rewards: Floats, ends: Sets, chains: ChainSets, controls: dict[str, Any]
    ) -> NestedWorth:
        if chains.inner is not self.inner:
            self._start_inner_values(chains.inner)
        return NestedWorth(
            offsets=chains.inner.offsets,
            reward=rewards[chains.inner.pairs],
            chains=chains.rows,
            nodes=self.nodes,
            w=self.w,
            z=np.zeros(len(self.w)),
            loops=self._new_loops(),
            damping=read_damping(controls.get("damping", DAMPING)),
            max_sweeps=sweep_limit(controls.get("max_iterations"), ends),
        )

    def _start_inner_values(self, inner: InnerStates) -> None:
        self.inner = inner
        self.nodes = np.arange(len(inner))
        self.w = np.zeros(len(inner))
        self.warm_start = WarmStart(joint_sweeps, inner.n_states, len(inner))

    def _new_loops(self) -> Any:
        """Return inner loops that know nothing yet of their worths."""
        loops = InnerLoop.array(len(self.problem.options))
        loops["low"] = -np.inf
        loops["high"] = np.inf
        return loops

    def inner_values(self) -> tuple[Floats, ...]:
        assert self.inner is not None
        return tuple(np.split(self.w.copy(), self.inner.offsets[1:-1]))


def nested_evi(
    smdp: SMDP,
    radius: ArrayLike = 0.0,
    *,
    chain_radius: ArrayLike = 0.0,
    reward_radius: ArrayLike = 0.0,
    **controls: Any,
) -> Plan:
    r"""FSUCRLv2's planner (Algorithm 8.1): an inner iteration finds each option's optimistic gain.

    The radii are those of `explicit_evi`. With :math:`\varepsilon` the tolerance and
    :math:`d_j` the span of the increments, it stops by the rule of Theorem 8.4,
    :math:`d_j + 1.5 \varepsilon_j \le \varepsilon`. The inner tolerance is
    :math:`\varepsilon_j = \min(0.2 (j + 1)^{-5/4}, \max(\varepsilon/4, d_{j-1}/2))` in units of
    the reward range, with :math:`d_{-1} = \varepsilon`; its sum is below 1. Both loops are damped.
    An inner iteration starts where the option's last one ended, and is cut short once it shows
    that the option cannot be the best.

    By default it starts from zero. While a row is wide enough to hold a chain for ever, that can
    give a policy that never explores the row, and `FSUCRL` starts elsewhere; see its notes.

    Examples
    --------
    >>> smdp = fs.domains.grid_with_options(size=4, max_duration=3)
    >>> v1 = fs.planning.explicit_evi(smdp, chain_radius=0.1, kappa=2)
    >>> v2 = fs.planning.nested_evi(smdp, chain_radius=0.1)
    >>> 0.25 < v2.gain < v1.gain
    True
    """
    known = KnownModel(smdp, SMDP, controls)
    rewards = known.upper_rewards(reward_radius)
    ends = known.end_states(radius)
    chains = known.chains(chain_radius)
    plan = NestedEVI(known.problem).solve(rewards, ends, chains, **known.controls)
    return known.in_own_units(plan)
