"""Likelihoods, count rules, fits and file reading, each at a usual size and at ten times that.

The peer is pednet, which has likelihoods but no recruitment rules or fitting.
"""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path

import numpy as np
import pednet
import pednet.engine
import sympy as sp
from grading import measure

import ascertain as asc

MODEL = asc.Mendelian(0.001, (0.02, 0.5, 0.5))


def random_pedigree(size: int, rng: np.random.Generator) -> asc.Family:
    """Grow a pedigree by marrying people off, with everyone examined and half of them typed."""
    people = [asc.Person("first", sex="male")]
    while len(people) < size:
        parent = people[rng.integers(len(people))]
        spouse = asc.Person(str(len(people)), sex="female" if parent.sex == "male" else "male")
        couple = (parent.id, spouse.id) if parent.sex == "male" else (spouse.id, parent.id)
        sexes = rng.choice(["male", "female"], rng.integers(1, 5))
        people += [
            spouse,
            *(asc.Person(str(len(people) + n), *couple, s) for n, s in enumerate(sexes, 1)),
        ]
    return asc.Family(replace(p, affected=False, copies=rng.choice([0, None])) for p in people)


def recruited(count: int, size: int, rng: np.random.Generator, loops: int = 0) -> list[asc.Family]:
    draw = partial(asc.simulate, MODEL, rule=asc.AtLeast(2), n_families=1, seed=rng)
    drawn = [
        draw(with_loops(random_pedigree(size - loops, rng), loops, rng))[0] for _ in range(count)
    ]
    return [asc.Family(family.people, str(number)) for number, family in enumerate(drawn)]


def seconds(job: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def sibships_that_share(count: int, rng: np.random.Generator) -> list[asc.Family]:
    model = asc.Shared(asc.Mendelian(0.001, (0.02, 0.3, 0.3)), 0.2)
    template = asc.Family.sibship([0] * 4, copies=[0] * 4, parents=(1, 0))
    return asc.simulate(model, template, asc.AtLeast(2, carriers=True), n_families=count, seed=rng)


def fit_with_correlation(families: list[asc.Family]) -> str:
    beta, rho = sp.symbols("beta rho")
    model = asc.Shared(asc.Mendelian(0.001, (0.02, beta, beta)), rho)
    return repr(asc.fit(model, families, asc.AtLeast(2, carriers=True)))


def fit_with_interval(families: list[asc.Family]) -> None:
    f = sp.Symbol("f")
    asc.fit(asc.Mendelian(0.001, (0.02, f, f)), families, asc.AtLeast(2)).interval("f")


def rows_of(family: asc.Family) -> list[tuple]:
    return [
        (p.id, p.father, p.mother, p.sex, p.affected, p.copies, p.proband) for p in family.people
    ]


def ours_from(rows: list[tuple]) -> asc.Family:
    return asc.Family(starmap(asc.Person, rows))


def theirs_from(rows: list[tuple]) -> pednet.Pedigree:
    return pednet.Pedigree(
        pednet.Person(id, father, mother, 1 if sex == "male" else 2, 1 + affected)
        for id, father, mother, sex, affected, _, _ in rows
    )


def peer_log_likelihood(rows: list[tuple]) -> float:
    """Call pednet's engine directly, which is its fastest way."""
    risks, q = np.array(MODEL.penetrance), MODEL.frequency
    founder, typed = np.array([(1 - q) ** 2, 2 * q * (1 - q), q**2]), np.eye(3)
    factors = [
        (risks if affected else 1 - risks)
        * (1 if father else founder)
        * (1 if copies is None else typed[copies])
        for _, father, _, _, affected, copies, _ in rows
    ]
    return float(pednet.engine.Network(theirs_from(rows), False).log_likelihood(factors)[0])


def with_loops(family: asc.Family, loops: int, rng: np.random.Generator) -> asc.Family:
    """Give some pairs of relatives a child."""
    men, women = (
        [p.id for p in family.people if p.father and p.sex == sex] for sex in ("male", "female")
    )
    children = [
        asc.Person(f"loop{n}", str(rng.choice(men)), str(rng.choice(women)), "female", False, 0)
        for n in range(loops)
    ]
    return asc.Family([*family.people, *children])


def as_plink(families: list[asc.Family]) -> str:
    return "".join(
        f"{family.name} {p.id} {p.father or 0} {p.mother or 0} {1 + (p.sex == 'female')} "
        f"{1 + p.affected}\n"
        for family in families
        for p in family.people
    )


def compare(label: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    mine, peer = seconds(ours), seconds(theirs)
    print(f"  {label}: {1000 * mine:.1f} ms, {peer / mine:.1f} times pednet's speed")


def peak_megabytes(path: Path) -> float:
    """Read a file in a process of its own."""
    script = f"import ascertain; ascertain.read_families({str(path)!r})"
    return measure("timeit", "-n1", "-r1", script, cwd=path.parent)[1]


def run(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for size, loops in [(20, 0), (20, 2), (60, 0), (60, 5), (200, 0), (200, 5), (2000, 0)]:
        tables = [rows_of(each) for each in recruited(10, size, rng, loops)]

        def ours(rule: asc.Rule, tables: list = tables) -> list[float]:
            return [asc.log_likelihood(MODEL, ours_from(rows), rule) for rows in tables]

        def theirs(tables: list = tables) -> list[float]:
            return list(map(peer_log_likelihood, tables))

        assert np.allclose(ours(asc.RandomSample()), theirs())
        label = f"ten likelihoods, {size} people, {loops} loops"
        compare(label, partial(ours, asc.RandomSample()), theirs)
        print(f"    under AtLeast(2): {1000 * seconds(partial(ours, asc.AtLeast(2))):.1f} ms")
    batches = {count: recruited(count, 14, rng) for count in (500, 5000)}
    fit_with_interval(batches[500][:250])  # so that no import is timed
    for count, families in batches.items():
        taken = seconds(partial(fit_with_interval, families), 1)
        print(f"  fit and interval, {count} families: {taken:.1f} s")
        path = folder / f"{count}.fam"
        path.write_text(as_plink(families))
        reading = partial(asc.read_families, path), partial(pednet.read_ped, str(path))
        compare(f"reading {count} families", *reading)
    taken = seconds(partial(fit_with_correlation, sibships_that_share(500, rng)), 2)
    print(f"  penetrance and correlation with intervals, 500 typed sibships of four: {taken:.1f} s")
    asc.write_families(batches[5000], workbook := folder / "5000.xlsx")
    taken = seconds(partial(asc.read_families, workbook), 1)
    print(f"  reading 5000 families from xlsx: {taken:.1f} s")
    text = as_plink(batches[5000])
    with (large := folder / "large.fam").open("w") as file:
        for copy in range(100):
            file.write(re.sub(r"(?m)^(?=.)", f"{copy}_", text))
            if file.tell() + 1.2 * len(text) > 50_000_000:
                break
    print(
        f"  reading {large.stat().st_size / 1e6:.0f} MB: {peak_megabytes(large):.0f} MB at the peak"
    )
