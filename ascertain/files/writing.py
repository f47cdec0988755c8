"""From families to a table that reads back as the same families."""

from __future__ import annotations

import csv
import re
import zipfile
from collections.abc import Iterable
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from ascertain._support.saving import replacing
from ascertain._support.tables import read_table
from ascertain._support.text import guarded
from ascertain.family import Family, Person, require_families
from ascertain.files.layouts import KNOWN, NAME_OF, full_heading
from ascertain.files.reading import read_families

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".xlsx": ""}
# The parts of a workbook that openpyxl keeps. It drops or alters charts, pictures and the like.
_IS_KEPT = re.compile(
    r"\[Content_Types|.*_rels/|.*/$|docProps/|xl/(workbook|worksheets|styles|theme|sharedStrings"
    r"|calcChain|printerSettings|tables|comments|drawings/\w+\.vml)"
).match


def write_families(families: Family | Iterable[Family], path: str | PathLike[str]) -> None:
    """Write families to a .csv, .tsv or .xlsx file. One with no name is called by its position.

    In a workbook that exists, only the sheet of families is replaced. The file is read back
    first, and is not written if anything would be lost.

    Example:
        >>> import ascertain as asc
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     asc.write_families(asc.Family.from_statuses([1, 0]), f"{folder}/families.csv")
        ...     asc.read_families(f"{folder}/families.csv")
        [<Family '1' | 1: affected, 2: unaffected>]
    """
    path = Path(path)
    if path.suffix.lower() not in _SEPARATORS:
        raise ValueError(f"{path.name} must end in .csv, .tsv or .xlsx.")
    named, unread = [], set()
    for position, family in enumerate(require_families(families), start=1):
        # The new file would hide these doubts.
        family.require_settled(f"parents in {family.name}")
        family.require_settled("relatives")
        if any(person.age is not None for person in family.people):
            family.require_settled("age")
        if family.source and family.source.file == path.name:
            unread |= set(family.source.ignored)
        named.append(Family._unchecked(family.people, family.name or str(position)))
    if not named or len({family.name for family in named}) < len(named):
        raise ValueError("Give at least one family, and a different name to each.")
    people = [person for family in named for person in family.people]
    unused = [x for x in ("dead", "twin") if not any(getattr(person, x) for person in people)]
    headings = [field.name for field in fields(Person) if field.name not in unused]
    rows = [["family", *("mztwin" if x == "twin" else x for x in headings)]]
    rows += [
        [_cell(family.name), *(_cell(getattr(person, field)) for field in headings)]
        for family in named
        for person in family.people
    ]
    with replacing(path) as draft:
        if separator := _SEPARATORS[path.suffix.lower()]:
            with draft.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file, delimiter=separator).writerows(rows)
        else:
            _workbook(rows, path, unread).save(draft)
        for family, copy in zip(named, read_families(draft), strict=True):
            if family != copy:
                changed = [a for a, b in zip(family.people, copy.people, strict=False) if a != b]
                raise ValueError(
                    f"{family.label} would not read back as it is, because of "
                    f"{changed[0] if changed else 'its name'}. Avoid spare spaces, ids that end in "
                    "'.0', and liability classes that look like numbers or gaps but are text."
                )


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else guarded(str(value))


def _workbook(rows: list[list[str]], old: Path, unread: set[str]) -> Any:
    import openpyxl
    from openpyxl.utils.exceptions import IllegalCharacterError

    if zipfile.is_zipfile(old):
        title = _sheet_to_replace(old, unread)
        workbook = openpyxl.load_workbook(old, rich_text=True)
        place = workbook.sheetnames.index(title) if title else None
        if title:
            del workbook[title]
        sheet = workbook.create_sheet(title or "Families", place)
    else:
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet("Families")
    try:
        for row in rows:
            sheet.append(row)
    except IllegalCharacterError:
        raise ValueError(f"A workbook cannot hold the control characters in {row!r}.") from None
    return workbook


def _sheet_to_replace(path: Path, unread: set[str]) -> str | None:
    """Return the title of a workbook's sheet of families. Refuse if more than that would go."""
    table = read_table(path, KNOWN, at_least=2)
    names = [NAME_OF.get(full_heading(title)) for title in table.titles]
    has_families = "id" in names and not {"affected", "carrier"}.isdisjoint(names)
    written = {"family", "carrier", *(field.name for field in fields(Person))}
    columns = zip(table.titles, names, strict=True)
    lost = [
        f"the column {x!r}" for x, name in columns if x in unread or (x and name not in written)
    ]
    if table.has_title or any(row[0].startswith("#") for row in table.cells):
        lost.append("its title or comments")
    lost = lost if has_families else []
    with zipfile.ZipFile(path) as archive:
        if not all(map(_IS_KEPT, archive.namelist())):
            lost.append("its charts, pictures or other objects")
    if lost:
        raise ValueError(f"Writing to {path.name} would lose {lost[0]}. Write to a new file.")
    return table.sheet if has_families else None
