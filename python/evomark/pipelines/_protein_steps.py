"""The protein level inside the peptide pipeline, where it sees only the selected peptides."""

from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from evomark.preprocessing import ProteinAggregator
from evomark.preprocessing._bins import CLASS_MARK
from evomark.preprocessing._proteins import parse_mapping


class RequireMapping(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Refuses a mapping that matches none of all the peptides, and makes their names text."""

    def __init__(self, mapping: Any) -> None:
        self.mapping = mapping

    def fit(self, X: Any, y: Any = None) -> Self:
        if not hasattr(X, "columns"):
            raise ValueError("the protein level needs a DataFrame, whose columns name the peptides")
        named = self.transform(X)
        ProteinAggregator(self.mapping, shared="first").fit(named[:1])
        validate_data(self, named, skip_check_array=True)
        return self

    def transform(self, X: Any) -> Any:
        return X.rename(columns=str) if isinstance(X, pd.DataFrame) else X


class EncodedProteins(ProteinAggregator):
    """Accepts a selection without any mapped peptide, and the encoder's column for each class."""

    def _proteins(self, names: list[str]) -> list[list[str]]:
        known = parse_mapping(self.mapping)

        def proteins(name: str) -> list[str]:
            peptide, mark, label = name.rpartition(CLASS_MARK)
            for_class = [protein + mark + label for protein in known.get(peptide.strip(), [])]
            return known.get(name.strip(), for_class)

        return [proteins(name) for name in names]
