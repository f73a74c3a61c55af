"""The largest class on which `check` settles each teacher within so many CPU seconds.

    python benchmarks/reach.py [--seconds 20] [TEACHER ...]

Two families grow by one example at a time: all subsets, which has the most symmetry, and 2m random
hypotheses, which have next to none. A size that takes over half of the time is the last one tried.
"""

import argparse
import signal
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path

from teachcert.checks import check
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.exact.explorer import Limits
from teachcert.reference import families

MENDED = f"{Path(__file__).parent.parent / 'examples' / 'doubler_mended.py'}:Doubler"
FAMILIES = {
    "all subsets": families.powerset,
    "random": lambda m: families.random_class(2 * m, m, seed=1),
}
LARGEST = 16


def settle(teacher, family, m, seconds):
    cls, start = FAMILIES[family](m), time.process_time()
    signal.setitimer(signal.ITIMER_PROF, seconds)  # which ends this process
    realizable = not teacher.startswith(("nonrealizable", "residual"))
    (result,) = check(
        teacher,
        cls,
        target=cls.targets[0],
        without_target=not realizable,
        # At the default rate, they would toss no coin on so small a class.
        parameters={"rate": 1} if teacher.startswith("nonrealizable") else {},
        claims_of="base" if teacher == MENDED else None,
        limits=Limits(seconds=3600),
    ).results
    return result.verdict, result.states, time.process_time() - start


def largest(teacher, family, seconds):
    best = "none"
    for m in range(5, LARGEST + 1):
        try:
            with ProcessPoolExecutor(1) as fresh:
                verdict, states, took = fresh.submit(settle, teacher, family, m, seconds).result()
        except BrokenExecutor:
            break
        if verdict != "unknown":
            best = f"m = {m}, {states:,} states, {took:.1f} s, {verdict}"
        if verdict == "unknown" or took > seconds / 2:
            break
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teachers", nargs="*", default=[*TEACHERS, MENDED])
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    for teacher in arguments.teachers:
        cells = (f"{name}: {largest(teacher, name, arguments.seconds)}" for name in FAMILIES)
        print(Path(teacher).name, *cells, sep="; ", flush=True)


if __name__ == "__main__":
    main()
