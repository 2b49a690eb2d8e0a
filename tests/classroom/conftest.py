"""A book of two short chapters."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PROSE = r"""# Halves

:::{admonition} In this chapter
See [chapter 7](07_signs.ipynb#top), the [notation](notation.md), the [data](data/two.txt),
[a paper](https://example.org/paper) and {prf:ref}`thm-07`. Write `:::{note}` for $[a](b)$.
:::

$$
x = 2 y
$$ (eq-06)

:::{prf:theorem} Halving
:label: thm-06

By {eq}`eq-06`,

$$
y = x / 2 .
$$ (eq-06-half)
:::

:::{prf:algorithm}
Divide.
:::

:::{prf:lemma}
:label: lem-06
See {numref}`ex-half`.
:::

:::{prf:proof} Clear.
:::
"""


def tagged(source, tag, make=new_code_cell, **metadata):
    return make(source, metadata={"tags": [tag], **metadata})


def exercise(name, argument, expected):
    check = f"""@fs.exercises.check("{name}")
def check_{name}({name}):
    fs.exercises.expect_close({name}({argument}), np.float64({expected}), "{name}({argument})")"""
    hint = ":::{hint}\n:class: dropdown\nThink.\n:::"
    return [
        new_markdown_cell(f"::::{{exercise}} Implement\n:label: ex-{name}\n\nDo.\n\n{hint}\n::::"),
        tagged(f"def {name}(x):\n    raise NotImplementedError", "exercise"),
        tagged(check, "check"),
        tagged("# Solution\nsecret = 1", "solution", wrong="secret = 2"),
        tagged(f":::{{solution}} ex-{name}\nA secret.\n:::", "solution", new_markdown_cell),
    ]


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    (folder / "data").mkdir()
    (folder / "data" / "two.txt").write_text("2")
    (folder / "notation.md").write_text("# Notation")
    (folder / "bibliography.md").write_text("# Works\n\n```{bibliography}\n:all:\n```\n")
    (folder / "refs.bib").write_text(r"@misc{a, author = {A. W{\'o}jcik}, title = {Halves}}")
    first = "import numpy as np\nimport fsucrl as fs\nTWO = np.loadtxt('data/two.txt')"
    halves = [new_markdown_cell(PROSE), new_code_cell(first)]
    halves += exercise("half", 6, 3) + exercise("double", 6, 12)
    signs = [new_markdown_cell("# Signs\n\n:::{prf:theorem}\n:label: thm-07\nTrue.\n:::")]
    signs += [new_code_cell(first), *exercise("negate", 6, -6)]
    for name, cells in {"06_halves": halves, "07_signs": signs}.items():
        notebook = new_notebook(cells=cells, metadata={"draft": "secret"})
        nbformat.write(notebook, folder / f"{name}.ipynb")
    return folder
