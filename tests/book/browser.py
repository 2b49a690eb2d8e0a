"""Open built pages in headless Chromium and list what is wrong with them."""

import contextlib
import functools
import http.server
import math
import os
import re
import shutil
import threading
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

LARGEST_PAGE = 3_000_000
FEWEST_STOPS, MOST_FRAMES = 5, 56
DESKTOP, PHONE = {"width": 1280, "height": 1000}, {"width": 390, "height": 740}
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]

# Text whose colour is nearly that of the first opaque background behind it.
FAINT_TEXT = """() => {
  const rgba = (css) => css.match(/[\\d.]+/g).map(Number);
  const light = ([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b;
  const behind = (e) => {
    const colour = rgba(getComputedStyle(e).backgroundColor);
    return (colour[3] ?? 1) > 0.5 || !e.parentElement ? colour : behind(e.parentElement);
  };
  return [...document.querySelectorAll("article :is(p, td, th, label, output, pre, .fs-check)")]
    .filter((e) => Math.abs(light(rgba(getComputedStyle(e).color)) - light(behind(e))) < 70)
    .map((e) => e.textContent.slice(0, 40));
}"""

# Titles of folded boxes whose text runs under the button that unfolds them.
COVERED_TITLES = """() => [...document.querySelectorAll(".admonition-title > button")]
  .filter((button) => {
    const text = document.createRange();
    text.setStart(button.parentElement, 0);
    text.setEndBefore(button);
    return text.getBoundingClientRect().right > button.getBoundingClientRect().left + 1;
  })
  .map((button) => button.parentElement.textContent.trim())"""

# The code under a folded bar that lies just below another.
STACKED_BARS = """() => [...document.querySelectorAll("details.hide")]
  .filter((bar, i, bars) => {
    if (i === 0) return false;
    const gap = bar.getBoundingClientRect().top - bars[i - 1].getBoundingClientRect().bottom;
    return gap >= 0 && gap < 30 && bar.innerText === bars[i - 1].innerText;
  })
  .map((bar) => bar.querySelector("pre").textContent.slice(0, 60))"""

NEEDS_A_KERNEL = re.compile(r"\b(re)?run (this|the next|that) cell\b|○ Not attempted", re.I)


def find_chromium():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextlib.contextmanager
def browse(root):
    """Serve a folder on loopback, and yield a browser and the folder's address."""
    from playwright.sync_api import sync_playwright

    handler = functools.partial(QuietHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=find_chromium(),
                    args=FLAGS,
                    ignore_default_args=["--hide-scrollbars"],
                )
                yield browser, f"http://127.0.0.1:{server.server_port}/"
                browser.close()
        finally:
            server.shutdown()


@contextlib.contextmanager
def visit(browser, base, path):
    """Yield a loaded page, and a list that collects its errors and outside requests."""
    problems = []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        context.route(lambda url: not url.startswith(base), refuse)
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: problems.append(f"script error: {error.message}"))
        page.on("console", lambda m: m.type == "error" and problems.append(f"console: {m.text}"))
        page.on("response", lambda r: r.status >= 400 and problems.append(f"{r.status}: {r.url}"))
        page.goto(base + path)
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        yield page, problems


def set_theme(page, theme):
    page.evaluate(
        "t => Object.assign(document.documentElement.dataset, {theme: t, mode: t})", theme
    )


def page_problems(page):
    """Check maths, figures, sliders, solutions, folds and the dark theme."""
    for text in page.locator("article .math:not(:has(mjx-container))").all_text_contents():
        yield f"maths not typeset: {text}"
    # An undefined macro is no error to MathJax, which draws its name in red.
    for text in page.locator('mjx-merror, mtext[mathcolor="red"]').all_text_contents():
        yield f"bad maths: {text}"
    for alt in page.locator("article img").evaluate_all("all => all.map(img => img.alt)"):
        if " " not in alt.strip():  # Sphinx falls back on the file's name
            yield f"a figure has no alt text ({alt!r}); display it with fs.plots.show"
    if page.locator(".tag_solution details[open], .solution:not(.toggle-hidden)").count():
        yield "a solution starts unfolded"
    for text in page.evaluate(COVERED_TITLES):
        yield f"a title runs under its button: {text}"
    for text in page.evaluate(STACKED_BARS):
        yield f"two bars of folded code are stacked, above: {text}"
    for text in page.locator("article :is(p, .fs-check)").filter(has_text=NEEDS_A_KERNEL).all():
        yield f"nothing runs on a page, but it says: {text.text_content()}"
    for explorer in page.locator(".fs-explorer:visible").all():
        yield from slider_problems(explorer)
    set_theme(page, "dark")
    for text in page.evaluate(FAINT_TEXT):
        yield f"illegible in the dark theme: {text}"
    set_theme(page, "light")


def slider_problems(explorer):
    """Move each slider through its stops by keyboard, then put it back."""
    sliders, image = explorer.locator("input").all(), explorer.locator("img")
    stops = [int(slider.get_attribute("max")) + 1 for slider in sliders]
    if min(stops) < FEWEST_STOPS or math.prod(stops) > MOST_FRAMES:
        yield f"sliders have {stops} stops; give {FEWEST_STOPS}+ each, {MOST_FRAMES} frames at most"
    for slider, count in zip(sliders, stops, strict=True):
        start, frames = slider.input_value(), set()
        for key in ["Home"] + ["ArrowRight"] * (count - 1):
            slider.press(key)
            frames.add(image.evaluate("async img => { await img.decode(); return img.src }"))
        if len(frames) < 2:
            yield f"slider {slider.get_attribute('name')} does not change its figure"
        slider.fill(start)
        slider.blur()


class Anchors(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = set(), set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.ids.add(attrs.get("id"))
        if tag == "a" and attrs.get("href"):
            self.links.add(attrs["href"])


anchors = functools.cache(Anchors)


def file_problems(path):
    """Check a page's size and its internal links, which needs no browser."""
    if path.stat().st_size > LARGEST_PAGE:
        yield f"the page has {path.stat().st_size:,} bytes; the limit is {LARGEST_PAGE:,}"
    for link in sorted(anchors(path).links):
        url = urlsplit(link)
        if url.scheme or url.netloc:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        if not target.exists() or (
            url.fragment and unquote(url.fragment) not in anchors(target).ids
        ):
            yield f"broken link: {link}"
