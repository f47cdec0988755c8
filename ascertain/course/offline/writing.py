"""From an author's sources to the files for a paper or a quiz."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase

from ascertain._support.parameters import as_count
from ascertain._support.saving import replacing_together
from ascertain.course.graded.assign import new_manifest, require_new
from ascertain.course.graded.choosing import chosen, name_of
from ascertain.course.graded.privacy import keep_out_of_git
from ascertain.course.graded.scheme import key_page
from ascertain.course.offline import paper, quizzes

_QUIZZES = {"moodle": (quizzes.for_moodle, "xml"), "canvas": (quizzes.for_canvas, "zip")}
_UNTIL_IT_CLOSES = {
    "moodle": "In the quiz's Review options, show nothing until after the quiz is closed.",
    "canvas": "Students are set not to see their responses. Change that once all have finished.",
}


def write_papers(
    sources: Sequence[Path], questions: str, folder: Path, count: int, seed: int | None
) -> list[str]:
    """Write the versions and the key, and return what to tell the instructor."""
    letters = ascii_uppercase[: as_count(count, "The number of versions", len(ascii_uppercase))]
    name, (introduction, exercises) = name_of(sources), chosen(sources, questions)
    manifest = new_manifest(name, introduction, exercises, variants=count, seed=seed)
    left_out = paper.needing_a_computer(exercises, manifest)
    pages = {
        f"{name}-{x}.html": paper.paper(introduction, exercises, manifest, x, left_out).encode()
        for x in letters
    }
    key = key_page(manifest, [f"version {letter}" for letter in letters], left_out)
    _write(folder, pages | {(key_name := f"{name}-key.private.html"): key.encode()})
    return [
        f"Print from a browser: {', '.join(str(folder / page) for page in pages)}",
        f"Keep private:         {folder / key_name}",
        *[f"Left out, since they need a computer: {', '.join(left_out)}"] * bool(left_out),
    ]


def write_quiz(
    sources: Sequence[Path], questions: str, folder: Path, system: str, count: int, seed: int | None
) -> list[str]:
    """Write the file to import and its key, and return what to tell the instructor."""
    name, (introduction, exercises) = name_of(sources), chosen(sources, questions)
    manifest = new_manifest(name, introduction, exercises, variants=count, seed=seed)
    export, suffix = _QUIZZES[system]
    content, pools = export(introduction, exercises, manifest)
    if not pools:
        raise ValueError("A quiz cannot mark any of these parts.")
    left_out = quizzes.unmarkable(manifest)
    key = key_page(manifest, [f"variant {n + 1}" for n in range(count)], left_out)
    file, key_name = f"{name}-{system}.private.{suffix}", f"{name}-{system}-key.private.html"
    _write(folder, {file: content, key_name: key.encode()})
    return [
        f"Import, and keep private:    {folder / file}",
        f"Mark the written parts from: {folder / key_name}",
        "Each student should get one question from each of these pools:",
        *(f"  {pool} (marks: {points:g})" for pool, points in pools.items()),
        *[f"Left out, as programs or as worth no marks: {', '.join(left_out)}"] * bool(left_out),
        _UNTIL_IT_CLOSES[system],
    ]


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    """An examination is as private as its key, until it is sat."""
    require_new(*(folder / name for name in files))
    folder.mkdir(parents=True, exist_ok=True)
    keep_out_of_git(*(folder / name for name in files))
    with replacing_together(folder) as drafts:
        for name, content in files.items():
            (drafts / name).touch(mode=0o600)
            (drafts / name).write_bytes(content)
