"""Finding the table in a file: the sheet or separator, and the row that holds the headings."""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ascertain._support.tables.grids import Damage, Grid, grids_of

_HEADER_WITHIN = 50
_HAS_A_WORD = re.compile(r"\w").search

Cells = tuple[str, ...]
Rows = list[tuple[int, Cells]]


class Records(NamedTuple):
    """The rows of a file's table, under their headings.

    ``titles`` are the headings as they were typed. ``lines`` has each row's line number.
    """

    titles: Cells
    lines: Sequence[int]
    cells: list[Cells]
    sheet: str = ""
    has_title: bool = False

    @property
    def headings(self) -> list[str]:
        return list(map(as_heading, self.titles))

    @property
    def rows(self) -> Iterator[tuple[int, Cells]]:
        return zip(self.lines, self.cells, strict=True)


class _Attempt(NamedTuple):
    """One way to take a file: its first rows, and the rest still unread."""

    rank: tuple[int, ...]
    grid: Grid
    header: Cells
    first: Rows
    rest: Iterator[tuple[int, Cells]]
    damage: Damage | None
    has_title: bool = False


def read_table(
    path: Path, known: Collection[str], at_least: int = 1, ids: Collection[str] = ()
) -> Records:
    """Read the table under whichever row has most of the known headings.

    Another sheet is taken for more of the table if it has one of ``ids`` and two more of them.
    """
    grids = grids_of(path)
    try:
        return find_table(grids, known, at_least, ids)
    except Damage as damage:
        raise ValueError(f"{path.name} cannot be read as a table: {damage}.") from None


def find_table(
    grids: Iterable[Grid], known: Collection[str], at_least: int = 1, ids: Collection[str] = ()
) -> Records:
    """If no row has enough known headings, return none, and the rows of the widest grid."""
    attempts = [_attempt(grid, known, at_least) for grid in grids]
    _, grid, header, first, rest, damage, has_title = max(
        attempts, key=lambda attempt: attempt.rank
    )
    if damage:
        raise damage
    headings = {*map(as_heading, header)}.intersection(known)
    theirs = {x.grid.sheet: {*map(as_heading, x.header)}.intersection(known) for x in attempts}
    alike = [
        repr(sheet)
        for sheet, found in theirs.items()
        if found == headings or (len(found) > 2 and not found.isdisjoint(ids))
    ]
    if grid.sheet and len(header) > 1 and len(alike) > 1:
        raise Damage(
            f"several of its sheets could hold the table ({', '.join(alike)}). Put it all on one, "
            "or save that one alone"
        )
    lines, cells = array("l"), []
    for line, row in chain(first, rest):
        if len(row) < len(header) and grid.is_spaced and not row[0].startswith("#"):
            raise Damage(f"line {line} has too few cells. Write NA in each empty one")
        lines.append(line)
        cells.append(row)
    return Records(header, lines, cells, grid.sheet, has_title)


@lru_cache(maxsize=4096)
def as_heading(cell: str) -> str:
    """Keep only a heading's letters and digits, and drop any remark in brackets after it."""
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", unicodedata.normalize("NFKC", cell).lower())


def _attempt(grid: Grid, known: Collection[str], at_least: int) -> _Attempt:
    def count(row: Cells) -> int:
        # With ids such as "father", only its numbers show that a row is data.
        return len({*map(as_heading, row)}.intersection(known)) - sum(map(str.isdecimal, row[:6]))

    rows, damage = _filled(grid), None
    top: Rows = []
    try:
        top.extend(islice(rows, _HEADER_WITHIN))
    except Damage as found:
        damage = found
    place = max(range(len(top)), key=lambda n: count(top[n][1]), default=None)
    if place is None or count(header := top[place][1]) < at_least:
        return _Attempt((0, len(top[len(top) // 2][1]) if top else 0), grid, (), top, rows, damage)
    below = top[place + 1 :]
    widths = {len(row) for _, row in below if not row[0].startswith("#")}
    # A sheet's cells cannot slip, and rows that break off give nothing to judge by.
    is_even = bool(grid.sheet or damage) or widths in ({len(header)}, {len(header) + 1})
    rank = (1, is_even, not grid.is_spaced, count(header))
    return _Attempt(rank, grid, header, below, rows, damage, place > 0)


def _filled(grid: Grid) -> Iterator[tuple[int, Cells]]:
    # Most cells recur. Tidying each once is quicker, and keeps only one copy of its text.
    tidy = cache(_tidy) if grid.is_text else _tidy
    for number, row in grid.rows:
        cells = tuple(map(tidy, row))
        if any(map(_HAS_A_WORD, cells)):
            yield number, cells


def _tidy(cell: object) -> str:
    text = " ".join(str("" if cell is None else cell).split())
    # A column of whole numbers with a gap in it is often saved as 1234.0.
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdecimal() else text
