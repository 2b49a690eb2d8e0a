"""What each notebook costs a reader in JupyterLab: time, memory and its slowest slider."""

import json
import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbclient import NotebookClient

from .timing import Row, Rows

BOOK = Path(__file__).parents[1] / "book"

# A last cell. It moves each slider through its stops, and visits the corners of each widget.
# A move arrives as a browser's message does, for only then does the kernel let go of the figure.
_PROBE = """
def probe():
    import gc, itertools, json, time
    import ipywidgets
    seconds, slowest = time.process_time(), 0.0
    for box in [x for x in gc.get_objects() if type(x) is ipywidgets.VBox]:
        *rows, message, picture, style = box.children
        sliders = [row.children[0] for row in rows]
        moves = []
        for slider in sliders:
            moves += [(slider, stop) for stop in [*range(slider.max + 1), slider.value]]
        for corner in itertools.product(*[(0, slider.max) for slider in sliders]):
            moves += zip(sliders, corner)
        for slider, stop in moves:
            began = time.process_time()
            change = {"method": "update", "state": {"value": stop}}
            slider.comm.handle_msg({"content": {"data": change}, "buffers": []})
            slowest = max(slowest, time.process_time() - began)
            assert slider.value == stop
            assert "<img" in picture.value, picture.value
    peak = next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line)
    print(json.dumps([seconds, int(peak) * 1024 / 1e6, slowest]))
probe()
"""


class Cost(NamedTuple):
    name: str
    seconds: float
    megabytes: float
    slowest_move: float


def costs() -> Iterator[Cost]:
    """Run each notebook in a kernel of its own, with live widgets."""
    env = os.environ | {"FSUCRL_STATIC": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for path in sorted(BOOK.glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        notebook.cells.append(nbformat.v4.new_code_cell(_PROBE))
        quiet = ["--HistoryManager.enabled=False", "--IPKernelApp.log_level=ERROR"]
        client = NotebookClient(notebook, store_widget_state=False, extra_arguments=quiet)
        client.execute(cwd=BOOK, env=env)
        yield Cost(path.stem, *json.loads(notebook.cells[-1].outputs[-1].text))


def worst_costs(seed: int) -> Rows:
    found = list(costs())
    for field, title in [
        ("seconds", "Slowest notebook, seconds"),
        ("megabytes", "Largest notebook, MB"),
        ("slowest_move", "Slowest move of a live slider, seconds"),
    ]:
        worst = max(found, key=attrgetter(field))
        yield Row(title, getattr(worst, field), f"`{worst.name}`")
