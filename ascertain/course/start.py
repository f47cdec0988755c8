"""Laying out a learner's own copy of the course."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

import jupytext

from ascertain.course.notebooks import (
    WEBSITE_ONLY,
    Cell,
    as_text,
    code,
    markdown,
    plain_markdown,
    setup_cell,
)

# A wheel carries the material inside the package. A checkout has it beside the package.
_PACKED = Path(__file__).with_name("material")
_MATERIAL = _PACKED if _PACKED.is_dir() else Path(__file__).parents[2]
RUN_ALL = "*Run all the cells now (Run, then Run All Cells), to see the figures and results.*"


def start(folder: Path, source: str) -> tuple[list[Path], list[Path]]:
    """Write the notebooks that are not yet in a folder. Return those written, and those kept."""
    written, kept = [], []
    for name, cells in list(_notebooks(setup_cell(source))):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(as_text(cells))
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept


def _notebooks(setup: Cell) -> Iterator[tuple[str, list[Cell]]]:
    for page in sorted((_MATERIAL / "book").glob("*.md")):
        if page.stem not in WEBSITE_ONLY:
            cells = list(chapter_cells(page))
            if page.stem[0].isdigit():
                link = f"[the exercises](../exercises/{page.stem}.ipynb)"
                cells.append(markdown(f"Now try {link}."))
            if any(cell["cell_type"] == "code" for cell in cells):
                cells = [setup, markdown(RUN_ALL), *cells]
            yield f"chapters/{page.stem}.ipynb", cells
    for path in sorted((_MATERIAL / "exercises").glob("[0-9][0-9]-*.ipynb")):
        yield f"exercises/{path.name}", [setup, *json.loads(path.read_bytes())["cells"][1:]]


def chapter_cells(page: Path) -> Iterator[Cell]:
    def headings_of(name: str | None) -> list[str]:
        return re.findall(r"(?m)^##+ (.*)", page.with_stem(name or page.stem).read_text("utf-8"))

    for cell in jupytext.read(page, fmt="md:myst").cells:
        tags = cell["metadata"].get("tags", ())
        if cell["cell_type"] == "markdown":
            yield markdown(plain_markdown(cell["source"], headings_of))
        elif "remove-cell" not in tags:
            yield code(cell["source"], folded="hide-input" in tags)
            if figure := cell["metadata"].get("mystnb", {}).get("figure"):
                yield markdown(f"*{figure['caption']}*")
