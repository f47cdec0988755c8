"""The penetrance report's own estimate, and the checks that it must pass to be a headline."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ascertain.family import Family, Person
from ascertain.methods.simulation import drawn_genotypes
from ascertain.reports.age_policy import oldest, other_guesses
from ascertain.reports.analysis import Analysis, analyse, refit
from ascertain.reports.recruitment import Recruitment
from ascertain.reports.setting import Setting
from ascertain.reports.unknowns import SEXES, Unknowns

# Below the first p-value each sex is reported too, and below the second only each sex is.
SEXES_MAY_DIFFER, SEXES_DIFFER = 0.05, 0.0001


@dataclass
class Findings:
    """The report's own estimates, and how far gaps in the records could move them.

    ``if_ages`` and ``if_genotypes`` hold, for each way of filling gaps, the main estimates.
    """

    pooled: Analysis
    by_sex: list[Analysis] = field(default_factory=list)
    sex_p_value: float | None = None
    if_ages: dict[str, list[float]] = field(default_factory=dict)
    if_genotypes: dict[str, list[float]] = field(default_factory=dict)

    @property
    def sexes_differ(self) -> bool:
        return self.sex_p_value is not None and self.sex_p_value < SEXES_DIFFER

    @property
    def main(self) -> list[Analysis]:
        return self.by_sex if self.sexes_differ else [self.pooled]

    def leave_their_intervals(self, trials: dict[str, list[float]]) -> bool:
        return any(
            each.attributable
            and not each.attributable.low - 1e-6 <= x <= each.attributable.high + 1e-6
            for values in trials.values()
            for each, x in zip(self.main, values, strict=True)
            if not math.isnan(x)
        )


def findings(
    recorded: list[Family], aged: list[Family], recruitment: Recruitment, unknowns: Unknowns
) -> Findings:
    """Fit the stated recruitment, test the sexes, and try other ways to fill the gaps.

    ``aged`` is ``recorded`` with its missing ages filled in.
    """
    setting, each_sex = unknowns.setting, replace(unknowns, by_sex=True)
    (pooled,) = analyse(aged, recruitment, replace(unknowns, by_sex=False))
    found = Findings(pooled)
    people = [p for family in recorded for p in family.people if p.affected is not None]
    if found.pooled.fitted and (unknowns.by_sex or _records_both_sexes(recorded)):
        gain = refit(aged, found.pooled, each_sex)[1] - found.pooled.fitted.log_likelihood
        found.sex_p_value = math.erfc(math.sqrt(max(gain, 0)))  # Chi-squared, with one degree.
    may_differ = found.sex_p_value is not None and found.sex_p_value < SEXES_MAY_DIFFER
    if unknowns.by_sex or may_differ or setting.table_has("sex"):
        found.by_sex = [within_ages(x, recorded) for x in analyse(aged, recruitment, each_sex)]
    if not any(each.attributable for each in found.main):
        return found

    def estimates(trials: dict[str, list[Family]]) -> dict[str, list[float]]:
        like = next(each for each in found.main if each.attributable)
        return {name: refit(each, like, like.unknowns)[0] for name, each in trials.items()}

    if setting.by is not None and any(person.age is None for person in people):
        found.if_ages = estimates(other_guesses(recorded))
    if recruitment.name == "affected-only" and any(map(_is_healthy_and_untyped, people)):
        found.if_genotypes = estimates(
            {"carriers": _typed(aged, setting, True), "not carriers": _typed(aged, setting, False)}
        )
    return found


def within_ages(analysis: Analysis, recorded: list[Family]) -> Analysis:
    """Withdraw one sex's estimate if nobody of that sex has reached the age that it is for."""
    by = analysis.unknowns.setting.by
    if by is None or not analysis.attributable or (age := oldest(recorded, analysis.sex)) >= by:
        return analysis
    reason = f"the oldest is {age:g}, so give a younger age as by (--by)"
    return replace(analysis, attributable=None, reason=reason)


def _records_both_sexes(families: list[Family]) -> bool:
    """Parents' sexes follow from the pedigree, so they do not show that a file has any."""
    seen, childless = set(), set()
    for family in families:
        parents = {id for person in family.people for id in (person.father, person.mother)}
        seen |= {person.sex for person in family.people if person.affected is not None}
        childless |= {person.sex for person in family.people if person.id not in parents}
    return {*SEXES} <= seen and childless != {None}


def _is_healthy_and_untyped(person: Person) -> bool:
    return person.affected is False and person.copies is None


def _typed(families: list[Family], setting: Setting, as_carriers: bool) -> list[Family]:
    """Make as many of the healthy and untyped as possible carriers, or as few.

    Their genotypes are drawn from a model that all but forbids the other kind, and that forbids
    another source of the variant still more. So the result always obeys Mendel's laws.
    """
    pair = (1e-6, 1.0) if as_carriers else (1.0, 1e-6)
    model = replace(setting, frequency=1e-150).model({None: pair})

    @cache
    def genotypes(people: tuple[Person, ...]) -> list[int]:
        return drawn_genotypes(model, Family._unchecked(people, ""), np.random.default_rng(0))

    def typed(family: Family) -> Family:
        marked = tuple(
            p._with(affected=_is_healthy_and_untyped(p) or None, age=None, onset=None)
            for p in family.people
        )
        if not any(person.affected for person in marked):
            return family
        rows = zip(family.people, marked, genotypes(marked), strict=True)
        return family._with(p._with(copies=x) if mark.affected else p for p, mark, x in rows)

    return list(map(typed, families))
