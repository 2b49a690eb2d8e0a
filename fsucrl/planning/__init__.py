r"""Extended value iteration in its five forms, each as a function and as a class.

The **functions** (`evi`, `smdp_evi`, `explicit_evi`, `nested_evi`, `flat_evi`) plan in a model of
your own, which plays the estimate, with radii of your choice. A radius is one number, or one for
each pair (shape (S, A)) or option (shape (O,)), as its description says. Rewards, gains, values
and tolerances are in the model's own units, and an optimistic reward stops at the top of its
`reward_range`.

The **classes** (`EVI`, `SMDPEVI`, `ExplicitEVI`, `NestedEVI`, `FlatEVI`) plan from counts, through
the sets that `fsucrl.PlausibleModels` makes of them. They are what the learners use. Their rewards
are in [0, 1] a step, and each `solve` starts from the values at which the last one ended.

Every function, and every `solve`, takes these keywords:

``tolerance=1e-6``
    Stop when the span of the increments :math:`Lu - u` is at most this. A function's default is
    finer if the rewards lie within 0.1 of each other: 1e-5 of their span. Where rounding makes a
    tolerance unreachable, the iteration stops at about 1e-14 of the largest value, and the plan's
    `residual` says where.
``values=None``
    The values to start from, of shape (S,). A function starts from 0 by default.
``sweeps=None``
    Make exactly this many sweeps, whether or not the span is small. After one,
    ``values + plan.increments`` is :math:`Lu`.
``project=None``
    A function to apply to :math:`Lu` after each sweep. The increments, and so the stopping rule,
    then use :math:`\mathrm{project}(Lu) - u`. It takes and returns the values of the states that
    are planned for, in order; in an MDP, all of them. Values matter only up to a constant, so it
    should commute with adding one, as ``lambda v: np.minimum(v, v.min() + c)`` does.
``span=math.inf``
    Cap the values at this much above the least, as SCAL does. It is the projection just shown,
    with ``c = span``, but compiled. It comes before `project`.
``damping=0.9``
    Move by :math:`u \leftarrow u + \text{damping} \cdot (Lu - u)`. Below 1, periodic models
    converge too.
``max_iterations=1_000_000``
    Reaching it raises `RuntimeError`. For a class the default is ten times as large, or 100,000
    with a maximiser in plain NumPy.
``trace=False``
    Keep every sweep in the plan's `trace`.

The functions also take:

``shape="l1"``
    The sets of transitions: ``"l1"`` balls (Algorithm 2.1), a ``"box"`` (Algorithm 2.2) that gives
    each entry the radius as its half-width, or the balls of `confidence.maximize_kl` (``"kl"``) and
    of `confidence.maximize_dual_norm` without a floor (``"dual-norm"``, the shape of UCRL's
    ``bound="distribution-norm"``). For the last two, `explicit_evi` takes a row's L1 radius to be
    :math:`\sqrt{2r}` and :math:`r`. It may also be a maximiser of your own, or a
    `confidence.Bound`, whose maximiser is then used.
"""

from .explicit import ExplicitEVI, explicit_evi
from .flat import FlatEVI, flat_evi
from .nested_planner import NestedEVI, nested_evi
from .plan import Plan
from .primitive import EVI, evi
from .smdp import SMDPEVI, smdp_evi

__all__ = [
    "EVI",
    "SMDPEVI",
    "ExplicitEVI",
    "FlatEVI",
    "NestedEVI",
    "Plan",
    "evi",
    "explicit_evi",
    "flat_evi",
    "nested_evi",
    "smdp_evi",
]
