"""The sheet of marks, whose rows never move, and what a marker sees in it."""

import base64
import json
import random
import shutil
from pathlib import Path

import openpyxl
import pytest
from classroom import enter, gradebook, row_of, sheet_rows
from openpyxl.comments import Comment
from test_owners_and_gradebooks import CANVAS, edited, totals

from ascertain.cli import main

PHOTO = b"\x89PNG, and then the working"
ENCODED = base64.b64encode(PHOTO).decode()


def sheet_of(folder):
    return openpyxl.load_workbook(folder / "marks.xlsx")["Marks"]


def places(folder):
    return [(row["Part"], row["Student"]) for row in sheet_rows(folder)]


def to_do(folder):
    return {(x["Part"], x["Student"]) for x in sheet_rows(folder) if x["Status"] == "To do"}


def test_a_late_file_goes_at_the_foot_and_the_instructors_work_is_untouched(room):
    def annotate(workbook, sheet):
        own = row_of(sheet, "cy", "1c")
        sheet["N1"], sheet[f"N{own}"] = "Scaled", f"=E{own}*0.9+Mine!E4"
        sheet[f"D{own}"].comment = Comment("Ask about this.", "Marker")
        sheet[f"C{own}"] = "=Mine!A2"
        sheet.append(["Mean", None, None, None, "=AVERAGE(E2:E3)"])
        workbook.create_sheet("Mine")["A1"] = f"=Marks!E{own}"
        for letter in "BCL":
            sheet.column_dimensions[letter].hidden = True

    for id in ("bo", "cy"):
        room.hand_in(f"{id}.ipynb", room.notebook(id, c="Because."))
    room.grade()
    enter(room.out, "cy", "1c", Mark=4)
    edited(room, annotate)
    before = places(room.out)
    (late := room.folder / "late.ipynb").write_text(json.dumps(room.notebook("ann")), "utf-8")
    assert totals(room.grade(None, None, late)) == {"ann": "5", "bo": "", "cy": "9"}
    assert places(room.out)[: len(before)] == before
    sheet = sheet_of(room.out)
    own = row_of(sheet, "cy", "1c")
    assert (sheet[f"N{own}"].value, sheet[f"C{own}"].value) == (f"=E{own}*0.9+Mine!E4", "=Mine!A2")
    assert sheet[f"D{own}"].comment.text == "Ask about this."
    assert sheet[f"E{len(before) + 1}"].value == "=AVERAGE(E2:E3)"
    assert all(sheet.column_dimensions[letter].hidden for letter in "BCL")
    assert sheet.auto_filter.ref == f"A1:N{sheet.max_row}"
    assert room.command(late) == 1


@pytest.mark.parametrize("seed", range(5))
def test_whatever_comes_and_goes_no_row_moves_and_no_mark_strays(room, seed):
    rng, given, before = random.Random(seed), {}, []
    notebooks = {(x, y): room.notebook(x, c=y) for x in ("ann", "bo", "cy") for y in "PQ"}
    for _ in range(6):
        shutil.rmtree(room.inbox)
        sent = {id: rng.choice("PQ") for id in rng.sample(["ann", "bo", "cy"], rng.randint(1, 3))}
        for id, words in sent.items():
            room.hand_in(f"{id}.ipynb", notebooks[id, words])
        found = {id: row["1c"] for id, row in room.grade().items()}
        assert found == {id: str(given.get((id, words), "")) for id, words in sent.items()}
        assert places(room.out)[: len(before)] == before
        before, workbook = places(room.out), openpyxl.load_workbook(room.out / "marks.xlsx")
        for number, row in enumerate(sheet_rows(room.out), start=2):
            if row["Status"] == "To do" and rng.random() < 0.7:
                mark = given[row["Student"], row["Answer"]] = rng.randrange(6)
                workbook["Marks"].cell(number, 5, mark)
        workbook.save(room.out / "marks.xlsx")


def test_the_instructor_may_sort_the_rows_and_filter_them(room):
    def sort_and_hide(_, sheet):
        for number, row in enumerate(list(sheet.values)[:0:-1], start=2):
            sheet.row_dimensions[number].hidden = True
            for column, value in enumerate(row, start=1):
                sheet.cell(number, column).value = value

    for id in ("ann", "bo"):
        room.hand_in(f"{id}.ipynb", room.notebook(id, c="Because." * (id == "ann")))
    room.grade()
    assert to_do(room.out) == {("1c", "ann")}
    enter(room.out, "ann", "1c", Mark=4)
    edited(room, sort_and_hide)
    before = places(room.out)
    room.hand_in("bo.ipynb", room.notebook("bo", c="At last."))
    assert totals(room.grade()) == {"ann": "9", "bo": ""}
    assert (places(room.out), to_do(room.out)) == ([*before, ("file", "bo")], {("1c", "bo")})
    sheet = sheet_of(room.out)
    assert not sheet.row_dimensions[row_of(sheet, "bo", "1c")].hidden


def test_a_written_answers_row_names_nobody_outside_three_columns(room):
    ids = [f"student{n}" for n in range(8)]
    for id in ids:
        room.hand_in(f"{id}.ipynb", room.notebook(id, c="Because."))
    room.grade()
    rows = [row for row in sheet_rows(room.out) if row["Part"] == "1c"]
    assert [row["Student"] for row in rows] != ids
    assert {x for row in rows for x in row if "student" in str(row[x])} == {"Student", "File"}


@pytest.mark.parametrize("word", ["excused", "EX", " Excused "])
def test_an_excused_student_has_no_total_and_holds_nothing_up(room, capsys, word):
    room.hand_in("amesann_11_501_quiz.ipynb", room.notebook("s1005"))
    room.grade(roster=(roster := room.roster(CANVAS)))
    enter(room.out, "s2117", "total", Mark=word)
    for _ in range(2):
        capsys.readouterr()
        assert totals(room.grade(roster=roster)) == {"s1005": "5", "s2117": "EX"}
        assert "0 flagged" in capsys.readouterr().out
        assert room.rows("canvas.csv")[3][-1] == "EX"
        assert room.rows("moodle.csv")[1:] == [["s1005", "5"]]
        assert "1 of 1 students" in room.read("summary.html")
        room.hand_in("boydbo_12_502_quiz.ipynb", room.notebook("s2117", c="A start."))


def test_the_summary_gives_no_average_until_a_part_is_marked(room):
    room.hand_in("ann.ipynb", room.notebook("ann", c="Because."))
    room.hand_in("bo.ipynb", room.notebook("bo"))
    room.grade()
    page = room.read("summary.html")
    assert ("Not marked yet" in page, "0 out of 5" in page, "median is" in page) == (1, 0, 0)
    enter(room.out, "ann", "1c", Mark=4)
    room.grade()
    assert "2 out of 5" in room.read("summary.html")
    assert "The median is 7 out of 10" in room.read("summary.html")


@pytest.mark.parametrize(("missing", "is_told"), [(9, True), (6, False)])
def test_a_key_that_nearly_everyone_misses_is_named(room, capsys, missing, is_told):
    for n in range(10):
        answers = (lambda x: x * x, lambda x: x**-2) if n < missing else ()
        room.hand_in(f"{n}.ipynb", room.notebook(f"s{n}", *answers))
    room.grade()
    said = capsys.readouterr().out
    assert ("KEY to 1a: 9 of 10 answers miss it, 9 of them by 'Squared'" in said) == is_told
    assert said.count("CHECK THE KEY") == is_told


def markdown(source, **more):
    return {"cell_type": "markdown", "source": source} | more


@pytest.mark.parametrize(
    "added",
    [
        markdown("![](attachment:a.png)", attachments={"a.png": {"image/png": [ENCODED]}}),
        markdown(f"![working](data:image/png;base64,{ENCODED})"),
        {
            "cell_type": "code",
            "source": "Image('a.png')",
            "outputs": [{"output_type": "execute_result", "data": {"image/png": f"{ENCODED}\n"}}],
        },
        None,
    ],
    ids=["pasted", "in Colab", "displayed", "sent beside the notebook"],
)
def test_a_photographed_answer_can_be_seen(room, added):
    notebook = room.notebook("ann")
    if added:
        notebook["cells"].insert(-1, added)
    else:
        (room.inbox / "amesann_11_502_IMG_1.JPG").write_bytes(PHOTO)
    room.hand_in("amesann_11_501_quiz.ipynb", notebook)
    assert (
        "1c: Nothing was recorded, but there is a picture"
        in room.grade(room.zipped())["ann"]["Flags"]
    )
    sheet = sheet_of(room.out)
    answer = sheet.cell(row_of(sheet, "ann", "1c"), 4)
    page = room.out / answer.hyperlink.target
    (picture,) = set(page.parent.iterdir()) - {page}
    assert (picture.read_bytes(), f'src="{picture.name}"' in page.read_text()) == (PHOTO, True)
    assert ENCODED not in answer.value + room.read("feedback/amesann_11_501_feedback.html")
    enter(room.out, "ann", "1c", Mark=3)
    assert totals(room.grade()) == {"ann": "8"}


def test_a_mark_is_queried_if_another_photograph_takes_the_same_name(room):
    for text, total in [(ENCODED, "8"), (ENCODED[4:], "")]:
        notebook = room.notebook("ann")
        photo = markdown("![](attachment:a.png)", attachments={"a.png": {"image/png": text}})
        notebook["cells"].insert(-1, photo)
        room.hand_in("ann.ipynb", notebook)
        if total:
            room.grade()
            enter(room.out, "ann", "1c", Mark=3)
        assert totals(room.grade()) == {"ann": total}


class TestFormat2:
    """The folder is as the second release left it, with a wrong key to 1b."""

    THEN = {"ann": "6", "bo": "4", "cy": "6.3", "di": "2", "ed": "", "flo": "0"}  # noqa: RUF012

    @pytest.fixture(autouse=True)
    def _in_a_copy(self, tmp_path, monkeypatch):
        stored = Path(__file__).parents[2] / "stored" / "format-2"
        monkeypatch.chdir(shutil.copytree(stored, tmp_path / "course"))

    def grade(self):
        assert main(["grade", "quiz.private.json", "inbox", "--roster", "roster.csv"]) == 0
        return gradebook(Path("quiz-marks"))

    def test_it_keeps_every_mark_note_and_formula_in_place(self):
        before = list(sheet_of(out := Path("quiz-marks")).values)
        for _ in range(2):
            assert totals(self.grade()) == totals(gradebook(out)) == self.THEN
            after = list(sheet_of(out).values)
            assert [(*x[:3], *x[4:7], *x[12:14]) for x in after] == [
                (*x[:3], *x[4:7], *x[12:14]) for x in before
            ]
        assert to_do(out) == {("total", "ed")}
        assert sheet_of(out).cell(row_of(sheet_of(out), "ann", "1c"), 4).comment

    def test_an_entry_that_was_waiting_applies_when_its_answer_returns(self):
        self.grade()
        shutil.copy("bo-first.ipynb", "inbox/bo.ipynb")
        assert self.grade()["bo"]["1c"] == "1"

    def test_a_mark_that_was_entered_against_its_wrong_key_is_queried(self):
        Path("quiz.md").write_text(Path("quiz.md").read_text().replace("5 / x", "0.5 / x"))
        assert main(["rekey", "quiz.private.json", "quiz.md"]) == 0
        book = self.grade()
        assert (book["ann"]["Total"], book["bo"]["Total"]) == ("", "7")
        assert "since 0 was entered" in book["ann"]["Flags"]
