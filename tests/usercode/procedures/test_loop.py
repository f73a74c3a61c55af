"""A procedure as a teacher, one reply at a time."""

import gc
import inspect
import math
import random
import signal
import threading
import weakref
from fractions import Fraction

import numpy as np
import pytest
from usercode.procedures.enumerating import Enumerating

from teachcert.reference import (
    Accept,
    Fail,
    GiveUp,
    SeededChance,
    Send,
    Setting,
    Task,
    TeacherError,
    procedure,
)
from teachcert.reference.chance.scripted import replayed
from teachcert.reference.errors import LimitReached
from teachcert.reference.learners import first
from teachcert.reference.play import play
from teachcert.reference.procedures.loop import escape

SETTING = Setting(3, 4)


def first_reply(function, chance=None):
    return procedure(function)(SETTING).respond(frozenset({2, 0}), chance or SeededChance(0))


def test_errors_change_only_after_a_send_and_figures_go_with_the_next_reply():
    seen = []

    @procedure
    def teach(setting, learner, rng, give_up=False):
        seen.extend([learner.errors(), learner.errors().pop(), learner.errors()])
        learner.report(cost=0.5)
        learner.report(cost=np.int64(1))
        learner.send(e for e in np.array([0, 0, 1]))
        seen.append(learner.errors())
        learner.send([])
        learner.report(other=1)
        if give_up:
            raise GiveUp

    for give_up, last in (False, Accept), (True, Fail):
        teacher, chance = teach(SETTING, give_up=give_up), SeededChance(0)
        replies = [teacher.respond(frozenset(wrong), chance) for wrong in ({2, 0}, {1}, ())]
        assert replies == [
            Send({0, 1}, teacher, {"cost": Fraction(3, 2)}),
            Send(frozenset(), teacher),
            last({"other": 1}),
        ]
    assert seen == [[0, 2], 2, [0, 2], [1]] * 2


def test_the_maker_looks_like_the_function_without_learner_and_rng():
    def teach(s, learner, rng, rate=2): ...

    maker = procedure(teach)
    assert str(inspect.signature(maker)) == "(setting, *, rate=2)"
    assert (maker.__wrapped__, maker.__name__) == (teach, "teach")
    with pytest.raises(TeacherError, match="setting, learner and rng"):
        procedure(lambda learner, rng: None)
    with pytest.raises(TeacherError, match=r"random\.Random"):
        procedure(teach, rng=np.random.PCG64)


@pytest.mark.parametrize("kind", [np.random.Generator, np.random.RandomState, random.Random])
def test_a_played_run_has_a_real_generator_which_its_transcript_repeats(kind):
    @procedure(rng=kind)
    def teach(setting, learner, rng):
        assert type(rng) is kind
        learner.report(size=math.tanh(rng.random()))

    task = Task("t", "abc", ["h"], ((0, 2),))
    runs = [play(teach(SETTING), task, first, seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1]
    assert runs[0].total("size") != runs[2].total("size")
    assert next(replayed(teach(SETTING), task, runs[2].steps))[0] == runs[2].steps[0]
    assert f"the seed {runs[2].seed}." in runs[2].story()[1]


def test_a_draw_takes_its_coins_from_the_reply_in_which_it_is_compared():
    @procedure
    def teach(setting, learner, rng):
        x = rng.random()
        learner.send([0] if x < 0.5 else [])
        learner.send([1] if x < 0.125 else [])

    teacher, first, second = teach(SETTING), Enumerating([]), Enumerating([])
    assert [teacher.respond(frozenset({0}), c).examples for c in (first, second)] == [{0}, {1}]
    assert (first.p.low, second.p.low) == (Fraction(1, 2), Fraction(1, 4))


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda learner: learner.send([3]), "sent 3, which is out of range"),
        (lambda learner: learner.send(np.array([-1])), "sent -1, which is out of range"),
        (lambda learner: learner.send([1.0]), "sent 1.0"),
        (lambda learner: learner.send(1), "list of examples"),
        (lambda learner: learner.send(np.ones(3) > 0), "flatnonzero"),
        (lambda learner: learner.report(cost=-1), "cannot be negative"),
        (lambda learner: learner.report(cost=np.nan), "no finite float"),
    ],
)
def test_a_breach_of_the_protocol_cannot_be_swallowed(act, message):
    def teach(setting, learner, rng):
        while True:
            try:
                act(learner)
            except BaseException:
                continue

    with pytest.raises(TeacherError, match=message) as caught:
        first_reply(teach)
    assert "test_loop.py: `(lambda learner: learner." in str(caught.value)


def test_a_procedure_that_would_accept_by_mistake_is_refused():
    def yielding(setting, learner, rng):
        yield [0]

    with pytest.raises(TeacherError, match="yield"):
        first_reply(yielding)
    for result in Fail(), GiveUp, GiveUp():
        with pytest.raises(TeacherError, match="raise GiveUp"):
            first_reply(lambda setting, learner, rng, result=result: result)


def test_a_traceback_shows_none_of_our_frames():
    with pytest.raises(TeacherError, match="ValueError: a cannot be empty") as caught:
        first_reply(lambda setting, learner, rng: rng.choice([]))
    assert "test_loop.py" in str(caught.value) and "teacher.py" not in str(caught.value)


def test_a_limit_names_the_line_and_the_remedy_and_cannot_be_swallowed():
    def teach(setting, learner, rng):
        try:
            rng.permutation(12)
        except BaseException:
            raise GiveUp from None

    with pytest.raises(LimitReached, match=r"`rng.permutation\(12\)`.*np.unique"):
        first_reply(teach, Enumerating([]))
    with pytest.raises(LimitReached, match=r"rng.random\(30\) < 0.5"):
        first_reply(lambda setting, learner, rng: rng.random(30) < 0.5, Enumerating([]))
    assert first_reply(teach) == Accept()


def test_a_signal_cannot_be_swallowed():
    def teach(setting, learner, rng):
        try:
            signal.raise_signal(signal.SIGTERM)
        except BaseException:
            return

    previous = signal.signal(signal.SIGTERM, lambda *_: escape(LimitReached("time")))
    try:
        with pytest.raises(LimitReached):
            first_reply(teach)
    finally:
        signal.signal(signal.SIGTERM, previous)


def test_a_loop_that_would_not_exit_is_not_woken_again():
    turns = []

    def teach(setting, learner, rng):
        while True:
            try:
                turns.append(1)
                learner.send([3])
            except BaseException:
                continue

    try:
        first_reply(teach)
    except TeacherError:
        before = len(turns)
    gc.collect()
    first_reply(lambda setting, learner, rng: None)
    assert len(turns) == before


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_draw_in_another_thread_is_refused():
    def teach(setting, learner, rng):
        thread = threading.Thread(target=rng.integers, args=[2])
        thread.start()
        thread.join()

    with pytest.raises(TeacherError, match="thread"):
        first_reply(teach, Enumerating([]))


def test_an_abandoned_procedure_is_freed_and_reaches_no_other_run():
    arrays = []

    def teach(setting, learner, rng):
        weights = np.ones(3)
        arrays.append(weakref.ref(weights))
        try:
            learner.send([0])
        finally:
            learner.send([rng.integers(2)])

    def stubborn(setting, learner, rng):
        while True:
            try:
                learner.send([1])
            except BaseException:
                continue

    for function in teach, stubborn, teach:
        chance = Enumerating([])
        assert first_reply(function, chance).examples == ({0} if function is teach else {1})
        assert chance.widths == []
    gc.collect()
    assert arrays[0]() is None
