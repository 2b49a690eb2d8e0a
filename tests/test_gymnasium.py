import pickle
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import fsucrl as fs


class Table(gymnasium.Env):
    P = {
        0: {0: [(0.25, 2, 1, False), (0.25, 2, 3, False), (0.5, 1, -4, True)]},
        1: {0: [(1.0, 1, 0, True)]},
        2: {0: [(1.0, 0, 0, False)]},
    }

    def reset(self, *, seed=None, options=None):
        return 0, {}


@pytest.mark.parametrize(
    ("name", "n_states", "gain"),
    [
        ("FrozenLake-v1", 11, 0.0179738562),
        ("Taxi-v4", 400, 0.6067329763),
        ("CliffWalking-v1", 37, -1),
    ],
)
def test_terminal_outcomes_restart(name, n_states, gain):
    for mdp in fs.from_gymnasium(name), fs.from_gymnasium(gymnasium.make(name)):
        assert (mdp.n_states, fs.solve(mdp).gain) == (n_states, pytest.approx(gain, abs=1e-9))


def test_repeated_outcomes_add_and_unreachable_states_go():
    mdp = fs.from_gymnasium(Table())
    P, R, _ = mdp.to_arrays()
    assert (mdp.state_names, mdp.reward_range) == (("0", "2"), (-4, 3))
    assert (P[0, 0].tolist(), R[0, 0]) == ([0.5, 0.5], -1)


def test_what_cannot_be_read_is_explained():
    random, broken = Table(), Table()
    random.reset = lambda seed: (seed % 2, {})
    broken.P = [[[(1.0, 7, 0, False)]]]
    for env, message in [
        ("Blackjack-v1", "no transition table"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "no transition table"),
        ("Taxy-v4", "cannot make 'Taxy-v4'"),
        (random, "initial_state_distrib"),
        (broken, r"P\[0\]\[0\] lists"),
    ]:
        with pytest.raises(ValueError, match=message):
            fs.from_gymnasium(env)


def test_a_missing_gymnasium_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    for call, argument in (fs.from_gymnasium, "Taxi-v4"), (fs.to_gymnasium, fs.domains.chain()):
        with pytest.raises(ImportError, match="pip install gymnasium"):
            call(argument)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("build", ["river_swim", "four_rooms", "four_rooms_with_options"])
def test_environments_pass_gymnasiums_check(build):
    env = fs.to_gymnasium(getattr(fs.domains, build)(6))
    check_env(env)
    assert pickle.loads(pickle.dumps(env)).reset(seed=1)[0] == env.reset(seed=1)[0]


def test_a_step_runs_an_option_to_its_end():
    env = fs.to_gymnasium(fs.domains.two_state_option(0.5, 0.25))
    env.reset(seed=0)
    durations = []
    for _ in range(3000):
        state, reward, _, _, info = env.step(0)
        assert (state, reward, info["action_mask"].tolist()) == (2, info["duration"] - 1, [0, 1])
        durations.append(info["duration"])
        env.step(1)
    assert np.mean(durations) == pytest.approx(3, abs=4 * np.sqrt(10 / 3000))


def test_random_rewards_and_actions_that_are_not_on_offer():
    settings = {"available": [[True, False]], "reward_range": (-1, 3), "random_rewards": True}
    env = fs.to_gymnasium(fs.MDP(np.ones((1, 2, 1)), [[2, 0]], **settings))
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    rewards = [env.step(0)[1] for _ in range(2000)]
    assert (set(rewards), np.mean(rewards)) == ({-1, 3}, pytest.approx(2, abs=0.15))
    assert env.step(1)[:2] == (0, -1)
    with pytest.raises(ValueError, match="action is 2"):
        env.step(2)
