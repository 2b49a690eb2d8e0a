"""Following a policy in the true model until a budget is spent, and counting what happens."""

import copy
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from ._checks import Ints, frozen
from ._kernels import leap, walk
from ._kernels.batch import Stacks
from ._kernels.draws import Words
from ._kernels.walk import EPISODE_OVER, REMAINING
from ._models import SMDP, Model, primitive
from ._models.tables import owners
from ._protocol import Counts

_QUOTA = 20_000_000  # steps' worth of work between two looks at the keyboard
_POOL = 2**24  # words for the blocks of a leap; only the part in use takes memory


class _Tables(NamedTuple):
    graph: walk.Graph
    words: Words
    end: Ints


_TABLES: WeakKeyDictionary[Model, _Tables] = WeakKeyDictionary()


def _tabulate(model: Model) -> _Tables:
    mdp, nodes, ends = primitive(model), model._nodes, model._choices.transitions
    n_nodes, stops = len(nodes.pair), nodes.target < 0
    state = mdp._transitions.indices[nodes.entry]
    log_sizes = np.ceil(np.log2(np.diff(nodes.indptr))).astype(np.int64)
    slots = np.empty(((1 << log_sizes).sum(), 3), np.uint64)
    goal = np.where(stops, n_nodes + state, nodes.target)
    graph = walk.Graph(nodes.offsets, nodes.indptr, goal, np.empty(len(goal)), slots)
    words = np.zeros(n_nodes + mdp.n_states, np.uint64)
    walk.build(graph, nodes.probability, log_sizes, words)
    keys = owners(ends.indptr) * mdp.n_states + ends.indices
    wanted = owners(nodes.offsets)[owners(nodes.indptr)] * mdp.n_states + state
    return _Tables(graph, words, np.where(stops, np.searchsorted(keys, wanted), -1))


class _Support:
    """Shows counts on a true support as a sparse array of only the entries that were seen."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self.indptr, self.indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
        self.blank = sparse.csr_array(matrix.shape, dtype=np.int64)

    def seen(self, counts: Ints) -> sparse.csr_array:
        first, size = len(self.indptr), np.count_nonzero(counts)
        packed = np.empty(first + 2 * size, np.int64)
        walk.seen(self.indptr, self.indices, counts, packed)
        matrix = copy.copy(self.blank)  # the constructor's checks cost more than a short episode
        matrix.indptr, matrix.indices = frozen(packed)[:first], packed[first : first + size]
        matrix.data = packed[first + size :]
        return matrix


class Simulator:
    """One agent in one model.

    An episode ends when a count would more than double. With `by_pair`, the counts are those of
    primitive pairs, and the option that oversteps runs to its end. Otherwise they are those of
    choices, and the one that would overstep is not made.
    """

    def __init__(self, model: Model, rng: np.random.Generator, method: str, by_pair: bool) -> None:
        if model not in _TABLES:
            _TABLES[model] = _tabulate(model)
        self.graph, words, end = _TABLES[model]
        self.mdp, nodes, ends = primitive(model), model._nodes, model._choices.transitions
        n_states, n_pairs, n_choices = self.mdp.n_states, self.mdp.available.size, ends.shape[0]
        self.method, self.by_pair, self.finishing = method, by_pair, False
        self.steps, self.earned = 0, 0.0

        low, high = self.mdp.reward_range
        self.ledger = walk.Ledger(
            pair=nodes.pair,
            entry=nodes.entry,
            end=end,
            payoff=(self.mdp._payoffs - low) / (high - low),
            booked=_zeros(len(end)),
            entry_counts=_zeros(self.mdp._transitions.nnz),
            end_counts=_zeros(ends.nnz),
            pair_visits=_zeros(n_pairs),
            pair_rewards=np.zeros(n_pairs),
            choice_visits=_zeros(n_choices),
            choice_rewards=np.zeros(n_choices),
            choice_steps=_zeros(n_choices),
        )
        self.doubling = self.ledger.pair_visits if by_pair else self.ledger.choice_visits
        budget = np.full(len(words), len(self.doubling), np.uint64)
        if by_pair:
            budget[: len(nodes.pair)] = nodes.pair
        else:
            budget[nodes.offsets[:-1]] = np.arange(n_choices)
        self.walk = walk.Walk(
            chosen=_zeros(n_states),
            words=words | budget << walk.BUDGET_AT,
            left=_zeros(len(self.doubling) + 1),
            tally=_zeros(len(end)),
            clock=np.array([len(nodes.pair) + rng.choice(n_states, p=self.mdp.start), 0]),
            rng=rng.integers(2**64, size=1, dtype=np.uint64),
        )
        self.pairs, self.ends = _Support(self.mdp._transitions), _Support(ends)
        self.has_options = isinstance(model, SMDP)
        none = frozen(_zeros(0)), frozen(np.zeros(0)), frozen(np.zeros(0))
        self.no_options = *none, sparse.csr_array((0, n_states), dtype=np.int64)
        if method != "step":
            self._prepare_leaps(model)

    def _prepare_leaps(self, model: Model) -> None:
        n_states, n_nodes, ends = (
            self.mdp.n_states,
            len(model._nodes.pair),
            model._choices.transitions,
        )
        self.stacks = Stacks(
            pool=np.empty(_POOL, np.int64),
            head=_zeros(n_nodes),
            last=_zeros(n_nodes),
            tokens=_zeros(n_nodes + n_states),
            busy=np.zeros(n_states, bool),
            saved=self.walk.left.copy(),
            scratch=np.zeros((3, np.diff(self.graph.indptr).max()), np.int64),
            meter=_zeros(4),
        )
        row = owners(ends.indptr)
        flow = ends.data * (ends.indices != model._choices.state[row])
        self.survey = leap.Survey(
            end_indptr=self.ends.indptr,
            end_states=self.ends.indices,
            likely=flow > 0.5 * np.maximum.reduceat(flow, ends.indptr[:-1])[row],
            decisions=_zeros(n_states),
            left=self.walk.left.copy(),
            order=_zeros(n_states),
            scratch=np.zeros((2, n_states), np.int64),
            notes=_zeros(8),
        )

    def begin(self, chosen: Ints) -> None:
        """Start an episode that makes these choices."""
        self.walk.chosen[:] = chosen
        walk.begin(self.graph, self.walk, self.doubling)
        self.finishing = False
        if self.method != "step":
            self.survey.notes[leap.ANCHOR] = leap.NEW_EPISODE

    def advance(self, until: int) -> bool:
        """Work for a moment, not past the time `until`, and say whether the episode is over.

        `until` must stay the same until it is reached or the episode ends.
        """
        self.walk.clock[REMAINING] = until - self.steps
        if self.finishing:
            status = walk.finish(self.graph, self.walk, _QUOTA)
        elif self.method == "step":
            status = walk.stroll(self.graph, self.walk, _QUOTA)
        else:
            eager = self.method == "leap"
            status = leap.leap(self.graph, self.walk, self.stacks, self.survey, eager, _QUOTA)
        self.steps = until - int(self.walk.clock[REMAINING])
        if status == EPISODE_OVER and self.by_pair and not self.finishing:
            self.finishing = True
            return self.advance(until)
        self.earned += walk.book(self.graph, self.walk, self.ledger, self.mdp.random_rewards)
        return status == EPISODE_OVER

    def regret(self, gain: float) -> float:
        """Return the regret so far, in the MDP's own units."""
        low, high = self.mdp.reward_range
        return self.steps * (gain - low) - (high - low) * self.earned

    def visits(self) -> Ints:
        return self.ledger.pair_visits.reshape(self.mdp.available.shape).copy()

    def counts(self) -> Counts:
        """Return a copy of all that has been observed. Call it between episodes."""
        ledger, visits = self.ledger, frozen(self.visits())
        rewards = frozen(ledger.pair_rewards.reshape(visits.shape) / np.maximum(visits, 1))
        by_pair = visits, rewards, self.pairs.seen(ledger.entry_counts)
        if not self.has_options:
            return Counts(self.steps, self.steps, *by_pair, *self.no_options)
        runs = np.maximum(ledger.choice_visits, 1)
        return Counts(
            self.steps,
            int(ledger.choice_visits.sum()),
            *by_pair,
            frozen(ledger.choice_visits.copy()),
            frozen(ledger.choice_rewards / runs),
            frozen(ledger.choice_steps / runs),
            self.ends.seen(ledger.end_counts),
        )


def _zeros(size: int) -> Ints:
    return np.zeros(size, np.int64)
