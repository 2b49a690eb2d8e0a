"""A Jupyter kernel that runs code under a time limit. It is no sandbox."""

import asyncio
import math
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_async, run_sync
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from ..exercises.checking import MIME_TYPE
from .book import Json, copy_data
from .installers import without_installers

_START_SECONDS = 120
_SECONDS_TO_STOP = 10  # for a cell that has been interrupted
_SETTINGS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "FSUCRL_STATIC": "0"}


class Raised(Exception):
    """The code raised an exception."""


class Stopped(Raised):
    """The code ran for too long, and was interrupted."""


class Lost(Exception):
    """The kernel is of no more use."""


class Kernel(NotebookClient):
    """Runs one cell at a time, and keeps of its output only the error and the checks' outcomes."""

    folder: Path  # in which it runs

    def run(self, source: str, seconds: float) -> list[Json]:
        """Run a cell, and return the outcomes of the checks that it displayed."""
        self.outcomes: list[Json] = []
        self.error: Json | None = None
        self.timeout_func = lambda _cell: math.ceil(seconds) + _SECONDS_TO_STOP
        self.nb.cells = [new_code_cell(source)]
        too_long = f"ran for more than {seconds:g} seconds"
        try:
            in_time = run_sync(self._run_or_interrupt)(seconds)
        except CellTimeoutError:
            raise Lost(too_long) from None
        except DeadKernelError:
            raise Lost("killed the kernel") from None
        if self.error is None:
            return self.outcomes
        if not in_time:
            raise Stopped(too_long)
        reason = f"raised {self.error['ename']}: {self.error['evalue']}"
        raise Lost(reason) if self.error["ename"] == "MemoryError" else Raised(reason)

    def ask_examiner(self, function: str, *arguments: object, seconds: float) -> list[Json]:
        """Call a function of ``examiner.py`` in the kernel, leaving no name behind."""
        module = f"__import__('importlib').import_module('{__package__}.examiner')"
        return self.run(f"{module}.{function}(*{arguments!r})", seconds)

    async def _run_or_interrupt(self, seconds: float) -> bool:
        """Run the cell, interrupt it after `seconds`, and say if it ended before that."""
        running = asyncio.ensure_future(self.async_execute_cell(self.nb.cells[0], 0))
        done, _ = await asyncio.wait([running], timeout=seconds)
        if not done and self.km:
            await ensure_async(self.km.interrupt_kernel())
        await running
        return bool(done)

    def output(self, outs: Any, msg: Json, display_id: Any, cell_index: int) -> None:
        """Take in one output. nbclient would keep them all, even those of an endless loop."""
        content = msg["content"]
        if msg["msg_type"] == "error":
            self.error = content
        elif MIME_TYPE in content.get("data", {}):
            self.outcomes.append(content["data"][MIME_TYPE])


@contextmanager
def start(book: Path) -> Iterator[Kernel]:
    """Start a kernel of this Python, in a temporary folder with a copy of the book's data."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(Path(folder, "kernel.json")),
            transport="ipc" if os.name == "posix" else "tcp",
        )
        kernel = Kernel(
            new_notebook(),
            km=manager,
            allow_errors=True,
            extra_arguments=["--HistoryManager.enabled=False"],
            startup_timeout=_START_SECONDS,
            iopub_timeout=_START_SECONDS,  # a check's outcome may come after much other output
            shutdown_kernel="immediate",
        )
        kernel.folder = Path(folder, "work")
        kernel.folder.mkdir()
        copy_data(book, kernel.folder)
        environment = without_installers({**os.environ, **_SETTINGS}, Path(folder, "installers"))
        environment.pop("FSUCRL_STRICT", None)  # she may change an example's number
        with kernel.setup_kernel(
            cleanup_kc=True,
            cwd=str(kernel.folder),
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ):
            kernel.ask_examiner("protect", seconds=_START_SECONDS)
            yield kernel
