"""Families that a rule could recruit: all of them listed, or some drawn at random."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import product, starmap

import numpy as np

from ascertain._engine import Sums
from ascertain._support.parameters import as_count, as_generator
from ascertain.family import Family, Person, require_family
from ascertain.methods.consistency import impossibility
from ascertain.methods.onsets import Onsets, for_drawing
from ascertain.models import Model
from ascertain.models.base import require_model
from ascertain.rules import RandomSample, Rule
from ascertain.rules.base import require_rule

MAX_LISTED_PEOPLE = 16
MAX_SIMULATED_PEOPLE = 20_000_000
# What happened to one person is packed into a byte, so that equal families are quick to find.
_ILL, _MARKED, _COPY = 1, 2, 4


def patterns(size: int, rule: Rule) -> list[Family]:
    """List every pattern of statuses for people "1" to ``size`` that meets the rule.

    Those with fewest affected come first.

    Example:
        >>> import ascertain as asc
        >>> [family.statuses for family in asc.patterns(2, asc.AtLeast(1))]
        [(1, 0), (0, 1), (1, 1)]
    """
    as_count(size, "size", MAX_LISTED_PEOPLE)
    if require_rule(rule).needs_genotypes or not rule.is_yes_or_no:
        raise ValueError(f"Statuses alone do not settle whether {rule.words}.")
    template = Family.from_statuses([0] * size)
    with_statuses = _outcome_setter(template)
    rows = sorted(product((1, 0), repeat=size), key=sum)
    families = (Family._unchecked(with_statuses(row), "") for row in rows)
    return list(filter(rule.selects, families))


def simulate(
    model: Model, template: Family, rule: Rule, *, n_families: int, seed: int | np.random.Generator
) -> list[Family]:
    """Draw recruited families that have the template's members.

    The draw is exact and rejects nothing, so a rare rule takes no longer than a common one.

    Args:
        model: A model that holds plain numbers.
        template: Its statuses and genotypes are drawn afresh. What it does not record stays
            unrecorded, unless it records nothing at all. Proband marks stay where they are,
            except under ``ProbandSampling(marked=True)``, which draws them. Under onset curves,
            its ages stay, and each affected person gets an age at onset, to a tenth of a year.
        rule: The rule that every family drawn will meet.
        n_families: How many to return. They are named "1", "2", ...
        seed: A whole number, or a NumPy generator. The same seed gives the same families.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 0])
        >>> model = asc.Independent(0.1)
        >>> drawn = asc.simulate(model, family, asc.AtLeast(1), n_families=50, seed=0)
        >>> len(drawn), min(each.n_affected for each in drawn)
        (50, 1)
    """
    model, rule, people = require_model(model), require_rule(rule), require_family(template).people
    as_count(n_families, "n_families", MAX_SIMULATED_PEOPLE // len(people))
    if not rule.can_be_simulated:
        raise ValueError(
            f"{type(rule).__name__} stands for an unknown rule. To simulate, give a known one."
        )
    if all(person.affected is None for person in people):
        typed = model.has_genotypes and all(person.copies is None for person in people)
        filled = (replace(p, affected=True, copies=0 if typed else p.copies) for p in people)
        template = Family(filled, template.name)
    model.check(template)
    weighting = Sums(model).weighting(template, rule, with_data=False)
    rng, plain = as_generator(seed), for_drawing(model, template)
    drawn = Sums(plain).draw(template, weighting, n_families, rng)
    if drawn is None:
        raise ValueError(
            f"{template.label} has P(A) = 0: under {model!r} it never happens that "
            f"{rule.words}, so no family can be recruited."
        )
    marks = weighting.marks
    people_for = _outcome_setter(
        template, genotypes=model.has_genotypes, marks=bool(marks and marks.are_probands)
    )
    outcomes = drawn.is_ill * _ILL + drawn.is_marked * _MARKED + drawn.copies * _COPY
    rows = [row.tobytes() for row in outcomes.astype(np.int8)]
    distinct = {row: people_for(row) for row in set(rows)}
    curves = plain.onsets(template, drawn.is_ill, drawn.risk, rng)
    members = _with_onsets(template, [distinct[row] for row in rows], curves, rng)
    return [Family._unchecked(people, str(n)) for n, people in enumerate(members, start=1)]


def _with_onsets(
    template: Family,
    members: list[tuple[Person, ...]],
    curves: Iterable[Onsets],
    rng: np.random.Generator,
) -> list[tuple[Person, ...]]:
    """Draw each affected person's age at onset, given that it is before their age now."""
    lists: list[list[Person]] = []
    for place, rows, ages, risks in curves:
        lists = lists or list(map(list, members))
        onsets = np.interp(rng.uniform(0, risks[-1], len(rows)), risks, ages)
        onsets = onsets.round(1).clip(0, template.people[place].age)
        for row, onset in zip(rows, onsets.tolist(), strict=True):
            lists[row][place] = lists[row][place]._with(onset=onset)
    return list(map(tuple, lists)) or members


def drawn_genotypes(model: Model, family: Family, rng: np.random.Generator) -> list[int]:
    """Draw everyone's number of copies, given the family's records."""
    sums = Sums(model)
    weighting = sums.weighting(family, RandomSample(), with_data=True)
    if (drawn := sums.draw(family, weighting, 1, rng, with_data=True)) is None:
        raise impossibility(model, family, RandomSample())
    return list(map(int, drawn.copies[0]))


def _outcome_setter(
    template: Family, *, genotypes: bool = False, marks: bool = False
) -> Callable[[Iterable[int]], tuple[Person, ...]]:
    """Make each version of each person once, so that a new family is only a choice among them."""

    @cache
    def version(position: int, outcome: int) -> Person:
        person = template.people[position]
        return replace(
            person,
            affected=None if person.affected is None else bool(outcome & _ILL),
            copies=outcome // _COPY if genotypes and person.copies is not None else person.copies,
            proband=bool(outcome & _MARKED) if marks else person.proband,
            onset=None,
        )

    return lambda row: tuple(starmap(version, enumerate(row)))
