"""The Sphinx extension that adapts each page, for the website or for print."""

import os
import re
from pathlib import Path
from typing import Any

import answer_boxes
import book_web
import downloads
import lessons
import make_slides
from make_exercises import SOURCES, book_progress, book_section, printed_section

EXERCISES = {source.stem: source for source in SOURCES}
# These keep nothing while a web page is read, but do not tell Sphinx so.
UNDECLARED = ["sphinx_multitoc_numbering", "sphinx-mathjax-offline", "sphinx_jupyterbook_latex"]

# A family draws itself as HTML, which print cannot show.
PRINT_PEDIGREES = """
```{code-cell} python
:tags: [remove-cell]
from ascertain import Family
from ascertain.plots.pedigree import still

get_ipython().display_formatter.formatters["image/png"].for_type(Family, still);
```
"""


def for_the_web(name: str, text: str) -> str:
    if name in EXERCISES:
        links = downloads.notebook_links("chapters", name)
        offer = f'<p class="as-notebook">To run this chapter as a notebook, {links}</p>'
        offer += '<p class="answer-buttons"><button type="button" class="hide-code">'
        offer += "Read without the code</button></p>"
        text = below_title(text, answer_boxes.as_raw(offer))
        text += f"\n\n{book_section(EXERCISES[name])}\n"
    if name in ("glossary", "bibliography"):
        text = book_web.with_anchors(text, split_terms=name == "glossary")
    if name == "exercises":
        text = text.replace("<!-- progress -->", book_progress())
        text = text.replace("<!-- downloads -->", answer_boxes.as_raw(downloads.ways_to_start()))
    if name == "slides":
        text = text.replace("<!-- lessons -->", lessons.listing())
    return book_web.with_citations(answer_boxes.with_quick_boxes(name, text))


def for_print(name: str, text: str) -> str:
    text = text.replace("<!-- lessons -->", "The website lists them, with their objectives.")
    if name in EXERCISES:
        text += f"\n\n{printed_section(EXERCISES[name])}\n"
    if "\nkernelspec:" not in text:
        return text
    return below_title(text.replace("[hide-input]", "[remove-input]"), PRINT_PEDIGREES)


def below_title(text: str, addition: str) -> str:
    return re.sub(r"(?m)^# .*\n", lambda title: f"{title[0]}\n{addition}\n", text, count=1)


def adapt(app: Any, page: str, text: list[str]) -> None:
    name = Path(page).name
    if name in EXERCISES:
        app.env.note_dependency(str(EXERCISES[name]))
    text[0] = (for_print if app.builder.format == "latex" else for_the_web)(name, text[0])


def finish(app: Any, error: Exception | None) -> None:
    if app.builder.format == "html" and not error:
        site = Path(app.outdir)
        (site / "_static" / "wording.js").write_text(answer_boxes.language_script(), "utf-8")
        downloads.write_downloads(site)
        make_slides.write_lessons(site)


def read_two_at_a_time(app: Any, _: Any, pages: list[str]) -> None:
    """Running the chapters is most of the build, and Jupyter Book has no option for this."""
    if app.builder.format == "html":
        app.parallel = 2
        # Each process takes a run of pages, so give each some of the chapters.
        pages[:] = pages[::2] + pages[1::2]
        for name in UNDECLARED:
            app.extensions[name].parallel_read_safe = True


def setup(app: Any) -> dict[str, bool]:
    os.environ["ASCERTAIN_PROGRESS"] = "no"  # A page must not depend on the machine's speed.
    app.connect("env-before-read-docs", read_two_at_a_time)
    app.connect("source-read", adapt)
    app.connect("doctree-resolved", book_web.wrap_formulas)
    app.connect("build-finished", finish)
    return {"parallel_read_safe": True}
