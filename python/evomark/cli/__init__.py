"""The ``evomark`` command. Heavy imports wait inside the commands, so that help is quick."""

import shlex
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import click

_PATH = click.Path(path_type=Path)
_POSITIVE = click.FloatRange(0, min_open=True)
_METHODS = ["entropy", "tree", "modules", "peptides", "ecg", "eeg"]
_MEASURES = ["sample", "approximate", "fuzzy", "permutation", "dispersion", "distribution"]
_seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Of the folds and the search."
)
_overwrite = click.option("--overwrite", is_flag=True, help="Replace earlier results at --out.")
_scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run folds and recordings on this Dask cluster."
)
_out_file = click.option(
    "--out", type=_PATH, metavar="FILE", help="Write the table here, not to the terminal."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="evomark")
def main() -> None:
    """Small, readable classifiers from labelled biomedical data, scored on held-out samples."""


@main.command()
@click.argument("data", type=_PATH)
@click.option(
    "--method",
    type=click.Choice(_METHODS),
    help="By default entropy for a folder, and tree for a table.",
)
@click.option("--label", metavar="COL", help="The column or row of classes.")
@click.option(
    "--labels", type=_PATH, metavar="FILE", help="A second table of sample ids and classes."
)
@click.option(
    "--groups",
    metavar="COL",
    help="The column of patients, or id:N for an id's first N characters.",
)
@click.option(
    "--batch", metavar="COL", help="A batch or run-order column, to check for confounding."
)
@click.option(
    "--positive", metavar="CLASS", help="By default the later of two classes in sorted order."
)
@click.option(
    "--class",
    "classes",
    metavar="CLASS",
    multiple=True,
    help="Use only these classes; repeat for each.",
)
@click.option("--folds", type=click.IntRange(2), default=5)
@click.option("--repeats", type=click.IntRange(1), default=1, help="Of the whole cross-validation.")
@click.option(
    "--permutations",
    type=click.IntRange(0),
    default=0,
    help="Shuffles of the labels, for a p-value.",
)
@click.option(
    "--split-duplicates", is_flag=True, help="Let identical rows fall in different folds."
)
@click.option("--proteins", is_flag=True, help="peptides: summarise by protein.")
@click.option("--lead", help="ecg: by default II or MLII.")
@click.option(
    "--channel", "channels", multiple=True, help="eeg: use only these channels; repeat for each."
)
@click.option("--fs", type=_POSITIVE, help="eeg: the sampling rate in Hz.")
@click.option("--epoch", type=_POSITIVE, default=30.0, help="eeg: seconds in an epoch.")
@click.option(
    "--stage-seconds", type=_POSITIVE, help="eeg: seconds for each line of a text hypnogram."
)
@click.option(
    "--out", type=_PATH, metavar="DIR", help="Write the report, the model and the tables here."
)
@_seed
@_overwrite
@_scheduler
def fit(
    data: Path, out: Path | None, overwrite: bool, scheduler: str | None, **options: Any
) -> None:
    """Cross-validate a method on DATA, then fit it on everything.

    \b
    DATA is one of:
      a table         CSV, TSV, Excel, ARFF, GEO series matrix or MaxQuant peptides
      a folder        with a folder for each class and a text file for each signal
      WFDB records    with .atr annotations, for --method ecg
      EDF recordings  with stages inside or in a hypnogram beside each, for --method eeg
    """
    with _session(scheduler) as said:
        from evomark.cli import _data, _jobs
        from evomark.io._atomic import refuse_existing
        from evomark.report._files import NAMES

        if out:
            refuse_existing(out, NAMES, overwrite)
        options["method"] = options["method"] or ("entropy" if data.is_dir() else "tree")
        settings = {"data": data.name, "command": _command(["fit", str(data)], options), **options}
        _jobs.fit(_data.load(data, options["method"], options), settings, out, overwrite, said)


@main.command()
@click.option("--out", type=_PATH, metavar="DIR", help="By default a new folder, evomark-demo.")
@_seed
@_overwrite
def demo(out: Path | None, seed: int, overwrite: bool) -> None:
    """Do what fit does, on simulated spectra."""
    with _session(None) as said:
        import numpy as np

        from evomark.cli import _data, _jobs
        from evomark.datasets import make_spectra

        X, y = make_spectra(random_state=seed)
        ids = np.array([f"spectrum{row}" for row in range(len(y))])
        data = _data.Data(X, ids, np.array(["control", "case"])[y], shape={"length": X.shape[1]})
        settings = {
            "data": "Simulated spectra",
            "command": f"evomark demo --seed {seed}",
            "seed": seed,
        }
        settings |= {
            "method": "entropy",
            "folds": 5,
            "repeats": 1,
            "permutations": 0,
            "positive": "case",
        }
        folders = (Path("evomark-demo" + f"-{number}" * (number > 1)) for number in count(1))
        click.echo("These spectra are simulated.")
        _jobs.fit(
            data, settings, out or next(it for it in folders if not it.exists()), overwrite, said
        )


@main.command()
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH)
@_out_file
@_overwrite
@_scheduler
def predict(
    model: Path, data: Path, out: Path | None, overwrite: bool, scheduler: str | None
) -> None:
    """Classify new DATA with a MODEL that fit wrote. Columns are matched by name."""
    with _session(scheduler):
        from evomark.cli import _jobs

        _deliver(_jobs.predict(model, data), out, overwrite)


@main.command()
@click.argument("files", type=_PATH, nargs=-1, required=True)
@click.option(
    "--measure",
    "measures",
    type=click.Choice(_MEASURES),
    multiple=True,
    default=["sample"],
    help="Repeat for several.",
)
@click.option(
    "--m", type=click.IntRange(1), help="Template length; by default 2, or 3 for permutation."
)
@click.option("--r", type=click.FloatRange(0), default=0.2, help="Tolerance in SDs.")
@click.option("--scales", type=click.IntRange(1), default=1, help="Measure at scales 1 to this.")
@_out_file
@_overwrite
@_scheduler
def entropy(
    files: list[Path], out: Path | None, overwrite: bool, scheduler: str | None, **options: Any
) -> None:
    """Print a table of entropies, with a row for each signal file."""
    with _session(scheduler):
        import pandas as pd

        from evomark.cli._data import each, file_entropies

        table = pd.DataFrame(each(file_entropies, list(files), options))
        table.insert(0, "file", [str(it) for it in files])
        _deliver(table, out, overwrite)


def _command(words: list[str], options: dict[str, Any]) -> str:
    flags = {it.name: it.opts[0] for it in fit.params}
    for name, value in options.items():
        for one in value if isinstance(value, tuple) else [value]:
            if one is not None and one is not False:
                words.append(flags[name] if one is True else f"{flags[name]}={one}")
    return shlex.join(["evomark", *words])


def _deliver(table: Any, out: Path | None, overwrite: bool) -> None:
    from evomark.io._atomic import staged
    from evomark.report._files import as_csv

    if out is None:
        click.echo(as_csv(table), nl=False)
        return
    with staged(out.parent, [out.name], overwrite) as scratch:
        (scratch / out.name).write_text(as_csv(table), encoding="utf-8", newline="")


@contextmanager
def _session(scheduler: str | None) -> Iterator[list[str]]:
    """Show warnings and bad input as single lines, and yield the warnings so far."""
    said: list[str] = []

    def show(message: object, *_: object, **__: object) -> None:
        said.append(str(message))
        click.echo(f"Warning: {message}", err=True)

    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.showwarning = show
        try:
            if scheduler:
                from joblib import parallel_config

                from evomark._extras import require

                stack.enter_context(require("distributed", "dask").Client(scheduler, timeout=10))
                stack.enter_context(parallel_config("dask", n_jobs=-1))
            yield said
        except BrokenPipeError:
            raise
        except (ValueError, ImportError, OSError) as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error
