"""Importing the package, and numba's cache, each in a process of its own."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fsucrl as fs

PACKAGE = Path(fs.__file__).parent
LAYERS = [
    {"_version", "_checks", "_display", "_notebook", "_kernels"},
    {"_models"},
    {"_analysis", "domains", "_protocol", "_gymnasium", "_environment", "bounds"},
    {"confidence"},
    {"planning"},
    {"_simulation", "_learners"},
    {"_result", "_run"},
    {"_experiments", "paper"},
    {"plots", "widgets", "exercises"},
    {"_classroom", "_cli", "__main__", "__init__"},
]


def python(code, cwd=None, **env):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=cwd, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_import_loads_no_plotting_or_jupyter():
    loaded = python("import sys, fsucrl; print(*sys.modules)").stdout.split()
    assert not {"matplotlib", "IPython", "ipywidgets", "gymnasium", "dask"} & set(loaded)


def test_imports_point_down_the_layers():
    level = {name: index for index, names in enumerate(LAYERS) for name in names}
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                names = [node.module] if node.module else [alias.name for alias in node.names]
                for name in (name.split(".")[0] for name in names):
                    assert level[name] <= level[parts[0]], f"{path.name} imports {name}"


def test_learners_import_nothing_that_holds_a_true_model():
    allowed = {"_checks", "_kernels", "_protocol", "_models.tables", "confidence", "planning"}
    for path in (PACKAGE / "_learners").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2:
                assert {node.module, node.module.split(".")[0]} & allowed, path.name


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "fsucrl", ignore=shutil.ignore_patterns("__pycache__"))
    kernels = tmp_path / "fsucrl/_kernels"
    (kernels / "callee.py").write_text("from .jit import helper\n@helper\ndef f(): return 1\n")
    (kernels / "caller.py").write_text(
        "from .callee import f\nfrom .jit import kernel\n@kernel\ndef g(): return f()\n"
    )
    return tmp_path


CALL = "from fsucrl._kernels.caller import g; print(g())"


def test_the_cache_is_used_and_notices_a_callee_edited_in_another_file(copy):
    first, second = python(CALL, copy), python(CALL, copy)
    assert first.stdout == second.stdout == "1\n"
    assert "compiling" in first.stderr
    assert "compiling" not in second.stderr
    callee = copy / "fsucrl/_kernels/callee.py"
    callee.write_text(callee.read_text().replace("return 1", "return 2"))
    assert python(CALL, copy).stdout == "2\n"


def test_it_runs_where_no_cache_can_be_written(copy):
    blocked = copy / "fsucrl/_kernels/__pycache__"
    blocked.touch()  # a file in the way stops root too, as permissions would not
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked / "x"))
    assert python(CALL, copy, **places).stdout == "1\n"
