import io
import json

import edfio
import numpy as np
import pandas as pd
import pytest

from evomark.datasets import make_spectra
from evomark.entropy import sample_entropy
from evomark.report import _files
from tests import real_data
from tests.cli.test_commands import auc, evomark, save

pytestmark = pytest.mark.filterwarnings("default")
MARKER, CLASS = "=<script>$\\x$", "@<b>ill"


@pytest.fixture
def table(tmp_path, rng):
    y = np.arange(40) % 2
    frame = pd.DataFrame(rng.lognormal(size=(40, 6)), columns=[MARKER, *"abcde"])
    frame[MARKER] += 50 * y
    frame.assign(id=[f"s{it}" for it in range(40)], label=np.array(["well", CLASS])[y]).to_csv(
        tmp_path / "t.csv", index=False
    )
    return tmp_path / "t.csv"


def predictions(*arguments):
    result = evomark("predict", *arguments)
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout))


@pytest.mark.parametrize("method", ["tree", "modules", "peptides"])
def test_from_a_table_to_new_predictions(table, tmp_path, method):
    out = tmp_path / "out"
    assert auc(evomark("fit", table, "--method", method, "--out", out)) > 0.9
    page = (out / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert ("trails</figcaption>" in page) == (method == "tree")
    assert not any(it in page for it in ("<script", "<b>ill", "://"))
    assert f"'{MARKER}" in set(pd.read_csv(out / "features.csv")["marker"])
    assert json.loads((out / "metrics.json").read_text())["positive_class"] == "well"

    frame = pd.read_csv(table)
    frame.drop(columns="label").iloc[:, ::-1].to_csv(table, index=False)
    found = predictions(out / "model.skops", table)
    assert list(found["id"]) == list(frame["id"])
    assert np.mean(found["predicted"].str.lstrip("'") == frame["label"]) > 0.9
    frame.drop(columns="c").to_csv(table, index=False)
    assert "columns: c\n" in evomark("predict", out / "model.skops", table).stderr


@pytest.mark.parametrize("method", [["entropy"], ["eeg", "--fs", 100]])
def test_from_a_folder_to_new_predictions(tmp_path, method):
    X, y = make_spectra(24, 600, effect=8, random_state=0)
    data = save(tmp_path / "data", [f"c{it}/s{row}.csv" for row, it in enumerate(y)], X)
    assert evomark("fit", data, "--method", *method, "--out", tmp_path).exit_code == 0
    found = predictions(tmp_path / "model.skops", data)
    assert np.mean(found["predicted"] == found["id"].str[:2]) > 0.7
    np.savetxt(tmp_path / "far.csv", np.c_[6000 + np.arange(600), X[0]], delimiter=",")
    assert "m/z range" in evomark("predict", tmp_path / "model.skops", tmp_path / "far.csv").stderr


@real_data.needs_data
def test_from_records_to_new_beats(tmp_path):
    for record in ("106", "119", "208", "233"):
        for path in real_data.locate("mitdb").glob(f"{record}.*"):
            (tmp_path / path.name).symlink_to(path)
    out = tmp_path / "out"
    assert auc(evomark("fit", tmp_path, "--method", "ecg", "--folds", 2, "--out", out)) > 0.9
    found = predictions(out / "model.skops", real_data.locate("mitdb") / "221.hea")
    assert np.sum(found["predicted"] == "ventricular") == pytest.approx(396, rel=0.2)


def test_from_nights_to_new_epochs(tmp_path, rng):
    for night in range(4):
        signal = (rng.normal(size=(20, 3000)) * np.tile([[1], [9]], (10, 1))).ravel()
        edfio.Edf([edfio.EdfSignal(signal, 100, label="C3")]).write(tmp_path / f"n{night}.edf")
        (tmp_path / f"n{night}_hypnogram.txt").write_text("W\nN3\n" * 10)
    options = ["--method", "eeg", "--stage-seconds", 30, "--folds", 2, "--out", tmp_path / "out"]
    result = evomark("fit", tmp_path, *options)
    assert auc(result) > 0.9
    assert "4 independent subjects" in result.stdout
    found = predictions(tmp_path / "out/model.skops", tmp_path / "n0.edf")
    assert list(found["predicted"]) == ["W", "N3"] * 10


def test_earlier_results_survive(table, tmp_path, monkeypatch):
    out = tmp_path / "out"
    evomark("fit", table, "--out", out)
    before = {it.name: it.read_bytes() for it in out.iterdir()}
    assert sorted(before) == sorted(_files.NAMES)
    assert "already exists" in evomark("fit", table, "--out", out).stderr

    def interrupt(_, path, notes):
        path.write_text("half a model")
        raise KeyboardInterrupt

    monkeypatch.setattr(_files, "save_model", interrupt)
    assert evomark("fit", table, "--out", out, "--overwrite", "--seed", 1).exit_code == 1
    assert {it.name: it.read_bytes() for it in out.iterdir()} == before


def test_entropy_of_files(tmp_path, rng):
    X = rng.normal(size=(2, 300))
    save(tmp_path, ["a.csv", "b.csv"], X)
    result = evomark("entropy", tmp_path / "a.csv", tmp_path / "b.csv", "--scales", 2)
    assert list(pd.read_csv(io.StringIO(result.stdout))["sample_s1"]) == pytest.approx(
        sample_entropy(X)
    )
    save(tmp_path, ["c.csv"], [[1, 2]])
    assert "c.csv is too short" in evomark("entropy", tmp_path).stderr


def test_categories_of_new_samples(tmp_path):
    data, model = tmp_path / "t.csv", tmp_path / "model.skops"
    rows = [f"s{it},{it / 7},{['1', '2a', '3b'][it % 3]},{it % 3 == 0}\n" for it in range(30)]
    data.write_text("id,dose,stage,label\n" + "".join(rows))
    assert auc(evomark("fit", data, "--out", tmp_path)) == 1
    data.write_text("id,dose,stage\na,1.5,1\nb,0.2,1\nc,0.7,3B\n")
    assert list(predictions(model, data)["predicted"]) == [True, True, False]
    data.write_text("id,dose,stage\na,1.5,4\n")
    assert "'stage' has '4'" in evomark("predict", model, data).stderr
