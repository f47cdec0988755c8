"""A table of risks for carriers and non-carriers, by class, sex or age."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascertain._support.parameters import Value
from ascertain._support.tables import read_table
from ascertain.family import Person
from ascertain.files import codes
from ascertain.files.faults import Faults
from ascertain.files.fields import as_class
from ascertain.onset import RiskTable

_NAME_OF = {
    heading: name
    for name, headings in {
        "noncarrier": "noncarrier noncarriers noncarrierrisk",
        "carrier": "carrier carriers carrierrisk",
        "liability": "liability liabilityclass class",
        "sex": "sex gender",
        "age": "age byage",
    }.items()
    for heading in headings.split()
}
_AGE_RANGE = re.compile(r"(\d+) ?(?:-|\N{EN DASH}|to) ?(\d+)").fullmatch


class Group(NamedTuple):
    """People who share their risks. None stands for any sex, or any class."""

    sex: str | None
    liability: str | int | None


@dataclass(frozen=True, eq=False)
class Risks:
    """The risks in a user's file.

    Each group has a row for each age, or else one row. Rows are keyed by the column's name.
    """

    file: str
    names: frozenset[str]
    rows: dict[Group, list[dict[str, Any]]]

    def risk(self, group: Group, column: str, factor: Value = 1) -> Value:
        """Return a group's risk, or its onset curve, with the hazard multiplied by ``factor``."""
        risks = [1 - (1 - row[column]) ** factor for row in self.rows[group]]
        if "age" not in self.names:
            return risks[0]
        risks = [np.minimum(risk, np.nextafter(1, 0)) for risk in risks]
        return RiskTable([row["age"] for row in self.rows[group]], risks)

    def group_of(self, person: Person) -> Group:
        """A person with no class of their own takes the one, such as 0-40, that holds their age."""
        sex, liability = person.sex if "sex" in self.names else None, None
        if "sex" in self.names and sex is None:
            raise ValueError(f"{self.file} gives risks by sex, and this person has none")
        if "liability" in self.names:
            liability = person.liability
            age = person.age if person.onset is None else person.onset
            if liability is None and age is not None:
                liability = self._class_for(sex, age)
        if (group := Group(sex, liability)) not in self.rows:
            wanted = [f"class {liability!r}"] if liability is not None else []
            if "liability" in self.names and not wanted:
                raise ValueError(f"{self.file} has no liability class that fits this person")
            raise ValueError(
                f"{self.file} has no row for {', '.join(filter(None, [sex, *wanted]))}"
            )
        return group

    def _class_for(self, sex: str | None, age: float) -> str | int | None:
        ranges = {x.liability: _AGE_RANGE(str(x.liability)) for x in self.rows if x.sex == sex}
        fitting = [name for name, x in ranges.items() if x and int(x[1]) <= age < int(x[2]) + 1]
        if len(fitting) > 1:
            raise ValueError(f"the classes {fitting[0]} and {fitting[1]} in {self.file} overlap")
        return fitting[0] if fitting else None


def read_risks(path: str | PathLike[str]) -> Risks:
    file, table = Path(path).name, read_table(Path(path), _NAME_OF, at_least=1)
    names = [_NAME_OF.get(heading) for heading in table.headings]
    known = [name for name in names if name]
    if "noncarrier" not in known or len({*known}) < len(known) or not table.cells:
        raise ValueError(
            f"{file} is not a table of risks. It needs one column headed noncarrier, and may have "
            "one each of carrier, liability, sex and age, with a row of numbers under them."
        )
    faults, groups = Faults(file), defaultdict(list)
    for line, cells in table.rows:
        if cells[0].startswith("#"):
            continue
        try:
            if any(cells[len(names) :]):
                raise ValueError("there are more cells than headings")
            padded = zip(names, table.titles, cells + ("",) * len(names), strict=False)
            row = {name: _value(name, title, cell) for name, title, cell in padded if name}
        except ValueError as error:
            faults.add([line], str(error))
        else:
            groups[Group(row.get("sex"), row.get("liability"))].append(row | {"line": line})
    faults.require_none()
    for rows in groups.values():
        rows.sort(key=lambda row: row.get("age", 0))
        _check(rows, faults)
        rows[:] = [row for row in rows if row.get("age") != 0]
    faults.require_none()
    return Risks(file, frozenset(known), dict(groups))


def _value(name: str, title: str, cell: str) -> Any:
    try:
        if name == "age":
            value: Any = codes.years(cell.lower())
        elif name == "sex":
            value = codes.SEXES.get(cell.lower())
        elif name == "liability":
            value = as_class(cell)
        else:
            value = float(cell.replace(",", ".").removesuffix("%"))
            value /= 100 if "%" in cell + title else 1
            value = value if 0 <= value <= 1 else None
    except ValueError:
        value = None
    if value is None:
        wanted = {"age": "one age, in years", "sex": "male or female", "liability": "a class"}
        raise ValueError(f"{name} is {cell!r}, but must be {wanted.get(name, 'like 0.45 or 45%')}")
    return value


def _check(rows: list[dict[str, Any]], faults: Faults) -> None:
    columns = [name for name in ("noncarrier", "carrier") if name in rows[0]]
    for row in rows:
        if row.get("carrier", 1) < row["noncarrier"]:
            faults.add([row["line"]], "a carrier's risk is below a non-carrier's")
        if row.get("age") == 0 and (len(rows) == 1 or any(row[x] for x in columns)):
            faults.add(
                [row["line"]], "a curve starts from 0 at birth. For a risk at birth, give age 1"
            )
        if "age" in row and any(row[x] == 1 for x in columns):
            faults.add([row["line"]], "a risk by an age must be below 1: use 0.99, or 0.999")
    for first, second in pairwise(rows):
        lines = [first["line"], second["line"]]
        if first.get("age") == second.get("age"):
            faults.add(lines, "two rows are for the same people")
        elif any(second[x] < first[x] for x in columns):
            faults.add(lines, "the risk falls with age. Give the whole risk by each age")
