"""The engine against the brute-force oracle, and the laws that any likelihood must obey."""

import math
import operator
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, product

import brute_force
import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from scipy import stats
from strategies import cases

import ascertain as asc

p = sp.Symbol("p")


def close(expected, digits=11):
    return pytest.approx(float(expected), rel=10.0**-digits, abs=0)


def is_recruitable(case):
    return brute_force.numerator([1], [Fraction(1, 2)], case.family.statuses, case.recruits) > 0


def possible_records(case):
    """Every way to fill in the recorded statuses that the rule does not exclude."""
    choices = [[None] if status is None else [0, 1] for status in case.family.statuses]
    for statuses in product(*choices):
        people = zip(case.family.people, statuses, strict=True)
        family = asc.Family(replace(person, affected=status) for person, status in people)
        if is_recruitable(case._replace(family=family)):
            yield family


@given(cases())
def test_selection_probability_matches_brute_force(case):
    size = len(case.family.people)
    expected = brute_force.denominator(case.weights, case.risks, size, case.recruits)
    assert asc.selection_probability(case.model(), case.family, case.rule) == close(expected)
    assert asc.selection_probability(case.model(Fraction), case.family, case.rule) == expected


@given(cases())
def test_likelihood_matches_brute_force_or_is_refused(case):
    if not is_recruitable(case):
        with pytest.raises(ValueError, match="could not have been recruited"):
            asc.likelihood(case.model(), case.family, case.rule)
        return
    expected = brute_force.likelihood(case.weights, case.risks, case.family.statuses, case.recruits)
    assert asc.likelihood(case.model(), case.family, case.rule) == close(expected)
    assert asc.likelihood(case.model(Fraction), case.family, case.rule) == expected


@given(cases())
def test_selects_matches_brute_force(case):
    statuses = case.family.statuses
    verdicts = {
        case.recruits(pattern)
        for pattern in product((0, 1), repeat=len(statuses))
        if brute_force.agrees(pattern, statuses)
    }
    assert case.rule.selects(case.family) is (verdicts.pop() if len(verdicts) == 1 else None)


@given(cases(max_size=5))
def test_conditional_probabilities_sum_to_one(case):
    total = sum(asc.likelihood(case.model(), each, case.rule) for each in possible_records(case))
    assert total == close(1)


@settings(max_examples=60)
@given(cases(max_size=4))
def test_expected_score_is_zero(case):
    model = asc.Mixture(case.weights, [p, *case.risks[1:]])
    terms = [
        asc.likelihood(case.model(), family, case.rule)
        * asc.score(model, family, case.rule, at={p: case.risks[0]})
        for family in possible_records(case)
    ]
    assert sum(terms) == pytest.approx(0, abs=1e-12 / float(case.risks[0]))


@settings(max_examples=60)
@given(cases(max_size=5))
def test_symbolic_equals_numeric(case):
    assume(is_recruitable(case))
    model, value = asc.Mixture(case.weights, [p, *case.risks[1:]]), sp.Rational(case.risks[0])
    for function in (asc.selection_probability, asc.likelihood):
        formula = function(model, case.family, case.rule)
        assert function(case.model(), case.family, case.rule) == close(formula.subs(p, value))
    slope = asc.score(model, case.family, case.rule).subs(p, value)
    numeric = asc.score(model, case.family, case.rule, at={"p": value})
    assert numeric == pytest.approx(float(slope), abs=1e-12 / float(value))


@given(cases())
def test_an_array_gives_what_its_entries_give(case):
    assume(is_recruitable(case))
    grid = np.array([[0.01, 0.3], [0.6, 0.99]])
    weights, others = list(map(float, case.weights)), list(map(float, case.risks[1:]))
    for function in (asc.selection_probability, asc.likelihood, asc.log_likelihood):
        one_by_one = [
            [
                function(asc.Mixture(weights, [risk, *others]), case.family, case.rule)
                for risk in row
            ]
            for row in grid
        ]
        together = function(asc.Mixture(weights, [grid, *others]), case.family, case.rule)
        np.testing.assert_allclose(together, one_by_one, rtol=1e-12, atol=1e-13)


def test_arrays_broadcast_and_long_ones_are_whole():
    family, rule = asc.Family.from_statuses([1] * 200), asc.AtLeast(50)
    risks = np.linspace(0.1, 0.9, 9001)
    shares = np.array([[0.25], [1.0]])
    found = asc.selection_probability(asc.Mixture([shares, 1 - shares], [risks, 0]), family, rule)
    np.testing.assert_allclose(found, shares * stats.binom.sf(49, 200, risks), rtol=1e-10)


@pytest.mark.parametrize(
    ("m", "size", "risk"),
    [(3, 6, Fraction(1, 10**9)), (50, 200, Fraction(1, 5)), (50, 200, Fraction(1, 10**4))],
)
def test_thresholds_keep_ten_digits(m, size, risk):
    exact = sum(math.comb(size, t) * risk**t * (1 - risk) ** (size - t) for t in range(m, size + 1))
    family, rule = asc.Family.from_statuses([1] * size), asc.AtLeast(m)
    assert asc.selection_probability(asc.Independent(float(risk)), family, rule) == close(exact, 10)
    formula = asc.selection_probability(asc.Independent(p), family, rule)
    assert float(formula.subs(p, float(risk))) == close(exact, 10)


def test_a_likelihood_survives_a_denominator_below_the_smallest_float():
    family = asc.Family.from_statuses([1] * 999 + [0])
    expected = (1 - 1e-6) / (1000 * (1 - 1e-6) + 1e-6)
    assert asc.likelihood(asc.Independent(1e-6), family, asc.AtLeast(999)) == close(expected, 10)


def test_a_long_list_of_alternatives_is_summed_without_listing_patterns():
    family = asc.Family.from_statuses([1] * 100)
    any_couple = reduce(operator.or_, (asc.Affected(i, i + 50) for i in range(1, 51)))
    found = asc.selection_probability(asc.Independent(0.1), family, any_couple)
    assert found == close(1 - 0.99**50)


def test_a_threshold_spelt_out_as_alternatives_is_the_threshold():
    family, model = asc.Family.from_statuses([1] * 8), asc.Independent(Fraction(1, 7))
    spelt = reduce(operator.or_, (asc.Affected(*trio) for trio in combinations(range(1, 9), 3)))
    expected = asc.selection_probability(model, family, asc.AtLeast(3))
    assert asc.selection_probability(model, family, spelt) == expected


def test_a_hopelessly_tangled_rule_is_refused():
    rng = np.random.default_rng(0)
    groups = [rng.choice(np.arange(1, 81), 40, replace=False) for _ in range(12)]
    rule = reduce(operator.and_, (asc.AtLeast(20, among=group) for group in groups))
    with pytest.raises(ValueError, match="too many overlapping parts"):
        asc.selection_probability(asc.Independent(0.5), asc.Family.from_statuses([1] * 80), rule)


def test_numbers_need_nothing_heavier_than_numpy():
    program = (
        "import sys, ascertain as asc;"
        "asc.likelihood(asc.Independent(0.1), asc.Family.from_statuses([1]), asc.AtLeast(1));"
        "print(sorted({'sympy', 'scipy', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
