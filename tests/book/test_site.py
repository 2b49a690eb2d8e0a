"""The built book, as a reader's browser sees it."""

from pathlib import Path

import browser
import pytest
import yaml

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
CHAPTERS = [entry for part in TOC["parts"] for entry in part["chapters"]]
SECTIONS = [entry for chapter in CHAPTERS for entry in chapter.get("sections", [])]
FILES = [TOC["root"], *(entry["file"] for entry in CHAPTERS + SECTIONS)]
PAGES = [f"{file}.html" for file in FILES]


@pytest.fixture(scope="module")
def site():
    if not (SITE / "index.html").exists():
        pytest.skip("the book is not built: run `make book`")
    return SITE


@pytest.fixture(scope="module")
def chromium(site):
    if not browser.find_chromium():
        pytest.skip("Chromium not found: put it on PATH or set CHROMIUM")
    with browser.browse(site) as session:
        yield session


@pytest.mark.parametrize("path", PAGES)
def test_size_and_links(site, path):
    assert list(browser.file_problems(site / path)) == []


@pytest.mark.parametrize("path", PAGES)
def test_page_works(chromium, path):
    with browser.visit(*chromium, path) as (page, errors):
        assert list(browser.page_problems(page)) + errors == []


def test_search_finds_a_page(chromium):
    with browser.visit(*chromium, "search.html?q=sub-exponential") as (page, errors):
        page.locator('#search-results a[href*="notation.html"]').first.wait_for()
        assert errors == []


def test_contents_open_on_a_phone(chromium):
    with browser.visit(*chromium, "book/notation.html") as (page, _):
        page.set_viewport_size(browser.PHONE)
        page.locator(".primary-toggle:visible").first.click()
        page.locator('.bd-sidebar-primary a[href="bibliography.html"]').click()
        page.wait_for_url("**/bibliography.html")
        assert "Bibliography" in page.locator("article h1").first.inner_text()


def test_theme_switches_by_keyboard(chromium):
    with browser.visit(*chromium, "book/notation.html") as (page, _):
        themes = set()
        for _ in range(3):
            page.locator(".theme-switch-button:visible").first.press("Enter")
            themes.add(page.locator("html").get_attribute("data-theme"))
        assert themes == {"light", "dark"}
