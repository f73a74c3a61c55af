"""The exact law of a function of `rng`, by a `chance` that is written apart from the explorer's."""

import linecache
from collections import defaultdict
from fractions import Fraction

import numpy as np

from teachcert.reference import Setting, procedure
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.usercode.draws.equipment import checked_loop


class Enumerating:
    branch = 1
    loop_for = staticmethod(checked_loop)

    def __init__(self, script):
        self.script, self.widths, self.p = script, [], Interval.of(1)

    def coin(self, p):
        if isinstance(p, Interval):
            assert 0 < p.low <= p.high < 1
            assert p.high - p.low < p.low / 2**100
        else:
            p = Interval.of(rational(p))
        return self.follow({True: p, False: -p + 1})

    def pick(self, law):
        assert sum(law.values()) == 1
        return self.follow({item: rational(p) for item, p in law.items()})

    def draws(self, law, times):
        assert sum(law.values()) <= 1
        sets = {frozenset(): 1}
        for _ in range(times):
            before, sets = sets, defaultdict(int)
            for seen, q in before.items():
                for item, p in law.items():
                    sets[seen | {item}] += q * rational(p)
                if rest := 1 - sum(law.values()):
                    sets[seen] += q * rational(rest)
        return self.follow(sets)

    def follow(self, law):
        if len(self.widths) == len(self.script):
            self.script.append(0)
        item, p = list(law.items())[self.script[len(self.widths)]]
        self.widths.append(len(law))
        self.p *= p
        return item


def rational(p):
    return Fraction(int(p.numerator), int(p.denominator))


def result(function, chance, rng=np.random.Generator):
    found = []

    def teach(setting, learner, rng):
        found.append(function(rng))
        learner.report(**{repr(found[-1]): 1})  # so that real values have to confirm it

    procedure(teach, rng=rng)(Setting(1, 2)).respond(frozenset(), chance)
    return found[0]


def branches(function, rng=np.random.Generator):
    return every_script(lambda chance: result(function, chance, rng))


def every_script(play):
    script = []
    while True:
        chance = Enumerating(script)
        yield play(chance), chance.p
        while script and script[-1] + 1 == chance.widths[len(script) - 1]:
            script.pop()
        if not script:
            return
        script[-1] += 1


def law(function, rng=np.random.Generator):
    """Maps each result to its probability: a Fraction, or an Interval if it is not exact."""
    total = defaultdict(lambda: Interval.of(0))
    for value, p in branches(function, rng):
        total[value] += p
    return {value: p.low if p.exact else p for value, p in total.items()}


def real(kind, seed):
    return np.random.default_rng(seed) if kind in (None, np.random.Generator) else kind(seed)


def defined(source, names):
    """The names after running `source`, which the checker can read as it would a file."""
    path, names = f"<source {abs(hash(source))}>", dict(names)
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
    exec(compile(source, path, "exec"), names)
    return names
