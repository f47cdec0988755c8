"""A model, recruited families and their rules, planned once for any values of the parameters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascertain._engine import Sums
from ascertain._support.parameters import Array, Value
from ascertain._support.progress import Progress
from ascertain._support.values import is_hashable
from ascertain.family import Family, require_families
from ascertain.methods.consistency import impossibility
from ascertain.methods.points import values_of
from ascertain.models.base import Model
from ascertain.rules.base import Rule, require_rule

Families = Family | Iterable[Family]
Rules = Rule | Iterable[Rule]
# The number that stands for a denominator of 1.
_CERTAIN = -1


class _Data(NamedTuple):
    """The sums for P(data), which are the numerators under any rule that the records settle.

    ``basis`` has all that they were planned from, so that it can be compared with another study's.
    """

    basis: object
    sums: Sums
    numbers: dict[int, int]


class Study:
    """Families that have the same numerator and denominator form one kind, evaluated once.

    Args:
        once: It will be wanted as numbers, and only once.
        earlier: Another study, whose numerators are used again if they are this one's too.
    """

    def __init__(
        self,
        model: Model,
        families: Families,
        rule: Rules,
        *,
        once: bool = False,
        earlier: Study | None = None,
        progress: Progress | None = None,
    ) -> None:
        listed, rules = _paired(families, rule)
        own, firsts = Sums(model, once=once), _firsts(listed, rules)
        # Without genotypes, numerators are too quick to plan to be worth keeping apart.
        is_worth_keeping = model.has_genotypes and not once
        basis = _basis(model, listed) if is_worth_keeping else None
        self._data = _Data(basis, Sums(model, once=once), {})
        is_shared = earlier is not None and is_worth_keeping and earlier._data.basis == basis
        if earlier is not None and is_shared:
            self._data = earlier._data
        self.ranges = dict(model.ranges)
        kinds: dict[tuple[bool, int, int], int] = {}
        kind_of: dict[int, int] = {}
        self.examples: list[tuple[Family, Rule]] = []
        for done, index in enumerate(dict.fromkeys(firsts)):
            family, its_rule = _named(listed, index), rules[index]
            if progress and not done % 16:
                progress.tick(f"Planning family {index + 1:,} of {len(listed):,}")
            weighting = own.weighting(family, its_rule, with_data=True)
            is_data = index in self._data.numbers if is_shared else is_worth_keeping
            is_data = is_data and weighting.is_certain
            if is_data and not is_shared:
                self._data.numbers[index] = self._data.sums.add(family, weighting, with_data=True)
            top = (
                self._data.numbers[index] if is_data else own.add(family, weighting, with_data=True)
            )
            kind = is_data, top, _denominator(own, family, its_rule)
            kind_of[index] = kinds.setdefault(kind, len(kinds))
            if len(kinds) > len(self.examples):
                self.examples.append((family, its_rule))
                self.ranges = {str(name): x for name, x in its_rule.ranges.items()} | self.ranges
        self.families, self.rules, self._parts = listed, rules, (self._data.sums, own)
        self.ranges = self._data.sums.ranges | own.ranges | self.ranges
        self.parameters = [*self._data.sums.parameters, *own.parameters]
        self.values = values_of(self.parameters)
        self.kinds = np.array([kind_of[x] for x in firsts])
        self.counts = np.bincount(self.kinds)
        # Rows among the data's sums, then the others, and then a last one that is 1.
        are_data, tops, bottoms = np.array(list(kinds)).T
        offset = self._data.sums.count
        self._tops = tops + offset * (1 - are_data)
        self._bottoms = np.where(bottoms == _CERTAIN, _CERTAIN, bottoms + offset)

    def __getstate__(self) -> dict[str, Value]:
        """The basis holds the model, and so perhaps a function that cannot be saved."""
        return vars(self) | {"_data": self._data._replace(basis=None)}

    @property
    def work(self) -> int:
        """Roughly how many numbers one point calls for."""
        return sum(each.work for each in self._parts)

    def require_possible(self, model: Model) -> None:
        """Stop at a family that no values of the parameters could have produced."""
        flags = np.concatenate([each.impossible() for each in self._parts])
        for kind in np.flatnonzero(flags[self._tops]):
            raise impossibility(model, *self.examples[kind])

    def fractions(self, points: Array) -> tuple[Array, Array]:
        """Return the logarithms of P(data and A) and P(A), with a row for each kind."""
        parts = [sums.logarithms(rows) for sums, rows in self._split(points)]
        logs = np.concatenate([*parts, np.zeros((1, points.shape[1]))])
        return logs[self._tops], logs[self._bottoms]

    def formulas(self, values: Sequence[Value]) -> list[tuple[Value, Value]]:
        """Return P(data and A) and P(A) exactly, for each kind."""
        sums = [*(x for part, own in self._split(values) for x in part.formulas(own)), 1]
        return [(sums[a], sums[b]) for a, b in zip(self._tops, self._bottoms, strict=True)]

    def total(self, numerators: Array, denominators: Array) -> Array:
        """Add up the log-likelihoods, given the logarithms of the fractions."""
        with np.errstate(invalid="ignore"):
            total = self.counts @ (numerators - denominators)
        return np.asarray(np.where(np.isfinite(total), total, -np.inf))

    def total_near(self, points: Array) -> Array:
        """Return the log-likelihood at the first point, and to first order at the others."""
        pairs = zip(self._split(points), self._weights, strict=True)
        with np.errstate(all="ignore"):
            return np.asarray(sum(sums.total_near(x, rows) for (sums, rows), x in pairs))

    @cached_property
    def _weights(self) -> list[Array]:
        """How often each sum is a numerator, less how often it is a denominator."""
        weights = np.zeros(sum(each.count for each in self._parts) + 1)
        np.add.at(weights, np.r_[self._tops, self._bottoms], np.r_[self.counts, -self.counts])
        return np.split(weights[:-1], [self._parts[0].count])

    def _split(self, rows: Value) -> list[tuple[Sums, Value]]:
        data, own = self._parts
        return [(data, rows[: len(data.parameters)]), (own, rows[len(data.parameters) :])]


def _denominator(sums: Sums, family: Family, rule: Rule) -> int:
    used = rule.conditioned_on(family)
    weighting = sums.weighting(used or family, rule, with_data=used is not None)
    if used is None and weighting.is_certain:
        return _CERTAIN
    return sums.add(used or family, weighting, with_data=used is not None)


def _basis(model: Model, families: list[Family]) -> object:
    """A penetrance function may read something that has changed, so its answers count too."""
    recorded = ((x, each) for each in families for x in each.people if x.affected is not None)
    return model, families, [tuple(model.risks_of(*pair)) for pair in recorded]


def _firsts(families: list[Family], rules: Sequence[object]) -> list[int]:
    """Return, for each pair of family and rule, the first place at which an equal pair occurs."""
    if len(families) == 1:
        return [0]
    # Someone's own rule may not be hashable.
    keys = {x: rule if is_hashable(rule) else x for x, rule in {id(r): r for r in rules}.items()}
    first: dict[Hashable, int] = {}
    numbers = {x: first.setdefault(key, len(first)) for x, key in keys.items()}
    pairs = enumerate(zip(families, rules, strict=True))
    return [first.setdefault((f.people, numbers[id(r)]), place) for place, (f, r) in pairs]


def distinct_families(families: Families) -> tuple[list[Family], list[int]]:
    """Return the families that differ, and how often each occurs."""
    listed = _listed(families)
    counts = Counter(_firsts(listed, [None] * len(listed)))
    return [_named(listed, index) for index in counts], list(counts.values())


def _named(listed: list[Family], index: int) -> Family:
    family = listed[index]
    if family.name or len(listed) == 1:
        return family
    return Family._unchecked(family.people, f"number {index + 1} in the list", family.source)


def _listed(families: Families) -> list[Family]:
    if listed := require_families(families):
        return listed
    raise ValueError("The list of families is empty: give at least one.")


def _paired(families: Families, rule: Rules) -> tuple[list[Family], list[Rule]]:
    listed = _listed(families)
    if isinstance(rule, Iterable) and not isinstance(rule, str):
        rules = [require_rule(each) for each in rule]
    else:
        rules = [require_rule(rule)] * len(listed)
    if len(rules) != len(listed):
        raise ValueError(
            f"There are {len(listed)} families and {len(rules)} rules: "
            "give one rule for all, or one for each."
        )
    return listed, rules
