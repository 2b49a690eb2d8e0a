"""fs.compare gives the runs that fs.run would, whatever the workers do."""

import os
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import fsucrl as fs

RIVER = fs.domains.river_swim(3)


class Wanderer:
    """Keeps a tally from one run to the next, as a careless learner might."""

    def __init__(self):
        self.starts = 0

    def start(self, problem, rng):
        self.rng = rng
        self.starts += 1
        return self

    def plan(self, counts):
        return (self.rng.integers(2, size=3) + self.starts) % 2


class Unlucky(Wanderer):
    """Fails in the run whose generator first draws `draw`."""

    def __init__(self, draw=None, crash=False):
        self.starts, self.draw, self.crash = 0, draw, crash

    def start(self, problem, rng):
        if (drawn := rng.random()) == self.draw:
            if self.crash:
                os._exit(1)
            raise ZeroDivisionError("bad luck")
        self.drawn = drawn
        return super().start(problem, rng)


def first_draw(seed):
    fs.run(probe := Unlucky(), RIVER, 10, seed=seed)
    return probe.drawn


def assert_same(a, b):
    assert (a.seed, a.n_episodes) == (b.seed, b.n_episodes)
    for name in "steps", "regret", "policy", "visits":
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("order", [1, -1])
def test_runs_do_not_depend_on_workers_order_or_global_draws(jobs, order):
    smdp = fs.domains.grid_with_options(3, 2)
    makers = {
        "UCRL": (fs.UCRL, RIVER),
        "FSUCRL": (fs.FSUCRL, smdp),
        "mine": (Wanderer, RIVER),
    }
    np.random.random(jobs + order + 1)  # noqa: NPY002
    learners = {x: (make(), model) for x, (make, model) in list(makers.items())[::order]}
    comparison = fs.compare(learners, 2000, seeds=[5, 0, 2], jobs=jobs)
    assert list(comparison.runs) == list(learners)
    for label, (make, model) in makers.items():
        for seed, result in zip([5, 0, 2], comparison.runs[label], strict=True):
            assert_same(result, fs.run(make(), model, 2000, seed=seed))
    assert learners["mine"][0].starts == 0


@pytest.mark.parametrize(
    ("jobs", "crash", "message"),
    [(1, False, "ZeroDivisionError: bad luck"), (2, False, "bad luck"), (2, True, "crashed")],
)
def test_one_failing_run_leaves_the_others(jobs, crash, message):
    learners = {"a": (Unlucky(first_draw(1), crash), RIVER), "b": (Wanderer(), RIVER)}
    with pytest.warns(RuntimeWarning, match=f"1 of 8 runs failed.*'a' with seed 1.*{message}"):
        comparison = fs.compare(learners, 100, seeds=4, jobs=jobs)
    assert [run.seed for run in comparison.runs["a"]] == [0, 2, 3]
    assert len(comparison.runs["b"]) == 4
    assert list(comparison.failures) == [("a", 1)]
    assert "failed runs left out: 1" in repr(comparison)


def test_if_every_run_fails_the_error_is_raised():
    with pytest.raises(ValueError, match="every run failed.*'mine' with seed 0.*shape"):
        fs.compare({"mine": (Wanderer(), fs.domains.river_swim(4))}, 100, seeds=2, jobs=1)


class ThreadCheck(Wanderer):
    def plan(self, counts):
        assert {pool["num_threads"] for pool in threadpool_info()} == {1}
        return super().plan(counts)


def test_a_run_has_one_blas_thread():
    with threadpool_limits(2):
        assert not fs.compare({"a": (ThreadCheck(), RIVER)}, 10, seeds=1, jobs=1).failures
        assert {pool["num_threads"] for pool in threadpool_info()} == {2}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_learner_that_cannot_be_copied_is_named(jobs):
    learner = Wanderer()
    learner.lock = threading.Lock()
    with pytest.raises(ValueError, match="'mine' cannot be .* inside start"):
        fs.compare({"mine": (learner, RIVER)}, 10, jobs=jobs)


def test_progress_shows_the_time_remaining(capsys):
    fs.compare({"a": (Wanderer(), RIVER)}, 10, seeds=3, jobs=1, progress=True)
    assert "3/3 [00:" in (shown := capsys.readouterr().err) and "<00:00" in shown
    fs.compare({"a": (Wanderer(), RIVER)}, 10, seeds=3, jobs=1)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learners": {}}, "give {label"),
        ({"learners": [(Wanderer(), RIVER)]}, "give {label"),
        ({"learners": {"a": Wanderer()}}, "give a pair"),
        ({"learners": {1: (Wanderer(), RIVER)}}, "give a string"),
        ({"learners": {"a": (RIVER, Wanderer())}}, "for 'a'"),
        ({"horizon": 0.5}, "horizon"),
        ({"seeds": 0}, "seeds is 0"),
        ({"seeds": [1, 1]}, "each once"),
        ({"seeds": [-1]}, "a seed is -1"),
        ({"jobs": 0}, "jobs is 0"),
        ({"method": "jump"}, "method"),
        ({"store": __file__}, "give a folder"),
    ],
)
def test_bad_input_is_refused_before_any_run(change, message):
    with pytest.raises(ValueError, match=message):
        fs.compare(**{"learners": {"a": (Wanderer(), RIVER)}, "horizon": 10, **change})
