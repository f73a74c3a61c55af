"""What merging gives: loops that are solved exactly, and all that a value teacher gets."""

import random
from fractions import Fraction

import pytest
from support import EXAMPLES, ROOT, cli
from usercode.frames.writing import checked, values, written

from teachcert.checks import check
from teachcert.checks.question import Question
from teachcert.exact.budget import Limits
from teachcert.reference import HypothesisClass, Setting
from teachcert.reference.families import chain
from teachcert.usercode.evidence.history import first_state

LOOPS = [f"{EXAMPLES / name}:teach" for name in ("base_loop.py", "base_object.py")]


@pytest.mark.parametrize(
    ("body", "fails"),
    [
        ("while (e := rng.integers(3)) == 2:\n pass", Fraction(1, 2)),
        (
            "draw = rng.integers\nwhile (e := draw(8)) > 2:\n learner.report(retries=1)",
            "1/3",
        ),
        (
            "while True:\n e = rng.integers(3)\n if rng.random() < [0.25, 0.25, 0.5][e]:\n  break",
            Fraction(1, 4),
        ),
        ("e = 2\nwhile 0 < e < 5:\n e += int(rng.choice([-1, 1]))", Fraction(3, 5)),
        (
            "e = []\nwhile not e:\n for x in range(2):\n  if rng.random() < 0.5:\n   e.append(x)\n"
            "e = e[0]",
            Fraction(2, 3),
        ),
        (
            "e = 0\nfor _ in range(20):\n e += int(rng.integers(2))\ne -= 10",
            Fraction(184756, 2**20),
        ),
        ("while (e := rng.integers(4)) > 1:\n learner.send([])", Fraction(1, 2)),
    ],
    ids=["retry", "alias", "rejection", "ruin", "until some", "sum", "waits"],
)
def test_a_loop_is_solved_exactly(tmp_path, body, fails):
    result = checked(written(tmp_path, f"{body}\nif e == 0:\n raise GiveUp\nlearner.send([0])"))
    assert (result.verdict, result.epsilon, result.by_history) == ("proved", 0, None)
    assert result.fail_probability.low == result.fail_probability.high == Fraction(fails)


def test_pythons_generator_retries_too(tmp_path):
    body = "while (e := rng.choice('abc')) == 'c':\n pass\nif e == 'a':\n raise GiveUp"
    result = checked(written(tmp_path, f"{body}\nlearner.send([0])", "random.Random"))
    assert result.fail_probability.low == result.fail_probability.high == Fraction(1, 2)


@pytest.mark.parametrize(
    "body", ["while learner.errors():\n learner.send([])", "while rng.integers(2) < 2:\n pass"]
)
def test_a_loop_that_never_ends_is_refuted(tmp_path, body):
    assert checked(written(tmp_path, body)).claim("terminates").verdict == "violated"


@pytest.mark.parametrize("wait", ["pass", "learner.send([])"])
def test_a_counter_without_bound_is_cut_off(tmp_path, wait):
    body = f"n = 0\nwhile rng.random() < 0.25:\n n += 1; {wait}\nif n % 2:\n raise GiveUp"
    result = checked(written(tmp_path, f"{body}\nlearner.send([0])"), limits=Limits(seconds=20))
    assert result.verdict == "proved" and 0 < result.epsilon < 1e-12
    assert result.fail_probability.low <= Fraction(1, 5) <= result.fail_probability.high


def test_a_limit_names_the_variable_that_kept_draws_from_merging(tmp_path):
    body = "names = map(str, 'ab')\nrng.integers(64)\nrng.permutation(12)\nprint(*names)"
    result = checked(written(tmp_path, body))
    assert result.verdict == "unknown" and "map, in `names`" in result.limit


def test_dead_variables_do_not_keep_runs_apart(tmp_path):
    body = "for _ in range(12):\n x = rng.integers(3); y = [x for _ in 'a']; learner.send([])"
    assert checked(written(tmp_path, f"{body}\nlearner.send([0])")).states <= 15


def test_a_bug_behind_a_retry_is_stored_and_replayed(tmp_path):
    body = "e = 0\nwhile e < 12:\n e = e + 1 if rng.integers(2) else e"
    teacher, saved = written(tmp_path, body), tmp_path / "bug.json"
    found = cli("sweep", "--teacher", teacher, "--examples", 1, "--save", saved)
    again = cli("replay", saved, "--teacher", teacher)
    assert (found.exit_code, again.exit_code) == (1, 1)
    assert "leaves" not in again.output


@pytest.mark.parametrize("teacher", LOOPS)
def test_a_base_in_a_loop_has_the_values_of_base(teacher, tmp_path):
    rng = random.Random(0)
    errors = {tuple(sorted(rng.sample(range(5), rng.randint(1, 4)))) for _ in range(7)}
    cls = HypothesisClass.from_error_sets(sorted(errors), 5)
    mine, theirs = (check(one, cls, target="target").results[0] for one in (teacher, "base"))
    assert mine.by_history is None
    assert values(mine) == values(theirs)


def test_a_procedure_gets_a_certificate(tmp_path):
    cls, file = EXAMPLES / "powerset_3.csv", tmp_path / "proof.json"
    assert cli("check", cls, "--teacher", LOOPS[0], "--certificate", file).exit_code == 0
    assert cli("verify", cls, file, "--teacher", LOOPS[0]).exit_code == 0
    assert cli("verify", cls, file, "--teacher", written(tmp_path, "pass")).exit_code != 0


class Noting:
    """Draws everything, and notes by which method."""

    def __init__(self):
        self.methods = []

    def draws(self, law, times, method="draws"):
        self.methods.append(method)
        return frozenset(law)

    def draws_to_send(self, law, times):
        return self.draws(law, times, "draws_to_send")

    def pick(self, law):
        return next(iter(law))


@pytest.mark.parametrize(
    ("body", "whole"),
    [
        ("learner.send(DRAW)", True),
        ("learner.send(np.unique(DRAW).tolist())", True),
        ("s = set(DRAW)\nif not s:\n raise GiveUp\nlearner.send(s)", True),
        ("s = np.unique(DRAW)\nif len(s) > 0:\n learner.send(s)\nelse:\n raise GiveUp", True),
        ("s = np.unique(DRAW)\nif s.size == 1:\n raise GiveUp\nlearner.send(s)", False),
        ("s = np.unique(DRAW)\nif s.size > 1:\n learner.send(s)", False),
        ("s = np.unique(DRAW)\nlearner.send(s[:1])", False),
        ("s = np.unique(DRAW)\nlearner.send(s[s > 0])", False),
        ("s = set(DRAW)\nlearner.send(s - {1})", False),
        ("s = set(DRAW)\nlearner.report(size=len(s))\nlearner.send(s)", False),
        ("s = np.unique(DRAW)\nif setting.m or not s:\n learner.send(s)", False),
        ("s = set(DRAW)\nt = s\nt.pop()\nlearner.send(s)", False),
        ("[s := set(DRAW) for _ in 'a']\nlearner.send([min(s)])", False),
        ("while not (s := set(DRAW) - {0}):\n pass\nlearner.send(sorted(s))", True),
        ("f = lambda: s\ns = set(DRAW)\nlearner.send(s)\nlearner.send(f())", False),
        ("sorted = lambda s: [min(s)]\ns = set(DRAW)\nlearner.send(sorted(s))", False),
        ("len = max\ns = set(DRAW)\nif len(s):\n learner.send(s)", False),
    ],
)
def test_a_set_is_drawn_to_be_sent_only_if_nothing_looks_inside(tmp_path, body, whole):
    teacher = written(tmp_path, body.replace("DRAW", "rng.choice(learner.errors(), size=3)"))
    subject, chance = Question(teacher).subject(Setting(2, 2)), Noting()
    first_state(subject, 2).respond(frozenset({0, 1}), chance)
    assert ("draws_to_send" in chance.methods) == whole


def test_a_set_that_is_kept_for_a_later_round_is_not_taken_for_any_other(tmp_path):
    body = "s = set(rng.choice(3, size=2))\nlearner.send([])\nlearner.send(s)\nraise GiveUp"
    result = checked(written(tmp_path, body), "012")
    assert result.expected_examples.low == result.expected_examples.high == Fraction(5, 3)


@pytest.mark.parametrize("teacher", LOOPS)
def test_a_base_in_a_loop_is_checked_on_a_wide_class(teacher):
    mine, theirs = (check(one, chain(32), target="target").results[0] for one in (teacher, "base"))
    assert "blocks" in mine.reductions
    assert values(mine) == values(theirs)


def test_a_pause_within_a_round_remembers_the_errors(tmp_path):
    body = "while rng.random() < 0.5:\n pass\nlearner.send(learner.errors())\nlearner.send([0, 1])"
    assert checked(written(tmp_path, body), "0 1").verdict == "proved"


VOTING = """
from teachcert import procedure

@procedure
def teach(setting, learner, rng):
    while wrong := learner.errors():
        votes = 0
        for _ in range(7):
            votes += int(rng.integers(2))
            learner.report(coins=1)
        learner.send([wrong[0] if votes > 3 else wrong[-1]])

def patient(view, chance):
    assert all(step.figures == (("coins", 7),) for step in view.steps)
    return view.allowed[0 if len(view.steps) < 2 else -1]
"""


def test_a_learner_does_not_see_where_the_checker_pauses(tmp_path):
    (path := tmp_path / "voting.py").write_text(VOTING)
    cls = HypothesisClass.from_error_sets([[0], [1], [2]], 3)
    (result,) = check(f"{path}:teach", cls, target="target", learner=f"{path}:patient").results
    assert (result.verdict, result.max_examples.low) == ("proved", 2)


OTHER_VOTING = """
@procedure
def sometimes(setting, learner, rng, needed=4):
    while wrong := learner.errors():
        votes = 7 * int(rng.integers(2))
        if rng.integers(2):
            votes = 0
            for _ in range(7):
                votes += int(rng.integers(2))
        learner.send([wrong[0] if votes >= needed else wrong[-1]])
"""


@pytest.mark.parametrize(("needed", "verdict"), [(4, "proved"), (5, "violated")])
def test_like_does_not_compare_the_checkers_pauses(needed, verdict, tmp_path):
    (path := tmp_path / "voting.py").write_text(VOTING + OTHER_VOTING)
    cls = HypothesisClass.from_error_sets([[0, 1]], 2)
    asked = {"like": f"{path}:teach", "parameters": {"needed": needed}, "target": "target"}
    assert check(f"{path}:sometimes", cls, **asked).verdict == verdict


UNLUCKY = """
from teachcert.reference import GiveUp, procedure

@procedure
def teach(setting, learner, rng):
    while wrong := learner.errors():
        votes = 0
        for _ in range(7):
            votes += int(rng.integers(2))
        if votes == 7 and rng.random() < 0.5:
            raise GiveUp
        learner.send([wrong[0]])
"""


@pytest.mark.parametrize(("votes", "status"), [("7", 1), ("8", 0)])
def test_a_counterexample_that_was_stored_without_pauses_replays(votes, status, tmp_path):
    (path := tmp_path / "old.py").write_text(UNLUCKY.replace("== 7", f"== {votes}"))
    stored = ROOT / "tests" / "stored" / "counterexample-2-procedure.json"
    assert cli("replay", stored, "--teacher", f"{path}:teach").exit_code == status
