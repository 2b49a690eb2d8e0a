"""One look for every figure, and one colour and pattern for each learner."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style

INK = "#24292f"
MUTED = "#8c959f"
# Okabe and Ito's colour-blind-safe hues, in the order of book.mplstyle's colour cycle.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")

# SUCRL's versions have warm colours, and FSUCRL's cool ones.
_LEARNERS = {
    "UCRL": INK,
    "SUCRLv1": "#a3a520",
    "SUCRLv2": "#e69f00",
    "SUCRLv3": "#d55e00",
    "SUCRLv4": "#d0309a",
    "SUCRLv5": "#7a4a21",
    "SUCRL": "#d55e00",
    "FSUCRLv1": "#56b4e9",
    "FSUCRLv1 (κ=1)": "#7b52ab",
    "FSUCRLv2": "#0072b2",
    "FSUCRL": "#0072b2",
    "PSRL": "#009e73",
    "KL-UCRL": "#cc79a7",
    "SCAL": "#882255",
    "UCRL3": "#44aa99",
    "IMED-RL": "#999933",
    "Differential Q": "#8c959f",
}


class Pattern(NamedTuple):
    """What tells a learner's curve from those of its family, without colour."""

    dashes: Any = "-"
    marker: str = "o"


PATTERNS = {
    "SUCRLv1": Pattern((0, (1, 1)), "v"),
    "SUCRLv2": Pattern((0, (5, 1, 1, 1, 1, 1)), "^"),
    "SUCRLv3": Pattern("-.", "s"),
    "SUCRLv4": Pattern((0, (2.5, 1)), "x"),
    "SUCRLv5": Pattern((0, (8, 2)), "D"),
    "FSUCRLv1": Pattern(":", "P"),
    "FSUCRLv1 (κ=1)": Pattern((0, (3, 1, 1, 1)), "*"),
}


# Maths has no space just inside its dollar signs, and no digit just after them. Prices do.
_MATHS = re.compile(r"\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)")


def is_maths(text: str) -> bool:
    """Tell a label with maths, such as "$s_0$", from plain text, such as "$5 to $10"."""
    text = text.replace(r"\$", "")
    return "$" in text and "$" not in _MATHS.sub("", text)


def parses_as_maths(text: str) -> bool:
    """Return Matplotlib's `parse_math` for a label that may hold maths, or escaped dollars."""
    return is_maths(text) or "$" not in text.replace(r"\$", "")


def use_style() -> None:
    """Give all later Matplotlib figures the book's style.

    The colours ``"C0"`` to ``"C5"`` are safe for colour-blind readers. Figures are as wide
    as the book's text, and opaque, so that they stay legible in a dark notebook.

    Examples
    --------
    >>> import matplotlib
    >>> with matplotlib.rc_context():
    ...     fs.plots.use_style()
    ...     matplotlib.colors.to_hex("C0")
    '#0072b2'
    """
    matplotlib.style.use(Path(__file__).with_name("book.mplstyle"))


def color(label: str) -> str | None:
    """Return the colour that the book gives to a learner.

    Parameters
    ----------
    label
        ``"UCRL"``, ``"SUCRLv1"`` to ``"SUCRLv5"``, ``"FSUCRLv1"``, ``"FSUCRLv1 (κ=1)"``,
        ``"FSUCRLv2"``, ``"PSRL"``, ``"SCAL"``, ``"KL-UCRL"``, ``"UCRL3"``,
        ``"IMED-RL"`` or ``"Differential Q"``. ``"SUCRL"`` and ``"FSUCRL"`` stand for their default
        versions. Any other label gives None, which leaves the choice to Matplotlib.

    Examples
    --------
    >>> fs.plots.color("FSUCRLv2"), fs.plots.color("my learner")
    ('#0072b2', None)
    """
    return _LEARNERS.get(label)
