"""The likelihood-ratio test, against hand calculation and against its own error rate."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import ascertain as asc

pytestmark = pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
p, a, b, w, rho = sp.symbols("p a b w rho")
RANDOM = asc.RandomSample()


def people(counts):
    """``counts`` has the numbers who are well and ill, for women and then for men."""
    return [
        asc.Family([asc.Person("1", sex=sex, affected=ill)])
        for sex, row in zip(("female", "male"), counts, strict=True)
        for ill, count in enumerate(row)
        for _ in range(count)
    ]


def by_sex(female, male):
    return asc.Mendelian(0.1, lambda x: [female if x.sex == "female" else male] * 3)


def compare(smaller, larger, families, rule=RANDOM):
    fits = (asc.fit(x, families, rule, intervals=False) for x in (smaller, larger))
    return asc.likelihood_ratio_test(*fits)


@pytest.mark.parametrize("counts", [[(30, 10), (20, 25)], [(9, 0), (5, 6)]])
def test_a_difference_between_the_sexes_is_the_g_test(counts):
    found = compare(by_sex(p, p), by_sex(a, b), people(counts))
    expected = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood")
    assert found[:3] == pytest.approx((expected.statistic, 1, expected.pvalue), rel=1e-6)
    assert not found.on_boundary


def test_an_estimate_that_happens_to_be_0_is_not_a_boundary_hypothesis():
    assert compare(by_sex(p, p), by_sex(a, b), people([(9, 0), (5, 0)])) == (0, 1, 1, False)


def test_a_correlation_of_0_is_rejected_at_the_stated_rate():
    """Without the allowance for the boundary, the rate would be half as large."""
    rng, rule, template = (
        np.random.default_rng(0),
        asc.Affected(1),
        asc.Family.from_statuses([0] * 5),
    )
    smaller, tests = asc.Independent(p), []
    for _ in range(200):
        study = asc.simulate(asc.Independent(0.3), template, rule, n_families=400, seed=rng)
        alone = asc.fit(smaller, study, rule, intervals=False)
        alike = asc.fit(asc.Shared(smaller, rho), study, rule, start=alone, intervals=False)
        tests.append(asc.likelihood_ratio_test(alone, alike))
    assert all(each.on_boundary for each in tests)
    fewest, most = stats.binom.interval(0.999, 200, 0.3)
    assert fewest <= sum(each.p_value < 0.3 for each in tests) <= most


@pytest.mark.parametrize(
    ("smaller", "larger", "message"),
    [
        (asc.Mixture([0.5, 0.5], [a, b]), asc.Independent(p), "more parameters"),
        (asc.Mixture([0.5, 0.5], [p, 0.1]), asc.Shared(asc.Independent(p), rho), "special case"),
        (asc.Independent(p), asc.Mixture([w, 1 - w], [a, b]), "no meaning"),
    ],
)
def test_a_comparison_that_the_theory_does_not_cover_is_refused(smaller, larger, message):
    truth, template = asc.Mixture([0.5, 0.5], [0.7, 0.2]), asc.Family.from_statuses([0] * 6)
    families = asc.simulate(truth, template, RANDOM, n_families=300, seed=0)
    with pytest.raises(ValueError, match=message):
        compare(smaller, larger, families)


def test_fits_to_different_families_are_refused():
    first, second = people([(30, 10), (20, 25)]), people([(25, 15), (20, 25)])
    smaller = asc.fit(by_sex(p, p), first, RANDOM)
    for families, message in [(second, "same families"), (first[1:], "same families")]:
        with pytest.raises(ValueError, match=message):
            asc.likelihood_ratio_test(smaller, asc.fit(by_sex(a, b), families, RANDOM))


def test_fits_under_different_rules_are_refused_unless_one_rule_holds_the_other():
    families = [asc.Family.from_statuses(x) for x in [[1, 1, 0]] * 10 + [[1, 0, 0]] * 30]
    smaller = asc.fit(asc.Independent(p), families, RANDOM)
    larger = asc.fit(asc.Shared(asc.Independent(p), rho), families, asc.AtLeast(1))
    with pytest.raises(ValueError, match="different rules"):
        asc.likelihood_ratio_test(smaller, larger)
    template, truth = asc.Family.from_statuses([0] * 6), asc.ProbandSampling(0.2)
    families = asc.simulate(asc.Independent(0.3), template, truth, n_families=500, seed=0)
    rules = asc.AtLeast(1), asc.ProbandSampling(w)
    assert asc.likelihood_ratio_test(
        *(asc.fit(asc.Independent(p), families, x) for x in rules)
    ).on_boundary
