"""The notebooks that the site offers."""

import html
import re
from pathlib import Path

import browser
import nbformat
import pytest
from nbclient import NotebookClient

from fsucrl.classroom.handout import as_bytes
from fsucrl.classroom.standalone import standalone_copies

ROOT = Path(__file__).parents[2]
BOOK = ROOT / "book"
SITE = ROOT / "_build" / "html"
every_notebook = pytest.mark.parametrize("name", sorted(p.stem for p in BOOK.glob("*.ipynb")))


@pytest.fixture(scope="module")
def copies():
    notebooks = standalone_copies(BOOK, solutions=True, archive="https://example.org/main.zip")
    return {name: nbformat.reads(as_bytes(notebook), 4) for name, notebook in notebooks.items()}


@pytest.fixture(scope="module")
def site():
    if not (SITE / "index.html").exists():
        pytest.skip("the book is not built: run `make book`")
    return SITE


def sources(notebook, kind):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == kind)


@every_notebook
def test_no_solution_can_run_and_no_directive_is_left(copies, name):
    nbformat.validate(copies[name])
    assert not re.search(r"\w_solution\b|^# Solution", sources(copies[name], "code"), re.M)
    assert not re.findall(r"^[> ]*:::.*|\{[\w:]+\}`", sources(copies[name], "markdown"), re.M)


def test_a_notebook_alone_in_a_folder_finds_its_data(copies, tmp_path):
    """Chapter 19 runs a script of data/, which reads another file there."""
    notebook = copies["19_finding_options"]
    last = next(i for i, cell in enumerate(notebook.cells) if "runpy.run_path" in cell.source)
    opening = nbformat.v4.new_notebook(cells=notebook.cells[: last + 1])
    NotebookClient(opening, timeout=600).execute(cwd=str(tmp_path))
    for name in "discovery_runs.py", "discovery.json":
        assert (tmp_path / "data" / name).read_bytes() == (BOOK / "data" / name).read_bytes()


@pytest.mark.site
@every_notebook
def test_each_result_and_equation_has_the_number_of_its_page(site, copies, name):
    page = html.unescape((site / "book" / f"{name}.html").read_text(encoding="utf-8"))
    prose = sources(copies[name], "markdown")
    equations = re.findall(r'class="eqno">\((.*?)\)', page)
    assert re.findall(r"\\tag\{(.*?)\}", prose) == equations
    results = re.findall(r'class="admonition-title"><span class="caption-number">(.*?) *<', page)
    assert re.findall(r"^(?:> )+\*\*([A-Z]\w+ (?:\w+\.)?\d+)(?: \(|\*\*)", prose, re.M) == results


@pytest.mark.site
@pytest.mark.parametrize("from_disk", [False, True])
def test_the_button_downloads(site, from_disk):
    if not browser.find_chromium():
        pytest.skip("Chromium not found: put it on PATH or set CHROMIUM")
    with browser.browse(site) as (chromium, address):
        base = f"{site.as_uri()}/" if from_disk else address
        with browser.visit(chromium, base, "book/welcome.html") as (page, _):
            page.get_by_label("Download this page").hover()
            with page.expect_download() as started:
                page.locator(".btn-download-source-button").click()
            assert started.value.suggested_filename == "welcome.ipynb"
            content = started.value.path().read_bytes()
    assert content == (site / "notebooks" / "welcome.ipynb").read_bytes()
