"""Damaged recordings and models are refused by name, or still make sense."""

import base64
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from evomark.io import read_edf, read_spectra, read_wfdb
from evomark.io._models import load_with_notes
from tests.io.fuzzing import attempt, damaged, seeded

MODEL = (Path(__file__).parent / "models" / "tree.skops").read_bytes()
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


def test_damaged_edf(night):
    whole, expected = night.read_bytes(), read_edf(night)
    for draw in seeded(50):
        # Most of the structure is in the header.
        night.write_bytes(
            damaged(whole[:1280], draw) + whole[1280:]
            if draw.random() < 0.8
            else damaged(whole, draw)
        )
        if found := attempt(read_edf, night, own=False):
            assert all(0 < rate < np.inf for rate in found.rates.values())
            assert all(np.isfinite(it).all() and it.std() > 0 for it in found.signals.values())
    night.write_bytes(whole)
    assert read_edf(night).rates == expected.rates


@pytest.mark.parametrize("suffix", [".hea", ".dat", ".atr"])
def test_damaged_wfdb(record, suffix):
    whole = (path := record.with_suffix(suffix)).read_bytes()
    for draw in seeded(30):
        path.write_bytes(damaged(whole, draw))
        if found := attempt(read_wfdb, record, own=False):
            assert 0 < found.fs < np.inf
            assert not np.isinf(found.signal).any()
            assert ((found.beats >= 0) & (found.beats < len(found.signal))).all()
            assert (np.diff(found.beats) >= 0).all()


def mzml(spectrum):
    def term(number, name, value=""):
        return f'<cvParam cvRef="MS" accession="MS:{number}" name="{name}" value="{value}"/>'

    arrays = "".join(
        f"<binaryDataArray>{term(1000523, '64-bit float')}{term(1000576, 'no compression')}"
        f"{term(*name)}<binary>{base64.b64encode(it.tobytes()).decode()}</binary></binaryDataArray>"
        for it, name in zip(
            spectrum, [(1000514, "m/z array"), (1000515, "intensity array")], strict=True
        )
    )
    return (
        '<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1.0"><run><spectrumList count="1">'
        f'<spectrum index="0" id="a" defaultArrayLength="{spectrum.shape[1]}">'
        f"{term(1000511, 'ms level', 1)}<binaryDataArrayList>{arrays}</binaryDataArrayList>"
        "</spectrum></spectrumList></run></mzML>"
    )


def mzxml(spectrum):
    peaks = base64.b64encode(spectrum.T.astype(">f8").tobytes()).decode()
    return (
        f'<mzXML><msRun><scan num="1" msLevel="1" peaksCount="{spectrum.shape[1]}"><peaks '
        f'precision="64" byteOrder="network" pairOrder="m/z-int">{peaks}</peaks></scan>'
        "</msRun></mzXML>"
    )


@pytest.mark.parametrize("written", [mzml, mzxml])
def test_damaged_spectra(tmp_path, rng, written):
    spectrum, path = np.sort(rng.random((2, 12))), tmp_path / f"s.{written.__name__}"
    path.write_text(whole := written(spectrum))
    assert_array_equal(read_spectra(path), [spectrum])
    path.write_text(whole.replace('"12"', '"13"'))
    with pytest.raises(ValueError, match="should have 13 points, but has 12"):
        read_spectra(path)
    for draw in seeded(30):
        path.write_bytes(damaged(whole.encode(), draw))
        for found in attempt(read_spectra, path, own=False) or []:
            assert found.shape == spectrum.shape or b'"12"' not in path.read_bytes()


def test_a_damaged_model_is_refused_or_unchanged(tmp_path):
    for draw in seeded(30):
        (path := tmp_path / "m").write_bytes(damaged(MODEL, draw))
        if found := attempt(load_with_notes, path, own=False):
            model, notes = found
            np.testing.assert_allclose(model.predict_proba(notes["X"]), notes["answers"])


def repacked(change):
    with zipfile.ZipFile(io.BytesIO(MODEL)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_model_damaged_before_it_was_packed(tmp_path):
    for draw in seeded(20):

        def change(members, draw=draw):
            name = draw.choice(["schema.json", draw.choice(sorted(members))])
            members[name] = damaged(members[name], draw)

        (path := tmp_path / "m").write_bytes(repacked(change))
        found = attempt(load_with_notes, path, own=False)
        assert found is None or isinstance(found[1], dict)


@pytest.mark.parametrize(("size", "uses"), [(2**21, 1), (2**18, 8)])
def test_a_model_may_not_expand_past_the_limit(tmp_path, monkeypatch, size, uses):
    def change(members):
        extra = [{"file": "zeros", "__id__": it + 1} for it in range(uses)]
        schema = json.loads(members["schema.json"]) | {"extra": extra}
        members |= {"zeros": bytes(size), "schema.json": json.dumps(schema)}

    monkeypatch.setattr("evomark.io._models.MAX_BYTES", 2**20)
    (path := tmp_path / "m").write_bytes(repacked(change))
    with pytest.raises(ValueError, match="unpacked, is larger than the limit"):
        load_with_notes(path)
