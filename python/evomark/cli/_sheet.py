"""The classes, patients and batches of files, from a sheet that lists them by name."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from evomark.cli._subjects import subfolders
from evomark.cli._tables import with_label_options
from evomark.io._facts import batches_in, labels_in, only_label, subjects_in
from evomark.io._reading import naming
from evomark.io._roles import Role, role_of
from evomark.io._table import _read_sheet
from evomark.report._settings import Settings

NO_CLASSES = (
    "has files outside any class's folder; put them in a folder for each class, or add "
    "--labels FILE: a sheet of file names and classes"
)


@dataclass(frozen=True)
class Facts:
    """Each holds a value for every file, or is None if nothing gives it."""

    y: Any = None
    groups: Any = None
    batch: Any = None

    def for_rows(self, file_of: Any) -> list[Any]:
        """The three of them, for rows that came from the files with these numbers."""
        return [None if it is None else it[file_of] for it in (self.y, self.groups, self.batch)]


def from_sheet(
    root: Path,
    files: list[Path],
    settings: Settings,
    classes: Literal["needed", "if named", "if asked"],
) -> Facts:
    """`classes` says when the sheet gives them: always, if a column is named so, or by --label."""
    groups, column = None, settings.groups
    if column and column.startswith("id:"):
        if not column[3:].isdecimal():
            raise ValueError(f"--groups {column} needs a number of characters, as in id:12")
        groups, column = np.array([it.stem[: int(column[3:])] for it in files]), None
    if settings.labels is None:
        named = {"--label": settings.label, "--groups": column, "--batch": settings.batch}
        if given := [option for option, it in named.items() if it]:
            raise ValueError(
                f"{given[0]} names a column, so add --labels FILE: a sheet whose first column "
                "holds the names of the files"
            )
        return Facts(groups=groups)
    sheet = _read_sheet(settings.labels)
    with naming(settings.labels):
        sheet = _rows_of(sheet, root, files)
        groups = subjects_in(sheet, column) if groups is None else groups
        batch, y = batches_in(sheet, settings.batch), None
        label = settings.label or only_label(sheet, column, settings.batch)
        is_named = label or Role.LABEL in map(role_of, sheet.columns)
        if settings.label or classes == "needed" or (classes == "if named" and is_named):
            try:
                y = labels_in(sheet, label)
            except ValueError as error:
                raise ValueError(with_label_options(str(error), settings)) from error
        elif groups is None and batch is None:
            raise ValueError("name the column to use, with --label, --groups or --batch")
    return Facts(y, groups, batch)


def of_signals(root: Path, files: list[Path], settings: Settings) -> Facts:
    """What the sheet leaves out comes from the folders: CLASS/FILE or CLASS/SUBJECT/FILE."""
    places = [it.relative_to(root).with_suffix("").parts for it in files]
    nested = all(len(it) > 1 for it in places)
    if not nested and settings.labels is None:
        raise ValueError(f"{root} {NO_CLASSES}")
    tops = np.array([it[0] for it in places])
    facts = from_sheet(
        root, files, settings, "if named" if nested and len(set(tops)) > 1 else "needed"
    )
    y = tops if facts.y is None else facts.y
    groups = facts.groups
    if groups is None:
        are_classes = nested and len(set(zip(tops, y, strict=True))) == len(set(tops)) == len(
            set(y)
        )
        groups = np.array([it[1] for it in places] if are_classes else subfolders(files))
    return Facts(y, groups, facts.batch)


def _rows_of(sheet: Any, root: Path, files: list[Path]) -> Any:
    """A row may name a file's path or name, with or without its suffix, or a folder around it."""
    sheet = sheet.set_axis(sheet.index.str.replace("\\", "/"))
    if sheet.index.has_duplicates:
        raise ValueError(f"it lists {sheet.index[sheet.index.duplicated()][0]!r} twice")
    keys = []
    for file in files:
        path = Path(file.name) if file == root else file.relative_to(root)
        names = [file.as_posix(), path.as_posix(), path.with_suffix("").as_posix()]
        names += [path.name, path.stem, *(it.as_posix() for it in path.parents)]
        names += reversed(path.parent.parts)
        if (key := next((it for it in names if it in sheet.index), None)) is None:
            raise ValueError(f"its first column names neither {path.name!r} nor {path.stem!r}")
        keys.append(key)
    if len(unused := sheet.index.difference(keys)):
        warnings.warn(
            f"{len(unused)} names in the sheet, such as {unused[0]!r}, match no file", stacklevel=1
        )
    # Files may share a row, but each is a sample of its own.
    return sheet.loc[keys].set_axis([str(it) for it in files])
