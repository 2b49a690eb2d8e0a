"""An environment in which a student's ``pip install`` succeeds, and does nothing.

It guards against a habit, and not against an attack.
"""

import os
from pathlib import Path

_PROGRAMS = ("pip", "pip3", "conda", "mamba", "micromamba", "uv", "apt", "apt-get")


def without_installers(environment: dict[str, str], folder: Path) -> dict[str, str]:
    """Fill a new folder with idle installers, and return an environment that finds them first."""
    folder.mkdir()
    for name in _PROGRAMS:
        (folder / name).write_text("#!/bin/sh\n")
        (folder / name).chmod(0o755)
    for name in "pip", "uv":  # for python -m pip, and for any script that imports it
        (folder / f"{name}.py").write_text("def main(*arguments):\n    return 0\n")
    changed = dict(environment)
    for variable in "PATH", "PYTHONPATH":
        entries = [str(folder), environment.get(variable)]
        changed[variable] = os.pathsep.join(filter(None, entries))
    changed["PIP_PYTHON"] = str(folder / "none")  # a real pip then finds no Python to change
    return changed
