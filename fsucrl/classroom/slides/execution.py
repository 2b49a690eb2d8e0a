"""Running chapters, to get their figures, tables, widgets and quizzes."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from ..book import Json, copy_data, parse

_CELL_SECONDS = 600
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


class Runner:
    """Runs a book's notebooks from any number of threads, and can stop them all."""

    def __init__(self, book: Path) -> None:
        self._book = book
        self._managers: list[AsyncKernelManager] = []
        self._stopped = False

    def run(self, notebook: Json) -> Json:
        """Return a notebook with its outputs.

        It runs beside a copy of the book's data, so a file that it writes is not left in the book.
        """
        copy = nbformat.from_dict(notebook)
        # With no folders to search, the kernel is this Python, whatever the notebook names.
        specs = KernelSpecManager(kernel_dirs=[])
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)
        self._managers.append(manager)
        client = NotebookClient(
            copy, km=manager, timeout=_CELL_SECONDS, on_cell_start=self._raise_if_stopped
        )
        environment = {**os.environ, "FSUCRL_STATIC": "1"}  # sliders that need no kernel
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            copy_data(self._book, Path(folder))
            try:
                client.execute(
                    cwd=folder, env=environment, stderr=subprocess.DEVNULL, cleanup_kc=True
                )
            except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
                raise ValueError(_COLOUR_CODE.sub("", str(error)).strip()) from None
        return parse(json.dumps(copy))

    def stop(self) -> None:
        """End the kernels that are still running."""
        self._stopped = True
        for manager in self._managers:
            if process := getattr(manager.provisioner, "process", None):
                process.kill()

    def _raise_if_stopped(self, **_: object) -> None:
        """End a kernel that was still starting when `stop` was called."""
        if self._stopped:
            raise ValueError("stopped")
