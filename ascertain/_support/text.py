"""Making sure that what people type stays text, in a terminal, a page or a spreadsheet."""

from __future__ import annotations

import hashlib
import re

_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# A leading # would make a comment. Apostrophes count, so that guarding can always be undone.
_NEEDS_A_GUARD = re.compile(r"'*\s*[=+\-@#]").match


def printable(text: str) -> str:
    """Drop control characters and broken ones, but for tabs and ends of lines."""
    return _UNPRINTABLE.sub("", text)


def digest(value: object, length: int = 8) -> str:
    """Return a short name for a value's text, which is the same from one run to the next."""
    return hashlib.sha256(str(value).encode(errors="replace")).hexdigest()[:length]


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def guarded(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if _NEEDS_A_GUARD(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_A_GUARD(cell) else cell
