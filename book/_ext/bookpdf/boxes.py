"""Results, proofs, exercises and notes, with the numbers that the site gives them."""

import re

from docutils import nodes
from sphinx.locale import admonitionlabels
from sphinx_exercise.nodes import exercise_subtitle, is_exercise_node
from sphinx_proof.nodes import proof_node

from .markup import command, environment, raw, replace

PART_HEADING = re.compile(r"Part \(\w\) \[[^]]*\]")


def number(env, docname, counter, node):
    numbers = env.toc_fignumbers.get(docname, {}).get(counter, {})
    return ".".join(map(str, numbers.get(node["ids"][0], ())))


def content(box):
    """Return what a box holds beside its title, which may be wrapped in a section."""
    children = []
    for child in box.children:
        if isinstance(child, nodes.section):
            children += child.children
        elif not isinstance(child, nodes.title):
            children.append(child)
    return children


def exercise_title(exercise):
    """Return an exercise's name, and its difficulty and points, as two lists."""
    subtitle = exercise[0].next_node(exercise_subtitle)
    name = [node.deepcopy() for node in subtitle.children] if subtitle else []
    if name and isinstance(name[-1], nodes.Text) and name[-1].endswith("]"):
        words, _, worth = name[-1].astext().rpartition("[")
        return [*name[:-1], nodes.Text(words.rstrip())], [nodes.Text(worth[:-1])]
    return name, []


def anchors(docname, node):
    return [command("bookanchor", f"{docname}:{name}") for name in node["ids"]]


def prepare(page, env):
    docname = page["docname"]
    for formula in page.findall(nodes.math_block):
        if formula.get("label"):
            formula["number"] = number(env, docname, "displaymath", formula)
    run_in_parts(page)
    # From the last to the first, so that a box is done before the one that holds it.
    for box in reversed(list(page.findall(nodes.Admonition))):
        if is_exercise_node(box):
            replace(box, exercise(box, env, docname))
        elif "realtype" in box:
            replace(box, result(box, env, docname))
        elif isinstance(box, proof_node):
            replace(box, proof(box[0]))
        elif not isinstance(box.parent, proof_node):
            replace(box, note(box, docname))


def run_in_parts(page):
    """Join a part's heading to its text, so that no page ends between the two."""
    for heading in list(page.findall(nodes.paragraph)):
        if PART_HEADING.fullmatch(heading.astext()):
            text = heading.next_node(descend=False, siblings=True)
            if isinstance(text, nodes.paragraph):
                text[:0] = [*heading.children, nodes.Text(" ")]
                heading.parent.remove(heading)


def result(box, env, docname):
    heading = (
        f"{box['realtype'].title()} {number(env, docname, box['countertype'], box)}"
    )
    name = [*anchors(docname, box), raw(heading)]
    return environment("bookresult", content(box), name, box[0].children)


def exercise(box, env, docname):
    heading = f"Exercise {number(env, docname, 'exercise', box)}"
    # sphinx-exercise refers to the second of these from within the same page.
    name = [*anchors(docname, box), *anchors("exercise", box), raw(heading)]
    return environment("bookexercise", content(box), name, *exercise_title(box))


def proof(box):
    opening = box.next_node(nodes.Text)  # sphinx-proof has put the word in the text
    rest = nodes.Text(opening.removeprefix("Proof."))
    replace(opening, [command("bookproofword"), rest])
    return environment("bookproof", box.children)


def note(box, docname):
    if isinstance(box[0], nodes.title):
        title = box[0].children
    else:
        title = [nodes.Text(str(admonitionlabels[box.tagname]))]
    return environment("booknote", content(box), [*anchors(docname, box), *title])
