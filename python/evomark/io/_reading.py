"""What the readers share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Format libraries fail on a damaged file in many ways, and seldom say which file it was."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except OSError as error:
        other = f" ({error.filename})" if error.filename and Path(error.filename) != path else ""
        raise ValueError(f"cannot read {path}: {error.strerror or error}{other}") from error
    except Exception as error:
        raise ValueError(f"cannot read {path}: {_account(error)}") from error


def _account(error: Exception) -> str:
    # A bare key or index would tell a user nothing.
    is_cryptic = isinstance(error, (LookupError, ArithmeticError, AttributeError, TypeError))
    return f"it is damaged ({error!r})" if is_cryptic or not str(error) else str(error)


def check_bytes(size: int, limit: int, subject: str = "it") -> None:
    if size > limit:
        raise ValueError(f"{subject} is larger than the limit of {limit / 2**30:g} GiB")


def refuse_binary(text: bytes) -> None:
    if b"\0" in text:
        raise ValueError("it is binary or UTF-16; save it as UTF-8 text or CSV")


def find_channel(wanted: str, names: Sequence[str], noun: str) -> int:
    """An exact name wins; otherwise letter case and surrounding spaces are ignored."""
    loose = [at for at, name in enumerate(names) if name.strip().lower() == wanted.strip().lower()]
    matches = [at for at in loose if names[at] == wanted] or loose
    if len(matches) != 1:
        count = "more than one" if matches else "no"
        raise ValueError(f"it has {count} {noun} {wanted!r}; its {noun}s are {', '.join(names)}")
    return matches[0]


@contextmanager
def locating(place: str) -> Iterator[None]:
    """Adds to an error which part of a file was being read."""
    try:
        yield
    except ValueError as error:
        if place:
            error.args = (f"{error} ({place})",)
        raise
