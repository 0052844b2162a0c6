import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from evomark.cli import main
from evomark.datasets import make_spectra
from tests import real_data


def evomark(*arguments):
    return CliRunner().invoke(main, [str(it) for it in arguments], catch_exceptions=False)


def auc(result):
    assert result.exit_code == 0, result.output
    return float(re.search(r"AUC +([\d.]+)", result.stdout)[1])


def save(root, names, X):
    for name, x in zip(names, X, strict=True):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(root / name, np.c_[np.arange(len(x)) / 2, x], delimiter=",", header="M/Z,I")
    return root


@pytest.fixture
def folder(tmp_path):
    X, y = make_spectra(24, 600, effect=8, random_state=0)
    labels = np.array(["[bold]well", "ill [x]"])[y]
    return save(tmp_path, [f"{label}/s{row}.csv" for row, label in enumerate(labels)], X)


def test_demo_keeps_earlier_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "evomark-demo").mkdir()
    result = evomark("demo")
    assert auc(result) > 0.8
    assert len(re.findall(r"\(\d+, [\d.e-]+, \d+\)", result.stdout)) == 5
    page = (tmp_path / "evomark-demo-2/report.html").read_text("utf-8")
    assert "not a diagnostic device" in page
    assert "Where the classes differ" in page
    assert not list((tmp_path / "evomark-demo").iterdir())


@pytest.mark.filterwarnings("default")
def test_fit_is_repeatable_and_prints_names_as_they_are(folder, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    first, second = (evomark("fit", folder, "--method", "entropy", "--seed", 3) for _ in range(2))
    assert auc(first) > 0.8
    assert first.stdout == second.stdout
    assert "12 '[bold]well'" in first.stdout
    assert "100%" in first.stderr


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("copies", ["identical files", "a subject's folder"])
def test_repeats_of_a_subject_count_once(tmp_path, rng, copies):
    X, y = make_spectra(30, 400, effect=0, random_state=1)
    X = X.repeat(4, axis=0)
    joint = "_" if copies == "identical files" else "/"
    if joint == "/":
        X += rng.normal(0, 1e-6, X.shape)
    names = [f"c{y[row // 4]}/p{row // 4}{joint}{row % 4}.csv" for row in range(120)]
    result = evomark("fit", save(tmp_path, names, X))
    assert "30 independent subjects" in result.stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "does not exist"),
        (lambda root: shutil.rmtree(root / "ill [x]"), "only one class"),
        (lambda root: (root / "ill [x]/z.csv").write_text("1,a"), r"z\.csv: line 1"),
        (lambda root: save(root, ["ill [x]/z.csv"], np.ones((1, 9))), r"z\.csv has 9 points"),
        (lambda root: save(root, ["rare/z.csv"], np.ones((1, 600))), "'rare' has 1 independent"),
    ],
)
def test_bad_data_gets_one_line_and_a_failing_exit(folder, damage, message):
    damage(folder)
    result = evomark("fit", folder)
    assert result.exit_code == 1
    assert re.fullmatch(f"Error: .*{message}.*\n", result.stderr)


def test_a_short_series_is_named_by_its_file(tmp_path, rng):
    for row in range(12):
        (tmp_path / f"c{row % 2}").mkdir(exist_ok=True)
        np.savetxt(tmp_path / f"c{row % 2}/s{row}.txt", rng.normal(size=2 if row == 7 else 300))
    assert re.search(r"s7\.txt is too short", evomark("fit", tmp_path).stderr)


@real_data.needs_data
@pytest.mark.filterwarnings("default")
def test_the_ovarian_spectra():
    assert auc(evomark("fit", real_data.locate("ovarian-8-7-02"), "--method", "entropy")) >= 0.97


def test_entropy_starts_without_the_heavy_libraries(tmp_path, rng):
    save(tmp_path, ["a.csv"], rng.normal(size=(1, 300)))
    command = [sys.executable, "-X", "importtime", "-c", "from evomark.cli import main; main()"]
    done = subprocess.run([*command, "entropy", tmp_path], capture_output=True, text=True)
    assert "a.csv," in done.stdout
    assert not re.search(r"\| +(pandas|scipy|joblib|sklearn)$", done.stderr, re.MULTILINE)
