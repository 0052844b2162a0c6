"""What a fit was asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """`data` is a name to show, `command` repeats the fit, and the rest are its options."""

    data: str
    command: str
    method: str
    label: str | None = None
    labels: Path | None = None
    groups: str | None = None
    batch: str | None = None
    positive: str | None = None
    classes: tuple[str, ...] = ()
    folds: int = 5
    repeats: int = 1
    permutations: int = 0
    split_duplicates: bool = False
    proteins: bool = False
    rr: bool | None = None
    lead: str | None = None
    channels: tuple[str, ...] = ()
    fs: float | None = None
    epoch: float = 30.0
    stage_seconds: float | None = None
    seed: int = 0
