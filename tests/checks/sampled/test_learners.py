"""The concrete learners, a user's own, and a learner's faults."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, class_of, cli, cli_json, task_of

from teachcert.checks import run
from teachcert.reference import (
    HypothesisClass,
    InputError,
    LearnerError,
    Setting,
    WorstCase,
    families,
    play,
)
from teachcert.reference.learners import LEARNERS, first
from teachcert.reference.play import Classroom
from teachcert.reference.runs import Step
from teachcert.reference.teachers.base import base

CHAIN = class_of("0 01 012 3")


def runs_of(learner, teacher="base", cls=CHAIN, runs=30, **options):
    return run(teacher, cls, learner=learner, runs=runs, **options).results[0].runs


def answers(one):
    """Each answer, with the hypotheses that were consistent at the time."""
    sent = set()
    for step in one.steps:
        yield step.offered[0], [h for h, e in enumerate(one.task.errors) if sent.isdisjoint(e)]
        sent.update(step.examples)


def test_first_takes_file_order():
    assert all(h == left[0] for one in runs_of("first") for h, left in answers(one))


@pytest.mark.parametrize("learner", ["stubborn", "adversary"])
def test_the_target_is_held_back_to_the_last(learner):
    for one in runs_of(learner):
        assert all(one.task.errors[h] or left == [h] for h, left in answers(one))


def test_uniform_is_uniform():
    counts = Counter(one.steps[0].offered[0] for one in runs_of("uniform", runs=500))
    assert len(counts) == 5
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 18.5  # χ² at 0.001


def test_closest_moves_least():
    for one in runs_of("closest", "close", families.intervals(6), target="i2_4"):
        sets, steps = list(map(set, one.task.errors)), list(answers(one))
        for (last, _), (h, left) in zip(steps, steps[1:], strict=False):  # noqa: RUF007
            assert len(sets[h] ^ sets[last]) == min(len(sets[g] ^ sets[last]) for g in left)


@pytest.mark.parametrize(
    ("teacher", "cls", "target"),
    [
        ("base", families.planted(600, 40, 60, 2), None),
        ("base", families.random_class(60, 30), "h1"),
        ("agno", families.intervals(12), "i4_8"),
        ("rand", families.intervals(12), "i4_8"),
    ],
)
def test_the_adversary_draws_out_more_examples_than_stubborn(teacher, cls, target):
    weak, strong = (
        sum(len(one.sent) for one in runs_of(learner, teacher, cls, target=target))
        for learner in ("stubborn", "adversary")
    )
    assert strong > weak * Fraction(11, 10)


def test_the_adversary_finds_the_failure_of_close_that_stubborn_mostly_misses():
    cls = class_of("0 1 2 3 45", m=6)
    weak, strong = (
        sum(one.ending == "fail" for one in runs_of(learner, "close", cls, model="worst-case"))
        for learner in ("stubborn", "adversary")
    )
    assert weak < strong == 30


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_plays_without_the_target(learner):
    options = {"cls": class_of("01 012 23 0123"), "without_target": True, "runs": 5}
    assert {one.ending for one in runs_of(learner, "nonrealizable", **options)} == {"accept"}
    assert {one.ending for one in runs_of(learner, "agno", **options)} == {"exhausted"}


@pytest.mark.parametrize(("teacher", "needs"), [("close", "smooth"), ("rand", "uniform")])
def test_claims_are_left_out_for_a_learner_of_another_model(teacher, needs):
    [sample] = run(teacher, CHAIN, learner="first", runs=3).results
    assert needs in dict(sample.left_out)["examples"]


@given(
    st.lists(st.sets(st.integers(0, 59), min_size=1), min_size=1, max_size=6),
    st.lists(st.sets(st.integers(0, 59), max_size=3), max_size=12),
)
def test_legal_answers_equal_a_plain_count(sets, rounds):
    sets = [*sets, set(range(1, 59))]  # long enough to be searched by bisection
    task = HypothesisClass.from_error_sets(sets, 60).task(without_target=True)
    lesson, sent = Classroom(task, WorstCase()), set()
    for examples in rounds:
        lesson.hear(Step((0,), "send", tuple(examples)))
        sent |= examples
        counts = [len(sent.intersection(errors)) for errors in task.errors]
        assert lesson.allowed() == [h for h, count in enumerate(counts) if count == min(counts)]


def test_a_learner_from_a_file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def last(view, chance):\n    print('asked')\n    return view.allowed[-1]\n")
    arguments = EXAMPLES / "thresholds_8.csv", "--target", "t8", "--teacher", "base", "--runs", 4
    [result] = cli_json("run", *arguments, "--learner", f"{path}:last")["results"]
    assert result["examples"] == [0] * 4

    path.write_text("def stuck(view, chance):\n    return 0\n")
    result = cli("run", *arguments, "--learner", f"{path}:stuck")
    assert result.exit_code == 2
    assert "the learner is at fault: in round 2 it offered t0" in result.stderr


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (lambda view, chance: "h1", "returned 'h1'"),
        (lambda view, chance: True, "returned True"),
        (lambda view, chance: -1, "no hypothesis has the number -1"),
        (lambda view, chance: 1 // 0, "ZeroDivisionError"),
        (lambda view, chance: chance.below(0), "below 0"),
        (lambda view, chance: view.sent.add(0), "AttributeError"),
    ],
)
def test_a_learners_fault_is_its_own(learner, message):
    with pytest.raises(LearnerError, match=message):
        runs_of(learner, cls=families.powerset(5), target="empty")


def test_a_users_learner_is_held_to_the_smooth_model():
    with pytest.raises(LearnerError, match=r"smooth\(0\) learner may not"):
        runs_of(lambda view, chance: len(view.steps), "close", class_of("0 12"))


def test_only_a_uniform_learner_may_play_as_one():
    with pytest.raises(InputError, match="only a learner that is uniform"):
        runs_of("stubborn", "rand", model="uniform")


def test_the_learners_coins_do_not_move_the_teachers():
    def tossing(view, chance):
        chance.below(1000)
        return view.allowed[0]

    teacher, task = base(Setting(4, 2)), task_of("0123 012 01 -")
    assert play(teacher, task, tossing, seed=5) == play(teacher, task, first, seed=5)
