"""A widget under a kernel: sliders, a box to type in beside each, and the figure."""

import html
from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython import display

from .._support.display import publish
from .controls import Control, caption, typed_value
from .frames import Frames

# A saved notebook keeps the still figure and loses the widget. So this style, which is part of the
# widget, hides the still for just as long as the widget is there and has its kernel.
_STYLE = """<style>
body:has(.fs-live-{key}:not(.jupyter-widgets-disconnected)) .fs-still-{key},
.fs-live-{key}.jupyter-widgets-disconnected {{ display: none; }}
</style>"""
# And this one, which is part of the still, hides JupyterLab's complaint that the widget is lost.
_STILL_STYLE = """<style>
.jp-OutputArea-child:has(+ * .fs-still):not(:has(.widget-vbox)) { display: none; }
</style>"""


def show_live(frames: Frames) -> None:
    """Display the widget, and after it the still figure that takes its place when it is gone."""
    widget = _Explorer(frames).widget
    key = widget.model_id
    widget.add_class(f"fs-live-{key}")
    style = ipywidgets.HTML(_STYLE.format(key=key), layout={"display": "none"})
    widget.children = [*widget.children, style]
    display.display(widget)

    setting = "; ".join(f"{c.label} = {caption(c.value)}" for c in frames.controls.values())
    note = f"This is a still figure ({setting}). For sliders, run the notebook down to this cell."
    still = f"{_STILL_STYLE}<p>{html.escape(note)}</p>{frames.tag(frames.start)}"
    publish(frames.alt, f'<div class="fs-still fs-still-{key}">{still}</div>', frames.still())


class _Explorer:
    """Keeps the figure in step with the rows above it."""

    def __init__(self, frames: Frames) -> None:
        self.frames = frames
        self.rows = [_Row(control, self.redraw, self.say) for control in frames.controls.values()]
        self.message = ipywidgets.HTML(layout={"min_height": "2em"})
        self.picture = ipywidgets.HTML(frames.tag(frames.start))
        rows = [row.widget for row in self.rows]
        self.widget = ipywidgets.VBox([*rows, self.message, self.picture])

    def say(self, text: str) -> None:
        self.message.value = f'<span role="status">{html.escape(text)}</span>'

    def redraw(self) -> None:
        self.say("Drawing…")
        try:
            self.picture.value = self.frames.tag(tuple(row.value for row in self.rows))
        except (Exception, KeyboardInterrupt) as error:  # else only Jupyter's log would have it
            reason = html.escape(f"{type(error).__name__}: {error}")
            self.picture.value = f"<p>There is no figure for these values. {reason}</p>"
        self.say("")


class _Row:
    """One parameter. The box shows its value, and the slider stands at the nearest stop.

    A slider's own readout would not do: it changes a number that is out of range, in silence.
    """

    def __init__(
        self, control: Control, redraw: Callable[[], None], say: Callable[[str], None]
    ) -> None:
        self.control = control
        self.redraw = redraw
        self.say = say
        self.value = control.value
        self.is_showing = False  # so that our own changes are not taken for the reader's
        self.slider = ipywidgets.IntSlider(
            value=self._position(),
            max=len(control.live_values) - 1,
            description=control.label,
            readout=False,
            style={"description_width": "15em"},
            layout={"flex": "1 1 auto"},
        )
        self.box = ipywidgets.Text(
            caption(self.value),
            placeholder=control.label,
            continuous_update=False,
            layout={"width": "9em"},
        )
        self.slider.observe(self._dragged, "value")
        self.box.observe(self._typed, "value")
        self.widget = ipywidgets.HBox([self.slider, self.box], layout={"max_width": "52em"})

    def _dragged(self, change: Any) -> None:
        if not self.is_showing:
            self._show(self.control.live_values[change.new])
            self.redraw()

    def _typed(self, change: Any) -> None:
        if self.is_showing:
            return
        try:
            value = typed_value(self.control, change.new)
        except ValueError as error:
            self._show(self.value)
            kept = caption(self.value)
            self.say(f"{self.control.label} cannot be “{change.new}”, so it stays {kept}: {error}.")
        else:
            self._show(value)
            self.redraw()

    def _show(self, value: Any) -> None:
        self.value = value
        self.is_showing = True
        try:
            self.box.value = caption(value)
            self.slider.value = self._position()
        finally:
            self.is_showing = False

    def _position(self) -> int:
        stops = self.control.live_values
        if self.control.limits is None:
            return stops.index(self.value)
        return min(range(len(stops)), key=lambda index: abs(stops[index] - self.value))
