"""The results that ship with the package must be whole, and must be what the code gives."""

from pathlib import Path

import numpy as np
import pytest

import fsucrl as fs


@pytest.mark.parametrize("name", fs.paper.NAMES)
def test_every_learner_is_stored_at_full_size(name):
    setting, stored = fs.paper.setting(name), fs.paper.results(name)
    with_options = len(setting.labels) - 1
    assert len(stored.runs) == 1 + with_options * max(1, len(setting.max_durations))
    assert not stored.failures
    for runs in stored.runs.values():
        assert [run.seed for run in runs] == list(range(20))
        assert {run.steps[-1] for run in runs} == {setting.horizon}
        assert all(run.pseudo_regret is not None for run in runs)


def test_the_files_stay_small():
    assert sum(p.stat().st_size for p in Path(fs.paper.__file__).parent.glob("*.npz")) < 10e6


@pytest.mark.parametrize(
    ("name", "length", "label"),
    [
        *(("room-c0", None, label) for label in fs.paper.setting("room-c0").labels),
        ("room-c2", None, "UCRL"),
        ("room-c2", None, "FSUCRLv2"),
        ("room-c3", None, "SUCRLv3"),
        ("grid-c2", 11, "SUCRLv1"),
        ("grid-c2", 11, "FSUCRLv1"),
    ],
)
def test_a_new_run_falls_within_the_stored_spread(name, length, label):
    setting = fs.paper.setting(name)
    stored = [run.regret[-1] for run in fs.paper.results(name, max_duration=length).runs[label]]
    learner, model = setting.learners(length)[label]
    fresh = fs.run(learner, model, setting.horizon, seed=1000, checkpoints=1, progress=False)
    spread = np.std(stored, ddof=1)
    assert fresh.regret[-1] == pytest.approx(np.mean(stored), abs=4 * spread)
