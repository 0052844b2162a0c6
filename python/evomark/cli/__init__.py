"""The ``evomark`` command. Heavy imports wait inside the commands, so that help is quick."""

import shlex
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import click

from evomark.cli._running import running
from evomark.report._settings import Settings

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
    help="By default tree for a table, entropy for signals, and ecg or eeg for recordings.",
)
@click.option("--label", metavar="COL", help="The column or row of classes.")
@click.option(
    "--labels",
    type=_PATH,
    metavar="FILE",
    help="A sheet of classes, patients or batches, by sample id or by file or record name.",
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
@click.option("--folds", type=click.IntRange(2), default=Settings.folds)
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=Settings.repeats,
    help="Of the whole cross-validation.",
)
@click.option(
    "--permutations",
    type=click.IntRange(0),
    default=Settings.permutations,
    help="Shuffles of the labels, for a p-value.",
)
@click.option(
    "--split-duplicates", is_flag=True, help="Let identical rows fall in different folds."
)
@click.option("--proteins", is_flag=True, help="peptides: summarise by protein.")
@click.option(
    "--rr/--no-rr",
    default=None,
    help="Whether signals are RR intervals, to be cleaned of gaps. By default, if their names "
    "and values say so.",
)
@click.option("--lead", help="ecg: by default II or MLII.")
@click.option(
    "--channel", "channels", multiple=True, help="eeg: use only these channels; repeat for each."
)
@click.option("--fs", type=_POSITIVE, help="eeg: the sampling rate in Hz.")
@click.option("--epoch", type=_POSITIVE, default=Settings.epoch, help="eeg: seconds in an epoch.")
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
      signals         text, mzML or mzXML files, in a folder for each class or with --labels
      ECG records     WFDB, with .atr annotations
      EEG recordings  EDF or text, with stages inside or in a hypnogram beside each
    """
    with running(scheduler) as said:
        from evomark.cli import _fit, _inputs

        _fit.refuse_earlier(out, overwrite)
        options["method"] = options["method"] or _inputs.usual_method(data)
        settings = Settings(data.resolve().name, _fit_command(data, options), **options)
        _fit.fit(_inputs.labelled(data, settings), settings, out, overwrite, said)


@main.command()
@click.option("--out", type=_PATH, metavar="DIR", help="By default a new folder, evomark-demo.")
@_seed
@_overwrite
def demo(out: Path | None, seed: int, overwrite: bool) -> None:
    """Do what fit does, on simulated spectra."""
    with running() as said:
        from evomark.cli import _fit, _signals

        folders = (Path("evomark-demo" + f"-{number}" * (number > 1)) for number in count(1))
        out = out or next(it for it in folders if not it.exists())
        _fit.refuse_earlier(out, overwrite)
        command = f"evomark demo --seed {seed}"
        settings = Settings("Simulated spectra", command, "entropy", positive="case", seed=seed)
        click.echo("These spectra are simulated.")
        _fit.fit(_signals.simulated(seed), settings, out, overwrite, said)


@main.command()
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH, nargs=-1, required=True)
@click.option("--lead", help="ecg: by default the lead that fit was given.")
@click.option("--fs", type=_POSITIVE, help="eeg: the sampling rate of text recordings in Hz.")
@_out_file
@_overwrite
@_scheduler
def predict(
    model: Path,
    data: tuple[Path, ...],
    lead: str | None,
    fs: float | None,
    out: Path | None,
    overwrite: bool,
    scheduler: str | None,
) -> None:
    """Classify new DATA with a MODEL that fit wrote: model.skops, or its folder.

    DATA is any number of files or folders. A table's columns are matched by name.
    """
    with running(scheduler):
        from evomark.cli._predict import predictions

        _deliver(lambda: predictions(model, data, lead, fs), out, overwrite)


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
@click.option("--rr", is_flag=True, help="The signals are RR intervals: clean them of gaps first.")
@_out_file
@_overwrite
@_scheduler
def entropy(
    files: tuple[Path, ...],
    out: Path | None,
    overwrite: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Print a table of entropies, with a row for each signal.

    FILES are text signals, EDF recordings, mzML or mzXML spectra, or folders of them.
    """
    with running(scheduler):
        from evomark.cli._entropy import Request, entropies

        _deliver(lambda: entropies(files, Request(**options), bool(scheduler)), out, overwrite)


def _fit_command(data: Path, options: dict[str, Any]) -> str:
    words = ["evomark", "fit", str(data)]
    for option in fit.params:
        value = options.get(str(option.name))
        for one in value if isinstance(value, tuple) else [value]:
            if isinstance(one, bool):
                words += option.opts if one else option.secondary_opts
            elif one is not None:
                words.append(f"{option.opts[0]}={one}")
    return shlex.join(words)


def _deliver(make_table: Callable[[], Any], out: Path | None, overwrite: bool) -> None:
    from evomark.io._atomic import refuse_existing, staged
    from evomark.report._csv import as_csv

    if out is None:
        click.echo(as_csv(make_table()), nl=False)
        return
    # Before the work, which may be long.
    refuse_existing(out.parent, [out.name], overwrite)
    text = as_csv(make_table())
    with staged(out.parent, [out.name], overwrite) as scratch:
        (scratch / out.name).write_text(text, encoding="utf-8", newline="")
