"""Which columns describe the samples, and so must never become features."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from evomark._signals import Floats
from evomark.io._cells import FORMATTED, Kind, holds
from evomark.io._grid import Grid


class Role(Enum):
    """By a column's whole name, in any letter case. The first that matches holds."""

    SUBJECT = (
        r"(patient|subject|donor|participant|individual)([ ._-]?(id|no|nr|num|number|code|name))?"
        r"|(case|person|animal|mouse)[ ._-]?id|pid|mrn|eid|u?subjid"
    )
    BATCH = r"batch|plate|run[ ._-]?order"
    NOTE = r"notes?|remarks?|comments?"
    LABEL = r"label|class|group|grouping|diagnosis|target|outcome|y"
    ROW_NUMBER = r"#|index|row|no\.?|nr"
    ID = r"|ids?|.*[ ._-]id|id[ ._-]ref|samples?([ ._-]?(id|name|no|number))?|name|unnamed: \d+"


_ROLES = re.compile("|".join(f"(?P<{role.name}>{role.value})" for role in Role), re.I)
_NAMING = (Role.ID, Role.ROW_NUMBER)
# Ids that only their cells give away are looked for this far in.
_LEADING = 3


def role_of(name: str) -> Role | None:
    match = _ROLES.fullmatch(name)
    return Role[str(match.lastgroup)] if match else None


@dataclass(frozen=True)
class Request:
    """The columns that the caller named: `described` are no features, and `features` are."""

    label: str | None
    described: Collection[str]
    features: Collection[str] | None


def set_apart(grid: Grid, request: Request) -> tuple[Grid, pd.DataFrame]:
    """The features; and the other columns as text, indexed by the samples' ids."""
    described = {it.strip().lower() for it in request.described}
    features = set(request.features or ())
    roles: dict[int, Role | None] = {}
    for at, name in enumerate(grid.names):
        if name in features:
            continue
        role = role_of(name)
        if name.lower() in described or (role and _plays(role, grid, at, request)):
            roles[at] = role
        elif at < _LEADING and grid.ids is None and _looks_like_ids(grid, at):
            roles[at] = Role.ID
    facts = grid.texts(list(roles))
    facts.index = pd.Index(grid.ids or _ids(grid, roles, facts), dtype=object)
    return grid.take(columns=np.delete(np.arange(len(grid.names)), list(roles))), facts


def _plays(role: Role, grid: Grid, at: int, request: Request) -> bool:
    """Whether a column is what its name suggests."""
    if role is Role.ROW_NUMBER:
        # Fractions are measurements, of nitric oxide or a body mass index.
        return not (np.modf(grid.values[:, at])[0] ** 2 > 0).any()
    # A second coding of the label would give it away, but y may be a coordinate.
    return request.label is None or grid.names[at].lower() != "y"


def _looks_like_ids(grid: Grid, at: int) -> bool:
    kinds = grid.kinds[:, at]
    if holds(kinds, Kind.NUMBER).any() or not holds(kinds, Kind.TEXT).any():
        return counts_rows(grid.values[:, at])
    cells = grid.typed(at)
    return len(set(cells)) == len(cells) and not all(map(FORMATTED.fullmatch, cells))


def counts_rows(column: Floats) -> bool:
    """Whether these are consecutive whole numbers, in any order."""
    if len(column) < 3 or not float(column[0]).is_integer():
        return False
    return bool((np.sort(column) == column.min() + np.arange(len(column))).all())


def _ids(grid: Grid, roles: dict[int, Role | None], facts: pd.DataFrame) -> Any:
    """A real id is better than a row number, and that better than a patient, who may repeat."""
    ranked = [
        (role is Role.SUBJECT, role in _NAMING and counts_rows(grid.values[:, at]), slot)
        for slot, (at, role) in enumerate(roles.items())
        if role in (*_NAMING, Role.SUBJECT)
    ]
    if not ranked:
        return list(map(str, range(1, len(grid) + 1)))
    slot = min(ranked)[-1]
    is_given = holds(grid.kinds[:, list(roles)[slot]], Kind.TEXT | Kind.NUMBER)
    # Samples without an id must not be taken for one patient.
    ids = facts.iloc[:, slot].to_numpy(object, copy=True)
    ids[~is_given] = [f"row {it + 1}" for it in np.flatnonzero(~is_given)]
    return ids
