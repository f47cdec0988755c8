"""The Part IV assignment's keys, against separate working from the wording of its questions."""

import math

import pytest
from scipy import stats
from supplied import hand_out, marks_for_judgement_and_calculation

import ascertain as asc


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    return hand_out("part-4", tmp_path_factory.mktemp("part-4"), 12)


def test_two_ages(exercises):
    for variant in exercises["1"]["variants"]:
        x = {name: float(value) for name, value in variant["values"].items()}
        law = stats.weibull_min(
            x["shape"], scale=70 / (-math.log(1 - x["risk"])) ** (1 / x["shape"])
        )
        expected = law.pdf(x["onset"]) / law.cdf(min(x["age"], x["limit"]))
        assert variant["keys"]["1b"]["answer"] == pytest.approx([expected])


def test_the_cascade(exercises):
    people = [
        ("gf", None, None, None, None, 1),
        ("gm", None, None, None, None, 0),
        ("he", None, None, None, None, 0),
    ]
    woman, son = (
        asc.Person("she", "gf", "gm", affected=False, age=50),
        asc.Person("son", "he", "she", affected=False, age=0),
    )
    family = asc.Family([*(asc.Person(*row) for row in people), woman])
    for variant in exercises["3"]["variants"]:
        curve = asc.RiskTable(
            [1, 50, 75], [0, *(int(variant["values"][x]) / 100 for x in ("early", "late"))]
        )
        model = asc.Mendelian(0.001, (0, curve, curve))
        hers, his = (
            asc.counsel(model, asc.Family([*family.people, son]), x, by=75) for x in ("she", "son")
        )
        found = [variant["keys"][id]["answer"][0] for id in ("3a", "3b", "3c")]
        assert found == pytest.approx(
            [hers.carrier.estimate, hers.risk.estimate, his.risk.estimate]
        )


def test_at_least_half_the_marks_are_for_judgement(exercises):
    assert marks_for_judgement_and_calculation(exercises) == [27, 17]
