"""Tidy the folded cells of a web page, where nothing runs and each fold is a bar."""

import itertools

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import solution_node

CONTENTS = {"tag_check": "the check", "tag_solution": "the solution's code"}


def is_cell(node) -> bool:
    return isinstance(node, nodes.container) and node.get("nb_element") == "cell_code"


def is_folded(node) -> bool:
    return is_cell(node) and node.get("hide_mode") in ("input", "all")


def outputs(cell) -> list:
    return [
        part for part in cell.children if part.get("nb_element") == "cell_code_output"
    ]


def is_only_a_bar(node) -> bool:
    return is_folded(node) and (node["hide_mode"] == "all" or not outputs(node))


def contents(cell) -> str:
    """Say what a folded cell holds."""
    return next(
        (CONTENTS[tag] for tag in CONTENTS if tag in cell["classes"]), "the code"
    )


def following(node):
    return node.next_node(descend=False, siblings=True)


def drop_what_needs_a_kernel(cell):
    """A guard, and a check's verdict, matter only to a reader who changes the code."""
    if "tag_guard" in cell["classes"]:
        cell.parent.remove(cell)
    elif "tag_check" in cell["classes"]:
        for output in outputs(cell):
            cell.remove(output)


def join_to_neighbour(cell):
    """Move a cell into a neighbouring fold of the same kind, if there is one."""
    before, after = cell.previous_sibling(), following(cell)
    is_solution = "tag_solution" in cell["classes"]
    if is_solution and isinstance(after, solution_node):
        cell.parent.remove(cell)
        del cell["hide_mode"]
        after[-1].insert(0, cell)
    elif is_solution and isinstance(before, solution_node):
        cell.parent.remove(cell)
        del cell["hide_mode"]
        before[-1].append(cell)
    elif is_folded(after) and contents(after) == contents(cell) and not outputs(cell):
        cell.parent.remove(cell)
        after[0].insert(0, cell[0].children)


def put_bars_in_rows(parent):
    """Let neighbouring bars share one line."""
    for are_bars, group in itertools.groupby(list(parent.children), key=is_only_a_bar):
        if are_bars:
            bars = list(group)
            start = parent.index(bars[0])
            parent[start : start + len(bars)] = [
                nodes.container("", *bars, classes=["fs-folds"])
            ]


def shorten_title(solution):
    """Keep the exercise's number, but not its title, which stands just above."""
    if link := solution[0].next_node(nodes.reference):
        del link[1:]


class TidyFolds(SphinxPostTransform):
    default_priority = 190  # just before MyST-NB folds the cells
    formats = ("html",)

    def run(self, **kwargs):
        for solution in self.document.findall(solution_node):
            shorten_title(solution)
        for cell in list(self.document.findall(is_folded)):
            drop_what_needs_a_kernel(cell)
        for cell in list(self.document.findall(is_only_a_bar)):
            join_to_neighbour(cell)
        folded = list(self.document.findall(is_folded))
        for cell in folded:
            cell["prompt_show"] = f"Show {contents(cell)}"
            cell["prompt_hide"] = f"Hide {contents(cell)}"
        for parent in {cell.parent for cell in folded}:
            put_bars_in_rows(parent)


def setup(app):
    app.add_post_transform(TidyFolds)
    return {"parallel_read_safe": True}
