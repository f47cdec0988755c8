"""The worked examples, the look of formulas, and what is refused."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import ascertain as asc

p, w, a, b = sp.symbols("p w a b")
family_of = asc.Family.from_statuses
SHARED = asc.Mixture([0.6, 0.4], [0.8, 0.2])


@pytest.mark.parametrize(
    ("model", "statuses", "rule", "data", "selection", "ratio"),
    [
        (asc.Independent(0.1), [1, 1, 0, 0], asc.Affected("1"), 0.0081, 0.1, 0.081),
        (SHARED, [1, 1, 0], asc.Affected("1", "2"), 0.0896, 0.4, 0.224),
        (asc.Independent(0.2), [1, 1, 0], asc.AtLeast(2), 0.032, 0.104, 4 / 13),
    ],
)
def test_worked_examples(model, statuses, rule, data, selection, ratio):
    family = family_of(statuses)
    assert asc.likelihood(model, family, asc.RandomSample()) == data
    assert asc.selection_probability(model, family, rule) == selection
    assert asc.likelihood(model, family, rule) == pytest.approx(ratio, rel=1e-13)


@pytest.mark.parametrize(
    ("function", "statuses", "rule", "written"),
    [
        (asc.selection_probability, [1, 1, 0, 0], asc.Affected("1"), "p"),
        (asc.likelihood, [1, 1, 0, 0], asc.Affected("1"), "p*(1 - p)**2"),
        (asc.likelihood, [None, 1, 0, 0], asc.Affected("1"), "p*(1 - p)**2"),
        (asc.selection_probability, [1, 1, 0], asc.AtLeast(2), "p**2*(3 - 2*p)"),
        (asc.likelihood, [1, 1, 0], asc.AtLeast(2), "(1 - p)/(3 - 2*p)"),
        (asc.selection_probability, [1, 0, 0], asc.AtLeast(1), "1 - (1 - p)**3"),
        (asc.selection_probability, [1] * 40, asc.AtLeast(1), "1 - (1 - p)**40"),
        (asc.selection_probability, [1, 0], asc.RandomSample(), "1"),
        (asc.score, [1, 1, 0], asc.AtLeast(2), "-1/((1 - p)*(3 - 2*p))"),
    ],
)
def test_formulas_read_as_a_person_would_write_them(function, statuses, rule, written):
    assert str(function(asc.Independent(p), family_of(statuses), rule)) == written


def test_a_mixture_stays_a_sum_over_configurations():
    found = asc.selection_probability(
        asc.Mixture([w, 1 - w], [a, b]), family_of([1, 1, 0]), asc.AtLeast(2)
    )
    assert found == w * a**2 * (3 - 2 * a) + (1 - w) * b**2 * (3 - 2 * b)


def test_families_multiply_each_under_its_own_rule():
    families = [family_of([1, 1, 0, 0]), family_of([1, 1, 0]), family_of([1, 1, 0])]
    rules = [asc.Affected("1"), asc.AtLeast(2), asc.Affected("1", "2")]
    expected = math.log(0.2 * 0.8**2 * (4 / 13) * 0.8)
    assert asc.log_likelihood(asc.Independent(0.2), families, rules) == pytest.approx(expected)
    formula = asc.log_likelihood(asc.Independent(p), iter(families), iter(rules))
    assert float(formula.subs(p, 0.2)) == pytest.approx(expected)


def test_score_of_a_number_is_by_the_risk():
    family, rule = family_of([1, 1, 0, 0]), asc.Affected("1")
    assert asc.score(asc.Independent(0.1), family, rule) == pytest.approx(1 / 0.1 - 2 / 0.9)
    assert asc.score(asc.Independent(Fraction(1, 3)), family, rule) == 0
    curve = asc.score(asc.Independent([0.2, 0.5]), [family] * 2, rule)
    np.testing.assert_allclose(curve, [5, -4])


def test_score_follows_the_chain_rule():
    found = asc.score(asc.Independent(abs(p)), family_of([1, 1]), asc.Affected("1"), at={p: -0.2})
    assert found == pytest.approx(-5)


def test_score_by_one_of_several_symbols():
    model, family = asc.Mixture([w, 1 - w], [a, b]), family_of([1, 1, 0])
    at = {w: 0.6, a: 0.8, b: 0.2}
    expected = (0.128 - 0.032) / 0.0896 - (0.64 - 0.04) / 0.4
    rule = asc.Affected("1", "2")
    assert asc.score(model, family, rule, parameter="w", at=at) == pytest.approx(expected)
    assert float(asc.score(model, family, rule, parameter=w).subs(at)) == pytest.approx(expected)
    with pytest.raises(ValueError, match="which of a, b, w"):
        asc.score(model, family, rule)
    with pytest.raises(ValueError, match="no value for b"):
        asc.score(model, family, rule, parameter=w, at={w: 0.5, a: 0.5})
    with pytest.raises(ValueError, match="between 0 and 1"):
        asc.score(model, family, rule, parameter=w, at={**at, a: 1.5})


def test_risks_of_zero_and_one_give_numbers():
    ends = asc.Independent([0, 1])
    assert list(asc.likelihood(ends, family_of([1, 1]), asc.RandomSample())) == [0, 1]
    assert list(asc.selection_probability(ends, family_of([1, 0]), asc.AtLeast(1))) == [0, 1]
    assert list(asc.log_likelihood(ends, family_of([0, 0]), asc.RandomSample())) == [0, -np.inf]
    assert asc.score(asc.Independent(0), family_of([0, 0]), asc.RandomSample()) == pytest.approx(-2)


@pytest.mark.parametrize("risk", [0, [0.5, 0.0], sp.Integer(0)])
@pytest.mark.parametrize("function", [asc.likelihood, asc.log_likelihood, asc.score])
def test_a_zero_denominator_is_an_error(function, risk):
    with pytest.raises(ValueError, match=r"Family 'F7' has P\(A\) = 0"):
        function(asc.Independent(risk), family_of([1, 0], name="F7"), asc.Affected("1"))


@pytest.mark.parametrize("risk", [1, Fraction(1)])
def test_impossible_data_have_no_score(risk):
    with pytest.raises(ValueError, match="no slope"):
        asc.score(asc.Independent(risk), family_of([1, 0]), asc.Affected("1"))


def test_an_unrecruitable_family_is_named_or_numbered():
    model, good = asc.Independent(0.1), family_of([1, 1])
    with pytest.raises(ValueError, match=r"'Lee' could not have been recruited.*affected: 2"):
        asc.log_likelihood(model, [good, family_of([0, 1], name="Lee")], asc.Affected("1"))
    with pytest.raises(ValueError, match="number 2 in the list"):
        asc.log_likelihood(model, [good, family_of([0, 1])], asc.AtLeast(2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0.1, family_of([1]), asc.AtLeast(1)), "must be a model"),
        ((SHARED, [1, 0], asc.AtLeast(1)), "Expected one Family"),
        ((SHARED, [], asc.AtLeast(1)), "empty"),
        ((SHARED, family_of([1]), None), "RandomSample"),
        ((SHARED, family_of([1]), asc.RandomSample), "not a rule"),
        ((SHARED, [family_of([1])] * 3, [asc.AtLeast(1)] * 2), "3 families and 2 rules"),
    ],
)
def test_misplaced_arguments_are_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        asc.log_likelihood(*arguments)
