"""From the pages that Sphinx has read to the finished file."""

import shutil
from pathlib import Path

from docutils import nodes
from sphinx.builders.latex import LaTeXBuilder
from sphinx.builders.latex.nodes import thebibliography
from sphinx.util import logging
from sphinx.util.docutils import new_document
from sphinxcontrib.bibtex.nodes import bibliography

from fsucrl import __version__

from . import contents, site
from .markup import replace
from .translator import Translator
from .typeset import require_latex, typeset

logger = logging.getLogger(__name__)
FONTS = r"""
\usepackage{unicode-math}
\setmainfont{TeX Gyre Pagella}
\setmathfont{TeX Gyre Pagella Math}
\setmathfont{latinmodern-math.otf}[range=cal]
\setsansfont{TeX Gyre Heros}[Scale=0.92]
\setmonofont{DejaVu Sans Mono}[Scale=0.84, HyphenChar=None]
\newfontfamily\booksymbolfont{DejaVu Sans}[Scale=0.88]
"""


def configure(app, config):
    config.latex_engine = "xelatex"
    config.latex_use_xindy = False
    config.latex_domain_indices = False
    config.latex_table_style = ["booktabs"]
    config.latex_additional_files = [str(Path(__file__).with_name("book.sty"))]
    config.latex_elements = {
        "papersize": "a4paper",
        "extraclassoptions": "openany",
        "sphinxsetup": "hmargin=30mm, vmargin=26mm",
        "polyglossia": "",
        "babel": r"\usepackage{babel}",
        "fontpkg": FONTS,
        "fncychap": "",
        "preamble": rf"\newcommand\bookversion{{{__version__}}}\usepackage{{book}}",
        "maketitle": r"\booktitlepage",
        "tableofcontents": r"\bookcontents",
        "makeindex": "",
        "printindex": "",
    }


class PDFBuilder(LaTeXBuilder):
    name = "pdf"
    epilog = f"The book is %(outdir)s/{site.NAME}."
    default_translator_class = Translator

    def init(self):
        require_latex()
        # An earlier build may have left solutions here.
        shutil.rmtree(self.outdir, ignore_errors=True)
        self.outdir.mkdir(parents=True)
        super().init()

    def init_document_data(self):
        config = self.config
        source = str(Path(site.NAME).with_suffix(".tex"))
        self.document_data = [
            (config.root_doc, source, config.html_title, config.author, "manual")
        ]

    def get_contentsname(self, indexfile):
        return ""  # and not the first part's caption

    def get_target_uri(self, docname, typ=None):
        return f"%{docname}"

    def assemble_doctree(self, indexfile, toctree_only, appendices):
        book = new_document("<pdf>")
        book.settings.env = self.env
        children, self.docnames = contents.assemble(self.env, self.outdir)
        book.extend(children)
        listing = book.next_node(bibliography)
        section = None if listing is None else listing.parent
        self.env.resolve_references(book, indexfile, self)
        for references in list(book.findall(thebibliography)):  # Sphinx put it last
            book.remove(references)
            section.append(references)
        self.unlink_pages_left_out(book)
        book["docname"] = ""
        return book

    def unlink_pages_left_out(self, book):
        for link in list(book.findall(nodes.reference)):
            page = link.get("refuri", "").partition("#")[0]
            if page.startswith("%") and page[1:] not in self.docnames:
                replace(link, link.children)

    def finish(self):
        super().finish()
        pdf = self.outdir / site.NAME
        logger.info("running LaTeX...")
        if faults := typeset(pdf):
            # After an exception, Sphinx would forget the notebooks' outputs.
            logger.error("the PDF was not made:\n%s", "\n".join(faults))
            self.app.statuscode = 1
        else:
            site.offer(pdf, self.outdir.parent / "html", self.config.with_solutions)
