"""The lessons against the book that they teach, and the decks and worksheets made from them."""

import re

import pptx
import pytest
from lessons import LESSONS, Lesson
from make_exercises import SOURCES as CHAPTERS
from supplied import SOURCES

from ascertain.prose import quoted

each_lesson = pytest.mark.parametrize(
    "lesson", [*map(Lesson, LESSONS)], ids=[x.stem for x in LESSONS]
)


def numbers_in(text):
    """Leave out small whole numbers, which count steps and people."""
    found = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?%?", text.replace("{,}", ","))
    return {each for each in found if not (each.isdigit() and int(each) <= 16)}


def test_every_chapter_has_a_lesson():
    assert [path.name for path in LESSONS] == [path.name for path in CHAPTERS]


@each_lesson
def test_every_number_is_the_chapters_or_is_worked_out(lesson):
    """A worksheet may invent its givens. Its answers are in the notes."""
    checked = lesson.settings.get("checked", {})
    for text, arithmetic in checked.items():
        quoted(eval(arithmetic), text)
    stated = " ".join(f"{x.title} {x.body} {x.notes}" for x in lesson.written())
    stated = re.sub(r"Vote: \S+|!\[.*", "", stated)
    assert numbers_in(stated) - numbers_in(lesson.chapter) - set(checked) == set()


@each_lesson
def test_a_lesson_has_its_parts_and_fits_its_class(lesson):
    written = lesson.written()
    assert 2 <= sum(slide.title.startswith("Vote: ") for slide in written) <= 3
    assert all(slide.notes or slide.title.startswith("Vote: ") for slide in written)
    shares_a_class = lesson.path.stem[:2] in ("02", "03")
    assert sum(slide.minutes for slide in lesson.slides()) <= (37 if shares_a_class else 75)


@each_lesson
def test_the_objectives_name_things_that_exist(lesson):
    for aim in lesson.settings["objectives"]:
        assert all(f"\n## {heading}\n" in lesson.chapter for heading in aim["sections"])
        assert all(lesson.exercise(id) for id in aim["exercises"].split())
        for name, number in (each.split(":") for each in aim["questions"].split()):
            assert f"\n## {number} " in (SOURCES / f"{name}.md").read_text("utf-8")


@each_lesson
def test_the_deck_has_every_slide_with_its_notes_pictures_and_equations(lesson, built_site):
    _, *made = pptx.Presentation(str(built_site / f"lessons/{lesson.path.stem}.pptx")).slides
    for slide, source in zip(made, lesson.slides(), strict=True):
        assert slide.notes_slide.notes_text_frame.text.startswith("From minute ")
        pictures = slide.element.findall(".//{*}pic//{*}cNvPr")
        assert len(pictures) == source.body.count("![")
        assert all(3 < len(each.get("descr").split()) < 100 for each in pictures)
        assert all("base64" not in each.get("descr") for each in pictures)
        assert len(slide.element.findall(".//{*}oMath")) == source.body.count("$$") // 2
        assert not re.search(r"[$\\]|:::", "".join(slide.element.itertext()))


@each_lesson
def test_the_worksheet_prints_on_one_page(lesson, built_site, browser):
    with browser.new_page() as page:
        page.goto((built_site / f"lessons/{lesson.path.stem}.html").as_uri())
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
