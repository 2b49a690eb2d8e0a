"""The built book, as a reader's browser sees it."""

import io
import re
from pathlib import Path

import browser
import layout
import numpy as np
import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from PIL import Image

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
CHAPTERS = [entry for part in TOC["parts"] for entry in part["chapters"]]
SECTIONS = [entry for chapter in CHAPTERS for entry in chapter.get("sections", [])]
FILES = [TOC["root"], *(entry["file"] for entry in CHAPTERS + SECTIONS)]
PAGES = [f"{file}.html" for file in FILES]
ONE_OF_EACH_KIND = [
    "book/welcome.html",
    "book/06_chains.html",
    "book/set4_norm.html",
    "book/notation.html",
    "book/reference.html",
    "book/source.html",
    "book/bibliography.html",
    "search.html?q=span+Azuma",
]
RULES_OF_THEME_AND_WIDTH = [
    "color-contrast",
    "link-in-text-block",
    "scrollable-region-focusable",
    "button-name",
]
# Axe is slow, so keep only the first few of the things that a page has by the hundred.
THIN_OUT = """() => {
  for (const kind of ["span.math", "div.math", "pre", "dl.py", ".fs-question", "section > p"]) {
    [...document.querySelectorAll(`article ${kind}`)].slice(6).forEach((e) => e.remove());
  }
}"""
UNFOLD_ONE_OF_EACH = """() => {
  for (const fold of [".hint button", ".solution button.toggle-button", "details.hide > summary",
                      ".fs-quiz summary"]) {
    document.querySelector(fold)?.click();
  }
}"""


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
        problems = [*browser.page_problems(page), *layout.paper_problems(page)]
        assert problems + list(layout.phone_problems(page)) + errors == []


@pytest.mark.parametrize("path", ONE_OF_EACH_KIND)
def test_page_is_accessible(chromium, path):
    with browser.visit(*chromium, path) as (page, _):
        if path.startswith("search"):
            page.locator("#search-results .context").first.wait_for()
        page.evaluate(UNFOLD_ONE_OF_EACH)
        page.evaluate(THIN_OUT)
        assert serious_findings(page) == []
        browser.set_theme(page, "dark")
        layout.resize(page, browser.PHONE)
        assert serious_findings(page, RULES_OF_THEME_AND_WIDTH) == []


def serious_findings(page, rules=None):
    options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
    findings = Axe().run(page, options=options).response["violations"]
    return [
        f"{finding['id']}: {node['html'][:100]}: {node['failureSummary']}"
        for finding in findings
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]


def test_a_wide_figure_scrolls_on_a_phone_or_is_shown_whole(chromium):
    with browser.visit(*chromium, "book/welcome.html") as (page, _):
        layout.resize(page, browser.PHONE)
        figure = page.locator(".fs-frame.fs-more-right img").first.element_handle()
        assert figure.bounding_box()["width"] > browser.PHONE["width"]
        page.get_by_role("button", name="Show the whole figure").first.click()
        assert figure.bounding_box()["width"] < browser.PHONE["width"]


def test_a_figure_has_the_colour_of_a_dark_page(chromium):
    with browser.visit(*chromium, "book/welcome.html") as (page, _):
        browser.set_theme(page, "dark")
        picture = Image.open(io.BytesIO(page.locator("img.fs-figure").first.screenshot()))
        assert np.median(picture.convert("L")) < 30


def test_paper_shows_only_what_the_reader_unfolded(chromium):
    with browser.visit(*chromium, "book/06_chains.html") as (page, _):
        page.evaluate(UNFOLD_ONE_OF_EACH)
        slider = page.locator(".fs-explorer input").first
        slider.press("End")
        value = slider.get_attribute("aria-valuetext")
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        for secret in ".hint", ".solution", ".fs-quiz details > p":
            assert page.locator(secret).count() > 1
            assert page.locator(f"{secret}:visible").count() == 1
        assert value in page.locator(".fs-explorer").first.inner_text()
        assert page.locator(".fs-explorer img").first.is_visible()


def test_search_finds_a_page(chromium):
    with browser.visit(*chromium, "search.html?q=sub-exponential") as (page, errors):
        page.locator('#search-results a[href*="notation.html"]').first.wait_for()
        assert errors == []


@pytest.mark.parametrize("words", ["solution+courier", "span+Azuma"])
def test_search_quotes_only_the_open_text(chromium, words):
    with browser.visit(*chromium, f"search.html?q={words}") as (page, errors):
        page.get_by_text("Search finished").wait_for()
        page.wait_for_load_state("networkidle")
        page.wait_for_function("!document.querySelector('.math:not(:has(mjx-container))')")
        assert page.locator("#search-results .context").count() > 3
        text = page.locator("#search-results").inner_text()
        unwanted = r"\\[a-z(\[]+|Solution to|Show the code|Click to show|Wrong\.|Skip to"
        assert re.findall(unwanted, text) + errors == []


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
