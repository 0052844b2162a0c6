"""A table's cells, before any column has a role or a type."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evomark._signals import Floats
from evomark.io._cells import Indices, Kind, Kinds, Texts, holds


@dataclass(frozen=True)
class Grid:
    """Cells as numbers, with `read(rows, columns)` to fetch those that are wanted as text.

    `ids` are known once the grid has been `turned`. `origin` says where in the file it stood,
    if there was a choice.
    """

    names: list[str]
    values: Floats
    kinds: Kinds
    read: Callable[[Indices, Indices], Texts]
    ids: list[str] | None = None
    origin: str = field(default="", kw_only=True)

    def __len__(self) -> int:
        return len(self.values)

    def typed(self, column: int) -> list[str]:
        """A column's cells, among which "NA" is a name like any other."""
        cells: list[str] = self.read(np.arange(len(self)), [column])[:, 0].tolist()
        return cells

    def texts(self, columns: Indices) -> pd.DataFrame:
        columns = np.asarray(columns, dtype=np.intp)
        cells = self.read(np.arange(len(self)), columns)
        cells[~holds(self.kinds[:, columns], Kind.TEXT | Kind.NUMBER)] = np.nan
        return pd.DataFrame(cells, columns=[self.names[it] for it in columns], dtype=object)

    def take(self, rows: Indices | None = None, columns: Indices | None = None) -> "Grid":
        """Neighbouring rows or columns are not copied."""
        down = np.arange(len(self)) if rows is None else np.asarray(rows, np.intp)
        across = np.arange(len(self.names)) if columns is None else np.asarray(columns, np.intp)
        values, kinds = (_taken(_taken(it, down).T, across).T for it in (self.values, self.kinds))
        read = self.read
        return Grid(
            [self.names[it] for it in across.tolist()],
            values,
            kinds,
            lambda rows, columns: read(down[rows], across[columns]),
            self.ids and [self.ids[it] for it in down.tolist()],
            origin=self.origin,
        )

    def turned(self) -> "Grid":
        """The first column becomes the names, and the other names the ids. Nothing is copied."""
        rest = self.take(columns=np.arange(1, len(self.names)))
        read = rest.read
        return Grid(
            self.typed(0),
            rest.values.T,
            rest.kinds.T,
            lambda rows, columns: read(columns, rows).T,
            rest.names,
            origin=self.origin,
        )


def _taken(array: Any, rows: Any) -> Any:
    if len(rows) and (np.diff(rows) == 1).all():
        return array[rows[0] : rows[-1] + 1]
    # The copy follows the order in memory.
    return array[rows] if array.strides[0] >= array.strides[1] else array.T.take(rows, axis=1).T
