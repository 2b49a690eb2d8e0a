"""The subcommands ``fsucrl handout`` and ``fsucrl grade``."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from ..classroom.feedback import write_feedback
from ..classroom.grade import grade
from ..classroom.handout import write_handouts
from ..classroom.marks import Row, write_marks
from .common import say, whole_number, write_or_beside


def add_handout(commands: Any) -> None:
    parser = commands.add_parser(
        "handout",
        help="write the book's notebooks for students, without solutions",
        description="Write the book's notebooks for students: stubs, hints and checks stay, and "
        "solutions go. Notebooks of the same names in DIR are replaced.",
    )
    parser.add_argument("book", type=Path, metavar="BOOK", help="the folder of the chapters, book/")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="folder for output")
    parser.set_defaults(action=_handout)


def _handout(args: argparse.Namespace) -> int:
    print(f"wrote {len(write_handouts(args.book, args.out))} notebooks to {args.out}")
    return 0


def add_grade(commands: Any) -> None:
    parser = commands.add_parser(
        "grade",
        help="mark submitted notebooks (runs their code, with no sandbox)",
        description="Mark the coding exercises of each notebook in SUBMISSIONS with the book's own "
        "checks and hidden cases. Write a table of marks, a page of feedback for each student, and "
        "the written answers by exercise. This runs students' code with your permissions and NO "
        "SANDBOX: use a container or an account with nothing to lose.",
    )
    add = parser.add_argument
    add(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder of notebooks, or a zip such as Canvas and Moodle export",
    )
    add("--book", type=Path, default=Path("book"), help="folder of the chapters (default: book)")
    add("--out", type=Path, default=Path("marks.csv"), help="file for output (default: marks.csv)")
    add(
        "--feedback",
        type=Path,
        metavar="DIR",
        help="folder for the pages (default: marks-feedback, named after --out and beside it)",
    )
    add(
        "--timeout", type=whole_number, default=60, metavar="S", help="seconds a cell (default: 60)"
    )
    add("--jobs", type=whole_number, default=1, metavar="N", help="notebooks at once (default: 1)")
    parser.set_defaults(action=_grade)


def _grade(args: argparse.Namespace) -> int:
    if args.out.is_dir():
        raise ValueError(f"--out is the folder {args.out}; give a file, such as marks.csv")
    if args.out.exists() and args.submissions.exists() and args.out.samefile(args.submissions):
        raise ValueError(f"--out is {args.out}, which holds the submissions; give another file")
    pages = args.feedback or args.out.with_name(f"{args.out.stem}-feedback")
    if pages.is_file():
        raise ValueError(f"{pages} is a file; give a folder for the pages with --feedback")
    say("running students' code with your permissions and no sandbox")
    rows: list[Row] = []
    out = args.out
    try:
        for row in grade(args.submissions, args.book, args.timeout, args.jobs):
            rows.append(row)
            out = write_or_beside(out, partial(write_marks, rows))  # so that Ctrl-C loses no marks
            print(f"{row.total}/{row.out_of}  {row.submission}", flush=True)
    finally:
        if rows:
            write_feedback(rows, args.book, pages)
    print(f"wrote the feedback and the written answers to {pages}")
    print(f"wrote {out}")
    return 0
