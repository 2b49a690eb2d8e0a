"""An option as an absorbing Markov chain, and as an irreducible one."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._support.display import html_table
from .._support.types import Floats, Ints
from ..models.given import Given
from ..models.mdp import MDP
from ..models.option import Option
from ..models.runs import Steps, moments
from ..models.semi_markov import check_plain_mdp
from ..models.unfold import Unfolded, unfold
from .markov import MAX_STATES, condition_numbers, stationary_distribution

_SHOWN = 10  # states in a table


@dataclass(frozen=True, eq=False)
class _Chain:
    matrix: Floats
    _labels: list[str] = field(repr=False)

    def plot(self, **kwargs: Any) -> Any:
        """Draw the chain and return the axes. Keywords go to :func:`fsucrl.plots.diagram`."""
        from ..plots import diagram

        return diagram(self.matrix, **{"state_names": self._labels, "highlight": [0], **kwargs})

    def _table(self, caption: str, **columns: Floats) -> str:
        """Return the matrix's first rows and columns as HTML, with further `columns` beside it."""
        shown = self._labels[:_SHOWN]
        ellipsis = ["…"] if len(self._labels) > _SHOWN else []
        header = ["from, to", *shown, *ellipsis, *columns]
        rows = []
        for i, label in enumerate(shown):
            beside = [column[i] for column in columns.values()]
            rows.append([label, *self.matrix[i, :_SHOWN], *ellipsis, *beside])
        if ellipsis:
            rows.append(ellipsis * len(header))
        return html_table(caption, rows, header)


@dataclass(frozen=True, eq=False)
class AbsorbingChain(_Chain):
    """What :func:`absorbing_chain` returns."""

    inner: Ints
    absorbing: Ints
    Q: Floats = field(repr=False)
    V: Floats = field(repr=False)
    duration: float
    duration_variance: float
    reward: float
    end_law: Floats

    def _repr_html_(self) -> str:
        return self._table(
            f"Absorbing chain: mean duration {self.duration:.4g} (variance "
            f"{self.duration_variance:.4g}), mean reward {self.reward:.4g}"
        )


@dataclass(frozen=True, eq=False)
class IrreducibleChain(_Chain):
    """What :func:`irreducible_chain` returns."""

    states: Ints
    stationary: Floats
    ending: Floats
    rewards: Floats
    kappa_1: float
    kappa_inf: float

    def _repr_html_(self) -> str:
        caption = f"Irreducible chain: κ¹ = {self.kappa_1:.4g}, κ∞ = {self.kappa_inf:.4g}"
        return self._table(caption, stationary=self.stationary)


class _Blocks(NamedTuple):
    """An option's nodes, and its chain as dense matrices over states."""

    unfolded: Unfolded
    inner: Ints
    absorbing: Ints
    Q: Floats
    V: Floats
    rewards: Floats  # of a step from each inner state


def _blocks(mdp: MDP, option: Option) -> _Blocks:
    check_plain_mdp(mdp)
    if not isinstance(option, Option) or np.size(option.start) > 1:
        raise ValueError(
            f"option is {option!r:.80}; give an fs.Option with one start, such as smdp.options[0]"
        )
    unfolded = unfold(mdp, Given.of(mdp, [option], end_at_start=False, keep_unreached=False))
    steps = Steps.of(unfolded.nodes, 0, 1)
    origin, end, chance = steps.edges
    node_state = steps.pair // mdp.n_actions
    arrival = mdp.pair_transitions.indices[steps.entry]

    # A start with β < 1 has two nodes, with the same edges. It gets one row.
    pairs = np.append(steps.pair[0], np.setdiff1d(steps.pair, steps.pair[0]))
    inner = pairs // mdp.n_actions
    absorbing = np.unique(arrival[end < 0])
    size = max(len(inner), len(absorbing))
    if size > MAX_STATES:
        raise ValueError(
            f"{option!r} has {size:,} inner or absorbing states, and a chain's limit is "
            f"{MAX_STATES:,}; fs.SMDP gives the durations and rewards of larger options"
        )
    place = np.zeros(mdp.n_states, np.int64)
    place[inner] = np.arange(len(inner))
    row = place[node_state[origin]]
    goes_on = end >= 0
    Q = np.zeros((len(inner), len(inner)))
    Q[row[goes_on], place[arrival[goes_on]]] = chance[goes_on]
    V = np.zeros((len(inner), len(absorbing)))
    V[row[~goes_on], np.searchsorted(absorbing, arrival[~goes_on])] = chance[~goes_on]
    return _Blocks(unfolded, inner, absorbing, Q, V, mdp.pair_rewards.ravel()[pairs])


def absorbing_chain(mdp: MDP, option: Option) -> AbsorbingChain:
    """Return an option, as it is given, as an absorbing chain (chapter 4).

    Parameters
    ----------
    mdp : MDP
    option : Option
        With one start, and at most 3,000 inner states.

    Returns
    -------
    AbsorbingChain
        It shows itself as a table, and has ``plot()`` and these attributes.

        ``inner``, ``absorbing``
            The states where it can be running, the start first, and those where it can end. A
            state with 0 < β < 1 can be in both.
        ``Q``, ``V``, ``matrix``
            ``Q[s, s'] = (1 - β(s')) p(s' | s)`` between inner states, ``V[s, s'] = β(s')
            p(s' | s)`` into absorbing ones, and the whole matrix ``[[Q, V], [0, I]]``.
        ``duration``, ``duration_variance``, ``reward``, ``end_law``
            The mean and variance of a run's length, its mean total reward, and its chance of
            ending in each of ``absorbing``.

    Examples
    --------
    >>> smdp = fs.domains.two_state_option(p0=0.5, p1=0.25)
    >>> chain = fs.absorbing_chain(smdp.mdp, smdp.options[0])
    >>> chain.Q, chain.duration
    (array([[0.  , 0.5 ], [0.  , 0.75]]), 3.0)
    """
    blocks = _blocks(mdp, option)
    run = moments(mdp, blocks.unfolded.nodes, blocks.unfolded.live)
    n_inner, n_absorbing = blocks.V.shape
    absorbed = [np.zeros((n_absorbing, n_inner)), np.eye(n_absorbing)]
    labels = [mdp.name_states([state]) for state in blocks.inner]
    labels += [f"end {mdp.name_states([state])}" for state in blocks.absorbing]
    return AbsorbingChain(
        matrix=np.block([[blocks.Q, blocks.V], absorbed]),
        _labels=labels,
        inner=blocks.inner,
        absorbing=blocks.absorbing,
        Q=blocks.Q,
        V=blocks.V,
        duration=float(run.durations[0]),
        duration_variance=float(run.duration_variances[0]),
        reward=float(run.rewards[0]),
        end_law=run.end_laws.toarray()[0, blocks.absorbing],
    )


def irreducible_chain(mdp: MDP, option: Option) -> IrreducibleChain:
    """Return the chain in which an option starts again whenever it ends (Definition 6.1).

    Its matrix is Q with ``v = V 1`` added to the start's column. With μ its stationary law, the
    option's mean duration τ and reward R satisfy ``1/τ = μ · v`` and ``R/τ = μ · r``. If the
    option ends at its own start (Assumption 6.3), then ``μ · v = μ[0]``, which is Lemma 6.4.

    Parameters
    ----------
    mdp : MDP
    option : Option
        With one start, and at most 3,000 inner states. It is taken as given.

    Returns
    -------
    IrreducibleChain
        It shows itself as a table, and has ``plot()`` and these attributes.

        ``states``, ``matrix``, ``stationary``
            The inner states, the start first; P'; and μ.
        ``ending``, ``rewards``
            v and r: each state's chance of ending the option at the next step, and its mean reward.
        ``kappa_1``, ``kappa_inf``
            See :func:`condition_numbers`.

    Examples
    --------
    >>> smdp = fs.domains.two_state_option(p0=0.75, p1=0.25)
    >>> chain = fs.irreducible_chain(smdp.mdp, smdp.options[0])
    >>> chain.stationary, chain.kappa_1
    (array([0.25, 0.75]), 1.0)
    """
    blocks = _blocks(mdp, option)
    ending = blocks.V.sum(axis=1)
    matrix = blocks.Q
    matrix[:, 0] += ending
    kappas = condition_numbers(matrix)
    return IrreducibleChain(
        matrix=matrix,
        _labels=[mdp.name_states([state]) for state in blocks.inner],
        states=blocks.inner,
        stationary=stationary_distribution(matrix),
        ending=ending,
        rewards=blocks.rewards,
        kappa_1=kappas.kappa_1,
        kappa_inf=kappas.kappa_inf,
    )
