"""The manual is enough to write a checker, and the stored samples of each version verify."""

import json
import re
from dataclasses import dataclass, replace
from fractions import Fraction as F

import pytest
from checks.certificates.stranger import Game, Rejected
from support import EXAMPLES, ROOT, class_of, cli

from teachcert.checks import ProofRejected, check, verify
from teachcert.checks.sweeps import sweep, verify_sweep
from teachcert.reference import Accept, Again, Fail, HypothesisClass, Send, Setting
from teachcert.reference.teachers.agno import agno
from teachcert.reference.teachers.base import base

STORED = ROOT / "tests" / "stored"


@dataclass(frozen=True)
class Mixed:
    """It makes each kind of call, with laws whose places are not their items."""

    setting: Setting
    mood: int = 1
    thought: bool = False

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if not self.thought:
            mood = (
                chance.pick({5: 0, 3: F(1, 3), 2: F(2, 3)}) if chance.coin(F(1, 2)) else self.mood
            )
            return Again(replace(self, mood=mood, thought=True))
        law = {e: F(1, self.mood + len(wrong)) for e in sorted(wrong, reverse=True)}
        seen = chance.draws(law, 2)
        return Send(seen, replace(self, thought=False)) if seen else Fail()


class Stored:
    """A real certificate, with what `check` found, and the two checkers on any edit of it."""

    def __init__(self, path, maker, sets, claims=(), without_target=False, **parameters):
        self.path, self.maker, self.cls = path, maker, class_of(sets)
        options = {"claims": claims, "parameters": parameters, "without_target": without_target}
        (self.found,) = check(maker, self.cls, certificate=path, **options).results
        self.text, self.task = path.read_text(), self.cls.task(without_target=without_target)
        self.teacher = maker(Setting(self.task.m, self.found.constants["N"]), **parameters)
        self.game = json.loads(self.text)["targets"]["target"]["game"]

    def bounds(self, change=lambda game: None):
        document = json.loads(self.text)
        change((proof := document["targets"]["target"])["game"])
        self.path.write_text(json.dumps(document))
        game = Game(proof, self.teacher, self.task.m, self.task.errors, str(self.found.model))
        return {fact: game.bound(fact) for fact in ["cut_probability", *self.game["facts"]]}

    def ours(self):
        return verify(self.cls, self.path, self.maker).results[0]


CLAIMS = ["max_examples <= 4", "expected_examples <= 3", "P(examples > 2) < 1/2"]
QUESTIONS = {
    "a tail": lambda path: Stored(path, Mixed, "- 01 12 3", CLAIMS),
    "renamings": lambda path: Stored(path, base, "- 01 12 02 3 23", ["max_rounds <= 9"]),
    "a cut": lambda path: Stored(path, agno, "- 0 01", N0=2),
    "from below": lambda path: Stored(
        path, base, "- 01 12", ["max_examples >= 3", "P(examples >= 2) > 1/2"]
    ),
    "no target": lambda path: Stored(path, base, "0 01 12", CLAIMS[:1], without_target=True),
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    return {name: make(folder / name) for name, make in QUESTIONS.items()}


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_stranger_finds_the_bounds_that_verify_does(name, stored):
    bounds, compared = stored[name].bounds(), 0
    for claim in stored[name].ours().claims:
        fact = claim.bound and str(claim.bound.quantity).replace("> 2)", "> 2/1)")
        if fact in bounds and claim.bound.quantity.opening is None:
            assert bounds[fact] == claim.worst.uncut
            truth = stored[name].found.claim(claim.name).worst.uncut
            assert truth <= bounds[fact] <= truth * (1 + F(1, 10**6))
            compared += 1
    assert compared


def test_the_samples_have_what_they_are_named_for(stored):
    assert 0 < stored["a tail"].bounds()["P(examples > 2/1)"] < F(1, 2)
    assert any("names" in link for link in stored["renamings"].game["links"])
    assert 0 < stored["a cut"].bounds()["cut_probability"] <= stored["a cut"].found.epsilon
    bounds = stored["from below"].bounds()
    assert bounds["max_examples, from below"] == 3
    assert bounds["P(examples >= 2/1), from below"] == bounds["P(examples >= 2/1)"] > F(1, 2)


def scaled(fact, factor, which=-1):
    def change(game):
        key = list(values := game["facts"][fact]["values"])[which]
        values[key] = "{}/{}".format(*(F(values[key]) * factor).as_integer_ratio())

    return change


def renamed(names):
    return lambda game: next(one for one in game["links"] if "names" in one).update(names=names)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a tail", scaled("P(examples > 2/1)", F(99, 100))),
        ("a tail", scaled("expected_examples", F(99, 100))),
        ("a tail", scaled("max_examples", F(99, 100))),
        ("a tail", lambda game: game["facts"]["endless_probability"]["ranks"].clear()),
        ("a tail", lambda game: game["facts"]["fail_probability"]["values"].update({"0": None})),
        ("a tail", lambda game: game["positions"].pop()),
        ("a tail", lambda game: game["positions"].reverse()),
        ("a tail", lambda game: game["positions"][0].update(chance=[True, 0])),
        ("a tail", lambda game: game.update(links=[{**game["positions"][0], "to": 0}])),
        ("renamings", renamed([0, 0, 0, 0])),
        ("renamings", renamed([0, 1, 2, 3])),
        ("renamings", lambda game: game["links"].clear()),
        ("renamings", lambda game: game["links"][0].update(to=0)),
        ("renamings", lambda game: game["links"][0].update(to=10**6)),
        ("a cut", scaled("cut_probability", F(1, 2))),
        ("a cut", lambda game: game["facts"].pop("cut_probability")),
        ("from below", scaled("max_examples, from below", 2)),
        ("from below", scaled("P(examples >= 2/1), from below", F(101, 100))),
        ("from below", lambda game: game["facts"]["max_examples, from below"]["ranks"].clear()),
    ],
)
def test_both_checkers_reject_a_damaged_certificate(name, change, stored):
    with pytest.raises(Rejected):
        stored[name].bounds(change)
    with pytest.raises(ProofRejected):
        stored[name].ours()


def test_a_stranger_can_check_each_class_of_a_sweep(tmp_path):
    claims, path = ["max_rounds <= n"], tmp_path / "sweep.json"
    assert sweep("base", 3, method="bounding", claims=claims, certificate=path).verdict == "proved"
    capped = {}
    for m, size in enumerate(json.loads(path.read_text())["sizes"], 1):
        assert size["method"] == "bounding"
        for one in size["classes"]:
            game = Game(one["proof"], base(Setting(m, one["N"])), m, one["error_sets"])
            bounds = {fact: game.bound(fact) for fact in game.facts}
            capped |= {fact: bounds[fact] for fact in bounds if fact.startswith("max_rounds, cap")}
    assert capped["max_rounds, cap 1"] == 2


def test_the_manuals_example_is_a_certificate(tmp_path):
    page = (ROOT / "docs" / "verdict-certificates.md").read_text(encoding="utf-8")
    code, text = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("python", "json"))
    (source := tmp_path / "hasty.py").write_text(code)
    (path := tmp_path / "proof.json").write_text(text)
    cls = HypothesisClass.from_error_sets([(0,), (1,)], 2)
    (result,) = verify(cls, path, f"{source}:Hasty").results
    assert result.claim("fail_probability <= 7/16").worst.high == F(7, 16)
    exec(code, names := {"__name__": __name__})
    proof = json.loads(text)["targets"]["target"]
    game = Game(proof, names["Hasty"](Setting(2, 3)), 2, [[0], [1], []])
    assert [game.bound(fact) for fact in game.facts] == [F(7, 16), 0]


DOUBLER = f"{EXAMPLES / 'doubler_mended.py'}:Doubler"
CLASS = STORED / "check-certificate-1.hgr"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("name", "teacher"), [("base", None), ("agno", None), ("doubler", DOUBLER)]
)
def test_a_stored_certificate_of_a_check_verifies(name, teacher, version):
    verified = verify(CLASS, STORED / f"check-certificate-{version}-{name}.json", teacher)
    assert (verified.verdict, verified.proved_afresh) == ("proved", version == 1)


@pytest.mark.parametrize(
    ("method", "m", "version"),
    [("bounding", 4, 1), ("enumeration", 2, 1), ("bounding", 3, 2), ("enumeration", 2, 2)],
)
def test_a_stored_certificate_of_a_sweep_verifies(method, m, version):
    swept = verify_sweep(STORED / f"sweep-certificate-{version}-{method}.json")
    assert (swept.verdict, len(swept.sizes), swept.proved_afresh) == ("proved", m, version == 1)


def test_version_1_is_proved_afresh_and_so_only_if_it_is_true(tmp_path):
    sample, path = STORED / "check-certificate-1-base.json", tmp_path / "proof.json"
    assert "afresh" in cli("verify", CLASS, sample).stdout
    assert "afresh" not in cli("verify", CLASS, STORED / "check-certificate-2-base.json").stdout
    document = json.loads(sample.read_text())
    document["asked"]["claims"].append("max_examples < 1")
    path.write_text(json.dumps(document))
    with pytest.raises(ProofRejected, match="violated"):
        verify(CLASS, path)
    with pytest.raises(ProofRejected, match="another class"):
        verify(class_of("- 0"), sample)
