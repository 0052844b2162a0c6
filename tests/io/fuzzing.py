"""Seeded cases for the readers. EVOMARK_FUZZ=100 runs a hundred times as many."""

import os
import random
import warnings

SCALE = int(os.environ.get("EVOMARK_FUZZ", "1"))
_PIECES = [
    b"",
    b"\0",
    b"\n",
    b"\r",
    b'"',
    b"'",
    b",",
    b";",
    b"\t",
    b" ",
    b"-",
    b"#",
    b"\xff",
    b"9e999",
]
# What reaches a user must be our account of the file, not a slip in our own code.
_SLIPS = (AttributeError, IndexError, KeyError, OverflowError, StopIteration, TypeError, Warning)


def seeded(count):
    """A generator for each case. A failure's output ends with its seed."""
    for seed in range(count * SCALE):
        print(seed)
        yield random.Random(seed)


def damaged(content, draw):
    content = bytearray(content)
    for _ in range(draw.choice([1, 1, 2, 8])):
        at = draw.randrange(len(content) + 1)
        match draw.randrange(5):
            case 0:
                del content[at:]
            case 1:
                content[at : at + 1] = draw.randbytes(1)
            case 2:
                content[at : at + draw.randrange(12)] = draw.choice(_PIECES)
            case 3:
                content[at:at] = content[draw.randrange(at + 1) : at][:200]
            case 4:
                content[at : at + 1] = draw.choice("0123456789").encode()
    return bytes(content)


def attempt(read, path, *arguments, own=True, **options):
    """The result, or None if the file is refused by name. `own` means no library parses it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning if own else Warning)
        try:
            return read(path, *arguments, **options)
        except ValueError as error:
            refusal = error
    assert str(path.parent) in str(refusal), refusal
    assert not str(refusal).endswith(": "), refusal
    if own and isinstance(refusal.__cause__, _SLIPS):
        raise refusal
    return None
