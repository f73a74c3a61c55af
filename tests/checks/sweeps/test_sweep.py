from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from support import EXAMPLES, cli, cli_json

from teachcert.checks import Bound, Claim
from teachcert.checks.sweeps import dispatch, families, sweep
from teachcert.checks.sweeps.families import every_family, random_families
from teachcert.exact.explorer import Limits, Most
from teachcert.reference import InputError
from teachcert.reference.task import members
from teachcert.reference.teachers.base import base

MINE = f"{Path(__file__).parent / 'sweep_teachers.py'}:"


@pytest.mark.parametrize(("m", "count"), [(1, 2), (2, 6), (3, 40), (4, 1992)])
def test_the_known_numbers_of_classes(m, count):
    def counted(without_target, up_to_renaming):
        return len(every_family(m, without_target=without_target, up_to_renaming=up_to_renaming))

    assert (counted(False, True), counted(True, True)) == (count, count - 1)
    assert (counted(False, False), counted(True, False)) == (2 ** (2**m - 1), 2 ** (2**m - 1) - 1)


def test_renamings_of_the_representatives_are_all_classes():
    def families(up_to_renaming):
        return every_family(3, without_target=False, up_to_renaming=up_to_renaming)

    renamed = {
        tuple(sorted(sum(1 << new[e] for e in members(mask)) for mask in family))
        for family in families(True)
        for new in permutations(range(3))
    }
    assert renamed == set(families(False))


def test_base_is_proved_with_its_closest_and_vacuous_classes():
    answer = cli_json("sweep", "--teacher", "base", "--examples", 3)
    assert (answer["verdict"], answer["classes"], answer["method"]) == ("proved", 48, "enumeration")
    assert "counterexample" not in answer
    claims = {claim["name"]: claim for claim in answer["claims"]}
    assert claims["correct"]["vacuous_classes"] == 3  # the target alone, once for each m
    assert claims["examples"]["vacuous_classes"] == 48
    assert claims["terminates"]["vacuous_classes"] == 3  # with no rival, nothing is evidence
    closest = claims["fail_probability"]["closest"]
    assert (closest["error_sets"], closest["worst"]) == ([[], [0]], "1/16")  # 4 draws at 1/2


def test_without_the_target():
    swept = sweep("nonrealizable", 3, without_target=True)
    assert (swept.verdict, swept.classes) == ("proved", 1 + 5 + 39)


@pytest.mark.parametrize(
    ("teacher", "options", "classes", "renaming"),
    [
        ("OneMistake", {}, 138, "unused"),
        ("Declared", {}, 48, "verified"),
        ("Declared", {"symmetry": False}, 138, "unused"),
        ("FirstMistake", {}, 138, "unused"),
    ],
)
def test_renaming_needs_a_true_declaration(teacher, options, classes, renaming):
    swept = sweep(MINE + teacher, 3, **options)
    assert (swept.verdict, swept.classes, swept.sizes[-1].renaming) == ("proved", classes, renaming)


def test_a_false_declaration_hides_no_violation():
    swept = sweep(MINE + "BlindToTheLast", 3)
    assert swept.counterexample.error_sets == [[], [2]]
    assert "not used from m = 3 on" in swept.notes[0]


def test_a_declaration_too_large_to_verify_is_not_used_unless_asked_for(monkeypatch):
    monkeypatch.setattr(dispatch, "REPLIES_TO_COMPARE", 4)
    command = "sweep", "--teacher", MINE + "Declared", "--examples", 2
    by_default, on_its_word = cli_json(*command), cli_json(*command, "--symmetry", "on")
    assert (by_default["classes"], by_default["condition"]) == (10, None)
    assert on_its_word["classes"] == 8
    verdict = cli(*command, "--symmetry", "on").stdout.splitlines()[-1]
    assert on_its_word["condition"] in verdict


def test_a_claim_in_python_may_tell_examples_apart():
    def bounds(context):
        return [Bound(Most("examples"), 0 if (1,) in context.task.errors else 9)]

    swept = sweep("base", 2, claims=[Claim("mine", "mine", "here", bounds)])
    assert swept.counterexample.error_sets == [[], [1]]


@pytest.mark.parametrize("examples", [2, 8])
@pytest.mark.parametrize(
    ("teacher", "claim", "m", "error_sets", "told"),
    [
        ("AlwaysZero", "terminates", 2, [[], [1]], "can loop forever"),
        ("Waits", "correct", 1, [[], [0]], "The teacher accepts"),
    ],
)
def test_loops_and_wrong_accepts_are_found(examples, teacher, claim, m, error_sets, told):
    answer = cli_json("sweep", "--teacher", MINE + teacher, "--examples", examples, status=1)
    found = answer["counterexample"]
    assert (found["claim"], found["m"], found["error_sets"]) == (claim, m, error_sets)
    assert any(told in line for line in found["story"])
    assert not any(claim["verdict"] == "proved" for claim in answer["claims"])


def test_conformance_is_swept():
    assert sweep(f"{EXAMPLES}/doubler_mended.py:Doubler", 2, like="base").verdict == "proved"
    assert sweep(MINE + "Declared", 2, like="base").counterexample.claim == "like"


@pytest.mark.parametrize("method", ["enumeration", "bounding", "random"])
@pytest.mark.parametrize("claim", ["max_exmaples <= 2", "max_examples <= 1/k"])
def test_a_claim_that_no_class_could_judge_is_an_error(claim, method):
    with pytest.raises(InputError, match="cannot"):
        sweep("base", 2, claims=[claim], method=method, samples=3)


def test_a_claim_that_some_classes_leave_out_is_counted():
    output = cli("sweep", "--teacher", "base", "--examples", 2, "--claim", "n/TS <= 4").output
    assert "is left out 2 times" in output


def test_the_verdict_names_a_claim_that_was_left_out():
    text = cli("sweep", "--teacher", "base", "--examples", 3, "--set", "omega=2").stdout
    assert text.endswith("Left out in places: fail_probability.\n")


def test_a_random_search_never_proves_and_says_what_it_is():
    arguments = "sweep", "--teacher", "base", "--examples", 2, "--method", "random", "--samples", 5
    answer = cli_json(*arguments, status=3)
    assert (answer["verdict"], answer["classes"], answer["method"]) == ("unknown", 0, "random")
    assert {claim["verdict"] for claim in answer["claims"]} == {"unknown"}
    assert "That is no proof" in cli(*arguments).output


def test_random_classes_follow_the_seed():
    one, again, other = (list(random_families(7, 9, s, without_target=True)) for s in (1, 1, 2))
    assert one == again != other
    assert not any(0 in family for family in one)


def test_a_random_find_is_shrunk():
    found = sweep(MINE + "FailsOnFive", 5, method="random", samples=12).counterexample
    assert found.error_sets == [[], [0, 1, 2, 3, 4]]


def test_limits_give_unknown():
    swept = sweep(MINE + "Endless", 3, limits=Limits(states=50))
    assert (swept.verdict, len(swept.sizes)) == ("unknown", 1)
    assert "50 states" in swept.limit
    for examples in 4, 8:
        arguments = "--teacher", "base", "--examples", examples, "--time-limit", 0.05
        assert "time limit of 0.05 s" in cli_json("sweep", *arguments, status=3)["limit"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--teacher", MINE + "Raises", "--examples", 6], "That was on the class {} {0,1}"),
        (["--teacher", MINE + "UsesRandom", "--examples", 6], "randomness outside"),
        (["--teacher", "base", "--examples", 0], "from 1 to 64"),
        (["--teacher", "base", "--examples", 5, "--method", "enumeration"], "up to 4"),
        (["--teacher", "base", "--examples", 1, "--save", "no/such/folder.json"], "cannot write"),
        (["--teacher", "base", "--examples", 1, "--scheduler", " "], "empty"),
    ],
)
def test_bad_input(arguments, message):
    result = cli("sweep", *arguments)
    assert result.exit_code == 2
    assert message in result.output


def test_a_reference_teacher_that_a_user_starts_askew_gets_every_class():
    def askew(setting):
        teacher = base(setting)
        last = setting.m - 1
        return replace(teacher, W=teacher.W.updated({last: teacher.W[last] / 2}))

    assert [size.classes for size in sweep(askew, 2).sizes] == [2, 8]


def test_a_search_draws_classes_only_as_it_needs_them(monkeypatch):
    drawn, draw = [], families.random_families

    def counted(*arguments, **options):
        return (drawn.append(family) or family for family in draw(*arguments, **options))

    monkeypatch.setattr(families, "random_families", counted)
    swept = sweep("base", 2, method="random", samples=1_000_000)
    assert [size.sampled for size in swept.sizes] == [1, 7]
    assert len(drawn) <= 4000
