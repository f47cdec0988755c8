"""Picking questions from one source or several, and numbering them afresh."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascertain.course.follow import Follows
from ascertain.course.notebooks import Cell, markdown
from ascertain.course.sources import Exercise, read_source

_TITLE = re.compile(r"\A# (.*)\n*")


def chosen(
    sources: Sequence[Path], questions: str = "", *, as_typed: bool = False
) -> tuple[list[Cell], list[Exercise]]:
    """Return the introduction, and the questions that the instructor asked for.

    ``questions`` is like "1,3" for one source, and like "part-1:1,3,part-2:2" for several.
    """
    if len({source.stem for source in sources}) < len(sources):
        raise ValueError("Two of the sources have the same name. Rename one, or give it once.")
    read = {source.stem: read_source(source, as_typed=as_typed) for source in sources}
    if len(read) == 1 and not questions:
        return read[sources[0].stem]
    offered = {(name, x.number): x for name, (_, exercises) in read.items() for x in exercises}
    picks = _picks(questions, list(read)) if questions else list(offered)
    for name, number in picks:
        if (name, number) not in offered:
            numbers = ", ".join(x.number for x in read[name][1])
            raise ValueError(f"{name} has no question {number!r}. Its questions are {numbers}.")
        if picks.count((name, number)) > 1:
            raise ValueError(f"Question {number} of {name} is asked for twice.")
    if unused := [name for name in read if name not in dict(picks)]:
        raise ValueError(f"No question of {unused[0]} is asked for. Name some, or leave it out.")
    exercises = [_renumbered(offered[x], str(number)) for number, x in enumerate(picks, start=1)]
    return _joined([introduction for introduction, _ in read.values()]), exercises


def _picks(questions: str, names: list[str]) -> list[tuple[str, str]]:
    picks, name = [], names[0] if len(names) == 1 else ""
    for item in filter(None, map(str.strip, questions.split(","))):
        prefix, _, number = item.rpartition(":")
        name = next((x for x in (prefix, Path(prefix).stem) if x in names), prefix) or name
        if name not in names:
            raise ValueError(
                f"Say which source question {number} is from, as in {names[0]}:{number}. The "
                f"sources are {', '.join(names)}."
            )
        picks.append((name, number.strip()))
    return picks


def _renumbered(exercise: Exercise, number: str) -> Exercise:
    def new(id: str) -> str:
        return number + id.removeprefix(exercise.number)

    problems = []
    for problem in exercise.problems:
        old = problem.follows
        follows = old and Follows(
            *map(new, old.parts), by=old.function, for_each_pattern=old.for_each_pattern
        )
        problems.append(replace(problem, id=new(problem.id), follows=follows))
    return replace(exercise, number=number, problems=problems)


def _joined(introductions: list[list[Cell]]) -> list[Cell]:
    """Keep every introduction, since its questions may rely on it, under one title."""
    titles, cells = [], {}
    for cell in (cell for introduction in introductions for cell in introduction):
        if cell["cell_type"] == "markdown" and (title := _TITLE.match(cell["source"])):
            titles.append(title[1])
            cell = markdown(cell["source"][title.end() :])
        cells[cell["source"]] = cell
    heading = [markdown(f"# {' and '.join(dict.fromkeys(titles))}")] if titles else []
    return heading + [cell for source, cell in cells.items() if source]
