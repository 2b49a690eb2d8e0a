"""Where the book's LaTeX differs from Sphinx's own."""

import contextlib
import re
import unicodedata

from docutils import nodes
from sphinx.writers.latex import LaTeXTranslator

from . import tables

SHORT_CODE = 8  # lines, up to which a block stays on one page
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
# An accented letter, or a sign that is neither Latin nor common punctuation.
SYMBOL = re.compile(r"\w[\u0302-\u0304]|[^\x00-\u017f–—‘’“”†…]")


def symbol(found):
    """Write what the text's typeface lacks, in the manner of the formulas."""
    sign = found[0]
    if len(sign) == 2:
        return rf"\(\{ACCENTS[sign[1]]}{{{sign[0]}}}\)"
    form, plain = unicodedata.decomposition(sign), unicodedata.normalize("NFKC", sign)
    if form.startswith("<sub>"):
        return rf"\textsubscript{{{plain}}}"
    if form.startswith("<super>"):
        return rf"\textsuperscript{{{plain}}}"
    if form.startswith("<fraction>"):
        return rf"\(\tfrac{{{plain[0]}}}{{{plain[2:]}}}\)"
    if sign == "∎":
        return r"\bookqed{}"
    if unicodedata.name(sign, "").startswith("GREEK"):
        return rf"\({sign}\)"
    return rf"\booksymbol{{{sign}}}"


class Translator(LaTeXTranslator):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.this_is_the_title = 0  # the first page's title is a chapter's

    def latex(self, children):
        self.pushbody([])
        for child in children:
            child.walkabout(self)
        return "".join(self.popbody()).strip()

    def visit_Text(self, node):
        text = self.encode(node.astext())
        if not isinstance(node.parent, nodes.literal):
            text = SYMBOL.sub(symbol, text)
        elif not self.in_title:  # let a long name break
            text = re.sub(r"(?<=\w\w)(\\_|[./])(?=\w\w)", r"\1\\bookbreak{}", text)
        self.body.append(text)

    def visit_literal_block(self, node):
        is_short = len(node.astext().splitlines()) <= SHORT_CODE
        self.body.append("\n\\begin{booktogether}" if is_short else "")
        with contextlib.suppress(nodes.SkipNode):
            super().visit_literal_block(node)
        self.body.append("\\end{booktogether}\n" if is_short else "")
        raise nodes.SkipNode

    def visit_number_reference(self, node):
        self.visit_reference(node)  # Sphinx would take the number from LaTeX's counters

    def depart_number_reference(self, node):
        self.depart_reference(node)

    def visit_math_block(self, node):
        tag = ""
        if node.get("label"):
            label = f"equation:{node['docname']}:{node['label']}"
            tag = rf"\tag{{{node['number']}}}\label{{{label}}}"
        formula = re.sub(r"\n\s*\n", "\n", node.astext().strip())
        self.body.append(f"\\begin{{equation*}}{tag}\n{formula}\n\\end{{equation*}}\n")
        raise nodes.SkipNode

    def visit_table(self, node):
        def cell(entry):
            latex = self.latex(entry.children).removeprefix("\\sphinxAtStartPar\n")
            return tables.Cell(latex, entry)

        def rows(kind):
            groups = node.findall(kind)
            return [[cell(entry) for entry in row] for group in groups for row in group]

        caption = node[0].children if isinstance(node[0], nodes.title) else []
        self.body.append(self.hypertarget_to(node, anchor=bool(node["ids"])))
        head, body = rows(nodes.thead), rows(nodes.tbody)
        self.body.append(tables.write(head, body, self.latex(caption)))
        raise nodes.SkipNode

    def visit_thebibliography(self, node):
        self.body.append("\n\\begin{bookbibliography}\n")

    def depart_thebibliography(self, node):
        self.body.append("\n\\end{bookbibliography}\n")
