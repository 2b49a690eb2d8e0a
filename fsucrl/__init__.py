"""Exploration in average-reward MDPs with options.

Data goes round one loop: counts → estimates and sets → plan → policy and budget → simulate →
counts. The **core** is what chapters 1 to 9 teach. Read it in this order:

==============================  ==============================================================
``simulation/episode_loop.py``  The loop itself
``learners/ucrl.py``            UCRL, step by step; then ``sucrl.py`` and ``fsucrl.py``
``learners/plausible.py``       From counts to estimates and their confidence sets
``confidence/l1.py``            One kind of set: its radius and its maximiser
``planning/iteration.py``       The outer loop of extended value iteration
``planning/nested.py``          Nested EVI; ``primitive.py``, ``smdp.py`` and ``explicit.py``
                                value a choice in the other three ways
``learners/episodes.py``        When an episode ends
==============================  ==============================================================

Each folder is one subject.

==============================  ==============================================================
``models/``                     `MDP`, `Option` and `SMDP`; ``interface.py`` has their terms
``analysis/``, ``bounds/``      Exact gain, bias, diameter and hardness; bounds on errors
``domains/``                    Ready-made problems, and readers of other people's
``confidence/``                 One file for each kind of set, and the `Bound` that joins them
``planning/``                   The outer loop, and one file for each planner
``learners/``                   One file for each learner, and the parts that they share
``simulation/``                 Stepping, leaping, per-step agents and live environments
``experiments/``, ``paper/``    Seeds, workers and result files; the paper's settings
``league/``                     Every learner on every benchmark, with stored results
``discovery/``                  Choosing options for a family of tasks
``plots/``, ``widgets/``        What a chapter shows
``exercises/``, ``classroom/``  Checks, handouts and marks
``cli/``                        The ``fsucrl`` command
``_support/``                   Checks, types, compilation, sparse arrays and files
==============================  ==============================================================

What is public is what the book's reference lists. Any other name may change.
"""

import importlib
from types import ModuleType

from ._support.version import __version__
from .analysis.average import evaluate, solve, solve_multichain
from .analysis.chains import absorbing_chain, irreducible_chain
from .analysis.discounted import policy_iteration, solve_discounted
from .analysis.hardness import hardness
from .analysis.journeys import diameter
from .analysis.knowledge import PriorKnowledge, prior_knowledge
from .analysis.markov import condition_numbers, stationary_distribution
from .analysis.norm import distribution_norm, dual_norm
from .analysis.report import option_report, pseudo_diameter
from .discovery.discover import discover_options
from .domains.gymnasium_tables import from_gymnasium, to_gymnasium
from .domains.subgoals import subgoal_options
from .experiments.comparing import compare
from .experiments.comparison import Comparison, load
from .learners.counts import Counts
from .learners.differential_q import DifferentialQ
from .learners.episodes import Budget
from .learners.fsucrl import FSUCRL
from .learners.imed_rl import IMEDRL
from .learners.plausible import PlausibleModels
from .learners.psrl import PSRL
from .learners.scal import SCAL
from .learners.sucrl import SUCRL
from .learners.ucrl import UCRL
from .learners.ucrl3 import UCRL3
from .models.mdp import MDP
from .models.option import Option, primitive_options
from .models.problem import Problem
from .models.semi_markov import SemiMarkov
from .models.smdp import SMDP
from .simulation.conformance import check_learner
from .simulation.online import learn_online
from .simulation.result import Result
from .simulation.running import run

__all__ = [
    "FSUCRL",
    "MDP",
    "PSRL",
    "SCAL",
    "SMDP",
    "SUCRL",
    "UCRL",
    "UCRL3",
    "IMEDRL",
    "DifferentialQ",
    "Budget",
    "Comparison",
    "Counts",
    "Option",
    "PlausibleModels",
    "PriorKnowledge",
    "Problem",
    "Result",
    "SemiMarkov",
    "__version__",
    "absorbing_chain",
    "check_learner",
    "compare",
    "condition_numbers",
    "diameter",
    "discover_options",
    "distribution_norm",
    "dual_norm",
    "evaluate",
    "from_gymnasium",
    "hardness",
    "irreducible_chain",
    "learn_online",
    "load",
    "option_report",
    "policy_iteration",
    "primitive_options",
    "prior_knowledge",
    "pseudo_diameter",
    "run",
    "solve",
    "solve_discounted",
    "solve_multichain",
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
    "league",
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
