"""The wheel, used away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_and_runs(tmp_path):
    pytest.importorskip("setuptools", minversion="77")
    source, site = tmp_path / "source", tmp_path / "site"
    ignore = shutil.ignore_patterns("__pycache__", ".*")
    package = shutil.copytree(ROOT / "fsucrl", source / "fsucrl", ignore=ignore)
    expected = {p.relative_to(source).as_posix() for p in package.rglob("*") if p.is_file()}
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    done = subprocess.run(build, cwd=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert expected - set(wheel.namelist()) == set()
        wheel.extractall(site)
    script = (
        "import importlib.metadata as m, fsucrl; print(fsucrl.__file__); "
        "m.distribution('fsucrl').entry_points['fsucrl'].load()(['reproduce', '--list'])"
    )
    env = {**os.environ, "PYTHONPATH": str(site)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=site, env=env, text=True)
    assert Path(output.splitlines()[0]).samefile(site / "fsucrl" / "__init__.py")
    assert "room-c2" in output
