"""The values that a slider offers."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

MAX_STOPS = 10_000
_LIVE_STEPS = 100  # from one end of a slider to the other, under a kernel
_WITH_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


@dataclass(frozen=True)
class Control:
    """A slider, as made by :func:`linear`, :func:`logarithmic` or :func:`discrete`."""

    label: str
    values: tuple  # its stops in the built book
    live_values: tuple  # its stops under a kernel, which include those
    value: Any  # where it starts
    limits: tuple[float, float] | None = None  # of what may be typed; None allows only the stops
    whole: bool = False


def linear(
    label: str,
    low: float,
    high: float,
    count: int = 7,
    *,
    value: float | None = None,
    stops: Iterable[float] | None = None,
    whole: bool = False,
) -> Control:
    """Make a slider for any number from `low` to `high`.

    Under a kernel, a reader drags it in fine steps or types a number beside it. With no kernel,
    as in the built book, it has only a few stops. These are the slider's `values`.

    Parameters
    ----------
    label
        The text beside the slider.
    low, high
        The least and the greatest number that it takes.
    count
        The number of evenly spaced stops. They are rounded to four significant digits, so the
        number shown is the number used.
    value
        The slider starts at the stop nearest to this, by default the middle one.
    stops
        Stops of your own choice, in place of the evenly spaced ones.
    whole
        Take only whole numbers, and pass them on as `int`.

    Examples
    --------
    >>> fs.widgets.linear("Stay probability p₀", 0.1, 0.9, 5).values
    (0.1, 0.3, 0.5, 0.7, 0.9)
    >>> fs.widgets.linear("States", 2, 20, stops=[3, 4, 10], whole=True).values
    (3, 4, 10)
    """
    return _spaced(np.linspace, 4, label, low, high, count, value, stops, whole)


def logarithmic(
    label: str,
    low: float,
    high: float,
    count: int = 7,
    *,
    value: float | None = None,
    stops: Iterable[float] | None = None,
    whole: bool = False,
) -> Control:
    """Make a slider like :func:`linear`, with stops in equal ratios, rounded to three digits.

    Examples
    --------
    >>> fs.widgets.logarithmic("Shrinking αₚ", 0.01, 1, 5).values
    (0.01, 0.0316, 0.1, 0.316, 1.0)
    """
    if low <= 0:
        raise ValueError(f"{label!r}: low is {low}; a logarithmic slider needs low > 0")
    return _spaced(np.geomspace, 3, label, low, high, count, value, stops, whole)


def discrete(label: str, values: Iterable[Any], *, value: Any = None) -> Control:
    """Make a slider over the given numbers or names, starting at `value` or else the first.

    It takes no others, even under a kernel. So it suits names, and results that are stored.

    Examples
    --------
    >>> fs.widgets.discrete("Iteration", range(5), value=2).values
    (0, 1, 2, 3, 4)
    """
    stops = _checked_stops(label, values)
    if value is not None and value not in stops:
        raise ValueError(f"{label!r}: value is {value!r}; choose one of {stops}")
    return Control(label, stops, stops, stops[0] if value is None else value)


def caption(value: Any) -> str:
    """Return the text that a slider shows at a stop."""
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return f"{value:,.7g}"
    return str(value)


def typed_value(control: Control, text: str) -> Any:
    """Return the value that a reader has typed, or raise an error that says what to type."""
    text = text.strip()
    number = _number(text)
    for stop in control.values:
        if caption(stop) in (text, caption(number)):
            return stop
    if control.limits is None:
        raise ValueError(f"type one of {'; '.join(map(caption, control.values))}")
    low, high = control.limits
    if not low <= number <= high or (control.whole and not number.is_integer()):
        kind = "a whole number" if control.whole else "a number"
        raise ValueError(f"type {kind} from {caption(low)} to {caption(high)}")
    shown = min(max(_number(caption(number)), low), high)  # the number shown is the number used
    return int(shown) if control.whole else shown


def _number(text: str) -> float:
    """Read a number, or return NaN. A comma may only mark thousands, so "0,3" is not 3."""
    text = text.replace("−", "-")
    try:
        return float(text.replace(",", "") if _WITH_THOUSANDS.fullmatch(text) else text)
    except ValueError:
        return math.nan


def _checked_stops(label: str, values: Iterable[Any]) -> tuple:
    stops = tuple(islice(values, MAX_STOPS + 1))
    if len(stops) > MAX_STOPS:
        raise ValueError(f"{label!r}: there are over {MAX_STOPS:,} values; give fewer")
    if len(stops) < 2 or len({caption(stop) for stop in stops}) < len(stops):
        raise ValueError(f"{label!r}: values are {stops}; give two or more that read differently")
    return stops


def _spaced(
    space: Callable,
    digits: int,
    label: str,
    low: float,
    high: float,
    count: int,
    value: Any,
    stops: Iterable[float] | None,
    whole: bool,
) -> Control:
    """Make a slider whose stops are spread by `space` and rounded to `digits` digits."""
    starts_inside = value is None or low <= value <= high
    if not (-math.inf < low < high < math.inf and 2 <= count <= MAX_STOPS and starts_inside):
        raise ValueError(
            f"{label!r}: low={low}, high={high}, count={count}, value={value}; "
            f"give low < high, a count from 2 to {MAX_STOPS:,} and a value between low and high"
        )
    if whole and (low % 1 or high % 1):
        raise ValueError(f"{label!r}: low={low}, high={high}; with whole=True, give whole numbers")

    if stops is not None:
        coarse = sorted(_checked_stops(label, stops))
        if not all(low <= stop <= high and not (whole and stop % 1) for stop in coarse):
            kind = "whole numbers" if whole else "numbers"
            raise ValueError(f"{label!r}: stops are {coarse}; give {kind} from {low} to {high}")
    elif whole:
        coarse = list(space(low, high, count))
    else:  # the first rounding makes 0 of a stop such as 1e-17, which should have been 0
        coarse = [float(f"{round(x, 14):.{digits}g}") for x in space(low, high, count)]

    # A live stop is the roundest number in its stretch of the slider, so that 0.8 is one.
    edges = space(low, high, 2 * _LIVE_STEPS + 1)[1::2]
    fine = [float(low), *map(_roundest, edges[:-1], edges[1:]), float(high)]
    if whole:
        coarse, fine = list(map(round, coarse)), list(map(round, fine))
    values = tuple(dict.fromkeys(coarse))
    by_caption = {caption(stop): stop for stop in [*fine, *values]}
    target = values[len(values) // 2] if value is None else value
    start = min(values, key=lambda stop: abs(stop - target))
    return Control(label, values, tuple(sorted(by_caption.values())), start, (low, high), whole)


def _roundest(low: float, high: float) -> float:
    """Return a number from `low` to `high` with as few significant digits as possible."""
    if low <= 0 <= high:
        return 0.0
    middle = (low + high) / 2
    roundings = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(number for number in roundings if low <= number <= high)
