"""Large demands and many twins, as in a pool of trained models."""

import random
from itertools import combinations, product

import numpy as np
import pytest

from teachcert.exact import verify
from teachcert.exact.cover.engines import relaxation, simplex
from teachcert.exact.optima import smallest_cover


def with_twins(kinds_of_rows, sizes):
    starts = np.cumsum([0, *sizes]).tolist()
    return [[e for k in kinds for e in range(starts[k], starts[k + 1])] for kinds in kinds_of_rows]


@pytest.mark.parametrize("certify", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_twins_match_brute_force_over_how_many_of_each_are_taken(seed, certify):
    rng = random.Random(seed)
    sizes = [rng.randint(1, 4) for _ in range(7)]
    kinds = [rng.sample(range(7), rng.randint(2, 3)) for _ in range(12)]
    demands = [(sum(sizes[k] for k in row) + 1) // 2 for row in kinds]
    counts = np.array(list(product(*(range(size + 1) for size in sizes))))
    for row, demand in zip(kinds, demands, strict=True):
        counts = counts[counts[:, row].sum(1) >= demand]
    found = smallest_cover(with_twins(kinds, sizes), demands, engine="simplex", certify=certify)
    assert (found.size, found.optimal, found.certified) == (counts.sum(1).min(), True, certify)


@pytest.mark.parametrize(("twins", "demand", "certify"), [(3, 3, True), (40, 41, False)])
def test_a_gap_above_the_relaxation_is_closed_by_branching(twins, demand, certify):
    # Any two of five kinds meet an odd demand, so only one can have less than half of it.
    rows = with_twins(combinations(range(5), 2), [twins] * 5)
    found = smallest_cover(rows, [demand] * 10, engine="simplex", certify=certify)
    assert (found.size, found.optimal, found.certified) == (
        5 * (demand + 1) // 2 - 1,
        True,
        certify,
    )


@pytest.fixture(scope="module")
def pool():
    rng = np.random.default_rng(0)
    wrong = rng.random((60, 5000)) < rng.beta(0.3, 2, 5000)
    rows = [np.flatnonzero(row) for row in wrong]
    return rows, [min(map(len, rows)) - 20] * len(rows)


@pytest.mark.parametrize("certify", [True, "if cheap"])
def test_a_pool_is_certified_by_one_leaf_even_with_no_work_for_proofs(pool, certify, monkeypatch):
    monkeypatch.setattr("teachcert.exact.optima._CHEAP_WORK", 1)
    found = smallest_cover(*pool, certify=certify)
    assert (found.certified, found.engine) == (True, "simplex")
    assert len(found.proofs[0][0]["tree"]) == 1


def test_poor_duals_close_no_node_wrongly(monkeypatch):
    solve = relaxation.Relaxation.solve

    def inflated(self, low, high):
        point = yield from solve(self, low, high)
        return point._replace(y=3 * point.y)

    monkeypatch.setattr(relaxation.Relaxation, "solve", inflated)
    rows = with_twins(combinations(range(5), 2), [2] * 5)
    found = smallest_cover(rows, [3] * 10, engine="simplex", certify=True)
    assert (found.size, found.certified, found.engine) == (9, True, "simplex")


def test_a_relaxation_that_fails_leaves_the_cover_to_the_other_engines(monkeypatch):
    def failing(self):
        yield 1
        return False

    monkeypatch.setattr(relaxation.Relaxation, "_optimise", failing)
    rows = with_twins(combinations(range(5), 2), [3] * 5)
    found = smallest_cover(rows, [3] * 10, engine="simplex", certify=True)
    assert (found.size, found.certified) == (9, True)


def test_a_bound_that_is_too_high_is_caught_by_the_verifier(monkeypatch):
    monkeypatch.setattr(simplex, "_weigh", lambda *_: (9 * simplex._SCALE, ["leaf", 1]))
    rows = with_twins(combinations(range(5), 2), [2] * 5)
    with pytest.raises(verify.Rejected):
        smallest_cover(rows, [3] * 10, engine="simplex", certify=True)


def test_the_callers_own_highs_may_still_choose_its_threads(pool):
    import highspy

    smallest_cover(*pool)
    model = highspy.Highs()
    model.setOptionValue("output_flag", False)
    model.setOptionValue("threads", 2)
    model.minimize(model.addVariable(lb=1))
    highspy.Highs.resetGlobalScheduler(True)
    assert model.getObjectiveValue() == 1
