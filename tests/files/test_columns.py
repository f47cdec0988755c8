"""Every column is read, or asked about, or listed as ignored. Every family here is invented."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ascertain as asc
from ascertain.course.graded.roster import read_roster

INPUTS = Path(__file__).parents[1] / "inputs"
TEXT = (INPUTS / "aged.csv").read_text()
(AGED,) = asc.read_families(INPUTS / "aged.csv")
CURVES = asc.Mendelian(0.001, (asc.Weibull(0.02, 4), *[asc.Weibull(0.6, 4)] * 2))
FLAT = asc.Mendelian(0.001, (0.02, 0.6, 0.6))
TRIO = "id,father,mother,sex,affected,carrier\na,,,m,{},{}\nb,,,f,{},{}\nc,a,b,m,{},{}\n"


def values(families, field):
    return [getattr(person, field) for family in families for person in family.people]


def renamed(old, new):
    headings, rest = TEXT.split("\n", 1)
    return ",".join(new if x == old else x for x in headings.split(",")) + "\n" + rest


@pytest.mark.parametrize(
    "name", ["long_headings.csv", "sex_0_1.csv", "words.csv", "coloured_cell.xlsx"]
)
def test_ordinary_headings_and_words_give_the_same_family(name):
    assert asc.read_families(INPUTS / name) == [AGED]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("age_999.csv", "line 5: the age '999'"),
        ("yes_1_no_2.csv", "probands would be healthy"),
        ("stray_quote.csv", "line 4 opens a quotation mark"),
        ("compound.ped", "variant='T'"),
    ],
)
def test_what_is_wrong_or_open_is_named(name, message):
    with pytest.raises(ValueError, match=message):
        asc.read_families(INPUTS / name)


def test_yes_1_no_2_is_caught_by_the_probands_or_by_the_onsets(read):
    text = (INPUTS / "yes_1_no_2.csv").read_text()
    for ignored in (["age", "onset"], ["proband"]):
        with pytest.raises(ValueError, match="coded in two ways"):
            read(text, columns={"ignore": ignored})
    assert read(text, affected=1) == [AGED]


def test_alleles_that_are_run_together():
    families = asc.read_families(INPUTS / "compound.ped", variant="T")
    assert values(families, "copies") == [0, 1, 1, 1, 0, None]
    assert values(families, "sex")[-1] is None


def test_a_lone_age_column_opens_and_stops_whatever_uses_ages(tmp_path):
    with pytest.warns(asc.FileNote, match="one column of ages"):
        families = asc.read_families(INPUTS / "one_age.csv")
    assert values(families, "age") == [78, 58, 44, 49, 47, 41]
    assert asc.bayes_factor(FLAT, families) == asc.bayes_factor(FLAT, AGED)
    for use in [
        lambda: asc.bayes_factor(CURVES, families),
        lambda: asc.log_likelihood(CURVES, families, asc.Probands()),
        lambda: asc.fill_ages(families),
        lambda: asc.write_families(families, tmp_path / "copy.csv"),
    ]:
        with pytest.raises(ValueError, match=r"columns=\{'time': 'age'\}"):
            use()
    told = asc.read_families(INPUTS / "one_age.csv", columns={"time": "age"})
    assert values(told, "onset") == values([AGED], "onset")
    assert values(told, "age") == [78, None, None, 49, 47, 41]
    assert asc.bayes_factor(CURVES, told) == asc.bayes_factor(CURVES, AGED)
    assert not asc.read_families(INPUTS / "one_age.csv", columns={"age": "age"})[0].source.doubts


def test_time_may_stand_beside_age_unless_it_is_follow_up(read):
    text = "id,status,time,current age\na,1,44,52\nb,0,{},60\nc,0,,30\n"
    families = read(text.format(58))
    assert values(families, "onset") == [44, None, None]
    assert values(families, "age") == [52, 58, 30]
    with pytest.raises(ValueError, match="years of follow-up"):
        read(text.format(4))


@pytest.mark.parametrize(
    "text",
    [
        "ped id fid mid sex phenotype carrier proband age\n"
        "1 1 0 0 1 nonaff . . 70\n1 2 0 0 2 . neg . .\n1 3 1 2 2 Gout het 1 41",
        "PedID IndID Father Mother Sex Aff Age Geno FPTP\n"
        "P 1 0 0 M Unaff 70 0 0\nP 2 0 0 F UnknAff 0 neg 0\nP 3 1 2 F Gout 41 het 1",
    ],
    ids=["shinyseg", "COOL"],
)
def test_a_layout_can_define_its_age_column(read, text):
    families = read(text)
    assert values(families, "age") == [70, None, None]
    assert values(families, "onset") == [None, None, 41]
    assert values(families, "copies") == [None, 0, 1]


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("father", "Vater"),
        ("affected", "Gout"),
        ("sex", "Geschlecht"),
        ("proband", "First seen"),
        ("age", "Edad"),
        ("age", "Age (months)"),
        ("onset", "When"),
        ("carrier", "BRCA1 genotype"),
        ("family", "Household"),
    ],
)
@pytest.mark.filterwarnings("ignore::ascertain.FileNote")
def test_a_column_under_a_strange_heading_is_never_lost_in_silence(read, name, heading):
    def use():
        (family,) = read(renamed(name, heading))
        for topic in ("age", "sex", "proband"):
            family.require_settled(topic)

    with pytest.raises(ValueError, match=f"columns=..{name}") as error:
        use()
    assert heading in str(error.value)
    assert read(renamed(name, heading), columns={name: heading}) == [AGED]


def test_genotypes_and_parents_are_known_by_their_cells(read):
    with pytest.raises(ValueError, match="'MLH1' among its columns, and none headed 'carrier'"):
        read("id,affected,MLH1\na,yes,het\nb,no,neg")
    with pytest.raises(ValueError, match="none headed 'father'"):
        read("id,P,M,affected\na,,,no\nb,,,no\nc,a,b,yes")
    with pytest.raises(ValueError, match="'Site' among its columns, and none headed 'family'"):
        read("Site,id,affected\nK1,a,yes\nK1,b,no\nK2,c,yes\nK2,d,no")
    for columns in ({"ignore": "MLH1"}, {"carrier": None}):
        (family,) = read("id,affected,MLH1\na,yes,het\nb,no,neg", columns=columns)
        assert family.source.ignored == ["MLH1"]


def test_a_file_can_be_read_with_no_known_heading_or_by_number(read):
    told = {"id": "Nom", "affected": "Malade"}
    assert read(
        "Titre\nNom;Malade\na;oui\nb;non",
        columns=told,
        codes={"affected": {"oui": "yes", "non": "no"}},
    )[0].statuses == (1, 0)
    plink = "F a 0 0 1 1 A A C C\nF b 0 0 2 1 A G C T\nF c a b 1 2 A A T C"
    families = read(plink, columns={"allele1": 9, "allele2": 10}, variant="T")
    assert values(families, "copies") == [0, 1, 1]


@pytest.mark.parametrize(
    ("cells", "options", "statuses", "copies"),
    [
        ("none . none . yes .", {}, [0, 0, 1], [None] * 3),
        ("False none None yes True yes", {}, [0, None, 1], [0, 1, 1]),
        ("U .|. U obligate A hemi", {}, [0, 0, 1], [None, 1, 1]),
        ("no A/A no A/G yes G/A", {"variant": "G"}, [0, 0, 1], [0, 1, 1]),
        ("no 1/1 no 1/2 yes 2/2", {"variant": 2}, [0, 0, 1], [0, 1, 2]),
        ("no . unsure . yes .", {"codes": {"status": {"unsure": "?"}}}, [0, None, 1], [None] * 3),
        ("0 . 1 . 2 .", {"affected": [1, 2]}, [0, 1, 1], [None] * 3),
    ],
)
def test_words_for_statuses_and_genotypes(read, cells, options, statuses, copies):
    families = read(TRIO.format(*cells.split()), **options)
    assert (values(families, "affected"), values(families, "copies")) == (statuses, copies)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ("uncertain . no . gout .", {"affected": "gout"}, "not settled: 'uncertain'"),
        ("gotu . no . gout .", {"affected": "gout"}, "not settled: 'gotu'"),
        ("0 . 2 . 1 .", {"affected": 1}, "not settled: '0', '2'"),
        ("none . no . yes .", {}, "'none' could mean unaffected or unknown"),
        ("- . - . yes .", {}, "'-' could mean unaffected or unknown"),
        ("no - no yes yes yes", {}, "'-' could mean no variant or unknown"),
        ("no 1/1 no 1/2 yes 1/2", {}, "which is the variant"),
    ],
)
def test_a_word_that_could_mean_two_things_is_asked_about(read, cells, options, message):
    with pytest.raises(ValueError, match=message):
        read(TRIO.format(*cells.split()), **options)


def test_the_parents_show_how_0_and_1_stand_for_the_sexes(read):
    text = "id,father,mother,sex,affected\na,,,0,no\nb,,,1,no\nc,a,b,1,yes"
    assert values(read(text), "sex") == ["male", "female", "female"]
    with pytest.raises(ValueError, match="parents do not show"):
        read("id,sex,affected\na,0,no\nb,1,yes")
    assert values(read("F a 0 0 0 1\nF b 0 0 1 2"), "sex") == [None, "male"]


def test_a_male_with_one_allele_is_on_the_x(read):
    families = read("F a 0 0 1 1 1 0\nF b 0 0 2 1 1 2\nF c a b 1 2 2 0", name="x.pre")
    assert values(families, "copies") == [0, 1, 1]
    assert asc.ld_lod(asc.Mendelian(0.01, (0, 0, 1), "X"), families) > 0
    with pytest.raises(ValueError, match="line 1, has a genotype with only one allele"):
        asc.ld_lod(FLAT, families)
    with pytest.raises(ValueError, match="line 2: the genotype '2 0'"):
        read("F a 0 0 1 1 1 1\nF b 0 0 2 1 2 0", name="x.pre")


def test_plink_2_headings_and_deaths(read):
    assert read("#FID IID PAT MAT SEX PHENO1\nF a 0 0 1 2\nF b 0 0 2 1")[0].statuses == (1, 0)
    families = read("id,affected,current age,age at death\na,no,50,\nb,no,,61\nc,no,90,70")
    assert (values(families, "age"), values(families, "dead")) == ([50, 61, 70], [0, 1, 1])
    (family,) = read("id,affected,deceased\na,no,in 1990")
    assert family.source.ignored == ["deceased"]


def test_someone_tied_to_nobody_stops_any_analysis(read):
    families = asc.read_families(INPUTS / "unlinked.csv")
    for use in [
        lambda: asc.bayes_factor(FLAT, families),
        lambda: asc.log_likelihood(FLAT, families, asc.Probands()),
        lambda: asc.log_likelihood(asc.Independent(0.5), families, asc.Probands()),
    ]:
        with pytest.raises(ValueError, match="no tie between 'k4'"):
            use()
    (family,) = asc.read_families(INPUTS / "unlinked.csv", drop_unlinked=True)
    assert family.people == families[0].people[:-1]
    assert "k4" in family.source.notes[0]
    # A sibling with a household of his own is cut off together with it.
    household = "Q,w,,,female,no,neg,\nQ,kid,k4,w,male,yes,het,\n"
    with pytest.raises(ValueError, match="no tie between 'k4', 'w', 'kid'"):
        asc.bayes_factor(FLAT, read((INPUTS / "unlinked.csv").read_text() + household))


def test_one_blank_or_mistyped_parent_does_not_make_a_half_sibling(read):
    with pytest.raises(ValueError, match=r"line 5: 'gp\.' is named as a father"):
        read(TEXT.replace("ben,gp,", "ben,gp.,"))
    with pytest.warns(asc.FileNote):
        families = read(TEXT.replace("ben,gp,", "ben,,"))
    with pytest.raises(ValueError, match="'ben', a child of 'gm', has no father"):
        asc.bayes_factor(FLAT, families)


def test_a_faulty_family_can_be_set_aside(read):
    text = TEXT + "X,me,me,me,male,perhaps,,,,\n"
    assert read(text, set_aside="X") == [AGED]
    with pytest.raises(ValueError, match="no family 'Y'"):
        read(text, set_aside="Y")


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["", "ok", '"open', 'tall 6"', '"a\nb, c"', '"x""y"']),
        min_size=6,
        max_size=6,
    )
)
def test_quotation_marks_never_lose_a_person(read, notes):
    rows = zip(TEXT.splitlines(), ["notes", *notes], strict=True)
    try:
        outcome = read("".join(f"{row},{note}\n" for row, note in rows))
    except ValueError as error:
        outcome = str(error)
    assert outcome == [AGED] or ('"open' in notes and "line" in outcome)


def workbook_of(rows, **other_sheets):
    workbook = openpyxl.Workbook()
    for sheet, its_rows in [
        (workbook.active, rows),
        *((workbook.create_sheet(title), x) for title, x in other_sheets.items()),
    ]:
        for row in its_rows:
            sheet.append(row)
    return workbook


ROWS = [line.split(",") for line in TEXT.splitlines()]


def damaged_workbooks():
    saved = io.BytesIO()
    workbook_of(ROWS).save(saved)
    garbled = io.BytesIO()
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(garbled, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name)[: 600 if "sheet1" in name else None])
    return [saved.getvalue()[:2000], garbled.getvalue()]


@pytest.mark.parametrize("reader", [asc.read_families, read_roster])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        *((each, "is damaged, or is not an Excel workbook") for each in damaged_workbooks()),
        (bytes(range(256)) * 4, "is damaged, or is not text"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "old Excel file, or a workbook with a password"),
        (TEXT[:-14].encode(), "ends in the middle of line 7"),
        (b'id,name,affected\n1,"Ann,yes\n2,Bo,no\n3,Cy,no\n', "line 2 opens a quotation mark"),
        (b"id,name,affected\n1,Lee, Ann,yes\n2,Bo,no\n", "line 2, has more cells"),
    ],
    ids=range(7),
)
def test_damage_is_named_in_family_files_and_rosters(tmp_path, reader, content, message):
    (tmp_path / "table.xlsx").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        reader(tmp_path / "table.xlsx")


def test_writing_keeps_a_workbooks_other_sheets(tmp_path):
    path, fewer = tmp_path / "study.xlsx", asc.Family(AGED.people[:3], "W")
    workbook_of(ROWS, Budget=[["Tubes", 40, "=B1*2"]]).save(path)
    asc.write_families(fewer, path)
    assert asc.read_families(path) == [fewer]
    workbook = openpyxl.load_workbook(path)
    assert workbook.sheetnames == ["Sheet", "Budget"]
    assert list(workbook["Budget"].values) == [("Tubes", 40, "=B1*2")]


@pytest.mark.parametrize("extra", ["chart", "column"])
def test_writing_refuses_to_lose_part_of_a_workbook(tmp_path, extra):
    workbook, path = workbook_of(ROWS), tmp_path / "study.xlsx"
    if extra == "chart":
        workbook.create_sheet().add_chart(openpyxl.chart.BarChart())
    else:
        workbook.active["K1"] = "Notes"
    workbook.save(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"would lose .* {extra}"):
        asc.write_families(AGED, path)
    assert path.read_bytes() == before


def test_two_generations_of_statuses_need_a_choice():
    def with_parents(statuses):
        people = asc.Family.sibship(statuses, probands="1").people
        return asc.Family(p if p.father else replace(p, affected=False) for p in people)

    family, rule = with_parents([1, 0, 1, 0]), asc.Probands()
    for model in (asc.Independent(0.25), asc.Mixture([0.5, 0.5], [0.1, 0.4])):
        for each in (rule, asc.ProbandSampling(0.5)):
            with pytest.raises(ValueError, match=r"family.children\(\)"):
                asc.likelihood(model, family, each)
    assert family.children() == asc.Family.sibship([1, 0, 1, 0], probands="1")
    everyone = asc.likelihood(asc.Independent(0.25, everyone=True), family, rule)
    assert everyone == pytest.approx(0.25 * 0.75**4)
    uncle_and_niece = [
        asc.Person("w"),
        asc.Person("niece", "2", "w", affected=True),
        *asc.Family.sibship([1, None]).people,
    ]
    with pytest.raises(ValueError, match="more than one generation"):
        asc.likelihood(asc.Independent(0.25), asc.Family(uncle_and_niece), asc.RandomSample())
    with pytest.raises(ValueError, match="several sibships"):
        asc.Family(uncle_and_niece).children()


def saved_sheets(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, text in sheets.items():
        sheet = workbook.create_sheet(title)
        for line in text.split(" / "):
            sheet.append([cell or None for cell in line.split(",")])
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("id,aff,carrier / 1,A,yes / 2,U,no / 3,pending,no", {}, "'pending'"),
        ("id,affected / 1,A / 2,N / 3,U", {}, "'U'"),
        ("id,affected,carrier / 1,yes,Detected / 2,no,ND", {}, "not detected or unknown"),
        ("id,Affected (1 yes; 2 no) / 1,1 / 2,2", {"affected": "2"}, "a key of its own"),
        ("id,affected,Sex (1=F; 2=M) / a,yes,1 / b,no,2", {"sex": "3"}, "a key of its own"),
        ("id,affected,Carrier (0=yes) / a,yes,0 / b,no,1", {"carrier": "3"}, "a key of its own"),
        ("id,affected,current age,age at death / 1,yes,60,60 / 2,no,55,0", {}, "they are alive"),
        ("id,sex,fam,aff,geno / 1,F,A,y,y / id,sex,fam,geno,aff / 1,F,B,y,n", {}, "other headings"),
    ],
)
def test_a_code_with_two_readings_is_asked_about(read, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(text.replace(" / ", "\n"), columns=options)


def test_a_remark_about_units_is_not_thrown_away(read):
    (family,) = read('id,affected,current age,"Onset (age, months)"\n1,yes,30,18\n')
    assert family.people[0].onset is None
    with pytest.raises(ValueError, match="months"):
        asc.fill_ages([family])


@pytest.mark.parametrize("alleles", ["", " 1 2"])
def test_a_liability_class_may_have_two_digits(read, alleles):
    families = read(f"A 1 0 0 1 1 11{alleles}\nA 2 0 0 2 2 12{alleles}\n", "classes.pre")
    assert values(families, "liability") == [11, 12]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"A": "id,aff,geno,sex / 1,y,y,F", "B": "id,aff,geno / 2,n,y"}, "'A', 'B'"),
        ({"A": "family,id,affected,notes / A,1,yes,x / #2,1,yes,"}, "a comment or a person"),
    ],
)
def test_no_rows_of_a_workbook_are_passed_over(tmp_path, sheets, cause):
    with pytest.raises(ValueError, match=cause):
        asc.read_families(saved_sheets(tmp_path / "families.xlsx", **sheets))


@pytest.mark.parametrize(
    "text",
    [
        "id,affected,Vital status / 1,yes,emigrated",
        "id,affected,Status (consent) / 1,yes,given",
        "id,affected,age at death / 1,yes,50",
        "Our clinic / id,affected / 1,yes",
    ],
)
def test_writing_never_costs_a_workbook_a_column_or_a_title(tmp_path, text):
    path = saved_sheets(tmp_path / "families.xlsx", People=text)
    with pytest.raises(ValueError, match="would lose"):
        asc.write_families(asc.read_families(path), path)


def test_adoption_and_twins_of_unknown_kind_are_asked_about_together(read):
    text = (
        "id,father,mother,sex,affected,carrier,proband,Adopted?,twin\n"
        "f,,,m,yes,yes,,no,\nm,,,f,no,no,,,\n"
        "a,f,m,m,yes,yes,yes,no,Unknown\nb,f,m,m,yes,yes,,no,Unknown\nc,f,m,f,no,no,,Yes,\n"
    )
    model = asc.Mendelian(0.001, (0, 1, 1))
    with pytest.raises(ValueError, match=r"'c' as adopted.*'a', 'b' are identical") as stop:
        asc.bayes_factor(model, read(text))
    advice = stop.value.remedies
    for case, factor in [("If they are identical", 4), ("If they are not", 8)]:
        families = read(text, **advice["If they are the birth parents"], **advice[case])
        assert asc.bayes_factor(model, families) == pytest.approx(factor, rel=0.01)


def test_numbers_that_only_look_like_ages_are_not_recommended(run):
    rows = "a,b,c,yes,yes,yes,24.1\nb,,,no,no,,27.3\nc,,,no,yes,,22.0\n"
    status, _, error = run(
        "cosegregation", f"id,father,mother,affected,carrier,proband,BMI\n{rows}"
    )
    assert (status != 0, "ignore=BMI" in error, "age=BMI" in error) == (True, True, False)
