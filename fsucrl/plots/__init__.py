"""Figures and tables in the book's style. Whatever draws accepts and returns axes."""

from ._diagram import diagram
from ._display import show, table
from ._simplex import simplex, simplex_path, simplex_point, simplex_set
from ._style import color, use_style

__all__ = [
    "color",
    "diagram",
    "show",
    "simplex",
    "simplex_path",
    "simplex_point",
    "simplex_set",
    "table",
    "use_style",
]
