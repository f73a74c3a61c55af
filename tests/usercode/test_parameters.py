"""Parameters arrive as they were typed, and `verify` insists on all that it is given."""

from fractions import Fraction
from pathlib import Path

import pytest
from support import cli, cli_json

from teachcert.checks import Question
from teachcert.checks.question import parse_parameters
from teachcert.checks.sweeps import sweep
from teachcert.reference import InputError

TEACHERS = '''
from dataclasses import dataclass
from fractions import Fraction
from teachcert.reference import Accept, GiveUp, Send, procedure

@procedure
def teach(setting, learner, rng, share=0, N=2):
    """In floats, a tenth and two tenths are more than three tenths."""
    while wrong := learner.errors():
        if share + 2 * share > Fraction(3, 10) or N > 8:
            raise GiveUp
        learner.send(wrong[:1])

@dataclass(frozen=True)
class Value:
    setting: object
    share: Fraction = Fraction(1)
    rate: float = 0.5
    cost: float | None = None
    odds: float = Fraction(1, 2)
    greedy: bool = True
    rule: str = "1"
    tries: int | str = "auto"

    def respond(self, wrong, chance):
        return Send(wrong, self) if wrong else Accept()

def make(setting, level="auto", **options):
    return teach(setting, **options)

def undecorated(setting, learner, rng):
    pass
'''
CHECK = "check", "class.hgr", "--teacher", "mine.py:teach"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(TEACHERS)
    Path("class.hgr").write_text("p hs 2 2\n2\n1 2\n")


@pytest.mark.parametrize(
    ("assignment", "status"), [("share=0.1", 1), ("share=1/10", 0), ("N=8", 0), ("N=9", 1)]
)
def test_the_verdict_is_about_the_value_that_was_typed(assignment, status):
    assert cli(*CHECK, "--set", assignment).exit_code == status


@pytest.mark.parametrize(
    ("teacher", "assignment", "value"),
    [
        ("mine.py:teach", "share=1.0", 1.0),
        ("mine.py:teach", "share=1e-3", 0.001),
        ("mine.py:teach", "share=3", 3),
        ("mine.py:teach", "N=1e1", 10),
        ("mine.py:Value", "share=0.1", Fraction(1, 10)),
        ("mine.py:Value", "rate=0.1", 0.1),
        ("mine.py:Value", "cost=0.1", 0.1),
        ("mine.py:Value", "odds=0.1", Fraction(1, 10)),
        ("mine.py:Value", "rule=none", "none"),
        ("mine.py:Value", "rule=01", "01"),
        ("mine.py:Value", "tries=2", 2),
        ("mine.py:make", "level=3", 3),
        ("mine.py:make", "share=0.1", 0.1),
        ("nonrealizable", "rate=2.0", 2),
    ],
)
def test_the_type_of_a_number(teacher, assignment, value):
    (found,) = Question(teacher, parse_parameters([assignment])).parameters.values()
    assert (type(found), found) == (type(value), value)


@pytest.mark.parametrize("typed", ["0.05", "1/20", "0.0", "0"])
def test_a_stored_parameter_keeps_its_type(typed):
    claim = "--claim", "fail_probability <= share"
    assert (
        cli(*CHECK, *claim, "--set", f"share={typed}", "--certificate", "proof.json").exit_code == 0
    )
    assert cli_json("verify", "class.hgr", "proof.json", *CHECK[2:])["parameters"] == {
        "share": typed
    }


@pytest.mark.parametrize("assignment", ["cost=None", "cost=none", "greedy=No", "greedy=off"])
def test_text_that_would_count_as_true_is_refused(assignment):
    result = cli("check", "class.hgr", "--teacher", "mine.py:Value", "--set", assignment)
    assert (result.exit_code, "would arrive as text" in result.output) == (2, True)


def test_a_proof_for_one_learner_is_none_for_a_model():
    claim = "--claim", "max_examples <= 1"
    assert cli(*CHECK, *claim).exit_code == 1
    assert cli(*CHECK, *claim, "--learner", "first", "--certificate", "proof.json").exit_code == 0
    verify = "verify", "class.hgr", "proof.json", *CHECK[2:]
    assert cli(*verify).exit_code == 0
    assert cli(*verify, "--model", "worst-case", "--learner", "first").exit_code == 0
    assert "one learner first" in cli_json(*verify, "--model", "worst-case", status=1)["reason"]


def test_a_function_that_lacks_the_decorator_gets_a_hint():
    result = cli("check", "class.hgr", "--teacher", "mine.py:undecorated")
    assert (result.exit_code, "put @procedure above it" in result.output) == (2, True)


DEFAULTS = """
from teachcert import procedure

@procedure
def teach(setting, learner, rng, k=2, max_tries=1, N=8, rule=None):
    while wrong := learner.errors():
        learner.report(tries=1)
        learner.send(wrong[:k])
"""


@pytest.mark.parametrize(
    "claim", ["tries <= max_tries", "max_examples <= k*TS", "fail_probability <= 1/N"]
)
def test_a_parameter_at_its_default_is_not_read_as_something_else(claim, tmp_path):
    (tmp_path / "defaults.py").write_text(DEFAULTS)
    teacher = f"{tmp_path / 'defaults.py'}:teach"
    with pytest.raises(InputError, match="is also a parameter"):
        Question(teacher, claims=[claim])
    with pytest.raises(InputError, match="is also a parameter"):
        sweep(teacher, 1, maximize=claim.partition("<=")[2])
    assert Question(teacher, claims=["tries <= 2*TS"]).all_claims
