"""Mutation testing of the kernel: each small change to it must fail a test in tests/exact/kernel.

    python benchmarks/kernel_mutants.py [FUNCTION ...]

The exit status is 1 if one survives that is not listed in kernel_mutants.tsv, with its reason.
`sampling.py` is left out: it only chooses what to check, and explorer_mutants.py measures that.
"""

import gc
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from mutation import lines_run, mutants, tried, within

from teachcert.exact.kernel import chance, conditions, rules, walk
from teachcert.exact.terms import worst

HERE = Path(__file__).parent
MODULES = chance, rules, walk, conditions, worst


class Collector(list):
    """The tests take no fixtures, so they can be called without pytest, which is much quicker."""

    def pytest_collection_finish(self, session):
        for item in session.items:
            self.append(partial(item.obj, **getattr(getattr(item, "callspec", None), "params", {})))


def profiled(test):
    """Its time, and the lines that it runs. The first call imports."""
    lines, start = lines_run(test, MODULES), time.process_time()
    test()
    seconds = time.process_time() - start
    if "forgery" in test.func.__name__:  # these are slow, and are about the conditions alone
        lines = {line for line in lines if line[0] == conditions.__file__}
    return seconds, lines, test


def first_to_fail(tests):
    for seconds, _, test in tests:
        try:
            within(0.3 + 10 * seconds, test)  # some mutants never end
        except BaseException:
            return next(i for i, one in enumerate(TESTS) if one[2] is test)
    return "none"


if __name__ == "__main__":
    with (HERE / "kernel_mutants.tsv").open(encoding="utf-8") as file:
        harmless = {line.rpartition("\t")[0] for line in file}
    path = HERE.parent / "tests" / "exact" / "kernel"
    options = "-qqq", "--assert=plain", "--collect-only", "-k", "not sampling"
    pytest.main([str(path), *options], [found := Collector()])
    TESTS = sorted(map(profiled, found), key=lambda one: one[0])
    gc.freeze()  # or each fork would copy all that the collector visits
    every = [one for module in MODULES for one in mutants(module)]
    chosen = [one for one in every if one.name in sys.argv[1:] or not sys.argv[1:]]
    survivors = []
    for mutant in chosen:
        tests = [one for one in TESTS if mutant.line in one[1]]
        failed = tried(mutant, partial(first_to_fail, tests), 60)
        if failed == "none":
            survivors.append(str(mutant))
            if survivors[-1] not in harmless:
                print(mutant, flush=True)
        elif failed is not None:  # it is likely to catch the next one too
            TESTS.insert(0, TESTS.pop(failed))
    unexplained = [one for one in survivors if one not in harmless]
    print(f"{len(chosen)} mutants, {len(survivors)} survive, {len(unexplained)} unexplained")
    sys.exit(bool(unexplained) or not chosen)
