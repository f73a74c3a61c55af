"""`check` as users meet it, and what all commands share."""

import subprocess
import sys
from fractions import Fraction
from types import SimpleNamespace

import click
import pytest
from support import EXAMPLES, cli, cli_json, values

from teachcert.cli.main import main
from teachcert.cli.reports.verdicts import say_certification
from teachcert.exact.optima import Optimum
from teachcert.reference.arithmetic.numbers import exact_text, short_text

WARMUTH = EXAMPLES / "warmuth.csv"


def test_every_target_of_warmuths_class():
    results = cli_json("check", WARMUTH, "--teacher", "base")["results"]
    assert [(result["verdict"], result["ts"]) for result in results] == [("proved", 3)] * 10
    vacuous = {claim["name"]: claim["vacuous"] for claim in results[0]["claims"]}
    biting = "correct", "terminates", "succeeds", "doublings", "weight", "fail_probability"
    assert vacuous == {**dict.fromkeys(biting, False), "examples": True}
    assert results[0]["optima"]["TS"]["certified"]


def test_json_holds_the_exact_values():
    for row in values("base")[:6]:
        sets = [" ".join(str(int(e) + 1) for e in word) for word in row["error_sets"].split()[1:]]
        text = "\n".join([f"p hs {row['m']} {len(sets)}", *sets, ""])
        report = cli_json("check", "-", "--teacher", "base", "--set", f"N={row['N']}", stdin=text)
        (result,) = report["results"]
        assert (result["ts"], result["max_examples"]) == (int(row["ts"]), int(row["max_examples"]))
        for key in "fail_probability", "expected_examples":
            assert result[key]["low"] == result[key]["high"]
            assert Fraction(result[key]["low"]) == Fraction(row[key])


def test_numbers_for_people_and_for_programs():
    assert short_text(Fraction(244, 10**6)) == "2.4e-4"
    assert short_text(Fraction(1, 10**5000)) == "1.0e-5000"
    assert short_text(Fraction(29999999, 10**7)) == "2.999"
    assert exact_text(Fraction(1, 10**5000)) == "1/1" + "0" * 5000


def test_a_violation_is_told_in_the_files_names_and_they_stay_text():
    table = 'hypothesis,[/bold],"=b\x1b[0m"\ngood,0,0\n[red]bad,1,1\n'
    options = "--target", "good", "--teacher", "base", "--claim", "max_examples <= 1"
    result = cli("check", "-", *options, stdin=table)
    assert result.exit_code == 1
    assert "Round 1: the learner offers [red]bad (wrong on [/bold], =b\\x1b[0m)" in result.output
    assert "\x1b" not in result.output


def test_a_claim_whose_conditions_fail_is_left_out_with_the_reason():
    result = cli("check", WARMUTH, "--target", "b00011", "--teacher", "base", "--set", "omega=3")
    assert (
        "fail_probability is left out: a hypothesis has 4 errors, more than ω = 3" in result.output
    )


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (None, "", "cannot read"),
        ("", "", "empty"),
        ("hypothesis,x1,x2\nt,0,0,1\na,1,0\n", "", "line 2"),
        ("hypothesis,x1,x2\nt,0,0\na,1", "", "line 3"),
        ("p hs 3 2\n1 2\n", "", "cut short"),
        ("p hs 1 1\n1\n", "--target nobody", "no hypothesis is named 'nobody'"),
        ("p hs 1 1\n1\n", "--teacher nobody", "no teacher named 'nobody'"),
        ("p hs 1 1\n1\n", "--teacher nowhere.py:Mine", "cannot read nowhere.py"),
        ("p hs 1 1\n1\n", "--set colour=red", "no parameter 'colour'"),
        ("p hs 1 1\n1\n", "--set N=0", "at least 1"),
        ("p hs 1 1\n1\n", "--set N", "NAME=VALUE"),
        ("p hs 1 1\n1\n", "--model lazy", "no learner model"),
        ("p hs 1 1\n1\n", "--teacher close --set alpha=1/2", "alpha must be"),
    ],
)
def test_bad_input_gets_one_line(text, options, cause, tmp_path):
    path = tmp_path / ("class.hgr" if text and text.startswith("p hs") else "class.csv")
    if text is not None:
        path.write_text(text)
    result = cli("check", path, "--teacher", "base", *options.split())
    assert (result.exit_code, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert cause in line


def all_commands(group, path=()):
    yield path
    if isinstance(group, click.Group):
        context = click.Context(group)
        for name in group.list_commands(context):
            yield from all_commands(group.get_command(context, name), (*path, name))


@pytest.mark.parametrize("path", list(all_commands(main)), ids=" ".join)
def test_every_command_has_an_example(path):
    assert " ".join(["teachcert", *path]) in cli(*path, "--help").output.partition("Example")[2]


def test_help_waits_for_no_heavy_import():
    program = """
import sys
from teachcert.cli.main import main
main(["--help"], standalone_mode=False)
print({"numpy", "z3", "networkx", "highspy", "rich", "gmpy2", "sklearn"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program]).endswith(b"set()\n")


def test_an_optimum_that_was_not_found_is_not_called_certified(capsys):
    on_word, open_, certified = (
        Optimum((0,), 1, False),
        Optimum((0, 1), 1, False),
        Optimum((0,), 1, True),
    )
    say_certification([SimpleNamespace(optima={"TS": one}) for one in (on_word, open_, certified)])
    assert capsys.readouterr().out == "Of 3 optima, 1 rest on a solver's word; 1 certified.\n"


@pytest.mark.parametrize("role", ["--teacher", "--claims-of", "--like", "--model", "--learner"])
@pytest.mark.parametrize("output_first", [False, True])
def test_no_output_replaces_a_file_of_code(role, output_first, tmp_path):
    (mine := tmp_path / "mine.py").write_text("# mine")
    pairs = [role, f"{mine}:NAME"], ["--csv", mine]
    words = [*pairs[output_first], *pairs[not output_first]]
    refused = cli("check", EXAMPLES / "warmuth.csv", "--teacher", "base", *words)
    assert (refused.exit_code, mine.read_text()) == (2, "# mine")
    assert "uses that file for something else" in refused.stderr
