"""Our solver beside z3, HiGHS and PySAT's RC2, in CPU seconds on one thread. Needs POSIX.

python benchmarks/solver.py peers FOLDER [SAVED]     FOLDER's .hgr files, families and multicovers
python benchmarks/solver.py stn45 FOLDER [SAVED]     stn45 under several numberings
python benchmarks/solver.py tiny                     one call on 8 examples and 12 hypotheses
python benchmarks/solver.py dimensions               250 hypotheses and 32 examples
python benchmarks/solver.py certificates FILE...     the cost of writing and of checking proofs

The peers take many minutes. SAVED is a JSON file that keeps their times from one run to the next.
"""

import json
import multiprocessing
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean
from time import process_time

import psutil
from solver_cases import Case, case_of, cases, shuffled
from solver_peers import PEERS
from threadpoolctl import threadpool_limits

from teachcert.exact.certificate import statement_of, verify_certificate, write_certificate
from teachcert.exact.dimensions import dimensions
from teachcert.exact.optima import smallest_cover, teaching_size
from teachcert.reference import families, read_class

LIMIT, STN45_LIMIT = 20, 60
NUMBERINGS, PEER_NUMBERINGS = 10, 2
SOLVERS = {"ours": lambda rows, demands: smallest_cover(rows, demands).size, **PEERS}

Timing = tuple[int | None, float]  # the optimum, or None at the limit, and the seconds


def timed(solver: str, case: Case, limit: float) -> Timing:
    """Solve in a child process, which is ended at `limit` seconds of CPU."""

    def work() -> None:
        SOLVERS[solver]([(0, 1), (1, 2), (0, 2), (20,)], [1, 1, 1, 1])  # imports are not timed
        start = process_time()
        size = SOLVERS[solver](*case)
        answers.put((size, process_time() - start))

    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=work)
    child.start()
    # A CPU timer in the child would coarsen its clock to whole ticks.
    usage = psutil.Process(child.pid).cpu_times
    while child.is_alive():
        if sum(usage()[:2]) > limit:
            child.kill()
            child.join()
            return None, limit
        child.join(0.1)
    if child.exitcode:
        raise RuntimeError(f"{solver} failed")
    return answers.get()


def race(name: str, case: Case, limit: float, saved: str | None) -> dict[str, Timing]:
    """Time every solver, insist that those which finish agree, and print a row."""
    known = json.loads(Path(saved).read_text()) if saved and Path(saved).exists() else {}
    if name not in known:
        known[name] = {peer: timed(peer, case, limit) for peer in PEERS}
        if saved:
            Path(saved).write_text(json.dumps(known))
    timings = {"ours": timed("ours", case, limit), **known[name]}
    sizes = {size for size, _ in timings.values()} - {None}
    if len(sizes) > 1:
        raise RuntimeError(f"the solvers disagree on {name}: {timings}")
    cells = ("-" if size is None else f"{seconds:#.2g}" for size, seconds in timings.values())
    shape = f"{len(case[0]):,} × {len(set().union(*case[0])):,}"
    show(name, shape, *(sizes or "?"), *(cell.rstrip(".") for cell in cells))
    return timings


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def peers(folder: str, saved: str | None = None) -> None:
    show("instance", "rows × examples", "optimum", *SOLVERS)
    races = {name: race(name, case, LIMIT, saved) for name, case in cases(Path(folder))}
    means = {s: geometric_mean(one[s][1] for one in races.values()) for s in SOLVERS}
    show("geometric mean", "", "", *(f"{mean:#.2g}" for mean in means.values()))
    print(f"{min(means[peer] for peer in PEERS) / means['ours']:.1f} times the best peer's speed")
    for name, one in races.items():
        ours, fastest = one["ours"][1], min(one[peer][1] for peer in PEERS)
        if ours > fastest:
            print(f"{name}: {ours:.3f} s, {ours / fastest:.1f} times the fastest peer's time")


def stn45(folder: str, saved: str | None = None) -> None:
    given = case_of(read_class(Path(folder, "stn45.hgr")).task())
    show("numbering", "rows × examples", "optimum", *SOLVERS)
    for seed in range(NUMBERINGS):
        case, name = (shuffled(given, seed), f"shuffle {seed}") if seed else (given, "as given")
        if seed < PEER_NUMBERINGS:
            race(name, case, STN45_LIMIT, saved)
        else:
            size, seconds = timed("ours", case, STN45_LIMIT)
            show(name, "", size, f"{seconds:.2g}")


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
        "stn45": stn45,
        "tiny": tiny,
        "dimensions": all_dimensions,
        "certificates": certificates,
    }
    if not sys.argv[1:] or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    with threadpool_limits(1):
        benchmarks[sys.argv[1]](*sys.argv[2:])
