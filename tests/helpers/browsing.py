"""What the browser tests share: a server for a folder, and scripts from npm."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(path.stem for path in (ROOT / "book").glob("*.md"))
CHAPTERS = [name for name in PAGES if name[0].isdigit()]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def jupyter_server(*arguments, env=None):
    """Start a module that serves on this computer. Yield its process, and its address."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", *map(str, arguments), "--no-browser", f"--port={port}"]
    options = {"stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace", "env": env}
    with subprocess.Popen(command, **options) as server:
        try:
            found = (re.search(r"http://127\S+", line) for line in server.stderr)
            address = next(filter(None, found))[0]
            # A full pipe would stall the server.
            threading.Thread(target=server.stderr.read, daemon=True).start()
            yield server, address
        finally:
            server.terminate()
            server.wait()


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def from_npm(name, version):
    """Return a package's folder. It is downloaded once, and kept with the other built things."""
    folder = ROOT / "_build" / "npm" / f"{name}-{version}"
    if not (folder / "node_modules" / name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--prefix", folder, "--no-package-lock", "--ignore-scripts", "--silent"]
        npm = shutil.which("npm")
        if not npm or subprocess.run([npm, "install", f"{name}@{version}", *options]).returncode:
            missing(f"{name} could not be installed with npm.")
    return folder / "node_modules" / name
