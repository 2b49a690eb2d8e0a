"""Our stored runs of the paper's settings, and the grid's ratios."""

from pathlib import Path
from typing import Any

import numpy as np

from .._support.checks import one_of
from .._support.types import Floats
from ..experiments.comparison import Comparison, load
from .settings import SWEEP, setting

_FOLDER = Path(__file__).parent


def _split(label: str) -> tuple[str, int | None]:
    """Return the learner and the T_max that a label names."""
    learner, _, rest = label.partition(SWEEP)
    return learner, int(rest[:-1]) if rest else None


def results(name: str, *, max_duration: int | None = None) -> Comparison:
    """Return our full-size runs of a setting, which ship with the package.

    ``fsucrl reproduce NAME`` computes them again. They hold no policies or visits.

    Parameters
    ----------
    name
        As in `setting`.
    max_duration : int, optional
        For the grid: keep UCRL and this T_max only, with plain labels such as ``"FSUCRLv2"``.

    Examples
    --------
    >>> int(fs.paper.results("room-c0").runs["FSUCRLv2"][0].steps[-1])
    60000000
    """
    chosen = setting(name)
    if max_duration is not None:
        if not chosen.max_durations:
            raise ValueError(f"{chosen.name} has no T_max; leave out max_duration")
        one_of("max_duration", max_duration, chosen.max_durations)
    path = _FOLDER / f"{chosen.name}.npz"
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing; `fsucrl reproduce {chosen.name}` makes it")
    whole = load(path)
    if max_duration is None:
        return whole
    kept = {}  # the label in the file, by its plain label
    for label in whole.runs:
        learner, duration = _split(label)
        if duration is None or duration == max_duration:
            kept[learner] = label
    return Comparison(
        {plain: whole.runs[label] for plain, label in kept.items()},
        settings={plain: whole.settings[label] for plain, label in kept.items()},
        version=whole.version,
    )


def ratios(comparison: Comparison) -> dict[str, dict[int, Floats]]:
    """Return Fig. 6's ratios: each run's final regret over the mean of UCRL's.

    Parameters
    ----------
    comparison
        Runs of a grid setting over its values of T_max, such as ``results("grid-c1")``.

    Returns
    -------
    dict
        ``ratios[learner][T_max]`` is an array, with one ratio for each seed.

    Examples
    --------
    >>> from dataclasses import replace
    >>> small = replace(fs.paper.setting("grid-c2"), size=3, max_durations=(1, 2))
    >>> comparison = fs.compare(small.learners(), 1000, seeds=2, jobs=1)
    >>> fs.paper.ratios(comparison)["FSUCRLv2"][2].shape
    (2,)
    """
    runs = comparison.runs if isinstance(comparison, Comparison) else {}
    if "UCRL" not in runs or not any(SWEEP in label for label in runs):
        raise ValueError(
            "ratios need runs of UCRL and of learners labelled like 'FSUCRLv2 (T_max=5)'; give "
            "the whole comparison of a grid setting, such as fs.paper.results('grid-c1')"
        )
    final = {label: np.array([run.regret[-1] for run in runs[label]]) for label in runs}
    table: dict[str, dict[int, Floats]] = {}
    for label in runs:
        learner, duration = _split(label)
        if duration is not None:
            table.setdefault(learner, {})[duration] = final[label] / final["UCRL"].mean()
    return table


def plot_ratios(comparison: Comparison, ax: Any = None, *, interval: str | None = "range") -> Any:
    """Draw `ratios` against T_max, as in Fig. 6, and return the axes.

    `interval` is as in `Comparison.plot`. The band shows the spread of each learner's runs,
    with UCRL's mean regret taken as exact.

    Examples
    --------
    >>> from dataclasses import replace
    >>> small = replace(fs.paper.setting("grid-c2"), size=3, max_durations=(1, 2))
    >>> comparison = fs.compare(small.learners(), 1000, seeds=2, jobs=1)
    >>> fs.paper.plot_ratios(comparison).get_ylabel()
    "regret / UCRL's regret"
    """
    from ..plots import regret

    return regret.plot_ratios(ratios(comparison), ax, interval)
