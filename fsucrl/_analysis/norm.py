"""The distribution norm of Maillard, Mann and Mannor, and the hardness that it measures."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, distribution, finite, one_of
from .._models import MDP
from .._models.tables import Choices, owners
from .average import evaluate, solve
from .discounted import actions_of, iterates, solve_discounted


def _beside(name: str, vector: Floats, p: ArrayLike) -> tuple[Floats, Floats]:
    law = distribution("p", p)
    if vector.shape != law.shape:
        raise ValueError(f"{name} has shape {vector.shape}; give {law.shape}, like p")
    return vector, law


def distribution_norm(f: ArrayLike, p: ArrayLike) -> float:
    """Return ``‖f‖_p``, the standard deviation of the vector `f` under the distribution `p`.

    Examples
    --------
    >>> fs.distribution_norm([0, 1, 100], [0.5, 0.5, 0])
    0.5
    """
    values, law = _beside("f", finite("f", f), p)
    values = values - values[law.argmax()]  # so that a constant gives exactly 0
    return math.sqrt(law @ (values - law @ values) ** 2)


def dual_norm(q: ArrayLike, p: ArrayLike) -> float:
    """Return ``‖q - p‖`` in the dual of the distribution norm at `p`.

    It is the largest ``(q - p) · f`` with ``‖f‖_p ≤ 1``, and equals ``√Σ (q - p)² / p`` (Maillard
    et al., Lemma 1). It is not symmetric, and it is ``inf`` if `q` has mass where `p` has none.

    Examples
    --------
    >>> fs.dual_norm([1, 0], [0.5, 0.5]), fs.dual_norm([0.5, 0.5], [1, 0])
    (1.0, inf)
    """
    other, law = _beside("q", distribution("q", q), p)
    if other[law == 0].any():
        return math.inf
    return math.sqrt(((other - law)[law > 0] ** 2 / law[law > 0]).sum())


def norms(choices: Choices, values: Floats) -> Floats:
    """Return the standard deviation of `values` over each choice's successors."""
    moves, rows = choices.transitions, owners(choices.transitions.indptr)
    ahead = values[moves.indices] - values[moves.indices[moves.indptr[:-1]]][rows]
    ahead -= np.bincount(rows, moves.data * ahead)[rows]
    return np.sqrt(np.bincount(rows, moves.data * ahead**2))


def hardness(
    mdp: MDP,
    *,
    discount: float | None = None,
    policy: ArrayLike | None = None,
    actions: str = "all",
) -> float:
    """Return the hardness ``C = max over s, a of ‖V‖_p(· | s, a)``, in your reward units.

    C says how much an error in the transitions can cost. It is at most half the span of V, and 0
    when moves are deterministic. It does not say how hard the MDP is to explore. The definition
    is inferred from its use in the supplement of Maillard et al. (Prop. 1, Lemma 9).

    Parameters
    ----------
    mdp : MDP
    discount : float, optional
        With a discount, V is the discounted value; without, it is the bias.
    policy : integer array of shape (S,), optional
        Whose V to use; by default an optimal policy's. If optimal policies differ in their
        recurrent classes, the bias and C can depend on which one :func:`solve` returns.
    actions : {"all", "policy"}
        Take the maximum over every available action, or only over the policy's own.

    Examples
    --------
    >>> river = fs.domains.river_swim()
    >>> round(fs.hardness(river), 3), round(fs.hardness(river, discount=0.95), 3)
    (0.795, 0.748)
    """
    choices = actions_of(mdp)
    one_of("actions", actions, ("all", "policy"))
    if policy is None:
        policy = (solve(mdp) if discount is None else solve_discounted(mdp, discount)).policy
    chosen = mdp._choose(policy)
    if discount is None:
        values = evaluate(mdp, policy).bias
    else:
        _, values = next(iterates(choices, chosen, discount))
    return float(norms(choices, values)[chosen if actions == "policy" else slice(None)].max())
