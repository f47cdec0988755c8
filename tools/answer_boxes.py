"""Boxes in which a reader answers on the page. Every verdict is worked out here, in advance."""

import json
import math
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ascertain.course.authoring import Problem, choice, formula, numbers
from ascertain.course.forms import Json, form_of, typed
from ascertain.course.forms.base import NO_KNOWN_MISTAKE
from ascertain.course.verdicts import OPENINGS, cases

BOOK = Path(__file__).parents[1] / "book"
QUICK_BOX = re.compile(r"(?m)^<!-- box: (?P<label>.+) \| (?P<answer>.+) -->$")

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_REREAD = re.compile(r'(?<=Reread )chapter (\d+), "(.*?)"')


def as_raw(html: str) -> str:
    return f"```{{raw}} html\n{html}\n```"


def render(template: str, **values: object) -> str:
    return as_raw(_TEMPLATES.get_template(f"{template}.html").render(values))


def language_script() -> str:
    """Return what the pages' scripts need to know of the package's wording."""
    return f"const ASCERTAIN = {json.dumps({'language': typed.LANGUAGE, 'openings': OPENINGS})};"


def table_of(key: Json) -> Json:
    """Return all that a page needs in order to look up a verdict."""
    form = form_of(key["form"])
    if form.is_written:
        return {}
    rows = []
    for region, verdict in cases(key):
        ranges = [
            [place, *(end if math.isfinite(end) else None for end in ends)]
            for place, ends in region.ranges.items()
        ]
        row = {"ranges": ranges, "constant": region.is_constant, "outcome": verdict.outcome}
        rows.append(row | {"message": verdict.message, "link": _link(verdict.message)})
    places = [f" at {form.at(point)}" for point in key["form"].get("points", [])]
    return key["form"] | {"cases": rows, "places": places}


def _link(message: str) -> list[str] | None:
    """Return the words that name a section to reread, and its address."""
    if not (found := _REREAD.search(message)):
        return None
    (page,) = BOOK.glob(f"{int(found[1]):02}-*.md")
    return [found[0], f"{page.stem}.html#{re.sub('[^a-z0-9]+', '-', found[2].lower()).strip('-')}"]


def box(
    id: str,
    key: Json,
    *,
    label: str = "",
    notebook: str = "",
    is_function: bool = False,
    options: list[str] | None = None,
) -> str:
    """Return a box as MyST. ``notebook`` holds the links for a part that needs Python."""
    form = form_of(key["form"])
    kind, choices, advice = "python" if is_function else form.kind, [], ""
    match kind:
        case "numbers" if form.count == 1:
            advice = "A number, a percentage or arithmetic."
        case "numbers":
            advice = f"{form.count} numbers, with a comma between one and the next."
        case "formula":
            advice = f"A formula in {' and '.join(form.names)}. Use ^ for a power."
        case "choice":
            choices = list(zip(form.letters, options or form.letters, strict=True))
            advice = "Tick all that apply." if form.several else "Choose one."
        case "event":
            choices = [(pattern, f"({', '.join(pattern)})") for pattern in form.patterns]
            advice = "Tap each pattern in the event. The eldest is first, and filled is affected."
        case "words":
            advice = "Write your own answer before you look."
    table = json.dumps({} if is_function else table_of(key), separators=(",", ":"))
    return render(
        "answer",
        id=id,
        anchor="answer-" + re.sub(r"\W+", "-", id),
        kind=kind,
        label=label or f"Answer to {id}",
        help=advice,
        options=choices,
        is_either_or=kind == "choice" and not form.several,
        table=table.replace(NO_KNOWN_MISTAKE, "Try again, or unfold the answer.")
        if label
        else table,
        key=key,
        hints=key.get("hints", []),
        notebook=notebook,
    )


def quick_key(answer: str) -> tuple[Json, list[str]]:
    """Return a quick check's key, and its options if it is a choice such as "[Yes] / No"."""
    options = answer.split(" / ") if "[" in answer else []
    if options:
        letters = "ABCDE"[: len(options)]
        right = [letter for letter, x in zip(letters, options, strict=True) if x.startswith("[")]
        problem = Problem("quick", answer=right, form=choice(letters))
    elif names := sorted(set(re.findall("[a-z]+", answer))):
        problem = Problem("quick", answer=answer, form=formula(*names))
    else:
        values = json.loads(f"[{answer}]") if "/" not in answer else answer.split(", ")
        problem = Problem(
            "quick", answer=values if values[1:] else values[0], form=numbers(len(values))
        )
    return problem.key({}), [option.strip("[]") for option in options]


def with_quick_boxes(page: str, text: str) -> str:
    def as_box(found: re.Match[str]) -> str:
        key, options = quick_key(found["answer"])
        return box(f"{page}: {found['label']}", key, label=found["label"], options=options)

    return QUICK_BOX.sub(as_box, text)
