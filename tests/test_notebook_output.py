"""Widgets, checks and tables, as a kernel displays them."""

import base64
import html
import io
import itertools
import json
import re
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import fsucrl as fs
from fsucrl._support.display import text_table
from fsucrl.exercises.checking import MIME_TYPE


@pytest.fixture
def shown(monkeypatch):
    """Stand in for a kernel, and collect what is displayed."""
    outputs = []
    monkeypatch.delenv("FSUCRL_STATIC", raising=False)
    monkeypatch.setattr("fsucrl.widgets.explorer.in_kernel", lambda: True)
    monkeypatch.setattr("fsucrl._support.display.in_kernel", lambda: True)
    monkeypatch.setattr("IPython.display.display", lambda output, **_: outputs.append(output))
    return outputs


def swatch(red, blue=0.0):
    return plt.figure(figsize=(0.2, 0.2), facecolor=(red, 0, blue))


def colour_of(text):
    image = base64.b64decode(re.search(r"base64,([^\"]+)", text)[1])
    return Image.open(io.BytesIO(image)).convert("RGB").getpixel((5, 5))


@pytest.mark.parametrize("why", ["the build", "no ipywidgets"])
def test_static_frames_follow_the_sliders(shown, monkeypatch, why):
    if why == "the build":
        monkeypatch.setenv("FSUCRL_STATIC", "1")
    else:
        monkeypatch.setitem(sys.modules, "ipywidgets", None)
    red, blue = fs.widgets.discrete("<r>", [0, 1], value=1), fs.widgets.linear("b", 0, 0.4, 3)
    fs.widgets.explore(swatch, 'A "swatch".', red=red, blue=blue)
    page = shown[0]["text/html"]
    frames = json.loads(html.unescape(re.search('data-explorer="(.*?)"', page)[1]))["frames"]
    assert list(map(colour_of, frames)) == [(r, 0, b) for r in (0, 255) for b in (0, 51, 102)]
    assert colour_of(page[page.index("<img") :]) == (255, 0, 51)
    assert "<r>" not in page and "A &quot;swatch&quot;." in page
    assert not any(plt.figure(n).get_figwidth() == 0.2 for n in plt.get_fignums())


def test_moving_axes_are_refused():
    def draw(top):
        return plt.subplots(figsize=(1, 1))[1].plot([0, top])[0].axes

    top = fs.widgets.discrete("top", [1, 2])
    with pytest.raises(ValueError, match="limits move.*'top': 2"):
        fs.widgets.explore(draw, "A line.", top=top)
    fs.widgets.explore(draw, "A line.", top=top, fixed_axes=False)


@pytest.mark.parametrize(
    "make",
    [
        lambda: fs.widgets.linear("x", 1, 0),
        lambda: fs.widgets.linear("x", 0, 1, value=2),
        lambda: fs.widgets.logarithmic("x", 0, 1),
        lambda: fs.widgets.linear("x", 0, 1, 10**9),
        lambda: fs.widgets.discrete("x", itertools.count()),
        lambda: fs.widgets.discrete("x", [1, 1]),
        lambda: fs.widgets.discrete("x", [1, 2], value=3),
    ],
)
def test_bad_controls_are_named(make):
    with pytest.raises(ValueError, match="'x'"):
        make()


def unfinished(x):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("answer", "status", "reason"),
    [
        (None, "not attempted", "Nothing is called half"),
        (unfinished, "not attempted", "Complete half"),
        (lambda x: x / 2, "correct", "passes"),
        (lambda x: x, "wrong", "expected 2, got 4. <Divide.>"),
        (lambda x: np.nan, "wrong", "got nan"),
        (lambda x: [2], "wrong", "shape"),
        (lambda x: None, "wrong", "return"),
        (lambda x: x / 0, "wrong", "ZeroDivisionError"),
        (sys.exit, "wrong", "SystemExit"),
    ],
)
def test_check_reports_by_machine(shown, monkeypatch, answer, status, reason):
    monkeypatch.setitem(globals(), "half", answer)

    @fs.exercises.check("half")
    def check_half(half):
        fs.exercises.expect_close(half(4), 2, "half(4)", hint="<Divide.>")

    outcome = shown[0][MIME_TYPE]
    assert (outcome["exercise"], outcome["status"]) == ("half", status)
    assert reason in outcome["reason"] and html.escape(reason) in shown[0]["text/html"]
    check_half.verify(lambda x: x / 2)
    assert len(shown) == 1
    with pytest.raises(AssertionError):
        check_half.verify(lambda x: x)


def test_table_escapes_and_rounds(shown):
    fs.plots.table([("<b>", 999.7, np.inf, None, np.int64(10**6))], ["a&b", "x", "y", "z", "n"])
    cells = re.findall(r'">([^<]*)</t', shown[0]["text/html"])
    assert cells == ["a&amp;b", "x", "y", "z", "n", "&lt;b&gt;", "1,000", "inf", "–", "1,000,000"]


def test_endless_rows_and_too_many_frames_are_refused():
    with pytest.raises(ValueError, match="over 100,000 rows"):
        fs.plots.table(itertools.repeat([1]), ["a"])
    slider = fs.widgets.linear("x", 0, 1, 101)
    with pytest.raises(ValueError, match="10,201 combinations"):
        fs.widgets.explore(swatch, "A swatch.", red=slider, blue=slider)


def test_text_in_a_printed_table_is_not_escaped():
    table = text_table("A & B", [("<a>", 12345.6), ("b", 1.6e17)], ["name", "x"])
    assert table.splitlines() == ["A & B", "name        x", "<a>    12,346", "b     1.6e+17"]


def test_figures_need_alt_text():
    with pytest.raises(ValueError, match="alt"):
        fs.plots.show(swatch(0), " ")
