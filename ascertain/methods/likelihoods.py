"""The conditional likelihood, its denominator, its logarithm and its slope.

Each answers with a number, an array or a formula, according to what the model holds.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from ascertain._engine import Sums
from ascertain._support.parameters import Array, Value
from ascertain._support.values import as_key
from ascertain.family import Family, require_family
from ascertain.methods.consistency import impossibility
from ascertain.methods.points import (
    IMAGINARY_STEP,
    NumericForm,
    Points,
    are_exact,
    by_name,
    points_at,
    points_of,
    require_name,
    symbols_of,
    values_of,
)
from ascertain.methods.study import Families, Rules, Study
from ascertain.models import Model
from ascertain.models.base import require_genotypes
from ascertain.models.table import Role
from ascertain.rules import RandomSample, Rule


def selection_probability(model: Model, family: Family, rule: Rule) -> Value:
    """Return P(A): the chance that a family with these members meets the rule.

    It depends on who is in the family, not on who turned out to be affected.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 0])
        >>> asc.selection_probability(asc.Independent(0.5), family, asc.AtLeast(1))
        0.75
    """
    sums = Sums(model)
    sums.add(family, sums.weighting(require_family(family), rule, with_data=False), with_data=False)
    if are_exact(values := values_of(sums.parameters)):
        return sums.formulas(values)[0]
    points = points_of(values)
    return _as_probability(sums.logarithms(points.table)[0], points)


def likelihood(model: Model, family: Family, rule: Rule) -> Value:
    """Return P(data and A) / P(A): the chance of one family's data, given its recruitment.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 0])
        >>> import sympy as sp
        >>> asc.likelihood(asc.Independent(sp.Symbol("p")), family, asc.AtLeast(1))
        (1 - p)/(2 - p)
    """
    study = _study(model, require_family(family), rule)
    if are_exact(study.values):
        return _formulas(model, study, study.values)[0]
    points = points_of(study.values)
    return _as_probability(_total(model, study, points), points)


def log_likelihood(model: Model, families: Families, rule: Rules) -> Value:
    """Return the sum of the natural logarithms of the families' likelihoods.

    Give one family or many, and one rule or a list with a rule for each family.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 0])
        >>> round(asc.log_likelihood(asc.Independent(0.5), [family] * 2, asc.Affected("1")), 3)
        -1.386
    """
    study = _study(model, families, rule)
    if are_exact(study.values):
        import sympy as sp

        logs = [sp.log(x) if x != 0 else -sp.oo for x in _formulas(model, study, study.values)]
        return sp.Add(*(int(count) * log for count, log in zip(study.counts, logs, strict=True)))
    points = points_of(study.values)
    return _shaped(_total(model, study, points), points)


def score(
    model: Model,
    families: Families,
    rule: Rules,
    *,
    parameter: Value = None,
    at: Mapping[Value, Value] | None = None,
) -> Value:
    """Return the slope of the log-likelihood.

    As a number, it is a difference of two slopes of size 1/risk, so its error is about 1e-15/risk.
    For a risk below 1e-10, use a formula or an exact fraction.

    Args:
        model: Its symbols are the parameters. A model with only one risk, such as
            ``Independent(0.5)``, needs none: the slope is then in that risk.
        families: One family or many.
        rule: One rule, or one for each family.
        parameter: The symbol to differentiate by, if there are several.
        at: A number or an array for each symbol, to get numbers in place of a formula.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 0])
        >>> round(asc.score(asc.Independent(0.5), family, asc.Affected("1")), 6)
        -2.0
    """
    study = Study(model, families, rule)
    symbols = symbols_of(study.values)
    risks = [row for row, each in enumerate(study.parameters) if each.role is Role.RISK]
    is_one_risk = len({as_key(study.values[row]) for row in risks}) == 1 and not model.has_genotypes
    if is_one_risk and not symbols and parameter is None and at is None:
        return _score_in_risk(model, study, risks)
    names = list(symbols)
    if parameter is None and len(names) != 1:
        raise ValueError(
            f"Say which of {', '.join(names)} to differentiate by, as in parameter={names[0]!r}."
            if names
            else "The model has no symbol to differentiate by. Put one in place of the number, "
            "and give its value with at=, as in at={'p': 0.8}."
        )
    name = names[0] if parameter is None else require_name(parameter, names)
    if at is None:
        return _score_formula(model, study, study.values, symbols[name])
    values = by_name(names, at, "at")
    if missing := [each for each in names if each not in values]:
        raise ValueError(f"at= gives no value for {', '.join(missing)}.")
    points = points_at(study.parameters, values)
    given = points_of([np.asarray(each, float) for each in values.values()])
    return _score_at(model, study, points, NumericForm(study.values, [*values], name)(given.table))


def carrier_probability(model: Model, family: Family, rule: Rule | None = None) -> dict[str, Value]:
    """Return each person's chance of having at least one copy, given the family's data.

    The rule matters only if it says something that the records do not, such as that an untyped
    proband is a carrier.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.sibship([0], parents=(1, 0))
        >>> round(asc.carrier_probability(asc.Mendelian(0.001, (0, 0.5, 0.5)), family)["1"], 3)
        0.333
    """
    require_genotypes(model)
    sums, rule = Sums(model), RandomSample() if rule is None else rule
    numbers = sums.carriers(family, sums.weighting(require_family(family), rule, with_data=True))
    if sums.impossible()[numbers[0]]:
        raise impossibility(model, family, rule)
    no_chance = f"{family.label} has probability 0 under {model!r}: check the penetrances."
    if are_exact(values := values_of(sums.parameters)):
        from ascertain._support.formulas import tidy_ratio

        whole, *parts = map(sums.formulas(values).__getitem__, numbers)
        if whole == 0:
            raise ValueError(no_chance)
        chances = [tidy_ratio(part, whole) for part in parts]
    else:
        points = points_of(values)
        whole, *parts = sums.logarithms(points.table)[numbers]
        if np.isinf(whole).any():
            raise ValueError(no_chance)
        chances = [_as_probability(part - whole, points) for part in parts]
    return {person.id: chance for person, chance in zip(family.people, chances, strict=True)}


def _study(model: Model, families: Families, rule: Rules) -> Study:
    """Plan for one numerical answer, and if it turns out to be a formula, plan for that."""
    families = list(families) if isinstance(families, Iterator) else families
    rule = list(rule) if isinstance(rule, Iterator) else rule
    study = Study(model, families, rule, once=True)
    return Study(model, families, rule) if are_exact(study.values) else study


def _score_in_risk(model: Model, study: Study, rows: list[int]) -> Value:
    if not are_exact(study.values):
        points = points_of(study.values)
        nudged = points.table.astype(complex)
        nudged[rows] += 1j * IMAGINARY_STEP
        return _score_at(model, study, points, nudged)
    import sympy as sp

    _require_positive(0 in _formulas(model, study, study.values))
    risk = sp.Symbol("risk")
    values = [risk if row in rows else value for row, value in enumerate(study.values)]
    return _score_formula(model, study, values, risk).subs(risk, study.values[rows[0]])


def _score_formula(model: Model, study: Study, values: list[Value], symbol: Value) -> Value:
    import sympy as sp

    from ascertain._support.formulas import tidy

    formulas = _formulas(model, study, values)
    _require_positive(0 in formulas)
    powers = [
        (int(count), *factor.as_base_exp())
        for count, formula in zip(study.counts, formulas, strict=True)
        for factor in sp.Mul.make_args(formula)
    ]
    return tidy(sp.Add(*(n * sp.diff(power * sp.log(base), symbol) for n, base, power in powers)))


def _score_at(model: Model, study: Study, points: Points, nudged: Array) -> Value:
    _require_positive(bool(np.isinf(_total(model, study, points)).any()))
    # The sum takes a correlation's square root, which has no slope at 0 itself.
    is_correlation = np.array([[x.role is Role.CORRELATION] for x in study.parameters])
    nudged = nudged + 1e-12 * (is_correlation & (nudged.real == 0))
    return _shaped(study.total(*study.fractions(nudged)).imag / IMAGINARY_STEP, points)


def _require_positive(any_zero: bool) -> None:
    if any_zero:
        raise ValueError(
            "The model gives these statuses a probability of 0, so the log-likelihood has no "
            "slope there. Use risks strictly between 0 and 1."
        )


def _total(model: Model, study: Study, points: Points) -> Array:
    numerators, denominators = study.fractions(points.table)
    total = study.total(numerators, denominators)
    if np.isinf(total).any():
        _explain_zeros(model, study, np.asarray(np.isinf(denominators).any(axis=1)))
    return total


def _formulas(model: Model, study: Study, values: list[Value]) -> list[Value]:
    from ascertain._support.formulas import tidy_ratio

    fractions = study.formulas(values)
    _explain_zeros(model, study, np.array([below == 0 for _, below in fractions]))
    return [tidy_ratio(above, below) for above, below in fractions]


def _explain_zeros(model: Model, study: Study, has_no_denominator: Array) -> None:
    """Stop, unless a likelihood of 0 is only due to these values of the parameters."""
    study.require_possible(model)
    for kind in np.flatnonzero(has_no_denominator):
        family, rule = study.examples[kind]
        raise ValueError(
            f"{family.label} has P(A) = 0: with these parameters it never happens that "
            f"{rule.words}, so there is nothing to divide by. Look for a probability of 0."
        )


def _shaped(values: Array, points: Points) -> Value:
    return values.reshape(points.shape) if points.shape else float(values[0])


def _as_probability(logs: Array, points: Points) -> Value:
    # A weight can be well above 1, but a probability only by rounding.
    probability = _shaped(np.exp(np.where((logs > 0) & (logs < 1e-11), 0, logs)), points)
    # Later digits are rounding left by the logarithms, and would print 0.081 as 0.0810...02.
    return probability if points.shape else float(f"{probability:.14g}")
