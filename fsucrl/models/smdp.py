"""The semi-Markov decision process that options make of an MDP."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support.display import html_table
from .._support.graphs import closed_classes, reachable
from .._support.sparse import Edges, owners
from .._support.types import Floats, Ints, frozen
from .given import Given
from .mdp import MDP
from .option import Option
from .runs import Moments, joined, moments
from .semi_markov import check_plain_mdp, refuse_semi_markov
from .shared import shared_sources
from .single_starts import lazy_options, single_starts
from .tables import Choices, Nodes, state_graph
from .unfold import MAX_NODES, unfold, unfold_only


class SMDP:
    """An MDP whose actions are replaced by options.

    It refuses options that may never end, that end where none starts, or that split the states
    into parts that cannot reach each other (Assumption 4.2). Decision states that are
    merely transient are fine, and so are parts that no action can reach from the MDP's start.

    Parameters
    ----------
    mdp : MDP
    options : iterable of Option
    repair : bool
        Put the options in the form of Assumption 6.3: each ends at its own start, and in the states
        that it cannot reach. No deterministic policy's trajectory changes. Learners are then also
        told which decision states recur, as Assumption 4.2 presumes. ``False`` keeps the options as
        given.

    Attributes
    ----------
    mdp : MDP
    options : tuple of Option
        One for each start state of each given option, in order, holding its inner states only.
        The arrays below follow it, and a policy holds an index into it for each state (-1 where
        no option starts). Where an option has many starts and many inner states, each entry is
        made when it is first read.
    rewards, durations, duration_variances : arrays of shape (O,)
        The mean total reward of a run of each option, and its duration's mean and variance.
    transitions : sparse array of shape (O, S)
        The law of the state in which each option ends.

    Examples
    --------
    >>> river = fs.domains.river_swim(3)
    >>> cross = fs.Option(0, policy=[1, 1, 1], termination=[1, 0, 1], name="cross")
    >>> smdp = fs.SMDP(river, [cross, *fs.primitive_options(river)])
    >>> smdp.durations[:2]
    array([2.5, 1. ])
    """

    def __init__(self, mdp: MDP, options: Iterable[Option], *, repair: bool = True) -> None:
        check_plain_mdp(mdp)
        given = list(options) if isinstance(options, Iterable) else []
        if not given or not all(isinstance(option, Option) for option in given):
            raise ValueError(
                f"options is {options!r:.80}; give a flat list of one fs.Option or more"
            )
        self.mdp = mdp
        self.repaired = bool(repair)
        self.given = Given.of(
            mdp,
            [option.numbered(mdp) for option in given],
            end_at_start=self.repaired,
            keep_unreached=not self.repaired,
        )
        self.sources: Ints = frozen(self.given.sources)
        self.shared_rows: dict[int, Ints] = {}  # the inner rows of each source on the fast path

        runs = self._moments()
        self.rewards: Floats = frozen(runs.rewards)
        self.durations: Floats = frozen(runs.durations)
        self.duration_variances: Floats = frozen(runs.duration_variances)
        self.transitions = runs.end_laws
        starts = self.given.starts
        self.choices = Choices(
            state=starts,
            label=np.arange(len(starts)),
            transitions=self.transitions.copy(),
            rewards=self.rewards,
            durations=self.durations,
        )

        self._offered = np.bincount(starts, minlength=mdp.n_states) > 0
        self._check_never_stranded()
        recurrent = self._recurrent_states()
        self.decision_states = recurrent if repair else np.flatnonzero(self._offered)

    def _moments(self) -> Moments:
        """Return what a run of each option gives, by the fast path where it can be taken."""
        is_plain = np.ones(len(self.sources), bool)
        shared = list(shared_sources(self.mdp, self.given)) if len(is_plain) <= MAX_NODES else []
        shared = [part for part in shared if len(part.options)]
        if not shared:
            self.nodes, live = unfold(self.mdp, self.given)
            return moments(self.mdp, self.nodes, live)

        for part in shared:
            is_plain[part.options] = False
            self.shared_rows[int(self.sources[part.options[0]])] = part.inner_rows
        parts = [part.moments for part in shared]
        if is_plain.any():
            parts.append(moments(self.mdp, *unfold(self.mdp, self.given.only(is_plain))))
        options = np.concatenate([*(part.options for part in shared), np.flatnonzero(is_plain)])
        order = np.argsort(options)
        return Moments._make(field[order] for field in joined(parts))

    def _check_never_stranded(self) -> None:
        """Check that an option starts wherever a decision can be due."""
        names = self.mdp.name_states
        ends = self.transitions
        stranding = ~self._offered[ends.indices]
        if stranding.any():
            entry = stranding.argmax()
            option = owners(ends.indptr)[entry]
            raise ValueError(
                f"{self.given.describe(self.mdp, option)} can end in state "
                f"{names([ends.indices[entry]])}, where no option starts; start one there, or add "
                "fs.primitive_options(mdp)"
            )
        stranded = np.flatnonzero((self.mdp.start > 0) & ~self._offered)
        if stranded.size:
            raise ValueError(
                f"a run can begin in state {names(stranded)}, where no option starts; start one "
                "there, or change the MDP's `start`"
            )

    def _recurrent_states(self) -> Ints:
        """Return the decision states that recur, refusing options that split them into parts."""
        classes = closed_classes(state_graph(self.choices))
        if len(classes) > 1:
            moves = self.mdp.pair_transitions
            origins = owners(moves.indptr) // self.mdp.n_actions
            reached = reachable(origins, moves.indices, self.mdp.start > 0)
            classes = [states for states in classes if reached[states[0]]]
        if len(classes) > 1:
            parts = " and ".join(f"{{{self.mdp.name_states(states)}}}" for states in classes[:3])
            raise ValueError(
                f"the options split the states into {len(classes)} parts that cannot reach each "
                f"other, such as {parts}; add options that lead from one to another"
            )
        return classes[0]

    @cached_property
    def options(self) -> tuple[Option, ...]:
        """The options, each with one start."""
        if self.shared_rows:
            return lazy_options(self.given, self.shared_rows)
        return single_starts(self.given)

    @cached_property
    def nodes(self) -> Nodes:
        """The nodes of every option. After the fast path, they are made only if they are read."""
        return unfold(self.mdp, self.given).nodes

    @cached_property
    def run_nodes(self) -> Nodes:
        """`nodes`, where an option that no run can choose may be cut to its first step."""
        if not self.shared_rows:
            return self.nodes
        origins, ends, _ = Edges.of(state_graph(self.choices))
        can_decide = reachable(origins, ends, self.mdp.start > 0)
        return unfold_only(self.mdp, self.given, can_decide[self.choices.state])

    def read_policy(self, policy: ArrayLike) -> Ints:
        """Check a policy, and return the row of `choices` that it picks in each state, or -1."""
        starts = self.choices.state
        chosen = self.mdp._read_policy(policy, "an index into smdp.options for each state")
        exists = (chosen >= 0) & (chosen < len(starts))
        starts_here = exists & (starts.take(chosen, mode="clip") == np.arange(len(chosen)))
        valid = np.where(self._offered, starts_here, chosen == -1)
        if not valid.all():
            state = valid.argmin()
            raise ValueError(
                f"the policy picks option {chosen[state]} in state "
                f"{self.mdp.name_states([state])}, where it is not available; choose from "
                f"{np.flatnonzero(starts == state).tolist() or [-1]}"
            )
        return chosen

    def plot(
        self,
        policy: ArrayLike | None = None,
        *,
        values: ArrayLike | None = None,
        option: Option | int | None = None,
        ax: Any = None,
    ) -> Any:
        """Draw the SMDP as `MDP.plot` does, and return the axes.

        A `policy` is drawn as each chosen option's first move. A map colours the cells by the
        option's name, and a diagram gives its index. `option` may be an index into `options`.

        Examples
        --------
        >>> ax = fs.domains.four_rooms_with_options(6).plot(option=20)
        """
        from ..plots.models import draw

        return draw(self, policy, values, option, ax)

    def __repr__(self) -> str:
        return f"SMDP({self.mdp.n_states} states, {len(self.durations)} options)"

    def _repr_html_(self) -> str:
        most: int | str
        if self.shared_rows:
            most = f"at most {np.diff(self.given.declared.offsets).max() + (not self.repaired):,}"
        else:
            most = int(np.diff(self.nodes.offsets).max())
        rows = [
            ("states", self.mdp.n_states),
            ("options, one for each start", len(self.durations)),
            ("most inner states of an option", most),
            ("longest mean duration", self.durations.max()),
        ]
        return html_table("SMDP", rows)


def check_smdp(smdp: object) -> None:
    """Refuse anything but an SMDP."""
    refuse_semi_markov(smdp)
    if not isinstance(smdp, SMDP):
        raise ValueError(f"smdp is a {type(smdp).__name__}; give fs.SMDP(mdp, options)")
