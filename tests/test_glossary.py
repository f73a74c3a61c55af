"""The glossary has every term of the reports' key, and its example is right."""

import re

from support import ROOT

import teachcert
from teachcert.cli.reports.key import EVERYONES, LEARNERS, THE_PAPERS

GLOSSARY = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
ROWS = [line.strip("| ").split(" | ") for line in GLOSSARY.splitlines() if line.startswith("| ")]


def test_each_term_of_the_key_is_defined():
    defined = {term for row in ROWS for term in re.findall(r"\*\*(.+?)\*\*", row[0])}
    assert {*EVERYONES, *THE_PAPERS, *LEARNERS} - defined == set()


def test_the_symbols_have_their_values_in_the_example():
    labels = [row[1:4] for row in ROWS if row[0] in ("target", "h1", "h2")]
    cls = teachcert.HypothesisClass.from_array(labels)
    values = {
        name: row[2].split()[-1]
        for row in ROWS
        if len(row) == 3
        for name in re.findall(r"\*\*(.+?)\*\*", row[0])
        if name in EVERYONES
    }
    assert values.keys() == EVERYONES.keys() - {"FAIL", "states"}
    claims = [f"max_examples * 0 + {name} == {value}" for name, value in values.items()]
    assert teachcert.check("base", cls, target="h1", claims=claims).verdict == "proved"
