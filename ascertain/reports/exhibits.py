"""The penetrance report's tables and pictures."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ascertain.estimate import Estimate
from ascertain.family import Family
from ascertain.reports.age_policy import oldest
from ascertain.reports.analysis import Analysis
from ascertain.reports.document import Block, Heading, Picture, Tabulation
from ascertain.reports.headline import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PEOPLE_OF = {None: "Both sexes", "female": "Females", "male": "Males"}

# For each sex, a row for each age.
Curves = dict[str | None, list[dict[str, float]]]


def curves(analyses: list[Analysis], recorded: list[Family]) -> Curves:
    """Return each fitted curve of total risk, with its band, up to the oldest person's age."""
    everyone, found = oldest(recorded), {}
    step = 10 if everyone >= 40 else 5 if everyone >= 15 else 1
    for each in analyses:
        setting = each.unknowns.setting
        is_settled = each.fitted and None not in each.fitted.estimates.values()
        # Where non-carriers differ by sex, there is no one curve for everyone.
        has_curve = setting.by is not None and (each.sex or not setting.table_has("sex"))
        ages = np.arange(1.0, oldest(recorded, each.sex) // step + 1) * step
        if each.fitted and is_settled and has_curve and len(ages):
            band = each.fitted.band(each.unknowns.risks(each.sex)[1], ages)
            rows = np.column_stack([ages, *band]).tolist()
            found[each.sex] = [dict(zip(("age", *Estimate._fields), x, strict=True)) for x in rows]
    return found


def by_age(found: Curves) -> list[Block]:
    if not found:
        return []
    cells = {
        (sex, row["age"]): as_percentages(Estimate(*(row[x] for x in Estimate._fields)))
        for sex, rows in found.items()
        for row in rows
    }
    ages = sorted({age for _, age in cells})

    def draw(ax: Axes) -> None:
        from scipy.interpolate import PchipInterpolator

        from ascertain.plots.style import BLUE, ORANGE

        sexes = [sex for sex in found if sex or len(found) == 1]
        for sex, colour, style in zip(sexes, (BLUE, ORANGE), ("-", "--"), strict=False):
            table = np.array([[0, 0, 0, 0], *(list(row.values()) for row in found[sex])])
            years = np.linspace(0, table[-1, 0], 100)
            best, low, high = 100 * PchipInterpolator(table[:, 0], table[:, 1:])(years).T
            ax.fill_between(years, low, high, color=colour, alpha=0.15, linewidth=0)
            ax.plot(years, best, style, color=colour, label=PEOPLE_OF[sex], clip_on=False)
        ax.set(xlabel="Age", ylabel="A carrier's total risk, %", ylim=(0, 100))
        ax.legend(loc="upper left", frameon=False)

    return [
        Heading("By age"),
        "Each entry is a carrier's total risk by that age, with its 95% interval.",
        Tabulation(
            [
                ["Age", *map(PEOPLE_OF.__getitem__, found)],
                *([f"{age:g}", *(cells.get((sex, age), "") for sex in found)] for age in ages),
            ]
        ),
        Picture(draw, "A carrier's total risk against age, with its 95% band."),
    ]


def trials(found: Findings, values: dict[str, list[float]]) -> list[dict[str, Any]]:
    return [
        {"if": case, "sex": each.sex, "attributable": value}
        for case, row in values.items()
        for each, value in zip(found.main, row, strict=True)
        if each.attributable
    ]


def gaps(found: Findings) -> list[Block]:
    blocks: list[Block] = []
    for what, who, values in [
        ("ages", "people with no age", found.if_ages),
        ("genotypes", "healthy, untyped people", found.if_genotypes),
    ]:
        if not values:
            continue
        limit = " No genotype is filled in against Mendel's laws." if what == "genotypes" else ""
        rows = [
            [
                case,
                *(
                    percent(x) if each.attributable else "none"
                    for each, x in zip(found.main, row, strict=True)
                ),
            ]
            for case, row in values.items()
        ]
        blocks += [
            Heading(f"What the missing {what} could do"),
            f"Each entry is an estimate of the attributable penetrance.{limit}",
            Tabulation([[f"If the {who} were", *(PEOPLE_OF[x.sex] for x in found.main)], *rows]),
        ]
    return blocks


def comparison(results: list[list[Analysis]]) -> list[Block]:
    """Return the table of what other assumptions would give.

    ``results`` has two entries for each recruitment: one for each prevalence.
    """
    grid = [first + second for first, second in zip(results[::2], results[1::2], strict=True)]
    headings = [
        f"{PEOPLE_OF[x.sex]}, {100 * x.prevalence:.3g}%"
        if x.sex
        else f"Prevalence {100 * x.prevalence:.3g}%"
        for x in grid[0]
    ]
    names = [row[0].recruitment.name for row in grid]
    cells = [
        [as_percentages(x.attributable) if x.attributable else "none" for x in row] for row in grid
    ]

    def draw(ax: Axes) -> None:
        from ascertain.plots.style import BLUE, GREEN, ORANGE, PURPLE

        styles = zip(headings, (BLUE, ORANGE, GREEN, PURPLE), "os^D", strict=False)
        for column, (heading, colour, marker) in enumerate(styles):
            best, low, high = 100 * np.transpose(
                [x[column].attributable or [np.nan] * 3 for x in grid]
            )
            places = np.arange(len(grid)) + 0.18 * (column - (len(headings) - 1) / 2)
            ax.hlines(places, low, high, colour)
            ax.plot(best, places, marker, color=colour, label=heading, clip_on=False, markersize=5)
        ax.set_yticks(range(len(grid)), names)
        ax.set(xlabel="Attributable penetrance, %", xlim=(0, 100), ylim=(len(grid) - 0.5, -0.5))
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)

    return [
        Heading("Under other assumptions"),
        "Each entry is the attributable penetrance, with its 95% interval, at the prevalence above "
        "it. The data cannot choose between the rows: only the way in which the families were "
        "found can.",
        Tabulation(
            [["Recruitment", *headings], *([x, *y] for x, y in zip(names, cells, strict=True))]
        ),
        Picture(
            draw, "The estimates in the table above, with their intervals.", 2.4 + len(headings) / 2
        ),
        *(
            f"The row {first.recruitment.name} assumes that {first.recruitment.assumption}."
            + (f" No estimate: {first.reason}." if first.reason else "")
            for first, *_ in grid
        ),
    ]


def p_value(value: float) -> str:
    return "p < 0.0001" if value < 0.0001 else f"p = {value:.2g}"


def percent(value: float) -> str:
    if math.isnan(value):
        return "none"
    if 1e-6 < value < 0.001:
        return "under 0.1%"
    if 0.995 <= value < 1:
        return "over 99%"
    return f"{100 * value:.2g}%" if 0.001 <= value < 0.1 else f"{value:.0%}"


def as_percentages(value: Estimate, label: str = "") -> str:
    best, low, high = map(percent, value)
    if low == high and " " in low:  # Such as "under 0.1%", which says it all.
        return f"{best} ({label}likewise)" if label else best
    return f"{best} ({label}{low} to {high})"
