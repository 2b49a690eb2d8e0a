"""The subcommand ``fsucrl reproduce``."""

import argparse
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import joblib

from .. import league, paper
from .._support.display import Side, text_table
from .._support.files import atomic
from .._support.interrupts import plain_interrupts
from ..experiments.comparing import compare
from ..experiments.comparison import Comparison
from ..league.rounds import DIVISIONS, HORIZONS, file_name, play
from .common import say, whole_number, write_or_beside

_WORKER_SECONDS = 600  # to wait for a Dask worker, which may be in a cluster's queue


def add_reproduce(commands: Any) -> None:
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
    add(
        "--seeds",
        type=whole_number,
        default=20,
        metavar="N",
        help="runs of each learner (default: 20)",
    )
    add("--horizon", type=whole_number, metavar="N", help="steps in a run (default: the paper's)")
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
    paths = [
        write_or_beside(args.out / f"{setting.name}.{kind}", write)
        for kind, write in writers.items()
    ]
    print(f"wrote {', '.join(map(str, paths))}\n", flush=True)
    for (label, seed), message in comparison.failures.items():
        say(f"{setting.name}: {label} failed with seed {seed}: {message}")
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
        write_or_beside(path, comparison.save)
        write_or_beside(path.with_suffix(".csv"), comparison.to_csv)
        if args.export:
            comparison.save(args.export / path.name, compact=True)


def _figure(setting: paper.Setting, comparison: Comparison) -> Any:
    """Draw a setting's results as the paper does."""
    from ..plots.regret import TrueTypeFigure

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

    from ..plots import use_style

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
            say(f"waiting for a worker to join {address}")
        yield
