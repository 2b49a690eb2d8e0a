"""Make the buttons for downloading, Binder and Colab lead to reading copies."""

import json
from pathlib import Path
from urllib.parse import quote

from sphinx.util import logging

from fsucrl.classroom.handout import as_bytes
from fsucrl.classroom.standalone import standalone_copies
from fsucrl.cli.lab import FOLDER  # of the copies on Binder, and of the site's too

logger = logging.getLogger(__name__)
COLAB_BRANCH = "colab-notebooks"  # where the workflow puts the site's copies
copies = {}  # by page


def make_copies(app, env):
    copies.clear()
    book = Path(app.srcdir, "book")
    if app.builder.format != "html" or not any(book.glob("*.ipynb")):
        return
    options = app.config.html_theme_options
    archive, site = None, app.config.html_baseurl.rstrip("/")
    if options["launch_buttons"]:  # the site may point to the repository
        repository = options["repository_url"]
        archive = f"{repository}/archive/{quote(options['repository_branch'])}.zip"
        site = site or pages_address(repository)
    try:
        notebooks = standalone_copies(
            book,
            solutions=app.config.with_solutions,
            archive=archive,
            site=f"{site}/book" if site else None,
        )
    except ValueError as error:  # a page may use a directive that only Sphinx can show
        logger.info("The buttons lead to the sources, and not to copies: %s", error)
        return
    copies.update({f"book/{name}": notebook for name, notebook in notebooks.items()})


def pages_address(repository):
    """Return where GitHub Pages publishes a repository."""
    owner, name = repository.split("/")[-2:]
    host = f"{owner.lower()}.github.io"
    return f"https://{host}" if name.lower() == host else f"https://{host}/{name}"


def offer_copy(app, pagename, templatename, context, doctree):
    if pagename not in copies or context.get("page_source_suffix") != ".ipynb":
        return
    name = f"{Path(pagename).name}.ipynb"
    content = as_bytes(copies[pagename])
    folder = Path(app.outdir, FOLDER)
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(content)
    script = f"saveNotebook({json.dumps(name)}, {json.dumps(content.decode())});\n"
    (folder / f"{name}.js").write_text(script, encoding="utf-8")  # see download.js
    app.add_js_file("download.js", loading_method="defer")

    options = app.config.html_theme_options
    for group in context["header_buttons"]:
        for button in group.get("buttons", []):
            if button.get("label") == "download-source-button":
                button["url"] = context["pathto"](f"{FOLDER}/{name}", 1)
                button["tooltip"] = "Download this notebook"
            elif button.get("text") == "Binder":
                launch = button["url"].partition("?")[0]
                button["url"] = f"{launch}?urlpath=lab/tree/{FOLDER}/{name}"
            elif button.get("text") == "Colab":
                colab = options["launch_buttons"]["colab_url"]
                repository = options["repository_url"].partition("github.com/")[2]
                button["url"] = (
                    f"{colab}/github/{repository}/blob/{COLAB_BRANCH}/{name}"
                )


def setup(app):
    app.connect("env-updated", make_copies)
    app.connect("html-page-context", offer_copy, priority=600)  # after the theme's
    return {"parallel_read_safe": True}
