"""`audit`, and the log that `run` writes."""

import json
from fractions import Fraction

import pytest
from checks.paper.ports import PORTS
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXAMPLES, ROOT, class_of, cli, cli_json

from teachcert.checks.audit import audit
from teachcert.reference import HypothesisClass, InputError, LearnerError
from teachcert.reference.formats import log
from teachcert.reference.formats.limits import Limit
from teachcert.reference.formats.log import parse_log

THRESHOLDS = EXAMPLES / "thresholds_8.csv"
STORED = ROOT / "tests" / "stored" / "log-1.jsonl"
HEADER = {"format": "teachcert-log", "version": 1}
ACCEPT = {"offered": "target", "reply": "accept"}


def text_of(*records, **header):
    return "".join(json.dumps(record) + "\n" for record in [HEADER | header, *records])


@pytest.fixture
def logged(tmp_path):
    def write(*records, name="runs.jsonl", **header):
        (tmp_path / name).write_text(text_of(*records, **header))
        return tmp_path / name

    return write


def send(offered, *examples, **figures):
    return {"offered": offered, "sent": examples, "figures": figures}


def test_a_version_1_log_opens():
    first, second = audit(THRESHOLDS, STORED).results
    assert (first.teacher, first.constants["ω"], first.constants["r"]) == ("agno", 8, 4)
    assert (first.target, first.examples, second.target, second.examples) == ("t4", [2], "t0", [1])
    assert (first.runs[0].rounds, first.runs[0].total("weight")) == (3, Fraction(9, 4))
    assert first.verdict == second.verdict == "consistent"


@pytest.mark.parametrize(
    "options",
    [
        *([f"--teacher={name}"] for name in PORTS),
        ["--teacher=agno", "--set=N0=1", "--without-target"],
        ["--teacher=nonrealizable", "--set=rate=1/2", "--without-target"],
        ["--teacher=close", "--set=alpha=1/4", "--set=N=2"],
        ["--teacher=close", "--learner=stubborn"],
    ],
    ids=" ".join,
)
def test_audit_judges_a_log_as_run_judged_its_runs(options, tmp_path):
    path = tmp_path / "runs.jsonl"
    [ran] = cli_json("run", THRESHOLDS, "--target=t3", "--runs=8", "--log", path, *options)[
        "results"
    ]
    [audited] = cli_json("audit", THRESHOLDS, path)["results"]
    del ran["learner"]
    assert {key: audited[key] for key in ran} == ran


def test_the_set_sent_is_described(logged):
    cls = class_of("02 023 0 12 124 1")
    path = logged(
        *[send("h1", "x0", "x1"), ACCEPT],
        *[send("h1", "x2"), send("h3", "x0"), send("h6", "x1"), ACCEPT],
        *[send("h1", "x0"), ACCEPT],
    )
    minimum, redundant, early = audit(cls, path).results[0].sets
    assert (minimum.teaching, minimum.minimal, minimum.minimum) == (True, True, True)
    assert (redundant.teaching, redundant.minimal, redundant.redundant) == (True, False, 2)
    assert (early.teaching, early.rival) == (False, 3)
    [longer] = audit(class_of("01 02"), logged(send("h1", "x1", "x2"), ACCEPT)).results[0].sets
    assert (longer.minimal, longer.minimum) == (True, False)


def test_without_the_target_the_model_decides_what_teaches(logged):
    cls = class_of("0 12")
    path = logged(send("h2", "x1", "x2"), {"offered": "h1", "reply": "accept"}, without_target=True)
    [result] = audit(cls, path, teacher="nonrealizable").results
    assert (result.verdict, result.ts, result.sets[0].minimum) == ("consistent", 2, True)
    path = logged(send("h2", "x1"), send("h1", "x0"), {"end": "exhausted"})
    [result] = audit(cls, path, teacher="base", without_target=True).results
    assert (result.verdict, result.ts, result.sets[0].minimum) == ("consistent", 2, True)


def test_violations_are_found_and_placed(logged):
    wrong = {"offered": "t3", "reply": "accept"}
    path = logged(send("t0", "x1", doublings=9), wrong, target="t4")
    result = cli("audit", THRESHOLDS, path, "--teacher=base")
    assert result.exit_code == 1
    assert "correct is violated" in result.stdout
    assert "max_doublings is 9, and the bound is 8" in result.stdout
    assert f"This is the run at {path}: line 2." in result.stdout


def test_a_count_is_held_to_the_bound_where_it_bites(logged):
    cls = HypothesisClass.from_error_sets([range(100)], 100)  # r = 4 and L = 8

    def verdict(count):
        path = logged(send("h1", *(f"x{e}" for e in range(count))), ACCEPT)
        return audit(cls, path, teacher="base").verdict

    assert (verdict(32), verdict(33)) == ("consistent", "violated")


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([send("h1", "x0"), send("h1", "x0")], {}, "line 3: .* offered h1, which a worst-case"),
        ([send("h1", "x0"), send("h2", "x1")], {"teacher": "close"}, r"line 3: .*smooth\(0\)"),
        ([send("h1", "x0"), {"end": "exhausted"}], {}, "line 3: .* could still offer h2"),
        ([ACCEPT], {"without_target": True}, "line 2: .* lacks the target"),
        ([send("h1", "x0"), send(["h2", "h1"], "x1")], {"teacher": "rand"}, "line 3: .* h1"),
    ],
)
def test_an_illegal_learner_is_at_fault(logged, records, options, message):
    with pytest.raises(LearnerError, match=message):
        audit(class_of("0 12"), logged(*records), **options)


def test_a_log_may_name_any_of_equal_hypotheses_and_numbers_are_names(logged, tmp_path):
    (tmp_path / "twice.hgr").write_text("p hs 2 2\n1\n1\n")
    [result] = audit(tmp_path / "twice.hgr", logged(send("h2", 1, "1"), ACCEPT)).results
    assert result.runs[0].sent == {0}
    table = HypothesisClass.from_array([[0], [1], [1], [0]], "abcd")
    path = logged(send("c", "x1"), {"offered": "d", "reply": "accept"})
    assert audit(table, path, target="a").verdict == "consistent"


def test_no_cut_of_a_log_reads_as_finished(tmp_path):
    path = tmp_path / "runs.jsonl"
    cls = tmp_path / "pair.csv"
    cls.write_text("name,x\na,0\nb,1\n")
    cli_json("run", cls, "--teacher=agno", "--runs=2", "--log", path)
    whole, verdicts = path.read_text().rstrip(), set()
    for length in [at for at in range(len(whole)) if "\n" in whole[at - 1 : at + 2] or not at % 9]:
        path.write_text(whole[:length])
        try:
            verdicts.add(audit(cls, path).verdict)
        except InputError:
            verdicts.add("refused")
    assert verdicts == {"refused", "unknown"}


def test_a_run_without_an_end_is_unknown_even_before_another_log(logged):
    path = logged(
        send("t0", "x4"), HEADER | {"target": "t0"}, ACCEPT | {"offered": "t0"}, target="t4"
    )
    result = cli("audit", THRESHOLDS, path)
    assert result.exit_code == 3
    assert "line 2 has no end" in result.stdout


def test_a_stopped_run_stays_stopped_in_its_log(tmp_path):
    path = tmp_path / "runs.jsonl"
    cli_json("run", THRESHOLDS, "--teacher=base", "--max-steps=1", "--log", path, status=3)
    assert cli_json("audit", THRESHOLDS, path, status=3)["verdict"] == "unknown"


def test_several_logs_standard_input_and_windows_text(logged, tmp_path):
    one = logged({"offered": " target", "reply": "Accept "}, version=1.0, runs=1.0)
    other = tmp_path / "other.jsonl"
    other.write_bytes(b"\xef\xbb\xbf" + one.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert audit(class_of("0"), one, other).results[0].examples == [0, 0]
    assert cli("audit", THRESHOLDS, "-", stdin=STORED.read_text()).exit_code == 0
    with pytest.raises(InputError, match="given twice"):
        audit(class_of("0"), one, one)
    with pytest.raises(InputError, match="disagree"):
        audit(class_of("0"), one, logged(ACCEPT, name="third.jsonl", teacher="base"))


def test_a_log_never_loads_code(logged, tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="no reference teacher"):
        audit(class_of("0"), logged(ACCEPT, teacher=f"{tmp_path}/mine.py:T"))
    assert not (tmp_path / "ran").exists()


def test_the_log_does_not_overwrite_the_class(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text(THRESHOLDS.read_text())
    assert cli("run", path, "--teacher=base", "--log", path).exit_code == 2
    assert path.read_text() == THRESHOLDS.read_text()


def after_header(line):
    return text_of(target="t4") + line + "\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the log is empty"),
        (text_of(), "holds no run"),
        (json.dumps(ACCEPT), "line 1: a log must begin with"),
        (text_of(version=2), "version 1, not 2"),
        (text_of(ACCEPT), "give --target"),
        (text_of(ACCEPT, ACCEPT, runs=1), "line 3: there are more runs"),
        (text_of(ACCEPT, target="t9"), "no hypothesis is named 't9'"),
        (text_of(ACCEPT, without_target="false"), "got `str` - at `$.without_target`"),
        (after_header('{"offered": "t0", "sent": ["x'), "line 2: Unterminated string"),
        (after_header("[1]"), "one whole JSON object"),
        (after_header("[" * 100_000), "nested too deeply"),
        (after_header('{"offered": ' + "9" * 5000 + "}"), "too long"),
        (after_header('{"offered": "t0", "send": ["x1"]}'), "unknown field `send`"),
        (after_header('{"offered": "t0"}'), 'give "sent"'),
        (after_header('{"offered": "t0", "sent": "x1"}'), "got `str` - at `$.sent`"),
        (after_header('{"offered": "t0", "sent": [], "sent": ["x1"]}'), "given twice"),
        (after_header('{"offered": "t0", "sent": [0]}'), "no example named '0'"),
        (after_header('{"offered": "h1", "sent": []}'), "no hypothesis named 'h1'"),
        (after_header('{"offered": "t4", "reply": "accept", "sent": ["x1"]}'), "cannot send"),
        (
            after_header('{"offered": "t0", "reply": "again"}\n{"offered": "t1", "sent": []}'),
            "same",
        ),
        (after_header('{"offered": "t0", "sent": []}\n{"target": "t1"}'), "cannot change"),
        *(
            (
                after_header(f'{{"offered": "t0", "sent": [], "figures": {{"w": {bad}}}}}'),
                "from 0 up",
            )
            for bad in ["-1", "NaN", "true", '"1/0"', "1e999999"]
        ),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_log_gets_one_line_with_the_cause(text, message):
    result = cli("audit", THRESHOLDS, "-", stdin=text)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.mark.parametrize("limit", ["BYTES", "LINES", "RUNS"])
def test_limits_of_size(limit, monkeypatch, logged):
    monkeypatch.setattr(log, limit, Limit(2, "things"))
    with pytest.raises(InputError, match="the limit is 2 things"):
        audit(class_of("0"), logged(ACCEPT, ACCEPT, ACCEPT))


def test_figures_are_read_exactly():
    step = '{"offered": "a", "reply": "fail", "figures": {"a": 0.1, "b": "7/6", "c": 1E-3}}'
    [[step]] = [run.steps for run in parse_log(after_header(step)).runs]
    assert dict(step.figures) == {"a": Fraction(1, 10), "b": Fraction(7, 6), "c": Fraction(1, 1000)}


KEYS = "format version target without_target runs teacher parameters model offered sent reply end"
WORDS = "t0 t4 x1 x4 accept fail again exhausted base close rand smooth:1/4 uniform 1/2 N k alpha"
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | st.text(max_size=3)
    | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(WORDS.split()), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=80)
@given(st.integers(0, 8), st.sampled_from([*KEYS.split(), "figures"]), JSON)
def test_a_log_with_one_value_changed_gets_a_verdict_or_a_message(line, key, value):
    records = list(map(json.loads, STORED.read_text().splitlines()))
    records[line][key] = value
    result = cli("audit", THRESHOLDS, "-", "--json", stdin="\n".join(map(json.dumps, records)))
    assert (
        result.stderr.startswith("Error: ") if result.exit_code == 2 else "verdict" in result.stdout
    )


@settings(max_examples=200)
@given(st.integers(0, 700), st.integers(0, 9), st.text('{}[]",:\\0-e.\n\0é', max_size=4))
def test_damaged_text_is_read_or_refused_by_line(at, length, junk):
    text = STORED.read_text()
    try:
        assert parse_log(text[:at] + junk + text[at + length :]).runs
    except InputError as error:
        assert str(error).startswith("line ")


def test_a_batch_is_not_audited_as_a_smooth_learners(tmp_path):
    cls, path = EXAMPLES / "powerset_3.csv", tmp_path / "runs.jsonl"
    cli("run", cls, "--target", "empty", "--teacher", "rand", "--runs", 3, "--log", path)
    assert cli("audit", cls, path).exit_code == 0
    refused = cli("audit", cls, path, "--model", "smooth")
    assert (refused.exit_code, "cannot give a batch" in refused.output) == (2, True)
