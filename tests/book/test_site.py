"""Opens every page of the built site in a real browser, as on a small phone."""

import zipfile
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag

import book_web
import downloads
import nbformat
import pytest
from browsing import PAGES, from_npm
from playwright.sync_api import expect
from running import run

from ascertain.course.notebooks import wheel_name

# Text that a reader sees, leaving out code and typeset mathematics.
PROSE = """() => {
  const article = document.querySelector('article').cloneNode(true);
  const others = 'pre, code, .sig, mjx-container, script, style';
  article.querySelectorAll(others).forEach(element => element.remove());
  return article.textContent;
}"""
# Formulas that are cut off at either side, or shrunk too far. A table scrolls as a whole.
SPOILT_FORMULAS = """() => [...document.querySelectorAll('article mjx-container > mjx-math')]
  .filter(formula => {
    const { left, right, width } = formula.getBoundingClientRect();
    if (!width || formula.closest('table')) return false;
    for (let outer = formula.parentElement; outer; outer = outer.parentElement) {
      const edges = outer.getBoundingClientRect();
      const clips = getComputedStyle(outer).overflowX !== 'visible' || outer === document.body;
      if (clips && (left < edges.left - 1 || right > edges.right + 1)) return true;
    }
    return parseFloat(getComputedStyle(formula).fontSize) < 11;
  }).map(formula => formula.parentElement.textContent)"""
INACCESSIBLE = """async () => {
  const { violations } = await axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] });
  return violations.map(fault => [fault.id, fault.nodes[0].target, fault.nodes[0].failureSummary]);
}"""


@pytest.fixture(scope="module")
def fetch(browser):
    return cache(browser.new_context().request.get)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_shows_properly(open_page, site, fetch, name):
    page = open_page(name)

    assert page.locator("mjx-merror, .math:not(:has(mjx-container))").count() == 0
    # MathJax shows a command that it does not know in red.
    assert page.locator("mjx-container [mathcolor=red], mjx-container [style*=red]").count() == 0
    prose = page.evaluate(PROSE)
    assert [mark for mark in ["$", "\\", ":::", "```", "**"] if mark in prose] == []

    assert page.locator(".traceback, .stderr").count() == 0
    assert "Traceback (most recent call last)" not in page.content()

    for source, width, alt in page.eval_on_selector_all(
        "article img", "all => all.map(image => [image.src, image.naturalWidth, image.alt])"
    ):
        assert width > 0, source
        assert len(alt.split()) > 3, f"{source} has no alt text"

    for link in set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")):
        if link.startswith(site):
            address, anchor = urldefrag(link)
            assert fetch(address).ok, link
            assert not anchor or f'id="{unquote(anchor)}"' in fetch(address).text(), link

    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "wider than a phone"
    assert page.evaluate(SPOILT_FORMULAS) == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_accessible_in_both_themes(open_page, name):
    page = open_page(name)
    page.add_script_tag(path=from_npm("axe-core", "4.14.1") / "axe.min.js")
    page.add_style_tag(content="* { transition: none !important }")
    for theme in ["light", "dark"]:
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        assert page.evaluate(INACCESSIBLE) == [], theme


@pytest.mark.parametrize(
    ("tex", "pieces"),
    [
        ("a = -b + (c - d)", ["a ", "{}= -b ", "{}+ (c - d)"]),
        (r"\frac{a + b}{c} e^-x", [r"\frac{a + b}{c} e^-x"]),
        (r"\left. a + b \right| = c", [r"\left. a + b \right| ", "{}= c"]),
    ],
)
def test_a_formula_breaks_only_at_its_top_level(tex, pieces):
    assert list(book_web.pieces_of(tex)) == pieces


def test_a_figure_can_be_enlarged(open_page):
    page = open_page("10-does-the-variant-cause-the-disease")
    page.locator("#thompson-families img").click()
    page.wait_for_url("**/_images/*.png")
    assert page.evaluate("document.querySelector('img').naturalWidth") > page.viewport_size["width"]


def test_a_search_leads_with_the_glossary_and_quotes_no_code(open_page, site):
    page = open_page("index")
    page.goto(f"{site}search.html?q=single+ascertainment")
    first = page.locator("ul.search > li").first
    expect(first).to_contain_text("proportional to its number of affected")
    assert first.locator("a").get_attribute("href").endswith("#term-Single-ascertainment")
    expect(page.get_by_text("Search finished")).to_be_visible()
    page.wait_for_load_state("networkidle")
    excerpts = page.locator("ul.search .context").all_inner_texts()
    assert len(excerpts) > 5
    assert [text for text in excerpts if "import " in text or "asc." in text] == []


def test_a_citation_leads_to_its_own_entry(open_page):
    page = open_page("01-families-you-never-see")
    page.get_by_role("link", name="Fisher (1934)").first.click()
    expect(page.locator("dt:target")).to_contain_text("Fisher RA (1934)")


def test_the_site_holds_nothing_of_the_assignments(site, fetch):
    index = fetch(f"{site}searchindex.js").text()
    assert "book/instructors" in index
    assert "solutions/" not in index
    assert not fetch(f"{site}_sources/solutions/assignments/part-1.md").ok


@pytest.mark.parametrize("from_disk", [False, True])
def test_a_chapter_downloads_as_a_notebook_that_runs(open_page, from_disk):
    page = open_page("02-one-proband", from_disk=from_disk)
    with page.expect_download() as download:
        page.locator(".as-notebook").get_by_text("download it").click()
    assert download.value.suggested_filename == "chapter-02-one-proband.ipynb"
    notebook = nbformat.reads(Path(download.value.path()).read_text("utf-8"), 4)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert [mark for mark in [":::", "```{", ".md)", ".ipynb", "<!--"] if mark in text] == []
    outputs = [output for cell in run(notebook).cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_the_site_carries_its_wheel(open_page):
    page = open_page("exercises", from_disk=True)
    with page.expect_download() as download:
        page.get_by_role("link", name=wheel_name()).click()
    assert "ascertain/course/keys.json" in zipfile.ZipFile(download.value.path()).namelist()


@pytest.mark.parametrize(
    ("settings", "offered"),
    [
        ({}, []),
        ({"LITE": "yes"}, ["lite/lab/index.html?path=exercises/11-age.ipynb"]),
        ({"SITE": "https://example.org/book/"}, ["colab.research.google.com"]),
        (
            {"SITE": "https://example.org/book", "COLAB": "a/b/blob/notebooks"},
            ["colab.research.google.com/github/a/b/blob/notebooks/11-age.ipynb"],
        ),
    ],
)
def test_only_what_a_build_has_is_offered(monkeypatch, tmp_path, settings, offered):
    for name in ["SITE", "COLAB", "LITE"]:
        monkeypatch.setenv(f"ASCERTAIN_{name}", settings.get(name, ""))
    links = downloads.notebook_links("exercises", "11-age")
    assert links.count("<a ") == 1 + len(offered)
    assert all(f'{address}"' in links for address in offered)
    downloads.write_notebooks(tmp_path)
    source = "https://example.org/book/" * ("SITE" in settings) + wheel_name()
    assert f'SOURCE = "{source}"' in nbformat.read(tmp_path / "11-age.ipynb", 4).cells[0].source
