"""One risk or curve, read as numbers for everyone who has it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ascertain._engine.arithmetic import LOG_ZERO, LOGARITHMS, is_log_zero
from ascertain._support.parameters import Array, Value
from ascertain.models import liability
from ascertain.onset import YOUNGEST, OnsetCurve, Outcome


class Reading:
    """Everything that is asked of one risk or curve, for one sex.

    ``parameters`` and ``correlation`` are rows of the points. ``ages`` has, for each outcome, the
    rows of the inputs that ask for it, and the age at which each does.
    """

    def __init__(
        self,
        risk: Value,
        parameters: slice,
        sex: str | None,
        correlation: int | None,
        ages: Mapping[Outcome, Mapping[int, float]],
    ) -> None:
        self._curve = risk if isinstance(risk, OnsetCurve) else None
        self._parameters, self._sex, self._correlation = parameters, sex, correlation
        self._outcomes, start = [], 0
        for outcome, rows in ages.items():
            self._outcomes.append((outcome, np.array([*rows]), slice(start, start + len(rows))))
            start += len(rows)
        self._ages = np.array([x for rows in ages.values() for x in rows.values()]).clip(YOUNGEST)

    def fill(self, logs: Array, points: Array, grid: liability.Grid | None) -> None:
        """Write the logarithm of each chance in its row."""
        values = points[self._parameters]
        if self._curve:
            total, rate = self._curve.numeric_hazards([*values[:, :, None]], self._ages, self._sex)
            by_age, rates = np.zeros((2, points.shape[1], len(self._ages)), points.dtype)
            by_age[:], rates[:] = np.maximum(-total, LOG_ZERO), rate
        for outcome, rows, own in self._outcomes:
            if not self._curve:
                well, ill = LOGARITHMS.complement(values), LOGARITHMS.probability(values)
            else:
                well = ill = by_age[:, own].T
                if grid or outcome == "ill":
                    ill = LOGARITHMS.probability(-np.expm1(well))
            if self._curve and outcome == "onset":
                chance = LOGARITHMS.probability(rates[:, own]).T + well
            else:
                chance = well if outcome == "well" else ill
            if grid:
                rho = 0.0 if self._correlation is None else points[self._correlation, grid.point]
                given = liability.log_chance(outcome, well, ill, chance, rho, grid)
                # What is impossible in the population stays so.
                chance = np.where(is_log_zero(chance)[:, grid.point], LOG_ZERO, given)
            logs[rows] = chance
