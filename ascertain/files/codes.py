"""What the words and numbers in a column mean. Where two readings differ, the user must choose.

Every cell here is in lower case.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from ascertain._support.unsettled import Unsettled
from ascertain.family import OLDEST

MISSING = frozenset(
    {"", ".", "na", "n/a", "#n/a", "nan", "none", "null", "?", "-", "-9", "unknown", "unk", "nk"}
    | {"nd", "not known", "not examined", "unexamined", "not recorded", "missing"}
)
YES, NO = ["yes", "y", "true", "t"], ["no", "n", "false", "f"]
WELL = [*NO, "unaffected", "unaff", "nonaff", "not affected", "non-affected", "healthy", "well"]
WELL += ["control", "normal", "negative", "neg", "absent"]
ILL = [*YES, "affected", "aff", "case", "ill", "positive", "pos", "present", "+"]
HEMIZYGOUS = ["hemi", "hemizygous", "hemizygote"]

# Reads one cell. A ValueError says what the cell may hold.
Reader = Callable[[str], Any]


def _table(meanings: Mapping[Any, Iterable[str]]) -> dict[str, Any]:
    return dict.fromkeys(MISSING) | {code: x for x, codes in meanings.items() for code in codes}


SEXES = _table(
    {
        "male": ["1", "m", "male", "man", "boy"],
        "female": ["2", "f", "female", "woman", "girl"],
        None: ["0", "3", "u", "other", "unknsex"],
    }
)
MARKS = _table({True: [*YES, "1", "x", "proband", "index"], False: [*NO, "0", *MISSING]})
DEATHS = _table(
    {
        True: [*YES, "1", "x", "dead", "deceased", "died", "d"],
        False: [*NO, "0", "alive", "living", "a", *MISSING],
    }
)
GENOTYPES = _table(
    {
        0: [*NO, "0", "0/0", "0|0", "neg", "negative", "absent", "not detected"],
        1: [*YES, "1", "0/1", "1/0", "0|1", "1|0", "pos", "positive", "present", "detected", "+"],
        2: ["1/1", "1|1", "hom", "homozygous", "homozygote"],
        None: ["./.", ".|.", "untested", "not tested", "untyped", "not done"],
    }
)
GENOTYPES |= dict.fromkeys(["noncarrier", "non-carrier", "non carrier"], 0)
GENOTYPES |= dict.fromkeys(["wt", "wt/wt", "wild type", "wild-type", "wildtype"], 0)
GENOTYPES |= dict.fromkeys(["het", "heterozygous", "heterozygote", "+/-", *HEMIZYGOUS], 1)
GENOTYPES |= dict.fromkeys(["carrier", "obligate", "obligate carrier"], 1)

_YEARS = re.compile(r"(\d*[.,]?\d+(?:e[-+]\d+)?)\.? ?(?:y|yo|yrs?|years?(?: old)?)?\.?").fullmatch
_PAIR = re.compile(r"(\w+) ?[/| ] ?(\w+)|(\w)(\w)").fullmatch


def listed(value: Any) -> list[Any]:
    """Return an argument that may be one value, several or none, as a list."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def coded(table: Mapping[str, Any], allowed: str) -> Reader:
    def read(cell: str) -> Any:
        if cell not in table:
            raise ValueError(allowed)
        return table[cell]

    return read


def years(cell: str) -> float | None:
    if cell in MISSING:
        return None
    found = _YEARS(cell)
    if not found or (number := float(found[1].replace(",", "."))) > OLDEST:
        raise ValueError(f"a number of years from 0 to {OLDEST}, or blank if it is not known")
    return number


def sex(found: Collection[str], of_fathers: set[str], of_mothers: set[str]) -> Reader:
    """0 and 1 are used for the sexes in both orders, and the parents show which."""
    table = SEXES
    if {*found} - MISSING == {"0", "1"}:
        his, hers = of_fathers - MISSING, of_mothers - MISSING
        if len(his) != 1 or len(hers) != 1 or his == hers:
            codings = [("male", "female"), ("female", "male"), ("male", "unknown")]
            raise Unsettled(
                "the sexes are 0 and 1, and the parents do not show which is which.",
                {
                    f"If 1 is {one} and 0 is {zero}": {"codes": {"sex": {"1": one, "0": zero}}}
                    for one, zero in codings
                },
            )
        table = _table({"male": his, "female": hers})
    return coded(table, "male, female, 1 (male) or 2 (female)")


def status(
    found: set[str], heading: str, affected: list[str] | None, *, names_a_disease: bool
) -> Reader:
    """Work out what a column's codes say about who is affected.

    ``names_a_disease`` says that the layout takes any other word to be the disease.
    """
    table = _table({False: WELL, True: ILL, None: ["unknaff"]})
    if "a" in found:
        # Beside another word for unaffected, U may be for unknown.
        table |= {"a": True} | ({} if found & {*WELL} else {"u": False})
    for word in found & {"none", "-"}:
        table[word] = _no_or_unknown(word, "affected", found, table, "unaffected")
    table |= _numbers(found, heading, affected)
    others = sorted(found - set(table))
    if affected is not None:
        if absent := [each for each in affected if each not in found | {"1", "2"}]:
            statuses = ", ".join(sorted(found - MISSING))
            raise ValueError(f"nobody has the status {absent[0]!r}. The statuses are {statuses}.")
        table |= dict.fromkeys(affected, True)
        if others := [each for each in others if each not in affected]:
            raise _unlisted(others, affected)
    elif others and heading in ("aff", "phenotype") and not found & {*ILL, *NO, "a", "0", "1", "2"}:
        if len(others) > 1 or not names_a_disease:
            raise _unlisted(others, [])
        table[others[0]] = True
    return coded(table, "yes or no")


def either_coding(why: str) -> Unsettled:
    return Unsettled(
        f"the statuses could be coded in two ways: {why}.",
        {
            "If 1 means affected": {"affected": 1},
            "If 2 does, with 1 for unaffected and 0 for unknown as in PLINK": {"affected": 2},
        },
    )


def _numbers(found: set[str], heading: str, affected: list[str] | None) -> dict[str, bool | None]:
    numbers, plink = found & {"0", "1", "2"}, {"0": None, "1": False, "2": True}
    if affected is None:
        is_a_question = heading in ("affected", "isaff", "isaffected")
        if "2" not in numbers and is_a_question:
            return {"0": False, "1": True}
        if "2" in numbers and not ("0" in numbers and is_a_question):
            return plink
        if not numbers or (not heading and len(numbers) == 1):
            return plink
        raise either_coding(f"they are {' and '.join(sorted(numbers))}")
    if "2" in affected and "1" not in affected:
        return plink
    # With two numbers left over, either could stand for unknown.
    others = numbers - set(affected)
    return dict.fromkeys(others, False) if len(others) == 1 and numbers - others else {}


def _unlisted(words: list[str], affected: list[str]) -> Unsettled:
    shown, first = ", ".join(map(repr, words[:10])), words[0]
    return Unsettled(
        f"you must say which phenotypes count as affected. These are not settled: {shown}.",
        {
            "If they all count": {"affected": [*affected, *words[:10]]},
            f"If {first!r} is unaffected": {"codes": {"affected": {first: "no"}}},
            f"If {first!r} is unknown": {"codes": {"affected": {first: "unknown"}}},
        },
    )


def _no_or_unknown(word: str, name: str, found: set[str], table: Mapping[str, Any], no: str) -> Any:
    """Read "none" or "-", which people use both for "no" and for "not known"."""
    has_a_no = any(table.get(each, 1) == 0 or each == "0" for each in found - {word})
    has_a_yes = any(table.get(each) or each in ("1", "2") for each in found)
    if (word == "-" and "+" in found) or (word == "none" and not (has_a_no or "true" in found)):
        return False
    # Python writes None beside True and False.
    if (word == "-" and (has_a_no or not has_a_yes)) or {"none", "false"} <= found:
        return None
    if found <= MISSING:
        return None
    raise _either(word, name, no)


def _either(word: str, name: str, no: str) -> Unsettled:
    return Unsettled(
        f"{word!r} could mean {no} or unknown.",
        {
            f"If it means {no}": {"codes": {name: {word: "no"}}},
            "If it means unknown": {"codes": {name: {word: "unknown"}}},
        },
    )


def genotype(found: set[str], heading: str) -> Reader:
    table = GENOTYPES | ({"2": 2} if heading == "copies" else {})
    for word in found & {"none", "-"}:
        meaning = _no_or_unknown(word, "carrier", found, GENOTYPES, "no variant")
        table[word] = None if meaning is None else 0
    if "nd" in found and not any(table.get(each) == 0 for each in found):
        raise _either("nd", "carrier", "not detected")
    return coded(table, "yes, no, het, hom or neg (or 0, 1 or 2, under the heading 'copies')")


def as_pairs(found: set[str], variant: str | None) -> dict[str, tuple[str, str]] | None:
    """Split genotypes such as AT or 1/2 into alleles. Return None if they are of another kind."""
    gaps = {cell for cell in found if GENOTYPES.get(cell, 0) is None}
    matches = {cell: _PAIR(cell) for cell in found - gaps}
    pairs = {cell: (x[1] or x[3], x[2] or x[4]) for cell, x in matches.items() if x}
    are_words = all(cell in GENOTYPES for cell in pairs) and not (variant and {*pairs} == {"1/1"})
    if len(pairs) < len(matches) or are_words or {"no", "wt"} & found:
        return None
    return pairs | dict.fromkeys(gaps, ("", ""))


def alleles(
    calls: Collection[tuple[str, str, bool]], variant: str | None, *, has_headings: bool
) -> Callable[[tuple[str, str, bool]], int | None]:
    """Read two alleles, and whether they are a male's. On the X his second may be 0."""
    found = {allele for call in calls for allele in call[:2]} - MISSING
    # As in a VCF file, 0 is then the usual allele.
    is_binary = found == {"0", "1"} and any(a != b and not is_male for a, b, is_male in calls)
    if has_headings and is_binary:
        variant = variant or "1"
    else:
        found -= {"0"}
    if len(found) > 2 or (variant and len(found | {variant}) > 2):
        shown = " and ".join(sorted(found)).upper()
        raise ValueError(f"the alleles are {shown}, but must be the variant and one other.")
    if found and variant is None:
        raise Unsettled(
            "you must say which is the variant among the alleles.",
            {f"If it is {each.upper()}": {"variant": each.upper()} for each in sorted(found)},
        )

    def read(call: tuple[str, str, bool]) -> int | None:
        typed = [allele for allele in call[:2] if allele in found]
        if len(typed) == 1 and not call[2]:
            raise ValueError("two alleles, or 0 0")
        return typed.count(variant) if variant and typed else None

    return read
