"""The compiled checker gives the verdicts of `verify`."""

import json
import random
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from lean.project import PROJECT
from support import cli

pytestmark = pytest.mark.usefixtures("built")
both = SimpleNamespace(**runpy.run_path(str(PROJECT.parent / "benchmarks" / "lean_checker.py")))

TRIANGLE = "p hs 4 3\n1 2\n2 3\n1 3\n"
LEAF = ["leaf", 2, 0, 1, 1, 1, 2, 1]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def agreed(path, files):
    verdicts = list(both.by_lean(path, files))
    assert dict(zip(files, verdicts, strict=True)) == dict(
        zip(files, both.by_python(path, files), strict=True)
    )
    return verdicts


@pytest.mark.parametrize("seed", range(4))
def test_they_agree_on_what_solve_writes_and_on_its_mutants(seed):
    rng, path, files = random.Random(seed), Path("class.hgr"), []
    sets = [rng.sample(range(1, 10), size) for size in [2, 2, 5, *rng.choices([2, 3, 4], k=14)]]
    path.write_text("p hs 9 17\n" + "".join(" ".join(map(str, s)) + "\n" for s in sets))
    for flags in [], ["--without-target"], ["--target", "h3"], ["--target=h2", "--without-target"]:
        files.append(Path(f"real{len(files)}.json"))
        engine = "search" if seed % 2 else "lp"
        done = cli("solve", path, *flags, "--engine", engine, "--certificate", files[-1])
        assert done.exit_code == 0, done.output
    mutants = [file for real in files for file in both.mutants(real, 150, rng)]

    verdicts = agreed(path, files + mutants)
    real, damaged = verdicts[:4], verdicts[4:]
    assert [[s["problem"] for s in one] for one in real] == [["ts"], ["ts", "cs", "opt"]] * 2
    assert damaged[::5] == [None] * 120  # the overstated ones
    assert 10 < len(damaged) - damaged.count(None) < 300


def test_version_1_still_opens():
    (path,) = (PROJECT.parent / "tests").rglob("certificate-v1.hgr")
    (verdict,) = agreed(path, [path.with_suffix(".json")])
    assert [statement["size"] for statement in verdict] == [6, 10, 10, 6]


def lemma(*tree, at_least=2, among=None):
    return {"among": among, "at_least": at_least, "tree": tree}


def certificate(*lemmas, **changes):
    """That TS is 2 for the triangle."""
    statement = {"target": "target", "without_target": False, "problem": "ts", "size": 2}
    statement |= {"examples": [0, 1], "proofs": [lemmas or [lemma(LEAF)]]} | changes
    return json.dumps({"format": "teachcert-certificate", "version": 1, "statements": [statement]})


def test_they_agree_on_each_rule():
    good = [
        certificate(),
        certificate(note='\\"1e3\\', other="1e3" + "[" * 200),
        certificate(lemma(["split", 0], ["leaf", 1, 1, 1], ["leaf", 1, 0, 1, 2, 1])),
        certificate(lemma(["split", 0, 1], LEAF, ["leaf", 0, 0, 1])),
        certificate(lemma(LEAF, among=[2, 0, 1]), lemma(["leaf", 1, -1, 1])),
        certificate(without_target=True, size=0, examples=[], proofs=[[]]),
    ]
    bad = [
        certificate(size=1, examples=[0]),
        certificate(size=3, examples=[0, 1, 2]),
        certificate(lemma(LEAF, at_least=3), size=3, examples=[0, 1, 2]),
        certificate(size=1),
        certificate(proofs=[]),
        certificate(proofs=[[]]),
        certificate(proofs=[[lemma(LEAF)]] * 2),
        certificate(lemma(LEAF), lemma(LEAF, at_least=1)),
        certificate(lemma(["leaf", 1, -1, 1])),
        certificate(lemma(["leaf", 0])),
        certificate(lemma(LEAF, LEAF)),
        certificate(lemma(["split", 0], LEAF)),
        certificate(lemma(["split"], LEAF, LEAF)),
        certificate(lemma(["split", 0, 0], LEAF, LEAF)),
        certificate(lemma(["split", 3], LEAF, LEAF)),
        certificate(lemma(["split", 0], LEAF, ["split", 0], LEAF, LEAF)),
        certificate(lemma(LEAF, among=[0, 1])),
        certificate(lemma(LEAF, among=[0, 1, 2, 2])),
        certificate(lemma(LEAF, among=[0, 1, 2, 3])),
        certificate(target="h4"),
        certificate(problem="TS"),
        certificate().replace('"version": 1', '"version": 2'),
        certificate().replace("teachcert-certificate", "teachcert-log"),
        '{"format": "teachcert-certificate", "version": 1, "statements": []}',
        certificate()[:-1],
        certificate().replace('"size": 2', '"size": 2e0'),
        "[1e999999999]",
        "[" * 10**6,
    ]
    path, files = Path("class.hgr"), [Path(f"{i}.json") for i in range(len(good + bad))]
    path.write_text(TRIANGLE)
    for file, text in zip(files, good + bad, strict=True):
        file.write_text(text)
    assert list(map(bool, agreed(path, files))) == [True] * len(good) + [False] * len(bad)


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("\ufeffc saved\r\n\r\np  hs 4 3\r\n2\t1 1\r\nc so\r\n 2 3 \r\n1 3", 0, '"size": 2}'),
        (TRIANGLE.replace("1 3", "3 4"), 1, "NOT VERIFIED: the set does not teach"),
        (TRIANGLE.replace("1 3", "2"), 1, "NOT VERIFIED: the proof does not hold"),
        (TRIANGLE + "4\n", 2, "the header says 3 sets, but 4 lines hold one"),
        (TRIANGLE.replace("1 3", "0 3"), 2, "0 is not an example's number"),
        (TRIANGLE.replace("1 3", "5 3"), 2, "5 is not an example's number"),
        (TRIANGLE.replace("1 3", "1_0"), 2, '"1_0" is not a number'),
        (TRIANGLE.replace("4", "9" * 12), 2, "more than"),
        ("name,x\nh,1\n", 2, "expected the header"),
        (None, 2, "class.hgr"),
    ],
)
def test_the_program_reads_the_class_or_says_why_not(text, status, message):
    if text:
        Path("class.hgr").write_bytes(text.encode())
    Path("proof.json").write_text(certificate())
    command = both.PROGRAM, "class.hgr", "proof.json"
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == status
    assert message in done.stdout + done.stderr
