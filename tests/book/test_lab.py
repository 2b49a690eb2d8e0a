"""The reader's copies and the handouts in a real JupyterLab, started as `make lab` starts it."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import browser
import nbformat
import pytest
from conventions import tags
from playwright.sync_api import expect, sync_playwright

from fsucrl.classroom.handout import write_handouts

pytestmark = pytest.mark.site

BOOK = Path(__file__).parents[2] / "book"
CHAPTER = "06_chains.ipynb"
PATIENCE = 300  # seconds
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
PANEL = "jupyterapp.shell.currentWidget"

# From the page's first moment, note any frame in which a solution is open or shown as source.
WATCH_SOLUTIONS = """
window.exposed = new Set();
(function watch() {
  for (const editor of document.querySelectorAll(".jp-MarkdownCell .cm-content"))
    if (editor.checkVisibility() && editor.textContent.includes("<b>Solution"))
      exposed.add(editor.textContent);
  for (const fold of document.querySelectorAll(".jp-MarkdownCell details[open]"))
    exposed.add(fold.textContent);
  requestAnimationFrame(watch);
})();
"""


class Lab:
    """A page of JupyterLab, with one notebook open."""

    def __init__(self, page, address, token, folder):
        self.page = page
        self.address = address
        self.token = token
        self.folder = folder
        self.cells = []

    def open(self, path):
        self.cells = nbformat.read(self.folder / path, 4).cells
        self.page.goto(f"{self.address}lab/tree/{path}?reset&token={self.token}")
        # Before the kernel is there, running a cell does nothing.
        status = f"window.jupyterapp && {PANEL}?.sessionContext?.kernelDisplayStatus"
        self.page.wait_for_function(f"({status}) === 'idle'")

    def do(self, command):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", command)

    def cell(self, words):
        """Scroll to the first cell with these words, since JupyterLab draws only those in view."""
        index = next(i for i, cell in enumerate(self.cells) if words in cell.source)
        self.page.evaluate(f"i => {PANEL}.content.scrollToItem(i, 'start')", index)
        cell = self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')
        cell.evaluate("cell => cell.scrollIntoView()")
        return cell

    def assert_all_ran(self):
        cells = self.page.evaluate(f"{PANEL}.model.toJSON()")["cells"]
        code = [cell for cell in cells if cell["cell_type"] == "code"]
        assert [x for cell in code for x in cell["outputs"] if x["output_type"] == "error"] == []
        assert all(cell["execution_count"] for cell in code)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Serve a copy of the book on loopback. Yield the address, the token and the folder."""
    if not browser.find_chromium():
        pytest.skip("Chromium not found: put it on PATH or set CHROMIUM")
    folder = tmp_path_factory.mktemp("lab")
    token, log = secrets.token_hex(16), folder / "log"
    env = {**os.environ, "JUPYTER_TOKEN": token, "FSUCRL_STATIC": "0", "FSUCRL_STRICT": "0"}
    for name in "JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME":
        env[f"{name}_DIR"] = str(folder / name)
    shutil.copytree(BOOK, folder / "book")
    script = "from fsucrl.cli import main; main()"
    command = [sys.executable, "-c", script, "lab", "book", "--", *OPTIONS]
    with log.open("w") as file:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\d*/", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield found[0], token, folder
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def lab(server):
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        path = browser.find_chromium()
        with playwright.chromium.launch(executable_path=path, args=browser.FLAGS) as chromium:
            page = chromium.new_page(viewport=browser.DESKTOP)
            page.route(lambda url: not url.startswith(server[0]), lambda route: route.abort())
            page.set_default_timeout(PATIENCE * 1000)
            page.add_init_script(WATCH_SOLUTIONS)
            yield Lab(page, *server)
    expect.set_options(timeout=None)


def type_into(box, text):
    box.fill(text)
    box.press("Enter")


def assert_sliders_work(lab):
    """Chapter 6's figure follows a typed number and a moved handle, and a bad number is refused."""
    cell = lab.cell("fs.widgets.explore(")
    image, boxes = cell.locator(".widget-html img"), cell.locator(".widget-text input")
    expect(boxes).to_have_count(2)
    expect(cell.locator("img:visible")).to_have_count(1)
    at_start = image.get_attribute("src")
    type_into(boxes.first, "0.3")
    expect(image).not_to_have_attribute("src", at_start)
    typed = image.get_attribute("src")
    for bad in "7", "a half", "0,5":
        type_into(boxes.first, bad)
        expect(cell.get_by_role("status")).to_contain_text(f"“{bad}”, so it stays 0.3: type a")
        expect(boxes.first).to_have_value("0.3")
        assert image.get_attribute("src") == typed
    cell.locator(".noUi-handle").first.press("End")
    expect(boxes.first).to_have_value("1")
    expect(image).not_to_have_attribute("src", typed)
    type_into(boxes.first, "0.5")
    expect(image).to_have_attribute("src", at_start)


def assert_still_figure(lab):
    cell = lab.cell("fs.widgets.explore(")
    expect(cell.get_by_text("For sliders, run the notebook")).to_be_visible()
    expect(cell.locator(".noUi-handle:visible")).to_have_count(0)
    expect(cell.get_by_text("Error displaying widget")).to_be_hidden()
    image = cell.locator("img:visible")
    assert image.evaluate("async img => { await img.decode(); return img.naturalWidth }")


def test_a_reader_steps_through_a_chapter_and_comes_back_to_it(lab):
    path = f"notebooks/{CHAPTER}"
    lab.open(path)
    assert any("solution" in tags(cell) for cell in lab.cells)
    for _ in lab.cells:
        lab.do("notebook:run-cell-and-select-next")  # Shift+Enter
    lab.do("notebook:delete-cell")  # the empty one that the last step made
    lab.assert_all_ran()
    assert lab.page.evaluate("[...exposed]") == []
    assert_sliders_work(lab)

    solution = lab.cell("<b>Solution</b>")
    expect(solution.locator("mjx-container").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("mjx-container").first).to_be_visible()
    assert "$" not in solution.locator("details").inner_text()
    lab.page.wait_for_function("exposed.size > 0")  # so the watch can see one

    lab.do("docmanager:save")
    lab.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    assert_still_figure(lab)
    lab.open(path)
    assert_still_figure(lab)


def test_numbers_and_mathematics_are_the_books(lab):
    """That every number is the built book's is tested in test_handouts.py."""
    lab.open(f"notebooks/{CHAPTER}")
    lemma = next(found for c in lab.cells if (found := re.search(r"\*\*(Lemma 6\.\d+)", c.source)))
    expect(lab.cell(lemma[0]).locator("strong", has_text=lemma[1])).to_be_visible()
    equation = lab.cell(r"\tag{6.2}").locator("mjx-container[display]", has_text="(6.2)")
    expect(equation).to_be_visible()

    # The bar of R̄ is the top of its formula, and is lost if anything clips that.
    bar = equation.locator("mjx-mover", has_text="¯𝑅")
    expect(bar).to_be_visible()
    clipping = """mover => {
      const top = mover.querySelector("mjx-over").getBoundingClientRect().top;
      const found = [];
      for (let e = mover; !e.matches(".jp-Cell"); e = e.parentElement)
        if (getComputedStyle(e).overflowY !== "visible" && e.getBoundingClientRect().top > top)
          found.push(e.tagName);
      return found;
    }"""
    assert bar.evaluate(clipping) == []


def test_run_all_unfolds_no_hint_in_a_handout_and_its_quiz_works(lab):
    write_handouts(BOOK, lab.folder / "handouts")
    lab.open(f"handouts/{CHAPTER}")
    lab.do("notebook:run-all-cells")
    lab.assert_all_ran()
    for cell in lab.cells:
        if "<b>Hint</b>" in cell.source:
            expect(lab.cell(cell.source).locator("details:not([open])").first).to_be_visible()
    assert lab.page.evaluate("[...exposed]") == []

    quiz = lab.cell("fs.widgets.quiz(")
    question = quiz.locator(".fs-question").first
    expect(question).to_be_visible()
    assert not re.search(r'Right\.|Wrong\.|"right"', quiz.inner_text())
    question.locator("details", has_text="Right.").locator("summary").click()
    expect(question.get_by_text("Right.", exact=True)).to_be_visible()
    assert "Wrong." not in question.inner_text()
