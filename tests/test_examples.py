"""The examples in docstrings and in the manual run as written."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import evomark

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    if BLOCK.search(page.read_text("utf-8"))
]


def test_docstrings():
    modules = pkgutil.walk_packages(evomark.__path__, "evomark.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.filterwarnings("ignore::evomark.entropy.UndefinedEntropyWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(BLOCK.findall(page.read_text("utf-8"))), page.name, "exec"), {})
