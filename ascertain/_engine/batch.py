"""What the three ways of running a sum have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ascertain._engine.arithmetic import LOGARITHMS, Arithmetic, as_logarithms, is_log_zero
from ascertain._engine.inputs import Inputs
from ascertain._support.parameters import Array, Value
from ascertain.models.liability import Grid
from ascertain.models.table import Parameter, Role

# Few enough for the processor's cache.
NUMBERS_AT_ONCE = 500_000


class Batch(ABC):
    """Some sums that share their inputs and their work, and are few enough to run at once."""

    def __init__(self) -> None:
        self.inputs = Inputs()
        # Whatever a batch knows each of its sums by, and the number that its caller does.
        self.numbers: dict[Hashable, int] = {}
        self.largest = (0, 0)  # The most people in a sum, and the founders with them.

    @property
    def is_full(self) -> bool:
        return False

    @property
    @abstractmethod
    def width(self) -> int:
        """How many numbers one column of inputs gives rise to at a time."""

    @property
    def work(self) -> int:
        grid = self.inputs.grid(np.full((len(self.inputs.parameters), 1), 0.5))
        return (8 * self.width + 10 * self.inputs.size) * (len(grid.z) if grid else 1)

    @abstractmethod
    def run(self, logs: Array, arithmetic: Arithmetic) -> Array:
        """Return the logarithm of each sum, for each column of the inputs' logarithms."""

    @abstractmethod
    def formulas(self, values: Sequence[Value]) -> list[Value]:
        """Return each sum exactly, with these values for the parameters."""

    def close(self) -> None:
        """Forget what only the planning needed."""
        self.inputs.close()

    def logarithms(self, points: Array) -> Array:
        """Return a row for each sum and a column for each point."""

        def run(arithmetic: Arithmetic, some: Array) -> Array:
            grid = self.inputs.grid(some)
            return averaged(self.in_pieces(self.inputs.logarithms(some, grid), arithmetic), grid)

        if points.shape[1] == 1:
            return as_logarithms(run, points, batch=1)
        grid = self.inputs.grid(points[:, :1])
        size = (self.inputs.size + len(self.numbers)) * (len(grid.z) if grid else 1)
        return as_logarithms(run, points, batch=max(1, NUMBERS_AT_ONCE // size))

    def in_pieces(self, logs: Array, arithmetic: Arithmetic) -> Array:
        parts = [self.run(logs[:, each], arithmetic) for each in self.pieces(logs.shape[1])]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def pieces(self, n_columns: int) -> list[slice]:
        size = max(1, NUMBERS_AT_ONCE // self.width)
        return [slice(start, start + size) for start in range(0, max(1, n_columns), size)]

    def total_near(self, weights: Array, points: Array) -> Array:
        """Return the weighted total of the logarithms, at points very near to the first."""
        return np.asarray(weights @ self.logarithms(points))

    def impossible(self) -> Array:
        """Say which sums are 0 whatever the parameters are."""
        return is_log_zero(self.run(self.inputs.at_halves(), LOGARITHMS))[:, 0]

    def polynomials(self, values: Sequence[Value]) -> Array:
        from ascertain._support.formulas import as_polynomials

        def recast(parameters: list[Parameter]) -> list[Any]:
            of_founders = [each.role is Role.FREQUENCY for each in parameters]
            return as_polynomials([each.value for each in parameters], of_founders, *self.largest)

        return self.inputs.formulas(values, recast)


def averaged(logs: Array, grid: Grid | None) -> Array:
    """Sum over the liability, if there is one."""
    if grid is None:
        return logs
    return LOGARITHMS.add_runs((logs + grid.log_weights).T, grid.starts).T
