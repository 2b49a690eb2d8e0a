"""The book's MyST, rewritten as Markdown that plain JupyterLab can show.

The parser only finds the constructs. Everything between them is kept as its author typed it.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

_PARSER = (
    MarkdownIt("commonmark")
    .use(colon_fence_plugin)
    .use(dollarmath_plugin, double_inline=True)
    .use(myst_block_plugin)
    .use(myst_role_plugin)
)

# These share one counter, as in the book's _config.yml.
_THEOREMS = {
    "theorem",
    "lemma",
    "proposition",
    "corollary",
    "definition",
    "assumption",
    "example",
    "remark",
}
_NUMBERED = _THEOREMS | {"algorithm", "exercise"}
_BOXES = _NUMBERED | {"proof", "admonition", "note", "warning", "hint", "tip", "important"}
_REFERENCES = ("eq", "prf:ref", "numref")

# Takes the target of a link in the book, and returns where it should lead instead, or None.
Elsewhere = Callable[[str], str | None]


class Chapter:
    """Turns one chapter's directives into quotations, numbered as in the book.

    HTML boxes would not do: jupyterlab-myst, if it is installed, typesets no maths in them.
    """

    def __init__(self, prefix: str, names: dict[str, str]) -> None:
        self.prefix = prefix  # of every number: "6." in chapter 6
        self.names = names  # what each label is called: "Lemma 6.2", "(6.1)"
        self.hints: list[str] = []  # the folded hints that were taken out of the text
        self._counts: Counter[str] = Counter()

    def rewrite(self, text: str) -> str:
        """Rewrite the directives, numbered equations and targets of a cell or a directive."""
        return _replace_blocks(text, self._block)

    def _block(self, token: Token, source: str) -> str:
        if token.type == "myst_target":
            return ""
        if token.type == "math_block_label":
            number = self._next_number("equation")
            self.names[token.info] = f"({number})"
            return _in_place(f"$$\n{token.content.strip()} \\tag{{{number}}}\n$$\n", token, source)
        if token.type in ("colon_fence", "fence") and token.info.startswith("{"):
            return _in_place(self._directive(token), token, source)
        return source

    def _directive(self, token: Token) -> str:
        name, _, title = token.info.removeprefix("{").partition("}")
        kind = name.removeprefix("prf:")
        title = title.strip()
        if kind == "solution":  # only a reading copy has one, and it folds the whole cell
            return self.rewrite(_split_options(token.content)[1]).strip() + "\n"
        if kind not in _BOXES:
            raise ValueError(f"a handout cannot show {{{kind}}}; use one of {sorted(_BOXES)}")
        options, body = _split_options(token.content)
        heading = kind.capitalize()
        if kind in _NUMBERED:
            if "nonumber" not in options:
                heading += " " + self._next_number("theorem" if kind in _THEOREMS else kind)
            if "label" in options:
                self.names[options["label"]] = heading
            if title:
                heading += f" ({title})"
        elif kind == "admonition":
            heading = title
        else:  # these have no title, so their first line belongs to the body
            body = f"{title}\n{body}"
        body = self.rewrite(body).strip()
        if kind == "hint" and "dropdown" in options.get("class", ""):
            self.hints.append(body)
            return "\n"
        lines = [f"**{heading}**", "", *_replace_blocks(body, _formulas_on_one_line).splitlines()]
        quoted = "\n".join(f"> {line}".rstrip() for line in lines)
        return f"\n{quoted}\n\n"

    def _next_number(self, counter: str) -> str:
        self._counts[counter] += 1
        return f"{self.prefix}{self._counts[counter]}"


def resolve_references(
    text: str, names: dict[str, str], files: Collection[str], elsewhere: Elsewhere | None = None
) -> str:
    """Turn references, and links to anything but `files` and the web, into plain text.

    A link to a Markdown page leads to the notebook of that name, if `files` has one. A link to
    any other file is kept if `elsewhere` has an address for it.
    """

    def resolve_block(token: Token, source: str) -> str:
        return resolve_line(source) if token.type == "inline" else source

    def resolve_line(source: str) -> str:
        return "".join(map(resolve_piece, _pieces(source)))

    def resolve_piece(piece: str) -> str:
        if not piece.startswith(("{", "[")):
            return piece
        token = (_PARSER.parseInline(piece)[0].children or [])[0]
        if token.type == "myst_role":
            if token.meta["name"] not in _REFERENCES or token.content not in names:
                raise ValueError(
                    f"a handout cannot resolve {piece}; "
                    "use {eq}, {prf:ref} or {numref}, with a label outside the solutions"
                )
            return names[token.content]
        if token.type == "link_open" and ":" not in str(token.attrs["href"]):
            words = resolve_line(piece[1 : piece.rindex("](")])
            file = str(token.attrs["href"]).partition("#")[0]
            if (as_notebook := re.sub(r"\.md$", ".ipynb", file)) in files:
                file = as_notebook
            if _PARSER.normalizeLinkText(file) in files:
                return f"[{words}]({file})"
            address = elsewhere and elsewhere(str(token.attrs["href"]))
            return f"[{words}]({address})" if address else words
        return piece

    return _replace_blocks(text, resolve_block)


def _replace_blocks(text: str, replace: Callable[[Token, str], str]) -> str:
    """Put ``replace(token, source)`` in place of the lines of each innermost block."""
    lines = [line + "\n" for line in text.split("\n")]
    parts = []
    done = 0
    for token in _PARSER.parse(text):
        if token.map and token.nesting == 0:
            start, end = token.map
            parts += lines[done:start]
            parts.append(replace(token, "".join(lines[start:end])))
            done = end
    return "".join(parts + lines[done:]).removesuffix("\n")


def _pieces(text: str) -> Iterator[str]:
    """Cut a paragraph into its links, roles, formulas, pieces of code and runs of plain text."""
    state = StateInline(text, _PARSER, {}, [])
    while state.pos < len(text):
        start = state.pos
        _PARSER.inline.skipToken(state)
        yield text[start : state.pos]


def _in_place(new: str, token: Token, source: str) -> str:
    """Indent `new` as the block that it replaces is, so that it stays in its list or quotation."""
    opening = source[: source.index(token.markup)]  # such as "1. " or "> "
    margin = re.sub(r"[^>\s]", " ", opening)
    return opening + textwrap.indent(new, margin, lambda line: True).removeprefix(margin)


def _split_options(content: str) -> tuple[dict[str, str], str]:
    """Return the ``:name: value`` lines at the top of a directive, and the text after them."""
    options = {}
    lines = content.split("\n")
    while lines and re.match(r":[\w-]+:", lines[0]):
        name, _, value = lines.pop(0).removeprefix(":").partition(":")
        options[name] = value.strip()
    return options, "\n".join(lines)


def _formulas_on_one_line(token: Token, source: str) -> str:
    """Join each formula's lines, since plain JupyterLab takes a quotation's ">" for part of it."""

    def joined(formula: str) -> str:
        return re.sub(r"\s*\n\s*", " ", formula)

    if token.type == "math_block":
        return _in_place(joined(f"$${token.content}$$") + "\n", token, source)
    if token.type == "inline":
        return "".join(joined(piece) if piece[0] == "$" else piece for piece in _pieces(source))
    return source
