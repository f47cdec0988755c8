"""Mending a key, dropping a part and crediting one."""

import json
import re

import pytest
from classroom import SOURCE, Classroom, enter

from ascertain.cli import main

MISTAKEN = SOURCE.replace("answer=lambda x: 2 * x", "answer=lambda x: 3 * x").replace(
    "lambda a: 1 / a", "lambda a: 1.5 / a"
)
# Here the givens cannot be read back from the question, which does not show one of them.
HIDDEN = ('{"x": float(rng.integers(1, 10**4))}', '{"x": float(rng.integers(4, 60)), "y": [1]}')


def classroom(folder, source=MISTAKEN):
    (handout := folder / "handout").mkdir()
    (handout / "quiz.md").write_text(source, "utf-8")
    assert main(["assign", str(handout / "quiz.md"), "--out", str(handout), "--seed", "3"]) == 0
    return Classroom(folder, handout)


def rekey(room, source, *options):
    (room.folder / "quiz.md").write_text(source or "", "utf-8")
    return main(
        ["rekey", str(room.manifest), *[str(room.folder / "quiz.md")] * bool(source), *options]
    )


def as_format_1(room):
    manifest = json.loads(room.manifest.read_text("utf-8"))
    del manifest["seed"], manifest["handout"]
    room.manifest.write_text(json.dumps(manifest | {"format": 1}), "utf-8")


@pytest.mark.parametrize(
    ("is_old", "change", "options"),
    [
        (False, HIDDEN, []),
        (True, ("", ""), []),
        (True, HIDDEN, []),
        (True, HIDDEN, ["--seed", "3"]),
    ],
)
def test_a_mended_key_keeps_the_variants_and_the_entered_marks(
    tmp_path, capsys, is_old, change, options
):
    room = classroom(tmp_path, MISTAKEN.replace(*change))
    if is_old:
        as_format_1(room)
    room.hand_in("ann.ipynb", room.notebook("ann", c="Because."))
    room.grade()
    enter(room.out, "ann", "1c", Mark=4)
    enter(room.out, "ann", "1b", Mark=1)
    assert room.grade()["ann"]["Total"] == "5"
    old = json.loads(room.manifest.read_text("utf-8"))
    assert rekey(room, SOURCE.replace(*change), *options) == 0
    assert "1a: the answer has changed in 200 of 200 variants" in capsys.readouterr().out
    assert json.loads((tmp_path / "quiz.private.1.json").read_text("utf-8")) == old
    assert room.grade()["ann"]["Total"] == "7"
    assert "1a: the automatic mark has changed for ann (0 to 2)" in capsys.readouterr().out
    assert rekey(room, SOURCE.replace(*change), *options) == 0
    assert capsys.readouterr().out == "Nothing has changed.\n"


def test_a_listed_mistake_may_turn_out_to_be_the_answer(tmp_path):
    room = classroom(tmp_path, MISTAKEN.replace("x * x", "2 * x"))
    room.hand_in("ann.ipynb", room.notebook("ann"))
    assert rekey(room, SOURCE.replace("x * x", "2 * x")) == 0
    assert room.grade()["ann"]["1a"] == "2"


def test_an_exact_key_is_mended_however_large(tmp_path, capsys):
    def counting(extra):
        return re.sub(r"lambda x: 0.5 / x.*", f"10**7 + {extra})", SOURCE)

    assert rekey(classroom(tmp_path, counting(0)), counting(1)) == 0
    assert "from 10000000 to 10000001" in capsys.readouterr().out


def test_givens_that_were_not_drawn_with_the_generator_can_be_mended(tmp_path, capsys):
    change = "rng.integers(1, 10**4)", "__import__('random').randint(4, 10**4)"
    assert rekey(classroom(tmp_path, MISTAKEN.replace(*change)), SOURCE.replace(*change)) == 0
    assert "changed in 200 of 200" in capsys.readouterr().out


def test_a_question_that_cannot_be_drawn_again_is_named(tmp_path, capsys):
    change = HIDDEN[0], '{"x": rng.uniform(5, 9), "y": [1]}'
    as_format_1(room := classroom(tmp_path, MISTAKEN.replace(*change)))
    assert rekey(room, SOURCE.replace(*change)) == 0
    assert "NOT CHECKED: question 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Double it", "Treble it", "the text of question 1"),
        ("10**4", "10**3", "draws other givens"),
        ('"1c", points', '"1d", points', "the parts of question 1"),
        ("# Quiz\n", "# Quiz\n\nUse a calculator.\n", "the introduction"),
        (
            'words(), answer="A secret model answer.", look_for=["say why"]',
            "numbers(), answer=1",
            "form",
        ),
    ],
)
def test_a_source_that_students_did_not_see_is_refused(room, capsys, old, new, cause):
    before = room.manifest.read_bytes()
    assert (
        rekey(room, SOURCE.replace(old, new).replace("Problem, words", "Problem, numbers, words"))
        == 1
    )
    assert cause in capsys.readouterr().err
    assert room.manifest.read_bytes() == before


def test_a_part_can_be_dropped_credited_and_restored(room):
    room.hand_in("ann.ipynb", room.notebook("ann", a=lambda x: [], c="Because."))
    room.grade()
    enter(room.out, "ann", "1c", Mark=4)
    for options, expected in [
        (["--drop", "1a"], ("7", "8")),
        (["--credit", "1a", "--credit", "1c"], ("10", "10")),
        (["--restore", "1c"], ("9", "10")),
        (["--restore", "1a"], ("", "10")),
    ]:
        assert rekey(room, None, *options) == 0
        row = room.grade()["ann"]
        assert (row["Total"], row["Out of"]) == expected
    assert rekey(room, None, "--drop", "2a") == 1


@pytest.mark.parametrize(("settling", "mark"), [(0, "0"), (1, "1"), ("ok", "2")])
@pytest.mark.parametrize("grades_between", [True, False])
@pytest.mark.parametrize("is_flagged", [True, False])
def test_a_mark_that_was_entered_against_a_wrong_key_is_queried(
    tmp_path, is_flagged, grades_between, settling, mark
):
    notebook = (room := classroom(tmp_path)).notebook("ann")
    notebook["cells"][1]["source"] = 'record("1a", 12345)' if is_flagged else ""
    room.hand_in("ann.ipynb", notebook)
    assert bool(room.grade()["ann"]["Flags"]) == is_flagged
    enter(room.out, "ann", "1a", Mark=0)
    if grades_between:
        assert room.grade()["ann"]["1a"] == "0"
    assert rekey(room, SOURCE) == 0
    for _ in range(2):
        row = room.grade()["ann"]
        assert (row["Total"], "since 0 was entered" in row["Flags"]) == ("", True)
        assert "was entered" not in room.read("feedback/ann_feedback.html")
    enter(room.out, "ann", "1a", Mark=settling)
    for _ in range(2):
        assert room.grade()["ann"]["1a"] == mark


def test_a_mark_that_the_mended_key_agrees_with_is_not(tmp_path):
    (room := classroom(tmp_path)).hand_in("ann.ipynb", room.notebook("ann"))
    room.grade()
    enter(room.out, "ann", "1a", Mark=2)
    assert rekey(room, SOURCE) == 0
    assert room.grade()["ann"]["Total"] == "5"


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (None, ["--marks", "1c", "10", "--marks", "1a", "1,0"]),
        (SOURCE.replace("points=5", "points=10").replace("points=2", "points=1"), []),
    ],
)
def test_a_part_can_be_given_other_marks_and_those_entered_are_scaled(
    room, capsys, source, options
):
    room.hand_in("ann.ipynb", room.notebook("ann", c="Because."))
    room.grade()
    enter(room.out, "ann", "1c", Mark=4)
    assert rekey(room, source, *options) == 0
    assert "now out of 14" in capsys.readouterr().out
    for _ in range(2):
        row = room.grade()["ann"]
        assert (row["1a"], row["1c"], row["Total"], row["Out of"]) == ("1", "8", "12", "14")
    assert capsys.readouterr().out.count("scaled") == 3  # Once, besides "not rescaled".
    assert (
        rekey(room, source and SOURCE, *["--restore", "1c", "--restore", "1a"] * (not source)) == 0
    )
    assert room.grade()["ann"]["Total"] == "9"


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (None, ["--partial", "1a", "square", "0.5"]),
        (SOURCE.replace("x * x)", "x * x).worth(0.5)"), []),
    ],
)
def test_a_known_mistake_can_earn_part_of_the_marks(room, source, options):
    room.hand_in("ann.ipynb", room.notebook("ann", a=lambda x: x * x))
    room.hand_in("bo.ipynb", room.notebook("bo", a=lambda x: -1))
    assert rekey(room, source, *options) == 0
    assert rekey(room, source or SOURCE) == 0
    assert {id: row["1a"] for id, row in room.grade().items()} == {"ann": "0.5", "bo": "0"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--partial", "1a", "cubed", "1"], "'Squared'"),
        (["--partial", "1a", "squared", "3"], "worth only 2"),
        (["--marks", "1a", "nan"], "must be a number"),
        (["--marks", "9z", "1"], "no part '9z'"),
    ],
)
def test_a_ruling_that_makes_no_sense_changes_nothing(room, capsys, options, cause):
    before = room.manifest.read_bytes()
    assert rekey(room, None, "--drop", "1b", *options) == 1
    assert (cause in capsys.readouterr().err, room.manifest.read_bytes()) == (True, before)
