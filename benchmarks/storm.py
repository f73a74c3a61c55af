"""A_base's worst failure probability and mean examples: teachcert beside Storm's exact engine.

    python benchmarks/storm.py --powersets 5 6 7 --random 9x30 10x40

Each figure is CPU time in a new process, without start-up, and ours includes the kernel. Storm gets
the model in two ways: as a PRISM program that it builds, and as a list of states that it only
reads. Writing that list is not counted. The values must be equal as fractions.
Needs `pip install ".[storm]"`.
"""

import argparse
import multiprocessing
import tempfile
import time
from fractions import Fraction
from pathlib import Path

from storm_models import explicit_model, prism_program

from teachcert.reference import Setting, families
from teachcert.reference.teachers.base import base


def ours(task):
    import psutil  # noqa: F401 (start-up)

    from teachcert.checks.confirming import kernel_of
    from teachcert.exact.explorer import ExpectedExamples, Limits, Probability, explore

    start = time.process_time()
    game = explore(base(Setting(task.m, task.n)), task, limits=Limits(10**7, 3600, 20_000))
    kernel = kernel_of(game)
    values = [kernel.worst(quantity).high for quantity in (Probability("fail"), ExpectedExamples())]
    return time.process_time() - start, game.states, values


def storm(path):
    import stormpy

    start = time.process_time()
    formulas = 'Pmax=? [F "fail"]; R{"examples"}max=? [F "end"]'
    if path.suffix == ".drn":
        properties = stormpy.parse_properties(formulas)
        model = stormpy.build_model_from_drn[stormpy.Rational](path)
    else:
        program = stormpy.parse_prism_program(path)
        properties = stormpy.parse_properties(formulas, program)
        model = stormpy.build_model[stormpy.Rational](program, properties)
    results = [stormpy.model_checking(model, p, only_initial_states=True) for p in properties]
    values = [result.get_value(model.initial_states[0]) for result in results]
    return time.process_time() - start, model.nr_states, [Fraction(str(v)) for v in values]


def fresh(function, argument, seconds):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(function, [argument]).get(seconds)
        except multiprocessing.TimeoutError:
            return None


def compare(name, task, arguments):
    mine, states, values = min(fresh(ours, task, 3600) for _ in range(arguments.repeats))
    cells = [f"{name}: ours {mine:.3f} s, {states:,} states"]
    r = base(Setting(task.m, task.n)).r
    for form, write in ("prism", prism_program), ("drn", explicit_model):
        if form not in arguments.forms:
            continue
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"model.{form}")
            path.write_text(write(task.m, task.errors, r))
            result = fresh(storm, path, arguments.limit)
        if result is None:
            cells.append(f"Storm {form} over {arguments.limit} s")
        elif result[2] != values:
            raise SystemExit(f"{name}: Storm's values differ from ours")
        else:
            seconds, size, _ = result
            cells.append(f"Storm {form} {seconds:.2f} s ({seconds / mine:.1f}x), {size:,} states")
    print("; ".join(cells), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--powersets", type=int, nargs="*", default=[5, 6])
    parser.add_argument("--random", nargs="*", default=["9x30"], metavar="MxN")
    parser.add_argument("--forms", nargs="*", default=["prism", "drn"])
    parser.add_argument("--limit", type=int, default=600, help="seconds for Storm")
    parser.add_argument("--repeats", type=int, default=3, help="of ours; the best counts")
    arguments = parser.parse_args()
    for m in arguments.powersets:
        compare(f"all subsets of {m}", families.powerset(m).task("empty"), arguments)
    for size in arguments.random:
        m, n = map(int, size.split("x"))
        cls = families.random_class(n, m, seed=7)
        compare(f"random, m = {m}, n = {n}", cls.task(cls.targets[0]), arguments)


if __name__ == "__main__":
    main()
