"""The chances of a hidden variable's values, and the part that each parameter plays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascertain._support.parameters import Array, Value, as_probability
from ascertain._support.values import ByValue
from ascertain.models.liability import MOST_CORRELATION


class Role(Enum):
    RISK = auto()
    FREQUENCY = auto()  # of an allele, or of coming to notice
    SHARE = auto()  # of the families in a mixture
    WEIGHT = auto()  # 0 or more, and perhaps above 1
    CORRELATION = auto()  # between relatives' liabilities
    CURVE = auto()  # one of an onset curve's, which may be any number
    LIMIT = auto()  # a formula that must not go below 0


class Parameter(NamedTuple):
    value: Value
    role: Role

    @property
    def range(self) -> tuple[float, float]:
        if self.role in (Role.WEIGHT, Role.LIMIT):
            return 0, np.inf
        if self.role is Role.CORRELATION:
            return 0, MOST_CORRELATION
        return (-np.inf, np.inf) if self.role is Role.CURVE else (0, 1)


@dataclass(frozen=True, init=False, eq=False)
class Table(ByValue):
    """The chance of each value of a hidden variable, given the variables that it depends on.

    Args:
        chances: Nested lists of numbers, with a level for each variable that it depends on and a
            last one for its own values. Or a function of the parameters that returns such lists,
            using only +, -, * and whole powers.
        *parameters: What to pass to that function. Each is a probability, and may be a number, an
            array or a symbol.
        copies: If the values are genotypes, how many copies of the variant each has.
        alleles: How many copies there is room for. It is 1 for a male's X.
        risk_order: For each value, which of the person's risks goes with it. By default, the
            first goes with the first, and so on.
        role: What the parameters are, which tells ``fit`` how near to 0 they may go.

    Example:
        >>> from ascertain.models import Table
        >>> Table(lambda q: [(1 - q) ** 2, 2 * q * (1 - q), q**2], 0.1, copies=[0, 1, 2]).shape
        (3,)
    """

    chances: Value
    parameters: tuple[Parameter, ...]
    shape: tuple[int, ...]
    copies: tuple[int, ...] | None
    alleles: int
    risk_order: tuple[int, ...]

    def __init__(
        self,
        chances: Sequence[Value] | Callable[..., Sequence[Value]],
        *parameters: Value,
        copies: Sequence[int] | None = None,
        alleles: int = 2,
        risk_order: Sequence[int] | None = None,
        role: Role = Role.FREQUENCY,
    ) -> None:
        values = [as_probability(each, "A table's parameter") for each in parameters]
        are_plain = all(isinstance(each, float) for each in values)
        trial = values if are_plain else [0.5] * len(values)
        try:
            numbers = np.array(chances(*trial) if callable(chances) else chances, dtype=float)
        except (TypeError, ValueError):
            raise ValueError(
                "A table's chances must be nested lists of plain numbers. For symbols or arrays, "
                "give a function and its parameters, as in Table(lambda w: [w, 1 - w], w)."
            ) from None
        are_chances = numbers.min() >= 0 and abs(numbers.sum(axis=-1) - 1).max() < 1e-6
        if are_plain and role is not Role.WEIGHT and not are_chances:
            raise ValueError(
                f"A variable's chances must be 0 or more, and must sum to 1: {numbers}."
            )
        for labels in (copies, risk_order):
            if labels is not None and np.shape(labels) != numbers.shape[-1:]:
                raise ValueError(f"{labels!r} must be a list with an entry for each of the values.")
        numbers.flags.writeable = False
        vars(self).update(
            chances=chances if callable(chances) else numbers,
            parameters=tuple(Parameter(each, role) for each in values),
            shape=numbers.shape,
            copies=None if copies is None else tuple(copies),
            alleles=alleles,
            risk_order=tuple(range(numbers.shape[-1]) if risk_order is None else risk_order),
        )

    @classmethod
    def of_shares(cls, *weights: Value) -> Table:
        """Return the table for a mixture's configurations."""
        return cls(_as_list, *weights, role=Role.SHARE)

    @property
    def holds_shares(self) -> bool:
        return self.chances is _as_list

    def entries(self, parameters: Sequence[Value] | Array) -> list[Value]:
        """Return the chances in one flat list, with these values for the parameters."""
        if not callable(self.chances):
            return list(self.chances.ravel().tolist())
        entries = list(self.chances(*parameters))
        for _ in self.shape[1:]:
            entries = [each for row in entries for each in row]
        return entries

    def numbers(self, points: Array) -> Array:
        """Return a row for each chance, given a row for each parameter."""
        if not callable(self.chances):
            return np.asarray(self.chances.reshape(-1, 1))
        # With one point, plain numbers are quicker than arrays of one.
        entries = self.entries(points[:, 0].tolist() if points.shape[1] == 1 else points)
        rows = np.empty((len(entries), points.shape[1]), points.dtype)
        for row, entry in enumerate(entries):
            rows[row] = entry
        return rows

    def require_risks(self, risks: Sequence[Value], id: str) -> None:
        if len(risks) != max(self.risk_order) + 1:
            raise ValueError(
                f"The model gives {id!r} {len(risks)} risks, and needs one for each value of "
                f"their variable, which is {max(self.risk_order) + 1}."
            )

    def allowed(self, copies: int | None) -> tuple[int, ...]:
        """Return the values that agree with a recorded genotype."""
        return _allowed(self.shape[-1], self.copies, self.alleles, copies)


@lru_cache(maxsize=256)
def _allowed(
    size: int, own: tuple[int, ...] | None, most: int, seen: int | None
) -> tuple[int, ...]:
    return tuple(x for x in range(size) if seen is None or not own or own[x] == min(seen, most))


def _as_list(*values: Value) -> list[Value]:
    return list(values)
