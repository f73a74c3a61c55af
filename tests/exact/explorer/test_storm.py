"""A second opinion: Storm's exact engine on the exported game."""

from fractions import Fraction

import pytest
from support import EXAMPLES, cli, cli_json

from teachcert.exact.explorer.drn import QUERIES

stormpy = pytest.importorskip("stormpy", reason="needs the storm extra")

LOOPING = """
from dataclasses import dataclass
from fractions import Fraction
from teachcert.reference import Accept, Fail, Send

@dataclass(frozen=True)
class Guess:
    setting: object

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if chance.coin(Fraction(len(wrong), 7)):
            return Fail()
        return Send(frozenset({chance.pick({0: Fraction(1, 3), 1: Fraction(2, 3)})}), self)
"""


def storms_values(path):
    model = stormpy.build_model_from_drn[stormpy.Rational](path)
    formulas = stormpy.parse_properties("; ".join(QUERIES))
    results = (stormpy.model_checking(model, f, only_initial_states=True) for f in formulas)
    return [Fraction(str(result.get_value(model.initial_states[0]))) for result in results]


@pytest.mark.parametrize(
    "options",
    [
        "warmuth.csv --target b00011 --teacher base",
        "warmuth.csv --target b00011 --teacher base --symmetry off",
        "warmuth.csv --target b00011 --teacher close",
        "warmuth.csv --target b00011 --teacher nonrealizable --set rate=1 --without-target",
        "powerset_3.csv --target empty --teacher threshold",
        "powerset_3.csv --target empty --teacher rand",
        "powerset_3.csv --target empty --teacher agno",
        "powerset_3.csv --target empty --teacher err",
        "powerset_3.csv --target empty --teacher looping.py:Guess",
    ],
)
def test_storm_finds_the_same_fractions(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "looping.py").write_text(LOOPING)
    file, *rest = options.split()
    assert cli("export", EXAMPLES / file, *rest, "--output", "game.drn").exit_code == 0
    (ours,) = cli_json("check", EXAMPLES / file, *rest, status=int("Guess" in options))["results"]
    expected = [Fraction(ours[key]["low"]) for key in ("fail_probability", "expected_examples")]
    assert storms_values(tmp_path / "game.drn") == expected


def test_an_unfinished_game_is_not_written(tmp_path):
    options = "--target", "b00011", "--teacher", "base", "--max-states", 5
    result = cli("export", EXAMPLES / "warmuth.csv", *options, "--output", tmp_path / "game.drn")
    assert (result.exit_code, list(tmp_path.iterdir())) == (3, [])
