"""The few sentences of the prose that go on a slide."""

import re

from .markup import Block, count_words, split_sentences

_FEWEST_WORDS = 9  # a shorter sentence, such as "So", needs its neighbour
_MOST_WORDS = 55  # an excerpt takes no further sentence beyond this
_MOST_TOPICS = 4
_LONGEST_SETTING = 110  # words before the opening question

_REFERS_BACK = re.compile(
    r"\W*(Its?|They|Their|This|These|That|Those|Both|Then|So|But|Hence|We call (it|this|them))\b"
)
_CONTINUES = re.compile(r"[a-z]|Here \$")
_NAMES_TABLE = re.compile(r"\b[Tt](he|his) (next )?table\b")
_ANNOUNCES = re.compile(
    r"Here (is|are)\b|(We|Let us) (now |can )?(check|compare|compute|count|measure|run|test|try)\b"
)
_ASKS = re.compile(r"slider|\b(Move|Drag|Slide)\b|\?$")


def opening_question(paragraphs: list[Block]) -> list[str]:
    """Return the setting and then the question, if the last paragraph asks one."""
    sentences = _sentences(paragraphs[-1])
    asks = [index for index, sentence in enumerate(sentences) if sentence.endswith("?")]
    if not asks:
        return []
    setting = [*(block.source for block in paragraphs[:-1]), " ".join(sentences[: asks[0]])]
    while len(setting) > 1 and count_words(" ".join(setting)) > _LONGEST_SETTING:
        setting.pop(0)
    return [*setting, " ".join(sentences[asks[0] : asks[-1] + 1])]


def introduction(before: Block) -> str:
    """Return the end of the paragraph before an equation, a list or a table."""
    sentences = _sentences(before)
    chosen = sentences[-1:]
    for sentence in reversed(sentences[:-1]):
        words = count_words(" ".join(chosen))
        has_room = words + count_words(sentence) <= _MOST_WORDS
        if words >= _FEWEST_WORDS and not (has_room and _REFERS_BACK.match(chosen[0])):
            break
        chosen.insert(0, sentence)
    return " ".join(chosen)


def continuation(after: Block) -> str:
    """Return the rest of a sentence that an equation interrupts, or that defines its symbols."""
    first = "".join(_sentences(after)[:1])
    return first if _CONTINUES.match(first) else ""


def key_points(paragraph: Block) -> list[str]:
    """Return the sentences with bold words: those define a term or state a finding."""
    sentences = _sentences(paragraph)
    points = []
    for index, sentence in enumerate(sentences):
        if sentence.startswith("**") and sentence.endswith("**"):
            points.append(_beginning(sentences[index:]))
        elif "**" in sentence:
            has_subject_before = index > 0 and _REFERS_BACK.match(sentence)
            if has_subject_before and "**" not in sentences[index - 1]:
                sentence = f"{sentences[index - 1]} {sentence}"
            points.append(sentence)
    return points


def topics(paragraphs: list[Block]) -> list[str]:
    """Return how the first paragraphs begin, for a section that has only prose."""
    return [_beginning(_sentences(paragraph)) for paragraph in paragraphs[:_MOST_TOPICS]]


def result_caption(before: Block, after: Block) -> str:
    """Return the sentence that announces a computed table, or else the first comment on it."""
    earlier = _sentences(before)[::-1]
    later = _sentences(after)
    naming = [text for text in earlier + later[:2] if _NAMES_TABLE.search(text)]
    announcing = [text for text in earlier if _ANNOUNCES.match(text)]
    if naming or announcing:
        return (naming + announcing)[0]
    return _beginning(later) or introduction(before)


def widget_prompt(before: Block) -> str:
    """Return what the text asks the reader to try, from its first mention of a slider."""
    sentences = _sentences(before)
    asks = [index for index, sentence in enumerate(sentences) if _ASKS.search(sentence)]
    if not asks:
        return ""
    start = asks[0]
    if start > 0 and sentences[start].endswith("?"):  # a question needs its subject
        start -= 1
    chosen = sentences[start:]
    while len(chosen) > 1 and count_words(" ".join(chosen)) > _MOST_WORDS:
        chosen.pop()
    return " ".join(chosen)


def _sentences(block: Block) -> list[str]:
    return split_sentences(block.source) if block.kind == "paragraph" else []


def _beginning(sentences: list[str]) -> str:
    """Return as few of the first sentences as can stand alone."""
    chosen: list[str] = []
    for sentence in sentences:
        if count_words(" ".join(chosen)) < _FEWEST_WORDS:
            chosen.append(sentence)
    return " ".join(chosen)
