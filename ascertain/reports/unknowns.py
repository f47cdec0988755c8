"""The model that the penetrance report fits: what is given, and what is to be estimated."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from ascertain._support.parameters import Value
from ascertain.files.risks import Group
from ascertain.models import Model, Shared
from ascertain.onset import Hazards, Log1p, OnsetCurve, Weibull
from ascertain.reports.setting import Pair, Setting

SEXES = ("female", "male")


class _Steep(Weibull):
    """A Weibull curve given by H / (1 + H), where H is the cumulative hazard by the age ``by``.

    If nearly every carrier is ill long before that age, their risk by then rounds to 1 and says
    nothing of the curve. This number still does.
    """

    def hazards(
        self, values: Sequence[Value], age: Value, sex: str | None, log1p: Log1p
    ) -> Hazards:
        share, shape = values
        total = _hazard(share) * (age / self._by) ** shape
        return total, total * shape / age


def _symbol(name: str) -> Value:
    import sympy as sp

    return sp.Symbol(name)


def _hazard(share: Value) -> Value:
    return share / np.maximum(1 - share, 1e-16)


@dataclass(frozen=True)
class Unknowns:
    """The penetrance report's model.

    ``prevalence`` is a non-carrier's risk, averaged over the sexes. A table is scaled to it.
    """

    setting: Setting
    prevalence: float
    by_sex: bool = False
    correlation: float = 0

    @property
    def sexes(self) -> tuple[str | None, ...]:
        """Whose penetrances are estimated. None is everyone."""
        return SEXES if self.by_sex else (None,)

    def name(self, sex: str | None) -> str:
        return f"f_{sex}" if self.by_sex and sex else "f"

    def attributable(self, value: float) -> float:
        """Turn a fitted parameter into the attributable penetrance."""
        return value if self.setting.by is None else -math.expm1(-_hazard(value))

    def prevalence_in(self, sex: str | None) -> float:
        if sex is None or not self.setting.table_has("sex"):
            return self.prevalence
        return _by_then(self._others(sex), self.setting)

    def risks(self, sex: str | None) -> Pair:
        # Someone of unknown sex is given the average.
        names = [self.name(sex)] if sex else list(map(self.name, self.sexes))
        f, other = sum(map(_symbol, names)) / len(names), self._others(sex)
        if self.setting.by is None:
            return other, 1 - (1 - other) * (1 - f)
        return other, other + _Steep(f, _symbol("shape"), self.setting.by)

    def model(self) -> Model:
        sexes: tuple[str | None, ...] = (*SEXES, None) if self.by_sex else (None,)
        if self.setting.table_has("sex"):
            sexes = SEXES
        model = self.setting.model({x: self.risks(x) for x in sexes}, lambda person: person.sex)
        return Shared(model, self.correlation) if self.correlation else model

    def _others(self, sex: str | None) -> Value:
        table, by = self.setting.table, self.setting.by
        if table and table.names & {"age", "sex"}:
            given = table_prevalence(self.setting)
            factor = math.log1p(-self.prevalence) / math.log1p(-given) if given else 1
            group = Group(sex if "sex" in table.names else None, None)
            risk = table.risk(group, "noncarrier", factor)
        else:
            risk = self.prevalence
        if by is None or isinstance(risk, OnsetCurve):
            return risk
        return Weibull(risk, _symbol("shape"), by)


def table_prevalence(setting: Setting) -> float:
    """Return the non-carriers' risk in the user's table, averaged over the sexes."""
    table = setting.table
    assert table
    if "liability" in table.names:
        raise ValueError(
            f"{table.file} gives risks by liability class. To estimate a penetrance, give the "
            "non-carriers' risks by age or by sex."
        )
    if "sex" in table.names and len(table.rows) < len(SEXES):
        raise ValueError(f"{table.file} needs rows for both sexes. A risk may be 0.")
    return mean(_by_then(table.risk(group, "noncarrier"), setting) for group in table.rows)


def _by_then(risk: Value, setting: Setting) -> float:
    if isinstance(risk, Weibull):
        return float(risk.parameters[0])
    return float(risk.risk(setting.by) if isinstance(risk, OnsetCurve) else risk)
