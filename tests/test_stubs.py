"""The types that are declared for the extension."""

import subprocess
import sys

import pytest

from evomark import _core


def test_the_stubs_match_the_extension(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nignore_missing_imports = True\nignore_errors = True"
    )
    command = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file=mypy.ini", _core.__name__]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
