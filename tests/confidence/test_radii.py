"""The radii against known values, and how often they fail in simulation."""

import math

import numpy as np
import pytest
from scipy import special

import fsucrl as fs

C = fs.confidence
CLOCK = {"time": 1000, "n_states": 2, "n_actions": 2, "delta": 0.05}
LAWS = [[0.5, 0.5], [0.1, 0.9], [0.05, 0.6, 0.35], [0.1] * 10, [0.01] + [0.11] * 9]


def test_the_clock_is_time_and_not_the_episode():
    assert C.l1_radius(400, **CLOCK) == pytest.approx(0.889, abs=5e-4)
    assert C.hoeffding_radius(400, **CLOCK) == pytest.approx((3.5 * math.log(160_000) / 400) ** 0.5)


def test_the_kl_radius_is_that_of_statisticalrl():
    assert C.kl_radius(400, **CLOCK) == pytest.approx(0.055636699336140835)
    assert 0 < C.kl_radius(0, time=1, n_states=1, n_actions=1, delta=1) < np.inf


@pytest.mark.parametrize(
    ("p", "paper", "mcdiarmid"),
    list(
        zip(
            LAWS,
            [0.588, 1.565, 2.270, 1.765, 5.159],
            [0.345, 0.647, 0.915, 0.847, 2.031],
            strict=True,
        )
    ),
)
def test_known_dual_norm_radii(p, paper, mcdiarmid):
    given = {"p_min": min(p), "support_size": len(p), "delta": 0.05}
    assert C.dual_norm_radius(100, **given) == pytest.approx(mcdiarmid, abs=5e-4)
    assert C.dual_norm_radius(100, method="paper", **given) == pytest.approx(paper, abs=5e-4)


def test_the_floor_limits_the_support_and_the_radius():
    for p_min, size in (0.1 + 2e-17, 10), (1 / 3, 3), (0.3, 3):
        radii = [C.dual_norm_radius(100, p_min=p_min, delta=1, support_size=k) for k in (None, 99)]
        assert radii == pytest.approx([((size - 1) / 100) ** 0.5] * 2)
    assert C.dual_norm_radius(1, p_min=0.2, delta=1e-9) == pytest.approx(
        fs.dual_norm([1, 0], [0.2, 0.8])
    )
    assert C.dual_norm_radius(5, p_min=1, delta=0.1) == 0


@pytest.mark.parametrize("size", [2, 3, 10, 1024, 100_000])
def test_weissman_against_exact_integers(size):
    expected = (2 * (math.log(2**size - 2) + math.log(20)) / 50) ** 0.5
    assert C.weissman_radius(50, support_size=size, delta=0.05) == pytest.approx(expected)


def test_one_outcome_has_no_error():
    assert C.weissman_radius([0, 5], support_size=1, delta=0.05).tolist() == [0, 0]


@pytest.mark.parametrize("n", [1, 10, 100, 10_000])
@pytest.mark.parametrize("p", LAWS)
def test_coverage(p, n):
    p, size, delta = np.array(p), len(p), 0.2
    p_hat = np.random.default_rng(0).multinomial(n, p, 4000) / n
    clock = {"time": 1, "n_states": size, "n_actions": 1, "delta": delta}  # the narrowest
    l1, dual = abs(p_hat - p).sum(axis=1), np.sqrt(((p_hat - p) ** 2 / p).sum(axis=1)) - 1e-12
    given = {"p_min": p.min(), "support_size": size, "delta": delta}
    failures = {
        "l1": l1 > C.l1_radius(n, **clock),
        "weissman": l1 > C.weissman_radius(n, support_size=size, delta=delta),
        "kl": special.rel_entr(p_hat, p).sum(axis=1) > C.kl_radius(n, **clock),
        "mcdiarmid": dual > C.dual_norm_radius(n, **given),
        "paper": dual > C.dual_norm_radius(n, method="paper", **given),
        "mean": abs(p_hat - p)[:, 0] > C.hoeffding_radius(n, **clock),
        "box": (abs(p_hat - p) > C.bernstein_widths(p_hat, n, time=1, delta=delta)).any(axis=1),
    }
    assert {name for name, failed in failures.items() if failed.mean() > delta} == set()


def test_weissman_is_nearly_tight_for_a_fair_coin():
    errors = 2 * abs(np.random.default_rng(0).binomial(1000, 0.5, 20_000) / 1000 - 0.5)
    radius = C.weissman_radius(1000, support_size=2, delta=0.05)
    assert (errors > radius).mean() < 0.05 < (errors > 0.65 * radius).mean()


@pytest.mark.parametrize("n", [1, 10, 1000])
def test_coverage_of_an_exponential_mean(n):
    """An exponential variable of mean 1 is sub-exponential with constants (2, 2)."""
    errors = abs(np.random.default_rng(0).gamma(n, size=20_000) / n - 1)
    radius = C.subexponential_radius(n, sigma=2, b=2, time=1, n_states=1, n_actions=1, delta=0.5)
    assert (errors > radius).mean() <= 2 * 4**-1.75


@pytest.mark.parametrize(
    ("radius", "given"),
    [
        (C.hoeffding_radius, CLOCK),
        (C.l1_radius, CLOCK),
        (C.kl_radius, CLOCK),
        (C.weissman_radius, {"support_size": 3, "delta": 0.1}),
        (C.dual_norm_radius, {"p_min": 0.1, "support_size": 3, "delta": 0.1, "method": "paper"}),
    ],
)
def test_arrays_and_bad_input(radius, given):
    none, one, many = radius([0, 1, 10**14], **given)
    assert none == one > many > 0
    with pytest.raises(ValueError, match="visits"):
        radius(-1, **given)
    for name in given:
        with pytest.raises(ValueError, match=name):
            radius(10, **{**given, name: 0})
