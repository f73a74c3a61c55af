"""The procedures in examples/, against what is known of them from elsewhere.

python benchmarks/procedures.py thresholds [RUNS]   enclosures, a recursion, and runs on real NumPy
python benchmarks/procedures.py conformance [M]     the loop against `base`, on up to M examples
python benchmarks/procedures.py reach               the time of `check`, on random and wide classes
python benchmarks/procedures.py wide                one sampled run on up to 100,000 examples
"""

import math
import random
import runpy
import sys
import time
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from teachcert.checks import check
from teachcert.checks.sweeps import sweep
from teachcert.exact.budget import Limits
from teachcert.reference import GiveUp, HypothesisClass, SeededChance, Send, Setting
from teachcert.reference.families import chain

EXAMPLES = Path(__file__).parent.parent / "examples"
THRESHOLDS, LOOP = EXAMPLES / "exponential_thresholds.py", EXAMPLES / "base_loop.py"
OBJECT = EXAMPLES / "base_object.py"
ERRORS = (0,), (1,), (0, 1), (1, 2), (0, 2, 3), (2, 3)


class Recursion:
    """The thresholds teacher's worst case in 60 decimal digits, with no code of teachcert's.

    An unsent example has a weight, and the weight that its threshold is known to exceed. Since
    thresholds have no memory, it is sent with probability 1 − e^(−λ·the difference).
    """

    def __init__(self, errors, m, N, delta, quantity):
        self.errors, self.quantity = errors, quantity
        self.scale = Decimal(1 / math.log(N / delta))
        self.start = ((1 / (2 * m), 0.0),) * m
        self.worst = cache(self._worst)

    def _worst(self, state):
        """The value, and the errors that the learner should offer. A sent example is None."""
        legal = [wrong for wrong in self.errors if all(state[e] for e in wrong)]
        with localcontext(prec=60):
            return max([(Decimal(0), ()), *((self._value(state, w), w) for w in legal)])

    def _value(self, state, wrong):
        value = Decimal(0)
        for passed in product((False, True), repeat=len(wrong)):
            sent = [e for e, yes in zip(wrong, passed, strict=True) if yes]
            after, p = self.after(state, wrong, []), 1
            for e in wrong:
                stays = ((Decimal(state[e][1]) - Decimal(after[e][0])) / self.scale).exp()
                p *= 1 - stays if e in sent else stays
            gain = len(sent) if self.quantity == "expected_examples" else not sent
            value += p * (gain + (self.worst(self.after(state, wrong, sent))[0] if sent else 0))
        return value

    @staticmethod
    def after(state, wrong, sent):
        factor = 1
        while sum(factor * state[e][0] for e in wrong) < 1:
            factor *= 2
        changed = {e: None if e in sent else (factor * state[e][0],) * 2 for e in wrong}
        return tuple(changed.get(e, old) for e, old in enumerate(state))


class WorstLearner:
    def __init__(self, recursion):
        self.recursion, self.state, self.sent = recursion, recursion.start, 0

    def errors(self):
        return list(self.recursion.worst(self.state)[1])

    def send(self, examples):
        self.state = self.recursion.after(self.state, self.errors(), examples.tolist())
        self.sent += len(examples)


def on_real_numpy(recursion, setting, delta, runs):
    """The mean of the recursion's quantity against its worst learner, and the standard error."""
    teach, rng = runpy.run_path(str(THRESHOLDS))["teach"].__wrapped__, np.random.default_rng(0)
    values = np.zeros(runs)
    for run in range(runs):
        learner, failed = WorstLearner(recursion), False
        try:
            teach(setting, learner, rng, delta)
        except GiveUp:
            failed = True
        values[run] = learner.sent if recursion.quantity == "expected_examples" else failed
    return values.mean(), values.std() / math.sqrt(runs)


def compared(errors, m, delta, runs):
    """For each quantity: its name, enclosure, value by recursion, sampled mean and error."""
    cls, N = HypothesisClass.from_error_sets(errors, m), len(errors) + 1
    checked = check(f"{THRESHOLDS}:teach", cls, target="target", parameters={"delta": delta})
    for quantity in "fail_probability", "expected_examples":
        recursion = Recursion(errors, m, N, delta, quantity)
        value = Fraction(recursion.worst(recursion.start)[0])
        sampled = on_real_numpy(recursion, Setting(m, N), delta, runs)
        yield quantity, getattr(checked.results[0], quantity), value, *sampled


def thresholds(runs="1000000"):
    for name, found, value, mean, error in compared(ERRORS, 4, Fraction(1, 2), int(runs)):
        inside = "inside" if found.low <= value <= found.high else "OUTSIDE"
        print(
            f"{name}: {float(found.low):.15f}, of width {float(found.high - found.low):.0e}; the "
            f"recursion is {inside}; NumPy gives {mean:.5f} ± {error:.5f}, "
            f"{abs(mean - value) / error:.1f} standard errors away",
            flush=True,
        )


def conformance(examples="3"):
    start = time.process_time()
    swept = sweep(f"{LOOP}:teach", int(examples), claims_of="base", like="base")
    print(f"{swept.verdict} on {swept.classes} classes in {time.process_time() - start:.1f} s")


def random_class(m):
    """With 2m hypotheses, each wrong on each example with probability 1/2."""
    rng, errors = random.Random(1), {()}
    while len(errors) < 2 * m:
        errors.add(tuple(e for e in range(m) if rng.random() < 0.5))
    return HypothesisClass.from_error_sets(sorted(errors - {()}), m)


def timed(teacher, name, cls):
    start = time.process_time()
    result = check(teacher, cls, target="target", limits=Limits(seconds=600)).results[0]
    seconds = time.process_time() - start
    print(f"{Path(teacher).name:32} {name:14} {result.verdict}, {result.states:,} states, ", end="")
    print(f"{seconds:.1f} s", flush=True)
    return [(w.low, w.high) for w in (result.fail_probability, result.expected_examples)]


def reach():
    classes = {"m = 8, n = 16": random_class(8), "m = 9, n = 18": random_class(9)}
    for name, cls in (classes | {"chain 1024": chain(1024)}).items():
        expected = timed("base", name, cls)
        for path in LOOP, OBJECT:
            if timed(f"{path}:teach", name, cls) != expected:
                sys.exit("its values are NOT those of base")
    for m in 5, 6:
        timed(f"{THRESHOLDS}:teach", f"m = {m}, n = {2 * m}", random_class(m))


def wide():
    for path, m in product((LOOP, THRESHOLDS), (1_000, 10_000, 100_000)):
        teacher = runpy.run_path(str(path))["teach"](Setting(m, 1000))
        chance, start = SeededChance(0), time.process_time()
        for first in range(10):
            assert isinstance(teacher.respond(frozenset(range(first, m, 10)), chance), Send)
        print(f"{path.name:26} m = {m:7,}: {time.process_time() - start:.2f} s for ten rounds")


if __name__ == "__main__":
    benchmarks = {one.__name__: one for one in (thresholds, conformance, reach, wide)}
    if sys.argv[1:2] and sys.argv[1] in benchmarks:
        benchmarks[sys.argv[1]](*sys.argv[2:])
    else:
        sys.exit(__doc__)
