"""The README's example runs as printed."""

import re
from pathlib import Path


def test_the_example_runs(tmp_path, monkeypatch):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example, names)
    means = {label: row["mean"] for label, row in names["comparison"].summary().items()}
    assert means["FSUCRLv2"] < means["UCRL"]
    assert (tmp_path / "regret.pdf").exists()
