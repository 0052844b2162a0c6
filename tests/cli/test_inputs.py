"""Each kind of input: who counts as one subject, what is cleaned, and what an error suggests."""

import base64
import io
import json
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest

from evomark.cli import _beats, _inputs
from evomark.cli._subjects import subfolders, subjects_in_names
from evomark.entropy import sample_entropy
from evomark.io import load_model, save_model
from evomark.report._settings import Settings
from tests.cli.test_commands import auc, evomark, save
from tests.cli.test_results import predictions

pytestmark = pytest.mark.filterwarnings("default")


def load(path, method="entropy", **options):
    return _inputs.labelled(path, Settings("", "", method, **options))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def entropies(*arguments):
    return pd.read_csv(io.StringIO(evomark("entropy", *arguments).stdout), index_col=0)


@pytest.mark.parametrize("key", ["s{}", "s{}.csv", "p{}"])
def test_a_sheet_names_files_or_their_folders(tmp_path, rng, key):
    save(tmp_path, [f"p{it}/s{it}.csv" for it in range(4)], rng.normal(size=(4, 50)))
    rows = [f"{key.format(it)},{'ab'[it % 2]},who{it // 2},{it + 1}\n" for it in (3, 1, 0, 2)]
    sheet = write(tmp_path / "sheet.csv", "file,diagnosis,patient,batch\n" + "".join(rows))
    data = load(tmp_path, labels=sheet)
    assert list(data.y) == [*"abab"]
    assert list(data.groups) == ["who0", "who0", "who1", "who1"]
    assert list(data.batch) == [1, 2, 3, 4]
    save(tmp_path, ["extra.csv"], rng.normal(size=(1, 50)))
    assert "'extra.csv'" in evomark("fit", tmp_path, "--labels", sheet).stderr


def test_folders_give_what_a_sheet_leaves_out(tmp_path, rng):
    names = ["ill/p1_a.csv", "ill/p1_b.csv", "well/p2_a.csv", "well/p3_a.csv"]
    root = save(tmp_path / "data", names, rng.normal(size=(4, 50)))
    assert list(load(root, groups="id:2").groups) == ["p1", "p1", "p2", "p3"]
    sheet = write(tmp_path / "s.csv", "file,donor\n" + "".join(f"{it},{it[-5]}\n" for it in names))
    data = load(root, labels=sheet)
    assert (list(data.y), list(data.groups)) == (["ill", "ill", "well", "well"], [*"abaa"])
    assert "add --labels FILE" in evomark("fit", root, "--groups", "donor").stderr
    assert "add --labels FILE" in evomark("fit", root / "ill").stderr


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["a", "a.1", "b.1", "b.2"], 3),
        (["TCGA-AA-3492-01A", "TCGA-AA-3492-11A", "TCGA-AA-3494-01A"], 2),
        (["SC4001E0-PSG", "SC4002E0-PSG", "SC4011E0-PSG"], 2),
    ],
)
def test_names_that_show_a_shared_subject(names, count):
    with pytest.warns(UserWarning, match=f"took {names[0]} and {names[1]} for one subject"):
        assert len(set(subjects_in_names(names))) == count


def test_nights_in_deeper_folders_stay_with_their_person(tmp_path):
    files = [tmp_path / it for it in ("p1/n1/a.edf", "p1/n2/a.edf", "p2/n1/a.edf", "b.edf")]
    assert subfolders(files) == ["p1", "p1", "p2", "b"]


def test_a_header_that_names_another_record_of_the_patient(tmp_path):
    texts = {"1": "", "2": "# Taken from the same\n# analog tape as record 1.", "3": ""}
    headers = [write(tmp_path / f"{name}.hea", text) for name, text in texts.items()]
    assert _beats._patients(headers, list(texts)) == ["1", "1", "3"]


def test_a_wide_table_with_pooled_runs_and_pairs(tmp_path, rng):
    table = pd.DataFrame(rng.normal(size=(14, 40))).add_prefix("g")
    table.insert(0, "id", [*"abcdef", *(f"{it}.1" for it in "abcdef"), "q1", "q2"])
    table.assign(label=["ill"] * 6 + ["well"] * 6 + ["pooled_qc"] * 2).to_csv(
        tmp_path / "t.csv", index=False
    )
    result = evomark("fit", tmp_path / "t.csv", "--folds", 2)
    assert "12 samples, taken as 6 independent subjects" in result.stdout
    assert "left out 2 quality-control runs" in result.stderr
    assert "--method modules" in result.stdout


def test_an_unclear_label_shows_the_options_to_add(tmp_path):
    data = write(tmp_path / "t.csv", "id,x,class,outcome\na,0.5,1,2\nb,0.1,2,1\n")
    assert "Add --label class or --label outcome or --labels FILE" in evomark("fit", data).stderr


def test_rr_series_lose_their_gaps(tmp_path, rng):
    series = rng.normal(0.8, 0.03, (6, 300))
    for row, values in enumerate(series):
        write(tmp_path / f"rr/c{row % 2}/s{row}.txt", "\n".join(map(str, [5000, *values])))
    root, first = tmp_path / "rr", tmp_path / "rr/c0/s0.txt"
    with pytest.warns(UserWarning, match="dropped 6 of 1806"):
        data = load(root)
    with pytest.warns(UserWarning, match="dropped 1 of 301"):
        again = _inputs.new(first, data.layout, None, None)
    assert list(data.X[0]) == list(again.X[0]) == list(series[0])
    assert load(root, rr=False).X[0, 0] == 5000
    assert "add --rr" in evomark("entropy", first).stderr
    assert entropies(first, "--rr").iloc[0, 0] == pytest.approx(sample_entropy(series[0]))
    with pytest.warns(UserWarning, match="add --rr"):
        assert load(root.rename(tmp_path / "other")).X[0, 0] == 5000


def test_text_recordings_at_several_rates(tmp_path, rng):
    for night, rate in enumerate([50, 100, 50, 100]):
        time = np.arange(2 * rate) / rate
        waves = np.concatenate([np.sin(2 * np.pi * hz * time) for hz in [10, 2] * 5])
        np.savetxt(tmp_path / f"n{night}.txt", waves + rng.normal(0, 0.1, len(waves)))
        write(tmp_path / f"Hypnogram_n{night}.txt", "W\nN3\n" * 5)
    assert "add --stage-seconds" in evomark("fit", tmp_path).stderr
    options = ["--stage-seconds", 2, "--epoch", 2, "--folds", 2, "--out", tmp_path / "out"]
    result = evomark("fit", tmp_path, *options)
    assert auc(result) > 0.9
    assert "rates of 50, 100 Hz" in result.stderr
    assert "--fs" in evomark("predict", tmp_path / "out", tmp_path / "n1.txt").stderr
    found = predictions(tmp_path / "out", tmp_path / "n1.txt", "--fs", 100)
    assert list(found["predicted"]) == ["W", "N3"] * 5


def test_whole_recordings_take_a_class_from_a_sheet(tmp_path, rng):
    X = rng.normal(size=(2, 600))
    for name, signal in zip("ab", X, strict=True):
        edfio.Edf([edfio.EdfSignal(signal, 10, label="C3")]).write(tmp_path / f"{name}.edf")
    assert "--labels FILE --label COLUMN" in evomark("fit", tmp_path).stderr
    found = entropies(tmp_path)["sample_s1"]
    assert found[f"{tmp_path / 'b.edf'}:C3"] == pytest.approx(sample_entropy(X[1]), rel=0.01)
    sheet = write(tmp_path / "s.csv", "record,state\nb,ill\na,well\n")
    assert list(load(tmp_path, "eeg", labels=sheet, label="state").y) == 2 * ["well"] + 2 * ["ill"]


def write_mzxml(path, mz, intensities):
    peaks = base64.b64encode(np.c_[mz, intensities].astype(">f4").tobytes()).decode()
    scan = f'<scan num="1" msLevel="1" peaksCount="{len(mz)}">'
    peaks = f'<peaks precision="32" byteOrder="network" pairOrder="m/z-int">{peaks}</peaks>'
    write(path, f"<mzXML><msRun>{scan}{peaks}</scan></msRun></mzXML>")


def test_from_raw_spectra_to_new_predictions(tmp_path, rng):
    for row in range(24):
        mz = np.linspace(1000 + rng.random(), 1400, 400 + row)
        peak = 50 * (row % 2) * np.exp(-((mz - 1200) ** 2) / 4)
        write_mzxml(tmp_path / f"d/c{row % 2}/s{row}.mzXML", mz, 9 + peak + rng.random(len(mz)))
    out = tmp_path / "out"
    result = evomark("fit", tmp_path / "d", "--method", "modules", "--folds", 2, "--out", out)
    assert auc(result) > 0.9
    assert "Markers: mz_1" in result.stdout
    assert json.loads((out / "metrics.json").read_text())["settings"]["steps"]["prepare"]
    found = predictions(out, tmp_path / "d/c1/s1.mzXML", tmp_path / "d/c0")
    assert list(found["predicted"]) == ["c1"] + ["c0"] * 12


def test_notes_of_the_first_release_still_predict(tmp_path, rng):
    model = load_model(Path(__file__).parents[1] / "io/models/entropy.skops")
    X = rng.normal(size=(2, model.n_features_in_))
    notes = {"method": "entropy", "length": X.shape[1], "fs": None, "range": None}
    save_model(model, tmp_path / "model.skops", notes=notes)
    found = predictions(tmp_path, save(tmp_path / "new", ["a.csv", "b.csv"], X))
    assert found.iloc[:, 2:].to_numpy() == pytest.approx(model.predict_proba(X))
