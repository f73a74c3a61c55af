"""TD, RTD, VCD and NCTD against brute force and the table of classic classes."""

import csv
from itertools import combinations

import numpy as np
import pytest
from definitions import brute_force, fits, shatters, teaches
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cli, cli_json, outside_data

from teachcert.exact.dimensions import dimensions, nonclashing
from teachcert.reference import HypothesisClass, families


@pytest.mark.parametrize("sat_alone", [False, True])
@settings(max_examples=60)
@given(st.integers(1, 10), st.integers(1, 4), st.sampled_from([2, 2, 3]), st.integers(0, 999))
def test_values_and_witnesses_agree_with_brute_force(sat_alone, n, m, labels, seed):
    matrix = np.random.default_rng(seed).integers(labels, size=(n, m))
    cls = HypothesisClass.from_array(matrix)
    row = dict(zip(cls.names, map(tuple, matrix.tolist()), strict=True))
    rows, labels = (
        list(dict.fromkeys(row.values())),
        max(2, len(np.unique(matrix[:, np.ptp(matrix, axis=0) > 0]))),
    )
    with pytest.MonkeyPatch.context() as patch:
        if sat_alone:
            patch.setattr(nonclashing, "_MAX_EAGER", 0)
            patch.setattr(nonclashing, "_MAX_REPAIRED", 0)
        found = dimensions(cls)
    stages, expected = brute_force(rows, labels)
    assert (found.td.value, found.rtd.value, found.vcd.value, found.nctd.value) == expected

    assert all(teaches(row[h], rows, s) for h, s in found.teaching_sets.items())
    left = set(rows)
    for stage, (least, members) in zip(found.plan, stages, strict=True):
        assert {row[h] for h in stage} == members
        assert all(len(s) == least and teaches(row[h], left, s) for h, s in stage.items())
        left -= members
    assert len(found.shattered) == found.vcd.value
    assert shatters(rows, found.shattered, labels)
    assert len(found.assignment) == len(rows)
    assert max(map(len, found.assignment.values())) == found.nctd.value
    for (h, s), (g, t) in combinations(found.assignment.items(), 2):
        assert not (fits(row[g], row[h], s) and fits(row[g], row[h], t))


def test_with_no_time_the_bounds_still_hold():
    found = dimensions(families.monomials(3), time_limit=0)
    for bounds, value in (found.td, 4), (found.rtd, 2), (found.vcd, 3), (found.nctd, 2):
        assert bounds.low <= value <= bounds.high


def test_the_report_shows_each_value_and_witness():
    table = cli("make", "warmuth").stdout
    lines = cli("dimensions", "-", "--witnesses", stdin=table).stdout.splitlines()
    assert lines[0].startswith("Read standard input: 10 hypotheses, 5 examples")
    values = [line.split()[:2] for line in lines[4:8]]
    assert values == [["TD", "3"], ["RTD", "3"], ["VCD", "2"], ["NCTD", "2"]]
    assert sum(line.startswith("b") for line in lines) == 10


def test_every_column_of_the_classic_classes_is_reproduced_and_certified(tmp_path):
    folder, proof = outside_data("classes"), tmp_path / "proof.json"
    with (folder / "values.tsv").open() as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    assert len(table) == 18
    for known in table:
        path = folder / known.pop("file")
        report, solved = (
            cli_json("dimensions", path),
            cli_json("solve", path, "--certificate", proof),
        )
        verified = cli_json("verify", path, proof)["results"]
        assert [one["size"] for one in verified] == [one["ts"] for one in solved["results"]]
        found = {
            **report,
            **report["class"],
            "ts_min": min(one["size"] for one in verified),
            "ts_histogram": " ".join(f"{ts}:{count}" for ts, count in solved["histogram"].items()),
        }
        del known["source"]
        assert {key: str(found[key]) for key in known} == known, path.name


def test_only_what_is_asked_for_is_worked_out_and_shown():
    steps = []
    found = dimensions(families.warmuth(), only="vcd", progress=steps.append)
    assert (steps, found.vcd.value, found.td.value, found.plan) == (["VCD"], 2, None, [])
    table = cli("make", "warmuth").stdout
    report = cli_json("dimensions", "-", "--only", "nctd, TS_min", stdin=table)
    assert (report["ts_min"], report["nctd"], "rtd" in report) == (3, 2, False)
    text = cli("dimensions", "-", "--only", "VCD", "--witnesses", stdin=table).stdout
    assert "VCD: VC dimension" in text and "RTD" not in text
    refused = cli("dimensions", "-", "--only", "TD,XD", stdin=table)
    assert refused.exit_code == 2 and "'XD' is no dimension" in refused.stderr
