"""Chapters in a real JupyterLab, on loopback."""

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

pytestmark = pytest.mark.site

BOOK = Path(__file__).parents[2] / "book"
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


@pytest.fixture
def lab(tmp_path):
    """Serve a copy of the book, since JupyterLab saves by itself. Yield a page and an opener."""
    if not browser.find_chromium():
        pytest.skip("Chromium not found: put it on PATH or set CHROMIUM")
    token, log = secrets.token_hex(16), tmp_path / "log"
    env = {**os.environ, "JUPYTER_TOKEN": token, "FSUCRL_STATIC": "0"}
    for name in "JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME":
        env[f"{name}_DIR"] = str(tmp_path / name)
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    copy = shutil.copytree(BOOK, tmp_path / "book")
    with log.open("w") as file:
        server = subprocess.Popen(command, cwd=copy, env=env, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\d*/", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        with sync_playwright() as playwright:
            path = browser.find_chromium()
            with playwright.chromium.launch(executable_path=path, args=browser.FLAGS) as chromium:
                page = chromium.new_page(viewport=browser.DESKTOP)
                page.route(lambda url: not url.startswith(found[0]), lambda route: route.abort())
                page.set_default_timeout(PATIENCE * 1000)
                yield page, lambda name: page.goto(f"{found[0]}lab/tree/{name}?token={token}")
    finally:
        server.terminate()
        server.wait()


def show_cell(page, index):
    """Scroll to a cell, since JupyterLab draws only those in view."""
    page.evaluate("i => jupyterapp.shell.currentWidget.content.scrollToItem(i, 'start')", index)
    return page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')


def assert_solutions_are_folded(page, cells):
    solutions = [i for i, cell in enumerate(cells) if "solution" in tags(cell)]
    assert {cells[i].cell_type for i in solutions} == {"code", "markdown"}
    for index in solutions:
        cell = show_cell(page, index)
        if cells[index].cell_type == "code":
            cell.locator(".jp-InputPlaceholder").wait_for()
            expect(cell.locator(".cm-content")).to_be_hidden()
        else:
            cell.locator("details:not([open]) > summary").first.wait_for()
            expect(cell.locator("details[open]")).to_have_count(0)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("03_ucrl.ipynb", ["alpha_p", "alpha_r"]), ("06_chains.ipynb", ["p0", "p1"])],
)
def test_solutions_start_folded_and_sliders_redraw(lab, name, parameters):
    page, open_notebook = lab
    cells = nbformat.read(BOOK / name, 4).cells
    open_notebook(name)
    page.get_by_text("| Idle").wait_for()  # before that, Run All does nothing
    assert_solutions_are_folded(page, cells)
    page.evaluate("() => jupyterapp.commands.execute('notebook:run-all-cells')")
    saved = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")
    code = [cell for cell in saved["cells"] if cell["cell_type"] == "code"]
    assert [x for cell in code for x in cell["outputs"] if x["output_type"] == "error"] == []
    assert all(cell["execution_count"] for cell in code)

    pattern = r"explore\(" + "".join(rf".*\b{parameter}=" for parameter in parameters)
    index = next(i for i, cell in enumerate(cells) if re.search(pattern, cell.source, re.S))
    cell = show_cell(page, index)
    image, handles = cell.locator(".widget-html img"), cell.locator(".noUi-handle")
    image.wait_for()
    expect(handles).to_have_count(len(parameters))
    for handle in handles.all():
        before = image.get_attribute("src")
        at_start = float(handle.get_attribute("aria-valuenow")) == 0
        handle.press("End" if at_start else "Home")
        expect(image).not_to_have_attribute("src", before, timeout=PATIENCE * 1000)
        assert image.evaluate("async img => { await img.decode(); return img.naturalWidth }")
