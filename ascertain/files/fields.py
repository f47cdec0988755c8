"""From a file's columns to a list of values for each field of ``Person``."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress
from statistics import median
from typing import Any

from ascertain._support.text import unguarded
from ascertain._support.unsettled import Unsettled
from ascertain.files import codes
from ascertain.files.faults import Faults
from ascertain.files.layouts import Layout
from ascertain.files.relatives import doubt_about_relatives
from ascertain.files.unread import Fields, cells_of

_ROLES = ("father", "mother")
_AGES = ("age", "onset", "time", "age_at_death")
_NO_CLASS = codes.MISSING - {"#n/a", "not recorded"}  # Stored files may have classes so named.
_NO_ALLELE = codes.MISSING | {"0"}
_NOT_IDENTICAL = {*codes.MISSING, *codes.NO, "0", "dz", "dizygotic", "fraternal"}
_IDENTICAL = {"mz", "monozygotic", "identical"}
_TWIN_NUMBER = re.compile(r"(?<=^[dm]z)[ -]?(\d+|[fm]{1,2}|os)$")
_KEY = re.compile(r"=|\b[012] ?[: -] ?[A-Za-z]").search
# A healthy person's last follow-up and their age now are seldom further apart than this.
_YEARS_APART = 10


class Decoder:
    """Reads the cells. Bad ones go to ``faults``, and what only some analyses need to ``doubts``.

    ``meanings`` says, for a column's name, what the user's own codes in it stand for.
    """

    def __init__(
        self, layout: Layout, file: str, meanings: Mapping[str, Mapping[str, str]], faults: Faults
    ) -> None:
        self.fields: Fields = {}
        self.doubts: dict[str, Unsettled] = {}
        self._layout, self._file, self._faults = layout, file, faults
        self._typed = {name: column.cells for name, column in layout.named.items()}
        for name, table in meanings.items():
            if name not in self._typed:
                raise ValueError(f"no column is read as {name!r}, so its codes cannot be used.")
            self._typed[name] = [table.get(cell.lower(), cell) for cell in self._typed[name]]

    def decode(self, affected: list[str] | None, variant: str | None) -> None:
        named, fields = self._layout.named, self.fields
        for name in named.keys() & {"family", "id", "father", "mother"}:
            fields[name] = as_text(self._typed[name])
        for name in ("sex", "proband", "carrier", "dead"):
            if name in named and self._has_a_key(name):
                numbers = dict.fromkeys(sorted({*self._typed[name]} & {*"0123"}), "MEANING")
                raise Unsettled(
                    f"the heading {named[name].title!r} has a key of its own.",
                    {"To give each number's meaning as a word": {"codes": {name: numbers}}},
                )
        if "sex" in named:
            fields["sex"] = self._sexes()
        if "proband" in named:
            marks = self._read("proband", codes.coded(codes.MARKS, "yes or no"))
            fields["proband"] = list(map(bool, marks))
        if "onset" in named:
            fields["onset"] = self._read("onset", codes.years)
        if "affected" in named:
            fields["affected"] = self._statuses(affected)
        if named.keys() & {"carrier", "allele1", "allele2"}:
            fields["carrier"] = self._genotypes(variant)
        if "liability" in named:
            fields["liability"] = list(map(as_class, as_text(self._typed["liability"])))
            if not named["liability"].is_chosen and _IDENTICAL & {*self._lower("liability")}:
                raise Unsettled(
                    "the liability classes look like marks of identical twins.",
                    {"If they are, give that column's number": {"columns": {"twin": "NUMBER"}}},
                )
        if "dead" in named:
            self._deaths()
        if "twin" in named:
            fields["twin"] = self._twins()
        self._ages()
        twins = self._typed.get("twin", [])
        if doubt := doubt_about_relatives(self._layout, twins, fields["id"], self._file):
            self.doubts["relatives"] = doubt

    def _has_a_key(self, name: str) -> bool:
        """Say whether a heading such as "Sex (1=F, 2=M)" explains numbers that are still there."""
        is_keyed = _KEY(self._layout.named[name].title)
        return bool(is_keyed and {*self._typed[name]} & {*"0123"})

    def _lower(self, name: str) -> list[str]:
        lowered = {cell: cell.lower() for cell in set(self._typed[name])}
        if self._layout.program == "COOL" and name in ("time", "carrier"):
            lowered["0"] = ""  # 0 is unknown there.
        return list(map(lowered.__getitem__, self._typed[name]))

    def _read(
        self, name: str, reader: Callable[[Any], Any], cells: Sequence[Hashable] | None = None
    ) -> list[Any]:
        cells = self._lower(name) if cells is None else cells
        values, refused = {}, {}
        for cell in set(cells):
            try:
                values[cell] = reader(cell)
            except ValueError as allowed:
                refused[cell] = allowed
        rows = defaultdict(list)
        for row, cell in enumerate(cells if refused else []):
            if cell in refused:
                rows[cell].append(row)
        label = {"affected": "status", "carrier": "genotype", "allele1": "genotype"}.get(name, name)
        for cell, places in rows.items():
            sources = ["allele1", "allele2"] if name == "allele1" else [name]
            typed = " ".join(self._typed[source][places[0]] for source in sources)
            lines = [self._layout.lines[place] for place in places]
            self._faults.add(lines, f"the {label} {typed!r} should be {refused[cell]}")
            # A value that recurs is more likely a code than a slip.
            if name in _AGES:
                ignored = {"columns": {"ignore": [self._layout.named[name].title]}}
                self._faults.remedies[f"To do without the {name} column"] = ignored
            if len(places) > 1 and name != "allele1":
                case = f"To say what {typed!r} means"
                self._faults.remedies[case] = {"codes": {name: {typed: "MEANING"}}}
        return list(map(values.get, cells))

    def _sexes(self) -> list[Any]:
        cells = self._lower("sex")
        found = set(cells) if self._layout.has_headings and not self._layout.program else set()
        parents = [cells_of(x, cells, self.fields) if "0" in found else set() for x in _ROLES]
        return self._read("sex", codes.sex(found, *parents), cells)

    def _statuses(self, affected: list[str] | None) -> list[Any]:
        column, cells = self._layout.named["affected"], self._lower("affected")
        heading, found = column.heading, set(cells)
        if heading == "status" and "time" in self._layout.named:
            heading = "affected"  # R's survival tables have 1 for an event, unless there are 2s.
        if affected is None and self._has_a_key("affected"):
            raise codes.either_coding(f"the heading {column.title!r} has a key of its own")
        reader = codes.status(found, heading, affected, names_a_disease=bool(self._layout.program))
        if affected is None and {"1", "2"} <= found:
            are_ones = list(map("1".__eq__, cells))
            probands = list(compress(are_ones, self.fields.get("proband", [])))
            if 2 * sum(probands) > len(probands):
                raise codes.either_coding("with 2 for affected, the probands would be healthy")
            if any(compress(are_ones, self.fields.get("onset", []))):
                raise codes.either_coding("with 2 for affected, healthy people would have onsets")
        return self._read("affected", reader, cells)

    def _genotypes(self, variant: str | None) -> list[Any]:
        named = self._layout.named
        if "carrier" in named:
            name, cells = "carrier", self._lower("carrier")
            split = codes.as_pairs(set(cells), variant)
            if split is None:
                self._note_the_x([cell in codes.HEMIZYGOUS for cell in cells])
                return self._read(name, codes.genotype(set(cells), named[name].heading), cells)
            pairs = list(map(split.__getitem__, cells))
        elif {"allele1", "allele2"} <= named.keys():
            name = "allele1"
            pairs = list(zip(self._lower("allele1"), self._lower("allele2"), strict=True))
        else:
            raise ValueError("a column of alleles needs its partner: allele1 and allele2.")
        sexes = self.fields.get("sex", [None] * len(pairs))
        calls = [(*pair, sex == "male") for pair, sex in zip(pairs, sexes, strict=True)]
        reader = codes.alleles(set(calls), variant, has_headings=self._layout.has_headings)
        copies = self._read(name, reader, calls)
        halves = {pair for pair in set(pairs) if sum(x in _NO_ALLELE for x in pair) == 1}
        if all(is_male for *pair, is_male in set(calls) if tuple(pair) in halves):
            self._note_the_x([pair in halves for pair in pairs])
        return copies

    def _note_the_x(self, have_one_allele: list[bool]) -> None:
        if line := next(compress(self._layout.lines, have_one_allele), None):
            self.doubts["autosome"] = Unsettled(
                f"{self._file}, line {line}, has a genotype with only one allele, as a male's is "
                "on the X. If the variant is elsewhere, correct that genotype or leave it blank.",
                {"If it is on the X": {"chromosome": "X"}},
            )

    def _deaths(self) -> None:
        """Deaths are only drawn, so a column that cannot be understood is left out."""
        column, found = self._layout.named["dead"], set(self._lower("dead"))
        is_clear = "vital" not in column.heading or not found & {"0", "1", *codes.YES, *codes.NO}
        if column.is_chosen or (is_clear and found <= codes.DEATHS.keys()):
            marks = self._read("dead", codes.coded(codes.DEATHS, "yes or no"))
            self.fields["dead"] = list(map(bool, marks))
        else:
            self._layout.ignored.append(self._layout.named.pop("dead").title)

    def _twins(self) -> list[str | None]:
        """Under a heading of just "twin", a mark such as 1 or yes does not say which kind."""
        column, marks = self._layout.named["twin"], as_text(self._typed["twin"])
        kinds = {mark: _TWIN_NUMBER.sub("", mark.lower()) for mark in set(marks)}
        others = _NOT_IDENTICAL
        if any(len(x) == 1 and x.isalpha() and x not in codes.MARKS for x in kinds.values()):
            others = others - {"f", "n"}  # Where pairs are lettered, these do not mean no.
        unclear = sorted(x for x in kinds if kinds[x] not in {*others, *_IDENTICAL})
        if column.heading.startswith("mz"):
            unclear = [x for x in unclear if kinds[x] == "uz"]  # unknown zygosity
        if unclear:
            raise Unsettled(
                f"the column {column.title!r} marks twins with {unclear[0]!r}, and does not say "
                "whether they are identical.",
                {
                    "If all those marked are identical": {"columns": {"mztwin": column.title}},
                    "If they are all fraternal": {"columns": {"ignore": column.title}},
                    "To say which, as mz or dz": {
                        "codes": {"twin": dict.fromkeys(unclear, "KIND")}
                    },
                },
            )
        spelling = {mark.lower(): mark for mark in marks}  # Yes and yes are one mark.
        return [None if kinds[x] in others else spelling[x.lower()] for x in marks]

    def _ages(self) -> None:
        named, fields = self._layout.named, self.fields
        if not named.keys() & {"age", "time", "age_at_death"}:
            return
        blank = [None] * len(self._layout.lines)
        ages, times, deaths = (
            self._read(name, codes.years) if name in named else blank
            for name in ("age", "time", "age_at_death")
        )
        are_ill = fields.get("affected", blank)
        if "time" in named:
            self._check_times(ages, times, are_ill)
            if "onset" in named:
                raise ValueError("'time' and 'onset' both give ages at onset. Name only one.")
            fields["onset"] = [
                time if ill else None for time, ill in zip(times, are_ill, strict=True)
            ]
            rows = zip(ages, times, are_ill, strict=True)
            ages = [age if ill or time is None else time for age, time, ill in rows]
        elif "onset" not in named and any(x is not None for x in compress(ages, are_ill)):
            self._check_lone_age()
        if "age_at_death" in named:
            if any(death == 0 and age for age, death in zip(ages, deaths, strict=True)):
                raise Unsettled(
                    "somebody has an age at death of 0, and a higher age.",
                    {"If 0 means that they are alive": {"codes": {"age_at_death": {"0": "NA"}}}},
                )
            marks = fields.get("dead", blank)
            fields["dead"] = [bool(x) or y is not None for x, y in zip(marks, deaths, strict=True)]
            pairs = zip(ages, deaths, strict=True)
            ages = [min((x for x in pair if x is not None), default=None) for pair in pairs]
        if named.keys() & {"age", "time"} or any(deaths):
            fields["age"] = ages

    def _check_lone_age(self) -> None:
        column = self._layout.named["age"]
        if column.heading in ("age", "ageyears") and not column.is_chosen:
            self.doubts["age"] = Unsettled(
                f"{self._file} has one column of ages, {column.title!r}. A patient's age there "
                "could be their age at onset, or their age when last seen.",
                {
                    "If it is their age at onset": {"columns": {"time": column.title}},
                    "If it is their age when last seen": {"columns": {"age": column.title}},
                },
            )

    def _check_times(self, ages: list[Any], times: list[Any], are_ill: list[Any]) -> None:
        """In many tables, time is the length of follow-up and not an age."""
        column = self._layout.named["time"]
        if column.is_chosen or self._layout.program:
            return
        rows = zip(ages, times, are_ill, strict=True)
        gaps = [abs(age - time) for age, time, ill in rows if not (ill or None in (age, time))]
        of_parents = [x for role in _ROLES for x in cells_of(role, times, self.fields) if x]
        if median(gaps or [0]) > _YEARS_APART or median(of_parents or [99]) < 2 * _YEARS_APART:
            raise Unsettled(
                f"the column {column.title!r} may be years of follow-up, and not ages.",
                {
                    "If it is a patient's age at onset, and anyone else's last age": {
                        "columns": {"time": column.title}
                    },
                    "If not": {"columns": {"ignore": [column.title]}},
                },
            )


def as_text(cells: list[str]) -> list[str]:
    whole = "".join(cells)
    if whole.isascii() and "'" not in whole:
        return cells
    return [unguarded(unicodedata.normalize("NFC", cell)) for cell in cells]


def as_class(cell: str) -> str | int | None:
    return None if cell.lower() in _NO_CLASS else int(cell) if cell.isdecimal() else cell
