"""The design of Paterson, Seok and Vieland (2023): a multinomial over kinds of sibship."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from ascertain._support.parameters import (
    Array,
    Value,
    as_count,
    as_generator,
    as_plain,
    as_probability,
)
from ascertain.methods.points import Points, points_of, symbols_of
from ascertain.rules import KModel
from ascertain.rules.weighted import k_weight
from ascertain.sibships.kinds import Kinds, kinds_of
from ascertain.sibships.results import Distribution, Replicates, SampleSize
from ascertain.sibships.scores import Scores
from ascertain.sibships.statistics import (
    COUNTING,
    EVIDENCE,
    require_statistic,
    summary_of,
    values_of,
)
from ascertain.sibships.totals import totals_of

MAX_SIZE = 25
MAX_FAMILIES = 1_000_000
MAX_PLANNED = 2**16
MAX_COUNTS = 50_000_000
_POLYNOMIAL_COST = 5_000


@dataclass(frozen=True, eq=False)
class SibshipStudy:
    """Sibships with one carrier parent, recruited under ``KModel``, with every child typed.

    For the expectation of a counting estimator, the parameters may be arrays or SymPy expressions.

    Args:
        size: The number of children in each sibship.
        attributable: f, the chance that the variant makes a carrier ill. A carrier's total risk
            is phenocopy + f - phenocopy * f.
        phenocopy: A non-carrier's risk.
        k: How strongly recruitment favours sibships with several affected carriers.
        affected_weight: As in ``KModel``.
        cosegregation: If false, the variant is harmless. Every child then has the average of the
            two risks, whatever they carry, and recruitment is unchanged.

    Example:
        >>> import ascertain as asc
        >>> study = asc.SibshipStudy(size=2, attributable=0.5)
        >>> round(study.expected("naive"), 3)  # The truth is 0.5.
        0.875
    """

    size: int
    attributable: Value
    phenocopy: Value = 0
    k: Value = 1
    _: KW_ONLY
    affected_weight: Value = 1
    cosegregation: bool = True

    def __post_init__(self) -> None:
        rule = KModel(self.k, affected_weight=self.affected_weight)
        if not isinstance(self.cosegregation, bool):
            raise ValueError(f"cosegregation is {self.cosegregation!r}, but must be True or False.")
        vars(self).update(
            size=as_count(self.size, "size", MAX_SIZE),
            attributable=as_probability(self.attributable, "The attributable penetrance"),
            phenocopy=as_probability(self.phenocopy, "The phenocopy rate"),
            k=rule.k,
            affected_weight=rule.affected_weight,
        )
        if (self._points.table[:2] == 0).all(axis=0).any():
            raise ValueError("With both risks 0, nobody is affected and no sibship is recruited.")

    def expected(self, statistic: str, n_families: int | None = None) -> Value:
        """Return a statistic's exact mean, over the data sets in which it is defined.

        With no ``n_families``, return the value that an estimator settles on in a huge study.
        """
        counting = COUNTING.get(require_statistic(statistic))
        if n_families is not None:
            as_count(n_families, "n_families", MAX_FAMILIES)
        if counting:
            # An average of independent shares has the same mean however many there are.
            return self._expected_ratio(statistic, None if counting.averaged else n_families)
        if n_families is None and statistic in EVIDENCE:
            raise ValueError(f"{statistic} grows with the study, so give n_families.")
        if n_families is None or statistic == "log10_bayes_factor":
            typical = self._chances[None] * (n_families or MAX_FAMILIES)
            (value,) = values_of(statistic, self._scores(typical))
            self._require_defined(statistic, not np.isnan(value))
            return float(value)
        return self.distribution(statistic, n_families).mean

    def distribution(self, statistic: str, n_families: int) -> Distribution:
        """Return a statistic's exact sampling distribution, by summing over every data set."""
        summary = summary_of(require_statistic(statistic), self._kinds)
        count = as_count(n_families, "n_families", MAX_FAMILIES)
        totals, chances = totals_of(summary, self._chances, count)
        if statistic in COUNTING:
            values = COUNTING[statistic].values(totals)
        else:
            values = values_of(statistic, self._scores(totals))
        defined = ~np.isnan(values) & (chances > 0)
        self._require_defined(statistic, defined.any())
        distinct, which = np.unique(values[defined].round(12) + 0, return_inverse=True)
        merged = np.bincount(which, chances[defined])
        return Distribution(distinct, merged / merged.sum(), float(chances[~defined].sum()))

    def simulate(
        self,
        n_families: int,
        replicates: int,
        seed: int | np.random.Generator,
        statistics: Iterable[str] = tuple(COUNTING),
    ) -> Replicates:
        """Draw whole studies. The same seed gives the same studies, whichever the statistics."""
        names = [statistics] if isinstance(statistics, str) else list(statistics)
        names = list(map(require_statistic, names))
        counts = as_generator(seed).multinomial(
            as_count(n_families, "n_families", MAX_FAMILIES),
            self._chances,
            as_count(replicates, "replicates", min(MAX_FAMILIES, MAX_COUNTS // len(self._kinds))),
        )
        return Replicates(self._scores(counts), names)

    def families_for_interval(
        self,
        width: float,
        statistic: str = "unaffected",
        *,
        chance: float = 0.8,
        replicates: int = 4000,
        seed: int = 0,
    ) -> SampleSize:
        """Find by simulation how many sibships give this chance of a 95% interval this narrow."""
        width = as_plain(width, "The width", 0, 1)

        def is_narrow(n_families: int) -> Array:
            low, high = self.simulate(n_families, replicates, seed, []).interval(statistic)
            return np.asarray(high - low <= width)

        return _sample_size(is_narrow, chance, f"an interval no wider than {width}")

    def families_for_lod(
        self, lod: float = 3, *, chance: float = 0.8, replicates: int = 4000, seed: int = 0
    ) -> SampleSize:
        """Find by simulation how many sibships give this chance of an LE-LOD(max) this high."""
        lod = as_plain(lod, "The LOD", 0)

        def is_high(n_families: int) -> Array:
            return np.asarray(
                self.simulate(n_families, replicates, seed, "le_lod_max")["le_lod_max"] >= lod
            )

        return _sample_size(is_high, chance, f"a LOD of {lod:g}")

    @cached_property
    def _points(self) -> Points:
        return points_of([self.attributable, self.phenocopy, self.k, self.affected_weight])

    @cached_property
    def _kinds(self) -> Kinds:
        phenocopies = not self.cosegregation or (self._points.table[1] != 0).any()
        return kinds_of(self.size, phenocopies=bool(phenocopies))

    def _weights(self) -> Array:
        """Return numbers in proportion to each kind's chance, with a column for each point."""
        f, other, k, extra = self._points.table
        carrier = other + f - other * f
        if not self.cosegregation:
            carrier = other = (carrier + other) / 2
        a, b, c, d = np.array(self._kinds, dtype=self._points.table.dtype).T[:, :, None]
        orders = [
            math.factorial(self.size) // math.prod(map(math.factorial, x)) for x in self._kinds
        ]
        risks = carrier**a * (1 - carrier) ** b * other**c * (1 - other) ** d
        return np.asarray(np.array(orders, a.dtype)[:, None] * risks * k_weight(a, a + c, k, extra))

    @cached_property
    def _chances(self) -> Array:
        if self._points.shape or symbols_of(list(self._points.table[:, 0])):
            raise ValueError(
                "Arrays and symbols serve only for the expectation of a counting estimator. "
                "For anything else, give each parameter as one number."
            )
        weights = self._weights()[:, 0].astype(float)
        return np.asarray(weights / weights.sum())

    def _scores(self, counts: Array) -> Scores:
        f, other = float(self.attributable), float(self.phenocopy)
        return Scores(self._kinds, counts, (other, other + f - other * f))

    def _expected_ratio(self, statistic: str, n_families: int | None) -> Value:
        summary, weights = summary_of(statistic, self._kinds), self._weights()
        if self._points.is_exact:
            return self._formula(statistic, summary, weights[:, 0], n_families)
        chances = weights / weights.sum(axis=0)
        if n_families is None:
            means = COUNTING[statistic].values(chances.T @ summary)
        else:
            totals, chances = totals_of(summary, chances, n_families, term_cost=chances.shape[1])
            values = COUNTING[statistic].values(totals)
            known = ~np.isnan(values)
            with np.errstate(invalid="ignore"):
                means = values[known] @ chances[known] / chances[known].sum(axis=0)
        self._require_defined(statistic, not np.isnan(means).any())
        return means.reshape(self._points.shape) if self._points.shape else float(means[0])

    def _formula(
        self, statistic: str, summary: Array, weights: Array, n_families: int | None
    ) -> Value:
        import sympy as sp

        from ascertain._support.formulas import cancelled

        polynomials = np.empty(len(weights), dtype=object)
        polynomials[:] = sp.sring(list(weights), field=True)[1]
        if n_families is None:
            tops, bottoms = summary.T.tolist()
        else:
            totals, polynomials = totals_of(
                summary, polynomials, n_families, term_cost=_POLYNOMIAL_COST
            )
            tops = [sp.Rational(max(x, 0), y or 1) for x, y in totals.tolist()]
            bottoms = [int(bool(x or y)) for x, y in totals.tolist()]
        above, below = (
            sum(polynomial * x for polynomial, x in zip(polynomials, side, strict=True))
            for side in (tops, bottoms)
        )
        self._require_defined(statistic, below != 0)
        return cancelled(above, below)

    def _require_defined(self, statistic: str, is_defined: Value) -> None:
        if not is_defined:
            raise ValueError(f"{statistic} is never defined: these sibships have nobody to count.")


def _sample_size(succeeds: Callable[[int], Array], chance: float, goal: str) -> SampleSize:
    """Double the study until it is large enough, and then bisect."""
    if not 0 < as_plain(chance, "The chance", 0, 1) < 1:
        raise ValueError(f"The chance is {chance}, but must be between 0 and 1, such as 0.8.")
    few, enough = 0, 1
    while (found := succeeds(enough)).mean() < chance:
        few, enough = enough, 2 * enough
        if enough > MAX_PLANNED:
            raise ValueError(f"Not even {few:,} sibships give a chance of {chance} of {goal}.")
    while enough - few > 1:
        middle = (few + enough) // 2
        if (trial := succeeds(middle)).mean() >= chance:
            enough, found = middle, trial
        else:
            few = middle
    share = float(found.mean())
    return SampleSize(enough, share, math.sqrt(share * (1 - share) / len(found)))
