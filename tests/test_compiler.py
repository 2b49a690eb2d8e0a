"""The shortcuts of `_support/compiler` change no result, and leave other code's numba alone."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError
from numba.core.types.functions import BaseFunction

import fsucrl as fs
from fsucrl._support import compiler
from fsucrl._support.jit import by_reference, helper, inline


def uncached_kernel(function):
    """The cache would keep the code of an earlier version of this file's helpers."""
    return numba.njit(function, _nrt=False, **compiler.FOR_KERNELS)


@by_reference
class Inner(NamedTuple):
    numbers: np.ndarray
    factor: float


@by_reference
class Outer(NamedTuple):
    inner: Inner
    totals: np.ndarray


@inline
def scaled(inner, place):
    return inner.factor * inner.numbers[place]


@helper
def total(inner):
    result = 0.0
    for place in range(len(inner.numbers)):
        result += scaled(inner, place)
    return result


@helper
def first_and_total(inner):
    return scaled(inner, 0) + total(inner)


def fill(outer):
    outer.totals[0] = total(outer.inner)
    outer.totals[1] = first_and_total(outer.inner)


def test_the_pinned_numba_is_one_that_was_tried():
    requirements = (Path(__file__).parents[1] / "requirements.txt").read_text(encoding="utf-8")
    assert any(f"numba=={major}.{minor}." in requirements for major, minor in compiler.TRIED)


@pytest.mark.parametrize("compile_", [uncached_kernel, numba.njit])
def test_each_call_reads_its_own_tuple_and_lets_go_of_it(compile_):
    compiled = compile_(fill)
    for numbers, factor in (np.arange(1, 5), 2), (np.arange(1, 9), 3), (np.ones(6)[::2], 0.5):
        totals = np.zeros(2)
        outer = Outer(Inner(numbers, factor), totals)
        compiled(outer)
        assert totals.tolist() == [factor * numbers.sum(), factor * (numbers[0] + numbers.sum())]

        holders = sys.getrefcount(numbers), sys.getrefcount(totals)
        compiled(outer)
        assert (sys.getrefcount(numbers), sys.getrefcount(totals)) == holders


def read_and_write(numbers, index, value):
    before = numbers[index]
    numbers[index] = value
    return before


@pytest.mark.parametrize("dtype", [np.int32, np.uint64, float, bool])
@pytest.mark.parametrize("stride", [1, 2])
def test_indices_mean_what_they_do_in_numpy(dtype, stride):
    compiled = uncached_kernel(read_and_write)
    ours = np.arange(8).astype(dtype)[::stride]
    theirs = ours.copy()
    for index, value in (1, 0), (-1, 20), (-4, 30), (np.uint64(2), 4.5):
        assert compiled(ours, index, value) == read_and_write(theirs, index, value)
        assert ours.tolist() == theirs.tolist()


def test_a_wrong_kernel_is_refused_each_time_and_numba_is_left_as_it_was():
    before = BaseFunction.get_call_type
    for _ in range(2):
        with pytest.raises(TypingError, match="getitem"):
            uncached_kernel(lambda outer: outer.inner.factor[0])(Outer(Inner(0, 1.0), 0))
    assert BaseFunction.get_call_type is before
    assert before.__module__.startswith("numba.")


def results():
    """Return the regrets of runs that leap, and that plan with and without options."""
    smdp = fs.domains.grid_with_options(size=4, max_duration=3)
    runs = [
        fs.run(fs.UCRL(alpha_p=0.02), smdp.mdp, 1e7, checkpoints=5, progress=False),
        fs.run(fs.FSUCRL(alpha_p=0.02, alpha_mc=0.02), smdp, 1e7, checkpoints=5, progress=False),
    ]
    return [run.regret.tolist() for run in runs]


def test_plain_numba_gives_the_very_same_runs(tmp_path):
    settings = {"FSUCRL_PLAIN_NUMBA": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    settings["PYTHONPATH"] = str(Path(fs.__file__).parents[1])
    command = [sys.executable, __file__]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"uses the shortcuts": False, "results": results()}


if __name__ == "__main__":
    print(json.dumps({"uses the shortcuts": compiler.IS_USED, "results": results()}))
