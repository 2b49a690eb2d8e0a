"""What a lecturer may show of a notebook that has run, as one sequence of blocks."""

import base64
import re
from collections.abc import Iterator
from html import escape, unescape

from ..book import Json, tags
from .markup import Block, split_blocks

_UNSHOWN_TAGS = {"answer", "check", "exercise", "guard", "hidden", "remove-cell", "remove-output"}
_QUESTION = re.compile(r'<div class="fs-question".*?</div>', re.S)


def content(notebook: Json) -> Iterator[Block]:
    """Yield the blocks of the text, and the outputs between them.

    An output's kind is "figure", "widget", "result" (a table) or "question", and its source is
    HTML. The heading of a figure or a widget is its alt text.
    """
    for cell in notebook["cells"]:
        if _UNSHOWN_TAGS.intersection(tags(cell)):
            continue
        is_skipped = cell.get("metadata", {}).get("slideshow", {}).get("slide_type") == "skip"
        if cell["cell_type"] == "markdown":
            yield from _text(cell["source"], is_skipped)
        elif not is_skipped:
            for output in cell.get("outputs", []):
                yield from _output(output.get("data", {}))


def _text(source: str, is_skipped: bool) -> list[Block]:
    blocks = split_blocks(source)
    if is_skipped:  # the slides after it still lie under its headings
        return [Block("unshown heading", b.source) for b in blocks if b.kind == "heading"]
    if source.lstrip().startswith("**Part ("):
        return [Block("part", source)]
    return blocks


def _output(data: Json) -> list[Block]:
    html = "".join(data.get("text/html", "")) or _image_tag(data)
    if 'class="fs-quiz"' in html:
        return [Block("question", question) for question in _QUESTION.findall(html)]
    if found := re.search(r'<img\b(?:[^>]*? alt="([^"]*)")?', html):
        kind = "widget" if 'class="fs-explorer"' in html else "figure"
        return [Block(kind, html, heading=unescape(found[1] or ""))]
    if "<table" in html:
        return [Block("result", html)]
    return []


def _image_tag(data: Json) -> str:
    """Return HTML for a figure that Matplotlib displayed by itself, or nothing."""
    for kind in ("image/png", "image/jpeg", "image/svg+xml"):
        if image := "".join(data.get(kind, "")):
            if kind == "image/svg+xml":  # the others are stored in base 64
                image = base64.b64encode(image.encode()).decode()
            return f'<img alt="" src="data:{kind};base64,{escape(image.strip())}">'
    return ""
