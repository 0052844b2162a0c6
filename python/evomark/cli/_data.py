"""Samples as a method takes them, whatever files they came from."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from evomark.evaluation._models import take


@dataclass(frozen=True)
class Layout:
    """What new data must match. Saved models hold these fields as notes, so the names are fixed."""

    method: str
    # Tables
    features: list[str] | None = None
    categories: dict[str, list[str | None]] | None = None
    # Signals
    length: int | None = None
    range: list[float] | None = None
    rr: bool = False
    raw_spectra: bool = False
    # Recordings
    lead: str | None = None
    channels: list[str] | None = None
    fs: float | None = None
    epoch: float | None = None

    @classmethod
    def from_notes(cls, notes: dict[str, Any]) -> Self:
        return cls(**{it.name: notes[it.name] for it in fields(cls) if it.name in notes})


@dataclass(frozen=True)
class Data:
    """`preparation` is a fitted step that made `X` without labels, and will lead the model."""

    X: Any
    ids: Any
    layout: Layout
    y: Any = None
    groups: Any = None
    batch: Any = None
    proteins: dict[str, str] = field(default_factory=dict)
    preparation: Any = None

    def only(self, rows: Any) -> Self:
        columns = {name: getattr(self, name) for name in ("X", "ids", "y", "groups", "batch")}
        kept = {name: take(it, rows) for name, it in columns.items() if it is not None}
        return replace(self, **kept)
