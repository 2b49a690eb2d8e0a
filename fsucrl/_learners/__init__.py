"""The learners. They see counts only, never the true model."""

from .fsucrl import FSUCRL
from .knowledge import PriorKnowledge, prior_knowledge
from .sucrl import SUCRL
from .ucrl import UCRL

__all__ = ["FSUCRL", "SUCRL", "UCRL", "PriorKnowledge", "prior_knowledge"]
