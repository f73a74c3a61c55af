"""Damaged, hostile and oversized certificate files get a verdict or a clear error."""

import json
import os
import random
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, cli, cli_json

from teachcert.exact import certificate, verify
from teachcert.reference import InputError, read_class
from teachcert.reference.formats.limits import Limit

CLASS = ROOT / "tests" / "stored" / "certificate-v1.hgr"
HONEST = CLASS.with_suffix(".json").read_bytes()
TOKENS = [
    *(bytes([byte]) for byte in b'[]{},:"-.0123456789e\\ \n\x00\xff'),
    *(b"null", b"true", b"NaN", b"1e999", b"9" * 5000, b'"leaf"', b'"split"', b'"\\ud800"'),
    *(b"\xef\xbb\xbf", b"[" * 5000, b'"size":7,'),
]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\x00\xfe",
        b"[" * 10**6,
        b'{"a":' * 10**5,
        b"9" * 10**5,
        b"null",
        b'{"format":"teachcert-certificate","version":1,"statements":[]}',
        HONEST[:-9],
        HONEST.replace(b'"version":1', b'"version":2'),
        HONEST.replace(b"teachcert-", b""),
        HONEST.replace(b":false", b":0"),
    ],
    ids=lambda content: str(len(content)),
)
def test_a_file_that_is_no_certificate_is_rejected_in_one_line(content, tmp_path):
    (path := tmp_path / "proof.json").write_bytes(content)
    result = cli("verify", CLASS, path)
    assert result.exit_code == 1
    assert result.stdout.splitlines()[-1].startswith("Rejected")


def test_a_missing_or_huge_file_is_bad_input(tmp_path):
    with (huge := tmp_path / "huge.json").open("wb") as file:
        file.truncate(certificate.BYTES.most + 1)
    for path, cause in (huge, "too large"), (tmp_path / "none", "cannot read"):
        result = cli("verify", CLASS, path)
        assert result.exit_code == 2
        assert cause in result.stderr


def test_a_certificate_can_come_from_standard_input():
    assert len(cli_json("verify", CLASS, "-", stdin=HONEST)["results"]) == 4
    assert "Rejected standard input" in cli("verify", CLASS, "-", stdin=HONEST[:-9]).stdout
    both = cli("verify", "-", "-", stdin=CLASS.read_bytes())
    assert both.exit_code == 2
    assert "cannot both" in both.stderr


@given(st.integers(0, 10**6))
def test_damaged_bytes_are_rejected_or_still_state_the_truth(tmp_path_factory, seed):
    rng, cls = random.Random(seed), read_class(CLASS)
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    truth = set(certificate.verify_certificate(cls, CLASS.with_suffix(".json")))
    for _ in range(40):
        data = bytearray(HONEST)
        for _ in range(rng.randint(1, 3)):
            at, elsewhere = rng.randrange(len(data)), rng.randrange(len(data))
            piece = rng.choice([b"", rng.choice(TOKENS), data[elsewhere : elsewhere + 9]])
            data[at : at + rng.choice([0, 1, 1, 2, 9])] = piece
        path.write_bytes(data)
        with suppress(verify.Rejected):
            assert set(certificate.verify_certificate(cls, path)) <= truth


@pytest.mark.parametrize("limit", ["BYTES", "LISTS", "STRINGS", "VALUES"])
def test_what_could_not_be_read_is_not_written(limit, monkeypatch, tmp_path):
    monkeypatch.setattr(certificate, limit, Limit(20, limit))
    assert f"20 {limit}" in cli("verify", CLASS, "-", stdin=HONEST).stderr
    with pytest.raises(InputError, match=f"20 {limit}"):
        certificate.write_certificate(tmp_path / "proof.json", json.loads(HONEST)["statements"])
    assert not list(tmp_path.iterdir())


def with_lemma(tree, among=None):
    document = json.loads(HONEST)
    document["statements"][0]["proofs"] = [[{"among": among, "at_least": 0, "tree": tree}]]
    return json.dumps(document).encode()


HOSTILE = {
    "nested": (lambda: b"[" * 10**6 + b"]" * 10**6, 1, "nested too deeply"),
    "many lists": (lambda: b"[" + b"[]," * 2 * 10**7 + b"[]]", 2, "lists and objects"),
    "many strings": (lambda: b"[" + b'"ab",' * 2 * 10**7 + b"0]", 2, "strings"),
    "many numbers": (lambda: b"[" + b"-9," * 4 * 10**7 + b"0]", 2, "values"),
    # If these three were let through, the work would grow with the square of their length.
    "deep tree": (
        lambda: with_lemma([["split", e] for e in range(10**5)] + [["leaf", 1]] * (10**5 + 1)),
        1,
        "in no row",
    ),
    "long group": (lambda: with_lemma([["split", *[0] * 10**5]]), 1, "repeats"),
    "equal hashes": (
        lambda: with_lemma([], [e * sys.hash_info.modulus for e in range(10**5)]),
        1,
        "in no row",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs limits that the kernel enforces")
@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_file_is_refused_under_a_cap_on_memory_and_time(name):
    content, status, cause = HOSTILE[name]
    script = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from teachcert.cli.main import main
main()
"""
    done = subprocess.run(
        [sys.executable, "-c", script, "verify", CLASS, "-"],
        input=content(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    _, message = done.stdout.decode().splitlines()
    assert done.returncode == status
    assert cause in message
