"""Pseudo-regret and random policies, in tables, figures and files."""

import csv
import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import fsucrl as fs

HERE = Path(__file__).parent


def result(seed, pseudo, policy):
    return fs.Result(
        steps=np.array([10, 20]),
        regret=np.array([1.0, 5.0 + seed]),
        pseudo_regret=None if pseudo is None else np.array([pseudo / 2, pseudo]),
        gain=0.5,
        option_gain=0.25,
        n_episodes=3,
        policy=np.array(policy),
        visits=np.array([[3, 4], [6, 7]]),
        seed=seed,
        cpu_seconds=0.5,
    )


BY_PAIR = [[0.25, 0.75], [1.0, 0.0]]
BY_STATE_AND_OPTION = [[0.5, 0.5, 0.0], [0.0, 0.0, 1.0]]
MIXED = fs.Comparison(
    {
        "new": [result(0, 2.5, BY_PAIR), result(1, 4.0, BY_PAIR)],
        "old": [result(0, None, [0, 1]), result(1, None, [1, 1])],
        # The first two policies have one shape: two states' options, and two options' chances.
        "some": [result(0, 1.0, [0, 1]), result(1, None, [1.0, 1.0])],
        "shapes": [result(0, 1.0, [0.5, 0.5, 1.0]), result(1, 2.0, BY_STATE_AND_OPTION)],
    },
    version="0.1.0",
)
NEW = fs.Comparison({"new": MIXED.runs["new"]})


def assert_same_runs(loaded, compact=False):
    assert list(loaded.runs) == list(MIXED.runs)
    for label, runs in MIXED.runs.items():
        for got, run in zip(loaded.runs[label], runs, strict=True):
            wanted = dataclasses.replace(run, policy=None, visits=None) if compact else run
            np.testing.assert_equal(dataclasses.asdict(got), dataclasses.asdict(wanted))
            assert compact or got.policy.dtype == run.policy.dtype


def test_the_summary_has_its_mean_where_every_run_has_it():
    means = {label: row.get("pseudo_regret") for label, row in MIXED.summary().items()}
    assert means == {"new": 3.25, "old": None, "some": None, "shapes": 1.5}
    caption, header, new, old, *_ = repr(MIXED).splitlines()
    assert "pseudo" not in caption and "pseudo-regret" in header
    assert " 3.25 " in new and "not recorded" in old
    assert "<td>3.25</td>" in MIXED._repr_html_()
    assert MIXED._repr_html_().count("<td>not recorded</td>") == 2


def test_the_summary_against_it():
    summary = NEW.summary(against="pseudo")
    row = summary["new"]
    assert (row["mean"], row["min"], row["max"]) == (3.25, 2.5, 4.0)
    # With one degree of freedom, Student's law is Cauchy's.
    assert row["half_width"] == pytest.approx(0.75 * np.tan(0.475 * np.pi))
    assert repr(summary).startswith("Pseudo-regret after 20 steps\n")
    assert "mean pseudo-regret" in summary._repr_html_()


def test_the_plot_against_it():
    ax = MIXED.plot(Figure().subplots(), against="pseudo", labels=["new"], each_seed=True)
    heights = [line.get_ydata().tolist() for line in ax.lines]
    assert heights == [[0, 1.625, 3.25], [0, 1.25, 2.5], [0, 2, 4]]
    assert ax.get_ylabel() == "pseudo-regret"


def test_files_without_it_say_so():
    comparison = fs.load(HERE / "format_1.npz")
    assert all(run.pseudo_regret is None for runs in comparison.runs.values() for run in runs)
    assert "pseudo-regret not recorded" in repr(comparison)
    assert "pseudo-regret not recorded" in comparison._repr_html_()
    for ask in comparison.summary, comparison.plot:
        with pytest.raises(ValueError, match="seed 0 lacks a pseudo-regret.*make the runs again"):
            ask(against="pseudo")


def test_the_run_that_lacks_it_is_named():
    with pytest.raises(ValueError, match="'some' with seed 1 lacks"):
        MIXED.plot(against="pseudo", labels=["new", "some"])


def test_the_last_column_of_the_csv(tmp_path):
    MIXED.to_csv(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        last = [row[-1] for row in csv.reader(file)]
    assert last[:5] == ["pseudo_regret", "1.25", "2.5", "2.0", "4.0"]
    assert last[5:13] == ["", "", "", "", "0.5", "1.0", "", ""]


@pytest.mark.parametrize("compact", [False, True])
def test_a_file_keeps_each_run_as_it_is(tmp_path, compact):
    MIXED.save(tmp_path / "a.npz", compact=compact)
    assert_same_runs(fs.load(tmp_path / "a.npz"), compact)
    with np.load(tmp_path / "a.npz", allow_pickle=False) as archive:
        assert json.loads(archive["header"].tobytes())["format"] == 1
        assert archive["pseudo_regret_0"].tolist() == [[1.25, 2.5], [2, 4]]
        assert archive["regret_2"].shape == (2, 2)  # which every reader of format 1 needs


def test_a_file_with_the_additions_opens_for_ever():
    """format_1_additions.npz is MIXED, saved. Never write it again."""
    assert_same_runs(fs.load(HERE / "format_1_additions.npz"))


@pytest.mark.parametrize("shape", [(2, 3), (3, 2), (1, 2), (2,)])
def test_a_pseudo_regret_of_the_wrong_shape_is_damage(tmp_path, shape):
    with np.load(HERE / "format_1_additions.npz") as archive:
        np.savez(tmp_path / "a.npz", **{**archive, "pseudo_regret_0": np.zeros(shape)})
    with pytest.raises(ValueError, match="damaged"):
        fs.load(tmp_path / "a.npz")
