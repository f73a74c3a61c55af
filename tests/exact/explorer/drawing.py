"""Teachers that draw a set. Some only send it, in many spellings, and some can tell what it is."""

from dataclasses import dataclass, replace
from fractions import Fraction as F

from teachcert.reference import Accept, Fail, Send, Setting, Weights


@dataclass(frozen=True)
class Drawing:
    """Each error's weight is raised by a step of its own, so that no two examples are alike."""

    setting: Setting
    how: str
    times: int = 3
    W: Weights = Weights(1)

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        raised = {e: self.W[e] + 1 + e % 2 for e in sorted(wrong)}
        law = {e: F(w, sum(raised.values()) + 2) for e, w in raised.items()}
        then = replace(self, W=self.W.updated(raised))
        if self.how == "plain":
            return plain(law, self.times, then, chance)
        return spelled(self.how, law, self.times, then, chance)


def plain(law, times, then, chance):
    sent = chance.draws(law, times)
    if not sent:
        return Fail()
    return Send(sent, then, {"sends": 1})


def whole(law):
    return {e: p / sum(law.values()) for e, p in law.items()}


def drawn(law, times, chance):
    return len(law), chance.draws(law, times)


def spelled(how, law, times, then, chance):
    if how == "walrus":
        return Send(a, then) if (a := chance.draws(law, times)) else Fail()
    if how == "by length":
        b = chance.draws(law, times)
        return Fail() if len(b) == 0 else Send(examples=frozenset(b), then=then)
    if how == "from a helper":
        size, c = drawn(law, times, chance)
        return Send(c, then, {"size": size}) if c else Fail()
    if how == "or else":
        return Send(chance.draws(law, times) or frozenset({min(law)}), then)
    if how == "not sent":
        return Send(frozenset({max(law)}), then) if chance.draws(law, times) else Fail()
    if how == "then a coin":
        d = chance.draws(law, times)
        return Send(d, then) if d and chance.coin(F(2, 3)) else Fail()
    if how == "the second of two":
        f = chance.draws(law, times) or chance.draws(law, times)
        return Send(f, then) if f else Fail()
    if how == "a pick":
        return Send(frozenset({chance.pick(whole(law))}), then)
    if how == "wrapped":
        reply = plain(law, times, then, chance)
        return replace(reply, figures={"again": 1}) if isinstance(reply, Send) else reply
    if how == "coins":
        return tossed(law, then, chance)
    return looks(how, law, times, then, chance)


def tossed(law, then, chance):
    sent = frozenset(e for e, p in law.items() if chance.coin(p))
    return Send(sent, then) if sent else Fail()


def looks(how, law, times, then, chance):
    """Most differ only on sets that are neither the smallest nor the largest."""
    if how == "counts":
        a = chance.draws(law, times)
        return Send(a, then) if len(a) not in (0, 2) else Fail()
    if how == "tests a member":
        b = chance.draws(law, times)
        return Send(b, then) if b and not (1 in b and 2 not in b) else Fail()
    if how == "compares":
        c = chance.draws(law, times)
        return Send(c, then) if c and c != {1} else Fail()
    if how == "adds to it":
        d = chance.draws(law, times)
        d |= {min(law)}
        return Send(d, then)
    if how == "keeps it":
        f = chance.draws(law, times)
        return Send(f, replace(then, W=then.W.updated(dict.fromkeys(f, 0)))) if f else Fail()
    if how == "counts the reply":
        reply = plain(law, times, then, chance)
        return Fail() if isinstance(reply, Send) and len(reply.examples) == 2 else reply
    if how == "matches the reply":
        match plain(law, times, then, chance):
            case Send(g, _) if len(g) != 2:
                return Send(g, then)
        return Fail()
    if how == "tests the pick":
        h = chance.pick(whole(law))
        return Fail() if h == 1 else Send(frozenset({h}), then)
    if how == "is true of the pick":
        i = chance.pick(whole(law))
        return Send(frozenset({i}), then) if i else Fail()
    if how == "in a closure":
        j = chance.draws(law, times)
        return Send(j, then) if j and (lambda: len(j) != 2)() else Fail()
    if how == "counts the coins":
        k = frozenset(e for e, p in law.items() if chance.coin(p))
        return Send(k, then) if len(k) not in (0, 2) else Fail()
    if how == "tosses twice":
        for _ in range(2):
            if n := frozenset([e for e, p in law.items() if chance.coin(p)]):
                return Send(n, then)
        return Fail()
    o = frozenset(e for e in law for _ in range(2) if chance.coin(law[e]))
    return Send(o, then) if o else Fail()


BLIND = [
    *("plain", "walrus", "by length", "from a helper", "or else", "then a coin"),
    *("the second of two", "a pick", "wrapped", "coins"),
]
OTHERS = [
    *("not sent", "counts", "tests a member", "compares", "adds to it", "keeps it"),
    *("counts the reply", "matches the reply", "tests the pick", "is true of the pick"),
    *("in a closure", "counts the coins", "tosses two for each", "tosses twice"),
]
