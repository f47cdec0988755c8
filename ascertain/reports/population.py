"""The risk to carriers in general, if relatives share more than the variant.

The log-likelihood is worked out on a coarse grid of correlations and penetrances, and splines
fill in the rest. That costs one sum for each correlation, where a search would cost hundreds.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascertain._support.errors import TooHard
from ascertain._support.parameters import Array
from ascertain.estimate import Estimate, critical_value
from ascertain.family import Family, Person
from ascertain.methods.likelihoods import log_likelihood
from ascertain.reports.analysis import Analysis, paired
from ascertain.reports.document import Block, Heading, Tabulation
from ascertain.reports.exhibits import PEOPLE_OF, as_percentages

CORRELATIONS = (0.0, 0.1, 0.2, 0.4, 0.6)
_FINE = np.linspace(0, CORRELATIONS[-1], 601)
# Penetrances are spaced evenly in their log odds, which go no further from 0 than this.
_FURTHEST = 7.0
_USUAL_SHAPE = 4  # For data that say nothing of the shape.
_DROP = critical_value() ** 2 / 2
MAY_BE_LOWER = "A carrier who was found in another way may have another risk, usually a lower one."


@dataclass
class Population:
    """The risk to carriers in general, at several correlations between relatives.

    Each list of total risks has one for each of the ``main`` analyses.

    ``stated`` has a list for each of CORRELATIONS, or is empty if the families are too complex.
    ``supported`` has the correlations that the data allow, as far as the last of those. Only if
    they rule that one out is there an estimate.
    """

    main: list[Analysis]
    stated: list[list[Estimate]]
    supported: Estimate | None = None
    estimated: list[Estimate] | None = None

    @property
    def correlation(self) -> Estimate | None:
        return self.supported if self.estimated else None

    def data(self) -> dict[str, Any]:
        def rows(totals: list[Estimate], **more: float) -> list[dict[str, Any]]:
            pairs = zip(self.main, totals, strict=False)
            return [{**more, "sex": x.sex, "total": total._asdict()} for x, total in pairs]

        stated = zip(CORRELATIONS, self.stated, strict=False)
        return {
            "correlation": self.correlation and self.correlation._asdict(),
            "estimated": rows(self.estimated or []),
            "stated": [row for rho, totals in stated for row in rows(totals, correlation=rho)],
        }

    def sentence(self) -> str:
        def risk(totals: list[Estimate]) -> str:
            whose = (f" in {PEOPLE_OF[x.sex].lower()}" if x.sex else "" for x in self.main)
            risks = " and ".join(as_percentages(x) + y for x, y in zip(totals, whose, strict=True))
            return f"the total risk to carriers in general is {risks}."

        if not self.supported:
            return f"{MAY_BE_LOWER} These families are too complex to work it out."
        if self.correlation and self.estimated:
            value = "{:.2f} ({:.2f} to {:.2f})".format(*self.correlation)
            return (
                f"{MAY_BE_LOWER} These data put the correlation between relatives' other risks at "
                f"{value}. Allowing for it, {risk(self.estimated)}"
            )
        least = self.supported.low
        row = (
            2 if least == 0 else int(np.abs(np.subtract(CORRELATIONS, self.supported[0])).argmin())
        )
        verdict = f"put at {least:.2f} or more" if least else "do not settle"
        return (
            f"{MAY_BE_LOWER} That depends on the correlation between relatives' other risks, which "
            f"these data {verdict}. If it is {CORRELATIONS[row]}, {risk(self.stated[row])}"
        )

    def blocks(self) -> list[Block]:
        if not self.stated:
            return []
        by = self.main[0].unknowns.setting.by
        ages = "" if by is None else f" by the age of {by:g}"
        rows = [
            [f"{x:g}", *map(as_percentages, y)]
            for x, y in zip(CORRELATIONS, self.stated, strict=True)
        ]
        return [
            Heading("If relatives share more than the variant"),
            "Recruiting through illness favours families whose other genes and habits raise their "
            f"risk. Each entry is the total risk to carriers in general{ages}. It takes any two "
            "members' liabilities to have the correlation beside it, and the recruitment to be as "
            "stated. A correlation near 0 does not show that the recruitment was stated rightly.",
            Tabulation([["Correlation", *(PEOPLE_OF[x.sex] for x in self.main)], *rows]),
        ]


def population(families: list[Family], analyses: list[Analysis]) -> Population:
    """Work out the risk to carriers in general.

    ``analyses`` has one for everyone or one for each sex, and at least one has an estimate.
    """
    from scipy.interpolate import CubicSpline

    main = [each for each in analyses if each.attributable]
    axes = [_log_odds(each, 11 if len(analyses) == 1 else 9) for each in analyses]
    try:
        log_likelihoods = _log_likelihoods(families, main[0], axes)
    except TooHard:
        return Population(main, [])
    fine = [np.linspace(x[0], x[-1], 2001 if len(axes) == 1 else 201) for x in axes]
    for axis, (coarse, points) in enumerate(zip(axes, fine, strict=True), start=1):
        log_likelihoods = CubicSpline(coarse, log_likelihoods, axis=axis)(points)

    fitted = [
        [
            _hazards(each, points, np.moveaxis(logs, axis, 0).reshape(len(points), -1).max(axis=1))
            for axis, (each, points) in enumerate(zip(analyses, fine, strict=True))
            if each.attributable
        ]
        for logs in log_likelihoods
    ]
    stated = [list(map(_anchored, main, row, fitted[0])) for row in fitted]
    profile = CubicSpline(CORRELATIONS, [logs.max() for logs in log_likelihoods])(_FINE)
    correlation = _supported(_FINE, profile)
    if correlation.high == _FINE[-1]:
        return Population(main, stated, correlation)
    # A correlation that uses up part of the allowed drop leaves a narrower interval for the risk.
    left = 1 - (profile.max() - profile) / _DROP
    room = np.sqrt(left[left > 0])
    estimated = []
    for best, low, high in CubicSpline(CORRELATIONS, stated)(_FINE[left > 0]).transpose(1, 2, 0):
        ends = (best + room * (low - best)).min(), (best + room * (high - best)).max()
        estimated.append(Estimate(*np.clip([best[room.argmax()], *ends], 0, 1).tolist()))
    return Population(main, stated, correlation, estimated)


def _log_odds(analysis: Analysis, count: int) -> Array:
    """Reach well below the main estimate, since a correlation lowers it, and a little above."""
    name = analysis.unknowns.name(analysis.sex)
    ends = np.clip(analysis.fitted.interval(name) if analysis.fitted else (0, 1), 1e-9, 1 - 1e-9)
    low, high = np.log(ends / (1 - ends)) + np.array([-3.5, 1.5])
    return np.linspace(np.clip(low, -_FURTHEST, 0), np.clip(high, -3, _FURTHEST), count)


def _log_likelihoods(families: list[Family], like: Analysis, axes: list[Array]) -> Array:
    assert like.fitted
    unknowns, grids = like.unknowns, np.meshgrid(*axes, indexing="ij")
    values: dict[str, Any] = {"shape": like.fitted.estimates.get("shape") or _USUAL_SHAPE}
    for sex, grid in zip(unknowns.sexes, grids, strict=True):
        values[unknowns.name(sex)] = 1 / (1 + np.exp(-grid))
    models = [replace(unknowns, values=values, correlation=x).model() for x in CORRELATIONS]
    study = paired(families, like.recruitment, unknowns.setting)
    if unknowns.setting.by is not None:
        sees_onsets = like.recruitment.name == "affected-only"
        coarse = [x._with(_coarsened(p, sees_onsets) for p in x.people) for x in study[0]]
        # Rounding can move a patient to an age at which a table gives no risk.
        with suppress(ValueError):
            if np.isfinite(log_likelihood(models[0], coarse, study[1])).any():
                study = coarse, study[1]
    log_likelihoods = np.array([log_likelihood(model, *study) for model in models])
    return np.asarray(log_likelihoods.clip(log_likelihoods.max() - 1e4))


def _supported(values: Array, log_likelihoods: Array) -> Estimate:
    kept = values[log_likelihoods > log_likelihoods.max() - _DROP]
    return Estimate(float(values[log_likelihoods.argmax()]), float(kept[0]), float(kept[-1]))


def _hazards(analysis: Analysis, log_odds: Array, log_likelihoods: Array) -> Array:
    """Return the variant's cumulative hazard, and its interval, which is open past the grid."""
    fitted = np.r_[0, 1 / (1 + np.exp(-log_odds[1:-1])), 1]
    return _as_hazards(
        list(map(analysis.unknowns.attributable, _supported(fitted, log_likelihoods)))
    )


def _as_hazards(risks: Sequence[float]) -> Array:
    return np.asarray(-np.log1p(-np.clip(risks, 0, 1 - 1e-12)))


def _anchored(main: Analysis, found: Array, with_none: Array) -> Estimate:
    """The grid has less detail than the headline, so take from it only what a correlation changes.

    The interval is at least as wide, in proportion, as the headline's.
    """
    assert main.attributable
    headline = _as_hazards(main.attributable)
    if all(1e-3 < x[0] < 7 for x in (headline, with_none)):
        found = found * headline[0] / with_none[0]
        ends = np.array([found, headline * found[0] / headline[0]])
        found = np.array([found[0], ends[:, 1].min(), ends[:, 2].max()])
    total = replace(main, attributable=Estimate(*(-np.expm1(-found)).tolist())).total
    assert total
    return total


def _coarsened(person: Person, sees_onsets: bool) -> Person:
    """Each different pair of ages costs time, so give everyone one age, and round it.

    Recruitment may have looked at onsets under affected-only, and at ages under a stated rule.
    """
    keeps_onset = sees_onsets and person.onset is not None
    age = person.onset if keeps_onset else person.age
    if age:
        step = 5 if age > 30 else 1 if age > 5 else 0.25
        age = step * round(age / step)
    return person._with(age=age, onset=age if keeps_onset else None)
