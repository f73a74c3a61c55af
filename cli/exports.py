"""Telling a counterexample, and handing it over as a file, a test or a picture."""

import os
from dataclasses import dataclass
from typing import Any

from teachcert.checks.counterexamples import (
    Counterexample,
    counterexample_dot,
    pytest_source,
    write_counterexample,
)
from teachcert.checks.counterexamples.files import counterexample_json
from teachcert.cli.reports.verdicts import say_story
from teachcert.cli.terminal import counted, joined, say
from teachcert.reference import InputError
from teachcert.reference.formats.output import write_text


@dataclass(frozen=True)
class Exports:
    save: str | None
    pytest: str | None
    """`-` to print it."""
    graph: str | None

    @staticmethod
    def from_options(options: dict[str, Any]) -> "Exports":
        """Pops its options."""
        exports = Exports(options.pop("save"), options.pop("pytest"), options.pop("graph"))
        if exports.pytest in exports.files and os.path.isfile(exports.pytest):
            raise InputError(f"{exports.pytest} exists, and --pytest does not overwrite tests")
        return exports

    @property
    def files(self) -> list[str]:
        test = None if self.pytest == "-" else self.pytest
        return [path for path in (self.save, test, self.graph) if path is not None]

    def write(self, counterexample: Counterexample | None) -> None:
        if counterexample is None:
            return
        if self.save:
            write_counterexample(counterexample, self.save)
        if self.pytest and self.pytest != "-":
            write_text(self.pytest, pytest_source(counterexample))
        if self.graph:
            write_text(self.graph, counterexample_dot(counterexample))

    def say_outcome(self, counterexample: Counterexample | None) -> None:
        if counterexample is None:
            if self.files:
                say(f"There is no counterexample, so nothing was written to {joined(self.files)}.")
            return
        if self.pytest == "-":
            say()
            for line in pytest_source(counterexample).splitlines():
                say(line)
        if self.files:
            say()
            say(f"Wrote {joined(self.files)}.")
        elif not self.pytest:
            say()
            say("To keep it: --save FILE.json, --pytest [FILE.py] or --graph FILE.dot.")


def say_certificate(path: str | None, verdict: str) -> None:
    if path is not None and verdict == "proved":
        say(f"Wrote the proof to {path}, for `teachcert verify`.")
    elif path is not None:
        say(f"Not all is proved, so nothing was written to {path}.")


def say_counterexample(headline: str, counterexample: Counterexample) -> None:
    m, hypotheses, rounds = counterexample.size
    parts = counted(m, "example"), counted(hypotheses, "hypothesis", "hypotheses")
    say()
    say(f"{headline} {joined([*parts, counted(rounds, 'round')])}:", "bold red")
    say_story(counterexample.story())
    if counterexample.cut_short:
        say("Shrinking reached a limit, so a smaller part of this class may do as well.")


def summary_json(counterexample: Counterexample | None) -> dict[str, Any]:
    """The key `counterexample` of a command's JSON, if there is one."""
    if counterexample is None:
        return {}
    return {
        "counterexample": {
            "m": counterexample.task.m,
            "error_sets": counterexample.error_sets,
            "claim": counterexample.claim,
            "rounds": counterexample.size[2],
            "story": counterexample.story(),
            "cut_short": counterexample.cut_short,
            "pytest": pytest_source(counterexample),
            "file": counterexample_json(counterexample),
        }
    }
