"""What a reader's copy has and a handout has not, so that the grader can tell it from her work."""

import re

from .book import Json

SOLUTION_TITLE = "Solution"
SET_UP_NOTE = "**To run this notebook,**"  # how the note on installing begins
# Colab folds a cell's code away only under such a line.
SET_UP_TITLE = "# @title Set-up: run this cell first"
SET_UP_END = "# End of the set-up"
QUIZ_TITLE = "# @title Quiz"

_SOLUTION = re.compile(
    rf"<details>\s*<summary><b>{SOLUTION_TITLE}</b>.*</details>"
    r"|^(:{3,})\{solution\}.*^\1$",  # she may have worked in the book's own notebook
    re.M | re.S,
)
_OTHERS = re.compile(
    rf"\A{re.escape(SET_UP_NOTE)}.*"
    r"|\A\*\*This is the source of a page\.\*\*.*"  # the book's cell tagged source-only
    rf"|(?s:^{SET_UP_TITLE}$.*^{SET_UP_END}$)"
    rf"|\A{QUIZ_TITLE}\n",
    re.M,
)


def has_solutions(notebook: Json) -> bool:
    """Say whether a notebook has one of the book's folded solutions."""
    return any(_SOLUTION.search(cell["source"]) for cell in notebook["cells"])


def without_additions(notebook: Json) -> Json:
    """Take the additions out. Their cells stay, so that the others keep their numbers."""
    cells = [
        {**cell, "source": _OTHERS.sub("", _SOLUTION.sub("", cell["source"]))}
        for cell in notebook["cells"]
    ]
    return {**notebook, "cells": cells}
