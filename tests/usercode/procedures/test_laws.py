"""The stand-ins have the laws, types and errors of the real generators."""

import bisect
import copy
import heapq
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from math import comb, inf, prod

import numpy as np
import pandas as pd
import pytest
from usercode.procedures.enumerating import branches, defined, law, real

from teachcert.reference import TeacherError
from teachcert.reference.arithmetic.intervals import Interval, exp
from teachcert.usercode.draws import laws

P = [0.5, 0.125, 0.375]
NAMES = {"np": np, "P": P, "inf": inf, "F": Fraction, "copy": copy, "random": random}
NAMES |= {"pd": pd, "math": math, "bisect": bisect, "heapq": heapq, "W": np.array(P)}

NUMPY = """
rng.choice(3)
rng.choice([4, 5, 6], p=P)
rng.choice(["a", "b"], p=[F(1, 3), F(2, 3)])
rng.choice(3, size=2, p=P)
rng.choice(2, size=(2, 1))
rng.choice([4, 5], size=())
rng.choice([], size=0)
rng.choice([7, 7, 8], 2)
rng.choice([7, 7, 8])
rng.choice([7, 7, 8], 2, replace=False)
rng.choice(3, 2, replace=False)
rng.choice(3, 2, False, P)
rng.choice(4, 3, False, [0.7, 0.2, 0, 0.1])
rng.choice(17, 2, False) // 6
rng.choice(18, 2, False, [0.5, 0.25] + [0] * 15 + [0.25])
rng.choice(18, 2, False, [0.5] + [0.5 / 17] * 17) // 6
rng.choice(20, p=[0.81] + [0.01] * 19)
rng.choice([[1, 2, 3], [4, 5, 6]], axis=1)
rng.choice([[1, 2], [3, 4]], size=2, axis=1)
np.unique(rng.choice([5, 2, 9], 4, p=P))
np.unique(rng.choice([5, 2, 9], 2, False, P))
np.unique(rng.choice(3, 3, p=P), return_counts=True)
list(set(rng.choice([0, 8], 3)))
list(map(set, map(tuple, [rng.choice(2, 2)]))), set(map(tuple, [rng.choice(2, 2)]))
(x := rng.choice(3, 3, p=P)), np.unique(x), x[0]
(x := rng.choice(3, 3, p=P))[x < 2]
np.unique((x := rng.choice(3, 3, p=P))[x != 1]), x.sum()
(x := rng.choice(2, 2)), (mask := x > 0), x.fill(5), x[mask], np.unique(x)
np.arange(5, 8)[rng.choice(3, 2)], isinstance(rng.choice(2, 2), np.ndarray)
np.concatenate([[9] + rng.choice(2, 2), copy.deepcopy(rng.choice(2, 2))])
rng.choice(rng.choice(3, 2))
rng.integers(3)
rng.integers(-1, 1, endpoint=True)
rng.integers(1, 3, size=2, dtype=np.uint8)
rng.integers([0, 5], [2, 8])
rng.integers(2, dtype=bool), rng.integers(2, dtype=int)
rng.integers(2**63 - 2, 2**63)
rng.integers(19)
rng.permutation(3)
rng.permutation([[1, 2, 3], [4, 5, 6]], axis=1)
rng.shuffle(x := [1, 2, 3]), x
rng.shuffle((x := np.arange(6).reshape(3, 2))[1:]), x
rng.binomial(3, 0.3)
rng.binomial([1, 2.9], [0.2, 1])
rng.binomial(1, 0.3, size=2)
rng.binomial(40, 0.1) // 3
rng.multinomial(3, P)
rng.multinomial([1, 2], [0.25, 0.25])
rng.random() < 0.3
(x := rng.random()) < 0.5, x > 0.2, x <= F(3, 4), x == 0.3
1 - 2 * rng.uniform(-1, 3) >= np.float64(0.5)
rng.uniform(2, 2), rng.exponential(0), 0 * rng.random()
rng.uniform([0, 1], [2, 5]) < 1.5
rng.random() < np.array([0.2, 0.7])
(x := rng.random()) + x < 0.5, x * x.__class__(3) > x + 1, F(1, 8) < x
np.searchsorted([0.2, 0.7], rng.random())
rng.exponential(2) < 1
(x := rng.exponential(1 / 3)) > 0.1, x < 0.5, x < 0.3, x > 0.7, x < inf
-rng.standard_exponential() / 2 + 1 > 0.5
np.flatnonzero(np.array([0.5, 2]) > (t := rng.exponential(1, size=2))), t[t > 1].size
(t := rng.exponential([1, 2]))[0] < 1, t.tolist()[1] < 1, [x < 1 for x in t]
(t := rng.random(2)).__isub__(np.array([0.5, 0.25])) < 0, t > 0.25
np.where([True, False], rng.random(2), inf) < 0.5, np.zeros_like(rng.random(2))
rng.random(2) + np.array([0, inf]) < 0.5
bool(np.array([rng.random()])[0] < 0.5), isinstance(rng.random(), float)
rng.uniform(0, 1) < rng.uniform(1, 2)
np.searchsorted([0.5], x := rng.random()), int((x < 0.2) | (x > 0.7)), int(2 + (x > 0.9))
(t := rng.random(2)).item(0) < 0.5, t[1] < 0.5, t.fill(1), t[0]
(t := rng.random(1)).__setitem__(0, x := rng.random()), x < 0.5, t[0] < 0.2
len({*map(id, rng.spawn(2))})
(t := rng.random(2)).__setitem__(0, F(1, 10)), t >= 0.1
(t := rng.random(2)).__setitem__(slice(2), [np.int8(100), np.float32(0.1)]), t + t > 0, t > 0.1
np.where([True, False], rng.random(2), np.uint8(1)) - 2 > 0
np.random.default_rng(rng).integers(2), rng.spawn(2)[1].integers(2)
rng.permuted([[1, 2], [3, 4]], axis=0)
rng.permuted(x := np.arange(3), out=x), x
int(rng.random() * 3), int(rng.uniform(-1.5, 1))
math.floor(x := 2.5 * rng.random()), math.ceil(x), round(x), x // 2
(rng.random(2) * [2, 3]).astype(int), np.floor(2 * rng.random())
np.ceil(2 * rng.random(2)), not rng.random(), rng.random() * inf
np.searchsorted(np.cumsum(P), rng.random(2), side="right")
np.cumsum(P).searchsorted(rng.random()), bisect.bisect([0.2, 0.9], rng.random())
(x := rng.random()) < (y := rng.random()), x < 0.5, y < 0.25
(x := rng.random()) < 0.6, (y := rng.random()) > 0.3, x > y
(x := rng.random()) > rng.random(), (y := rng.random()) < rng.random(), x < y
rng.random() < 1 - rng.random(), rng.uniform(0, 2) < rng.uniform(1, 4)
np.argmax(W * rng.random(3))
np.argsort(rng.random(3))
(-rng.random(3)).argsort()[:2]
(t := rng.random(3)).argmax(), t.argmin(), t.max() < 0.8, t == t.min()
np.sort(rng.random(4)) < 0.4
np.sort(-rng.random(3))[0] < -0.9
(s := np.sort(t := rng.random(2)))[0] < 0.3, t < 0.5, t[0] == s[0]
(t := rng.random(3)).sort(), np.searchsorted(t, [0.3, 0.6])
np.sort(rng.exponential(size=3))[0] < 0.2
sorted(range(3), key=lambda e: (e // 2, rng.random()))
heapq.nlargest(2, range(3), key=lambda e: rng.random())
np.argmax(np.array([2, 1, 2]) + 1e-9 * rng.random(3))
np.lexsort((rng.random(3), [1, 0, 1]))
np.minimum(rng.random(2), 0.5) < np.maximum(rng.random(), 0.25)
np.argsort(rng.exponential(1 / W))
(t := rng.exponential(size=3) / W).argmin(), t.min() < 0.5
(t := rng.exponential(1 / W)).argmax(), t.argmin()
np.argmin([0, 0.5, 1] + rng.exponential(size=3))
np.argmin(-np.log(rng.random(3)) / W)
np.argmin(-np.log1p(-rng.random(3)) / W), -np.log(1 - rng.random()) < 1
np.argsort(-(rng.random(3) ** (1 / W)))
max(range(3), key=lambda e: rng.random() ** (1 / P[e]))
np.argmax(np.sqrt(rng.random(2)) > 0), np.argmax(rng.random(3) ** np.array([inf, 1, 2]))
np.argmin(rng.exponential([inf, 1, 2]))
np.argsort(np.log(W) + rng.gumbel(size=3))
np.argmax(rng.gumbel([0, -inf, 1], 2))
np.argmax(np.log(W) - np.log(-np.log(rng.random(3))))
np.argmax(np.log(W) - np.log(rng.exponential(size=3)))
(k := rng.geometric(0.3)) > 2, k == 1, k <= 4, 3 - k >= 0
int(min(1 + rng.geometric(0.5), 4)), rng.geometric(1) + 0 == 1
(k := rng.poisson(2.5)) >= 3, k != 1, bool(k), k < 2.5, rng.poisson(0) > 0
[7] * min(rng.poisson(), 2), range(9)[min(rng.poisson(), 1)]
np.flatnonzero(rng.poisson(W)), rng.geometric(W[:1]) > 1
np.minimum(rng.poisson(W[:2]), 2).tolist()
rng.integers(3, size=int(min(rng.poisson(), 1)))
np.searchsorted([0.5], x := rng.random()), (x > 0.5) + (x > 0.7)
(rng.random(2) < pd.Series([0.9, 0.2], [1, 0]))[0], (rng.random() < pd.Series([0.5]))[0]
(pd.Series([0.9, 0.2], [1, 0]) > rng.random(2)).loc[0]
(rng.random((1, 2)) < pd.DataFrame({"a": [0.3], "b": [0.6]}))["b"].to_numpy()
(rng.random(2) < np.ma.array([0.5, 0.5], mask=[1, 0])).nonzero()
(np.ma.array([0.5, 0.5], mask=[1, 0]) > rng.random(2)).nonzero()
pd.Series([4, 5, 6]).sample(2, weights=P, random_state=rng).to_numpy()
"""

LEGACY = """
rng.rand() < 0.3, rng.rand(1, 2) < 0.5
rng.random_sample(2).argmin(), rng.random() < 0.3, rng.uniform(2, 1) < 1.25
rng.randint(3), rng.randint(1, 3, size=2)
rng.choice(3), rng.choice([4, 5], p=[0.2, 0.8])
rng.choice(3, 2, False, P)
rng.choice(3, 2, replace=False)
np.unique(rng.choice(3, 3, p=P))
rng.permutation(2), rng.shuffle(x := [1, 2, 3]), x
rng.binomial(2, 0.3), rng.multinomial(2, P)
rng.exponential(1 / W).argmin(), rng.standard_exponential() < 1
rng.gumbel(np.log(W)).argmax(), rng.geometric(0.5) > 1, rng.poisson() == 0
"""

PYTHON = """
rng.choice("abc"), rng.randint(1, 2)
rng.randrange(1, 8, 3), rng.getrandbits(2)
rng.choices([4, 5, 6], P, k=2)
rng.choices([4, 5, 6], cum_weights=[1, 1, 4], k=2)
list(set(rng.choices([4, 5, 6], P, k=3)))
list(set(rng.choices([0, 8], k=3)))
sorted(set(rng.sample([4, 5, 6], 2)))
rng.sample(range(3), 2)
rng.sample("ab", 2, counts=[2, 1])
[x // 10 for x in rng.sample(range(23), 2)]
rng.shuffle(x := [1, 2, 3]), x
(x := rng.random()) < 0.5, x > 0.2, isinstance(rng, random.Random)
rng.uniform(3, 1) < 1.5
(x := rng.expovariate(2)) < 0.5, x < 1, rng.expovariate(-1) > -1
int(rng.random() * 3), max("ab", key=lambda _: rng.random())
min(range(3), key=lambda e: rng.expovariate(P[e]))
sorted(set(rng.choices([0, 8, 16], k=3))), sorted(set(rng.choices([-1, 0], k=2)) - {-1})
"""


def cases(numpy, python, legacy=""):
    kinds = (np.random.Generator, numpy), (random.Random, python), (np.random.RandomState, legacy)
    return [pytest.param(k, line, id=line) for k, text in kinds for line in text.split("\n")[1:-1]]


def described(value):
    """With its types, shapes and dtypes."""
    if isinstance(value, np.ndarray):
        return value.shape, str(value.dtype), repr(value.tolist())
    return tuple(map(described, value)) if isinstance(value, tuple | list) else repr(value)


def function_of(line):
    source = f"def function(rng):\n    return described(({line}))\n"
    return defined(source, {**NAMES, "described": described})["function"]


def fits(exact, function, rng, runs=1500):
    """Whether each frequency is within 4.5 standard deviations, and one run, of its probability."""
    counts = Counter(function(rng) for _ in range(runs))
    means = {value: float(Interval.of(p).low) * runs for value, p in exact.items()}
    return counts.keys() <= means.keys() and all(
        abs(counts[value] - mean) <= 4.5 * (mean * (1 - mean / runs)) ** 0.5 + 1
        for value, mean in means.items()
    )


@pytest.mark.parametrize(("kind", "line"), cases(NUMPY, PYTHON, LEGACY))
def test_the_exact_law_is_that_of_the_real_generator(kind, line):
    exact = law(function_of(line), kind)
    total = sum(exact.values(), Interval.of(0))
    assert total.low <= 1 <= total.high < total.low + Fraction(1, 10**30)
    assert fits(exact, function_of(line), real(kind, 1))


@pytest.mark.parametrize(
    ("line", "other"),
    [
        ("rng.exponential(2) < 1", "rng.exponential(1 / 2) < 1"),
        ("rng.integers(3)", "rng.integers(3, endpoint=True)"),
        ("rng.choice(3, 2, False, P)", "rng.choice(3, 2, False, P)[::-1]"),
        ("rng.choice(3)", "rng.integers(3)"),
    ],
)
def test_a_wrong_law_or_type_would_be_noticed(line, other):
    assert not fits(law(function_of(line)), function_of(other), real(None, 1))


BAD_NUMPY = """
rng.choice([])
rng.choice(-1)
rng.choice({1, 2})
rng.choice(3, p=[0.5, 0.5])
rng.choice(2, p=[0.5, 0.6])
rng.choice(2, p=[1.5, -0.5])
rng.choice(2, p=[np.nan, 1])
rng.choice(2, 3, replace=False)
rng.choice(3, 2, False, [1, 0, 0])
rng.integers(0)
rng.integers(2, 2)
rng.integers(300, dtype=np.uint8)
rng.permutation(2.5)
rng.shuffle([1, 2], axis=1)
rng.binomial(-1, 0.5)
rng.binomial(1, 1.5)
rng.multinomial(1, [0.7, 0.7, 0])
rng.uniform(2, 1)
rng.uniform([0, 1], size=3)
rng.exponential(-1)
rng.random(-1)
"""
BAD_PYTHON = """
rng.choice([])
rng.randrange(0)
rng.sample([1], 2)
rng.sample({1, 2}, 1)
rng.choices([1, 2], [1])
rng.choices([1, 2], [0, 0])
rng.choices([1, 2], 2)
rng.expovariate(0)
rng.getrandbits(-1)
"""


@pytest.mark.parametrize(("kind", "line"), cases(BAD_NUMPY, BAD_PYTHON))
def test_the_errors_are_the_real_ones(kind, line):
    def error(rng):
        with pytest.raises(Exception) as caught:
            function_of(line)(rng)
        return repr(caught.value)

    assert law(error, kind) == {error(real(kind, 1)): 1}


def test_floats_count_at_their_exact_value_and_a_law_is_divided_by_its_sum():
    p = [0.1, 0.2, 0.7]
    total = sum(map(Fraction, p))
    assert total != 1
    assert law(lambda rng: rng.choice(3, p=p)) == {i: Fraction(p[i]) / total for i in range(3)}
    assert law(lambda rng: rng.random() < 0.1)[True] == Fraction(0.1) != Fraction(1, 10)


@pytest.mark.parametrize("set_first", [False, True])
@pytest.mark.parametrize("repeats", [False, True])
def test_the_order_of_a_sample_has_its_law_whether_or_not_the_set_came_first(repeats, set_first):
    p = [Fraction(w, 10) for w in (1, 2, 3, 4)]

    def sample(rng):
        drawn = rng.choice(4, 3, repeats, p)
        seen = np.unique(drawn) if set_first else None
        order = tuple(drawn.tolist())
        assert seen is None or list(seen) == sorted({*order})
        return order

    orders = product(range(4), repeat=3) if repeats else permutations(range(4), 3)
    assert law(sample) == {
        order: prod(
            p[e] / (1 if repeats else 1 - sum(p[d] for d in order[:i])) for i, e in enumerate(order)
        )
        for order in orders
    }


@pytest.mark.parametrize(
    ("kind", "line"),
    cases(
        """
np.unique(rng.choice(3, 40, p=P))
np.unique(rng.integers(3, size=40))
set(rng.choice(3, 40, p=P))
frozenset(rng.choice([0, 1, -1], size=40 if rng else 1).tolist())
(x := rng.choice(3, 40)) is None, set(x)
np.unique((x := rng.choice(3, 40))[x < 2])
set((x := rng.choice(3, 40))[x < 2])
np.unique(rng.choice(7, 6, replace=False))
""",
        """
set(rng.choices(range(3), P, k=40))
set(rng.sample(range(7), 6))
""",
    ),
)
def test_a_sample_that_goes_into_a_set_branches_on_the_set(kind, line):
    function = function_of(line)
    for _ in range(3):  # Python changes the bytecode of a function that has run often
        assert len(list(branches(function, kind))) == 7


def test_a_name_that_only_looks_like_set_gets_the_whole_order():
    def sample(rng, set=tuple):
        drawn = rng.choice(2, 3)
        return set(drawn), set(rng.choice(2, 2))

    assert len(law(sample)) == 2**5


def test_wide_laws_are_exact_too(monkeypatch):
    monkeypatch.setattr(laws, "TRIALS_AT_ONCE", 17)
    p = Fraction(1, 3)
    assert law(lambda rng: rng.binomial(20, p)) == {
        k: comb(20, k) * p**k * (1 - p) ** (20 - k) for k in range(21)
    }
    p = [Fraction(w, 171) for w in range(19)]
    assert law(lambda rng: tuple(rng.choice(19, 2, False, p))) == {
        (a, b): p[a] * p[b] / (1 - p[a]) for a, b in permutations(range(1, 19), 2)
    }


@pytest.mark.parametrize("cut", [1e-300, 0.1, 1.0, 50.0, 30_000.5])
def test_enclosures_hold_the_true_value_and_are_narrow_for_tiny_chances_too(cut):
    import gmpy2

    exact = law(lambda rng: rng.exponential(3) > cut)
    with gmpy2.context(precision=20_000):
        true = Fraction(*map(int, gmpy2.exp(gmpy2.mpfr(-cut) / 3).as_integer_ratio()))
    for found, p in (exact[True], true), (exact[False], 1 - true):
        assert found.low < p < found.high < found.low * (1 + Fraction(1, 10**30))


def test_comparisons_of_one_draw_are_conditional_on_each_other():
    exact = law(lambda rng: ((x := rng.exponential(2)) < 4, x < 1, x < 2))
    assert len(exact) == 4
    true, found = exp(Fraction(-1, 2)) - exp(-1), exact[True, False, True]
    assert found.low <= true.low <= true.high <= found.high


@pytest.mark.parametrize(
    ("kind", "line"),
    cases(
        """
__import__("math").log(rng.random())
np.log(2 * rng.random())
np.exp(rng.random(2))
np.isfinite(rng.random(2))
rng.random() ** 2 < 0.5
rng.random() ** 2 + 1
(x := rng.random()) < 0.5, np.log(x) < -1
(x := rng.random()) < np.log(x)
rng.gumbel() < 0
rng.gumbel() < rng.gumbel(0, 2)
np.argmax(rng.gumbel([0, -1e9]))
rng.exponential(size=2).max() < 1
(t := rng.exponential(size=2)) < 1, t.argmin()
rng.random() < rng.exponential()
(t := rng.random(2)).argmin(), (t * [1, 2]).argmin()
rng.random(2) * pd.Series([1, 2])
np.less(rng.random(2), np.ma.ones(2))
rng.random((1, 1)) < np.ones((1, 1)).view(np.recarray)
rng.random() < type("Mine", (float,), {})(0.5)
1 / rng.exponential()
rng.random() + rng.random()
rng.random() * rng.random()
f"{rng.random():.1f}"
{rng.random()}
rng.random(2).astype(float)
rng.random(2).sum()
np.mean(rng.random(2))
np.zeros(2).__iadd__(rng.random())
np.zeros(2).__setitem__(0, rng.random())
rng.binomial(1, rng.random())
rng.random(out=np.zeros(2))
rng.choice(3, 2, replace=False, shuffle=False)
rng.normal()
rng.bit_generator
np.random.Generator.random(rng)
copy.deepcopy(rng)
""",
        """
rng.gauss()
rng.seed(1)
copy.copy(rng)
rng.choices([1, 2], [2, -1])
""",
    ),
)
def test_what_cannot_be_followed_exactly_is_refused_with_its_line(kind, line):
    def swallowing(rng):
        try:
            eval(compile(f"\n\n{line}", "mine.py", "eval"), {**NAMES, "rng": rng})
        except BaseException:
            return None

    with pytest.raises(TeacherError, match=r"line 3 of mine\.py"):
        law(swallowing, kind)


@pytest.mark.parametrize(
    ("kind", "line"), cases("\nrng.normal()\nrng.randint\n", "\nrng.gauss()\n")
)
def test_an_unsupported_method_names_the_supported_ones(kind, line):
    with pytest.raises(TeacherError, match=r"supported methods are .*choice, .*shuffle"):
        law(function_of(line), kind)


@pytest.mark.parametrize(
    ("kind", "line"),
    cases(
        """
~(np.asarray(rng.random(1)).tolist()[0] < 0.5)
(t := rng.random(2)).__setitem__(0, np.nan), t.argmax()
(t := rng.random(2)).fill(np.nan), t.argmax()
(t := rng.random(2)).put(0, np.nan), t.argmax()
np.argmax(np.where([True, False], rng.random(2), np.nan))
np.argmax(np.array([rng.random(), np.nan]))
np.where([True, False], rng.random(2), F(1, 10)) == F(1, 10)
np.append(rng.random(1), F(1, 10)) == F(1, 10)
(t := rng.random(2) * F(1, 2)).__setitem__(0, F(1, 10)), t == F(1, 10)
(t := np.append(rng.random(1), np.ones(1, object))).__setitem__(0, F(1, 10)), t == F(1, 10)
np.argmax(rng.random(2) + np.array([0, np.nan]))
""",
        """
rng.shuffle(np.eye(2))
rng.shuffle({1: 0, 2: 1})
""",
    ),
)
def test_what_could_differ_from_the_real_generator_is_refused(kind, line):
    with pytest.raises(TeacherError, match=r"continuous draw|do not confirm|use a list"):
        law(function_of(line), kind)
