"""A model as the simulator walks it: nodes, and edges that one random word can choose among.

A **node** is a choice with one of its inner states. An **edge** is one outcome of the step taken
there: a next state, and whether the choice ends. With N nodes, the agent's **position** is a node
while a choice is running, and N + s when she must decide in state s.

For random policies, each state with several choices has one more node, its **lottery**. The edges
of a lottery take no time, and lead to the first nodes of the state's choices. Its nodes are itself
and all of theirs, so the simulator can treat it as one more choice.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._support.bits import U, Words
from .._support.jit import by_reference, inline, kernel
from .._support.sparse import offsets_of, owners, ranges
from .._support.types import Bools, Floats, Ints
from ..models.interface import Model, primitive

# All that a step needs to know of a position is packed in one 64-bit word. From the lowest bits:
# its node's first alias slot, log2 of the number of slots, whether a step from it takes time, and
# the index of its first budget.
_LOW_HALF = U(0xFFFFFFFF)
_SIZE_AT = U(32)
_TIME_AT = U(37)
BUDGET_AT = U(38)


@by_reference
class Graph(NamedTuple):
    """What the kernels read. The choices are the model's own, and then the lotteries."""

    first_node: Ints  # by choice
    stop_node: Ints  # by choice: one past its last node
    start: Ints  # by choice: the state in which it is made
    choice: Ints  # by node, or -1 for a lottery
    indptr: Ints  # node i has the edges indptr[i]:indptr[i + 1]
    goal: Ints  # by edge: the position to which it leads
    share: Floats  # by edge: its probability, given that no earlier edge of its node is taken
    slots: Words  # the alias tables; see `draw`


@by_reference
class Ends(NamedTuple):
    """The states in which each choice can end."""

    indptr: Ints
    states: Ints
    is_likely: Bools  # whether much of the choice's flow to other states goes there


class Tables(NamedTuple):
    """All that the runs in one model share."""

    graph: Graph
    ends: Ends
    words: Words  # by position, without budgets
    pair: Ints  # by node, or -1 for a lottery
    entry: Ints  # by edge: its place in the MDP's sparse transitions
    end: Ints  # by edge: its place in `ends`, or -1 if the choice goes on
    lottery: Ints  # by state: its lottery, as a choice, or -1
    lottery_edge: Ints  # by choice: the edge of a lottery that picks it, or -1


def tabulate(model: Model) -> Tables:
    """Lay out a model's nodes state by state: the lottery first, and then each choice's."""
    mdp = primitive(model)
    nodes = model.run_nodes
    start = model.choices.state
    n_choices = len(start)
    sizes = np.diff(nodes.offsets)
    n_offered = np.bincount(start, minlength=mdp.n_states)
    has_lottery = n_offered > 1

    # Give each of the model's nodes its new number.
    by_state = np.argsort(start, kind="stable")
    first_node = np.empty(n_choices, np.int64)
    first_node[by_state] = offsets_of(sizes[by_state])[:-1] + has_lottery.cumsum()[start[by_state]]
    new_node = ranges(first_node, sizes)
    state_offsets = offsets_of(np.bincount(start, sizes, mdp.n_states) + has_lottery)
    lottery_node = state_offsets[:-1][has_lottery]
    size = int(state_offsets[-1])

    # Do the same for its edges, and give each lottery an edge for each choice.
    widths = np.empty(size, np.int64)
    widths[new_node] = np.diff(nodes.indptr)
    widths[lottery_node] = n_offered[has_lottery]
    indptr = offsets_of(widths)
    new_edge = ranges(indptr[new_node], widths[new_node])
    in_lottery = by_state[has_lottery[start[by_state]]]
    lottery_edge = np.full(n_choices, -1)
    lottery_edge[in_lottery] = ranges(indptr[lottery_node], widths[lottery_node])

    def renumbered(values: Ints, places: Ints, length: int) -> Ints:
        table = np.full(length, -1)
        table[places] = values
        return table

    next_state = mdp.pair_transitions.indices[nodes.entry]
    goal = np.empty(indptr[-1], np.int64)
    goal[new_edge] = np.where(nodes.target < 0, size + next_state, new_node[nodes.target])
    goal[lottery_edge[in_lottery]] = first_node[in_lottery]
    words, n_slots = _words(widths, new_node, mdp.n_states)
    graph = Graph(
        first_node=np.append(first_node, lottery_node),
        stop_node=np.append(first_node + sizes, state_offsets[1:][has_lottery]),
        start=np.append(start, np.flatnonzero(has_lottery)).astype(np.int64),
        choice=renumbered(owners(nodes.offsets), new_node, size),
        indptr=indptr,
        goal=goal,
        share=np.zeros(len(goal)),
        slots=np.zeros((n_slots, 3), np.uint64),
    )
    probability = np.zeros(len(goal))
    probability[new_edge] = nodes.probability
    set_probabilities(graph, words, new_node, probability)
    return Tables(
        graph=graph,
        ends=_ends(model, graph.start),
        words=words,
        pair=renumbered(nodes.pair, new_node, size),
        entry=renumbered(nodes.entry, new_edge, len(goal)),
        end=renumbered(_places_of_ends(model, next_state), new_edge, len(goal)),
        lottery=np.where(has_lottery, n_choices + has_lottery.cumsum() - 1, -1),
        lottery_edge=lottery_edge,
    )


def _words(widths: Ints, timed_nodes: Ints, n_states: int) -> tuple[Words, int]:
    """Return each position's word, and the number of slots. A node's are a power of 2."""
    log_sizes = np.ceil(np.log2(widths)).astype(np.int64)
    first_slot = offsets_of(1 << log_sizes)
    words = np.zeros(len(widths) + n_states, np.uint64)
    words[: len(widths)] = first_slot[:-1] | log_sizes << int(_SIZE_AT)
    words[timed_nodes] |= U(1) << _TIME_AT
    return words, int(first_slot[-1])


def _places_of_ends(model: Model, next_state: Ints) -> Ints:
    """Return the entry of the choices' end states that each of the model's edges counts for."""
    nodes = model.run_nodes
    ends = model.choices.transitions
    n_states = ends.shape[1]
    listed = owners(ends.indptr) * n_states + ends.indices
    wanted = owners(nodes.offsets)[owners(nodes.indptr)] * n_states + next_state
    return np.where(nodes.target < 0, np.searchsorted(listed, wanted), -1)


def _ends(model: Model, start: Ints) -> Ends:
    """Return where each choice can end. A lottery can end wherever one of its choices can."""
    own = model.choices.transitions
    n_choices, n_states = own.shape
    places = start[:n_choices], np.arange(n_choices)
    offers = sparse.csr_array((np.ones(n_choices), places), shape=(n_states, n_choices))
    ends = sparse.vstack([own, offers[start[n_choices:]] @ own], format="csr")
    row = owners(ends.indptr)
    flow = ends.data * (ends.indices != start[row])
    is_likely = flow > 0.5 * np.maximum.reduceat(flow, ends.indptr[:-1])[row]
    return Ends(ends.indptr.astype(np.int64), ends.indices.astype(np.int64), is_likely)


def set_probabilities(graph: Graph, words: Words, nodes: Ints, probability: Floats) -> None:
    """Fill the shares and the alias slots of some nodes, from a probability for each edge."""
    room = 2 * np.diff(graph.indptr).max()  # for the slots of the widest node
    _fill_slots(graph, words, nodes, probability, np.empty(room), np.empty(room, np.int64))


@kernel
def _fill_slots(
    graph: Graph, words: Words, nodes: Ints, probability: Floats, mass: Floats, stack: Ints
) -> None:
    for node in nodes:
        first_edge = graph.indptr[node]
        stop_edge = graph.indptr[node + 1]
        total = 0.0
        for edge in range(stop_edge - 1, first_edge - 1, -1):
            total += probability[edge]
            graph.share[edge] = probability[edge] / total if total else 0.0

        # Give slot k to edge k, with its probability in units of one slot.
        first_slot = np.int64(words[node] & _LOW_HALF)
        n_slots = 1 << np.int64((words[node] >> _SIZE_AT) & U(31))
        slots = graph.slots[first_slot : first_slot + n_slots]
        for k in range(n_slots):
            edge = min(first_edge + k, stop_edge - 1)
            mass[k] = probability[edge] / total * n_slots if first_edge + k < stop_edge else 0.0
            slots[k, 0] = U(0)
            slots[k, 1] = U(edge) << _SIZE_AT | U(graph.goal[edge])
            slots[k, 2] = slots[k, 1]
        _balance(slots, mass, stack)


@inline
def _balance(slots: Words, mass: Floats, stack: Ints) -> None:
    """Top up each slot of mass below 1 from one above 1 (Vose's method).

    The small slots stack up from the left of `stack`, and the large ones from its right.
    """
    size = len(slots)
    n_small = 0
    n_large = 0
    for k in range(size):
        if mass[k] < 1:
            stack[n_small] = k
            n_small += 1
        else:
            n_large += 1
            stack[size - n_large] = k
    while n_small and n_large:
        small = stack[n_small - 1]
        large = stack[size - n_large]
        slots[small, 0] = U(mass[small] * 2.0**64)
        slots[small, 2] = slots[large, 1]
        mass[large] -= 1 - mass[small]
        if mass[large] < 1:
            stack[n_small - 1] = large
            n_large -= 1
        else:
            n_small -= 1


@inline
def draw(slots: Words, word: np.uint64, noise: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Return a random edge of the node that `word` describes, and its goal (the alias method).

    The low bits of `noise` pick a slot. A slot holds a threshold, the outcome below it and the
    outcome above it. An outcome packs an edge with its goal.
    """
    log_size = (word >> _SIZE_AT) & U(31)
    slot = (word & _LOW_HALF) + (noise & ((U(1) << log_size) - U(1)))
    outcome = slots[slot, U(1) + U(noise >= slots[slot, 0])]
    return outcome >> _SIZE_AT, outcome & _LOW_HALF


@inline
def duration(word: np.uint64) -> int:
    """Return the time that a move from a position takes: 1, or 0 from a lottery."""
    return np.int64((word >> _TIME_AT) & U(1))  # type: ignore[return-value]


@inline
def n_nodes(graph: Graph) -> int:
    return len(graph.choice)
