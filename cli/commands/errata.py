"""`teachcert errata`."""

import sys

import click

from teachcert.cli import options
from teachcert.cli.status import DONE, VIOLATED


@click.command("errata")
@click.argument("names", nargs=-1, metavar="[ERRATUM]...")
@options.as_json
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Recompute a witness for each correction to the paper.

    They are E1 to E9. The exit status is 0 when every witness reproduces, and 1 otherwise.

    \b
    Example:
      teachcert errata E5
    """
    from teachcert.checks.paper.errata.listing import ERRATA
    from teachcert.cli.terminal import counted, progress, say, show_json, show_table
    from teachcert.reference import InputError

    for name in names:
        if name.upper() not in ERRATA:
            raise InputError(f"no erratum is named {name!r}; there are {', '.join(ERRATA)}")
    found = {}
    with progress() as show:
        for name in dict.fromkeys(map(str.upper, names)) or ERRATA:
            show(name)
            found[name] = ERRATA[name].witness()
    reproduced = sum(witness.reproduced for witness in found.values())

    if as_json:
        errata = [
            {
                "name": name,
                "where": ERRATA[name].where,
                "paper": ERRATA[name].paper,
                "instead": witness.finding,
                "table": [
                    dict(zip(witness.header, map(str, r), strict=True)) for r in witness.rows
                ],
                "holds": ERRATA[name].holds,
                "reproduced": witness.reproduced,
            }
            for name, witness in found.items()
        ]
        show_json({"reproduced": reproduced == len(found), "errata": errata})
    else:
        for name, witness in found.items():
            outcome = "reproduced" if witness.reproduced else "NOT reproduced"
            say(f"{name}, {ERRATA[name].where}: {outcome}", "bold")
            say(f"  The paper: {ERRATA[name].paper}")
            say(f"  Instead: {witness.finding}")
            if witness.rows:
                show_table(witness.header, witness.rows)
            say(f"  What holds: {ERRATA[name].holds}")
            say()
        say(f"Reproduced {reproduced} of {counted(len(found), 'witness', 'witnesses')}.")
    sys.exit(DONE if reproduced == len(found) else VIOLATED)
