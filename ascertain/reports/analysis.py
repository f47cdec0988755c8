"""One estimate of a variant's penetrance, under one account of recruitment."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascertain._support.errors import Impossible, TooHard
from ascertain.estimate import Estimate
from ascertain.family import Family
from ascertain.methods.fitting import Fit, FitWarning, fit
from ascertain.methods.likelihoods import log_likelihood
from ascertain.reports.document import counted
from ascertain.reports.recruitment import Recruitment
from ascertain.reports.setting import Setting
from ascertain.reports.unknowns import Unknowns
from ascertain.rules import AllPhenotypes, Rule

_SAYS_NOTHING = "these data say nothing about it, or too little to rule out any value"
# An interval that reaches this near to both ends has ruled nothing out.
_MARGIN = 0.005
_NO_PREFERENCE, _A_FEW = 0.5, 30


@dataclass(frozen=True)
class Analysis:
    """One estimate of the penetrance, and what it assumes.

    ``sex`` is None for everyone. Where there is no estimate, ``reason`` says why.
    """

    recruitment: Recruitment
    unknowns: Unknowns
    sex: str | None
    attributable: Estimate | None = None
    reason: str = ""
    fitted: Fit | None = None

    @property
    def prevalence(self) -> float:
        return self.unknowns.prevalence_in(self.sex)

    @property
    def total(self) -> Estimate | None:
        spared = 1 - self.prevalence
        return self.attributable and Estimate(*(1 - spared * (1 - f) for f in self.attributable))

    def data(self) -> dict[str, Any]:
        return {
            "recruitment": self.recruitment.name,
            "assumes": self.recruitment.assumption,
            "sex": self.sex,
            "prevalence": self.prevalence,
            "attributable": self.attributable and self.attributable._asdict(),
            "total": self.total and self.total._asdict(),
            "reason": self.reason or None,
        }


def analyse(families: list[Family], recruitment: Recruitment, unknowns: Unknowns) -> list[Analysis]:
    """Return one analysis for everyone, or one for each sex."""

    def no_estimate(reason: str) -> list[Analysis]:
        return [Analysis(recruitment, unknowns, sex, reason=reason) for sex in unknowns.sexes]

    families, rules = paired(families, recruitment, unknowns.setting)
    if misfits := len(misfits_of(families, recruitment, unknowns.setting)):
        return no_estimate(
            f"{counted(misfits, 'family', 'families')} could not have come in this way"
        )
    try:
        if not families or _rests_on_onsets(families, rules, unknowns):
            return no_estimate(_SAYS_NOTHING)
        with warnings.catch_warnings(action="ignore", category=FitWarning):
            fitted = fit(unknowns.model(), families, rules, intervals=False)
    except TooHard as error:
        return no_estimate(error.problem)
    except Impossible:
        return no_estimate("a family could not have come in this way")
    return [_read(fitted, recruitment, unknowns, sex) for sex in unknowns.sexes]


def _read(fitted: Fit, recruitment: Recruitment, unknowns: Unknowns, sex: str | None) -> Analysis:
    name = unknowns.name(sex)
    ends = fitted.interval(name) if name in fitted.estimates else (0, 1)
    best, (low, high) = fitted.estimates.get(name), map(unknowns.attributable, ends)
    if low < _MARGIN and high > 1 - _MARGIN:
        return Analysis(recruitment, unknowns, sex, reason=_SAYS_NOTHING)
    if best is None:
        reason = f"no one value fits best, and the 95% interval is {low:.0%} to {high:.0%}"
        return Analysis(recruitment, unknowns, sex, reason=reason)
    estimate = Estimate(unknowns.attributable(best), low, high)
    return Analysis(recruitment, unknowns, sex, estimate, fitted=fitted)


def refit(families: list[Family], like: Analysis, unknowns: Unknowns) -> tuple[list[float], float]:
    """Repeat a fit with other data or unknowns, and no intervals.

    Return the attributable penetrances and the log-likelihood, or NaN if there are none.
    """
    near = dict(like.fitted.estimates) if like.fitted else {}
    near = {unknowns.name(sex): near.get("f") for sex in unknowns.sexes} | near
    if unknowns.by_sex:
        near.pop("f", None)
    try:
        both = paired(families, like.recruitment, unknowns.setting)
        with warnings.catch_warnings(action="ignore", category=FitWarning):
            fitted = fit(unknowns.model(), *both, start=near, intervals=False)
    except Impossible:
        return [np.nan] * len(unknowns.sexes), np.nan
    values = [fitted.estimates.get(unknowns.name(sex)) for sex in unknowns.sexes]
    return [
        np.nan if x is None else unknowns.attributable(x) for x in values
    ], fitted.log_likelihood


def paired(
    families: list[Family], recruitment: Recruitment, setting: Setting
) -> tuple[list[Family], list[Rule]]:
    if isinstance(recruitment.rule, AllPhenotypes):
        families = [family for family in families if is_anchored(family, setting)]
    return families, [recruitment.rule] * len(families)


def is_anchored(family: Family, setting: Setting) -> bool:
    """Any other family would be here for a genotype that affected-only does not condition on."""
    return setting.has_affected_carrier(family) or any(
        p.proband and p.copies for p in family.people
    )


def misfits_of(families: list[Family], recruitment: Recruitment, setting: Setting) -> list[Family]:
    def fits(family: Family) -> bool:
        if getattr(recruitment.rule, "copies", 1) == 2:
            # A rule cannot tell from one copy whether someone is a carrier, but the model can.
            family = family._with(
                p._with(copies=2 if setting.is_carrier(p) else 0) if p.copies else p
                for p in family.people
            )
        return recruitment.rule.selects(family) is not False

    return [family for family in families if not fits(family)]


def _rests_on_onsets(families: list[Family], rules: list[Rule], unknowns: Unknowns) -> bool:
    """Say whether statuses alone say nothing. Then a result would come from the curve's form."""
    if unknowns.setting.by is None:
        return False
    other = unknowns.prevalence
    model = unknowns.setting.model(
        {None: (other, other + (1 - other) * np.array([0.05, 0.5, 0.95]))}
    )

    def preference(count: int) -> float:
        return float(np.ptp(log_likelihood(model, families[:count], rules[:count])))

    # If a few families already say a good deal, there is no need to ask the rest.
    return preference(_A_FEW) < 4 * _NO_PREFERENCE and preference(len(families)) < _NO_PREFERENCE
