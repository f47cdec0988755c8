"""Reading an author's notebook of exercises, and deciding what a learner may see of it.

What is shown is listed, and all else is private, so that a slip hides too much and never too
little. Shown are: the text of an exercise down to its first private cell, code tagged ``given``,
and answer cells once their solutions have been stripped.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jupytext

from ascertain.course.notebooks import Cell, code, markdown
from ascertain.course.problems import MADE, Problem
from ascertain.course.public import with_pictures, without_comments, without_solutions

_HEADING = re.compile(
    r"## (?P<number>\d+(?:\.\d+)?)\.? (?P<title>.+?)(?: \((?P<level>[\w -]+)\))? *\n"
)
_PRIVATE_TAG = re.compile("remove|hide|solution|answer|private", re.IGNORECASE).search


@dataclass
class Exercise:
    number: str = ""
    title: str = ""
    level: str | None = None
    question: list[Cell] = field(default_factory=list)
    answer_cells: list[str] = field(default_factory=list)
    explanation: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_source(path: Path, *, as_typed: bool = False) -> tuple[list[Cell], list[Exercise]]:
    """Return the introduction and the exercises. This runs the author's code.

    ``as_typed`` leaves comments and folded blocks in the text, as an old hand-out had them.
    """
    if path.suffix.lower() not in (".md", ".ipynb"):
        raise ValueError(f"{path} is not a source. Give a MyST .md file, or an .ipynb notebook.")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(
            f"{path.name} is not in UTF-8. In your editor, save it again with that encoding."
        ) from None
    if "begin(STUDENT_ID, QUESTIONS)" in text:
        raise ValueError(f"{path.name} is a hand-out. Give the source that it was made from.")
    public = (lambda cell, _: markdown(cell["source"].strip())) if as_typed else _public
    namespace: dict[str, Any] = {}
    sections, in_question = [Exercise()], True
    for cell in _cells(text, path, as_typed):
        current = sections[-1]
        if cell["cell_type"] == "markdown":
            if heading := _HEADING.match(cell["source"] + "\n"):
                sections.append(Exercise(heading["number"], heading["title"], heading["level"]))
                cell = cell | {"source": cell["source"][heading.end() :]}
                sections[-1].question.append(public(cell, path))
                in_question = True
            elif in_question or len(sections) == 1:
                current.question += [x for x in [public(cell, path)] if x["source"]]
            else:
                current.explanation.append(cell["source"])
        elif checked_names(cell["source"]):
            current.answer_cells.append(cell["source"])
            in_question = False
        else:
            problems = _run(cell["source"], namespace, path, text)
            current.problems += problems
            if "given" in cell["metadata"].get("tags", ()):
                if problems:
                    raise ValueError(f"Problem {problems[0].id} is in a cell that students see.")
                current.question.append(code(cell["source"]))
            else:
                in_question = False
    _require_sound(sections, path)
    return sections[0].question, sections[1:]


def _cells(text: str, path: Path, as_typed: bool) -> Iterator[Cell]:
    """Yield the cells, starting a new one at each exercise's heading."""
    is_myst = path.suffix.lower() == ".md"
    for cell in jupytext.reads(text, fmt="md:myst" if is_myst else "ipynb").cells:
        metadata = cell["metadata"]
        is_private = _PRIVATE_TAG(" ".join(metadata.get("tags", ())))
        is_private = is_private or metadata.get("nbgrader", {}).get("solution")
        is_private = is_private or metadata.get("jupyter", {}).get("source_hidden")
        if cell["cell_type"] == "code":
            yield from [cell] if cell["source"].strip() else []
        elif as_typed:
            yield from map(markdown, _at_headings(cell["source"]))
        elif cell["cell_type"] == "markdown" and not is_private:
            # A comment cannot be allowed to take away the markers around a solution.
            marked = re.sub(r"<!--\W*((BEGIN|END) SOLUTION)\W*-->", r"\1", cell["source"])
            pieces = _at_headings(without_comments(marked, is_myst=is_myst))
            attached = {"attachments": cell.get("attachments", {})}
            yield from (markdown(piece) | attached for piece in pieces)


def _at_headings(text: str) -> list[str]:
    return [piece.strip() for piece in re.split(r"(?m)^(?=## )", text) if piece.strip()]


def _public(cell: Cell, path: Path) -> Cell:
    try:
        text = without_solutions(cell["source"])
        return markdown(with_pictures(text, path.parent, cell["attachments"]))
    except ValueError as error:
        raise ValueError(f"In {path.name}, {error}.") from None


def _run(source: str, namespace: dict[str, Any], path: Path, text: str) -> list[Problem]:
    """Run a cell, and return the problems that it makes."""
    # Blank lines in front make a traceback give the line's place in the file.
    padding = "\n" * text[: max(text.find(source), 0)].count("\n")
    MADE.clear()
    exec(compile(_parsed(padding + source, path.name), path, "exec"), namespace)
    return MADE.copy()


def _parsed(source: str, file: str = "a code cell") -> ast.Module:
    """Pass over a notebook's magics and shell commands."""
    return ast.parse(re.sub(r"(?m)^[%!][%\w].*", "", source), file)


def _require_sound(sections: list[Exercise], path: Path) -> None:
    if sections[0].problems or len(sections) == 1:
        raise ValueError(f"{path.name}: put each problem under a heading, like '## 1 A title'.")
    if any(re.search("(BEGIN|END) SOLUTION", x["source"]) for y in sections for x in y.question):
        raise ValueError(f"{path.name} has a solution marker in a question. Move it below.")
    seen = set()
    for exercise in sections[1:]:
        where = f"{path.name}, exercise {exercise.number}"
        if [each.number for each in sections].count(exercise.number) > 1:
            raise ValueError(f"{path.name} has two exercises numbered {exercise.number}.")
        texts = [*exercise.explanation, *(cell["source"] for cell in exercise.question)]
        if not exercise.problems or re.search(r"(?m)^Problem\(", "\n".join(texts)):
            raise ValueError(
                f"{where} needs each Problem(...) in a cell that opens with ```{{code-cell}}."
            )
        for problem in exercise.problems:
            if problem.id in seen or not re.fullmatch(
                re.escape(exercise.number) + "[a-z]?", problem.id
            ):
                raise ValueError(
                    f"{where} has the problem id {problem.id!r}. An id is the exercise's number, "
                    "with a letter for each part, and is used once."
                )
            seen.add(problem.id)
            label = f"({problem.id[-1]})"
            asked = "\n".join(cell["source"] for cell in exercise.question)
            asks = re.compile(rf"(?m){re.escape(label)}|^{problem.id[-1]}[.)] ").search
            if (
                problem.id[-1].isalpha()
                and asks("\n".join(exercise.explanation))
                and not asks(asked)
            ):
                raise ValueError(f"{where} asks {label} below a code cell, where it is private.")


def is_check(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and getattr(call.func, "id", "") == "check"


def checked_names(source: str) -> list[str]:
    statements: list[Any] = _parsed(source).body
    return [ast.unparse(each.value.args[-1]) for each in statements if is_check(each)]
