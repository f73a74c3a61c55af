"""Our solver beside z3, HiGHS and PySAT's RC2, in CPU seconds on one thread. Needs POSIX.

python benchmarks/solver.py peers FOLDER CACHE      FOLDER's .hgr files, families and multicovers
python benchmarks/solver.py pools TABLES CACHE      decision trees trained on TABLES' .csv.gz files
python benchmarks/solver.py engines FOLDER          for each engine, an instance that needs it
python benchmarks/solver.py tiny                    one call on 8 examples and 12 hypotheses
python benchmarks/solver.py dimensions              250 hypotheses and 32 examples
python benchmarks/solver.py certificates FILE...    the cost of writing and of checking proofs

The peers take many minutes. CACHE is a folder that keeps their times and the trained pools.
"""

import json
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean
from time import process_time

import psutil
from solver_cases import Case, case_of, cases
from solver_peers import PEERS
from solver_pools import TABLES, pools
from threadpoolctl import threadpool_limits

from teachcert.exact.certificate import statement_of, verify_certificate, write_certificate
from teachcert.exact.cover import portfolio
from teachcert.exact.dimensions import dimensions
from teachcert.exact.optima import smallest_cover, teaching_size
from teachcert.reference import families, read_class

LIMIT, FIRST_LIMIT = 12, 0.5
ROUGH = 1  # times under this many seconds are the least of three runs

Solver = Callable[[list[tuple[int, ...]], list[int]], int | None]
Timing = tuple[int | None, float]  # the optimum, or None at the limit, and the seconds


def ours(rows: list[tuple[int, ...]], demands: list[int]) -> int:
    return smallest_cover(rows, demands).size


def ours_certified(rows: list[tuple[int, ...]], demands: list[int]) -> int | None:
    found = smallest_cover(rows, demands, certify=True)
    return found.size if found.certified else None


def cpu_seconds() -> float:
    """Of this process, its threads and the children that it has ended."""
    return process_time() + sum(os.times()[2:4])


def timed(solver: Solver, case: Case, limit: float) -> Timing:
    """Solve in a child process, which is ended at `limit` seconds of CPU."""

    def work() -> None:
        solver([(0, 1), (1, 2), (0, 2), (20,)], [1, 1, 1, 1])  # first-call costs are not timed
        start = cpu_seconds()
        size = solver(*case)
        answers.put((size, cpu_seconds() - start))

    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=work)
    child.start()
    # A CPU timer in the child would coarsen its clock to whole ticks.
    process = psutil.Process(child.pid)
    while child.is_alive():
        with suppress(psutil.NoSuchProcess):
            if sum(sum(p.cpu_times()[:4]) for p in (process, *process.children())) > limit + 0.1:
                child.kill()
                child.join()
                return None, limit
        child.join(0.1)
    if child.exitcode:
        raise RuntimeError(f"{solver.__name__} failed")
    return answers.get()


def steadied(solver: Solver, case: Case, first: Timing) -> Timing:
    again = (timed(solver, case, LIMIT) for _ in range(2 if first[1] < ROUGH else 0))
    return min([first, *again], key=lambda timing: timing[1])


def fastest_peer(case: Case) -> tuple[str, Timing]:
    """A peer is stopped once another has beaten it. All get a short try before any long one."""
    for limit in FIRST_LIMIT, LIMIT:
        finished = {}
        for name, peer in PEERS.items():
            if (timing := timed(peer, case, limit))[0] is not None:
                finished[name] = steadied(peer, case, timing)
                limit = min(limit, finished[name][1])
        if finished:
            return min(finished.items(), key=lambda item: item[1][1])
    return "", (None, LIMIT)


def race(problems: Iterable[tuple[str, Case]], cache: Path, solvers: dict[str, Solver]) -> None:
    """Print a row for each problem, and insist that the solvers which finish agree."""
    cache.mkdir(exist_ok=True)
    saved, ratios = cache / "peers.json", []
    known = json.loads(saved.read_text()) if saved.exists() else {}
    show("instance", "rows × examples", "optimum", *solvers, "fastest peer")
    for name, case in problems:
        if name not in known:
            known[name] = fastest_peer(case)
            saved.write_text(json.dumps(known))
        peer, theirs = known[name]
        timings = [steadied(s, case, timed(s, case, LIMIT)) for s in solvers.values()] + [theirs]
        sizes = {size for size, _ in timings} - {None}
        if len(sizes) > 1:
            raise RuntimeError(f"the solvers disagree on {name}: {timings}")
        if sizes:
            ratios.append(theirs[1] / timings[0][1])
        cells = ["-" if size is None else f"{s:#.2g}".rstrip(".") for size, s in timings]
        shape = f"{len(case[0]):,} × {len(set().union(*case[0])):,}"
        show(name, shape, *(sizes or "?"), *cells[:-1], f"{cells[-1]} {peer}".strip())
    print(
        f"On the {len(ratios)} that anyone solves, we are the fastest on"
        f" {sum(ratio >= 1 for ratio in ratios)}, and have {geometric_mean(ratios):.1f} times the"
        f" fastest peer's speed in geometric mean, and {min(ratios):.2f} times at worst."
    )


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def peers(folder: str, cache: str) -> None:
    race(cases(Path(folder)), Path(cache), {"ours": ours})


def all_pools(folder: str, cache: str) -> None:
    for half in TABLES:
        print(f"The {half} half:")
        problems = pools(Path(folder), half, Path(cache))
        race(problems, Path(cache), {"ours": ours, "certified": ours_certified})


def engines(folder: str) -> None:
    """What `auto` reaches within a limit, with each engine and without it."""
    needs = {
        "search": ("random 5000 30 --labels 3", 3),
        "lp_search": ("stn45", 3),
        "simplex": ("conjunctions 11 200, k = 40", 3),
        "maxsat": ("pace_exact_010", 3),
        "walk": ("pace_exact_054", 3),
        "local_search": ("scpcyc06", 0.4),
    }
    problems, plan = dict(cases(Path(folder))), portfolio._plan
    show("engine", "instance", "limit", "with it", "without it")
    for engine, (name, limit) in needs.items():
        cells = []
        for gone in None, engine:
            portfolio._plan = lambda cover, gone=gone: [
                turn for turn in plan(cover) if turn.engine.__name__ != gone
            ]
            start = cpu_seconds()
            found = smallest_cover(*problems[name], time_limit=limit)
            seconds = f"{cpu_seconds() - start:#.2g}"
            cells.append(seconds if found.optimal else f"{found.lower_bound} to {found.size}")
        show(engine, name, limit, *cells)


def tiny() -> None:
    """Each task is solved once, so nothing is gained from a repeat."""
    classes = (families.random_class(12, 8, seed=seed) for seed in range(1000))
    tasks = [cls.task(cls.targets[0]) for cls in classes]
    problems = list(map(case_of, tasks))
    calls: dict[str, Callable[[int], int]] = {
        "teaching_size": lambda i: teaching_size(tasks[i]).size,
        "smallest_cover": lambda i: smallest_cover(*problems[i]).size,
        "teaching_size, certified": lambda i: teaching_size(tasks[i], certify=True).size,
        **{name: lambda i, peer=peer: peer(*problems[i]) for name, peer in PEERS.items()},
    }
    answers, seconds = set(), {}
    for name, call in calls.items():
        start = process_time()
        answers.add(tuple(map(call, range(len(tasks)))))
        seconds[name] = (process_time() - start) / len(tasks)
    if len(answers) > 1:
        raise RuntimeError("the solvers disagree")
    for name, each in seconds.items():
        show(name, f"{each * 1e6:,.0f} µs", f"{seconds['z3'] / each:.1f} times z3's speed")


def all_dimensions() -> None:
    classes = {f"random 250 32 --seed {s}": families.random_class(250, 32, seed=s) for s in (0, 1)}
    classes["monomials 5"] = families.monomials(5)
    classes["conjunctions 8 32"] = families.conjunctions(8, 32)
    show("class", "TD", "RTD", "VCD", "NCTD")
    for name, cls in classes.items():
        marks: list[float] = []
        found = dimensions(
            cls, nctd_time_limit=10, progress=lambda _, at=marks: at.append(process_time())
        )
        seconds = (end - start for start, end in pairwise([*marks, process_time()]))
        ranges = found.td, found.rtd, found.vcd, found.nctd
        values = (r.value or f"{r.low} to {r.high}" for r in ranges)
        show(name, *(f"{value} in {s:.2f} s" for value, s in zip(values, seconds, strict=True)))


def certificates(*paths: str) -> None:
    show("class", "targets", "nodes", "kB", "solve, check and write", "read and verify")
    for path in paths:
        cls = read_class(path)
        with tempfile.TemporaryDirectory() as folder:
            file, start = Path(folder, "proof.json"), process_time()
            tasks = map(cls.task, cls.targets)
            made = [statement_of(cls, task, teaching_size(task, certify=True)) for task in tasks]
            write_certificate(file, made)
            written = process_time()
            count = len(list(verify_certificate(cls, file)))
            seconds = f"{written - start:.2f}", f"{process_time() - written:.2f}"
            nodes = sum(len(step["tree"]) for one in made for step in one["proofs"][0])
            show(
                Path(path).stem, count, f"{nodes:,}", f"{file.stat().st_size / 1e3:,.0f}", *seconds
            )


if __name__ == "__main__":
    benchmarks = {
        "peers": peers,
        "pools": all_pools,
        "engines": engines,
        "tiny": tiny,
        "dimensions": all_dimensions,
        "certificates": certificates,
    }
    if not sys.argv[1:] or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    with threadpool_limits(1):
        benchmarks[sys.argv[1]](*sys.argv[2:])
