"""What SUCRL is told about the options in advance, worked out from the true model."""

import numpy as np

from .._checks import one_of
from .._models import SMDP, check_smdp
from .._models.tables import owners
from .._protocol import PriorKnowledge


def _longest_run(smdp: SMDP) -> int:
    """Return T_max, the most steps that any option can take."""
    nodes = smdp._nodes
    onward = nodes.target >= 0
    origins, targets = owners(nodes.indptr)[onward], nodes.target[onward]
    running = nodes.offsets[:-1]
    for steps in range(1, int(np.diff(nodes.offsets).max()) + 1):
        running = targets[np.isin(origins, running, kind="table")]
        if not running.size:
            return steps
    raise ValueError(
        f"version 1 needs a largest duration, and option {owners(nodes.offsets)[running[0]]} has "
        "a cycle, so it has none; use version 2 or 3"
    )


def prior_knowledge(smdp: SMDP, version: int = 3) -> PriorKnowledge:
    r"""Return one of the five levels of knowledge in Table 1, computed from the true model.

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
    tau, variance = smdp.durations, smdp.duration_variances
    if version in (2, 4):
        tau, variance = tau.max(), variance.max()
    return PriorKnowledge(
        tau_min=smdp.durations.min(),
        tau_max=smdp.durations.max(),
        sigma_tau=np.sqrt(variance),
        sigma_r=np.sqrt(tau + variance) if version < 4 else 0.0,
    )
