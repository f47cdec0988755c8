"""What the co-segregation report takes the risks to be if the variant is causal."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ascertain._support.parameters import Array, as_plain
from ascertain._support.unsettled import Unsettled
from ascertain.family import Family
from ascertain.models import Mendelian
from ascertain.onset import Weibull
from ascertain.reports import age_policy
from ascertain.reports.checks import require_covered
from ascertain.reports.document import Facts
from ascertain.reports.setting import Setting

_PENETRANCES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99]
_PHENOCOPIES = [0.001, 0.01, 0.02, 0.05, 0.1, 0.2]
_FACTORS = [0.25, 0.5, 1, 2, 4]


@dataclass
class Hypothesis:
    """What the variant does, if it is causal.

    Each risk in ``model`` is an array: the value given, and then a map of others, row by row.

    ``families`` have their missing ages filled in. ``is_plain`` says that no risk has an age or a
    class, and ``is_harmful`` where on the map the variant would do harm.
    """

    model: Mendelian
    families: list[Family]
    axes: dict[str, list[float]]
    axis_names: tuple[str, str]
    is_harmful: Array
    is_plain: bool
    facts: Facts
    data: dict[str, Any]
    other_guesses: dict[str, list[Family]] = field(default_factory=dict)

    @property
    def rows(self) -> list[float]:
        return next(iter(self.axes.values()))

    @property
    def columns(self) -> list[float]:
        return list(self.axes.values())[1]

    @property
    def n_points(self) -> int:
        return 1 + self.is_harmful.size


def hypothesis(
    families: list[Family],
    setting: Setting,
    penetrance: float | None,
    phenocopy: float | None,
    shape: float | None,
) -> Hypothesis:
    if setting.table and (penetrance, phenocopy, shape) != (None, None, None):
        raise ValueError("A table of risks takes the place of the penetrance, phenocopy and shape.")
    has_classes = len({p.liability for x in families for p in x.people} - {None}) > 1
    if has_classes and setting.table_has("liability") and not setting.table_has("age"):
        setting, on_ages = setting.without_ages(), ""
    else:
        setting, on_ages = age_policy.settle_ages(families, setting)
    has_curves = shape is not None or setting.table_has("age")
    if setting.table_has("liability") and not has_curves:
        on_ages = "Used only through the liability classes."
    elif setting.by is not None and not has_curves:
        raise Unsettled(
            "These families have ages. A young healthy carrier says less against a variant than an "
            "old one does, so the evidence depends on how the risk rises with age.",
            {
                "To give a table of age, noncarrier and carrier": {"risks": "FILE"},
                "For Weibull curves through the two risks at 70, say of shape 4": {"shape": 4},
                **age_policy.IGNORING_AGES,
            },
        )
    elif has_curves and setting.by is None:
        raise ValueError(f"A shape needs ages, and here they are: {on_ages}")
    elif has_classes and not has_curves:
        raise Unsettled(
            "These families have liability classes, and nothing says what their risks are.",
            {
                "To give a table of liability, noncarrier and carrier": {"risks": "FILE"},
                "To give everyone the same risks": {"columns": {"liability": None}},
            },
        )

    aged, guesses = families, {}
    if has_curves:
        # No rule is involved, so a patient with an onset needs no other age.
        seen = [p for family in families for p in family.people if p.affected is not None]
        missing = sum(age_policy.last_age(person) is None for person in seen)
        if all(person.age is None for person in seen):
            # There is nothing else to go by. With any healthy person here, this stops below.
            families = age_policy.changed(families, lambda p: True, lambda p: p._with(age=p.onset))
        filled = age_policy.filled(families)._replace(filled=missing)
        aged, on_ages = filled.families, f"Used. {filled!r}"
        guesses = age_policy.other_guesses(families) if missing else {}
    if setting.table:
        found = _from_table(aged, setting)
    else:
        found = _from_numbers(aged, setting, penetrance, phenocopy, shape)
    found.facts["Ages"], found.other_guesses = on_ages, guesses
    return found


def _grid(
    first: float, rows: list[float], second: float, columns: list[float]
) -> tuple[Array, Array]:
    return np.r_[first, np.repeat(rows, len(columns))], np.r_[second, np.tile(columns, len(rows))]


def _from_numbers(
    families: list[Family],
    setting: Setting,
    penetrance: float | None,
    phenocopy: float | None,
    shape: float | None,
) -> Hypothesis:
    low = as_plain(0.01 if phenocopy is None else phenocopy, "The phenocopy rate", 0, 1)
    high = as_plain(0.5 if penetrance is None else penetrance, "The total penetrance", low, 1)
    carrier, other = _grid(high, _PENETRANCES, low, _PHENOCOPIES)
    pair: Any = (other, carrier)
    words = "A carrier's total risk is {:g}{}, and a non-carrier's is {:g}{}".format(
        high, " (the default)" * (penetrance is None), low, " (the default)" * (phenocopy is None)
    )
    if shape is not None and setting.by is not None:
        pair = tuple(
            Weibull(risk, as_plain(shape, "The shape", 0.2, 20), setting.by) for risk in pair
        )
        words += f", by the age of {setting.by:g}, on Weibull curves of shape {shape:g}"
    return Hypothesis(
        setting.model({None: pair}),
        families,
        axes={"penetrances": _PENETRANCES, "phenocopies": _PHENOCOPIES},
        axis_names=("total penetrance", "phenocopy rate"),
        is_harmful=np.greater.outer(_PENETRANCES, _PHENOCOPIES),
        is_plain=shape is None,
        facts={"Risks": f"{words}. They are the same for both sexes."},
        data={"penetrance": high, "phenocopy": low, "shape": shape},
    )


def _from_table(families: list[Family], setting: Setting) -> Hypothesis:
    table = setting.table
    if table is None or "carrier" not in table.names:
        raise ValueError("For co-segregation, the table of risks needs a column headed carrier.")
    for column in ("carrier", "noncarrier"):
        require_covered(families, setting, column)
    carrier, other = _grid(1, _FACTORS, 1, _FACTORS)
    pairs = {
        group: (table.risk(group, "noncarrier", other), table.risk(group, "carrier", carrier))
        for group in table.rows
    }
    keys = " and ".join(x for x in ("liability", "sex", "age") if x in table.names)
    words = f"From {table.file}{f', by {keys}' if keys else ''}."
    return Hypothesis(
        setting.model(pairs, table.group_of),
        families,
        axes={"carrier_factors": _FACTORS, "noncarrier_factors": _FACTORS},
        axis_names=("multiple of the carriers' hazard", "multiple of the non-carriers' hazard"),
        is_harmful=np.ones((len(_FACTORS), len(_FACTORS)), bool),
        is_plain=False,
        facts={"Risks": words + setting.past_the_table(age_policy.oldest(families))},
        data=dict.fromkeys(["penetrance", "phenocopy", "shape"]),
    )
