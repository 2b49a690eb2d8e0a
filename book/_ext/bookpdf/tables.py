"""Tables that fit the page, with columns as wide as their contents ask."""

import re
from typing import NamedTuple

from docutils import nodes

LINE = 96  # letters that fit across the page, in a table's type
GAP = 2.3  # between two columns, in letters
CODE_LETTER = 1.15
LONG = 16  # lines, from which a table may run over a page's end


class Cell(NamedTuple):
    latex: str
    entry: nodes.entry


def write(head, body, caption):
    """Return a table's LaTeX. Its head and body are rows, which are lists of cells."""
    columns = list(zip(*head, *body, strict=True))
    wanted = [max(width(cell.entry) for cell in column) for column in columns]
    least = [max(unbroken_width(cell.entry) for cell in column) for column in columns]
    room = LINE - GAP * (len(columns) - 1)
    # By a root, so that a column of sentences does not starve the others.
    weights = [sum(width(cell.entry) for cell in column) ** 0.6 for column in columns]
    widths = share(room, least, wanted, weights)
    sides = ["R" if is_right(column[-1]) else "L" for column in columns]
    if sum(wanted) <= room:
        layout = "".join(sides).lower()
    else:
        layout = "".join(
            f"{side}{{{letters / LINE:.3f}}}"
            for side, letters in zip(sides, widths, strict=True)
        )
    lines = sum(height(row, widths) for row in body)
    top = "".join(row_latex(row, r"\bookhead") for row in head)
    top += "\\midrule\n" if head else ""
    space = "\\addlinespace[2pt]\n" if lines > len(body) else ""
    rows = space.join(row_latex(row) for row in body)
    # Only a table in one piece can be scaled down, or stand in a box.
    in_one_piece = lines < LONG or sum(least) > room or is_boxed(body[0][0].entry)
    name = "booktable" if in_one_piece else "booklongtable"
    return f"\n\\{name}{{{caption}}}{{{layout}}}{{{top}}}{{%\n{rows}}}\n"


def share(room, least, wanted, weights):
    """Give each column its least width, and share the rest among those that want it."""
    widths = list(least)
    while sum(widths) < room:
        short = [i for i, letters in enumerate(widths) if letters < wanted[i]]
        if not short:
            break
        widths[min(short, key=lambda i: widths[i] / weights[i])] += 0.25
    return widths


def pieces(node):
    """Yield each run of text in a node, with the width of one of its letters."""
    for text in node.findall(nodes.Text):
        if isinstance(text.parent, nodes.math):
            symbols = re.sub(r"\\(math\w+|operatorname|text|hat|bar|tilde)\b", "", text)
            symbols = re.sub(r"\\[a-zA-Z]+", "x", symbols)
            yield re.sub(r"[{}_^ ]", "", symbols), 1.25
        elif isinstance(text.parent, nodes.literal):
            yield text.astext(), CODE_LETTER
        else:
            yield text.astext(), 1


def word_width(word, letter):
    wide = sum(each.isupper() or each in "mw%" for each in word) if letter == 1 else 0
    return letter * len(word) + 0.5 * wide


def width(entry):
    return sum(word_width(text, letter) for text, letter in pieces(entry)) + 1


def unbroken_width(entry):
    """A heading may wrap, but a number or a short label should not."""
    is_heading = isinstance(entry.parent.parent, nodes.thead)
    is_computed = "computed" in entry.parent.parent.parent.parent["classes"]
    if width(entry) < (28 if is_computed else 18) and not is_heading:
        return width(entry)
    words = [
        word_width(word, letter)
        for text, letter in pieces(entry)
        for word in re.split(r"\s|(?<=[_/])", text)
    ]
    return max(words, default=0) * (1.1 if is_heading else 1) + 1


def height(row, widths):
    pairs = zip(row, widths, strict=True)
    return max(-(-width(cell.entry) // letters) for cell, letters in pairs)


def is_right(cell):
    return "text-right" in cell.entry["classes"]


def is_boxed(node):
    return node is not None and (node.get("is_box") or is_boxed(node.parent))


def row_latex(row, style=""):
    return " & ".join(f"{style}{{{cell.latex}}}" for cell in row) + " \\\\\n"
