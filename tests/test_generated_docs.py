"""The manual's signatures, commands and JSON keys are those of the code.

`python tests/test_generated_docs.py` rewrites them.
"""

import dataclasses
import inspect
import json
import re
import shlex
import shutil
import tempfile
import textwrap
from contextlib import chdir
from functools import cache
from importlib import import_module

import click
import pytest
from support import EXAMPLES, ROOT, cli, skip_without_extras

import teachcert
from teachcert.cli.main import main

PYTHON, COMMANDS = ROOT / "docs" / "python.md", ROOT / "docs" / "commands.md"
SECTION = re.compile(r"(<!-- (\w+) ?([\w ]*?) -->\n).*?(<!-- end -->)", re.DOTALL)
ONE = "examples/powerset_3.csv --target empty"
BROKEN = '--teacher base --claim "max_examples <= 1"'
RUNS = {
    "check": f"{ONE} {BROKEN} --save bug.json",
    "run": f"{ONE} --teacher base --runs 2",
    "audit": "examples/thresholds_8.csv examples/thresholds_8.jsonl",
    "replay": "bug.json",
    "sweep": f"{BROKEN} --examples 2 --maximize max_examples",
    "compare": f"{ONE} --teacher base",
    "growth": "chain --sizes 2 --teacher base",
    "solve": ONE,
    "verify": "examples/powerset_3.csv proof.json",
    "dimensions": "examples/powerset_3.csv",
    "conjecture": '"TD <= VCD" --examples 2',
    "prune": ONE,
    "lower-bound": "examples/cover.hgr --depth 2 --no-reference",
    "separation": "--depth 2 --runs 2",
    "errata": "E5",
    "prove": "lemma-4a",
    "experiment dataset": "table.csv --runs 1 --jobs 1 --trees 1",
}
HOMES = [
    *("checks", "checks.audit", "checks.sweeps", "exact.explorer", "exact.optima"),
    *("exact.solving", "exact.dimensions", "exact.certificate", "reference"),
]


def named(name):
    homes = teachcert, *(import_module(f"teachcert.{home}") for home in HOMES)
    return next(getattr(home, name) for home in homes if name in dir(home))


def signature(name):
    def text(parameter):
        default = parameter.default
        if default is parameter.empty:
            return parameter.replace(annotation=parameter.empty)
        short = getattr(default, "__name__", repr(default)).replace("<lambda>", "...")
        shown = type("Shown", (), {"__repr__": lambda _: short.replace(" ", "\0")})()
        return parameter.replace(annotation=parameter.empty, default=shown)

    parameters = map(text, inspect.signature(named(name)).parameters.values())
    line = name + str(inspect.Signature(list(parameters))).replace("'", '"')
    return textwrap.fill(line, 100, subsequent_indent="    ").replace("\0", " ")


def signatures(*names):
    skip_without_extras("experiment " * ("select_subset" in names))
    return ["```text", *map(signature, names), "```"]


def commands(group=main, prefix=""):
    lines = [] if prefix else ["| command | job |", "|---|---|"]
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if name == "experiment":
            lines += commands(command, "experiment ")
        else:
            lines.append(f"| `{prefix}{name}` | {command.help.splitlines()[0]} |")
    return lines


def objects_in(value, path):
    """Each object's place and keys. Those whose keys are names of the data's are left out."""
    yield path, list(value)
    for key, part in value.items():
        if isinstance(part, list) and part and isinstance(part[0], dict):
            if key not in ("teaching_plan", "steps"):
                yield from objects_in({k: v for one in part for k, v in one.items()}, [*path, key])
        elif key in ("counterexample", "dataset") and isinstance(part, dict):
            yield [*path, key], list(part)


@cache
def keys():
    skip_without_extras("experiment ")
    lines, seen = ["| command | in | keys |", "|---|---|---|"], {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(EXAMPLES, "examples")
        with open("table.csv", "w") as file:
            file.writelines(["x,y\n", *(f"{x % 7},{int(x % 7 > 3)}\n" for x in range(30))])
        cli("check", *ONE.split(), "--teacher", "base", "--certificate", "proof.json")
        for command, arguments in RUNS.items():
            printed = cli(*shlex.split(f"{command} {arguments} --json"))
            assert printed.exit_code in (0, 1), printed.output
            for path, names in objects_in(json.loads(printed.stdout), []):
                place = f"`{'.'.join(path)}`" if path else "top level"
                earlier = seen.setdefault(frozenset(names), f"{place} of `{command}`")
                listed = ", ".join(f"`{name}`" for name in names)
                own = earlier == f"{place} of `{command}`" or not path
                cells = f"`{command}`" * (not path), place, listed if own else f"as in {earlier}"
                lines.append(f"| {' | '.join(cells)} |")
    return lines


def regenerated(section):
    opening, kind, names, end = section.groups()
    return opening + "".join(f"{line}\n" for line in globals()[kind](*names.split())) + end


def sections():
    for page in PYTHON, COMMANDS:
        for section in SECTION.finditer(page.read_text(encoding="utf-8")):
            yield pytest.param(section, id=f"{section[2]} {section[3]}".strip())


@pytest.mark.parametrize("section", list(sections()))
def test_the_section_is_current(section):
    assert section[0] == regenerated(section), "run python tests/test_generated_docs.py"


def test_every_name_of_the_front_door_is_on_the_page():
    words = set(re.findall(r"\w+", PYTHON.read_text(encoding="utf-8")))
    assert set(dir(teachcert)) <= words


def test_every_attribute_on_the_page_exists():
    tables = re.findall(
        r"\| result \| what it has \|\n.*?\n(.*?)\n\n", PYTHON.read_text("utf-8"), re.S
    )
    assert len(tables) == 2
    for row in "\n".join(tables).splitlines():
        _, title, attributes, _ = row.split("|")
        kind = named(title.split("`")[1])
        known = {*dir(kind), *(field.name for field in dataclasses.fields(kind))}
        assert set(re.findall(r"`(\w+)", attributes)) <= known, title


def test_every_key_that_is_explained_is_printed():
    (table,) = re.findall(r"\| key \| meaning \|\n(.*?)\n\n", COMMANDS.read_text("utf-8"), re.S)
    explained = {key for row in table.splitlines() for key in row.split("|")[1].split("`")[1::2]}
    assert explained and explained <= set(re.findall(r"\w+", " ".join(keys())))


if __name__ == "__main__":
    for page in PYTHON, COMMANDS:
        page.write_text(SECTION.sub(regenerated, page.read_text("utf-8")), "utf-8")
