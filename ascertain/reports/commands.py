"""``ascertain penetrance`` and ``ascertain cosegregation``."""

from __future__ import annotations

import shlex
import sys
import time
import warnings
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ascertain._support.saving import replacing
from ascertain._support.unsettled import Options, Unsettled
from ascertain.family import Family
from ascertain.files import FileNote, read_families
from ascertain.files.codes import listed
from ascertain.reports.age_policy import PATIENT_AGES
from ascertain.reports.document import Progress, Report
from ascertain.reports.estimates import penetrance
from ascertain.reports.evidence import cosegregation
from ascertain.reports.recruitment import CHOICES
from ascertain.reports.setting import INHERITANCES

_QUIET_SECONDS = 2
_SHARED = ("inheritance", "chromosome", "frequency", "risks", "by")


def add_commands(commands: Any) -> None:
    estimate = commands.add_parser("penetrance", help="estimate a variant's penetrance from a file")
    add = estimate.add_argument
    add("--prevalence", type=_chance, metavar="G", help="a non-carrier's risk; or give --risks")
    add("--recruitment", metavar="HOW", help=CHOICES)
    add("--by-sex", action="store_true", help="report each sex, even if they do not differ")
    add("--patient-ages", choices=PATIENT_AGES, help="why patients' ages equal their onsets")
    add("--other-prevalence", type=_chance, metavar="G", help="to compare (default: double)")
    add("--correlation", type=float, default=0, metavar="R", help="between relatives' other risks")
    add("--headline-only", dest="alternatives", action="store_false", help="try no other rules")
    own = (
        "prevalence",
        "recruitment",
        "by_sex",
        "patient_ages",
        "other_prevalence",
        "correlation",
        "alternatives",
    )
    estimate.set_defaults(run=partial(_run, penetrance, own))

    weigh = commands.add_parser("cosegregation", help="weigh the evidence that a variant is causal")
    add = weigh.add_argument
    add("--penetrance", type=_chance, help="a carrier's total risk (default: 0.5)")
    add("--phenocopy", type=_chance, help="a non-carrier's risk (default: 0.01)")
    add("--shape", type=float, help="of Weibull curves through those two risks at the age --by")
    weigh.set_defaults(run=partial(_run, cosegregation, ("penetrance", "phenocopy", "shape")))

    for parser in (estimate, weigh):
        parser.add_argument(
            "file", type=Path, help="the families: CSV, TSV, xlsx, PLINK or LINKAGE"
        )
        add = parser.add_argument_group("the model").add_argument
        add("--inheritance", type=str.lower, choices=INHERITANCES, help="(default: dominant)")
        on_the_x: Any = {"action": "store_const", "const": "X", "default": "autosomal"}
        add("--x-linked", dest="chromosome", **on_the_x, help="the variant is on the X")
        add("--frequency", type=_chance, default=0.001, help="of the allele (default: 0.001)")
        add("--risks", type=Path, metavar="FILE", help="a table of risks by liability, sex or age")
        add("--by", type=float, default=70, metavar="AGE", help="the age for risks (default: 70)")
        add("--ignore-ages", dest="by", action="store_const", const=None, help="statuses are final")

        add = parser.add_argument_group("reading the file").add_argument
        several = partial(add, action="append", default=[])
        several("--column", type=_column, metavar="NAME=HEADING", help="or ignore=HEADING")
        several("--code", type=_code, metavar="NAME:CODE=MEANING", help="as in affected:mild=no")
        several("--affected", metavar="STATUS", help="a status that means affected")
        add("--variant", metavar="ALLELE", help="the allele that is the variant")
        several("--set-aside", metavar="FAMILY", help="a family to leave out")
        add("--drop-unlinked", action="store_true", help="leave out people who are tied to nobody")

        add = parser.add_argument_group("output").add_argument
        add("--json", action="store_true", help="print data in place of text")
        add("--html", type=Path, metavar="FILE", help="also write a page with plots and pedigrees")


def _chance(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a number such as 0.02 or 2%") from None


def _column(text: str) -> tuple[str, str]:
    name, equals, heading = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=HEADING, as in onset=Dx")
    return name.strip().lower(), heading.strip()


def _code(text: str) -> tuple[str, str, str]:
    name, _, rest = text.partition(":")
    code, equals, meaning = rest.rpartition("=")
    if not equals:
        raise ArgumentTypeError(
            f"{text!r} is not of the form NAME:CODE=MEANING, as in sex:W=female"
        )
    return name.strip().lower(), code.strip(), meaning.strip()


def _run(reporter: Callable[..., Report], own: tuple[str, ...], options: Namespace) -> int:
    if page := options.html:
        # The suffix keeps a slip of the hand from writing over the data.
        if page.suffix.lower() not in (".html", ".htm") or page.resolve() == options.file.resolve():
            raise ValueError(f"--html needs a name of its own that ends in .html, not {page}.")
        if not page.parent.is_dir():
            raise ValueError(f"There is no folder {page.parent} to write {page.name} in.")
    progress = _progress()
    try:
        chosen = {name: getattr(options, name) for name in (*own, *_SHARED)}
        report = reporter(_families(options), progress=progress, **chosen)
    except Unsettled as error:
        raise ValueError(error.worded(_as_flags)) from None
    print(report.json() if options.json else report.text())
    if page:
        progress("Drawing the pedigrees", 0, 1)
        with replacing(page) as draft:
            draft.write_text(report.html(), encoding="utf-8")
        print(f"Wrote {page}", file=sys.stderr)
    return 0


def _families(options: Namespace) -> list[Family]:
    columns: dict[str, Any] = {}
    for name, heading in options.column:
        columns[name] = [*listed(columns.get(name)), heading] if heading else None
    codes: dict[str, dict[str | int, str | int]] = {}
    for name, code, meaning in options.code:
        codes.setdefault(name, {})[code] = meaning
    # The report says all that these warnings would.
    with warnings.catch_warnings(action="ignore", category=FileNote):
        return read_families(
            options.file,
            affected=options.affected or None,
            variant=options.variant,
            columns=columns,
            codes=codes,
            set_aside=options.set_aside,
            drop_unlinked=options.drop_unlinked,
        )


def _as_flags(options: Options) -> str:
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name == "columns":
            pairs = [(x, y) for x, headings in value.items() for y in listed(headings) or [""]]
            flag, value = "--column", [f"{column}={heading}" for column, heading in pairs]
        elif name == "codes":
            triples = [(x, *pair) for x, table in value.items() for pair in table.items()]
            flag, value = "--code", ["{}:{}={}".format(*each) for each in triples]
        if name in ("by", "chromosome", "drop_unlinked"):
            words.append({"by": "--ignore-ages", "chromosome": "--x-linked"}.get(name, flag))
        else:
            words += [word for each in listed(value) for word in (flag, str(each))]
    return shlex.join(words)


def _progress() -> Progress:
    start = time.monotonic()

    def show(step: str, done: int, total: int) -> None:
        if time.monotonic() - start > _QUIET_SECONDS:
            print(f"{step} ({done + 1} of {total})", file=sys.stderr, flush=True)

    return show
