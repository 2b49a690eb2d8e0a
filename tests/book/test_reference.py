"""The package reference covers every public name, each has an example, and citations are right."""

import inspect
import re
from pathlib import Path

import pytest
import yaml

import fsucrl as fs
from fsucrl.classroom.book import chapter_mark, copy_data, read
from fsucrl.classroom.myst import Chapter

BOOK = Path(__file__).parents[2] / "book"
SUBJECTS = {path.stem: path.read_text(encoding="utf-8") for path in BOOK.glob("reference/*.md")}
MODULES = [fs, *(getattr(fs, name) for name in dir(fs) if name not in fs.__all__)]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in MODULES
    for name in module.__all__
    if callable(getattr(module, name))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_listed_and_has_an_example(name):
    listed = re.findall(r"\.\. auto\w+:: ([\w.]+)", "\n".join(SUBJECTS.values()))
    assert name in listed or name.rpartition(".")[0] in listed
    assert ">>>" in inspect.getdoc(PUBLIC[name])


def test_each_subject_is_in_the_contents_and_has_a_table_of_names():
    toc = yaml.safe_load((BOOK.parent / "_toc.yml").read_text(encoding="utf-8"))
    chapters = {entry["file"]: entry for part in toc["parts"] for entry in part["chapters"]}
    sections = {entry["file"] for entry in chapters["book/reference"]["sections"]}
    assert sections == {f"book/reference/{name}" for name in SUBJECTS}
    assert [name for name, text in SUBJECTS.items() if "```{names}" not in text] == []


def test_the_subjects_are_not_handed_out_as_data(tmp_path):
    copy_data(BOOK, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


# The label of each numbered thing in the book that the package's docstrings and comments cite.
CITED = {
    "Algorithm 2.1": "alg-02-ball",
    "Algorithm 2.2": "alg-02-box",
    "Eq. 2.3": "eq-02-extended",
    "Algorithm 3.1": "alg-03-ucrl",
    "Assumption 4.2": "asm-04-admissible",
    "Algorithm 5.1": "alg-05-sucrl",
    "Eq. 5.1": "eq-05-radius",
    "Eq. 5.2": "eq-05-optimistic",
    "Definition 6.1": "def-06-chain",
    "Assumption 6.3": "asm-06-form",
    "Lemma 6.4": "lem-06-rates",
    "Eq. 6.3": "eq-06-optimistic",
    "Algorithm 7.1": "alg-07-fsucrl",
    "Algorithm 7.2": "alg-07-explicit",
    "Definition 7.1": "def-07-kappa",
    "Eq. 7.2": "eq-07-ball",
    "Eq. 7.3": "eq-07-sweep",
    "Algorithm 8.1": "alg-08-nested",
    "Theorem 8.4": "thm-08-nested",
    "Eq. 8.1": "eq-08-worth",
    "Eq. 8.3": "eq-08-inner",
    "Definition 9.1": "def-09-pseudo",
    "Lemma 10.2": "lem-10-dual",
    "Algorithm 17.1": "alg-17-scal",
    "Algorithm 19.1": "alg-19-search",
}
CITATION = re.compile(r"(Algorithm|Assumption|Definition|Lemma|Theorem|Eq\.)\s+\(?(\d+\.\d+)")


def test_the_package_cites_the_book_by_its_present_numbers():
    # The classroom's docstrings give numbers only as examples.
    files = [path for path in BOOK.parent.glob("fsucrl/**/*.py") if "classroom" not in path.parts]
    source = "\n".join(path.read_text(encoding="utf-8") for path in files)
    assert {" ".join(found) for found in CITATION.findall(source)} == set(CITED)

    names = {}
    for name, notebook in read(BOOK).items():
        chapter = Chapter(f"{chapter_mark(name)}.", names)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown":
                chapter.rewrite(cell["source"])
    assert {re.sub(r"\((.*)\)", r"Eq. \1", names[x]): x for x in CITED.values()} == CITED
