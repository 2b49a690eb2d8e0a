"""Exploration in average-reward MDPs with options."""

import importlib
from types import ModuleType

from ._analysis import (
    absorbing_chain,
    condition_numbers,
    diameter,
    distribution_norm,
    dual_norm,
    evaluate,
    hardness,
    irreducible_chain,
    option_report,
    policy_iteration,
    prior_knowledge,
    pseudo_diameter,
    solve,
    solve_discounted,
    stationary_distribution,
)
from ._experiments import Comparison, compare, load
from ._gymnasium import from_gymnasium, to_gymnasium
from ._learners import FSUCRL, PSRL, SUCRL, UCRL
from ._models import MDP, SMDP, Option, primitive_options
from ._protocol import Counts, PriorKnowledge, Problem
from ._result import Result
from ._run import run
from ._version import __version__
from .domains._subgoals import subgoal_options

__all__ = [
    "FSUCRL",
    "MDP",
    "PSRL",
    "SMDP",
    "SUCRL",
    "UCRL",
    "Comparison",
    "Counts",
    "Option",
    "PriorKnowledge",
    "Problem",
    "Result",
    "__version__",
    "absorbing_chain",
    "compare",
    "condition_numbers",
    "diameter",
    "distribution_norm",
    "dual_norm",
    "evaluate",
    "from_gymnasium",
    "hardness",
    "irreducible_chain",
    "load",
    "option_report",
    "policy_iteration",
    "primitive_options",
    "prior_knowledge",
    "pseudo_diameter",
    "run",
    "solve",
    "solve_discounted",
    "stationary_distribution",
    "subgoal_options",
    "to_gymnasium",
]

# Loaded on first use, since some of them bring in matplotlib or IPython.
_SUBMODULES = (
    "bounds",
    "confidence",
    "domains",
    "exercises",
    "paper",
    "planning",
    "plots",
    "widgets",
)


def __getattr__(name: str) -> ModuleType:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
