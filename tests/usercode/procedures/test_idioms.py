"""Random procedures, built from the idioms of NumPy, pandas and the standard library."""

import bisect
import heapq
import math
import random
import warnings
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from usercode.procedures.enumerating import defined, every_script, real

from teachcert.reference import Send, Setting, TeacherError, procedure
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.errors import LimitReached

NAMES = {"np": np, "pd": pd, "math": math, "bisect": bisect, "heapq": heapq, "Fraction": Fraction}
RUNS = 300

# A word in capitals is replaced by one of its phrases. Each phrase works on a real generator.
GRAMMAR = {
    "RATES": ["w", "w[::-1]", "np.full(3, 0.3)", "np.array([1, 0.5, 1e-3])"],
    "BOUND": [
        *("RATES", "RATES.tolist()", "NUMBER", "pd.Series(RATES, [2, 0, 1])"),
        *("np.ma.array(RATES, mask=[0, 1, 0])", "RATES.astype(np.float32)"),
    ],
    "NUMBER": ["0.3", "Fraction(2, 3)", "np.float64(0.5)", "w[1]", "1"],
    "IS": ["<", "<=", ">", ">="],
    "FRESH": [
        *("rng.random(3)", "rng.random(3)", "rng.uniform(-1, 2, 3)", "rng.exponential(size=3)"),
        *("np.array([rng.random() for _ in w])", "(rng.random(3) ** (1 / RATES))"),
        *("(-np.log(rng.random(3)))", "rng.gumbel(np.log(RATES))", "rng.exponential(RATES)"),
    ],
    "KEYS": [
        *("keys", "keys", "keys", "(-keys)", "(keys / RATES)", "(RATES + 1e-6 * keys)"),
        *("(1e16 + keys)", "np.sort(keys)", "keys[::-1]", "np.where(w > 0.2, keys, np.inf)"),
        *("np.minimum(keys, 0.5)", "np.asarray(keys)", "(1 - keys)", "keys.astype(np.float32)"),
    ],
    "ONE": ["rng.random()", "KEYS[0]", "KEYS.min()", "max(KEYS)", "KEYS.tolist()[1]"],
    "SAMPLE": ["rng.choice(3, 2, p=w)", "rng.choice(3, 2, False, w)", "rng.permutation(3)"],
    "EXAMPLE": [
        *("np.argmin(KEYS)", "KEYS.argmax()", "int(3 * rng.random())", "SAMPLE[0]"),
        *("min(range(3), key=KEYS.__getitem__)", "bisect.bisect([0.2, 0.6], ONE)"),
        *("np.searchsorted([0.25, 0.5], ONE)", "min(rng.poisson(0.7), 2)", "int(TEST)"),
        *("pd.Series(KEYS).idxmax()", "pd.Series(range(3)).sample(random_state=rng).iloc[0]"),
    ],
    "TEST": [
        *("(ONE IS NUMBER)", "(ONE IS ONE)", "(rng.geometric(0.4) IS 2)", "(KEYS IS BOUND).any()"),
        *("(KEYS IS BOUND).sum() % 2", "isinstance(ONE, float)", "(keys.dtype == float)"),
    ],
    "SENT": [
        *("[EXAMPLE]", "[EXAMPLE]", "np.flatnonzero(KEYS IS BOUND)", "np.argsort(KEYS)[:2]"),
        *("np.unique(SAMPLE)", "set(SAMPLE)", "(x := SAMPLE)[x > 0]", "[0] if TEST else [1]"),
        "heapq.nlargest(1, range(3), key=KEYS.__getitem__)",
    ],
}
TEMPLATE = """
def teach(setting, learner, rng):
    w = np.array([0.125, 0.5, 0.375])
    keys = FRESH
    learner.send(SENT)
    learner.send(SENT)
"""


def random_source(seed):
    source, pick = TEMPLATE, random.Random(seed).choice
    while word := next((word for word in GRAMMAR if word in source), None):
        source = source.replace(word, pick(GRAMMAR[word]), 1)
    return source


def exact_law(teach, kind):
    """Of all that it sends."""

    def sent(chance):
        run, sets = procedure(teach, rng=kind)(Setting(3, 2)), []
        while isinstance(reply := run.respond(frozenset({0}), chance), Send):
            sets.append(reply.examples)
        return tuple(sets)

    law = Counter()
    for sets, p in every_script(sent):
        law[sets] += p
    return law


def real_counts(teach, kind):
    counts, rng = Counter(), real(kind, 1)
    for _ in range(RUNS):
        sets = []
        teach(None, SimpleNamespace(send=lambda some, to=sets: to.append(frozenset(some))), rng)
        counts[tuple(sets)] += 1
    return counts


def agrees(law, counts):
    """By Bernstein's inequality, a right law misses this less than once in a million outcomes."""
    means = {sets: float(Interval.of(p).low) * RUNS for sets, p in law.items()}
    return counts.keys() <= means.keys() and all(
        abs(counts[sets] - mean) <= 5 + (25 + 30 * mean * max(1 - mean / RUNS, 0)) ** 0.5
        for sets, mean in means.items()
    )


def is_followed(seed):
    """False if it is refused."""
    teach = defined(random_source(seed), NAMES)["teach"]
    kind = np.random.RandomState if seed % 3 == 0 else np.random.Generator
    with warnings.catch_warnings(action="ignore"):
        counts = real_counts(teach, kind)
        try:
            law = exact_law(teach, kind)
        except (TeacherError, LimitReached) as error:
            assert "at line" in str(error), random_source(seed)
            return False
    total = sum(law.values(), Interval.of(0))
    assert total.low <= 1 <= total.high
    assert agrees(law, counts), random_source(seed)
    return True


@pytest.mark.parametrize("first", range(0, 90, 30))
def test_each_has_the_law_of_its_real_runs_or_is_refused(first):
    assert sum(map(is_followed, range(first, first + 30))) >= 15


def test_a_wrong_law_would_be_noticed():
    def keyed(power):
        return lambda _, learner, rng: learner.send([(rng.random(2) ** [1, power]).argmax()])

    kind = np.random.Generator
    assert agrees(exact_law(keyed(3), kind), real_counts(keyed(3), kind))
    assert not agrees(exact_law(keyed(3), kind), real_counts(keyed(1), kind))
