"""Steps of the peptide pipeline that allow for the selection between them."""

from typing import Any, Self

import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from evomark._tables import as_table
from evomark.preprocessing import ProteinAggregator
from evomark.preprocessing._bins import CLASS_MARK, refuse_negative
from evomark.preprocessing._proteins import Entry, parse_mapping, split_entry


class CheckPeptides(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Checks all the peptides, since later steps see only the selected ones, and makes their
    names text, which scikit-learn then holds every later table to."""

    def __init__(self, mapping: Any = None) -> None:
        self.mapping = mapping

    def fit(self, X: Any, y: Any = None) -> Self:
        named = self.transform(X)
        table = as_table(self, named, reset=True, accept_sparse="csr")
        if ((table.data if issparse(table) else table) < 0).any():
            dense = table.toarray() if issparse(table) else table
            refuse_negative(dense, self, "this pipeline takes raw intensities")
        if self.mapping is not None:
            if not isinstance(X, pd.DataFrame):
                raise ValueError("the protein level needs a DataFrame whose columns are peptides")
            ProteinAggregator(self.mapping, shared="first").fit(named[:1])
        return self

    def transform(self, X: Any) -> Any:
        return X.rename(columns=str) if isinstance(X, pd.DataFrame) else X


class EncodedProteins(ProteinAggregator):
    """Accepts a selection without any mapped peptide, and the encoder's column for each class."""

    def _entries(self, names: list[str]) -> list[Entry]:
        known = parse_mapping(self.mapping)

        def entry(name: str) -> Entry:
            peptide, mark, label = name.rpartition(CLASS_MARK)
            proteins = split_entry(known.get(peptide.strip(), ""))
            return known.get(name.strip(), tuple(it + mark + label for it in proteins))

        return [entry(name) for name in names]
