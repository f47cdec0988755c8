"""From a manifest and a batch of submissions to marks, feedback and a summary."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascertain._support.private import is_in_a_repository, keep_out_of_git
from ascertain._support.saving import replacing_together
from ascertain.course.graded.gradebooks import GRADEBOOKS, earlier_totals, write_gradebooks
from ascertain.course.graded.manifest import read_manifest
from ascertain.course.graded.marks import mark
from ascertain.course.graded.owners import match_students
from ascertain.course.graded.pages import write_feedback, write_summary
from ascertain.course.graded.pictures import write_pictures
from ascertain.course.graded.results import Result
from ascertain.course.graded.roster import Roster, read_roster
from ascertain.course.graded.sheet import Sheet
from ascertain.course.graded.submissions import read_submissions

_PRIVATE = ["marks.xlsx", "feedback", "feedback.zip", "pictures", "notices.txt", *GRADEBOOKS]
_NEARLY_ALL, _FEWEST_MISSES = 0.8, 3


def grade(
    manifest_path: Path,
    batches: Sequence[Path],
    folder: Path,
    roster_path: Path | None = None,
    *,
    withhold_answers: bool = False,
) -> tuple[list[Result], list[str]]:
    """Write everything into a folder. Return the results, and what the instructor should know."""
    manifest = read_manifest(manifest_path)
    roster = read_roster(roster_path) if roster_path else Roster()
    sheet = Sheet(folder / "marks.xlsx", manifest)
    files, strays = read_submissions(batches, ignoring=folder)
    left_out = sheet.files - {each.file for each in files}
    if left_out and all(path.suffix.lower() == ".ipynb" for path in batches):
        raise ValueError(
            f"{folder} has the marks for other files too, such as {min(left_out)}. To add to them, "
            "give the class's folder or zip first, and then each late file."
        )
    students, notices = match_students(files, roster, manifest["id"], sheet.owners)
    students.sort(key=lambda student: student.label.casefold())
    results = [mark(student, manifest) for student in students]
    sheet.update(results, files, bool(roster))
    notices += [f"{name} is not a notebook, and was ignored." for name in strays]
    notices += [*sheet.notices(), *_changes(earlier_totals(folder), results)]
    notices += [*_about_the_keys(results), *_about_the_class(results, withhold_answers)]

    folder.mkdir(parents=True, exist_ok=True)
    given = [manifest_path, *batches, *filter(None, [roster_path])]
    keep_out_of_git(*(folder / name for name in _PRIVATE), *filter(is_in_a_repository, given))
    outdated = [*folder.glob("feedback/*feedback.html"), *(folder / name for name in GRADEBOOKS)]
    with replacing_together(folder, outdated) as drafts:
        sheet.workbook.save(drafts / "marks.xlsx")
        notices += write_gradebooks(drafts, results, manifest, roster.worksheet_headings)
        notices += _about_each_student(results)
        write_feedback(drafts, results, manifest, withhold_answers=withhold_answers)
        write_pictures(drafts, students)
        write_summary(drafts, results, manifest)
        (drafts / "notices.txt").write_text("".join(f"{x}\n" for x in notices), encoding="utf-8")
    return results, notices


def _changes(earlier: dict[str, float], results: list[Result]) -> Iterator[str]:
    now = {key: result.total for result in results for key in result.student.keys}
    changes = [
        f"{key} ({total:g} to {'blank' if (new := now.get(key)) is None else f'{new:g}'})"
        for key, total in earlier.items()
        if now.get(key) is None or f"{now[key]:g}" != f"{total:g}"
    ]
    if changes:
        yield f"Totals that have changed since the last grading: {', '.join(changes)}."


def _about_the_keys(results: list[Result]) -> Iterator[str]:
    answers = defaultdict(list)
    for part in (x for result in results for x in result.parts.values() if not x.ruling):
        if part.verdict.outcome in ("right", "wrong") and not part.follows_through:
            answers[part.id].append(part.verdict)
    for id, verdicts in answers.items():
        wrong = [verdict.mistake for verdict in verdicts if not verdict]
        if len(wrong) >= max(_FEWEST_MISSES, _NEARLY_ALL * len(verdicts)):
            name, count = Counter(wrong).most_common(1)[0]
            yield (
                f"CHECK THE KEY to {id}: {len(wrong)} of {len(verdicts)} answers miss it"
                + f", {count} of them by {name!r}" * bool(name)
                + ". If the key or the question is at fault, use ascertain rekey."
            )


def _about_the_class(results: list[Result], withhold_answers: bool) -> Iterator[str]:
    students = [result.student for result in results if result.adjustment is None]
    if late := [f"{each.label}: {each.lateness}" for each in students if each.lateness]:
        yield f"Late or extended, with no adjustment entered. {'; '.join(late)}."
    if not withhold_answers and any(x.flags and not x.student.chosen for x in results):
        yield (
            "The feedback shows the right answers, and not everyone has handed in. To return it "
            "now, grade with --withhold-answers."
        )


def _about_each_student(results: list[Result]) -> Iterator[str]:
    for result in results:
        yield from (f"{result.student.label}: {note}" for note in result.student.notes)
    for result in results:
        if result.flags:
            flags = " ".join([*result.flags, result.advice]).strip()
            yield f"FLAGGED {result.student.label}: {flags}"
