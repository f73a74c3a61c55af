"""The experiments' figures as CSV."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from teachcert.experiments.study import Study
from teachcert.experiments.tables import TableRow
from teachcert.experiments.trial import LEVELS, TEACHERS
from teachcert.reference.formats.frames import write_records

Record = dict[str, Any]


def write_csv(path: str | os.PathLike[str], records: Iterable[Mapping[str, Any]]) -> None:
    """Write records with the same keys, whole or not at all, gzipped if the name ends in `.gz`."""
    write_records(path, [{name: _cell(cell) for name, cell in row.items()} for row in records])


def _cell(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value


def share_records(study: Study) -> Iterator[Record]:
    """For each teacher and level, the percentage of rows needed."""
    for teacher in TEACHERS:
        for level in LEVELS:
            yield {"teacher": teacher, "level": level, **asdict(study.share(teacher, level))}


def curve_records(study: Study) -> Iterator[Record]:
    """Every round of every run."""
    for run, trial in enumerate(study.trials, 1):
        totals = {"full_correct": trial.full_correct, "rows": trial.rows}
        for teacher, lesson in trial.lessons.items():
            for sent, correct in lesson.curve:
                yield {"run": run, "teacher": teacher, "sent": sent, "correct": correct, **totals}


def table_records(entries: Sequence[TableRow]) -> Iterator[Record]:
    """Every data set's shares, with the paper's where it gives them."""
    for entry in entries:
        for record in share_records(entry.study):
            theirs = entry.reported(record["teacher"]) if record["level"] == LEVELS[-1] else None
            yield {
                "dataset": entry.name,
                "learner": entry.study.learner,
                **record,
                "paper_mean": theirs and theirs.mean,
                "paper_sd": theirs and theirs.sd,
            }


def run_records(entries: Sequence[TableRow]) -> Iterator[Record]:
    """The rows needed in each run. A level that was never reached is left empty."""
    for entry in entries:
        for run, trial in enumerate(entry.study.trials, 1):
            yield {
                "dataset": entry.name,
                "learner": entry.study.learner,
                "run": run,
                "rows": trial.rows,
                "full_correct": trial.full_correct,
                **{f"{t}_{level}": trial.needed(t, level) for t in TEACHERS for level in LEVELS},
            }
