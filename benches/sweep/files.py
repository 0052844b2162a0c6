"""Readers, saved models, generators and pictures."""

import base64
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import edfio
import matplotlib.pyplot as plt
import mne
import numpy as np
import pandas as pd
import skops.io
import wfdb
from pyteomics import mzxml
from sklearn import tree

from benches.sweep.inputs import SEED, labelled_signals, scratch, signals, table
from benches.sweep.race import Call, Case, Entrants
from benches.sweep.tables import grown
from evomark import datasets, plotting
from evomark import io as readers
from evomark.feature_selection import EDASelector
from evomark.tree import ACOTreeClassifier, plot_tree


def write_table(X: Any, y: Any) -> Path:
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y).rename(index="s{}".format)
    frame.to_csv(path := scratch() / "table.csv", index_label="id", float_format="%.6g")
    return path


def write_folder(X: Any, y: Any) -> Path:
    root = scratch()
    for at, (x, label) in enumerate(zip(X, y, strict=True)):
        (root / f"class{label}").mkdir(exist_ok=True)
        _write_signal(root / f"class{label}" / f"{at}.csv", x)
    return root


def _write_signal(path: Path, x: Any) -> Path:
    columns = np.c_[np.arange(len(x)) / 7, x]
    np.savetxt(path, columns, "%.6g", ",", header="M/Z,Intensity", comments="")
    return path


def write_ecg(folder: Path, name: str, seconds: int, seed: int) -> Path:
    x, peaks, symbols = datasets.make_ecg(seconds, 250, ectopic_share=0.3, random_state=seed)
    wfdb.wrsamp(name, 250, ["mV"], ["II"], x[:, None], fmt=["16"], write_dir=str(folder))
    wfdb.wrann(name, "atr", peaks, list(symbols), write_dir=str(folder))
    return folder / name


def _table(rows: int, columns: int) -> Entrants:
    path = write_table(*table(rows, columns))
    return partial(readers.read_table, path), {"pandas": partial(pd.read_csv, path)}


def _text_peers(paths: list[Path]) -> dict[str, Call]:
    return {
        "numpy": lambda: [np.loadtxt(it, delimiter=",", skiprows=1) for it in paths],
        "pandas": lambda: [pd.read_csv(it) for it in paths],
    }


def _signal(n: int) -> Entrants:
    path = _write_signal(scratch() / "signal.csv", signals(n))
    return partial(readers.read_signal, path), _text_peers([path])


def _folder(n: int) -> Entrants:
    root = write_folder(*labelled_signals(n, 5000))
    return partial(readers.read_signal_folder, root), _text_peers(list(root.glob("*/*")))


def _edf(n: int) -> Entrants:
    channels = [edfio.EdfSignal(x, 100, label=f"C{at}") for at, x in enumerate(signals(4, 100 * n))]
    edfio.Edf(channels).write(path := scratch() / "night.edf")
    return partial(readers.read_edf, path), {
        "mne": partial(mne.io.read_raw_edf, path, preload=True)
    }


def _hypnogram(n: int) -> Entrants:
    (path := scratch() / "stages.txt").write_text("W\nN1\nN2\nN3\nREM\n" * (n // 5))
    return partial(readers.read_hypnogram, path, 30), {"pandas": partial(pd.read_csv, path)}


def _wfdb(n: int) -> Entrants:
    stem = write_ecg(scratch(), "record", n, SEED)
    return partial(readers.read_wfdb, stem), {
        "wfdb": lambda: (
            wfdb.read_record(stem, layout="uniform"),
            wfdb.read_annotations(f"{stem}.atr"),
        )
    }


def _mzxml(n: int) -> Entrants:
    pairs = base64.b64encode(np.c_[np.arange(5000), signals(5000)].astype(">f4").tobytes()).decode()
    peaks = f'<peaks precision="32" byteOrder="network" compressionType="none">{pairs}</peaks>'
    scans = (f'<scan num="{at}" msLevel="1" peaksCount="5000">{peaks}</scan>' for at in range(n))
    (path := scratch() / "run.mzXML").write_text(f"<mzXML><msRun>{''.join(scans)}</msRun></mzXML>")
    return partial(readers.read_spectra, path), {"pyteomics": lambda: list(mzxml.read(str(path)))}


def _models(n: int) -> Entrants:
    model, path = grown(n)[0], scratch() / "model.skops"

    def ours() -> Any:
        readers.save_model(model, path, overwrite=True)
        return readers.load_model(path)

    def theirs() -> Any:
        skops.io.dump(model, path)
        return skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))

    return ours, {"skops": theirs}


def _generator(make: Callable[[int], Any], width: int) -> Callable[[int], Entrants]:
    return lambda n: (
        partial(make, n),
        {"noise": lambda: np.random.default_rng().normal(size=n * width)},
    )


def _rendered(draw: Call) -> None:
    draw()
    plt.savefig(io.BytesIO())
    plt.close("all")


def _picture(draw: Callable[[int], Call]) -> Callable[[int], Entrants]:
    line = partial(_rendered, partial(plt.plot, range(20)))
    return lambda n: (partial(_rendered, draw(n)), {"a line plot": line})


def _tree_picture(draw: Callable[[Any], object], n: int) -> Entrants:
    ours, theirs = grown(n)
    peer = partial(_rendered, partial(tree.plot_tree, theirs))
    return partial(_rendered, partial(draw, ours)), {"scikit-learn": peer}


def _of_signals(display: Any) -> Callable[[int], Call]:
    return lambda n: partial(display.from_signals, *labelled_signals(n, 2000))


def _of_search(display: Any, search: Any) -> Callable[[int], Call]:
    return lambda n: partial(display.from_estimator, search.fit(*table(60, n)))


_PICTURES = {
    "EntropyCurvesDisplay": ("n x 2,000", _of_signals(plotting.EntropyCurvesDisplay)),
    "EntropyLandscapeDisplay": ("n x 2,000", _of_signals(plotting.EntropyLandscapeDisplay)),
    "SearchHistoryDisplay": ("60 x n", _of_search(plotting.SearchHistoryDisplay, EDASelector())),
    "StabilityDisplay": ("60 x n", _of_search(plotting.StabilityDisplay, EDASelector())),
    "PheromoneDisplay": (
        "60 x n",
        _of_search(plotting.PheromoneDisplay, ACOTreeClassifier(max_iter=9)),
    ),
}
_GENERATORS = {
    "make_spectra": ("n x 4,000", 4000),
    "make_methylation": ("n x 2,000", 2000),
    "make_peptides": ("n x 1,000", 1000),
    "make_ecg": ("n seconds", 360),
}

CASES = [
    Case("read_table: tall", "n x 30", (100, 20_000), partial(_table, columns=30)),
    Case("read_table: wide", "100 x n", (30, 5000), partial(_table, 100)),
    Case("read_signal", "n points", (300, 50_000), _signal),
    Case("read_signal_folder", "n x 5,000", (4, 50), _folder),
    Case("read_edf", "n seconds x 4", (60, 3600), _edf, library="edfio"),
    Case("read_hypnogram", "n stages", (20, 1000), _hypnogram),
    Case("read_wfdb", "n seconds", (10, 1800), _wfdb, library="wfdb"),
    Case("read_spectra", "n x 5,000", (2, 100), _mzxml, library="pyteomics"),
    Case("save_model, load_model", "n leaves", (2, 8), _models, power=2, library="skops"),
    *(
        Case(name, shape, (10, 200), _generator(getattr(datasets, name), width), library="NumPy")
        for name, (shape, width) in _GENERATORS.items()
    ),
    *(
        Case(name, shape, (10, 50), _picture(draw), library="matplotlib")
        for name, (shape, draw) in _PICTURES.items()
    ),
    *(
        Case(name, "n leaves", (2, 8), partial(_tree_picture, draw), power=2, library="matplotlib")
        for name, draw in [
            ("plot_tree", plot_tree),
            ("TreeDisplay", plotting.TreeDisplay.from_estimator),
        ]
    ),
]
