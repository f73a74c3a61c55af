"""Frozensets with equal keys must stay alike, whatever is made from them."""

import operator
from collections import Counter
from dataclasses import dataclass, replace
from random import Random

from support import class_of

from teachcert.checks import check
from teachcert.reference import Accept, Send
from teachcert.usercode.evidence.plain import Reader

ITEMS = [0, 3, 8, 11, 33, 39, 71, *((a, b) for a in range(3) for b in range(3))]
OPERATIONS = operator.or_, operator.or_, operator.sub, operator.xor, operator.and_


def pairs_that_part(key):
    """Of sets with equal keys, made in random ways: how many are compared, and how many differ."""
    random, first, compared, apart = Random(0), {}, 0, 0
    for _ in range(4000):
        made = frozenset()
        for _ in range(random.randint(1, 5)):
            some = frozenset(random.sample(ITEMS, random.randint(1, 2)))
            made = random.choice(OPERATIONS)(made, some)
        if (earlier := first.setdefault(key(made), made)) is not made:
            compared += 1
            others = (frozenset({item}) for item in ITEMS)
            apart += any(
                list(made | x) != list(earlier | x) or list(x ^ made) != list(x ^ earlier)
                for x in others
            )
    return compared, apart


def test_sets_with_equal_keys_give_equal_orders():
    compared, apart = pairs_that_part(Reader().key)
    assert compared > 1000 and not apart


def test_size_and_order_alone_would_not_do():
    assert pairs_that_part(lambda made: (made.__sizeof__(), *made))[1]


@dataclass(frozen=True)
class Greedy:
    """Ties go by the order of `seen`."""

    setting: object
    seen: frozenset = frozenset()

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        seen = self.seen | {wrong}
        votes = Counter(e for errors in seen for e in errors if e in wrong)
        return Send(frozenset({votes.most_common(1)[0][0]}), replace(self, seen=seen))


def test_a_teacher_that_goes_by_the_order_of_a_set_gets_the_value_of_its_runs():
    cls = class_of("- 234 2 25 1 123 0 013 15")
    task = cls.task()

    def most(teacher, sent):
        offers = (wrong for wrong in task.errors if wrong and sent.isdisjoint(wrong))
        replies = (teacher.respond(frozenset(wrong), None) for wrong in offers)
        return max((most(r.then, sent | r.examples) for r in replies), default=len(sent))

    (result,) = check(Greedy, cls, target=task.target).results
    assert (result.max_examples.low, result.by_history) == (most(Greedy(None), frozenset()), None)
