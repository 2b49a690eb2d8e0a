"""Students' cells as HTML, in which all that they typed stays text and nothing is fetched."""

import re
import shutil
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .._support.files import atomic
from .book import Json
from .slides.libraries import mathjax_script

_LONGEST_OUTPUT = 5_000  # characters
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_EMBEDDED = re.compile(rf"data:({'|'.join(_PICTURES)});base64,[\w+/=]*")
# No script runs but those beside the page, and nothing comes from the network.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'self' file:"

# Only the formulas that Markdown found are typeset, and TeX cannot add links or styles.
_MATHJAX_SETTINGS = """window.MathJax = {
  startup: { elements: [".formula"] },
  tex: { packages: { "[-]": ["html", "require", "action"] } },
};
"""


def write_page(path: Path, title: str, body: Sequence[str], *, mathjax: bool = False) -> None:
    """Write a page that holds its own style. With `mathjax`, it loads that from its folder."""
    style = Path(__file__).with_name("feedback.css").read_text(encoding="utf-8")
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title><style>{style}</style>",
        f"<main><h1>{escape(title)}</h1>",
        *body,
        "</main>",
        '<script src="settings.js"></script><script src="mathjax.js"></script>' if mathjax else "",
    ]
    with atomic(path) as file:
        file.write("\n".join(lines).encode(errors="replace"))


def copy_mathjax(folder: Path) -> bool:
    """Put MathJax in a folder, and say if it is installed. Without it, formulas stay as TeX."""
    try:
        script = mathjax_script()
    except ValueError:
        return False
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(script, folder / "mathjax.js")
    (folder / "settings.js").write_text(_MATHJAX_SETTINGS, encoding="utf-8")
    return True


def cells_html(cells: list[Json]) -> str:
    """Return text cells with their pasted pictures, and code cells with their stored outputs."""
    parts = []
    for cell in cells:
        if cell.get("cell_type") == "markdown":
            parts.append(markdown_html(cell["source"], _as_dict(cell.get("attachments"))))
        else:
            parts.append(f"<pre>{escape(cell['source'])}</pre>")
            outputs = cell.get("outputs")
            parts += map(_output_html, outputs if isinstance(outputs, list) else [])
    return "\n".join(parts)


def markdown_html(text: str, attachments: Json | None = None) -> str:
    """Render Markdown with formulas. Any HTML in it is shown as it was typed."""
    return _MARKDOWN.render(text, {"attachments": attachments or {}})


def _output_html(output: Any) -> str:
    output = _as_dict(output)
    data = _as_dict(output.get("data"))
    if picture := _picture(data):
        return f'<img alt="A figure from the notebook" src="{picture}">'
    text = _joined(output.get("text") or data.get("text/plain") or output.get("evalue"))
    return f'<pre class="quiet">{escape(text[:_LONGEST_OUTPUT])}</pre>' if text else ""


def _picture(data: Json) -> str:
    """Return the address of the picture among some data by MIME type, or nothing."""
    candidates = [f"data:{kind};base64,{_joined(data[kind])}" for kind in _PICTURES if kind in data]
    candidates += [found[0] for found in _EMBEDDED.finditer(_joined(data.get("text/html")))]
    addresses = ("".join(candidate.split()) for candidate in candidates)
    return next(filter(_EMBEDDED.fullmatch, addresses), "")


def _joined(lines: Any) -> str:
    """Return a notebook's text, which may be stored as a list of lines."""
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")


def _as_dict(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _image(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: Any) -> str:
    address = str(tokens[index].attrs["src"])
    name = _MARKDOWN.normalizeLinkText(address.removeprefix("attachment:"))
    picture = _picture(_as_dict(env["attachments"].get(name))) or address
    if not _EMBEDDED.fullmatch(picture):
        return f'<span class="quiet">[a picture that is not in the notebook: {escape(name)}]</span>'
    return f'<img alt="{escape(tokens[index].content)}" src="{picture}">'


def _formula(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, _env: Any) -> str:
    token = tokens[index]
    opening, closing = (r"\(", r"\)") if token.type == "math_inline" else (r"\[", r"\]")
    return f'<span class="formula">{opening}{escape(token.content)}{closing}</span>'


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(dollarmath_plugin, allow_labels=False, double_inline=True)
    .use(amsmath_plugin)
)
_MARKDOWN.add_render_rule("image", _image)
for _kind in "math_inline", "math_inline_double", "math_block", "amsmath":
    _MARKDOWN.add_render_rule(_kind, _formula)
