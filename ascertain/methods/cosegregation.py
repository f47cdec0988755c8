"""Evidence that a variant travels with the disease: the Bayes factor and two LOD scores.

Below, Y is a family's statuses, M its observed genotypes, and Mp those of its probands.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from ascertain._engine import Sums, View
from ascertain._support.parameters import (
    Array,
    Value,
    as_exact,
    as_probability,
    common_shape,
    is_exact,
)
from ascertain.family import Family
from ascertain.methods.consistency import require_consistent
from ascertain.methods.points import are_exact, points_at, points_of, values_of
from ascertain.methods.study import Families, distinct_families
from ascertain.models import Model
from ascertain.models.base import require_genotypes

Score = Literal["bayes_factor", "ld_lod", "lod"]

_DATA, _GENOTYPES = View(True, "all"), View(False, "all")
# A ratio is the first view over the next two, times the fourth if there is one.
_VIEWS = {
    "bayes_factor": (_DATA, _GENOTYPES, View(True, "probands"), View(False, "probands")),
    "ld_lod": (_DATA, _GENOTYPES, View(True, "none")),
    "lod": (_DATA, _GENOTYPES, View(True, "none")),
}


def bayes_factor(model: Model, families: Families, *, admixture: Value = 1.0) -> Value:
    """Return Thompson's Bayes factor: P(M | Y, Mp) if the variant is causal, over P(M | Mp).

    Args:
        model: What the variant does if it is causal.
        families: One family or many, whose factors multiply. In each, mark as a proband the
            carrier in whom the variant was first found.
        admixture: The share of families in which the model holds. Each family's ratio LR
            becomes admixture * LR + 1 - admixture.

    Example:
        >>> import ascertain as asc
        >>> model = asc.Mendelian(0.001, (0.01, 0.5, 0.5))
        >>> family = asc.Family.sibship([1, 1, 0], copies=[1, 1, 0], parents=(1, 0), probands="1")
        >>> round(asc.bayes_factor(model, family), 2)
        2.6
    """
    total = _total("bayes_factor", model, families, admixture)
    if is_exact(total):
        return total
    with np.errstate(over="ignore"):
        return _plain(np.exp(total))


def log10_bayes_factor(model: Model, families: Families, *, admixture: Value = 1.0) -> Value:
    """Return the logarithm of ``bayes_factor``, which cannot overflow.

    Example:
        >>> import ascertain as asc
        >>> model = asc.Mendelian(0.001, (0.01, 0.5, 0.5))
        >>> family = asc.Family.sibship([1, 1, 0], copies=[1, 1, 0], parents=(1, 0), probands="1")
        >>> round(asc.log10_bayes_factor(model, family), 2)
        0.42
    """
    return _log10(_total("bayes_factor", model, families, admixture))


def ld_lod(model: Model, families: Families, *, admixture: Value = 1.0) -> Value:
    """Return the LD-LOD, log10 of P(Y, M) / (P(Y) P(M)): the variant is the disease allele.

    It is no measure of evidence if the variant was chosen for being found in a patient.

    Example:
        >>> import ascertain as asc
        >>> model = asc.Mendelian(0.001, (0.01, 0.5, 0.5))
        >>> family = asc.Family.sibship([1, 1, 0], copies=[1, 1, 0], parents=(1, 0), probands="1")
        >>> round(asc.ld_lod(model, family), 2)
        2.93
    """
    return _log10(_total("ld_lod", model, families, admixture))


def lod(model: Model, families: Families, *, admixture: Value = 1.0) -> Value:
    """Return the LE-LOD: the variant marks the place of a disease allele, and never recombines.

    The two are equally frequent and independent in founders. The alternative is no linkage.

    Example:
        >>> import ascertain as asc
        >>> model = asc.Mendelian(0.001, (0.01, 0.5, 0.5))
        >>> family = asc.Family.sibship([1, 1, 0], copies=[1, 1, 0], parents=(1, 0), probands="1")
        >>> round(asc.lod(model, family), 2)
        0.18
    """
    return _log10(_total("lod", model, families, admixture))


class Views:
    """The probabilities of some parts of each family's records."""

    DATA = _DATA

    def __init__(
        self,
        model: Model,
        families: Sequence[Family],
        views: tuple[View, ...] = (_DATA, _GENOTYPES),
    ) -> None:
        self._sums = Sums(model)
        self._numbers = np.array([self._sums.views(family, views) for family in families])
        self.values = values_of(self._sums.parameters)

    def logarithms(self, at: Mapping[str, Value] | None = None) -> Array:
        """The result has axes for the family and the view, and then the parameters' shape."""
        points = points_of(self.values) if at is None else points_at(self._sums.parameters, at)
        logs = self._sums.logarithms(points.table)[self._numbers]
        return np.asarray(logs.reshape(*self._numbers.shape, *points.shape))

    def formulas(self) -> Array:
        return np.asarray(np.array(self._sums.formulas(self.values), object)[self._numbers])


class Ratios:
    """One score's likelihood ratio in each family."""

    def __init__(self, score: Score, model: Model, families: Sequence[Family]) -> None:
        require_genotypes(model)
        if score == "bayes_factor":
            for family in families:
                _require_carrier_proband(family)
        self._model, self._families = model, families
        self._sums = Views(model, families, _VIEWS[score])
        # The LE-LOD's numerator is from another model. Without linkage, its denominator is not.
        self._linked = (
            Views(model.beside_a_marker(), families, (_DATA,)) if score == "lod" else None
        )
        self.values = self._sums.values

    def logarithms(self) -> Array:
        """Return natural logarithms, with a row for each family and then the parameters' shape."""
        logs = self._sums.logarithms()
        self._require_possible(np.isinf(logs[:, 1:3]).reshape(len(logs), 2, -1).any(axis=2))
        if self._linked:
            logs[:, :1] = self._linked.logarithms()
        data, genotypes, statuses, *probands = logs.swapaxes(0, 1)
        return np.asarray(data - genotypes - statuses + sum(probands))

    def formulas(self) -> list[Value]:
        from ascertain._support.formulas import tidy, tidy_ratio

        sums = self._sums.formulas()
        self._require_possible(sums[:, 1:3] == 0)
        if self._linked:
            sums[:, :1] = self._linked.formulas()
        return [
            tidy_ratio(tidy(math.prod(probands, start=data)), tidy(genotypes) * tidy(statuses))
            for data, genotypes, statuses, *probands in sums
        ]

    def _require_possible(self, is_zero: Value) -> None:
        """Stop at a family whose genotypes or statuses have no chance.

        ``is_zero`` has a row for each family, with columns for genotypes and statuses.
        """
        if is_zero.any():
            index = is_zero.any(axis=1).argmax()
            family, records = (
                self._families[index],
                "genotypes" if is_zero[index, 0] else "statuses",
            )
            require_consistent(self._model, family)
            raise ValueError(
                f"{family.label} has {records} of probability 0 under the model, so there is "
                "nothing to divide by. Look for a frequency or a risk of 0 or 1."
            )


def mixed(logs: Array, admixture: Value) -> Array:
    """Return log(admixture * LR + 1 - admixture), given log(LR)."""
    if np.ndim(admixture) == 0 and admixture == 1:
        return logs
    with np.errstate(divide="ignore"):
        return np.asarray(np.logaddexp(np.log(admixture) + logs, np.log1p(-admixture)))


def _total(score: Score, model: Model, families: Families, admixture: Value) -> Value:
    """Return the product of the ratios: as a formula, or else as its natural logarithm."""
    distinct, counts = distinct_families(families)
    ratios = Ratios(score, model, distinct)
    share = as_probability(admixture, "The admixture")
    if are_exact([*ratios.values, share]):
        share = as_exact(share)
        formulas = ratios.formulas()
        return math.prod(
            (share * ratio + 1 - share) ** n for ratio, n in zip(formulas, counts, strict=True)
        )
    common_shape([*ratios.values, share])
    logs = ratios.logarithms()
    return sum(count * mixed(each, share) for each, count in zip(logs, counts, strict=True))


def _log10(total: Value) -> Value:
    if is_exact(total):
        import sympy as sp

        return sp.log(total, 10) if total != 0 else -sp.oo
    return _plain(total / math.log(10))


def _plain(values: Array) -> Value:
    return values if np.ndim(values) else float(values)


def _require_carrier_proband(family: Family) -> None:
    if not any(person.proband and person.copies for person in family.people):
        raise ValueError(
            f"{family.label} has no proband who is recorded as a carrier. Mark as a proband the "
            "person in whom the variant was first found: that finding is not evidence."
        )
