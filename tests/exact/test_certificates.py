"""The verifier accepts what `solve` writes, and nothing that is false."""

import ast
import copy
import json
import random
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, cli, cli_json

from teachcert.exact import certificate, verify
from teachcert.exact.optima import certifying_size, optimal_size, teaching_size
from teachcert.reference import HypothesisClass

STORED = ROOT / "tests" / "stored"
SOLVERS = {"ts": teaching_size, "cs": certifying_size, "opt": optimal_size}


def true_optimum(sets, statement):
    """From the definitions. `sets` gives where each hypothesis differs from a fixed labelling."""
    errors = [wrong ^ sets[statement["target"]] for wrong in sets.values()]
    errors = [wrong for wrong in errors if wrong or not statement["without_target"]]
    k = min(map(len, errors))
    for size in range(8):
        for chosen in map(set, combinations(range(7), size)):
            counts = [(len(chosen & wrong), len(wrong)) for wrong in errors]
            if {
                "ts": all(seen > k for seen, total in counts if total > k),
                "cs": all(seen >= min(total, k + 1) for seen, total in counts),
                "opt": all(total == k for seen, total in counts if seen == min(counts)[0]),
            }[statement["problem"]]:
                return size


def places(value):
    """Every (container, key) inside a JSON value."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


def mutate(document, rng):
    spots = list(places(document))
    if not spots:
        return
    (container, key), (other, at) = rng.choice(spots), rng.choice(spots)
    junk = [None, True, 0.5, float("nan"), "", "leaf", "split", "cs", "opt", [], {}, [[]], 10**30]
    action = rng.randrange(6)
    if action == 0:
        del container[key]
    elif action == 1:
        container[key] = rng.choice(junk)
    elif action == 2:
        container[key] = copy.deepcopy(other[at])
    elif action == 3 and isinstance(container, list):
        container.insert(key, copy.deepcopy(container[key]))
    else:
        container[key] = rng.randint(-3, 8)


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_no_mutation_makes_a_false_optimum_pass_or_the_verifier_crash(seed):
    rng = random.Random(seed)
    rows = [rng.sample(range(7), rng.randint(2, 4)) for _ in range(rng.randint(3, 16))]
    cls = HypothesisClass.from_error_sets(rows, 7)
    sets = dict(zip(cls.names, map(set, cls.errors), strict=True))
    labels = {name: {(e, 1) for e in wrong} for name, wrong in sets.items()}
    task, problem = cls.task(without_target=rng.random() < 0.4), rng.choice(list(SOLVERS))
    found = SOLVERS[problem](task, engine=rng.choice(["search", "lp"]), certify=True)
    statement = certificate.statement_of(cls, task, found, problem)
    honest = {"format": "teachcert-certificate", "version": 1, "statements": [statement]}
    assert [s["size"] for s in verify.verify(labels, honest)] == [true_optimum(sets, statement)]

    # A cheat claims one more, with a set that does teach, and then tampers with the proof.
    cheat = copy.deepcopy(honest)
    [lie] = cheat["statements"]
    lie["examples"].append(min(set(range(8)) - set(found.examples)))
    lie["size"] += 1
    for lemmas in lie["proofs"]:
        for step in lemmas[-1:]:
            step["at_least"] = lie["size"]
    for _ in range(60):
        document = copy.deepcopy(rng.choice([honest, cheat]))
        for _ in range(rng.randint(0, 3)):
            mutate(document, rng)
        try:
            for accepted in verify.verify(labels, document):
                assert accepted["size"] == true_optimum(sets, accepted)
        except verify.Rejected:
            pass


@settings(max_examples=100)
@given(st.integers(0, 10**6))
def test_no_random_tree_proves_a_false_lemma(seed):
    rng = random.Random(seed)
    rows = {i: (set(rng.sample(range(4), rng.randint(2, 3))), rng.randint(1, 2)) for i in range(3)}
    scope = set(rng.sample(range(4), rng.randint(1, 4)))
    subsets = (set(s) for size in range(5) for s in combinations(range(4), size))
    least = min(len(s & scope) for s in subsets if all(len(s & r) >= d for r, d in rows.values()))

    def tree(depth):
        if depth and rng.random() < 0.6:
            group = rng.sample(range(4), rng.randint(1, 2))
            return [["split", *group], *tree(depth - 1), *tree(depth - 1)]
        weights = (x for row in rows for x in (row, rng.randint(0, 2)))
        return [["leaf", rng.randint(0, 2), *weights]]

    for _ in range(100):
        with pytest.raises(verify.Rejected):
            verify.check_lemma(rows, set(range(4)), (scope, least + 1), tree(2))


@pytest.fixture
def table(tmp_path):
    """Three labels, a repeated row, and two rows with one error set against `a`."""
    path = tmp_path / "class.csv"
    path.write_text("h,x,y,z\na,0,0,0\nb,1,1,0\ncopy,0,0,0\nc,2,1,0\nd,0,1,1\ne,1,0,2\nf,1,1,1\n")
    return path


@pytest.mark.parametrize(
    ("flags", "problems"), [([], ["ts"]), (["--without-target"], list(SOLVERS))]
)
def test_one_file_covers_every_target(table, tmp_path, flags, problems):
    proof = tmp_path / "proof.json"
    solved = cli_json("solve", table, *flags, "--certificate", proof)["results"]
    assert [one["target"] for one in solved] == ["a", "b", "copy", "c", "d", "e", "f"]
    expected = [
        {"target": one["target"], "without_target": bool(flags), "problem": p, "size": one[p]}
        for one in solved
        for p in problems
    ]
    assert cli_json("verify", table, proof)["results"] == expected
    alone = [sys.executable, "-I", "-S", verify.__file__, table, proof]
    lines = subprocess.run(alone, capture_output=True, check=True, text=True).stdout.splitlines()
    assert [json.loads(line.removeprefix("verified:")) for line in lines] == expected


def test_verify_says_what_is_covered_and_can_insist(table, tmp_path):
    proof = tmp_path / "proof.json"
    cli("solve", table, "--target", "b", "--certificate", proof)
    assert "1 statement, covering 1 of 7 targets" in cli("verify", table, proof).stdout
    assert cli("verify", table, proof, "--target", "b").exit_code == 0
    assert cli("verify", table, proof, "--target", "a").exit_code == 1
    assert cli("verify", table, proof, "--without-target").exit_code == 1


def test_a_certificate_for_another_class_is_rejected(table, tmp_path):
    proof = tmp_path / "proof.json"
    cli("solve", table, "--certificate", proof)
    table.write_text(table.read_text().replace("d,0,1,1", "d,1,1,1"))
    report = cli_json("verify", table, proof, status=1)
    assert (report["verdict"], report["results"]) == ("rejected", [])
    alone = subprocess.run(
        [sys.executable, "-I", verify.__file__, table, proof], capture_output=True
    )
    assert (alone.returncode, alone.stdout) == (1, b"")
    assert alone.stderr.startswith(b"NOT VERIFIED")


def test_version_1_still_opens():
    paths = STORED / "certificate-v1.hgr", STORED / "certificate-v1.json"
    results = cli_json("verify", *paths)["results"]
    assert [(one["problem"], one["without_target"]) for one in results] == [
        ("ts", False),
        ("ts", True),
        ("cs", True),
        ("opt", True),
    ]
    assert results[0]["size"] == 6
    subprocess.run([sys.executable, "-I", verify.__file__, *paths], check=True, capture_output=True)


def test_the_verifier_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(verify.__file__).read_text(encoding="utf-8"))))
    modules = [n.module for n in nodes if isinstance(n, ast.ImportFrom)]
    modules += [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names
