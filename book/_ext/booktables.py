"""Prepare tables of prose for ``_static/phone.css``, which stacks each row's cells."""

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform

WIDEST_ROW = 60  # characters that fit across a phone, if each cell may wrap once
NARROW = 20  # characters, in columns that leave room for a column of prose


def width(entry) -> int:
    """Estimate a cell's width in characters, counting a third of its TeX."""
    tex = sum(len(formula.astext()) for formula in entry.findall(nodes.math))
    return len(entry.astext()) - 2 * tex // 3


def needs_stacking(rows) -> bool:
    widths = [max(map(width, column)) for column in zip(*rows, strict=False)]
    fits_beside_the_widest = len(widths) == 3 and sum(sorted(widths)[:2]) <= NARROW
    return len(widths) > 2 and sum(widths) > WIDEST_ROW and not fits_beside_the_widest


def name_columns(headings, row):
    """Start each cell with its column's heading, unless the cell names its row."""
    first = 0 if row[0].astext().isdigit() else 1
    for heading, entry in zip(headings[first:], row[first:], strict=False):
        if not entry.astext():
            entry["classes"].append("fs-empty")
        elif heading.astext():
            words = heading[0].deepcopy().children
            entry.insert(0, nodes.inline("", "", *words, classes=["fs-column-name"]))


class StackTables(SphinxPostTransform):
    default_priority = 190
    formats = ("html",)

    def run(self, **kwargs):
        for table in self.document.findall(nodes.table):
            rows = [row.children for row in table.findall(nodes.row)]
            if table.next_node(nodes.thead) and needs_stacking(rows[1:]):
                table["classes"].append("fs-stacked")
                for row in rows[1:]:
                    name_columns(rows[0], row)


def setup(app):
    app.add_post_transform(StackTables)
    return {"parallel_read_safe": True}
