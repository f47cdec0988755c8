"""What the explorer shows for one choice of settings: a plot, a summary and the raw values."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ascertain._support.parameters import as_count
from ascertain.plots.studies import mean_curves, swarms
from ascertain.sibships import Replicates, SibshipStudy
from ascertain.sibships.results import Summary
from ascertain.sibships.statistics import ESTIMATORS

TITLES = {
    "naive": "Naive",
    "drop_one": "Drop one",
    "naive_pooled": "Naive, pooled",
    "drop_one_pooled": "Drop one, pooled",
    "unaffected": "Unaffected children",
    "ld_mod": "LD-MOD estimate",
    "bayes_factor_maximiser": "Bayes factor's maximiser",
    "le_lod_max": "LE-LOD(max)",
    "ld_mod_score": "LD-MOD",
    "log10_bayes_factor": "log10 Bayes factor, true risks",
    "log10_bayes_factor_at_ld_mod": "log10 Bayes factor, LD-MOD's risks",
}
MAX_STUDIES = 200_000
# These have an exact mean at any size, at no cost.
_EXACT = ("naive", "drop_one", "log10_bayes_factor")
_INFINITY = (
    "A triangle on the lower edge is a mean of minus infinity: some studies refute the variant."
)
_DESIGN = ("f", "gamma", "s", "k", "cosegregation", "seed", "n_families")

Row = Sequence[object]


@dataclass(frozen=True)
class Settings:
    statistics: Sequence[str]
    attributable: float
    size: int
    cosegregation: bool
    replicates: int
    seed: int

    def study(self, phenocopy: float, k: float) -> SibshipStudy:
        return SibshipStudy(
            self.size, self.attributable, phenocopy, k, cosegregation=self.cosegregation
        )

    def design(self, phenocopy: float, k: float, n_families: int) -> Row:
        return self.attributable, phenocopy, self.size, k, self.cosegregation, self.seed, n_families

    @property
    def words(self) -> str:
        variant = "A causal" if self.cosegregation else "A harmless"
        return (
            f"{variant} variant; {self.replicates:,} replicates from seed {self.seed}; "
            f"f = {self.attributable:g}, s = {self.size}"
        )

    def line(self, statistic: str) -> float | None:
        if statistic in ESTIMATORS:
            return self.attributable * self.cosegregation
        return 3 if statistic == "le_lod_max" else None


class View(NamedTuple):
    """One picture in the explorer, and the tables behind it.

    ``summary`` and ``raw`` begin with their headings.
    """

    figure: Figure
    caption: str
    summary: list[Row]
    raw: list[Row]

    def png(self) -> bytes:
        picture = BytesIO()
        self.figure.savefig(picture, format="png", dpi=110, pil_kwargs={"compress_level": 1})
        return picture.getvalue()


def as_csv(rows: Iterable[Row]) -> str:
    """Leave a cell empty where a value is undefined."""
    text = StringIO()
    csv.writer(text).writerows(["" if cell != cell else cell for cell in row] for row in rows)
    return text.getvalue()


def spread(settings: Settings, phenocopy: float, k: float, sample_sizes: Sequence[int]) -> View:
    """Simulate each size of study, and draw swarms."""
    view, axes = _blank(
        settings,
        len(sample_sizes),
        f"Simulated: each dot is one of {settings.replicates:,} studies. A black bar is the mean, "
        "and its upright stroke two Monte Carlo errors each way. The dashed line is the true f, or "
        "a LOD of 3. Studies with no value are counted in brackets.",
        f"gamma = {phenocopy:g}, k = {k:g}",
    )
    study = settings.study(phenocopy, k)
    drawn = {
        n: study.simulate(n, settings.replicates, settings.seed, settings.statistics)
        for n in sample_sizes
    }
    for n, replicates in drawn.items():
        _record(view, settings.design(phenocopy, k, n), replicates)
    for name, ax in axes.items():
        swarms(ax, {n: each[name] for n, each in drawn.items()}, line=settings.line(name))
    return view


def expectation(
    settings: Settings, phenocopies: Sequence[float], ks: Sequence[float], n_families: int
) -> View:
    """Find each statistic's mean against the phenocopy rate and k."""
    simulated = [name for name in settings.statistics if name not in _EXACT]
    caption = (
        f"Means in studies of {n_families:,} sibships. A grey line is the true f, or a LOD of 3."
    )
    if simulated:
        caption += (
            f" A simulated mean is of {settings.replicates:,} studies, and has a bar of two Monte "
            "Carlo errors each way."
        )
    view, axes = _blank(settings, len(phenocopies) * len(ks), caption, f"N = {n_families:,}")
    means: dict[str, dict[str, list[float | Summary]]] = {name: {} for name in axes}
    for k in ks:
        for phenocopy in phenocopies:
            study, design = settings.study(phenocopy, k), settings.design(phenocopy, k, n_families)
            replicates = study.simulate(n_families, settings.replicates, settings.seed, simulated)
            _record(view, design, replicates)
            for name in axes:
                curve = means[name].setdefault(f"k = {k:g}", [])
                if name in simulated:
                    curve.append(replicates.summary(name))
                else:
                    curve.append(study.expected(name, n_families))
                    view.summary.append([*design, name, "exact", curve[-1], *[math.nan] * 3])
    for name, ax in axes.items():
        mean_curves(ax, phenocopies, means[name], line=settings.line(name))
        ax.set_ylabel("Simulated mean" if name in simulated else "Exact mean")
    ax.legend(fontsize=9, frameon=False, ncols=math.ceil(len(ks) / 7), handlelength=3)
    if not simulated:
        return view._replace(raw=view.summary)
    view.raw[0] = [*_DESIGN, "replicate", *simulated]
    return view


def _blank(
    settings: Settings, n_designs: int, caption: str, held: str
) -> tuple[View, dict[str, Axes]]:
    """Start a view's figure.

    ``held`` gives the settings that only this view holds fixed.
    """
    names = settings.statistics
    if not names or not n_designs:
        raise ValueError("Choose at least one statistic, and put at least one value in each list.")
    as_count(settings.replicates, "The number of replicates", MAX_STUDIES // n_designs)
    as_count(settings.seed, "The seed", 2**53, least=0)
    columns = min(len(names), 2)
    rows = math.ceil(len(names) / columns)
    # Fixed margins, because fitting them to the labels would draw everything twice.
    figure = Figure((9, 3.7 * rows + 0.5), facecolor="white")
    figure.set_layout_engine("none")
    margins = {"left": 0.08, "right": 0.98, "bottom": 0.3 / rows, "top": 1 - 0.08 / rows}
    note = f"{settings.words}, {held}."
    if any(name.startswith("log10") for name in names):
        note += f"\n{_INFINITY}"
        caption += f" {_INFINITY}"
    figure.text(0.02, 0.02 / rows, note, size=9)
    grid = figure.add_gridspec(rows, columns, wspace=0.2, hspace=0.55, **margins)
    axes = {name: figure.add_subplot(grid[place]) for place, name in enumerate(names)}
    for name, ax in axes.items():
        ax.set_title(TITLES[name])
        if name in ESTIMATORS:
            ax.set_ylim(-0.04, 1.04)
        ax.spines[["top", "right"]].set_visible(False)
    headings = (*_DESIGN, "statistic", "method", "mean", "sd", "monte_carlo_error", "undefined")
    return View(figure, caption, [headings], [(*_DESIGN, "replicate", *names)]), axes


def _record(view: View, design: Row, replicates: Replicates) -> None:
    view.summary.extend([*design, x, "simulated", *replicates.summary(x)] for x in replicates)
    values = np.transpose(list(replicates.values())).round(6).tolist()
    view.raw.extend([*design, number, *row] for number, row in enumerate(values, start=1))
