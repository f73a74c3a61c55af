"""Section 4's claims hold for the paper's pruner, and each catches a pruner broken for it."""

import random
from dataclasses import dataclass, replace
from itertools import count, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import class_of

from teachcert.checks.pruning import check_pruning
from teachcert.exact.budget import Budget, Limits
from teachcert.exact.pruner_search import legal_answers
from teachcert.reference import HypothesisClass, InputError, TeacherError
from teachcert.reference.pruning import Ask, Brief, Keep, Prune, play_pruner


def table(*rows):
    """Hypotheses named by their own labels, on examples x1, x2, …"""
    return HypothesisClass.from_array([list(row) for row in rows], list(rows))


def violated(report):
    return {claim.name for claim in report.claims if claim.verdict == "violated"}


def consistent(rows, examples):
    return {row for row in rows if all(row[e] == rows[0][e] for e in examples)}


words = st.lists(st.text("abc", min_size=4, max_size=4), min_size=2, max_size=8, unique=True)


@given(words, st.permutations(range(4)), st.integers(0, 4), st.booleans())
def test_the_papers_pruner_agrees_with_a_scan_that_sees_the_class(rows, order, size, without):
    expected = list(order[:size])
    for e in order[:size]:
        rest = [other for other in expected if other != e]
        if consistent(rows, rest) == consistent(rows, expected):
            expected = rest
    names = [f"x{e + 1}" for e in order[:size]]
    report = check_pruning(table(*rows), rows[0], names, without_target=without)
    assert report.verdict == "proved"
    assert report.kept == [[f"x{e + 1}" for e in expected]]
    assert (report.rival is None) == (len(consistent(rows, expected)) == 1)


def test_the_result_is_minimal_but_need_not_be_minimum():
    cls = class_of("01 02")
    assert check_pruning(cls).kept == [["x1", "x2"]]
    assert check_pruning(cls, examples=["x2", "x1", "x0"]).kept == [["x0"]]


def test_the_bound_on_queries_is_met_exactly():
    report = check_pruning(table("aaa", "ccc"), "aaa")
    assert report.max_queries == 3  # two labels in all
    assert check_pruning(table("aab", "ccb", "acb"), "aab", ["x1", "x3"]).max_queries == 4


def test_legal_answers_are_all_rows_with_the_fewest_errors():
    matrix = np.array(list(product((0, 1), repeat=2))[:3])
    assert legal_answers(matrix, {0: 1, 1: 1}) == [1, 2]
    assert legal_answers(matrix, {}) == [0, 1, 2]


class Gullible(Prune):
    """Looks only at the relabelled example. Right if ties always go to the target."""

    def hear(self, answer):
        e = self.brief.examples[self.decided]
        return self.decide(keep=answer[e] != self.brief.truth[e])


class OneLabel(Prune):
    """Tries one false label, which is enough only when there are two."""

    def hear(self, answer):
        return self.decide(keep=all(answer[e] == y for e, y in self.move().query.items()))


class NeverForgets(Prune):
    """Tests each example against the whole of X, so it drops both of two twins."""

    def move(self):
        move = super().move()
        if isinstance(move, Keep):
            return move
        return Ask({**{e: self.brief.truth[e] for e in self.brief.examples}, **move.query})


@dataclass(frozen=True)
class AsksTwice(Prune):
    asked: bool = False

    def hear(self, answer):
        return replace(self if not self.asked else super().hear(answer), asked=not self.asked)


class Loops(Prune):
    def hear(self, answer):
        return self


@dataclass(frozen=True)
class CountsForEver(Prune):
    rounds: int = 0

    def hear(self, answer):
        return replace(self, rounds=self.rounds + 1)


@pytest.mark.parametrize(
    ("pruner", "rows", "claim"),
    [
        (Gullible, ("000", "110", "101"), "minimal"),
        (OneLabel, ("aa", "ca", "ab"), "equivalent"),
        (NeverForgets, ("00", "11"), "equivalent"),
        (AsksTwice, ("00", "11"), "queries"),
        (Loops, ("00", "11"), "queries"),
    ],
)
def test_each_broken_pruner_is_caught_by_its_own_claim(pruner, rows, claim):
    assert check_pruning(table(*rows), rows[0]).verdict == "proved"
    assert violated(check_pruning(table(*rows), rows[0], pruner=pruner)) == {claim}


def test_a_fault_that_needs_an_unlucky_tie_is_found_and_its_witness_replays():
    rows = ("000", "110", "101")
    matrix, start = table(*rows).matrix(), Gullible(Brief((0, 1, 2), (0, 0, 0), 2))
    kind, _ = play_pruner(start, lambda query: matrix[legal_answers(matrix, query)[0]])
    assert kind == {1, 2}

    claim = check_pruning(table(*rows), "000", pruner=Gullible).claims[2]
    answers = iter(claim.answers)

    def witness(query):
        row = rows.index(next(answers))
        assert row in legal_answers(matrix, query)
        return matrix[row]

    kept, _ = play_pruner(start, witness)
    spare = int(claim.fault[1]) - 1
    assert consistent(rows, kept - {spare}) == consistent(rows, kept)


def test_claims_that_no_pruner_could_violate_are_vacuous():
    def vacuous(*arguments):
        return {claim.name for claim in check_pruning(*arguments).claims if claim.vacuous}

    assert vacuous(class_of("01")) == set()
    assert vacuous(class_of("0 1")) == {"minimal"}
    assert vacuous(class_of("0", 2), None, ["x1"]) == {"equivalent"}


def test_a_limit_gives_unknown_unless_a_fault_was_seen():
    report = check_pruning(class_of("01 23"), budget=Budget(Limits(states=2)))
    assert [claim.verdict for claim in report.claims] == ["unknown"] * 3
    report = check_pruning(class_of("01"), pruner=CountsForEver, budget=Budget(Limits(states=9)))
    assert [claim.verdict for claim in report.claims] == ["violated", "unknown", "unknown"]


def test_a_class_with_one_label_needs_no_example():
    assert check_pruning(table("00"), "00").kept == [[]]


def moving(move):
    return type("Moving", (Prune,), {"move": lambda self: move()})


CALLS = count()


class Counting(Prune):
    def hear(self, answer):
        return self.decide(keep=next(CALLS) > 1000)


@pytest.mark.parametrize(
    ("pruner", "cause"),
    [
        (moving(lambda: Keep(frozenset({7}))), "kept 7, which it was not given"),
        (moving(lambda: Ask({2: 0})), "examples must be from 0 to 1"),
        (moving(lambda: Ask({-1: 0})), "examples must be from 0 to 1"),
        (moving(lambda: Ask({0: 2})), "labels must be from 0 to 1"),
        (moving(lambda: None), "not Ask"),
        (moving(lambda: 1 / 0), "ZeroDivisionError"),
        (moving(lambda: Keep(frozenset({random.randrange(2)}))), "pruner uses randomness"),
        (lambda brief: brief, "is no pruner"),
    ],
)
def test_a_pruner_that_breaks_the_protocol_gets_no_verdict(pruner, cause):
    with pytest.raises(TeacherError, match=cause):
        check_pruning(class_of("01"), pruner=pruner)


def test_a_pruner_with_a_memory_is_unknown():
    assert "may remember" in check_pruning(class_of("01"), pruner=Counting).limit


def test_an_unknown_example_is_refused():
    with pytest.raises(InputError, match="no example is named 'y'"):
        check_pruning(class_of("01"), examples=["y"])
