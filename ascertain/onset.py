"""Risk as a curve of age. A curve can stand wherever ``Mendelian`` takes a risk."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from ascertain._support.parameters import (
    Value,
    as_exact,
    as_number,
    as_plain,
    as_probability,
    common_shape,
    is_exact,
    ranges_for,
)
from ascertain._support.values import ByValue

# An age of 0 is a moment in the first year. At 0 itself, a hazard may be nothing or infinite.
YOUNGEST = 0.5
_ALMOST_ONE = 1 - 1e-15

# Being well is read for itself, since 1 less the risk loses every digit when the risk is near 1.
Outcome = Literal["well", "ill", "onset"]
Hazards = tuple[Value, Value]
Log1p = Callable[[Value], Value]


class OnsetCurve(ABC):
    """The chance of falling ill by each age. Add two curves for a person who is exposed to both."""

    parameters: tuple[Value, ...]
    # Formulas in the curve's symbols that must not go below 0.
    limits: tuple[Value, ...]

    def risk(self, age: Value, sex: str | None = None) -> Value:
        """Return the chance of being affected by an age, or by each of an array of ages."""
        return self.read(as_number(age, "The age", least=0), sex, "ill")

    def density(self, age: Value, sex: str | None = None) -> Value:
        """Return the slope of ``risk``: the chance of onset at that age, for each year."""
        return self.read(as_number(age, "The age", least=0), sex, "onset")

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {}

    @abstractmethod
    def hazards(
        self, values: Sequence[Value], age: Value, sex: str | None, log1p: Log1p
    ) -> Hazards:
        """Return the cumulative hazard and the hazard, with ``values`` for the parameters."""

    def numeric_hazards(self, values: Sequence[Value], age: Value, sex: str | None) -> Hazards:
        def log1p(x: Value) -> Value:
            return np.log1p(np.maximum(x, -_ALMOST_ONE))

        with np.errstate(divide="ignore", over="ignore", under="ignore"):
            return self.hazards(values, np.asarray(age, dtype=float), sex, log1p)

    def numbers(
        self, values: Sequence[Value], age: Value, sex: str | None, outcome: Outcome
    ) -> Value:
        """Return an outcome's chance or density, with these numbers for the parameters."""
        total, rate = self.numeric_hazards(values, age, sex)
        if outcome == "ill":
            return -np.expm1(-total)
        return np.exp(-total) * (rate if outcome == "onset" else 1)

    def read(self, age: Value, sex: str | None, outcome: Outcome) -> Value:
        """Return an outcome's chance or density, as a number or as a formula."""
        common_shape([*self.parameters, age])
        if not any(map(is_exact, [*self.parameters, age])):
            value = self.numbers(self.parameters, age, sex, outcome)
            return value if np.ndim(value) else float(value)
        import sympy as sp

        values = list(map(as_exact, self.parameters))
        total, rate = self.hazards(values, as_exact(age), sex, lambda x: sp.log(1 + x))
        well = sp.exp(-total)
        return as_exact({"well": well, "ill": 1 - well, "onset": rate * well}[outcome])

    def __add__(self, other: OnsetCurve) -> OnsetCurve:
        if not isinstance(other, OnsetCurve):
            raise ValueError(f"Only another curve can be added to a curve, and not {other!r}.")
        return _Either(self, other)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Weibull(ByValue, OnsetCurve):
    """A smooth curve: the chance of being well at age t is (1 - risk) to the power (t/by)^shape.

    Args:
        risk: The chance of being affected by the age ``by``.
        shape: 1 is a constant hazard. The larger it is, the more the risk is put off to old age.
        by: The age at which the curve passes through ``risk``.

    Example:
        >>> import ascertain as asc
        >>> curve = asc.Weibull(0.6, shape=4)
        >>> round(curve.risk(50), 3), round(curve.risk(70), 3)
        (0.212, 0.6)
    """

    _by: float

    def __init__(self, risk: Value, shape: Value, by: float = 70) -> None:
        risk, shape = _as_risk(risk), as_number(shape, "The shape", 0.01, 100)
        vars(self).update(
            parameters=(risk, shape),
            limits=(*_limits([risk]), *filter(is_exact, [shape])),
            _by=as_plain(by, "The age 'by'", YOUNGEST),
        )

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return ranges_for(self.parameters[1], 0.2, 20)

    def hazards(
        self, values: Sequence[Value], age: Value, sex: str | None, log1p: Log1p
    ) -> Hazards:
        risk, shape = values
        by = as_exact(self._by) if is_exact(age) else self._by
        total = -log1p(-risk)
        return total * (age / by) ** shape, total * shape / by * (age / by) ** (shape - 1)

    def __repr__(self) -> str:
        return f"Weibull({self.parameters[0]}, {self.parameters[1]}, by={self._by:g})"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class RiskTable(ByValue, OnsetCurve):
    """A curve through given risks, with a constant hazard between one age and the next.

    It starts from 0 at birth. Past the last age, the last hazard goes on.

    In a band from age a to age b, the hazard is log((1 - R(a)) / (1 - R(b))) / (b - a), where R is
    the risk so far. To estimate the risks, see ``free``.

    Args:
        ages: In rising order, above 0.
        risks: The chance of being affected by each age. For the sexes to differ, give
            ``{"female": [...], "male": [...]}``.

    Example:
        >>> import ascertain as asc
        >>> round(asc.RiskTable([40, 60], [0.1, 0.6]).risk(50), 3)
        0.4
    """

    _ages: tuple[float, ...]
    _by_sex: bool

    def __init__(
        self, ages: Iterable[float], risks: Iterable[Value] | Mapping[str, Iterable[Value]]
    ) -> None:
        from_birth = (0, *(as_plain(age, "An age", 0) for age in ages))
        vars(self).update(_ages=from_birth, _by_sex=isinstance(risks, Mapping))
        if len(self._ages) < 2 or any(a >= b for a, b in pairwise(self._ages)):
            raise ValueError(f"The ages are {list(self._ages[1:])}, but must rise from above 0.")
        if isinstance(risks, Mapping) and set(risks) != {"female", "male"}:
            raise ValueError(
                f'The table is for {list(risks)}, but must be for "female" and "male".'
            )
        rows = [risks["female"], risks["male"]] if isinstance(risks, Mapping) else [risks]
        checked = list(map(self._checked, rows))
        vars(self).update(
            parameters=tuple(value for row in checked for value in row),
            limits=tuple(value for row in checked for value in _limits(row)),
        )

    @classmethod
    def free(cls, ages: Iterable[float], *, by_sex: bool = False, name: str = "risk") -> RiskTable:
        """Return a table for ``fit``, whose hazard is free in each band of age.

        Its symbols are the risks by each age, with names such as ``risk_70``, or by sex
        ``risk_female_70``. Give another ``name`` to a second table in the same model.

        Example:
            >>> import ascertain as asc
            >>> asc.RiskTable.free([40, 70])
            RiskTable([40.0, 70.0], [risk_40, risk_70])
        """
        import sympy as sp

        listed = [as_plain(age, "An age", 0) for age in ages]

        def symbols(prefix: str) -> list[Value]:
            return [sp.Symbol(f"{prefix}_{age:g}") for age in listed]

        each_sex = {sex: symbols(f"{name}_{sex}") for sex in ("female", "male")}
        return cls(listed, each_sex if by_sex else symbols(name))

    def _checked(self, risks: Iterable[Value]) -> list[Value]:
        row = [_as_risk(risk) for risk in risks]
        if len(row) != len(self._ages) - 1:
            raise ValueError(f"The table has {len(self._ages) - 1} ages, but {len(row)} risks.")
        if any(np.any(a > b) for a, b in pairwise(x for x in row if not is_exact(x))):
            raise ValueError(f"The risks {row} fall. Each is the whole risk so far, so cannot.")
        return row

    def hazards(
        self, values: Sequence[Value], age: Value, sex: str | None, log1p: Log1p
    ) -> Hazards:
        if self._by_sex and sex not in ("female", "male"):
            raise ValueError("the table of risks is by sex, so a sex is needed")
        if is_exact(age) and not age.is_number:
            raise ValueError("A table is read at a number, and has no formula in the age.")
        age, count = float(age) if is_exact(age) else age, len(self._ages) - 1
        row = values[count:] if self._by_sex and sex == "male" else values[:count]
        # The stretch of the table that each age is in.
        index = (np.searchsorted(self._ages, age) - 1).clip(0, count - 1)
        totals = [0, *(-log1p(-risk) for risk in row)]
        widths = np.diff(self._ages)
        rates = [(b - a) / width for (a, b), width in zip(pairwise(totals), widths, strict=True)]
        rate = _picked(rates, index)
        return _picked(totals, index) + rate * (age - np.take(self._ages, index)), rate

    def __repr__(self) -> str:
        return f"RiskTable({list(self._ages[1:])}, {list(self.parameters)})"


@dataclass(frozen=True, eq=False, repr=False)
class _Either(ByValue, OnsetCurve):
    _first: OnsetCurve
    _second: OnsetCurve

    def __post_init__(self) -> None:
        vars(self).update(
            parameters=self._first.parameters + self._second.parameters,
            limits=self._first.limits + self._second.limits,
        )

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return self._first.ranges | self._second.ranges

    def hazards(
        self, values: Sequence[Value], age: Value, sex: str | None, log1p: Log1p
    ) -> Hazards:
        split = len(self._first.parameters)
        one = self._first.hazards(values[:split], age, sex, log1p)
        other = self._second.hazards(values[split:], age, sex, log1p)
        return one[0] + other[0], one[1] + other[1]

    def __repr__(self) -> str:
        return f"{self._first} + {self._second}"


def _picked(values: Sequence[Value], index: Value) -> Value:
    """Return ``values[index]``, where the values and the index may all be arrays."""
    if not np.ndim(index):
        return values[index]
    stacked = np.stack(np.broadcast_arrays(*values), axis=-1)
    firsts = np.arange(0, stacked.size, len(values)).reshape(stacked.shape[:-1])
    return stacked.take(firsts + index)


def _as_risk(value: Value) -> Value:
    risk = as_probability(value, "The risk")
    if np.any(risk == 1):
        raise ValueError(
            "A curve's risk must be below 1, since reaching it takes an infinite hazard. "
            "Use the highest risk that you believe, such as 0.99."
        )
    return risk


def _limits(risks: Sequence[Value]) -> tuple[Value, ...]:
    """Risks must rise from 0 towards 1."""
    return tuple(b - a for a, b in pairwise([0, *risks, 1]) if is_exact(a) or is_exact(b))
