"""CPU time to read class files, beside pandas, and to generate Appendix F's largest class.

python benchmarks/class_files.py
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from teachcert.reference import families, read_class
from teachcert.reference.writing import write_class


def seconds(job: Callable[[], object], repeats: int = 3) -> str:
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return f"{min(times):.2f} s"


def main() -> None:
    classes = {
        "powerset 13.csv": partial(families.powerset, 13),
        "conjunctions 14 300.csv": partial(families.conjunctions, 14, 300),
        "planted 2000000 --errors 20000.hgr": partial(families.planted, 2_000_000, errors=20_000),
    }
    with TemporaryDirectory() as folder:
        for name, make in classes.items():
            path = Path(folder, name)
            write_class(make(), path)
            print(f"{path.stem}: read_class {seconds(partial(read_class, path))}")
            if path.suffix == ".csv":
                print(f"{path.stem}: pandas {seconds(partial(pd.read_csv, path, index_col=0))}")
    errors = families.appendix_f_errors(75_000, 0.1, 0.5)
    print(f"appendix_f_errors, 30,000 x 75,000: {seconds(lambda: sum(map(len, errors)), 1)}")


if __name__ == "__main__":
    main()
