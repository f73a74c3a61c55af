"""Pools of trained decision trees: the class that a user with real models has.

Each tree is fitted to a small random sample of a table, and its row is its errors on the whole
table. No tree is right everywhere, so the problem is TS_k. Needs the `experiments` extra.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from solver_cases import Case

from teachcert.exact.verify import covers

TABLES = {
    "tuned": ("car", "mushroom", "electrical_grid"),
    "held-out": ("nursery", "htru2", "firm_teacher"),
}
SHAPES = (100, 200), (300, 50), (1000, 100)  # the trees, and the size of each one's sample


def errors_of_trees(table: Path, trees: int, sample: int) -> np.ndarray:
    """Whether each tree is wrong on each row of a CSV file, whose last column is the label."""
    import pandas as pd
    from sklearn.tree import DecisionTreeClassifier

    frame = pd.read_csv(table)
    x = pd.get_dummies(frame.iloc[:, :-1]).to_numpy(np.float32)
    y, _ = pd.factorize(frame.iloc[:, -1])
    random, wrong = np.random.default_rng(0), []
    for seed in range(trees):
        rows = random.choice(len(y), sample, replace=False)
        tree = DecisionTreeClassifier(random_state=seed).fit(x[rows], y[rows])
        wrong.append(tree.predict(x) != y)
    return np.array(wrong)


def pools(folder: Path, half: str, cache: Path) -> Iterator[tuple[str, Case]]:
    """The pools of one half of the tables. They are trained once, and then kept in `cache`."""
    for table in TABLES[half]:
        for trees, sample in SHAPES:
            file = cache / f"{table}-{trees}-{sample}.npz"
            if not file.exists():
                wrong = errors_of_trees(folder / f"{table}.csv.gz", trees, sample)
                np.savez_compressed(file, wrong=wrong)
            errors = [tuple(row.nonzero()[0].tolist()) for row in np.load(file)["wrong"]]
            [rows] = covers(list(dict.fromkeys(errors)), "ts")
            case = [row for row, demand in rows if demand], [d for _, d in rows if d]
            yield f"{table}, {trees:,} trees, k = {case[1][0] - 1:,}", case
