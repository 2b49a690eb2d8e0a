"""Links to the reference and the source, on a tiny book with the real configuration."""

from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell
from test_build import build, found, write_book

REFERENCE = """```{names}
```

```{eval-rst}
.. autoclass:: fsucrl.MDP
   :members: to_arrays
.. autofunction:: fsucrl.dual_norm
.. autofunction:: fsucrl.hardness
.. autofunction:: fsucrl.domains.chain
.. autofunction:: fsucrl.domains.river_swim
.. autofunction:: fsucrl.confidence.maximize_l1
```"""
CHAPTER = [
    new_markdown_cell(
        "Ours are `fs.domains.chain(3)`, `river_swim` and `mdp.to_arrays()`.\n"
        "The reader's are `chain`, `dual_norm`, `fs.unknown` and `np.MDP`."
    ),
    new_code_cell(
        "import fsucrl as fs\n"
        "mdp = fs.domains.river_swim()\n"
        "dual_norm = fs.MDP.__name__, 'fs.hardness'  # fs.hardness"
    ),
    new_code_cell("# Solution\nbest = fs.confidence.maximize_l1", metadata={"tags": ["solution"]}),
]
LINKS = [
    ("fs.domains.chain(3)", "fsucrl.domains.chain"),
    ("river_swim", "fsucrl.domains.river_swim"),
    ("mdp.to_arrays()", "fsucrl.MDP.to_arrays"),
    ("fs.domains.river_swim", "fsucrl.domains.river_swim"),
    ("fs.MDP", "fsucrl.MDP"),
]


def links(site):
    page = BeautifulSoup((site / "book/chapter.html").read_text(encoding="utf-8"), "html.parser")
    return [(a.text, a["href"].partition("#")[2]) for a in page.select("a[href^='names.html#']")]


def test_names_are_linked_and_a_site_without_solutions_has_no_source(tmp_path):
    write_book(tmp_path, chapter=CHAPTER, names=[])
    (tmp_path / "book/names.ipynb").unlink()  # the reference is Markdown, and has no handout
    (tmp_path / "book/names.md").write_text(f"# Names\n\n{REFERENCE}\n", encoding="utf-8")
    site, source = tmp_path / "_build/html", ["viewcode-link", "_modules/", "viewcode-block"]
    status, log = build(tmp_path, "yes")
    assert status == 0, log
    assert links(site) == [*LINKS, ("fs.confidence.maximize_l1", "fsucrl.confidence.maximize_l1")]
    assert found(site, source) == source

    status, log = build(tmp_path, "no")
    assert status == 0, log
    assert links(site) == LINKS
    assert "maximize_l1" not in (site / "book/chapter.html").read_text(encoding="utf-8")
    assert found(site, source) == []
