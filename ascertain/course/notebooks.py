"""Notebooks for learners: plain Markdown, and a first cell that installs the package."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from importlib.metadata import distribution, version
from typing import Any, TypeAlias
from urllib.parse import quote

from ascertain._support.html import render

Cell: TypeAlias = dict[str, Any]

# Pages of the book that a learner's folder does without.
_FOR_INSTRUCTORS = "instructors course-plans slides grading papers-and-quizzes authoring"
WEBSITE_ONLY = f"package files reports speed contributing {_FOR_INSTRUCTORS}".split()

_FENCED = re.compile(
    r"^(?P<fence>:{3,}|`{3,})\{(?P<kind>admonition|dropdown)\} (?P<title>[^\n]*)\n"
    r"(?::class:[^\n]*\n)?(?P<body>.*?)\n(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


def markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def code(source: str, *, folded: bool = False) -> Cell:
    metadata = {"jupyter": {"source_hidden": True}} if folded else {}
    cell = {"cell_type": "code", "metadata": metadata, "source": source}
    return cell | {"execution_count": None, "outputs": []}


def written_cell(call: str, id: str) -> str:
    return f'# Write between the triple quotation marks.\n{call}("{id}", r"""\n\n""")'


def setup_cell(source: str) -> Cell:
    if source and not re.search(r"[/\\]|\.whl$", source):
        raise ValueError(
            f"The source {source!r} is a package name, and on PyPI the name 'ascertain' is not "
            "ours. Give a wheel's path or URL, or a git+https:// address."
        )
    literal = json.dumps(source or wheel_name(), ensure_ascii=False)
    return code(render("setup_cell.txt", source=literal))


def wheel_name() -> str:
    return f"ascertain-{version('ascertain')}-py3-none-any.whl"


def installed_from() -> str:
    """Return the address that pip installed this package from, as it records it (PEP 610)."""
    record = json.loads(distribution("ascertain").read_text("direct_url.json") or "{}")
    if vcs := record.get("vcs_info"):
        return f"{vcs['vcs']}+{record['url']}@{vcs['commit_id']}"
    return str(record.get("url", ""))


def as_text(cells: Iterable[Cell]) -> str:
    """Return the text of an .ipynb file, the same every time for the same cells."""
    import nbformat

    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = nbformat.v4.new_notebook(metadata=nbformat.from_dict(metadata))
    notebook.cells = [
        nbformat.from_dict(cell | {"id": f"cell-{index}", "source": "".join(cell["source"])})
        for index, cell in enumerate(cells)
    ]
    return f"{nbformat.v4.writes(notebook)}\n"


def plain_markdown(text: str, headings_of: Callable[[str | None], Iterable[str]]) -> str:
    """Rewrite the book's MyST as Markdown that Jupyter shows properly.

    ``headings_of`` lists the headings on a page, or with None those on this one.
    """

    def unfenced(block: re.Match[str]) -> str:
        title, body = block["title"], _FENCED.sub(unfenced, block["body"])
        if block["kind"] == "dropdown":
            return f"<details><summary><b>{title}</b></summary>\n\n{body}\n\n</details>"
        return f"---\n\n**{title}**\n\n{body}\n\n---"

    def relinked(link: re.Match[str]) -> str:
        label, page, section = link.groups()
        if page in WEBSITE_ONLY:
            return label
        address = f"{page}.ipynb" if page else ""
        for heading in headings_of(page):
            # Jupyter's anchors keep a heading's capitals and punctuation, which the book's drop.
            if re.sub(r"[^\w-]", "", (anchor := heading.replace(" ", "-")).lower()) == section:
                address += "#" + quote(anchor, safe=":,?")
        return f"[{label}]({address})" if address else label

    text = _FENCED.sub(unfenced, re.sub(r"(?m)^<!-- box: .*\n", "", text))
    text = re.sub(r"^(.+)\n: ", r"**\1**: ", text, flags=re.MULTILINE)
    return re.sub(r"\[([^\[\]]+)\]\((?=[\w#])(?:([\w-]+)\.md)?(?:#([\w-]+))?\)", relinked, text)
