"""An episode's `Budget`, as counters that each step runs down.

The limits of a budget are laid end to end in one array, `left`, after an endless one at index 0.
Each kind of limit in use gives every position one counter, which a move from there spends. The
first kind's index is packed into the position's word, so that the usual rules cost no look-up.
"""

from typing import NamedTuple

import numpy as np

from .._support.bits import Words
from .._support.jit import by_reference, inline
from .._support.types import Ints
from ..learners.episodes import Budget
from ..models.interface import Model, primitive
from .graph import BUDGET_AT, Tables

# A spent limit of these kinds stops the next choice from being made. One for `pairs` does not.
STRICT_KINDS = ("choices", "option_steps", "steps")


@by_reference
class Budgets(NamedTuple):
    """What each position spends, and how much is left."""

    words: Words  # by position; see `graph`
    others: Ints  # by kind after the first, and by position: an index into `left`
    left: Ints
    n_strict: int  # the counters of the strict kinds come before this index


def lay_out(model: Model, tables: Tables, budget: Budget) -> tuple[Budgets, list[tuple[int, Ints]]]:
    """Return counters for the kinds of limit that a budget has.

    With them comes each kind's place among the fields of `Budget`, and its part of `left`.
    """
    kinds = [kind for kind in (*STRICT_KINDS, "pairs") if getattr(budget, kind) is not None]
    sizes = [np.size(getattr(budget, kind)) for kind in kinds]
    left = np.zeros(1 + sum(sizes), np.int64)
    counters = np.zeros((len(kinds), len(tables.words)), np.int64)
    parts = []
    first = 1
    for row, kind, size in zip(counters, kinds, sizes, strict=True):
        index = _index_by_node(kind, model, tables)
        row[: len(index)] = np.where(index < 0, 0, first + index)
        part = left[first : first + size].reshape(np.shape(getattr(budget, kind)))
        parts.append((Budget._fields.index(kind), part))
        first += size
    words = tables.words | counters[0].astype(np.uint64) << BUDGET_AT
    n_strict = len(left) - (0 if budget.pairs is None else budget.pairs.size)
    return Budgets(words, counters[1:].copy(), left, n_strict), parts


def _index_by_node(kind: str, model: Model, tables: Tables) -> Ints:
    """Return which of a kind's limits a move from each node counts against, or -1 for none."""
    choice = tables.graph.choice
    if kind == "steps":
        return np.where(choice < 0, -1, 0)
    if kind == "option_steps":
        return choice
    if kind == "pairs" or model is primitive(model):
        return tables.pair
    is_first = tables.graph.first_node[choice] == np.arange(len(choice))
    return np.where(is_first, choice, -1)


@inline
def spend_one(budgets: Budgets, position: int, word: np.uint64) -> bool:
    """Count one move from a position and return True, or return False if a counter is at 0."""
    left = budgets.left
    if left[word >> BUDGET_AT] == 0:
        return False
    for kind in range(len(budgets.others)):
        if left[budgets.others[kind, position]] == 0:
            return False
    left[word >> BUDGET_AT] -= 1
    for kind in range(len(budgets.others)):
        left[budgets.others[kind, position]] -= 1
    return True


@inline
def spend_many(budgets: Budgets, position: int, n: int) -> bool:
    """Count `n` moves from a position, and say whether every counter had room for them."""
    first = budgets.words[position] >> BUDGET_AT
    budgets.left[first] -= n
    had_room = budgets.left[first] >= 0
    for kind in range(len(budgets.others)):
        counter = budgets.others[kind, position]
        budgets.left[counter] -= n
        had_room &= budgets.left[counter] >= 0
    return had_room


@inline
def is_strictly_spent(budgets: Budgets, position: int) -> bool:
    """Say whether one of a position's counters of a strict kind is at 0."""
    first = np.int64(budgets.words[position] >> BUDGET_AT)
    is_spent = first < budgets.n_strict and budgets.left[first] == 0
    for kind in range(len(budgets.others)):
        counter = budgets.others[kind, position]
        is_spent |= counter < budgets.n_strict and budgets.left[counter] == 0
    return bool(is_spent)
