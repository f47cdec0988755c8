import pytest

import ascertain as asc

MODEL = asc.Independent(0.5)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (asc.Affected("1"), "person 1 is affected (Y[1] = 1)"),
        (asc.Affected(1, 2), "persons 1 and 2 are both affected (Y[1] = Y[2] = 1)"),
        (asc.AtLeast(2), "at least 2 people are affected (∑ Y[i] ≥ 2)"),
        (
            asc.AtLeast(1, among=["a", "b"]),
            "at least 1 of persons a and b is affected (Y[a] + Y[b] ≥ 1)",
        ),
        (
            asc.Affected(1) & (asc.Affected(2) | asc.Affected(3)),
            "person 1 is affected and (person 2 is affected or person 3 is affected) "
            "(Y[1] = 1 and (Y[2] = 1 or Y[3] = 1))",
        ),
    ],
)
def test_a_rule_says_itself_in_words_and_notation(rule, said):
    assert str(rule) == said
    assert eval(repr(rule), vars(asc)) == rule


def test_ids_stay_text_in_a_notebook():
    assert "<script>" not in asc.Affected("<script>")._repr_html_()


def test_a_count_covers_only_recorded_people_unless_told():
    family = asc.Family.sibship([1, 0, None])
    assert asc.selection_probability(MODEL, family, asc.AtLeast(1)) == 0.75
    assert asc.selection_probability(MODEL, family, asc.AtLeast(1, among=[1, 2, 3])) == 0.875


def test_one_id_is_not_read_as_its_characters():
    assert asc.AtLeast(1, among="12").among == ("12",)


@pytest.mark.parametrize(
    ("statuses", "rule", "message"),
    [
        ([1, 0], asc.Affected("3"), "Family 'F' has no person '3'. Its ids are '1', '2'"),
        ([1, 0], asc.RandomSample() | asc.AtLeast(1, among=[9]), "no person '9'"),
        ([1, 0], asc.Probands(), "nobody marked as a proband"),
        ([None], asc.AtLeast(1), "nobody to count"),
        ([1, 0], asc.AtLeast(1, carriers=True), "has no genotypes"),
        ([1, 0], asc.Probands(carriers=True), "has no genotypes"),
    ],
)
def test_a_rule_that_does_not_fit_the_family_is_refused(statuses, rule, message):
    with pytest.raises(ValueError, match=message):
        asc.selection_probability(MODEL, asc.Family.from_statuses(statuses, name="F"), rule)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (asc.Affected, "at least one id"),
        (lambda: asc.Affected("1", 1), "named twice"),
        (lambda: asc.Affected(1.5), "not an id"),
        (lambda: ~asc.Affected(1), "cannot be negated"),
        (lambda: asc.AtLeast(1.5), "whole number"),
        (lambda: asc.AtLeast(-1), "whole number"),
        (lambda: asc.AtLeast(3, among=[1, 2]), "too few"),
        (lambda: asc.Probands("1"), "True or False"),
        (lambda: asc.Affected(1) and asc.Affected(2), "with & and |"),
        (lambda: asc.Affected(1) & "2", "not a rule"),
    ],
)
def test_a_bad_rule_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
