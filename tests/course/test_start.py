import re
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import pytest
from make_exercises import SOURCES
from running import run

from ascertain.cli import main
from ascertain.course import notebooks


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "my course"
    assert main(["start", str(folder)]) == 0
    return folder


def test_python_dash_m_starts_a_course_and_says_how_to_open_it(tmp_path):
    command = [sys.executable, "-m", "ascertain", "start", "here"]
    assert "-m jupyterlab here" in subprocess.check_output(command, cwd=tmp_path, text=True)
    for source in SOURCES:
        assert (tmp_path / "here" / "chapters" / f"{source.stem}.ipynb").exists()
        assert (tmp_path / "here" / "exercises" / f"{source.stem}.ipynb").exists()


def test_starting_again_restores_what_is_missing_and_keeps_the_rest(tmp_path, capsys):
    main(["start", str(tmp_path)])
    worked, deleted, *_ = sorted(tmp_path.glob("exercises/*"))
    original = deleted.read_bytes()
    worked.write_text("my work")
    deleted.unlink()
    main(["start", str(tmp_path)])
    assert worked.read_text() == "my work"
    assert deleted.read_bytes() == original
    assert "Wrote 1 " in capsys.readouterr().out


def test_markdown_is_plain_and_its_links_lead_somewhere(course):
    for path in course.glob("*/*.ipynb"):
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        text = "\n".join(
            cell["source"] for cell in notebook.cells if cell["cell_type"] == "markdown"
        )
        assert not re.search(r":::|```\{|\{\w+\}`|^:|\.md\b", text, re.MULTILINE), path
        for target in re.findall(r"\]\(([^)]+)\)", text):
            if not target.startswith("https://"):
                file, _, anchor = target.partition("#")
                cells = nbformat.read(path.parent / (file or path.name), 4).cells
                headings = re.findall(r"(?m)^#+ (.*)", "\n".join(cell.source for cell in cells))
                assert unquote(anchor) in ["", *(x.replace(" ", "-") for x in headings)], target


def test_a_link_keeps_its_section(course):
    glossary = (course / "chapters" / "glossary.ipynb").read_text("utf-8")
    assert "(02-one-proband.ipynb#An-arrow-is-not-a-protocol)" in glossary


@pytest.mark.site
@pytest.mark.parametrize("name", ["index", "primer", *(source.stem for source in SOURCES)])
def test_a_chapter_runs_alone(course, name):
    notebook = run(nbformat.read(course / "chapters" / f"{name}.ipynb", 4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs
    assert [output for output in outputs if output.get("name") == "stderr"] == []


@pytest.mark.parametrize("source", ['C:\\new "course"\\é.whl', "git+https://example.org/a.git@v1"])
def test_the_source_goes_into_the_first_cell_as_text(tmp_path, source):
    main(["start", str(tmp_path), "--install-from", source])
    namespace = {}
    exec(nbformat.read(next(tmp_path.glob("exercises/*")), 4).cells[0]["source"], namespace)
    assert namespace["SOURCE"] == source


def test_a_bare_package_name_is_refused_as_a_source(tmp_path, capsys):
    assert main(["start", str(tmp_path), "--install-from", "ascertain>=0.1"]) == 1
    assert "not ours" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_file_in_the_way_is_a_message(tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["start", str(tmp_path / "taken")]) == 1
    assert "taken" in capsys.readouterr().err


def test_with_no_source_a_missing_package_is_a_plain_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "ascertain.course", None)
    with pytest.raises(SystemExit, match=r"Download it from .* same folder as this notebook"):
        exec(notebooks.setup_cell("")["source"], {})
