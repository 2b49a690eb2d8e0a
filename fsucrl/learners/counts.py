"""What an episodic learner is shown of the past."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from scipy import sparse

from .._support.types import Floats, Ints, frozen


class SparseCounts(NamedTuple):
    """The arrays of a sparse matrix of counts, as SciPy names them."""

    indptr: Ints
    indices: Ints
    data: Ints
    n_columns: int

    def to_scipy(self) -> sparse.csr_array:
        shape = len(self.indptr) - 1, self.n_columns
        matrix = sparse.csr_array((self.data, self.indices, self.indptr), shape=shape)
        for array in matrix.data, matrix.indices, matrix.indptr:
            frozen(array)
        return matrix


class DeferredCounts(NamedTuple):
    """`SparseCounts` that are made only if they are read."""

    make: Callable[[], SparseCounts]


class _SparseField:
    """A field that may be given either of those, and makes a SciPy array when it is read.

    Making one takes as long as a third of a short episode, and the package's learners need none.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, counts: Any, value: Any) -> None:
        vars(counts)[self.name] = value

    def __get__(self, counts: Any, owner: type | None = None) -> sparse.csr_array:
        if counts is None:
            raise AttributeError("the field has no default")
        value = _made(counts, self.name)
        if isinstance(value, SparseCounts):
            value = vars(counts)[self.name] = value.to_scipy()
        return value


@dataclass(frozen=True, eq=False, kw_only=True)
class Counts:
    """All that has been observed when an episode starts. Runs make it; it is read-only.

    Rewards are scaled from the MDP's `reward_range` to [0, 1] a step. A mean is 0 where there
    is no visit. For an MDP the arrays by option are empty.

    Attributes
    ----------
    steps, decisions : int
        Primitive steps taken, and choices made: the same thing in an MDP.
    visits, rewards : arrays of shape (S, A)
        How often each pair was taken, inside options too, and its mean reward.
    squared_rewards : array of shape (S, A)
        The mean of the square of a pair's reward, which is its second moment. The variance is
        ``squared_rewards - rewards**2``.
    transitions : sparse integer array of shape (S*A, S)
        How often each next state followed, with the pair in row ``s*A + a``.
    option_visits, option_rewards, option_durations : arrays of shape (O,)
        How often each option ran, its mean total reward and its mean duration.
    option_transitions : sparse integer array of shape (O, S)
        How often it ended in each state.

    Examples
    --------
    >>> result = fs.run(fs.UCRL(), fs.domains.river_swim(), 1000, history=True)
    >>> counts = result.history[-1].counts
    >>> bool(counts.steps == counts.visits.sum() == counts.transitions.sum())
    True
    """

    steps: int
    decisions: int
    visits: Ints
    rewards: Floats
    transitions: sparse.csr_array = _SparseField()
    option_visits: Ints
    option_rewards: Floats
    option_durations: Floats
    option_transitions: sparse.csr_array = _SparseField()
    squared_rewards: Floats | None = None


def sparse_counts(counts: Counts, name: str) -> Any:
    """Return a sparse field's `indptr`, `indices` and `data`, without making a SciPy array."""
    value = _made(counts, name)
    if isinstance(value, (SparseCounts, sparse.csr_array)):
        return value
    return sparse.csr_array(value)


def _made(counts: Counts, name: str) -> Any:
    """Return what a sparse field holds, making it now if it was deferred."""
    fields = vars(counts)
    if isinstance(fields[name], DeferredCounts):
        fields[name] = fields[name].make()
    return fields[name]
