"""Every engine, alone and behind the reductions, against brute force."""

import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teachcert.exact import verify
from teachcert.exact.cover import rows as large
from teachcert.exact.cover import trees
from teachcert.exact.cover.bitsets import positions
from teachcert.exact.cover.engines import lp, search
from teachcert.exact.cover.engines.local import walk
from teachcert.exact.cover.portfolio import ENGINES
from teachcert.exact.cover.problem import Bounds, Cover, Effort, lemma
from teachcert.exact.optima import smallest_cover
from teachcert.reference import InputError
from teachcert.reference.task import mask_of


def brute_force(rows, demands):
    subsets = np.arange(1 << max(map(max, rows)) + 1)
    for row, demand in zip(rows, demands, strict=True):
        subsets = subsets[np.bitwise_count(subsets & mask_of(row)) >= demand]
    return int(np.bitwise_count(subsets).min())


def satisfies(examples, rows, demands):
    return all(len(set(examples) & set(r)) >= d for r, d in zip(rows, demands, strict=True))


@st.composite
def covers(draw):
    """Seeded rather than drawn row by row, which gives covers that reductions alone solve."""
    rng = random.Random(draw(st.integers(0, 10**6)))
    m, most = rng.randint(5, 14), rng.choice([1, 1, 2, 3])
    width = rng.randint(2, min(m, 6))
    rows = [rng.sample(range(m), rng.randint(width - 1, width)) for _ in range(rng.randint(1, 30))]
    for twin in range(m, m + rng.randint(0, 3)):  # dominated examples, which make groups
        original = rng.randrange(m)
        rows = [[*row, twin] if original in row and rng.random() < 0.8 else row for row in rows]
    return rows, [min(len(row), rng.randint(1, most)) for row in rows]


def cover_of(rows, demands):
    return Cover([mask_of(row) for row in rows], demands, max(map(max, rows)) + 1)


@pytest.mark.parametrize("name", ENGINES)
@given(covers())
def test_an_engine_alone_finds_the_optimum(name, problem):
    cover = cover_of(*problem)
    bounds = Bounds((1 << cover.m) - 1, wants_tree=True)
    for _ in ENGINES[name](cover, bounds):
        assert bounds.lower <= bounds.upper
    assert bounds.lower == bounds.upper == brute_force(*problem)
    assert satisfies(positions(bounds.best), *problem)
    if name in ("search", "lp", "simplex"):
        rows = list(zip(*problem, strict=True))
        verify.check_optimum([rows], positions(bounds.best), [[lemma(bounds.upper, bounds.tree)]])


@pytest.mark.parametrize("certify", [False, True])
@pytest.mark.parametrize("engine", ["auto", *ENGINES])
@given(covers())
def test_reductions_and_engines_together_find_the_optimum(engine, certify, problem):
    found = smallest_cover(*problem, engine=engine, certify=certify)
    assert (found.size, found.optimal, found.certified) == (brute_force(*problem), True, certify)
    assert satisfies(found.examples, *problem)


@given(covers(), covers())
def test_independent_parts_add_up(one, other):
    rows = one[0] + [[e + 20 for e in row] for row in other[0]]
    found = smallest_cover(rows, one[1] + other[1], certify=True)
    assert found.certified
    assert found.size == brute_force(*one) + brute_force(*other)


@pytest.mark.parametrize("form", [tuple, set, np.array, lambda row: row + row])
@given(problem=covers(), batch=st.sampled_from([3, 20, 1000]))
def test_the_path_for_large_covers_finds_the_optimum(form, problem, batch):
    rows = [[e * 10**6 + 5000 for e in row] for row in problem[0]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large, "_BATCH_ENTRIES", batch)
        found = smallest_cover(list(map(form, rows)), problem[1], certify=True)
    assert (found.size, found.certified) == (brute_force(*problem), True)
    assert satisfies(found.examples, rows, problem[1])


@pytest.mark.parametrize("offset", [0, 10**4])
@settings(max_examples=100)
@given(problem=covers(), looks=st.integers(0, 40))
def test_a_stop_at_any_moment_gives_honest_bounds(offset, problem, looks):
    rows = [[e + offset for e in row] for row in problem[0]]
    answers = iter([False] * looks)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Effort, "spent", property(lambda _: next(answers, True)))
        patch.setattr(large, "_BATCH_ENTRIES", 20)
        found = smallest_cover(rows, problem[1], engine="lp", certify=True)
    assert found.lower_bound <= brute_force(*problem) <= found.size
    assert satisfies(found.examples, rows, problem[1])


@pytest.mark.parametrize("engine", ["lp", "simplex"])
@pytest.mark.parametrize("seed", range(6))
def test_proofs_with_fixing_and_groups_are_accepted_and_match_maxsat(engine, seed):
    rng = random.Random(seed)
    rows = [rng.sample(range(36), 4) for _ in range(90)]
    rows = [row + [e + 40 for e in row if e % 2 and rng.random() < 0.9] for row in rows]
    demands = [1 + (seed % 2 and rng.random() < 0.1) for _ in rows]
    found = smallest_cover(rows, demands, engine=engine, certify=True)
    assert found.certified
    assert found.size == smallest_cover(rows, demands, engine="maxsat").size
    assert any(node[0] == "split" for step in found.proofs[0] for node in step["tree"])


@pytest.mark.parametrize("engine", ["search", "lp", "simplex"])
def test_a_proof_too_large_to_keep_leaves_the_optimum_uncertified(engine, monkeypatch):
    monkeypatch.setattr(trees, "MAX_TREE_NUMBERS", 10)
    monkeypatch.setattr(search, "MAX_TREE_NUMBERS", 10)
    found = smallest_cover(list(combinations(range(17), 3)), engine=engine, certify=True)
    assert (found.size, found.optimal, found.certified) == (15, True, False)


def test_a_solver_that_claims_too_much_is_caught_when_a_proof_is_wanted(monkeypatch):
    monkeypatch.setattr(lp, "bound_from", lambda loads, demanded: (5, 1))
    with pytest.raises(verify.Rejected):
        smallest_cover(list(combinations(range(6), 2)), engine="lp", certify=True)


def test_the_walk_finds_a_planted_set_that_meets_the_packing_bound():
    rng = random.Random(1)
    planted = {2 * pair + rng.randrange(2) for pair in range(60)}
    triples = (rng.sample(range(120), 3) for _ in range(280))
    rows = [[2 * i, 2 * i + 1] for i in range(60)] + [t for t in triples if planted & set(t)]
    bounds = Bounds((1 << 120) - 1)
    list(walk(cover_of(rows, [1] * len(rows)), bounds))
    assert bounds.upper == 60


@pytest.mark.parametrize(
    ("rows", "demands", "cause"),
    [
        ([[0], []], None, "row 1 demands 1 of its examples, but has only 0"),
        ([[], [1], [0, 0]], [0, 1, 2], "row 2 demands 2 of its examples, but has only 1"),
        ([[5, 6], [10**6, 10**6]], [2, 2], "row 1 demands 2"),
        ([range(2000), np.arange(3000)], [2000, 3001], "row 1 demands 3001"),
        ([[-1, 2]], None, "numbered from 0"),
        ([[0]], [1, 1], "1 rows but 2 demands"),
    ],
)
def test_bad_rows_are_refused(rows, demands, cause):
    with pytest.raises(InputError, match=cause):
        smallest_cover(rows, demands)


def test_rows_that_demand_nothing_are_ignored():
    assert smallest_cover([], certify=True).certified
    found = smallest_cover([[], [0], [1, 2]], [0, 0, 2], certify=True)
    assert (found.examples, found.certified) == ((1, 2), True)
