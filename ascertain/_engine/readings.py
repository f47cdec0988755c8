"""Risks and curves, read as numbers for everyone who has them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ascertain._engine.arithmetic import LOG_ZERO, LOGARITHMS, is_log_zero
from ascertain._support.parameters import Array
from ascertain.models import liability
from ascertain.onset import YOUNGEST, OnsetCurve, Outcome


class Source(NamedTuple):
    """One curve for one sex, or else all the plain risks. The numbers are rows of the points."""

    correlation: int | None
    curve: OnsetCurve | None = None
    first_parameter: int = 0
    sex: str | None = None


class Reading:
    """Everything that is asked of one source.

    For each outcome, ``asked`` has the rows of the inputs that want it. With each is the age at
    which to read the curve, or the row of the points that has the plain risk.
    """

    def __init__(self, source: Source, asked: Mapping[Outcome, Mapping[int, float]]) -> None:
        self._source, self._outcomes, start = source, [], 0
        for outcome, rows in asked.items():
            self._outcomes.append((outcome, np.array([*rows]), slice(start, start + len(rows))))
            start += len(rows)
        self._at = np.array([x for rows in asked.values() for x in rows.values()])

    def fill(self, logs: Array, points: Array, grid: liability.Grid | None) -> None:
        """Write the logarithm of each chance in its row."""
        correlation = self._source.correlation
        chances = self._chances(points, wants_both=grid is not None)
        for (outcome, rows, _), (well, ill, chance) in zip(self._outcomes, chances, strict=True):
            if grid:
                rho = 0.0 if correlation is None else points[correlation, grid.point]
                given = liability.log_chance(outcome, well, ill, chance, rho, grid)
                # What is impossible in the population stays so.
                chance = np.where(is_log_zero(chance)[:, grid.point], LOG_ZERO, given)
            logs[rows] = chance

    def _chances(self, points: Array, wants_both: bool) -> Iterator[tuple[Array, Array, Array]]:
        """Yield, for each outcome, the logarithms of being well, of being ill, and of itself."""
        _, curve, first, sex = self._source
        if curve is None:
            risks = points[self._at]
            well, ill = LOGARITHMS.complement(risks), LOGARITHMS.probability(risks)
            for outcome, _, own in self._outcomes:
                yield well[own], ill[own], (well if outcome == "well" else ill)[own]
            return
        values = points[first : first + len(curve.parameters), :, None]
        total, rate = curve.numeric_hazards([*values], self._at.clip(YOUNGEST), sex)
        by_age, rates = np.zeros((2, points.shape[1], len(self._at)), points.dtype)
        by_age[:], rates[:] = np.maximum(-total, LOG_ZERO), rate
        for outcome, _, own in self._outcomes:
            well = ill = by_age[:, own].T
            if wants_both or outcome == "ill":
                ill = LOGARITHMS.probability(-np.expm1(well))
            if outcome == "onset":
                yield well, ill, LOGARITHMS.probability(rates[:, own]).T + well
            else:
                yield well, ill, well if outcome == "well" else ill
