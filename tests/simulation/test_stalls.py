"""A stall is foreseen by the report, and explained by the result. A slow start is neither."""

import numpy as np
import pytest
from scipy.optimize import linprog

import fsucrl as fs

MAZE = fs.domains.maze("S..#...#...\n...A...B...\n...#...#..G")
FAR = fs.SMDP(MAZE, fs.subgoal_options(MAZE, ["A", "G"]))
WITH_B = fs.SMDP(MAZE, fs.subgoal_options(MAZE, ["A", "B", "G"]))
ROOMS = fs.domains.sutton_rooms_with_options()
GRID = fs.domains.grid_with_options(size=6, max_duration=3)
ARMS = fs.MDP(np.ones((1, 2, 1)), [[0.5, 0.6]], random_rewards=True)


def detour(chance, name="walk"):
    """A walk pays 0.5, and with this chance passes through state 1. Resting pays 0.6."""
    P = np.array([[[1 - chance, chance], [1, 0]], [[1, 0], [1, 0]]])
    mdp = fs.MDP(P, [[0.5, 0.6], [0, 0]])
    return mdp, [fs.Option(0, [0, 0], [1, 0], name), fs.Option(0, [1, 1], [1, 1], "rest")]


def late_loss(result):
    return np.diff(result.option_regret)[-1] / np.diff(result.steps)[-1] / result.option_gain


def test_the_wait_has_its_closed_form():
    (stall,) = fs.option_report(fs.SMDP(*detour(1e-6))).stalls
    assert (stall.option, stall.state, stall.action, stall.versions) == (0, 1, 0, (1, 2))
    assert stall.steps_per_sample == pytest.approx(1e6 + 1)
    assert fs.option_report(fs.SMDP(*detour(1e-3))).stalls == ()


def test_a_learner_without_a_choice_cannot_stall():
    mdp, options = detour(1e-9)
    assert fs.option_report(fs.SMDP(mdp, options[:1])).stalls == ()


@pytest.mark.parametrize("smdp", [FAR, ROOMS], ids=["far", "rooms"])
def test_the_worst_wait_is_that_of_a_linear_program(smdp):
    """Maximise the samples a step over the rates at which the options are started."""
    stall = fs.option_report(smdp).stalls[0]
    samples = np.zeros(len(smdp.options))
    for index, option in enumerate(smdp.options):
        if option.policy.get(stall.state) == stall.action:
            chain = fs.irreducible_chain(smdp.mdp, option)
            share = fs.stationary_distribution(chain.matrix)[chain.states == stall.state]
            samples[index] = 1e6 * share.sum() * smdp.durations[index]
    starts = np.eye(smdp.mdp.n_states)[[option.start for option in smdp.options]]
    balance = np.vstack([(starts - smdp.transitions.toarray()).T, smdp.durations])
    rate = -linprog(-samples, A_eq=balance, b_eq=np.eye(len(balance))[-1]).fun / 1e6
    assert stall.steps_per_sample == pytest.approx(1 / rate, rel=1e-3)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("smdp", [FAR, WITH_B, ROOMS, GRID], ids=["far", "with B", "rooms", "grid"])
def test_the_report_and_the_result_agree_with_a_long_run(smdp, version):
    result = fs.run(fs.FSUCRL(version=version), smdp, 1e9, checkpoints=2)
    has_stalled = late_loss(result) > 0.5
    assert has_stalled or late_loss(result) < 0.01
    assert has_stalled == (result.stall is not None)
    assert has_stalled == any(version in stall.versions for stall in fs.option_report(smdp).stalls)


def test_the_texts_name_the_option_the_state_and_the_cure():
    report = fs.option_report(FAR)
    state = MAZE.state_names[report.stalls[0].state]
    result = fs.run(fs.FSUCRL(), FAR, 1e7, checkpoints=1)
    for shown in report, result:
        for text in " ".join(repr(shown).split()), shown._repr_html_():
            assert all(word in text for word in ["stall", "to A", state, "PSRL", "SCAL"])
    assert "stall" not in repr(fs.option_report(GRID))
    assert "FSUCRLv1, but not v2" in repr(fs.option_report(WITH_B))


def test_an_options_name_stays_text():
    smdp = fs.SMDP(*detour(1e-9, "<b>walk</b>"))
    for shown in fs.option_report(smdp), fs.run(fs.FSUCRL(), smdp, 1e6):
        assert "&lt;b&gt;walk" in shown._repr_html_() and "<b>" not in shown._repr_html_()


def test_a_state_that_is_claimed_but_never_reached_stalls_only_without_repair():
    mdp, options = detour(0.0)
    assert fs.run(fs.FSUCRL(), fs.SMDP(mdp, options), 1e8).stall is None
    kept = fs.SMDP(mdp, options, repair=False)
    assert "no option ever gets there" in fs.run(fs.FSUCRL(), kept, 1e8).stall


@pytest.mark.parametrize("horizon", [1, 1e3, 1e5])
def test_a_run_that_is_still_learning_has_not_stalled(horizon):
    runs = [(fs.FSUCRL(), GRID), (fs.FSUCRL(), WITH_B), (fs.SCAL(), ROOMS), (fs.UCRL(), MAZE)]
    for learner, model in [*runs, (fs.PSRL(), ROOMS), (fs.PSRL(), MAZE)]:
        assert fs.run(learner, model, horizon).stall is None


@pytest.mark.parametrize(
    ("learner", "model", "remedy"),
    [
        (fs.PSRL(), ARMS, "vanishing"),
        (fs.UCRL(alpha_r=0.01), ARMS, "shrinking"),
        (fs.SCAL(span=0.5), fs.domains.river_swim(), "larger span"),
    ],
    ids=["PSRL", "UCRL", "SCAL"],
)
def test_a_learner_that_settled_too_soon_is_told_why(learner, model, remedy):
    results = [fs.run(learner, model, 1e8, seed=seed, checkpoints=2) for seed in range(12)]
    assert any(result.stall for result in results)
    for result in results:
        assert (late_loss(result) > 0.1) == (remedy in (result.stall or ""))


def test_a_learner_is_not_advised_to_use_the_rule_that_it_has():
    # With this seed the better arm pays only twice in sixteen trials.
    result = fs.run(fs.PSRL(episodes="vanishing"), ARMS, 1e7, seed=266, checkpoints=2)
    assert late_loss(result) > 0.1
    assert "shorter episodes" in result.stall and "vanishing" not in result.stall


def test_a_comparison_shows_its_stalls_and_a_file_keeps_them(tmp_path):
    learners = {"waits": (fs.FSUCRL(), FAR), "samples": (fs.PSRL(), FAR)}
    comparison = fs.compare(learners, 1e7, seeds=2, jobs=1)
    assert "waits: 2 of 2 runs stalled" in repr(comparison)
    assert "samples:" not in repr(comparison)
    comparison.save(tmp_path / "runs.npz", compact=True)
    loaded = fs.load(tmp_path / "runs.npz").runs
    assert loaded["waits"][1].stall == comparison.runs["waits"][1].stall
    assert loaded["samples"][1].stall is None
