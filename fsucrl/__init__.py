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
    pseudo_diameter,
    solve,
    solve_discounted,
    stationary_distribution,
)
from ._gymnasium import from_gymnasium, to_gymnasium
from ._models import MDP, SMDP, Option, primitive_options
from ._version import __version__
from .domains._subgoals import subgoal_options

__all__ = [
    "MDP",
    "SMDP",
    "Option",
    "__version__",
    "absorbing_chain",
    "condition_numbers",
    "diameter",
    "distribution_norm",
    "dual_norm",
    "evaluate",
    "from_gymnasium",
    "hardness",
    "irreducible_chain",
    "option_report",
    "primitive_options",
    "pseudo_diameter",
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
