"""The two reports, from Python and from the command line."""

import json
import math
from dataclasses import replace

import make_case_study
import numpy as np
import pytest
import sympy as sp
from scipy import stats

import ascertain as asc
from ascertain import reports
from ascertain.reports import commands

PARENTS = {"Cal": "Al Bea", "Eve": "Al Bea", "Gus": "Cal Dot", "Hana": "Cal Dot"} | dict.fromkeys(
    ["Ivy", "Jo", "Kit"], "Fred Eve"
)
THREE_GENERATIONS = asc.Family(
    asc.Person(id, *PARENTS.get(id, "").split(), affected=False, copies=0)
    for id in ["Al", "Bea", "Dot", "Fred", *PARENTS]
)
SIBSHIPS = asc.SibshipStudy(4, 0.5, 0.05).simulate(30, 1, seed=0).families()


def without_genotype(families, is_chosen):
    return [
        asc.Family((replace(p, copies=None) if is_chosen(p) else p for p in x.people), x.name)
        for x in families
    ]


@pytest.mark.parametrize("gamma", [0, 0.1])
@pytest.mark.parametrize("f", [0.2, 0.5])
@pytest.mark.parametrize(
    "rule",
    [
        asc.KModel(1, affected_weight=0),
        asc.AtLeast(1, carriers=True),
        asc.AtLeast(2, carriers=True),
        asc.KModel(2),
    ],
    ids=["single", "complete", "multiplex", "k=2"],
)
def test_the_headline_is_consistent_and_its_intervals_cover(rule, f, gamma):
    beta = gamma + f - gamma * f
    model = asc.Mendelian(0.001, (gamma, beta, beta))
    families = asc.simulate(model, THREE_GENERATIONS, rule, n_families=4000, seed=0)

    def headline(study):
        data = reports.penetrance(study, prevalence=gamma, alternatives=False).data
        return data["headline"]["attributable"]

    estimate, low, high = headline(families).values()
    assert abs(estimate - f) < high - low < 0.07
    intervals = [headline(families[start : start + 100]) for start in range(0, 4000, 100)]
    assert sum(x["low"] <= f <= x["high"] for x in intervals) >= stats.binom.ppf(1e-4, 40, 0.95)


def test_the_text_the_data_and_the_package_agree(run):
    f = sp.Symbol("f")
    model = asc.Mendelian(0.001, (0.05, *[0.05 + 0.95 * f] * 2))
    safe, complete = (
        asc.fit(model, SIBSHIPS, x).estimates["f"]
        for x in (asc.AllPhenotypes("affected"), asc.AtLeast(1, carriers=True))
    )
    status, out, _ = run("penetrance", SIBSHIPS, "--prevalence", "5%", "--json")
    data = json.loads(out)
    assert status == 0
    assert data["headline"]["attributable"]["estimate"] == pytest.approx(safe)
    assert data["headline"]["total"]["estimate"] == pytest.approx(0.05 + 0.95 * safe)
    others = {(x["recruitment"], x["prevalence"]): x for x in data["alternatives"]}
    assert others["complete", 0.05]["attributable"]["estimate"] == pytest.approx(complete)
    assert "could not have come in" in others["multiplex", 0.1]["reason"]
    _, out, _ = run("penetrance", SIBSHIPS, "--prevalence", 0.05, "--recruitment", "Complete")
    assert f"Attributable penetrance: {complete:.0%} (95% interval" in out


def test_an_untyped_patient_means_no_headline_unless_recruitment_is_stated():
    families = without_genotype(SIBSHIPS, lambda p: p.affected and not p.copies)
    report = reports.penetrance(families, prevalence=0.05)
    assert report.data["headline"] is None
    assert "Attributable penetrance:" not in report.text()
    assert "--recruitment" in report.text()
    assert any(each["attributable"] for each in report.data["alternatives"])
    assert reports.penetrance(
        families, prevalence=0.05, recruitment=asc.KModel(1), alternatives=False
    ).data["headline"]


@pytest.mark.parametrize("typed_parents", [True, False])
def test_data_that_say_nothing_get_no_number(typed_parents):
    families = without_genotype(
        SIBSHIPS, lambda p: not p.affected and (p.father or not typed_parents)
    )
    data = reports.penetrance(families, prevalence=0.05, alternatives=False).data
    assert data["headline"] is None
    assert "say nothing" in data["why_no_headline"]


def test_ages_are_used_and_the_gaps_are_counted(run, monkeypatch):
    monkeypatch.setattr(commands, "_QUIET_SECONDS", -1)
    rng = np.random.default_rng(1)
    families = [
        asc.Family(
            asc.simulate(
                make_case_study.MODEL,
                make_case_study.template(rng),
                asc.AtLeast(1, carriers=True),
                n_families=1,
                seed=rng,
            )[0].people,
            str(n),
        )
        for n in range(40)
    ]
    families[0] = asc.Family((replace(p, age=None) for p in families[0].people), "0")
    options = "--prevalence", 0.02, "--recruitment", "complete", "--headline-only", "--json"
    _, out, err = run("penetrance", families, *options)
    data = json.loads(out)
    assert err == "Fitting complete, prevalence 0.02 (1 of 1)\n"
    assert data["ages"]["filled"] == len(families[0].people)
    at_70 = next(row for row in data["by_age"] if row.pop("age") == 70)
    assert at_70 == pytest.approx(data["headline"]["total"], abs=0.002)
    assert abs(at_70["estimate"] - 0.412) < at_70["high"] - at_70["low"]
    assert json.loads(run("penetrance", families, *options, "--ignore-ages")[1])["ages"] is None
    assert (
        "Nobody has reached the age of 120" in run("penetrance", families, *options, "--by", 120)[2]
    )


def test_cosegregation_by_family_in_all_and_on_the_map(run):
    families = list(asc.datasets.thompson2003().values())
    _, out, _ = run("cosegregation", families, "--penetrance", 0.7, "--phenocopy", 0.05, "--json")
    data, model = json.loads(out), asc.Mendelian(0.001, (0.05, 0.7, 0.7))
    assert [round(x["bayes_factor"], 2) for x in data["families"][:2]] == [7.37, 7.3]
    for key, score in [
        ("log10_bayes_factor", asc.log10_bayes_factor),
        ("le_lod", asc.lod),
        ("ld_lod", asc.ld_lod),
    ]:
        assert data["total"][key] == pytest.approx(score(model, families))
        assert data["map"][key][6][3] == pytest.approx(data["total"][key])
    impossible = json.loads(run("cosegregation", families, "--phenocopy", 0, "--json")[1])["total"]
    assert (impossible["bayes_factor"], impossible["log10_bayes_factor"]) == (0, None)


def test_a_family_with_no_proband_gets_lod_scores_and_no_bayes_factor():
    unmarked = asc.Family((replace(p, proband=False) for p in SIBSHIPS[0].people), "X")
    report = reports.cosegregation([unmarked, SIBSHIPS[1]])
    assert math.isnan(report.data["total"]["bayes_factor"])
    assert report.data["families"][1]["bayes_factor"] > 0
    assert "no overall Bayes factor" in report.text()


@pytest.mark.parametrize("arguments", [["penetrance", "--prevalence", 0.05], ["cosegregation"]])
def test_names_stay_text_and_the_page_needs_nothing_else(run, tmp_path, browser, arguments):
    name = '<img src=x onerror="document.title=1">$x^$\x1b[31m'
    people = [replace(p, id="$<b>\\x$") if p.id == "2" else p for p in SIBSHIPS[0].people]
    page_path = tmp_path / "report.html"
    status, out, _ = run(
        arguments[0],
        [asc.Family(people, name), *SIBSHIPS[1:9]],
        *arguments[1:],
        "--html",
        page_path,
    )
    assert status == 0
    assert "\x1b" not in out
    page, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(page_path.as_uri())
    assert requests == [page_path.as_uri()]
    assert "<img src=x" in page.inner_text("body")
    assert page.locator("figure img").count() == 9
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("families", "options", "message"),
    [
        (SIBSHIPS, ["--prevalence", 5], "from 0 to 0.99"),
        (SIBSHIPS, ["--prevalence", 0], "cannot be 0"),
        (SIBSHIPS, ["--recruitment", "lucky"], "Choose from"),
        (SIBSHIPS, ["--recruitment", "at-least-3"], "could not have been recruited"),
        (SIBSHIPS, ["--html", "families.csv"], "ends in .html"),
        ("id,affected\n1,yes\n", [], "column of genotypes"),
        ("id,father,mother,status,carrier\n1,,,0,1\n2,,,1,0\n3,1,2,1,1\n", [], "--affected 1"),
        (asc.datasets.clinic_register(), [], "line 33: the age '6O'"),
        (asc.datasets.clinic_register().replace("6O", "60"), [], "'F12' breaks Mendel's laws"),
    ],
    ids=range(9),
)
def test_bad_input_gets_a_message_and_no_result(run, families, options, message):
    status, out, err = run("penetrance", families, "--prevalence", 0.05, *options)
    assert (status, out) == (1, "")
    assert message in err


def test_probands_alone_say_nothing_whatever_their_onsets():
    people = [asc.Person("1", None, None, None, True, 1, True, 75, x) for x in range(30, 61)]
    families = [asc.Family([person]) for person in people]
    report = reports.penetrance(
        families, prevalence=0.02, recruitment="probands", alternatives=False
    )
    assert "say nothing" in report.data["why_no_headline"]


def test_onsets_copied_in_as_ages_do_not_lower_the_estimate():
    template = asc.Family(replace(p, age=78 - 2 * n) for n, p in enumerate(SIBSHIPS[0].people))
    curve = asc.Weibull(0.375, 4)
    families = asc.simulate(
        asc.Mendelian(0.001, (0, curve, curve)), template, asc.AtLeast(2), n_families=300, seed=0
    )
    copied = [asc.Family(replace(p, age=p.onset or p.age) for p in x.people) for x in families]
    options = {"prevalence": 0, "recruitment": "multiplex", "alternatives": False}
    with pytest.raises(ValueError, match="patient_ages='copied'"):
        reports.penetrance(copied, **options)
    right = reports.penetrance(families, **options)
    found = reports.penetrance(copied, patient_ages="copied", **options)
    assert found.data["headline"]["total"] == pytest.approx(
        right.data["headline"]["total"], abs=0.02
    )
    assert "taken as missing" in " ".join(found.data["notes"])


def test_probands_enrolled_at_diagnosis_cancel():
    template = asc.Family(replace(p, age=78 - 2 * n) for n, p in enumerate(SIBSHIPS[0].people))
    curve, rule = asc.Weibull(0.375, 4), asc.Probands(carriers=True)
    families = asc.simulate(
        asc.Mendelian(0.001, (0, curve, curve)), template, rule, n_families=1500, seed=0
    )
    new = [
        asc.Family(replace(p, age=p.onset) if p.proband else p for p in x.people) for x in families
    ]
    options = {"prevalence": 0, "recruitment": "probands", "alternatives": False}
    with pytest.raises(ValueError, match="patient_ages='new-diagnoses'"):
        reports.penetrance(new, **options)
    data = reports.penetrance(new, patient_ages="new-diagnoses", **options).data
    estimate, low, high = data["headline"]["total"].values()
    assert abs(estimate - 0.375) < high - low < 0.06
    assert "enrolled at diagnosis" in " ".join(data["notes"])


def test_one_relative_just_diagnosed_is_not_a_copied_column():
    def aged(person):
        onset = 40 if person.proband else None
        return replace(person, age=75, onset=onset)

    families = [asc.Family(map(aged, family.people)) for family in SIBSHIPS]
    sister = asc.Person("sister", "father", "mother", None, True, 1, age=50, onset=50)
    families[0] = asc.Family([*families[0].people, sister])
    data = reports.penetrance(families, prevalence=0.05, alternatives=False).data
    assert data["ages"]["filled"] == 0
