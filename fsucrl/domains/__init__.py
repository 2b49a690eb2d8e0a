"""Ready-made problems. Each draws itself with ``.plot()``."""

from ._chains import chain, corridor_option, river_swim, two_state_option
from ._grids import four_rooms, four_rooms_with_options, grid, grid_with_options, noisy_grid

__all__ = [
    "chain",
    "corridor_option",
    "four_rooms",
    "four_rooms_with_options",
    "grid",
    "grid_with_options",
    "noisy_grid",
    "river_swim",
    "two_state_option",
]
