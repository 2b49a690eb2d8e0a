"""What the outer loop of extended value iteration works on."""

from typing import NamedTuple

from .._support.jit import by_reference
from .._support.records import Record
from .._support.types import Floats, Ints

# Why the compiled loop has returned to Python.
RUNNING = 0  # it has not, or it has made all the sweeps that it was allowed
CONVERGED = 1
SWEPT = 2  # a sweep is done, and Python asked to see it before the values move
OUT_OF_WORK = 3  # in the middle of a sweep, which must be made again
INNER_LIMIT = 4  # an inner loop has not converged


class Status(Record):
    """How far one solve has come."""

    outcome: int
    sweeps: int  # j
    span: float  # sp(y_j)
    gain: float  # mid(y_j)
    tolerance: float  # ε
    inner_tolerance: float  # ε_j, which is 0 unless there are inner loops
    inner_sweeps: int  # over all options
    work_left: int  # before the next pause


@by_reference
class Solver(NamedTuple):
    """The arrays of one planner. A choice is a pair ``s * A + a``, or an option."""

    states: Ints  # those to plan for: the targets first, and then any transient ones
    targets: Ints  # those to which optimism may move mass, and whose increments must agree
    offsets: Ints  # state s offers choices[offsets[s]:offsets[s + 1]]
    choices: Ints
    values: Floats  # u_j, by state
    increments: Floats  # y_j = L u_j - u_j, by state: the Bellman residual
    best: Ints  # π_j: the best choice in each state, or -1 where there is none
    worths: Floats  # by choice
    upper_bounds: Floats  # by choice; see `pruning`
    priority: Floats  # by choice; see `ties`
    status: Status


@by_reference
class Controls(NamedTuple):
    """The settings for one call of the compiled loop."""

    is_first_call: bool  # of this solve
    tolerance: float  # ε
    damping: float  # η
    span_cap: float  # c, the cap on the values; infinite except for SCAL
    may_stop: bool  # False to make a fixed number of sweeps
    max_sweeps: int
    work: int  # to do before pausing
    sweep_work: int  # of one sweep, without its inner loops
    is_watched: bool  # whether to return to Python after each sweep
