"""`sweep --certificate`, and verifying it along the sweep's own plan."""

import json

import pytest
from support import ROOT, cli, cli_json

from teachcert.checks import ProofRejected
from teachcert.checks.parallel import workers
from teachcert.checks.sweeps import sweep, verify_sweep

OWN = f"{ROOT / 'tests' / 'checks' / 'sweeps' / 'sweep_teachers.py'}:"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


def outline(swept):
    counts = [(t.name, t.judged, t.vacuous, t.left_out, t.epsilon) for t in swept.tallies.values()]
    sizes = [(size.method, size.classes, size.every_N, size.renaming) for size in swept.sizes]
    return swept.verdict, swept.verdicts, counts, sizes


@pytest.mark.parametrize(
    ("teacher", "m", "options"),
    [
        ("base", 2, {"like": "base"}),
        ("base", 2, {"like": "base", "method": "bounding"}),
        ("base", 3, {"method": "bounding", "symmetry": False}),
        ("base", 2, {"model": "ordered"}),
        ("agno", 1, {"method": "bounding"}),
        ("nonrealizable", 2, {"without_target": True}),
        (OWN + "Declared", 3, {"method": "bounding", "claims": ["max_examples <= n - 1"]}),
        (OWN + "Counts", 2, {"parameters": {"strict": True}}),
    ],
)
def test_what_a_sweep_proves_comes_back(teacher, m, options, path):
    swept = sweep(teacher, m, certificate=path, **options)
    assert swept.verdict == "proved"
    assert outline(verify_sweep(path, teacher)) == outline(swept)


def test_a_case_that_is_left_open_leaves_no_file(path):
    options = {"parameters": {"strict": True}, "method": "bounding"}
    swept = sweep(OWN + "Counts", 2, certificate=path, **options)
    assert swept.verdict == "unknown"
    assert not path.exists()


@pytest.fixture(scope="module")
def theorem_1(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "proof.json"
    cli("sweep", "--teacher=base", "--examples=3", "--method=bounding", "--certificate", path)
    return path


def test_the_command_says_what_is_proved(theorem_1):
    printed = cli("verify", theorem_1, "--teacher", "base").stdout
    assert "proved for every class on up to 3 examples, and every N from n to 2^m." in printed
    assert cli_json("verify", theorem_1)["classes"] == 2 + 8 + 128
    assert cli("verify", theorem_1, "--teacher", OWN + "AlwaysZero").exit_code == 1
    assert cli("verify", theorem_1, "--claim", "max_examples <= TS").exit_code == 1
    assert cli("verify", theorem_1, "--without-target").exit_code == 1
    assert cli("verify", theorem_1, "--time-limit", "1e-9").exit_code == 3
    assert cli("verify", ROOT / "examples" / "warmuth.csv", theorem_1).exit_code == 2


def lowered(sizes):
    numbers = sizes[2]["classes"][0]["proof"]["game"]["facts"]["max_doublings"]
    numbers["values"] = {place: value - 1 for place, value in numbers["values"].items()}


@pytest.mark.parametrize(
    "change",
    [
        lowered,
        lambda sizes: sizes.clear(),
        lambda sizes: sizes.pop(0),
        lambda sizes: sizes.append(sizes[-1]),
        lambda sizes: sizes[2]["classes"].pop(),
        lambda sizes: sizes[2]["classes"][3].update(N=99),
        lambda sizes: sizes[2]["classes"][-1].update(proof=sizes[2]["classes"][0]["proof"]),
        lambda sizes: sizes[2].update(classes=[]),
        lambda sizes: sizes[2].update(method="enumeration"),
    ],
)
def test_no_class_can_be_skipped(change, theorem_1, path):
    document = json.loads(theorem_1.read_text())
    change(document["sizes"])
    path.write_text(json.dumps(document))
    with pytest.raises(ProofRejected):
        verify_sweep(path)


def test_the_order_of_the_classes_is_no_part_of_the_proof(theorem_1, path):
    document = json.loads(theorem_1.read_text())
    document["sizes"][2]["classes"].sort(key=lambda one: -one["N"])
    path.write_text(json.dumps(document))
    assert verify_sweep(path).every_N


@pytest.mark.parametrize("method", ["enumeration", "bounding"])
def test_a_file_of_version_1_has_its_question_proved_afresh(method):
    path = ROOT / "tests" / "stored" / f"sweep-certificate-1-{method}.json"
    found = verify_sweep(path)
    assert (found.proved_afresh, found.confirmed, found.sizes[0].method) == (True, "whole", method)
    with pytest.raises(ProofRejected, match="for m = 1, it does not prove"):
        verify_sweep(path, OWN + "Waits")


def test_a_file_cannot_start_an_enumeration_that_has_no_end(theorem_1, path, monkeypatch):
    monkeypatch.setattr("teachcert.checks.sweeps.certificates.MAX_ENUMERATED", 2)
    path.write_text("enumeration".join(theorem_1.read_text().rsplit("bounding", 1)))
    with pytest.raises(ProofRejected, match="for m = 3, it cannot list"):
        verify_sweep(path)


def test_workers_and_resuming_change_no_byte(theorem_1, path, tmp_path):
    options = {"method": "bounding", "resume": tmp_path / "state.json"}
    sweep("base", 2, **options)  # these findings have no proofs
    with workers(2) as executor:
        sweep("base", 3, certificate=path, executor=executor, **options)
        assert verify_sweep(path, executor=executor).verdict == "proved"
    assert path.read_bytes() == theorem_1.read_bytes()
    path.unlink()
    sweep("base", 3, certificate=path, **options)
    assert path.read_bytes() == theorem_1.read_bytes()


def test_a_violation_leaves_no_file(path):
    result = cli("sweep", "--teacher", OWN + "AlwaysZero", "--examples=2", "--certificate", path)
    assert (result.exit_code, path.exists()) == (1, False)
    assert "nothing was written" in result.stdout
