"""The paper's teachers written a second time, in Fractions, as a user would.

They share no code with the reference. Each step that people get wrong is a method of its own, so
that a broken teacher differs from its port in one place.
"""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from math import ceil

from teachcert.reference import Accept, Again, Fail, Send


def lg(x):
    return next(j for j in count() if 2**j >= x)


def first_phase(N0):
    return next(i for i in count() if 2**2**i >= N0)


@dataclass(frozen=True)
class BasePort:
    m: int
    omega: int
    r: int
    weights: tuple = ()

    @classmethod
    def start(cls, setting):
        return cls(setting.m, setting.m, max(1, lg(setting.N**4)))

    def respond(self, wrong, chance):
        if self.accepts(wrong):
            return Accept({"doublings": 0, "weight": 0})
        old = self.weights or (self.initial(),) * self.m
        doublings = self.doublings([old[e] for e in sorted(wrong)])
        new = tuple(w * 2**doublings if e in wrong else w for e, w in enumerate(old))
        D = {e: new[e] - old[e] for e in sorted(wrong)}
        figures = {"doublings": doublings, "weight": sum(D.values())}
        sent = self.sample(D, new, chance)
        if not sent:
            return self.empty_handed(figures)
        return Send(sent, self.remember(new), figures)

    def accepts(self, wrong):
        return not wrong

    def initial(self):
        return Fraction(1, 2 * self.omega)

    def doublings(self, weights):
        return next(j for j in count() if sum(weights) * 2**j >= 1)

    def sample(self, D, W, chance):
        parts = max(1, ceil(sum(D.values())))
        return chance.draws({e: d / parts for e, d in D.items()}, parts * self.r)

    def empty_handed(self, figures):
        return Fail(figures)

    def remember(self, weights):
        return replace(self, weights=weights)


@dataclass(frozen=True)
class ThresholdPort(BasePort):
    q: Fraction = Fraction(0)

    @classmethod
    def start(cls, setting):
        steps, m = 64 * setting.m, setting.m
        grid = (Fraction(j, steps) for j in range(steps, 0, -1))
        return cls(m, m, 0, q=next(q for q in grid if q**m <= cls.miss(setting.N)))

    @staticmethod
    def miss(N):
        """e^(−λ/2), for λ = 2·ln(N/δ) and δ = 1/N."""
        return Fraction(1, N * N)

    def sample(self, D, W, chance):
        return frozenset(e for e in D if chance.coin(self.bias(D[e], W[e])))

    def bias(self, increase, weight):
        return 1 - self.q ** int(2 * self.omega * increase)


@dataclass(frozen=True)
class ClosePort:
    m: int
    r: int
    inner: BasePort | None = None

    @classmethod
    def start(cls, setting, alpha=0):
        return cls(setting.m, cls.draws(setting.N, Fraction(alpha)))

    @staticmethod
    def draws(N, alpha):
        top, bottom = (1 - 2 * alpha).as_integer_ratio()
        return next(r for r in count(1) if 2 ** (r * top) >= N ** (8 * bottom))

    def respond(self, wrong, chance):
        reply = self.teacher_for(wrong).respond(wrong, chance)
        if isinstance(reply, Send):
            return replace(reply, then=replace(self, inner=reply.then))
        return reply

    def teacher_for(self, wrong):
        return self.inner or BasePort(self.m, len(wrong), self.r)


@dataclass(frozen=True)
class CoverPort:
    """Figure 5 to the letter: it tosses a coin for an example that was sent, too."""

    rate: Fraction
    weights: tuple
    sent: frozenset = frozenset()

    @classmethod
    def start(cls, setting, rate=None):
        return cls(rate or lg((setting.N * setting.m) ** 10), (Fraction(0),) * setting.m)

    def respond(self, wrong, chance):
        kappa = len(wrong & self.sent)
        if self.accepts(wrong, kappa):
            return Accept({"weight": 0})
        W = self.weights
        while sum(W[e] for e in wrong) < self.demand(kappa):
            W = tuple(self.raised(w) if e in wrong else w for e, w in enumerate(W))
        figures = {"weight": sum(W) - sum(self.weights)}
        heads = frozenset(e for e in wrong if chance.coin(self.bias(W[e] - self.weights[e], W[e])))
        then = replace(self, weights=W, sent=self.sent | heads)
        return Fail(figures) if self.fails(heads) else Send(heads, then, figures)

    def accepts(self, wrong, kappa):
        return len(wrong) == kappa

    def demand(self, kappa):
        return kappa + 1

    def raised(self, w):
        return min(Fraction(1), max(Fraction(1, len(self.weights)), 2 * w))

    def bias(self, increase, weight):
        return min(1, self.rate * increase)

    def fails(self, heads):
        return heads <= self.sent


@dataclass(frozen=True)
class Wrapper:
    inner: object

    def respond(self, wrong, chance):
        reply = self.inner.respond(wrong, chance)
        figures = {**reply.figures, "restarts": int(isinstance(reply, Fail))}
        if isinstance(reply, Fail):
            return self.restart(replace(self, inner=self.next_phase(wrong)), figures)
        if isinstance(reply, Send):
            return Send(reply.examples, replace(self, inner=reply.then), figures)
        return Accept(figures)

    def restart(self, then, figures):
        return Again(then, figures)


class AgnoPort(Wrapper):
    @classmethod
    def start(cls, setting, N0=4, omega=None):
        return cls(BasePort(setting.m, omega or setting.m, 4 * 2 ** first_phase(N0)))

    def next_phase(self, wrong):
        return replace(self.inner, r=2 * self.inner.r, weights=())


class CloseAgnoPort(Wrapper):
    """For α = 0."""

    @classmethod
    def start(cls, setting, N0=4):
        return cls(ClosePort(setting.m, 8 * 2 ** first_phase(N0)))

    def next_phase(self, wrong):
        return ClosePort(self.inner.m, 2 * self.inner.r)


class CoverAgnoPort(Wrapper):
    @classmethod
    def start(cls, setting, rate=None):
        return cls(CoverPort.start(setting, rate or 10 * 2 ** lg(lg(4 * setting.m))))

    def next_phase(self, wrong):
        zeros = (Fraction(0),) * len(self.inner.weights)
        return replace(self.inner, rate=2 * self.inner.rate, weights=zeros)


@dataclass(frozen=True)
class ErrPort:
    buckets: tuple

    @classmethod
    def start(cls, setting):
        last = first_phase(setting.m + 1)
        return cls(tuple(cls.bucket(setting, i, last) for i in range(last + 1)))

    @staticmethod
    def bucket(setting, i, last):
        return AgnoPort.start(setting, 10 * (last - i + 1) ** 2, 2**2**i)

    def respond(self, wrong, chance):
        i = self.index(len(wrong))
        reply = self.buckets[i].respond(wrong, chance)
        if isinstance(reply, Accept | Fail):
            return reply
        buckets = tuple(reply.then if j == i else one for j, one in enumerate(self.buckets))
        return replace(reply, then=replace(self, buckets=buckets))

    def index(self, errors):
        return next(i for i in count() if errors < 2**2**i)


@dataclass(frozen=True)
class RandPort:
    phase: int = 1
    rounds: int = 0

    @classmethod
    def start(cls, setting):
        return cls()

    @property
    def batch_size(self):
        return 2**self.phase

    def respond_to_batch(self, batch, chance):
        if self.accepts(batch):
            return Accept()
        example = self.choose(Counter(e for wrong in batch for e in wrong))
        then = replace(self, rounds=self.rounds + 1)
        if then.rounds == self.phase_length():
            then = replace(self, phase=self.phase + 1, rounds=0)
        return Send(frozenset({example}), then)

    def accepts(self, batch):
        return not any(batch)

    def choose(self, covered):
        return max(sorted(covered), key=covered.get)

    def phase_length(self):
        return 2 * self.batch_size


PORTS = {
    "base": BasePort,
    "agno": AgnoPort,
    "err": ErrPort,
    "nonrealizable": CoverPort,
    "nonrealizable-agno": CoverAgnoPort,
    "close": ClosePort,
    "close-agno": CloseAgnoPort,
    "rand": RandPort,
    "threshold": ThresholdPort,
}
