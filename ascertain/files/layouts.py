"""Which column of a file is which: by its heading, its place, or the user's say."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple

from ascertain._support.tables import Records, as_heading
from ascertain._support.unsettled import Unsettled
from ascertain.files import codes

HEADINGS = {
    "family": "family familyno familynumber fam famid famno familyid "
    "ped pedid pedigree pedigreeid pedigreenumber kindred kindredid",
    "id": "id iid ind indid indiv individ individ individual individualid sample sampleid "
    "person personid subject subjectid",
    "father": "father fatherid fatheriid fathersid fathid fa paternalid pat patid dad dadid",
    "mother": "mother motherid motheriid mothersid mothid mo maternalid mat matid mid "
    "mom momid mum mumid",
    "sex": "sex gender",
    "affected": "affected isaff isaffected aff affection affectionstatus affectedstatus "
    "diseasestatus status phenotype pheno pheno1",
    "carrier": "carrier copies carrierstatus geno genotype mgene mutationstatus variantstatus",
    "allele1": "allele1",
    "allele2": "allele2",
    "proband": "proband isproband fptp indexcase indexpatient",
    "age": "age ageyears currentage curage agenow lastage ageatrecruitment ageatenrolment "
    "ageatenrollment ageatexam ageatexamination ageatlastexam ageatlastfollowup agelastseen",
    "onset": "onset ageatonset ageofonset onsetage ageonset ageatdiagnosis ageofdiagnosis "
    "diagnosisage ageatdx agedx dxage",
    "time": "time",
    "dead": "dead isdead deceased vital vitalstatus",
    "age_at_death": "ageatdeath ageofdeath deathage",
    "liability": "liability liabilityclass",
    "twin": "twin twins mztwin mz",
}
NAME_OF = {heading: name for name, headings in HEADINGS.items() for heading in headings.split()}
KNOWN = {*NAME_OF, "fid"}

_BY_PLACE = ["family", "id", "father", "mother", "sex", "affected"]
_REMARK = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
# A remark made of these leaves a heading's meaning as it is: (Y/N), (M/F), (years).
_HARMLESS = {*codes.ILL, *codes.WELL, *codes.SEXES, *codes.GENOTYPES, *codes.DEATHS}
_HARMLESS |= {"yr", "yrs", "year", "years", "in years"}

# What each column is, by heading or by number. None says that the file has no such column.
Choices = Mapping[str, str | int | Iterable[str | int] | None]


class Column(NamedTuple):
    """One column of a family file.

    ``heading`` is the one that it is read under: its own, or the name that the user gave it.
    """

    title: str
    heading: str
    cells: list[str]
    is_chosen: bool = False


class Layout(NamedTuple):
    """Which column of a family file holds what.

    ``declined`` has the names of what the user says is not there, and ``ignored`` titles.
    """

    named: dict[str, Column]
    unread: list[Column]
    ignored: list[str]
    declined: set[str]
    lines: Sequence[int]
    has_headings: bool
    program: str = ""


def name_of(word: str) -> str:
    if (name := NAME_OF.get(as_heading(str(word)))) is None:
        raise ValueError(f"No column is called {word!r}. Choose from {', '.join(HEADINGS)}.")
    return name


def chosen_headings(choices: Choices) -> set[str]:
    titles = (str(title) for value in choices.values() for title in codes.listed(value))
    return {as_heading(title) for title in titles if not title.isdecimal()}


def layout_of(table: Records, file: str, choices: Choices, *, has_variant: bool) -> Layout:
    lines, columns = _columns(table, file)
    named: dict[str, Column] = {}
    declined = set()
    taken: dict[int, bool] = {}  # Whether each column that is spoken for is only to be ignored.
    for word, value in choices.items():
        if word != "ignore" and value is None:
            declined.add(name_of(word))
        for title in codes.listed(value):
            place = _place(str(title), columns, file)
            taken[place] = taken.get(place, True) and word == "ignore"
            if word != "ignore":
                chosen = columns[place]._replace(heading=as_heading(word), is_chosen=True)
                if named.setdefault(name_of(word), chosen) is not chosen:
                    raise ValueError(f"Only one column can be {name_of(word)!r}.")

    program = _program({column.heading for column in columns})
    if table.titles:
        usual = _by_heading(columns, program)
    else:
        usual = _by_place(columns, file, max(taken, default=0) >= len(_BY_PLACE), has_variant)
    settled = {*named, *declined}
    for group in ({"carrier", "allele1", "allele2"}, {"onset", "time"}):
        settled |= group if group & set(named) else set()
    if "onset" in usual.values():
        settled.add("time")
    for place, name in usual.items():
        if place not in taken and name not in settled:
            taken[place] = False
            if (first := named.setdefault(name, columns[place])) is not columns[place]:
                raise _two_columns(file, name, [first.title, columns[place].title])
    return Layout(
        named,
        [column for place, column in enumerate(columns) if place not in taken],
        [columns[place].title for place, is_ignored in taken.items() if is_ignored],
        declined,
        lines,
        bool(table.titles),
        program,
    )


def _columns(table: Records, file: str) -> tuple[Sequence[int], list[Column]]:
    lines, rows, titles = table.lines, table.cells, table.titles
    if skipped := _comments_and_headings(table, file):
        is_kept = [line not in skipped for line in lines]
        lines, rows = list(compress(lines, is_kept)), list(compress(rows, is_kept))
    if not rows:
        raise ValueError(f"{file} lists nobody.")
    widths = set(map(len, rows))
    if not titles:
        _require_plink(rows[0], file)
        titles = ("",) * len(rows[0])
    elif widths == {len(titles) + 1} and all(row[-1] for row in rows):
        rows = [row[1:] for row in rows]  # R's row names have no heading.
    if widths != {len(titles)}:
        for line, row in zip(lines, rows, strict=True):
            if not table.titles and len(row) != len(titles):
                raise ValueError(
                    f"{file}, line {line}, has {len(row)} columns and not {len(titles)}."
                )
            if any(row[len(titles) :]):
                raise ValueError(f"{file}, line {line}, has more cells than there are headings.")
        rows = [row + ("",) * (len(titles) - len(row)) for row in rows]
    columns = [
        Column(title or f"column {n + 1}", full_heading(title), list(map(itemgetter(n), rows)))
        for n, title in enumerate(titles)
    ]
    return lines, columns


def _comments_and_headings(table: Records, file: str) -> set[int]:
    """Return the lines that are comments, or that repeat the headings, as a long table's may."""
    headings, skipped = table.headings, set()
    starts = {
        cell
        for cell in set(map(itemgetter(0), table.cells))
        if cell.startswith("#") or (headings and as_heading(cell) == headings[0])
    }
    for line, row in table.rows if starts else []:
        if row[0] not in starts:
            continue
        its_headings = list(map(as_heading, row))
        is_full = (table.sheet or len(row) == len(headings)) and sum(map(bool, row)) > 2
        if row[0].startswith("#"):
            if is_full and headings and its_headings != headings:
                raise ValueError(
                    f"{file}, line {line}, could be a comment or a person. Remove the #, or the "
                    "line."
                )
            skipped.add(line)
        elif its_headings[:3] == headings[:3]:
            if any(x not in ("", y) for x, y in zip(its_headings, headings, strict=False)):
                raise ValueError(
                    f"{file}, line {line}, starts a table with other headings. Give every row the "
                    "same columns, in the same order."
                )
            skipped.add(line)
    return skipped


def full_heading(title: str) -> str:
    """Keep any remark that matters, as in "Age (at onset)" or "Age (months)"."""

    def kept(remark: re.Match[str]) -> str:
        return "" if {x.strip() for x in re.split("[/,]", remark[1])} <= _HARMLESS else remark[0]

    return re.sub(r"[\W_]", "", _REMARK.sub(kept, unicodedata.normalize("NFKC", title).lower()))


def _require_plink(first: Sequence[str], file: str) -> None:
    if "Ped:" in first:
        raise ValueError(f"{file} is a post-makeped LINKAGE file. Give the pre-makeped one.")
    if len(first) < len(_BY_PLACE) or not (first[4].isdecimal() or first[4].lower() in codes.SEXES):
        raise Unsettled(
            f"{file} has no row of headings such as 'id' and 'affected'. Nor does it start as "
            "PLINK and LINKAGE files do, with family, id, father, mother, sex and status.",
            {"If it has other headings": {"columns": {"id": "HEADING", "affected": "HEADING"}}},
        )


def _place(title: str, columns: list[Column], file: str) -> int:
    """Find a column by its exact heading, or else a loose one, or else its number."""
    titles = [column.title for column in columns]
    for spelling in (str, full_heading, as_heading):
        places = [n for n, each in enumerate(titles) if spelling(each) == spelling(title)]
        if len(places) > 1:
            numbers = " or ".join(str(place + 1) for place in places)
            raise ValueError(f"{file} has several columns {title!r}. Give its number: {numbers}.")
        if places:
            return places[0]
    if title.isdecimal() and 1 <= int(title) <= len(columns):
        return int(title) - 1
    raise ValueError(f"{file} has no column {title!r}. It has {', '.join(titles[:40])}.")


def _program(headings: set[str]) -> str:
    """Recognise the layouts whose manuals say that a patient's age is their age at onset."""
    if headings & {*HEADINGS["onset"].split(), "time"}:
        return ""
    if {"pedid", "indid", "aff", "age", "geno", "fptp"} <= headings:
        return "COOL"
    shinyseg = {"id", "fid", "mid", "sex", "phenotype", "carrier", "proband", "age"}
    return "shinyseg" if shinyseg <= headings else ""


def _by_heading(columns: list[Column], program: str) -> dict[int, str]:
    headings = {column.heading for column in columns}
    # FID is the family in PLINK, but the father in R, where it goes with MID.
    is_father = "mid" in headings and not any(NAME_OF.get(each) == "father" for each in headings)
    names = NAME_OF | {"fid": "father" if is_father else "family"}
    if program:
        names["age"] = "time"
    if "matid" not in headings:
        del names["patid"]  # On its own, that is a patient's id.
    return {n: names[x.heading] for n, x in enumerate(columns) if x.heading in names}


def _by_place(
    columns: list[Column], file: str, are_others_named: bool, has_variant: bool
) -> dict[int, str]:
    others = [{cell.lower() for cell in set(column.cells)} for column in columns[len(_BY_PLACE) :]]
    if are_others_named or not others:
        return dict(enumerate(_BY_PLACE))
    # PLINK may run two alleles together, as in AT or 12. But a lone 12 may be a liability class.
    pattern = "[acgt0]{2}|[012]{2}" if len(others) > 1 else "[acgt0]{2}"
    if has_variant:
        pattern = r"\w\w"
    are_pairs = [all(re.fullmatch(pattern, cell) for cell in cells) for cells in others]
    names: Any = {
        (False,): ["liability"],
        (True,): ["carrier"],
        (False, True): ["liability", "carrier"],
        (False, False): ["allele1", "allele2"],
        (False, False, False): ["liability", "allele1", "allele2"],
        (True, False, False): ["liability", "allele1", "allele2"],
    }.get(tuple(are_pairs))
    if names is None:
        raise Unsettled(
            f"{file} has {len(columns)} columns and no headings, so it holds several variants or "
            "is a post-makeped LINKAGE file. That kind is not read: give the pre-makeped one.",
            {
                "To choose a variant's two columns": {"columns": {"allele1": 7, "allele2": 8}},
                "If both of its alleles are in one": {"columns": {"carrier": 7}},
            },
        )
    return dict(enumerate(_BY_PLACE + names))


def _two_columns(file: str, name: str, titles: list[str]) -> Unsettled:
    remedies = {f"To read only {title!r}": {"columns": {name: title}} for title in titles}
    if name == "age" and (plain := [x for x in titles if full_heading(x) == "age"]):
        case = f"If {plain[0]!r} holds the patients' ages at onset"
        remedies[case] = {"columns": {"time": plain[0]}}
    return Unsettled(
        f"{file} has two columns for the same thing, {titles[0]!r} and {titles[1]!r}.", remedies
    )
