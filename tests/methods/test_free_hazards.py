"""A table whose hazard is free in each band, against the life table and against lifelines."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import ascertain as asc

pytestmark = pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
DROP = stats.chi2.ppf(0.95, 1) / 2


def carriers(count, seed):
    rng = np.random.default_rng(seed)
    onsets, last = 70 * rng.weibull(2.5, count), rng.uniform(30, 90, count)
    return np.minimum(onsets, last).clip(1), onsets < last


def fitted(table, ages, is_ill, sexes=None, **options):
    rows = zip(ages, is_ill, sexes or [None] * len(ages), strict=True)
    people = [
        asc.Person("1", sex=sex, affected=ill, copies=1, age=age, onset=age if ill else None)
        for age, ill, sex in rows
    ]
    model = asc.Mendelian(0.001, (0, table, table))
    return asc.fit(model, [asc.Family([each]) for each in people], asc.RandomSample(), **options)


def life_table(ends, ages, is_ill):
    """Return each band's onsets, its years at risk and its width. The last band has no end."""
    starts, tops = np.array([0, *ends[:-1]]), np.array([*ends[:-1], np.inf])
    onsets = ((ages[:, None] > starts) & (ages[:, None] <= tops) & is_ill[:, None]).sum(axis=0)
    return onsets, (ages[:, None].clip(starts, tops) - starts).sum(axis=0), ends - starts


def risks(onsets, years, widths):
    return 1 - np.exp(-np.cumsum(onsets / years * widths))


@settings(max_examples=25)
@given(
    st.integers(0, 1000), st.integers(40, 300), st.sets(st.integers(2, 12), min_size=1, max_size=7)
)
def test_the_estimates_are_the_life_table(seed, count, fives):
    ends, data = [5 * x for x in sorted(fives)], carriers(count, seed)
    result = fitted(asc.RiskTable.free(ends), *data, intervals=False)
    found = [result.estimates[f"risk_{age}"] for age in ends]
    assert found == pytest.approx(risks(*life_table(ends, *data)), abs=1e-5)


def test_thirty_parameters_by_sex():
    ends, (ages, is_ill) = list(range(5, 80, 5)), carriers(1500, 0)
    is_male = np.arange(1500) % 2 == 1
    sexes = ["male" if each else "female" for each in is_male]
    result = fitted(asc.RiskTable.free(ends, by_sex=True), ages, is_ill, sexes, intervals=False)
    for sex, own in [("male", is_male), ("female", ~is_male)]:
        found = [result.estimates[f"risk_{sex}_{age}"] for age in ends]
        assert found == pytest.approx(risks(*life_table(ends, ages[own], is_ill[own])), abs=1e-5)
    with pytest.raises(ValueError, match="1 to 30"):
        fitted(asc.RiskTable.free([*ends, 80], by_sex=True), ages, is_ill, sexes)


def test_lifelines_agrees():
    lifelines = pytest.importorskip("lifelines")
    ends, data = [20, 30, 40, 50, 60, 70, 80], carriers(500, 1)
    result = fitted(asc.RiskTable.free(ends), *data)
    theirs = lifelines.PiecewiseExponentialFitter(ends[:-1]).fit(*data)
    found = [result.estimates[f"risk_{age}"] for age in ends]
    assert found == pytest.approx(1 - theirs.predict(ends).to_numpy(), abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("count", [15, 200])
def test_the_interval_for_a_risk_is_the_poisson_profile(count, seed):
    """At an end, each hazard is onsets / (years + m * width) for one multiplier m, except that a
    band with no onsets may take up any amount at the point where its divisor reaches 0."""
    ends, data = [20, 35, 50, 60], carriers(count, seed)
    onsets, years, widths = life_table(ends, *data)
    least = -(years / widths).min()

    def drop(hazards):
        with np.errstate(all="ignore"):
            logs = np.where(onsets > 0, onsets * np.log(onsets / years / hazards), 0)
        return logs.sum() - onsets.sum() + hazards @ years

    def hazards(m):
        return onsets / (years + m * widths)

    def end(low, high):
        if (spare := DROP - drop(hazards(low))) > 0 and low < 0:
            return hazards(low) @ widths + spare / -least
        return hazards(optimize.brentq(lambda m: drop(hazards(m)) - DROP, low, high)) @ widths

    expected = 1 - np.exp([-end(0, 1e6), -end(least * (1 - 1e-12), 0)])
    table = asc.RiskTable.free(ends)
    result = fitted(table, *data, intervals=False)
    assert result.interval("risk_60") == pytest.approx(expected, abs=2e-4)
    assert result.interval(table.risk(60)) == pytest.approx(expected, abs=2e-4)
    assert np.ravel(result.band(table, 60)[1:]) == pytest.approx(expected, abs=2e-4)


def test_a_band_that_nobody_reaches_has_no_estimate_and_spoils_no_other():
    table, (ages, is_ill) = asc.RiskTable.free([50, 95, 110]), carriers(100, 0)
    result = fitted(table, ages, is_ill)
    assert (result.estimates["risk_110"], result.status["risk_95"]) == (None, "interior")
    assert result.interval("risk_110") == pytest.approx(
        (result.interval("risk_95")[0], 1), abs=1e-4
    )
    assert result.band(table, 50)[0] == pytest.approx(result.estimates["risk_50"])
    with pytest.raises(ValueError, match="no estimate"):
        result.band(table, 100)


def test_statuses_at_one_age_give_the_risk_by_then_and_no_earlier_one():
    table = asc.RiskTable([40, 70], sp.symbols("a b"))
    families = [asc.Family([asc.Person("1", affected=x < 3, age=70)]) for x in range(10)]
    result = asc.fit(asc.Mendelian(0.1, [table] * 3), families, asc.RandomSample())
    assert result.estimates == {"a": None, "b": pytest.approx(0.3)}


def test_a_band_in_which_the_last_person_falls_ill_at_once_spoils_no_earlier_one():
    ends, ages = [30, 40, 50, 60, 70], np.array([46.6, 47.3, 21.8, 50.1, 34.1, 41.4])
    is_ill = np.array([False, True, False, True, True, False])
    result = fitted(asc.RiskTable.free(ends), ages, is_ill)
    shorter = fitted(asc.RiskTable.free(ends[:3]), ages.clip(0, 50), is_ill & (ages < 50))
    assert result.estimates["risk_50"] == pytest.approx(shorter.estimates["risk_50"], abs=1e-4)
    assert result.interval("risk_40") == pytest.approx(shorter.interval("risk_40"), abs=1e-4)
    assert "nobody was seen in its band" in result.notes["risk_70"]


def test_bounds_on_one_risk_of_a_table():
    table, data = asc.RiskTable.free([30, 40, 50, 60, 70]), carriers(100, 0)
    free = fitted(table, *data, intervals=False)
    wide = fitted(table, *data, bounds={"risk_70": (0, 0.9), "risk_40": (0.01, 1)}, intervals=False)
    assert wide.estimates == pytest.approx(free.estimates, abs=1e-5)
    assert fitted(table, *data, bounds={"risk_70": (0, 0.3)}).estimates["risk_70"] == pytest.approx(
        0.3
    )
