"""The rules that every notebook keeps. Each yields a sentence for each breach."""

import ast
import re

from IPython.core.inputtransformer2 import TransformerManager

from fsucrl.classroom.names import bound_names, free_names

ROLES = {"exercise", "check", "solution", "answer"}
CHECK = re.compile(r'@fs\.exercises\.check\(\s*"(\w+)"(.*?)\)\ndef check_\1\(', re.S)
TITLE = re.compile(r"\{exercise\} .+ \[(?:warm-up|medium|hard), (\d+) points?\]$", re.M)
PART = re.compile(r"\*\*Part \([a-z]\)[^\n]*?\[(\d+) points?\]")
FEWEST_EXERCISES = 8
ANSWER = "**Your answer.** Write it here."


def tags(cell):
    return set(cell.metadata.get("tags", []))


def where(cell):
    return f"cell {cell.source[:50]!r}"


def code_cells(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            yield cell, list(ast.walk(ast.parse(TransformerManager().transform_cell(cell.source))))


def called(node):
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def no_outputs(notebook):
    for cell, _ in code_cells(notebook):
        if cell.outputs or cell.execution_count is not None:
            yield f"{where(cell)} has stored output"


def nothing_private(notebook):
    for cell, nodes in code_cells(notebook):
        for node in nodes:
            fields = {ast.Attribute: "attr", ast.alias: "name", ast.ImportFrom: "module"}
            name = getattr(node, fields.get(type(node), ""), None) or ""
            if any(re.match(r"_(?!_.*__$)", part) for part in name.split(".")):
                yield f"{where(cell)} uses the private name {name}"


def alt_text(notebook):
    """Figures go through show or explore. The browser test checks the images that result."""
    for cell, nodes in code_cells(notebook):
        if any(called(node) in ("plt.show", "fig.show") for node in nodes):
            yield f"{where(cell)} should use fs.plots.show(fig, alt)"
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "![](" in cell.source:
            yield f"{where(cell)} has an image without alt text"


def portable_markup(notebook):
    """JupyterLab resolves neither citations nor TeX macros."""
    for cell in notebook.cells:
        found = re.search(r"\{cite\b|\{doc\}|\\newcommand|\\def\b|```+\{", cell.source)
        if cell.cell_type == "markdown" and found:
            yield f"{where(cell)} has {found[0]}; use plain links, plain TeX and ::: fences"


def words_for_both_themes(notebook):
    """The dark theme exchanges light and dark in a figure, and keeps its hues."""
    shade = r"(black|white|dark|light|pale)(er|est|r|st)?"
    mark = r"(curve|line|band|stripe|cell|dot|bar|arrow|square|area|region|one)s?"
    for cell in notebook.cells:
        if found := re.search(rf"\b({shade} {mark}|(is|are) {shade})\b", cell.source):
            yield f"{where(cell)} says {found[0]!r}, which is false in one theme; name a hue"


def guarded_asserts(notebook):
    """A bare assert guards the prose, so it is folded away and does not stop a reader."""
    for cell, nodes in code_cells(notebook):
        if tags(cell) & {"check", "hidden"}:
            continue
        guards = [
            node
            for node in nodes
            if isinstance(node, ast.With)
            and called(node.items[0].context_expr) == "fs.exercises.guard"
        ]
        guarded = {inner for guard in guards for inner in ast.walk(guard)}
        loose = [node for node in nodes if isinstance(node, ast.Assert) and node not in guarded]
        folded = tags(cell) & {"hide-input", "hide-cell"}
        if guards and not folded:
            yield f"{where(cell)} shows a guard; move it to a folded cell"
        if any(folded or node.msg is None for node in loose):
            yield f"{where(cell)} needs `with fs.exercises.guard():` around its asserts"


def removable_solutions(notebook):
    for cell in notebook.cells:
        solution = "solution" in tags(cell)
        if cell.cell_type == "markdown":
            whole = re.fullmatch(
                r"(:{3,})\{solution\} \S+\n:class: dropdown\n.*\n\1\s*", cell.source, re.S
            )
            if (solution or "{solution}" in cell.source) and not (solution and whole):
                yield f"{where(cell)} should be one dropdown {{solution}}, tagged solution"
        elif solution:
            hidden = cell.metadata.get("jupyter", {})
            folded = hidden.get("source_hidden") and hidden.get("outputs_hidden")
            if not (folded and "hide-cell" in tags(cell)):
                yield f"{where(cell)} needs hide-cell, source_hidden and outputs_hidden"
            if not cell.source.startswith("# Solution"):
                yield f"{where(cell)} should start with '# Solution', the line seen when folded"
        if "hidden" in tags(cell) and not solution:
            yield f"{where(cell)} holds hidden cases but is not tagged solution"
        if "wrong" in cell.metadata and not solution:
            yield f"{where(cell)} holds a wrong answer but is not tagged solution"


def exercises(notebook):
    """Yield each exercise's statement, and the cells from there to the next exercise."""
    starts = [i for i, cell in enumerate(notebook.cells) if "{exercise}" in cell.source]
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        yield notebook.cells[start], notebook.cells[start + 1 : end]


def role(cell):
    """Return a letter for a code cell: e(xercise), c(heck), h(idden), s(olution), or none."""
    for tag in "exercise", "check", "hidden", "solution":
        if cell.cell_type == "code" and tag in tags(cell):
            return tag[0]
    return ""


def coded_parts(cells):
    """Yield the cells of each coded part by their roles, with the first of its solutions."""
    coded = [cell for cell in cells if role(cell)]
    for found in re.finditer("ech?s", "".join(map(role, coded))):
        yield dict(zip(found[0], coded[found.start() :], strict=False))


def complete_exercises(notebook):
    """Each exercise has a hint and a solution; a coded part has its cells in order."""
    for cell in notebook.cells:
        if "{exercise}" in cell.source:
            break
        if tags(cell) & ROLES:
            yield f"{where(cell)} is tagged as part of an exercise, but follows none"
    names = []
    for first, rest in exercises(notebook):
        if first.source.count("{exercise}") > 1 or ":label: " not in first.source:
            yield f"{where(first)} should hold one exercise, with a label"
        parts = [cell for cell in rest if PART.match(cell.source)]
        if not any("{hint}" in cell.source for cell in [first, *parts]):
            yield f"{where(first)} has no hint"
        if not any(tags(cell) & {"solution", "hidden"} == {"solution"} for cell in rest):
            yield f"{where(first)} has no solution"
        if not re.fullmatch("(ech?s|s)*", "".join(map(role, rest))):
            yield f"{where(first)} needs cells tagged exercise, check, hidden, solution, in order"
        for part in coded_parts(rest):
            found = CHECK.search(part["c"].source)
            if not found or found[1] in names:
                yield f'{where(part["c"])} needs check("NAME") on check_NAME, with NAME unique'
                continue
            name = found[1]
            names.append(name)
            solution = part["s"]
            verified = re.search(rf"check_{name}\.verify\(\s*{name}_solution\s*\)", solution.source)
            if not verified or not solution.metadata.get("wrong"):
                yield f"{where(solution)} needs check_{name}.verify({name}_solution) and `wrong`"
            if "h" in part and f"@check_{name}.hidden\n" not in part["h"].source:
                yield f"{where(part['h'])} needs @check_{name}.hidden"


def hidden_cases(notebook):
    """Each coded part has hidden cases, and its stub says what to return."""
    for _, rest in exercises(notebook):
        for part in coded_parts(rest):
            if "h" not in part:
                yield f"{where(part['c'])} has no hidden cases"
            if '"""' not in part["e"].source:
                yield f"{where(part['e'])} needs a docstring that says what to return"


def self_contained_checks(notebook):
    """A check needs no variable of the chapter, which a student may have changed."""
    known = {"check": {"np", "fs"}, "hidden": {"np", "fs"}}
    for cell, _ in code_cells(notebook):
        for tag in tags(cell) & set(known):
            if missing := free_names(cell.source) - known[tag]:
                yield f"{where(cell)} uses {sorted(missing)}; define or import them in that cell"
            for later in {tag, "hidden"}:
                known[later] |= bound_names(cell.source)


def stated_points(notebook):
    """A title gives the difficulty and the points, which are the sum of those of its parts."""
    for first, rest in exercises(notebook):
        title = TITLE.search(first.source)
        if not title:
            yield f"{where(first)} needs a title that ends like [medium, 3 points]"
            continue
        starts = [i for i, cell in enumerate(rest) if PART.match(cell.source)]
        parts = [
            (int(PART.match(rest[start].source)[1]), rest[start:end])
            for start, end in zip(starts, [*starts[1:], None], strict=False)
        ] or [(int(title[1]), rest)]
        if sum(points for points, _ in parts) != int(title[1]):
            yield f"{where(first)} has parts whose points do not add up to {title[1]}"
        for points, cells in parts:
            tasks = [cell for cell in cells if tags(cell) & {"check", "answer"}]
            if len(tasks) != 1:
                yield f"{where(first)} needs one check or one cell tagged answer, in each part"
            elif role(tasks[0]) and not re.search(rf"\bpoints={points}\b", tasks[0].source):
                yield f"{where(tasks[0])} needs points={points}"


def answer_cells(notebook):
    """The cell for a written answer is the same everywhere, and the site leaves it out."""
    for cell in notebook.cells:
        if "answer" in tags(cell) and (cell.source != ANSWER or "remove-cell" not in tags(cell)):
            yield f"{where(cell)} should read {ANSWER!r}, and be tagged remove-cell too"


def enough_practice(notebook):
    """A chapter has eight exercises, from a warm-up in its text to a hard one, and a quiz."""
    titles = [found[0] for cell in notebook.cells for found in TITLE.finditer(cell.source)]
    if len(titles) < FEWEST_EXERCISES:
        yield f"there are {len(titles)} exercises; a chapter needs {FEWEST_EXERCISES}"
    if not any("[hard," in title for title in titles):
        yield "no exercise is hard"
    text = "\n".join(cell.source for cell in notebook.cells).partition("\n## Exercises")[0]
    if "[warm-up," not in text:
        yield "no warm-up comes in the text, before the heading Exercises"
    quizzes = [cell for cell in notebook.cells if "fs.widgets.quiz(" in cell.source]
    if not quizzes:
        yield "there is no quiz"
    for cell in quizzes:
        folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        if not folded or not tags(cell) >= {"quiz", "remove-input"}:
            yield f"{where(cell)} shows the answers; it needs quiz, remove-input and source_hidden"


RULES = [
    no_outputs,
    nothing_private,
    alt_text,
    words_for_both_themes,
    guarded_asserts,
    portable_markup,
    removable_solutions,
    complete_exercises,
    answer_cells,
]

MARKING_RULES = [hidden_cases, self_contained_checks, stated_points]
