"""Ready-made problems. Each draws itself with ``.plot()``."""

from ._benchmarks import inventory, mountain_car, pinball
from ._chains import chain, corridor_option, river_swim, two_state_option
from ._grids import four_rooms, four_rooms_with_options, grid, grid_with_options, noisy_grid
from ._maze import maze

__all__ = [
    "chain",
    "corridor_option",
    "four_rooms",
    "four_rooms_with_options",
    "grid",
    "grid_with_options",
    "inventory",
    "maze",
    "mountain_car",
    "noisy_grid",
    "pinball",
    "river_swim",
    "two_state_option",
]
