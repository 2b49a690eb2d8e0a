"""Following a policy in the true model until a budget is spent, and counting what happens."""

from collections.abc import Callable
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from .._support.jit import specialised
from .._support.types import Floats, Ints, filled, frozen
from ..learners.counts import Counts, DeferredCounts, SparseCounts
from ..learners.episodes import Budget
from ..models.interface import Model, primitive
from ..models.random_policies import is_random, read_random_policy
from .actions import set_actions
from .budgets import lay_out
from .counters import Counters, means, pair_means, seen_entries
from .episode import Checkpoints, advance
from .graph import Tables, n_nodes, set_probabilities, tabulate
from .rates import Leaper, LeapState
from .stacks import POOL_SIZE, PoolUse, Stacks, new_pool
from .stepping import Progress, Walk
from .wells import Wells, cross_wells, new_wells

METHODS = ("auto", "step", "leap")
WORK_BETWEEN_PAUSES = 20_000_000  # in steps; Python hears Ctrl-C only between two calls

_TABLES: WeakKeyDictionary[Model, Tables] = WeakKeyDictionary()


class Simulator:
    """One agent in one model, until the last of the checkpoints `times`.

    `gaps` holds each pair's Bellman gap, for the pseudo-regret.
    """

    kernel: ClassVar[Callable[..., bool] | None] = None  # `advance`, for the types used here

    def __init__(
        self, model: Model, times: Ints, gaps: Floats, rng: np.random.Generator, method: str
    ) -> None:
        if model not in _TABLES:
            _TABLES[model] = tabulate(model)
        self.model = model
        self.mdp = primitive(model)
        self.tables = _TABLES[model]
        self.graph = self.tables.graph
        self.steps = 0
        self.random_policy: Floats | None = None
        self.kinds: list[bool] = []  # which of a Budget's limits the walk is laid out for

        progress = Progress.new()
        progress.position = n_nodes(self.graph) + rng.choice(self.mdp.n_states, p=self.mdp.start)
        self.walk = Walk(
            chosen=_zeros(self.mdp.n_states),
            budgets=None,  # type: ignore[arg-type]  # until the first episode
            edge_counts=_zeros(len(self.graph.goal)),
            rng=rng.integers(2**64, size=1, dtype=np.uint64),
            progress=progress,
        )
        self.counters = self._new_counters(gaps)
        self.stacks = self._new_stacks(0 if method == "step" else POOL_SIZE)
        self.leaper = self._new_leaper(is_eager=method == "leap")
        self.wells: Wells | None = None  # until the walk meets one
        self.checkpoints = Checkpoints(
            np.array(times, np.int64), np.zeros(len(times)), np.zeros(len(times))
        )
        self.no_options = (
            frozen(_zeros(0)),
            frozen(np.zeros(0)),
            frozen(np.zeros(0)),
            SparseCounts(_zeros(1), _zeros(0), _zeros(0), self.mdp.n_states),
        )

    def begin_episode(self, policy: ArrayLike, budget: Budget) -> None:
        """Check a policy, and set it and the budget for the next episode."""
        if self.model is self.mdp and set_actions(policy, self.mdp.choice_of, self.walk.chosen):
            self.random_policy = None
        elif is_random(self.model, policy):
            self._set_lotteries(read_random_policy(self.model, policy))
            self.random_policy = np.array(policy, dtype=float)
        else:
            self.walk.chosen[:] = self.model.read_policy(policy)
            self.random_policy = None

        kinds = [limit is not None for limit in budget]
        if kinds != self.kinds:
            self.kinds = kinds
            self._lay_out_budgets(budget)
        for field, part in self.budget_parts:
            part[...] = budget[field]

    def advance(self, most_work: int = WORK_BETWEEN_PAUSES) -> bool:
        """Work for a moment, and say whether the episode is over."""
        state = self.graph, self.walk, self.counters, self.stacks, self.leaper, self.checkpoints
        if Simulator.kernel is None:
            Simulator.kernel = specialised(advance, *state, most_work)
        is_over = Simulator.kernel(*state, most_work)
        if not is_over and self.leaper.state.stake:
            self.wells = self.wells or new_wells(self.walk.budgets)
            cross_wells(self.graph, self.walk, self.leaper.state, self.wells, most_work)
        self.steps = int(self.walk.progress.steps)
        return is_over

    def counts(self) -> Counts:
        """Return a copy of all that has been observed. Call it between episodes."""
        visits = frozen(self.visits())
        rewards, squared_rewards = self.reward_means(visits)
        is_primitive = self.model is self.mdp
        runs, totals, durations, ends = self.no_options if is_primitive else self._by_option()
        return filled(
            Counts,
            steps=self.steps,
            decisions=self.steps if is_primitive else int(runs.sum()),
            visits=visits,
            rewards=rewards,
            squared_rewards=squared_rewards,
            transitions=self.seen_transitions(),
            option_visits=runs,
            option_rewards=totals,
            option_durations=durations,
            option_transitions=ends,
        )

    def policy(self) -> Any:
        """Return a copy of the episode's policy."""
        if self.random_policy is not None:
            return self.random_policy
        chosen = self.walk.chosen
        return np.where(chosen < 0, -1, self.model.choices.label[chosen])

    def visits(self) -> Ints:
        return self.counters.pair_visits.reshape(self.mdp.available.shape).copy()

    def reward_means(self, visits: Ints) -> tuple[Floats, Floats]:
        """Return each pair's mean reward, and the mean of its square."""
        return pair_means(self.counters, visits)

    def seen_transitions(self) -> SparseCounts | DeferredCounts:
        moves = self.mdp.pair_transitions
        counts = self.counters.entry_counts
        return seen_entries(moves.indptr, moves.indices, counts, self.mdp.n_states)

    def _by_option(self) -> tuple[Ints, Floats, Floats, SparseCounts]:
        counters = self.counters
        ends = self.tables.ends
        runs = frozen(counters.choice_visits.copy())
        indptr = ends.indptr[: len(runs) + 1]
        return (
            runs,
            means(counters.choice_rewards, counters.choice_visits),
            means(counters.choice_steps.astype(float), counters.choice_visits),
            seen_entries(indptr, ends.states, counters.end_counts, self.mdp.n_states),
        )

    def _set_lotteries(self, chances: Floats) -> None:
        """Follow a random policy: by the lottery, in each state with several possible choices."""
        tables = self.tables
        if self.graph is tables.graph:  # other runs share that one
            self.graph = self.graph._replace(
                share=self.graph.share.copy(), slots=self.graph.slots.copy()
            )
        possible = np.flatnonzero(chances)
        starts = self.graph.start[possible]
        needs_lottery = np.bincount(starts, minlength=self.mdp.n_states) > 1
        chosen = self.walk.chosen
        chosen[:] = -1
        chosen[starts] = possible
        chosen[needs_lottery] = tables.lottery[needs_lottery]

        drawn = possible[needs_lottery[starts]]
        probability = np.zeros(len(self.graph.goal))
        probability[tables.lottery_edge[drawn]] = chances[drawn]
        nodes = self.graph.first_node[chosen[needs_lottery]]
        set_probabilities(self.graph, tables.words, nodes, probability)

    def _lay_out_budgets(self, budget: Budget) -> None:
        budgets, self.budget_parts = lay_out(self.model, self.tables, budget)
        self.walk = self.walk._replace(budgets=budgets)
        self.stacks = self.stacks._replace(saved_left=budgets.left.copy())
        self.leaper = self.leaper._replace(left_at_mark=budgets.left.copy())
        self.wells = None

    def _new_counters(self, gaps: Floats) -> Counters:
        low, high = self.mdp.reward_range
        n_pairs = self.mdp.available.size
        n_choices = len(self.model.choices.state)
        return Counters(
            pair=self.tables.pair,
            entry=self.tables.entry,
            end=self.tables.end,
            reward=(self.mdp.entry_rewards - low) / (high - low),
            random_rewards=self.mdp.random_rewards,
            gap=np.array(gaps, dtype=float),
            added=_zeros(len(self.graph.goal)),
            entry_counts=_zeros(len(self.mdp.entry_rewards)),
            end_counts=_zeros(self.tables.ends.indptr[n_choices]),
            pair_visits=_zeros(n_pairs),
            pair_rewards=np.zeros(n_pairs),
            pair_squares=np.zeros(n_pairs),
            choice_visits=_zeros(n_choices),
            choice_rewards=np.zeros(n_choices),
            choice_steps=_zeros(n_choices),
        )

    def _new_stacks(self, pool_size: int) -> Stacks:
        return Stacks(
            pool=new_pool(pool_size),
            use=PoolUse.new(),
            oldest=_zeros(n_nodes(self.graph)),
            last_read=_zeros(n_nodes(self.graph)),
            tokens=_zeros(len(self.tables.words)),
            is_busy=np.zeros(self.mdp.n_states, bool),
            saved_left=_zeros(0),
            scratch=np.zeros((3, np.diff(self.graph.indptr).max()), np.int64),
        )

    def _new_leaper(self, is_eager: bool) -> Leaper:
        return Leaper(
            state=LeapState.new(),
            is_eager=is_eager,
            ends=self.tables.ends,
            decisions_at_mark=_zeros(self.mdp.n_states),
            left_at_mark=_zeros(0),
            order=_zeros(self.mdp.n_states),
            scratch=np.zeros((2, self.mdp.n_states), np.int64),
            flow=np.zeros((2, len(self.tables.words))),
        )


def _zeros(size: int) -> Ints:
    return np.zeros(size, np.int64)
