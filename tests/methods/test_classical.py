"""The classical methods give the published answers on the published tables."""

import numpy as np
import pytest
import sympy as sp

import ascertain as asc
from ascertain.prose import quoted

p, pi = sp.symbols("p pi")
FIBROSIS, ALBINISM = asc.datasets.cystic_fibrosis(), asc.datasets.albinism()
SINGLE = asc.ProbandSampling(1e-12)


def test_the_tables_totals():
    people = [person for family in FIBROSIS for person in family.people if person.father]
    totals = [len(people), sum(p.affected for p in people), sum(p.proband for p in people)]
    assert (len(FIBROSIS), totals, len(ALBINISM)) == (80, [269, 124, 90], 60)


@pytest.mark.parametrize(
    ("families", "rule", "published"),
    [
        (FIBROSIS, asc.RandomSample(), "0.461"),
        (FIBROSIS, asc.AtLeast(1), "0.340"),
        (FIBROSIS, asc.ProbandSampling(1), "0.340"),
        (FIBROSIS, SINGLE, "0.233"),
        (ALBINISM, asc.AtLeast(1), "0.3088"),
        (ALBINISM, SINGLE, "0.2083"),
    ],
)
def test_the_segregation_ratio_under_each_rule(families, rule, published):
    quoted(asc.fit(asc.Independent(p), families, rule).estimates["p"], published)


def test_the_counting_estimators():
    quoted(asc.weinberg(FIBROSIS).estimate, "0.271")
    quoted(asc.li_mantel(ALBINISM).estimate, "0.3091")
    quoted(asc.fit(asc.Independent(p), ALBINISM, asc.AtLeast(1)).standard_error("p"), "0.032")


def test_the_joint_fit():
    rule = asc.ProbandSampling(pi, marked=True)
    free = asc.fit(asc.Independent(p), FIBROSIS, rule)
    for name, estimate, error in [("p", "0.2679", "0.0347"), ("pi", "0.3594", "0.0814")]:
        quoted(free.estimates[name], estimate)
        quoted(free.standard_error(name), error)
    mendel = asc.fit(asc.Independent(0.25), FIBROSIS, rule)
    quoted(2 * (free.log_likelihood - mendel.log_likelihood), "0.275")


def test_without_the_marks_pi_goes_to_zero():
    with pytest.warns(asc.FitWarning, match="boundary"):
        result = asc.fit(asc.Independent(p), FIBROSIS, asc.ProbandSampling(pi))
    assert result.estimates["pi"] == 0
    with pytest.raises(ValueError, match="no standard errors"):
        result.standard_error("p")


@pytest.mark.parametrize(("estimator", "notice"), [(asc.weinberg, 0.4), (asc.li_mantel, 1.0)])
def test_a_counting_estimators_interval_covers(estimator, notice):
    rule, template = asc.ProbandSampling(notice, marked=True), asc.Family.sibship([0] * 4)
    drawn = asc.simulate(asc.Independent(0.25), template, rule, n_families=500 * 150, seed=0)
    low, high = np.transpose([estimator(drawn[n::500]).interval() for n in range(500)])
    assert abs(np.mean((low < 0.25) & (high > 0.25)) - 0.95) < 4 * (0.95 * 0.05 / 500) ** 0.5


@pytest.mark.parametrize(
    ("estimator", "statuses", "message"),
    [
        (asc.weinberg, [1, 0], "needs a marked proband"),
        (asc.li_mantel, [0, 0], "no affected child"),
        (asc.li_mantel, [1], "say nothing"),
    ],
)
def test_unsuitable_families_are_refused(estimator, statuses, message):
    with pytest.raises(ValueError, match=message):
        estimator([asc.Family.sibship(statuses)])
