"""What a set of options costs, before any learning."""

import math
from dataclasses import dataclass
from textwrap import fill
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .._support.display import cell_text, html_note, html_table
from .._support.sparse import owners
from .._support.types import Ints
from ..models.runs import Steps, runs_in_batches
from ..models.smdp import SMDP, check_smdp
from .average import chain_values, follow, solve
from .journeys import diameter, diameter_targets
from .markov import condition
from .stalls import Stall, describe_stalls, find_stalls

MAX_WORK = 2e11  # the cubes of the options' numbers of inner states, summed
_HEADER = ("", "actions", "options")


@dataclass(frozen=True)
class OptionReport:
    """What :func:`option_report` returns."""

    gain: float
    option_gain: float
    diameter: float
    option_diameter: float
    n_states: int
    n_decision_states: int
    n_pairs: int
    n_options: int
    mean_duration: float
    tau_max: float
    duration_sd: float
    reward_sd: float
    mu_min: float
    kappa_1: float
    kappa_inf: float
    pseudo_diameter: float
    ucrl_term: float
    transition_term: float
    duration_term: float
    chain_term: float

    # These two are not fields, so that `dataclasses.asdict` gives a row of numbers.
    stalls: ClassVar[tuple[Stall, ...]] = ()
    _warning: ClassVar[tuple[str, ...]] = ()

    def _rows(self) -> list[tuple[str, Any, Any]]:
        total = self.transition_term + self.duration_term + self.chain_term
        return [
            ("best gain", f"{self.gain:.6g}", f"{self.option_gain:.6g}"),
            ("diameter, in steps", self.diameter, self.option_diameter),
            ("decision states", self.n_states, self.n_decision_states),
            ("choices", self.n_pairs, self.n_options),
            ("steps a decision, best policy", 1, self.mean_duration),
            ("longest mean duration", 1, self.tau_max),
            ("largest sd of a duration", 0, self.duration_sd),
            ("rarest inner state, μₘᵢₙ", "", self.mu_min),
            ("condition number κ¹", "", self.kappa_1),
            ("condition number κ∞", "", self.kappa_inf),
            ("pseudo-diameter", "", self.pseudo_diameter),
            ("regret bound / √T", self.ucrl_term, total),
            ("… from transitions", self.ucrl_term, self.transition_term),
            ("… from rewards and durations", "", self.duration_term),
            ("… from inner chains", "", self.chain_term),
        ]

    def __repr__(self) -> str:
        rows = [_HEADER, *self._rows()]
        table = [f"{name:<30}{cell_text(a):>12}{cell_text(b):>14}" for name, a, b in rows]
        return "\n".join([*table, *(fill(sentence, 88) for sentence in self._warning)])

    def _repr_html_(self) -> str:
        table = html_table("What the options cost", self._rows(), _HEADER)
        return table + html_note(" ".join(self._warning))


class _InnerConstants(NamedTuple):
    """The worst values over the options' irreducible chains."""

    mu_min: float
    kappa_1: float
    kappa_inf: float
    pseudo_diameter: float


def _recurring(smdp: SMDP) -> tuple[SMDP, Ints]:
    """Return the SMDP in the form of Asm. 2 and its options whose starts recur, if not too many."""
    if not smdp.repaired:
        smdp = SMDP(smdp.mdp, smdp.options)
    options = np.flatnonzero(np.isin(smdp.choices.state, smdp.decision_states))
    sizes = np.diff(smdp.nodes.offsets)[options]
    if (sizes**3.0).sum() > MAX_WORK:
        raise ValueError(
            f"{len(options):,} options with up to {sizes.max():,} inner states are too "
            f"many for condition numbers (their sizes cubed may sum to {MAX_WORK:.0e}); give "
            "them fewer starts, or end them sooner (for subgoal options, pass `region`)"
        )
    return smdp, options


def _inner_constants(smdp: SMDP, options: Ints) -> _InnerConstants:
    mu_min = 1.0
    kappa_1 = kappa_inf = reward_span = 0.0
    sizes = np.diff(smdp.nodes.offsets)
    for option in options[sizes[options] > 1]:
        steps = Steps.of(smdp.nodes, option, option + 1)
        law, kappas = condition(steps.restarting(), class_of=np.zeros(sizes[option], np.int64))
        mu_min = min(mu_min, float(law.min()))
        kappa_1 = max(kappa_1, kappas.kappa_1)
        kappa_inf = max(kappa_inf, kappas.kappa_inf)
        reward_span = max(reward_span, float(np.ptp(smdp.mdp.pair_rewards.ravel()[steps.pair])))

    low, high = smdp.mdp.reward_range
    tau_max = float(smdp.durations[options].max())
    numerator = reward_span * kappa_1 + (high - low) * tau_max * kappa_inf
    pseudo = numerator / math.sqrt(mu_min) if mu_min else math.inf
    return _InnerConstants(mu_min, kappa_1, kappa_inf, pseudo)


def pseudo_diameter(smdp: SMDP) -> float:
    r"""Return the pseudo-diameter of Definition 9.1.

    It is :math:`(r_* \kappa^1 + r_{\max} \tau_{\max} \kappa^\infty) / \sqrt{\mu_{\min}}`. Over the
    options' irreducible chains, these are the largest span of mean rewards within one option, the
    largest condition numbers, the longest mean duration and the least stationary probability. The
    paper takes :math:`r_{\max} = 1`; here it is the width of ``reward_range``. The options are
    taken in the form of Assumption 6.3, and one counts only if its start recurs, since the others
    soon cannot be chosen again.

    Examples
    --------
    >>> round(fs.pseudo_diameter(fs.domains.two_state_option(p0=0.5, p1=0.5)), 3)
    2.828
    """
    check_smdp(smdp)
    return _inner_constants(*_recurring(smdp)).pseudo_diameter


def _reward_sd(smdp: SMDP, options: Ints) -> float:
    """Return the largest standard deviation of a run's reward, counted from the least reward."""
    mdp = smdp.mdp
    low, high = mdp.reward_range
    variances = []
    for runs in runs_in_batches(smdp.nodes, live=np.ones(len(smdp.nodes.pair), bool)):
        paid = (mdp.entry_rewards[runs.steps.entry] - low) / (high - low)
        noise = paid * (1 - paid) if mdp.random_rewards else 0.0
        variances.append(runs.variances(paid, noise))
    return (high - low) * math.sqrt(np.concatenate(variances)[options].max())


def _decisions_per_step(smdp: SMDP, policy: Ints) -> float:
    """Return n/T in the long run, which is the gain if each decision pays 1."""
    states, chain = follow(smdp, policy)
    gains = chain_values(chain._replace(rewards=np.ones(len(states)))).gain
    return float(gains[np.searchsorted(states, smdp.decision_states[0])])


def option_report(smdp: SMDP) -> OptionReport:
    r"""Return what a set of options costs and saves, from the true model, before any learning.

    The report prints as a table. As in :func:`pseudo_diameter`, an option counts if its start
    recurs. The terms of the regret bounds (Fruit et al., Thm. 1) are coefficients of √T in your
    reward units, without constants or logarithms, so they compare orders of magnitude and do not
    predict regret. They leave out the loss ``(gain - option_gain) T``.

    Returns
    -------
    OptionReport
        Below, ``r_max`` is the width of ``reward_range``, ``K`` and ``K_O`` are the most successors
        of an action and of an option, and ``n/T`` is taken to be ``1 / mean_duration``.

        ``gain``, ``diameter``, ``n_states``, ``n_pairs``
            Of the MDP. The last counts the available state-action pairs.
        ``option_gain``, ``option_diameter``, ``n_decision_states``, ``n_options``
            Of the SMDP. An option counts once for each start.
        ``mean_duration``, ``tau_max``
            Steps a decision under the policy of :func:`solve`, and the longest mean duration.
        ``duration_sd``, ``reward_sd``
            The largest standard deviations over options, which stand for :math:`\sigma_\tau` and
            :math:`\sigma_R`. Rewards are counted from the low end of ``reward_range``.
        ``mu_min``, ``kappa_1``, ``kappa_inf``, ``pseudo_diameter``
            See :func:`pseudo_diameter`.
        ``ucrl_term``
            UCRL's bound, ``r_max diameter √(K n_pairs)``.
        ``transition_term``
            :math:`\Delta_p`, ``r_max option_diameter √(K_O n_options n/T)``.
        ``duration_term``
            :math:`\Delta_{R,\tau}`, ``(reward_sd + r_max duration_sd) √(n/T)``.
        ``chain_term``
            :math:`\Delta_\mu`,
            ``r_max √(pairs that the options use) + pseudo_diameter √(K n_options)``.
        ``stalls``
            The options that are likely to stall `FSUCRL`, the worst first. The printed report names
            them, and says what to use instead. Each has its index ``option`` into
            ``smdp.options``, the inner ``state`` and ``action`` to blame, the ``versions`` of
            FSUCRL at risk, and ``steps_per_sample``. Both versions are at risk if no policy takes
            that action there more than once in 30,000 steps, and version 1 if this option does
            not. Ruling out a trap takes some thousands of samples, and so 1e8 steps or more. This
            rule is ours. An option that is the best one anyway may raise a false alarm.

    Examples
    --------
    >>> report = fs.option_report(fs.domains.grid_with_options(size=6, max_duration=3))
    >>> round(report.diameter, 2), round(report.option_diameter, 2), round(report.mu_min, 3)
    (10.0, 13.22, 0.167)
    >>> report.stalls
    ()
    >>> fs.option_report(fs.domains.sutton_rooms_with_options()).stalls[0].versions
    (1, 2)
    """
    check_smdp(smdp)
    mdp = smdp.mdp
    # Meet every limit before the long work begins.
    diameter_targets(mdp)
    diameter_targets(smdp)
    given = smdp
    smdp, options = _recurring(smdp)

    gain = solve(mdp).gain
    best = solve(smdp)
    pace = _decisions_per_step(smdp, best.policy)
    inner = _inner_constants(smdp, options)
    steps = diameter(mdp)
    option_steps = diameter(smdp)
    duration_sd = math.sqrt(smdp.duration_variances[options].max())
    reward_sd = _reward_sd(smdp, options)

    low, high = mdp.reward_range
    r_max = high - low
    n_pairs = len(mdp.choices.state)
    n_options = len(options)
    n_pairs_used = len(np.unique(smdp.nodes.pair[np.isin(owners(smdp.nodes.offsets), options)]))
    most_successors = np.diff(mdp.pair_transitions.indptr).max()
    most_ends = np.diff(smdp.choices.transitions.indptr)[options].max()
    from_chains = inner.pseudo_diameter * math.sqrt(most_successors * n_options)
    report = OptionReport(
        gain=gain,
        option_gain=best.gain,
        diameter=steps,
        option_diameter=option_steps,
        n_states=mdp.n_states,
        n_decision_states=len(smdp.decision_states),
        n_pairs=n_pairs,
        n_options=n_options,
        mean_duration=1 / pace,
        tau_max=float(smdp.durations[options].max()),
        duration_sd=duration_sd,
        reward_sd=reward_sd,
        mu_min=inner.mu_min,
        kappa_1=inner.kappa_1,
        kappa_inf=inner.kappa_inf,
        pseudo_diameter=inner.pseudo_diameter,
        ucrl_term=r_max * steps * math.sqrt(most_successors * n_pairs),
        transition_term=r_max * option_steps * math.sqrt(most_ends * n_options * pace),
        duration_term=(reward_sd + r_max * duration_sd) * math.sqrt(pace),
        chain_term=r_max * math.sqrt(n_pairs_used) + from_chains,
    )
    stalls = find_stalls(given)
    vars(report).update(stalls=stalls, _warning=describe_stalls(given, stalls))
    return report
