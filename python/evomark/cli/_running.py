"""What surrounds every command: the cluster, and warnings and bad input as single lines."""

import atexit
import gc
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import click

_ROWS = re.compile(r"\brows? (\d+(?:, \d+)*)")
# The library's remedies, as options.
_REMEDIES = {
    "ask to overwrite": "add --overwrite",
    "choose a lead from": "add --lead with one of",
    "give it as groups": "give it as --groups",
    "use fewer folds": "lower --folds",
    "rows, count once": "rows, count once. Lower --folds, or name the classes to keep with --class",
    "set mz_range to what all spectra cover": "new spectra must cover the model's grid",
    "pass seconds": "add --stage-seconds",
}


@contextmanager
def running(scheduler: str | None = None) -> Iterator[list[str]]:
    """Yield the warnings so far."""
    said: list[str] = []

    def show(message: object, *_: object, **__: object) -> None:
        said.append(_line(message))
        click.echo(f"Warning: {said[-1]}", err=True)

    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.showwarning = show
        # Scanning the libraries' objects for cycles, during imports and at exit, would take a
        # quarter of a short command's time.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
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
            raise click.ClickException(_line(error)) from error


@contextmanager
def naming_rows(ids: Sequence[str]) -> Iterator[None]:
    """The library's errors and warnings number the rows, but users know their ids."""

    def names(found: re.Match[str]) -> str:
        rows = map(int, found[1].split(", "))
        return ", ".join(str(ids[row] if row < len(ids) else row) for row in rows)

    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except ValueError as error:
        raise ValueError(_ROWS.sub(names, str(error))) from error
    for message in dict.fromkeys(_ROWS.sub(names, str(it.message)) for it in caught):
        warnings.warn(message, stacklevel=1)


def _line(message: object) -> str:
    text = " ".join(str(message).splitlines())
    for remedy, option in _REMEDIES.items():
        text = text.replace(remedy, option)
    return text
