"""Index only what a page shows before anything is unfolded, and none of its TeX.

``_static/excerpts.js`` keeps the same things out of the excerpts.
"""

import html

from docutils import nodes
from myst_nb.sphinx_ import HideCodeCellNode

LEFT_OUT = {"solution", "tag_solution", "tag_quiz", "fs-column-name"}


def is_left_out(node) -> bool:
    if isinstance(node, HideCodeCellNode | nodes.hint | nodes.math_block):
        return True
    return isinstance(node, nodes.Element) and not LEFT_OUT.isdisjoint(node["classes"])


def searchable(doctree):
    """Return a copy of a page without the parts that a search must not find."""
    copy = doctree.deepcopy()
    for node in list(copy.findall(is_left_out)):
        node.parent.remove(node)
    for formula in list(copy.findall(nodes.math)):
        if isinstance(formula.parent, nodes.title):  # the results show titles as HTML
            tex = html.escape(formula.astext())
            formula.parent.replace(formula, nodes.Text(rf"\({tex}\)"))
        else:
            formula.parent.remove(formula)
    return copy


def filter_index(app):
    """Sphinx has no event for indexing a page, so wrap its method."""
    if index_page := getattr(app.builder, "index_page", None):
        app.builder.index_page = lambda name, doctree, title: index_page(
            name, searchable(doctree), title
        )


def add_scripts(app, pagename, templatename, context, doctree):
    if pagename == "search":
        app.add_js_file(app.config.mathjax_path, loading_method="defer")
        app.add_js_file("excerpts.js", loading_method="defer")


def setup(app):
    app.connect("builder-inited", filter_index)
    app.connect("html-page-context", add_scripts)
    return {"parallel_read_safe": True}
