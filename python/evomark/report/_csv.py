"""Tables as CSV. It does without pandas, which takes longer to import than a small job runs."""

import csv
import io
import re
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def as_csv(columns: Any) -> str:
    """`columns` is a DataFrame, or a dict of arrays."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(zip(*(map(_cell, columns[it].tolist()) for it in columns), strict=True))
    return text.getvalue()


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe, and NaN is left empty."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return value if value == value else ""
