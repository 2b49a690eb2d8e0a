"""Link the package's names to the reference, in a page's text and in its code.

A link is only ever put on a name that the page already shows, so it gives away nothing
of a solution. sphinx-codeautolink would link the code, but it fails on a page that has
a box of sphinx-exercise or sphinx-proof.
"""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.util.nodes import make_refnode

NAME_OR_CALL = re.compile(r"([A-Za-z_][\w.]*)(\(.*\))?", re.S)
NEVER_LINKED = (nodes.reference, nodes.title, addnodes.desc_signature)
# How Pygments writes fs.domains.grid, or @fs.exercises.check.
START = r'<span class="nd?">@?fs</span>'
PART = r'<span class="o">\.</span><span class="n">(\w+)</span>'


def documented(env):
    """Return the reference's entries, by the names that follow ``fs.``."""
    return {
        name.removeprefix("fsucrl."): entry
        for name, entry in env.domains["py"].objects.items()
        if not entry.aliased
    }


def meaning(written, entries, own):
    """Return the entry that a name in the text means, or None if that is in doubt.

    Without ``fs.``, it must be the end of just one entry's name, and not one of `own`.
    """
    first, _, rest = written.partition(".")
    if first in ("fs", "fsucrl"):
        return entries.get(rest)
    if first in own:  # a variable, but its method may be ours, as in mdp.to_arrays
        written = rest
        entries = {name: e for name, e in entries.items() if e.objtype == "method"}
    matches = [e for name, e in entries.items() if f".{name}".endswith(f".{written}")]
    return matches[0] if len(matches) == 1 else None


def ancestors(node):
    while (node := node.parent) is not None:
        yield node


def defined_by_code(doctree):
    """Return the functions, classes and variables that a page's own code defines."""
    code = "\n".join(block.astext() for block in doctree.findall(nodes.literal_block))
    found = re.findall(r"^(?:def|class) (\w+)|^(\w+) =", code, re.M)
    return {function or variable for function, variable in found}


def defined_by_entry(node):
    """Return the name, parameters and attributes of the entry that a node is in."""
    words = []
    for entry in ancestors(node):
        if isinstance(entry, addnodes.desc):
            terms = [entry[0], *entry.findall(nodes.strong)]
            words += re.findall(r"\w+", " ".join(term.astext() for term in terms))
    return set(words)


def lone_word_is_ours(node, docname):
    """A word such as `chain` is a variable in a chapter, or in double backticks."""
    if any(isinstance(outer, addnodes.desc) for outer in ancestors(node)):
        return isinstance(node, nodes.title_reference)
    return docname.startswith("book/reference")


def link_text(app, doctree, docname):
    if app.builder.format != "html":
        return
    entries, own = documented(app.env), defined_by_code(doctree)
    # A docstring's single backticks make a title_reference.
    for node in [
        *doctree.findall(nodes.literal),
        *doctree.findall(nodes.title_reference),
    ]:
        found = NAME_OR_CALL.fullmatch(node.astext())
        if not found or any(
            isinstance(outer, NEVER_LINKED) for outer in ancestors(node)
        ):
            continue
        if re.fullmatch("[a-z]+", found[0]) and not lone_word_is_ours(node, docname):
            continue
        if entry := meaning(found[1], entries, own | defined_by_entry(node)):
            code = nodes.literal(text=node.astext())
            link = make_refnode(
                app.builder, docname, entry.docname, entry.node_id, code
            )
            node.replace_self(link)


def link_code(app, pagename, templatename, context, doctree):
    """Link each ``fs.name`` in the page's code, which is by now highlighted HTML."""
    entries = documented(app.env)

    def link(found):
        parts = list(re.finditer(PART, found[0]))
        while parts:  # the longest name that has an entry
            if entry := entries.get(".".join(part[1] for part in parts)):
                page = app.builder.get_relative_uri(pagename, entry.docname)
                name, rest = found[0][: parts[-1].end()], found[0][parts[-1].end() :]
                return (
                    f'<a class="fs-name" href="{page}#{entry.node_id}">{name}</a>{rest}'
                )
            parts.pop()
        return found[0]

    if "body" in context:
        context["body"] = re.sub(f"{START}(?:{PART})+", link, context["body"])


def setup(app):
    app.connect("doctree-resolved", link_text)
    app.connect("html-page-context", link_code)
    return {"parallel_read_safe": True}
