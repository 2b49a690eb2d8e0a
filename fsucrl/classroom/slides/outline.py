"""Which slides a chapter gets, and what goes on each.

A slide may hold more than fits. Only the browser knows, so ``fit.js`` divides it there.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from . import excerpts
from .markup import Block, split_blocks, split_sentences

_OBJECTIVES = "In this chapter"
_TAKEAWAYS = "What to take away"
_QUIZ = "Check your understanding"
_LITERATURE = "Notes on the literature"

_EXHIBITS = ("figure", "widget", "result", "table")  # each has a slide of its own
_DISPLAYS = ("equation", "list")  # these share slides of text
_POINTS = re.compile(r" \[[\w-]+, \d+ points?\]")
_FINDING = re.compile(r"\*\*([^*\s]+\s){2}")  # opens with three or more bold words
_NOTHING = Block("nothing", "")


@dataclass
class Slide:
    """A slide, with its heading, text and notes in Markdown."""

    kind: str  # its class in deck.css, such as "statement" or "figure"
    heading: str
    section: str = ""  # shown above the heading
    text: list[str] = field(default_factory=list)
    output: str = ""  # a cell's HTML, which goes under the text
    alt: str = ""  # plain text, shown if there is no other
    notes: list[str] = field(default_factory=list)


def outline(blocks: Iterable[Block], name: str) -> list[Slide]:
    """Return a chapter's slides. The first is its title, which is `name` if it has none."""
    padded = [_NOTHING, *blocks, _NOTHING]
    deck = _Outline(name)
    for before, block, after in zip(padded, padded[1:], padded[2:], strict=False):
        deck.add(before, block, after)
    deck.end_passage()
    return deck.slides


class _Outline:
    """Reads the blocks in order, and adds each to a slide or to its notes.

    A passage is the text from one heading to the next.
    """

    def __init__(self, name: str) -> None:
        self.slides = [Slide("title", name)]
        self.section = ""
        self.heading = name  # of the passage
        self.paragraphs: list[Block] = []  # of the passage
        self.earlier = 1  # how many slides came before the passage

    def add(self, before: Block, block: Block, after: Block) -> None:
        if block.kind in ("heading", "unshown heading"):
            self._add_heading(block)
        elif block.kind == "question":
            self.slides.append(Slide("question", _QUIZ, output=block.source))
        elif self.section == _LITERATURE:
            return
        elif block.kind == "box":
            self._add_box(block)
        elif block.kind == "part":
            self._add_part(block)
        elif block.kind in _EXHIBITS:
            self._add_exhibit(before, block, after)
        elif block.kind in _DISPLAYS:
            self._add_display(before, block, after)
        elif block.kind == "paragraph":
            self._add_paragraph(before, block, after)
        else:
            self.slides[-1].notes.append(block.source)

    def end_passage(self) -> None:
        """Drop the slides that hold too little, and give a passage of plain prose one slide."""
        slides = self.slides[self.earlier :]
        del self.slides[self.earlier :]
        for slide in slides:
            if _is_lone_term(slide):
                self.slides[-1].notes += slide.notes
            else:
                self.slides.append(slide)
        if self.section and self.paragraphs and len(self.slides) == self.earlier:
            slide = self._start("text", self.heading)
            slide.text.append(_bullets(excerpts.topics(self.paragraphs)))
            slide.notes += [paragraph.source for paragraph in self.paragraphs]

    def _start(self, kind: str, heading: str) -> Slide:
        section = "" if heading == self.section else self.section
        self.slides.append(Slide(kind, heading, section))
        return self.slides[-1]

    def _show(self, *texts: str) -> None:
        """Add to the passage's slide of text, or start one if another slide has come between."""
        last = self.slides[-1]
        if (last.kind, last.heading) != ("text", self.heading):
            last = self._start("text", self.heading)
        last.text += filter(None, texts)

    def _add_heading(self, block: Block) -> None:
        self.end_passage()
        hashes, _, self.heading = block.source.partition(" ")
        if hashes == "#" and len(self.slides) == 1:
            self.slides[0].heading = self.heading
        elif hashes in ("#", "##"):
            self.section = self.heading
            if block.kind == "heading" and self.section not in (_TAKEAWAYS, _QUIZ, _LITERATURE):
                self._start("section", self.heading)
        self.paragraphs = []
        self.earlier = len(self.slides)

    def _add_box(self, box: Block) -> None:
        if box.heading == "Proof":
            self.slides[-1].notes += ["**Proof.**", box.source]
        elif box.heading == _OBJECTIVES:
            slide = self._start("text", box.heading)
            for block in split_blocks(box.source):
                is_aside = block.source.startswith("**Before you start")
                (slide.notes if is_aside else slide.text).append(block.source)
        elif box.heading.startswith("Exercise"):
            heading = _POINTS.sub("", box.heading)
            self._start("exercise", heading).text.append(_without_hints(box.source))
        elif box.heading != "Hint":
            self._start("statement", box.heading).text.append(box.source)

    def _add_part(self, part: Block) -> None:
        if self.slides[-1].kind == "exercise":  # otherwise its exercise was skipped
            self.slides[-1].text.append(_without_hints(part.source))

    def _add_exhibit(self, before: Block, block: Block, after: Block) -> None:
        slide = self._start("table" if block.kind == "result" else block.kind, self.heading)
        if before.kind == "paragraph":
            slide.notes.append(before.source)
        if block.kind == "table":
            slide.text += [excerpts.introduction(before), block.source]
            return
        slide.output = block.source
        slide.alt = block.heading
        if block.kind == "result":
            slide.text.append(excerpts.result_caption(before, after))
        elif block.kind == "widget":
            slide.text.append(excerpts.widget_prompt(before))

    def _add_display(self, before: Block, block: Block, after: Block) -> None:
        """Show an equation or a list with the words that lead into it and out of it."""
        if self.section == _TAKEAWAYS:
            self._show(block.source)
            return
        introduction = excerpts.introduction(before)
        last = self.slides[-1]
        if last.kind == "text" and last.text and introduction.startswith(last.text[-1]):
            last.text.pop()  # the same words led out of the last equation
        continuation = excerpts.continuation(after) if block.kind == "equation" else ""
        self._show(introduction, block.source, continuation)
        if before.kind == "paragraph":
            self.slides[-1].notes.append(before.source)
        self.slides[-1].notes.append(block.source)

    def _add_paragraph(self, before: Block, block: Block, after: Block) -> None:
        self.paragraphs.append(block)
        if self.section == _TAKEAWAYS:
            self._show(_bullets(split_sentences(block.source)))
            return
        if len(self.slides) > 1:
            self._add_key_points(before, block, after)
        elif question := excerpts.opening_question(self.paragraphs):
            self._start("opening", "The question").text += question
        if after.kind not in _EXHIBITS + _DISPLAYS:  # those take it into their own notes
            self.slides[-1].notes.append(block.source)

    def _add_key_points(self, before: Block, block: Block, after: Block) -> None:
        elsewhere = []  # what is shown with an equation, a list or a table
        if before.kind == "equation":
            elsewhere += split_sentences(excerpts.continuation(block))
        if after.kind in (*_DISPLAYS, "table"):
            elsewhere += split_sentences(excerpts.introduction(block))
        for point in excerpts.key_points(block):
            sentences = [text for text in split_sentences(point) if text not in elsewhere]
            if any("**" in text for text in sentences):
                self._show(" ".join(sentences))


def _is_lone_term(slide: Slide) -> bool:
    """Say whether a slide has nothing but one sentence with a bold term in it."""
    if slide.kind != "text" or len(slide.text) != 1:
        return False
    (text,) = slide.text
    is_paragraph = split_blocks(text)[0].kind == "paragraph"
    return is_paragraph and "**" in text and not _FINDING.match(text)


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {sentence}" for sentence in sentences)


def _without_hints(source: str) -> str:
    """Drop an exercise's hints, whether they are boxes or folded HTML."""
    source = re.sub(r"<details\b.*?</details>", "", source, flags=re.S)
    return "\n\n".join(block.source for block in split_blocks(source) if block.kind != "box")
