"""JupyterLite in a real browser, as a student with nothing installed would use it."""

import csv
import hashlib
import json
import shutil
import subprocess
import sys

import make_lite
import nbformat
import pytest
from browsing import ROOT, from_npm, serving
from downloads import write_wheel
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from ascertain.cli import main

SLOWLY = {"timeout": 180_000}
# SciPy and Matplotlib are missing, since PyPI has no build of them for a browser.
WANTED = ["micropip", "ipython", "jedi", "numpy", "sympy"]


@pytest.fixture(scope="module")
def pyodide(tmp_path_factory):
    """Put together a Pyodide from its core, on npm, and wheels from PyPI."""
    from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION

    folder = tmp_path_factory.mktemp("runtime") / "pyodide"
    shutil.copytree(from_npm("pyodide", PYODIDE_VERSION), folder)
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    assert set(make_lite.LIBRARIES) <= set(lock["packages"])
    kept, waiting = {}, [*WANTED]
    for name in waiting:
        if (name := canonicalize_name(name)) not in kept:
            kept[name] = lock["packages"][name]
            waiting += kept[name]["depends"]
    pins = [name if name == "numpy" else f"{name}=={x['version']}" for name, x in kept.items()]
    target = [
        f"--platform=pyemscripten_{lock['info']['abi_version']}_wasm32",
        f"--python-version={PYODIDE_PYTHON_VERSION}",
    ]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *target, *pins]
    subprocess.run(command, cwd=folder, check=True)
    for wheel in folder.glob("*.whl"):
        name, version, *_ = wheel.name.split("-")
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        kept[canonicalize_name(name)].update(file_name=wheel.name, version=version, sha256=digest)
    (folder / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": kept}))
    return folder


@pytest.fixture(scope="module")
def lite(pyodide, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    make_lite.build(folder / "book" / "lite", write_wheel(folder), pyodide)
    with serving(folder) as address:
        yield f"{address}book/lite/"


class Notebook:
    """A tall window, so that JupyterLab draws every cell."""

    def __init__(self, browser, address, *, offline=True):
        self.page = browser.new_page(viewport={"width": 1200, "height": 12_000})
        if offline:
            self.page.context.route(
                lambda url: not url.startswith(address), lambda route: route.abort()
            )
        self._address = address

    def open(self, path):
        self.page.goto(f"{self._address}lab/index.html?path={path}")
        self.wait()

    def wait(self):
        expect(self.page.get_by_text("Python (Pyodide) | Idle")).to_be_visible(**SLOWLY)

    def choose(self, menu, item):
        self.page.get_by_role("menuitem", name=menu, exact=True).click()
        self.page.locator(".lm-Menu").get_by_text(item, exact=True).click()

    def replace(self, old, new):
        cell = self.page.locator(".cm-content", has_text=old).first
        text = "\n".join(cell.locator(".cm-line").all_text_contents())
        cell.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text.replace(old, new))

    def shows(self, text):
        expect(self.page.locator(".jp-OutputArea", has_text=text).first).to_be_visible(**SLOWLY)

    def save(self):
        self.choose("File", "Save Notebook")
        expect(self.page.locator(".lm-TabBar-tab.jp-mod-current.jp-mod-dirty")).to_have_count(0)


@pytest.mark.installs
def test_work_an_exercise_and_come_back_to_it(browser, lite):
    notebook = Notebook(browser, lite)
    notebook.open("exercises/03-joint-probands.ipynb")
    notebook.replace("value = ...", "value = 0.0896 / 0.56**2")
    notebook.replace("ratio = ...", "ratio = a / (w * a)")
    notebook.choose("Run", "Run All Cells")
    notebook.shows("You have multiplied")
    notebook.shows("Chapter 3: 1 of")
    notebook.save()

    notebook.page.reload()
    notebook.wait()
    # The answer is still there, and so is its verdict, though its cell is not run again.
    notebook.replace('check("3.5", ratio)', "")
    notebook.replace("0.56**2", "0.4")
    notebook.choose("Run", "Run All Cells")
    notebook.shows("Chapter 3: 2 of")


@pytest.mark.installs
def test_sit_an_assignment_and_grade_the_download(browser, lite, tmp_path):
    source = ROOT / "solutions" / "assignments" / "part-1.md"
    assert main(["assign", str(source), "--out", str(tmp_path), "--variants=1", "--seed=1"]) == 0
    manifest = tmp_path / "part-1.private.json"
    question = json.loads(manifest.read_bytes())["exercises"]["1"]
    keys = question["variants"][0]["keys"]

    notebook = Notebook(browser, lite)
    notebook.page.goto(f"{lite}lab/index.html")
    expect(notebook.page.locator(".jp-Launcher")).to_be_visible(**SLOWLY)
    with notebook.page.expect_file_chooser() as chooser:
        notebook.page.get_by_title("Upload Files").first.click()
    chooser.value.set_files(tmp_path / "part-1.ipynb")
    notebook.page.locator(".jp-DirListing-item", has_text="part-1.ipynb").dblclick()
    notebook.wait()
    notebook.replace('STUDENT_ID = ""', 'STUDENT_ID = "s1005"')
    for id, key in keys.items():
        notebook.replace(f"answer_{id} = ...", f"answer_{id} = {key['answer']}")
    notebook.choose("Run", "Run All Cells")
    notebook.shows("A spare copy")
    notebook.save()
    with notebook.page.expect_download() as download:
        notebook.choose("File", "Download")
    (tmp_path / "in").mkdir()
    handed_in = shutil.copy(download.value.path(), tmp_path / "in" / "part-1.ipynb")
    nbformat.validate(nbformat.read(handed_in, 4))

    assert main(["grade", str(manifest), str(tmp_path / "in")]) == 0
    with (tmp_path / "part-1-marks" / "canvas.csv").open(encoding="utf-8-sig") as file:
        (row,) = (row for row in csv.reader(file) if "s1005" in row)
    assert float(row[-1]) == sum(part["points"] for part in question["parts"].values())


@pytest.mark.online
def test_a_chapter_runs_with_the_libraries_from_pyodide(browser):
    with serving(ROOT / "_build" / "html") as address:
        notebook = Notebook(browser, f"{address}lite/", offline=False)
        notebook.open("chapters/01-families-you-never-see.ipynb")
        notebook.choose("Run", "Run All Cells")
        notebook.shows("95% interval")
        expect(notebook.page.locator(".ascertain-sliders")).to_be_visible()
