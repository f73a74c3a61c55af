"""The bit matrix behind Appendix F, held to brute force and to the checker."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from teachcert.checks.pruning import check_pruning
from teachcert.experiments.appendix_f import BitClass, prune_class, teach
from teachcert.reference.families import appendix_f

M = 9
classes = st.lists(st.sets(st.integers(0, M - 1), min_size=1, max_size=4), min_size=1, max_size=12)


def bits(sets, m=M):
    return BitClass((np.array(sorted(wrong)) for wrong in sets), len(sets), m)


def teaches(sets, examples):
    return all(set(wrong).intersection(examples) for wrong in sets)


@given(classes)
def test_the_bounds_enclose_ts_and_the_solver_closes_them(sets):
    ts = next(k for k in range(M + 1) if any(teaches(sets, c) for c in combinations(range(M), k)))
    low, high = bits(sets).ts_bounds(0)
    assert 1 <= low <= ts <= high
    assert bits(sets).ts_bounds(60) == (ts, ts)


def test_the_counting_bound_is_tight_on_disjoint_sets_past_one_byte_of_rows():
    assert bits([{e % 3} for e in range(900)]).ts_bounds(0) == (3, 3)


@given(classes, st.sets(st.integers(0, M - 1), min_size=1))
def test_a_minimal_teaching_set_is_recognised(sets, examples):
    minimal = not any(teaches(sets, examples - {e}) for e in examples)
    assert bits(sets).is_minimal_teaching_set(examples) == (teaches(sets, examples) and minimal)


@given(classes, st.lists(st.integers(0, M - 1), min_size=1, unique=True))
def test_the_memoryless_learner_has_the_fewest_errors(sets, examples):
    query = {**dict.fromkeys(examples, 0), examples[0]: 1}
    rows = [bytes(e in wrong for e in range(M)) for wrong in [*sets, ()]]
    errors = {row: sum(row[e] != y for e, y in query.items()) for row in rows}
    assert errors[bits(sets).best_fit(query)] == min(errors.values())


def test_a_run_agrees_with_the_checker_on_the_same_class():
    run = prune_class(100, "0.2", "0.5", 8, 0, seed=0, number=0)
    cls = appendix_f(100, Fraction(1, 5), Fraction(1, 2), group=8, seed=run.class_seed)
    sent = teach(bits(cls.errors[:-1], 100), run.class_seed)
    report = check_pruning(cls, examples=[cls.examples[e] for e in sent])
    assert (report.verdict, report.rival) == ("proved", None)
    assert (run.sent, run.kept) == (len(report.given), len(report.kept[0]))
    assert run.ts_low <= run.ts_high <= run.kept < run.sent
