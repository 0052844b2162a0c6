"""Labels, patients and batches, from the columns that were set apart."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from evomark.io._reading import find_channel
from evomark.io._roles import Role, role_of

_WHOLE = re.compile(r"^(-?\d+)[.,]0+$")


def labels_in(
    facts: pd.DataFrame, label: str | None, others: Callable[[], list[str]] = list
) -> Any:
    """`others` lists more columns to suggest if none is named like a label."""
    candidates = [it for it in facts.columns if role_of(it) is Role.LABEL]
    if label is None and len(candidates) != 1:
        raise ValueError(
            "name the label's column, or give a file of labels; candidates: "
            f"{candidates or [*others(), *facts.columns]}"
        )
    column = _column(facts, label, Role.LABEL)
    codes, levels = pd.factorize(column.to_numpy(object))
    if (missing := codes < 0).any():
        raise ValueError(
            f"{missing.sum()} samples have no {column.name!r}, "
            f"such as {column.index[missing][0]!r}; label or remove them"
        )
    # An accent may be typed as one character or two, and a class as 1 or 1.0.
    spellings = [_WHOLE.sub(r"\1", unicodedata.normalize("NFC", str(it))) for it in levels]
    alike = Counter(it.lower() for it in set(spellings))
    if clash := sorted({it for it in spellings if alike[it.lower()] > 1}):
        raise ValueError(f"the labels {clash} differ only in letter case; spell each class one way")
    return np.array(spellings, dtype=str)[codes]


def only_label(sheet: pd.DataFrame, *others: str | None) -> str | None:
    """A sheet's one column is the label, unless it plainly is something else."""
    name = str(sheet.columns[0]) if sheet.shape[1] == 1 else None
    if name is None or name in others or role_of(name) in (Role.SUBJECT, Role.BATCH):
        return None
    return name


def subjects_in(facts: pd.DataFrame, groups: str | None) -> Any:
    if groups is not None and groups.startswith("id:"):
        if not groups[3:].isdecimal() or not int(groups[3:]):
            raise ValueError(f"groups={groups!r} should give a number of characters, as in id:12")
        return np.asarray(facts.index.str[: int(groups[3:])])
    if (column := _column(facts, groups, Role.SUBJECT)) is not None:
        subjects, unknown = column.to_numpy(object, copy=True), np.flatnonzero(column.isna())
        if len(unknown):
            warnings.warn(
                f"{len(unknown)} samples have no {column.name!r}; each counts as one of its own",
                stacklevel=3,
            )
        subjects[unknown] = [f"row {it + 1}" for it in unknown]
        return subjects
    # A sample that is listed twice is one patient.
    if _may_repeat(facts.index) and facts.index.has_duplicates:
        return np.asarray(facts.index)
    for name, column in facts.items():
        if role_of(str(name)) in (Role.ID, Role.ROW_NUMBER) and _repeats(column):
            warnings.warn(
                f"{name!r} repeats; if it names patients, give it as groups", stacklevel=3
            )
    return None


def _may_repeat(ids: pd.Index) -> bool:
    """Sorting hashes is several times quicker than building pandas' table of a million ids."""
    hashes = np.sort(np.fromiter(map(hash, ids.to_numpy()), np.intp, len(ids)))
    return bool((hashes[1:] == hashes[:-1]).any())


def _repeats(column: "pd.Series[Any]") -> bool:
    # The column that gave the ids is known not to, and the comparison is far quicker than hashing.
    is_index = np.array_equal(column.to_numpy(), column.index.to_numpy())
    return not is_index and bool(column.dropna().duplicated().any())


def batches_in(facts: pd.DataFrame, batch: str | None) -> Any:
    """As numbers if they all are, since a run order has a direction."""
    if (column := _column(facts, batch, Role.BATCH)) is None:
        return None
    texts = column.to_numpy(object, na_value=np.nan)
    try:
        return texts.astype(float)
    except ValueError:
        return texts


def _column(facts: pd.DataFrame, name: str | None, role: Role) -> Any:
    names = [str(it) for it in facts.columns]
    if name is None:
        name = next((it for it in names if role_of(it) is role), None)
    return None if name is None else facts.iloc[:, find_channel(name, names, "descriptive column")]
