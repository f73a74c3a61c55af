"""The sentence that says what was shown."""

import pytest

from teachcert.checks.claims.summary import Standing, claims_summary

HELD = Standing("a", "proved", judged=10, vacuous=5, left_out=0)


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (("proved", 10, 0, 0), "2 proved."),
        (("proved", 10, 10, 0), "1 proved, 1 vacuous (b)."),
        (("proved", 10, 6, 0), "2 proved. Mostly vacuous: b."),
        (("proved", 9, 0, 1), "2 proved. Left out in places: b."),
        (("left out", 0, 0, 10), "1 proved, 1 left out (b)."),
        (("unknown", 10, 10, 0), "1 unknown (b), 1 proved."),
        (("violated", 10, 9, 0), "1 violated (b), 1 proved."),
    ],
)
def test_a_claim_counts_as_proved_only_if_it_could_have_failed(other, said):
    assert claims_summary([HELD, Standing("b", *other)]) == f"Claims: {said}"
