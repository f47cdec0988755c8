"""Family files as people have them. Every family here is invented."""

from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ascertain as asc

INPUTS = Path(__file__).parents[1] / "inputs"
(CLEAN,) = asc.read_families(INPUTS / "clean.csv")


def column(families, field):
    return [getattr(person, field) for family in families for person in family.people]


def test_a_clean_file():
    assert CLEAN.name == "A"
    assert CLEAN.people[0] == asc.Person("01", sex="male", affected=False)
    assert CLEAN.people[2] == asc.Person("03", "01", "02", "female", True, 1, proband=True)
    assert column([CLEAN], "copies") == [None, 1, 1, 0, 1, 1]


@pytest.mark.parametrize("name", ["spreadsheet.csv", "mother_first.tsv"])
def test_an_untidy_file_gives_the_same_family(name):
    (family,) = asc.read_families(INPUTS / name)
    assert (family.name, set(family.people)) == ("A", set(CLEAN.people))


def test_plink_has_the_same_structure_and_statuses():
    (family,) = asc.read_families(INPUTS / "plink.fam")
    assert family.people == tuple(replace(p, copies=None, proband=False) for p in CLEAN.people)


def test_a_data_frame_and_a_workbook(tmp_path):
    frame = pd.read_csv(INPUTS / "clean.csv", dtype=str)
    assert asc.read_families(frame) == asc.read_families(frame.set_index("id")) == [CLEAN]
    numbers = asc.read_families(pd.read_csv(INPUTS / "clean.csv"))
    assert column(numbers, "father") == [None, None, "1", "1", "1", "1"]
    workbook = openpyxl.Workbook()
    for row in [["Our families"], [], list(frame.columns), *frame.fillna("").values.tolist()]:
        workbook.active.append(row)
    workbook.save(tmp_path / "families.xlsx")
    assert asc.read_families(tmp_path / "families.xlsx") == [CLEAN]


def test_a_workbook_is_never_read_in_part(tmp_path):
    def saved(*sheets):
        workbook = openpyxl.Workbook()
        for rows in sheets:
            sheet = workbook.create_sheet()
            for row in [["family", "id", "affected"], *rows]:
                sheet.append(row)
        workbook.save(tmp_path / "families.xlsx")
        return tmp_path / "families.xlsx"

    with pytest.raises(ValueError, match="several of its sheets"):
        asc.read_families(saved([["A", "a", "yes"]], [["B", "b", "yes"]]))
    with pytest.raises(ValueError, match="C2 holds a formula"):
        asc.read_families(saved([["A", "a", '=IF(1,"yes")']]))


def test_choosing_a_phenotype_leaves_plain_words_their_meaning(read):
    text = "id,phenotype\na,bad\nb,mild\nc,affected\nd,not examined"
    (family,) = read(text, affected="bad", codes={"affected": {"Mild": "no"}})
    assert family.statuses == (1, 0, 1, None)


def test_a_word_for_unknown_means_the_same_in_every_column(read):
    (family,) = read("id,father,mother,affected,proband,age\na,unk,unk,unk,unk,unk")
    assert family.people == (asc.Person("a"),)


def test_a_missing_parent_is_added_with_a_note(read):
    with pytest.warns(asc.FileNote, match="father of aunt and dad. They were given the same one"):
        (family,) = asc.read_families(INPUTS / "one_parent.csv")
    assert family.people[-1] == asc.Person(family.people[1].father, sex="male")
    with pytest.warns(asc.FileNote, match="added 'pa', with no records"):
        read("F kid pa ma 1 2\nF ma 0 0 2 1")


def test_an_ambiguous_status_is_refused_until_it_is_settled():
    path = INPUTS / "ambiguous_status.csv"
    with pytest.raises(ValueError, match="pass affected=1"):
        asc.read_families(path)
    assert asc.read_families(path, affected=1)[0].statuses == (0, 1, 1)
    assert asc.read_families(path, affected=2)[0].statuses == (None, 0, 0)


def test_all_faults_come_in_one_message_with_their_lines():
    with pytest.raises(ValueError, match="cannot be read") as error:
        asc.read_families(INPUTS / "three_faults.csv")
    assert str(error.value).splitlines()[1:] == [
        "  lines 2, 4: 'ann' is named as a father but is female.",
        "  lines 4, 5: the id 'cal' is used more than once.",
        "  line 6: the status 'perhaps' should be yes or no.",
    ]


def test_impossible_genotypes_are_read_and_stop_the_analysis():
    families = asc.read_families(INPUTS / "impossible.csv")
    with pytest.raises(ValueError, match=r"dad has 0, mum has 0, kid has 1.*New mutations"):
        asc.log_likelihood(asc.Mendelian(0.01, (0, 0.5, 0.5)), families, asc.Probands())


@pytest.mark.parametrize(
    ("text", "options", "statuses", "copies"),
    [
        (
            "#FID IID PAT MAT SEX PHENOTYPE\nF a 0 0 1 1\nF b 0 0 2 -9\nF c a b 1 2",
            {},
            "0?1",
            "???",
        ),
        ("F\tfather 0  0\t1 1\nF mother\t0 0 2 0\nF proband father mother 1 2", {}, "0?1", "???"),
        ("#id\tfather\tmother\tphenotype\na\t0  0\t1\nb 0\t0\t1\nc a  b\t2", {}, "001", "???"),
        ("F,a,0,0,1,-9\nF,b,0,0,2,-9\nF,c,a,b,1,-9", {}, "???", "???"),
        ("F a 0 0 1 1 1 1\nF b 0 0 2 1 0 0\nF c a b 1 2 2 1", {"name": "x.pre"}, "001", "0?1"),
        ("F a 0 0 1 1 3 G G\nF b 0 0 2 1 1 A G\nF c a b 1 2 1 A G", {"variant": "G"}, "001", "211"),
        (
            '"ped" "id" "father" "mother" "affected"\n"1" 7 1 0 0 0\n"2" 7 2 0 0 NA\n"3" 7 3 1 2 1',
            {},
            "0?1",
            "???",
        ),
        (
            " ped id fid mid phenotype carrier\n 1 1 0 0 mild .\n 1 2 0 0 . neg\n 1 3 1 2 bad het",
            {"affected": "bad", "codes": {"affected": {"mild": "no"}}},
            "0?1",
            "?01",
        ),
        (
            "PedID\tIndID\tMother\tFather\tSex\tAff\tAge\tGeno\tFPTP\n"
            "P\t1\t0\t0\tM\tunaff\t70\tNeg\t0\nP\t2\t0\t0\tF\t.\t.\t.\t0\nP\t3\t2\t1\tF\tBrCa\t41\tHom\t1",
            {},
            "0?1",
            "0?2",
        ),
    ],
)
def test_other_tools_layouts(read, text, options, statuses, copies):
    (family,) = read(text, **options)
    assert family.people[2].father == family.people[0].id
    for field, expected in [("affected", statuses), ("copies", copies)]:
        assert column([family], field) == [None if x == "?" else int(x) for x in expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("##CanRisk 3\n", "a CanRisk file"),
        ("##fileformat=VCFv4.2\n", "a VCF file"),
        ("9 1 0 0 3 0 0 2 0 1 1 1 Ped: 9 Per: 1", "post-makeped"),
        ("F a 0 0 1 1 A A C C", "several variants"),
        ("F a 0 0 1 1 1 2", "which is the variant"),
        ("F a 0 0 1 0\nF b 0 0 2 1", "coded in two ways"),
        ("F a 0 0 1 1\nF b 0 0 2", "line 2, has 5 columns|line 1, has 6"),
        ("F a 0 0 1 2\nF b a b 2 1", "'b' is their own ancestor"),
        ("id,affected\na,0\nb,1\nc,2", "coded in two ways"),
        ("id,phenotype\na,mild\nb,severe", "which phenotypes count"),
        ("id,phenotype\na,unaff\nb,deceased", "which phenotypes count"),
        ("Family name,id,affected\nA,a,yes", "none headed 'family'"),
        ("family,id,affected\n#12,a,yes\n13,b,no", "a comment or a person"),
        (
            "id,father,mother,affected\na,,,no\nb,,,no\nc,a,b,yes\nd,,,no\ne,,,no\nf,d,e,yes",
            "several separate pedigrees",
        ),
        ("id,affected,carrier\na,yes,2", "the genotype '2'"),
        ("id,affected,status\na,yes,dead", "two columns for the same thing"),
        ("id,affected,father\na,yes,", "no 'mother' column"),
        ("id,sex,ill\na,1,yes", "no 'affected' column"),
        ("id,affected\na,yes,1\nb,no", "more cells than"),
        ("family,id,affected\nA,a,yes\n,b,no", "line 3: the family is blank"),
        ("id,father,mother,affected\n01,,,no\n02,,,no\n03,1,2,yes", "'1' is named as a father but"),
        ("id,affected,age,onset\na,yes,30,40", "line 2: Person 'a': onset"),
        ("id sex affected\na 1 yes\nb   no", "line 3 has too few cells"),
        ("id,affected\n", "lists nobody"),
        ("", "lists nobody"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_by_name(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


labels = st.sampled_from(
    ["0", "007", "NA", "-9", "=1+1", "'@x", "#3", "Zoë; «a»", 'a,"b"', "id", "王"]
)
records = st.fixed_dictionaries(
    {
        "affected": st.sampled_from([True, False, None]),
        "copies": st.sampled_from([0, 1, 2, None]),
        "proband": st.booleans(),
        "dead": st.booleans(),
        "age": st.none() | st.floats(50, 100),
        "liability": st.sampled_from([None, 3, "over 50"]),
    }
)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(labels, st.lists(labels, min_size=3, max_size=3, unique=True), records, records)
def test_writing_and_reading_back_loses_nothing(tmp_path, suffix, name, ids, first, second):
    child = asc.Person(*ids, **second, onset=12.5 if second["affected"] else None)
    family = asc.Family([child, asc.Person(ids[1], sex="male", **first), asc.Person(ids[2])], name)
    asc.write_families([family, CLEAN], tmp_path / f"out.{suffix}")
    assert asc.read_families(tmp_path / f"out.{suffix}") == [family, CLEAN]


def test_a_write_that_would_lose_something_leaves_the_old_file(tmp_path):
    asc.write_families(CLEAN, tmp_path / "out.csv")
    with pytest.raises(ValueError, match="would not read back"):
        asc.write_families(asc.Family([asc.Person("1.0")]), tmp_path / "out.csv")
    assert asc.read_families(tmp_path / "out.csv") == [CLEAN]
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]
