"""Mazes typed as text."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from .._support.checks import number
from .._support.types import Bools
from ..models.arrays import MAX_ENTRIES
from ..models.mdp import MDP
from ..models.outcomes import Outcomes
from .build import assemble, bumping, neighbours, walk
from .layouts import STEPS, Map
from .maze_key import Key, read_characters, read_plan
from .maze_text import Drawing, read_drawing


def maze(
    text: str | Path | Sequence[Any] | np.ndarray,
    *,
    slip: float = 0.2,
    walls: str = "#",
    bump: bool = False,
    floor: str = "",
    start: str | tuple[int, int] = "S",
    goal: str | tuple[int, int] = "G",
) -> MDP:
    """Return the MDP of a maze typed as text.

    Each floor cell is a state, numbered row by row. Moves are as in `four_rooms`: actions 0 to 3
    go right, down, left and up, and a move into a wall or off the edge is not available. A goal
    has one action, 0, which pays 1 and returns to the start.

    Parameters
    ----------
    text : str, list of rows, array of characters or digits, or pathlib.Path of a UTF-8 file
        ``#`` is a wall, ``.`` floor, ``S`` the start and ``G`` the goal. With several ``S``, each
        is equally likely. Any other letter is floor with a name, for `fsucrl.subgoal_options`.
        Case, indentation and blank lines are ignored, and so are spaces, tabs, commas or
        semicolons if they separate all the cells. A size line such as ``13,13`` may come first,
        or the header of MovingAI's maps, which makes walls of ``@``, ``O``, ``T`` and ``W``.
    slip : float in [0, 1]
        The chance of making one of the other available moves, where there is one.
    walls : str
        The characters that are walls, such as ``"X"`` or ``"+-|"``.
    bump : bool
        If true, all four moves are available everywhere, and one into a wall leaves the agent in
        place. At a goal, all four pay 1 and return to the start.
    floor : str
        More characters that are floor. If none is given, a maze without dots may have a space,
        ``-``, ``0``, ``_`` or ``F`` as its floor.
    start, goal : str or (int, int)
        The character that marks it, or its ``(row, column)``, counted from 0.

    Returns
    -------
    MDP
        A state is named by its letter if that is used once, and otherwise ``"(row, column)"``.
        Pockets that walls seal off from the start are left out. Cells that lie beyond a goal are
        kept, though no run reaches them.

    Warns
    -----
    UserWarning
        If a letter that is read as floor may be a wall or a hole: any letter that is used more
        than once, and ``H``, ``L``, ``O``, ``T``, ``W`` or ``X``. Put it in `walls` or in `floor`,
        where it still names its cells.

    Examples
    --------
    >>> mdp = fs.domains.maze('''
    ...     S.#G
    ...     #.A.
    ... ''')
    >>> mdp.state_names
    ('S', '(0, 1)', 'G', '(1, 1)', 'A', '(1, 3)')
    >>> fs.domains.maze(["a-w-", "----"], walls="w", start="a", goal=(0, 3), bump=True)
    MDP(7 states, 4 actions, rewards in [0, 1])
    """
    slip = number("slip", slip, 0, 1)
    key = Key(read_characters("walls", walls), read_characters("floor", floor), start, goal)
    drawing = read_drawing(text, declared=key.walls + key.floor)
    plan = read_plan(drawing, key)
    for doubt in drawing.doubts + plan.doubts:
        warnings.warn(doubt, stacklevel=2)

    is_state = _joined_to_a_start(plan.letters, drawing)
    left_out = ~is_state & ~np.isin(plan.letters, ["#", ".", *key.floor.upper()])
    if left_out.any():
        warnings.warn(
            f"the cell at {drawing.first_place(left_out)} of the maze has a letter, but is sealed "
            "off from the start and is left out; open a wall, or remove the letter",
            stacklevel=2,
        )
    on_edge = plan.is_blank & is_state
    on_edge[1:-1, 1:-1] = False
    if drawing.margin_is_guessed and on_edge.any():
        warnings.warn(
            f"the blank at {drawing.first_place(on_edge)} is read as floor at the maze's edge, but "
            "blanks do not show where a maze ends; type the floor as dots, put a wall round it, "
            'or give equally long rows and pass floor=" "',
            stacklevel=2,
        )
    return _model(np.where(is_state, plan.letters, "#"), slip, bool(bump))


def _joined_to_a_start(letters: np.ndarray, drawing: Drawing) -> Bools:
    """Mark the floor that is joined to a start, refusing a start that is joined to no goal."""
    parts, _ = scipy.ndimage.label(letters != "#")
    is_start = letters == "S"
    stranded = is_start & ~np.isin(parts, parts[letters == "G"])
    if stranded.any():
        raise ValueError(
            f"the start at {drawing.first_place(stranded)} of the maze is sealed off from the "
            "goal; open a wall, or move one of them"
        )
    return np.isin(parts, parts[is_start])


def _model(plan: np.ndarray, slip: float, bump: bool) -> MDP:
    """Return the MDP of a checked plan of "#", "." and capitals."""
    rows, columns = np.nonzero(plan != "#")
    letters = plan[rows, columns]
    starts = np.flatnonzero(letters == "S")
    goals = np.flatnonzero(letters == "G")
    goal_actions = np.arange(len(STEPS) if bump else 1)
    n_outcomes = len(letters) * len(STEPS) ** 2 + len(starts) * len(goals) * len(goal_actions)
    if n_outcomes > MAX_ENTRIES:
        raise ValueError(
            f"the maze has {len(starts):,} starts and {len(goals):,} goals, which gives it "
            f"{n_outcomes:,} transitions; the limit is {MAX_ENTRIES:,}, so use fewer"
        )

    cells = np.full(plan.shape, -1)
    cells[rows, columns] = np.arange(len(letters))
    ahead = bumping(neighbours(cells)) if bump else neighbours(cells)
    ahead[goals] = -1
    restarts = Outcomes(
        goals[:, None, None], goal_actions[:, None], starts, 1 / len(starts), reward=1
    )

    labels = {int(state): str(letters[state]) for state in np.flatnonzero(letters != ".")}
    uses = Counter(labels.values())
    names = [
        letter if uses[letter] == 1 else f"({row}, {column})"
        for letter, row, column in zip(
            letters.tolist(), rows.tolist(), columns.tolist(), strict=True
        )
    ]
    return assemble(
        ahead.shape,
        [walk(ahead, slip), restarts],
        Map(cells, labels),
        start=(letters == "S") / len(starts),
        state_names=names,
    )
