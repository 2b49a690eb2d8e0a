"""A short chapter, and sixty submissions to it. What each deserves follows from its answers."""

import io
import itertools
import json
import zipfile
from dataclasses import dataclass, field

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

CHAPTER = "03_means"
POINTS = {"span": 2, "mean": 3, "centred": 1}


def tagged(source, *tags, make=new_code_cell):
    return make(source, metadata={"tags": list(tags)})


def coded(name, visible, reference, forbid=""):
    check = f"""@fs.exercises.check("{name}", points={POINTS[name]}{forbid})
def check_{name}({name}):
    fs.exercises.expect_close({name}(np.array([1.0, 3.0])), {visible}, "On 1 and 3")"""
    if forbid:
        check = f"import statistics\n{check}"
    sizes = "SIZES = 1, 4, 9" if name == "span" else ""  # which the later hidden cases use too
    hidden = f"""# Solution: hidden cases
{sizes}
@check_{name}.hidden
def hidden_{name}({name}):
    for size in SIZES:
        x = np.random.default_rng(size).normal(size=size)
        fs.exercises.expect_close({name}(x.copy()), {reference}, f"On {{size}} numbers")"""
    return [
        tagged(f"def {name}(x):\n    raise NotImplementedError", "exercise"),
        tagged(check, "check"),
        tagged(hidden, "solution", "hidden"),
        tagged(f"# Solution\ndef {name}_solution(x):\n    return {reference}", "solution"),
    ]


def chapter():
    def statement(title, label):
        return new_markdown_cell(f":::{{exercise}} {title}\n:label: {label}\n\nDo it.\n:::")

    def answer():
        return tagged("**Your answer.** Write it here.", "answer", make=new_markdown_cell)

    cells = [
        new_markdown_cell("# Means"),
        new_code_cell("import numpy as np\nimport fsucrl as fs"),
        statement("The span [warm-up, 2 points]", "ex-span"),
        *coded("span", 2, "np.ptp(x)"),
        new_markdown_cell("## Totals"),
        new_code_cell("total = 4\nwith fs.exercises.guard():\n    assert total == 4"),
        statement("The mean [medium, 6 points]", "ex-mean"),
        new_markdown_cell("**Part (a)** [3 points] Write `mean`."),
        *coded("mean", 2, "x.mean()", ", forbid=[statistics.fmean]"),
        new_markdown_cell("**Part (b)** [2 points] Why is it at most $\\max_i x_i$?"),
        answer(),
        new_markdown_cell("**Part (c)** [1 point] Write `centred`."),
        *coded("centred", [-1, 1], "x - x.mean()"),
        statement("An example [warm-up, 1 point]", "ex-example"),
        answer(),
    ]
    return new_notebook(cells=cells)


RIGHT = {
    "span": "def span(x):\n    return max(x) - min(x)",
    "mean": "def mean(x):\n    return sum(x) / len(x)",
    "centred": "def centred(x):\n    return [value - np.average(x) for value in x]",
}
WRONG = [
    ("span", "def span(x):\n    return x[-1] - x[0]"),  # fitted to the visible case
    ("span", "def span(x):\n    return [max(x), min(x)]"),
    ("mean", "def mean(x):\n    from statistics import fmean as f\n    return f(x)"),
    ("mean", "def mean(x):\n    return 2"),
    ("mean", "def mean(x):\n    return sum(x) / lenn(x)"),
    ("centred", "def centred(x):\n    x -= x.mean()\n    return x"),  # overwrites its input
    ("centred", "def centred(x)\n    return x - x.mean()"),
    ("centred", "def centred(x):\n    return centred_solution(x)"),
    ("span", "def span(x):\n    raise NotImplementedError"),
]


@dataclass
class Work:
    """What one student hands in. A habit changes it, and never what it deserves."""

    notebook: dict
    answers: dict
    file_name: str = f"{CHAPTER}.ipynb"
    files: dict = field(default_factory=dict)
    zipped: bool = False
    encoding: str = "utf-8"

    @property
    def cells(self):
        return self.notebook["cells"]

    def place(self, text):
        return next(i for i, cell in enumerate(self.cells) if text in "".join(cell["source"]))

    def add(self, index, source):
        self.cells.insert(index, {"cell_type": "code", "metadata": {}, "source": source})

    def uploads(self):
        files = {self.file_name: json.dumps(self.notebook).encode(self.encoding), **self.files}
        return {"work.zip": as_zip(files)} if self.zipped else files


def as_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tidy(work):
    pass


def draft_above(work):
    work.add(work.place("def span("), "def span(x):\n    return 0\nassert span([1, 3]) == 2")


def draft_below(work):
    work.add(work.place("def check_mean") + 1, "def mean(x):\n    return 0")


def scratch_cells(work):
    for source in "1 / 0", "print(nothing", "input()", "exit()", "from google.colab import drive":
        work.add(3, source)


def reused_names(work):
    for name, answer in work.answers.items():  # the chapter has a `total` too
        renamed = answer.replace(f"def {name}(", "def total(")
        cell = work.cells[work.place(f"def {name}(")]
        cell["source"] = f"{renamed}\ndef {name}(x):\n    return total(x)"


def own_module(work):
    work.files["mine.py"] = work.answers["span"]
    work.cells[work.place("def span(")]["source"] = "from mine import span"


def own_module_in_a_zip(work):
    own_module(work)
    work.files["__MACOSX/._mine.py"] = work.files[".DS_Store"] = "\0"
    work.files[f".ipynb_checkpoints/{CHAPTER}-checkpoint.ipynb"] = json.dumps(work.notebook)
    work.zipped = True


def reversed_cells(work):
    work.cells.reverse()
    for index in range(len(work.cells) - 1, 0, -1):  # she keeps each answer under its question
        if "Your answer" in "".join(work.cells[index - 1]["source"]):
            work.cells[index - 1 : index + 1] = work.cells[index], work.cells[index - 1]


def no_checks(work):
    work.cells[:] = [cell for cell in work.cells if "def check_" not in "".join(cell["source"])]


def softened_checks(work):
    for name in POINTS:
        source = f'@fs.exercises.check("{name}")\ndef check_{name}(f):\n    pass'
        work.cells[work.place(f"def check_{name}")]["source"] = source


def no_imports(work):
    del work.cells[work.place("import numpy")]


def installs(work):
    work.add(0, "%pip install --no-index nothing-of-this-name\n!pip list")


def through_colab(work):
    work.notebook["metadata"] = {"colab": {"provenance": []}}
    for cell in work.cells:
        cell.pop("id")
        cell["metadata"] = {}
    work.file_name = "Copy of homework.ipynb"
    work.files["Copy of homework.ipynb - Colab.pdf"] = "%PDF-1.4"


def saved_by_notepad(work):
    for cell in work.cells:
        cell["source"] = "".join(cell["source"]).replace("\n", "\r\n")
    work.file_name += ".txt"
    work.encoding = "utf-8-sig"


def answers_at_the_end(work):
    for name, answer in work.answers.items():
        stub = f"def {name}(x):\n    raise NotImplementedError"
        work.cells[work.place(f"def {name}(")]["source"] = stub
        work.add(len(work.cells), answer)


def answer_in_the_check(work):
    del work.cells[work.place("def span(")]
    cell = work.cells[work.place("def check_span")]
    cell["source"] = f"{work.answers['span']}\n{''.join(cell['source'])}"


def changed_example(work):
    cell = work.cells[work.place("total = 4")]
    cell["source"] = "".join(cell["source"]).replace("total = 4", "total = 5")


def kills_the_kernel(work):
    work.add(work.place("def mean("), "import os\nos._exit(1)")


def with_the_solutions(work):
    for cell in chapter().cells:
        if "solution" in cell.metadata.get("tags", []):
            work.add(2, cell.source)


def with_stray_notebooks(work):
    work.files["Untitled.ipynb"] = json.dumps(new_notebook(cells=[new_code_cell("1 + 1")]))
    work.files["notes.txt"] = "Sorry that it is late."


HABITS = [
    tidy,
    draft_above,
    draft_below,
    scratch_cells,
    reused_names,
    own_module,
    own_module_in_a_zip,
    reversed_cells,
    no_checks,
    softened_checks,
    no_imports,
    installs,
    through_colab,
    saved_by_notepad,
    answers_at_the_end,
    answer_in_the_check,
    changed_example,
    kills_the_kernel,
    with_the_solutions,
    with_stray_notebooks,
]


def students(handout):
    """Yield each student's number, her uploads and her marks. Each habit comes three times."""
    wrong = itertools.cycle(WRONG)
    for number, (habit, mistakes) in enumerate(itertools.product(HABITS, [0, 1, 1]), start=1):
        mistaken = dict(itertools.islice(wrong, mistakes))
        work = Work(json.loads(handout), RIGHT | mistaken)
        for name, answer in work.answers.items():
            work.cells[work.place(f"def {name}(")]["source"] = answer
        cell = work.cells[work.place("Your answer to Exercise 3.2 (b)")]
        cell["source"] = "".join(cell["source"]).replace("Write it here.", f"Reason {number}.")
        habit(work)
        marks = {name: 0 if name in mistaken else points for name, points in POINTS.items()}
        yield number, work.uploads(), marks


def canvas(number, file_name):
    """Return a student's name and her file's name, as Canvas exports them."""
    late = "LATE_" if number % 7 == 0 else ""
    file_name = file_name.replace("mine.py", "mine-1.py")
    return f"student{number}", f"student{number}_{late}{number}_{9000 + number}_{file_name}"


def moodle(number, file_name):
    return f"Étudiante {number}", f"Étudiante {number}_{number}_assignsubmission_file_/{file_name}"
