"""What the readers of recordings share."""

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
        raise ValueError(f"cannot read {path}: {error}") from error


def find_channel(wanted: str, names: Sequence[str], noun: str) -> int:
    """An exact name wins; otherwise letter case and surrounding spaces are ignored."""
    loose = [at for at, name in enumerate(names) if name.strip().lower() == wanted.strip().lower()]
    matches = [at for at in loose if names[at] == wanted] or loose
    if len(matches) != 1:
        count = "more than one" if matches else "no"
        raise ValueError(f"it has {count} {noun} {wanted!r}; its {noun}s are {', '.join(names)}")
    return matches[0]
