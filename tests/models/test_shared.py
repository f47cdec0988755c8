"""Risk that relatives share, against adaptive integration of every outcome."""

import pickle
from statistics import NormalDist

import numpy as np
import pytest
import sympy as sp
from brute_force import pedigree_outcomes
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import ascertain as asc
from ascertain import reports

beta, rho = sp.symbols("beta rho")
FOUR = asc.Family.sibship([0] * 4, copies=[0] * 4, parents=(1, 0))
MULTIPLEX = asc.AtLeast(2, carriers=True)


def risk_given(risk, correlation, z):
    return special.ndtr((special.ndtri(risk) + correlation**0.5 * z) / (1 - correlation) ** 0.5)


def averaged(chance):
    def integrand(z):
        return chance(z) * NormalDist().pdf(z)

    return integrate.quad(integrand, -12, 12, points=range(-8, 9), epsabs=0, epsrel=1e-8)[0]


def dominant(risk, correlation):
    return asc.Shared(asc.Mendelian(0.001, (0.02, risk, risk)), correlation)


@pytest.mark.parametrize(
    ("risk", "correlation", "statuses", "rule", "expected"),
    [
        (0.3, 0.2, [1, 1], asc.RandomSample(), 0.1149452205),
        (0.01, 0.4, [1, 1], asc.RandomSample(), 0.0008658658265),
        (0.01, 0.8, [1, 1], asc.RandomSample(), 0.003768968163),
        (0.1, 0.5, [1, 1, 0], asc.Affected(1, 2), 0.5190947425),
        (0.1, 0.5, [1, 1, 0], asc.AtLeast(2), 0.2546842412),
    ],
)
def test_known_values(risk, correlation, statuses, rule, expected):
    model = asc.Shared(asc.Independent(risk), correlation)
    found = asc.likelihood(model, asc.Family.from_statuses(statuses), rule)
    assert found == pytest.approx(expected, rel=1e-6)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from([0.001, 0.01, 0.1, 0.5, 0.9, 0.999]),
    st.sampled_from([0.01, 0.05, 0.2, 0.5, 0.8, 0.9]),
    st.integers(1, 12),
    st.integers(0, 12),
    st.integers(1, 3),
)
def test_five_digits_with_a_number_and_with_a_symbol(risk, correlation, ill, well, least):
    least, family = min(least, ill), asc.Family.from_statuses([1] * ill + [0] * well)

    def pattern(z):
        return (
            risk_given(risk, correlation, z) ** ill * risk_given(1 - risk, correlation, -z) ** well
        )

    expected = averaged(pattern) / averaged(
        lambda z: special.bdtrc(least - 1, ill + well, risk_given(risk, correlation, z))
    )
    model, rule = asc.Shared(asc.Independent(risk), correlation), asc.AtLeast(least)
    assert asc.likelihood(model, family, rule) == pytest.approx(expected, rel=1e-5, abs=0)
    # An array is summed on the grid of its largest value, as a symbol is.
    model = asc.Shared(asc.Independent(risk), [correlation, 0.9])
    assert asc.likelihood(model, family, rule)[0] == pytest.approx(expected, rel=1e-5, abs=0)


@pytest.mark.parametrize("chromosome", ["autosomal", "X"])
def test_a_pedigree_under_every_kind_of_question(chromosome):
    rows = [(None, None, True), (None, None, False), (0, 1, True), (0, 1, False)]
    family = asc.Family(
        [
            asc.Person(0, sex="male", affected=False),
            asc.Person(1, sex="female"),
            asc.Person(2, 0, 1, "male", True, 1, proband=True),
            asc.Person(3, 0, 1, "female", False, 1),
        ]
    )
    nodes, weights = special.roots_hermitenorm(40)
    outcomes = [
        (copies, ill, chance * weight / weights.sum())
        for z, weight in zip(nodes, weights, strict=True)
        for copies, ill, chance in pedigree_outcomes(
            rows, 0.1, risk_given(np.array([0.05, 0.4, 0.7]), 0.3, z), chromosome == "X"
        )
    ]

    def chance(test=lambda g, y: True, statuses=False, typed=()):
        return sum(
            x * test(g, y)
            for g, y, x in outcomes
            if (not statuses or (y[0], y[2], y[3]) == (0, 1, 0)) and all(g[n] == 1 for n in typed)
        )

    model = asc.Shared(asc.Mendelian(0.1, (0.05, 0.4, 0.7), chromosome), 0.3)
    data = chance(statuses=True, typed=(2, 3))
    for rule, expected in [
        (asc.Probands(carriers=True), data / chance(lambda g, y: y[2] and g[2] > 0)),
        (asc.AtLeast(1), data / chance(lambda g, y: y[0] or y[2] or y[3])),
        (
            asc.ProbandSampling(0.4),
            0.4 * data / chance(lambda g, y: 1 - 0.6 ** (y[0] + y[2] + y[3])),
        ),
        (asc.AllPhenotypes("affected"), data / chance(statuses=True, typed=[2])),
    ]:
        assert asc.likelihood(model, family, rule) == pytest.approx(expected)
    carries = chance(lambda g, y: g[1] > 0, True, (2, 3)) / data
    assert asc.carrier_probability(model, family)["1"] == pytest.approx(carries)
    falls_ill = chance(lambda g, y: y[1], True, (2, 3)) / data
    assert asc.counsel(model, family, "1").risk.estimate == pytest.approx(falls_ill)
    if_harmless = chance(typed=(2, 3)) / chance(typed=[2])
    if_causal = data / chance(statuses=True, typed=[2])
    assert asc.bayes_factor(model, family) == pytest.approx(if_causal / if_harmless)


def carriers_aged(*pairs):
    people = [asc.Person("father", copies=1), asc.Person("mother", copies=0)]
    for n, (age, onset) in enumerate(pairs):
        people.append(asc.Person(n, "father", "mother", None, bool(onset), 1, age=age, onset=onset))
    return asc.Family(people)


@pytest.mark.parametrize("correlation", [0.1, 0.9])
def test_onsets_use_the_slope_of_the_curve_given_the_liability(correlation):
    curve = asc.Weibull(0.4, 4)
    model = asc.Mendelian(1e-9, (0, curve, curve))
    family = carriers_aged((70, 35), (62, 60), (55, None))

    def by(age, z):
        return risk_given(curve.risk(age), correlation, z)

    def slope(age, z):
        return (by(age + 1e-3, z) - by(age - 1e-3, z)) / 2e-3

    above = averaged(lambda z: slope(35, z) * slope(60, z) * (1 - by(55, z)) / 8)
    below = averaged(lambda z: 1 - np.prod([1 - by(age, z) / 2 for age in (70, 62, 55)]))
    found = asc.likelihood(asc.Shared(model, correlation), family, asc.AtLeast(1))
    assert 2 * found == pytest.approx(above / below, rel=1e-5, abs=0)


def test_simulated_onsets_have_the_populations_curve_and_the_correlation():
    curve = asc.Weibull(0.99, 8)
    model = asc.Shared(asc.Mendelian(1, (curve,) * 3), 0.5)
    template = carriers_aged((120, None), (120, None))
    drawn = asc.simulate(model, template, asc.RandomSample(), n_families=4000, seed=1)
    onsets = np.array([[x.onset for x in family.people[2:]] for family in drawn])
    liabilities = special.ndtri(curve.risk(onsets))
    assert stats.kstest(liabilities[:, 0], "norm").pvalue > 1e-4
    assert np.corrcoef(liabilities.T)[0, 1] == pytest.approx(0.5, abs=4 * 0.75 / 4000**0.5)


def test_a_missing_age_is_still_refused():
    curve = asc.Weibull(0.4, 4)
    model = asc.Shared(asc.Mendelian(0.001, (0, curve, curve)), 0.2)
    with pytest.raises(ValueError, match="an age is needed"):
        asc.likelihood(model, carriers_aged((None, 40)), asc.AtLeast(1))


def test_no_correlation_is_the_model_itself():
    model, family = asc.Mendelian(0.001, (0.05, 0.7, 0.7)), asc.datasets.thompson2003()["1a"]
    for function in (asc.bayes_factor, asc.lod, asc.ld_lod):
        assert function(asc.Shared(model, 0), family) == pytest.approx(function(model, family))


def test_the_score_is_the_slope():
    family = asc.Family.sibship([1, 1, 0], copies=[1, 1, 1], parents=(1, 0))
    found = asc.score(
        dominant(beta, rho), family, MULTIPLEX, parameter=rho, at={beta: 0.3, rho: 0.4}
    )
    heights = asc.log_likelihood(dominant(0.3, [0.4 - 1e-5, 0.4 + 1e-5]), family, MULTIPLEX)
    assert found == pytest.approx(np.diff(heights)[0] / 2e-5, rel=1e-5)


def test_a_large_study_settles_on_the_truth_and_ignoring_the_correlation_does_not():
    study = asc.simulate(dominant(0.3, 0.2), FOUR, MULTIPLEX, n_families=40_000, seed=2)
    fitted = asc.fit(dominant(beta, rho), study, MULTIPLEX)
    for name, truth in {"beta": 0.3, "rho": 0.2}.items():
        assert abs(fitted.estimates[name] - truth) < 4 * fitted.standard_error(name) < 0.03
    ignoring = asc.fit(dominant(beta, 0).model, study, MULTIPLEX)
    assert abs(ignoring.estimates["beta"] - 0.442) < 4 * ignoring.standard_error("beta")


def test_intervals_cover():
    rng, rule, covered = np.random.default_rng(3), asc.Affected(1), []
    template, truth = asc.Family.from_statuses([0] * 5), {"beta": 0.3, "rho": 0.3}
    for _ in range(40):
        model = asc.Shared(asc.Independent(0.3), 0.3)
        study = asc.simulate(model, template, rule, n_families=1500, seed=rng)
        fitted = asc.fit(asc.Shared(asc.Independent(beta), rho), study, rule)
        covered.append([fitted.interval(x)[0] < truth[x] < fitted.interval(x)[1] for x in truth])
    assert np.sum(covered, axis=0).min() >= stats.binom.ppf(0.001, 40, 0.95)


def test_pairs_found_through_a_patient_cannot_give_both_the_risk_and_the_correlation():
    pairs = [asc.Family.from_statuses([1, x]) for x in [1] * 40 + [0] * 60]
    with pytest.warns(asc.FitWarning):
        fitted = asc.fit(asc.Shared(asc.Independent(beta), rho), pairs, asc.Affected(1))
    assert fitted.estimates == {"beta": None, "rho": None}


def test_the_virginia_twins():
    twins = asc.datasets.virginia_twins()
    model = asc.Shared(asc.Independent(beta), rho / 2, identical=rho)
    fitted = asc.fit(model, twins["identical"] + twins["fraternal"], asc.RandomSample())
    assert fitted.estimates == pytest.approx({"beta": 0.3151, "rho": 0.4313}, abs=1e-4)


def test_it_is_a_value():
    assert (
        pickle.loads(pickle.dumps(dominant(beta, 0.2))) == dominant(beta, 0.2) != dominant(beta, 0)
    )


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: dominant(0.3, 1), "from 0 to 0.95"),
        (lambda: asc.Shared(dominant(0.3, 0.1), 0.1), "already"),
        (lambda: asc.Shared(0.3, 0.1), "must be a model"),
        (lambda: asc.likelihood(dominant(beta, 0.1), FOUR, asc.RandomSample()), "not formulas"),
        (lambda: asc.likelihood(dominant(0.3, rho), FOUR, asc.AllPhenotypes()), "not formulas"),
    ],
)
def test_a_slip_is_explained(job, message):
    with pytest.raises(ValueError, match=message):
        job()


def test_the_report_at_a_stated_correlation_is_the_fit():
    study = asc.simulate(dominant(0.3, 0.2), FOUR, MULTIPLEX, n_families=300, seed=1)
    options = {"prevalence": 0.02, "recruitment": "multiplex", "alternatives": False}
    usual, general = (reports.penetrance(study, correlation=x, **options) for x in (0, 0.2))
    fitted = asc.fit(dominant(beta, 0.2), study, MULTIPLEX)
    expected = [fitted.estimates["beta"], *fitted.interval(beta)]
    assert list(general.data["headline"]["total"].values()) == pytest.approx(expected, abs=1e-5)
    assert "Screening finds a lower risk" in " ".join(usual.text().split())
    assert "in general, if the correlation between relatives is 0.2" in " ".join(
        general.text().split()
    )


def test_the_score_at_a_correlation_of_0():
    model, pair = asc.Shared(asc.Independent(0.3), rho), asc.Family.from_statuses([1, 1])
    expected = stats.norm.pdf(stats.norm.ppf(0.3)) ** 2 / 0.09
    # The grid gives a slope one digit fewer than it gives a probability.
    assert asc.score(model, pair, asc.RandomSample(), at={rho: 0}) == pytest.approx(expected, 1e-4)
