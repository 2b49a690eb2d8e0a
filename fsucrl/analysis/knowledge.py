"""What SUCRL is told about the options in advance, worked out from the true model."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from .._support.checks import finite, number, one_of
from .._support.graphs import reachable
from .._support.sparse import Edges, owners, ranges
from .._support.types import Floats, frozen
from ..models.smdp import SMDP, check_smdp


@dataclass(frozen=True, eq=False, kw_only=True)
class PriorKnowledge:
    """Bounds on the options' durations and total rewards. Loosen one by `dataclasses.replace`.

    Attributes
    ----------
    tau_min, tau_max : float
        Bounds on every option's mean duration.
    sigma_tau, b_tau : float or array of shape (O,)
        The sub-exponential constants of the duration. ``b = 0`` means sub-Gaussian.
    sigma_r, b_r : float or array of shape (O,)
        Those of the total reward, in units of the width of the MDP's `reward_range`.

    Examples
    --------
    >>> fs.PriorKnowledge(tau_max=3, sigma_tau=2, sigma_r=3)
    PriorKnowledge(tau_min=1.0, tau_max=3.0, sigma_tau=2.0, sigma_r=3.0, b_tau=0.0, b_r=0.0)
    """

    tau_min: float = 1.0
    tau_max: float
    sigma_tau: float | Floats
    sigma_r: float | Floats
    b_tau: float | Floats = 0.0
    b_r: float | Floats = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "tau_min", number("tau_min", self.tau_min, 1))
        object.__setattr__(self, "tau_max", number("tau_max", self.tau_max, self.tau_min))
        for name in "sigma_tau", "sigma_r", "b_tau", "b_r":
            value = finite(name, getattr(self, name), 0)
            object.__setattr__(self, name, frozen(value) if value.ndim else float(value))


def _longest_run(smdp: SMDP) -> int:
    """Return T_max, the most steps that any option can take."""
    nodes = smdp.nodes
    n_nodes = len(nodes.pair)
    running = nodes.offsets[:-1]
    edges = Edges(owners(nodes.indptr), nodes.target, nodes.probability).where(nodes.target >= 0)

    live = reachable(edges.origin, edges.end, np.bincount(running, minlength=n_nodes) > 0)
    _, component = csgraph.connected_components(edges.matrix(n_nodes), connection="strong")
    on_a_cycle = live[edges.origin] & (component[edges.origin] == component[edges.end])
    if on_a_cycle.any():
        option = owners(nodes.offsets)[edges.origin[on_a_cycle.argmax()]]
        raise ValueError(
            f"version 1 needs a largest duration, and option {option} has a cycle, so it has "
            "none; use version 2 or 3"
        )

    steps = 0
    while running.size:
        steps += 1
        firsts = nodes.indptr[running]
        targets = nodes.target[ranges(firsts, nodes.indptr[running + 1] - firsts)]
        running = np.unique(targets[targets >= 0])
    return steps


def prior_knowledge(smdp: SMDP, version: int = 3) -> PriorKnowledge:
    r"""Return one of the five levels of knowledge in the paper's Table 1, from the true model.

    With :math:`\tau_o` and :math:`\sigma_o` the mean and standard deviation of a duration:

    1. only the largest possible duration: :math:`\sigma_\tau = T_{max} - 1`,
       :math:`\sigma_r = T_{max}`;
    2. :math:`\sigma_\tau = \max_o \sigma_o` and
       :math:`\sigma_r = \sqrt{\tau_{max} + \sigma_\tau^2}`;
    3. :math:`\sigma_o` and :math:`\sqrt{\tau_o + \sigma_o^2}`, for each option;
    4. as 2, with :math:`\sigma_r = 0`;
    5. as 3, with :math:`\sigma_r = 0`.

    These are the paper's settings, and are not valid bounds on every model. They all take
    ``b = 0``, which an option with a cycle does not satisfy, and versions 4 and 5 hold only if
    no option's total reward is random. Version 1 refuses an option with a cycle, which has no
    largest duration.

    Examples
    --------
    >>> fs.prior_knowledge(fs.domains.grid_with_options(size=6, max_duration=3), version=1)
    PriorKnowledge(tau_min=1.0, tau_max=3.0, sigma_tau=2.0, sigma_r=3.0, b_tau=0.0, b_r=0.0)
    """
    check_smdp(smdp)
    one_of("version", version, range(1, 6))
    if version == 1:
        longest = _longest_run(smdp)
        return PriorKnowledge(tau_max=longest, sigma_tau=longest - 1, sigma_r=longest)
    tau = smdp.durations
    variance = smdp.duration_variances
    if version in (2, 4):
        tau = tau.max()
        variance = variance.max()
    return PriorKnowledge(
        tau_min=smdp.durations.min(),
        tau_max=smdp.durations.max(),
        sigma_tau=np.sqrt(variance),
        sigma_r=np.sqrt(tau + variance) if version < 4 else 0.0,
    )
