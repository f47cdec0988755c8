"""Whether a column that was not read could be one that is missing, by its heading or its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import compress, groupby
from typing import Any

from ascertain._support.unsettled import Unsettled
from ascertain.files import codes
from ascertain.files.layouts import Column, Layout

_DATES = "birth|^[dy]ob$"
_STEMS = {
    "family": "fam|pedigree|kindred|household|sibship",
    "father": "father|paternal",
    "mother": "mother|maternal",
    "affected": "affect|status|disease|pheno",
    "carrier": "carrier|geno(?!m)|mutation|allele",
    "twin": "twin(?<!dztwin)|^mz|monozyg|identical",
    "sex": "sex|gender",
    "proband": "proband|index|proposit",
    "age": f"^age|{_DATES}",
    "onset": "^age(?!.*death)|onset|diagnos|dx",
}
_WRONG_SEX = {"father": "female", "mother": "male"}
_MOST = 0.8

Fields = dict[str, list[Any]]


def doubt_about(name: str, layout: Layout, fields: Fields, file: str) -> Unsettled | None:
    """Return the question to ask, if there is no such column but an unread one could be it."""
    if name in fields or name in layout.declined:
        return None
    likely = [column for column in layout.unread if _could_be(name, column, fields)]
    if not likely:
        return None
    likely.sort(key=lambda column: not re.search(_STEMS[name], column.heading))
    titles = [column.title for column in likely]
    usable = [x.title for x in likely if not re.search(_DATES, x.heading)]
    has_dates = usable != titles
    remedies: dict[str, Any] = {f"If {x!r} is that": {"columns": {name: x}} for x in usable[:3]}
    if name in ("age", "onset") and not re.search(_STEMS[name], likely[0].heading):
        # A weight or a blood pressure can look just like an age, so recommend none of them.
        remedies = {"If one of them is that": {"columns": {name: "HEADING"}}}
        usable = ["HEADING"]
    if usable and name in ("age", "onset"):
        which = "one of them" if usable[0] == "HEADING" else repr(usable[0])
        case = f"If {which} has the patients' ages at onset and everyone else's last age"
        remedies[case] = {"columns": {"time": usable[0]}}
    remedies["To do without"] = {"columns": {"ignore": titles}}
    return Unsettled(
        f"{file} has {', '.join(map(repr, titles))} among its columns, and none headed {name!r}."
        + (" Dates are not read: work out the ages from them." if has_dates else ""),
        remedies,
    )


def _could_be(name: str, column: Column, fields: Fields) -> bool:
    cells = [cell.lower() for cell in column.cells]
    filled = [cell for cell in cells if cell not in codes.MISSING]
    are_row_names = column.title == "column 1" and len({*cells}) == len(cells)
    if not filled or are_row_names or filled == [str(n) for n in range(1, len(cells) + 1)]:
        return False
    if re.search(_STEMS[name], column.heading):
        return name not in ("age", "onset") or _mostly(re.compile(r"\d").search, filled)
    match name:
        case "family":
            runs = [len(list(run)) for _, run in groupby(filled)]
            is_grouped = 1 < len(runs) == len({*filled}) and min(runs) > 1
            are_codes = {*filled} <= {*codes.SEXES, *codes.MARKS, *codes.DEATHS} - {"1", "2", "3"}
            return is_grouped and filled == cells and not (are_codes or "father" in fields)
        case "father" | "mother":
            ids = [id.lower() for id in fields["id"]]
            others = [
                x for x, own in zip(cells, ids, strict=True) if x not in codes.MISSING | {own}
            ]
            named = [x for x in others if x != "0"]
            has_founders = len(named) + 1 < len(cells) and len(others) == len(filled)
            sexes, wrong = fields.get("sex", [None] * len(ids)), _WRONG_SEX[name]
            able = {id for id, sex in zip(ids, sexes, strict=True) if sex != wrong}
            return has_founders and {*named} != {"1"} and _mostly(able.__contains__, named)
        case "affected":
            return _mostly({*codes.ILL, *codes.WELL, "0", "1", "2"}.__contains__, filled)
        case "carrier":
            words = codes.GENOTYPES.keys() - {*codes.YES, *codes.NO, "0", "1", *codes.MISSING}
            return _mostly(lambda x: x in words or re.fullmatch("[acgt][/|]?[acgt]", x), filled)
        case "twin":
            return bool({"mz", "monozygotic", "identical"} & {*filled})
        case "sex":
            fathers, mothers = (cells_of(role, cells, fields) for role in ("father", "mother"))
            splits_parents = len(fathers) == len(mothers) == 1 and fathers != mothers
            is_coded = {*filled} <= codes.SEXES.keys() and len({*filled}) > 1
            return is_coded and (splits_parents or not any(map(str.isdecimal, filled)))
        case "proband":
            families = fields.get("family", [""] * len(cells))
            marks = Counter(compress(families, map(codes.MARKS.get, cells)))
            is_one_each = _mostly(lambda family: marks[family] == 1, [*{*families}])
            return {*cells} <= codes.MARKS.keys() and is_one_each
    return _could_be_years(name, cells, fields)


def _could_be_years(name: str, cells: list[str], fields: Fields) -> bool:
    def years(cell: str) -> float | None:
        try:
            return codes.years(cell)
        except ValueError:
            return None

    values = list(map(years, cells))
    given = [x for x, cell in zip(values, cells, strict=True) if cell not in codes.MISSING]
    if not _mostly(lambda x: x is not None, given) or max(x or 0 for x in given) < 10:
        return False
    if name == "age":
        return len({*given}) > 1
    statuses, ages = (fields.get(x, [None] * len(cells)) for x in ("affected", "age"))
    rows = list(zip(values, statuses, ages, strict=True))
    healthy = [x in (None, 0, age) for x, ill, age in rows if not ill]
    return any(x and ill for x, ill, _ in rows) and _mostly(bool, healthy)


def cells_of(role: str, cells: list[Any], fields: Fields) -> set[Any]:
    """Return the cells in the rows of everyone who is a father, or a mother."""
    families = fields.get("family", [""] * len(cells))
    parents = set(zip(families, fields.get(role, []), strict=False))
    return set(compress(cells, map(parents.__contains__, zip(families, fields["id"], strict=True))))


def _mostly(test: Callable[[Any], object], values: list[Any]) -> bool:
    return bool(values) and sum(bool(test(x)) for x in values) >= _MOST * len(values)
