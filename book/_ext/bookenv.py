"""What the book needs from Sphinx beyond _config.yml."""

import os
import re
import subprocess

from docutils import nodes


def github_repository(folder) -> tuple[str, str] | None:
    """Return the repository's address and branch, from GitHub Actions or git."""

    def git(*arguments):
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=folder, capture_output=True, text=True
            )
        except OSError:
            return ""
        return done.stdout.strip()

    if name := os.environ.get("GITHUB_REPOSITORY"):
        branch = os.environ.get("GITHUB_BASE_REF") or os.environ.get("GITHUB_REF_NAME")
    else:
        remote = git("remote", "get-url", "origin")
        found = re.search(r"[@/]github\.com[:/]([\w.-]+/[\w.-]+?)(\.git)?/?$", remote)
        name, branch = found and found[1], git("branch", "--show-current")
    return (f"https://github.com/{name}", branch or "main") if name else None


def set_buttons(app, config):
    options = config.html_theme_options
    options["launch_buttons"] = {}
    options["navigation_with_keys"] = False  # the arrow keys move sliders
    # The repository holds the solutions, so a site without them does not point to it.
    if config.with_solutions and (repository := github_repository(app.srcdir)):
        options.update(
            repository_url=repository[0],
            repository_branch=repository[1],
            use_repository_button=True,
            use_source_button=True,
            launch_buttons={
                "binderhub_url": "https://mybinder.org",
                "colab_url": "https://colab.research.google.com",
                "notebook_interface": "jupyterlab",
            },
        )


def bind_punctuation(app, doctree, docname):
    """Stop a line from breaking between a formula and the punctuation after it."""
    for formula in list(doctree.findall(nodes.math)):
        parent = formula.parent
        i = parent.index(formula)
        after = parent[i + 1] if i + 1 < len(parent) else None
        if isinstance(after, nodes.Text) and (found := re.match(r"[.,;:?)]+", after)):
            both = nodes.inline("", "", formula, nodes.Text(found[0]))
            both["classes"].append("fs-unbroken")
            parent[i : i + 2] = [both, nodes.Text(after[found.end() :])]


def drop_thebe(app, pagename, templatename, context, doctree):
    """Thebe is unused, and its script is emitted twice, which is a JavaScript error."""
    context["script_files"][:] = [
        s
        for s in context["script_files"]
        if "thebe" not in f"{s.filename}{s.attributes}"
    ]


def list_citations(app, pagename, templatename, context, doctree):
    """Docutils calls the bibliography a list, and a screen reader then needs items."""
    if "body" in context:
        entry = 'role="doc-biblioentry"'
        context["body"] = context["body"].replace(entry, 'role="listitem"')


def setup(app):
    # A kernel that builds the font cache says so on stderr, which fails the build.
    import matplotlib.font_manager  # noqa: F401

    os.environ["FSUCRL_STATIC"] = "1"  # the notebooks' kernels inherit it
    os.environ["FSUCRL_STRICT"] = "1"  # a failed guard fails the build
    app.connect("config-inited", set_buttons)
    app.connect("doctree-resolved", bind_punctuation)
    app.connect("html-page-context", drop_thebe)
    app.connect("html-page-context", list_citations)
    return {"parallel_read_safe": True}
