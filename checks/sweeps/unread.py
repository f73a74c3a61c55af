"""Showing that a teacher never looks at N, so that one exploration serves every N.

It is started on a setting that notes each look at anything but m, and is then asked all that it
can be asked on the class of all subsets. With the target in the class, that is all that a monotone
model can ask on any class.
"""

from typing import Any

from teachcert.checks.question import Question
from teachcert.checks.sweeps.families import task_of
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.terms.game import Game
from teachcert.reference import InputError, Setting
from teachcert.reference.models import LearnerModel
from teachcert.usercode.evidence.subject import StartOver

MAX_POSITIONS = 20_000

_looks = 0
"""At any such setting, so that a copy of one counts too."""


class _Watchful(Setting):
    def __getattribute__(self, name: str) -> Any:
        global _looks
        if name == "__class__":
            return Setting
        if name != "m":
            _looks += 1
        return object.__getattribute__(self, name)


def never_reads_N(
    question: Question, setting: Setting, model: LearnerModel, budget: Budget
) -> bool:
    """False unless every reply was seen."""
    from teachcert.exact.explorer.exploration import explored

    watchful, m, before = _Watchful(setting.m, setting.N), setting.m, _looks
    try:
        teacher = question.subject(watchful)
        if not (model.monotone and teacher.by_value):
            return False
        game = Game.of(teacher, task_of(tuple(range(1 << m)), m), model, "off")
        modest = Budget(Limits(MAX_POSITIONS, budget.seconds_left))
        whole = _looks == before and (found := explored(game, modest)).limit is None
        return whole and not found.epsilon and _looks == before
    except (InputError, LimitReached, StartOver):
        return False
