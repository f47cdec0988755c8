import pickle

import numpy as np
import pytest

from ascertain import Family, Person


def test_from_statuses_numbers_people_and_keeps_unknown_apart_from_no():
    family = Family.from_statuses([True, np.int64(0), None, 1.0], probands=1, name="A")
    assert [person.id for person in family.people] == ["1", "2", "3", "4"]
    assert family.statuses == (1, 0, None, 1)
    assert family.n_affected == 2
    assert family.people[0] == Person("1", affected=True, proband=True)
    assert pickle.loads(pickle.dumps(family)) == family


def test_a_sibship_has_parents_with_no_status():
    father, mother, child = Family.sibship([1]).people
    assert (father.sex, mother.sex) == ("male", "female")
    assert father.affected is mother.affected is None
    assert (child.id, child.father, child.mother) == ("1", father.id, mother.id)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"affected": 2}, "status is 2, but must be 1, 0 or None"),
        ({"affected": "0"}, "status is '0'"),
        ({"affected": float("nan")}, "status is nan"),
        ({"sex": "M"}, "sex is 'M'"),
        ({"copies": 3}, "copies is 3"),
        ({"proband": "no"}, "proband is 'no'"),
        ({"age": -1}, "age is -1"),
        ({"age": 30, "onset": 40}, "after the age"),
        ({"affected": 0, "onset": 40}, "status is unaffected"),
        ({"liability": [1]}, "liability is"),
    ],
)
def test_a_bad_field_names_the_person_and_the_value(fields, message):
    with pytest.raises(ValueError, match=f"Person 'kid'.*{message}"):
        Person("kid", **fields)


def test_all_of_a_pedigrees_faults_come_in_one_message():
    people = [
        Person("a", sex="female"),
        Person("a", sex="female"),
        Person("b", father="a", mother="ghost"),
        Person("c", father="d"),
        Person("d", father="c", mother="a"),
    ]
    with pytest.raises(ValueError, match="Family 'Ng'") as error:
        Family(people, name="Ng")
    for fault in [
        "'a' is used more than once",
        "'a' is named as a father but is female",
        "'ghost' is named as a mother but is not in the family",
        "'a' is named as both",
        "'c' has one parent",
        "is their own ancestor",
    ]:
        assert fault in str(error.value)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Family([]), "has 0 people"),
        (lambda: Family([1, 0]), "use Family.from_statuses"),
        (lambda: Family.from_statuses(4), "must be a list"),
        (lambda: Family.from_statuses([1, 0], probands="3"), "no proband '3'"),
        (lambda: Family.from_statuses([0] * 10_001), "1 to 10,000"),
        (lambda: Person(""), "not an id"),
    ],
)
def test_a_bad_family_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
