"""The closed form for sets that hold everything agrees with extended value iteration."""

import numpy as np
import pytest

import fsucrl as fs
from fsucrl.planning import whole_sets


class Recorder:
    """Keeps the problem, and the counts of the first episode."""

    def start(self, problem, rng):
        self.problem = problem
        self.counts = []
        return self

    def plan(self, counts):
        self.counts.append(counts)
        return self.problem.available.argmax(axis=1)


@pytest.fixture
def untried():
    """Return a maze, in which some actions are not available, and its sets before any step."""
    recorder = Recorder()
    fs.run(recorder, fs.domains.maze("S...\n.#..\n...G"), 1)
    sets = fs.PlausibleModels(recorder.problem).transitions(recorder.counts[0])
    return recorder.problem, sets


@pytest.mark.parametrize(("seed", "n_levels"), [(0, 3), (1, 3), (2, 3), (0, 1)])
def test_the_plan_is_that_of_the_iteration(untried, seed, n_levels, monkeypatch):
    problem, sets = untried
    rewards = 1 - np.random.default_rng(seed).integers(n_levels, size=problem.available.shape) / 4
    plain = fs.planning.EVI(problem).solve(rewards, sets, tolerance=1e-12)
    monkeypatch.setattr(whole_sets, "MANY_STATES", 1)
    fast = fs.planning.EVI(problem).solve(rewards, sets, tolerance=1e-12)

    assert fast.n_iterations == 1
    assert plain.n_iterations > 1 or n_levels == 1
    assert fast.gain == pytest.approx(plain.gain)
    np.testing.assert_allclose(fast.values, plain.values, atol=1e-10)
    np.testing.assert_allclose(fast.increments, plain.increments, atol=1e-10)
    np.testing.assert_array_equal(fast.policy, plain.policy)


@pytest.mark.parametrize("worst", [0.5, 1])
def test_tied_actions_have_equal_chances(untried, worst, monkeypatch):
    problem, sets = untried
    monkeypatch.setattr(whole_sets, "MANY_STATES", 1)
    rewards = np.ones(problem.available.shape)
    rewards[::2, 1] = worst
    planner = fs.planning.EVI(problem, np.random.default_rng(0))

    taken = np.zeros(rewards.shape)
    for _ in range(2000):
        taken[np.arange(len(taken)), planner.solve(rewards, sets, tolerance=0.1).policy] += 1
    is_best = problem.available & (rewards == 1)
    assert not taken[~is_best].any()
    np.testing.assert_allclose(taken / 2000, is_best / is_best.sum(axis=1)[:, None], atol=0.05)
