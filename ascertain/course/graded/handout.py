"""The one notebook that a class is given, and its author's preview of it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from ascertain._support.html import render
from ascertain._support.markup import as_html
from ascertain._support.private import write_files
from ascertain.course.forms import Json, form_of
from ascertain.course.graded.records import FORMAT
from ascertain.course.graded.scheme import key_page, scheme
from ascertain.course.graded.sitting import pack
from ascertain.course.graded.wording import data_of, filled
from ascertain.course.notebooks import Cell, as_text, code, markdown, written_cell
from ascertain.course.public import without_picture_data


def write_handout(manifest: Json, folder: Path, setup: Cell) -> list[str]:
    """Write the notebook and the manifest, and return what to tell the instructor."""
    notebook, private = f"{manifest['name']}.ipynb", f"{manifest['name']}.private.json"
    files = {private: json.dumps(manifest), notebook: as_text([setup, *_cells(manifest)])}
    write_files(folder, files, public=notebook)
    return [
        f"Hand out:     {folder / notebook}",
        f"Keep private: {folder / private} (you cannot grade without it)",
    ]


def preview(manifest: Json, folder: Path) -> list[str]:
    """Return the first variant and its keys. For pictures or mathematics, also write a page."""
    asked, seen = {}, []
    for number, exercise in manifest["exercises"].items():
        variant = exercise["variants"][0]
        data = f"\n\n```\n{data_of(variant)}\n```" * bool(variant["data"])
        asked[f'question("{number}")'] = filled(exercise["text"], variant["values"]) + data
    for cell in (each for each in _cells(manifest) if not each["metadata"].get("jupyter")):
        text = cell["source"]
        seen.append(
            text if cell["cell_type"] == "markdown" else asked.get(text, f"```\n{text}\n```")
        )
    keys = ["\n- ".join([f"{x.id}: {x.answer}", *x.notes]) for x in scheme(manifest, as_tex=False)]
    lines = [
        *map(without_picture_data, seen),
        "---",
        "# The keys, which students do not see",
        *keys,
    ]
    html = key_page(manifest, ["this variant"], [], as_html("\n\n".join([*seen, "---"])))
    if "<math" in html or "<img" in html:
        write_files(folder, {(page := f"{manifest['name']}.private.html"): html}, replace=True)
        lines.append(f"To see its pictures and mathematics, open {folder / page}. It has the keys.")
    return ["\n\n".join(lines)]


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


def _cells(manifest: Json) -> Iterator[Cell]:
    yield from manifest["introduction"]
    yield markdown(render("how_to_answer.txt"))
    packed = pack(_public(manifest))
    yield code(f'# Run this cell, and do not change it.\nQUESTIONS = "{packed}"', folded=True)
    yield code(
        'STUDENT_ID = ""  # Type your id between the quotation marks.\n\n'
        "from ascertain.course import begin, question, question_data, receipt, record\n\n"
        "begin(STUDENT_ID, QUESTIONS)"
    )
    for number, exercise in manifest["exercises"].items():
        variant, parts, level = exercise["variants"][0], exercise["parts"], exercise["level"]
        marks = _marks(sum(part["points"] for part in parts.values()))
        remark = f" ({level})" if level and "mark" not in level else ""
        yield markdown(f"## {number}. {exercise['title']}{remark} ({marks})")
        yield code(f'question("{number}")')
        if lines := [f'{name} = question_data("{number}")["{name}"]' for name in variant["data"]]:
            yield code("\n".join(lines))
        yield from exercise["code"]
        yield from (code(_answer_cell(x, parts[x]["points"], variant["keys"][x])) for x in parts)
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
