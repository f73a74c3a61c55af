"""Tables 1 to 3: Section 5 on every data set in a folder, beside the paper's figures.

All are from the UCI repository, https://archive.ics.uci.edu, with DOIs under 10.24432. Save each as
NAME.csv, with its label last.

- avila: Avila (C5K02X; De Stefano, Fontanella, Maniaci, Scotto di Freca), its first 10,430 rows
- bank_marketing: Bank Marketing (C5K306; Moro, Rita, Cortez), `bank-additional-full`
- car: Car Evaluation (C5JP48; Bohanec)
- credit_card: Default of Credit Card Clients (C55S3H; Yeh), without `ID`
- electrical_grid: Electrical Grid Stability (C5PG66; Arzamasov), without `stab`;
  electrical_grid_with_stab keeps it
- firm_teacher: Firm-Teacher Clave-Direction (C5GC9F; Vurkaç), its four label bits as one label, the
  first largest
- htru2: HTRU2 (C5DK6R; Lyon et al.)
- mushroom: Mushroom (C5959T; Schlimmer, from Lincoff's Audubon Society guide)
- nursery: Nursery (C5P88W; Rajkovič et al.)
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from teachcert.experiments import paper
from teachcert.experiments.dataset import Dataset, read_dataset
from teachcert.experiments.store import Folder, run_series
from teachcert.experiments.study import Study, series_of
from teachcert.experiments.trial import LEVELS, TEACHERS, Trial
from teachcert.reference import InputError
from teachcert.reference.formats.records import Record

Tables = dict[str, dict[str, Study]]
"""For each learner, its study of each data set."""


def read_folder(folder: Folder, only: Collection[str] = ()) -> dict[str, Dataset]:
    """The `.csv` and `.tsv` files in `folder`, gzipped or not, by name. Labels come last."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder")
    paths: dict[str, Path] = {}
    for path in sorted(Path(folder).iterdir()):
        plain = Path(path.stem if path.suffix.lower() == ".gz" else path.name)
        is_table = plain.suffix.lower() in (".csv", ".tsv") and not path.name.startswith(".")
        if is_table and paths.setdefault(plain.stem, path) != path:
            raise InputError(f"{paths[plain.stem]} and {path} are both called {plain.stem!r}")
    if not paths:
        raise InputError(f"{folder} holds no .csv or .tsv file")
    for name in only:
        if name not in paths:
            raise InputError(f"{folder} has no data set {name!r}, only {', '.join(paths)}")
    return {
        name: read_dataset(path, first_rows=paper.AVILA_ROWS if name.lower() == "avila" else None)
        for name, path in paths.items()
        if not only or name in only
    }


def run_tables(
    datasets: dict[str, Dataset], learners: Sequence[str], runs: int, seed: int, **running: Any
) -> Tables:
    """Run every learner on every data set. `running` is as for `run_series`."""
    tables: Tables = {learner: {} for learner in learners}
    pairs = list(product(tables, datasets))
    series = [series_of(name, datasets[name], learner, seed) for learner, name in pairs]
    results = run_series(series, runs, Trial, **running)
    for (learner, name), trials in zip(pairs, results, strict=True):
        tables[learner][name] = Study(datasets[name], learner, trials)
    return tables


def studies_in(tables: Tables) -> list[tuple[str, Study]]:
    return [pair for studies in tables.values() for pair in studies.items()]


def table_records(tables: Tables) -> Iterator[Record]:
    """Every data set's shares, with the paper's where it gives them."""
    for name, study in studies_in(tables):
        for share in study.shares():
            theirs = paper.reported(name, study.learner, share["teacher"])
            mean, sd = theirs if theirs and share["level"] == LEVELS[-1] else (None, None)
            about = {"dataset": name, "learner": study.learner}
            yield about | share | {"paper_mean": mean, "paper_sd": sd}


def run_records(tables: Tables) -> Iterator[Record]:
    """The rows needed in each run. A level that was never reached is left empty."""
    for name, study in studies_in(tables):
        for run, trial in enumerate(study.trials, 1):
            about = {"dataset": name, "learner": study.learner, "run": run}
            needed = {f"{t}_{z}": trial.needed(t, z) for t, z in product(TEACHERS, LEVELS)}
            yield {**about, "rows": trial.rows, "full_correct": trial.full_correct, **needed}


def averages(tables: Tables) -> Iterator[Record]:
    """Table 1: means over data sets. Electrical Grid counts once, with `stab` if that is there."""
    for (learner, studies), teacher in product(tables.items(), TEACHERS):
        names = {name.lower(): name for name in studies}
        if "electrical_grid_with_stab" in names:
            names.pop("electrical_grid", None)
        own = [studies[name] for name in names.values()]
        theirs = [one.mean for name in names if (one := paper.reported(name, learner, teacher))]
        yield {
            "learner": learner,
            "teacher": teacher,
            "datasets": list(names.values()),
            "ours": {z: fmean(study.share(teacher, z).mean for study in own) for z in LEVELS},
            # For single data sets, the paper gives only the level of 99%.
            "paper_on_these": fmean(theirs) if len(theirs) == len(own) else None,
            "paper_on_all": dict(zip(LEVELS, paper.TABLE_1[learner][teacher], strict=True)),
        }
