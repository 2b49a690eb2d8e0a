"""Sliders under a kernel. tests/book/test_lab.py tries them in a browser."""

import base64
import io

import matplotlib.pyplot as plt
import pytest
from PIL import Image

import fsucrl as fs

CHANCE = fs.widgets.logarithmic("p", 0.001, 1, stops=[0.01, 0.1, 0.5], value=0.1)
COUNT = fs.widgets.linear("n", 2, 5000, 5, value=2, whole=True)
NAMES = fs.widgets.discrete("name", ["left", "right"])
STORED = fs.widgets.discrete("stored", [0.5, 1000])


class Explored:
    """A widget with one slider, and the values with which it has drawn."""

    def __init__(self, control, monkeypatch):
        self.drawn = []
        self.outputs = []
        monkeypatch.setattr("fsucrl.widgets.explorer.in_kernel", lambda: True)
        monkeypatch.setattr("fsucrl._support.display.in_kernel", lambda: True)
        monkeypatch.setattr("IPython.display.display", lambda x, **_: self.outputs.append(x))
        fs.widgets.explore(self.draw, "A line.", x=control)
        if len(self.outputs) > 1:
            row, self.message, self.picture, _ = self.outputs[0].children
            self.slider, self.box = row.children

    def draw(self, x):
        self.drawn.append(x)
        if x == 0.999:
            raise ValueError("<too near>")
        figure, ax = plt.subplots(figsize=(1, 0.5), layout="none")
        ax.set_xlim(0, 2 if x == 0.123 else 1)
        return figure


@pytest.fixture
def explore(monkeypatch):
    monkeypatch.delenv("FSUCRL_STATIC", raising=False)
    return lambda control: Explored(control, monkeypatch)


@pytest.mark.parametrize(
    ("control", "typed", "used", "shown"),
    [
        (CHANCE, " .3 ", 0.3, "0.3"),
        (CHANCE, "1e-3", 0.001, "0.001"),
        (CHANCE, "0.123456789", 0.1234568, "0.1234568"),
        (CHANCE, "0.123", 0.123, "0.123"),  # where the axes' limits move
        (COUNT, "1,234", 1234, "1,234"),
        (COUNT, "7.0", 7, "7"),
        (NAMES, "right", "right", "right"),
        (STORED, "1e3", 1000, "1,000"),
    ],
)
def test_a_typed_value_is_drawn_as_it_is_shown(explore, control, typed, used, shown):
    widget = explore(control)
    start = widget.slider.value
    widget.box.value = typed
    assert (repr(widget.drawn[1:]), widget.box.value) == (repr([used]), shown)
    assert widget.slider.value != start or used == 7
    assert "<img" in widget.picture.value


@pytest.mark.parametrize(
    ("control", "typed", "advice"),
    [
        *[(CHANCE, x, "a number from 0.001 to 1") for x in ("0", "2", "nan", "", "<b>", "0,001")],
        *[(COUNT, x, "a whole number from 2 to 5,000") for x in ("2.5", "inf", "2,5")],
        (NAMES, "up", "one of left; right"),
        (STORED, "0.7", "one of 0.5; 1,000"),
    ],
)
def test_a_bad_value_gets_a_message_and_changes_nothing(explore, control, typed, advice):
    widget = explore(control)
    before = widget.box.value, widget.slider.value, widget.picture.value
    widget.box.value = typed
    assert (widget.box.value, widget.slider.value, widget.picture.value) == before
    assert advice in widget.message.value and "<b>" not in widget.message.value
    widget.slider.value += 1
    assert advice not in widget.message.value


def test_dragging_reaches_round_numbers(explore):
    widget = explore(CHANCE)
    for value in 0.001, 0.02, 0.3, 0.8, 1:
        widget.slider.value = CHANCE.live_values.index(value)
        assert widget.drawn[-1] == float(widget.box.value) == value
    assert 0 in fs.widgets.linear("x", -1, 2, 3).live_values


def test_an_error_takes_the_place_of_the_figure(explore):
    widget = explore(CHANCE)
    widget.box.value = "0.999"
    assert "&lt;too near&gt;" in widget.picture.value and "<img" not in widget.picture.value


@pytest.mark.parametrize("static", ["0", "1"])
def test_plain_viewers_get_a_still_image(explore, monkeypatch, static):
    monkeypatch.setenv("FSUCRL_STATIC", static)
    output = explore(CHANCE).outputs[-1]
    image = Image.open(io.BytesIO(base64.b64decode(output["image/png"])))
    assert (image.format, image.width / image.height) == ("PNG", 2)
    assert output["text/plain"] == "A line."


@pytest.mark.parametrize(
    "options", [{"stops": [0, 2]}, {"stops": [1]}, {"stops": [0, 0.5], "whole": True}]
)
def test_bad_stops_are_named(options):
    with pytest.raises(ValueError, match="'x'"):
        fs.widgets.linear("x", 0, 1, **options)
