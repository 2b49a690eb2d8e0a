"""The decks of slides, as a lecturer's browser sees them: from files, with no network.

The chapters are not run again. Their outputs are those that the book's build has left.
"""

import contextlib
import re
from pathlib import Path

import browser
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fsucrl.classroom.slides.chapters import read_book
from fsucrl.classroom.slides.libraries import copy_libraries
from fsucrl.classroom.slides.pages import deck_page
from fsucrl.cli import main

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
EXECUTED = ROOT / "_build" / "jupyter_execute" / "book"
CHAPTERS = sorted(path.stem for path in (ROOT / "book").glob("[0-9][0-9]*.ipynb"))
SMALLEST_TEXT = 20  # pixels, on a slide of 1280 by 720

# Where the text, formulas and pictures are really drawn, with each answer of a quiz open in turn.
OVERFLOWS = """(smallest) => [...document.querySelectorAll(".sheet")].flatMap((sheet, index) => {
  const problems = new Set();
  const inspect = () => {
    for (const element of sheet.querySelectorAll("h1, h2, p, li, td, th, img, label, .math svg")) {
      if (!element.checkVisibility() || element.matches("svg svg")) continue;
      const inner = element.getBoundingClientRect();
      for (const box of [sheet, element.closest(".body, .recalled") ?? sheet]) {
        const outer = box.getBoundingClientRect();
        const excess = Math.max(
          inner.bottom - outer.bottom, inner.right - outer.right, outer.left - inner.left);
        if (excess > 1) problems.add("overflows");
      }
    }
  };
  inspect();
  for (const answer of sheet.querySelectorAll("details")) {
    answer.open = true;
    inspect();
    answer.open = false;
  }
  const size = parseFloat(getComputedStyle(sheet.querySelector(".room")).fontSize);
  if (size < smallest) problems.add(`has text of ${size} pixels`);
  const heading = sheet.querySelector("h1, h2").textContent;
  return [...problems].map((problem) => `slide ${index + 1} (${heading}) ${problem}`);
})"""

STEPS = [f"Step {number} is long. " + "It goes on and on. " * 8 for number in range(1, 13)]
ALGORITHM = "\n".join(f"{number}. {step}" for number, step in enumerate(STEPS, start=1))
TEXT = rf"""# A small chapter

## The only section

We define the gain of a policy as the limit

$$
\rho = \lim_T R_T / T
$$ (eq-gain)

The notes have a formula too, $x^2$.

:::{{prf:algorithm}} Long
{ALGORITHM} Return {{eq}}`eq-gain`.
:::
"""
CODE = """import fsucrl as fs

fs.plots.table([(row, row**2) for row in range(40)], ["number", "square"])
fs.widgets.explore(
    lambda p: fs.plots.diagram([[1 - p, p], [p, 1 - p]]),
    "A chain of two states.",
    p=fs.widgets.linear("p", 0.1, 0.9, 5),
)
fs.widgets.quiz({"question": "Is $1 < 2$?", "right": ("Yes", "It is."), "wrong": [("No", "Why?")]})
"""


@pytest.fixture(scope="module")
def chromium():
    if not browser.find_chromium():
        pytest.skip("Chromium not found: put it on PATH or set CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=browser.find_chromium(), args=browser.FLAGS
        )


@pytest.fixture(scope="module")
def built_book():
    if not EXECUTED.exists():
        pytest.skip("the book is not built: run `make book`")
    return read_book(EXECUTED)


@pytest.fixture(scope="module")
def small_deck(tmp_path_factory):
    """A deck that the command has made, with an algorithm and a table too long for one slide."""
    book = tmp_path_factory.mktemp("book")
    out = tmp_path_factory.mktemp("slides")
    notebook = new_notebook(cells=[new_markdown_cell(TEXT), new_code_cell(CODE)])
    nbformat.write(notebook, book / "01_small.ipynb")
    assert main(["slides", str(book), "--out", str(out)]) == 0
    return out / "01_small.html"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("decks")
    copy_libraries(out)
    return out


@pytest.fixture(scope="module")
def tab(chromium):
    """One tab for all the decks, so that the scripts are compiled once."""
    with chromium.new_context(offline=True, has_touch=True) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


@contextlib.contextmanager
def show(page, path):
    """Yield a deck that has started, and insist on no error and no request outside its folder."""
    problems = []

    def note_request(request):
        if not request.url.startswith((path.parent.as_uri(), "data:")):
            problems.append(f"outside request: {request.url}")

    listeners = {
        "request": note_request,
        "pageerror": lambda error: problems.append(f"script error: {error.message}"),
        "console": lambda message: message.type == "error" and problems.append(message.text),
    }
    with contextlib.ExitStack() as stack:
        for event, listener in listeners.items():
            page.on(event, listener)
            stack.callback(page.remove_listener, event, listener)
        page.goto(path.as_uri())
        page.wait_for_selector(".reveal.ready")
        yield page
    assert problems == []


def slide_problems(page):
    page.emulate_media(media="print")  # which lays out every slide
    problems = page.evaluate(OVERFLOWS, SMALLEST_TEXT)
    page.emulate_media(media="null")
    untypeset = page.locator(".sheet .math:not(:has(svg))").all_text_contents()
    # An undefined macro is no error to MathJax, which draws its name in red.
    bad = page.locator('.sheet :is(merror, mtext[mathcolor="red"])').all_text_contents()
    text = " ".join(page.locator(".sheet :is(p, h2, li, td):not(:has(code))").all_text_contents())
    return problems + untypeset + bad + re.findall(r".{0,20}(?:\$|\*\*|`|:::).{0,20}", text)


def go_to(page, selector):
    """Show the first slide that holds such an element, and return its index."""
    index = page.evaluate("s => Reveal.getSlides().findIndex(e => e.querySelector(s))", selector)
    page.evaluate("index => Reveal.slide(index)", index)
    return index


def current(page):
    return page.evaluate("Reveal.getIndices().h")


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_slide_fits_and_works(tab, built_book, folder, name):
    path = folder / f"{name}.html"
    path.write_text(deck_page(name, built_book.notebooks[name], built_book), encoding="utf-8")
    with show(tab, path) as page:
        assert slide_problems(page) == []
        go_to(page, ".fs-explorer")
        picture = page.locator(".present .fs-explorer img")
        slider = page.locator(".present .fs-explorer input").first
        slider.press("Home")
        first = picture.get_attribute("src")
        slider.press("End")
        assert picture.get_attribute("src") != first


def test_an_overflow_would_be_noticed(tab, small_deck):
    with show(tab, small_deck) as page:
        assert slide_problems(page) == []
        page.locator(".statement .room").first.evaluate("room => room.style.fontSize = '60px'")
        assert slide_problems(page) == ["slide 4 (Algorithm 1.1 (Long)) overflows"]


def test_what_is_divided_loses_nothing(tab, small_deck):
    with show(tab, small_deck) as page:
        assert page.locator(".statement").count() > 1
        steps = page.locator(".statement li").evaluate_all(
            "all => all.map(li => [li.parentNode.start + [...li.parentNode.children].indexOf(li),"
            " li.textContent.split(' ')[1]])"
        )
        assert steps == [[number, str(number)] for number in range(1, len(STEPS) + 1)]
        recalled = page.locator(".statement").evaluate_all(
            "all => all.map(sheet => !sheet.querySelector('.recalled .equation').hidden)"
        )
        assert recalled[-1] and not any(recalled[:-1])  # only the last step cites it
        assert page.locator(".table thead").count() == page.locator(".table").count() > 1
        rows = page.locator(".table td:first-child").all_text_contents()
        assert rows == [str(row) for row in range(40)]


def test_keys_are_shared_with_sliders_and_answers(tab, small_deck):
    with show(tab, small_deck) as page:
        page.keyboard.press("ArrowRight")
        assert current(page) == 1
        index = go_to(page, ".fs-explorer")
        page.keyboard.press("Tab")
        slider = page.locator(".fs-explorer input")
        for key in "Home", "ArrowRight", "ArrowRight":
            page.keyboard.press(key)
        assert (slider.input_value(), current(page)) == ("2", index)
        for key in "Escape", "ArrowLeft":
            page.keyboard.press(key)
        assert (slider.input_value(), current(page)) == ("2", index - 1)
        page.keyboard.press("Space")
        slider.press("PageDown")
        assert (slider.input_value(), current(page)) == ("2", index + 1)
        for answer in page.locator("summary").all():
            answer.click()
            assert page.locator("details[open]").count() == 1


def test_a_swipe_turns_the_slide_unless_it_is_on_a_slider(tab, small_deck):
    with show(tab, small_deck) as page:
        session = page.context.new_cdp_session(page)

        def swipe_left(selector):
            box = page.locator(selector).bounding_box()
            y = box["y"] + box["height"] / 2
            for kind, share in ("touchStart", 0.9), ("touchMove", 0.5), ("touchMove", 0.01):
                point = {"x": box["x"] + share * box["width"], "y": y}
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        index = go_to(page, ".fs-explorer")
        page.locator(".fs-explorer input").fill("4")
        swipe_left(".fs-explorer input")
        page.wait_for_function("document.querySelector('.fs-explorer input').value == 0")
        assert current(page) == index
        swipe_left(".fs-explorer img")
        page.wait_for_function("index => Reveal.getIndices().h == index + 1", arg=index)


def test_printing_gives_a_page_for_each_slide(tab, small_deck):
    with show(tab, small_deck) as page:
        go_to(page, ".table")
        pdf = page.pdf(prefer_css_page_size=True)
        assert len(re.findall(rb"/Type /Page\b", pdf)) == page.locator(".sheet").count()
        assert set(re.findall(rb"/MediaBox \[0 0 (\d+) (\d+)", pdf)) == {(b"960", b"540")}


def test_the_speaker_sees_the_notes_typeset(tab, small_deck):
    with show(tab, small_deck) as page:
        go_to(page, ".text")
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        notes = opened.value.locator(".speaker-controls-notes")
        notes.locator("svg").first.wait_for()
        assert "The notes have a formula too" in notes.inner_text()
        opened.value.close()
