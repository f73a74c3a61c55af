"""The table in docs/lean.md is complete, and names only statements and commands that exist.

These tests need no Lean. test_axioms.py shows that each statement in the sources is proved.
"""

import re

import pytest
from lean.project import statements
from support import ROOT, cli

from teachcert.checks.proofs.results import RESULTS

PAGE = (ROOT / "docs" / "lean.md").read_text("utf-8")
TABLE = PAGE[PAGE.index("| result |") :].split("\n\n")[0].splitlines()
HEAD, _, *CELLS = ([cell.strip() for cell in line.split("|")[1:-1]] for line in TABLE)
ROWS = [dict(zip(HEAD, cells, strict=True)) for cells in CELLS]


def quoted(text):
    return set(re.findall(r"`([^`\n]+)`", text))


def in_column(name):
    return set().union(*(quoted(row[name]) for row in ROWS))


def test_it_lists_every_numbered_result_of_the_paper():
    assert [row["result"] for row in ROWS] == [
        *(f"Theorem {number}" for number in range(1, 11)),
        *(f"Lemma {number}" for number in range(1, 12)),
        "Claim 1",
        "Proposition 1",
        *(f"Appendix {letter}" for letter in "ABCDEFG"),
    ]


def test_each_lean_name_in_the_table_is_a_statement():
    assert in_column("in Lean")
    assert in_column("in Lean") - statements() == set()


def test_what_prove_credits_to_lean_is_in_the_table():
    assert {name for one in RESULTS for name in one.lean} - in_column("in Lean") == set()


def test_the_page_names_every_statement():
    assert statements() - quoted(PAGE) == set()


@pytest.mark.parametrize("command", sorted(in_column("command")))
def test_each_command_finds_nothing_wrong(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    if command.startswith(("experiment", "errata E6")):  # too slow here; other tests run them
        command += " --help"
    elif command.startswith("sweep"):
        command += " --examples 2"
    result = cli(*command.split())
    assert result.exit_code == 0, result.output
