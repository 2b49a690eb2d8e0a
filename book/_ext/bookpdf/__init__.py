"""The builder ``pdf``: the whole book as one file, through LaTeX.

It starts from the pages as the site's build has read them, so the two have the same
outputs and the same numbers. ``builder.py`` has the steps, and ``book.sty`` the design.
"""

from . import reuse, site
from .builder import PDFBuilder, configure


def setup(app):
    app.setup_extension("booksolutions")
    app.add_builder(PDFBuilder)
    app.connect("config-inited", configure)
    app.connect("config-inited", site.keep_a_place)
    app.connect("builder-inited", site.withdraw)
    app.connect("env-before-read-docs", reuse.note_the_time)
    app.connect("env-get-outdated", reuse.stale_notebooks)
    return {"parallel_read_safe": True}
