"""The learners. They see counts only, never the true model."""

from .fsucrl import FSUCRL
from .psrl import PSRL
from .sucrl import SUCRL
from .ucrl import UCRL

__all__ = ["FSUCRL", "PSRL", "SUCRL", "UCRL"]
