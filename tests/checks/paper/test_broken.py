"""The checker catches every broken teacher, in just the way that caught.csv says."""

import csv
from pathlib import Path

import pytest
from checks.paper.broken import BROKEN
from checks.paper.ports import PORTS
from checks.paper.trials import caught_by, reference_of
from support import ROOT

with Path(__file__).with_name("caught.csv").open(encoding="utf-8") as file:
    ROWS = {
        row["teacher"]: (
            row["reference"],
            set(row["claims violated"].split()),
            row["caught by like"] == "yes",
        )
        for row in csv.DictReader(file)
    }


@pytest.mark.parametrize("teacher", BROKEN, ids=lambda teacher: teacher.__name__)
def test_caught_as_the_table_says(teacher):
    reference = reference_of(teacher)
    found = caught_by(teacher, reference)
    assert found
    assert ROWS[teacher.__name__] == (reference, found - {"like"}, "like" in found)


def test_the_table_lists_them_all_and_the_manual_counts_right():
    assert list(ROWS) == [teacher.__name__ for teacher in BROKEN]
    by_claims = sum(bool(claims) for _, claims, _ in ROWS.values())
    page = (ROOT / "docs" / "claims.md").read_text(encoding="utf-8")
    assert f"Of {len(ROWS)} broken teachers, the claims alone catch {by_claims}." in page


@pytest.mark.parametrize("name", PORTS)
def test_each_reference_has_several_and_its_own_claims_catch_one(name):
    own = [claims for reference, claims, _ in ROWS.values() if reference == name]
    assert len(own) >= 3
    assert any(own)
