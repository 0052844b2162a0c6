"""Writing results so that a failure leaves earlier ones whole."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


def refuse_existing(folder: Path, names: Sequence[str], overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    for path in (folder / name for name in names):
        if path.is_dir() or (path.exists() and not overwrite):
            raise ValueError(f"{path} already exists; choose another place, or ask to overwrite")


@contextmanager
def staged(folder: Path, names: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a scratch folder. Its files move into `folder` only once all have been written."""
    refuse_existing(folder, names, overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".evomark-") as scratch:
        yield Path(scratch)
        refuse_existing(folder, names, overwrite)
        for name in names:
            with Path(scratch, name).open("rb+") as file:
                os.fsync(file.fileno())
        for name in names:
            Path(scratch, name).replace(folder / name)
