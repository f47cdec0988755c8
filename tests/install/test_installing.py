"""The package as a learner gets it, in clean environments. These tests download packages."""

import re
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from browsing import serving
from downloads import write_notebooks

from ascertain.course.notebooks import WEBSITE_ONLY

ROOT = Path(__file__).parents[2]
UNNEEDED = shutil.ignore_patterns(".*", "_build", "__pycache__")
pytestmark = pytest.mark.installs

RUN_NOTEBOOK = """
import sys, nbclient, nbformat
notebook = nbclient.execute(nbformat.read(sys.argv[1], 4))
print(*(out.get("text", "") for cell in notebook.cells for out in cell.get("outputs", [])))
"""


def call(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def environment(folder, *requirements):
    """Make an environment that can run notebooks, and return its folder of programs."""
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    call(programs / "pip", "install", "nbclient", "ipykernel", *requirements, cwd=folder)
    return programs


def run_notebook(programs, path, folder):
    return call(programs / "python", "-c", RUN_NOTEBOOK, path, cwd=folder)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    copy = shutil.copytree(ROOT, folder / "copy", ignore=UNNEEDED)
    for stray in ["exercises/quiz.private.json", "exercises/ann.ipynb", "book/quiz.md"]:
        (copy / stray).write_text("Private")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", copy, cwd=folder)
    (path,) = folder.glob("*.whl")
    return path


def test_the_wheel_holds_the_course_and_none_of_its_sources(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "ascertain/course/material/exercises/02-one-proband.ipynb" in names
    assert [name for name in names if not name.startswith("ascertain")] == []
    assert [
        name for name in names if re.search(r"solutions|part-1|quiz\.(md|private)|ann\.ipynb", name)
    ] == []
    pages = {Path(name).stem for name in names if name.endswith(".md")}
    assert pages == {page.stem for page in ROOT.glob("book/*.md")} - set(WEBSITE_ONLY)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="The oldest NumPy needs Python 3.11.")
def test_the_wheel_works_with_the_oldest_libraries_allowed(wheel, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    oldest = [requirement.replace(">=", "==") for requirement in project["dependencies"]]
    programs = environment(tmp_path, wheel, *oldest, "pytest", "hypothesis")
    # Colab has this version, and does not work with a later one.
    assert "Version: 7.7" in call(programs / "pip", "show", "ipywidgets", cwd=tmp_path)
    call(programs / "ascertain", "start", "course", cwd=tmp_path)
    for chapter in tmp_path.glob("course/chapters/[0-9]*.ipynb"):
        run_notebook(programs, chapter, tmp_path)
    exercises = tmp_path / "course" / "exercises" / "03-joint-probands.ipynb"
    assert "Chapter 3: 0 of" in run_notebook(programs, exercises, tmp_path)

    # A copy, so that the tests import the installed package and not the checkout's.
    shutil.copytree(ROOT / "tests", tmp_path / "tests")
    folders = ["engine", "methods", "plots", "sibships"]
    files = [
        "course/test_checking.py",
        "course/graded/test_grading.py",
        "course/graded/test_roster.py",
        "explorer/test_explorer.py",
    ]
    paths = "pythonpath=tests/helpers tests/engine"
    call(
        programs / "pytest",
        "-q",
        "-o",
        paths,
        *(f"tests/{x}" for x in folders + files),
        cwd=tmp_path,
    )


def test_a_notebook_installs_the_package_from_the_git_address_that_it_came_from(tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT, repository, ignore=UNNEEDED)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in [["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]]:
        call("git", *arguments, cwd=repository)

    programs = environment(tmp_path, f"git+{repository.as_uri()}")
    call(programs / "python", "-m", "ascertain", "start", "course", cwd=tmp_path)
    call(programs / "pip", "uninstall", "--yes", "ascertain", cwd=tmp_path)
    exercises = tmp_path / "course" / "exercises" / "01-families-you-never-see.ipynb"
    assert "Chapter 1: 0 of" in run_notebook(programs, exercises, tmp_path)
    assert "Successfully installed" not in run_notebook(programs, exercises, tmp_path)


def test_a_downloaded_notebook_installs_from_the_site_or_from_a_file(wheel, tmp_path, monkeypatch):
    programs, notebook = environment(tmp_path, "ipywidgets==7.7.1"), "03-joint-probands.ipynb"
    with serving(wheel.parent) as address:
        monkeypatch.setenv("ASCERTAIN_SITE", address)
        write_notebooks(tmp_path)
        assert "Chapter 3: 0 of" in run_notebook(programs, notebook, tmp_path)
    assert "Version: 7.7.1" in call(programs / "pip", "show", "ipywidgets", cwd=tmp_path)

    call(programs / "pip", "uninstall", "--yes", "ascertain", cwd=tmp_path)
    monkeypatch.delenv("ASCERTAIN_SITE")
    write_notebooks(tmp_path)
    with pytest.raises(AssertionError, match="Put it in the same folder"):
        run_notebook(programs, notebook, tmp_path)
    shutil.copy(wheel, tmp_path)
    assert "Chapter 3: 0 of" in run_notebook(programs, notebook, tmp_path)
