"""A figure with sliders: live under a kernel, and drawn in advance in the built book."""

from ._controls import discrete, linear, logarithmic
from ._explore import explore

__all__ = ["discrete", "explore", "linear", "logarithmic"]
