"""The HTML of a deck, and of the page that lists the decks."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from ..book import Json, chapter_mark
from .chapters import Book
from .content import content
from .libraries import FOLDER
from .markup import cited_labels, equation_html, line_to_html, to_html
from .outline import Slide, outline

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{folder}/reveal.css" media="screen">
<link rel="stylesheet" href="{folder}/deck.css">
</head>
{body}
</html>
"""
_SCRIPTS = ("reveal.js", "reveal-notes.js", "fit.js", "deck.js", "mathjax.js")
_KEYS = {
    "→, Space, Page Down, or a swipe": "Next slide",
    "←, Page Up": "Previous slide",
    "Tab, then ← and →": "Move a slider. Space and Page Down still turn the slide.",
    "Esc": "Leave a slider, or see all the slides",
    "F": "Full screen",
    "S": "Speaker's notes, with the chapter's text and proofs",
    "Ctrl+P or ⌘P": "Print, with one slide on a page",
}


def deck_page(name: str, notebook: Json, book: Book) -> str:
    """Return the deck of a notebook that has run."""
    slides = outline(content(notebook), name)
    chapter = _chapter_name(name)
    slides[0].section = chapter
    footer = f'<a href="index.html">{escape(chapter or name)}</a>'
    sections = "\n".join(_slide_html(slide, footer, book) for slide in slides)
    scripts = "\n".join(f'<script src="{FOLDER}/{script}"></script>' for script in _SCRIPTS)
    body = (
        f'<body class="fitting">\n<div class="reveal"><div class="slides">\n{sections}\n'
        f"</div></div>\n{scripts}\n</body>"
    )
    return _PAGE.format(title=escape(slides[0].heading), folder=FOLDER, body=body)


def index_page(names: Sequence[str], book: Book) -> str:
    """Return a page with a link to each of these decks, and the keys that work in them."""
    links = []
    for name in names:
        title = outline(content(book.notebooks[name]), name)[0].heading
        link = f'<a href="{quote(name)}.html">{escape(title)}</a>'
        links.append(f"<tr><th>{escape(_chapter_name(name))}</th><td>{link}</td></tr>")
    keys = [f"<tr><th>{key}</th><td>{effect}</td></tr>" for key, effect in _KEYS.items()]
    body = (
        f'<body class="index">\n<h1>Slides</h1>\n<table>{"".join(links)}</table>\n'
        f"<h2>Keys</h2>\n<table>{''.join(keys)}</table>\n</body>"
    )
    return _PAGE.format(title="Slides", folder=FOLDER, body=body)


def _chapter_name(name: str) -> str:
    mark = chapter_mark(name)
    if mark.isalpha():
        return f"Primer {mark}"
    return f"Chapter {mark}" if mark.isdigit() else mark


def _slide_html(slide: Slide, footer: str, book: Book) -> str:
    text = "".join(to_html(piece, book.names) for piece in slide.text)
    if not text and slide.alt:
        text = f"<p>{escape(slide.alt)}</p>"
    notes = "".join(to_html(note, book.names) for note in slide.notes)
    level = "h1" if slide.kind == "title" else "h2"
    return (
        f'<section><div class="sheet {slide.kind}">'
        f"<header><p>{line_to_html(slide.section, book.names)}</p>"
        f"<{level}>{line_to_html(slide.heading, book.names)}</{level}></header>"
        f'<div class="room"><div class="body">{text}{slide.output}</div>'
        f"{_recalled_html(slide, book)}</div>"
        f"<footer>{footer}<span></span></footer></div>"
        f'<aside class="notes">{notes}</aside></section>'
    )


def _recalled_html(slide: Slide, book: Book) -> str:
    """Return the equations that a statement or an exercise cites, to stand beside it."""
    if slide.kind not in ("statement", "exercise"):
        return ""
    labels = [label for label in cited_labels(" ".join(slide.text)) if label in book.equations]
    equations = "".join(equation_html(book.equations[label]) for label in labels)
    return f'<div class="recalled">{equations}</div>' if equations else ""
