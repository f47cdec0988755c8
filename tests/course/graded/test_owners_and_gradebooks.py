"""Whose each file is, what the instructor enters, and what goes back to Canvas and Moodle."""

import json
import shutil
import subprocess
import unicodedata
import zipfile
from pathlib import Path

import openpyxl
import pytest
from classroom import SOURCE, enter, gradebook, row_of

from ascertain.cli import main

CANVAS = 'Student,ID,SIS User ID,Section\n"Ames, Ann",11,s1005,A\n"Boyd, Bo",12,s2117,A\n'
PLAIN = "Name,Student ID\nAnn Ames,s1005\nBo Boyd,s2117\n"
STORED = Path(__file__).parents[2] / "stored"


def totals(book):
    return {id: row["Total"] for id, row in book.items()}


def wrong(x):
    return -1


@pytest.mark.parametrize("has_roster", [True, False])
def test_a_friends_file_in_an_upload_is_the_senders(room, has_roster):
    room.hand_in("amesann_11_501_mine.ipynb", room.notebook("s1005", b=wrong))
    room.hand_in("amesann_11_502_theirs.ipynb", room.notebook("s2117"))
    roster = room.roster(CANVAS) if has_roster else None
    assert set(totals(room.grade(roster=roster)).values()) == {""}
    if has_roster:
        enter(room.out, "s1005", "total", Mark="ok")
    else:
        enter(room.out, "amesann_11_502_theirs.ipynb", "file", Mark="Ignore")
    book = totals(room.grade(roster=roster))
    assert (book["s1005"], book.get("s2117", "")) == ("2", "")


def test_a_file_handed_in_for_a_friend_can_be_given_to_them(room):
    room.hand_in("amesann_11_501_mine.ipynb", room.notebook("s1005", b=wrong))
    room.hand_in("amesann_11_502_theirs.ipynb", room.notebook("s2117", c="Private words."))
    room.grade(roster=(roster := room.roster(CANVAS)))
    enter(room.out, "amesann_11_502_theirs.ipynb", "file", Mark="s2117")
    book = room.grade(roster=roster)
    assert (book["s1005"]["Total"], book["s2117"]["1b"]) == ("2", "3")
    assert "Private" not in room.read("feedback/amesann_11_501_feedback.html")
    assert "Private" in room.read("feedback/s2117_feedback.html")


@pytest.mark.parametrize("has_roster", [True, False])
def test_ok_does_not_give_a_classmate_the_wrong_file(room, has_roster):
    room.hand_in("work.ipynb", room.notebook("s1005", c="Hers."))
    room.hand_in("work (1).ipynb", room.notebook("s1005", b=wrong, c="His."))
    roster = room.roster(PLAIN) if has_roster else None
    room.grade(roster=roster)
    enter(room.out, "s1005", "1c", Mark=1)
    enter(room.out, "s1005", "total", Mark="ok")
    row = room.grade(roster=roster)["s1005"]
    assert (row["Total"], "enter whose" in row["Flags"]) == ("", True)
    assert "His." not in room.read("feedback/s1005_feedback.html")

    enter(room.out, "work (1).ipynb", "file", Mark="S2117" if has_roster else "s2117")
    assert "Somebody else's variant?" in room.grade(roster=roster)["s2117"]["Flags"]
    enter(room.out, "s2117", "total", Mark="ok")
    enter(room.out, "s1005", "1c", Mark=5)
    assert totals(room.grade(roster=roster)) == {"s1005": "10", "s2117": "3"}
    assert "Hers." in room.read("feedback/s1005_feedback.html")


def test_two_files_said_to_be_one_students_give_the_later_ones_marks(room):
    room.hand_in("b.ipynb", room.notebook("ann", b=wrong))
    room.hand_in("a.ipynb", room.notebook("ann"))
    room.grade()
    for file in ("a.ipynb", "b.ipynb"):
        enter(room.out, file, "file", Mark="ann")
    assert totals(room.grade()) == {"ann": "5"}


def test_a_name_in_the_files_name_outranks_a_typed_id(room):
    room.hand_in("Bo_Boyd-quiz.ipynb", room.notebook("s1005"))
    assert room.grade(roster=room.roster(PLAIN))["s1005"]["Flags"] == "No submission."


@pytest.mark.parametrize("typed", ["s1O05", "sl0O5", "s1050", "s105", "1005", "s10055"])
def test_a_mistyped_id_goes_to_the_student_meant_once_confirmed(room, typed):
    room.hand_in("work.ipynb", room.notebook(typed))
    roster = room.roster(PLAIN)
    assert totals(room.grade(roster=roster)) == {"s1005": "", "s2117": ""}
    enter(room.out, "s1005", "total", Mark="ok")
    room.grade(roster=roster)
    assert room.rows("moodle.csv")[1:] == [["s1005", "5"]]


def test_nobody_who_is_not_on_the_roster_is_exported(room, capsys):
    room.hand_in("work.ipynb", room.notebook("annie"))
    room.grade(roster=(roster := room.roster(PLAIN)))
    enter(room.out, "annie", "total", Mark="ok")
    assert room.grade(roster=roster)["annie"]["Total"] == ""
    assert "annie" not in room.read("moodle.csv") + room.read("canvas.csv")
    enter(room.out, "work.ipynb", "file", Mark="s1006")
    assert room.command(None, roster) == 1
    assert "'s1006', who is not on the roster" in capsys.readouterr().err
    enter(room.out, "work.ipynb", "file", Mark="s1005")
    assert totals(room.grade(roster=roster)) == {"s1005": "5", "s2117": ""}


@pytest.mark.parametrize("grades_between", [True, False])
@pytest.mark.parametrize(("settling", "total"), [(4, "4"), ("ok", "3")])
def test_a_typed_total_lapses_when_a_part_changes(room, grades_between, settling, total):
    room.hand_in("ann.ipynb", room.notebook("ann"))
    room.grade()
    enter(room.out, "ann", "total", Mark=4)
    if grades_between:
        assert totals(room.grade()) == {"ann": "4"}
    enter(room.out, "ann", "1a", Mark=0)
    for _ in range(2):
        row = room.grade()["ann"]
        assert (row["Total"], "since the total 4 was entered" in row["Flags"]) == ("", True)
    enter(room.out, "ann", "total", Mark=settling)
    for _ in range(2):
        assert totals(room.grade()) == {"ann": total}


@pytest.mark.parametrize(
    ("penalty", "before", "after"), [(-2, "3", "1"), ("-10 %", "4.5", "2.7"), ("-4,0", "1", "0")]
)
def test_a_penalty_still_applies_when_a_part_changes(room, capsys, penalty, before, after):
    room.hand_in("amesann_LATE_11_501_quiz.ipynb", room.notebook("ann"))
    assert room.grade()["ann"]["Late"] == "LATE"
    assert "Late or extended" in capsys.readouterr().out
    enter(room.out, "ann", "adjust", Mark=penalty, Comment="A day late.")
    assert totals(room.grade()) == {"ann": before}
    enter(room.out, "ann", "1a", Mark=0)
    assert totals(room.grade()) == {"ann": after}
    assert f"ann ({before} to {after})" in capsys.readouterr().out
    assert "A day late." in next(room.out.glob("feedback/*")).read_text("utf-8")


def test_two_files_with_one_id_can_be_given_to_two_students(room):
    room.hand_in("a.ipynb", room.notebook("ann", b=wrong))
    room.hand_in("b.ipynb", room.notebook("ann"))
    room.grade()
    for file, id in [("a.ipynb", "bo"), ("b.ipynb", "ann")]:
        enter(room.out, file, "file", Mark=id)
    assert {id: row["File"] for id, row in room.grade().items()} == {
        "ann": "b.ipynb",
        "bo": "a.ipynb",
    }


def test_an_entry_does_not_pass_to_another_file_of_the_same_name(room):
    room.hand_in("late.ipynb", room.notebook("ann"))
    room.grade()
    enter(room.out, "ann", "adjust", Mark=-3)
    enter(room.out, "ann", "1c", Mark=4)
    room.hand_in("late.ipynb", room.notebook("bo"))
    assert totals(room.grade()) == {"bo": "5"}


def test_a_penalty_does_not_pass_to_the_classmate_whose_id_was_typed(room):
    room.hand_in("boydbo_LATE_12_502_quiz.ipynb", room.notebook("s1005"))
    room.grade()
    enter(room.out, "s1005", "adjust", Mark=-3)
    room.hand_in("amesann_11_501_quiz.ipynb", room.notebook("s1005"))
    room.grade(roster=(roster := room.roster(CANVAS)))
    enter(room.out, "s2117", "total", Mark="ok")
    assert totals(room.grade(roster=roster)) == {"s1005": "5", "s2117": "2"}


def edited(room, change):
    workbook = openpyxl.load_workbook(room.out / "marks.xlsx")
    change(workbook, workbook["Marks"])
    workbook.save(room.out / "marks.xlsx")


def test_a_percentage_is_read_as_a_spreadsheet_stores_it(room):
    def penalise(_, sheet):
        sheet.cell(row_of(sheet, "ann", "adjust"), 5, -0.1).number_format = "0%"

    room.hand_in("ann.ipynb", room.notebook("ann"))
    room.grade()
    edited(room, penalise)
    for _ in range(2):
        assert totals(room.grade()) == {"ann": "4.5"}


def test_feedback_can_withhold_the_answers(room):
    room.hand_in("ann.ipynb", room.notebook("ann", a=lambda x: x * x, c="Mine."))
    secrets = ["The right answer:", "You squared it.", "A secret model answer.", "say why"]
    for options in ([], ["--withhold-answers"]):
        room.grade(None, None, *options)
        page = room.read("feedback/ann_feedback.html")
        assert [each for each in secrets if each in page] == ([] if options else secrets)
        assert "1a: 0 out of 2" in page


def test_the_summary_names_nobody(room):
    room.hand_in("work.ipynb", room.notebook("s9999"))
    room.hand_in("Bo Boyd.pdf", "%PDF")
    room.grade(roster=room.roster(PLAIN))
    for name in ("Ames", "Boyd", "s1005", "s9999"):
        assert (name in room.read("summary.html"), name in room.read("notices.txt")) == (
            False,
            True,
        )


def test_git_takes_nothing_private(room, monkeypatch):
    course = room.folder / "course"
    subprocess.run(["git", "init", "-q", course], check=True)
    monkeypatch.chdir(course)
    shutil.copy(room.roster(PLAIN), "my class [1].csv")
    (source := room.folder / "quiz.md").write_text(SOURCE, "utf-8")
    room.hand_in("ann.ipynb", room.notebook("s1005"))
    shutil.copytree(room.inbox, "in")
    for command in [
        ["assign", str(source), "--seed", "1"],
        ["rekey", "quiz.private.json", "--drop", "1a"],
        ["grade", "quiz.private.json", "in", "--roster", "my class [1].csv"],
    ]:
        assert main(command) == 0
    added = subprocess.run(["git", "add", "-n", "."], capture_output=True, text=True).stdout
    names = {Path(line.split("'")[1]).name for line in added.splitlines()}
    assert names == {".gitignore", "quiz.ipynb", "summary.html"}


@pytest.mark.parametrize("name", ["शर्माप्रिया", unicodedata.normalize("NFD", "müllerzoë")])
@pytest.mark.parametrize("says_utf8", [True, False])
def test_a_canvas_name_may_have_combining_marks(room, name, says_utf8):
    room.hand_in(f"{name}_11_501_quiz.ipynb", room.notebook("ann"))
    batch = room.zipped()
    if not says_utf8:
        content = bytearray(batch.read_bytes())
        content[7] = content[content.index(b"PK\x01\x02") + 9] = 0
        batch.write_bytes(content)
    room.grade(batch)
    assert room.rows("canvas.csv")[2][:2] == [name, "11"]
    archive = zipfile.ZipFile(room.out / "feedback.zip")
    (cell,) = json.loads(archive.read(f"{name}_11_501_feedback.ipynb"))["cells"]
    assert (cell["cell_type"], "5 out of 10" in "".join(cell["source"])) == ("markdown", True)


@pytest.mark.parametrize(
    ("headings", "label"),
    [
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
            "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)",
            "Teilnehmer/in",
        ),
        # Invented, to show that the layout is enough.
        ("Ident,Nomo,Retpoŝto,Stato,Noto,Plej,Ŝanĝita (tasko),Ŝanĝita (noto)", "Ano "),
    ],
)
def test_a_moodle_worksheet_goes_back_in_its_own_language(room, capsys, headings, label):
    room.hand_in(
        "Zoë Ames_31_assignsubmission_file/x.ipynb", room.notebook("z", wrong, lambda x: 9)
    )
    row = f"{label}31,Zoë Ames,z@example.org,Abgegeben - 2 Tage zu spät,,10,-,-"
    (marks,) = room.grade(roster=room.roster(f"{headings}\n{row}\n")).values()
    assert (marks["Total"], marks["Late"]) == ("0", "Abgegeben - 2 Tage zu spät")
    titles = headings.split(",")
    assert room.rows("moodle-worksheet.csv") == [
        [titles[0], "Full name", titles[4], titles[7]],
        [f"{label}31", "Zoë Ames", "0", "-"],
    ]
    assert "enter 0 by hand for any of these who have no grade: Zoë" in capsys.readouterr().out


@pytest.mark.parametrize("locked", ["marks.xlsx", "moodle.csv", "summary.html"])
def test_a_locked_file_leaves_every_output_as_it_was(room, monkeypatch, capsys, locked):
    def files():
        return {path: path.read_bytes() for path in room.out.rglob("*") if path.is_file()}

    def replace(draft, target, replace=Path.replace):
        if Path(target).name == locked:
            raise PermissionError
        return replace(draft, target)

    room.hand_in("ann.ipynb", room.notebook("ann"))
    room.grade()
    before = files()
    room.hand_in("bo.ipynb", room.notebook("bo"))
    monkeypatch.setattr(Path, "replace", replace)
    assert room.command() == 1
    assert f"{locked} is open in another program" in capsys.readouterr().err
    assert files() == before


def test_format_1_keeps_its_marks_but_for_the_wrong_ones_which_are_named(tmp_path, capsys):
    """The folder is as the first release left it. Its inbox says what each student did."""
    folder = shutil.copytree(STORED / "format-1-slips", tmp_path / "course")
    out = folder / "quiz-marks"
    before = totals(gradebook(out))
    assert "" not in before.values()
    for _ in range(2):
        assert main(["grade", str(folder / "quiz.private.json"), str(folder / "inbox")]) == 0
        after = totals(gradebook(out))
        changed = {id: total for id, total in after.items() if total != before[id]}
        assert changed == {"constant": "", "markdown": "", "near": "", "unrun": "", "noise": "3"}
    said = capsys.readouterr().out
    assert all(
        f"{id} ({before[id]} to {total or 'blank'})" in said for id, total in changed.items()
    )
