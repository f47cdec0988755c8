"""Make everything that comes from the self-study exercises in solutions/.

Run it to rewrite exercises/ and the package's keys. The book calls it too, to add each chapter's
exercises to its page.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from answer_boxes import as_raw, box, render
from answer_cells import blank_cell
from downloads import notebook_links

from ascertain.course.forms import Json
from ascertain.course.notebooks import Cell, as_text, code, markdown, setup_cell, written_cell
from ascertain.course.selfstudy import KEYS
from ascertain.course.sources import Exercise, read_source

ROOT = Path(__file__).parents[1]
SOURCES = sorted((ROOT / "solutions").glob("[0-9]*.md"))

HOW_TO = """\
Replace each `...` with your answer and run the cell: `check` says whether it is right and, if it
recognises a mistake, which. Give numbers to three significant figures, or as exact fractions, and
probabilities on the scale from 0 to 1. In a new cell, `hint("{first}")` gives one more hint each
time you run it, and `solution("{first}")` gives the worked solution."""


def keys_of(exercise: Exercise) -> dict[str, Json]:
    return {
        problem.id: problem.key(problem.draw(np.random.default_rng(0)))
        | {"exercise": exercise.number, "hints": [*problem.hints], "look_for": [*problem.look_for]}
        for problem in exercise.problems
    }


def worked_solution(exercise: Exercise, keys: dict[str, Json]) -> str:
    parts = [*exercise.explanation]
    for source in exercise.answer_cells:
        lines = [line for line in source.splitlines() if not line.endswith(" SOLUTION")]
        working = "\n".join(line for line in lines if not line.startswith("check("))
        parts.append(f"```python\n{working.strip()}\n```")
    for key in keys.values():
        if key["look_for"]:
            points = "\n".join(f"- {point}" for point in key["look_for"])
            parts += [key["shown"], f"A good answer will:\n\n{points}"]
    return "\n\n".join(parts)


def student_cells(introduction: list[Cell], exercises: list[Exercise]) -> Iterator[Cell]:
    yield setup_cell("")
    yield introduction[0]
    yield markdown(HOW_TO.format(first=exercises[0].number))
    yield from introduction[1:]
    for exercise in exercises:
        heading = f"## {exercise.number} {exercise.title} ({exercise.level})"
        yield markdown(f"{heading}\n\n{exercise.question[0]['source']}")
        yield from exercise.question[1:]
        yield from (code(blank_cell(source)) for source in exercise.answer_cells)
        yield from (code(written_cell("check", p.id)) for p in exercise.problems if p.look_for)
    yield markdown("## Your progress")
    yield code(f"progress({exercises[0].number.split('.')[0]})")


def generated_files() -> dict[Path, str]:
    files: dict[Path, str] = {}
    retired = json.loads((ROOT / "solutions" / "retired.json").read_bytes())
    course: Json = {"keys": {}, "solutions": {}, "retired": retired}
    for source in SOURCES:
        introduction, exercises = read_source(source)
        notebook = ROOT / "exercises" / f"{source.stem}.ipynb"
        files[notebook] = as_text(student_cells(introduction, exercises))
        for exercise in exercises:
            keys = keys_of(exercise)
            course["keys"] |= keys
            course["solutions"][exercise.number] = worked_solution(exercise, keys)
    # Later digits differ from one machine to another, and would show up as changes.
    rounded = json.loads(json.dumps(course), parse_float=lambda text: float(f"{float(text):.7g}"))
    return files | {KEYS: with_a_line_each(rounded)}


def with_a_line_each(course: Json) -> str:
    """Write JSON with a line for each exercise, so that a diff names those that have changed."""

    def lines(entries: Json) -> str:
        return ",\n".join(
            json.dumps({id: x}, ensure_ascii=False)[1:-1] for id, x in entries.items()
        )

    return "{" + ",\n".join(f'"{name}": {{\n{lines(x)}\n}}' for name, x in course.items()) + "}\n"


def folded(title: str, body: str) -> str:
    return f":::{{dropdown}} {title}\n{body}\n:::"


def as_markdown(cells: list[Cell]) -> list[str]:
    return [f"```python\n{x['source']}\n```" if "outputs" in x else x["source"] for x in cells]


def printed_section(source: Path) -> str:
    """Paper cannot fold a solution away, so they all come after the last question."""
    introduction, exercises = read_source(source)
    parts = ["## Exercises", "The code below takes this as given.", *as_markdown(introduction[1:2])]
    solutions = ["## Solutions"]
    for exercise in exercises:
        title = f"{exercise.number} {exercise.title}"
        parts += [f"```{{rubric}} {title} ({exercise.level})\n```", *as_markdown(exercise.question)]
        solutions += [f"```{{rubric}} {title}\n```", worked_solution(exercise, keys_of(exercise))]
    return "\n\n".join(parts + solutions)


def stored_keys(chapter: Path) -> dict[str, Json]:
    """Return the keys that ``check`` uses, so that the page can never disagree with it."""
    keys = json.loads(KEYS.read_text("utf-8"))["keys"]
    return {id: key for id, key in keys.items() if id.startswith(f"{int(chapter.stem[:2])}.")}


def checked_ids(chapter: Path) -> list[str]:
    return [id for id, key in stored_keys(chapter).items() if not key["look_for"]]


def numbered_title(chapter: Path) -> str:
    title = re.search("(?m)^# (.*)", (ROOT / "book" / chapter.name).read_text("utf-8"))[1]
    return f"{int(chapter.stem[:2])}. {title}"


def book_progress() -> str:
    chapters = [
        {"page": x.stem, "title": numbered_title(x), "ids": checked_ids(x)} for x in SOURCES
    ]
    return render("progress", chapters=chapters)


def book_section(source: Path) -> str:
    introduction, exercises = read_source(source)
    keys, links = stored_keys(source), notebook_links("exercises", source.stem)
    parts = [
        "## Exercises",
        "Answer in the boxes. Give three significant figures, or type the arithmetic itself, as in "
        "`0.3/(1 - 0.7^2)`. [Working the exercises](exercises.md) says more.",
        as_raw(
            f"<p>The exercises are also a notebook: {links}</p>\n<p>Right so far in this chapter: "
            f'<b data-progress="{" ".join(checked_ids(source))}"></b>.</p>'
        ),
        folded(
            "What the code below takes as given", f"```python\n{introduction[1]['source']}\n```"
        ),
    ]
    for exercise in exercises:
        parts.append(
            f"### {exercise.number} {exercise.title}\n\n{{bdg-primary-line}}`{exercise.level}`"
        )
        parts += as_markdown(exercise.question)
        for problem in exercise.problems:
            key = keys[problem.id]
            notebook = links if problem.needs_python else ""
            is_function = problem.needs_python and key["form"]["kind"] not in ("numbers", "choice")
            parts.append(box(problem.id, key, notebook=notebook, is_function=is_function))
        parts.append(folded("Solution", worked_solution(exercise, keys_of(exercise))))
    return "\n\n".join(parts)


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content, encoding="utf-8", newline="\n")
        print(f"Wrote {path.relative_to(ROOT)}")
