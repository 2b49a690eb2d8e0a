"""The kernels that turn sums into estimates, against NumPy and SciPy."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import fsucrl as fs
from fsucrl.confidence.level import Level
from fsucrl.confidence.means import upper_means
from fsucrl.confidence.rows import Rows
from fsucrl.simulation.counters import means, pair_means, seen_entries


@pytest.mark.parametrize("seed", range(5))
def test_against_numpy(seed):
    rng = np.random.default_rng(seed)
    support = sparse.random_array((30, 8), density=0.3, format="csr", rng=rng)
    support.data = rng.integers(3, size=support.nnz) * 10**seed
    dense = support.toarray()
    visits = support.sum(axis=1)
    assert not visits.all()

    seen = seen_entries(support.indptr, support.indices, support.data, 8)
    assert seen.data.all()
    assert np.array_equal(seen.to_scipy().toarray(), dense)

    n = np.maximum(visits, 1)
    assert np.allclose(Rows.from_counts(seen, visits).mass, (dense / n[:, None])[dense > 0])

    mean = rng.random(30) * (visits > 0)
    assert np.allclose(means(mean * visits, visits), mean)

    counters = SimpleNamespace(pair_rewards=mean * visits, pair_squares=mean**2 * visits)
    rewards, squares = pair_means(counters, visits.reshape(15, 2))
    assert np.allclose(rewards, mean.reshape(15, 2))
    assert np.allclose(squares, mean.reshape(15, 2) ** 2)

    level = Level(time=100, delta=0.05, n_states=8, n_actions=2)
    radius = fs.confidence.hoeffding_radius(visits, **level._asdict())
    expected = np.where(visits, np.minimum(mean + 0.1 * radius, 1), 1)
    upper = upper_means(mean.reshape(15, 2), visits.reshape(15, 2), level, 0.1)
    assert np.allclose(upper, expected.reshape(15, 2))
