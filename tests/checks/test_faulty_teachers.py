"""A teacher that breaks the protocol gets its cause named: no pass, and no false counterexample."""

import cProfile
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from textwrap import indent

import pytest
from support import class_of, cli, cli_json

from teachcert.checks import check
from teachcert.checks.pruning import check_pruning
from teachcert.reference import Accept, Again, Send, Setting, TeacherError
from teachcert.reference.pruning import Prune

CLASS = "p hs 2 2\n1\n2\n"
TEMPLATE = """
import random, secrets, time
import numpy as np
from dataclasses import dataclass, field, replace
from fractions import Fraction
from teachcert.reference import Accept, Again, Fail, Send

calls, omega = [], None
private = random.Random(1)

@dataclass(frozen=True)
class Mine:
    setting: object
    {fields}

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
{body}
"""


def write(tmp_path, body, fields=""):
    path = tmp_path / "mine.py"
    path.write_text(TEMPLATE.format(fields=fields, body=indent(body, " " * 8)))
    return f"{path}:Mine"


SEND = "\nreturn Send(wrong, self)"
FAULTS = {
    "random": ("random.random()" + SEND, "", "randomness outside `chance`"),
    "numpy": ("np.random.rand()" + SEND, "", "randomness outside `chance`"),
    "secrets": ("secrets.randbelow(2)" + SEND, "", "randomness outside `chance`"),
    "a rare branch": (
        "if private.random() < 1e-9: return Accept()" + SEND,
        "",
        "randomness outside `chance`",
    ),
    "the clock": (
        "return Send(wrong, self, {'ns': time.perf_counter_ns()})",
        "",
        "not repeatable",
    ),
    "a float coin": ("chance.coin(0.5)" + SEND, "", "Write Fraction(1, 3)"),
    "a float equal to a rational": (
        "chance.draws({0: Fraction(1, 2)}, 1)\nchance.draws({0: 0.5}, 1)" + SEND,
        "",
        "not exact",
    ),
    "a swallowed error": (
        "try: chance.coin(2)\nexcept Exception: pass" + SEND,
        "",
        "between 0 and 1",
    ),
    "too little mass": ("chance.pick({0: Fraction(1, 2)})" + SEND, "", "sums to 1/2, not 1"),
    "too much mass": ("chance.draws({0: 1, 1: 1}, 1)" + SEND, "", "sums to 2, above 1"),
    "negative mass": ("chance.pick({0: 2, 1: -1})" + SEND, "", "holds -1, below 0"),
    "example m": ("return Send(frozenset({2}), self)", "", "out of range"),
    "example -1": ("return Send(frozenset({-1}), self)", "", "out of range"),
    "no reply": ("return None", "", "returned None"),
    "no next teacher": ("return Send(wrong, None)", "", "is no teacher"),
    "a negative figure": ("return Fail({'cost': -1})", "", "cannot be negative"),
    "a float figure": ("return Fail({'cost': 0.5})", "", "not exact"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_cause_is_named(fault, tmp_path):
    body, fields, cause = FAULTS[fault]
    result = cli("check", "-", "--teacher", write(tmp_path, body, fields), stdin=CLASS)
    assert result.exit_code == 2, result.output
    assert cause in result.stderr


def test_a_cache_by_hand_is_a_memory(tmp_path):
    teacher = write(tmp_path, "self.known[wrong] = min(wrong)" + SEND, "known = {}")
    for command in ("check", "-"), ("sweep", "--examples", 2):
        assert cli(*command, "--teacher", teacher, stdin=CLASS).exit_code == 3
        assert cli(*command, "--teacher", teacher, "--fresh", stdin=CLASS).exit_code == 0


LATCHES = {
    "omega": "global omega\nif omega is None: omega = len(wrong)\nmost = omega",
    "Mine.omega": "Mine.omega = most = getattr(Mine, 'omega', len(wrong))",
    "calls": "calls[:] = calls or [len(wrong)]\nmost = calls[0]",
    "Mine.known": "most = self.known['inner'].setdefault('omega', len(wrong))",
}


@pytest.mark.parametrize("place", LATCHES)
def test_a_global_that_is_set_once_gives_the_verdict_of_fresh_code(place, tmp_path):
    # In a new process, a learner that offers one error and then two makes it fail.
    body = LATCHES[place] + "\nif len(wrong) > most: return Fail()" + SEND
    teacher = write(tmp_path, body, "known = {'inner': {}}")
    answer = cli_json(
        "check", "-", "--teacher", teacher, "--fresh", status=1, stdin="p hs 3 2\n2 3\n1\n"
    )
    assert f"it changes `{place}`" in answer["results"][0]["by_history"]
    # On two examples no fresh run fails, but a second run in one process can.
    assert "each run is on freshly loaded code" in answer["results"][0]["by_history"]
    for method in "enumeration", "bounding":
        refused = cli("sweep", "--examples", 2, "--teacher", teacher, "--method", method)
        assert (refused.exit_code, f"`{place}`" in refused.output) == (3, True)


def test_a_pruner_may_not_remember_other_runs_either():
    first = []

    class Stale(Prune):
        def hear(self, answer):
            first[:] = first or [answer]
            return super().hear(first[0])

    assert "changes `first`" in check_pruning(class_of("0 12"), pruner=Stale).limit


def test_a_cache_whose_key_is_too_short_hides_no_failure(tmp_path):
    body = """\
if self.known.setdefault(wrong, self.count): return Fail()
return Send(wrong, replace(self, count=1))"""
    teacher = write(tmp_path, body, "count: int = 0\n    known = {}")
    (result,) = cli_json("check", "-", "--teacher", teacher, "--fresh", status=1, stdin=CLASS)[
        "results"
    ]
    assert result["fail_probability"]["low"] == "1/1"


def test_states_that_hold_false_and_zero_stay_apart(tmp_path):
    body = """\
if self.last is not False and self.last == 0: return Fail()
return Send(wrong, replace(self, last=min(wrong)))"""
    teacher = write(tmp_path, body, "last: int = False")
    (result,) = cli_json("check", "-", "--teacher", teacher, status=1, stdin=CLASS)["results"]
    assert Fraction(result["fail_probability"]["low"]) == 1


def test_a_teacher_that_raises_gets_its_traceback_and_the_run(tmp_path):
    body = "1 / (1 - self.count)\nreturn Send(wrong, replace(self, count=1))"
    teacher = write(tmp_path, body, "count: int = 0")
    result = cli("check", "-", "--teacher", teacher, stdin=CLASS)
    assert result.exit_code == 2
    for part in (
        'mine.py", line',
        "ZeroDivisionError",
        "Round 1: the learner offers h1",
        "answer h2",
    ):
        assert part in result.stderr
    assert "explorer" not in result.stderr


def test_no_empty_run_is_announced(tmp_path):
    result = cli("check", "-", "--teacher", write(tmp_path, "1 / 0"), stdin=CLASS)
    assert "It happened on the first answer, h" in result.stderr
    assert "led there" not in result.stderr


def test_an_instance_is_not_offered_as_a_teacher(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("class Mine: pass\ninst = Mine()\n")
    for name, told in ("inst", "is an instance of Mine"), ("Typo", "it defines Mine\n"):
        assert told in cli("check", "-", "--teacher", f"{path}:{name}", stdin=CLASS).stderr


def test_a_loop_is_not_termination(tmp_path):
    teacher = write(tmp_path, "return Send(frozenset({0}), self)")
    (result,) = cli_json("check", "-", "--teacher", teacher, status=1, stdin=CLASS)["results"]
    (violated,) = (claim for claim in result["claims"] if claim["verdict"] == "violated")
    assert (violated["name"], violated["run"]["ending"]) == ("terminates", "loop")
    assert violated["run"]["steps"][violated["run"]["loop_start"]]["offered"] == ["h2"]
    assert result["max_rounds"] is None


def test_a_loop_that_chance_leaves_is_solved_exactly(tmp_path):
    body = """\
x = chance.pick({'stay': Fraction(1, 2), 'send': Fraction(2, 5), 'fail': Fraction(1, 10)})
return Fail() if x == 'fail' else Send(wrong if x == 'send' else frozenset(), self)"""
    (result,) = cli_json("check", "-", "--teacher", write(tmp_path, body), stdin=CLASS)["results"]
    # Each of two hypotheses is ruled out with probability 4/5.
    assert result["fail_probability"] == {"low": "9/25", "high": "9/25"}
    assert result["expected_examples"] == {"low": "36/25", "high": "36/25"}


def test_what_a_teacher_prints_stays_out_of_the_json(tmp_path):
    teacher = write(tmp_path, "print('thinking')" + SEND)
    assert cli_json("check", "-", "--teacher", teacher, stdin=CLASS)["verdict"] == "proved"


def test_a_teacher_can_be_checked_under_a_profiler(tmp_path):
    with cProfile.Profile():
        report = cli_json("check", "-", "--teacher", write(tmp_path, SEND), stdin=CLASS)
    assert report["verdict"] == "proved"


@pytest.mark.parametrize("hand_over", [Again, partial(Send, frozenset())])
def test_a_teacher_may_not_switch_to_batches(hand_over):
    """Whether symmetry may be used is decided from the first state."""

    @dataclass(frozen=True)
    class Pairs:
        batch_size = 2

        def respond_to_batch(self, batch, chance):
            return Accept()

    @dataclass(frozen=True)
    class Switches:
        setting: Setting

        def respond(self, wrong, chance):
            return hand_over(Pairs())

    with pytest.raises(TeacherError, match="batch_size = 1"):
        check(Switches, class_of("0 1"))


@pytest.mark.parametrize("W", ["Weights(0.125)", "(1, 1)"])
def test_a_reference_teacher_with_a_users_faulty_field_is_bad_input(W, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from dataclasses import replace\nfrom teachcert.reference import Weights\n"
        "from teachcert.reference.teachers.nonrealizable import nonrealizable\n"
        f"def mine(setting): return replace(nonrealizable(setting), W={W})"
    )
    said = cli("check", "-", "--teacher", f"{tmp_path}/mine.py:mine", stdin="p hs 2 1\n1 2\n")
    assert said.exit_code == 2
