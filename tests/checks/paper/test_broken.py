"""The checker catches every broken teacher, in just the way that the docs say."""

import re

import pytest
from checks.paper.broken import BROKEN
from checks.paper.ports import PORTS
from checks.paper.trials import caught_by, reference_of
from support import ROOT

PAGE = (ROOT / "docs" / "claims.md").read_text(encoding="utf-8")
ROWS = {
    name: (reference, mistake, set(re.findall(r"`(\w+)`", claims)), like == "yes")
    for reference, name, mistake, claims, like in re.findall(
        r"^\| `([\w-]+)` \| `([A-Z]\w+)` \| (.+) \| (.+) \| (yes|unknown) \|$", PAGE, re.MULTILINE
    )
}


@pytest.mark.parametrize("teacher", BROKEN, ids=lambda teacher: teacher.__name__)
def test_caught_as_the_docs_say(teacher):
    reference = reference_of(teacher)
    found = caught_by(teacher, reference)
    assert found
    assert ROWS[teacher.__name__] == (reference, teacher.__doc__, found - {"like"}, "like" in found)


def test_the_docs_list_them_all_and_count_right():
    assert list(ROWS) == [teacher.__name__ for teacher in BROKEN]
    by_claims = sum(bool(claims) for _, _, claims, _ in ROWS.values())
    assert f"Of {len(ROWS)} broken teachers, the claims alone catch {by_claims}." in PAGE


@pytest.mark.parametrize("name", PORTS)
def test_each_reference_has_several_and_its_own_claims_catch_one(name):
    own = [claims for reference, _, claims, _ in ROWS.values() if reference == name]
    assert len(own) >= 3
    assert any(own)
