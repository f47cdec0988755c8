import math
import warnings

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import ascertain as asc

p, w, a, b = sp.symbols("p w a b")
family_of = asc.Family.from_statuses
DROP = stats.chi2.ppf(0.95, 1) / 2
MIXTURE = asc.Mixture([w, 1 - w], [a, b])


def fit_expecting(message, *arguments, **options):
    with pytest.warns(asc.FitWarning, match=message):
        return asc.fit(*arguments, **options)


def mixed_families(size, rule, seed=0):
    truth = asc.Mixture([0.6, 0.4], [0.8, 0.2])
    return asc.simulate(truth, family_of([0] * size), rule, n_families=400, seed=seed)


@settings(max_examples=60)
@given(st.integers(0, 2), st.lists(st.integers(0, 3), min_size=1, max_size=30))
def test_threshold_fits_match_a_fine_grid(m, extra):
    size = m + 3
    counts = [m + each for each in extra]
    grid = np.linspace(1e-7, 1 - 1e-7, 20_001)
    heights = sum(counts) * np.log(grid) + (size * len(counts) - sum(counts)) * np.log1p(-grid)
    heights -= len(counts) * stats.binom.logsf(m - 1, size, grid)
    families = [family_of([1] * count + [0] * (size - count)) for count in counts]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", asc.FitWarning)
        result = asc.fit(asc.Independent(p), families, asc.AtLeast(m))
    supported = grid[heights >= heights.max() - DROP]
    assert result.estimates["p"] == pytest.approx(grid[heights.argmax()], abs=1e-4)
    assert result.interval("p") == pytest.approx((supported[0], supported[-1]), abs=1e-4)
    assert result.status["p"] == ("boundary" if set(extra) in ({0}, {3}) else "interior")


@pytest.mark.parametrize(("ill", "well"), [(3, 9), (1, 50_000), (40_000, 10_000)])
def test_one_proband_gives_the_share_among_the_others(ill, well):
    families = [family_of([1, 1])] * ill + [family_of([1, 0])] * well
    result = asc.fit(asc.Independent(p), families, asc.Affected("1"))
    assert result.estimates["p"] == pytest.approx(ill / (ill + well), rel=1e-6)
    for end in result.interval(p, level=0.9):
        height = ill * math.log(end) + well * math.log1p(-end)
        assert result.log_likelihood - height == pytest.approx(stats.chi2.ppf(0.9, 1) / 2, abs=1e-5)


def test_a_boundary_estimate_is_reported_with_a_one_sided_interval():
    families = [family_of([1, 0, 0])] * 5
    result = fit_expecting("on the boundary", asc.Independent(p), families, asc.Affected("1"))
    assert (result.estimates, result.status) == ({"p": 0}, {"p": "boundary"})
    assert result.interval("p") == pytest.approx((0, 1 - math.exp(-DROP / 10)))
    assert "on the boundary" in repr(result)


def test_the_edge_of_a_valid_model_is_a_boundary_too():
    families = [family_of([1, 1])] * 5
    result = fit_expecting("on the boundary", asc.Independent(2 * p), families, asc.AtLeast(1))
    assert result.estimates["p"] == pytest.approx(0.5)
    assert result.interval("p")[1] == pytest.approx(0.5)


def test_a_flat_likelihood_gives_no_estimate():
    result = fit_expecting("flat", asc.Independent(p), [family_of([1, 1])] * 9, asc.AtLeast(2))
    assert (result.estimates, result.status) == ({"p": None}, {"p": "flat"})
    assert result.interval("p") == (0, 1)
    assert "no estimate" in repr(result)


@pytest.mark.parametrize("seed", [0, 16, 101])
def test_pairs_cannot_identify_a_mixture(seed):
    rule = asc.Affected("1")
    result = fit_expecting("cannot be identified", MIXTURE, mixed_families(2, rule, seed), rule)
    assert result.estimates == {"a": None, "b": None, "w": None}
    assert set(result.status.values()) == {"unidentified"}


def test_one_parameter_can_be_identified_when_others_are_not():
    rule = asc.AtLeast(1)
    model = asc.Mixture([0.6, 0.4], [p, a * b / 2])
    result = fit_expecting("cannot be identified", model, mixed_families(6, rule), rule)
    assert result.status == {"a": "unidentified", "b": "unidentified", "p": "interior"}


def test_swapped_labels_are_reported_as_a_tie():
    rule = asc.AtLeast(1)
    result = fit_expecting("tied", MIXTURE, mixed_families(6, rule), rule)
    assert set(result.status.values()) == {"tied"}
    low, high = result.interval("w")
    assert low == pytest.approx(1 - high, abs=1e-6)


def test_a_profile_interval_matches_a_separate_search():
    rule = asc.AtLeast(1)
    families = mixed_families(6, rule)
    counts = np.array([family.n_affected for family in families])

    def depth(share, high, low):
        pmf = share * stats.binom.pmf(counts, 6, high) + (1 - share) * stats.binom.pmf(
            counts, 6, low
        )
        seen = 1 - share * (1 - high) ** 6 - (1 - share) * (1 - low) ** 6
        return -np.log(pmf / special.comb(6, counts) / seen).sum()

    def lowest(function, start):
        options = {"xatol": 1e-7, "fatol": 1e-9}
        return optimize.minimize(function, start, method="Nelder-Mead", options=options)

    best = lowest(lambda x: depth(*x), [0.6, 0.8, 0.2])
    result = asc.fit(MIXTURE, families, rule, bounds={a: (0.5, 1), "b": (0, 0.5)})
    assert [result.estimates[name] for name in "wab"] == pytest.approx(best.x, abs=1e-5)
    for end in result.interval("w"):
        profile = lowest(lambda x, end=end: depth(end, *x), [0.8, 0.2])
        assert profile.fun - best.fun == pytest.approx(DROP, abs=1e-5)


def sibships(size, first, counts):
    return [
        family_of([1] * t + [0] * (size - t))
        for t, count in enumerate(counts, start=first)
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("size", "m", "counts"), [(5, 1, [265, 12, 15, 6, 2]), (6, 2, [849, 74, 50, 23, 4])]
)
def test_a_rare_weight_and_a_rare_risk_can_reach_zero_together(size, m, counts):
    families, rule = sibships(size, m, counts), asc.AtLeast(m)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", asc.FitWarning)
        result = asc.fit(MIXTURE, families, rule, bounds={a: (0.2, 1), b: (0, 0.2)})
    shares, highs = np.geomspace(1e-14, 1e-10, 400)[:, None], np.linspace(0.3, 0.7, 100)
    far_out = asc.Mixture([shares, 1 - shares], [highs, 1e-11 ** (1 / m)])
    assert asc.log_likelihood(far_out, families, rule).max() > result.log_likelihood - DROP
    assert result.interval("w")[0] == result.interval("b")[0] == 0
    if m == 1:
        assert result.status == {"a": "interior", "b": "boundary", "w": "boundary"}


@pytest.mark.parametrize(
    ("risk", "bounds", "end"),
    [(p**4, None, 0), (1 / (1 + sp.exp(-p)), {p: (-30, 30)}, -30), (p, {p: (-1, 2)}, 0)],
)
def test_a_likelihood_that_levels_off_towards_an_end_is_on_the_boundary(risk, bounds, end):
    families = sibships(4, 2, [40])
    result = fit_expecting("boundary", asc.Independent(risk), families, asc.AtLeast(2), bounds)
    assert result.estimates == {"p": end}
    assert result.interval("p")[0] == pytest.approx(end, abs=1e-8)


def test_a_minute_weight_is_found():
    families, rule = sibships(4, 2, [80, 30, 8]), asc.AtLeast(2)
    result = asc.fit(asc.Mixture([w, 1 - w], [0.5, 1e-8]), families, rule)
    shares = np.geomspace(1e-17, 1e-12, 5000)
    heights = asc.log_likelihood(asc.Mixture([shares, 1 - shares], [0.5, 1e-8]), families, rule)
    assert result.estimates["w"] == pytest.approx(shares[heights.argmax()], rel=0.01, abs=0)
    supported = shares[heights > heights.max() - DROP]
    assert result.interval("w") == pytest.approx(supported[[0, -1]], rel=0.01, abs=0)


def test_bounds_allow_a_parameter_that_is_not_a_probability():
    model, family = asc.Independent(1 / (1 + sp.exp(-b))), family_of([1, 1, 0, 0, 0])
    result = asc.fit(model, family, asc.Affected("1"), bounds={"b": (-10, 10)})
    assert result.estimates["b"] == pytest.approx(math.log(1 / 3), abs=1e-6)


@pytest.mark.parametrize(
    ("model", "bounds", "message"),
    [
        (asc.Independent(0.1), None, "has 0 symbols"),
        (asc.Independent(p), {"q": (0, 1)}, "no parameter 'q'"),
        (asc.Independent(p), {"p": (1, 0)}, "lower first"),
        (asc.Independent(p), {"p": (0, math.inf)}, "finite"),
        (asc.Independent(p), {"p": (0, None)}, "finite"),
        (asc.Independent(p), (0, 1), "dictionary"),
        (asc.Independent(p), {"p": (2, 3)}, "between 0 and 1"),
        (asc.Mixture([w, 1 - w], [0, 1]), None, "probability of 0"),
        (asc.Mixture([p, 1 - p], [sp.Symbol("p", positive=True), 0]), None, "two different"),
    ],
)
def test_a_fit_that_makes_no_sense_is_refused(model, bounds, message):
    with pytest.raises(ValueError, match=message):
        asc.fit(model, family_of([1, 0]), asc.AtLeast(1), bounds)


def test_an_interval_for_a_function_of_one_parameter_is_the_function_of_its_interval():
    result = asc.fit(asc.Independent(p), sibships(4, 1, [30, 12, 5]), asc.AtLeast(1))
    low, high = result.interval(p)
    expected = (1 - high) ** 3, (1 - low) ** 3
    assert result.interval((1 - p) ** 3) == pytest.approx(expected)
    assert result.interval(lambda x: math.pow(1 - x["p"], 3)) == pytest.approx(expected)
    assert result.estimate(2 * p) == pytest.approx(2 * result.estimates["p"])
    for slip in ("q", sp.Symbol("q") * p, 0.5):
        with pytest.raises(ValueError, match="parameter"):
            result.interval(slip)


def test_an_interval_for_a_function_is_that_of_a_model_written_in_it():
    rule, mean = asc.AtLeast(1), sp.Symbol("mean")
    families, bounds = mixed_families(6, rule), {a: (0.5, 1), b: (0, 0.5)}
    result = asc.fit(MIXTURE, families, rule, bounds)
    share = (mean - b) / (a - b)
    rewritten = asc.fit(asc.Mixture([share, 1 - share], [a, b]), families, rule, bounds)
    assert result.interval(w * a + (1 - w) * b) == pytest.approx(rewritten.interval(mean), abs=1e-5)


def test_a_start_chooses_between_tied_maxima():
    rule = asc.AtLeast(1)
    families = mixed_families(6, rule)
    one = asc.fit(MIXTURE, families, rule, start={a: 0.9, b: 0.1, w: 0.5})
    other = asc.fit(MIXTURE, families, rule, start={a: 0.1, b: 0.9})
    assert one.estimates["a"] == pytest.approx(other.estimates["b"], abs=1e-5)
    with pytest.raises(ValueError, match="start for a"):
        asc.fit(MIXTURE, families, rule, start={a: 2})


def test_an_earlier_fit_lends_its_numerators_only_if_they_still_hold():
    others = [0.02]
    model = asc.Mendelian(0.01, lambda person: (others[0], p, p))
    template = asc.Family.sibship([0] * 4, copies=[0, 0, None, None])
    truth = asc.Mendelian(0.01, (0.02, 0.5, 0.5))
    families = asc.simulate(truth, template, asc.AtLeast(2), n_families=50, seed=0)
    first = asc.fit(model, families, asc.AtLeast(2))
    for other, rule, is_lent in [
        (0.02, asc.AtLeast(1), True),
        (0.02, asc.ProbandSampling(0.5), True),
        (0.05, asc.AtLeast(1), False),
    ]:
        others[0] = other
        second, fresh = asc.fit(model, families, rule, start=first), asc.fit(model, families, rule)
        assert (second._function.study._data is first._function.study._data) == is_lent
        assert second.log_likelihood == pytest.approx(fresh.log_likelihood)
        assert second.interval(p) == pytest.approx(fresh.interval(p), abs=1e-6)


@pytest.mark.parametrize("intervals", [True, False])
def test_printing_a_fit_does_no_sums(intervals, monkeypatch):
    rule, model = asc.AtLeast(1), asc.Mixture([w, 1 - w], [a, 0.2])
    result = asc.fit(model, mixed_families(6, rule), rule, intervals=intervals)
    monkeypatch.setattr(result._function, "study", None)
    assert ("interval" in repr(result)) == intervals


@pytest.mark.parametrize("patience", [0, 1000])
def test_long_work_shows_progress_and_then_clears_it(patience, monkeypatch, capsys):
    monkeypatch.setattr("ascertain._support.progress.PATIENCE", patience)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    asc.fit(asc.Independent(p), sibships(4, 1, [30, 12, 5]), asc.AtLeast(1))
    printed = capsys.readouterr().err
    assert ("Planning family 1 of 47" in printed) == (not patience)
    assert printed.rpartition("\r")[2] == ""


def test_an_interval_for_a_function_that_is_level_or_turns_at_the_estimate():
    result = asc.fit(asc.Independent(p), sibships(4, 1, [30, 12, 5]), asc.AtLeast(1))
    best, (low, high) = result.estimates["p"], result.interval(p)
    square = result.interval((p - best - 0.001) ** 2)
    assert square == pytest.approx((0, (high - best - 0.001) ** 2), abs=1e-7)
    assert result.interval(lambda x: max(0, best - 0.02 - x["p"])) == pytest.approx(
        (0, best - 0.02 - low), abs=1e-6
    )


@pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
@pytest.mark.parametrize(
    "counts", [(3, 17, 0, 30), (40, 60, 0, 300), (0, 10, 2, 30), (5, 9, 1, 40)]
)
def test_a_ratio_that_is_infinite_somewhere_has_the_interval_of_its_inverse(counts):
    kinds = [(1, True), (1, False), (0, True), (0, False)]
    families = [
        asc.Family([asc.Person("1", copies=copies, affected=ill)])
        for (copies, ill), count in zip(kinds, counts, strict=True)
        for _ in range(count)
    ]
    result = asc.fit(asc.Mendelian(0.1, (b, a, a)), families, asc.RandomSample())
    with np.errstate(divide="ignore"):
        expected = np.divide(1, result.interval(b / a)[::-1])
        assert result.interval(sp.log(a / b)) == pytest.approx(np.log(expected), abs=1e-3)
    assert result.interval(a / b) == pytest.approx(expected, rel=1e-3)
    assert result.interval(lambda x: x["a"] / x["b"]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("model", [asc.Independent(p), asc.Mixture([w, 1 - w], [a, 0.2])], ids=repr)
def test_plausible_points_start_at_the_estimate_and_span_each_interval(model):
    rule = asc.AtLeast(1)
    result = asc.fit(model, mixed_families(6, rule), rule)
    for name, values in result.plausible().items():
        assert values[0] == pytest.approx(result.estimates[name])
        assert (values.min(), values.max()) == pytest.approx(result.interval(name), abs=1e-5)
