"""The site's link to the PDF, which is there only when the file is.

Every page is built with an empty place in its sidebar. Once the PDF is made, it is
copied into the site and the places are filled.
"""

import re
import shutil
from pathlib import Path

from sphinx.util import logging

logger = logging.getLogger(__name__)
NAME = "book.pdf"
PLACE = re.compile(
    r'(<div class="fs-pdf" data-solutions="(?P<solutions>\w+)" '
    r'data-address="(?P<address>[^"]*)">).*?(</div>)'
)
SIDEBAR = [
    "navbar-logo.html",
    "icon-links.html",
    "search-button-field.html",
    "pdf-link.html",
    "sbt-sidebar-nav.html",
]


def keep_a_place(app, config):
    config.templates_path.append(str(Path(__file__).with_name("templates")))
    config.html_sidebars = {"**": SIDEBAR}
    config.html_context["with_solutions"] = config.with_solutions


def withdraw(app):
    """Take an earlier PDF out of a site that is being built again."""
    if app.builder.name == "html" and Path(app.outdir, NAME).exists():
        fill(Path(app.outdir), "")
        Path(app.outdir, NAME).unlink()


def offer(pdf, site, with_solutions):
    """Put the PDF in the site, unless one of them has solutions and the other not."""
    places = [PLACE.search(page.read_text("utf-8")) for page in site.rglob("*.html")]
    if {place["solutions"] for place in places if place} != {str(with_solutions)}:
        logger.info("No site was built with this SOLUTIONS, so none offers the PDF.")
        return
    shutil.copy(pdf, site / NAME)
    icon = '<i class="fas fa-file-pdf" aria-hidden="true"></i>'
    size = f"{pdf.stat().st_size / 1e6:.0f} MB"
    fill(site, rf'{icon} <a href="\g<address>">The book as a PDF ({size})</a>')


def fill(site, content):
    for page in site.rglob("*.html"):
        text, count = PLACE.subn(rf"\1{content}\4", page.read_text("utf-8"))
        if count:
            page.write_text(text, "utf-8")
