"""Peptide columns summarised by protein."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, repeat
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from evomark import _core
from evomark._names import input_names
from evomark._signals import Floats
from evomark._tables import as_intensities
from evomark._validation import check_count, check_option

# A peptide's proteins, as the mapping spells them or already split.
Entry: TypeAlias = str | tuple[str, ...]


class ProteinAggregator(TransformerMixin, BaseEstimator):
    """Summarise each protein's peptides in one column. Labels are not used.

    Parameters
    ----------
    mapping : dict, pandas Series or None, default=None
        From a peptide's column name to its protein. A shared peptide has a list of proteins, or a
        string such as "P02768;P02769", or appears several times in a Series. Names are compared as
        text, without surrounding spaces. The columns of an array are "x0", "x1" and so on, or their
        positions. None makes each column a protein of its own.
    statistic : {"mean", "median", "mode", "max"}, default="mean"
        Of several modes, the smallest is taken.
    min_peptides : int, default=1
        A protein with fewer peptide columns is left out.
    shared : {"drop", "first", "all"}, default="drop"
        A peptide of several proteins is evidence for none in particular. It can instead count for
        the first one listed, or for all.
    unmapped : {"drop", "keep", "raise"}, default="drop"
        "keep" gives a column that has no protein an output column of its own.
    undetected : {"skip", "zero"}, default="skip"
        Whether zeros and NaN are left out of the statistic, or count as 0. A protein with no
        detected peptide is 0 either way.

    Attributes
    ----------
    peptides_ : dict of str to ndarray
        For each output column, the indices of its input columns.
    dropped_ : ndarray of int
        The input columns that are not used.

    Examples
    --------
    >>> X = pd.DataFrame({"AAK": [2.0, 0.0], "GLR": [4.0, 5.0], "VTK": [1.0, 1.0]})
    >>> proteins = ProteinAggregator({"AAK": "ALB", "GLR": "ALB", "VTK": "APOA1"})
    >>> proteins.set_output(transform="pandas").fit_transform(X)
       ALB  APOA1
    0  3.0    1.0
    1  5.0    1.0
    """

    def __init__(
        self,
        mapping: "Mapping[Any, Any] | pd.Series[Any] | None" = None,
        statistic: Literal["mean", "median", "mode", "max"] = "mean",
        *,
        min_peptides: int = 1,
        shared: Literal["drop", "first", "all"] = "drop",
        unmapped: Literal["drop", "keep", "raise"] = "drop",
        undetected: Literal["skip", "zero"] = "skip",
    ) -> None:
        self.mapping = mapping
        self.statistic = statistic
        self.min_peptides = min_peptides
        self.shared = shared
        self.unmapped = unmapped
        self.undetected = undetected

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Match the columns of `X` to proteins."""
        self._fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """As `fit` and then `transform`, with `X` checked once."""
        return self._summarise(self._fit(X))

    def _fit(self, X: ArrayLike) -> NDArray[Any]:
        self.__dict__.pop("peptides_", None)
        check_option("statistic", self.statistic, "mean", "median", "mode", "max")
        check_option("shared", self.shared, "drop", "first", "all")
        check_option("unmapped", self.unmapped, "drop", "keep", "raise")
        check_option("undetected", self.undetected, "skip", "zero")
        table = as_intensities(self, X, reset=True)
        # scikit-learn keeps only names that are text, but peptide ids are often numbers.
        known = getattr(self, "feature_names_in_", None)
        self._columns: list[str] = _column_names(X) if known is None else known.tolist()
        names = self._columns or list(input_names(self))
        columns, unmapped = self._by_protein(names)
        if unmapped and self.unmapped == "raise":
            raise ValueError(f"column {names[unmapped[0]]!r} has no protein in the mapping")
        alone = {names[column]: [column] for column in unmapped if self.unmapped == "keep"}
        if clashes := alone.keys() & columns.keys():
            raise ValueError(f"{min(clashes)!r} names both a protein and a column without one")
        fewest = check_count("min_peptides", self.min_peptides)
        kept = {it: columns[it] for it in sorted(columns) if len(columns[it]) >= fewest} | alone
        if not kept:
            raise ValueError(
                f"no protein has min_peptides={fewest} peptides among the columns, with "
                f"shared={self.shared!r}"
            )
        members = np.fromiter(chain.from_iterable(map(sorted, kept.values())), np.intp)
        ends = list(accumulate(map(len, kept.values())))
        self.peptides_ = {
            it: members[start:end] for it, start, end in zip(kept, [0, *ends], ends, strict=False)
        }
        self.dropped_ = np.flatnonzero(np.bincount(members, minlength=len(names)) == 0)
        return table

    def transform(self, X: ArrayLike) -> Floats:
        """Return a column for each protein, in the order of their names."""
        check_is_fitted(self, "peptides_")
        table, columns = as_intensities(self, X, reset=False), _column_names(X)
        if columns and self._columns and columns != self._columns:
            raise ValueError("X must have the columns that fit saw, in the same order")
        return self._summarise(table)

    def _summarise(self, table: NDArray[Any]) -> Floats:
        groups = list(self.peptides_.values())
        members = np.concatenate(groups).astype(np.intp), list(map(len, groups))
        flat = _core.summarise_groups(table, members, self.statistic, self.undetected == "skip")
        return flat.reshape(len(table), -1, order="C" if table.flags.c_contiguous else "F")

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        check_is_fitted(self, "peptides_")
        input_names(self, input_features)
        return np.array(list(self.peptides_), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _by_protein(self, names: list[str]) -> tuple[dict[str, list[int]], list[int]]:
        """Each protein's columns, and those that have none."""
        # Many peptides have the same entry, which is then read once.
        by_entry: dict[Entry, list[int]] = defaultdict(list)
        for column, entry in enumerate(self._entries(names)):
            by_entry[entry].append(column)
        columns: dict[str, list[int]] = defaultdict(list)
        unmapped: list[int] = []
        for entry, own in by_entry.items():
            proteins = split_entry(entry) if isinstance(entry, str) else entry
            if not proteins:
                unmapped += own
            elif len(proteins) == 1 or self.shared != "drop":
                for protein in proteins if self.shared == "all" else proteins[:1]:
                    columns[protein] += own
        return columns, sorted(unmapped)

    def _entries(self, names: list[str]) -> Sequence[Entry]:
        """What the mapping says of each column."""
        if self.mapping is None:
            return [(name,) for name in names]
        known = parse_mapping(self.mapping)
        found = list(map(known.get, map(str.strip, names), repeat("")))
        # Keys beyond the last position belong to a wider table, from before some selection.
        positions = map(str, range(len(names)))
        if not any(found) and not self._columns and known.keys() <= set(positions):
            found = [known.get(str(position), "") for position in range(len(names))]
        if not any(found):
            raise ValueError(
                f"the mapping matches no column: its peptides are like {list(known)[:3]}, but the "
                f"columns are like {names[:3]}. In a Pipeline, keep names with "
                'set_output(transform="pandas")'
            )
        return found


def parse_mapping(mapping: Any) -> dict[str, str]:
    """Each peptide's entry, as text for `split_entry`."""
    if not isinstance(mapping, Mapping | pd.Series):
        raise ValueError(f"mapping must be a dict or a pandas Series, got {type(mapping).__name__}")
    names = list(map(str.strip, map(str, mapping.keys())))
    entries = mapping.tolist() if isinstance(mapping, pd.Series) else mapping.values()
    texts = [it if type(it) is str else _as_text(it) for it in entries]
    known = dict(zip(names, texts, strict=True))
    if len(known) < len(names):
        known = dict.fromkeys(names, "")
        for name, text in zip(names, texts, strict=True):
            known[name] += text and text + ";"
    return known


def split_entry(entry: str) -> list[str]:
    if ";" not in entry:
        return [name] if (name := entry.strip()) else []
    return list(dict.fromkeys(filter(None, map(str.strip, entry.split(";")))))


def _as_text(entry: Any) -> str:
    entries = sorted(entry) if isinstance(entry, set | frozenset) else entry
    entries = entries if pd.api.types.is_list_like(entries) else [entries]
    return ";".join(str(it) for it in entries if not pd.isna(it))


def _column_names(X: Any) -> list[str]:
    return list(map(str, np.asarray(getattr(X, "columns", []), dtype=object).tolist()))
