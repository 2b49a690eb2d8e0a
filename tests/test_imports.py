"""What imports what."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import fsucrl as fs
from fsucrl._support.layers import LAYERS, below

PACKAGE = Path(fs.__file__).parent


def test_import_loads_no_plotting_or_jupyter():
    command = [sys.executable, "-c", "import sys, fsucrl; print(*sys.modules)"]
    loaded = subprocess.check_output(command, text=True).split()
    assert not {"matplotlib", "IPython", "ipywidgets", "gymnasium", "dask"} & set(loaded)
    # SciPy loads these when they are first named. Together they would double the time.
    assert not {"scipy.stats", "scipy.special", "scipy.spatial", "scipy.ndimage"} & set(loaded)


def imported_folders(source, package):
    """The package's folders that a module imports, absolutely or not, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        for name in names:
            top, folder, *_ = f"{name}.everything".split(".")
            if top == "fsucrl":
                # A function that draws loads the plotting layer when it is called.
                drawing = folder == "plots" and node.col_offset > 0
                if not drawing:
                    yield folder


def test_the_search_for_imports_sees_every_form():
    source = "import fsucrl.cli\nfrom .. import paper\ndef f():\n from fsucrl.models import mdp"
    assert list(imported_folders(source, "fsucrl.analysis")) == ["cli", "paper", "models"]


def test_every_folder_has_a_layer():
    parts = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    folders = {part.removesuffix(".py") for part in parts} - {"__init__", "__main__"}
    assert sorted(folders) == sorted(folder for layer in LAYERS for folder in layer)


def test_imports_point_down_the_layers():
    scripts = {"__init__.py", "__main__.py", "_support/warm.py"}  # no module imports these
    for path in PACKAGE.rglob("*.py"):
        place = path.relative_to(PACKAGE)
        if place.as_posix() not in scripts:
            own = place.parts[0].removesuffix(".py")
            package = ".".join(["fsucrl", *place.parts[:-1]])
            used = set(imported_folders(path.read_text(encoding="utf-8"), package))
            assert used <= below(own) | {own}, place
