"""How long sweeps take, how far bounding reaches, and what a second core gains.

python benchmarks/sweeps.py small           every teacher on every class with up to 4 examples
python benchmarks/sweeps.py reach [M]       A_base on all classes at once, for each m up to M
python benchmarks/sweeps.py cores           whole commands with --jobs 1 and 2, by the wall clock
"""

import subprocess
import sys
import time
from pathlib import Path

from teachcert.checks.sweeps import sweep
from teachcert.exact.explorer import Limits

MENDED = f"{Path(__file__).parent.parent / 'examples' / 'doubler_mended.py'}:Doubler"
IN_TUPLE = f"{Path(__file__).parent / 'users_teachers.py'}:in_tuple"
TEACHERS = ["base", "threshold", "close", "nonrealizable", "residual", MENDED, IN_TUPLE]
COMMAND = [sys.executable, "-c", "from teachcert.cli.main import main; main()", "sweep", "--json"]


def small(*teachers: str) -> None:
    for teacher in teachers or TEACHERS:
        start = time.process_time()
        swept = sweep(teacher, 4, claims_of="base" if teacher in (MENDED, IN_TUPLE) else None)
        seconds = time.process_time() - start
        name = Path(teacher).name
        print(f"{name:26} {swept.verdict} {swept.classes:6,} classes {seconds:6.1f} s", flush=True)


def reach(examples: str = "8", teacher: str = "base") -> None:
    began: dict[str, float] = {}

    def note(doing: str) -> None:
        size = doing.partition(",")[0]
        if size not in began:
            report()
            began[size] = time.process_time()

    def report() -> None:
        for size in list(began)[-1:]:
            now = time.process_time()
            print(f"{size:7} {now - began[size]:7.1f} s, {now:7.1f} s of CPU so far", flush=True)

    swept = sweep(teacher, int(examples), limits=Limits(seconds=3600), progress=note)
    report()
    print(swept.verdict, "for every N" if swept.every_N else "")


def cores() -> None:
    for examples in "4", "8":
        seconds, outputs = [], set()
        for jobs in "1", "2":
            arguments = "--teacher", "base", "--examples", examples, "--jobs", jobs
            start = time.perf_counter()
            outputs.add(subprocess.check_output([*COMMAND, *arguments]))
            seconds.append(time.perf_counter() - start)
        one, two = seconds
        alike = "the same output" if len(outputs) == 1 else "OUTPUTS DIFFER"
        print(f"--examples {examples}: {one:.1f} s, {two:.1f} s, {one / two:.2f} times; {alike}")


if __name__ == "__main__":
    benchmarks = {"small": small, "reach": reach, "cores": cores}
    if sys.argv[1:2] and sys.argv[1] in benchmarks:
        benchmarks[sys.argv[1]](*sys.argv[2:])
    else:
        sys.exit(__doc__)
