"""A second checker, written from docs/verdict-certificates.md. It has only `teachcert.reference`.

It takes teachers that are frozen dataclasses, and the models `worst-case` and `consistent`. It
believes `ways`, and that a teacher with `renamed` is symmetric.
"""

import hashlib
import json
import re
from dataclasses import fields, is_dataclass
from fractions import Fraction
from itertools import combinations
from math import inf
from typing import NamedTuple

from teachcert.reference import Accept, Again, Fail, Send, Weights

END, CUT = "end", "cut"


class Rejected(Exception):
    pass


def require(condition, flaw):
    if not condition:
        raise Rejected(flaw)


def exact(number):
    return Fraction(int(number.numerator), int(number.denominator))


class Script:
    """A `chance` with given outcomes. Past those, it raises the law of the next call."""

    class Open(Exception):
        pass

    def __init__(self, outcomes):
        self.outcomes = iter(outcomes)

    def next(self, law):
        for outcome in self.outcomes:
            return outcome
        raise Script.Open({outcome: exact(p) for outcome, p in law() if p})

    def coin(self, p):
        return self.next(lambda: [(True, p), (False, 1 - p)])

    def pick(self, law):
        return list(law)[self.next(lambda: enumerate(law.values()))]

    def draws(self, law, times):
        def within(places):
            return (1 - sum(p for i, p in enumerate(law.values()) if i not in places)) ** times

        def exactly(places):
            return sum((-1) ** (len(places) - len(part)) * within(part) for part in subsets(places))

        places = self.next(lambda: [(some, exactly(some)) for some in subsets(range(len(law)))])
        return frozenset(list(law)[place] for place in places)


def subsets(items):
    return [some for size in range(len(items) + 1) for some in combinations(items, size)]


def replies(teacher, wrong, outcomes=(), p=1):
    try:
        yield outcomes, p, teacher.respond(wrong, Script(outcomes))
    except Script.Open as call:
        for outcome, q in call.args[0].items():
            yield from replies(teacher, wrong, (*outcomes, outcome), p * q)


def data_of(value, kept):
    """With the entries of each `Weights` for those examples alone."""
    if isinstance(value, Weights):
        return tuple(value[e] for e in (-1, *sorted(kept)))
    if is_dataclass(value):
        return type(value), *(data_of(getattr(value, one.name), kept) for one in fields(value))
    return type(value), value


class Position(NamedTuple):
    teacher: object
    sent: frozenset = frozenset()
    in_hand: int | None = None


class Game:
    def __init__(self, proof, teacher, m, errors, model="worst-case"):
        text = json.dumps([m, errors], separators=(",", ":"))
        require(hashlib.sha256(text.encode()).hexdigest()[:16] == proof["digest"], "another class")
        self.m, self.errors, self.k = m, list(map(frozenset, errors)), min(map(len, errors))
        self.most_sent = self.k if model == "worst-case" else 0
        self.forgets, self.facts = (
            proof["ways"]["teacher"] == "local",
            proof["game"].get("facts", {}),
        )
        self.positions, self.named = [Position(teacher)], {}
        self.equal, self.known = {self.described(self.positions[0]): (0, None)}, {}
        for kind in "positions", "links":
            for entry in proof["game"].get(kind, []):
                chance = tuple(tuple(x) if type(x) is list else x for x in entry.get("chance", []))
                name = entry["after"], *entry["offered"], chance
                require(entry["after"] < len(self.positions), "a branch from nowhere")
                branches = (one for answer in self.answers(entry["after"]) for one in answer)
                result = next((result for n, _, _, result in branches if n == name), None)
                require(result, "no such branch")
                if kind == "positions":
                    self.named[name] = len(self.positions), None
                    self.positions.append(result)
                else:
                    self.named[name] = entry.get("to"), entry.get("names")
                self.equal.setdefault(self.described(result), self.named[name])
        self.epsilon = self.bound("cut_probability")
        require(self.epsilon <= Fraction(1, 10**13), "too much is cut off")

    def answers(self, number):
        """For each, its branches: a name, a probability, the reply and the result."""
        if number not in self.known:
            teacher, sent, in_hand = self.positions[number]
            counts = [len(wrong & sent) for wrong in self.errors]
            allowed = [h for h, n in enumerate(counts) if n == min(counts) <= self.most_sent]

            def result(h, reply):
                if isinstance(reply, Send):
                    return Position(reply.then, sent | reply.examples)
                return Position(reply.then, sent, h) if isinstance(reply, Again) else None

            self.known[number] = [
                [
                    ((number, h, outcomes), p, reply, result(h, reply))
                    for outcomes, p, reply in replies(teacher, self.errors[h])
                ]
                for h in (allowed if in_hand is None else [in_hand])
            ]
        return self.known[number]

    def described(self, position, names=None):
        def renamed(examples):
            return frozenset(names[e] for e in examples) if names else examples

        teacher, sent, in_hand = position
        live = frozenset(renamed(one) for one in self.errors if len(one & sent) <= self.most_sent)
        kept = frozenset().union(*live) if self.forgets else frozenset(range(self.m))
        state = data_of(teacher.renamed(names) if names else teacher, kept)
        return (
            state,
            live,
            renamed(sent) & kept,
            in_hand is not None and renamed(self.errors[in_hand]),
        )

    def leads_to(self, name, result):
        if result is None:
            return END
        to, names = self.named.get(name) or self.equal.get(self.described(result), (None, None))
        if to is None or to >= len(self.positions):
            return CUT
        if (there := self.described(self.positions[to])) != self.described(result):
            require(hasattr(result.teacher, "renamed"), "no symmetry")
            require(names is None or sorted(names) == list(range(self.m)), "no permutation")
            require(self.described(result, names) == there, "a renaming does not fit")
        return to

    def amount(self, what, name, reply, to):
        (_, sent, in_hand), errors = self.positions[name[0]], self.errors[name[1]]
        return {
            "fail_probability": isinstance(reply, Fail),
            "wrong_probability": isinstance(reply, Accept) and len(errors) > self.k,
            "cut_probability": to == CUT,
            "examples": len(reply.examples - sent) if isinstance(reply, Send) else 0,
            "rounds": in_hand is None,
        }.get(what, exact(reply.figures.get(what, 0)))

    def bound(self, fact):
        """What the fact of that name proves, apart from the runs that are cut off."""
        quantity, cap, below = re.fullmatch(r"(.*?)(?:, cap (\d+))?(, from below)?", fact).groups()
        tail = re.fullmatch(r"P\((\w+) >(=?) (.*)\)", quantity)
        what = tail[1] if tail else re.sub("^(max|expected)_", "", quantity)
        is_total, numbers = quantity.startswith("max_"), self.facts.get(fact, {})

        def passes(total):
            return total >= Fraction(tail[3]) if tail[2] else total > Fraction(tail[3])

        if tail and passes(0):
            return 1
        if tail and not passes(self.bound(f"max_{what}" + (f", cap {cap}" if cap else ""))):
            return 0

        def stored(kind, point):
            key = " ".join(map(str, point if any(point[1:]) else point[:1]))
            number = numbers.get(kind, {}).get(key, 0)
            require(number is not None or (is_total and not below), "an infinite value")
            return inf if number is None else Fraction(number)

        def steps(point):
            """For each answer and branch: a probability, gain + next value, and if it descends."""
            number, count, total = point
            for answer in self.answers(number):
                is_wrong = self.positions[number].in_hand is None and self.errors[answer[0][0][1]]
                if cap and is_wrong and count == int(cap):
                    continue
                found = []
                for name, p, reply, result in answer:
                    gain = self.amount(what, name, reply, to := self.leads_to(name, result))
                    then = to, count + bool(cap and is_wrong), total + gain if tail else 0
                    gain = passes(then[2]) if tail else gain
                    if to in (END, CUT) or (tail and gain):
                        found.append((p, gain, True))
                    else:
                        points.extend([then] * (then not in points))
                        descends = stored("ranks", then) < stored("ranks", point)
                        found.append((p, gain + stored("values", then), descends))
                yield found

        def worth(answer):
            return max(x for _, x, _ in answer) if is_total else sum(p * x for p, x, _ in answer)

        points = [(0, 0, 0)]
        for point in points:
            value, answers = stored("values", point), list(steps(point))
            descending = [[step for step in answer if step[2]] for answer in answers]
            if below:
                pairs = zip(answers, descending, strict=True)
                earned = (down and worth(down if is_total else one) >= value for one, down in pairs)
                require(value == 0 or any(earned), "no answer earns a value")
            else:
                require(all(worth(one) <= value for one in answers), "an answer is worth more")
                is_endless = quantity == "endless_probability" and value < 1
                require(not is_endless or all(descending), "no descending branch")
        return max(map(worth, steps(points[0])), default=0)
