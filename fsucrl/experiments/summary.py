"""Means over seeds, the intervals around them, and the table that shows both."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill

import numpy as np
import scipy

from .._support.checks import one_of
from .._support.display import html_note, html_table, text_table
from .._support.types import Floats
from ..simulation.result import Result

# The attribute of a Result that each value of `against` stands for.
_CURVES = {"primitive": "regret", "options": "option_regret", "pseudo": "pseudo_regret"}


def curves(label: str, results: Sequence[Result], against: str) -> Floats:
    """Return one kind of regret for each of a learner's runs, with shape (runs, times)."""
    one_of("against", against, _CURVES)
    if against == "pseudo":
        lacking = [result.seed for result in results if result.pseudo_regret is None]
        if lacking:
            raise ValueError(
                f"the run of {label!r} with seed {lacking[0]} lacks a pseudo-regret, as do runs "
                "from a file that was saved without it; make the runs again, or use "
                "against='primitive'"
            )
    return np.array([getattr(result, _CURVES[against]) for result in results])


def half_width(values: Floats) -> Floats:
    """Return half the width of Student's 95% interval for the mean of two or more rows."""
    count = len(values)
    return scipy.special.stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)


class Summary(dict[str, dict[str, float]]):
    """``{label: {statistic: value}}``, which shows itself as a table."""

    caption = ""
    against = "primitive"
    stalls: Sequence[str] = ()  # a note for each learner that stalled

    def _table(self) -> tuple[list[list[str]], list[str]]:
        """Return the rows and the header, as text."""
        largest = max((abs(row["mean"]) for row in self.values()), default=0)
        regret_format = ",.0f" if largest >= 1000 else ".4g"
        has_pseudo = any("pseudo_regret" in row for row in self.values())
        pseudo_column = has_pseudo and self.against != "pseudo"

        header = ["learner", "seeds"]
        header.append("mean pseudo-regret" if self.against == "pseudo" else "mean regret")
        header += ["± (95%)", "min", "max"]
        if pseudo_column:
            header.append("pseudo-regret")
        header += ["episodes", "CPU s"]

        rows = []
        for label, row in self.items():
            regret = {name: format(value, regret_format) for name, value in row.items()}
            cells = [label, str(row["seeds"]), regret["mean"]]
            cells.append(regret["half_width"] if row["seeds"] > 1 else "-")
            cells += [regret["min"], regret["max"]]
            if pseudo_column:
                cells.append(regret.get("pseudo_regret", "not recorded"))
            cells += [f"{row['n_episodes']:,.0f}", f"{row['cpu_seconds']:.2f}"]
            rows.append(cells)
        return rows, header

    def __repr__(self) -> str:
        table = text_table(self.caption, *self._table())
        return "\n".join([table, *(fill(note, 88) for note in self.stalls)])

    def _repr_html_(self) -> str:
        return html_table(self.caption, *self._table()) + "".join(map(html_note, self.stalls))


def summarise(runs: Mapping[str, Sequence[Result]], against: str, n_failures: int) -> Summary:
    """Return the statistics of each learner's final regret; see `Comparison.summary`."""
    summary = Summary({label: _statistics(label, runs[label], against) for label in runs})
    horizons = sorted({int(results[0].steps[-1]) for results in runs.values()})
    steps = " or ".join(f"{horizon:,}" for horizon in horizons)
    quantity = "Pseudo-regret" if against == "pseudo" else "Regret"
    summary.against = against
    summary.caption = f"{quantity} after {steps} steps"
    if against == "options":
        summary.caption += ", against the best gain with options"
    if n_failures:
        summary.caption += f" (failed runs left out: {n_failures})"
    if not any("pseudo_regret" in row for row in summary.values()):
        summary.caption += "; pseudo-regret not recorded"
    summary.stalls = list(_stall_notes(runs))
    return summary


def _stall_notes(runs: Mapping[str, Sequence[Result]]) -> Iterator[str]:
    for label, results in runs.items():
        stalled = [result for result in results if result.stall]
        if stalled:
            yield (
                f"{label}: {len(stalled)} of {len(results)} runs stalled. With seed "
                f"{stalled[0].seed}: {stalled[0].stall}"
            )


def _statistics(label: str, results: Sequence[Result], against: str) -> dict[str, float]:
    final = curves(label, results, against)[:, -1]
    row = {
        "seeds": len(results),
        "mean": float(final.mean()),
        "half_width": float(half_width(final)) if len(final) > 1 else np.nan,  # it is undefined
        "min": float(final.min()),
        "max": float(final.max()),
        "n_episodes": float(np.mean([result.n_episodes for result in results])),
        "cpu_seconds": float(np.mean([result.cpu_seconds for result in results])),
    }
    pseudo = [result.pseudo_regret[-1] for result in results if result.pseudo_regret is not None]
    if len(pseudo) == len(results):
        row["pseudo_regret"] = float(np.mean(pseudo))
    return row
