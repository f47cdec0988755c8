"""Bayes factors against pednet, and studies of sibships against drawing one family at a time."""

import random
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pednet
from pedigrees import (
    MODEL,
    compare,
    ours_from,
    random_pedigree,
    rows_of,
    seconds,
    theirs_from,
    with_loops,
)

import ascertain as asc
from ascertain.explorer.app import Explorer

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
import plain_sibships

SAMPLE_SIZES = (1, 2, 4, 6, 8, 10, 30, 50)


def carrier_family(size: int, loops: int, rng: np.random.Generator) -> asc.Family:
    people = list(with_loops(random_pedigree(size - loops, rng), loops, rng).people)
    people[-1] = replace(people[-1], proband=True, copies=1)
    rule = asc.Probands(carriers=True)
    return asc.simulate(MODEL, asc.Family(people), rule, n_families=1, seed=rng)[0]


def peer(rows: list[tuple], penetrance: float = 0.5, phenocopy: float = 0.02) -> object:
    """Ask pednet for one variant under one dominant model, which is the least that it can do."""
    typed = {id: copies for id, *_, copies, _ in rows if copies is not None}
    return pednet.rank_variants(
        theirs_from(rows),
        [pednet.Variant("variant", typed, chrom="1")],
        modes=["AD"],
        penetrance=penetrance,
        phenocopy=phenocopy,
        proband=rows[-1][0],
        compound=False,
    )


def inbred_family(size: int, loops: int, rng: np.random.Generator) -> asc.Family:
    """Grow a pedigree in which some couples are relatives. A quarter of its people are typed."""
    people = [asc.Person("0", sex="male")]
    while len(people) < size:
        one = people[rng.integers(len(people))]
        relatives = [x for x in people if x.sex != one.sex and x.father and one.father]
        if relatives and loops and rng.random() < 4 * loops / (size - len(people)):
            other, loops = relatives[rng.integers(len(relatives))], loops - 1
        else:
            other = asc.Person(str(len(people)), sex="female" if one.sex == "male" else "male")
            people.append(other)
        couple = (one.id, other.id) if one.sex == "male" else (other.id, one.id)
        for sex in rng.choice(["male", "female"], rng.integers(1, 5)):
            people.append(asc.Person(str(len(people)), *couple, sex))
    people = [replace(x, affected=False, copies=rng.choice([0, None, None, None])) for x in people]
    people[-1] = replace(people[-1], proband=True, copies=1)
    rule = asc.Probands(carriers=True)
    return asc.simulate(MODEL, asc.Family(people), rule, n_families=1, seed=rng)[0]


def figure_1() -> None:
    study = asc.SibshipStudy(2, 0.5)
    for n_families in SAMPLE_SIZES:
        study.simulate(n_families, 1000, n_families, ["naive", "drop_one"])


def figure_1_plainly() -> None:
    rng = random.Random(0)
    for n_families in SAMPLE_SIZES * 1000:
        study = plain_sibships.draw_study(n_families, 2, (0, 0.5), 1, rng)
        for statistic in ("naive", "drop_one"):
            plain_sibships.estimate(statistic, study)


def run(folder: Path) -> None:
    rng = np.random.default_rng(1)
    for size, loops in [
        (20, 0),
        (20, 2),
        (60, 0),
        (60, 5),
        (200, 0),
        (200, 5),
        (1000, 0),
        (1000, 5),
    ]:
        tables = [rows_of(carrier_family(size, loops, rng)) for _ in range(10)]
        # Files do not list parents first. The proband stays last.
        tables = [[*random.Random(0).sample(x[:-1], len(x) - 1), x[-1]] for x in tables]
        compare(
            f"Bayes factors of ten families, {size} people, {loops} loops",
            lambda tables=tables: [asc.bayes_factor(MODEL, ours_from(x)) for x in tables],
            lambda tables=tables: list(map(peer, tables)),
        )

    looped = [inbred_family(100, 10, rng) for _ in range(20)]
    times = sorted(seconds(partial(asc.lod, MODEL, family), 1) for family in looped)
    print(f"  LE-LOD, 100 people, 10 loops: median {times[10]:.2f} s, slowest {times[-1]:.2f} s")

    family = carrier_family(20, 0, rng)
    high, low = np.meshgrid(np.linspace(0.3, 0.95, 50), np.linspace(0.001, 0.2, 50))
    one = partial(peer, rows_of(family))
    compare(
        "50 x 50 grid, 20 people",
        lambda: asc.bayes_factor(asc.Mendelian(0.001, (low, high, high)), family),
        lambda: [one(penetrance=f, phenocopy=g) for f, g in zip(high.flat, low.flat, strict=True)],
    )

    ours, plain = seconds(figure_1), seconds(figure_1_plainly, 1)
    print(
        f"  8,000 studies: {1000 * ours:.1f} ms, {plain / ours:.0f} times the plain sampler's speed"
    )

    explorer = Explorer()
    explorer.statistics["ld_mod"].value = True
    explorer.fields["phenocopy"].value = 0.1
    for size in (4, 2, 20):
        first = seconds(partial(setattr, explorer.fields["size"], "value", size), 1)
        again = seconds(explorer.redraw)
        print(f"  explorer with LD-MOD, {size} children: {again:.2f} s ({first:.2f} s on choosing)")
