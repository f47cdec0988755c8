"""Holding the families against the model, before any long work and before any headline."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ascertain._support.errors import TooHard
from ascertain._support.parameters import Array, Value
from ascertain._support.unsettled import Unsettled
from ascertain.family import Family, Person, require_families
from ascertain.methods.consistency import require_consistent
from ascertain.methods.cosegregation import Views
from ascertain.methods.study import distinct_families
from ascertain.models import Mendelian
from ascertain.models.kinship import require_linked
from ascertain.onset import YOUNGEST, OnsetCurve
from ascertain.reports.setting import INHERITANCES, Setting

# The likelihood ratio at which another inheritance is said to fit far better.
FAR_BETTER = 20
_RISKS = [0.001, 0.01, 0.05, 0.2, 0.35, 0.5, 0.7, 0.9, 0.99]
_OTHERS, _CARRIERS = np.array([(a, b) for a in _RISKS[:6] for b in _RISKS if a <= b]).T


def usable(families: Iterable[Family], setting: Setting) -> list[Family]:
    """Refuse what no report can use. Return the families, named, with each parent's sex known."""
    listed = require_families(families)
    for family in listed:
        family.require_settled("proband")
        if setting.table_has("sex"):
            family.require_settled("sex")
    people = [person for family in listed for person in family.people]
    for field, problem, name in [
        (
            "copies",
            "Nobody is recorded as a carrier. The file needs a column of genotypes.",
            "carrier",
        ),
        (
            "affected",
            "Nobody has a recorded status. The file needs a column of statuses.",
            "affected",
        ),
    ]:
        values = {getattr(person, field) for person in people}
        if values <= ({None, 0} if field == "copies" else {None}):
            raise _lacking(problem, name, listed)
    for family in listed:
        require_linked(family)
    return [_completed(family, number) for number, family in enumerate(listed, start=1)]


def _lacking(problem: str, name: str, families: list[Family]) -> Unsettled:
    source = families[0].source if families else None
    if not source or name in source.used or not source.ignored:
        return Unsettled(problem, {})
    return Unsettled(
        f"{problem} These were not read: {', '.join(source.ignored[:40])}.",
        {"If one of them is that": {"columns": {name: "HEADING"}}},
    )


def _completed(family: Family, number: int) -> Family:
    sexes = {p.father: "male" for p in family.people} | {p.mother: "female" for p in family.people}
    people = (p._with(sex=sexes[p.id]) if not p.sex and p.id in sexes else p for p in family.people)
    return Family._unchecked(tuple(people), family.name or str(number), family.source)


def require_covered(families: list[Family], setting: Setting, column: str) -> None:
    """Check that a table of risks has a row for everyone, and allows what happened to them.

    Under ``column`` "carrier" every patient is checked, and otherwise the known non-carriers.
    """
    if (table := setting.table) is None:
        return
    risks = {group: table.risk(group, column) for group in table.rows}
    for family in families:
        for person in (each for each in family.people if each.affected is not None):
            try:
                risk = risks[table.group_of(person)]
                is_other = person.copies is not None and not setting.is_carrier(person)
                if person.affected and (is_other or column == "carrier") and _is_nil(risk, person):
                    raise ValueError(
                        f"this person fell ill, but {table.file} gives no {column} a chance of "
                        "that. Make that risk above 0, and rising with age"
                    )
            except ValueError as error:
                raise ValueError(f"{family.label}, person {person.id!r}: {error}.") from None


def _is_nil(risk: Value, person: Person) -> bool:
    if not isinstance(risk, OnsetCurve):
        return bool(risk == 0)
    if person.onset is not None:
        return bool(risk.density(max(person.onset, YOUNGEST)) == 0)
    return person.age is not None and risk.risk(max(person.age, YOUNGEST)) == 0


def within_limits(
    compute: Callable[[list[Family]], Array], families: list[Family], shape: tuple[int, ...]
) -> Array:
    """Return an entry of this shape for each family, which is NaN if it is too hard to sum."""
    try:
        return compute(families)
    except TooHard:
        if len(families) == 1:
            return np.full((1, *shape), np.nan)
        return np.concatenate([within_limits(compute, [each], shape) for each in families])


def check_inheritance(families: list[Family], setting: Setting) -> list[str]:
    """Stop if another inheritance fits far better. If the user stated this one, only caution."""
    distinct, counts = distinct_families(families)
    people = [person for family in distinct for person in family.people]
    logs = {setting.chromosome: _logs(distinct, setting)}
    _require_mendelian(families, distinct, logs[setting.chromosome], setting)
    if not any(map(setting.is_carrier, people)):
        raise ValueError(
            "The variant is said to be recessive, but nobody has two copies. A genotype of 'yes' "
            "or 'het' is one copy. Write 'hom' for two."
        )
    if setting.chromosome != "X" and all(person.sex for person in people):
        logs["X"] = _logs(distinct, replace(setting, chromosome="X"))
    is_summed = ~np.isnan(logs[setting.chromosome][:, 0, 0])
    log_likelihoods = {}
    for chromosome, each in logs.items():
        if np.isfinite(each[is_summed]).all():
            totals = np.compress(is_summed, counts) @ (each[is_summed, 0] - each[is_summed, 1])
            for inheritance, half in zip(INHERITANCES, np.split(totals, 2), strict=True):
                log_likelihoods[inheritance, chromosome] = half.max()
    own = log_likelihoods.pop((setting.inheritance, setting.chromosome))
    rivals = {key: x - own for key, x in log_likelihoods.items() if key[0] != setting.inheritance}
    (inheritance, chromosome), gain = max(rivals.items(), key=lambda pair: round(pair[1], 6))
    if gain > math.log(FAR_BETTER):
        times = f"{math.exp(gain):,.0f}" if gain < math.log(1e6) else "over a million"
        reason = f"it makes the statuses {times} times as likely"
    elif setting.copies == 1 and _have_two_copies(people, setting):
        inheritance, chromosome = "recessive", setting.chromosome
        reason = "every patient who has the variant has two copies"
    else:
        return []
    place = " on the X" if chromosome == "X" else ""
    problem = (
        f"{inheritance.capitalize()} inheritance{place} fits these families far better than "
        f"{setting.inheritance}: {reason}."
    )
    if setting.is_inheritance_stated:
        return [f"Caution. {problem}"]
    better = {"inheritance": inheritance} | ({"chromosome": "X"} if place else {})
    raise Unsettled(problem, {"To use it": better, "To go on anyway": {"inheritance": "dominant"}})


def _logs(families: list[Family], setting: Setting) -> Array:
    """Return each family's log P(Y, M) and log P(M), on a grid of risks for each inheritance."""
    risks = np.tile(_OTHERS, 2), np.r_[_CARRIERS, _OTHERS], np.tile(_CARRIERS, 2)
    model = Mendelian(setting.frequency, risks, setting.chromosome)
    shape = 2, len(risks[0])
    return within_limits(lambda some: Views(model, some).logarithms(), families, shape)


def _require_mendelian(
    families: list[Family], distinct: list[Family], logs: Array, setting: Setting
) -> None:
    impossible = {
        x.people for x, log in zip(distinct, logs[:, 1, 0], strict=True) if log == -np.inf
    }
    broken = [family for family in families if family.people in impossible]
    try:
        for family in broken[:1]:
            require_consistent(setting.model({None: (0.1, 0.5)}), family)
    except ValueError as error:
        names = [family.name for family in broken]
        more = f" The same is true of {', '.join(names[1:20])}." if names[1:] else ""
        raise about_families(f"{error}{more}", broken, families) from None


def about_families(problem: str, some: list[Family], families: list[Family]) -> Unsettled:
    """Offer to set these families aside, if they came from a file and are not all of it."""
    remedy = {"To go on without such families": {"set_aside": [x.name for x in some[:20]]}}
    return Unsettled(problem, remedy if some[0].source and len(some) < len(families) else {})


def _have_two_copies(people: list[Person], setting: Setting) -> bool:
    patients = [person for person in people if person.affected and person.copies]
    if setting.chromosome == "X":
        patients = [person for person in patients if person.sex != "male"]
    return bool(patients) and all(person.copies == 2 for person in patients)
