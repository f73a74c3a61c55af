"""Doing runs in parallel, and keeping them in a folder so that a stopped experiment can go on."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from threadpoolctl import threadpool_limits

from teachcert.checks import parallel
from teachcert.reference import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.output import write_text

FORMAT = 1
RUNS = limits.Limit(10_000, "runs of one experiment")

Folder = str | os.PathLike[str]
Progress = Callable[[str], None]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Series:
    """Runs 0, 1, 2, … of one experiment."""

    name: str
    key: Mapping[str, Any]
    """All that the results depend on. A stored run is reused only under an equal key."""
    run: Callable[[int], Any]
    """Does the run with this number, and returns a dataclass."""

    def path(self, folder: Folder, number: int) -> Path:
        digest = hashlib.sha256(json.dumps(self.key, sort_keys=True).encode()).hexdigest()
        return Path(folder, "runs", f"{self.name}-{digest[:16]}-{number}.json")


def run_series(
    series: Sequence[Series],
    count: int,
    kind: type[Result],
    folder: Folder | None = None,
    workers: int = 1,
    progress: Progress | None = None,
) -> list[list[Result]]:
    """The first `count` runs of each series, and any further ones that `folder` already holds.

    Every series gets its first run before any gets a second.
    """
    if count < 1 or workers < 1:
        raise InputError("the numbers of runs and of workers must be at least 1")
    RUNS.check(count)
    done = [_stored(one, count, folder, kind) if folder else {} for one in series]
    waiting = [(i, n) for n in range(count) for i in range(len(series)) if n not in done[i]]
    total, say = count * len(series), progress or (lambda text: None)
    say(f"{total - len(waiting)} of {total} runs done")
    jobs = min(workers, len(waiting)) or 1
    work = partial(_do, folder, max(1, parallel.cores() // jobs) if jobs > 1 else None)
    with parallel.workers(jobs) as executor:
        results = parallel.in_order(executor, work, [(series[i], n) for i, n in waiting])
        for finished, (i, n) in enumerate(waiting, total - len(waiting) + 1):
            done[i][n] = next(results)
            say(f"{finished} of {total} runs done, the last on {series[i].name}")
    return [[runs[n] for n in sorted(runs)] for runs in done]


def load_run(path: Path, kind: type[Result]) -> Result:
    """One stored run."""
    try:
        record = json.loads(path.read_bytes())
        version = record["format"]
        if version == FORMAT:
            return msgspec.convert(record["result"], kind)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged; delete it, and that run is done again") from error
    raise InputError(f"{path} has format {version!r}, which needs a later release")


def _stored(series: Series, count: int, folder: Folder, kind: type[Result]) -> dict[int, Result]:
    try:
        series.path(folder, 0).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot keep results in {folder}: {error.strerror}") from error
    while series.path(folder, count).exists():
        count += 1
    paths = {n: series.path(folder, n) for n in range(count)}
    return {n: load_run(path, kind) for n, path in paths.items() if path.exists()}


def _do(folder: Folder | None, threads: int | None, run: tuple[Series, int]) -> Any:
    """The worker stores its own run, which is then safe whatever becomes of the others."""
    series, number = run
    with threadpool_limits(threads):
        result = series.run(number)
    if folder:
        record = {"format": FORMAT, "key": series.key, "result": asdict(result)}
        write_text(series.path(folder, number), json.dumps(record, separators=(",", ":")) + "\n")
    return result
