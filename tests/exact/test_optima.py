"""TS, TS_k, CS and OPT against their definitions, published values, and known faults."""

import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import outside_data, task_of

from teachcert.exact.cover.engines.apart import read_floats
from teachcert.exact.cover.portfolio import ENGINES
from teachcert.exact.cover.problem import Bounds, Cover
from teachcert.exact.optima import (
    certifying_size,
    describe_set,
    minimum_sets,
    optimal_size,
    smallest_cover,
    teaching_size,
)
from teachcert.reference import HypothesisClass, InputError, families, read_class

every_engine = pytest.mark.parametrize("engine", ["auto", *ENGINES])


@st.composite
def tasks(draw):
    m = draw(st.integers(1, 7))
    wrong = st.sets(st.integers(0, m - 1), min_size=draw(st.integers(1, min(m, 3))))
    cls = HypothesisClass.from_error_sets(draw(st.lists(wrong, min_size=1, max_size=10)), m)
    return cls.task(without_target=draw(st.booleans()))


def subsets(task):
    return [s for size in range(task.m + 1) for s in combinations(range(task.m), size)]


def shown(task, examples):
    return [(len(set(examples) & set(wrong)), len(wrong)) for wrong in task.errors]


def teaches(task, examples):
    return all(seen > task.k for seen, total in shown(task, examples) if total > task.k)


def certifies(task, examples):
    return all(seen >= min(total, task.k + 1) for seen, total in shown(task, examples))


def singles_out_the_best(task, examples):
    fewest = min(shown(task, examples))[0]
    return all(total == task.k for seen, total in shown(task, examples) if seen == fewest)


@every_engine
@given(task=tasks(), certify=st.booleans())
def test_each_optimum_meets_its_definition(engine, task, certify):
    for solver, holds in [
        (teaching_size, teaches),
        (certifying_size, certifies),
        (optimal_size, singles_out_the_best),
    ]:
        found = solver(task, engine=engine, certify=certify)
        assert holds(task, found.examples)
        assert (
            found.size == found.lower_bound == min(len(s) for s in subsets(task) if holds(task, s))
        )
        assert found.certified == certify


@given(tasks())
def test_minimum_sets_are_each_listed_once(task):
    teaching = [s for s in subsets(task) if teaches(task, s)]
    assert sorted(minimum_sets(task)) == [s for s in teaching if len(s) == len(teaching[0])]


@settings(max_examples=25)
@given(tasks())
def test_every_set_is_described_rightly_with_evidence(task):
    teaching = [s for s in subsets(task) if teaches(task, s)]
    for examples in subsets(task):
        report = describe_set(task, examples)
        spare = [e for e in examples if teaches(task, set(examples) - {e})]
        assert report.teaching == (examples in teaching)
        assert report.minimal == (report.teaching and not spare)
        assert report.minimum == (report.teaching and len(examples) == len(teaching[0]))
        if not report.teaching:
            seen, total = shown(task, examples)[report.rival]
            assert seen <= task.k < total
        elif not report.minimal:
            assert report.redundant in spare


@every_engine
@pytest.mark.parametrize(
    ("errors", "solver", "size"),
    [
        ("- 01 01 2", teaching_size, 2),  # repeats count once
        ("- 02 023 0 12 124 1", teaching_size, 2),  # greedy takes 3
        ("01 2", teaching_size, 2),  # twins are both needed
        ("0 01 012", teaching_size, 2),
        ("01 012", certifying_size, 3),  # a superset that demands more is not dominated
        ("-", teaching_size, 0),
    ],
)
def test_known_faults_of_other_solvers(engine, errors, solver, size):
    for certify in False, True:
        found = solver(task_of(errors), engine=engine, certify=certify)
        assert (found.size, found.optimal, found.certified) == (size, True, certify)


def test_optimal_never_means_within_a_relative_gap():
    rows = [(0, 2), (0, 2, 3), (0,), (1, 2), (1, 2, 4), (1,), *((e,) for e in range(5, 20_005))]
    found = smallest_cover(rows, engine="ilp", certify=True)
    assert (found.size, found.lower_bound, found.certified) == (20_002, 20_002, True)
    # A triangle beside them keeps the bounds apart until an engine has run.
    found = smallest_cover(
        [*rows, (30_000, 30_001), (30_001, 30_002), (30_000, 30_002)], engine="ilp"
    )
    assert (found.size, found.lower_bound) == (20_004, 20_004)


def test_near_integers_are_rounded_safely_and_rechecked():
    assert read_floats((0.9999999, 0.0000001, 0), 0.9999999) == (0b001, 1)
    assert read_floats((0.9999999, 1, 0.0000001), 2.0000001) == (0b011, 2)
    triangle, bounds = Cover([0b011, 0b110, 0b101], [1, 1, 1], 3), Bounds(0b111)
    bounds.offer(triangle, 0b001)
    assert bounds.best == 0b111


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("stn9", 5),
        ("stn15", 9),
        ("stn27", 18),
        *((f"scpe{i}", 5) for i in range(1, 6)),
        ("pace_exact_001", 225),
        ("pace_petersen_graph", 3),
        ("pace_les_miserables_graph", 10),
        ("pace_grid_2d_graph_10_10", 24),
        ("pace_hypercube_graph_7", 16),
        ("pace_random_lobster_300_0.1_0.3", 128),
    ],
)
def test_published_optima_are_certified(name, size):
    found = teaching_size(read_class(outside_data(f"instances/{name}.hgr")).task(), certify=True)
    assert (found.size, found.certified) == (size, True)


@pytest.mark.parametrize("size", [1, 5])
def test_a_planted_set_is_found_in_a_wide_class(size):
    found = teaching_size(families.planted(200_000, 200, 2000, size).task())
    assert (found.size, found.optimal) == (size, True)


def test_a_cheap_proof_is_given_up_but_the_optimum_is_not(monkeypatch):
    monkeypatch.setattr("teachcert.exact.optima._CHEAP_WORK", 1)
    found = smallest_cover(list(combinations(range(17), 3)), certify="if cheap")
    assert (found.size, found.optimal, found.certified) == (15, True, False)


def test_an_unknown_engine_or_example_is_refused():
    with pytest.raises(InputError, match="no engine"):
        teaching_size(task_of("- 0"), engine="lpp")
    with pytest.raises(InputError, match="no example 1"):
        describe_set(task_of("- 0"), [1])


def test_certifying_a_tiny_class_imports_no_solver():
    script = """
import sys
from teachcert.exact.optima import teaching_size
from teachcert.reference import families
assert teaching_size(families.warmuth().task("b00011"), certify=True).certified
sys.exit(bool({"z3", "highspy", "pysat"} & set(sys.modules)))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
