"""Problems whose states lie in a row."""

import numpy as np

from .._support.checks import number, whole
from ..models.arrays import MAX_STATES
from ..models.mdp import MDP
from ..models.option import Option
from ..models.outcomes import Outcomes
from ..models.smdp import SMDP
from .build import assemble
from .layouts import Graph

_LEFT, _RIGHT = 0, 1


def river_swim(n_states: int = 6) -> MDP:
    """Return RiverSwim: a small reward at hand, and a large one far upstream.

    Action 0 swims left, always succeeds, and pays 0.005 in state 0, where a run starts.
    Action 1 swims right: it drifts back, stays or advances with probabilities 0.05, 0.6 and
    0.35. In the first state it advances with 0.6. In the last it pays 1 and drifts back with 0.4.

    Parameters
    ----------
    n_states : int
        At least 2.

    Examples
    --------
    >>> P, R, available = fs.domains.river_swim().to_arrays()
    >>> P[2, 1]
    array([0.  , 0.05, 0.6 , 0.35, 0.  , 0.  ])
    """
    n = whole("n_states", n_states, 2, MAX_STATES)
    state = np.arange(n)
    middle = state[1:-1, None]
    outcomes = [
        Outcomes(state, _LEFT, np.maximum(state - 1, 0), 1.0, np.where(state == 0, 0.005, 0)),
        Outcomes(0, _RIGHT, [0, 1], [0.4, 0.6]),
        Outcomes(middle, _RIGHT, middle + [-1, 0, 1], [0.05, 0.6, 0.35]),
        Outcomes(n - 1, _RIGHT, [n - 2, n - 1], [0.4, 0.6], reward=1),
    ]
    return assemble((n, 2), outcomes, Graph(("left", "right")))


def chain(n_states: int = 12) -> MDP:
    """Return a chain in which every transition has probability ½ or 1.

    Action 0 moves one state left and action 1 one state right, with probability ½; otherwise,
    and at the ends, the agent stays. Left pays 0.05 in state 0, where a run starts, and right
    pays 1 in the last state. The optimal gain is 1 and the diameter is ``2 * (n_states - 1)``.

    Parameters
    ----------
    n_states : int
        At least 2.

    Examples
    --------
    >>> fs.domains.chain(4).to_arrays()[0][1]
    array([[0.5, 0.5, 0. , 0. ],
           [0. , 0.5, 0.5, 0. ]])
    """
    n = whole("n_states", n_states, 2, MAX_STATES)
    state = np.arange(n)[:, None]
    here_or_left = np.maximum(state - [0, 1], 0)
    here_or_right = np.minimum(state + [0, 1], n - 1)
    outcomes = [
        Outcomes(state, _LEFT, here_or_left, 0.5, np.where(state == 0, 0.05, 0)),
        Outcomes(state, _RIGHT, here_or_right, 0.5, np.where(state == n - 1, 1, 0)),
    ]
    return assemble((n, 2), outcomes, Graph(("left", "right")))


def two_state_option(p0: float, p1: float) -> SMDP:
    """Return chapter 6's option with two inner states, from App. E of Fruit et al.

    Option 0 starts in state 0 and enters state 1 with probability `p0`. It leaves state 1 with
    probability `p1` a step, and each step there pays 1. It ends in state 2, from which option 1
    returns to state 0. Its mean duration is ``1 + p0 / p1`` and its mean reward ``p0 / p1``.

    Parameters
    ----------
    p0 : float in [0, 1]
    p1 : float in (0, 1]

    Examples
    --------
    >>> fs.domains.two_state_option(p0=0.5, p1=0.1).durations
    array([6., 1.])
    """
    p0 = number("p0", p0, 0, 1)
    p1 = number("p1", p1, 0, 1, ends="(]")
    outcomes = [
        Outcomes(0, 0, [1, 2], [p0, 1 - p0]),
        Outcomes(1, 0, [1, 2], [1 - p1, p1], reward=1),
        Outcomes(2, 0, 0, 1.0),
    ]
    mdp = assemble((3, 1), outcomes, Graph(("go",), ((0, 0), (1, 0.9), (2, 0))))
    studied = Option(0, {0: 0, 1: 0}, {1: 0}, "studied")
    return SMDP(mdp, [studied, Option(2, {2: 0}, {}, "return")])


def corridor_option(p: float = 0.5, beta0: float = 0.2, beta1: float = 0.4) -> SMDP:
    """Return chapter 6's corridor (Fruit et al., Fig. 1), whose option need not end at its start.

    In states 0 and 1 the one action advances with probability `p`, and otherwise stays. Option 0
    starts in state 0 and ends in states 0, 1 and 2 with probabilities `beta0`, `beta1` and 1.
    The rest is our own, to close the loop: a step from state 1 pays 1, state 2 leads back to
    state 0, and options 1 and 2 take one step from states 1 and 2.

    The SMDP is built with ``repair=False``, so ``smdp.options[0]`` breaks Assumption 6.3 if
    ``beta0 < 1``. ``fs.SMDP(smdp.mdp, smdp.options)`` is the repaired one.

    Parameters
    ----------
    p : float in (0, 1]
    beta0, beta1 : float in [0, 1]

    Examples
    --------
    >>> smdp = fs.domains.corridor_option(p=0.5, beta0=0, beta1=0)
    >>> smdp.options[0].termination
    {0: 0.0, 1: 0.0}
    >>> print(smdp.durations[0], fs.SMDP(smdp.mdp, smdp.options).durations[0])
    4.0 2.0
    """
    p = number("p", p, 0, 1, ends="(]")
    termination = {0: number("beta0", beta0, 0, 1), 1: number("beta1", beta1, 0, 1)}
    outcomes = [
        Outcomes(0, 0, [0, 1], [1 - p, p]),
        Outcomes(1, 0, [1, 2], [1 - p, p], reward=1),
        Outcomes(2, 0, 0, 1.0),
    ]
    mdp = assemble((3, 1), outcomes, Graph(("go",), ((0, 0), (1, 0), (2, 0))))
    options = [
        Option(0, {0: 0, 1: 0}, termination, "studied"),
        Option(1, {1: 0}, {}, "step"),
        Option(2, {2: 0}, {}, "return"),
    ]
    return SMDP(mdp, options, repair=False)
