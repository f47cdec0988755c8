"""The report on penetrance."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ascertain._support.errors import TooHard
from ascertain._support.parameters import as_plain
from ascertain.family import Family
from ascertain.methods.consistency import impossibility
from ascertain.methods.likelihoods import log_likelihood
from ascertain.models.liability import MOST_CORRELATION
from ascertain.reports import age_policy, exhibits
from ascertain.reports.analysis import Analysis, analyse, is_anchored, misfits_of
from ascertain.reports.checks import about_families, check_inheritance, require_covered, usable
from ascertain.reports.document import Block, Heading, Progress, Report, counted
from ascertain.reports.exhibits import PEOPLE_OF, as_percentages
from ascertain.reports.headline import Findings, findings, within_ages
from ascertain.reports.opening import opening
from ascertain.reports.recruitment import CHOICES, Recruitment, recruitment_named
from ascertain.reports.setting import Setting
from ascertain.reports.unknowns import Unknowns, table_prevalence
from ascertain.rules import RandomSample, Rule

_OTHERS = ("affected-only", "probands", "single", "complete", "multiplex", "k=2", "random")
_STATE_IT = (
    f"To get one, state the recruitment (--recruitment): {CHOICES}. Choose from the study's "
    "protocol, and not from the results."
)


def penetrance(
    families: Iterable[Family],
    *,
    prevalence: float | None = None,
    risks: str | PathLike[str] | None = None,
    recruitment: str | Rule | None = None,
    inheritance: str | None = None,
    by_sex: bool = False,
    other_prevalence: float | None = None,
    correlation: float = 0,
    by: float | None = 70,
    patient_ages: str | None = None,
    frequency: float = 0.001,
    chromosome: str = "autosomal",
    alternatives: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Estimate a rare variant's penetrance, and show how much the assumptions matter.

    Args:
        families: The study.
        prevalence: A non-carrier's risk. If ages are used, it is the risk by the age ``by``.
        risks: In its place, a file with the non-carriers' risks by age or by sex.
        recruitment: How the families were found, by name or as a rule. Without it there is a
            headline only if missing genotypes could not matter.
        inheritance: ``"dominant"`` or ``"recessive"``. Without it, the variant is taken to be
            dominant, and the report stops if recessive fits far better.
        by_sex: Report each sex, even if the data show no difference.
        other_prevalence: To compare with. By default it is double, or half if that is over 0.5.
        correlation: Between any two relatives' liabilities, as in ``Shared``. With one, the
            risk is that of carriers in general, and not of those in families like the study's.
        by: The age to which risks refer, if the families have ages. None ignores their ages.
        patient_ages: Why ages equal onsets: ``"copied"``, ``"new-diagnoses"`` or ``"true"``.
        frequency: The variant's share of the alleles in the population.
        chromosome: ``"autosomal"`` or ``"X"``.
        alternatives: Whether to work out what other recruitments and another prevalence give.
        progress: Called before each fit, with its name, the number done and the number in all.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.sibship([1, 1, 0], copies=[1, 1, 1], probands="1")
        >>> report = penetrance([family] * 20, prevalence=0.01, recruitment="probands")
        >>> round(report.data["headline"]["total"]["estimate"], 2)
        0.5
    """
    if (prevalence is None) == (risks is None):
        raise ValueError(
            "Give a non-carrier's risk either as a prevalence (--prevalence) or in a table of "
            "risks (--risks), and not as both."
        )
    if patient_ages not in (None, *age_policy.PATIENT_AGES):
        raise ValueError(f"patient_ages must be one of {', '.join(age_policy.PATIENT_AGES)}.")
    setting = Setting.checked(inheritance, chromosome, frequency, by, risks)
    stated = None if recruitment is None else recruitment_named(recruitment, setting.copies)
    listed = usable(families, setting)
    for family in listed:
        family.require_settled("sex")
    cautions = check_inheritance(listed, setting)
    setting, on_ages = age_policy.settle_ages(listed, setting)
    given = table_prevalence(setting) if prevalence is None else prevalence
    unknowns = Unknowns(
        setting,
        as_plain(given, "The prevalence", 0, 0.99),
        by_sex,
        as_plain(correlation, "The correlation", 0, MOST_CORRELATION),
    )
    other = _other_prevalence(unknowns.prevalence, other_prevalence)
    require_covered(listed, setting, "noncarrier")
    _require_possible(listed, unknowns, other, stated)

    recorded = aged = listed
    age_counts = None
    if setting.by is not None:
        if (oldest := age_policy.oldest(listed)) < setting.by:
            raise ValueError(
                f"Nobody has reached the age of {setting.by:g}: the oldest is "
                f"{oldest:g}. Give a younger age as by (--by), and the prevalence by "
                "that age."
            )
        recorded, on_patients = age_policy.with_patient_ages(listed, patient_ages)
        filled = age_policy.filled(recorded)
        aged = filled.families
        age_counts = {"by": setting.by} | {x: getattr(filled, x) for x in filled._fields[1:]}
        on_ages = f"Used, and taken to be those at recruitment. {filled!r}{on_patients}"

    start = opening(listed, setting)
    untyped = start.data["counts"]["affected_untyped"]
    chosen = stated or (None if untyped else recruitment_named("affected-only", setting.copies))
    accounts = _accounts(listed, chosen, setting) if alternatives else [chosen] if chosen else []
    prevalences = [unknowns.prevalence, other] if alternatives else [unknowns.prevalence]
    jobs = [(account, each) for account in accounts for each in prevalences]
    found, results = None, []
    for done, (account, each) in enumerate(jobs):
        if progress:
            progress(f"Fitting {account.name}, prevalence {each:.3g}", done, len(jobs))
        if chosen and not found:
            found = findings(recorded, aged, chosen, unknowns)
            results.append(found.main)
        else:
            model = replace(
                unknowns, prevalence=each, by_sex=found.sexes_differ if found else by_sex
            )
            results.append([within_ages(x, recorded) for x in analyse(aged, account, model)])

    refusal = _refusal(listed, found, untyped, is_stated=bool(stated))
    blocks: list[Block] = [Heading("Result"), *cautions, *refusal]
    outcome = _outcome(found, recorded, blocks) if found and not refusal else {}
    if found:
        blocks += exhibits.gaps(found)
    if alternatives:
        blocks += exhibits.comparison(results)
    notes = list(_notes(listed, setting))
    facts = start.facts | {
        "Recruitment": _on_recruitment(chosen, is_stated=bool(stated)),
        "Risks": _on_risks(unknowns, age_policy.oldest(listed)),
        "Ages": on_ages,
    }
    data = {
        "headline": None,
        "why_no_headline": refusal[0] if refusal else None,
        "by_age": None,
        "by_sex": None,
        **outcome,
        "correlation": unknowns.correlation,
        "sex_p_value": found and found.sex_p_value,
        "missing_ages": exhibits.trials(found, found.if_ages) if found else [],
        "missing_genotypes": exhibits.trials(found, found.if_genotypes) if found else [],
        "alternatives": [x.data() for each in results[bool(chosen) :] for x in each],
        "ages": age_counts,
        **start.data,
        "notes": [*cautions, *start.notes, f"Ages: {on_ages}", *notes],
    }
    return Report("Penetrance", [facts, *blocks, Heading("Notes"), *notes], data, listed)


def _other_prevalence(prevalence: float, other: float | None) -> float:
    if other is not None:
        return as_plain(other, "The other prevalence", 0, 0.99)
    return 2 * prevalence or 0.01 if prevalence <= 0.25 else prevalence / 2


def _require_possible(
    families: list[Family], unknowns: Unknowns, other: float, stated: Recruitment | None
) -> None:
    """Refuse, before any long work, what no penetrance could explain."""
    setting = unknowns.setting
    if stated and (misfits := misfits_of(families, stated, setting)):
        error = impossibility(setting.model({None: (0.5, 0.5)}), misfits[0], stated.rule)
        raise about_families(str(error), misfits, families)
    try:
        if 0 in (unknowns.prevalence, other):
            total = log_likelihood(setting.model({None: (0, 0.5)}), families, RandomSample())
            if total == -np.inf:
                raise ValueError(
                    "Some affected people cannot be carriers, so a prevalence cannot be 0."
                )
    except TooHard:
        pass  # Each fit will say so for itself.


def _accounts(
    families: list[Family], chosen: Recruitment | None, setting: Setting
) -> list[Recruitment]:
    all_marked = all(any(person.proband for person in family.people) for family in families)
    names = [name for name in _OTHERS if all_marked or name != "probands"]
    others = [recruitment_named(x, setting.copies) for x in names if not chosen or x != chosen.name]
    return [chosen, *others] if chosen else others


def _refusal(
    families: list[Family], found: Findings | None, untyped: int, *, is_stated: bool
) -> list[str]:
    """Say why no estimate can be given, or return nothing."""
    unsafe = "No estimate is safe without knowing how these families were found, because"
    people = [person for family in families for person in family.people]
    if not any(p.affected is False for p in people) and any(p.affected is None for p in people):
        return [
            "There is no estimate of the penetrance, because nobody is recorded as unaffected.",
            "A blank status means unknown. If it means healthy in this file, say so with "
            "--code affected:=no.",
        ]
    if found is None:
        patients = counted(untyped, "affected person has", "affected people have")
        return [
            f"{unsafe} {patients} no genotype.",
            f"{_STATE_IT} The first of those assumes that "
            f"{recruitment_named('affected-only', 1).assumption}. Cascade testing breaks that.",
        ]
    if not is_stated and found.leave_their_intervals(found.if_genotypes):
        return [
            f"{unsafe} the healthy people's missing genotypes could move it outside its interval.",
            f"{_STATE_IT} Stating affected-only says that a result was as likely to be recorded "
            "when it was negative as when it was positive.",
        ]
    if any(each.attributable for each in [*found.main, *found.by_sex]):
        return []
    refusal = [f"There is no estimate of the penetrance: {found.main[0].reason}."]
    if found.pooled.recruitment.name == "affected-only":
        refusal.append(
            "This analysis learns only from the genotypes of healthy relatives, and needs "
            "dozens of them. If you know how the families were found, state the recruitment."
        )
    return refusal


def _outcome(found: Findings, recorded: list[Family], blocks: list[Block]) -> dict[str, Any]:
    """Add the estimates to the blocks, and return them as data."""
    pooled = [] if found.sexes_differ else [found.pooled]
    data: dict[str, Any] = {}
    test = "" if found.sex_p_value is None else exhibits.p_value(found.sex_p_value)
    if found.sexes_differ:
        data["why_no_headline"] = f"The sexes differ ({test}), so each has its own estimate."
        blocks.append(data["why_no_headline"])
    blocks += [_sentence(x, f" in {PEOPLE_OF[x.sex].lower()}") for x in found.by_sex]
    blocks += [_sentence(x, " in both sexes together" if found.by_sex else "") for x in pooled]
    if _may_be_lower(found):
        blocks.append(
            "Screening finds a lower risk than this. Families that come in through illness tend "
            "to share other causes of it too, so do not quote this figure to a carrier who was "
            "found by chance. To see what sharing would do, give a correlation (--correlation)."
        )
    for what, trials in {"ages": found.if_ages, "genotypes": found.if_genotypes}.items():
        if found.leave_their_intervals(trials):
            blocks.append(
                f"Caution. The missing {what} could move the estimate outside its interval, as a "
                "table below shows."
            )
    if any(x.fitted and (x.fitted.estimates.get("shape") or 1) < 1 for x in found.main):
        blocks.append(
            "Caution. The fitted hazard is highest at birth, and a Weibull curve never levels off. "
            "If the disease begins only in childhood, this makes the early risks too low and the "
            "late ones too high. Then pass --ignore-ages, with the children's statuses blank."
        )
    blocks.append(
        "The attributable penetrance is the chance that the variant itself makes a carrier ill. "
        "The total risk takes in the other causes too, and is the one to quote."
    )
    if test and not found.sexes_differ:
        blocks.append(f"A test for a difference between the sexes gives {test}.")
    curves = exhibits.curves(found.by_sex or pooled, recorded)
    if found.by_sex:
        curves |= exhibits.curves(pooled, recorded)
        data["by_sex"] = {x.sex: x.data() | {"by_age": curves.get(x.sex)} for x in found.by_sex}
    if pooled and found.pooled.attributable:
        data["by_age"] = curves.get(None)
        data["headline"] = found.pooled.data() | {"by_age": data["by_age"]}
    elif pooled:
        data["why_no_headline"] = _sentence(found.pooled)
    blocks += exhibits.by_age(curves)
    return data


def _sentence(analysis: Analysis, whose: str = "") -> str:
    by = analysis.unknowns.setting.by
    when = "" if by is None else f" by the age of {by:g}"
    if not (analysis.attributable and analysis.total):
        return f"There is no estimate{whose}: {analysis.reason}."
    among = " in families like those recruited" if _is_through_illness(analysis) else ""
    if correlation := analysis.unknowns.correlation:
        among = f" in general, if the correlation between relatives is {correlation:g},"
    attributable = as_percentages(analysis.attributable, "95% interval ")
    return (
        f"Attributable penetrance{whose}{when}: {attributable}. "
        f"With a non-carrier's risk of {100 * analysis.prevalence:.3g}%, a carrier's total "
        f"risk{when}{among} is {as_percentages(analysis.total)}."
    )


def _may_be_lower(found: Findings) -> bool:
    is_selected = _is_through_illness(found.pooled) and not found.pooled.unknowns.correlation
    return is_selected and any(each.attributable for each in found.main)


def _is_through_illness(analysis: Analysis) -> bool:
    return not isinstance(analysis.recruitment.rule, RandomSample)


def _on_recruitment(chosen: Recruitment | None, *, is_stated: bool) -> str:
    if chosen is None:
        return "Not stated."
    source = "as stated" if is_stated else "which needs least, since none was stated"
    return f"Taken to be {chosen.name}, {source}. This assumes that {chosen.assumption}."


def _on_risks(unknowns: Unknowns, oldest: float) -> str:
    setting = unknowns.setting
    when = "" if setting.by is None else f" by the age of {setting.by:g}"
    given = (
        f"from {setting.table.file}" if setting.table else f"{100 * unknowns.prevalence:g}%{when}"
    )
    words = f"A non-carrier's is {given}.{setting.past_the_table(oldest)}"
    if setting.by is not None:
        words += " The variant adds a Weibull curve, of one shape for both sexes."
        words += "" if setting.table_has("age") else " The non-carriers' curve has that shape too."
    return words


def _notes(families: list[Family], setting: Setting) -> Iterator[str]:
    yield (
        "Unless a correlation is named, relatives are taken to fall ill independently, given their "
        "genotypes. Whether a test "
        "was recorded is taken not to depend on its own result."
    )
    if left_out := sum(not is_anchored(family, setting) for family in families):
        yield (
            f"The affected-only estimate leaves out {counted(left_out, 'family', 'families')} in "
            "which no patient or proband is known to be a carrier."
        )
    people = [person for family in families for person in family.people]
    if healthy := sum(person.proband and person.affected is False for person in people):
        yield (
            f"Healthy probands: {healthy:,}. Their own health is not counted as evidence under "
            "affected-only or probands. If they were found with no regard to it, as in a "
            "biobank, the recruitment biobank does count it."
        )
    if any(person.liability not in (None, 1) for person in people):
        yield "Liability classes are not used."
