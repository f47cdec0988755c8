"""One variant of an assignment, for its author: as students see it, and then with its keys."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ascertain._support.saving import replacing
from ascertain.course.graded.assign import handout_cells, new_manifest
from ascertain.course.graded.choosing import chosen, name_of
from ascertain.course.graded.privacy import keep_out_of_git
from ascertain.course.graded.scheme import key_page, scheme
from ascertain.course.graded.wording import data_of, filled
from ascertain.course.markup import as_html
from ascertain.course.public import without_picture_data


def preview(
    sources: Sequence[Path], questions: str, folder: Path, seed: int | None
) -> tuple[str, Path | None]:
    """Return the text. If it has pictures or mathematics, also write a page that shows them."""
    introduction, exercises = chosen(sources, questions)
    manifest = new_manifest(name_of(sources), introduction, exercises, variants=1, seed=seed)
    asked = {}
    for number, exercise in manifest["exercises"].items():
        (variant,) = exercise["variants"]
        question = filled(exercise["text"], variant["values"])
        asked[f'question("{number}")'] = question + _fenced(data_of(variant), "\n\n")
    seen = [
        cell["source"]
        if cell["cell_type"] == "markdown"
        else asked.get(cell["source"]) or _fenced(cell["source"])
        for cell in handout_cells(introduction, exercises, manifest)
        if not cell["metadata"].get("jupyter")  # The folded cell of packed questions.
    ]
    keys = (
        "\n- ".join([f"{x.id}: {x.answer}", *x.notes]) for x in scheme(manifest, 0, as_tex=False)
    )
    text = "\n\n".join([*seen, "---", "# The keys, which students do not see", *keys])
    html = key_page(manifest, ["this variant"], [], as_html("\n\n".join([*seen, "---"])))
    if "<math" not in html and "<img" not in html:
        return text, None
    folder.mkdir(parents=True, exist_ok=True)
    keep_out_of_git(page := folder / f"{name_of(sources)}.private.html")
    with replacing(page) as draft:
        draft.write_text(html, encoding="utf-8")
    return without_picture_data(text), page


def _fenced(code: str, before: str = "") -> str:
    return f"{before}```\n{code}\n```" if code else ""
