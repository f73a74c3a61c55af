"""What is answered from a cache, a loan or our own reputation is what the real thing answers."""

import pytest
from support import class_of

from teachcert.checks import Question, check
from teachcert.reference import TeacherError
from teachcert.reference.teachers.base import Base

ALL_OF_THREE = class_of("- 0 1 2 01 02 12 012")
NEVER_FAILS = ["fail_probability <= 0"]
FAILS_IF = """
from fractions import Fraction
from teachcert.reference import Weights

@dataclass(frozen=True)
class Mine:
    setting: object
    weights: Weights = Weights(1)

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Fail() if fails(self, wrong) else Send(frozenset({min(wrong)}), self)
"""


def worst_failure(teacher):
    question = Question(teacher, claims=NEVER_FAILS, fresh=True)
    return check(question, ALL_OF_THREE).results[0].fail_probability.low


@pytest.mark.parametrize("cache", ["cache", "lru_cache(64)"])
def test_a_cache_that_takes_unlike_arguments_for_one_decides_nothing(cache, write):
    # Three tenths as a float are more than 3/10, but a Fraction may have come to the cache first.
    rule = f"""
import functools
@functools.{cache}
def share(weight, total):
    return weight / total
def fails(teacher, wrong):
    return 3 * share(Fraction(1) if len(wrong) == 1 else 1, 10) > Fraction(3, 10)
"""
    assert worst_failure(write(rule + FAILS_IF)) == 1


def test_a_global_that_is_reached_without_its_name_gives_no_proof(write):
    rule = """
import inspect, operator
SENT = []
def fails(teacher, wrong):
    sent = vars(operator.attrgetter("getmodule")(inspect)(teacher))["SENT"]
    sent.append(min(wrong))
    return sent[:3] == [2, 1, 0]
"""
    assert "`getmodule`" in check(write(rule + FAILS_IF), ALL_OF_THREE).results[0].limit


def test_weights_on_loan_are_of_the_very_class(write):
    rule = "fails = lambda teacher, wrong: type(teacher.weights) is Weights"
    assert worst_failure(write(rule + FAILS_IF)) == 1


def test_a_batch_size_that_reads_the_weights_gets_those_of_its_own_state(write):
    mine = write("""
        from teachcert.reference import Weights

        @dataclass(frozen=True)
        class Mine:
            setting: object
            weights: Weights = Weights(1)
            last: int | None = None

            @property
            def batch_size(self):
                return 1 if self.last is None else self.weights[self.last]

            def respond_to_batch(self, batch, chance):
                if not (wrong := frozenset().union(*batch)):
                    return Accept()
                if len(set(batch)) > 1:
                    return Fail()
                weights = self.weights.updated({(e := min(wrong)): 2 * self.weights[e]})
                return Send(frozenset({e}), replace(self, weights=weights, last=e))
    """)
    assert worst_failure(mine) == 1


def test_a_class_from_no_module_does_not_pass_for_a_built_in():
    namespace = {}
    head = "from dataclasses import dataclass\nfrom teachcert.reference import Accept, Fail, Send\n"
    exec(head + "SENT = []\nfails = lambda _, wrong: SENT.append(wrong)" + FAILS_IF, namespace)
    assert "it changes `SENT`" in check(namespace["Mine"], ALL_OF_THREE).results[0].limit


def test_a_reference_teacher_that_was_patched_is_not_taken_for_ours(monkeypatch):
    respond = Base.respond
    monkeypatch.setattr(Base, "respond", lambda self, wrong, chance: respond(self, wrong, chance))
    with pytest.raises(TeacherError, match=r"`Base\.respond` has been replaced"):
        check("base", ALL_OF_THREE)
