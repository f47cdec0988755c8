"""Onset curves, against sums and integrals that share no code with the package."""

import math
from dataclasses import replace
from fractions import Fraction

import brute_force
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import ascertain as asc

f, shape = sp.symbols("f shape")
OTHERS = asc.Weibull(0.05, 3)
TABLE = asc.RiskTable([30, 50, 70], {"female": [0.05, 0.3, 0.6], "male": [0, 0.1, 0.2]})


def weibull(risk, power):
    return stats.weibull_min(power, scale=70 / (-np.log1p(-risk)) ** (1 / power))


def sibship(ages):
    parents = [asc.Person("father", copies=1), asc.Person("mother", copies=0)]
    children = [
        asc.Person(n, "father", "mother", None, False, 0, age=x) for n, x in enumerate(ages, 1)
    ]
    return asc.Family(parents + children)


def test_curves_pass_through_their_risks_and_densities_integrate_to_them():
    ages = np.array([1, 35, 70, 95])
    assert asc.Weibull(0.4, 2.5).risk(ages) == pytest.approx(weibull(0.4, 2.5).cdf(ages))
    assert TABLE.risk([30, 50, 70], "female") == pytest.approx([0.05, 0.3, 0.6])
    assert TABLE.risk(90, "male") == pytest.approx(1 - 0.8 * 0.8 / 0.9)
    both = OTHERS + TABLE
    assert both.risk(70, "male") == pytest.approx(1 - 0.95 * 0.8)
    area, _ = integrate.quad(both.density, 0, 85, args=("female",), points=[30, 50, 70])
    assert area == pytest.approx(both.risk(85, "female"))


records = st.tuples(
    st.sampled_from([None, False, True, "onset"]), st.integers(20, 90), st.booleans()
)


@settings(max_examples=60)
@given(st.lists(records, min_size=4, max_size=4), st.sampled_from([(1, 0, 1, 0), (0, 2, 1, 1)]))
def test_likelihoods_and_scores_match_brute_force(rows, copies):
    rows[2] = (rows[2][0] or True, rows[2][1], True)
    shapes = [(None, None, True), (None, None, False), (0, 1, True), (0, 1, False)]
    people = [
        asc.Person(
            n,
            father,
            mother,
            None,
            None if status is None else bool(status),
            copies[n] if typed else None,
            n == 2,
            age,
            age / 2 if status == "onset" else None,
        )
        for n, ((father, mother, _), (status, age, typed)) in enumerate(
            zip(shapes, rows, strict=True)
        )
    ]
    laws = [weibull(0.05, 3), weibull(0.6, 4), weibull(0.6, 4)]
    priors = {
        g: w for g, y, w in brute_force.pedigree_outcomes(shapes, Fraction(1, 10), (1, 1, 1)) if w
    }

    def own(person, genotype):
        law = laws[genotype]
        if person.onset:
            return law.pdf(person.onset)
        return {None: 1, True: law.cdf(person.age), False: law.sf(person.age)}[person.affected]

    def total(weigh, typed):
        return sum(
            w * weigh(g)
            for g, w in priors.items()
            if all(p.copies in (None, x) for p, x in zip(people, g, strict=True) if typed(p))
        )

    def data(g):
        return math.prod(map(own, people, g))

    def anyone(g):
        return 1 - math.prod(laws[x].sf(p.age) for p, x in zip(people, g, strict=True))

    carriers, family = asc.Weibull(0.6, 4), asc.Family(people)
    model, top = asc.Mendelian(0.1, (OTHERS, carriers, carriers)), total(data, lambda p: True)
    found = asc.likelihood(model, family, asc.AtLeast(1, among=range(4)))
    assert found == pytest.approx(top / total(anyone, lambda p: False), 1e-9)
    found = asc.likelihood(model, family, asc.AllPhenotypes("affected"))
    assert found == pytest.approx(top / total(data, lambda p: p.affected), 1e-9)
    by_luck = total(lambda g: 1, lambda p: True) / total(lambda g: 1, lambda p: p.proband)
    expected = top / total(data, lambda p: p.proband) / by_luck
    assert asc.bayes_factor(model, family) == pytest.approx(expected, 1e-9)


def test_formulas_arrays_and_slopes_agree_with_numbers():
    family = asc.Family([asc.Person("1", affected=True, copies=1, age=70, onset=35)])

    def height(risk, power):
        curve = asc.Weibull(risk, power)
        return asc.log_likelihood(asc.Mendelian(0.1, (0, curve, curve)), family, asc.Affected("1"))

    assert float(height(f, shape).subs({f: 0.3, shape: 2})) == pytest.approx(height(0.3, 2))
    assert height(np.array([0.1, 0.3]), 2)[1] == pytest.approx(height(0.3, 2))
    curve = asc.Weibull(f, shape)
    model = asc.Mendelian(0.1, (0, curve, curve))
    slope = asc.score(model, family, asc.Affected("1"), parameter=shape, at={f: 0.3, shape: 2})
    assert slope == pytest.approx((height(0.3, 2.0001) - height(0.3, 1.9999)) / 0.0002, 1e-6)


def test_simulated_onsets_follow_the_curve_cut_off_at_the_age():
    curve = asc.Weibull(0.6, 4)
    model = asc.Mendelian(0.001, (0, curve, curve))
    families = asc.simulate(model, sibship([55]), asc.Affected("1"), n_families=2000, seed=0)
    law = weibull(0.6, 4)
    onsets = [family.people[-1].onset for family in families]
    assert stats.kstest(onsets, lambda age: law.cdf(age) / law.cdf(55)).pvalue > 1e-4


def test_the_band_covers_at_its_stated_rate():
    truth, unknown, rule = asc.Weibull(0.375, 4), asc.Weibull(f, shape), asc.AtLeast(2)
    rng, ages, covered = np.random.default_rng(0), np.array([40, 55, 70]), []
    for _ in range(150):
        model = asc.Mendelian(0.001, (0, truth, truth))
        families = asc.simulate(model, sibship([78, 72, 65, 56, 50]), rule, n_families=80, seed=rng)
        result = asc.fit(
            asc.Mendelian(0.001, (0, unknown, unknown)), families, rule, intervals=False
        )
        _, low, high = result.band(unknown, ages)
        covered.append((low <= truth.risk(ages)) & (truth.risk(ages) <= high))
    fewest, most = stats.binom.interval(0.999, 150, 0.95)
    assert all(fewest <= count <= most for count in np.sum(covered, axis=0))


@pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
@pytest.mark.parametrize("rule", [asc.AtLeast(1), asc.AllPhenotypes("affected")], ids=repr)
def test_a_band_is_the_range_over_a_fine_grid(rule):
    def model(curve):
        return asc.Mendelian(0.001, (OTHERS, OTHERS + curve, OTHERS + curve))

    template, drawing = sibship([85, 70, 55, 40]), asc.AtLeast(1, carriers=True)
    families = asc.simulate(model(asc.Weibull(0.5, 3)), template, drawing, n_families=40, seed=0)
    unknown = asc.Weibull(f, shape)
    result = asc.fit(model(unknown), families, rule, bounds={"shape": (0.5, 8)})
    grid = asc.Weibull(*np.meshgrid(np.linspace(0, 0.95, 300), np.linspace(0.5, 8, 200)))
    inside = asc.log_likelihood(model(grid), families, rule) >= result.log_likelihood - 1.9207
    _, low, high = result.band(unknown, [45, 70])
    for age, ends in zip([45, 70], np.transpose([low, high]), strict=True):
        risks = grid.risk(age)[inside]
        assert ends == pytest.approx([risks.min(), risks.max()], abs=0.006)
    assert result.interval("f") == pytest.approx((low[1], high[1]), abs=0.002)


@pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
@pytest.mark.parametrize("seed", range(6))
def test_a_fit_is_as_high_as_a_grid_that_runs_close_to_1(seed):
    def model(curve):
        return asc.Mendelian(0.001, (OTHERS, OTHERS + curve, OTHERS + curve))

    drawing, rule = asc.AtLeast(1, carriers=True), asc.AllPhenotypes("affected")
    truth, template = model(asc.Weibull(0.9999, 4)), sibship([60, 50, 45, 30])
    families = asc.simulate(truth, template, drawing, n_families=20, seed=seed)
    grid = asc.Weibull(*np.meshgrid(1 - np.geomspace(0.9, 1e-12, 40), np.geomspace(0.5, 16, 30)))
    result = asc.fit(model(asc.Weibull(f, shape)), families, rule)
    assert result.log_likelihood > asc.log_likelihood(model(grid), families, rule).max() - 0.01


def test_a_table_is_fitted():
    symbols = sp.symbols("a b c")
    truth, unknown = (asc.RiskTable([40, 60, 80], x) for x in ([0.1, 0.3, 0.6], symbols))
    rule, template = asc.AtLeast(1), sibship([80, 70, 60, 45])
    families = asc.simulate(
        asc.Mendelian(0.001, (0, truth, truth)), template, rule, n_families=600, seed=0
    )
    result = asc.fit(asc.Mendelian(0.001, (0, unknown, unknown)), families, rule)
    for name, risk in zip("abc", truth.parameters, strict=True):
        assert abs(result.estimates[name] - risk) < 4 * result.standard_error(name)


def test_staying_well_keeps_its_digits_when_the_risk_is_nearly_one():
    curve, family = asc.Weibull(0.9, 12), asc.Family([asc.Person("1", affected=False, age=100)])
    found = asc.log_likelihood(asc.Mendelian(0.1, [curve] * 3), family, asc.RandomSample())
    assert found == pytest.approx(weibull(0.9, 12).logsf(100))


def test_missing_ages_come_from_siblings_and_then_from_the_study():
    first = sibship([30, 40, None, None])
    people = [*first.people[:-1], replace(first.people[-1], affected=True, onset=50)]
    filled = asc.fill_ages([asc.Family(people), sibship([None]), sibship([80])])
    assert [[p.age for p in family.people] for family in filled.families] == [
        [None, None, 30, 40, 35, 50],
        [None, None, 40],
        [None, None, 80],
    ]
    assert filled[1:] == (6, 3, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: asc.Mendelian(0.1, (0.01, OTHERS, OTHERS)), "mixes onset curves"),
        (
            lambda: asc.likelihood(
                asc.Mendelian(0.1, [OTHERS] * 3), sibship([None]), asc.RandomSample()
            ),
            "person '1'.*fill_ages",
        ),
        (
            lambda: asc.likelihood(
                asc.Mendelian(0.1, [TABLE] * 3), sibship([9]), asc.RandomSample()
            ),
            "person '1'.*sex",
        ),
        (lambda: asc.RiskTable([40, 60], [0.3, 0.2]), "fall"),
        (lambda: asc.RiskTable([60, 40], [0.1, 0.2]), "must rise"),
        (lambda: asc.RiskTable([40], [0.1, 0.2]), "1 ages, but 2 risks"),
        (lambda: asc.Weibull(0.5, -1), "shape"),
        (lambda: asc.RiskTable([40, 80], [0.3, 1]), "below 1"),
        (lambda: asc.fill_ages([sibship([None])]), "Nobody has an age"),
    ],
)
def test_what_cannot_be_done_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
def test_a_risk_of_zero_is_taken_as_its_limit():
    probands = [
        asc.Family([asc.Person("1", affected=True, copies=1, age=75, onset=x)])
        for x in range(30, 61, 2)
    ]
    curve = asc.Weibull(f, shape)
    result = asc.fit(asc.Mendelian(0.001, (0, curve, curve)), probands, asc.Affected("1"))
    assert result.estimates["f"] > result.interval("f")[0] > 0.9


@pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
def test_a_fitted_table_never_falls():
    people = [(True, 50)] * 5 + [(False, 50)] + [(False, 70)] * 9
    families = [asc.Family([asc.Person("1", affected=ill, age=age)]) for ill, age in people]
    table = asc.RiskTable([50, 70], sp.symbols("a b"))
    result = asc.fit(asc.Mendelian(0.1, [table] * 3), families, asc.RandomSample())
    assert list(result.estimates.values()) == pytest.approx([1 / 3, 1 / 3], abs=1e-3)


def test_a_parent_is_not_given_the_age_of_their_child():
    father, mother, child = sibship([5]).people
    (family,) = asc.fill_ages(
        [asc.Family([replace(father, affected=False), mother, child])]
    ).families
    assert family.people[0].age == 20


def test_a_child_is_not_given_more_years_than_a_living_parent():
    father, mother, child = sibship([None]).people
    elders = sibship([70, 80])

    def age_given(**changes):
        family = asc.Family([father, replace(mother, age=30, **changes), child])
        return asc.fill_ages([family, elders]).families[0].people[2].age

    assert (age_given(), age_given(dead=True)) == (15, 75)


@pytest.mark.parametrize("by_sex", [False, True])
def test_a_band_of_two_or_three_parameters_matches_scipy(by_sex):
    """The grid's likelihood is written out with SciPy, and shares nothing with ``fit``."""
    rng, ages = np.random.default_rng(3), np.arange(20, 91, 5)
    onsets, last = weibull(0.5, 4).rvs(120, rng), rng.uniform(30, 90, 120)
    is_ill, is_male = onsets < last, (np.arange(120) % 2 == 1) & by_sex
    people = (
        asc.Person(
            "1", sex="male" if male else "female", affected=ill, age=age, onset=x if ill else None
        )
        for male, ill, age, x in zip(is_male, is_ill, last, onsets, strict=True)
    )
    curves = {"female": asc.Weibull(f, shape), "male": asc.Weibull(sp.Symbol("g"), shape)}
    model = asc.Mendelian(0.1, lambda person: [curves[person.sex]] * 3)
    result = asc.fit(model, [asc.Family([each]) for each in people], asc.RandomSample())

    risks, shapes = np.linspace(0.2, 0.85, 200)[:, None], np.linspace(2, 7, 200)
    grid = weibull(risks[..., None], shapes[:, None])
    terms = np.where(is_ill, grid.logpdf(onsets), grid.logsf(last))
    heights = terms[..., ~is_male].sum(axis=-1) + terms[..., is_male].sum(axis=-1).max(axis=0)
    inside = grid.cdf(ages)[heights >= heights.max() - stats.chi2.ppf(0.95, 1) / 2]
    _, low, high = result.band(curves["female"], ages)
    assert low == pytest.approx(inside.min(axis=0), rel=0.02)
    assert high == pytest.approx(inside.max(axis=0), rel=0.02)
