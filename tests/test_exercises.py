"""What a check notices by itself. Each piece of code runs as a cell of its own."""

import itertools
import linecache
import sys

import numpy as np
import pytest

import fsucrl as fs
from fsucrl.exercises.checking import HIDDEN_FAILURE

NUMBERS = itertools.count()
CHECK = """
def oracle(matrix):
    return fs.stationary_distribution(matrix)

@fs.exercises.check("mu", points=2, forbid=FORBID)
def check_mu(mu):
    matrix = np.array([[0.5, 0.5], [0.25, 0.75]])
    fs.exercises.expect_close(mu(matrix), oracle(matrix), "Two states")
"""
HIDDEN = """
@check_mu.hidden
def hidden_mu(mu):
    matrix = np.random.default_rng(0).dirichlet(np.ones(4), size=4)
    fs.exercises.expect_close(mu(matrix), oracle(matrix), "Four states")
"""
RIGHT = "def mu(matrix):\n    return np.linalg.matrix_power(matrix, 200)[0]"


def run(*cells):
    names = {"__name__": "__main__", "np": np, "fs": fs}
    for source in cells:
        file = f"<cell {next(NUMBERS)}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        exec(compile(source, file, "exec"), names)
    return names


def judge(answer, forbid="[fs.stationary_distribution]", check=CHECK):
    names = run(answer, check.replace("FORBID", forbid), HIDDEN)
    return names["check_mu"]._judge(names["mu"])


def test_the_check_and_its_helpers_may_use_what_is_forbidden():
    before = sys.gettrace()
    assert judge(RIGHT).status == "correct"
    assert sys.gettrace() is before


def test_hidden_cases_are_for_the_grader_and_for_verify():
    names = run("def mu(matrix): return [1 / 3, 2 / 3]", CHECK.replace("FORBID", "[]"), HIDDEN)
    assert names["check_mu"].passed
    assert names["check_mu"]._judge(names["mu"]).reason == (
        f"{HIDDEN_FAILURE} Four states: expected shape (4,), got shape (2,)."
    )
    with pytest.raises(AssertionError, match="Four states"):
        names["check_mu"].verify(names["mu"])


@pytest.mark.parametrize("forbid", ["[fs.stationary_distribution]", "[fs]"])
@pytest.mark.parametrize(
    "answer",
    [
        "def mu(matrix): return fs.stationary_distribution(matrix)",
        "from fsucrl import stationary_distribution as mu",
        "from fsucrl import stationary_distribution as f\ndef mu(matrix, f=f): return f(matrix)",
        "import functools\nmu = functools.partial(fs.stationary_distribution)",
        "def g(m): return getattr(fs, 'stationary_distribution')(m)\nmu = lambda m: g(m)",
    ],
)
def test_a_forbidden_function_is_known_under_any_name(answer, forbid):
    assert judge(answer, "[]").status == "correct"
    assert "uses the library's stationary_distribution" in judge(answer, forbid).reason


def test_a_forbidden_class_is_known_in_a_method_and_as_a_parent():
    check = """
@fs.exercises.check("Mine", forbid=[fs.UCRL])
def check_mine(Mine):
    fs.UCRL()
    Mine().plan()
"""
    assert run("class Mine:\n    def plan(self): fs.PSRL()", check)["check_mine"].passed
    assert not run("class Mine:\n    def plan(self): fs.UCRL()", check)["check_mine"].passed
    assert not run("class Mine(fs.UCRL):\n    def plan(self): pass", check)["check_mine"].passed


def test_an_overwritten_argument_is_named():
    answer = "def mu(matrix):\n    matrix[:] = np.linalg.matrix_power(matrix, 200)\n"
    outcome = judge(answer + "    return matrix[0]")
    assert outcome.status == "wrong"
    assert "overwrites its argument matrix" in outcome.reason


@pytest.mark.parametrize(
    ("options", "ending", "passed"),
    [(", points=1", "", True), ("", "; return x", True), (", points=1", "; return x", False)],
)
def test_work_in_place_is_allowed_with_no_result_or_no_points(options, ending, passed):
    check = f"@fs.exercises.check('add'{options})\ndef check_add(add): add([[1], 2])"
    assert run(f"def add(x): x[0].append(3){ending}", check)["check_add"].passed == passed


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("def mu(m):\n    x = 1\n    return np.linalg.inv(0 * m)", "line 3, in mu: return np.lin"),
        ("def f(m):\n    assert m is None\ndef mu(m): f(m)", "line 2, in f: assert m is None"),
        ("def mu(m): return m", "expected shape (2,), got shape (2, 2)"),
        ("def mu(m): return m, 1", "shape (2,), got a tuple of length 2 (an array of shape (2, 2)"),
        ("def f(): raise NotImplementedError\ndef mu(m): f()", "Complete f, which mu needs"),
    ],
)
def test_a_mistake_is_located(answer, words):
    assert words in judge(answer).reason


def test_a_result_that_the_check_cannot_use_is_described():
    answer = 'def mu(m):\n    "Return an array of shape (S,)."\n    return 0.5'
    reason = judge(answer, check=CHECK.replace("close(mu(matrix)", "close(mu(matrix)[:2]")).reason
    assert "mu returned a single number" in reason
    assert "Return an array of shape (S,)." in reason


@pytest.mark.parametrize(
    "options", ["points=0", "points=1.5", "points=True", "forbid='solve'", "forbid=['solve']"]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=options.partition("=")[0]):
        run(f"@fs.exercises.check('f', {options})\ndef check_f(f): pass")


def test_a_function_that_the_check_lends_may_give_the_verdict():
    check = """
@fs.exercises.check("apply", points=1)
def check_apply(apply):
    def lent(x):
        assert x == 1, "Call it with 1."
    apply(lent)
"""
    for body, reason in ("f(2)", "Call it with 1."), ("assert False, 'mine'", "on line 1"):
        names = run(f"def apply(f): {body}", check)
        outcome = names["check_apply"]._judge(names["apply"])
        assert reason in outcome.reason
        assert outcome.reason.startswith("Trying") == ("assert" in body)


def test_cells_may_be_run_by_a_plain_exec():
    names = {"np": np, "fs": fs}
    exec(RIGHT, names)
    exec(CHECK.replace("FORBID", "[fs.stationary_distribution]"), names)
    assert names["check_mu"].passed
