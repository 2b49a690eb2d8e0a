"""The experiments of Fruit et al. (2017, App. F): their settings, and our results.

``NAMES`` is the tuple of the settings' names.
"""

from ._results import plot_ratios, ratios, results
from ._settings import NAMES, Setting, setting

__all__ = ["NAMES", "Setting", "plot_ratios", "ratios", "results", "setting"]
