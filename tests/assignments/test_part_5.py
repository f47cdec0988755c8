"""The Part V assignment's keys, against separate working from the wording of its questions."""

import pytest
from scipy import stats
from supplied import hand_out, marks_for_judgement_and_calculation

import ascertain as asc


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    return hand_out("part-5", tmp_path_factory.mktemp("part-5"), 8)


def test_the_correlation_gives_back_the_concordance(exercises):
    for variant in exercises["1"]["variants"]:
        risk = float(variant["values"]["risk"])
        concordance, (rho,) = float(variant["values"]["second"]), variant["keys"]["1b"]["answer"]
        pair = stats.multivariate_normal(cov=[[1, rho], [rho, 1]])
        assert pair.cdf([stats.norm.ppf(risk)] * 2) / risk == pytest.approx(concordance, rel=3e-3)


def test_one_more_carrier(exercises):
    for variant in exercises["2"]["variants"]:
        x, count = variant["values"], 2 if "both" in variant["values"]["who"] else 1
        share = int(x["per_hundred"]) / 100
        model = asc.Mixture([share, 1 - share], [float(x["high"]), float(x["low"])])
        family, rule = asc.Family.from_statuses([1] * (count + 1)), asc.Affected(*"12"[:count])
        assert variant["keys"]["2b"]["answer"] == pytest.approx(
            [asc.likelihood(model, family, rule)]
        )


def test_at_least_half_the_marks_are_for_judgement(exercises):
    assert marks_for_judgement_and_calculation(exercises) == [20, 20]
