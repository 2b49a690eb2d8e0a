"""A chapter's Markdown, cut into blocks and sentences, and rendered as HTML.

The text has been through `myst.Chapter`, so a directive is a quotation that opens with a bold
heading, and a numbered equation ends with its ``\\tag``.
"""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

_PARSER = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, double_inline=True)
    .use(myst_role_plugin)
)
_KINDS = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "math_block": "equation",
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "table_open": "table",
    "blockquote_open": "quotation",
}
_BOX = re.compile(r"\*\*([^\n]*)\*\*(?:\n\n(.*))?", re.S)
_TAG = re.compile(r"\\tag\{([^{}]*)\}\s*$")
# Formulas, code, links and emphasis, inside which no sentence ends.
_UNBROKEN = re.compile(r"\$[^$]+\$|`[^`]+`|\[[^\]]*\]\([^)]*\)|\*\*.+?\*\*|\*\w[^*$]*\*", re.S)
_SENTENCE_END = re.compile(r"""(?<!\bal)(?<!\be\.g)(?<!\bi\.e)[.?!]["”)]*\s+(?=[^a-z])""")


class Block(NamedTuple):
    """A paragraph, heading, equation, list, table, quotation, box or other block."""

    kind: str
    source: str  # of a box, what lies under its heading
    heading: str = ""  # of a box: "Lemma 6.2 (Visits)"


def split_blocks(text: str) -> list[Block]:
    """Return the outermost blocks of a text."""
    lines = text.split("\n")
    blocks = []
    for token in _PARSER.parse(text):
        if token.level == 0 and token.map:
            source = "\n".join(lines[slice(*token.map)]).strip()
            blocks.append(_as_box(Block(_KINDS.get(token.type, "other"), source)))
    return blocks


def _as_box(block: Block) -> Block:
    inside = re.sub(r"^> ?", "", block.source, flags=re.M)
    if block.kind == "quotation" and (found := _BOX.fullmatch(inside)):
        return Block("box", found[2] or "", heading=found[1])
    return block


def split_sentences(paragraph: str) -> list[str]:
    """Return a paragraph's sentences, each still in Markdown."""

    def mask(found: re.Match[str]) -> str:
        ends_sentence = found[0].rstrip("*")[-1:] in (".", "?", "!")
        return "X" * (len(found[0]) - 1) + ("." if ends_sentence else "X")

    masked = _UNBROKEN.sub(mask, paragraph)
    cuts = [0, *(found.end() for found in _SENTENCE_END.finditer(masked)), len(paragraph)]
    return [paragraph[start:end].strip() for start, end in zip(cuts, cuts[1:], strict=False)]


def count_words(text: str) -> int:
    """Count a text's words, taking a formula as one."""
    return len(re.sub(r"\$+[^$]+\$+", "X", text).split())


def equations_in(text: str) -> dict[str, str]:
    """Return the TeX of a text's numbered equations, by their numbers: "(6.1)"."""
    formulas = [token.content for token in _PARSER.parse(text) if token.type == "math_block"]
    return {f"({found[1]})": tex for tex in formulas if (found := _TAG.search(tex))}


def cited_labels(text: str) -> list[str]:
    """Return the labels of the equations that a text cites, each once."""
    return list(dict.fromkeys(re.findall(r"\{eq\}`([^`]+)`", text)))


def to_html(text: str, names: Mapping[str, str]) -> str:
    """Render blocks. `names` says what each label is called."""
    return _PARSER.render(text, {"names": names})


def line_to_html(text: str, names: Mapping[str, str]) -> str:
    """Render a heading's text."""
    return _PARSER.renderInline(text, {"names": names})


def equation_html(tex: str) -> str:
    """Render a displayed equation. Its number stays outside, so MathJax gives it its own width."""
    formula = rf'<div class="math">\[{escape(_TAG.sub("", tex).strip())}\]</div>'
    found = _TAG.search(tex)
    if not found:
        return f'<div class="equation">{formula}</div>'
    number = escape(f"({found[1]})")
    return f'<div class="equation" data-number="{number}">{formula}<span>{number}</span></div>'


def _render_equation(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return equation_html(tokens[index].content)


def _render_formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return rf'<span class="math">\({escape(tokens[index].content)}\)</span>'


def _render_reference(_: Any, tokens: Sequence[Token], index: int, __: Any, env: Any) -> str:
    label = tokens[index].content
    if label not in env["names"]:
        raise ValueError(
            f"a slide cannot resolve {{{tokens[index].meta['name']}}}`{label}`; "
            "use {eq}, {prf:ref} or {numref}, with a label outside the solutions"
        )
    name = escape(env["names"][label])
    return f'<span data-cites="{name}">{name}</span>'


def _render_nothing(*_: Any) -> str:
    return ""


_PARSER.add_render_rule("math_block", _render_equation)
_PARSER.add_render_rule("math_inline", _render_formula)
_PARSER.add_render_rule("math_inline_double", _render_formula)
_PARSER.add_render_rule("myst_role", _render_reference)
# A deck stands alone, so a link is only its words.
_PARSER.add_render_rule("link_open", _render_nothing)
_PARSER.add_render_rule("link_close", _render_nothing)
