"""Conjectures on all 1,228,157 orbits of classes on five examples, and the search beyond.

python benchmarks/conjectures.py five      each in a fresh process, with the expected verdict
python benchmarks/conjectures.py census    the exact NCTD of every class
python benchmarks/conjectures.py search    for each m, whether RTD > VCD is found, over five seeds
python benchmarks/conjectures.py agree     the quick dimensions beside the general solver's
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from teachcert.checks.conjectures import conjecture
from teachcert.checks.conjectures.judging import judged
from teachcert.checks.conjectures.statement import Inquiry
from teachcert.exact.dimension_names import DIMENSIONS
from teachcert.exact.dimensions import dimensions
from teachcert.exact.dimensions.batches import batch_of, class_of
from teachcert.exact.dimensions.listing import listing

FIVE = [
    ("RTD <= VCD", {"list_all": True}, "violated", [10, 20, 21, 22]),
    ("NCTD <= VCD", {}, "proved", []),
    ("NCTD <= RTD", {}, "proved", []),
    ("TS_min <= RTD <= TD", {}, "proved", []),
]


def timed(claim: str, examples: int, options: dict) -> tuple:
    start = time.process_time()
    result = conjecture(claim, examples, **options)
    return result, time.process_time() - start


def five() -> None:
    for claim, options, verdict, sizes in FIVE:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            result, seconds = fresh.submit(timed, claim, 5, options).result()
        assert (result.verdict, [one.n for one in result.counterexamples or []]) == (verdict, sizes)
        print(f"{claim:22} {verdict:9} {result.listed():,} orbits {seconds:6.1f} s", flush=True)


def census() -> None:
    result, seconds = timed("NCTD <= 2", 5, {"table": True})
    for row in result.rows():
        print(row)
    print(f"{result.summary()} {seconds:.1f} s")


def search() -> None:
    for m in range(6, 13):
        runs = [timed("RTD <= VCD", m, {"where": f"m == {m}", "seed": seed}) for seed in range(5)]
        found = [result.counterexample.n for result, _ in runs if result.counterexample]
        longest = max(seconds for _, seconds in runs)
        print(f"m = {m}: {len(found)} of 5, with n = {found}; at most {longest:.1f} s", flush=True)


def agree(each: str = "30") -> None:
    """On that many seeded orbits of each n."""
    codes, random = listing(5).codes, np.random.default_rng(0)
    by_n = (codes[np.bitwise_count(codes) == n] for n in range(1, 33))
    codes = np.concatenate([random.permutation(some)[: int(each)] for some in by_n])
    start = time.process_time()
    general = [dimensions(class_of(code, 5)) for code in codes.tolist()]
    seconds = time.process_time() - start
    for group in judged(Inquiry("0 < 1", [], list(DIMENSIONS)), batch_of(codes, 5)):
        for at in group.positions:
            assert all(general[at][name].value == group.values[name] for name in DIMENSIONS)
    print(f"They agree on {len(codes):,} classes, {len(codes) / seconds:.0f} a second in general.")


if __name__ == "__main__":
    benchmarks = {"five": five, "census": census, "search": search, "agree": agree}
    if sys.argv[1:2] and sys.argv[1] in benchmarks:
        benchmarks[sys.argv[1]](*sys.argv[2:])
    else:
        sys.exit(__doc__)
