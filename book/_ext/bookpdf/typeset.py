"""Run LaTeX, and read its log for what a reader would find wrong."""

import os
import re
import shutil
import subprocess

from sphinx.errors import SphinxError
from sphinx.util import logging

logger = logging.getLogger(__name__)
FAULT = re.compile(
    r"^Missing character: .*"
    r"|^LaTeX Warning: (?:Hyper reference|Reference|Citation) .* undefined"
    r"|^LaTeX Warning: Label .* multiply defined",
    re.M,
)
OVERRUN = re.compile(r"^Overfull \\hbox \((\d+)\.\d+pt too wide\).* lines? (\d+)", re.M)
UNNOTICED = 3  # points in the margin


def require_latex():
    for program in "latexmk", "xelatex":
        if not shutil.which(program):
            raise SphinxError(
                f"{program} is missing; install the README's TeX packages"
            )


def typeset(pdf):
    """Make the PDF from the source beside it, or return the faults that forbid it."""
    source, log = pdf.with_suffix(".tex"), pdf.with_suffix(".log")
    options = ["-norc", "-xelatex", "-interaction=nonstopmode", "-halt-on-error"]
    done = subprocess.run(
        ["latexmk", *options, source.name],
        cwd=source.parent,
        env={**os.environ, "max_print_line": "10000"},  # or the log's lines are cut
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    text = log.read_text("utf-8", errors="replace") if log.exists() else ""
    faults = list(dict.fromkeys(FAULT.findall(text)))
    if done.returncode:
        error = re.search(r"^!.*(\n.*){0,8}", text, re.M)
        faults = [error[0] if error else done.stderr[-2000:]]
    if faults:
        pdf.unlink(missing_ok=True)
        return [*faults, f"See {log}."]
    for points, line in OVERRUN.findall(text):
        if int(points) >= UNNOTICED:
            logger.info("%s:%s: runs %s pt into the margin", source, line, points)
    return []
