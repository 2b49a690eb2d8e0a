"""The ``fsucrl`` command.

A subcommand is a function in `_COMMANDS` that adds its parser and sets ``action``: a function
from the parsed arguments to the exit status.
"""

import argparse
import itertools
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import joblib

from . import league, paper
from ._support.display import Side, text_table
from ._support.files import atomic
from ._support.interrupts import plain_interrupts
from ._support.version import __version__
from .classroom.grade import grade
from .classroom.handout import write_handouts
from .classroom.marks import write_marks
from .classroom.slides.command import add_slides
from .experiments.comparing import compare
from .experiments.comparison import Comparison
from .league.rounds import DIVISIONS, HORIZONS, file_name, play

_WORKER_SECONDS = 600  # to wait for a Dask worker, which may be in a cluster's queue


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="fsucrl", description="Exploration in average-reward MDPs with options."
    )
    parser.add_argument("--version", action="version", version=f"fsucrl {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in _COMMANDS:
        add(commands)
    if hasattr(sys.stdout, "reconfigure"):  # a console may have no "κ"
        sys.stdout.reconfigure(errors="replace")
    args = parser.parse_args(argv)
    try:
        with plain_interrupts(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say(f"warning: {message}")  # type: ignore[assignment]
            return args.action(args)
    except (ValueError, OSError) as error:
        _say("\n".join([f"error: {error}", *getattr(error, "__notes__", [])]))
        return 1
    except KeyboardInterrupt as interrupt:
        _say("; ".join(["interrupted", *interrupt.args]))
        return 130


def _say(message: str) -> None:
    print(f"fsucrl: {message}", file=sys.stderr)


def _write(path: Path, write: Callable[[Path], object]) -> Path:
    """Call ``write(path)``, or write beside a file that is locked. Return the path written.

    Windows locks a file while a spreadsheet or a viewer has it open.
    """
    try:
        write(path)
        return path
    except PermissionError:
        if not path.is_file():
            raise
    spares = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    spare = next(spare for spare in spares if not spare.exists())
    write(spare)
    _say(f"{path} is open in another program and stays out of date; writing {spare} instead")
    return spare


def _count(text: str) -> int:
    """Read a positive whole number, written as 20, 1e7 or 10,000,000."""
    try:
        value = float(text.replace(",", ""))
    except ValueError:
        value = 0.0
    if value < 1 or not value.is_integer():
        raise argparse.ArgumentTypeError(f"got {text!r}; give a whole number of at least 1")
    return int(value)


def _add_reproduce(commands: Any) -> None:
    parser = commands.add_parser(
        "reproduce",
        help="run the experiments of Fruit et al. (2017), or the league",
        description="Run experiments of Fruit et al. (2017). For each, print a table and write "
        "NAME.png, .pdf, .csv and .npz (for fsucrl.load). Finished runs are kept in OUT/store, so "
        "the same command goes on after an interruption. The name league runs every learner on "
        "every benchmark, and writes the files to OUT/league; all does not include it.",
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(paper.NAMES)}, all, or league")
    add("--list", action="store_true", help="show the settings and stop")
    add("--seeds", type=_count, default=20, metavar="N", help="runs of each learner (default: 20)")
    add("--horizon", type=_count, metavar="N", help="steps in a run (default: the paper's)")
    add("--jobs", type=int, default=-1, metavar="N", help="processes (default: one on each core)")
    add("--out", type=Path, default=Path("results"), help="folder for output (default: results)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    add(
        "--export",
        type=Path,
        metavar="FOLDER",
        help="also write FOLDER/NAME.npz with the curves alone, as shipped in the package",
    )
    parser.set_defaults(action=_reproduce)


def _reproduce(args: argparse.Namespace) -> int:
    if args.list:
        print(_listing())
        return 0
    if not args.names:
        raise ValueError(
            f"name a setting ({', '.join(paper.NAMES)}), or give all, league or --list"
        )
    if args.export and args.horizon:
        raise ValueError("--export is for runs of the paper's length; leave out --horizon")
    settings: list[paper.Setting] = []
    for name in args.names:
        if name != "league":
            settings += map(paper.setting, paper.NAMES if name == "all" else [name])
    status = 0
    try:
        with plain_interrupts(), _cluster(args.scheduler):
            for setting in settings:
                status |= _reproduce_one(setting, args)
            if "league" in args.names:
                _reproduce_league(args)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("finished runs are kept, so repeat the command to go on") from None
    return status


def _reproduce_one(setting: paper.Setting, args: argparse.Namespace) -> int:
    """Run one setting and write its files. Return 1 if a run failed, and else 0."""
    horizon = args.horizon or setting.horizon
    print(f"{setting.name}: {horizon:,} steps, seeds 0 to {args.seeds - 1}", flush=True)
    comparison = compare(
        setting.learners(),
        horizon,
        seeds=args.seeds,
        jobs=-1 if args.scheduler else args.jobs,
        store=args.out / "store",
        checkpoints=min(setting.checkpoints, horizon),
        progress=True,
    )
    print(comparison)
    figure = _figure(setting, comparison)
    writers: dict[str, Callable[[Path], object]] = {
        "npz": comparison.save,
        "csv": comparison.to_csv,
        "png": partial(_save_figure, figure),
        "pdf": partial(_save_figure, figure),
    }
    paths = [_write(args.out / f"{setting.name}.{kind}", write) for kind, write in writers.items()]
    print(f"wrote {', '.join(map(str, paths))}\n", flush=True)
    for (label, seed), message in comparison.failures.items():
        _say(f"{setting.name}: {label} failed with seed {seed}: {message}")
    if comparison.failures:
        return 1
    if args.export:
        path = args.export / f"{setting.name}.npz"
        comparison.save(path, compact=True)
        print(f"wrote {path}\n", flush=True)
    return 0


def _reproduce_league(args: argparse.Namespace) -> None:
    """Run each division on each benchmark, and write its files."""
    folder = args.out / "league"
    folder.mkdir(parents=True, exist_ok=True)
    for division, name in itertools.product(DIVISIONS, league.NAMES):
        horizon = args.horizon or HORIZONS[division]
        print(f"league, {name}, {division}: {horizon:,} steps", flush=True)
        comparison = play(
            name,
            division,
            horizon=horizon,
            seeds=args.seeds,
            jobs=-1 if args.scheduler else args.jobs,
            store=args.out / "store",
        )
        print(comparison.summary(against="pseudo"), end="\n\n", flush=True)
        path = folder / file_name(name, division)
        _write(path, comparison.save)
        _write(path.with_suffix(".csv"), comparison.to_csv)
        if args.export:
            comparison.save(args.export / path.name, compact=True)


def _figure(setting: paper.Setting, comparison: Comparison) -> Any:
    """Draw a setting's results as the paper does."""
    from .plots.regret import TrueTypeFigure

    with _book_style():
        figure = TrueTypeFigure(figsize=(7.2, 4))
        ax = figure.subplots()
        if setting.max_durations:
            paper.plot_ratios(comparison, ax)
        else:
            comparison.plot(ax, interval="range")
            *others, worst = sorted(row["max"] for row in comparison.summary().values())
            if others and worst > 5 * others[-1] > 0:  # a stalled learner would flatten the rest
                ax.set_ylim(0, 1.25 * others[-1])
        legend = ax.get_legend()
        if legend:
            legend.set(loc="upper left", bbox_to_anchor=(1, 1))
        ax.set_title(setting.name.capitalize().replace("-c", "-C"))
    return figure


def _save_figure(figure: Any, path: Path) -> None:
    with _book_style(), atomic(path) as file:
        figure.savefig(file, format=path.suffix.removeprefix("."))


@contextmanager
def _book_style() -> Iterator[None]:
    import matplotlib

    from .plots import use_style

    with matplotlib.rc_context():
        use_style()
        yield


def _listing() -> str:
    """Return the table of the paper's settings."""
    header = ["name", "size", "bound", "alpha_p", "alpha_mc", "steps", "learners"]
    sides: list[Side] = ["left", "right", "left", "right", "right", "right", "left"]
    rows = []
    for setting in map(paper.setting, paper.NAMES):
        learners = ", ".join(setting.labels)
        if setting.max_durations:
            learners += f"; T_max {setting.max_durations[0]} to {setting.max_durations[-1]}"
        alphas = [setting.alpha_p, setting.alpha_mc]
        rows.append([setting.name, setting.size, setting.bound, *alphas, setting.horizon, learners])
    return text_table("", rows, header, sides=sides)


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    """Send the runs to the Dask scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError('--scheduler needs Dask; pip install "dask[distributed]"') from None
    with (
        Client(address) as client,
        joblib.parallel_config(backend="dask", wait_for_workers_timeout=_WORKER_SECONDS),
    ):
        if not client.nthreads():
            _say(f"waiting for a worker to join {address}")
        yield


def _add_handout(commands: Any) -> None:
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


def _add_grade(commands: Any) -> None:
    parser = commands.add_parser(
        "grade",
        help="mark submitted notebooks (runs their code, with no sandbox)",
        description="Mark the coding exercises of each notebook in SUBMISSIONS and its subfolders "
        "with the book's own checks. This runs students' code with your permissions and NO "
        "SANDBOX: use a container or an account with nothing to lose.",
    )
    add = parser.add_argument
    add("submissions", type=Path, metavar="SUBMISSIONS", help="the folder of submitted notebooks")
    add("--book", type=Path, default=Path("book"), help="folder of the chapters (default: book)")
    add("--out", type=Path, default=Path("marks.csv"), help="file for output (default: marks.csv)")
    add("--timeout", type=_count, default=60, metavar="S", help="seconds a cell (default: 60)")
    add("--jobs", type=_count, default=1, metavar="N", help="submissions at a time (default: 1)")
    parser.set_defaults(action=_grade)


def _grade(args: argparse.Namespace) -> int:
    if args.out.is_dir():
        raise ValueError(f"--out is the folder {args.out}; give a file, such as marks.csv")
    _say("running students' code with your permissions and no sandbox")
    rows = []
    out = args.out
    for row in grade(args.submissions, args.book, args.timeout, args.jobs):
        rows.append(row)
        out = _write(out, partial(write_marks, rows))  # each time, so that Ctrl-C loses no marks
        print(f"{row.total}/{len(row.marks)}  {row.submission}", flush=True)
    print(f"wrote {out}")
    return 0


_COMMANDS = [_add_reproduce, _add_handout, _add_grade, add_slides]
