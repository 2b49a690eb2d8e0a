"""The reference's lists of names, and its links to the source.

``{names}`` is a table of the names that its page describes, each with its summary.
``{subjects}`` lists the pages below its own in the contents, each with its names.
"""

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode


class NamesMark(nodes.General, nodes.Element):
    """Where the table goes, once the rest of the page has been read."""


class SubjectsMark(nodes.General, nodes.Element):
    """Where the list goes, once every page has been read."""


class Names(SphinxDirective):
    def run(self):
        return [NamesMark()]


class Subjects(SphinxDirective):
    def run(self):
        return [SubjectsMark()]


def entries(doctree):
    """Yield the signature and the description of each entry, other than a method's."""
    for entry in doctree.findall(addnodes.desc):
        if not isinstance(entry.parent, addnodes.desc_content):
            yield entry[0], entry[-1]


def row(*cells):
    paragraphs = [nodes.paragraph("", "", *cell) for cell in cells]
    return nodes.row("", *(nodes.entry("", paragraph) for paragraph in paragraphs))


def tabulate_names(app, doctree):
    for mark in list(doctree.findall(NamesMark)):
        body = nodes.tbody()
        for signature, description in entries(doctree):
            name = nodes.literal(text=signature["fullname"])
            link = nodes.reference("", "", name, refid=signature["ids"][0])
            summary = description.next_node(nodes.paragraph).deepcopy()
            body += row([link], summary.children)
        head = nodes.thead("", row([nodes.Text("Name")], [nodes.Text("Summary")]))
        columns = nodes.colspec(colwidth=1), nodes.colspec(colwidth=2)
        group = nodes.tgroup("", *columns, head, body, cols=2)
        mark.replace_self(nodes.table("", group, classes=["fs-names"]))


class ListSubjects(SphinxPostTransform):
    """List the subjects, with an anchor for each heading, entry and method of theirs.

    The whole reference was once at this page's address, and links to those anchors
    must still work. They land in the list, and reference.js takes them onwards.
    """

    default_priority = 50

    def run(self):
        for mark in list(self.document.findall(SubjectsMark)):
            pages = self.env.toctree_includes.get(self.env.docname, [])
            items = map(self.subject, pages)
            mark.replace_self(
                nodes.definition_list("", *items, classes=["fs-subjects"])
            )

    def subject(self, page):
        doctree = self.env.get_doctree(page)
        title = [part.deepcopy() for part in self.env.titles[page].children]
        term = nodes.term("", "", self.link(page, "", title))
        modules = self.env.domains["py"].modules.values()
        ids = {module.node_id for module in modules if module.docname == page}
        ids.update(doctree.next_node(nodes.section)["ids"])
        term += self.anchors(page, sorted(ids))
        names = nodes.paragraph()
        for signature, _ in entries(doctree):
            for inner in signature.parent.findall(addnodes.desc_signature):
                names += self.anchors(page, inner["ids"])
            name = nodes.literal(text=signature["fullname"])
            names += [self.link(page, signature["ids"][0], [name]), nodes.Text(" ")]
        return nodes.definition_list_item("", term, nodes.definition("", names))

    def link(self, page, anchor, content):
        return make_refnode(self.app.builder, self.env.docname, page, anchor, content)

    def anchors(self, page, ids):
        if self.app.builder.name != "html":
            return []
        address = self.app.builder.get_relative_uri(self.env.docname, page)
        spans = [f'<span id="{id}" data-page="{address}"></span>' for id in ids]
        return [nodes.raw("", span, format="html") for span in spans]


def offer_source(app, config):
    """The source solves many exercises, so a site without solutions leaves it out."""
    if config.with_solutions:
        app.setup_extension("sphinx.ext.viewcode")


def drop_module_summary(app, what, name, module, options, lines):
    """A module's first line would repeat the opening of its page."""
    if what == "module" and options.get("members"):
        del lines[:1]


def setup(app):
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("booksolutions")
    app.add_directive("names", Names)
    app.add_directive("subjects", Subjects)
    app.add_post_transform(ListSubjects)
    app.add_css_file("reference.css")
    app.add_js_file("reference.js", loading_method="defer")
    app.connect("config-inited", offer_source)
    app.connect("autodoc-process-docstring", drop_module_summary)
    app.connect("doctree-read", tabulate_names)
    return {"parallel_read_safe": True}
