"""Mutation testing of the explorer, its reductions included: what gets past the kernel?

    python benchmarks/explorer_mutants.py [MUTANTS [SEED]]

A seeded sample of the mutants whose line some game below runs is played on those games. A value is
wrong if it would prove the tightest false claim: that a worst case is below its true value, or
above it. The kernel is then asked for that bound, as `check` would ask it.

It takes the small games whole, and the exit status is 1 if it confirms a wrong value there. It
takes the large games in part. Those are only just large, so that the run takes minutes, and each
is therefore also tried with a tenth of the usual budget.
"""

import gc
import importlib
import os
import pkgutil
import sys
import time
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import inf
from random import Random
from typing import Any

from mutation import lines_run, mutants, tried, within

from teachcert.exact import explorer
from teachcert.exact.budget import Budget, Limits
from teachcert.exact.explorer import ExpectedExamples, Most, Probability, Tail, explore
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.kernel.sampling import kernel_within
from teachcert.reference import (
    Accept,
    Consistent,
    Fail,
    HypothesisClass,
    Noisy,
    Send,
    Setting,
    Smooth,
    Weights,
    WorstCase,
)
from teachcert.reference.teachers.agno import agno
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.close import close
from teachcert.reference.teachers.nonrealizable import nonrealizable
from teachcert.reference.teachers.rand import rand

NAMES = [one.name for one in pkgutil.iter_modules(explorer.__path__)]
MODULES = [importlib.import_module(f"{explorer.__name__}.{name}") for name in NAMES]
USUAL = Limits().branches
FAIL, MEAN, EXAMPLES = Probability("fail"), ExpectedExamples(), Most("examples")
HEADLINE = FAIL, MEAN, EXAMPLES, Most("rounds")
EVERY = *HEADLINE, Probability("wrong"), Probability("endless"), Tail("examples", 1)


@dataclass(frozen=True)
class Tosses:
    """A user's teacher, with `Weights` and a coin for each error."""

    seen: Weights = Weights(0)

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        seen = self.seen.of(wrong)
        sent = frozenset(e for e in wrong if chance.coin(Fraction(1, 2 + seen[e])))
        if not sent:
            return Fail()
        return Send(sent, Tosses(self.seen.updated({e: 1 - n for e, n in seen.items()})))


@dataclass(frozen=True)
class Dithers:
    """It has loops, may get stuck, and may accept a wrong answer."""

    mood: int = 0

    def respond(self, wrong, chance):
        if self.mood == 2:
            return Send(frozenset(), self)
        if not wrong:
            return Accept()
        replies = [Accept(), Fail(), Send(frozenset({min(wrong)}), Dithers(0))]
        replies.append(
            Send(frozenset(), Dithers(2 if len(wrong) > self.mood > 0 else 1 - self.mood))
        )
        return replies[chance.pick({i: Fraction(1 + i, 10) for i in range(4)})]


def is_wrong(found, truth):
    return found.high < truth.low or found.low > truth.high


def kernel_on(exploration, branches):
    budget = Budget(Limits(seconds=30))
    return kernel_within(exploration.game, exploration.proof(), budget, branches)


@dataclass
class Game:
    teacher: Any
    task: Any
    model: Any
    quantities: tuple
    budgets: tuple = (inf,)
    symmetry: str = "auto"

    def explored(self):
        for function in (one for module in MODULES for one in vars(module).values()):
            getattr(function, "cache_clear", list)()  # or it would hide a mutant
        width = Fraction(1, 1000)
        return explore(self.teacher, self.task, self.model, symmetry=self.symmetry, width=width)

    def values(self):
        exploration = self.explored()
        return {quantity: exploration.worst(quantity) for quantity in self.quantities}

    def prepare(self):
        self.lines, start = lines_run(self.values, MODULES), time.process_time()
        self.truth = self.values()
        self.seconds = time.process_time() - start
        confirmed = kernel_on(self.explored(), self.budgets[-1]).confirmed
        assert confirmed == ("whole" if inf in self.budgets else "part")

    def outcomes(self):
        """The exploration, and each quantity that it gets wrong, with whether that is too high."""
        exploration, wrong = self.explored(), []
        for quantity, truth in self.truth.items():
            found = exploration.worst(quantity)
            if not exploration.limit and is_wrong(found, truth):
                wrong.append((quantity, found.low > truth.high))
        return exploration, wrong

    def confirms(self, exploration, quantity, from_below, branches):
        """True, False if it rejects the proof, or None if the explorer breaks down meanwhile."""
        try:
            found = kernel_on(exploration, branches).worst(quantity, from_below=from_below)
        except ProofRejected:
            return False
        except Exception:
            return None
        return is_wrong(found, self.truth[quantity])


def task_of(sets, m=None):
    if isinstance(sets, str):
        sets = [tuple(map(int, word.strip("-"))) for word in sets.split()]
    cls = HypothesisClass.from_error_sets(sets, m or 1 + max(map(max, filter(None, sets))))
    return cls.task(without_target=() not in sets)


def random_task(m, n, with_target=True):
    masks = Random(m * n).sample(range(1, 1 << m), n)
    sets = [tuple(e for e in range(m) if mask >> e & 1) for mask in masks]
    return task_of(sets + [()] * with_target, m)


def subsets(m):
    return task_of([tuple(e for e in range(m) if mask >> e & 1) for mask in range(1 << m)])


CRISSCROSS, LARGE = task_of("- 012 13 23 03 1"), (USUAL / 10, USUAL)
GAMES = [
    Game(base(Setting(4, 2)), CRISSCROSS, None, (*EVERY, Most("doublings"))),
    Game(base(Setting(4, 2)), CRISSCROSS, None, HEADLINE, symmetry="off"),
    Game(base(Setting(6, 2)), subsets(6), None, HEADLINE),
    Game(base(Setting(3, 2)), task_of("01 02 12 012"), WorstCase(), EVERY[1:3]),
    Game(base(Setting(70, 1)), task_of([(), (0, 1, 2), (2, 3, 4)], 70), None, HEADLINE),
    Game(close(Setting(4, 2)), CRISSCROSS, Smooth(Fraction(1, 4)), HEADLINE),
    Game(agno(Setting(2, 2), 2), task_of("- 0 01"), None, (MEAN, Tail("examples", 1))),
    Game(rand(Setting(3, 2)), task_of("- 0 12 01"), None, HEADLINE),
    Game(nonrealizable(Setting(3, 4), 1), task_of("0 12"), None, HEADLINE),
    Game(Tosses(), CRISSCROSS, None, (*EVERY, Tail("rounds", 2))),
    Game(Dithers(), task_of("- 0 01 12"), None, EVERY),
    Game(Dithers(), task_of("- 0 01"), Noisy(Fraction(1, 4)), EVERY),
    Game(base(Setting(8, 2)), random_task(8, 16), None, (*HEADLINE, Most("doublings")), LARGE),
    Game(close(Setting(8, 2)), random_task(8, 26), Smooth(Fraction(1, 4)), HEADLINE, LARGE),
    Game(Tosses(), random_task(8, 18), Consistent(), HEADLINE, LARGE),
    Game(base(Setting(9, 2)), subsets(9), None, HEADLINE, LARGE),
]


def play(games):
    """For each wrong value: the game, and whether the kernel confirmed it with each budget."""
    found, breaks = [], False
    for game in games:
        try:
            exploration, wrong = within(0.5 + 5 * game.seconds, game.outcomes)
        except BaseException:
            breaks = True
            continue
        for quantity, from_below in wrong:
            passed = {}
            for branches in game.budgets:  # a larger budget is taken to catch no less
                if all(passed.values()):
                    passed[branches] = game.confirms(exploration, quantity, from_below, branches)
            found.append((GAMES.index(game), str(quantity), from_below, passed))
    return breaks, found


def share(caught, of):
    return f"{caught} of {of} ({caught / max(of, 1):.0%})"


def report(results):
    kinds = Counter(
        "give a wrong value" if found else "break down" if breaks else "change no value"
        for breaks, found in results
    )
    print(", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())))
    print("| games | budget | wrong values caught | mutants with all caught |\n|---|--:|--:|--:|")
    for branches in inf, *LARGE:
        by_mutant = [
            [
                not passed.get(branches)
                for game, *_, passed in found
                if branches in GAMES[game].budgets
            ]
            for _, found in results
        ]
        values, wrong = [x for one in by_mutant for x in one], list(filter(None, by_mutant))
        cells = share(sum(values), len(values)), share(sum(map(all, wrong)), len(wrong))
        size = "small | whole" if branches == inf else f"large | {branches:,.0f} branches"
        print("|", size, "|", " | ".join(cells), "|")


def main(count=400, seed=0):
    for game in GAMES:
        game.prepare()
    gc.disable()  # or each fork would copy all that it visits. A frozen heap slows the explorer
    every = [one for module in MODULES for one in mutants(module)]
    run = set().union(*(game.lines for game in GAMES))
    reached, results = [one for one in every if one.line in run], []
    unchanged = reached[0]._replace(new=reached[0].node)
    assert tried(unchanged, partial(play, GAMES), 60) == (False, [])
    for mutant in Random(seed).sample(reached, count):
        games = [game for game in GAMES if mutant.line in game.lines]
        results.append(tried(mutant, partial(play, games), 60) or (True, []))
        for game, quantity, from_below, passed in results[-1][1]:
            if passed.get(GAMES[game].budgets[-1]):
                side = "high" if from_below else "low"
                print(f"passes: game {game}, {quantity} too {side}: {mutant}", flush=True)
    print(f"{len(every):,} mutants, {len(reached):,} in lines that are run, {count} tried")
    report(results)
    print(f"{sum(os.times()[:4]):.0f} s of CPU")
    return any(passed.get(inf) for _, found in results for *_, passed in found)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
