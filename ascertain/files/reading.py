"""From a file to families, with an account of how it was read."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ascertain._support.tables import Records, find_table, read_table
from ascertain._support.tables.grids import Grid
from ascertain._support.unsettled import Unsettled
from ascertain.family import MAX_PEOPLE, Family, Person, Source
from ascertain.files.codes import listed
from ascertain.files.faults import Faults, shortened
from ascertain.files.fields import Decoder, as_text
from ascertain.files.layouts import (
    HEADINGS,
    KNOWN,
    Choices,
    Layout,
    chosen_headings,
    layout_of,
    name_of,
)
from ascertain.files.members import doubt_about_partners, families_of
from ascertain.files.unread import Fields, doubt_about
from ascertain.models.kinship import branches, unlinked

Values = str | int | Iterable[str | int]


class FileNote(UserWarning):
    """Something was added to a file's families, or is in doubt. The message says what.

    To make it an error, use ``warnings.simplefilter("error", asc.FileNote)``.
    """


def read_families(
    source: str | PathLike[str] | Any,
    *,
    affected: Values | None = None,
    variant: str | int | None = None,
    columns: Choices | None = None,
    codes: Mapping[str, Mapping[str | int, str | int]] | None = None,
    set_aside: Values = (),
    drop_unlinked: bool = False,
) -> list[Family]:
    """Read families from a CSV, TSV, xlsx, PLINK or LINKAGE file, or from a pandas DataFrame.

    Args:
        source: The file's path, or the DataFrame.
        affected: The status, or statuses, that count as affected, if the file leaves that open.
        variant: The allele that is the variant, in a file that gives alleles.
        columns: Which column is which, as in ``{"time": "Age", "ignore": ["Stage"]}``. Give a
            heading or a column's number, or None if the file has no such column.
        codes: What the file's own codes mean, as in ``{"affected": {"mild": "no"}}``.
        set_aside: The names of families to leave out.
        drop_unlinked: Leave out anyone who has no tie of descent to the rest of their family.

    Warns:
        FileNote: If a parent had to be added, or a lone column of ages could mean two things.

    Example:
        >>> import ascertain as asc
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     _ = Path(folder, "f.csv").write_text("id,affected\\na,yes\\nb,no\\n")
        ...     asc.read_families(Path(folder, "f.csv"))
        [<Family | a: affected, b: unaffected>]
    """
    if not (isinstance(columns or {}, Mapping) and _are_tables(codes or {})):
        raise ValueError(
            "columns and codes must be dictionaries, such as columns={'age': 'Years'} and "
            "codes={'affected': {'mild': 'no'}}."
        )
    file, table = _table(source, KNOWN | chosen_headings(columns or {}))
    layout = layout_of(table, file, columns or {}, has_variant=variant is not None)
    del table  # Its rows take as much memory as the people will.
    _require_columns(layout, file)
    aside = list(map(str, listed(set_aside)))
    layout = _without(aside, layout, file) if aside else layout
    if variant is None and file.lower().endswith(".pre"):
        variant = 2  # LINKAGE's convention. PLINK often has it the other way round.
    meanings = {
        name_of(word): {str(code).lower(): str(meaning) for code, meaning in table.items()}
        for word, table in (codes or {}).items()
    }
    statuses = None if affected is None else [str(each).lower() for each in listed(affected)]

    faults = Faults(file)
    try:
        decoder = Decoder(layout, file, meanings, faults)
        decoder.decode(statuses, None if variant is None else str(variant).lower())
    except Unsettled as error:
        raise Unsettled(f"In {file}, {error.problem}", error.remedies) from None
    except ValueError as error:
        raise ValueError(f"In {file}, {error}") from None
    doubts = _doubts(layout, decoder.fields, file, decoder.doubts)
    people, added = families_of(decoder.fields, layout.lines, faults)
    if "family" not in layout.named and sum(len(x) > 1 for x in branches(people[""])) > 1:
        raise ValueError(f"{file} holds several separate pedigrees, and needs a 'family' column.")

    notes = [f"Set aside, as asked: family {', '.join(aside)}."] if aside else []
    if drop_unlinked:
        notes += _drop_unlinked(people)
    for name, each in people.items() if added else []:
        if doubt := doubt_about_partners(each):
            where = f"In {file}, family {name}" if name else f"In {file}"
            doubts[f"parents in {name}"] = Unsettled(f"{where}: {doubt.problem}", {})
    told = [f"affected: {', '.join(statuses)}"] if statuses else []
    told += [] if variant is None else [f"variant: allele {variant}"]
    told += [f"{x}: {code!r} is {y}" for x, table in meanings.items() for code, y in table.items()]
    account = Source(
        file,
        used={name: column.title for name, column in layout.named.items()},
        ignored=[*layout.ignored, *(x.title for x in layout.unread if any(x.cells))],
        codes=told,
        notes=notes + shortened(added),
        doubts=doubts,
    )
    if added:
        warnings.warn("\n".join([f"In {file}:", *shortened(added)]), FileNote, stacklevel=2)
    if "age" in decoder.doubts:
        warnings.warn(str(doubts["age"]), FileNote, stacklevel=2)
    # The pedigrees have been checked already. Only Family's own limit on size remains.
    return [
        Family._unchecked(tuple(each), name, account)
        if len(each) <= MAX_PEOPLE
        else Family(each, name)
        for name, each in people.items()
    ]


def _are_tables(codes: object) -> bool:
    return isinstance(codes, Mapping) and all(isinstance(x, Mapping) for x in codes.values())


def _table(source: Any, known: set[str]) -> tuple[str, Records]:
    if hasattr(source, "itertuples"):
        frame = source.reset_index() if any(source.index.names) else source
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
        rows = enumerate([list(frame.columns), *cells], start=1)
        return "the DataFrame", find_table([Grid(rows)], known)
    return Path(source).name, read_table(
        Path(source), known, at_least=2, ids=HEADINGS["id"].split()
    )


def _require_columns(layout: Layout, file: str) -> None:
    named = layout.named.keys()
    needed = ["id"] if named & {"carrier", "allele1"} else ["id", "affected"]
    if named & {"father", "mother"}:
        needed += ["father", "mother"]
    for name in needed:
        if name not in named:
            unread = ", ".join(column.title for column in layout.unread[:40])
            raise Unsettled(
                f"{file} has no {name!r} column."
                + (f" These were not recognised: {unread}." if unread else ""),
                {"If one of them is that": {"columns": {name: "HEADING"}}} if unread else {},
            )


def _without(names: list[str], layout: Layout, file: str) -> Layout:
    families = as_text(layout.named["family"].cells) if "family" in layout.named else []
    if unknown := [name for name in names if name not in families]:
        raise ValueError(f"{file} has no family {unknown[0]!r} to set aside.")
    kept = [row for row, family in enumerate(families) if family not in names]
    if not kept:
        raise ValueError(f"With those families set aside, {file} lists nobody.")
    named = {
        name: column._replace(cells=[column.cells[row] for row in kept])
        for name, column in layout.named.items()
    }
    unread = [x._replace(cells=[x.cells[row] for row in kept]) for x in layout.unread]
    return layout._replace(named=named, unread=unread, lines=[layout.lines[row] for row in kept])


def _doubts(
    layout: Layout, fields: Fields, file: str, known: dict[str, Unsettled]
) -> dict[str, Unsettled]:
    """Stop for a column that every analysis needs. Keep the other doubts until they matter."""
    for name in ("family", "father", "mother", "affected", "carrier", "twin"):
        if doubt := doubt_about(name, layout, fields, file):
            raise doubt
    doubts = dict(known)
    for name, topic in {"sex": "sex", "proband": "proband", "onset": "age", "age": "age"}.items():
        if doubt := doubt_about(name, layout, fields, file):
            doubts[topic] = doubt
    return doubts


def _drop_unlinked(families: dict[str, list[Person]]) -> list[str]:
    notes = []
    for name, people in families.items():
        if strays := {person.id: None for person in unlinked(people)}:
            families[name] = [person for person in people if person.id not in strays]
            where = f" of family {name}" if name else ""
            notes.append(f"Left out, as tied to nobody else{where}: {', '.join(strays)}.")
    return shortened(notes)
