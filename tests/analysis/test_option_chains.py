import matplotlib.pyplot as plt
import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import random_mdp, random_option
from scipy import sparse

import fsucrl as fs

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize("e", [1e-13, 1e-17])
def test_nearly_reducible_chain(e):
    matrix = [[1 - e, e], [3 * e, 1 - 3 * e]]
    np.testing.assert_allclose(fs.stationary_distribution(matrix), [0.75, 0.25], rtol=1e-15)
    assert fs.condition_numbers(matrix) == pytest.approx((1 / (4 * e), 1 / (8 * e)))


@given(seeds)
def test_each_stationary_probability_matches_exact_fractions(seed):
    P = 10.0 ** np.random.default_rng(seed).uniform(-40, 0, (5, 5))
    P /= P.sum(axis=1, keepdims=True)
    exact = oracles.rational_law(P).astype(float)
    np.testing.assert_allclose(fs.stationary_distribution(P), exact, rtol=1e-14)


@pytest.mark.parametrize("side", [4, 40])
def test_a_reversible_walk_on_a_grid_with_uneven_weights(side):
    path = sparse.diags_array(np.ones(side - 1), offsets=1)
    weights = sparse.csr_array(sparse.kronsum(path, path, format="csr"))
    weights.data *= 10.0 ** np.random.default_rng(0).uniform(-30, 0, weights.nnz)
    weights = weights + weights.T
    degrees = weights.sum(axis=1)
    law = fs.stationary_distribution(sparse.diags_array(1 / degrees) @ weights)
    np.testing.assert_allclose(law, degrees / degrees.sum(), rtol=1e-12)


def test_periodic_transient_and_long_chains():
    assert fs.stationary_distribution([[0, 1, 0], [0, 0, 1], [0, 1, 0]]).tolist() == [0, 0.5, 0.5]
    assert fs.stationary_distribution([[1]]) == [1]
    assert fs.condition_numbers([[1]]) == (0, 0)
    matrix = oracles.ring(np.zeros((100_000, 1)), [1], 0.3).to_arrays(sparse=True)[0]
    np.testing.assert_allclose(fs.stationary_distribution(matrix), 1e-5, rtol=1e-12)
    with pytest.raises(ValueError, match="at most 3,000"):
        fs.condition_numbers(matrix)


@pytest.mark.parametrize("function", [fs.stationary_distribution, fs.condition_numbers])
@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.eye(2), "2 recurrent classes"),
        ([0.5, 0.5], r"shape \(2,\)"),
        ([[1, 0], [0.6, 0.399995]], "row 1 of the matrix sums to 0.999995"),
        ([[1, 0], [1.1, -0.1]], r"matrix\[1, 1\] is -0.1"),
        ([[1, 0], [np.nan, 1]], r"matrix\[1, 0\] is nan"),
    ],
)
def test_bad_matrices(function, matrix, message):
    with pytest.raises(ValueError, match=message):
        function(matrix)


@given(seeds)
def test_condition_numbers_match_their_definitions_and_bound_a_perturbation(seed):
    rng = np.random.default_rng(seed)
    P, other = rng.dirichlet(np.full(4, 0.7), (2, 4))
    law, (kappa_1, kappa_inf) = oracles.limit(P)[0], fs.condition_numbers(P)
    Z = np.linalg.inv(np.eye(4) - P + law)
    assert kappa_1 == pytest.approx(np.abs(Z[:, None] - Z).sum(axis=2).max() / 2)
    longest = [
        np.linalg.solve(np.eye(3) - P[np.ix_(rest, rest)], np.ones(3)).max()
        for rest in ~np.eye(4, dtype=bool)
    ]
    assert kappa_inf == pytest.approx((longest * law).max() / 2)
    moved, radius = np.abs(oracles.limit(other)[0] - law), np.abs(other - P).sum(axis=1).max()
    assert moved.sum() <= kappa_1 * radius
    assert moved.max() <= kappa_inf * radius


@pytest.mark.parametrize("seed", range(10))
def test_kappa_1_of_a_larger_sparse_chain(seed):
    P, _ = oracles.follow(random_mdp(seed, n=60), np.zeros(60, int))
    Z = np.linalg.inv(np.eye(60) - P + oracles.limit(P))
    widest = np.abs(Z[:, None] - Z).sum(axis=2).max()
    assert fs.condition_numbers(P).kappa_1 == pytest.approx(widest / 2)


@given(seeds)
def test_lemmas_1_and_4_on_random_options(seed):
    mdp = random_mdp(seed, n=6, successors=4)
    given_option = random_option(seed, mdp)
    smdp = fs.SMDP(mdp, [given_option, *fs.primitive_options(mdp)])
    for option in given_option, smdp.options[0]:
        runs, chain = fs.absorbing_chain(mdp, option), fs.irreducible_chain(mdp, option)
        visits = np.linalg.inv(np.eye(len(runs.Q)) - runs.Q)[0]
        np.testing.assert_allclose(runs.matrix.sum(axis=1), 1)
        np.testing.assert_allclose(chain.stationary * runs.duration, visits)
        assert chain.stationary @ chain.ending == pytest.approx(1 / runs.duration)
        assert chain.stationary @ chain.rewards == pytest.approx(runs.reward / runs.duration)
    assert chain.stationary[0] == pytest.approx(1 / smdp.durations[0])
    assert runs.reward == pytest.approx(smdp.rewards[0])
    assert runs.duration_variance == pytest.approx(smdp.duration_variances[0])
    np.testing.assert_allclose(runs.end_law, smdp.transitions.toarray()[0, runs.absorbing])


@pytest.mark.parametrize("seed", range(4))
def test_lemmas_1_and_4_against_simulation(seed):
    mdp, rng, n = random_mdp(seed, n=6, successors=5), np.random.default_rng(seed), 50_000
    option = fs.Option(0, [0] * 6, [1, *rng.uniform(0, 0.5, 5)])
    P, r = oracles.follow(mdp, option.policy)
    states, running, visits = np.zeros(n, int), np.arange(n), np.zeros((n, 6))
    while len(running):
        visits[running, states[running]] += 1
        draws = rng.random((len(running), 1))
        states[running] = (draws > P[states[running]].cumsum(axis=1)).sum(axis=1)
        running = running[rng.random(len(running)) >= option.termination[states[running]]]
    chain, runs = fs.irreducible_chain(mdp, option), fs.absorbing_chain(mdp, option)
    duration = 1 / chain.stationary[0]
    for sample, mean in [
        (visits.sum(axis=1), duration),
        (visits @ r, duration * chain.stationary @ chain.rewards),
        (visits[:, chain.states], duration * chain.stationary),
        ((visits.sum(axis=1) - duration) ** 2, runs.duration_variance),
        (states[:, None] == runs.absorbing, runs.end_law),
    ]:
        assert (abs(sample.mean(axis=0) - mean) <= 4.5 * sample.std(axis=0) / n**0.5 + 1e-12).all()


def test_figure_1():
    p, beta0, beta1 = 0.5, 0.5, 0.25
    smdp = fs.domains.corridor_option(p, beta0, beta1)
    runs = fs.absorbing_chain(smdp.mdp, smdp.options[0])
    chain = fs.irreducible_chain(smdp.mdp, smdp.options[0])
    assert (runs.inner.tolist(), runs.absorbing.tolist()) == ([0, 1], [0, 1, 2])
    first_column = [(1 - beta0) * (1 - p) + beta0 * (1 - p) + p * beta1, beta1 * (1 - p) + p]
    np.testing.assert_allclose(chain.matrix[:, 0], first_column)
    assert runs.duration == pytest.approx(32 / 15)
    assert 1 / chain.stationary[0] == pytest.approx(1.6)  # Lemma 1 needs Asm. 2


@pytest.mark.parametrize("p0", [1e-9, 0.1, 0.5, 1])
@pytest.mark.parametrize("p1", [1e-9, 0.03, 0.5, 1])
def test_closed_forms_of_appendix_e(p0, p1):
    smdp, gap, least = fs.domains.two_state_option(p0, p1), p0 + p1, min(p0, p1)
    runs = fs.absorbing_chain(smdp.mdp, smdp.options[0])
    chain, report = fs.irreducible_chain(smdp.mdp, smdp.options[0]), fs.option_report(smdp)
    variance = p0 * (2 - gap) / p1**2
    assert (runs.duration, runs.reward) == pytest.approx((1 + p0 / p1, p0 / p1))
    assert runs.duration_variance == pytest.approx(variance)
    np.testing.assert_allclose(chain.stationary, [p1 / gap, p0 / gap])
    assert (chain.kappa_1, chain.kappa_inf) == pytest.approx((1 / gap, 0.5 / gap))
    pseudo = 1 / np.sqrt(gap * least) + np.sqrt(gap / least) / (2 * p1)
    assert fs.pseudo_diameter(smdp) == pytest.approx(pseudo)
    assert report.reward_sd**2 == pytest.approx(variance)  # the reward is the duration less 1
    assert report.mean_duration == pytest.approx(1 + p0 / p1 / 2)


def test_chains_show_themselves():
    P = np.roll(np.eye(12), 1, axis=1)
    mdp = oracles.one_action(P, np.zeros(12), state_names=[f"<{s}>" for s in range(12)])
    option = fs.Option(5, [0] * 12, dict.fromkeys(set(range(12)) - {4}, 0))
    for chain in fs.absorbing_chain(mdp, option), fs.irreducible_chain(mdp, option):
        assert "<td>&lt;5&gt;</td>" in chain._repr_html_()
        assert "…" in chain._repr_html_()
        ax = chain.plot()
        assert "<5>" in [text.get_text() for text in ax.texts]
        plt.close(ax.figure)
    assert chain.states[0] == 5


def test_a_chain_needs_one_start():
    with pytest.raises(ValueError, match="one start, such as smdp.options"):
        fs.absorbing_chain(random_mdp(0), random_option(0, random_mdp(0), [0, 1]))
