"""A check leaves a teacher's module as it found it."""

from support import class_of

from teachcert.checks import check
from teachcert.reference import Accept, Send

TABLE = ORIGINAL = ()


class Lazy:
    def __init__(self, setting):
        pass

    def respond(self, wrong, chance):
        global TABLE, LATE
        TABLE = TABLE or (0, 1)
        LATE = TABLE
        return Send(wrong, self) if wrong else Accept()


def test_a_global_gets_its_value_back_and_a_new_one_is_removed():
    assert check(Lazy, class_of("0 1")).verdict == "proved"
    assert TABLE is ORIGINAL
    assert "LATE" not in globals()
