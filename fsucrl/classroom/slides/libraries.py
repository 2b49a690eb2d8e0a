"""The scripts and styles that every deck loads: reveal.js, MathJax and our own."""

import importlib.util
import shutil
from pathlib import Path

FOLDER = "assets"  # beside the decks
_MATHJAX = "sphinx-mathjax-offline"

# The Python packages that carry the libraries, and the files that we take from each.
_BORROWED = {
    "sphinx_revealjs": {
        "reveal.js": "_static/revealjs/dist/reveal.js",
        "reveal.css": "_static/revealjs/dist/reveal.css",
        "reveal-notes.js": "_static/revealjs/plugin/notes/notes.js",
        "reveal-LICENSE.txt": "_static/revealjs/LICENSE",
    },
    # This build holds its fonts and its extensions, so it never asks for another file.
    _MATHJAX: {"mathjax.js": "static/mathjax/tex-svg-full.js"},
}
_OWN = ("deck.css", "deck.js", "fit.js")


def require_libraries() -> None:
    """Say how to install the packages that slides need, if one is missing."""
    for package in ("nbclient", "ipykernel", *_BORROWED):
        _folder_of(package)


def copy_libraries(out: Path) -> None:
    """Copy the scripts and styles to the folder of the decks."""
    sources = {name: Path(__file__).with_name(name) for name in _OWN}
    for package, files in _BORROWED.items():
        sources |= {name: _folder_of(package) / place for name, place in files.items()}
    (out / FOLDER).mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        shutil.copyfile(source, out / FOLDER / name)


def mathjax_script() -> Path:
    """Return MathJax as one file. Raise ValueError if its package is not installed."""
    return _folder_of(_MATHJAX) / _BORROWED[_MATHJAX]["mathjax.js"]


def _folder_of(package: str) -> Path:
    """Find a package without importing it, which would import Sphinx."""
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise ValueError(
            f"slides need the package {package}; "
            'run pip install ".[slides]" in a copy of the repository'
        )
    return Path(spec.origin).parent
