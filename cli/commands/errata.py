"""`teachcert errata`."""

import sys
from typing import Any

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
    from teachcert.checks.paper.errata.witnesses import ERRATA
    from teachcert.cli.terminal import counted, progress, say, show_json, show_table
    from teachcert.reference import InputError

    for name in names:
        if name.upper() not in ERRATA:
            raise InputError(f"no erratum is named {name!r}; there are {', '.join(ERRATA)}")
    errata: list[dict[str, Any]] = []
    with progress() as show:
        for name in dict.fromkeys(map(str.upper, names)) or ERRATA:
            show(name)
            where, paper, holds, witness = ERRATA[name]
            found = witness()
            errata.append(
                {"name": name, "where": where, "paper": paper, "instead": found.finding}
                | {"table": found.table, "holds": holds, "reproduced": found.reproduced}
            )
    reproduced = sum(one["reproduced"] for one in errata)

    if as_json:
        show_json({"reproduced": reproduced == len(errata), "errata": errata})
    else:
        for one in errata:
            outcome = "reproduced" if one["reproduced"] else "NOT reproduced"
            say(f"{one['name']}, {one['where']}: {outcome}", "bold")
            say(f"  The paper: {one['paper']}")
            say(f"  Instead: {one['instead']}")
            if table := one["table"]:
                show_table(list(table[0]), (list(row.values()) for row in table))
            say(f"  What holds: {one['holds']}")
            say()
        say(f"Reproduced {reproduced} of {counted(len(errata), 'witness', 'witnesses')}.")
    sys.exit(DONE if reproduced == len(errata) else VIOLATED)
