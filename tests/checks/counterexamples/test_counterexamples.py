import json
import shutil
import subprocess
from enum import IntEnum, StrEnum
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from enumeration import LEARNERS, figures, figures_in
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import EXAMPLES, ROOT, class_of, cli, cli_json

from teachcert.checks import Question, check
from teachcert.checks.counterexamples import (
    Counterexample,
    counterexample_dot,
    counterexample_in,
    pytest_source,
    read_counterexample,
    replay,
    shrunk,
    write_counterexample,
)
from teachcert.checks.testing import classes
from teachcert.exact.explorer import Limits
from teachcert.reference import Accept, HypothesisClass, InputError, Send, Setting
from teachcert.reference.teachers.base import base

BUGGY, MENDED = (f"{EXAMPLES / name}.py:Doubler" for name in ("doubler", "doubler_mended"))
MINE = f"{ROOT / 'tests' / 'checks' / 'sweeps' / 'sweep_teachers.py'}:"
SAMPLE = ROOT / "tests" / "stored" / "counterexample-1.json"
AWKWARD = ['a"b\\', "x\nraise SystemExit", "'''\"\"\"", "[red]<b>&lt;\\N", "\x1b[2J\u2028é\rz"]


def found_on(cls, teacher, without_target=False, target=None, **asked):
    question = Question(teacher, **asked)
    report = check(question, cls, without_target=without_target, target=target)
    return counterexample_in(report, question, cls, without_target)


def generated_test(source):
    names = {}
    exec(source, names)
    (test,) = (value for name, value in names.items() if name.startswith("test_"))
    return test


@settings(max_examples=15)
@given(classes(4, 6, min_rivals=3))
def test_no_part_of_a_shrunk_class_breaks_the_claim(cls):
    asked = {"claims": ["max_rounds <= 2"]}
    # Three rounds need a rival that is right on the lowest mistake of another.
    wrong = [errors for errors in cls.task().errors if errors]
    breaks = any(min(first) not in second for first in wrong for second in wrong)
    found = found_on(cls, MINE + "lowest", **asked)
    assert (found is not None) == breaks
    assume(breaks)
    small = shrunk(found)
    assert small.size == (2, 3, 3)  # three rounds need two rivals, told apart by two examples
    assert set(small.task.names) <= set(cls.names)
    rivals = small.error_sets[1:]
    for fewer in combinations(rivals, len(rivals) - 1):
        assert not found_on(HypothesisClass.from_error_sets(fewer, 2), MINE + "lowest", **asked)


def test_shrinking_keeps_the_target_out_and_admits_running_out_of_time():
    found = found_on(class_of("01 12 0123"), "nonrealizable", True, claims=["max_examples <= 1"])
    assert shrunk(found).error_sets == [[0, 1]]
    assert shrunk(found, seconds=0).cut_short


def test_the_run_stops_where_the_bound_is_passed():
    found = found_on(
        class_of("- 0 1 2"), MINE + "lowest", claims=["max_examples <= m - 2 + 9*(3-m)"]
    )
    small = shrunk(found)
    assert (small.verdict.worst.low, small.verdict.run.rounds) == (2, 2)
    assert "So far, examples = 2." in small.story()


def test_a_failure_is_told_by_its_likeliest_run_and_not_by_bad_luck():
    small = shrunk(found_on(class_of("- 1"), BUGGY, claims_of="base"))
    assert [(step.reply, step.examples) for step in small.verdict.run.steps] == [
        ("send", (0,)),
        ("fail", ()),
    ]


CASES = {
    "probability": (BUGGY, "- 1 02", {"claims_of": "base"}),
    "conformance": (BUGGY, "- 1 02", {"like": "base"}),
    "loop": (MINE + "AlwaysZero", "- 0 1", {}),
    "wrong accept": (MINE + "Waits", "- 0", {}),
    "formula": ("base", "- 0 1", {"claims": ["max_examples + max_rounds <= 3"]}),
    "no run": ("base", "- 0 1", {"claims": ["TS <= 1"]}),
    "again": ("agno", "- 0", {"claims": ["P(restarts > 0) <= 0"]}),
    "batches": ("rand", "- 0", {"claims": ["max_examples < 1"]}),
    "smooth": (
        "close",
        "- 01",
        {
            "parameters": {"alpha": Fraction(1, 4)},
            "model": "smooth:1/4",
            "claims": ["fail_probability <= 0"],
        },
    ),
    "no target": ("nonrealizable", "01", {"claims": ["max_examples <= 1"], "without_target": True}),
}


@pytest.mark.parametrize("case", CASES)
def test_each_kind_is_stored_replayed_drawn_and_tested(case, tmp_path):
    teacher, text, asked = CASES[case]
    small = shrunk(found_on(class_of(text), teacher, **asked))
    write_counterexample(small, path := tmp_path / "bug.json")
    stored, run = read_counterexample(path).run, small.verdict.run
    assert (stored and (stored.steps, stored.story())) == (run and (run.steps, run.story()))
    again = replay(path, teacher)
    assert (again.verdict, again.reproduced, again.departure) == ("violated", True, None)
    assert again.counterexample.story() == small.story()
    assert cli("replay", path, "--teacher", teacher).exit_code == 1
    assert counterexample_dot(small).startswith("digraph")
    with pytest.raises(AssertionError, match="violates"):
        generated_test(pytest_source(small))()


def test_the_mended_teacher_passes_the_test_and_the_replay():
    small = shrunk(found_on(class_of("- 1 02"), BUGGY, claims_of="base"))
    generated_test(pytest_source(small).replace("doubler.py", "doubler_mended.py"))()
    answer = cli_json("replay", SAMPLE, "--teacher", MENDED)
    assert (answer["verdict"], answer["reproduced"]) == ("proved", False)
    assert "reply 1" in answer["departure"]


def test_the_version_1_sample_replays():
    answer = cli_json("replay", SAMPLE, "--teacher", BUGGY, status=1)
    assert (answer["reproduced"], answer["departure"]) == (True, None)
    assert answer["counterexample"]["error_sets"] == [[], [1]]


def test_the_version_2_sample_replays_against_its_learner():
    sample = SAMPLE.with_name("counterexample-2.json")
    assert json.loads(sample.read_text())["learner"] == "first"
    assert cli_json("replay", sample, status=1)["reproduced"]


@pytest.mark.parametrize("name", ["Base", "base"])
def test_a_users_code_is_never_replayed_as_its_namesake_of_ours(name, tmp_path):
    def hasty(setting):
        return Hasty()

    hasty.__name__, path = name, tmp_path / "bug.json"
    write_counterexample(found_on(class_of("- 0"), hasty), path)
    assert "never chooses code" in cli("replay", path).stderr
    assert replay(path, hasty).reproduced
    path.write_text(path.read_text().replace(f"<{name}>", "Base"))  # as 0.1.1 wrote it
    assert "never chooses code" in cli("replay", path).stderr
    assert replay(path, hasty).reproduced


class Hasty:
    def respond(self, wrong, chance):
        return Accept()


@pytest.mark.parametrize("value", [StrEnum("Mode", "quick").quick, IntEnum("Mode", "quick").quick])
def test_a_parameter_that_would_come_back_as_another_is_not_stored(value, tmp_path):
    found = found_on(class_of("- 0"), lambda setting, mode: Hasty(), parameters={"mode": value})
    with pytest.raises(InputError, match="cannot be stored"):
        write_counterexample(found, tmp_path / "bug.json")


def test_a_counterexample_replays_from_standard_input():
    assert cli_json("replay", "-", "--teacher", BUGGY, status=1, stdin=SAMPLE.read_text())[
        "reproduced"
    ]


def test_a_replay_names_the_runs_that_it_did_not_explore(tmp_path):
    found = found_on(class_of("- 0 1"), "base", claims=["fail_probability <= 1/10^9"])
    write_counterexample(found, path := tmp_path / "bug.json")
    stored = json.loads(path.read_text()) | {"teacher": "agno"}
    path.write_text(json.dumps(stored))
    assert "proved on this class, except with probability" in cli("replay", path).output


def test_three_labels_survive(tmp_path):
    cls = HypothesisClass.from_array([[0, 0], [1, 0], [2, 0]], names="tab")
    asked = {"model": "uniform", "claims": ["expected_examples <= 1/2"]}
    small = shrunk(found_on(cls, MINE + "lowest", target="t", **asked))
    assert (small.size[:2], small.verdict.worst.low) == ((1, 3), Fraction(2, 3))
    write_counterexample(small, tmp_path / "bug.json")
    assert replay(tmp_path / "bug.json", MINE + "lowest").reproduced
    with pytest.raises(AssertionError, match="violates"):
        generated_test(pytest_source(small))()


class PicksPairs:
    def __init__(self, setting):
        pass

    def respond(self, wrong, chance):
        chance.draws({("a", 1): Fraction(1, 2), "1": Fraction(1, 2)}, 1)
        return Accept() if chance.pick({frozenset({1}): 1}) else Send(wrong, self)


def test_a_teachers_own_items_replay(tmp_path):
    write_counterexample(found_on(class_of("- 0"), PicksPairs), tmp_path / "bug.json")
    assert replay(tmp_path / "bug.json", PicksPairs).departure is None


def test_a_file_never_chooses_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("open('loaded', 'w')\n")
    for key in "teacher", "claims_of", "like", "model":
        document = json.loads(SAMPLE.read_text()) | {"teacher": "base", key: "mine.py:Teacher"}
        Path("bug.json").write_text(json.dumps(document))
        assert cli("replay", "bug.json").exit_code == 2
    assert not Path("loaded").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_alike(encoding, tmp_path):
    (tmp_path / "bug.json").write_text(SAMPLE.read_text(), encoding, newline="\r\n")
    assert read_counterexample(tmp_path / "bug.json").task == read_counterexample(SAMPLE).task


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLE.read_text()[:200], "nor JSON"),
        ("[" * 100_000, "nor JSON"),
        ("[]", "is not a teachcert-counterexample"),
        (SAMPLE.read_text().replace('"version": 1', '"version": 3'), "later teachcert"),
        (SAMPLE.read_text().replace('"m": 2', '"m": 10000000000'), "damaged"),
        (SAMPLE.read_text().replace('"claim": "fail', '"claim": "no'), "no such claim"),
    ],
    ids=range(6),
)
def test_damage_is_named(text, message, tmp_path):
    (tmp_path / "bug.json").write_text(text)
    with pytest.raises(InputError, match=message):
        replay(tmp_path / "bug.json", "base")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


WORDS = [
    "",
    "base",
    "rand",
    "1/0",
    "-1/2",
    "loop",
    "again",
    "coin",
    "N",
    "ratio",
    "n <= 1",
    "\ud800",
]
JUNK = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 2, 10**30, 0.5, *WORDS]),
    lambda part: st.lists(part, max_size=2) | st.dictionaries(st.sampled_from(WORDS), part),
    max_leaves=3,
)


@settings(max_examples=200)
@given(st.data())
def test_a_damaged_file_gives_an_error_or_an_honest_verdict(tmp_path_factory, data):
    document = json.loads(SAMPLE.read_text())
    del document["story"]
    for _ in range(data.draw(st.integers(1, 2))):
        holder, key = data.draw(st.sampled_from(list(places(document))))
        if data.draw(st.integers(0, 5)):
            holder[key] = data.draw(JUNK)
        else:
            del holder[key]
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_text(json.dumps(document))
    try:
        again = replay(path, "base", limits=Limits(states=200))
    except InputError as error:
        assert "Traceback" not in str(error) and len(str(error)) < 500
    else:
        task, stored = again.stored.task, again.stored
        teacher = base(Setting(task.m, int(stored.parameters.get("N", task.n))))
        rows = [[e in errors for e in range(task.m)] for errors in task.errors]
        assert figures_in(again.result) == figures(teacher, rows, LEARNERS["consistent"])
        # A_base keeps the paper's claims, so only one that the damage brought in can fail.
        violated = {claim.name for claim in again.result.claims if claim.verdict == "violated"}
        assert violated <= {*stored.claims, *["like"] * (stored.like == "rand")}


def awkward():
    cls = HypothesisClass.from_array(
        [[0] * 4, *([0] * e + [1] + [0] * (3 - e) for e in range(4))],
        names=AWKWARD,
        examples=AWKWARD[1:],
    )
    return found_on(cls, MINE + "lowest", target=AWKWARD[0], claims=["max_examples\n<= 3"])


def test_names_stay_text_in_a_test():
    source = pytest_source(awkward())
    assert all(line.isprintable() for line in source.split("\n"))
    with pytest.raises(AssertionError, match="violates"):
        generated_test(source)()


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_names_stay_text_in_graphviz():
    dot = counterexample_dot(awkward()).encode()
    picture = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, check=True).stdout
    texts = [node.text for node in ElementTree.fromstring(picture).findall(".//{*}text")]
    for name in AWKWARD:
        assert (
            f"offers {name.encode('unicode_escape').decode()}".replace("\\\\", "\\").replace(
                "\\xe9", "é"
            )
            in texts
        )


def test_check_hands_over_the_shrunk_counterexample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = "check", EXAMPLES / "powerset_3.csv", "--teacher", BUGGY, "--claims-of", "base"
    result = cli(*command, "--save", "bug.json", "--graph", "bug.dot", "--pytest", "test_bug.py")
    assert (result.exit_code, "Shrunk to 2 examples, 2 hypotheses" in result.output) == (1, True)
    assert read_counterexample("bug.json").task.m == 2
    assert "FAIL" in Path("bug.dot").read_text()
    kept = Path("test_bug.py").read_text()
    assert cli(*command, "--pytest", "test_bug.py").exit_code == 2
    assert cli(*command, "--save", EXAMPLES / "powerset_3.csv").exit_code == 2
    assert Path("test_bug.py").read_text() == kept
    assert cli_json(*command, "--no-shrink", status=1)["counterexample"]["m"] == 3


@pytest.mark.parametrize("quantity", ["fail_probability", "expected_examples"])
def test_the_printed_learner_attains_the_printed_value(quantity, tmp_path):
    command = "check", EXAMPLES / "powerset_3.csv", "--teacher", "base", "--symmetry", "on"
    answer = cli_json(*command, "--worst", quantity, "--graph", tmp_path / "learner.dot")
    situations = answer["worst_learner"]["situations"]

    def value(place):
        sent, total = len(situations[place]["sent"]), 0
        for outcome in situations[place]["outcomes"]:
            end = outcome["reply"] == "fail" if quantity == "fail_probability" else sent
            onward = end if outcome["then"] is None else value(outcome["then"])
            total += Fraction(outcome["probability"]) * onward
        return total

    assert value(0) == Fraction(answer["results"][0][quantity]["low"]) > 0
    assert (tmp_path / "learner.dot").read_text().count("->") >= len(situations)
    assert "a learner that attains" in cli(*command, "--worst", quantity).output
    assert cli(*command, "--worst", "nothing").exit_code == 2


def test_a_parameter_that_json_cannot_hold_is_refused(tmp_path):
    found = found_on(class_of("- 0"), MINE + "Waits")
    odd = Counterexample(Question(MINE + "Waits", {"waited": ()}), found.task, found.verdict)
    with pytest.raises(InputError, match="cannot be stored"):
        write_counterexample(odd, tmp_path / "bug.json")
