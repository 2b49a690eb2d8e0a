"""Regret over time and against the options' length: means over seeds, with a named interval."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._support.types import Floats
from ..experiments.summary import curves, half_width
from ..simulation.result import Result
from .style import INK, PATTERNS, Pattern, color

_INTERVALS = {"confidence": "95% confidence interval", "range": "min–max range"}
_Y_LABELS = {
    "primitive": "regret",
    "options": "regret against the options' gain",
    "pseudo": "pseudo-regret",
}
_SHORT_LEGEND = 8  # entries that fit inside the axes in one column
_ROWS_BESIDE = 20  # entries in a column of a legend beside the axes

# The text of each learner's line. Matplotlib's own search skips a label that starts with "_".
_LINE_TEXTS: WeakKeyDictionary[Artist, str] = WeakKeyDictionary()


class Series(NamedTuple):
    """What is drawn for one learner."""

    x: Any
    values: Floats  # one row for each seed


class TrueTypeFigure(Figure):
    """A figure whose PDF has TrueType fonts. Many publishers refuse Matplotlib's Type 3."""

    def savefig(self, fname: Any, **options: Any) -> None:
        # PdfPages writes its fonts later, when it closes, so its setting must not be changed here.
        fonts: Any = {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}
        with plt.rc_context(fonts):
            super().savefig(fname, **options)


def plot_regret(
    runs: Mapping[str, Sequence[Result]],
    ax: Axes | None = None,
    *,
    interval: str | None = "confidence",
    against: str = "primitive",
    each_seed: Collection[str] = (),
) -> Axes:
    """Draw regret against time; see `Comparison.plot`."""
    series = {}
    for label, results in runs.items():  # every curve starts at the origin
        steps = np.append(0, results[0].steps)
        series[label] = Series(steps, np.pad(curves(label, results, against), [(0, 0), (1, 0)]))
    beside = ax is None and len(series) > _SHORT_LEGEND
    ax = _draw(series, ax, interval, each_seed)
    _add_legend(ax, _legend_title(series, interval), beside)
    if beside:
        _make_room_for_legend(ax)
    ax.set(xlabel=ax.get_xlabel() or "steps", ylabel=ax.get_ylabel() or _Y_LABELS[against])
    return ax


def plot_ratios(
    ratios: Mapping[str, Mapping[int, Floats]], ax: Axes | None, interval: str | None
) -> Axes:
    """Draw regret as a share of UCRL's against the longest duration of an option."""
    series = {}
    for label, by_duration in ratios.items():
        seeds = min(map(len, by_duration.values()))
        values = np.column_stack([by_seed[:seeds] for by_seed in by_duration.values()])
        series[label] = Series(list(by_duration), values)
    beside = ax is None
    ax = _draw(series, ax, interval, has_markers=True)
    _add_legend(ax, _legend_title(series, interval), beside)
    if beside and len(series) > _SHORT_LEGEND:
        _make_room_for_legend(ax)
    ax.axhline(1, color=INK, linewidth=1, linestyle="--", zorder=1.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=r"longest duration of an option, $T_{\max}$", ylabel="regret / UCRL's regret")
    return ax


def _styles(labels: Collection[str], ax: Axes, has_markers: bool) -> dict[str, dict[str, Any]]:
    """Give learners the book's colours and patterns, and other labels what is left, then dashes."""
    in_use = [*map(color, labels), *(line.get_color() for line in ax.lines)]
    taken = {to_hex(hue) for hue in in_use if hue is not None}
    hues = plt.rcParams["axes.prop_cycle"].by_key().get("color", [INK])
    solid = [{"color": hue, "linestyle": "-"} for hue in hues if to_hex(hue) not in taken]
    dashed = [{"color": hue, "linestyle": dashes} for dashes in ("--", ":", "-.") for hue in hues]
    spare = itertools.cycle(solid + dashed)
    styles: dict[str, dict[str, Any]] = {}
    for label in labels:
        pattern = PATTERNS.get(label, Pattern())
        look: dict[str, Any]
        if has_markers:
            look = {"marker": pattern.marker, "markersize": 4}
        else:
            look = {"linestyle": pattern.dashes}
        styles[label] = look | ({"color": color(label)} if color(label) else next(spare))
    return styles


def _draw(
    series: Mapping[str, Series],
    ax: Axes | None,
    interval: str | None,
    each_seed: Collection[str] = (),
    *,
    has_markers: bool = False,
) -> Axes:
    """Draw each learner's mean and its band, and the single runs of those in `each_seed`."""
    if interval is not None and interval not in _INTERVALS:
        raise ValueError(f"interval is {interval!r}; choose from 'confidence', 'range', None")
    if ax is None:
        ax = plt.figure(FigureClass=TrueTypeFigure, layout="constrained").subplots()
    for label, style in _styles(series, ax, has_markers).items():
        x, values = series[label]
        mean = values.mean(axis=0)
        text = label.replace("$", r"\$")  # a label is text, never maths
        (line,) = ax.plot(x, mean, label=text, zorder=2.5, **style)
        _LINE_TEXTS[line] = text
        if interval and len(values) > 1:
            if interval == "range":
                low, high = values.min(axis=0), values.max(axis=0)
            else:
                half = half_width(values)
                low, high = mean - half, mean + half
            ax.fill_between(x, low, high, color=style["color"], alpha=0.18, linewidth=0)
        if label in each_seed:
            ax.plot(x, values.T, color=style["color"], alpha=0.45, linewidth=0.6)
    return ax


def _legend_title(series: Mapping[str, Series], interval: str | None) -> str | None:
    """Say how many seeds the means are over, and what the band is. One run needs no title."""
    counts = [len(one.values) for one in series.values()]
    if max(counts, default=1) == 1:
        return None
    fewest, most = min(counts), max(counts)
    title = f"mean of {most} seeds" if fewest == most else f"mean of {fewest} to {most} seeds"
    return f"{title},\n{_INTERVALS[interval]}" if interval else title


def _add_legend(ax: Axes, title: str | None, beside: bool) -> None:
    """Name everything on the axes that has a label, from earlier calls too."""
    labelled, _ = ax.get_legend_handles_labels()
    lines = [line for line in ax.lines if line in labelled or line in _LINE_TEXTS]
    handles = [*lines, *(artist for artist in labelled if artist not in lines)]
    crowded = len(handles) > _SHORT_LEGEND and not beside
    placement: dict[str, Any] = {}
    if beside:
        columns = math.ceil(len(handles) / _ROWS_BESIDE)
        placement = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": columns}
    elif crowded:
        placement = {"ncols": 2, "fontsize": "x-small"}
    texts = [
        str(handle.get_label()) if handle in labelled else _LINE_TEXTS[handle] for handle in handles
    ]
    legend = ax.legend(
        handles, texts, title=title, title_fontsize="small", alignment="left", **placement
    )
    if crowded:  # the layout would shrink the axes without end, to fit a legend that is inside them
        legend.set_in_layout(False)


def _make_room_for_legend(ax: Any) -> None:
    """Enlarge the figure by the legend beside the axes, so that the axes keep their size."""
    figure = ax.figure
    legend = ax.get_legend().get_window_extent()
    width = figure.get_figwidth() + legend.width / figure.dpi
    height = max(figure.get_figheight(), legend.height / figure.dpi + 1)  # an inch for the margins
    ax.set_position([0.1, 0.1, 0.8 * figure.get_figwidth() / width, 0.85])
    ax.set_in_layout(True)  # which setting the position turns off
    figure.set_size_inches(width, height)
