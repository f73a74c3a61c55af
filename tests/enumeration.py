"""Every run of a teacher against every learner, enumerated plainly and with no code of teachcert's.

A class is a list of rows of labels, and the target's labels are all 0. A learner is a function from
the rows and its memory to the lotteries that it may choose from, and a function that remembers.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple


def exact(number):
    return Fraction(int(number.numerator), int(number.denominator))


class Script:
    """A `chance` that gives the answers at these places in their laws, and then the first ones."""

    def __init__(self, places):
        self.places, self.widths, self.p = list(places), [], Fraction(1)

    def pick(self, law):
        possible = [(item, p) for item, p in law.items() if p]
        if len(self.widths) == len(self.places):
            self.places.append(0)
        item, p = possible[self.places[len(self.widths)]]
        self.widths.append(len(possible))
        self.p *= exact(p)
        return item

    def coin(self, p):
        return self.pick({True: p, False: 1 - p})

    def draws(self, law, times):
        return self.pick(_sets_seen(tuple((e, exact(p)) for e, p in law.items()), times))


@cache
def _sets_seen(law, times):
    """One draw after another."""
    seen, nothing = {frozenset(): Fraction(1)}, 1 - sum(p for _, p in law)
    for _ in range(times):
        before, seen = seen, defaultdict(Fraction)
        for some, q in before.items():
            seen[some] += q * nothing
            for item, p in law:
                seen[some | {item}] += q * p
    return seen


def outcomes(act):
    """Each result of `act(chance)`, with its probability."""
    todo = [[]]
    for places in todo:
        result = act(script := Script(places))
        yield script.p, result
        for i in range(len(places), len(script.widths)):
            todo += [[*script.places[:i], other] for other in range(1, script.widths[i])]


def kind(reply):
    return type(reply).__name__.lower()


@dataclass(frozen=True)
class Afresh:
    """Any teacher as a value: each reply comes from a new `start()`, led through the same run."""

    start: Callable
    past: tuple = ()

    def respond(self, wrong, chance):
        teacher = self.start()
        for errors, places in self.past:
            teacher = teacher.respond(frozenset(errors), Script(places)).then
        reply = teacher.respond(wrong, chance)
        if kind(reply) not in ("send", "again"):
            return reply
        past = (*self.past, (tuple(sorted(wrong)), tuple(chance.places)))
        return replace(reply, then=Afresh(self.start, past))


def errors_of(row):
    return frozenset(e for e, label in enumerate(row) if label)


def rows_of(text, m):
    """The binary class with the error sets `"- 0 01"`."""
    return [tuple(int(str(e) in word) for e in range(m)) for word in text.split()]


class Learner(NamedTuple):
    lotteries: Callable
    """From the rows and the memory, a list of {hypothesis: probability}."""
    remember: Callable = lambda memory, h, examples: memory | examples
    memory: object = frozenset()


def best(rows, sent):
    mistakes = [len(errors_of(row) & sent) for row in rows]
    return [h for h, count in enumerate(mistakes) if count == min(mistakes)]


def consistent(rows, sent):
    return [h for h, row in enumerate(rows) if not errors_of(row) & sent]


def any_of(hypotheses):
    return [{h: 1} for h in hypotheses]


def evenly(hypotheses):
    return [{h: Fraction(1, len(hypotheses)) for h in hypotheses}] if hypotheses else []


def with_last_answer(lotteries):
    return Learner(
        lambda rows, memory: lotteries(rows, *memory),
        lambda memory, h, examples: (memory[0] | examples, h),
        (frozenset(), None),
    )


def smooth(alpha):
    def lotteries(rows, sent, last):
        left = consistent(rows, sent)
        if last is None:
            return any_of(left)
        far = {h: sum(a != b for a, b in zip(rows[h], rows[last], strict=True)) for h in left}
        return any_of(h for h in left if far[h] <= (1 + alpha) * min(far.values()))

    return with_last_answer(lotteries)


def window(rounds):
    return Learner(
        lambda rows, recent: any_of(best(rows, frozenset().union(*recent))),
        lambda recent, h, examples: (examples, *recent)[:rounds],
        (),
    )


def noisy(eta):
    return Learner(
        lambda rows, sent: [
            {h: eta / len(rows) + (1 - eta) * (h == meant) for h in range(len(rows))}
            for meant in best(rows, sent)
        ]
    )


LEARNERS = {
    "worst-case": Learner(lambda rows, sent: any_of(best(rows, sent))),
    "consistent": Learner(lambda rows, sent: any_of(consistent(rows, sent))),
    "ordered": Learner(lambda rows, sent: any_of(consistent(rows, sent)[:1])),
    "uniform": Learner(lambda rows, sent: evenly(consistent(rows, sent))),
    "smooth:0": smooth(0),
    "smooth:1": smooth(1),
    "window:1": window(1),
    "window:2": window(2),
    "noisy:1/4": noisy(Fraction(1, 4)),
}


def worst_cases(teacher, rows, learner=LEARNERS["worst-case"], most_agains=100):
    """Each its own maximum, for a game with no loop. `cut` is the chance of too many `Again`s.

    The teacher is hashable, and equal only to one that acts alike.
    """
    errors = list(map(errors_of, rows))
    fewest = min(map(len, errors))

    @cache
    def replies(teacher, offered):
        if not hasattr(teacher, "batch_size"):
            return list(outcomes(lambda chance: teacher.respond(errors[offered[0]], chance)))
        batch = sorted((errors[h] for h in offered), key=sorted)
        return list(outcomes(lambda chance: teacher.respond_to_batch(batch, chance)))

    def branches(teacher, memory, sent, agains, offered):
        for p, reply in replies(teacher, offered):
            does = kind(reply)
            new = len(reply.examples - sent) if does == "send" else 0
            means = Counter(fail=int(does == "fail"), examples=new)
            means["wrong"] = int(does == "accept" and any(len(errors[h]) > fewest for h in offered))
            totals = Counter({name: exact(x) for name, x in reply.figures.items()}, examples=new)
            later = {}, {}
            if does == "send":
                told = learner.remember(memory, offered[-1], reply.examples)
                later = value(reply.then, told, sent | reply.examples, agains)
            elif does == "again" and agains < most_agains:
                later = value(reply.then, memory, sent, agains + 1, offered)
            elif does == "again":
                means["cut"] = 1
            yield p, means + Counter(later[0]), totals + Counter(later[1])

    @cache
    def value(teacher, memory, sent, agains, pending=None):
        size, choices = getattr(teacher, "batch_size", 1), [{pending: 1}]
        if not pending:
            choices = [
                {
                    offered: prod(lottery[h] for lottery, h in zip(lotteries, offered, strict=True))
                    for offered in product(*lotteries)
                }
                for lotteries in product(learner.lotteries(rows, memory), repeat=size)
            ]
        worst_means, worst_totals = Counter(), Counter()
        for choice in choices:
            mean = Counter()
            for offered, q in choice.items():
                for p, means, totals in branches(teacher, memory, sent, agains, offered):
                    mean.update({name: q * p * x for name, x in means.items()})
                    worst_totals |= totals + Counter(rounds=int(not pending))
            worst_means |= mean
        return worst_means, worst_totals

    return value(teacher, learner.memory, frozenset(), 0)


def figures(teacher, rows, learner=LEARNERS["worst-case"]):
    """The same, in the form of `figures_in`."""
    means, totals = worst_cases(teacher, rows, learner)
    assert not means["cut"]
    return {"fail": means["fail"], "wrong": means["wrong"], "mean": means["examples"], **totals}


def figures_in(result):
    """The worst cases of one target in a report of `check`, each of which must be exact."""
    headline = {"fail": result.fail_probability, "wrong": result.claim("correct").worst}
    headline["mean"] = result.expected_examples
    totals = {"examples": result.max_examples, "rounds": result.max_rounds, **result.figures}
    assert all(worst.low == worst.high for worst in (headline | totals).values())
    return {name: w.low for name, w in (headline | totals).items() if w.low or name in headline}


def random_rows(rng, m, labels=2, with_target=True, most=5):
    """Distinct hypotheses, in any order."""
    rivals = list(product(range(labels), repeat=m))[1:]
    rows = rng.sample(rivals, min(len(rivals), rng.randint(2, most))) + [(0,) * m] * with_target
    rng.shuffle(rows)
    return rows
