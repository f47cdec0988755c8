"""Identical twins in a pedigree have one genotype between them."""

from pathlib import Path

import numpy as np
import pytest

import ascertain as asc

PARENTS = [asc.Person("dad", sex="male", copies=1), asc.Person("mum", sex="female", copies=0)]
MODEL = asc.Mendelian(0.001, (0, 0.6, 0.6))
HEAD = "id,father,mother,sex,affected,carrier,{}\nd,,,m,no,yes,\nm,,,f,no,no,\n"


def child(id, affected=True, copies=1, **more):
    return asc.Person(id, "dad", "mum", affected=affected, copies=copies, **more)


@pytest.fixture
def read(tmp_path):
    def reading(heading, *marks, **options):
        rows = "".join(f"{n},d,m,f,yes,yes,{mark}\n" for n, mark in enumerate(marks, start=1))
        (tmp_path / "twins.csv").write_text(HEAD.format(heading) + rows)
        (family,) = asc.read_families(tmp_path / "twins.csv", **options)
        return sorted([x.id for x in twins] for twins in family.twins_by_mark.values())

    return reading


def test_twins_are_one_meiosis():
    proband = child("p", proband=True)
    twins = asc.Family([*PARENTS, proband, child("a", twin="x"), child("b", twin="x")])
    assert asc.bayes_factor(MODEL, twins) == pytest.approx(2, rel=0.01)
    assert asc.bayes_factor(asc.Shared(MODEL, 0.3), twins) == pytest.approx(2, rel=0.01)
    one = asc.Family([*PARENTS, proband, child("a")])
    assert asc.lod(MODEL, twins) == pytest.approx(asc.lod(MODEL, one), abs=1e-3)
    (own_twin,) = asc.read_families(Path(__file__).parents[1] / "inputs" / "twins.csv")
    assert asc.bayes_factor(MODEL, own_twin) == pytest.approx(2, rel=0.01)  # from the father alone


@pytest.mark.parametrize("chromosome", ["autosomal", "X"])
def test_twins_are_like_one_person_with_two_statuses_and_both_sets_of_children(chromosome):
    def family(*twins, second):
        return asc.Family(
            [
                asc.Person("dad", sex="male"),
                asc.Person("mum", sex="female", affected=True),
                *twins,
                *(asc.Person(x, sex="female") for x in "vw"),
                asc.Person("c", "a", "v", "female", True, 1),
                asc.Person("d", second, "w", "female", False),
            ]
        )

    risks = np.array([0.1, 0.5, 0.8])
    twins = family(child("a", True, None, twin=1), child("b", False, None, twin=1), second="b")
    found = asc.likelihood(asc.Mendelian(0.1, risks, chromosome), twins, asc.RandomSample())
    merged = asc.Mendelian(0.1, lambda x: risks * (1 - risks) if x.id == "a" else risks, chromosome)
    expected = asc.likelihood(
        merged, family(child("a", True, None), second="a"), asc.RandomSample()
    )
    assert found == pytest.approx(expected)


def test_both_count_towards_a_rule_and_are_simulated_alike():
    family = asc.Family([*PARENTS, child("a", twin="x"), child("b", twin="x")])
    assert asc.selection_probability(
        asc.Mendelian(0.5, (0.1, 0.1, 0.9)), family, asc.AtLeast(2)
    ) == (pytest.approx(0.75 * 0.1**2 + 0.25 * 0.9**2))
    drawn = asc.simulate(MODEL, family, asc.AtLeast(1), n_families=200, seed=0)
    assert all(x.people[2].copies == x.people[3].copies for x in drawn)
    assert {x.n_affected for x in drawn} == {1, 2}


def test_one_twins_test_serves_for_both():
    family = asc.Family([*PARENTS, child("a", twin="x"), child("b", None, None, twin="x")])
    assert family.people[3].copies == 1
    assert asc.Person("a", twin=0).twin is None
    result = asc.counsel(MODEL, family, "b")
    assert (result.risk.estimate, result.if_not) == (0.6, None)


@pytest.mark.parametrize(
    ("children", "message"),
    [
        ([child("a", twin="x"), child("b", twin="y")], "nobody with the same parents"),
        ([child("a", twin="x"), child("b", copies=0, twin="x")], "genotypes differ"),
        ([child("a", sex="male", twin=1), child("b", sex="female", twin=1)], "sexes differ"),
        ([child(x, twin="yes") for x in "abcd"], "each pair its own mark"),
    ],
)
def test_impossible_twins_are_refused(children, message):
    with pytest.raises(ValueError, match=message):
        asc.Family([*PARENTS, *children])


def test_a_twins_correlation_is_not_lent_to_their_siblings():
    family = asc.Family([*PARENTS, child("a", twin="x"), child("b", twin="x"), child("c")])
    with pytest.raises(ValueError, match="only one correlation"):
        asc.likelihood(asc.Shared(MODEL, 0.2, identical=0.4), family, asc.AtLeast(1))


@pytest.mark.parametrize(
    ("heading", "marks", "expected"),
    [
        ("MZtwin", [1, 1, 0], [["1", "2"]]),
        ("MZ twin", ["a", "b", "a", "b"], [["1", "3"], ["2", "4"]]),
        ("mz", ["yes", "no", "Yes"], [["1", "3"]]),
        ("Twin", ["MZ", "MZ", "DZ", "DZ"], [["1", "2"]]),
        ("twin", ["MZ1", "MZ1", "MZ2", "MZ2"], [["1", "2"], ["3", "4"]]),
        ("mztwin", ["E", "E", "F", "F"], [["1", "2"], ["3", "4"]]),
        ("mztwin", ["MZFF", "MZFF", "DZFF", "DZFF"], [["1", "2"]]),
        ("twin", ["DZ1", "fraternal", ""], []),
    ],
)
def test_marks_in_a_file(read, heading, marks, expected):
    assert read(heading, *marks) == expected


def test_a_mark_that_does_not_give_the_kind_is_asked_about(read):
    with pytest.raises(ValueError, match="whether they are identical"):
        read("twin", 2, 2)
    assert read("twin", 2, 2, columns={"mztwin": "twin"}) == [["1", "2"]]
    assert read("twin", 2, 2, codes={"twin": {"2": "dz"}}) == []
    for heading, mark in [("mztwin", "UZ"), ("MZID", 1), ("monozygotic", 1)]:
        with pytest.raises(ValueError, match=heading):
            read(heading, mark, mark)
    with pytest.raises(ValueError, match=r"line 4: '1' is marked"):
        read("mztwin", 2, 1)  # Each gives the other's id.


def test_twins_are_written_and_read_back(tmp_path):
    family = asc.Family([*PARENTS, child("a", twin="x"), child("b", twin="x")], "F")
    for name in ("twins.csv", "twins.xlsx", "twins.xlsx"):
        asc.write_families(family, tmp_path / name)
        assert asc.read_families(tmp_path / name) == [family]
