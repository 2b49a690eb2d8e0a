"""The pictures of a widget: one for each setting of its sliders."""

import base64
import io
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from ..plots.display import detach, encode, image_tag
from .controls import Control


class Frames:
    """Draws each frame once, holding its axes where the first frame has them.

    A point is a tuple with one value for each control.
    """

    def __init__(
        self, draw: Callable, alt: str, controls: dict[str, Control], fixed_axes: bool
    ) -> None:
        self.draw = draw
        self.alt = alt
        self.fixed_axes = fixed_axes
        self.controls = controls
        self.start = tuple(control.value for control in controls.values())
        self.first = detach(draw(**dict(zip(controls, self.start, strict=True))))
        self.images = {repr(self.start): encode(self.first, compact=True)}

    def image(self, point: tuple) -> bytes:
        if repr(point) not in self.images:
            setting = dict(zip(self.controls, point, strict=True))
            figure = detach(self.draw(**setting))
            if self.fixed_axes:
                self._hold_still(figure, setting)
            self.images[repr(point)] = encode(figure, compact=True)
        return self.images[repr(point)]

    def tag(self, point: tuple) -> str:
        return image_tag(self.image(point), self.alt, self.first)

    def still(self) -> dict[str, str]:
        """Return the first frame by its MIME type, for LaTeX and other viewers without HTML."""
        png = io.BytesIO()
        Image.open(io.BytesIO(self.image(self.start))).save(png, "PNG")
        return {"image/png": base64.b64encode(png.getvalue()).decode()}

    def _hold_still(self, figure: Any, setting: dict[str, Any]) -> None:
        """Give a figure the first frame's layout, and refuse it if its limits differ."""
        old = [ax.axis() for ax in self.first.axes]
        new = [ax.axis() for ax in figure.axes]
        if len(old) != len(new) or not np.allclose(old, new, atol=0):
            if any(value not in self.controls[name].values for name, value in setting.items()):
                return  # a reader's own value, which the author could not try
            raise ValueError(
                f"the axes' limits move from {np.array(old).tolist()} to {np.array(new).tolist()} "
                f"at {setting}; set xlim and ylim in draw, or pass fixed_axes=False"
            )
        figure.set_size_inches(self.first.get_size_inches())
        figure.set_layout_engine("none")
        for ax, first_ax in zip(figure.axes, self.first.axes, strict=True):
            ax.set_position(first_ax.get_position(original=True))
