"""The two forms of a widget: ipywidgets, and native sliders over frames drawn in advance."""

import html
import importlib.util
import itertools
import json
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._support.display import in_kernel, publish
from ..plots.display import data_url
from .controls import Control, caption
from .frames import Frames

MAX_FRAMES = 10_000  # that are drawn in advance


def explore(
    draw: Callable[..., Any], alt: str, /, *, fixed_axes: bool = True, **controls: Control
) -> None:
    """Display a figure with a slider for each of its parameters.

    Under a kernel with ipywidgets, the figure is drawn again whenever a slider moves or a number
    is typed beside it. A notebook that is saved and opened again shows a still figure.
    Without ipywidgets, or when the environment variable ``FSUCRL_STATIC`` is 1, as in the
    book's build, every combination of stops is drawn at once and the sliders need no kernel.

    Parameters
    ----------
    draw
        Takes one keyword argument for each control, and returns a new figure or its axes.
    alt
        What the figure shows, for a reader who cannot see it. Outside a notebook this is
        all that is printed.
    fixed_axes
        Insist that the axes' limits are the same at all the sliders' `values`, and keep the first
        frame's layout, so that only the data moves.
    **controls
        Sliders from :func:`linear`, :func:`logarithmic` and :func:`discrete`.

    Examples
    --------
    >>> def draw(p):
    ...     return fs.plots.diagram([[1 - p, p], [p, 1 - p]])
    >>> fs.widgets.explore(draw, "A two-state chain.", p=fs.widgets.linear("p", 0.1, 0.9, 2))
    A two-state chain.
    """
    if not controls or not all(isinstance(c, Control) for c in controls.values()):
        raise ValueError(f"controls are {controls}; give one or more, such as p=linear('p', 0, 1)")
    frames = Frames(draw, alt, controls, fixed_axes)
    wanted = in_kernel() and os.environ.get("FSUCRL_STATIC") != "1"
    if wanted and importlib.util.find_spec("ipywidgets"):
        from .live import show_live

        show_live(frames)
    else:
        publish(alt, _static(frames, controls), frames.still())


def _static(frames: Frames, controls: dict[str, Control]) -> str:
    """Return HTML with every frame in it, and the script that shows the chosen one."""
    stops = [control.values for control in controls.values()]
    count = math.prod(map(len, stops))
    if count > MAX_FRAMES:
        raise ValueError(
            f"the sliders have {count:,} combinations of stops, and at most {MAX_FRAMES:,} "
            "are drawn in advance; give fewer stops"
        )
    data = {
        "captions": [[caption(value) for value in values] for values in stops],
        "frames": [data_url(frames.image(point)) for point in itertools.product(*stops)],
    }
    sliders = "".join(_html_slider(name, control) for name, control in controls.items())
    style = Path(__file__).with_name("explorer.css").read_text("utf-8")
    script = Path(__file__).with_name("explorer.js").read_text("utf-8")
    return (
        f'<div class="fs-explorer" data-explorer="{html.escape(json.dumps(data))}">'
        f"<style>{style}</style>{sliders}{frames.tag(frames.start)}<script>{script}</script></div>"
    )


def _html_slider(name: str, control: Control) -> str:
    label = html.escape(control.label)
    return (
        f"<label><span>{label}</span> "
        f'<input type="range" name="{name}" aria-label="{label}" min="0" '
        f'max="{len(control.values) - 1}" value="{control.values.index(control.value)}"> '
        f"<output>{html.escape(caption(control.value))}</output></label>"
    )
