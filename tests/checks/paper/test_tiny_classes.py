"""Every reference teacher's claims hold on every class with up to three examples."""

from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

import pytest
from checks.paper.trials import checked, violated

from teachcert.checks import Question
from teachcert.checks.checker import Checker
from teachcert.reference import HypothesisClass, InputError


def subsets(items):
    return [some for size in range(len(items) + 1) for some in combinations(items, size)]


@cache
def tasks():
    """One class of each kind up to renaming of examples, with the target and without."""
    found = []
    for m in (1, 2, 3):
        orders = list(permutations(range(m)))
        for sets in subsets(subsets(range(m))[1:]):
            renamed = (sorted(tuple(sorted(new[e] for e in s)) for s in sets) for new in orders)
            if sorted(sets) == min(renamed):
                cls = HypothesisClass.from_error_sets(sets, m)
                found += [cls.task(), *([cls.task(without_target=True)] if sets else [])]
    return found


def test_the_classes_are_all_there():
    assert sum(task.k == 0 for task in tasks()) == 2 + 6 + 40
    assert sum(task.k > 0 for task in tasks()) == 1 + 5 + 39


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("base", {}),
        ("base", {"N": 1, "omega": 2}),
        ("agno", {}),
        ("agno", {"N0": 1}),
        ("err", {}),
        ("nonrealizable", {}),
        ("nonrealizable", {"rate": 1}),
        ("nonrealizable-agno", {}),
        ("nonrealizable-agno", {"rate": 1}),
        ("close", {}),
        ("close", {"N": 2, "alpha": Fraction(1, 4)}),
        ("close-agno", {}),
        ("close-agno", {"N0": 1, "alpha": Fraction(1, 4)}),
        ("rand", {}),
        ("threshold", {}),
        ("threshold", {"rate": 1}),
    ],
    ids=str,
)
def test_claims_are_proved(name, parameters):
    question = Question(name, parameters)
    checker, judged = Checker(question), set()
    for task in tasks():
        result = checker.check(task)
        # Only outside its theorem's conditions may a learner make FAIL certain.
        excused = {"succeeds"} if "fail_probability" in dict(result.left_out) else set()
        assert {c.name for c in result.claims if c.verdict != "proved"} <= excused, task.errors
        judged |= {claim.name for claim in result.claims}
    assert judged == {claim.name for claim in question.all_claims}


@pytest.mark.parametrize("name", ["nonrealizable", "nonrealizable-agno"])
def test_claims_are_proved_when_k_is_told(name):
    checkers = {k: Checker(Question(name, {"k": k, "rate": 2})) for k in range(4)}
    for task in tasks():
        assert checkers[task.k].check(task).verdict == "proved", task.errors


def test_told_too_large_a_k_it_accepts_wrongly():
    assert violated(checked("nonrealizable", "- 0", parameters={"k": 1})) == {"correct"}


def test_agno_refuses_a_hypothesis_that_would_fail_in_every_phase():
    with pytest.raises(InputError, match="4 errors would fail in every phase"):
        checked("agno", "- 0123", parameters={"omega": 2})
