"""What the site offers besides its pages: the package, the notebooks, and ways to open them.

These settings come from the environment, and each may be left out.

- ASCERTAIN_SITE is the site's address. Notebooks then install the package from it.
- ASCERTAIN_COLAB is where GitHub has a copy of the site's notebooks, as OWNER/REPO/blob/BRANCH.
  Colab opens a notebook from there, and cannot open one from the site itself.
- ASCERTAIN_LITE, if it is set, adds JupyterLite.
"""

import json
import os
import re
from contextlib import chdir
from html import escape
from pathlib import Path

from ascertain.course.notebooks import Cell, as_text, markdown, setup_cell, wheel_name
from ascertain.course.start import RUN_ALL, chapter_cells

ROOT = Path(__file__).parents[1]
_PAGE_LINK = re.compile(r"\[([^\[\]]+)\]\([\w-]+\.ipynb(?:#[^)]*)?\)")
_COLAB = "https://colab.research.google.com"


def setting(name: str) -> str:
    return os.environ.get(f"ASCERTAIN_{name}", "").strip("/")


def _file_name(folder: str, stem: str) -> str:
    return f"chapter-{stem}.ipynb" if folder == "chapters" else f"{stem}.ipynb"


def _link(label: str, address: str, attribute: str = "") -> str:
    return f'<a href="{escape(address)}"{attribute}>{label}</a>'


def notebook_links(folder: str, stem: str) -> str:
    """Return the ways to open one notebook, from among the "chapters" or the "exercises"."""
    name, links = _file_name(folder, stem), []
    if setting("LITE"):
        address = f"../lite/lab/index.html?path={folder}/{stem}.ipynb"
        links.append(_link("open it in your browser", address))
    if setting("SITE") and setting("COLAB"):
        links.append(_link("open it in Colab", f"{_COLAB}/github/{setting('COLAB')}/{name}"))
    download = _link("download it", f"../notebooks/{name}", " download")
    if setting("SITE") and not setting("COLAB"):
        download += f" (you can then upload it to {_link('Colab', _COLAB)})"
    return ", or ".join([*links, download]) + "."


def ways_to_start() -> str:
    wheel = _link(wheel_name(), f"../{wheel_name()}", " download")
    ways = [f"The package is the file {wheel}."]
    if setting("LITE"):
        lite = _link("open the notebooks in your browser", "../lite/lab/index.html")
        ways.append(f"To run Python with nothing installed, {lite}.")
    return f"<p>{' '.join(ways)}</p>"


def write_wheel(folder: Path) -> Path:
    from hatchling.build import build_wheel

    with chdir(ROOT):
        return folder / build_wheel(str(folder))


def lone_chapter(page: Path, setup: Cell) -> list[Cell]:
    """Return a chapter for use outside a course's folder, where links to other pages would fail."""
    cells = [setup, markdown(RUN_ALL), *chapter_cells(page)]
    return [
        markdown(_PAGE_LINK.sub(r"\1", cell["source"])) if cell["cell_type"] == "markdown" else cell
        for cell in cells
    ]


def write_notebooks(folder: Path) -> None:
    setup = setup_cell(f"{setting('SITE')}/{wheel_name()}" if setting("SITE") else "")
    folder.mkdir(exist_ok=True)
    for path in ROOT.glob("exercises/[0-9]*.ipynb"):
        notebooks = {
            "chapters": lone_chapter(ROOT / "book" / f"{path.stem}.md", setup),
            "exercises": [setup, *json.loads(path.read_bytes())["cells"][1:]],
        }
        for kind, cells in notebooks.items():
            name, text = _file_name(kind, path.stem), as_text(cells)
            (folder / name).write_text(text, "utf-8")
            # A page that was opened from disk may load a script, but may not download a file.
            script = f"saveFile({json.dumps(name)}, {json.dumps(text)});"
            (folder / f"{name}.js").write_text(script, "utf-8")


def write_downloads(site: Path) -> None:
    write_notebooks(site / "notebooks")
    wheel = write_wheel(site)
    if setting("LITE"):
        import make_lite

        make_lite.build(site / "lite", wheel)
