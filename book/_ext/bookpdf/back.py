"""Hints, quiz answers and solutions move to the back, with links both ways."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from string import ascii_uppercase

from docutils import nodes
from sphinx import addnodes
from sphinx.errors import ExtensionError
from sphinx_exercise.nodes import is_exercise_node, solution_node

from . import boxes
from .markup import block, command, environment, raw, replace
from .outputs import quiz

HINTS, ANSWERS, SOLUTIONS = "Hints", "Answers to the quizzes", "Solutions"
PART = re.compile(r"Part (\(\w\))")


@dataclass
class Exercise:
    node: nodes.Element
    hints: list = field(default_factory=list)
    solution: list = field(default_factory=list)


def take(page, env):
    """Take out of a page what belongs at the back. Return it by the chapter there."""
    docname, taken = page["docname"], defaultdict(list)
    for exercise in take_from_exercises(page):
        node = exercise.node
        number = boxes.number(env, docname, "exercise", node)
        label, links = f"{docname}:{node['label']}", []
        for chapter, word, children in [
            (HINTS, "Hint", exercise.hints),
            (SOLUTIONS, "Solution", exercise.solution),
        ]:
            if children:
                name = boxes.exercise_title(node)[0]
                arguments = f"{word}:{label}", label, f"Exercise {number}", name
                taken[chapter] += [block("bookentry", *arguments), *children]
                links.append(command("booklink", word, f"{word}:{label}"))
        if links:
            node += block("booklinks", links)
    for count, node in enumerate(list(page.findall(quiz))):
        label = f"{docname}:quiz-{count}"
        heading = block("bookentry", f"Answers:{label}", label, "Quiz", "")
        taken[ANSWERS] += [heading, answers(node["questions"])]
        drop_the_call_to_click(node)
        replace(node, [block("bookquiz", label), questions(node["questions"])])
    # Under this node, references within the page still lead to the page.
    return {
        chapter: addnodes.start_of_file("", *children, docname=docname)
        for chapter, children in taken.items()
    }


def take_from_exercises(page):
    """A hint or a solution's cell belongs to the last exercise and part before it."""
    exercises, current, part = {}, None, ""
    for node in list(page.findall(nodes.Element)):
        if is_exercise_node(node):
            current = exercises[node["label"]] = Exercise(node)
            part = ""
        elif isinstance(node, nodes.strong) and (
            found := PART.fullmatch(node.astext())
        ):
            part = found[1]
        elif isinstance(node, nodes.hint) and current:
            if part:
                node.next_node(nodes.paragraph).insert(0, command("bookpartmark", part))
            current.hints += node.children
            node.parent.remove(node)
        elif isinstance(node, solution_node):
            owner = exercises.get(node["target_label"])
            anchors = boxes.anchors(page["docname"], node)
            move(node, [*anchors, *boxes.content(node)], owner, page)
        elif "tag_solution" in node["classes"]:
            is_part = part and node.get("answers_a_stub")
            heading = [block("bookcodefor", part)] if is_part else []
            move(node, [*heading, *node.children], current, page)
    return exercises.values()


def move(solution, children, exercise, page):
    if exercise is None:
        raise ExtensionError(f"{page['docname']} has a solution before its exercise")
    exercise.solution += children
    solution.parent.remove(solution)


def drop_the_call_to_click(node):
    cell = node.parent.parent
    before = cell.previous_sibling()
    if before is not None and before.astext().startswith("Choose an answer"):
        cell.parent.remove(before)


def questions(asked):
    items = []
    for question in asked:
        choices = [item(choice.text) for choice in question.choices]
        items += [item(question.text), environment("bookchoices", choices)]
    return environment("bookquestions", items)


def answers(asked):
    """Give the right choice and its reason, and then why each other one is wrong."""
    items = []
    for question in asked:
        lettered = list(zip(ascii_uppercase, question.choices, strict=False))
        for letter, choice in sorted(lettered, key=lambda pair: not pair[1].is_right):
            name = "bookright" if choice.is_right else "bookwrong"
            items.append(block(name, letter, choice.reason))
    return environment("bookquestions", items)


def item(children):
    return nodes.inline("", "", raw("\n\\item "), *children)
