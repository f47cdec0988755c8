"""The report on co-segregation."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import compress
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ascertain._support.parameters import Array
from ascertain.family import Family
from ascertain.methods.cosegregation import Ratios, Score
from ascertain.mod_score import ld_mod
from ascertain.reports.checks import check_inheritance, usable, within_limits
from ascertain.reports.document import (
    Block,
    Heading,
    Picture,
    Progress,
    Report,
    Tabulation,
    counted,
)
from ascertain.reports.hypothesis import Hypothesis, hypothesis
from ascertain.reports.opening import opening
from ascertain.reports.setting import Setting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCORES: dict[Score, tuple[str, str]] = {
    "bayes_factor": ("log10_bayes_factor", "log10 Bayes factor"),
    "lod": ("le_lod", "LE-LOD"),
    "ld_lod": ("ld_lod", "LD-LOD"),
}
_SCALE = "Biesecker et al. (2024)"
# A point is a doubling of the Bayes factor, which is what one dominant co-segregation gives.
_POINTS, _MOST_POINTS = {"strong": 4, "moderate": 2, "supporting": 1}, 5


def cosegregation(
    families: Iterable[Family],
    *,
    penetrance: float | None = None,
    phenocopy: float | None = None,
    risks: str | PathLike[str] | None = None,
    shape: float | None = None,
    by: float | None = 70,
    inheritance: str | None = None,
    frequency: float = 0.001,
    chromosome: str = "autosomal",
    progress: Progress | None = None,
) -> Report:
    """Weigh the evidence that a rare variant is causal, and map it over the two risks.

    Args:
        families: The study. For a Bayes factor, each needs a carrier who is marked as a proband.
        penetrance: A carrier's total risk, if the variant is causal. The default is 0.5.
        phenocopy: A non-carrier's risk. The default is 0.01.
        risks: In place of those two, a file with both risks by liability class, sex or age.
        shape: Makes those two the risks by the age ``by``, on Weibull curves of this shape.
        by: None ignores the families' ages. If they have any, give that, ``risks`` or ``shape``.
        inheritance: ``"dominant"`` or ``"recessive"``. Without it, the variant is taken to be
            dominant, and the report stops if recessive fits far better.
        frequency: The variant's share of the alleles in the population.
        chromosome: ``"autosomal"`` or ``"X"``.
        progress: Called before each step, with its name, the number done and the number in all.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.sibship([1, 1, 1], copies=[1, 1, 1], parents=(1, 0), probands="1")
        >>> round(cosegregation([family]).data["total"]["bayes_factor"], 1)
        3.8
    """
    setting = Setting.checked(inheritance, chromosome, frequency, by, risks)
    listed = usable(families, setting)
    cautions = check_inheritance(listed, setting)
    causal = hypothesis(listed, setting, penetrance, phenocopy, shape)

    # A family in which nobody has the variant has no segregation to show, and no proband to mark.
    has_variant = np.array([any(p.copies for p in family.people) for family in listed])
    is_marked = np.array(
        [any(p.proband and setting.is_carrier(p) for p in x.people) for x in listed]
    )
    scores, too_hard = {}, {}
    for done, (score, (key, title)) in enumerate(_SCORES.items()):
        if progress:
            progress(f"Working out the {title}", done, len(_SCORES))
        rows = np.flatnonzero(is_marked if score == "bayes_factor" else has_variant)
        scores[key] = np.where(has_variant[:, None], np.nan, np.zeros(causal.n_points))
        scores[key][rows] = _log10s(score, causal, [causal.families[row] for row in rows])
        too_hard[title] = [listed[row].name for row in rows if np.isnan(scores[key][row, 0])]

    names = [family.name for family in listed]
    by_family = [_entry({key: x[row, 0] for key, x in scores.items()}) for row in range(len(names))]
    total = _entry({key: x[:, 0].sum() for key, x in scores.items()})
    maps = {key: x[:, 1:].sum(axis=0).reshape(len(causal.rows), -1) for key, x in scores.items()}
    unmarked = [name for name, lacks in zip(names, has_variant & ~is_marked, strict=True) if lacks]
    is_graded = inheritance is not None and (
        risks is not None or None not in (penetrance, phenocopy)
    )
    has_factor = not math.isnan(total["log10_bayes_factor"])
    strength = _strength(total["log10_bayes_factor"]) if is_graded and has_factor else None
    guesses = {
        case: float(_log10s("bayes_factor", causal, list(compress(x, is_marked)))[:, 0].sum())
        for case, x in (causal.other_guesses if has_factor else {}).items()
    }
    best = None
    if causal.is_plain and setting.copies == 1 and not any(too_hard.values()):
        carrying = [family for family, flag in zip(listed, has_variant, strict=True) if flag]
        best = ld_mod(carrying, frequency=setting.frequency, chromosome=chromosome)

    start = opening(listed, setting)
    cautions += _one_sex(listed, setting)
    notes = list(_notes(too_hard, int((~has_variant).sum())))
    facts = start.facts | causal.facts
    facts["Reporting"] = (
        "The families are taken to have been reported whatever the relatives' tests showed."
    )
    blocks: list[Block] = [
        facts,
        Heading("Result"),
        *cautions,
        *_headline(total, unmarked),
        *[_on_the_grade(strength, setting)] * has_factor,
    ]
    if best:
        blocks.append(
            f"LE-LOD(max), for which the penetrance is estimated, is {best.le_lod_max:.2f}."
        )
    blocks += _guesses(guesses, is_graded)
    blocks += [
        Heading("By family"),
        Tabulation(
            [
                ["Family", "Bayes factor", *(title for _, title in _SCORES.values())],
                *map(_row, [*names, "In all"], [*by_family, total]),
            ]
        ),
    ]
    for key, title in list(_SCORES.values())[:2]:
        if not math.isnan(total[key]):
            blocks += _map(title, maps[key], causal)
    data = {
        "total": total,
        "strength": strength,
        "families": [{"name": name} | each for name, each in zip(names, by_family, strict=True)],
        "missing_ages": [{"if": case, "log10_bayes_factor": x} for case, x in guesses.items()],
        "ld_mod": best and asdict(best),
        "map": causal.axes | {key: values.tolist() for key, values in maps.items()},
        **causal.data,
        **start.data,
        "notes": [*cautions, *start.notes, f"Ages: {causal.facts['Ages']}", *notes],
    }
    return Report("Co-segregation", [*blocks, Heading("Notes"), *notes], data, listed)


def _log10s(score: Score, causal: Hypothesis, families: list[Family]) -> Array:
    """Return a row for each family, and a column for each of the hypothesis's points."""

    def compute(some: list[Family]) -> Array:
        logs = Ratios(score, causal.model, some).logarithms().reshape(len(some), -1) / math.log(10)
        return np.broadcast_to(logs, (len(some), causal.n_points))

    if not families:
        return np.empty((0, causal.n_points))
    return within_limits(compute, families, (causal.n_points,))


def _entry(scores: dict[str, Any]) -> dict[str, float]:
    with np.errstate(over="ignore"):
        factor = np.power(10.0, scores["log10_bayes_factor"])
    return {key: float(value) for key, value in ({"bayes_factor": factor} | scores).items()}


def _strength(log10: float) -> dict[str, Any]:
    points = round(float(np.clip(log10 / math.log10(2), -_MOST_POINTS, _MOST_POINTS)), 1) + 0
    level = next((name for name, least in _POINTS.items() if abs(points) >= least), None)
    code = level and ("PP1" if points > 0 else "BS4")
    return {"code": code, "level": level, "points": points, "scale": _SCALE}


def _graded(strength: dict[str, Any]) -> str:
    return f"{strength['code']}, {strength['level']}" if strength["code"] else "neither PP1 nor BS4"


def _on_the_grade(strength: dict[str, Any] | None, setting: Setting) -> str:
    if strength is None:
        return (
            "There is no ACMG/AMP grade, since it would rest on our defaults. For one, state the "
            "inheritance (--inheritance) and both risks (--penetrance and --phenocopy, or --risks)."
        )
    words = (
        f"ACMG/AMP evidence: {_graded(strength)} (points: {strength['points']:g}). Following "
        f"ClinGen's guidance, in {_SCALE}, each doubling of the Bayes factor is a point: 1 is "
        f"supporting, 2 moderate and 4 strong. PP1 and PP4 together may not pass {_MOST_POINTS}. "
        "An expert panel's rules for the gene come first."
    )
    if strength["code"] == "BS4" and setting.copies == 2:
        words += (
            " If 'two copies' stands for two different variants, do not apply BS4: it cannot say "
            "which of them is harmless."
        )
    return words


def _headline(total: dict[str, float], unmarked: list[str]) -> Iterator[str]:
    lod = f"The LE-LOD is {_score(total['le_lod'])}."
    if math.isnan(total["log10_bayes_factor"]):
        why = "a family is too hard to sum"
        if unmarked:
            families = counted(len(unmarked), "family", "families")
            why = (
                f"no carrier is marked as the proband in {families}, such as {unmarked[0]!r}. "
                "Mark the carrier in whom the variant was first found"
            )
        yield f"{lod} There is no overall Bayes factor: {why}."
        return
    factor = _factor(total["log10_bayes_factor"])
    yield f"The Bayes factor is {factor}. (Above 1 favours a causal variant.) {lod}"


def _guesses(guesses: dict[str, float], is_graded: bool) -> list[Block]:
    rows = [
        [case, _factor(x), _graded(_strength(x))][: 2 + is_graded] for case, x in guesses.items()
    ]
    headings = ["If the people with no age were", "Bayes factor", "Evidence"][: 2 + is_graded]
    return (
        [Heading("What the missing ages could do"), Tabulation([headings, *rows])] if rows else []
    )


def _score(value: float) -> str:
    return "none" if math.isnan(value) else f"{round(value, 2) + 0:.2f}"


def _factor(log: float) -> str:
    if math.isfinite(log) and abs(log) > 6:
        return f"10^{log:.1f}"
    return "none" if math.isnan(log) else f"{float(f'{10**log:.3g}'):,g}"


def _row(name: str, entry: dict[str, float]) -> list[str]:
    scores = (_score(entry[key]) for key, _ in _SCORES.values())
    return [name, _factor(entry["log10_bayes_factor"]), *scores]


def _map(title: str, values: Array, causal: Hypothesis) -> list[Block]:
    shown = np.where(causal.is_harmful, values, np.nan)
    down, across = ([f"{x:g}" for x in axis] for axis in (causal.rows, causal.columns))
    rows = [
        [label, *("" if np.isnan(x) else _score(x) for x in row)]
        for label, row in zip(down, shown, strict=True)
    ]
    row_name, column_name = causal.axis_names

    def draw(ax: Axes) -> None:
        reach = abs(shown[np.isfinite(shown)]).max(initial=1)
        image = ax.imshow(shown.clip(-reach), "PuOr_r", vmin=-reach, vmax=reach, aspect="auto")
        ax.set_xticks(range(len(across)), across)
        ax.set_yticks(range(len(down)), down)
        ax.set(xlabel=column_name.capitalize(), ylabel=row_name.capitalize())
        ax.figure.colorbar(image, label=title)

    return [
        Heading(f"How the {title} moves"),
        f"Each row is a {row_name}, and each column a {column_name}.",
        Tabulation([["Carriers", *across], *rows]),
        Picture(draw, f"A map of the {title}, with the values in the table above."),
    ]


def _one_sex(families: list[Family], setting: Setting) -> list[str]:
    people = [person for family in families for person in family.people]
    sexes = [person.sex for person in people if person.affected]
    spared = {p.sex for p in people if p.affected is False and setting.is_carrier(p)} - {None}
    if len(sexes) < 4 or len({*sexes} - {None}) != 1 or spared <= {*sexes} or setting.table:
        return []
    return [
        "Caution. The patients are all of one sex, but healthy carriers of the other count "
        "against the variant. If the disease is limited to one sex, give risks by sex (--risks)."
    ]


def _notes(too_hard: dict[str, list[str]], without: int) -> Iterator[str]:
    yield (
        "Co-segregation is evidence about a stretch of chromosome. A harmless variant next to the "
        "real cause would score as well."
    )
    yield "The LD-LOD counts the probands' own genotypes, and so is no measure of evidence."
    if without:
        yield f"Scores are 0 for {counted(without, 'family', 'families')} with no carrier."
    for title, names in too_hard.items():
        if names:
            yield f"The {title} is missing where there are too many loops: {', '.join(names)}."
