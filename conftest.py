"""Settings shared by the tests and the docstrings' examples."""

import os

import numpy as np
import pytest
from hypothesis import settings

import fsucrl

os.environ.setdefault("MPLBACKEND", "agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _names_for_examples(doctest_namespace):
    doctest_namespace.update(fs=fsucrl, np=np)
