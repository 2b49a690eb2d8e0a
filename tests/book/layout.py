"""List what is wrong with an open page at the width of a phone, and on paper."""

import browser

PAPER = {"width": 680, "height": 1000}  # A4, less margins of 15 mm
SMALLEST_FIGURE = 0.58  # as a share of its full size

# Each box whose content is wider than it is. A scrollbar's arrows alone would be a fault.
OVERFLOWS = """() => [...document.querySelectorAll(
    "article :is(div, pre, table, p, dt, span.math, mjx-container)")]
  .filter((e) => e.checkVisibility() && e.clientWidth && e.scrollWidth > e.clientWidth + 1)
  .filter((e) => getComputedStyle(e).overflowX !== "visible")
  .map((e) => ({
    isMaths: e.closest(".math") !== null,
    hasCue: getComputedStyle(e, "::after").content.includes("Scroll"),
    text: `${e.scrollWidth - e.clientWidth} pixels of ${e.textContent.trim().slice(0, 60)}`,
  }))"""

SHRUNKEN_FIGURES = """(least) => [...document.querySelectorAll("article img.fs-figure")]
  .filter((img) => img.width && img.width < least * img.getAttribute("width"))
  .map((img) => img.alt)"""

BEYOND_THE_PAPER = """() => [...document.querySelectorAll(
    "article :is(p, pre span, table, img, mjx-math)")]
  .filter((e) => e.checkVisibility())
  .filter((e) => e.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
  .map((e) => e.parentElement.textContent.trim().slice(0, 60))"""

NOT_BLACK_ON_WHITE = """() => [...document.querySelectorAll(
    "html, body, article :is(div, p, a, h1, h2, td, th, pre, pre span, img, summary, output)")]
  .filter((e) => {
    const { color, backgroundColor, filter } = getComputedStyle(e);
    return color !== "rgb(0, 0, 0)" || backgroundColor !== "rgba(0, 0, 0, 0)" || filter !== "none";
  })
  .map((e) => e.outerHTML.slice(0, 60))"""

SECRETS = ".hint, .solution, .tag_solution pre, .fs-quiz details > p"


def resize(page, size):
    """Change the window's size, and wait for the page's scripts to notice."""
    page.set_viewport_size(size)
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def phone_problems(page):
    """Unfold the hints and solutions, and look for anything that does not fit."""
    page.emulate_media(media="screen")
    page.locator(".toggle-hidden").evaluate_all(
        "all => all.forEach((box) => box.classList.remove('toggle-hidden'))"
    )
    resize(page, browser.PHONE)
    excess = page.evaluate("document.documentElement.scrollWidth - document.body.clientWidth")
    if excess > 1:
        yield f"{excess} pixels too wide for a phone"
    for box in page.evaluate(OVERFLOWS):
        if box["isMaths"]:
            yield f"a phone hides {box['text']}; break the formula"
        elif not box["hasCue"]:
            yield f"a phone hides {box['text']}, and does not say so"
    for alt in page.evaluate(SHRUNKEN_FIGURES, SMALLEST_FIGURE):
        yield f"too small to read on a phone: {alt}"


def paper_problems(page):
    """Print from the dark theme, with nothing unfolded."""
    browser.set_theme(page, "dark")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    resize(page, PAPER)
    for text in page.locator(SECRETS).filter(visible=True).all_text_contents():
        yield f"printed although folded: {text[:60]}"
    for text in page.evaluate(BEYOND_THE_PAPER) + [box["text"] for box in page.evaluate(OVERFLOWS)]:
        yield f"clipped on paper: {text}"
    for start in page.evaluate(NOT_BLACK_ON_WHITE):
        yield f"not black on white: {start}"
