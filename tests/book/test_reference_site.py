"""The built reference: its released addresses, its tables, its source, and the links to it."""

from pathlib import Path

import browser
import pytest
from bs4 import BeautifulSoup
from test_site import chromium, site  # noqa: F401

pytestmark = pytest.mark.site

HERE = Path(__file__).parent
# Every anchor that reference.html has had in a release. The file must only ever grow.
RELEASED = (HERE / "released_anchors.txt").read_text(encoding="utf-8").split()
SUBJECTS = sorted(path.stem for path in HERE.parents[1].glob("book/reference/*.md"))
CHAPTERS = sorted(path.stem for path in HERE.parents[1].glob("book/[0-9]*.ipynb"))
AT_THE_TARGET = """(id) => {
  const target = document.querySelector(":target");
  const top = target?.getBoundingClientRect().top;
  return target?.id === id && !target.dataset.page && top >= 0 && top < innerHeight;
}"""


@pytest.fixture
def book(site):  # noqa: F811
    return site / "book"


def article(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def test_every_released_anchor_leads_to_its_target(chromium, book):  # noqa: F811
    """Loading a page for each would be slow, so ask the browser where it would go."""
    with browser.visit(*chromium, "book/reference.html") as (page, _):
        addresses = page.evaluate("anchors => anchors.map(pageOf)", RELEASED)
    assert set(RELEASED) <= browser.anchors(book / "reference.html").ids
    for anchor, address in zip(RELEASED, addresses, strict=True):
        assert address or not anchor.startswith("fsucrl.")
        assert anchor in browser.anchors(book / (address or "reference.html")).ids


@pytest.mark.parametrize(
    ("anchor", "path"),
    [
        ("fsucrl.Comparison.save", "reference/running.html"),
        ("exact-analysis", "reference/analysis.html"),
        ("result-files", "reference.html"),
    ],
)
def test_a_released_address_lands_on_its_target(chromium, anchor, path):  # noqa: F811
    with browser.visit(*chromium, "book/bibliography.html") as (page, errors):
        page.evaluate("address => { location.href = address }", f"reference.html#{anchor}")
        page.wait_for_url(f"**/book/{path}#{anchor}")
        page.wait_for_function(AT_THE_TARGET, arg=anchor)
        page.go_back()
        assert page.url.endswith("bibliography.html")
        assert errors == []


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_subject_lists_its_names_and_links_to_their_source(book, subject):
    page = article(book / "reference" / f"{subject}.html")
    entries = [f"#{entry['id']}" for entry in page.select("section > dl.py > dt")]
    rows = [row.select("td") for row in page.select(".fs-names tbody tr")]
    assert entries and [name.a["href"] for name, _ in rows] == entries
    assert [summary.text for _, summary in rows if not 10 < len(summary.text) < 130] == []
    callables = page.select("dl.py:is(.function, .class, .method) > dt")
    assert [entry["id"] for entry in callables if not entry.select(".viewcode-link")] == []


def test_the_source_links_back(book):
    pages = list(book.parent.glob("_modules/**/*.html"))
    assert pages and [problem for path in pages for problem in browser.file_problems(path)] == []


def test_a_page_of_source_works(chromium):  # noqa: F811
    with browser.visit(*chromium, "_modules/fsucrl/domains/gymnasium_tables.html") as (
        page,
        errors,
    ):
        assert list(browser.page_problems(page)) + errors == []


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_links_each_name_in_its_code(book, chapter):
    names = article(book / f"{chapter}.html").select("pre span:is(.n, .nd)")
    ours = [name for name in names if name.text in ("fs", "@fs") and name.next_sibling.text == "."]
    assert ours and [name.parent.text for name in ours if name.parent.name != "a"] == []
