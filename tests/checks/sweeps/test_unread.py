"""One exploration serves every N only for a teacher that never looks at N, wherever it keeps it."""

import pytest

from teachcert.checks import Question
from teachcert.checks.sweeps import sweep
from teachcert.checks.sweeps.assignment import Assignment

TEACHER = """
import copy, dataclasses, functools, operator
from dataclasses import dataclass, replace
from teachcert.reference import Accept, Fail, Marks, Send, Setting, Weights

@functools.cache
def cached(setting):
    return setting.N

@dataclass(frozen=True)
class Mine:
    setting: object
    memory: object = {memory}

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if len(wrong) == 3 and {N} > 4:
            return Fail()
        return Send(frozenset({{min(wrong)}}), replace(self))
"""
READS = [
    "self.setting.N",
    "copy.copy(self.setting).N",
    "copy.deepcopy(self).setting.N",
    "replace(self.setting, m=1).N",
    "vars(self.setting)['N']",
    "dataclasses.astuple(self.setting)[1]",
    "operator.attrgetter('setting.N')(self)",
    "cached(self.setting)",
    "5 * (self.setting == Setting(3, 5))",
    "5 * ('N=5' in repr(self.setting))",
]
MEMORIES = "()", "Weights(1)", "(Marks(), Weights(1))"


@pytest.fixture
def write(tmp_path):
    def write(memory, N):
        (tmp_path / "mine.py").write_text(TEACHER.format(memory=memory, N=N))
        return f"{tmp_path / 'mine.py'}:Mine"

    return write


@pytest.mark.parametrize("memory", MEMORIES)
def test_a_teacher_that_reads_only_m_has_one_span(memory, write):
    assert Assignment(Question(write(memory, "self.setting.m"))).spans_of_N(3) == [(1, 8)]


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("N", READS)
def test_any_look_at_N_keeps_the_spans_apart(memory, N, write):
    assert Assignment(Question(write(memory, N))).spans_of_N(3) == [(N, N) for N in range(1, 9)]


def test_bounding_does_not_hide_what_a_larger_N_does(write):
    assert sweep(write("Weights(1)", "self.setting.N"), 5).verdict == "violated"
