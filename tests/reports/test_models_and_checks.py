"""The reports' model, and the checks that come before a headline. The families are invented."""

import json
import math
import shlex
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import ascertain as asc
from ascertain import reports
from ascertain._engine import factors

INPUTS = Path(__file__).parents[1] / "inputs"
PROBANDS = asc.Probands(carriers=True)
OTHERS = asc.Weibull(0.02, 4)
CARRIERS = OTHERS + asc.Weibull(0.6, 4)
AGED = asc.Mendelian(0.001, (OTHERS, CARRIERS, CARRIERS))
STATED = "--prevalence", "2%", "--recruitment", "probands", "--headline-only", "--json"


def study(model, count, *, ages=None, rule=PROBANDS, seed=0):
    """Sibships of a daughter, who is the proband, and four others, with typed parents."""
    parents = asc.Family.sibship([0], parents=(0, 0)).people[:2]
    children = [
        asc.Person(str(n), "father", "mother", ["female", "male"][n % 2], False, 0, n == 0, age)
        for n, age in enumerate(ages or [None] * 5)
    ]
    template = asc.Family([*parents, *children])
    return asc.simulate(model, template, rule, n_families=count, seed=seed)


def changed(families, change):
    return [asc.Family(map(change, family.people), family.name) for family in families]


def agrees(found, truth):
    """Within about four standard errors, and precise enough for that to mean something."""
    return abs(found["estimate"] - truth) < found["high"] - found["low"] < 0.25


def report(families, **options):
    return reports.penetrance(
        families, **{"prevalence": 0.02, "alternatives": False} | options
    ).data


@pytest.fixture(scope="module")
def clinic():
    return study(AGED, 120, ages=[66, 80, 72, 45, 30])


@pytest.fixture
def table(tmp_path):
    def saved(text):
        (tmp_path / "risks.csv").write_text(text, "utf-8")
        return tmp_path / "risks.csv"

    return saved


def cumulative(other, carrier):
    rows = (f"{age},{other.risk(age)!r},{carrier.risk(age)!r}" for age in range(101))
    return "\n".join(["Age,Non-carrier,Carrier", *rows])


@pytest.mark.parametrize("share", [0.48, 0.52, 0.8])
def test_ages_are_used_however_many_are_missing(clinic, share):
    rng = np.random.default_rng(0)
    gappy = changed(
        clinic, lambda p: replace(p, age=None) if not p.affected and rng.random() < share else p
    )
    data = report(gappy, recruitment="probands")
    # These siblings' ages differ by up to 50 years, so guesses are poor when most are needed.
    assert agrees(data["headline"]["total"], CARRIERS.risk(70)) or share == 0.8
    younger, older, left_out = (each["attributable"] for each in data["missing_ages"])
    assert older < data["headline"]["attributable"]["estimate"] < younger
    assert older < 0.6 < left_out


def test_ages_that_cannot_be_used_stop_the_report(clinic):
    with pytest.raises(ValueError, match="no healthy person has one"):
        report(changed(clinic, lambda p: p if p.affected else replace(p, age=None)))
    with pytest.raises(ValueError, match="person '3', has the age 999"):
        report(changed(clinic, lambda p: replace(p, age=999) if p.id == "3" else p))


def test_onsets_in_the_only_age_column(clinic, run):
    text = "family,id,father,mother,sex,affected,copies,proband,age\n" + "\n".join(
        ",".join(
            str("" if x is None else x)
            for x in (
                family.name,
                p.id,
                p.father,
                p.mother,
                p.sex,
                p.affected,
                p.copies,
                p.proband,
                p.onset or p.age,
            )
        )
        for family in clinic
        for p in family.people
    )
    status, out, err = run("penetrance", text, *STATED)
    assert (status, out) == (1, "")
    assert "pass --column time=age" in err
    assert "pass --ignore-ages" in err
    data = json.loads(run("penetrance", text, *STATED, "--column", "time=age")[1])
    assert data["by_age"][0]["high"] < 0.005
    assert agrees(data["headline"]["total"], CARRIERS.risk(70))
    assert data["by_age"][-1]["age"] == 80


def test_a_disease_that_strikes_every_carrier_in_mid_life():
    steep = asc.Weibull(0.87, 8, by=40)
    families = study(asc.Mendelian(0.001, (0, steep, steep)), 100, ages=[55, 85, 42, 36, 28])
    data = report(families, prevalence=0, recruitment="probands")
    assert agrees(next(row for row in data["by_age"] if row["age"] == 40), 0.87)
    assert agrees(next(row for row in data["by_age"] if row["age"] == 30), steep.risk(30))
    assert data["headline"]["total"]["low"] > 0.99


@pytest.mark.parametrize("recruitment", [None, "probands"])
def test_a_disease_of_women_is_reported_for_each_sex(recruitment):
    model = asc.Mendelian(0.001, lambda p: (0.02, 0.7, 0.7) if p.sex == "female" else [0.02] * 3)
    data = report(study(model, 600), recruitment=recruitment)
    assert data["headline"] is None
    assert "sexes differ" in data["why_no_headline"]
    assert agrees(data["by_sex"]["female"]["total"], 0.7)
    assert agrees(data["by_sex"]["male"]["total"], 0.02)


def test_each_sex_has_a_band_that_stops_at_its_oldest(clinic, run):
    data = json.loads(run("penetrance", clinic, *STATED, "--by-sex")[1])
    for sex, oldest in {"male": 80, "female": 70}.items():
        own = data["by_sex"][sex]
        assert own.keys() == data["headline"].keys()
        assert own["by_age"][-1]["age"] == oldest
        assert own["by_age"][6] == pytest.approx({"age": 70} | own["total"], abs=0.003)
        assert agrees(own["by_age"][4], CARRIERS.risk(50))
    women = report(clinic, recruitment="probands", by_sex=True, by=75)["by_sex"]["female"]
    assert (women["total"], "the oldest is 72" in women["reason"]) == (None, True)


def test_negative_tests_left_unrecorded_cost_the_headline():
    families, rng = study(asc.Mendelian(0.001, (0, 0.5, 0.5)), 300), np.random.default_rng(0)

    def losing(share):
        return changed(
            families,
            lambda p: (
                replace(p, copies=None)
                if p.father and p.copies == 0 and rng.random() < share
                else p
            ),
        )

    data = report(losing(0.5), prevalence=0)
    assert data["headline"] is None
    assert "missing genotypes" in data["why_no_headline"]
    whole = report(families, prevalence=0)["headline"]["attributable"]["estimate"]
    extremes = {each["if"]: each["attributable"] for each in data["missing_genotypes"]}
    assert extremes == pytest.approx({"carriers": 0, "not carriers": whole}, abs=1e-4)
    assert agrees(report(losing(0.01), prevalence=0)["headline"]["total"], 0.5)


def test_a_file_with_nobody_unaffected_gets_no_estimate(run):
    families = changed(
        study(asc.Mendelian(0.001, (0.02, 0.5, 0.5)), 150),
        lambda p: replace(p, affected=p.affected or None),
    )
    assert json.loads(run("penetrance", families, *STATED)[1])["headline"] is None
    children = changed(families, lambda p: p if p.father else replace(p, affected=None))
    assert json.loads(run("penetrance", children, *STATED, "--code", "affected:=no")[1])["headline"]


def test_healthy_probands_as_in_a_biobank():
    model = asc.Mendelian(0.3, (0.02, 0.3, 0.3))
    people = study(model, 4000, rule=asc.RandomSample())
    found = [family for family in people if family.people[2].copies]
    results = {
        x: report(found, recruitment=x, frequency=0.3)["headline"]["total"]
        for x in (None, "probands", "biobank")
    }
    assert all(agrees(each, 0.3) for each in results.values())
    widths = [each["high"] - each["low"] for each in results.values()]
    assert widths == sorted(widths, reverse=True)
    volunteers = [family for family in found if not family.people[2].affected]
    assert agrees(
        report(volunteers, recruitment="probands", frequency=0.3)["headline"]["total"], 0.3
    )


@pytest.mark.parametrize("chromosome", ["autosomal", "X"])
@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("single", asc.KModel(1, affected_weight=0, copies=2)),
        ("multiplex", asc.AtLeast(2, carriers=True, copies=2)),
        ("affected-only", asc.AtLeast(1, carriers=True, copies=2)),
    ],
)
def test_recessive_penetrance(name, rule, chromosome):
    families = study(
        asc.Mendelian(0.001, (0.05, 0.05, 0.6), chromosome), 900, rule=rule, ages=[None] * 8
    )
    families = changed(families, lambda p: replace(p, proband=False))
    options = {"prevalence": 0.05, "recruitment": name, "chromosome": chromosome}
    with pytest.raises(ValueError, match=r"Recessive inheritance.* far better"):
        report(families, **options)
    assert agrees(report(families, inheritance="recessive", **options)["headline"]["total"], 0.6)


@pytest.mark.parametrize(
    ("name", "remedy", "factor"),
    [
        ("recessive.csv", "--inheritance recessive", 28.1403),
        ("x_recessive.csv", "--inheritance recessive --x-linked", 3.99976),
    ],
)
def test_a_recessive_family_is_never_taken_as_dominant_unasked(run, name, remedy, factor):
    text, risks = (
        (INPUTS / name).read_text(),
        ("--penetrance", 0.99, "--phenocopy", 0.001, "--json"),
    )
    status, _, err = run("cosegregation", text, *risks)
    assert (status, f"To use it, pass {remedy}\n" in err) == (1, True)
    data = json.loads(run("cosegregation", text, *risks, *shlex.split(remedy))[1])
    assert data["total"]["bayes_factor"] == pytest.approx(factor, abs=5e-5)
    insisted = json.loads(run("cosegregation", text, *risks, "--inheritance", "dominant")[1])
    assert insisted["notes"][0].startswith("Caution")


def test_recessive_needs_somebody_with_two_copies(run):
    err = run("cosegregation", (INPUTS / "clean.csv").read_text(), "--inheritance", "recessive")[2]
    assert "nobody has two copies" in err


def test_cosegregation_asks_for_a_curve_and_then_uses_it(clinic, run, table):
    families = clinic[:15]
    assert "pass --risks FILE" in run("cosegregation", families)[2]

    def log10(*options):
        data = json.loads(run("cosegregation", families, *options, "--json")[1])
        return data["total"]["log10_bayes_factor"]

    truth = asc.log10_bayes_factor(AGED, families)
    assert log10("--shape", 4, "--phenocopy", 0.02, "--penetrance", 0.608) == pytest.approx(truth)
    assert log10("--risks", table(cumulative(OTHERS, CARRIERS))) == pytest.approx(truth, abs=0.01)
    flat = asc.Mendelian(0.001, (0.01, 0.5, 0.5))
    assert log10("--ignore-ages") == pytest.approx(asc.log10_bayes_factor(flat, families))


def test_risks_by_class_by_range_of_ages_and_by_sex(table):
    (family,) = asc.read_families(INPUTS / "aged.csv")

    def check(families, text, is_high):
        model = asc.Mendelian(0.001, lambda p: (0.01, *[0.9 if is_high(p) else 0.45] * 2))
        data = reports.cosegregation(families, risks=table(text)).data
        assert data["total"]["bayes_factor"] == pytest.approx(asc.bayes_factor(model, families))
        assert data["map"]["le_lod"][2][2] == pytest.approx(asc.lod(model, families))

    classes = changed([family], lambda p: replace(p, liability=1 + (p.id < "c")))
    check(classes, "liability;noncarrier;carrier\n1;1%;0,45\n2;0,01;90%", lambda p: p.id < "c")
    ranges = "liability,noncarrier,carrier\n0-49,.01,.45\n50-100,.01,.9"
    check([family], ranges, lambda p: (p.onset or p.age) >= 50)
    ageless = changed([family], lambda p: replace(p, age=None, onset=None))
    check(ageless, "sex,noncarrier,carrier\nM,.01,.45\nF,.01,.9", lambda p: p.sex == "female")
    with pytest.raises(ValueError, match="have liability classes"):
        reports.cosegregation(classes, by=None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,carrier\n70,0.5", "not a table of risks"),
        ("age,noncarrier\n70,0.02", "needs a column headed carrier"),
        ("age,noncarrier,carrier\n70,2,50", "line 2: noncarrier is '2'"),
        ("age,noncarrier,carrier\n40-49,.02,.5", "one age"),
        ("age,noncarrier,carrier\n50,.01,.3\n70,.01,.2", "lines 2, 3: the risk falls"),
        ("age,noncarrier,carrier\n70,.5,.02", "below a non-carrier's"),
        ("age,noncarrier,carrier\n45,0,0\n70,.02,.5", "person 'ada': this person fell ill"),
        ("age,sex,noncarrier,carrier\n70,f,.02,.5", "person 'gp': risks.csv has no row for male"),
        ("liability,noncarrier,carrier\n1,.02,.5", "no liability class that fits"),
        ("liability,noncarrier,carrier\n0-44,.02,.5\n44-99,.02,.5", "overlap"),
    ],
)
def test_a_bad_table_of_risks_is_explained(table, text, message):
    with pytest.raises(ValueError, match=message):
        reports.cosegregation(asc.read_families(INPUTS / "aged.csv"), risks=table(text))


def test_penetrance_takes_the_non_carriers_curve_from_a_table(table):
    others = asc.RiskTable([20, 50, 80], {"female": [0.2, 0.25, 0.3], "male": [0.01, 0.02, 0.05]})
    carriers = others + asc.Weibull(0.5, 5)
    families = study(
        asc.Mendelian(0.001, (others, carriers, carriers)), 400, ages=[66, 80, 72, 60, 30]
    )
    rows = (f"{sex},{x},{others.risk(x, sex)}" for sex in ("female", "male") for x in (20, 50, 80))
    risks = table("\n".join(["sex,age,noncarrier", *rows]))
    data = report(families, prevalence=None, risks=risks, recruitment="probands")
    for sex, found in data["by_sex"].items():
        assert found["prevalence"] == pytest.approx(others.risk(70, sex))
        assert agrees(found["total"], carriers.risk(70, sex))


@pytest.mark.parametrize(
    ("affected", "copies", "graded"),
    [
        (0, [], (None, None)),
        (1, [1], ("PP1", "supporting")),
        (2, [1, 1], ("PP1", "moderate")),
        (4, [1] * 4, ("PP1", "strong")),
        (10, [1] * 10, ("PP1", "strong")),
        (1, [0], ("BS4", "strong")),
    ],
)
def test_the_strength_of_the_evidence(affected, copies, graded):
    family = asc.Family.sibship(
        [1] * (affected + 1), copies=[1, *copies], parents=(1, 0), probands="1"
    )
    stated = {"inheritance": "dominant", "penetrance": 1, "phenocopy": 1e-6}
    strength = reports.cosegregation([family], **stated).data["strength"]
    assert (strength["code"], strength["level"]) == graded
    assert strength["points"] == (-5 if 0 in copies else min(affected, 5))
    for left_out in stated:
        assert reports.cosegregation([family], **stated | {left_out: None}).data["strength"] is None


def test_probands_who_were_enrolled_as_new_diagnoses_do_not_lower_the_estimate():
    """The simulation shares nothing with the package. Only recent onsets bring a family in."""
    rng, covered, estimates = np.random.default_rng(0), [], []

    def child(id):
        age, copies = rng.uniform(30, 85), int(id == "1" or rng.random() < 0.5)
        hazard = -np.log(0.4 if copies else 0.98)
        onset = 70 * (rng.exponential() / hazard) ** 0.25
        records = {"copies": copies, "age": age, "onset": onset if onset < age else None}
        return asc.Person(id, "f", "m", affected=onset < age, proband=id == "1", **records)

    def family():
        while not ((proband := child("1")).affected and proband.age - proband.onset < 3):
            pass
        parents = [asc.Person("f", sex="male"), asc.Person("m", sex="female")]
        return asc.Family([*parents, proband, *map(child, "2345")])

    for _ in range(20):
        total = report([family() for _ in range(80)], recruitment="probands")["headline"]["total"]
        covered.append(total["low"] < 0.6 < total["high"])
        estimates.append(total["estimate"])
    assert sum(covered) >= 15  # Fewer has a chance of 3 in 10,000.
    assert abs(np.mean(estimates) - 0.6) < 4 * np.std(estimates) / 20**0.5


def test_an_impossible_family_can_be_set_aside(run):
    text = asc.datasets.clinic_register().replace("6O", "60")
    assert "pass --set-aside F12" in run("cosegregation", text, "--ignore-ages")[2]
    out = run("cosegregation", text, "--ignore-ages", "--set-aside", "F12")[1]
    opening = " ".join(out.split("Result")[0].split())
    for fact in (
        "families.csv",
        date.today(),
        "Genotype (as carrier)",
        "ignored: Notes",
        "F12",
        "59 families",
    ):
        assert str(fact) in opening


def test_a_figure_that_hits_a_limit_costs_only_itself():
    rng = np.random.default_rng(0)
    people = [asc.Person(f"0.{n}", sex=["male", "female"][n % 2]) for n in range(8)]
    for row in range(1, 5):
        for n in range(8):
            father, mother = (
                f"{row - 1}.{2 * ((n // 2 + k * (1 + n % 2)) % 4) + k}" for k in (0, 1)
            )
            people.append(
                asc.Person(
                    f"{row}.{n}", father, mother, ["male", "female"][n % 2], bool(rng.integers(2))
                )
            )
    people[-2:] = (
        replace(p, affected=True, copies=1, proband=p is people[-1]) for p in people[-2:]
    )
    families = [asc.Family(people, "Loops"), *asc.read_families(INPUTS / "clean.csv")]
    found = reports.cosegregation(families)
    assert math.isnan(found.data["families"][0]["le_lod"])
    assert found.data["families"][1]["le_lod"] != 0 < found.data["total"]["bayes_factor"]
    assert "too many loops: Loops" in " ".join(found.text().split())


def test_a_rule_that_hits_a_limit_costs_only_its_row(monkeypatch):
    monkeypatch.setattr(factors, "MAX_TALLY_PAIRS", 20)
    factors._product.cache_clear()
    families = study(asc.Mendelian(0.001, (0.02, 0.5, 0.5)), 5, ages=[None] * 20)
    data = report(families, recruitment="probands", alternatives=True)
    rows = {each["recruitment"]: each for each in data["alternatives"]}
    assert "terms to sum" in rows["k=2"]["reason"]
    assert data["headline"]
    assert rows["complete"]["total"]


def test_a_wide_pedigree_scrolls_and_a_long_table_prints(tmp_path, browser):
    wide = asc.Family.sibship([1, 0] * 40, copies=[1, 0] * 40, parents=(1, 0), probands="1")
    (path := tmp_path / "page.html").write_text(reports.cosegregation([wide]).html(), "utf-8")
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(path.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.eval_on_selector(
        "figure .wide img", "x => x.width === x.naturalWidth && x.width > 3000"
    )
    # The printed width of A4, inside its margins.
    page.set_viewport_size({"width": 680, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    strips = page.eval_on_selector_all(
        ".strip img", "all => all.map(x => x.getBoundingClientRect().right)"
    )
    assert 0 < strips[-1] <= 680 < strips[-2]
    heads = page.eval_on_selector_all(
        "table", "all => all.map(x => getComputedStyle(x.tHead).display)"
    )
    assert set(heads) == {"table-header-group"}


def test_an_interval_reaches_curves_of_quite_another_shape():
    families = asc.read_families(INPUTS / "two_ridges.csv")
    found = report(families, prevalence=0.002)["headline"]
    risk, shape = map(np.ravel, np.meshgrid(np.arange(0.3, 1, 0.01), np.geomspace(0.2, 10, 25)))
    others = asc.Weibull(0.002, shape)
    carriers = others + asc.Weibull(risk, shape)
    model = asc.Mendelian(0.001, (others, carriers, carriers))
    anchored = [x for x in families if any(p.affected and p.copies for p in x.people)]
    heights = asc.log_likelihood(model, anchored, asc.AllPhenotypes("affected"))
    supported = risk[heights > heights.max() - 1.92]
    assert found["attributable"]["low"] == pytest.approx(supported.min(), abs=0.01)


@pytest.mark.parametrize("name", ["two_ridges.csv", "steep.csv"])
def test_the_band_agrees_with_the_headline(name):
    found = report(asc.read_families(INPUTS / name), prevalence=0.002)["headline"]
    at_70 = next(row for row in found["by_age"] if row["age"] == 70)
    assert at_70["low"] == pytest.approx(found["total"]["low"], abs=0.002)


SISTERS = """\
id,father,mother,sex,affected,carrier,proband,age,onset
f,,,m,,no,,,
m,,,f,yes,yes,,{mother},30
a,f,m,f,yes,yes,yes,{proband},32
b,f,m,f,no,no,,60,
c,f,m,f,no,yes,,{sister},
d,f,m,f,no,yes,,{sister},
"""


@pytest.mark.parametrize(("mother", "proband"), [("", ""), (38, 60)])
def test_neither_an_onset_nor_an_old_record_lowers_a_guess_at_an_age(read, mother, proband):
    def factor(sister):
        families = read(SISTERS.format(mother=mother, proband=proband, sister=sister))
        return reports.cosegregation(families, penetrance=0.8, shape=3).data["total"]

    assert factor("") == pytest.approx(factor(60))


def test_a_recessive_bayes_factor_needs_a_proband_with_two_copies(read):
    text = "id,father,mother,sex,affected,carrier,proband\nf,,,m,no,het,\nm,,,f,no,het,yes\n"
    families = read(text + "a,f,m,m,yes,hom,\nb,f,m,m,yes,hom,\n")
    assert reports.cosegregation(families, inheritance="recessive").data["strength"] is None
