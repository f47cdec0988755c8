"""Make a PowerPoint deck and a worksheet from each lesson, with the built book's figures."""

import json
import re
import subprocess
import tempfile
from base64 import b64encode
from html import escape
from itertools import accumulate
from pathlib import Path

import pypandoc
from lessons import LESSONS, ROOT, Lesson, Slide
from slide_style import fit, write_style

import ascertain as asc
from ascertain._support.html import render
from ascertain._support.markup import as_html
from ascertain.plots.pedigree import still

TEMPLATES = Path(__file__).with_name("templates")
_PICTURE = re.compile(r"!\[(.*?)\]\((?:<(asc\..*?)>|([\w-]+))\)")
_READER = "markdown-fancy_lists+lists_without_preceding_blankline"


def with_pictures(text: str, notebook: Path, *, as_alt: bool) -> str:
    """A picture is the name of one of the chapter's figures, or the code for a family."""
    figures = {
        cell["metadata"].get("mystnb", {}).get("figure", {}).get("name"): cell
        for cell in json.loads(notebook.read_bytes())["cells"]
    }

    def embedded(found: re.Match[str]) -> str:
        words, code, name = found.groups()
        if code:
            png = b64encode(still(eval(code, {"asc": asc}), dpi=300)).decode()
        else:
            (png,) = (x["data"]["image/png"] for x in figures[name]["outputs"] if "data" in x)
            words = " ".join(figures[name]["metadata"]["mystnb"]["figure"]["caption"].split())
        # Pandoc would print the words in the brackets. Those in quotes are for screen readers.
        address = f"data:image/png;base64,{''.join(png.split())}"
        return f'![{words if as_alt else ""}]({address} "{escape(words)}")'

    return _PICTURE.sub(embedded, text)


def as_pandoc(slide: Slide, start: int) -> str:
    """A picture, a table or a formula gets a box of its own, below its words."""
    words, _, last = slide.body.rpartition("\n\n")
    body = slide.body
    if last.startswith("$$"):
        # LibreOffice cannot read a power of a bracket unless the bracket is a group.
        last = re.sub(r"\([^()]*\)(?=\^)", r"{\g<0>}", last)
    if last.startswith("1. "):
        body = f"{words}\n\n::: incremental\n{last}\n:::"
    elif words and last.startswith(("![", "|", "$$")):
        body = f":::: columns\n::: column\n{words}\n:::\n::: column\n{last}\n:::\n::::"
    timing = f"From minute {start} to {start + slide.minutes}."
    return f"## {slide.title}\n\n{body}\n\n::: notes\n{timing}\n\n{slide.notes}\n:::"


def write_deck(lesson: Lesson, notebook: Path, style: Path, path: Path) -> None:
    slides = lesson.slides()
    starts = accumulate((slide.minutes for slide in slides), initial=0)
    text = with_pictures("\n\n".join(map(as_pandoc, slides, starts)), notebook, as_alt=False)
    options = [
        f"--from={_READER}",
        f"--metadata=title:{lesson.title}",
        "--metadata=subtitle:Ascertainment in Family Genetics",
        f"--reference-doc={style}",
        f"--lua-filter={TEMPLATES / 'inline_symbols.lua'}",
        "--slide-level=2",
        "--fail-if-warnings",
    ]
    command = [pypandoc.get_pandoc_path(), *options, f"--output={path}"]
    subprocess.run(command, input=text.encode(), check=True)
    fit(path, re.findall(r"\$\$(.*?)\$\$", text))


def worksheet(lesson: Lesson, notebook: Path) -> str:
    (slide,) = (each for each in lesson.written() if each.worksheet)
    text = re.sub(
        r"(?m)^Exercise: (\S+)$",
        lambda found: lesson.exercise(found[1]).question[0]["source"],
        slide.worksheet,
    )
    title = slide.title.removeprefix("Activity: ")
    style = f"<style>{(TEMPLATES / 'worksheet.css').read_text('utf-8')}</style>"
    heading = f"<h1>{escape(title)}</h1><p>Chapter {escape(lesson.title)}</p>"
    body = as_html(with_pictures(text, notebook, as_alt=True))
    return render("page", title=title, trusted_body=f"{style}{heading}{body}")


def write_lessons(site: Path) -> None:
    folder = site / "lessons"
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        write_style(style := Path(scratch) / "style.pptx")
        for path in LESSONS:
            lesson, notebook = Lesson(path), site.parent / f"jupyter_execute/book/{path.stem}.ipynb"
            write_deck(lesson, notebook, style, folder / f"{path.stem}.pptx")
            (folder / f"{path.stem}.html").write_text(worksheet(lesson, notebook), "utf-8")


if __name__ == "__main__":
    write_lessons(ROOT / "_build" / "html")
