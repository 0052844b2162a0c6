"""Feature columns as numbers or categories."""

import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evomark.io._cells import FORMATTED, SAVE_WITH_POINTS, Kind, column_kinds, holds, unclear_mark
from evomark.io._grid import Grid

Categories = Mapping[str, Sequence[str | None]]

_TRUTH = {"true": 1.0, "false": 0.0}
# However many there are, these stand among numbers and make no categories of them.
_UNMEASURED = re.compile(r"[-.]|[<>] ?\d*[.,]\d+|n\.?d\.?|<? ?b?l?lo[dq]", re.IGNORECASE)


def training_features(grid: Grid, ids: pd.Index) -> pd.DataFrame:
    X = _typed(grid, ids, {})
    for name in X.columns[[it.kind == "O" for it in X.dtypes]]:
        levels = X[name].dropna().unique()
        if len(levels) > max(20, len(X) // 2):
            raise ValueError(
                f"column {name!r} is text with {len(levels)} different values; remove it, "
                "or end its name in _id"
            )
        # Genotypes such as Aa and aa do differ.
        words = pd.Series([it for it in levels if len(it) > 2], dtype=object)
        if (alike := words.map(_folded).duplicated(keep=False)).any():
            warnings.warn(
                f"column {name!r} has {words[alike].tolist()}, which count as different categories",
                stacklevel=3,
            )
    return X


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def model_features(
    grid: Grid, ids: pd.Index, features: Sequence[str], categories: Categories
) -> pd.DataFrame:
    """Exactly the columns that a model was fitted on."""
    places = {name: at for at, name in enumerate(grid.names)}
    if missing := [it for it in features if it not in places]:
        raise ValueError(
            f"it lacks {len(missing)} of the model's columns: {', '.join(missing[:10])}"
        )
    return _typed(grid.take(columns=[places[it] for it in features]), ids, categories)


def text_columns(grid: Grid) -> list[str]:
    """The first few that hold no numbers."""
    summary = column_kinds(grid.kinds)
    is_text = holds(summary, Kind.TEXT) & ~holds(summary, Kind.NUMBER)
    return [grid.names[at] for at in np.flatnonzero(is_text)[:10]]


def _typed(grid: Grid, ids: pd.Index, categories: Categories) -> pd.DataFrame:
    if not grid.names:
        raise ValueError("it has no feature columns")
    names, summary = pd.Index(grid.names), column_kinds(grid.kinds)
    is_text = holds(summary, Kind.TEXT) | names.isin(list(categories))
    if doubt := unclear_mark(grid.kinds, np.where(is_text, 0, summary)):
        row, column, problem = doubt
        cell = grid.read([row], [column])[0, 0]
        raise ValueError(f"column {names[column]!r} has {cell!r} for {ids[row]!r}, {problem}")
    numbers = grid.take(columns=np.flatnonzero(~is_text)) if is_text.any() else grid
    X = pd.DataFrame(numbers.values, index=ids, columns=names[~is_text], copy=False)
    if not is_text.any():
        return X
    cells, kinds = grid.texts(np.flatnonzero(is_text)).set_axis(ids, axis=0), grid.kinds[:, is_text]
    texts = {
        name: _levels(cells[name], categories[name])
        if name in categories
        else _category(cells[name], kinds[:, at])
        for at, name in enumerate(cells.columns)
    }
    rest = pd.DataFrame({name: it.reset_index(drop=True) for name, it in texts.items()})
    return pd.concat([X.reset_index(drop=True), rest], axis=1)[names].set_axis(ids, axis=0)


def _category(column: "pd.Series[Any]", kinds: Any) -> "pd.Series[Any]":
    """Text stays text unless it is a slip among numbers, or true and false."""
    words = column[holds(kinds, Kind.TEXT)]
    levels = words.unique()
    if all(map(FORMATTED.fullmatch, levels)):
        raise ValueError(
            f"column {column.name!r} has {words.iloc[0]!r} for {words.index[0]!r}; "
            f"{SAVE_WITH_POINTS} or per cent sign"
        )
    numbers = holds(kinds, Kind.NUMBER).sum()
    if len(words) <= numbers or (numbers and all(map(_UNMEASURED.fullmatch, levels))):
        raise ValueError(
            f"column {column.name!r} holds numbers, but has {words.iloc[0]!r} "
            f"for {words.index[0]!r}"
        )
    if not numbers and all(it.lower() in _TRUTH for it in levels):
        return column.map({it: _TRUTH[it.lower()] for it in levels}).astype(float)
    return column


def _levels(column: "pd.Series[Any]", known: Sequence[str | None]) -> "pd.Series[Any]":
    """Letter case is forgiven unless it tells two levels apart, as in genotypes."""

    def level(cell: Any) -> Any:
        text = None if pd.isna(cell) else cell
        if text in known:
            return np.nan if text is None else text
        alike = [it for it in known if it and text and _folded(it) == _folded(text)]
        if len(alike) != 1:
            found = "an empty cell" if text is None else repr(text)
            raise ValueError(f"column {column.name!r} has {found}, but the model knows {known}")
        return alike[0]

    return pd.Series([level(it) for it in column], index=column.index, dtype=object)
