"""Handing out, recording and verifying."""

import base64
import json
import re
import zlib
from pathlib import Path

import nbformat
import pytest
from classroom import SOURCE, cell

from ascertain import course
from ascertain.cli import main


def test_the_handout_holds_no_key(handout):
    text = (handout / "quiz.ipynb").read_text("utf-8")
    nbformat.validate(nbformat.reads(text, 4))
    packed = re.search(r'QUESTIONS = \\"(.*?)\\"', text)[1]
    content = zlib.decompress(base64.b64decode(packed)).decode()
    for secret in ["secret", "say why", "squared", "Problem(", "file:"]:
        assert secret not in text + content
    variants = json.loads(content)["exercises"]["1"]["variants"]
    assert len(variants) == 200
    assert all(set(variant) == {"values", "data", "forms"} for variant in variants)


def test_an_id_always_gets_the_same_variant_however_it_is_typed(room):
    def question(id):
        room.notebook(id)
        return course.question("1").text

    assert question("ab12") == question(" AB12 ")
    assert question("007") == question(7)
    assert len({question(f"s{n}") for n in range(20)}) > 15


def test_a_seed_repeats_a_handout_and_nothing_is_overwritten(handout, tmp_path, capsys):
    arguments = ["assign", str(handout / "quiz.md"), "--out", str(tmp_path), "--seed"]
    assert main([*arguments, "1"]) == 0
    assert main([*arguments, "2"]) == 1
    assert "exists already" in capsys.readouterr().err
    for name in ["quiz.ipynb", "quiz.private.json"]:
        assert (tmp_path / name).read_bytes() == (handout / name).read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("x * x", "2 * x", "No draw of question 1"),
        ("{{x}}", "{x}", "double braces"),
        ("lambda a: 1 / a", "lambda a: 2 / a", "does not lead from right answers"),
        ("{{x}}", "{{y}}", "shows y, which is not a given"),
        ('Follows("1a"', 'Follows("1c"', "only earlier parts"),
        ("lambda a: 1 / a", "lambda a: a**0.5", "only +, -"),
        ('"1b", points', '"1a", points', "used once"),
        ("## 1 Halving", "Halving", "under a heading"),
    ],
)
def test_an_authors_slip_is_explained(tmp_path, capsys, old, new, message):
    (tmp_path / "quiz.md").write_text(SOURCE.replace(old, new), "utf-8")
    assert main(["assign", str(tmp_path / "quiz.md"), "--out", str(tmp_path)]) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["quiz.md"]


@pytest.mark.parametrize(
    ("page", "last"), [("instructors", "answer_1 "), ("authoring", "answer_1d")]
)
def test_the_guides_example_works(tmp_path, page, last):
    guide = (Path(__file__).parents[3] / "book" / f"{page}.md").read_text("utf-8")
    (tmp_path / "quiz.md").write_text(guide.split("````")[1].removeprefix("md\n"), "utf-8")
    assert main(["assign", str(tmp_path / "quiz.md"), "--out", str(tmp_path)]) == 0
    assert last in (tmp_path / "quiz.ipynb").read_text("utf-8")


def test_the_receipt_names_gaps_and_does_not_say_what_is_right(room):
    def receipt(**answers):
        lines = room.notebook("ann", **answers)["cells"][-1]["outputs"][0]["text"]
        return "".join(line for line in lines if not line.startswith("ascertain-record"))

    said = receipt(a=lambda x: 1, b=lambda x: [1, 2])
    assert all(each in said for each in ["1a: Recorded 1", "1b: MALFORMED", "1c: BLANK"])
    assert "Still wanted: 1b, 1c." in said
    right, wrong = receipt(), receipt(a=lambda x: 1)
    assert re.sub(r"1a: Recorded \S+", "", right) == re.sub(r"1a: Recorded \S+", "", wrong)


def test_a_blank_copy_of_a_cell_does_not_wipe_an_answer(room):
    notebook = room.notebook("ann")
    notebook["cells"].append(cell("", course.record, "1a", ...))
    room.hand_in("ann.ipynb", notebook)
    assert room.grade()["ann"]["1a"] == "2"


def test_nothing_works_until_an_id_is_typed(room):
    with pytest.raises(ValueError, match="Type your student id"):
        room.notebook(" ")
    with pytest.raises(ValueError, match="First type your id"):
        course.record("1a", 1)


def test_verify_reads_the_saved_file(room, capsys):
    def verify(notebook):
        status = main(["verify", str(room.hand_in("work.ipynb", notebook))])
        return status, capsys.readouterr().out

    notebook = room.notebook("ann", c="Because.")
    status, said = verify(notebook)
    assert (status, "All 3 are recorded" in said) == (0, True)
    status, said = verify({"cells": notebook["cells"][:2]})
    assert (status, "Still wanted: 1b, 1c" in said) == (1, True)
    status, said = verify(room.handout)
    assert (status, "holds no answers" in said) == (1, True)


def test_an_authors_slip_is_placed_and_explained(tmp_path, capsys):
    source = tmp_path / "slip.md"
    start = "# Quiz\n\n## 1 A title\n\nWhat?\n\n```{code-cell} python\n"
    imports = "from ascertain.course.authoring import Problem\n"
    source.write_text(f'{start}{imports}Problem("1", answer=lambda risk: risk)\n```\n')
    assert main(["assign", str(source), "--out", str(tmp_path)]) == 1
    assert "needs a given called 'risk'" in capsys.readouterr().err
    source.write_text(f"{start}{imports}1 / 0\n```\n")
    with pytest.raises(ZeroDivisionError) as error:
        main(["assign", str(source), "--out", str(tmp_path)])
    assert error.traceback[-1].lineno + 1 == 9


@pytest.mark.parametrize("platform", ["linux", "emscripten"])
def test_the_receipt_gives_a_command_only_where_it_can_be_run(room, monkeypatch, platform):
    room.notebook("ann")
    monkeypatch.setattr("sys.platform", platform)
    said = "".join(cell("", course.receipt)["outputs"][0]["text"])
    assert ("verify" in said, "download" in said) == (platform == "linux", platform != "linux")
