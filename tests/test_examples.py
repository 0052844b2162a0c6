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


def test_the_api_page_lists_the_public_names():
    packages = (it.name for it in pkgutil.iter_modules(evomark.__path__, "evomark.") if it.ispkg)
    public = {
        name for it in packages for name in getattr(importlib.import_module(it), "__all__", [])
    }
    assert public <= set(re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text("utf-8")))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda it: it.name
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]
