"""The versions of one learner can be told apart without colour."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest

import fsucrl as fs
from fsucrl.plots.regret import plot_ratios, plot_regret

FAMILIES = [
    [f"SUCRLv{version}" for version in range(1, 6)],
    ["FSUCRLv1", "FSUCRLv1 (κ=1)", "FSUCRLv2"],
]


def in_black(line):
    """Return the pixels of a straight black line in the given line's style."""
    figure, ax = plt.subplots(figsize=(2, 0.5))
    (sample,) = ax.plot([0, 1])
    sample.update_from(line)
    sample.set(color="black", transform=ax.transData, clip_on=False)
    pixels = io.BytesIO()
    figure.savefig(pixels, format="raw")
    plt.close(figure)
    return pixels.getvalue()


@pytest.mark.parametrize("family", FAMILIES)
def test_versions_differ_in_black_and_white(family):
    result = fs.run(fs.UCRL(), fs.domains.river_swim(), horizon=100)
    over_time = plot_regret({label: [result] for label in family})
    ratios = plot_ratios({label: {1: np.ones(1), 2: np.ones(1)} for label in family}, None, None)
    for ax in over_time, ratios:
        assert len({in_black(line) for line in ax.lines[: len(family)]}) == len(family)
        plt.close(ax.figure)
