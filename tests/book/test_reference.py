"""The package reference covers every public name, and each has an example."""

import inspect
import re
from pathlib import Path

import pytest

import fsucrl as fs

PAGE = (Path(__file__).parents[2] / "book/reference.md").read_text(encoding="utf-8")
MODULES = [fs, *(getattr(fs, name) for name in dir(fs) if name not in fs.__all__)]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in MODULES
    for name in module.__all__
    if callable(getattr(module, name))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_listed_and_has_an_example(name):
    listed = re.findall(r"\.\. auto\w+:: ([\w.]+)", PAGE)
    assert name in listed or name.rpartition(".")[0] in listed
    assert ">>>" in inspect.getdoc(PUBLIC[name])
