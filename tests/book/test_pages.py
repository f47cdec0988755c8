"""The book's standards, as far as a program can check them."""

import re
from pathlib import Path

import jupytext
import pytest

import ascertain as asc

BOOK = Path(__file__).parents[2] / "book"
CHAPTERS = sorted(BOOK.glob("[0-9]*.md"))
NUMBER = re.compile(r"\d+\.\d+%?|\d+%")


def text_of(cells, kind):
    return "\n".join(cell.source for cell in cells if cell.cell_type == kind)


@pytest.mark.parametrize(
    "path", [*CHAPTERS, BOOK / "primer.md", BOOK / "published.md"], ids=lambda path: path.stem
)
def test_each_decimal_and_percentage_in_the_prose_appears_in_the_code(path):
    cells = jupytext.read(path).cells
    in_code = set(NUMBER.findall(text_of(cells, "code")))
    assert set(NUMBER.findall(text_of(cells, "markdown"))) - in_code == set()


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_captioned_figures_and_quick_checks(path):
    cells = jupytext.read(path).cells
    figures = [cell for cell in cells if re.search(r"plt\.show\(|plots\.sliders\(", cell.source)]
    assert len(figures) >= 4
    assert all(cell.metadata["mystnb"]["figure"]["caption"] for cell in figures)
    prose = text_of(cells, "markdown")
    assert prose.count("{admonition} Quick check") == prose.count("{dropdown} Answer") >= 3


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_ends_with_a_summary_and_readings(path):
    assert re.findall("(?m)^## (.*)", path.read_text("utf-8"))[-2:] == [
        "Summary",
        "Further reading",
    ]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_visible_code_fits_the_page(path):
    shown = [cell for cell in jupytext.read(path).cells if not cell.metadata.get("tags")]
    assert [line for line in text_of(shown, "code").splitlines() if len(line) > 78] == []


def test_the_reference_covers_every_public_name():
    documented = re.findall(
        r":: ascertain\.(\w+)", "".join(page.read_text("utf-8") for page in BOOK.glob("*.md"))
    )
    assert set(asc.__all__) <= set(documented)


def test_the_readmes_example_gives_what_it_says():
    source = re.search(
        r"```python\n(.*?)```", (BOOK.parent / "README.md").read_text("utf-8"), re.DOTALL
    )
    namespace = {}
    for line in source[1].splitlines():
        code, _, result = line.partition("  # gives ")
        if result:
            assert str(eval(code, namespace)) == result
        else:
            exec(code, namespace)
