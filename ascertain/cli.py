"""The ``ascertain`` command."""

from __future__ import annotations

import argparse
import io
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from ascertain._support.text import one_line, printable
from ascertain.reports.commands import add_commands

_INSTALL_FROM = (
    "a wheel or git address from which notebooks install the package if it is missing "
    "(default: wherever this copy came from)"
)


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if arguments is None and options.run is not _explore:
        # If JupyterLab has installed this, reading any notebook loads it, which takes two seconds.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Students' names can be in any script.
    try:
        return int(options.run(options))
    except (ValueError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}."
        print("ascertain:", printable(message), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("ascertain", description="Ascertainment in family genetics.")
    parser.add_argument("--version", action="version", version=version("ascertain"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser("start", help="lay out the chapters and exercises as notebooks")
    start.add_argument("folder", type=Path, help="where to put them; nothing is overwritten")
    start.add_argument("--install-from", metavar="ADDRESS", default="", help=_INSTALL_FROM)
    start.set_defaults(run=_start)

    explore = commands.add_parser("explore", help="try out studies of sibships in your browser")
    explore.add_argument("--port", type=int, default=8866, help="the first to try (default: 8866)")
    explore.add_argument("--no-browser", action="store_true", help="only print the address")
    explore.set_defaults(run=_explore)

    add_commands(commands)

    assign = commands.add_parser("assign", help="make a class's notebook, paper or quiz")
    assign.add_argument("source", type=Path, nargs="+", help="as written; its code is run")
    assign.add_argument("--questions", default="", help="only these: 1,3 or part-1:1,3,part-2:2")
    assign.add_argument("--out", type=Path, default=Path(), help="the folder (default: this one)")
    assign.add_argument(
        "--variants", type=int, help="of each question (default: 200; for a quiz, 30)"
    )
    assign.add_argument("--seed", type=int, help="to make the same variants again; keep it private")
    assign.add_argument("--install-from", metavar="ADDRESS", default="", help=_INSTALL_FROM)
    kind = assign.add_mutually_exclusive_group()
    kind.add_argument("--preview", action="store_true", help="only show one variant, and its keys")
    kind.add_argument("--paper", type=int, metavar="N", help="write N printable versions and a key")
    kind.add_argument(
        "--quiz", choices=["moodle", "canvas"], type=str.lower, help="a file to import"
    )
    assign.set_defaults(run=_assign)

    verify = commands.add_parser("verify", help="say whether a saved notebook holds your answers")
    verify.add_argument("file", type=Path)
    verify.set_defaults(run=_verify)

    grade = commands.add_parser("grade", help="mark a batch of submissions, without running them")
    grade.add_argument("manifest", type=Path, help="the .private.json file from assign")
    grade.add_argument(
        "submissions",
        type=Path,
        nargs="+",
        help="a folder, or a zip from Canvas or Moodle, and then any late notebooks",
    )
    grade.add_argument("--roster", type=Path, help="the class list, as CSV or xlsx")
    grade.add_argument("--out", type=Path, help="the folder (default: NAME-marks, by the manifest)")
    grade.add_argument(
        "--withhold-answers", action="store_true", help="leave the right answers out of feedback"
    )
    grade.set_defaults(run=_grade)

    rekey = commands.add_parser("rekey", help="mend an assignment's keys after handing it out")
    rekey.add_argument("manifest", type=Path, help="the .private.json file from assign")
    rekey.add_argument("source", type=Path, nargs="*", help="each one, corrected; its code is run")
    for option, effect in [
        ("--drop", "take a part out of the total and the maximum"),
        ("--credit", "give everyone a part's marks"),
        ("--restore", "undo every ruling on a part"),
    ]:
        rekey.add_argument(option, action="append", metavar="PART", help=effect)
    for option, values, effect in [
        ("--marks", ("PART", "MARKS"), "change what a part is worth"),
        ("--partial", ("PART", "MISTAKE", "MARKS"), "give a known mistake some of the marks"),
    ]:
        rekey.add_argument(
            option, action="append", default=[], nargs=len(values), metavar=values, help=effect
        )
    rekey.add_argument("--seed", type=int, help="as given to assign, if the manifest lacks it")
    rekey.set_defaults(run=_rekey)
    return parser


def _start(options: argparse.Namespace) -> int:
    from ascertain.course.notebooks import installed_from
    from ascertain.course.start import start

    written, kept = start(options.folder, _absolute(options.install_from) or installed_from())
    print(f"Wrote {len(written)} notebooks in {options.folder}.")
    if kept:
        print(
            f"Left {len(kept)} as they were. For a fresh copy of one, rename it and run this again."
        )
    print("To open them, run:\n")
    if not find_spec("jupyterlab"):
        print(f"    {_command('pip', 'install', 'jupyterlab')}")
    print(f"    {_command('jupyterlab', str(options.folder))}\n\nBegin with chapters/index.ipynb.")
    return 0


def _explore(options: argparse.Namespace) -> int:
    if not (find_spec("voila") and find_spec("ipykernel")):
        command = _command("pip", "install", "voila", "ipykernel")
        raise ValueError(f"This needs Voilà. To install it, run:\n\n    {command}")
    from ascertain._support.parameters import as_count
    from ascertain.explorer.serving import serve

    print("Starting the explorer. To stop it, press Ctrl+C.", flush=True)
    serve(as_count(options.port, "The port", 65535), browser=not options.no_browser)
    return 0


def _assign(options: argparse.Namespace) -> int:
    from ascertain._support.parameters import as_count
    from ascertain.course.graded.assign import new_manifest
    from ascertain.course.graded.handout import preview, write_handout
    from ascertain.course.notebooks import installed_from, setup_cell
    from ascertain.course.offline.paper import LETTERS, write_papers
    from ascertain.course.offline.quizzes import write_quiz

    count = options.variants if options.variants is not None else 30 if options.quiz else 200
    if options.paper is not None:
        count = as_count(options.paper, "The number of versions", len(LETTERS))
    # A path on the instructor's computer is of no use to a class, and is none of its business.
    origin = installed_from()
    address = options.install_from or ("" if "file:" in origin else origin)
    setup, count = setup_cell(address), 1 if options.preview else count
    manifest = new_manifest(options.source, options.questions, count, options.seed)
    if options.preview:
        lines = preview(manifest, options.out)
    elif options.paper:
        lines = write_papers(manifest, options.out, count)
    elif options.quiz:
        lines = write_quiz(manifest, options.out, count, options.quiz)
    else:
        lines = write_handout(manifest, options.out, setup)
        lines += [f"              {source} (it has the answers)" for source in options.source]
        advice = "Students need the package. To have the notebook install it, give --install-from."
        lines += [] if address else [advice]
    print(*map(printable, lines), sep="\n")
    return 0


def _verify(options: argparse.Namespace) -> int:
    from ascertain.course.graded.sitting import verify

    return 0 if verify(options.file) else 1


def _grade(options: argparse.Namespace) -> int:
    from ascertain.course.graded.grade import grade

    name = options.manifest.stem.removesuffix(".private")
    folder = options.out or options.manifest.with_name(f"{name}-marks")
    results, notices = grade(
        options.manifest,
        options.submissions,
        folder,
        options.roster,
        withhold_answers=options.withhold_answers,
    )
    settled = sum(result.total is not None or result.is_excused for result in results)
    flagged = sum(bool(result.flags) for result in results)
    waiting = len(results) - settled - flagged
    if notices:
        print(*map(one_line, notices), sep="\n", end="\n\n")
    print(f"Students: {settled} settled, {waiting} awaiting written marks, {flagged} flagged.")
    if settled < len(results):
        print(f"Fill in the yellow cells of {folder / 'marks.xlsx'}, and run this again.")
    print("Totals are not rescaled: give the assignment the same maximum in Canvas or Moodle.")
    print(f"The gradebooks, the feedback and summary.html are in {folder}.")
    return 0


def _rekey(options: argparse.Namespace) -> int:
    from ascertain.course.graded.rekey import Rulings, rekey

    chosen = {"dropped": options.drop, "credited": options.credit, "": options.restore}
    rulings = [(part, ruling) for ruling, parts in chosen.items() for part in parts or []]
    marks = {part: _as_marks(text) for part, text in options.marks}
    partial = [(part, words, _as_marks(text)) for part, words, text in options.partial]
    if not (options.source or rulings or marks or partial):
        raise ValueError("Give the corrected source, or a ruling on a part. See rekey --help.")
    if len(dict(rulings)) < len(set(rulings)):
        raise ValueError("A part can take only one of --drop, --credit and --restore.")
    ruled = Rulings(dict(rulings), marks, partial)
    changes, old = rekey(options.manifest, options.source, ruled, options.seed)
    for change in changes:
        print(one_line(change))
    print(f"The old manifest is kept as {old}. Now grade again." if old else "Nothing has changed.")
    return 0


def _as_marks(text: str) -> float:
    if not re.fullmatch(r"\d{0,6}[.,]?\d{1,6}", text):
        raise ValueError(f"The marks are {text!r}, but must be a number, 0 or more.")
    return float(text.replace(",", "."))


def _absolute(address: str) -> str:
    """Make a local path absolute, since the notebooks will run in another folder."""
    return str(Path(address).resolve()) if address and Path(address).is_file() else address


def _command(*module_and_arguments: str) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([sys.executable, "-m", *module_and_arguments])
