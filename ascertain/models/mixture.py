"""Models in which a whole family shares one hidden configuration."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ascertain._support.parameters import Value, as_exact, as_probability, common_shape, is_exact
from ascertain._support.values import ByValue, is_hashable
from ascertain.family import Family, Person
from ascertain.models.base import Model, Variable
from ascertain.models.kinship import has_statuses_in_two_generations, require_linked
from ascertain.models.table import Table

_WEIGHT_TOLERANCE = 1e-9


class _OneConfiguration(ByValue, Model):
    weights: tuple[Value, ...]
    risks: tuple[Value, ...]
    everyone: bool

    def variables(self, family: Family) -> dict[str, Variable]:
        make = _configuration if is_hashable(self.weights) else _configuration.__wrapped__
        return {"configuration": make(*self.weights)}

    def variable_of(self, person: Person, family: Family) -> str:
        return "configuration"

    def risks_of(self, person: Person, family: Family) -> tuple[Value, ...]:
        return self.risks

    def require_fit(self, family: Family) -> None:
        """Refuse to pool parents with their children, unless that was asked for."""
        if self.everyone:
            return
        if family.source:
            require_linked(family)
        if has_statuses_in_two_generations(family):
            raise ValueError(
                f"{family.label} has statuses in more than one generation, and "
                f"{type(self).__name__} would give them all the same risk. For the children's "
                "risk, use [family.children() for family in families]. If you do mean everyone, "
                "give the model everyone=True."
            )

    def _flag(self) -> str:
        return ", everyone=True" if self.everyone else ""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Independent(_OneConfiguration):
    """Everyone has the same risk, and one person's status says nothing about another's.

    With a risk of p, a pattern with t affected among n has the chance p^t (1 - p)^(n - t).

    Args:
        risk: The probability of being affected.
        everyone: Accept statuses from several generations, and give them all this risk.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 1, 0])
        >>> asc.likelihood(asc.Independent(0.1), family, asc.RandomSample())
        0.009
    """

    risk: Value

    def __init__(self, risk: Value, *, everyone: bool = False) -> None:
        risk = as_probability(risk, "The risk")
        vars(self).update(risk=risk, risks=(risk,), weights=(1.0,), everyone=everyone)

    def __repr__(self) -> str:
        return f"Independent({self.risk}{self._flag()})"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Mixture(_OneConfiguration):
    """The whole family shares one hidden configuration; given it, people are independent.

    A pattern with t affected among n has the chance w p^t (1 - p)^(n - t), added up over each
    configuration's weight w and risk p.

    Args:
        weights: The share of families in each configuration, before any recruitment.
        risks: Each person's risk in each configuration.
        everyone: Accept statuses from several generations, and give them all these risks.

    Example:
        >>> import ascertain as asc
        >>> model = asc.Mixture([0.5, 0.5], [0.1, 0.3])
        >>> asc.likelihood(model, asc.Family.from_statuses([1, 1]), asc.RandomSample())
        0.05
    """

    weights: tuple[Value, ...]
    risks: tuple[Value, ...]

    def __init__(
        self, weights: Iterable[Value], risks: Iterable[Value], *, everyone: bool = False
    ) -> None:
        vars(self).update(
            weights=_listed(weights, "Weight"), risks=_listed(risks, "Risk"), everyone=everyone
        )
        if len(self.weights) != len(self.risks):
            raise ValueError(
                f"The mixture has {len(self.weights)} weights and {len(self.risks)} risks, "
                "but needs one of each for every configuration."
            )
        common_shape(self.weights + self.risks)
        _check_total(self.weights)

    def __repr__(self) -> str:
        weights, risks = (", ".join(map(str, values)) for values in (self.weights, self.risks))
        return f"Mixture(weights=[{weights}], risks=[{risks}]{self._flag()})"


@lru_cache(maxsize=64, typed=True)
def _configuration(*weights: Value) -> Variable:
    return Variable(Table.of_shares(*weights))


def _listed(values: Iterable[Value], name: str) -> tuple[Value, ...]:
    if not isinstance(values, Iterable):
        raise ValueError(f"{name}s must be a list with one entry a configuration, not {values!r}.")
    return tuple(as_probability(each, f"{name} {n}") for n, each in enumerate(values, start=1))


def _check_total(weights: tuple[Value, ...]) -> None:
    total = sum(weights)
    if is_exact(total):
        total = as_exact(total).simplify()
        wrong = [] if total.is_number and abs(total - 1) <= _WEIGHT_TOLERANCE else [total]
    else:
        totals = np.ravel(total)
        wrong = [f"{each:.10g}" for each in totals[abs(totals - 1) > _WEIGHT_TOLERANCE][:1]]
    if wrong:
        raise ValueError(
            f"The weights sum to {wrong[0]}, but must sum to 1, as [0.6, 0.4] and [w, 1 - w] do."
        )
