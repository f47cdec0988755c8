"""From an author's source to one notebook for the class, and a private manifest."""

from __future__ import annotations

import hashlib
import json
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ascertain._support.parameters import as_count
from ascertain._support.saving import replacing_together
from ascertain.course.forms import Json, form_of
from ascertain.course.graded.choosing import chosen, name_of
from ascertain.course.graded.manifest import MANIFEST_FORMAT, write_manifest
from ascertain.course.graded.privacy import keep_out_of_git
from ascertain.course.graded.records import FORMAT
from ascertain.course.graded.sitting import pack
from ascertain.course.graded.variants import can_be_replayed, new_variants, outline
from ascertain.course.graded.wording import PLACEHOLDER
from ascertain.course.notebooks import Cell, as_text, code, markdown, setup_cell
from ascertain.course.sources import Exercise, written_cell

MAX_VARIANTS = 2_000

_HOW_TO = """\
Type your student id below, check it, and run the cells in order. Your id decides your numbers and
your protocols, so a classmate's answers will not fit your questions, and changing it changes them.

Replace each `...` with your answer and run the cell. Give counts exactly, other numbers to at least
three significant figures, and probabilities on the scale from 0 to 1. You may add cells for your
working. A part that correctly builds on your own wrong answer can still earn its marks.

**Only what `record` prints is marked.** Your code is never run by the marker. When you have
finished, restart and run all cells, read the receipt at the end, save, and hand in this `.ipynb`
file with its outputs."""


def assign(
    sources: Sequence[Path],
    questions: str,
    folder: Path,
    *,
    variants: int,
    seed: int | None,
    install_from: str,
) -> tuple[Path, Path]:
    """Write the notebook and the manifest, and return their paths."""
    name = name_of(sources)
    notebook, private = folder / f"{name}.ipynb", folder / f"{name}.private.json"
    if notebook.resolve() in map(Path.resolve, sources):
        raise ValueError(f"The hand-out would replace {notebook}. Give another folder as --out.")
    require_new(notebook, private)
    setup = setup_cell(install_from)
    introduction, exercises = chosen(sources, questions)
    manifest = new_manifest(name, introduction, exercises, variants=variants, seed=seed)
    manifest["questions"] = questions
    text = as_text([setup, *handout_cells(introduction, exercises, manifest)])
    folder.mkdir(parents=True, exist_ok=True)
    keep_out_of_git(private)
    with replacing_together(folder) as drafts:
        write_manifest(drafts / private.name, manifest)
        (drafts / notebook.name).write_text(text, encoding="utf-8")
    return notebook, private


def require_new(*paths: Path) -> None:
    for path in filter(Path.exists, paths):
        raise ValueError(
            f"{path} exists already, and a class may depend on it. Choose another --out."
        )


def new_manifest(
    name: str,
    introduction: list[Cell],
    exercises: list[Exercise],
    *,
    variants: int,
    seed: int | None,
) -> Json:
    as_count(variants, "The number of variants", MAX_VARIANTS)
    texts = [cell["source"] for cell in introduction if cell["cell_type"] == "markdown"]
    if found := PLACEHOLDER.search("\n".join([*texts, *(each.title for each in exercises)])):
        raise ValueError(
            f"{found[0]} is in the introduction or a heading, which are the same for every "
            "student. Move it into a question's text."
        )
    seed = secrets.randbits(128) if seed is None else seed
    rng = np.random.default_rng(seed)
    frozen = {
        each.number: outline(each) | {"variants": new_variants(each, variants, rng)}
        for each in exercises
    }
    return {
        "format": MANIFEST_FORMAT,
        "id": f"{name}-{_digest(f'{rng.integers(2**63)}{json.dumps(frozen)}')}",
        "title": texts[0].splitlines()[0].lstrip("# ") if texts else name,
        "seed": seed if all(map(can_be_replayed, exercises)) else None,
        "handout": handout_digest(introduction, exercises),
        "exercises": frozen,
    }


def handout_digest(introduction: list[Cell], exercises: list[Exercise]) -> str:
    """Sum up all that the author wrote for students, whatever its spacing."""
    cells = [*introduction, *(cell for exercise in exercises for cell in exercise.question)]
    return _digest("".join(word for cell in cells for word in cell["source"].split()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _public(manifest: Json) -> Json:
    """List what a student may have, so that nothing added to the manifest can leak."""
    exercises = {
        number: {
            "text": exercise["text"],
            "variants": [
                {
                    "values": variant["values"],
                    "data": variant["data"],
                    "forms": {id: _to_read(key["form"]) for id, key in variant["keys"].items()},
                }
                for variant in exercise["variants"]
            ],
        }
        for number, exercise in manifest["exercises"].items()
    }
    return {"format": FORMAT, "id": manifest["id"], "exercises": exercises}


def _to_read(form: Json) -> Json:
    """Leave out what only the asking needs, which a student's older package would not know."""
    return {name: value for name, value in form.items() if name != "several"}


def handout_cells(
    introduction: list[Cell], exercises: list[Exercise], manifest: Json
) -> Iterator[Cell]:
    yield from introduction
    yield markdown(_HOW_TO)
    packed = pack(_public(manifest))
    yield code(f'# Run this cell, and do not change it.\nQUESTIONS = "{packed}"', folded=True)
    yield code(
        'STUDENT_ID = ""  # Type your id between the quotation marks.\n\n'
        "from ascertain.course import begin, question, question_data, receipt, record\n\n"
        "begin(STUDENT_ID, QUESTIONS)"
    )
    for exercise in exercises:
        number = exercise.number
        variant = manifest["exercises"][number]["variants"][0]
        points = sum(problem.points for problem in exercise.problems)
        remark = f" ({exercise.level})" if exercise.level and "mark" not in exercise.level else ""
        yield markdown(f"## {number}. {exercise.title}{remark} ({_marks(points)})")
        yield code(f'question("{number}")')
        if variant["data"]:
            lines = (f'{name} = question_data("{number}")["{name}"]' for name in variant["data"])
            yield code("\n".join(lines))
        yield from (cell for cell in exercise.question if cell["cell_type"] == "code")
        yield from (
            code(_answer_cell(x.id, x.points, variant["keys"][x.id])) for x in exercise.problems
        )
    yield markdown("## Receipt")
    yield code("receipt()")


def _marks(points: float) -> str:
    return "1 mark" if points == 1 else f"{points:g} marks"


def _answer_cell(id: str, points: float, key: Json) -> str:
    label, form = f"# {id}, for {_marks(points)}", form_of(key["form"])
    if form.is_written:
        return f"{label}\n{written_cell('record', id)}"
    name = f"answer_{id.replace('.', '_')}"
    return f'{label}: {form.request(key)}\n{name} = ...\nrecord("{id}", {name})'
