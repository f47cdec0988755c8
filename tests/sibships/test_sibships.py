"""Studies of sibships, against the plain sampler and against the functions for any pedigree."""

import math
import random
from itertools import product

import numpy as np
import plain_sibships as plain
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import ascertain as asc
from ascertain.sibships import STATISTICS
from ascertain.sibships.kinds import Kind, as_family
from ascertain.sibships.statistics import COUNTING

designs = st.tuples(
    st.integers(2, 3),
    st.sampled_from([0.05, 0.5, 0.9]),
    st.sampled_from([0, 0.2]),
    st.integers(-1, 2),
)


@settings(max_examples=40)
@given(designs, st.sampled_from(list(COUNTING)), st.booleans())
def test_exact_results_match_a_list_of_every_study(design, statistic, cosegregation):
    size, f, gamma, k = design
    sibships = plain.every_sibship(size, plain.risks(f, gamma, cosegregation), k)
    values, chances = np.transpose(
        [
            (plain.estimate(statistic, [a, b]), x * y)
            for (a, x), (b, y) in product(sibships, repeat=2)
        ]
    )
    known = ~np.isnan(values)
    mean = pytest.approx(np.average(values[known], weights=chances[known]))
    study = asc.SibshipStudy(*design, cosegregation=cosegregation)
    exact = study.distribution(statistic, 2)
    assert exact.mean == mean
    assert study.expected(statistic, 2) == mean
    assert exact.undefined == pytest.approx(chances[~known].sum())
    assert exact.chance(at_most=0.5) == pytest.approx(
        chances[values <= 0.5].sum() / chances[known].sum()
    )
    x = sp.Symbol("x")
    formula = asc.SibshipStudy(size, x, gamma, k, cosegregation=cosegregation).expected(
        statistic, 2
    )
    assert float(formula.subs(x, f)) == mean
    curve = asc.SibshipStudy(size, np.array([0.3, f]), gamma, k, cosegregation=cosegregation)
    assert curve.expected(statistic, 2)[1] == mean


@pytest.mark.parametrize("cosegregation", [True, False])
@pytest.mark.parametrize(("size", "k"), [(2, 1), (5, -1), (20, 2)])
def test_the_fast_sampler_agrees_with_the_plain_one(size, k, cosegregation):
    rng, risks = random.Random(0), plain.risks(0.4, 0.1, cosegregation)
    slow = [plain.draw_study(4, size, risks, k, rng) for _ in range(500)]
    fast = asc.SibshipStudy(size, 0.4, 0.1, k, cosegregation=cosegregation).simulate(4, 4000, 0)
    for name in COUNTING:
        samples = [plain.estimate(name, study) for study in slow], fast[name]
        assert (
            stats.ks_2samp(
                *(np.nan_to_num(x, nan=-1).round(9) for x in samples), method="asymp"
            ).pvalue
            > 1e-4
        )


def test_the_chances_of_the_kinds_are_the_engines():
    model, rule = asc.Mendelian(1e-12, (0.2, 0.6, 0.6)), asc.KModel(2)
    pair = asc.likelihood(model, as_family(Kind(2, 0, 0, 0)), rule)
    # The engine also draws which parent carries.
    assert asc.SibshipStudy(2, 0.5, 0.2, 2).distribution("drop_one", 1).undefined == pytest.approx(
        1 - 2 * (pair + 2 * asc.likelihood(model, as_family(Kind(1, 1, 0, 0)), rule))
    )


@settings(max_examples=25)
@given(designs, st.integers(1, 30), st.integers(0, 9))
def test_scores_from_the_table_equal_scores_from_the_families(design, n_families, seed):
    drawn = asc.SibshipStudy(*design).simulate(n_families, 3, seed, STATISTICS)
    families, found = drawn.families(2), {name: values[2] for name, values in drawn.items()}
    result = asc.ld_mod(families)
    estimate = math.nan if result.attributable is None else result.attributable
    assert found["ld_mod"] == pytest.approx(estimate, abs=0.001, nan_ok=True)
    assert found["ld_mod_score"] == pytest.approx(result.score, abs=0.001)
    assert found["le_lod_max"] == pytest.approx(result.le_lod_max, abs=0.01)
    low, high = plain.risks(*design[1:3])
    true = asc.log10_bayes_factor(asc.Mendelian(0.001, (low, high, high)), families)
    assert found["log10_bayes_factor"] == pytest.approx(true)
    risk = max(np.nan_to_num(found["ld_mod"]), 1e-9)
    model = asc.Mendelian(0.001, (0, risk, risk))
    fitted = asc.log10_bayes_factor(model, families, admixture=result.admixture)
    assert found["log10_bayes_factor_at_ld_mod"] == pytest.approx(fitted, abs=0.01)


def test_intervals_are_the_textbook_ones():
    drawn = asc.SibshipStudy(4, 0.6, 0.1).simulate(40, 1, 0, ["ld_mod"])
    families = drawn.families()
    children = [[p for p in family.people if p.father] for family in families]
    well = [p.copies for sibship in children for p in sibship if not p.affected]
    most, fewest = stats.binomtest(sum(well), len(well)).proportion_ci()[::-1]
    odds = [(1 - 2 * x) / (1 - x) for x in (most, fewest)]
    assert np.ravel(drawn.interval("unaffected")) == pytest.approx(odds)
    carriers = [[p.affected for p in sibship if p.copies] for sibship in children]
    pooled = stats.binomtest(sum(map(sum, carriers)), sum(map(len, carriers))).proportion_ci()
    assert np.ravel(drawn.interval("naive_pooled")) == pytest.approx(pooled)
    averaged = stats.ttest_1samp(list(map(np.mean, carriers)), 0).confidence_interval()
    assert np.ravel(drawn.interval("naive")) == pytest.approx(averaged)
    for (end,) in drawn.interval("ld_mod"):
        model, shares = asc.Mendelian(0.001, (0, end, end)), np.linspace(0, 1, 2001)
        drop = asc.ld_mod(families).score - asc.ld_lod(model, families, admixture=shares).max()
        assert drop * math.log(10) == pytest.approx(1.92, abs=0.04)


def test_the_unaffected_estimator_is_the_sibship_case_of_conditioning_on_phenotypes():
    drawn, f = asc.SibshipStudy(4, 0.4, 0.2, 2).simulate(60, 1, 0), sp.Symbol("f")
    model = asc.Mendelian(1e-9, (0.2, *[0.2 + 0.8 * f] * 2))
    fitted = asc.fit(model, drawn.families(), asc.AllPhenotypes("affected"))
    assert fitted.estimates["f"] == pytest.approx(drawn["unaffected"][0], abs=1e-5)


def test_sibships_that_all_agree_do_not_give_an_interval_of_no_width():
    low, high = asc.SibshipStudy(2, 1).simulate(3, 1, seed=0).interval("naive")
    assert [*low, *high] == pytest.approx(stats.binomtest(3, 3).proportion_ci())


def test_a_planned_study_reaches_its_goal():
    study = asc.SibshipStudy(2, 0.5)
    plan = study.families_for_lod(3, chance=0.8)
    exact = [
        study.distribution("le_lod_max", plan.n_families - n).chance(at_least=3) for n in (0, 1)
    ]
    assert exact[1] - 4 * plan.error < 0.8 < exact[0] + 4 * plan.error
    plan = study.families_for_interval(0.3, chance=0.5)
    low, high = study.simulate(plan.n_families, 4000, seed=1).interval("unaffected")
    assert np.median(high - low) == pytest.approx(0.3, abs=0.005)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: asc.SibshipStudy(26, 0.5), "from 1 to 25"),
        (lambda: asc.SibshipStudy(2, 0), "nobody is affected"),
        (lambda: asc.SibshipStudy(1, 0.5).expected("drop_one"), "never defined"),
        (lambda: asc.SibshipStudy(2, 0.5).expected("mean"), "Choose from: naive"),
        (lambda: asc.SibshipStudy(2, 0.5).expected("le_lod_max"), "give n_families"),
        (lambda: asc.SibshipStudy(20, 0.5, 0.1).expected("ld_mod", 50), "Use simulate"),
        (lambda: asc.SibshipStudy(2, sp.Symbol("f")).simulate(5, 5, 0), "as one number"),
        (lambda: asc.SibshipStudy(2, 0.5).simulate(5, 5, None), "seed"),
        (lambda: asc.SibshipStudy(2, 0.5).simulate(5, 5, 0).interval("le_lod_max"), "no interval"),
        (
            lambda: asc.SibshipStudy(2, 0.5, cosegregation=False).families_for_lod(replicates=50),
            "Not even",
        ),
    ],
)
def test_what_cannot_be_done_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
