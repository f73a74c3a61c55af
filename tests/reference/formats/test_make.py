import hashlib
import subprocess
import sys
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from support import EXAMPLES, cli, outside_data

from teachcert.cli.commands.make import EXAMPLES as FAMILIES
from teachcert.reference import families, read_class
from teachcert.reference.chance.stream import Stream
from teachcert.reference.formats.files import parse_class

PUBLISHED = {
    "addressing_8": "addressing 8",
    "boolean_threshold_2": "boolean-thresholds 2",
    "intervals_8": "intervals 8",
    "intervals_with_empty_8": "intervals 8 --with-empty",
    "monomials_3": "monomials 3",
    "monomials_5": "monomials 5",
    "monomials_with_contradiction_3": "monomials 3 --with-contradiction",
    "monotone_monomials_4": "monomials 4 --monotone",
    "parities_4": "parities 4",
    "powerset_3": "powerset 3",
    "powerset_4": "powerset 4",
    "powerset_5": "powerset 5",
    "rectangles_4x4": "rectangles 4 4",
    "singletons_6": "singletons 6",
    "singletons_with_empty_6": "singletons 6 --with-empty",
    "subsets_at_most_2_of_6": "subsets 6 2",
    "thresholds_8": "thresholds 8",
    "warmuth": "warmuth",
}


def make(arguments):
    result = cli("make", *arguments.split())
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("name", PUBLISHED)
def test_equal_to_the_independent_file(name):
    assert make(PUBLISHED[name]) == outside_data(f"classes/{name}.csv").read_text()


@pytest.mark.parametrize("name", ["warmuth", "powerset_3", "thresholds_8"])
def test_the_shipped_examples_are_what_make_writes(name):
    assert make(PUBLISHED[name]) == (EXAMPLES / f"{name}.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "hypotheses", "m"),
    [
        ("powerset 1", 2, 1),
        ("subsets 3 0", 1, 3),
        ("subsets 3 9", 8, 3),
        ("intervals 5", 15, 5),
        ("rectangles 2 3", 18, 6),
        ("monomials 2", 9, 4),
        ("parities 9", 512, 512),
        ("addressing 1", 1, 1),
        ("addressing 5", 5, 8),
        ("boolean-thresholds 1", 4, 2),
        ("boolean-thresholds 3", 104, 8),
        ("boolean-thresholds 4", 1882, 16),
        ("conjunctions 3 200", 7, 200),
    ],
)
def test_sizes(arguments, hypotheses, m):
    cls = parse_class(make(arguments))
    assert (len(cls.names), len(cls.examples), cls.duplicates) == (hypotheses, m, 0)


def test_all_94572_threshold_functions_of_five_variables():
    assert len(families.boolean_thresholds(5).names) == 94_572


def test_a_conjunction_is_the_product_of_its_variables():
    cls = families.conjunctions(4, 30, seed=2)
    row = dict(zip(cls.names, cls.matrix(), strict=True))
    for name, labels in row.items():
        assert (labels == np.prod([row[v] for v in name.split("_")], axis=0)).all()


@pytest.mark.parametrize(("ts", "seed"), [(1, 0), (2, 1), (3, 2), (4, 3)])
def test_planted_ts_by_brute_force(ts, seed):
    *sets, target = families.planted(12, 9, 3, ts, seed=seed).errors
    assert (target, [len(set(wrong)) for wrong in sets]) == ((), [3] * 9)
    teaching = (
        size
        for size in range(13)
        for chosen in combinations(range(12), size)
        if all(set(chosen).intersection(wrong) for wrong in sets)
    )
    assert next(teaching) == ts


def test_the_planted_comment_is_a_proof():
    text = make("planted 5000 --hypotheses 30 --errors 100 --ts 4")
    examples, rivals = (part.split("}")[0].split(", ") for part in text.split("{")[1:])
    cls = parse_class(text)
    sets = {
        name: {str(e + 1) for e in wrong} for name, wrong in zip(cls.names, cls.errors, strict=True)
    }
    assert len(examples) == len(rivals) == 4
    assert all(wrong.intersection(examples) for name, wrong in sets.items() if name != "target")
    assert not any(sets[a] & sets[b] for a, b in combinations(rivals, 2))


def test_chain_and_sunflower():
    assert make("chain 5") == "p hs 5 3\n1 2 3 4 5\n1 2\n1\n"
    assert make("chain 1") == "p hs 1 1\n1\n"
    assert make("sunflower 3 2") == "p hs 7 3\n1 2 3\n1 4 5\n1 6 7\n"
    for cls, m, n in [(families.chain(65536), 65536, 18), (families.sunflower(31, 33), 1024, 32)]:
        assert (cls.task().m, cls.task().n) == (m, n)


def test_appendix_f_counts():
    errors = list(families.appendix_f_errors(100, 0.1, 0.25, group=20))
    assert all((np.diff(wrong) > 0).all() and 0 <= wrong[0] <= wrong[-1] < 100 for wrong in errors)
    found = Counter((len(wrong), int((wrong < 10).sum())) for wrong in errors)
    assert found == dict.fromkeys([(2, 1), (4, 1), (6, 2), (8, 2), (10, 3)], 20)
    cls = parse_class(make("appendix-f 100 --alpha 0.1 --beta 0.25 --group 20"))
    assert cls.errors == (*map(tuple, errors), ())


@pytest.mark.parametrize("size", [2, 3])
def test_subsets_are_uniform(size):
    stream = Stream(0)
    seen = Counter(tuple(stream.subset(5, size)) for _ in range(3000))
    assert set(seen) == set(combinations(range(5), size))
    assert all(abs(count - 300) < 66 for count in seen.values())  # four standard deviations


@pytest.mark.parametrize(
    ("arguments", "digest"),
    [
        ("random 9 7 --labels 5", "9136aa2b2602"),
        ("conjunctions 3 20", "7c9db577a9ae"),
        ("planted 9000 --hypotheses 6 --errors 30", "84a54c8f227e"),
        ("appendix-f 200 --alpha 0.2 --beta 0.5 --group 3", "7e3914dc67b2"),
    ],
)
def test_a_seed_fixes_the_class_on_every_machine(arguments, digest):
    text = make(f"{arguments} --seed 1")
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == digest
    assert text != make(f"{arguments} --seed -1")


def test_lower_bound(tmp_path):
    (tmp_path / "cover.hgr").write_text("p hs 2 4\n1\n2\n1 2\n1\n")
    cls = parse_class(make(f"lower-bound {tmp_path / 'cover.hgr'} --leaf 3"))
    root, leaf = [(0, 2), (1, 3), (0, 1, 2, 3), (0, 2)], [(2,), (3,), (2, 3), (2,)]
    assert cls.errors == ((4,), *root, *leaf, ())


@pytest.mark.parametrize("name", ["wide.hgr", "wide.csv", "wide.TSV", "wide"])
def test_output_follows_the_extension(name, tmp_path):
    assert make(f"planted 20 --hypotheses 4 --errors 3 --output {tmp_path / name}") == ""
    assert read_class(tmp_path / name).task("target").errors == families.planted(20, 4, 3).errors
    assert ("\t" in (tmp_path / name).read_text()) == name.endswith("TSV")


@pytest.mark.parametrize(
    "arguments",
    [
        "powerset 60",
        *(f"{name} {10**30}" for name in ("powerset", "monomials", "parities", "addressing")),
        *(f"{name} {10**30}" for name in ("singletons", "thresholds", "intervals", "planted")),
        *(
            f"{name} {10**9} {10**9}"
            for name in ("subsets", "rectangles", "random", "conjunctions")
        ),
        "boolean-thresholds 6",
        f"chain {10**30}",
        f"sunflower 2 {10**30}",
        "appendix-f 75000",
        "appendix-f 10",
        "appendix-f 100 --beta 0.5",
        "appendix-f 100 --alpha nan",
        "planted 100",
        "planted 2000000 --errors 1 --format csv",
        "warmuth --format hgr",
        "warmuth --output no/such/folder.csv",
    ],
)
def test_refused_in_one_line(arguments):
    result = cli("make", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_help_lists_each_family_with_an_example():
    for name in FAMILIES:
        assert f"\n  {name} " in make("--help")
        assert f"teachcert make {name}" in make(f"{name} --help").split("Example:")[1]


def test_a_closed_pipe_is_no_error():
    script = "from teachcert.cli.main import main; main()"
    arguments = [sys.executable, "-c", script, "make", "powerset", "13"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"hypothesis,x1")
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)
