"""Penetrance from population counts, and one relative's risk."""

from dataclasses import replace

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ascertain as asc
from ascertain.estimate import Estimate, in_100
from ascertain.prose import quoted

f = sp.Symbol("f")
OTHERS, CARRIERS = asc.Weibull(0.05, 3), asc.Weibull(0.6, 4)
AGED = asc.Mendelian(0.001, (OTHERS, CARRIERS, CARRIERS))


@pytest.mark.parametrize(
    ("row", "published"),
    [
        (0, ["0.116%", "0.039%", "0.343%"]),
        (1, ["0.081%"]),
        (2, ["0.96%", "0.23%", "3.97%"]),
        (4, ["7.78%", "1.85%", "32.7%"]),
        (5, ["100%", "29.4%", "100%"]),
    ],
)
def test_minikel_2016(row, published):
    for value, text in zip(asc.datasets.prnp()[row].penetrance(0.0002), published, strict=False):
        quoted(value, text)


@given(st.integers(1, 300), st.integers(1, 300))
def test_the_interval_pairs_two_wilson_intervals(in_cases, in_controls):
    found = asc.population_penetrance(
        case_alleles=in_cases,
        cases=200,
        control_alleles=in_controls,
        controls=9000,
        prevalence=1e-5,
    )
    (a, b), (c, d) = (
        stats.binomtest(*x).proportion_ci(method="wilson")
        for x in [(in_cases, 400), (in_controls, 18000)]
    )
    assert found[1:] == pytest.approx([1e-5 * a / d, 1e-5 * b / c])


def child(**records):
    parents = [
        asc.Person("father", sex="male", copies=1),
        asc.Person("mother", sex="female", copies=0),
    ]
    return asc.Family([*parents, asc.Person("Jo", "father", "mother", **records)])


@given(st.integers(1, 80), st.integers(0, 20))
def test_a_carriers_child_by_hand(age, years):
    found = asc.counsel(AGED, child(affected=False, age=age), "Jo", by=age + years)
    now, later = ([1 - x.risk(when) for x in (CARRIERS, OTHERS)] for when in (age, age + years))
    expected = [
        now[0] / sum(now),
        1 - later[0] / now[0],
        1 - later[1] / now[1],
        1 - sum(later) / sum(now),
    ]
    chances = found.carrier, found.if_carrier, found.if_not, found.risk
    assert [each.estimate for each in chances] == pytest.approx(expected, abs=1e-10)
    tested = asc.counsel(AGED, child(affected=False, age=age, copies=1), "Jo", by=age + years)
    assert (tested.risk, tested.carrier.low, tested.if_not) == (
        pytest.approx(found.if_carrier),
        1,
        None,
    )


def test_uncertainty_is_carried_through():
    model = asc.Mendelian(0.001, (0, f, f))
    found = asc.counsel(model, child(), "Jo", using={f: (0.4, 0.2, 0.7)})
    assert (found.risk, found.if_carrier) == (Estimate(0.2, 0.1, 0.35), Estimate(0.4, 0.2, 0.7))
    assert "about 20 in 100 (it could be from 10 to 35)" in repr(found)
    result = asc.fit(model, asc.SibshipStudy(3, 0.4).simulate(30, 1, 0).families(), asc.KModel(1))
    found = asc.counsel(model, child(copies=1), "Jo", using=result)
    assert found.risk == pytest.approx((result.estimates["f"], *result.interval("f")), abs=1e-4)


def test_on_the_x_a_father_decides_everything():
    model = asc.Mendelian(0.001, (0, 0.3, 0.9), "X")
    son, daughter = (asc.counsel(model, child(sex=sex), "Jo") for sex in ("male", "female"))
    assert (son.risk.estimate, son.if_carrier, daughter.risk.estimate, daughter.if_not) == (
        0,
        None,
        0.3,
        None,
    )
    father, mother, jo = child(sex="male").people
    swapped = asc.Family([replace(father, copies=0), replace(mother, copies=1), jo])
    assert asc.counsel(model, swapped, "Jo").risk.estimate == 0.45


def test_a_small_risk_is_not_rounded_to_none():
    assert in_100(Estimate(0.002, 0.001, 0.03)) == "under 1 in 100 (it could be from under 1 to 3)"
    assert in_100(Estimate(0.999, 0.999, 0.999)) == "over 99 in 100"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: asc.counsel(AGED, child(affected=True, age=5), "Jo", by=70), "already affected"),
        (lambda: asc.counsel(AGED, child(affected=False, age=80), "Jo", by=70), "from 80 up"),
        (lambda: asc.counsel(AGED, child(affected=False, age=8), "Jo"), "how far"),
        (lambda: asc.counsel(AGED, child(), "Al"), "no person 'Al'"),
        (
            lambda: asc.counsel(asc.Mendelian(0.1, (0, 1, 1)), child(affected=False), "Jo"),
            "as final",
        ),
        (lambda: asc.counsel(asc.Mendelian(0.1, (0, f, f)), child(), "Jo"), "values for f"),
        (
            lambda: asc.counsel(asc.Mendelian(0.1, (0, f, f)), child(), "Jo", using={f: 0.5}),
            "estimate, low, high",
        ),
        (
            lambda: asc.counsel(asc.Mendelian(0.1, (0, 1, 1)), child(copies=2), "Jo"),
            "Mendel's laws",
        ),
        (
            lambda: asc.population_penetrance(
                case_alleles=9, cases=4, control_alleles=0, controls=9, prevalence=0.1
            ),
            "case_alleles is 9",
        ),
    ],
)
def test_what_cannot_be_done_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_percentages_in_place_of_chances_are_refused():
    curve = asc.Weibull(f, 4)
    model = asc.Mendelian(0.001, (0, curve, curve))
    with pytest.raises(ValueError, match="between 0 and 1"):
        asc.counsel(model, child(affected=False, age=40), "Jo", by=70, using={f: (40, 25, 55)})


def test_a_fit_with_many_parameters_is_carried_through():
    def model(curve):
        return asc.Mendelian(0.001, (OTHERS, curve, curve))

    table, rule = asc.RiskTable.free([40, 50, 60, 70]), asc.RandomSample()
    families = asc.simulate(
        asc.Mendelian(0.5, AGED.penetrance),
        child(affected=False, copies=1, age=70),
        rule,
        n_families=300,
        seed=0,
    )
    result = asc.fit(model(table), families, rule)
    found = asc.counsel(model(table), child(affected=False, age=45), "Jo", by=70, using=result)
    now, later = 1 - table.risk(45), 1 - table.risk(70)
    for chance, formula in [
        (found.if_carrier, 1 - later / now),
        (found.carrier, now / (now + 1 - OTHERS.risk(45))),
    ]:
        expected = result.estimate(formula), *result.interval(formula)
        assert chance == pytest.approx(expected, abs=1e-5)
    assert found.if_not.low == pytest.approx(found.if_not.high)
