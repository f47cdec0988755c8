"""The Part I assignment from end to end: hand out, sit it in a real kernel, and grade."""

import json
import re
from itertools import combinations
from pathlib import Path

import nbformat
import pytest
from classroom import enter, gradebook
from running import run

from ascertain.cli import main

SOURCE = Path(__file__).parents[2] / "solutions" / "assignments" / "part-1.md"

# A student who reads only the questions as shown, and works without the package's engine.
WORKING = (Path(__file__).parents[1] / "helpers" / "part_1_student.py").read_text("utf-8")
WRITTEN = ["3c", "4c", "6c"]
FULL = {
    **{"1a": 4, "1b": 2, "1c": 2, "2a": 5, "2b": 2, "3a": 2, "3b": 2, "4a": 3, "4b": 2},
    **{"5a": 3, "5b": 3, "5c": 2, "5d": 2, "6a": 3, "6b": 2},
}
# Each kind of student, with the marks that they lose.
LOSES = {
    **{f"right{n}": [] for n in range(4)},
    "anyone": ["1a", "2a"],
    "odd_event": ["1a", "2a"],
    "product": ["3a"],
    "no_denominator": ["1c", "3b", "4b", "5c", "5d", "6a"],
    "wrong_study_rule": ["5a"],
    "trusting": ["4a", "6b"],
    "percent": ["1b", "1c"],
    "blank": list(FULL),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("part-1")
    assert (
        main(["assign", str(SOURCE), "--out", str(folder), "--variants", "40", "--seed", "0"]) == 0
    )
    return folder


@pytest.fixture(scope="module")
def manifest(folder):
    return json.loads((folder / "part-1.private.json").read_text("utf-8"))


def sit(folder, kind):
    notebook = nbformat.read(folder / "part-1.ipynb", 4)
    for cell in notebook.cells:
        if "STUDENT_ID = " in cell.source:
            cell.source = cell.source.replace('""', f'"{kind}"', 1)
            cell.source += f"\n{WORKING}\nmine = solve(question, question_data, {kind!r})"
        elif kind != "blank":
            cell.source = re.sub(r"answer_(\w+) = \.\.\.", r'answer_\1 = mine["\1"]', cell.source)
            cell.source = cell.source.replace('r"""\n', 'r"""\nMy reasons.')
    return run(notebook)


def test_a_class_gets_the_marks_that_it_earned(folder):
    (folder / "inbox").mkdir()
    for kind in LOSES:
        nbformat.write(sit(folder, kind), folder / "inbox" / f"{kind}.ipynb")
        assert main(["verify", str(folder / "inbox" / f"{kind}.ipynb")]) == (kind == "blank")
    command, out = (
        ["grade", str(folder / "part-1.private.json"), str(folder / "inbox")],
        folder / "part-1-marks",
    )
    assert main(command) == 0
    book = gradebook(out)
    for kind, lost in LOSES.items():
        expected = {id: "0" if id in lost else str(points) for id, points in FULL.items()}
        assert {id: book[kind][id] for id in FULL} == expected, kind
        assert book[kind]["Total"] == ("0" if kind == "blank" else "")

    for id in WRITTEN:
        enter(out, "product", id, Mark=3)
    assert main(command) == 0
    assert gradebook(out)["product"]["Total"] == str(sum(FULL.values()) - 2 + 9)
    for kind, heard in [
        ("product", "multiplied the relatives"),
        ("anyone", "anyone is affected"),
        ("no_denominator", "left out the denominator"),
        ("trusting", "only the selection that it is told about"),
        ("percent", "not as a percentage"),
    ]:
        assert heard in (out / "feedback" / f"{kind}_feedback.html").read_text("utf-8")


def test_the_independent_student_agrees_with_every_variant(manifest):
    from part_1_student import solve

    from ascertain.course.forms import form_of
    from ascertain.course.graded.wording import filled
    from ascertain.course.selfstudy import Markdown
    from ascertain.course.verdicts import compare

    exercises = manifest["exercises"]
    for index in range(40):
        variants = {number: each["variants"][index] for number, each in exercises.items()}
        answers = solve(
            lambda n, v=variants: Markdown(filled(exercises[n]["text"], v[n]["values"])),
            lambda n, v=variants: v[n]["data"],
            "right",
        )
        for id, value in answers.items():
            key = variants[id[0]]["keys"][id]
            assert compare(form_of(key["form"]).read(value), key), (index, id)


def test_every_variant_keeps_its_answers_apart(manifest):
    for exercise in manifest["exercises"].values():
        for key in (key for variant in exercise["variants"] for key in variant["keys"].values()):
            values = [key["answer"], *(mistake["value"] for mistake in key["mistakes"])]
            for one, other in combinations(values, 2):
                numeric = isinstance(one[0], float)
                assert one != (pytest.approx(other, rel=0.014) if numeric else other)


def test_at_least_half_the_marks_are_for_judgement(manifest):
    judgement = total = 0
    for exercise in manifest["exercises"].values():
        for id, key in exercise["variants"][0]["keys"].items():
            points = exercise["parts"][id]["points"]
            total += points
            judgement += points * (key["form"]["kind"] in ("event", "choice", "words"))
    assert (total, judgement) == (50, 29)
