"""Runs a notebook in a real kernel, alone in an empty folder."""

from tempfile import TemporaryDirectory

from nbclient import NotebookClient


def run(notebook, **options):
    with TemporaryDirectory() as folder:
        resources = {"metadata": {"path": folder}}
        return NotebookClient(notebook, timeout=120, resources=resources, **options).execute()


def printed(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.get("text", "") for output in outputs)
