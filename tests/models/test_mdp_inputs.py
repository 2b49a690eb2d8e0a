import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import fsucrl as fs


def arrays(n=3, m=2):
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.ones(n), (n, m)), rng.random((n, m))


@pytest.mark.parametrize("row", [np.array([0.7, 0.2, 0.1]), np.float32([0.9, 0.1, 0])])
def test_rounded_rows_are_renormalised(row):
    P = fs.MDP(np.tile(row, (3, 1, 1)), np.zeros((3, 1))).to_arrays(sparse=True)[0]
    np.testing.assert_allclose(P.sum(axis=1), 1, rtol=3e-16)
    assert P.nnz == 3 * np.count_nonzero(row)  # a state of probability 0 is not stored


@pytest.mark.parametrize("store", [np.array, lambda P: sparse.csr_array(P.reshape(-1, 2))])
@pytest.mark.parametrize(
    ("row", "value"),
    [([0.6, 0.399995], "0.999995"), ([1.1, -0.1], "-0.1"), ([np.nan, 1], "nan"), ([0, 0], "mask")],
)
def test_bad_rows_are_named(store, row, value):
    P, R = arrays(2, 3)
    P[1, 2] = row
    with pytest.raises(ValueError, match=f"state 1, action 2.*{value}"):
        fs.MDP(store(P), R)


def test_the_axis_order_is_never_guessed():
    P, R = arrays()
    with pytest.raises(ValueError, match=r"transpose\(1, 0, 2\)"):
        fs.MDP(P.transpose(1, 0, 2), R)
    P, R = arrays(3, 3)
    np.testing.assert_allclose(fs.MDP(P, R).to_arrays()[0], P)


def test_a_masked_pair_may_hold_anything():
    (P, R), available = arrays(), np.array([[1, 0], [0, 1], [1, 1]], bool)
    P[0, 1], P[1, 0], R[1, 0] = 0, np.nan, -np.inf
    mdp = fs.MDP(P, R, available=available)
    assert not mdp.to_arrays()[0][~available].any()
    assert [(o.start, o.policy[o.start]) for o in fs.primitive_options(mdp)] == [
        (0, 0),
        (1, 1),
        (2, 0),
        (2, 1),
    ]


def test_dense_and_sparse_rewards_by_transition():
    P, R = arrays()
    paid = np.random.default_rng(1).normal(size=P.shape)
    flat = [sparse.coo_matrix(x.reshape(6, 3)) for x in (P, paid)]
    for mdp in fs.MDP(P, paid), fs.MDP(*flat), fs.MDP(flat[0], paid):
        np.testing.assert_allclose(mdp.to_arrays()[1], (P * paid).sum(axis=2))
        assert mdp.reward_range == (paid.min(), max(1, paid.max()))
    np.testing.assert_array_equal(fs.MDP(P, R).to_arrays()[1], R)


def test_a_sparse_ring_stays_sparse():
    n = 100_000
    P = sparse.csr_array((np.ones(n), (np.arange(n), (np.arange(n) + 1) % n)))
    tracemalloc.start()
    try:
        mdp = fs.MDP(P, np.ones((n, 1)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 500 * n
    assert fs.SMDP(mdp, [fs.Option(0, np.zeros(n), np.zeros(n) + (np.arange(n) == 0))]).rewards == n
    with pytest.raises(ValueError, match="pass sparse=True"):
        mdp.to_arrays()


def test_a_model_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="1,000,000,000 states"):
        fs.MDP(sparse.coo_array((10**9, 10**9)), None)


def test_the_model_keeps_its_own_copy():
    P, R = arrays()
    mdp = fs.MDP(P, R, state_names="abc", start="c")
    P[:] = R[:] = 0
    for array in mdp.to_arrays():
        array[:] = 0
    copy = pickle.loads(pickle.dumps(mdp))
    np.testing.assert_allclose(copy.to_arrays()[0], arrays()[0])
    np.testing.assert_allclose(copy.to_arrays()[1], arrays()[1])
    assert copy.start.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": np.eye(3)}, r"matrix\[:, None, :\]"),
        ({"transitions": [[[1]], [[1, 0]]]}, "rectangular"),
        ({"rewards": np.zeros((2, 3))}, r"shape \(2, 3\)"),
        ({"rewards": np.full((3, 2), np.nan)}, "state 0, action 0 is nan"),
        ({"available": [[1, 1], [0, 0], [1, 1]]}, "state 1 has no available action"),
        ({"start": 3}, "start is 3"),
        ({"start": [0.5, 0.5]}, "2 probabilities; give 3"),
        ({"start": "z", "state_names": "abc"}, "'z', which names no state"),
        ({"reward_range": (1, 0)}, "low < high"),
        ({"reward_range": (2, 3)}, "outside reward_range"),
        ({"state_names": "aab"}, "'a' 2 times"),
    ],
)
def test_bad_arguments(change, message):
    with pytest.raises(ValueError, match=message):
        fs.MDP(**dict(zip(["transitions", "rewards"], arrays(), strict=True)) | change)


@pytest.mark.parametrize("policy", [[0, 0], [0.0, 1.0, 0.5], None, [0, 2, 0], [0, -1, 0]])
def test_bad_policies(policy):
    with pytest.raises(ValueError, match="the policy"):
        fs.evaluate(fs.MDP(*arrays()), policy)
