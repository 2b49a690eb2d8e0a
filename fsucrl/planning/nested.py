"""Nested extended value iteration (chapter 8, Algorithm 8.1): FSUCRLv2's planner.

1. For each option, form ζ from u and run the inner loop: `NestedWorth.worth`, here, with one
   sweep of it in `inner_sweep`.
2. In each decision state, take the largest worth: `iteration.sweep`.
3. Stop if sp(y_j) + 1.5 ε_j ≤ ε: `iteration.stop_or_update`. The ε_j come from
   `NestedWorth.inner_tolerance`.
4. Otherwise move the values by η y_j: `iteration.stop_or_update` again.

The book starts from u = 0. A learner starts from its last episode's values, or from those of
`warm_start`. That, and the rest of the Python side, is in `nested_planner`.
"""

import math
from typing import Any, NamedTuple

from .._support.jit import by_reference, inline, nonnegative
from .._support.records import Record
from .._support.types import Floats, Ints
from ..confidence.sets import maximum, prepare
from . import pausing
from .state import Status


class InnerLoop(Record):
    """Where one option's inner loop stands. It goes on from there at the next outer sweep."""

    advantage: float  # the one that it last ran with
    low: float  # its least increment then
    high: float  # and its largest; the worth lay between the two
    sweeps: int  # since it last found a worth


@by_reference
class NestedWorth(NamedTuple):
    """An option is worth the best gain of any plausible chain, as in Eq. (8.1) of the book."""

    offsets: Ints  # option o has the nodes offsets[o]:offsets[o + 1], its start first
    reward: Floats  # r̃, by node
    chains: Any  # the confidence set of each node's row
    nodes: Ints  # 0, 1, 2, ...: the targets of those sets
    w: Floats  # the inner values, by node
    z: Floats  # their increments
    loops: Any  # an InnerLoop for each option
    damping: float  # η
    max_sweeps: int

    def inner_tolerance(self, status: Status) -> float:
        """Return ε_j. The first term has a sum below 1, and the second avoids needless accuracy."""
        summable = 0.2 / (status.sweeps + 1.0) ** 1.25
        return min(summable, max(status.tolerance / 4, status.span / 2))

    def worth(self, option: int, advantage: float, cutoff: float, status: Status) -> float:
        """Step 1: run the inner loop until sp(z_l) ≤ ε_j, and return mid(z_l)."""
        loop = self.loops[option]
        # The worth has moved by no more than the advantage has, so the old bounds may suffice.
        change = advantage - loop.advantage
        low = loop.low + min(change, 0.0)
        high = loop.high + max(change, 0.0)
        while high - low > status.inner_tolerance and high >= cutoff:
            if not pausing.may_sweep_inside(status, loop.sweeps, self.max_sweeps):
                return high
            low, high = inner_sweep(self, option, advantage)
            loop.advantage = advantage
            loop.low = low
            loop.high = high
            _count_sweep(self, option, status)
        loop.sweeps = 0
        return high if high < cutoff else (low + high) / 2


@inline
def inner_sweep(valuation: NestedWorth, option: int, advantage: float) -> tuple[float, float]:
    """Make one sweep of Eq. (8.3) over an option's inner states. Return min z_l and max z_l."""
    start = nonnegative(valuation.offsets[option])
    stop = valuation.offsets[option + 1]
    w = valuation.w
    z = valuation.z

    # z_l(s) = ζ(s) + max q·w_l - w_l(s), where ζ is r̃, plus the advantage at the start.
    prepared = prepare(valuation.chains, w, valuation.nodes, start, stop)
    low = math.inf
    high = -math.inf
    for node in range(start, stop):
        zeta = valuation.reward[node] + (advantage if node == start else 0.0)
        increment = zeta + (maximum(valuation.chains, node, w, prepared) - w[node])
        z[node] = increment
        low = increment if increment < low else low
        high = increment if increment > high else high

    # w_{l+1} = w_l + η z_l. Taking one constant from every state keeps the values small.
    constant = z[start]
    for node in range(start, stop):
        w[node] += valuation.damping * (z[node] - constant)
    return low, high


@inline
def _count_sweep(valuation: NestedWorth, option: int, status: Status) -> None:
    """Keep the counts that `pausing` goes by."""
    loop = valuation.loops[option]
    w = valuation.w[valuation.offsets[option] : valuation.offsets[option + 1]]
    loop.sweeps += 1
    status.inner_sweeps += 1
    pausing.spend(status, 3 * len(w))
    pausing.allow_for_rounding(status, loop.sweeps, w, loop.high)
