"""Teachers that are mere tables, loops and all, and their worst cases by value iteration."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf

from hypothesis import strategies as st

from teachcert.reference import Accept, Again, Fail, Send


@dataclass(frozen=True)
class Tabled:
    table: tuple
    """By state and by hypothesis, equally likely replies: (kind, examples, next state, cost)."""
    error_sets: tuple
    state: int = 0

    def replies(self, state, wrong):
        return self.table[state][self.error_sets.index(wrong)]

    def respond(self, wrong, chance):
        replies = self.replies(self.state, wrong)
        number = chance.pick(dict.fromkeys(range(len(replies)), Fraction(1, len(replies))))
        kind, examples, state, cost = replies[number]
        then, figures = replace(self, state=state), {"cost": Fraction(cost, 2)}
        return {
            "accept": Accept(figures),
            "fail": Fail(figures),
            "send": Send(examples, then, figures),
            "again": Again(then, figures),
        }[kind]


@st.composite
def tabled_teachers(draw, m=3):
    sets = st.frozensets(st.integers(0, m - 1), max_size=2)
    error_sets = tuple(draw(st.lists(sets, min_size=2, max_size=4, unique=True)))
    size = draw(st.integers(1, 3))
    kinds = st.sampled_from(["send"] * 5 + ["accept", "fail", "again"])
    reply = st.tuples(kinds, sets, st.integers(0, size - 1), st.sampled_from([0, 0, 0, 1, 3]))
    cell = st.lists(reply, min_size=1, max_size=3).map(tuple)
    return Tabled(tuple(tuple(draw(cell) for _ in error_sets) for _ in range(size)), error_sets)


class Judge:
    """A position is (state, sent, the answer taken up again, total). None ends the run."""

    def __init__(self, teacher, consistent=False):
        self.teacher, self.consistent = teacher, consistent
        self.k = min(map(len, teacher.error_sets))

    def moves(self, position):
        """For each legal answer, its steps as (kind, wrong, amounts, next position)."""
        state, sent, pending, total = position
        sets = self.teacher.error_sets
        fewest = 0 if self.consistent else min(len(wrong & sent) for wrong in sets)
        answers = [w for w in sets if len(w & sent) == fewest] if pending is None else [pending]
        for wrong in answers:
            steps = []
            for kind, examples, then, cost in self.teacher.replies(state, wrong):
                new = len(examples - sent) if kind == "send" else 0
                amounts = {"examples": new, "rounds": int(pending is None), "cost": cost / 2}
                after = {
                    "send": (then, sent | examples, None, total),
                    "again": (then, sent, wrong, total),
                }
                steps.append((kind, wrong, amounts, after.get(kind)))
            yield steps

    def iterate(self, step, combine, times, start=0):
        """`step` gives a reward and the next position."""
        game, todo = {}, [(0, frozenset(), None, 0)]
        for position in todo:
            if position not in game:
                game[position] = [[step(position, *s) for s in ss] for ss in self.moves(position)]
                todo += [after for steps in game[position] for _, after in steps if after]
        values = dict.fromkeys(game, start)
        for _ in range(times):
            before, values = values, {}
            for position, moves in game.items():
                worths = [[gain + before.get(to, 0) for gain, to in steps] for steps in moves]
                values[position] = max(map(combine, worths), default=0)
            if all(abs(values[position] - before[position]) < 1e-14 for position in game):
                break
        return values[todo[0]]

    def mean(self, step, start=0):
        return self.iterate(step, lambda worths: sum(worths) / len(worths), 100_000, start)

    def probability(self, outcome):
        def step(position, kind, wrong, amounts, after):
            happens = {"fail": kind == "fail", "wrong": kind == "accept" and len(wrong) > self.k}
            return happens.get(outcome, 0), after

        return self.mean(step, start=int(outcome == "endless"))

    def expected_examples(self):
        return self.mean(lambda position, kind, wrong, amounts, to: (amounts["examples"], to))

    def tail(self, amount, above):
        def step(position, kind, wrong, amounts, after):
            total = position[-1] + amounts[amount]
            return (1, None) if total > above else (0, after and (*after[:-1], total))

        return self.mean(step)

    def most(self, amount):
        def step(position, kind, wrong, amounts, after):
            return amounts[amount], after

        short, long = (self.iterate(step, max, times) for times in (130, 260))
        return short if short == long else inf
