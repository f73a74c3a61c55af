"""Conjectures about classes, from Python and from the command line."""

import csv
from collections import Counter
from concurrent.futures import BrokenExecutor, Executor

import numpy as np
import pytest
from definitions import brute_force
from support import cli, cli_json

from teachcert.checks.conjectures import conjecture, jobs, judging, settling
from teachcert.exact.dimensions import batches, dimensions
from teachcert.exact.dimensions.listing import images
from teachcert.reference import HypothesisClass, InputError, families


def code_of(sets):
    return sum(1 << sum(1 << int(e) for e in one) for one in sets)


@pytest.fixture(scope="module")
def every_class_of_three():
    found = []
    for m in 1, 2, 3:
        for code in range(1, 1 << (1 << m)):
            rows = [tuple(h >> e & 1 for e in range(m)) for h in range(1 << m) if code >> h & 1]
            stages, (td, rtd, vcd, nctd) = brute_force(rows, 2)
            values = {"TD": td, "TS_min": stages[0][0], "RTD": rtd, "VCD": vcd, "NCTD": nctd}
            found.append({"m": m, "n": len(rows), **values})
    return found


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("TD <= VCD + 1", []),
        ("NCTD == RTD", []),
        ("NCTD >= VCD", ["n < 6"]),
        ("TS_min >= RTD", ["VCD == 2 and m == 3", "TD > NCTD"]),
        ("n <= 5", ["NCTD == 1"]),
        ("NCTD <= RTD <= TD", ["m > 1"]),
        ("NCTD != 1", ["TS_min == 2"]),
    ],
)
def test_verdicts_and_counts_are_those_of_brute_force(claim, where, every_class_of_three):
    inside = [v for v in every_class_of_three if all(eval(one, {}, v) for one in where)]
    failing = [(v["m"], v["n"]) for v in inside if not eval(claim, {}, v)]
    first = conjecture(claim, 3, where=where)
    assert first.verdict == ("violated" if failing else "proved")
    assert not failing or (first.counterexample.m, first.counterexample.n) == min(failing)
    every = conjecture(claim, 3, where=where, list_all=True)
    assert every.classes == len(inside)
    orbits = [(one.m, one.n) for one in every.counterexamples for _ in images(one.code, one.m)]
    assert orbits == sorted(failing)
    for one in every.counterexamples:
        assert all(dimensions(one.cls)[name].value == v for name, v in one.values.items())
    counted = Counter()
    for row in conjecture(claim, 3, where=where, table=["nctd", "TD"]).rows():
        counted[row["m"], row["TD"], row["NCTD"]] += row["classes"]
    assert counted == Counter((v["m"], v["TD"], v["NCTD"]) for v in inside)


def test_rtd_first_exceeds_vcd_on_warmuth_s_class(tmp_path):
    proved = cli_json("conjecture", "RTD <= VCD", "--examples", 4)
    assert (proved["verdict"], proved["classes"]) == ("proved", 3 + 15 + 255 + 65_535)
    path = tmp_path / "class.csv"
    found = cli_json("conjecture", "RTD <= VCD", "--examples", 5, "--all", "--save", path, status=1)
    smallest, warmuth = found["counterexample"], families.warmuth().matrix()
    assert smallest["smallest"] and smallest["m"] == 5 and [] in smallest["error_sets"]
    assert code_of(smallest["error_sets"]) in images(code_of(map(np.flatnonzero, warmuth)), 5)
    values = [(len(one["error_sets"]), one["vcd"], one["rtd"]) for one in found["counterexamples"]]
    assert values == [(10, 2, 3), (20, 3, 4), (21, 3, 4), (22, 3, 4)]
    assert [cli_json("dimensions", path)[key] for key in ("rtd", "vcd")] == [3, 2]


def test_nctd_is_at_most_vcd_on_five_examples():
    result = conjecture("NCTD <= VCD", 5)
    assert (result.verdict, result.sizes[-1].classes) == ("proved", 2**32 - 1)


def test_only_the_dimensions_named_are_worked_out(monkeypatch):
    for name in "TD", "TS_min", "RTD":
        monkeypatch.setitem(batches.QUICK, name, None)
    monkeypatch.setattr(judging, "nctd_at_most", None)
    assert conjecture("VCD <= lg(n)", 4).verdict == "proved"


def test_an_inequality_is_not_assumed_where_it_is_being_tested(monkeypatch):
    monkeypatch.setattr(judging, "rtd", None)
    assert conjecture("NCTD <= RTD", 4).verdict == "proved"
    assert conjecture("n < 0", 3, where="NCTD > RTD").vacuous
    monkeypatch.setitem(batches.QUICK, "RTD", lambda batch: batches.rtd(batch) // 2)
    with pytest.raises(RuntimeError, match="differ"):  # it fails, and a second look says why
        conjecture("NCTD <= RTD", 4)


def test_a_job_that_is_missing_is_noticed(monkeypatch):
    monkeypatch.setattr(jobs, "CLASSES_IN_A_STRETCH", 1)
    monkeypatch.setattr(settling, "stretches", lambda m: jobs.stretches(m)[1:])
    with pytest.raises(RuntimeError, match="every class"):
        conjecture("RTD <= VCD", 2)


def test_a_condition_that_nothing_meets_is_vacuous():
    asked = "conjecture", "n < 0", "--where", "VCD > m", "--examples", 3
    report = cli_json(*asked)
    assert (report["verdict"], report["vacuous"], report["classes"]) == ("proved", True, 0)
    assert "vacuous" in cli(*asked).stdout.splitlines()[-1]


def test_no_value_is_left_out_and_too_close_is_unknown():
    ratio = conjecture("RTD / VCD <= 1", 3)
    assert (ratio.verdict, ratio.listed("left out")) == ("proved", 3)
    assert "except 3" in ratio.summary()
    assert conjecture("sqrt(n) * sqrt(n) <= n", 2).verdict == "unknown"


def test_past_five_examples_a_search_finds_a_violation_or_says_unknown():
    found = conjecture("RTD <= VCD", 7, where="m > 5")
    own = HypothesisClass.from_error_sets(found.counterexample.error_sets, 6)
    assert dimensions(own).rtd.value > dimensions(own).vcd.value and not found.smallest
    rows = set(found.counterexample.rows)
    assert {row[1:] + row[0] for row in rows} == rows
    asked = "conjecture", "NCTD <= TD", "--where", "m > 5", "--examples", 6, "--samples", 50
    result = cli(*asked)
    assert result.exit_code == 3 and "100 trials" in result.stdout and "no proof" in result.stdout


def test_the_local_search_finds_what_no_cyclic_class_shows():
    found = conjecture("TD < 2", 7, where=["m == 7", "n == 3"], samples=400).counterexample
    assert (found.m, found.n, found.values) == (7, 3, {"TD": 2})


def test_workers_and_resuming_change_nothing(tmp_path, monkeypatch):
    asked = "conjecture", "NCTD >= VCD", "--all", "--table", "--examples", 4
    resumed = *asked, "--resume", tmp_path / "state.json"
    plain = cli(*asked).stdout
    assert cli(*resumed, "--jobs", 2).stdout == plain
    monkeypatch.setattr(jobs.Stretch, "run", None)
    assert cli(*resumed).stdout == plain
    other = cli(*resumed, "--where", "n > 2")
    assert other.exit_code == 2 and "differs in its conditions" in other.stderr


def test_a_limit_or_a_lost_worker_is_unknown():
    class Lost(Executor):
        def submit(self, *_):
            raise BrokenExecutor("a worker died")

    for options in {"seconds": 0}, {"executor": Lost()}:
        result = conjecture("RTD <= VCD", 3, **options)
        assert (result.verdict, result.classes) == ("unknown", 0) and result.limit


def test_results_leave_the_terminal(tmp_path):
    path = tmp_path / "table.csv"
    cli("conjecture", "TD <= VCD", "--examples", 2, "--all", "--csv", path)
    (row,) = csv.DictReader(path.read_text().splitlines())
    assert (row["n"], row["TD"], row["VCD"], len(row["hypotheses"].split())) == ("3", "2", "1", 3)
    result = conjecture("RTD <= VCD", 3)
    assert "RTD &lt;= VCD: proved" in result._repr_html_()
    pytest.importorskip("pandas")
    assert result.to_frame()["listed"].tolist() == [2, 5, 21]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["RTD <= VDC"], "VDC is unknown"),
        (["max_examples <= VCD"], "about a teacher"),
        (["doublings <= VCD"], "doublings is unknown"),
        (["P(examples > 1) <= VCD"], "about a teacher"),
        (["TS <= VCD"], "TS_min"),
        (["RTD < 2 or VCD > 1"], "'or' cannot stand"),
        (["n > 0", "--where", "VCD = 2"], "like VCD == 2"),
        (["RTD"], "like RTD <= VCD"),
        (["(RTD < 1) < 2"], "where a number should"),
        (["RTD <= 1/0"], "no value on any class"),
        (["RTD <= 9**9**9"], "too large"),
        (["RTD <= VCD", "--where", "k == 0"], "k is about"),
        (["RTD <= VCD", "--examples", 13], "from 1 to 12"),
        (["RTD <= VCD", "--examples", 0], "from 1 to 12"),
        (["RTD <= VCD", "--examples", 6, "--all"], "at most 5"),
        (["RTD <= VCD", "--by", "XD"], "no dimension"),
        (["n > 0", "--table"], "none is named"),
    ],
)
def test_bad_input_gets_one_line(arguments, words):
    result = cli("conjecture", "--examples", 2, *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


def test_too_many_counterexamples_are_refused(monkeypatch):
    monkeypatch.setattr(settling, "MAX_COUNTEREXAMPLES", 5)
    with pytest.raises(InputError, match="more than 5"):
        conjecture("n < 0", 3, list_all=True)


def test_a_claim_that_may_have_a_value_is_not_left_out():
    # It is false at n = 2, where the root is of exactly 0.
    assert conjecture("RTD <= sqrt(ln(n)/ln(2) - 1) + 5*(2 - n)^2", 2).verdict == "unknown"
