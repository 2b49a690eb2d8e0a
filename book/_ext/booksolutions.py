"""With SOLUTIONS=no in the environment, build a site that holds no solution."""

import json
import os
import shutil
from pathlib import Path

from sphinx.errors import ConfigError, ExtensionError
from sphinx_exercise.nodes import solution_node

from fsucrl.classroom.book import parse, without_solutions


def source(app, docname) -> str:
    """Return a page's source, less whatever this build leaves out."""
    path = Path(app.env.doc2path(docname))
    text = path.read_text(encoding="utf-8")
    if app.config.with_solutions or path.suffix != ".ipynb":
        return text
    return json.dumps(without_solutions(parse(text)), indent=1)


def start_afresh(app, config):
    """Remove what earlier builds left, before Sphinx loads any of it."""
    # The PDF clears its own folder, and reuses the pages of a site without solutions.
    if not config.with_solutions and Path(app.outdir).name != "pdf":
        executed = Path(app.outdir).parent / "jupyter_execute"
        for folder in map(Path, (app.outdir, app.doctreedir, executed)):
            if folder.exists():
                shutil.rmtree(folder)
        Path(app.outdir).mkdir()


def keep_sources_back(app):
    if not app.config.with_solutions:
        app.builder.copysource = False


def read_source(app, docname, text):
    if not app.config.with_solutions:
        text[0] = source(app, docname)


def refuse_solutions(app, doctree):
    if not app.config.with_solutions and any(doctree.findall(solution_node)):
        raise ExtensionError(
            f"{app.env.docname} has a solution outside a notebook cell tagged solution"
        )


def offer_source(app, pagename, templatename, context, doctree):
    if not app.config.with_solutions and context.get("sourcename"):
        path = Path(app.outdir, "_sources", context["sourcename"])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source(app, pagename), encoding="utf-8")


def setup(app):
    wanted = os.environ.get("SOLUTIONS") or "yes"
    if wanted not in ("yes", "no"):
        raise ConfigError(f"SOLUTIONS is {wanted!r}; give yes or no")
    app.add_config_value("with_solutions", wanted == "yes", "env")
    app.connect("config-inited", start_afresh)
    app.connect("builder-inited", keep_sources_back)
    app.connect("source-read", read_source)
    app.connect("doctree-read", refuse_solutions)
    app.connect("html-page-context", offer_source)
    return {"parallel_read_safe": True}
