"""The Part II assignment's keys, against separate working from the wording of its questions."""

from fractions import Fraction

import brute_force
import nbformat
import pytest
import sympy as sp
from running import printed, run
from supplied import hand_out, marks_for_judgement_and_calculation

import ascertain as asc

# Each child's father and mother. The last child is the one asked about.
PEDIGREES = {
    "half": "a:G,W b:G,X f:a,Y m:b,Z child:f,m",
    "double": "a:G,W b:G,W c:H,X d:H,X f:a,c m:b,d child:f,m",
    "first": "a:G,W b:G,W f:a,X c:b,Y m:Z,c child:f,m",
    "second": "a:G,W b:G,W c:a,X d:b,Y f:Z,c m:V,d child:f,m",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("part-2")


@pytest.fixture(scope="module")
def exercises(folder):
    return hand_out("part-2", folder, 20)


def test_the_trio(exercises):
    for variant in exercises["1"]["variants"]:
        values, keys = variant["values"], variant["keys"]
        risks = [float(each) for each in values["penetrance"].strip("()").split(",")]
        shape = [(None, None, True), (None, None, False), (0, 1, False)]
        outcomes = list(brute_force.pedigree_outcomes(shape, Fraction(values["frequency"]), risks))
        seen = (values["father"] == "affected", values["mother"] == "affected", True)
        data = sum(chance for _, statuses, chance in outcomes if statuses == seen)
        event = sum(chance for _, statuses, chance in outcomes if statuses[2])
        assert [keys[id]["answer"][0] for id in ("1a", "1b", "1c")] == pytest.approx(
            [data, event, data / event]
        )


def test_related_parents(exercises):
    q = sp.Symbol("q")
    for variant in exercises["5"]["variants"]:
        rows = PEDIGREES[variant["values"]["relation"].split()[0]].replace(":", ",").split()
        people = [asc.Person(*row.split(",")) for row in rows]
        people += [asc.Person(id) for id in set("".join(rows)) if id.isupper()]
        model = asc.Mendelian(q, (0, 0, float(variant["values"]["penetrance"])))
        risk = asc.selection_probability(model, asc.Family(people), asc.Affected("child"))
        key = variant["keys"]["5"]
        assert key["answer"] == pytest.approx(
            [float(risk.subs(q, x)) for (x,) in key["form"]["points"]]
        )


def test_at_least_half_the_marks_are_for_judgement(exercises):
    assert marks_for_judgement_and_calculation(exercises) == [26, 19]


def test_the_handout_runs_and_its_family_builds_as_the_question_says(folder, exercises):
    notebook = nbformat.read(folder / "part-2.ipynb", 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace('STUDENT_ID = ""', 'STUDENT_ID = "ann"')
    build = "print(len(asc.Family(asc.Person(*row) for row in rows).people), 'people')"
    notebook.cells.append(nbformat.v4.new_code_cell(build))
    output = printed(run(notebook))
    assert "Still wanted: 1a" in output
    assert "10 people" in output
