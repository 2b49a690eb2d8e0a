"""The benchmarks named in App. D of Maillard et al., which does not define them."""

from typing import Any, NamedTuple

import numpy as np
import scipy

from .._support.checks import number, whole
from .._support.types import Bools, Floats, Ints
from ..models.mdp import MDP
from ..models.outcomes import Outcomes
from . import pinball_table
from .build import assemble
from .layouts import Plane


class _Box(NamedTuple):
    """A box of continuous states, cut into equal cells that are numbered in C order."""

    low: Floats
    high: Floats
    shape: tuple[int, ...]

    def cell(self, points: Floats) -> Ints:
        """Return the cell of each point. A point outside the box gets the nearest cell."""
        places = np.floor((points - self.low) / (self.high - self.low) * self.shape)
        return np.ravel_multi_index(tuple(places.astype(np.int64).T), self.shape, mode="clip")


def inventory(capacity: int = 20, *, mean_demand: float = 4.0) -> MDP:
    """Return an inventory problem with lost sales. The definition is our own.

    The state is the stock, and action *a* orders *a* units, which arrive at once and must fit in
    the store. Then a Poisson demand is met as far as the stock allows. An order costs 10, plus 1
    a unit; a unit left over costs 0.5, and a sale lost 8. The reward is the day's expected cost,
    negated and rescaled to fill [0, 1]. A run starts with no stock.

    Parameters
    ----------
    capacity : int
        The largest stock, from 1 to 200.
    mean_demand : float

    Examples
    --------
    >>> fs.domains.inventory()
    MDP(21 states, 21 actions, rewards in [0, 1])
    """
    n = whole("capacity", capacity, 1, 200) + 1
    mean = number("mean_demand", mean_demand, ends="(]")
    level = np.arange(n)
    demand = np.exp(scipy.special.xlogy(level, mean) - mean - scipy.special.gammaln(level + 1))
    # remains[x, y] is the chance that the demand brings a stock of x down to y.
    remains = np.tril(demand[abs(level[:, None] - level)])
    remains[:, 0] = np.append(1, scipy.special.pdtrc(level[:-1], mean))

    stock, order = np.nonzero(level[:, None] + level < n)
    on_hand = stock + order
    left_over = remains[on_hand] @ level
    lost_sales = mean - (on_hand - left_over)
    cost = np.where(order > 0, 10, 0) + order + 0.5 * left_over + 8 * lost_sales
    reward = (cost.max() - cost) / np.ptp(cost)
    outcomes = Outcomes(stock[:, None], order[:, None], level, remains[on_hand], reward[:, None])
    return assemble((n, n), [outcomes], Plane((n,), (-0.5, n - 0.5), ("stock",)))


def _estimate(ends: Ints, won: Bools, start: Any, noise: float, layout: Plane) -> MDP:
    """Return the MDP of samples `ends[state, action, i]`. A win pays 1 and restarts."""
    n_states, n_actions, samples = ends.shape
    pair = np.arange(n_states * n_actions).reshape(n_states, n_actions, 1)
    next_state = np.where(won, start, ends)
    keys, counts = np.unique((pair * n_states + next_state) * 2 + won, return_counts=True)
    state, taken, end, reward = np.unravel_index(keys, (n_states, n_actions, n_states, 2))

    chosen = np.arange(n_actions)[:, None]
    chance_of_taking = np.where(chosen == taken, 1 - noise, 0) + noise / n_actions
    outcomes = Outcomes(state, chosen, end, counts / samples * chance_of_taking, reward)
    return assemble((n_states, n_actions), [outcomes], layout, start=start)


def mountain_car(*, noise: float = 0.0, samples: int = 1000, seed: int = 0) -> MDP:
    """Return Mountain Car on 15 × 10 cells, as in Maillard et al. The rest is our own.

    The position *x* lies in [-1.2, 0.5] and the velocity *v* in [-0.07, 0.07]; a state is
    ``10 * position cell + velocity cell``. Actions 0, 1 and 2 push with *u* = -1, 0 and 1 for five
    ticks of the usual dynamics, ``v += 0.001 * u - 0.0025 * cos(3 * x)`` and ``x += v``. The left
    wall stops the car. Reaching 0.5 pays 1 and restarts in the cell of (-0.5, 0).

    Parameters
    ----------
    noise : float in [0, 1]
        The chance that the action is replaced by a uniformly random one.
    samples : int
        Points drawn uniformly from each cell to estimate its transitions; at most 20,000.
    seed : int

    Examples
    --------
    >>> fs.domains.mountain_car()
    MDP(150 states, 3 actions, rewards in [0, 1])
    """
    noise = number("noise", noise, 0, 1)
    samples = whole("samples", samples, 1, 20_000)
    rng = np.random.default_rng(whole("seed", seed))
    box = _Box(low=np.array([-1.2, -0.07]), high=np.array([0.5, 0.07]), shape=(15, 10))
    corners = np.array(list(np.ndindex(box.shape)))[:, None, None]
    offsets = rng.random((150, 1, samples, 2))
    points = box.low + (corners + offsets) / box.shape * (box.high - box.low)

    # The arrays have the axes (state, action, sample).
    x = points[..., 0]
    v = points[..., 1]
    push = np.array([[-1], [0], [1]])
    won = np.zeros((150, 3, samples), bool)
    for _ in range(5):
        v = (v + 0.001 * push - 0.0025 * np.cos(3 * x)).clip(-0.07, 0.07)
        x = np.maximum(x + v, -1.2)
        v = np.where(x > -1.2, v, 0)  # the left wall stops the car
        won |= x >= 0.5
    ends = box.cell(np.column_stack([x.ravel(), v.ravel()])).reshape(won.shape)

    layout = Plane(
        box.shape,
        extent=(-1.2, 0.5, -0.07, 0.07),
        axis_names=("position", "velocity"),
        pushes=((-1, 0), (0, 0), (1, 0)),
        start=(-0.5, 0),
    )
    return _estimate(ends, won, box.cell(np.array(layout.start)), noise, layout)


def _open_points() -> tuple[np.ndarray, Ints]:
    """Return a fine lattice in each of Pinball's 144 squares, and how many of its points are open.

    The open points come first. Drawing from them needs no rejection, even in a thin sliver.
    """
    fine = (np.arange(32) + 0.5) / 32
    i, j = np.indices((12, 12)).reshape(2, -1, 1)
    lattice = (i + 1j * j + (fine[:, None] + 1j * fine).ravel()) / 12
    is_open = pinball_table.is_open(lattice)
    open_first = np.argsort(~is_open, axis=1, kind="stable")
    return np.take_along_axis(lattice, open_first, axis=1), is_open.sum(axis=1)


def pinball(*, noise: float = 0.0, samples: int = 100, seed: int = 0) -> MDP:
    """Return Pinball on 12 × 12 × 4 × 4 cells, as in Maillard et al. The rest is our own.

    A point ball rolls on the unit square, among four polygons. A state is the cell of its *x*,
    *y* and two velocities, which lie in [-1, 1], numbered in C order. Actions 0 to 3 add 0.4 to
    the velocity rightwards, downwards, leftwards or upwards, and action 4 coasts. The ball then
    rolls for 0.1 units of time, bouncing elastically, and loses 5% of its speed.

    Crossing the hole pays 1 and restarts at the top left. Cells that lie wholly inside an
    obstacle are never entered, and lead to the start; the diameter is therefore infinite.

    Parameters
    ----------
    noise : float in [0, 1]
        The chance that the action is replaced by a uniformly random one.
    samples : int
        Points drawn from the open part of each cell to estimate its transitions; at most 500.
    seed : int

    Examples
    --------
    >>> fs.domains.pinball(samples=5)
    MDP(2304 states, 5 actions, rewards in [0, 1])
    """
    noise = number("noise", noise, 0, 1)
    samples = whole("samples", samples, 1, 500)
    rng = np.random.default_rng(whole("seed", seed))
    box = _Box(low=np.array([0.0, 0, -1, -1]), high=np.ones(4), shape=(12, 12, 4, 4))
    layout = Plane(
        box.shape,
        extent=(0, 1, 0, 1),
        axis_names=("x", "y"),
        pushes=((1, 0), (0, -1), (-1, 0), (0, 1), (0, 0)),
        obstacles=pinball_table.OBSTACLES,
        hole=pinball_table.HOLE,
        start=pinball_table.TEE,
    )
    start = box.cell(np.array([*pinball_table.TEE, 0, 0]))

    # A state is 16 * (its square of the table) + (its cell of velocities).
    lattice, n_open = _open_points()
    live = np.flatnonzero(np.repeat(n_open, 16))
    square, vx, vy = np.unravel_index(np.repeat(live, samples), (144, 4, 4))
    position = lattice[square, rng.integers(n_open[square])]
    velocity = (np.column_stack([vx, vy]) + rng.random((len(position), 2))) / 2 - 1

    ends = np.full((2304, 5, samples), start)
    won = np.zeros(ends.shape, bool)
    for action, push in enumerate(layout.pushes):
        pushed = (velocity + 0.4 * np.array(push)).clip(-1, 1)
        at, speed, sunk = pinball_table.roll(position, pushed @ np.array([1, 1j]), time=0.1)
        end = box.cell(np.column_stack([at.real, at.imag, 0.95 * speed.real, 0.95 * speed.imag]))
        # A ball in a sliver that is too thin for the lattice stays in the square that it left.
        end = np.where(n_open[end // 16] > 0, end, square * 16 + end % 16)
        ends[live, action] = end.reshape(-1, samples)
        won[live, action] = sunk.reshape(-1, samples)
    return _estimate(ends, won, start, noise, layout)
