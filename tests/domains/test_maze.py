import textwrap

import numpy as np
import pytest

import fsucrl as fs

TEXT = "#######\n#S.#.G#\n#..A..#\n#######"
ROWS = TEXT.splitlines()


def test_moves_slips_and_the_goal():
    mdp = fs.domains.maze(TEXT, slip=0.3)
    P, R, available = mdp.to_arrays()
    assert mdp.state_names[:5] == ("S", "(1, 2)", "(1, 4)", "G", "(2, 1)")
    assert available[5].tolist() == [True, False, True, True]
    assert P[5, 0, [6, 4, 1]] == pytest.approx([0.7, 0.15, 0.15])
    assert (available[3].sum(), P[3, 0, 0], R[3, 0], R.sum()) == (1, 1, 1, 1)
    assert fs.solve(fs.domains.maze(TEXT, slip=0)).gain == pytest.approx(1 / 7)


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        "\n\n" + textwrap.indent(TEXT, "    ") + "\n  \n",
        TEXT.replace("\n", "\n\t"),
        TEXT.replace("\n", " \xa0\n"),
        TEXT.lower(),
        ROWS,
        *("\n".join(gap.join(row) for row in ROWS) for gap in [" ", "\t", ",", "; "]),
    ],
)
def test_ways_of_typing_give_the_same_mdp(text):
    mdp, clean = fs.domains.maze(text), fs.domains.maze(TEXT)
    assert mdp.state_names == clean.state_names
    assert all(map(np.array_equal, mdp.to_arrays(), clean.to_arrays()))


def test_a_saved_maze(tmp_path):
    (path := tmp_path / "maze.txt").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    assert fs.domains.maze(path).state_names == fs.domains.maze(TEXT).state_names


def test_several_starts_and_goals():
    mdp = fs.domains.maze("S.G..S", slip=0)
    assert mdp.start.tolist() == [0.5, 0, 0, 0, 0, 0.5]
    assert fs.solve(mdp).gain == pytest.approx(1 / 3.5)
    assert fs.solve(fs.domains.maze("G.S...G.", slip=0)).gain == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n  S..\n  .G\n  ...", "line 3, column 5.*2 cells"),
        ("S...\n..G\n...", "line 1, column 4.*4 cells"),
        ("S..\n .*G", r"line 2, column 3.*'\*'"),
        ("####\nS  G", "line 2, column 2.*' '"),
        ("S..\n...", "no goal in lines 1 to 2, columns 1 to 3"),
        ("..G", "no start"),
        ("S.G\n###\n#.#", "line 3, column 2.*sealed off from the start"),
        ("S#SG", "line 1, column 1.*sealed off from the goal"),
        (" \n", "empty"),
        ("maze.txt", "pathlib.Path"),
        (None, "NoneType"),
        pytest.param(("." * 2000 + "\n") * 2000, "limit", id="huge"),
    ],
)
def test_errors_say_where(text, message):
    with pytest.raises(ValueError, match=message):
        fs.domains.maze(text)
