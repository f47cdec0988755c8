"""Explaining why a family has no chance, whatever the parameters are."""

from __future__ import annotations

from ascertain._engine import Sums
from ascertain._support.errors import Impossible
from ascertain.family import Family
from ascertain.models import Model
from ascertain.rules import RandomSample, Rule

_UNCOUNTED = " A person with no recorded status is counted only if among= names them."


def impossibility(model: Model, family: Family, rule: Rule) -> Impossible:
    """Return the error for a family that a rule could not have recruited, unless Mendel's laws
    are to blame."""
    require_consistent(model, family)
    affected = [person.id for person in family.people if person.affected]
    return Impossible(
        f"{family.label} could not have been recruited under the rule that {rule.words} "
        f"(recorded as affected: {', '.join(affected[:20]) or 'nobody'}). "
        "Check its records, and check that this is the rule that brought it in."
        + (_UNCOUNTED if None in family.statuses else "")
    )


def require_consistent(model: Model, family: Family) -> None:
    if model.has_genotypes and (breakers := _breakers(model, family)):
        copies = {person.id: person.copies for person in family.people}
        raise ValueError(
            f"{family.label} breaks Mendel's laws. These numbers of copies cannot all be right: "
            f"{', '.join(f'{id} has {copies[id]}' for id in breakers)}. Check the genotypes and "
            f"the parents. New mutations are not modelled.{model.advice_on_genotypes(family)}"
        )


def _breakers(model: Model, family: Family) -> list[str]:
    """Return typed people whose genotypes cannot all be right, with nobody to spare."""

    def clash(typed: list[str]) -> bool:
        kept = set(typed)
        people = tuple(
            person._with(affected=None, copies=person.copies if person.id in kept else None)
            for person in family.people
        )
        sums, part = Sums(model), Family._unchecked(people, family.name)
        sums.add(part, sums.weighting(part, RandomSample(), with_data=True), with_data=True)
        return bool(sums.impossible()[0])

    typed = [person.id for person in family.people if person.copies is not None]
    if not typed or not clash(typed):
        return []
    chunk = len(typed)
    while chunk > 1:
        chunk = (chunk + 1) // 2
        for start in reversed(range(0, len(typed), chunk)):
            if clash(fewer := typed[:start] + typed[start + chunk :]):
                typed = fewer
    return typed
