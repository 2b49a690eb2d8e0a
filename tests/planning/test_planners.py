"""The four planners against linear programs, exact gains and short NumPy versions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import fsucrl as fs
from fsucrl.confidence import maximize_box, maximize_l1
from fsucrl.planning import evi, explicit_evi, nested_evi, smdp_evi

seeds = st.integers(0, 2**32 - 1)
shapes = st.sampled_from(["l1", "box"])
MAXIMIZE = {"l1": maximize_l1, "box": maximize_box}
few = settings(max_examples=12)


def random_mdp(rng, n=4):
    P = rng.random((n, 2, n)) * (rng.random((n, 2, n)) < 0.6)
    P[np.arange(n), :, (np.arange(n) + 1) % n] += 0.3
    return fs.MDP(P / P.sum(axis=2, keepdims=True), 0.8 * rng.random((n, 2)))


def random_options(rng, n=4):
    return [
        fs.Option(range(n), rng.integers(2, size=n), rng.choice([0.2, 0.5, 1], size=n))
        for _ in range(2)
    ]


def random_smdp(rng):
    return fs.SMDP(random_mdp(rng), random_options(rng))


def settle(increments, size):
    """Damped value iteration, given u -> Lu - u."""
    u = np.zeros(size)
    for _ in range(20_000):
        step = increments(u)
        if np.ptp(step) < 1e-7:
            return step.mean()
        u += 0.8 * step
    raise AssertionError("the reference did not converge")


def best_by_state(smdp, worths):
    starts = np.array([option.start for option in smdp.options])
    return np.array([np.max(worths, where=starts == s, initial=-np.inf) for s in range(4)])


def chains_and_ends(smdp):
    chains = [fs.irreducible_chain(smdp.mdp, option) for option in smdp.options]
    return chains, smdp.transitions.toarray()


def optimistic_gain_by_lp(P, R, radius, shape):
    """Maximise over flows x[s, a, s'], which stay within e[s, a, s'] of x[s, a] * P."""
    n, m, _ = P.shape
    total = np.kron(np.eye(n * m), np.ones((1, n)))
    gap = np.eye(P.size) - P.reshape(-1, 1) * np.repeat(total, n, axis=0)
    slack = np.eye(P.size)
    bound = [-radius * total, total] if shape == "l1" else [-radius * total.T @ total, slack]
    upper = np.block([[gap, -slack], [-gap, -slack], bound])
    balance = np.kron(np.eye(n), np.ones((1, m * n))) - np.tile(np.eye(n), n * m)
    equal = np.pad(np.vstack([balance, np.ones(P.size)]), [(0, 0), (0, P.size)])
    cost = np.append(-np.repeat(R, n), np.zeros(P.size))
    return -linprog(cost, upper, np.zeros(len(upper)), equal, np.eye(n + 1)[n]).fun


@given(seeds, shapes, st.sampled_from([0, 0.05, 0.4, 2]))
@settings(max_examples=40)
def test_evi_matches_a_linear_program(seed, shape, radius):
    mdp = random_mdp(np.random.default_rng(seed))
    P, R, _ = mdp.to_arrays()
    expected = optimistic_gain_by_lp(P, np.minimum(R + 0.3, 1), radius, shape)
    assert evi(mdp, radius, reward_radius=0.3, shape=shape).gain == pytest.approx(
        expected, abs=1e-6
    )


@given(seeds, st.sampled_from([smdp_evi, explicit_evi, nested_evi]))
def test_zero_radii_give_the_exact_gain_and_an_optimal_policy(seed, planner):
    smdp = random_smdp(np.random.default_rng(seed))
    plan, gain = planner(smdp), fs.solve(smdp).gain
    assert plan.gain == pytest.approx(gain, abs=5.1e-7)
    np.testing.assert_allclose(fs.evaluate(smdp, plan.policy).gain, gain, atol=2e-6)


@given(seeds, shapes, st.sampled_from([0.02, 0.3]))
@few
def test_nested_evi_matches_the_flat_form(seed, shape, radius):
    """One plain iteration over decisions and inner states, where ending is worth max b·u."""
    smdp, maximize = random_smdp(np.random.default_rng(seed)), MAXIMIZE[shape]
    chains, ends = chains_and_ends(smdp)
    cuts = np.cumsum([4] + [len(chain.states) - 1 for chain in chains])

    def increments(values):
        u, *inner = np.split(values, cuts[:-1])
        backed_up = []
        for chain, end, w in zip(chains, ends, inner, strict=True):
            w = np.append(maximize(end, 0.1, u) @ u, w)
            backed_up.append(chain.rewards + [maximize(row, radius, w) @ w for row in chain.matrix])
        best = best_by_state(smdp, [b[0] for b in backed_up])
        return np.concatenate([best, *(b[1:] for b in backed_up)]) - values

    plan = nested_evi(smdp, 0.1, chain_radius=radius, shape=shape)
    assert plan.gain == pytest.approx(settle(increments, cuts[-1]), abs=1e-6)


@given(seeds, st.sampled_from([None, 1.0]))
@few
def test_explicit_evi_matches_numpy(seed, kappa):
    smdp = random_smdp(np.random.default_rng(seed))
    chains, ends = chains_and_ends(smdp)

    def increments(u):
        worths = []
        for chain, end in zip(chains, ends, strict=True):
            zeta = chain.rewards.copy()
            zeta[0] += maximize_l1(end, 0.1, u) @ u - u[chain.states[0]]
            worths.append(
                maximize_l1(chain.stationary, 0.2 * (kappa or chain.kappa_1), zeta) @ zeta
            )
        return best_by_state(smdp, worths)

    plan = explicit_evi(smdp, 0.1, chain_radius=0.2, kappa=kappa)
    assert plan.gain == pytest.approx(settle(increments, 4), abs=1e-6)


@given(seeds)
@few
def test_smdp_evi_matches_a_search_over_durations(seed):
    smdp = random_smdp(np.random.default_rng(seed))
    reward, ends = np.minimum(smdp.rewards + 0.2, 9), smdp.transitions.toarray()
    durations = np.clip(smdp.durations + np.linspace(-0.5, 0.5, 5)[:, None], reward.clip(1), 9)
    starts = [option.start for option in smdp.options]

    def increments(u):
        advantage = np.array([maximize_l1(end, 0.1, u) @ u for end in ends]) - u[starts]
        return best_by_state(smdp, ((reward + advantage) / durations).max(axis=0))

    plan = smdp_evi(smdp, 0.1, reward_radius=0.2, duration_radius=0.5, tau_max=9)
    assert plan.gain == pytest.approx(settle(increments, 4), abs=1e-6)


@given(seeds)
@settings(max_examples=30)
def test_sets_that_hold_the_truth_are_optimistic(seed):
    rng = np.random.default_rng(seed)
    truth, options = random_mdp(rng), random_options(rng)
    P, R, _ = truth.to_arrays()
    P_hat = P * rng.uniform(0.6, 1.4, P.shape)
    P_hat /= P_hat.sum(axis=2, keepdims=True)
    estimate = fs.MDP(P_hat, R * rng.uniform(0.8, 1.2, R.shape))
    rows, rewards = np.abs(P - P_hat).sum(axis=2), np.abs(R - estimate.to_arrays()[1])
    assert evi(estimate, rows, reward_radius=rewards).gain >= fs.solve(truth).gain - 1e-6

    real, seen = fs.SMDP(truth, options), fs.SMDP(estimate, options)
    ends = np.abs((real.transitions - seen.transitions).toarray()).sum(axis=1)
    radii = {"chain_radius": rows, "reward_radius": rewards}
    v1, v2 = explicit_evi(seen, ends, **radii).gain, nested_evi(seen, ends, **radii).gain
    assert fs.solve(real).gain - 1e-6 <= v2 <= v1 + 1e-6
    errors = {"reward_radius": abs(real.rewards - seen.rewards), "tau_max": real.durations.max()}
    black_box = smdp_evi(seen, ends, duration_radius=abs(real.durations - seen.durations), **errors)
    assert black_box.gain >= fs.solve(real).gain - 1e-6


def cycle():
    return fs.MDP(np.roll(np.eye(3), 1, axis=1)[:, None], [[1], [0], [0]])


def test_a_periodic_chain_needs_damping():
    lap = fs.SMDP(cycle(), [fs.Option(0, [0, 0, 0], [1, 0, 0])])
    assert evi(cycle()).gain == pytest.approx(1 / 3, abs=1e-6)
    assert nested_evi(lap).gain == pytest.approx(1 / 3, abs=1e-6)
    with pytest.raises(RuntimeError, match="did not converge in 500 sweeps.*damping"):
        evi(cycle(), damping=1, max_iterations=500)
    with pytest.raises(RuntimeError, match="inner iteration.*damping"):
        nested_evi(lap, damping=1, max_iterations=500)


def test_slow_mixing_converges_or_raises():
    slow = fs.MDP(np.array([[1 - 1e-4, 1e-4], [3e-4, 1 - 3e-4]])[:, None], [[0], [1]])
    assert evi(slow).gain == pytest.approx(0.25, abs=1e-6)
    with pytest.raises(RuntimeError, match="max_iterations"):
        evi(slow, max_iterations=1000)


def test_the_trace_holds_damped_sweeps_in_the_users_units():
    P, R, _ = fs.domains.river_swim(4).to_arrays()
    R = 10 * R - 3
    plan = evi(fs.MDP(P, R), trace=True, damping=0.5)
    u = np.zeros(4)
    for sweep in plan.trace:
        np.testing.assert_allclose(sweep.values, u - u[0], atol=1e-9)
        np.testing.assert_allclose(sweep.increments, (R + P @ u).max(axis=1) - u, atol=1e-9)
        u += 0.5 * sweep.increments
    assert plan.residual <= 1e-6 < np.ptp(plan.trace[-2].increments)
    assert plan.gain == evi(fs.MDP(P, R), damping=0.5).gain


def test_nested_evi_keeps_the_conditions_of_theorem_2():
    smdp = fs.domains.four_rooms_with_options(6)
    plan = nested_evi(smdp, tolerance=1e-4, trace=True)
    rule = [np.ptp(s.increments) + 1.5 * s.inner_tolerance <= 1e-4 for s in plan.trace]
    assert rule == [False] * (len(rule) - 1) + [True]
    assert sum(s.inner_tolerance for s in plan.trace) < 1
    starts = np.array([option.start for option in smdp.options])
    for s in plan.trace:
        exact = (smdp.rewards + smdp.transitions @ s.values - s.values[starts]) / smdp.durations
        best = [exact[starts == state].max() for state in range(36)]
        assert np.abs(s.increments - best).max() <= s.inner_tolerance / 2 + 1e-12


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: evi(m, -1), "radius is -1"),
        (lambda m: evi(m, [0.1, 0.2]), r"one for each pair: \(3, 1\)"),
        (lambda m: evi(m, damping=0), "damping is 0"),
        (lambda m: evi(m, shape="ball"), "shape is 'ball'"),
        (lambda m: evi(m, tol=1), "'tol'.*'tolerance'"),
        (lambda m: nested_evi(m), "takes an fs.SMDP"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(cycle())
