"""Helpers that many tests share."""

import csv
import json
import os
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from teachcert.cli.main import main
from teachcert.reference import HypothesisClass

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def outside_data(name):
    """A file or folder of public data that is not ours to ship. Skips the test without it."""
    path = Path(os.environ.get("TEACHCERT_DATA", ROOT.parent / "shared"), name)
    if not path.exists():
        pytest.skip(f"{name} is not shipped; set TEACHCERT_DATA to a folder that has it")
    return path


def values(name):
    """The rows of a table of expected values, which a separate brute-force program made."""
    with (ROOT / "tests" / "values" / f"{name}.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def error_sets(text):
    """`"- 0 01"` as `[(), (0,), (0, 1)]`."""
    return [tuple(map(int, word.strip("-"))) for word in text.split()]


def class_of(text, m=None):
    """The class with these error sets and the target."""
    sets = error_sets(text)
    return HypothesisClass.from_error_sets(sets, int(m or 1 + max(sum(sets, (0,)))))


def task_of(text, m=None):
    """The task with exactly these error sets: realizable only if `-` is among them."""
    return class_of(text, m).task(without_target="-" not in text.split())


def cli(*arguments, stdin=None, may_crash=False):
    """Run the command in this process. An internal error fails the test, unless it may crash."""
    runner = CliRunner(env={"TEACHCERT_TRACEBACK": None if may_crash else "1"})
    result = runner.invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert may_crash or result.exit_code != 4, result.stderr
    return result


def cli_json(*arguments, status=0, stdin=None):
    result = cli(*arguments, "--json", stdin=stdin)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def with_rows(rows):
    """The arguments of `check` or `run` for these hypotheses, and a target whose labels are 0."""
    target = (0,) * len(rows[0])
    every = rows if target in rows else [*rows, target]
    cls = HypothesisClass.from_array(every, names=[f"h{h}" for h in range(len(every))])
    return {"cls": cls, "target": f"h{every.index(target)}", "without_target": target not in rows}


def skip_without_extras(examples):
    """Skips the test if this text uses the `experiments` extra, and that is not installed."""
    if re.search(r"sklearn|scipy|experiment ", examples):
        pytest.importorskip("teachcert.experiments", exc_type=ImportError)
