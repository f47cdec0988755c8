"""The files that were handed in, and whom Canvas or Moodle says they are from."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from ascertain._support.text import digest, printable
from ascertain.course.graded.records import NOT_A_NOTEBOOK, SavedWork, normal_id, read_work

MAX_FILES = 10_000

# From Moodle's assign downloader and Canvas's content zipper. Both want these prefixes back
# on the feedback files.
_MOODLE = re.compile(r"(?P<name>[^_]*)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_|$)")
# Canvas keeps Ruby's word characters, and unlike Python's they take in combining marks.
_CANVAS = re.compile(
    r"(?P<name>[\w\x80-\U0010ffff]*?)_(?P<late>LATE_)?(?P<id>[0-9]+)_([0-9]+_|(text|link)\.html)"
)
_HAS_UTF8_NAME = 0x800
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_\d+_")


@dataclass(frozen=True)
class Sender:
    system: str
    id: str
    name: str
    prefix: str
    is_late: bool = False

    @property
    def key(self) -> str:
        return f"{self.system}-{self.id}"


@dataclass(frozen=True)
class Submission:
    """One file that was handed in.

    ``ref`` names it in the sheet of marks. ``is_placed`` says that the instructor has said whose it
    is, and ``is_signed`` that its sender or its name has.
    """

    file: str
    sender: Sender | None
    work: SavedWork
    ref: str
    open: Callable[[], IO[bytes]]
    is_placed: bool = False
    is_signed: bool = False

    @property
    def picture(self) -> str:
        """The name under which the marker sees this file, if it is a photograph or a scan."""
        found = re.search(r"\.(png|jpe?g|gif|webp|heic|pdf)$", self.file.lower())
        return self.ref + found[0] if found and self.work.fault == NOT_A_NOTEBOOK else ""


def read_submissions(
    paths: Sequence[Path], *, ignoring: Path
) -> tuple[list[Submission], list[str]]:
    """Return the submissions in folders, zips and files, and the names of any other files."""
    submissions, strays = [], []
    for path in paths:
        files = [(name, opener) for name, opener in _files(path, ignoring) if not _is_litter(name)]
        found = []
        for name, opener in sorted(files, key=lambda file: file[0]):
            each = _submission(printable(name), opener)
            if each.work.is_notebook or each.sender or name.lower().endswith(".ipynb"):
                found.append(each)
            else:
                strays.append(each.file)
        if not found:
            raise ValueError(f"There are no notebooks in {path}.")
        submissions += _without_lookalikes(found)
    return submissions, strays


def _submission(name: str, opener: Callable[[], IO[bytes]]) -> Submission:
    try:
        with opener() as file:
            work = read_work(file)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        work = SavedWork("cannot be read", is_notebook=False)
    # An extension takes LATE out of a name, and the file is the same one.
    ref = digest([name.replace("LATE_", ""), work.student, work.time])
    return Submission(name, _sender(name), work, ref, opener)


def _without_lookalikes(submissions: list[Submission]) -> list[Submission]:
    """A name like hw_1_2_ann.ipynb only looks like Canvas's.

    Canvas names every file in that way, and gives no two of them the same second number.
    """
    typed = defaultdict(set)
    named = [each for each in submissions if each.sender and each.sender.system == "canvas"]
    for each in named:
        if each.sender and each.work.student:
            typed[each.sender.prefix].add(normal_id(each.work.student))
    are_few = 2 * len(named) < len(submissions)
    false = {x.ref for x in named if x.sender and (are_few or len(typed[x.sender.prefix]) > 1)}
    return [replace(each, sender=None) if each.ref in false else each for each in submissions]


def _files(path: Path, ignoring: Path) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
    files: Iterator[tuple[str, Callable[[], IO[bytes]]]]
    if path.is_dir():
        found = (each for each in path.rglob("*") if each.is_file())
        wanted = (each for each in found if not each.resolve().is_relative_to(ignoring.resolve()))
        files = ((each.relative_to(path).as_posix(), partial(_open, each)) for each in wanted)
    elif zipfile.is_zipfile(path):
        # Members are read straight from the zip, so no name in it can place a file on the disk.
        archive = zipfile.ZipFile(path)
        members = (each for each in archive.infolist() if not each.is_dir())
        files = ((_name_of(member), partial(archive.open, member)) for member in members)
    elif path.suffix.lower() == ".ipynb" and path.is_file():
        files = iter([(path.name, partial(_open, path))])
    else:
        raise ValueError(f"{path} is not a folder, a zip or a notebook.")
    for count, file in enumerate(files, start=1):
        if count > MAX_FILES:
            raise ValueError(f"{path} holds over {MAX_FILES:,} files. Is it the right one?")
        yield file


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _HAS_UTF8_NAME:
        # Many programs write UTF-8 without saying so, and zipfile then assumes code page 437.
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_litter(name: str) -> bool:
    return any(re.match(r"\.[^.]|__MACOSX$", part) for part in name.split("/"))


def _sender(name: str) -> Sender | None:
    parts = name.split("/")
    for part in parts:
        if found := _MOODLE.match(part):
            prefix = f"{found['name']}_{found['id']}_assignsubmission_file_"
            return Sender("moodle", found["id"], found["name"], prefix)
    if found := _CANVAS_ANONYMOUS.match(parts[-1]):
        return Sender("anonymous", found["id"], "", found[0], bool(found["late"]))
    # Canvas writes names in lower case. Without this test, Lee_2027_01_x.ipynb would pass.
    if (found := _CANVAS.match(parts[-1])) and found["name"] == found["name"].lower():
        prefix = found[0].removesuffix(".html")
        return Sender("canvas", found["id"], found["name"], prefix, bool(found["late"]))
    return None
