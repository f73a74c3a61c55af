"""Every kind of learner model, in every command, beside a plain enumeration of the runs."""

import csv
import json
import re
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path
from random import Random
from runpy import run_path

import pytest
from checks.own_models import Outside, Pairs, Patient, Sticky
from enumeration import (
    LEARNERS,
    Learner,
    any_of,
    best,
    consistent,
    figures,
    figures_in,
    random_rows,
    rows_of,
    with_last_answer,
)
from support import EXAMPLES, ROOT, class_of, cli, cli_json, with_rows

from teachcert.checks import Question, check, run
from teachcert.checks.counterexamples import (
    counterexample_in,
    pytest_source,
    replay,
    shrunk,
    write_counterexample,
)
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import Limits
from teachcert.reference import InputError, Setting
from teachcert.reference.teachers.base import base

OWN = f"{ROOT / 'tests' / 'checks' / 'own_models.py'}:"
PATIENT = Patient(None)


def sticky(rows, sent, last):
    left = consistent(rows, sent)
    later = [h for h in left if h > (last or 0)]
    return any_of([last] if last in left else later or left or [0])


def wavering(rows, sent, last):
    slip = Fraction(1, 3)
    return [
        {h: 1} if last in (None, h) else {h: 1 - slip, last: slip}
        for h in consistent(rows, sent) or [0]
    ]


def nearby(rows, sent):
    left = consistent(rows, sent) or [0]
    return any_of([h for h in left if sum(map(int.__ne__, rows[0], rows[h])) <= 2] or left)


def biased(rows, sent):
    left = consistent(rows, sent) or [0]
    return [{h: Fraction(h + 1, sum(other + 1 for other in left)) for h in left}]


MODELS = {
    **{name: LEARNERS[name] for name in ("ordered", "window:1", "window:2", "noisy:1/4")},
    **dict.fromkeys(["Sticky", "Mutable", "Outside"], with_last_answer(sticky)),
    "Wavering": with_last_answer(wavering),
    "Nearby": Learner(nearby),
    "Biased": Learner(biased),
}


def named(model):
    return model if model in LEARNERS else OWN + model


PARAMETERS = {"base": {"N": 2}, "close": {"N": 2}, "threshold": {"rate": 1}}
PARAMETERS |= {"nonrealizable": {"rate": 1}, "residual": {"r": 2}, "rand": {}}


def test_the_values_of_release_0_1_1():
    with (ROOT / "tests" / "stored" / "values-0.1.1.tsv").open() as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    assert len({row["model"] for row in table}) == 5
    for row in table:
        teacher, model = row.pop("teacher"), row.pop("model")
        rows = [tuple(map(int, word)) for word in row.pop("rows").split()]
        report = check(teacher, **with_rows(rows), model=model, parameters=PARAMETERS[teacher])
        for name, text in row.items():
            worst = getattr(report.results[0], name)
            assert str(worst.low) == str(worst.high) == text, (teacher, model, rows, name)


@pytest.mark.parametrize("model", MODELS)
def test_check(model):
    rng = Random(model)
    for labels, with_target in (2, True), (2, False), (3, True):
        rows = random_rows(rng, 3, labels, with_target, most=2 if model == "Outside" else 4)
        maker, teacher = ("base", base(Setting(3, 2))) if labels == 3 else (Patient, PATIENT)
        question = Question(maker, {"N": 2}, model=named(model), fresh=True)
        report = check(question, **with_rows(rows))
        assert figures_in(report.results[0]) == figures(teacher, rows, MODELS[model]), rows
        assert bool(report.results[0].by_history) == (model in ("Mutable", "Outside"))


@pytest.mark.parametrize("model", ["ordered", "window:1", "Nearby", "Biased"])
def test_batches(model):
    rows = random_rows(Random(model), 3, most=3)
    result = check(Pairs, **with_rows(rows), model=named(model)).results[0]
    assert figures_in(result) == figures(Pairs(None), rows, MODELS[model])


@pytest.mark.parametrize(
    ("command", "model"),
    [("check", "noisy:1/4"), *product(["check", "run"], ["Sticky", "Wavering"])],
)
def test_a_model_with_no_law_for_batches_says_so(model, command):
    options = "--teacher", OWN + "Pairs", "--model", named(model), "--target", "empty"
    result = cli(command, EXAMPLES / "powerset_3.csv", *options)
    assert (result.exit_code, "cannot give a batch" in " ".join(result.stderr.split())) == (2, True)


def test_each_target_is_checked_for_a_model_that_sees_order():
    rows = [(0, 0), (1, 1), (1, 0), (0, 1)]  # every target sees the same error sets
    report = check(Patient, with_rows(rows)["cls"], model="ordered")
    for target, result in zip(rows, report.results, strict=True):
        seen = [tuple(map(int.__xor__, row, target)) for row in rows]
        assert figures_in(result) == figures(PATIENT, seen, MODELS["ordered"])


def test_loops_that_a_forgetful_learner_makes():
    lowest = OWN + "Lowest"

    forgets, slips = (check(lowest, class_of("- 0 1"), model=m) for m in ("window:1", "noisy:1/4"))
    assert forgets.results[0].claim("terminates").worst.low == 1
    assert check(lowest, class_of("- 0 1"), model="window:2").results[0].max_rounds.high == 3
    # The target comes with probability 1/12 while a rival is left, and a new rival with 11/12 or,
    # once one is sent, 10/12. So the mean is 11/12 · (1 + 10/11).
    assert (slips.verdict, slips.results[0].expected_examples.low) == ("proved", Fraction(7, 4))


ON_TWO = [
    list(order)
    for text in ("-", "- 0", "- 1", "- 01", "- 0 1", "- 0 01", "- 1 01", "- 0 1 01")
    for order in permutations(rows_of(text, 2))
]


@pytest.mark.parametrize("model", ["ordered", "window:2", "noisy:1/4", "Biased"])
def test_sweep(model):
    means = [figures(PATIENT, rows, MODELS[model])["mean"] for rows in ON_TWO]
    below, at = (
        sweep(Patient, 2, model=named(model), claims=[f"expected_examples {sign} {max(means)}"])
        for sign in ("<", "<=")
    )
    assert (below.verdict, at.verdict) == ("violated", "proved")
    assert below.counterexample.verdict.worst.low == max(means)


@pytest.mark.parametrize("model", ["ordered", "Sticky"])
def test_no_class_bounds_another_for_such_a_model(model):
    assert sweep("base", 2, model=named(model), method="bounding").verdict == "unknown"


@pytest.mark.parametrize("model", MODELS)
def test_sampled_answers_are_legal(model):
    rows, learner = rows_of("0 01 - 12 2", 3), MODELS[model]
    runs = run(Patient, **with_rows(rows), model=named(model), runs=20).results[0].runs
    assert max(one.rounds for one in runs) >= 3
    for one in runs:
        memory = learner.memory
        for step in one.steps:
            assert any(step.offered[0] in lottery for lottery in learner.lotteries(rows, memory))
            memory = learner.remember(memory, step.offered[0], frozenset(step.examples))


@pytest.mark.parametrize(
    ("model", "options"),
    [("ordered", {}), ("Biased", {}), ("noisy:1/4", {"learner": "first"})],
)
def test_sampled_runs_have_the_law(model, options):
    rows, count = rows_of("0 01 - 12 2", 3), 1000
    first = MODELS[model]._replace(lotteries=lambda *known: MODELS[model].lotteries(*known)[:1])
    p = figures(PATIENT, rows, first)["fail"]
    sample = run(Patient, **with_rows(rows), model=named(model), runs=count, **options).results[0]
    assert (sample.failed - count * p) ** 2 < 16 * count * p * (1 - p)  # four standard deviations


@pytest.mark.parametrize("model", ["ordered", "window:1", "noisy:1/4", "Mutable", "Wavering"])
@pytest.mark.parametrize("rows", [rows_of("01 0 - 1", 2), [(1, 2), (2, 0), (0, 0), (0, 1)]])
def test_a_counterexample_replays_and_its_test_keeps_the_order(model, rows, tmp_path):
    worst = figures(PATIENT, rows, MODELS[model])["fail"]
    question = Question(OWN + "Patient", claims=[f"fail_probability < {worst}"], model=named(model))
    asked = with_rows(rows)
    found = counterexample_in(check(question, **asked), question, asked["cls"], False)
    write_counterexample(found, path := tmp_path / "bug.json")
    again = replay(path, OWN + "Patient", model=None if model in LEARNERS else named(model))
    assert (again.reproduced, again.departure) == (True, None)
    assert again.result.fail_probability.low == worst
    (tmp_path / "test_bug.py").write_text(pytest_source(shrunk(found)))
    (test,) = (v for k, v in run_path(tmp_path / "test_bug.py").items() if k.startswith("test_"))
    with pytest.raises(AssertionError, match="violates"):
        test()


def in_turn(rows, memory):
    allowed = best(rows, memory[0])
    return any_of([allowed[(1 + memory[1]) % len(allowed)]])


ONE_LEARNER = {
    "first": Learner(lambda rows, sent: any_of(best(rows, sent)[:1])),
    OWN + "in_turn": Learner(in_turn, lambda m, h, new: (m[0] | new, m[1] + 1), (frozenset(), 0)),
}


@pytest.mark.parametrize("learner", ONE_LEARNER, ids=["first", "in_turn"])
def test_one_deterministic_learner(learner):
    rng = Random(0)
    for labels, with_target in product([2, 3], [True, False]):
        rows = random_rows(rng, 3, labels, with_target)
        result = check(Patient, **with_rows(rows), learner=learner).results[0]
        assert figures_in(result) == figures(PATIENT, rows, ONE_LEARNER[learner])
    most = max(figures(PATIENT, rows, ONE_LEARNER[learner])["fail"] for rows in ON_TWO)
    assert sweep(Patient, 2, learner=learner).sizes[-1].extremes.fail_probability == most


def test_a_learner_with_outside_memory_is_loaded_afresh():
    rows = rows_of("0 1 01", 2)
    result = check(
        Question(Patient, learner=OWN + "counting", fresh=True), **with_rows(rows)
    ).results[0]
    assert figures_in(result) == figures(PATIENT, rows, ONE_LEARNER[OWN + "in_turn"])
    assert (result.claim("succeeds").run.ending, "`ASKED`" in result.by_history) == ("fail", True)


def test_a_model_in_this_process_may_have_no_outside_memory():
    assert check(Patient, class_of("- 0"), model=Sticky).verdict == "proved"
    for _ in range(2):
        assert "`SENT`" in check(Patient, class_of("- 0"), model=Outside).results[0].limit


@pytest.mark.parametrize("model", ["window:2", "noisy:1/4", "Sticky"])
def test_the_papers_claims_are_left_out_where_their_model_does_not_hold(model):
    result = check("base", class_of("- 0 1"), model=named(model)).results[0]
    assert {claim.name for claim in result.claims} == {"correct", "terminates", "succeeds"}
    assert "learner" in dict(result.left_out)["fail_probability"]


MINE = """
from fractions import Fraction
import random
from teachcert.reference import Offer

class Mine:
    def __init__(self, task):
        pass

    def told(self, examples):
        return {told}

    def answers(self):
        return {answers}
"""
FAULTS = {
    "[]": "offers nothing",
    "None": "not a list",
    "Offer(0, self)": "not a list",
    "[0]": "no Offer and no lottery",
    "[Offer(2, self)]": "offers 2, which is no hypothesis",
    "[Offer(-1, self)]": "offers -1, which is no hypothesis",
    "[Offer('h1', self)]": "offers 'h1', which is no hypothesis",
    "[Offer(0, None)]": "None is no learner model",
    "[{}]": "sums to 0, not 1",
    "[{Offer(0, self): Fraction(1, 2)}]": "sums to 1/2, not 1",
    "[{Offer(0, self): 2, Offer(1, self): -1}]": "no law: it holds -1",
    "[{Offer(0, self): 0.5, Offer(1, self): 0.5}]": "no law: it holds 0.5",
    "[{Offer(7, self): 1}]": "offers 7, which is no hypothesis",
    "[1 / 0]": "ZeroDivisionError",
}
COMMANDS = {"check": ["-"], "run": ["-"], "sweep": ["--examples", 1]}


def refusal(*arguments):
    result = cli(*arguments, stdin="p hs 1 1\n1\n")
    assert result.exit_code == 2, result.output
    return " ".join(result.stderr.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_faulty_model_gets_its_cause_named(command, tmp_path):
    path = tmp_path / "mine.py"
    options = command, *COMMANDS[command], "--teacher", OWN + "Patient", "--model", f"{path}:Mine"
    for answers, cause in FAULTS.items():
        path.write_text(MINE.format(told="self", answers=answers))
        assert cause in refusal(*options), answers
    path.write_text(MINE.format(told="None", answers="[Offer(0, self)]"))
    assert "None is no learner model" in refusal(*options)
    path.write_text(MINE.format(told="self", answers="[Offer(int(random.random() < 0.1), self)]"))
    assert command == "run" or "randomness" in refusal(*options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model window:0", "whole number of rounds"),
        ("--model window:1/2", "whole number of rounds"),
        ("--model window", "window:J"),
        ("--model window:J", "number"),
        ("--model noisy:2", "from 0 to 1"),
        ("--model noisy:-1/2", "from 0 to 1"),
        ("--model nothing", "no learner model"),
        ("--model OWN:Missing", "no class or function Missing"),
        ("--model OWN:Patient", "told and answers"),
        ("--learner uniform", "sample this one with run"),
        ("--learner adversary", "sample this one with run"),
        ("--learner first --model window:1", "single learner"),
    ],
)
def test_a_bad_option_gets_its_cause_named(options, cause):
    assert cause in refusal(
        "check", "-", "--teacher", "base", *(word.replace("OWN:", OWN) for word in options.split())
    )


LENDER = """
from teachcert.reference.teachers.base import base

def strong(setting):
    return base(setting)

def narrow(setting):
    return base(setting, omega=1)

class WithClaims:
    claims = ["max_examples <= TS"]

    def __new__(cls, setting):
        return base(setting)

CLAIMS = ["max_rounds <= n", "max_examples <= TS"]
"""


@pytest.mark.parametrize(
    ("option", "name", "claim", "verdict"),
    [
        ("--like", "strong", "like", "proved"),
        ("--like", "narrow", "like", "violated"),
        ("--claims-of", "strong", "doublings", "proved"),
        ("--claims-of", "WithClaims", "max_examples <= TS", "violated"),
        ("--claims-of", "CLAIMS", "max_examples <= TS", "violated"),
    ],
)
def test_like_and_claims_of_take_a_file(option, name, claim, verdict, tmp_path):
    (tmp_path / "lender.py").write_text(LENDER)
    options = "--teacher", f"{tmp_path}/lender.py:strong", option, f"{tmp_path}/lender.py:{name}"
    status = int(verdict == "violated")
    answer = cli_json("check", "-", *options, status=status, stdin="p hs 2 1\n1 2\n")
    assert {one["name"]: one["verdict"] for one in answer["results"][0]["claims"]}[claim] == verdict
    assert cli_json("sweep", "--examples", 2, *options, status=status)["verdict"] == verdict


@pytest.mark.parametrize(
    "name", ["mine.py:Mine", "mine:Mine", "window:Mine", "window:mine.py:Mine"]
)
def test_no_stored_file_loads_the_code_that_it_names(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in "mine.py", "mine", "window", "window:mine.py":
        Path(file).write_text("open('loaded', 'w')\n")
    sample = json.loads((ROOT / "tests" / "stored" / "counterexample-1.json").read_text())
    for key in "teacher", "claims_of", "like", "model", "learner":
        Path("bug.json").write_text(json.dumps(sample | {"teacher": "base", key: name}))
        said = refusal("replay", "bug.json")
        assert "never chooses" in said
    for key in "teacher", "model":
        header = {"format": "teachcert-log", "version": 1, "teacher": "base", key: name}
        Path("log").write_text(json.dumps(header) + '\n{"offered": "target", "reply": "accept"}\n')
        assert name in refusal("audit", "-", "log")
    assert not Path("loaded").exists()


@pytest.mark.parametrize("model", ["window:1", "noisy:1/4", "Wavering"])
def test_logged_runs_are_legal_for_their_model_alone(model, tmp_path):
    cls, log = EXAMPLES / "powerset_3.csv", tmp_path / "log"
    own = [] if model in LEARNERS else ["--model", named(model)]
    options = "--teacher", OWN + "Patient", "--target", "empty", "--model", named(model)
    options += "--learner", "uniform"
    cli_json("run", cls, *options, "--runs", 40, "--log", log)
    assert cli_json("audit", cls, log, *own)["verdict"] == "consistent"
    assert "the learner is at fault" in refusal("audit", cls, log, "--model", "worst-case")


def test_the_manuals_table_of_who_survives_whom():
    def cell(teacher, model):
        asked = {"target": "empty", "model": model, "limits": Limits(states=150)}
        try:
            result = check(teacher, EXAMPLES / "powerset_3.csv", **asked).results[0]
        except InputError:
            return "refused"
        if violated := [claim.name for claim in result.claims if claim.verdict == "violated"]:
            return f"violates `{', '.join(violated)}`"
        if result.verdict == "unknown":
            return "unknown"
        fail = result.fail_probability.high
        return "survives" + f", P(FAIL) {float(fail):.2f}" * (fail > Fraction(1, 100))

    page = (ROOT / "docs" / "learners.md").read_text(encoding="utf-8").partition("## Which")[2]
    head, _, *rows = (line[2:-2].split(" | ") for line in page.splitlines() if line[:1] == "|")
    listed = {name: row[1:] for row in rows for name in re.findall("`(.*?)`", row[0])}
    assert listed == {name: [cell(name, model[1:-1]) for model in head[1:]] for name in TEACHERS}


def falls_back(view, chance):
    try:
        return view.allowed[chance.below(len(view.allowed))]
    except Exception:
        return view.allowed[0]


@pytest.mark.parametrize(
    "learner", [falls_back, lambda view, chance: view.allowed[-(type(view.teacher) is str)]]
)
def test_a_learner_cannot_hide_that_it_looked_at_chance_or_the_teacher(learner):
    with pytest.raises(InputError, match="neither `chance` nor"):
        check("base", EXAMPLES / "powerset_3.csv", target="empty", learner=learner)


def test_a_learner_cannot_change_the_transcript():
    def popping(view, chance):
        if view.steps:
            view.steps.pop()
        return view.allowed[0]

    for command in check, run:
        with pytest.raises(InputError, match="has no attribute 'pop'"):
            command("base", class_of("0 1 -"), learner=popping)


def test_a_sweep_cannot_cover_a_learner_that_goes_by_names():
    def latest(view, chance):
        return max(view.allowed, key=view.task.names.__getitem__)

    with pytest.raises(InputError, match="cannot try all names"):
        sweep("base", 2, learner=latest)


def test_a_report_names_the_model_that_one_learner_is_held_to():
    asked = "--teacher", "base", "--learner", "first", "--model", "ordered"
    assert "of the model ordered" in cli("check", EXAMPLES / "powerset_3.csv", *asked).stdout
