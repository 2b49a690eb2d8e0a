"""Exact quantities of a known model."""

from .average import evaluate, solve
from .chains import absorbing_chain, irreducible_chain
from .discounted import solve_discounted
from .journeys import diameter
from .knowledge import prior_knowledge
from .markov import condition_numbers, stationary_distribution
from .norm import distribution_norm, dual_norm, hardness, policy_iteration
from .report import option_report, pseudo_diameter

__all__ = [
    "absorbing_chain",
    "condition_numbers",
    "diameter",
    "distribution_norm",
    "dual_norm",
    "evaluate",
    "hardness",
    "irreducible_chain",
    "option_report",
    "policy_iteration",
    "prior_knowledge",
    "pseudo_diameter",
    "solve",
    "solve_discounted",
    "stationary_distribution",
]
