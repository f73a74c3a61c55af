"""Time limits and Ctrl-C, in every engine, on a problem that none can finish."""

import json
import signal
import subprocess
import sys
import threading
import time
from itertools import combinations, product

import numpy as np
import psutil
import pytest
from support import cli, cli_json

from teachcert.exact.cover.portfolio import ENGINES
from teachcert.exact.dimensions import dimensions, nonclashing
from teachcert.exact.optima import smallest_cover
from teachcert.reference import families

every_engine = pytest.mark.parametrize("engine", ["auto", *ENGINES])
PATIENCE = 20  # far more than a stop takes, and far less than solving would


def affine_lines():
    """The 1,080 lines of the space of dimension 4 over GF(3), known as stn81. The optimum is 61."""
    number = {point: e for e, point in enumerate(product(range(3), repeat=4))}
    return {
        tuple(
            sorted(
                number[x] for x in (p, q, tuple(-(a + b) % 3 for a, b in zip(p, q, strict=True)))
            )
        )
        for p, q in combinations(number, 2)
    }


@pytest.fixture(scope="module")
def stn81(tmp_path_factory):
    path = tmp_path_factory.mktemp("hard") / "stn81.hgr"
    sets = (" ".join(str(e + 1) for e in line) + "\n" for line in sorted(affine_lines()))
    path.write_text("p hs 81 1080\n" + "".join(sets))
    return path


@pytest.fixture(scope="module")
def many_hard_targets(tmp_path_factory):
    """A table whose first row is stn81's target."""
    path = tmp_path_factory.mktemp("hard") / "table.csv"
    rows = ([int(e in line) for e in range(81)] for line in [(), *sorted(affine_lines())])
    lines = (",".join(map(str, [f"h{h}", *row])) + "\n" for h, row in enumerate(rows))
    path.write_text(",".join(["name", *(f"x{e}" for e in range(81))]) + "\n" + "".join(lines))
    return path


@every_engine
def test_a_time_limit_gives_bounds_that_enclose_the_optimum(engine, stn81):
    started = time.monotonic()
    [result] = cli_json("solve", stn81, "--engine", engine, "--time-limit", 0.3, status=3)[
        "results"
    ]
    assert time.monotonic() - started < PATIENCE
    assert (result["status"], result["certified"]) == ("bounded", False)
    assert 1 <= result["lower_bound"] <= 61 <= result["ts"] == len(result["teaching_set"])
    chosen = {int(name) - 1 for name in result["teaching_set"]}
    assert all(chosen.intersection(line) for line in affine_lines())


def test_an_unfinished_proof_leaves_an_old_certificate_alone(stn81, tmp_path):
    (path := tmp_path / "proof.json").write_text("old")
    result = cli("solve", stn81, "--time-limit", 0.1, "--certificate", path)
    assert (result.exit_code, path.read_text()) == (3, "old")
    assert "No certificate was written" in result.stdout


def test_the_limit_is_for_all_targets_together(many_hard_targets):
    report = cli_json("solve", many_hard_targets, "--time-limit", 0.1, status=3)
    assert report["results"][0]["status"] == "bounded"
    assert len(report["results"]) + len(report["not_reached"]) == 1081


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@every_engine
def test_ctrl_c_ends_the_command_with_no_verdict(engine, many_hard_targets):
    # The child says when its engine is under way, so the signal lands inside it.
    script = """
import signal, sys
from teachcert.cli.main import main
from teachcert.exact.cover import portfolio
signal.signal(signal.SIGINT, signal.default_int_handler)
turns = portfolio.take_turns
def announcing(*arguments):
    total = 0
    for work in turns(*arguments):
        if total <= 100_000 < total + work:
            print("working", file=sys.stderr, flush=True)
        total += work
        yield work
portfolio.take_turns = announcing
main()
"""
    command = [
        sys.executable,
        "-c",
        script,
        "solve",
        many_hard_targets,
        "--engine",
        engine,
        "--json",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            assert child.stderr.readline() == b"working\n"
            time.sleep(0.05)
            child.send_signal(signal.SIGINT)
            output, errors = child.communicate(timeout=PATIENCE)
        finally:
            child.kill()
    assert (child.returncode, output, errors.strip()) == (130, b"", b"Interrupted: no verdict.")


def test_dimensions_stop_with_bounds(many_hard_targets):
    result = cli("dimensions", many_hard_targets, "--time-limit", 0.3, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["status"], report["td"]) == (3, "bounded", None)
    assert report["bounds"]["td"]["high"] >= 61


@every_engine
def test_large_demands_keep_the_limit_and_no_work_outlives_the_call(engine):
    rows = [np.flatnonzero(row) for row in np.random.default_rng(0).random((60, 9000)) < 0.6]
    before, started = (threading.active_count(), psutil.Process().children()), time.monotonic()
    found = smallest_cover(rows, [5000] * 60, engine=engine, time_limit=0.3)
    assert time.monotonic() - started < PATIENCE
    assert 5000 <= found.lower_bound <= found.size
    assert (threading.active_count(), psutil.Process().children()) == before


def test_pysat_never_encodes_on_the_main_thread(monkeypatch):
    """There it would take Ctrl-C itself, and could abort the process with a double free."""
    import pycard

    calls = set()

    def noting(name, encode):
        def call(*arguments):
            calls.add((name, threading.current_thread() is threading.main_thread()))
            return encode(*arguments)

        return call

    names = "itot_new", "itot_inc", "encode_atmost"
    for name in names:
        monkeypatch.setattr(pycard, name, noting(name, getattr(pycard, name)))
    assert smallest_cover(list(combinations(range(9), 3)), engine="maxsat").size == 7
    monkeypatch.setattr(nonclashing, "_repaired", lambda *_: None)
    assert dimensions(families.warmuth()).nctd.value == 2
    assert calls == {(name, False) for name in names}
