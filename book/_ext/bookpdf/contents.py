"""The order of the book: its parts and chapters, and then the matter at the back."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from docutils import nodes
from sphinx import addnodes

from fsucrl.classroom.book import chapter_mark

from . import back, boxes, cells
from .markup import block

LEFT_OUT = (
    "book/reference"  # the pages whose names begin so are for look-up on a screen
)
OWN_LABEL = re.compile(r"(Primer \w+|Problem set \d+): ")


def assemble(env, folder):
    """Return the book as a list of nodes, and the names of the pages in it."""
    book, docnames, at_the_back = [], set(), defaultdict(list)
    for caption, names in parts(env):
        if caption:
            book.append(block("part", [nodes.Text(caption)]))
        for docname in names:
            page = read(env, docname)
            label, mark = take_label(page, env)
            cells.prepare(page, Path(folder))
            title = page.next_node(nodes.title).astext()
            heading = f"{label}: {title}" if label else title
            for chapter, taken in back.take(page, env).items():
                boxes.prepare(taken, env)
                section = block("booksection", [nodes.Text(heading)])
                at_the_back[chapter] += [section, taken]
            boxes.prepare(page, env)
            book += [block("booknextchapter", label, mark), page]
            docnames.add(docname)
    if at_the_back:
        solved = back.SOLUTIONS in at_the_back
        book.append(
            block("part", "Hints and solutions" if solved else "Hints and answers")
        )
    for chapter in back.HINTS, back.ANSWERS, back.SOLUTIONS:
        if chapter in at_the_back:
            book += [block("bookbackchapter", chapter), *at_the_back[chapter]]
    return book, docnames


def parts(env):
    """Yield each part's caption and pages. The first page stands before every part."""
    root = env.config.root_doc
    yield None, [root]
    for toctree in env.tocs[root].findall(addnodes.toctree):
        yield toctree.get("caption"), list(with_subpages(env, toctree["includefiles"]))


def with_subpages(env, docnames):
    for docname in docnames:
        if not docname.startswith(LEFT_OUT):
            yield docname
            yield from with_subpages(env, env.toctree_includes.get(docname, []))


def read(env, docname):
    page = addnodes.start_of_file(
        "", *env.get_doctree(docname).children, docname=docname
    )
    for toctree in list(page.findall(addnodes.toctree)):
        toctree.parent.remove(toctree)
    return page


def take_label(page, env):
    """Return a page's label and mark, such as "Primer A" and "A", if it has them."""
    docname = page["docname"]
    if numbers := env.toc_secnumbers.get(docname, {}).get(""):
        return f"Chapter {numbers[0]}", str(numbers[0])
    title = page.next_node(nodes.title)
    if found := OWN_LABEL.match(title[0].astext()):
        title[0] = nodes.Text(title[0].astext()[found.end() :])
        return found[1], chapter_mark(PurePosixPath(docname).name)
    return "", ""
