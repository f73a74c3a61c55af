"""Sampled runs on wide classes with a planted teaching set: CPU time and peak memory.

python benchmarks/wide_runs.py [TEACHER ...]

First one run of each teacher against its default learner, on a class with m = 200,000 and 200
hypotheses of 2,000 errors, and on two classes ten times that size. Then the whole `run` command,
from reading the file to the verdict, with 20 runs. Each figure comes from a process of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TEACHERS = [
    *["base", "agno", "err", "nonrealizable", "nonrealizable-agno"],
    *["close", "close-agno", "rand", "threshold"],
]
SIZES = {
    "200 × 2,000": (200_000, 200, 2_000),
    "200 × 20,000": (2_000_000, 200, 20_000),
    "2,000 × 2,000": (200_000, 2_000, 2_000),
}
RUNS = 3
COMMAND = [sys.executable, "-c", "from teachcert.cli.main import main; main()"]


def one_run(name: str, size: str) -> None:
    """Print the mean seconds of a run. Making the class is not timed."""
    from teachcert.checks import Question
    from teachcert.reference import play
    from teachcert.reference.families import planted
    from teachcert.reference.learners import learner_named
    from teachcert.reference.play import model_of

    task = planted(*SIZES[size]).task()
    start = time.process_time()
    question = Question(name)
    teacher = question.subject(question.setting(task)).first
    learner = learner_named(model_of(teacher).demanding_learner)
    for seed in range(RUNS):
        assert play(teacher, task, learner, seed).ending == "accept"
    print((time.process_time() - start) / RUNS)


def measured(*command: str) -> tuple[str, float, float]:
    """A process's output, CPU seconds and peak megabytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(*teachers: str) -> None:
    print(f"{'':18}", *(f"{title:>16}" for title in [*SIZES, "run --runs 20"]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "wide.hgr")
        path.write_text(measured(*COMMAND, "make", "planted", "200000")[0])
        for name in teachers or TEACHERS:
            cells = []
            for size in SIZES:
                output, _, megabytes = measured(sys.executable, __file__, "--one", name, size)
                cells.append((float(output), megabytes))
            cells.append(measured(*COMMAND, "run", str(path), "--teacher", name, "--runs=20")[1:])
            print(f"{name:18}", *(f"{s:6.2f} s {mb:4.0f} MB" for s, mb in cells), flush=True)


if __name__ == "__main__":
    one_run(*sys.argv[2:]) if sys.argv[1:2] == ["--one"] else main(*sys.argv[1:])
