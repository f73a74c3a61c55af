from fractions import Fraction
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import task_of

from teachcert.exact.explorer import Most, Probability, explore
from teachcert.exact.game import solve_game
from teachcert.reference import InputError, Task, WorstCase, play
from teachcert.reference.learners import first

M = 4
SUBSETS = [s for size in range(M + 1) for s in combinations(range(M), size)]
classes = st.lists(st.sampled_from(SUBSETS), min_size=1, max_size=5, unique=True)
realizable = classes.map(lambda errors: errors if () in errors else [*errors, ()])
games = st.lists(realizable | classes, min_size=1, max_size=4)


def task(errors, m=M):
    return Task("target", list(map(str, range(m))), list(map(str, errors)), tuple(errors))


def brute_force(game, ordered, combine):
    """Lets the teacher send any set of new examples at once, errors of the answer or not."""

    def answers(errors, sent):
        fewest = min(len(sent.intersection(h)) for h in errors)
        legal = [h for h in errors if len(sent.intersection(h)) == fewest]
        return legal[:1] if ordered else legal

    @cache
    def value(possible, sent):
        costs = []
        for h in {h for c in possible for h in answers(game[c], sent)}:
            left = tuple(c for c in possible if h in answers(game[c], sent))
            if all(len(h) == min(map(len, game[c])) for c in left):
                costs.append(combine([len(sent)] * len(left)))
            else:
                costs.append(min(value(left, sent | {*s}) for s in SUBSETS if {*s} - sent))
        return combine(costs)

    return value(tuple(range(len(game))), frozenset())


@given(games)
@settings(max_examples=200)
def test_ordered_learners_agree_with_brute_force_and_the_teachers_attain_it(game):
    tasks = list(map(task, game))
    value = solve_game(tasks)
    assert value.worst_case == brute_force(game, True, max)
    assert value.expected == Fraction(brute_force(game, True, sum), len(game))

    def counts(teacher):
        runs = [play(teacher, one, first) for one in tasks]
        for run in runs:
            assert run.ending == "accept"
            assert len(run.task.errors[run.steps[-1].offered[0]]) == run.task.k
        return [len(run.sent) for run in runs]

    assert max(counts(value.worst_case_teacher)) == value.worst_case
    assert sum(counts(value.expected_teacher)) == value.expected * len(game)


@given(games)
@settings(max_examples=25)
def test_worst_case_learners_agree_with_brute_force_and_with_the_explorer(game):
    tasks = list(map(task, game))
    value = solve_game(tasks, ordered=False)
    assert value.worst_case == brute_force(game, False, max)
    assert value.expected is None
    explored = [explore(value.worst_case_teacher, one, WorstCase()) for one in tasks]
    assert max(one.worst(Most("examples")).high for one in explored) == value.worst_case
    for outcome in ("fail", "wrong", "endless"):
        assert all(one.worst(Probability(outcome)).high == 0 for one in explored)


def test_not_knowing_the_class_costs_an_example():
    left, right = task_of("01 0 -", 2), task_of("01 1 -", 2)
    assert solve_game([left]).worst_case == solve_game([right]).worst_case == 1
    both = solve_game([left, right])
    assert (both.worst_case, both.expected) == (2, Fraction(3, 2))
    assert solve_game([left, left, right]).expected == Fraction(4, 3)


def test_the_best_teacher_fails_on_a_class_that_it_was_not_given():
    teacher = solve_game([task_of("0 -", 2)]).worst_case_teacher
    assert play(teacher, task_of("1 -", 2), first).ending == "fail"


def test_a_game_may_be_longer_than_the_call_stack():
    assert solve_game([task([*((e,) for e in range(1200)), ()], 1200)]).worst_case == 1200


def test_a_time_limit_gives_no_value():
    assert (
        solve_game([task([*((e,) for e in range(40)), ()], 40)], ordered=False, time_limit=0.02)
        is None
    )


@pytest.mark.parametrize("tasks", [[], [task_of("0 -"), task_of("1 -")]])
def test_bad_games_are_refused(tasks):
    with pytest.raises(InputError):
        solve_game(tasks)
