"""A teacher's own changes to its globals are undone, and nothing else of the user's is."""

import enum
import functools
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pytest

from teachcert.checks.checking import Checker, check
from teachcert.checks.paper.lower_bound import lower_bound
from teachcert.checks.question import Question
from teachcert.checks.sweeps import sweep
from teachcert.reference import Accept, Fail, HypothesisClass, Send, TeacherError
from teachcert.reference.tree import Tree

CLASS = HypothesisClass.from_error_sets([[1, 2], [0]], m=3)
state = []  # named like a field


def by(rule):
    @dataclass(frozen=True)
    class Ruled:
        setting: object
        state: object = 0

        def respond(self, wrong, chance):
            return rule(self, wrong) if wrong and self.state is not None else Accept()

    return Ruled


def proves(rule):
    return check(by(rule), CLASS, claims=["fail_probability <= 0"]).verdict == "proved"


def test_what_the_user_changes_between_checks_stays():
    notes = ["first"]
    checker = Checker(Question(by(lambda self, wrong: Send(wrong, self) if notes else Fail())))
    checker.check(CLASS.task())
    notes.append("second")
    checker.check(HypothesisClass.from_error_sets([[1], [2]], m=3).task())
    assert notes == ["first", "second"]


def test_a_global_named_like_a_field_is_not_the_teachers():
    meanwhile = state.append  # as a progress callback or another thread might
    assert proves(lambda self, wrong: meanwhile("mine") or Send(wrong, self))
    assert "mine" in state


def test_a_log_is_opened_once(tmp_path):
    log, files = None, {}

    def rule(self, wrong):
        nonlocal log
        if log is None:
            log = logging.getLogger(str(tmp_path))
            log.addHandler(logging.NullHandler())
        if "trace" not in files:
            files["trace"] = (tmp_path / "trace").open("x")
        log.warning("offered %s", wrong)
        print(wrong, file=files["trace"])
        return Send(wrong, self)

    assert sweep(by(rule), 2).verdict == "proved"
    files["trace"].close()
    assert len(log.handlers) == 1


class Seen(enum.Flag):
    ONE, OTHER, THIRD = 1, 2, 4


def test_a_union_of_flags_keeps_its_identity():
    def rule(self, wrong):
        both = Seen.ONE | Seen.OTHER
        return Send(wrong, replace(self, state=both)) if self.state in (0, both) else Fail()

    assert proves(rule)


def test_functools_cache_is_left_alone():
    table = functools.cache(lambda: frozenset(range(3)))
    assert proves(lambda self, wrong: Send(wrong & table(), self))
    assert table.cache_info().misses == 1


def memo(function):
    known = {}

    @functools.wraps(function)
    def wrapper(wrong, **forgotten):
        return known.setdefault(wrong, function(wrong, **forgotten))

    return wrapper


def test_a_decorator_of_ones_own_is_a_cache_like_any_other():
    least, late = memo(lambda wrong: min(wrong)), memo(lambda wrong, count: count)
    assert proves(lambda self, wrong: Send(frozenset({least(wrong)}), self))
    with pytest.raises(TeacherError, match="remembers other runs"):
        proves(lambda s, w: Fail() if late(w, count=s.state) else Send(w, replace(s, state=1)))


@pytest.mark.parametrize("most", [np.zeros(1, int), bytearray(1)])
def test_an_array_may_not_remember_other_runs(most):
    def rule(self, wrong):
        most[0] = most[0] or len(wrong)
        return Fail() if len(wrong) > most[0] else Send(wrong, self)

    with pytest.raises(TeacherError, match="remembers other runs"):
        proves(rule)
    assert most[0] == 0


def test_a_class_method_may_not_remember_other_runs():
    first = {}

    class Limit:
        @classmethod
        def given(cls, wrong):
            return first.setdefault("most", len(wrong))

    with pytest.raises(TeacherError, match="remembers other runs"):
        proves(lambda self, wrong: Fail() if len(wrong) > Limit.given(wrong) else Send(wrong, self))


chosen = {}


@dataclass(frozen=True)
class Holding:
    fails: Callable

    def respond(self, wrong, chance):
        return (Fail() if self.fails(wrong) else Send(wrong, self)) if wrong else Accept()


def test_a_function_in_a_field_may_not_remember_other_runs():
    with pytest.raises(TeacherError, match="remembers other runs"):
        check(lambda _: Holding(lambda w: len(w) > chosen.setdefault("most", len(w))), CLASS)


def test_a_sweep_sees_an_n_that_only_a_field_leads_to():
    def start(setting):
        chosen["N"] = setting.N
        return Holding(lambda wrong: chosen["N"] == 4)

    swept = sweep(start, 2, claims=["fail_probability <= 0"], method="bounding")
    assert swept.verdict == "unknown"


def test_each_target_has_the_n_that_its_start_put_in_a_global():
    # With three labels, n and so N go back and forth between targets.
    rows = [[0, 1, 2], [1, 0, 0], [1, 2, 2], [2, 0, 0]]
    cls = HypothesisClass.from_array(rows, names=list("abcd"))

    def start(setting):
        chosen["N"] = setting.N
        return Holding(lambda wrong: chosen["N"] == 3 and wrong == {0})

    # From d, the error sets are {}, {0} and {0, 1, 2}, and b is wrong on example 0 alone.
    assert check(start, cls).results[3].fail_probability.low == 1


def test_two_teachers_that_set_one_global_are_counted_apart():
    def teacher(fails):
        def start(setting):
            chosen["fails"] = fails
            return Holding(lambda wrong: chosen["fails"])

        start.__name__ = str(fails)
        return start

    tree = Tree.from_cover(HypothesisClass.from_error_sets([[0], [1]], m=2), None)
    counts = lower_bound(tree, [teacher(True), teacher(False)]).teachers
    assert [count.untaught.low for count in counts.values()] == [1, 0]
