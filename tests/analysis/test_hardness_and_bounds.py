import numpy as np
import oracles
import pytest
from oracles import discounted_values, follow, random_mdp

import fsucrl as fs


@pytest.mark.parametrize("seed", range(10))
def test_the_dual_norm_is_attained_and_never_exceeded(seed):
    rng = np.random.default_rng(seed)
    p, q = rng.dirichlet(np.ones(4), 2)
    for f in rng.normal(size=(20, 4)):
        assert fs.distribution_norm(f, p) ** 2 == pytest.approx(np.cov(f, aweights=p, ddof=0))
        assert (q - p) @ f <= fs.dual_norm(q, p) * fs.distribution_norm(f, p)
    assert (q - p) @ (q / p) / fs.distribution_norm(q / p, p) == pytest.approx(fs.dual_norm(q, p))


def test_the_norms_at_their_edges():
    assert fs.distribution_norm([1e9] * 3, [0.7, 0.2, 0.1]) == 0
    assert fs.distribution_norm([1e9, 1e9 + 1], [0.5, 0.5]) == 0.5
    assert fs.dual_norm([1, 0, 0], [0.5, 0.5, 0]) == 1
    with pytest.raises(ValueError, match=r"f has shape \(3,\); give \(2,\)"):
        fs.distribution_norm([1, 2, 3], [0.5, 0.5])
    with pytest.raises(ValueError, match="q sums to 0.9"):
        fs.dual_norm([0.5, 0.4], [0.5, 0.5])


@pytest.mark.parametrize(
    ("domain", "expected", "diameter"),
    [  # max V, span V, discounted hardness, gain, span of the bias, hardness
        ("river_swim", (9.473, 4.804, 0.748, 0.4286, 6.310, 0.795), 14.72),
        ("noisy_grid", (2.474, 0.922, 0.167, 0.0964, 0.904, 0.144), 9.39),
        ("chain", (20, 13.349, 0.952, 1, 22, 1), 22),
    ],
)
def test_small_benchmarks(domain, expected, diameter):
    mdp = getattr(fs.domains, domain)()
    values, best = fs.solve_discounted(mdp, 0.95).values, fs.solve(mdp)
    discounted = values.max(), np.ptp(values), fs.hardness(mdp, discount=0.95)
    average = best.gain, np.ptp(best.bias), fs.hardness(mdp)
    assert discounted + average == pytest.approx(expected, abs=5e-4)
    assert fs.diameter(mdp) == pytest.approx(diameter, abs=5e-3)


@pytest.mark.parametrize("discount", [None, 0.95])
def test_deterministic_moves_have_no_hardness(discount):
    assert fs.hardness(random_mdp(0, n=9, successors=1), discount=discount) == 0


def test_hardness_over_all_actions_or_the_policys_own():
    P = np.repeat(np.eye(3)[:, None], 2, axis=1)
    P[0] = [0, 1, 0], [0, 0.5, 0.5]  # a sure way to the state that pays, and a fair coin
    mdp = fs.MDP(P, [[0, 0], [1, 1], [0, 0]])
    assert fs.hardness(mdp, discount=0.95) == pytest.approx(10)
    assert fs.hardness(mdp, discount=0.95, actions="policy") == 0
    assert fs.hardness(mdp, discount=0.95, policy=[1, 0, 0], actions="policy") == pytest.approx(10)
    with pytest.raises(ValueError, match="choose from 'all', 'policy'"):
        fs.hardness(mdp, actions="own")


def nearby(mdp, rng, radius):
    """Move every row by `radius` in the dual norm, in a random direction."""
    P, _, available = mdp.to_arrays()
    for s, a in np.argwhere(available & (P.max(axis=2) < 1)):
        q = P[s, a] * rng.random(len(P))
        P[s, a] += (q / q.sum() - P[s, a]) * radius / fs.dual_norm(q / q.sum(), P[s, a])
    return P


def test_the_error_bounds_hold_and_are_not_idle():
    value_ratios, gain_ratios = [], []
    for seed in range(150):
        rng, mdp = np.random.default_rng(seed), random_mdp(seed, n=3, m=2)
        _, R, available = mdp.to_arrays()
        P, policy = nearby(mdp, rng, 0.05), rng.choice(list(oracles.policies(mdp)))
        other = fs.MDP(P, R, available=available)
        true, wrong = (discounted_values(*follow(m, policy), 0.9) for m in (mdp, other))
        bound = fs.bounds.value_error(mdp, 0.05, discount=0.9, policy=policy)
        value_ratios.append(abs(true - wrong).max() / (bound + 1e-12))
        other = fs.MDP(P, R + rng.choice([-0.002, 0.002]), available=available)
        error = abs(oracles.gain_by_lp(other) - oracles.gain_by_lp(mdp))
        gain_ratios.append(error / (fs.bounds.gain_error(mdp, 0.05, reward_radius=0.002) + 1e-9))
    assert 0.9 < max(value_ratios) <= 1
    assert 0.9 < max(gain_ratios) <= 1


def test_lemma_9_needs_the_hardness_of_the_model_at_the_centre():
    coin, sure = (oracles.one_action([[1 - p, p], [1, 0]], [1, 0]) for p in (0.5, 1))
    error = fs.solve(coin).gain - fs.solve(sure).gain
    assert fs.hardness(sure) == 0 < error <= fs.bounds.gain_error(coin, 1)


def test_the_sample_size_is_enough():
    river, rng = fs.domains.river_swim(), np.random.default_rng(0)
    n = fs.bounds.sample_size(river, 0.5, discount=0.95, delta=0.1)
    P, r = follow(river, np.ones(6, int))
    true = discounted_values(P, r, 0.95)
    constant = np.sqrt(P @ true**2 - (P @ true) ** 2).max()
    assert n == np.ceil((19 * constant / 0.5 * (2**0.5 + (np.log(60) / 0.05) ** 0.5)) ** 2)
    estimates = [discounted_values(rng.multinomial(n, P) / n, r, 0.95) for _ in range(200)]
    assert np.mean(abs(estimates - true).max(axis=1) > 0.5) <= 0.1
    assert fs.bounds.sample_size(river, 0.5, discount=0.95, policy=[0] * 6) == 1


@pytest.mark.parametrize("seed", range(5))
def test_policy_iteration_climbs_to_the_optimum(seed):
    mdp = random_mdp(seed, n=20, successors=3)
    path, (P, _, available) = fs.policy_iteration(mdp, 0.95, seed=seed), mdp.to_arrays()
    assert len(path) > 1
    assert (np.diff([step.values for step in path], axis=0) > -1e-12).all()
    np.testing.assert_allclose(path[-1].values, fs.solve_discounted(mdp, 0.95).values)
    for step in path:
        values = discounted_values(*follow(mdp, step.policy), 0.95)
        np.testing.assert_allclose(step.values, values, atol=1e-10)
        most = max(fs.distribution_norm(values, p) for p in P[available])
        assert step.hardness == pytest.approx(most)
