import socket

import pytest
import wfdb
from numpy.testing import assert_allclose, assert_array_equal

from evomark.io import read_edf, read_hypnogram, read_spectra, read_wfdb
from evomark.signals import cut_epochs
from tests import real_data
from tests.io.conftest import PEAKS, SIGNAL, SYMBOLS


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


def test_wfdb_finds_lead_two_and_keeps_only_beats(record):
    found = read_wfdb(record.with_suffix(".hea"))
    assert (found.lead, found.fs) == ("MLII", 360)
    assert_allclose([found.signal, read_wfdb(record, "v5").signal], [SIGNAL, -SIGNAL], atol=1e-3)
    assert_array_equal(found.beats, PEAKS)
    assert_array_equal(found.symbols, SYMBOLS)


@pytest.mark.parametrize(
    ("damage", "options", "message"),
    [
        (lambda it: truncate(it.with_suffix(".dat")), {}, r"p1\.hea: "),
        (lambda it: truncate(it.with_suffix(".atr")), {}, r"p1\.atr: it is truncated"),
        (lambda it: it.with_suffix(".dat").unlink(), {}, r"p1\.dat"),
        (lambda _: None, {"lead": "V1"}, "no lead 'V1'; its leads are V5, MLII"),
        (lambda _: None, {"annotator": "qrs"}, r"p1\.qrs"),
        (
            lambda it: wfdb.wrann("p1", "atr", PEAKS * 9, list(SYMBOLS), write_dir=str(it.parent)),
            {},
            "line up",
        ),
    ],
)
def test_a_bad_wfdb_record_is_named(record, damage, options, message):
    damage(record)
    with pytest.raises(ValueError, match=message):
        read_wfdb(record, **options)


def test_edf_channels_keep_their_rates_and_labels_are_no_channel(night):
    recording = read_edf(night)
    assert recording.rates == {"C3": 100, "Resp": 5}
    assert list(read_edf(night, ["resp ", "hypnogram"]).signals) == ["Resp", "hypnogram"]
    for labels in (recording.annotations, read_hypnogram(night)):
        assert cut_epochs(recording, labels).y.tolist() == ["W", "W", "N1"]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_bad_edf_is_named(night):
    with pytest.raises(ValueError, match=r"night\.edf: it has no channel 'O1'"):
        read_edf(night, ["O1"])
    truncate(night)
    with pytest.raises(ValueError, match=r"night\.edf: it is truncated"):
        read_edf(night)


@pytest.mark.parametrize(
    "text", ["5\n2\n2", "\ufeff[Hypnogram]\r\n 5\r\n\r\n2;\r\n2.0\r\n", 'stage\n"5"\n2\n2\n']
)
def test_text_hypnograms(tmp_path, text):
    (path := tmp_path / "stages.txt").write_bytes(text.encode())
    stages = read_hypnogram(path, 20)
    assert (stages.texts.tolist(), stages.onsets.tolist()) == (["5", "2", "2"], [0, 20, 40])
    with pytest.raises(ValueError, match="pass seconds"):
        read_hypnogram(path)
    path.write_text('5\n""\n2')
    with pytest.raises(ValueError, match="line 2 has an empty cell"):
        read_hypnogram(path, 20)
    path.write_text("5\noops\n2")
    with pytest.raises(ValueError, match=r"stages\.txt: line 2 has 'oops'"):
        read_hypnogram(path, 20)


@real_data.needs_data
def test_real_recordings():
    assert [real_data.ecg(name).lead for name in ("114", "102")] == ["MLII", "V5"]
    with pytest.raises(ValueError, match="no lead II"):
        read_wfdb(real_data.locate("mitdb") / "102")
    edf, bdf = (read_edf(real_data.locate(f"formats/edf/short_psg.{it}")) for it in ("edf", "bdf"))
    assert edf.rates == bdf.rates
    assert_allclose(edf.signals["EEG Fpz-Cz"], bdf.signals["EEG Fpz-Cz"], atol=0.1)
    with pytest.raises(ValueError, match="only annotations"):
        cut_epochs(read_edf(real_data.locate("formats/edf/SC4001EC-Hypnogram.edf")))
    folder = real_data.locate("sleep-dreams")
    epochs = cut_epochs(
        read_edf(folder / "excerpt3.edf"),
        read_hypnogram(folder / "Hypnogram_excerpt3.txt", 5),
        duration=20,
    )
    assert epochs.X.shape == (90, 15, 1000)
    assert "" not in epochs.y


@real_data.needs_data
@pytest.mark.filterwarnings("ignore:unclosed file.*psi-ms:ResourceWarning")
def test_real_spectra_open_without_the_network(monkeypatch, tmp_path):
    attempts = []

    def refuse(*arguments):
        attempts.append(arguments)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    folder = real_data.locate("formats/ms")
    spectra = {path.name: read_spectra(path, None) for path in folder.iterdir()}
    assert len(spectra) == 8
    assert not attempts
    assert_allclose(spectra["tiny1-compressed.mzML1.1.mzML"][0], spectra["tiny1.mzXML3.0.mzXML"][0])
    assert (2, 0) in [it.shape for it in spectra["tiny.pwiz.1.1.mzML"]]
    (cut := tmp_path / "cut.mzML").write_bytes((folder / "test.mzML").read_bytes()[:200_000])
    with pytest.raises(ValueError, match=r"cut\.mzML"):
        read_spectra(cut)
