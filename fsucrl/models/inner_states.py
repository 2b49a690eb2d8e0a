"""The options' inner states as a learner knows them: from β alone, without the transitions."""

import numpy as np

from .._support.jit import kernel
from .._support.sparse import offsets_of, owners
from .._support.types import Bools, Floats, Ints
from .problem import Problem
from .single_starts import options_at


class InnerStates:
    """The nodes (option, inner state) of the options that start in the `planned` states.

    An option's first node is its start. A state that is not marked in `occurring` gets no node.

    Attributes
    ----------
    offsets : integer array of shape (O + 1,)
        Option o has the nodes ``offsets[o]:offsets[o + 1]``. It has none if it is not planned for.
    present : integer array
        The options that have nodes.
    states, pairs, termination : arrays by node
        The inner state, the pair ``s * A + a`` that the option takes there, and β.
    sizes : array by node
        The number of inner states of the node's option.
    """

    def __init__(self, problem: Problem, planned: Ints, occurring: Bools | None = None) -> None:
        wanted = np.flatnonzero(np.isin(problem.option_starts, planned))
        sizes = np.zeros(len(problem.options), np.int64)
        states: list[int] = []
        actions: list[int] = []
        termination: list[float] = []
        for index, option in zip(wanted, options_at(problem.options, wanted), strict=True):
            inner = [state for state, beta in option.termination.items() if beta < 1]
            if occurring is not None:
                inner = [state for state in inner if occurring[state]]
            sizes[index] = 1 + len(inner)
            states += [option.start, *inner]
            actions += [option.policy[state] for state in [option.start, *inner]]
            termination += [1.0, *(option.termination[state] for state in inner)]

        self.n_states = problem.n_states
        self.planned = planned
        self.offsets = offsets_of(sizes)
        self.present = np.flatnonzero(sizes)
        self.states = np.array(states)
        self.pairs = self.states * problem.n_actions + np.array(actions)
        self.termination = np.array(termination)
        self.sizes = sizes[owners(self.offsets)]

    def __len__(self) -> int:
        return len(self.states)

    def irreducible_chains(self, pair_rows: tuple[Ints, Ints, Floats]) -> tuple[Ints, Ints, Floats]:
        """Return each node's row of P' (chapter 6), from the rows of the primitive pairs.

        Both are sparse, as (where each row starts, the columns, the probabilities). The columns
        of P' are nodes. Whatever ends an option leads back to its first node.
        """
        most_entries = int((np.diff(pair_rows[0])[self.pairs] + 1).sum())
        indptr = np.empty(len(self) + 1, np.int64)
        nodes = np.empty(most_entries, np.int64)
        mass = np.empty(most_entries)
        table = self.offsets, self.states, self.pairs, self.termination
        plain_rows = pair_rows[0], pair_rows[1], pair_rows[2]
        node_of = np.full(self.n_states, -1)
        _fill_chains(*table, node_of, plain_rows, (indptr, nodes, mass))
        return indptr, nodes[: indptr[-1]], mass[: indptr[-1]]


@kernel
def _fill_chains(
    offsets: Ints,
    states: Ints,
    pairs: Ints,
    termination: Floats,
    node_of: Ints,  # by state: its node in the latest option to have it
    pair_rows: tuple[Ints, Ints, Floats],
    chain_rows: tuple[Ints, Ints, Floats],
) -> None:
    pair_indptr, successors, pair_mass = pair_rows
    indptr, nodes, mass = chain_rows
    n_entries = 0
    for option in range(len(offsets) - 1):
        first = offsets[option]
        stop = offsets[option + 1]
        for node in range(first + 1, stop):
            node_of[states[node]] = node
        for node in range(first, stop):
            indptr[node] = n_entries
            ending = 0.0
            for entry in range(pair_indptr[pairs[node]], pair_indptr[pairs[node] + 1]):
                next_node = node_of[successors[entry]]
                beta = termination[next_node] if next_node > first else 1.0
                ending += beta * pair_mass[entry]
                if beta < 1:
                    nodes[n_entries] = next_node
                    mass[n_entries] = (1 - beta) * pair_mass[entry]
                    n_entries += 1
            if ending > 0:
                nodes[n_entries] = first
                mass[n_entries] = min(ending, 1.0)
                n_entries += 1
    indptr[len(pairs)] = n_entries
