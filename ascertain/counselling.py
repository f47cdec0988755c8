"""One relative's risk, given their family, their age and whether they have been tested."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ascertain._support.parameters import Array, Value, as_plain
from ascertain.estimate import Estimate, in_100
from ascertain.family import Family, Person, as_id, require_family
from ascertain.methods.consistency import require_consistent
from ascertain.methods.cosegregation import Views
from ascertain.methods.fitting import Fit
from ascertain.methods.points import by_name, symbols_of
from ascertain.models import Model
from ascertain.models.base import require_genotypes


@dataclass(frozen=True, repr=False)
class Counsel:
    """The result of ``counsel``. Each chance has an ``estimate``, a ``low`` and a ``high``.

    Attributes:
        person: Whose risk this is.
        by: The age up to which it runs, if the model has ages.
        risk: Their chance of falling ill, on what is known now.
        carrier: Their chance of carrying the variant.
        if_carrier: Their risk if a test were to find it. None if it could not, or has been done.
        if_not: Their risk if a test were not to find it, likewise.
    """

    person: str
    by: float | None
    risk: Estimate
    carrier: Estimate
    if_carrier: Estimate | None
    if_not: Estimate | None

    def __repr__(self) -> str:
        when = "" if self.by is None else f" by the age of {self.by:g}"
        lines = [f"{self.person}'s chance of falling ill{when} is {in_100(self.risk)}."]
        if self.if_carrier and self.if_not:
            lines += [
                f"The chance of carrying the variant is {in_100(self.carrier)}.",
                f"If a test finds it, the risk is {in_100(self.if_carrier)}.",
                f"If not, the risk is {in_100(self.if_not)}.",
            ]
        return "\n".join(lines)


def counsel(
    model: Model,
    family: Family,
    person: str,
    *,
    by: float | None = None,
    using: Fit | Mapping[Value, Sequence[float]] | None = None,
) -> Counsel:
    """Work out a healthy relative's chance of falling ill. It is a teaching aid, and not advice.

    Args:
        model: With onset curves, the risk runs from the person's age now until ``by``. Without,
            it is for life, and the person's status must be unrecorded, since it is still to come.
        family: The person's own family, with every status and test result so far.
        person: Their id.
        by: The age to look ahead to.
        using: Values for the model's symbols: a fit, or ``{"f": (estimate, low, high)}``. Each
            result's range is its 95% profile interval, or its range over those intervals.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.sibship([1, None], copies=[1, None], parents=(1, 0))
        >>> asc.counsel(asc.Mendelian(0.001, (0.02, 0.6, 0.6)), family, "2")
        2's chance of falling ill is about 31 in 100.
        The chance of carrying the variant is about 50 in 100.
        If a test finds it, the risk is about 60 in 100.
        If not, the risk is about 2 in 100.
    """
    require_genotypes(model)
    people = {each.id: each for each in require_family(family).people}
    if (now := people.get(as_id(person))) is None:
        raise ValueError(f"{family.label} has no person {person!r}.")
    now, later = _now_and_later(now, model.needs_age(now, family), by)
    alleles = model.variables(family)[model.variable_of(now, family)].table.alleles
    results = [None] if now.copies is not None else [None, *range(alleles + 1)]
    versions = [
        family._with((people | {now.id: each._with(**tested)}).values())
        for tested in ({} if copies is None else {"copies": copies} for copies in results)
        for each in (now, later)
    ]
    sums = Views(model, versions, (Views.DATA,))
    if any(isinstance(each, np.ndarray) for each in sums.values):
        raise ValueError("Each risk must be one number or a symbol here, and not an array.")

    def chances(values: Mapping[str, Array]) -> Array:
        """Return a row for each of the four chances. It is NaN where a result is impossible."""
        logs = sums.logarithms(values)[:, 0]
        with np.errstate(invalid="ignore"):
            well_now, well_later = (
                np.exp(logs - logs[0]).reshape(len(results), 2, -1).swapaxes(0, 1)
            )
            found, not_found = slice(2, None), slice(1, 2)
            risks = [1 - well_later[x].sum(0) / well_now[x].sum(0) for x in (found, not_found)]
        return np.array([1 - well_later[0], well_now[found].sum(0) + bool(now.copies), *risks])

    names = list(symbols_of(sums.values))
    table = chances(_scenarios(names, using))
    if np.isnan(table[0]).any():
        require_consistent(model, family)
        raise ValueError(f"{family.label} has probability 0 under {model!r}: check the risks.")

    def estimate(row: int) -> Estimate:
        values = list(table[row])
        if isinstance(using, Fit) and names:
            values += using._interval_of_chance(lambda at: chances({x: at[x] for x in names})[row])
        best, *_ = rounded = np.clip(np.round(values, 12), 0, 1).tolist()
        return Estimate(best, min(rounded), max(rounded))

    if_carrier, if_not = (None if np.isnan(table[row]).any() else estimate(row) for row in (2, 3))
    return Counsel(now.id, by, estimate(0), estimate(1), if_carrier, if_not)


def _now_and_later(person: Person, has_ages: bool, by: float | None) -> tuple[Person, Person]:
    """Return the person as they are, and as they will be if they stay well."""
    if person.affected:
        raise ValueError(f"{person.id!r} is already affected.")
    if not has_ages:
        if by is not None or person.affected is False:
            raise ValueError(
                "This model has no ages, so it takes a recorded status as final. Give it onset "
                f"curves, or leave out by= and record the status of {person.id!r} as None."
            )
        return person, person._with(affected=False)
    if person.age is None or by is None or person.affected is None:
        raise ValueError(
            f"With onset curves, {person.id!r} must be recorded as unaffected at some age, and "
            "by= must say how far to look ahead."
        )
    return person, person._with(age=as_plain(by, "by", person.age))


def _scenarios(names: list[str], using: Value) -> dict[str, Array]:
    """Return the values to try for each symbol, with the best first."""
    if isinstance(using, Fit):
        values = {x: np.array([using.estimate(x)]) for x in names if x in using.estimates}
    else:
        ranges = by_name(names, using or {}, "using")
        for name, three in ranges.items():
            if np.shape(three) != (3,) or not three[1] <= three[0] <= three[2]:
                raise ValueError(f"{name} is {three!r}, but must be (estimate, low, high).")
        grids = [
            np.linspace(low, high, 21 if len(ranges) < 3 else 2) for _, low, high in ranges.values()
        ]
        columns = np.array([[each[0] for each in ranges.values()], *product(*grids)])
        values = dict(zip(ranges, columns.T, strict=True))
    if missing := [name for name in names if name not in values]:
        raise ValueError(f"Give using=, with values for {', '.join(missing)}.")
    return values
