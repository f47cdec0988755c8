"""What a notebook's cells show and its records do not: answers changed, or typed somewhere else.

Each record carries fingerprints of the cells that it came from, to hold against the saved ones.
"""

from __future__ import annotations

import ast
import re
import string
import symtable
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ascertain._support.text import digest
from ascertain.course.forms import Choice, Json, Numbers, Words

_RECORDED = re.compile(r"""^[ \t]*record\(\s*["'](\d[\w.]*)["']""", re.MULTILINE)
_ASSIGNED = re.compile(r"^answer_(\d\w*) *=(?!=)", re.MULTILINE)
_CROSSED = re.compile(r"""^record\(\s*["'](\d[\w.]*)["'],\s*answer_(\d\w*)\s*\)""", re.MULTILINE)
_QUESTION = re.compile(
    r"""question\(["']([\d.]+)["']\)|## ([\d.]+)\. .*\(\S+ marks?\)|## Receipt"""
)
_OUR_COMMENTS = re.compile(
    r"^# (\S+, for \S+ marks?"
    r"(: (a number|\d+ numbers|a.*(function|patterns|marks|figures)))?"
    r"|Write between the triple quotation marks\.)$",
    re.MULTILINE,
)
_COMMENT = re.compile(r"""^[ \t]*#.*|#[^"'#\n]*$""", re.MULTILINE)
_AROUND_WORDS = re.compile(r"\A(\s*#.*)++|(?<=\))(\s*#.*)++\s*\Z")
_ONLY_WORDS = re.compile(r"""(#.*\n\s*)*#.*|r?(["'])(?s:.*)\2""").fullmatch
_BLANK = re.compile(r'(\w+)=\.\.\.record\([^,]+,\1\)|record\([^,]+,(\.\.\.|r?"""""")\)')
_LONGEST_LITERAL = 20_000


class SavedCell(NamedTuple):
    """A cell of a submitted notebook.

    ``is_ours`` says that the cell has the id that it was handed out with.
    """

    is_code: bool
    source: str
    is_ours: bool
    pictures: tuple[str, ...]


def fingerprint(source: str) -> str:
    """Spacing and comments make no difference. In a written answer, a # starts no comment."""
    comment = _AROUND_WORDS if '"""' in source else _COMMENT
    return digest(_squeezed(comment.sub("", source) if "#" in source else source))


def cells_behind(namespace: Mapping[str, Any]) -> list[str]:
    """Fingerprint the cell that is running, and then those that set the names which it uses."""
    history = namespace["get_ipython"]().history_manager if "get_ipython" in namespace else None
    if history is None or "record" not in history.input_hist_raw[-1]:
        return []
    found: list[str] = []
    wanted: set[str] = set()
    cells = zip(history.input_hist_raw, history.input_hist_parsed, strict=True)
    for typed, python in reversed(list(cells)):
        names_used, names_set, names_altered = _names(python)
        if not found or (names_set | names_altered) & wanted:
            found.append(fingerprint(typed))
            wanted = (wanted | names_used) - names_set
    return found


@lru_cache(maxsize=1000)
def _names(source: str) -> tuple[set[str], set[str], set[str]]:
    """Return the names that a cell uses, that it sets, and whose items it sets."""
    try:
        nodes, symbols = [*ast.walk(ast.parse(source))], symtable.symtable(source, "", "exec")
    except (SyntaxError, ValueError):
        return set(), set(), set()
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    items = (x for x in nodes if isinstance(x, ast.Subscript) and isinstance(x.ctx, ast.Store))
    altered = {re.split(r"\W", ast.unparse(item))[0] for item in items}
    return used, {x.get_name() for x in symbols.get_symbols() if x.is_assigned()}, altered


def unrecorded(cells: list[SavedCell], records: list[Json]) -> dict[str, str]:
    """Return the text of each part's cell that is filled in, but that no answer came from."""
    answered = defaultdict(list)
    for record in records:
        if record.get("value") is not None or "unreadable" in record:
            answered[record["problem"]].append(record)
    found = {}
    for cell in cells:
        text = _OUR_COMMENTS.sub("", cell.source).strip()
        ids = _RECORDED.findall(text)
        if ids and not _BLANK.fullmatch(_squeezed(text)):
            for id in ids:
                if not any(_came_from(record, cell.source) for record in answered[id]):
                    found[id] = text
        elif not ids:
            named = (name.replace("_", ".") for name in _ASSIGNED.findall(text))
            found |= {id: text for id in named if not answered[id] and not text.endswith("...")}
    return found


def with_changed_working(cells: list[SavedCell], records: Mapping[str, Json]) -> set[str]:
    """Return the parts whose working has been changed, removed or done again since their record."""
    prints = [fingerprint(cell.source) for cell in cells]
    behind = {id: _fingerprints(record) for id, record in records.items()}
    changed = {id for id, own in behind.items() if not set(own[1:]) <= set(prints)}
    in_use = {each for own in behind.values() for each in own}
    above: dict[str, set[str]] = {}
    for cell, mark in zip(cells, prints, strict=True):
        if _QUESTION.match(cell.source):
            above = {}
        elif ids := _RECORDED.findall(cell.source):
            words = set(re.findall(r"\w+", _OUR_COMMENTS.sub("", cell.source)))
            above |= {id: words for id in ids if behind.get(id)}
        elif cell.is_code and mark not in in_use:
            names = set(re.findall(r"(?m)^(\w+) *=(?!=)", cell.source))
            changed |= {id for id, words in above.items() if names & words}
    return changed


def crossed(source: str) -> dict[str, str]:
    """Name the parts that a copied cell mixes up, as in record("1a", answer_1b), and say how."""
    found: dict[str, str] = {}
    assigned = _ASSIGNED.findall(source)
    for id, name in _CROSSED.findall(source):
        names = [name] if name in assigned else [name, *assigned]
        if others := {each.replace("_", ".") for each in names} - {id}:
            doubt = f"The cell that records {id} has the answer to {min(others)} in it."
            found |= dict.fromkeys([id, *others], doubt)
    return found


def additions(cells: list[SavedCell]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Return the student's own text and pictures under each question, or under "" for none."""
    # Above the id, only its cell's id tells a student's text from the author's introduction.
    texts, pictures = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    has_ids, question = any(cell.is_ours for cell in cells), None
    for cell in cells:
        text = cell.source.strip()
        if heading := _QUESTION.match(text):
            question, text = heading[1] or heading[2] or "", text[heading.end() :].strip()
        if recorded := _RECORDED.search(text):
            question, text = question_of(recorded[1]), ""
        elif cell.is_code and text.startswith(("STUDENT_ID", "receipt(")):
            question, text = "", ""
        elif cell.is_code and (cell.is_ours or not _ONLY_WORDS(text)):
            text = ""
        if question is not None or (has_ids and not cell.is_ours):
            texts[question or ""] += [text] * bool(text)
            pictures[question or ""] += cell.pictures
    remarks = {question: "\n\n".join(each) for question, each in texts.items() if each}
    return remarks, {question: names for question, names in pictures.items() if names}


def question_of(part: str) -> str:
    return part.rstrip(string.ascii_lowercase)


def _fingerprints(record: Json) -> list[str]:
    return list(map(str, record["cells"])) if isinstance(record.get("cells"), list) else []


def _came_from(record: Json, source: str) -> bool:
    if fingerprints := _fingerprints(record):
        return fingerprints[0] == fingerprint(source)
    # Not every record has them. A number, a letter or some words can still be compared.
    name = "answer_" + re.escape(record["problem"].replace(".", "_"))
    typed = re.findall(rf'^{name} *=(.*)\nrecord|^record\("[^"]*",((?s:.*))\)\s*\Z', source, re.M)
    try:
        value = record["value"]
        form = {x.kind: x for x in (Numbers(len(value)), Choice(), Words())}[record["kind"]]
        literal = ast.literal_eval((typed[0][0] or typed[0][1]).strip()[:_LONGEST_LITERAL])
        return form.read(literal) in (None, value)
    except (ValueError, LookupError, TypeError, SyntaxError, RecursionError, MemoryError):
        return True


def _squeezed(text: str) -> str:
    return "".join(text.split())
