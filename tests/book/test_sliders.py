"""The chapters' sliders, which call `draw` long after its cell has run."""

import ast
from pathlib import Path

import nbformat
import pytest
from conventions import tags

from fsucrl.classroom.names import bound_names, free_names

BOOK = Path(__file__).parents[2] / "book"


def rebound_names(sources):
    """Return the global names that a widget's `draw` needs and a later cell assigns."""
    needs = {}  # the global names that each function or class reads
    found = set()
    for index, source in enumerate(sources):
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                needs[node.name] = free_names(ast.unparse(node))
        if "fs.widgets.explore(" not in source:
            continue
        needed = set(needs["draw"])
        while more := {name for one in needed for name in needs.get(one, ())} - needed:
            needed |= more
        for later in sources[index + 1 :]:
            body = [x for x in ast.parse(later).body if type(x) not in (ast.Import, ast.ImportFrom)]
            found |= needed & bound_names("\n".join(map(ast.unparse, body)))
    return found


def test_a_name_that_changes_under_a_widget_is_found():
    widget = "def draw(p): return scaled(p)\nfs.widgets.explore(draw)"
    sources = ["n = 1\ndef scaled(p): return n * p", widget, "p = 3"]
    assert rebound_names(sources) == set()
    assert rebound_names([*sources, "for n in 1, 2: pass"]) == {"n"}


@pytest.mark.parametrize("name", sorted(path.name for path in BOOK.glob("*.ipynb")))
def test_a_widget_draws_the_same_after_run_all(name):
    cells = nbformat.read(BOOK / name, 4).cells
    sources = [c.source for c in cells if c.cell_type == "code" and "solution" not in tags(c)]
    assert rebound_names(sources) == set()
