"""Many runs: workers, the store, and the comparison that holds their results."""

from .compare import compare
from .comparison import Comparison, load

__all__ = ["Comparison", "compare", "load"]
