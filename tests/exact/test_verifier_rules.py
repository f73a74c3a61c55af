"""Each rule of docs/certificates.md, on proofs small enough to check by eye."""

import json
import runpy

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
        ([0, 1], 2, [["branch", 2, 0, 1, 1, 1, 2, 1]], "not a split or a leaf"),
        ([0, 1], 2, [["twig", 0], ["leaf", 1, 1, 1], ["leaf", 1, 0, 1, 2, 1]], "not a split"),
        ((0, 1), 2, [["leaf", 2, 0, 1, 1, 1, 2, 1]], "a list of integers"),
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


def lemma(least, tree, among=None):
    return {"among": among, "at_least": least, "tree": tree}


def test_no_lemmas_prove_only_zero():
    assert verify.check_optimum([[({0}, 0)]], [], [[]]) == 0
    with pytest.raises(verify.Rejected, match="stops short"):
        verify.check_optimum([[({0}, 0)]], [0], [[]])


@pytest.mark.parametrize(("among", "reason"), [([0, 3], "in no row"), ([0, 0], "repeats")])
def test_a_lemma_is_about_distinct_examples_of_the_rows(among, reason):
    with pytest.raises(verify.Rejected, match=reason):
        verify.check_optimum([TRIANGLE], [0, 1], [[lemma(0, [["leaf", 1]], among)]])


def test_an_example_outside_the_lemma_costs_only_its_load():
    rows = {0: ({0}, 1), 1: ({0, 1}, 2)}
    verify.check_lemma(rows, {0, 1}, ({1}, 1), [["leaf", 1, 1, 1]])
    with pytest.raises(verify.Rejected, match="too weak"):
        verify.check_lemma(rows, {0, 1}, ({1}, 1), [["leaf", 1, 0, 1]])


def test_a_row_that_demands_nothing_neither_adds_to_a_bound_nor_takes_from_it():
    assert verify.covers([set(), {0}], "ts") == [[(set(), 0), ({0}, 1)]]


def certificate(top=(), **changes):
    """That TS is 2 for the triangle, with these keys changed."""
    statement = {"target": "target", "without_target": False, "problem": "ts", "size": 2}
    statement |= {"examples": [0, 1], "proofs": [[lemma(2, [["leaf", 2, 0, 1, 1, 1, 2, 1]])]]}
    whole = {"format": "teachcert-certificate", "version": 1, "statements": [statement | changes]}
    return whole | dict(top)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (certificate({"format": "teachcert-log"}), "not a certificate"),
        (certificate({"version": 0}), "version 1 only"),
        (certificate(target="nobody"), "no such target"),
        *((certificate(problem=name), "unknown problem") for name in ("TS", "nctd", "rtd", "vcd")),
        (certificate(size=1), "stated size"),
        (certificate(proofs=[]), "malformed"),
        (certificate(proofs=[[lemma(2, {})]]), "cut short"),
        (certificate(proofs=[[lemma(2, [{"leaf": 0, "2": 0}])]]), "list of integers"),
        (certificate(proofs=[[lemma(2, [["leaf", 2, 0, 1, 1, 1, 2, 1, 0]])]]), "malformed"),
    ],
)
def test_each_part_of_a_statement_is_checked(document, reason):
    labels = {f"h{h}": {(e, 1) for e in row} for h, (row, _) in enumerate(TRIANGLE)}
    labels["target"] = set()
    assert [statement["size"] for statement in verify.verify(labels, certificate())] == [2]
    with pytest.raises(verify.Rejected, match=reason):
        list(verify.verify(labels, document))


@pytest.mark.parametrize("proofs", [[{}], [""], {"": 0}])
def test_no_other_json_type_stands_for_a_list(proofs):
    labels, empty = {"target": set()}, {"size": 0, "examples": []}
    assert [s["size"] for s in verify.verify(labels, certificate(proofs=[[]], **empty))] == [0]
    with pytest.raises(verify.Rejected, match="expected a list"):
        list(verify.verify(labels, certificate(proofs=proofs, **empty)))


HGR = "c a triangle\np hs 3 3\n1 2\n\n2 3\nc its last side\n1 3\n"
CSV = "name,x,y,z\nh1,1,1,0\nh2,0,1,1\n\nh3,1,0,1\ntarget,0,0,0\n"
PROOF = json.dumps(certificate())


@pytest.fixture
def alone(tmp_path, monkeypatch):
    """Run the verifier as a script, on files with these texts."""

    def run(name, text, proof):
        (tmp_path / name).write_text(text)
        if proof is not None:
            (tmp_path / "proof.json").write_text(proof)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", ["verify.py", name, "proof.json"])
        runpy.run_path(verify.__file__, run_name="__main__")

    return run


@pytest.mark.parametrize(("name", "text"), [("class.hgr", HGR), ("class.csv", CSV)])
def test_alone_it_skips_comments_and_empty_lines_and_knows_the_names(alone, name, text, capsys):
    alone(name, text, PROOF)
    assert '"target": "target"' in capsys.readouterr().out
    # Row 2 is the target of this proof, so it holds only if that row is called h3.
    tree = [["leaf", 2, 0, 1, 1, 1, 3, 1]]
    alone(name, text, json.dumps(certificate(target="h3", proofs=[[lemma(2, tree)]])))
    assert '"target": "h3"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "text", "proof", "reason"),
    [
        ("class.hgr", HGR.replace("3 3", "3 4"), PROOF, "number of sets"),
        ("class.hgr", HGR + "1 2 3\n", PROOF, "number of sets"),
        ("class.hgr", "p hs\n", PROOF, ""),
        ("class.csv", CSV + "h3,1,0,1\n", PROOF, "repeats a name"),
        ("class.csv", CSV + "h4,1,1\n", PROOF, "wrong length"),
        ("class.csv", CSV + "h4,1,1,1,1\n", PROOF, "wrong length"),
        ("class.csv", "x" * 10**6, PROOF, ""),
        ("class.csv", CSV, PROOF[:-1], ""),
        ("class.csv", CSV, "[" * 10**6, ""),
        ("class.csv", CSV, None, "proof.json"),
    ],
    ids=lambda value: str(value)[:15],
)
def test_alone_it_refuses_a_damaged_file_in_one_line(alone, name, text, proof, reason):
    with pytest.raises(SystemExit, match=f"^NOT VERIFIED: .*{reason}.*$"):
        alone(name, text, proof)


def test_alone_it_says_how_to_call_it(monkeypatch):
    monkeypatch.setattr("sys.argv", ["verify.py"])
    with pytest.raises(SystemExit, match="Usage"):
        runpy.run_path(verify.__file__, run_name="__main__")
