import edfio
import numpy as np
import pytest
import wfdb

from evomark.datasets import make_ecg

SIGNAL, PEAKS, SYMBOLS = make_ecg(20, random_state=0)


@pytest.fixture
def record(tmp_path):
    both, folder = np.c_[-SIGNAL, SIGNAL], str(tmp_path)
    wfdb.wrsamp("p1", 360, ["mV"] * 2, ["V5", "MLII"], both, fmt=["16"] * 2, write_dir=folder)
    wfdb.wrann("p1", "atr", np.r_[5, PEAKS], ["+", *SYMBOLS], write_dir=folder)
    return tmp_path / "p1"


@pytest.fixture
def night(tmp_path, rng):
    rates = {"C3": 100, "Resp": 5, "hypnogram": 1}
    signals = [
        edfio.EdfSignal(rng.normal(size=90 * rate), rate, label=name)
        for name, rate in rates.items()
    ]
    stages = [edfio.EdfAnnotation(0, 60, "W"), edfio.EdfAnnotation(60, 30, "N1")]
    edfio.Edf(signals, annotations=stages).write(tmp_path / "night.edf")
    return tmp_path / "night.edf"
