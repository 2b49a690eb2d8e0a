"""Why a run stopped improving: the text of `Result.stall` (chapter 17).

A run is judged by its later part, from the last episode that began before its middle. One that
loses much there may simply be learning still. It has stalled only if one of two causes is found.

- FSUCRL is waiting for samples of an inner state that its options hardly ever reach.
- A learner has settled for a policy that is not the best, and finds nothing better plausible.
"""

from typing import Any
from weakref import WeakKeyDictionary

from .._support.types import Floats
from ..analysis.stalls import STALL_STEPS, STALL_WAIT, Stall, advice, describe_stall, find_stalls
from ..learners.fsucrl import FSUCRLAgent
from ..learners.psrl import PSRLAgent
from ..learners.scal import SCALAgent
from ..learners.sucrl import SUCRLAgent
from ..learners.ucrl import UCRLAgent
from ..models.interface import Model, primitive
from ..models.smdp import SMDP
from .result import LatePart

WAITING_LOSS = 0.1  # the least share of the gain lost by a run that waits
VERSION_1_WAIT = 1000  # steps a sample: version 1 needs far more samples, so this can stall it
SETTLED_LOSS = 0.01  # the least share of the gain lost by a run that has settled
SETTLED_STEPS = 10_000  # for each pair, before a learner can be said to have settled

_STALLS: WeakKeyDictionary[SMDP, dict[int, tuple[Stall, ...]]] = WeakKeyDictionary()


def explain_stall(
    agent: Any, model: Model, late: LatePart, gaps: Floats, gain: float, option_gain: float
) -> str | None:
    """Return why the run stalled, or None if it did not."""
    mdp = primitive(model)
    low, high = mdp.reward_range
    visits = (late.after.visits - late.before.visits).ravel()
    loss = visits @ gaps / visits.sum() - (gain - option_gain)  # a step, without the luck
    at_stake = option_gain - low
    if not loss > SETTLED_LOSS * at_stake > 0:
        return None

    optimistic = getattr(agent, "gain", None)
    if optimistic is None:
        return None
    optimistic = low + (high - low) * optimistic
    cause = None
    if optimistic < option_gain - loss / 2:
        if late.after.steps >= SETTLED_STEPS * len(mdp.choices.state):
            cause = f"Its last optimistic gain was only {optimistic:.4g}. {_remedy(agent)}".strip()
    elif isinstance(agent, FSUCRLAgent) and loss > WAITING_LOSS * at_stake:
        assert isinstance(model, SMDP)
        version = agent.settings.version
        has_waited = late.after.steps >= STALL_STEPS and loss > at_stake / 2
        wait = VERSION_1_WAIT if version == 1 and has_waited else STALL_WAIT
        cause = _waiting(model, late, version, wait)
    if cause is None:
        return None
    earned = visits @ mdp.pair_rewards.ravel() / visits.sum()
    return (
        f"The run stalled. From step {late.before.steps:,} on it earned {earned:.4g} a step, and "
        f"could have earned {option_gain:.4g}. {cause}"
    )


def _waiting(smdp: SMDP, late: LatePart, version: int, wait: int) -> str | None:
    """Name a pair that takes more than `wait` steps to sample, in the true model and in the run."""
    before, after = late
    late_samples = after.visits - before.visits
    most_samples = (after.steps - before.steps) / wait
    if most_samples < 1 or late_samples.ravel()[smdp.run_nodes.pair].min() > most_samples:
        return None

    known = _STALLS.setdefault(smdp, {})
    if wait not in known:
        known[wait] = find_stalls(smdp, wait)
    for stall in known[wait]:
        pair = stall.state, stall.action
        if version in stall.versions and late_samples[pair] <= most_samples:
            return (
                f"{describe_stall(smdp, stall)} With {after.visits[pair]:,} samples of it so far, "
                f"FSUCRL still finds it plausible that the state pays well. {advice(stall)}"
            )
    return None


def _remedy(agent: Any) -> str:
    """Say what makes this kind of learner settle too soon."""
    if isinstance(agent, PSRLAgent):
        cause = "A good choice had unlucky samples, and too few models were drawn to try it again."
        if agent.episode_rule == "vanishing":
            return f"{cause} Give a rule with still shorter episodes, or use fs.SCAL."
        return f'{cause} Use episodes="vanishing".'
    if isinstance(agent, SCALAgent):
        return "Its cap is below the span of the bias. Give a larger span."
    if isinstance(agent, UCRLAgent | SUCRLAgent | FSUCRLAgent):
        return (
            "Its confidence sets, or what it was told beforehand, exclude the true model. Use "
            "larger shrinking coefficients, or fs.PSRL, which needs none."
        )
    return ""
