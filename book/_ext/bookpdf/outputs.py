"""The package's HTML outputs as nodes: figures, widgets, tables and quizzes."""

import base64
import hashlib
import io
import re
from typing import NamedTuple

from bs4 import BeautifulSoup, NavigableString
from docutils import nodes
from PIL import Image, ImageChops
from sphinx.errors import ExtensionError

from fsucrl.plots.display import CSS_PIXELS_PER_INCH

from .markup import block, command

APOSTROPHE = re.compile(r"(?<=\w\w)'(?=s\b)")
PRINTED_SCALE = 0.76  # makes a figure's lettering a little smaller than the text's


class Choice(NamedTuple):
    text: list
    reason: list
    is_right: bool


class Question(NamedTuple):
    text: list
    choices: list[Choice]


class quiz(nodes.Element):
    """Holds ``questions`` until they are parted from their answers."""


def from_html(html, folder):
    return convert_all(BeautifulSoup(html, "html.parser"), folder)


def convert_all(parent, folder):
    return [node for tag in parent.children for node in convert(tag, folder)]


def convert(tag, folder):
    if isinstance(tag, NavigableString):
        return [nodes.paragraph("", str(tag))] if tag.strip() else []
    classes = tag.get("class", [])
    if "fs-check" in classes or tag.name in ("style", "script"):
        return []
    if "fs-explorer" in classes:
        return [figure(tag.img, folder, settings(tag))]
    if "fs-quiz" in classes:
        return [quiz(questions=[question(each) for each in tag.select(".fs-question")])]
    match tag.name:
        case "img":
            return [figure(tag, folder)]
        case "table":
            return [table(tag)]
        case "p":
            return [nodes.paragraph("", "", *inline(tag))]
        case "div":
            return convert_all(tag, folder)
    raise ExtensionError(f"the PDF has no form for the output {str(tag)[:80]!r}")


def inline(parent):
    """Return the text in a tag, with its formulas and code."""
    result = []
    for tag in parent.children:
        if isinstance(tag, NavigableString):
            result.append(nodes.Text(APOSTROPHE.sub("’", str(tag))))
        elif "math" in tag.get("class", []):
            result.append(nodes.math("", tag.get_text()[2:-2]))  # less \( and \)
        elif tag.name == "code":
            result.append(nodes.literal("", tag.get_text()))
        else:
            result += inline(tag)
    return result


def figure(tag, folder, caption=()):
    """Write an embedded image as a PNG file, which LaTeX can read, and show that."""
    data = base64.b64decode(tag["src"].partition("base64,")[2])
    name = f"figure-{hashlib.sha256(data).hexdigest()[:16]}.png"
    image = Image.open(io.BytesIO(data)).convert("RGBA")
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    # A widget's frame has few colours, and its white is a shade off.
    paper = paper.point(lambda level: 255 if level > 252 else level)
    _, top, _, bottom = ImageChops.invert(paper).getbbox() or (0, 0, *paper.size)
    paper.crop((0, top, paper.width, bottom)).save(folder / name)
    inches = int(tag.get("width", image.width)) / CSS_PIXELS_PER_INCH * PRINTED_SCALE
    return block("bookfigure", name, f"{inches:.2f}in", caption)


def settings(widget):
    """Say where a widget's sliders stand in its first frame."""
    sliders = [
        f"{label.span.get_text()} = {label.output.get_text()}"
        for label in widget.select("label:has(output)")
    ]
    if not sliders:
        raise ExtensionError("the PDF cannot read the values of a widget's sliders")
    return [command("booksliders", [nodes.Text("; ".join(sliders))])]


def table(tag):
    node = nodes.table(classes=["computed"])
    if tag.caption:
        node += nodes.title("", "", *inline(tag.caption))
    head, body = nodes.thead(), nodes.tbody()
    for line in tag.find_all("tr"):
        row = nodes.row()
        for column, cell in enumerate(line.find_all(["th", "td"])):
            style = cell.get("style", "text-align:right" if column else "")
            side = "text-right" if "right" in style else "text-left"
            row += nodes.entry("", nodes.inline("", "", *inline(cell)), classes=[side])
        (head if line.parent.name == "thead" else body).append(row)
    node += nodes.tgroup("", head, body)
    return node


def question(tag):
    """Read a question. Its number, letters and verdicts each stand first, in bold."""
    choices = []
    for details in tag.find_all("details"):
        details.summary.b.extract()
        is_right = details.p.b.extract().get_text() == "Right."
        choices.append(Choice(inline(details.summary), inline(details.p), is_right))
    tag.p.b.extract()
    return Question(inline(tag.p), choices)
