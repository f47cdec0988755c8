"""Feedback for each student, and a summary of the class, as self-contained HTML."""

from __future__ import annotations

import re
import statistics
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from html import unescape
from pathlib import Path

from markupsafe import Markup

from ascertain._support.html import render
from ascertain._support.markup import as_html, as_line
from ascertain.course.forms import Json
from ascertain.course.graded.manifest import parts_of, points_of
from ascertain.course.graded.results import Result
from ascertain.course.graded.scheme import written
from ascertain.course.graded.wording import data_of, filled
from ascertain.course.notebooks import as_text, markdown

# A label, a share of the full width, and the text beside it.
Bar = tuple[str, float, str]
_LONGEST_NAME = 200  # bytes


def write_feedback(
    folder: Path, results: list[Result], manifest: Json, *, withhold_answers: bool
) -> None:
    pages = folder / "feedback"
    pages.mkdir()
    with zipfile.ZipFile(folder / "feedback.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for result in results:
            if not result.student.chosen:
                continue
            sender, body = result.student.sender, _feedback(result, manifest, withhold_answers)
            prefix = sender.prefix if sender else f"{result.student.keys[0]}_"
            safe = re.sub(r"[^\w .,\xa0-\U0010ffff-]", "-", prefix).lstrip(". ")
            stem = safe.encode()[-_LONGEST_NAME:].decode(errors="ignore")
            while (path := pages / f"{stem}feedback.html").exists():
                stem += "_"
            page = render("feedback_page", title=manifest["title"], trusted_body=body)
            path.write_text(page, encoding="utf-8")
            if sender and sender.system != "moodle":
                # Canvas names a returned file after the one handed in, so it must be a notebook.
                archive.writestr(f"{stem}feedback.ipynb", _as_notebook(body))
            else:
                archive.write(path, path.name)


def _as_notebook(body: str) -> str:
    # A Markdown cell survives being run. On one line, none of its HTML is read as Markdown.
    kept = re.sub(r"(?s)<pre>.*?</pre>", lambda block: block[0].replace("\n", "<br>"), body)
    # Jupyter strips MathML, and sets TeX itself.
    kept = re.sub(
        r'(?s)<math [^>]*alttext="([^"]*)".*?</math>', lambda x: f"${unescape(x[1])}$", kept
    )
    return as_text([markdown(kept.replace("\n", " ").strip())])


def _feedback(result: Result, manifest: Json, withhold_answers: bool) -> str:
    questions = []
    for number, variant in result.variants.items():
        exercise = manifest["exercises"][number]
        text = _set(filled(exercise["text"], variant["values"]), as_html)
        questions.append((number, exercise, text, data_of(variant)))
    return render(
        "feedback",
        title=manifest["title"],
        result=result,
        questions=questions,
        withhold_answers=withhold_answers,
        as_line=_set,
        written=written,
    )


def _set(text: str, setter: Callable[[str], Markup] = as_line) -> str:
    """TeX that only a notebook can set must not hold up the marks, so it is shown as typed."""
    try:
        return setter(text)
    except ValueError:
        return text


def write_summary(folder: Path, results: list[Result], manifest: Json) -> None:
    """This page is for showing to the class, so it names nobody."""
    marked = [x for x in results if x.parts and not (x.is_held or x.is_excused)]
    totals = [result.total for result in results if result.total is not None]
    page = render(
        "summary",
        title=manifest["title"],
        totals=totals,
        median=statistics.median(totals or [0]),
        out_of=points_of(manifest),
        n_students=sum(not result.is_excused for result in results),
        is_marked=all(x.total is not None for x in marked),
        n_marked=len(marked),
        mistakes=list(_common_mistakes(marked)),
        means=list(_mean_marks(marked, manifest)),
    )
    (folder / "summary.html").write_text(page, encoding="utf-8")


def _common_mistakes(results: list[Result]) -> Iterator[Bar]:
    students: Counter[str] = Counter()
    where = defaultdict(set)
    for result in results:
        parts = (part for part in result.parts.values() if not (part.ruling or part.flag))
        slips = [part for part in parts if part.verdict.mistake and not part.follows_through]
        students.update({part.verdict.mistake for part in slips})
        for part in slips:
            where[part.verdict.mistake].add(part.id)
    for name, count in sorted(students.items(), key=lambda pair: (-pair[1], pair[0])):
        yield f"{name} ({', '.join(sorted(where[name]))})", count / len(results), str(count)


def _mean_marks(results: list[Result], manifest: Json) -> Iterator[Bar]:
    by_parts = [x for x in results if x.total is None or x.earned is not None]
    for id, asked in parts_of(manifest).items():
        # An average of those marked so far would count every blank, and so be far too low.
        marks = [result.parts[id].mark for result in by_parts]
        if not marks or None in marks:
            yield id, 0, "Not marked yet"
            continue
        mean = sum(filter(None, marks)) / len(marks)
        text = f"{round(mean, 1):g} out of {asked['points']:g}"
        yield id, mean / (asked["points"] or 1), asked["ruling"] or text
