"""What can go wrong with a batch of submissions, and what the instructor enters."""

import copy
import json
import re
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest
from classroom import cell, enter, gradebook, sheet_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ascertain import course
from ascertain.cli import main
from ascertain.course.graded import records, sitting

CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Old quiz (77)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Ames, Ann",11,A1,ann,S1,9
"Boyd, Bo",12,B2,bo,S1,
"Cruz, Cy",13,C3,cy,S1,
"Student, Test",99,,9f2c,S1,
"""


def marks(row):
    return [row[column] for column in ("1a", "1b", "1c", "Total")]


def test_marks_diagnoses_and_follow_through(room):
    room.hand_in("1.ipynb", room.notebook("right"))
    room.hand_in("2.ipynb", room.notebook("carried", a=lambda x: x * x, b=lambda x: 1 / x**2))
    room.hand_in("3.ipynb", room.notebook("stray", a=lambda x: -3, b=lambda x: -0.333))
    room.hand_in("4.ipynb", room.notebook("both", a=lambda x: 0, b=lambda x: 7))
    room.hand_in("5.ipynb", room.notebook("blank", a=lambda x: ..., b=lambda x: ...))
    assert {id: marks(row) for id, row in room.grade().items()} == {
        "right": ["2", "3", "0", "5"],
        "carried": ["0", "3", "0", "3"],
        "stray": ["0", "3", "0", "3"],
        "both": ["0", "0", "0", "0"],
        "blank": ["0", "0", "0", "0"],
    }
    page = (room.out / "feedback" / "carried_feedback.html").read_text("utf-8")
    assert "You squared it." in page
    assert "follows from your earlier answer" in page
    assert "Squared (1a)" in (room.out / "summary.html").read_text("utf-8")


def reordered(notebook):
    notebook["cells"].reverse()


def copied(notebook):
    notebook["cells"] += copy.deepcopy(notebook["cells"])


def answer_cell_deleted(notebook):
    del notebook["cells"][1]


def receipt_deleted(notebook):
    del notebook["cells"][-1]


def saved_by_another_editor(notebook):
    """Text as one string, split between outputs, with Windows line ends, among other outputs."""
    notebook["metadata"] = {"colab": {"provenance": []}}
    notebook["cells"].insert(
        0, {"cell_type": "markdown", "source": ["A note"], "metadata": {"id": "x"}}
    )
    for each in notebook["cells"][1:]:
        text = "".join(each["outputs"][0]["text"]).replace("\n", "\r\n")
        each["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": text[:-20]},
            {"output_type": "stream", "name": "stderr", "text": "A warning"},
            {"output_type": "display_data", "data": {"image/png": "AAAA"}},
            {"output_type": "stream", "name": "stdout", "text": text[-20:]},
        ]


@pytest.mark.parametrize(
    "change", [reordered, copied, answer_cell_deleted, receipt_deleted, saved_by_another_editor]
)
def test_a_rearranged_notebook_gets_the_same_marks(room, change):
    notebook = room.notebook("ann")
    change(notebook)
    room.hand_in("Copy of final (2).txt", "\ufeff" + json.dumps(notebook))
    assert marks(room.grade()["ann"]) == ["2", "3", "0", "5"]


def test_a_later_answer_counts_if_it_is_right_and_is_flagged_if_it_is_wrong(room):
    notebook = room.notebook("ann")
    (right,) = sitting._sitting.records["1a"]["value"]
    notebook["cells"].insert(0, cell("record('1a', oops)", course.record, "1a", -1))
    room.hand_in("ann.ipynb", notebook)
    row = room.grade()["ann"]
    assert (row["1a"], f"The earlier has: {right:g}" in row["Flags"]) == ("", True)
    notebook["cells"].insert(0, cell("record('1a', again)", course.record, "1a", right))
    room.hand_in("ann.ipynb", notebook)
    assert room.grade()["ann"]["Total"] == "5"


def test_an_answer_typed_but_never_run_is_flagged_and_not_a_zero(room):
    notebook = room.notebook("ann", a=lambda x: ...)
    notebook["cells"][1]["source"] = 'answer_1a = 14\nrecord("1a", answer_1a)'
    room.hand_in("ann.ipynb", notebook)
    row = room.grade()["ann"]
    assert (row["1a"], row["Total"], "not run again" in row["Flags"]) == ("", "", True)


def test_submitted_code_is_never_run(room):
    notebook, victim = room.notebook("ann"), room.folder / "victim"
    victim.touch()
    harm = f"__import__('os').remove({str(victim)!r})"
    notebook["cells"] += [{"cell_type": "code", "source": s} for s in (harm, "while True: pass")]
    room.hand_in("ann.ipynb", notebook)
    forged = room.notebook("bo")
    for each in forged["cells"]:
        output = each["outputs"][0]
        output["text"] = [
            re.sub(r"\[[\d.]+\]", lambda _: json.dumps([harm]), s) for s in output["text"]
        ]
    room.hand_in("bo.ipynb", forged)
    book = room.grade()
    assert (book["ann"]["Total"], book["bo"]["Total"]) == ("5", "")
    assert victim.exists()


def without_outputs(notebook):
    return {"cells": [each | {"outputs": []} for each in notebook["cells"]]}


def edited(old, new):
    return lambda notebook: re.sub(old, new, json.dumps(notebook))


@pytest.mark.parametrize(
    ("damage", "flag"),
    [
        (without_outputs, "outputs were cleared"),
        (lambda notebook: json.dumps(notebook)[:500], "damaged"),
        (lambda notebook: "", "damaged"),
        (lambda notebook: "[" * 100_000, "damaged"),
        (lambda notebook: {"cells": [1]}, "damaged"),
        (lambda notebook: json.dumps(notebook) + " " * records.MAX_BYTES, "limit of 25 MB"),
        (lambda notebook: {"cells": notebook["cells"][:2]}, "1b: No record"),
        (edited(r"quiz-\w+", "quiz-other"), "another assignment"),
        (edited(r'(format\\":)1', r"\g<1>2"), "newer ascertain"),
        (edited(r'(variant\\":)', r"\g<1>99"), "somebody else's variant"),
        (edited(r'(value\\":)\[[\d.]+\]', r"\1[NaN]"), "damaged or edited"),
    ],
)
def test_a_bad_file_is_flagged_by_name_and_left_blank(room, capsys, damage, flag):
    room.hand_in("amesann_11_501_quiz.ipynb", damage(room.notebook("ann")))
    room.hand_in("boydbo_12_502_quiz.ipynb", room.notebook("bo"))
    book = room.grade(room.zipped(), room.roster(CANVAS_ROSTER))
    assert (book["A1"]["Total"], book["B2"]["Total"]) == ("", "5")
    assert flag in book["A1"]["Flags"]
    assert "FLAGGED Ames, Ann" in capsys.readouterr().out


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["value", "student", "problem", "time", "asked", "unreadable", "kind"]),
    json_values,
)
def test_no_edit_of_a_record_stops_the_batch(room, field, value):
    notebook = room.notebook("ann", c="Words")
    for each in notebook["cells"]:
        lines = each["outputs"][0]["text"]
        for index, line in enumerate(lines):
            if line.startswith("ascertain-record "):
                record = json.loads(line.split(" ", 1)[1]) | {field: value}
                lines[index] = f"ascertain-record {json.dumps(record)}\n"
    assert main(["verify", str(room.hand_in("ann.ipynb", notebook))]) in (0, 1)
    room.hand_in("bo.ipynb", room.notebook("bo"))
    assert room.grade()["bo"]["Total"] == "5"


def test_canvas_round_trip(room):
    room.hand_in("amesann_LATE_11_501_quiz-1.ipynb", room.notebook("a1"))
    room.hand_in("amesann_LATE_11_503_notes.docx", "PK")
    room.hand_in("boydbo_12_502_quiz.ipynb", room.notebook("Bo", b=lambda x: 9))
    room.hand_in("__MACOSX/._boydbo_12_502_quiz.ipynb", "junk")
    book = room.grade(room.zipped(), room.roster(CANVAS_ROSTER))
    assert book["C3"]["Flags"] == "No submission."
    assert room.rows("canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz"],
        ["Points Possible", "", "", "", "", "10"],
        ["Ames, Ann", "11", "A1", "ann", "", "5"],
        ["Boyd, Bo", "12", "B2", "bo", "", "2"],
        ["Cruz, Cy", "13", "C3", "cy", "", ""],
    ]
    archive = zipfile.ZipFile(room.out / "feedback.zip")
    names = ["amesann_LATE_11_501_feedback.ipynb", "boydbo_12_502_feedback.ipynb"]
    assert archive.namelist() == names
    nbformat.validate(nbformat.reads(archive.read(names[0]).decode(), 4))


@pytest.mark.parametrize("layout", ["_/quiz.ipynb", "/work/quiz.ipynb", "_quiz.ipynb"])
@pytest.mark.parametrize(
    "roster",
    [
        "Identifier,Full name,Email address,Grade\nParticipant 31,Zoë O'Neil,z@example.org,\n",
        "First name,Last name,Email address\nZoë,O'Neil,z@example.org\n",
    ],
)
def test_moodle_round_trip(room, layout, roster):
    room.hand_in(f"Zoë O'Neil_31_assignsubmission_file{layout}", room.notebook("12345"))
    room.grade(room.zipped(), room.roster(roster))
    assert room.rows("moodle.csv") == [["Email address", "Quiz"], ["z@example.org", "5"]]
    assert room.rows("moodle-worksheet.csv") == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 31", "Zoë O'Neil", "5", "-"],
    ]
    (name,) = zipfile.ZipFile(room.out / "feedback.zip").namelist()
    assert name.split("_")[1:] == ["31", "assignsubmission", "file", "feedback.html"]


def test_a_class_in_the_shape_that_moodle_gives(room):
    """Moodle drops the apostrophe from a folder's name, and its worksheet has no student ids."""
    rows = [
        '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
        '"Grade can be changed","Last modified (submission)","Last modified (grade)",'
        '"Feedback comments"'
    ]
    sent = '"Submitted for grading -  - ",,10.00,Yes,"Monday, 4 January 2027, 5:15 PM",-,'
    rows += [
        f'"Participant 4","Bø O\'Neil",bo@example.org,{sent}',
        f'"Participant 2","Cy de la Cruz",cy@example.org,{sent}',
        '"Participant 3","Di Dunn",di@example.org,"No submission -  - ",,10.00,Yes,-,-,',
    ]
    room.hand_in("Bø ONeil_4_assignsubmission_file/quiz.ipynb", room.notebook("s2"))
    wrong = room.notebook("s3", a=lambda x: 1, b=lambda x: 7)
    room.hand_in("Cy de la Cruz_2_assignsubmission_file/quiz.ipynb", wrong)
    room.grade(room.zipped(), room.roster("\n".join(rows)))
    marks = {row[0]: row[2] for row in room.rows("moodle-worksheet.csv")[1:]}
    assert marks == {"Participant 4": "5", "Participant 2": "0", "Participant 3": ""}
    assert room.rows("moodle.csv")[1:] == [["bo@example.org", "5"], ["cy@example.org", "0"]]


def test_somebody_elses_variant_is_flagged_and_its_owner_is_not(room):
    room.hand_in("amesann_11_501_quiz.ipynb", room.notebook("ann"))
    room.hand_in("boydbo_12_502_quiz.ipynb", room.notebook("ann"))
    room.hand_in("cruzcy_13_503_quiz.ipynb", room.notebook("cyy"))
    room.hand_in("deedi_14_504_quiz.ipynb", room.notebook("di"))
    book = room.grade(roster=room.roster(CANVAS_ROSTER))
    assert [book[id]["Total"] for id in ("A1", "B2", "C3", "di")] == ["5", "", "", ""]
    assert "also that of Ames, Ann" in book["B2"]["Flags"]
    assert "not this student's id" in book["C3"]["Flags"]
    assert book["di"]["Flags"] == "Not on the roster."
    assert "Ames" not in (room.out / "feedback" / "boydbo_12_502_feedback.html").read_text("utf-8")


def test_without_a_roster_two_senders_with_one_id_are_both_flagged(room):
    room.hand_in("amesann_11_501_quiz.ipynb", room.notebook("ann"))
    room.hand_in("boydbo_12_502_quiz.ipynb", room.notebook("ann"))
    assert {id: row["Total"] for id, row in room.grade().items()} == {
        "canvas-11": "",
        "canvas-12": "",
    }


def test_two_submissions_are_flagged_only_if_they_differ(room):
    room.hand_in("z-first.ipynb", room.notebook("ann", a=lambda x: 0))
    room.hand_in("second.ipynb", later := room.notebook("ann"))
    room.hand_in("bo.ipynb", same := room.notebook("bo"))
    room.hand_in("bo again.ipynb", same)
    room.hand_in(".ipynb_checkpoints/bo.ipynb", later)
    roster = room.roster("Student ID\nann\nbo\n")
    book = room.grade(roster=roster)
    assert (book["ann"]["Total"], book["bo"]["Total"]) == ("", "5")
    assert "Two submissions differ" in book["ann"]["Flags"]
    enter(room.out, "ann", "total", Mark="OK")
    assert room.grade(roster=roster)["ann"]["Total"] == "5"


def test_an_ok_does_not_clear_a_flag_that_comes_later(room):
    room.hand_in("amesann_11_501_quiz.ipynb", room.notebook("cyy"))
    roster = room.roster(CANVAS_ROSTER)
    room.hand_in("boydbo_12_502_quiz.ipynb", room.notebook("bo"))
    room.grade(roster=roster)
    enter(room.out, "A1", "total", Mark="ok")
    assert room.grade(roster=roster)["A1"]["Total"] == "5"
    room.hand_in("cruzcy_13_503_quiz.ipynb", room.notebook("cyy"))
    assert room.grade(roster=roster)["A1"]["Total"] == ""


def test_names_that_only_look_like_canvass_are_separate_students(room):
    for id in ("ann", "bo"):
        room.hand_in(f"hw_1_2_{id}.ipynb", room.notebook(id))
    assert {id: row["Total"] for id, row in room.grade().items()} == {"ann": "5", "bo": "5"}


def test_students_text_stays_text(room):
    words, id = '=HYPERLINK("x") <script>alert(1)</script>\x07', "=../<b>+1"
    room.hand_in("@work.ipynb", room.notebook(id, c=words))
    assert list(room.grade()) == [f"'{id}"]
    for name in ["gradebook.csv", "canvas.csv", "moodle.csv"]:
        assert not [c for row in room.rows(name) for c in row if c.startswith(("=", "@"))]
    sheet = openpyxl.load_workbook(room.out / "marks.xlsx").active
    assert {each.data_type for row in sheet for each in row} <= {"s", "n"}
    assert words[:-1] in [row["Answer"] for row in sheet_rows(room.out)]
    (page,) = room.out.glob("feedback/*")
    assert "&lt;script&gt;" in page.read_text("utf-8")
    assert not re.search("<script>|<b>\\+", page.read_text("utf-8"))


def test_grading_again_keeps_all_that_was_entered(room):
    ann = room.hand_in("ann.ipynb", room.notebook("ann", c="Because."))
    room.hand_in("bo.ipynb", room.notebook("bo", a=lambda x: [], c="Dunno."))
    assert marks(room.grade()["ann"]) == ["2", "3", "", ""]
    assert "say why" in sheet_rows(room.out)[0]["Expected"]
    enter(room.out, "ann", "1c", Mark="4,5", Comment="Good.", Marker="TA 2")
    enter(room.out, "ann", "1a", Mark=0)
    enter(room.out, "bo", "total", Mark=7)
    workbook = openpyxl.load_workbook(room.out / "marks.xlsx")
    workbook.create_sheet("My notes")["A1"] = "Keep me"
    workbook.save(room.out / "marks.xlsx")

    ann.rename(room.folder / "ann.ipynb")
    assert "ann" not in room.grade()
    (room.folder / "ann.ipynb").rename(room.inbox / "amesann_11_501_quiz.ipynb")
    for _ in range(2):
        book = room.grade(roster=room.roster(CANVAS_ROSTER))
        assert marks(book["A1"]) == ["0", "3", "4.5", "7.5"]
        assert book["B2"]["Total"] == "7"
    assert "TA 2" in [row["Marker"] for row in sheet_rows(room.out)]
    assert openpyxl.load_workbook(room.out / "marks.xlsx")["My notes"]["A1"].value == "Keep me"
    assert "Good." in next(room.out.glob("feedback/ames*")).read_text("utf-8")


def test_a_mark_does_not_pass_to_a_changed_answer(room, capsys):
    room.hand_in("ann.ipynb", room.notebook("ann", c="First try."))
    roster = room.roster("Student ID\nann\nbo\n")
    room.grade(roster=roster)
    enter(room.out, "ann", "1c", Mark=1, Comment="Thin.")
    enter(room.out, "bo", "total", Mark=0)
    room.hand_in("ann.ipynb", room.notebook("ann", c="Second try."))
    room.hand_in("bo.ipynb", room.notebook("bo"))
    for _ in range(2):
        book = room.grade(roster=roster)
        assert (book["ann"]["Total"], book["bo"]["Total"]) == ("", "5")
    assert "Entries for ann, bo are not in use" in capsys.readouterr().out
    room.hand_in("ann.ipynb", room.notebook("ann", c="First try."))
    assert room.grade(roster=roster)["ann"]["Total"] == "6"


def test_marks_follow_a_student_who_mistyped_when_a_roster_is_added(room):
    room.hand_in("amesann_11_501_quiz.ipynb", room.notebook("anm", c="Because."))
    room.hand_in("boydbo_12_502_quiz.ipynb", room.notebook("bo"))
    room.grade()
    enter(room.out, "anm", "1c", Mark=4)
    room.grade(roster=room.roster(CANVAS_ROSTER))
    enter(room.out, "A1", "total", Mark="ok")
    assert room.grade(roster=room.roster(CANVAS_ROSTER))["A1"]["Total"] == "9"


@pytest.mark.parametrize("name", ["Cyrus Chen_73_assignsubmission_file/x.ipynb", "1002.ipynb"])
def test_a_mark_never_goes_to_the_student_whose_id_was_borrowed(room, name):
    room.hand_in(name, room.notebook("1001"))
    book = room.grade(roster=room.roster("Name,ID number\nAnn Adams,1001\nCy Chen,1002\n"))
    assert {row["Total"] for row in book.values()} == {""}
    assert book["1001"]["Flags"] == "No submission."


def test_overtyping_an_automatic_mark_is_caught(room, capsys):
    room.hand_in("ann.ipynb", room.notebook("ann"))
    room.grade()
    enter(room.out, "ann", "1a", Automatic=0)
    assert room.command() == 1
    assert "in the Mark column" in capsys.readouterr().err


@pytest.mark.parametrize("mark", [6, -1, "good", "=2+2", "ok"])
def test_a_bad_mark_stops_grading_and_changes_nothing(room, capsys, mark):
    room.hand_in("ann.ipynb", room.notebook("ann", c="Because."))
    room.grade()
    enter(room.out, "ann", "1c", Mark=mark)
    before = (room.out / "marks.xlsx").read_bytes()
    assert room.command() == 1
    assert "row 2: the mark for ann, 1c" in capsys.readouterr().err
    assert (room.out / "marks.xlsx").read_bytes() == before


def test_arguments_in_the_wrong_order_are_explained(room, capsys):
    assert main(["grade", str(room.zipped()), str(room.manifest)]) == 1
    assert "is not a manifest" in capsys.readouterr().err
    assert room.command() == 1
    assert "no notebooks" in capsys.readouterr().err


def test_work_stored_in_format_1_keeps_its_marks(tmp_path):
    stored = Path(__file__).parents[2] / "stored" / "format-1"
    (tmp_path / "marks.xlsx").write_bytes((stored / "marks.xlsx").read_bytes())
    arguments = ["grade", stored / "quiz.private.json", stored / "inbox", "--out", tmp_path]
    assert main(list(map(str, arguments))) == 0
    assert marks(gradebook(tmp_path)["ann"]) == ["0", "3", "4", "7"]
