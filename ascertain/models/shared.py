"""Risk that relatives share: one liability for the whole family, on top of another model."""

from __future__ import annotations

from dataclasses import dataclass

from ascertain._support.parameters import Value, as_number, ranges_for
from ascertain._support.values import ByValue
from ascertain.family import Family
from ascertain.models.base import Model, Wrapper, require_model
from ascertain.models.liability import MOST_CORRELATION


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Shared(ByValue, Wrapper):
    """Relatives share one normally distributed liability, besides whatever the model has.

    One correlation for all relatives is exact for twins and sibships. In a larger pedigree it is an
    approximation, which makes cousins and even partners as alike as siblings. To keep a partner out
    of it, leave their status unrecorded.

    Results are numbers, and never formulas. They have five right digits for correlations up to 0.9,
    and risks from 0.001 to 0.999.

    Given the liability z, a risk of R in the population becomes Phi((Phi^-1(R) + sqrt(rho) z) /
    sqrt(1 - rho)), where Phi is the normal distribution function.

    Args:
        model: Its risks, or onset curves, stay those of the population.
        correlation: The correlation between any two relatives' liabilities, from 0 to 0.95.
        identical: The correlation to use in its place for a pair of identical twins.

    Example:
        >>> import ascertain as asc
        >>> model = asc.Shared(asc.Independent(0.3), 0.2)
        >>> round(asc.likelihood(model, asc.Family.from_statuses([1, 1]), asc.Affected("1")), 3)
        0.383
    """

    model: Model
    correlation: Value
    identical: Value

    def __init__(self, model: Model, correlation: Value, *, identical: Value = None) -> None:
        if isinstance(require_model(model), Shared):
            raise ValueError("That model has a shared liability already. Give the one inside it.")
        vars(self).update(
            model=model,
            correlation=_as_correlation(correlation),
            identical=None if identical is None else _as_correlation(identical),
        )

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        ends = 0, MOST_CORRELATION
        own = ranges_for(self.correlation, *ends) | ranges_for(self.identical, *ends)
        return self.model.ranges | own

    def correlation_in(self, family: Family) -> Value:
        if self.identical is None or not family.twins_by_mark:
            return self.correlation
        twins, *others = family.twins_by_mark.values()
        if others or any(x.affected is not None and x not in twins for x in family.people):
            raise ValueError(
                f"{family.label} has statuses for identical twins and for other people, and a "
                "family can have only one correlation. Keep the twins' statuses alone, or "
                "leave out identical=."
            )
        return self.identical

    def beside_a_marker(self) -> Model:
        return Shared(self.model.beside_a_marker(), self.correlation, identical=self.identical)

    def __repr__(self) -> str:
        identical = "" if self.identical is None else f", identical={self.identical}"
        return f"Shared({self.model!r}, {self.correlation}{identical})"


def _as_correlation(value: Value) -> Value:
    correlation = as_number(value, "The correlation", 0, MOST_CORRELATION)
    return float(correlation) if getattr(correlation, "is_number", False) else correlation
