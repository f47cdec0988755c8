"""Hands the book's MyST notebooks to nbval, and sets the scene for the docstrings' examples."""

import re

import jupytext
import pytest
from nbval.plugin import IPyNbFile

# Starting a kernel and importing SymPy, SciPy and Matplotlib takes longer than most notebooks do.
KERNEL = pytest.StashKey()
START_AFRESH = """
import os, sys, matplotlib.pyplot
matplotlib.pyplot.close("all")
matplotlib.rc_file_defaults()
for name in [name for name in sys.modules if name.partition(".")[0] == "ascertain"]:
    del sys.modules[name]
os.chdir({folder!r})
%reset -f
"""


class Notebook(IPyNbFile):
    """A notebook that runs in the last one's kernel, with its names and the package forgotten."""

    def setup(self):
        kernel = self.config.stash.get(KERNEL, None)
        if kernel is None or not kernel.is_alive():
            super().setup()
            self.config.stash[KERNEL] = self.kernel
            self.config.add_cleanup(super().teardown)
        else:
            self.kernel = kernel
            message = kernel.execute_cell_input(START_AFRESH.format(folder=str(self.path.parent)))
            kernel.await_reply(message, timeout=60)
            kernel.await_idle(message, timeout=60)

    def teardown(self):
        """Leave the kernel running."""


@pytest.fixture(autouse=True)
def assignment_under_way(request, doctest_namespace):
    """The examples for students take a hand-out's first cells as run."""
    if request.node.name.startswith("ascertain.course.graded.sitting."):
        from ascertain.course.graded import sitting

        variant = {"values": {}, "data": {"counts": [1, 2]}, "forms": {"1": {"kind": "numbers"}}}
        exercises = {"1": {"text": "Double 21.", "variants": [variant]}}
        questions = sitting.pack({"format": 1, "id": "example", "exercises": exercises})
        doctest_namespace["QUESTIONS"], sitting._sitting = questions, sitting._Sitting()
        sitting.begin("s1005", questions)


def is_notebook(path):
    return "\nkernelspec:" in path.read_text(encoding="utf-8")


def pytest_collect_file(file_path, parent):
    if file_path.suffix != ".md" or not is_notebook(file_path):
        return None
    config = parent.config
    source = file_path.relative_to(config.rootpath)
    worker = getattr(config, "workerinput", {}).get("workerid", "main")
    notebook = config.rootpath / "_build" / "nbval" / worker / source.with_suffix(".ipynb")
    notebook.parent.mkdir(parents=True, exist_ok=True)
    content = jupytext.read(file_path)
    for cell in content.cells:
        # A learner's check only prints its verdict. In a solution, it has to pass.
        cell.source = re.sub(r"^check\(", "assert check(", cell.source, flags=re.MULTILINE)
    jupytext.write(content, notebook)
    return Notebook.from_parent(parent, path=notebook, nodeid=source.as_posix())
