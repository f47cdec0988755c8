"""The Part III assignment's keys, against separate working from the wording of its questions."""

import plain_sibships
import pytest
from supplied import hand_out, marks_for_judgement_and_calculation


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    return hand_out("part-3", tmp_path_factory.mktemp("part-3"), 20)


def test_a_weight_of_your_own(exercises):
    for variant in exercises["2"]["variants"]:
        ratio, reported = (float(variant["values"][name]) for name in ("ratio", "reported"))
        (f,) = variant["keys"]["2b"]["answer"]
        both, one = ratio * f * f, 2 * f * (1 - f)
        assert both / (both + one) == pytest.approx(reported)


def test_the_literatures_figure_is_what_that_penetrance_gives(exercises):
    for variant in exercises["5"]["variants"]:
        (f,) = variant["keys"]["5a"]["answer"]
        sibships = plain_sibships.every_sibship(2, (0, f), 1)
        mean = sum(chance * plain_sibships.estimate("naive", [each]) for each, chance in sibships)
        assert mean == pytest.approx(float(variant["values"]["naive"]))


def test_one_healthy_carrier_has_the_chapters_factor(exercises):
    for variant in exercises["3"]["variants"]:
        gamma, beta, _ = map(float, variant["values"]["penetrance"].strip("()").split(","))
        expected = 2 * (1 - beta) / (2 - beta - gamma)
        assert variant["keys"]["3c"]["answer"] == pytest.approx([expected], rel=0.005)


def test_at_least_half_the_marks_are_for_judgement(exercises):
    assert marks_for_judgement_and_calculation(exercises) == [24, 19]
