"""Without an extra, each feature that needs it says what to install, and the rest works."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from evomark import io
from evomark._extras import EXTRAS
from evomark.cli import main
from evomark.preprocessing import SpectrumPreprocessor
from evomark.signals import beat_features, detect_beats

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = PROJECT["optional-dependencies"]
OPTIONAL = [
    *("dask", "distributed", "edfio", "psims", "pybaselines", "pyteomics", "python_calamine"),
    *("sleepecg", "wfdb"),
]
LEAD = np.sin(np.arange(2000.0))


@pytest.fixture
def plain_install(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in [*OPTIONAL, *(it for it in sys.modules if it.partition(".")[0] in OPTIONAL)]:
        monkeypatch.setitem(sys.modules, name, None)


def advice(extra):
    return "pip install " + " ".join(f'"{it}"' for it in DECLARED[extra])


def file(name):
    Path(name).write_text("label,x\na,1\nb,2\n")
    return name


def test_the_advice_follows_pyproject():
    assert DECLARED["all"] == [f"evomark[{','.join(sorted(EXTRAS))}]"]
    assert {extra: DECLARED[extra] for extra in EXTRAS} == EXTRAS


@pytest.mark.usefixtures("plain_install")
@pytest.mark.parametrize(
    ("extra", "feature"),
    [
        ("ecg", lambda: io.read_wfdb(file("100.hea"))),
        ("ecg", lambda: detect_beats(LEAD, 100)),
        ("ecg", lambda: beat_features(LEAD, 100)),
        ("eeg", lambda: io.read_edf(file("night.edf"))),
        ("eeg", lambda: io.read_hypnogram(file("stages.edf"))),
        ("ms", lambda: io.read_spectra(file("run.mzML"))),
        ("ms", lambda: io.read_spectra(file("run.mzXML"))),
        ("ms", lambda: SpectrumPreprocessor().fit_transform([LEAD])),
        ("excel", lambda: io.read_table(file("table.xlsx"))),
    ],
)
def test_a_function_says_what_to_install(extra, feature):
    with pytest.raises(ImportError) as refusal:
        feature()
    assert str(refusal.value).endswith(advice(extra))


@pytest.mark.usefixtures("plain_install")
@pytest.mark.parametrize(
    ("extra", "name", "options"),
    [
        ("excel", "table.xlsx", []),
        ("ecg", "records/100.hea", ["--method", "ecg"]),
        ("eeg", "records/night.edf", ["--method", "eeg"]),
        ("dask", "table.csv", ["--scheduler", "unused"]),
    ],
)
def test_a_command_says_what_to_install(extra, name, options):
    os.mkdir("records")
    file("records/100.atr")
    result = CliRunner().invoke(main, ["fit", Path(file(name)).parts[0], *options])
    assert result.exit_code == 1
    assert advice(extra) in result.stderr


def test_every_subpackage_imports_without_extras():
    code = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL})); import tests.public"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
