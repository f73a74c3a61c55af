"""`teachcert prune`, as a user runs it."""

import pytest
from support import EXAMPLES, cli, cli_json

THRESHOLDS = EXAMPLES / "thresholds_8.csv"

HOARDER = """
from teachcert.reference.pruning import Keep, Prune

class Hoarder(Prune):
    def move(self):
        print("noise")
        return Keep(frozenset(self.brief.examples))
"""


@pytest.fixture
def star(tmp_path):
    """Example 1 teaches alone, and so do examples 2 and 3 together."""
    path = tmp_path / "star.hgr"
    path.write_text("p hs 3 2\n1 2\n1 3\n")
    return path


def test_the_order_decides_between_minimal_and_minimum(star):
    [result] = cli_json("prune", star)["results"]
    assert (result["kept"], result["ts"], result["verdict"]) == ([["2", "3"]], 1, "proved")
    assert cli_json("prune", star, "--examples", "3, 2,1")["results"][0]["kept"] == [["1"]]


@pytest.mark.parametrize("teacher", ["agno", "base", "rand"])
def test_a_threshold_keeps_only_its_two_neighbours(teacher):
    results = cli_json("prune", THRESHOLDS, "--sent-by", teacher)["results"]
    assert sorted(len(result["kept"][0]) for result in results) == [1, 1] + [2] * 7


def test_a_set_that_does_not_teach_is_pointed_out(star):
    assert "it leaves h2 consistent" in cli("prune", star, "--examples", "2").output


def test_a_users_broken_pruner_exits_with_1(star, tmp_path):
    (tmp_path / "mine.py").write_text(HOARDER)
    arguments = "prune", star, "--pruner", f"{tmp_path}/mine.py:Hoarder"
    claims = cli_json(*arguments, status=1)["results"][0]["claims"]
    assert [claim["verdict"] for claim in claims] == ["proved", "proved", "violated"]
    assert "Then 1 can be dropped." in cli(*arguments).output


@pytest.mark.parametrize("limit", [("--max-states", 1), ("--time-limit", 1e-9)])
def test_a_limit_exits_with_3(limit):
    result = cli("prune", THRESHOLDS, *limit)
    assert (result.exit_code, "proved" in result.output) == (3, False)


def test_bad_usage_exits_with_2(star):
    assert cli("prune", star, "--examples", "9").exit_code == 2
    assert cli("prune", star, "--examples", "1", "--sent-by", "agno").exit_code == 2
