"""A report says so where a newcomer could take a result for more than it is."""

import pytest
from support import EXAMPLES, cli

TEACHERS = """
from dataclasses import dataclass
from teachcert.reference import Accept, Fail, Send

@dataclass(frozen=True)
class GivesUp:
    setting: object
    def respond(self, wrong, chance):
        return Fail()

@dataclass(frozen=True)
class Dawdles:
    setting: object
    rounds: int = 0
    def respond(self, wrong, chance):
        sent = wrong if self.rounds == 100 else frozenset()
        return Send(sent, Dawdles(self.setting, self.rounds + 1)) if wrong else Accept()
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(TEACHERS)
    return tmp_path / "mine.py"


@pytest.mark.parametrize(
    "command", [("check", EXAMPLES / "powerset_3.csv"), ("sweep", "--examples", 1)]
)
def test_giving_up_earns_no_proof(command, mine):
    result = cli(*command, "--teacher", f"{mine}:GivesUp", "--claim", "max_examples <= TS")
    assert result.exit_code == 1
    assert "succeeds" in result.stdout.splitlines()[-1]


def test_a_sweep_says_what_it_did_not_test():
    arguments = "sweep", "--teacher", "nonrealizable", "--examples", 1
    printed = cli(*arguments, "--claim", "max_examples <= m").stdout
    untested = printed.splitlines()[-1].partition(" vacuous (")[2].partition(")")[0]
    assert "max_examples <= m" in untested and "terminates" not in untested
    assert "have k = 0" in printed
    assert "have k = 0" not in cli(*arguments, "--without-target").stdout


def test_a_long_counterexample_is_abridged(mine):
    arguments = "--teacher", f"{mine}:Dawdles", "--claim", "max_rounds <= 100"
    lines = cli("sweep", "--examples", 1, *arguments).stdout.splitlines()
    assert len(lines) < 85 and any("Round 101" in line for line in lines)


def test_dimensions_say_which_way_the_matrix_was_read():
    text = ";a;b\np;0;1\nq;1;1\n"
    assert "the rows (p, q)" in cli("dimensions", "-", stdin=text).stdout
    assert "the columns (a, b)" in cli("dimensions", "-", "--transpose", stdin=text).stdout
