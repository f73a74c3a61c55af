"""Each rule of docs/certificates.md, on proofs small enough to check by eye."""

import pytest

from teachcert.exact import verify

TRIANGLE = [({0, 1}, 1), ({1, 2}, 1), ({0, 2}, 1)]


@pytest.mark.parametrize(
    ("examples", "least", "tree", "reason"),
    [
        ([0], 1, [["leaf", 1, 0, 1]], "does not teach"),
        ([0, 1, 1], 2, [["leaf", 2, 0, 1, 1, 1, 2, 1]], "repeats"),
        ([0, 1, 2], 2, [["leaf", 2, 0, 1, 1, 1, 2, 1]], "stops short"),
        ([0, 1, 2], 3, [["leaf", 2, 0, 1, 1, 1, 2, 1]], "too weak"),
        ([0, 1], 2, [["leaf", 1, 0, 1]], "too weak"),
        ([0, 1], 2, [["leaf", 0]], "too weak"),
        ([0, 1], 2, [["leaf", -1]], "not a split or a leaf"),
        ([0, 1], 2, [["leaf", 2, 0, 1, 1, 1, 2, 2, 2, -1]], "not a split or a leaf"),
        ([0, 1], 2, [["lief", 2, 0, 1, 1, 1, 2, 1]], "not a split or a leaf"),
        ([0, 1], 2, [["leaf", 1, 0, 0.5, 1, 0.5, 2, 0.5]], "integers"),
        ([0, 1], 2, [], "cut short"),
        ([0, 1], 2, [["split", 0], ["leaf", 1, 1, 1]], "cut short"),
        ([0, 1], 2, [["split", 0], ["leaf", 1, 1, 1], ["leaf", 1, 1, 1]], "too weak"),
        ([0, 1], 2, [["split", 0], ["split", 0, 1]], "twice"),
        ([0, 1], 2, [["split"]], "empty"),
        ([0, 1], 2, [["split", 0, 0]], "repeats"),
        ([0, 1], 2, [["split", 3]], "in no row"),
        ([0, 3], 2, [], "in no row"),
        ([0, 1], 2, [["leaf", 2, 0, 1, 1, 1, 2, 1]] * 2, "follows the end"),
    ],
)
def test_each_rule_of_the_verifier_can_fail(examples, least, tree, reason):
    with pytest.raises(verify.Rejected, match=reason):
        verify.check_optimum(
            [TRIANGLE], examples, [[{"among": None, "at_least": least, "tree": tree}]]
        )


def test_a_proof_written_by_hand_is_accepted():
    tree = [["split", 0], ["leaf", 1, 1, 1], ["leaf", 1, 0, 1, 2, 1]]
    lemmas = [
        {"among": [0, 1, 2], "at_least": 2, "tree": tree},
        {"among": None, "at_least": 3, "tree": [["leaf", 1, -1, 1, 3, 1]]},
    ]
    assert verify.check_optimum([[*TRIANGLE, ({3}, 1)]], [0, 1, 3], [lemmas]) == 3


def test_a_lemma_cannot_cite_itself():
    lemmas = [{"among": [0, 1, 2], "at_least": 3, "tree": [["leaf", 1, -1, 1]]}]
    with pytest.raises(KeyError):
        verify.check_optimum([TRIANGLE], [0, 1, 2], [lemmas])


def test_a_very_deep_tree_overflows_no_stack():
    tree = [["split", e] for e in range(50_000)]
    with pytest.raises(verify.Rejected, match="cut short"):
        verify.check_lemma({}, set(range(50_000)), (set(), 1), tree)
