"""The ``evomark`` command. Heavy imports wait inside the commands, so that help is quick."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

_seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="Seed of the folds and the search.",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evomark")
def main() -> None:
    """Small, readable classifiers from labelled biomedical data, scored on held-out samples."""


@main.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--method", type=click.Choice(["entropy"]), default="entropy", show_default=True)
@_seed
def fit(data: Path, method: str, seed: int) -> None:
    """Search for entropy parameters inside five folds, and print the held-out scores.

    DATA holds a folder for each class, with a text file for each signal: two columns (m/z and
    intensity) or one. Put several files from one subject in a subfolder named for the subject,
    and they will stay in one fold.
    """
    with _plain_messages():
        from evomark.cli._fit import fit_and_print
        from evomark.io import read_signal_folder

        folder = read_signal_folder(data)
        fit_and_print(folder.X, folder.y, seed, folder.groups, folder.files)


@main.command()
@_seed
def demo(seed: int) -> None:
    """Do what fit does, on simulated spectra."""
    with _plain_messages():
        import numpy as np

        from evomark.cli._fit import fit_and_print
        from evomark.datasets import make_spectra

        X, y = make_spectra(random_state=seed)
        click.echo("These spectra are simulated.")
        fit_and_print(X, np.array(["control", "case"])[y], seed)


@contextmanager
def _plain_messages() -> Iterator[None]:
    """Show warnings and bad input as single lines, without source code."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
        try:
            yield
        except ValueError as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error
