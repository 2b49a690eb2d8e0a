"""Which notebooks must run again before they are printed.

Sphinx keeps each page with its outputs, and reads it again when its source or the
configuration changes. But outputs also depend on the package and on the stored data.
"""

import time
from pathlib import Path

import fsucrl


def note_the_time(app, env, docnames):
    earlier = getattr(env, "read_since", {})
    env.read_since = earlier | dict.fromkeys(docnames, time.time())


def stale_notebooks(app, env, added, changed, removed):
    if app.builder.name != "pdf":
        return []
    last_change = max(path.stat().st_mtime for path in inputs(Path(app.srcdir)))
    return [
        name
        for name, since in getattr(env, "read_since", {}).items()
        if Path(env.doc2path(name)).suffix == ".ipynb"
        and (since < last_change or failed(env, name))
    ]


def inputs(root):
    """Return the files, other than itself, on which a notebook's outputs may depend."""
    paths = [*Path(fsucrl.__file__).parent.rglob("*"), *root.glob("book/data/**/*")]
    paths.append(root / "requirements.txt")
    return [p for p in paths if p.is_file() and "__pycache__" not in p.parts]


def failed(env, name):
    run = env.nb_metadata.get(name, {}).get("exec_data")
    return bool(run) and not run["succeeded"]
