"""The exercises as written, and everything that is generated from them."""

import json
import re
from functools import cache

import make_exercises
import nbformat
import pytest
from make_exercises import ROOT, SOURCES
from running import printed, run

from ascertain.course import check
from ascertain.course.notebooks import as_text
from ascertain.course.problems import apply
from ascertain.course.sources import read_source
from ascertain.prose import quoted

each_source = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)


@cache
def exercises_in(source):
    return read_source(source)[1]


def problems_in(source):
    return [problem for exercise in exercises_in(source) for problem in exercise.problems]


def test_generated_files_are_in_step_with_their_source():
    files = make_exercises.generated_files()
    assert {path for path in files if path.suffix == ".ipynb"} == set(
        ROOT.glob("exercises/*.ipynb")
    )
    for path, text in files.items():
        expected = json.loads(text, parse_float=lambda digits: pytest.approx(float(digits), 1e-5))
        assert json.loads(path.read_text("utf-8")) == expected, "Run: make exercises"


@each_source
def test_a_chapter_has_enough_exercises_each_complete(source):
    exercises = exercises_in(source)
    assert len(exercises) >= 8
    assert {exercise.level for exercise in exercises} == {"warm-up", "core", "challenge"}
    for exercise in exercises:
        assert exercise.explanation or exercise.problems[0].look_for
        for problem in exercise.problems:
            assert problem.hints
            assert problem.mistakes or problem.look_for


@each_source
def test_every_mistake_gets_its_own_diagnosis_and_a_real_section(source, capsys):
    for problem in problems_in(source):
        assert len({mistake.name for mistake in problem.mistakes}) == len(problem.mistakes)
        for mistake in problem.mistakes:
            verdict = check(problem.id, apply(mistake.value, problem.givens))
            assert (verdict.outcome, verdict.mistake) == ("wrong", mistake.name)
            assert mistake.diagnosis in " ".join(capsys.readouterr().out.split())
            if mistake.section:
                number, heading = re.fullmatch(r'chapter (\d+), "(.*)"', mistake.section).groups()
                assert int(number) <= int(source.stem[:2]), (problem.id, "is not read yet")
                (chapter,) = ROOT.glob(f"book/{int(number):02}-*.md")
                assert f"# {heading}\n" in chapter.read_text("utf-8")


@each_source
def test_no_answer_can_be_copied_from_its_question(source):
    copied = set()
    for exercise in exercises_in(source):
        text = " ".join(cell["source"] for cell in exercise.question)
        # Small whole numbers are everywhere, and tell a learner nothing.
        numbers = re.findall(r"\d+\.\d+%?|\d+%|\d+/\d+|\d\d+", text)
        for id, key in make_exercises.keys_of(exercise).items():
            if key["form"] == {"kind": "numbers", "count": 1}:
                copied |= {id for number in numbers if check(id, number)}
    # That the share comes out equal to the risk is what 1.9a is there to show.
    assert copied <= {"1.9a"}


def test_each_chapter_has_programming_and_each_part_a_project():
    titles = {int(x.stem[:2]): [each.title for each in exercises_in(x)] for x in SOURCES}
    built = {n for n in titles if any(title.startswith("Build it") for title in titles[n])}
    assert set(titles) - built == {13}
    assert {n for n in titles if titles[n][-1].startswith("Project")} == {5, 7, 10, 13, 16}


def test_all_five_mistakes_are_diagnosed_somewhere():
    names = {m.name for source in SOURCES for p in problems_in(source) for m in p.mistakes}
    assert {name[8] for name in names if name.startswith("Mistake ")} == set("12345")


def is_rounding(value, text):
    try:
        quoted(value, text)
    except AssertionError:
        return False
    return True


@each_source
def test_each_decimal_in_a_worked_solution_is_given_computed_or_asserted(source):
    number = re.compile(r"\d+\.\d+%?|\d+%")
    asserted = re.findall(r'"([\d.]+%?)",?\s*\)', source.read_text("utf-8"))
    unchecked = []
    for exercise in exercises_in(source):
        given = number.findall(" ".join(cell["source"] for cell in exercise.question))
        keys = [
            k for k in make_exercises.keys_of(exercise).values() if k["form"]["kind"] == "numbers"
        ]
        values = [v for k in keys for each in k["mistakes"] for v in each["value"] + k["answer"]]
        unchecked += [
            (exercise.number, text)
            for text in number.findall(" ".join(exercise.explanation))
            if text not in given + asserted and not any(is_rounding(v, text) for v in values)
        ]
    assert unchecked == []


@each_source
def test_a_blank_notebook_runs_to_the_end_and_passes_nothing(source):
    notebook = nbformat.read(ROOT / "exercises" / f"{source.stem}.ipynb", 4)
    nbformat.validate(notebook)
    output = printed(run(notebook))
    ids = [problem.id for problem in problems_in(source)]
    assert re.findall(r"^(\S+): Not answered yet\.", output, re.MULTILINE) == ids
    assert re.search(r"Chapter \d+: 0 of \d+", output)


@each_source
def test_a_blank_notebook_holds_no_line_of_a_solution(source):
    cells = nbformat.read(ROOT / "exercises" / f"{source.stem}.ipynb", 4).cells
    shown = {line.strip() for cell in cells for line in cell["source"].splitlines()}
    questions = [cell for exercise in exercises_in(source) for cell in exercise.question]
    given = {line.strip() for cell in questions for line in cell["source"].splitlines()}
    for exercise in exercises_in(source):
        regions = re.findall("BEGIN SOLUTION(.*?)###", "".join(exercise.answer_cells), re.DOTALL)
        private = "\n".join([*regions, *exercise.explanation]).splitlines()
        assert {line.strip() for line in private} & shown - given <= {"", "$$"}


BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
CHECK = 'check("9.1", x)'


def student_text(tmp_path, *cells):
    """Publish an exercise made of these code cells, followed by a worked solution."""
    problem = 'from ascertain.course.authoring import Problem\nProblem("9.1", answer=4242)'
    fenced = [f"```{{code-cell}} python\n{cell}\n```\n" for cell in (*cells, problem)]
    header = SOURCES[0].read_text("utf-8").split("# Exercises")[0]
    text = [header, "# Title", "## 9.1 A question (core)\n\nWhat is it?", *fenced[:-1]]
    path = tmp_path / "source.md"
    path.write_text("\n\n".join([*text, "It is 4242.", fenced[-1], "Still 4242."]), "utf-8")
    return as_text(make_exercises.student_cells(*read_source(path)))


@pytest.mark.parametrize(
    "cells",
    [
        [f"{BEGIN}\nx = 4242\n{END}\n{CHECK}"],
        ["working = 4242", f"{BEGIN}\nx = working\n{END}\n{CHECK}"],
        ["x = 4242", CHECK],
        [f"def x():\n    {BEGIN}\n    return 4242\n    {END}\n{CHECK}"],
    ],
)
def test_working_and_explanations_are_left_out_unmarked(tmp_path, cells):
    text = student_text(tmp_path, *cells)
    assert "What is it?" in text
    assert "YOUR ANSWER" in text
    assert "4242" not in text


@pytest.mark.parametrize(
    "cell",
    [
        f"x = 4242\n{CHECK}",
        f"{BEGIN}\nx = 4242\n{CHECK}",
        f"x = 4242\n{END}\n{CHECK}",
        f"y = 4242\n{BEGIN}\nx = y\n{END}\n{CHECK}",
        f"# it is 4242\n{BEGIN}\nx = 4242\n{END}\n{CHECK}",
        f"{BEGIN}\nx = 4242\n{CHECK}\n{END}",
        f"def x():\n    return 4242\n{CHECK}",
        'check("9.1", 4242)',
        f":tags: [given]\n{BEGIN}\nx = 4242\n{END}",
    ],
)
def test_a_forgotten_marker_stops_publication(tmp_path, cell):
    with pytest.raises(ValueError, match=r"SOLUTION|marker"):
        student_text(tmp_path, cell)
