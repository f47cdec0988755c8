"""Fits, from rows not seen before to the printed result.

The peer is lifelines, which can fit a curve to typed, unrelated people, and nothing with families.
"""

import pickle
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import lifelines
import numpy as np
import sympy as sp
from grading import measure

import ascertain as asc

BANDS = [20, 30, 40, 50, 60, 70, 90]
RULE = asc.Probands(carriers=True)
OTHERS, CARRIERS = asc.Weibull(0.02, 4), asc.Weibull(0.6, 3)
f, shape, rho = sp.symbols("f shape rho")


def dominant(curve: asc.Weibull | asc.RiskTable) -> asc.Model:
    return asc.Mendelian(0.001, (OTHERS, curve, curve))


def three_generations(truth: asc.Model, count: int, rng: np.random.Generator) -> list[asc.Family]:
    """Draw families of about twelve, with everyone examined and half of them typed."""

    def person(id: str, age: float, *parents: str, sex: str = "") -> asc.Person:
        known = {"copies": rng.choice([0, None]), "age": round(age + rng.uniform(-8, 8), 1)}
        sex = sex or str(rng.choice(["male", "female"]))
        return asc.Person(id, *parents, sex=sex, affected=False, **known)

    families = []
    for _ in range(count):
        people = [person("gf", 78, sex="male"), person("gm", 76, sex="female")]
        for n in range(rng.integers(2, 5)):
            people.append(parent := person(f"c{n}", 52, "gf", "gm"))
            if rng.random() < 0.7:
                is_father = parent.sex == "male"
                people.append(person(f"s{n}", 52, sex="female" if is_father else "male"))
                couple = (f"c{n}", f"s{n}")[:: 1 if is_father else -1]
                people += [person(f"g{n}{k}", 26, *couple) for k in range(rng.integers(1, 4))]
        people[2] = replace(people[2], proband=True, copies=0)
        families += asc.simulate(truth, asc.Family(people), RULE, n_families=1, seed=rng)
    return families


def carriers(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return each carrier's age at onset or when last seen, and whether it is an onset."""
    onsets = 70 * (np.log(rng.random(count)) / np.log(0.4)) ** (1 / 3)
    last = rng.uniform(20, 90, count)
    return np.minimum(onsets, last).round(1).clip(1), onsets < last


def ours(curve: asc.Weibull | asc.RiskTable, ages: np.ndarray, is_ill: np.ndarray) -> asc.Fit:
    rows = enumerate(zip(ages.tolist(), is_ill.tolist(), strict=True))
    families = [
        asc.Family([asc.Person(str(n), affected=ill, copies=1, age=x, onset=x if ill else None)])
        for n, (x, ill) in rows
    ]
    result = asc.fit(dominant(curve), families, asc.RandomSample())
    repr(result)
    return result


def timed(job: Callable, *arguments: object) -> tuple[float, object]:
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def against_lifelines(rng: np.random.Generator) -> None:
    jobs = {
        "a Weibull": (asc.Weibull(f, shape), lifelines.WeibullFitter),
        "seven bands": (
            asc.RiskTable.free(BANDS),
            lambda: lifelines.PiecewiseExponentialFitter([x + 1e-6 for x in BANDS[:-1]]),
        ),
    }
    for label, (curve, fitter) in jobs.items():
        for count in (500, 5000):
            times = []
            for data in (carriers(count, rng) for _ in range(7)):
                (mine, result), (peer, theirs) = (
                    timed(ours, curve, *data),
                    timed(fitter().fit, *data),
                )
                assert abs(result.estimate(curve.risk(70)) + theirs.predict(70) - 1) < 0.01
                times.append((mine, peer))
            mine, peer = np.median(times, axis=0)
            print(f"  {label}, {count} people: {mine:.3f} s, {peer / mine:.2f} times lifelines")


def run(folder: Path) -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    against_lifelines(rng)
    plain, aged = asc.Mendelian(0.001, (0.02, 0.4, 0.4)), dominant(CARRIERS)
    jobs = {
        "Shared with ages, 5 families": (
            asc.Shared(dominant(asc.Weibull(f, shape)), rho),
            three_generations(asc.Shared(aged, 0.2), 5, rng),
        ),
        "Shared without ages, 500 families": (
            asc.Shared(asc.Mendelian(0.001, (0.02, f, f)), rho),
            three_generations(asc.Shared(plain, 0.2), 500, rng),
        ),
        "seven bands for each sex, 500 families": (
            dominant(asc.RiskTable.free(BANDS, by_sex=True)),
            three_generations(aged, 500, rng),
        ),
    }
    for label, job in jobs.items():
        (folder / "job").write_bytes(pickle.dumps((*job, RULE)))
        load = "import ascertain, pickle, scipy.optimize; job = pickle.load(open('job', 'rb'))"
        arguments = "timeit", "-n1", "-r1", "-s", load, "repr(ascertain.fit(*job))"
        megabytes = measure(*arguments, cwd=folder)[1]
        taken, _ = timed(lambda job: repr(asc.fit(*job, RULE)), job)
        print(f"  {label}: {taken:.1f} s, {megabytes:.0f} MB")
