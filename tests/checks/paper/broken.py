"""Broken teachers. Each is a faithful port with one mistake, which its docstring names."""

from dataclasses import replace
from fractions import Fraction
from math import ceil, log

from checks.paper.ports import (
    AgnoPort,
    BasePort,
    CloseAgnoPort,
    ClosePort,
    CoverAgnoPort,
    CoverPort,
    ErrPort,
    RandPort,
    ThresholdPort,
)

from teachcert.reference import Fail, Send


class OneDraw(BasePort):
    """One draw a round"""

    def sample(self, D, W, chance):
        return BasePort.sample(replace(self, r=1), D, W, chance)


class StartsAtHalf(BasePort):
    """Weights start at 1/2"""

    def initial(self):
        return Fraction(1, 2)


class DoublingTooMany(BasePort):
    """A doubling too many"""

    def doublings(self, weights):
        return super().doublings(weights) + 1


class DoublingTooFew(BasePort):
    """A doubling too few"""

    def doublings(self, weights):
        return max(0, super().doublings(weights) - 1)


class OffByOne(BasePort):
    """Doubles while the sum is ≤ 1, not < 1"""

    def doublings(self, weights):
        j = super().doublings(weights)
        return j + (sum(weights) * 2**j == 1)


class NaturalLog(BasePort):
    """ln for lg in r"""

    @classmethod
    def start(cls, setting):
        return cls(setting.m, setting.m, max(1, ceil(4 * log(setting.N))))


class FloatSum(BasePort):
    """Sums weights in floats, where six sixths fall short of 1"""

    def doublings(self, weights):
        j = 0
        while True:
            total = 0.0
            for w in weights:
                total += float(w) * 2**j
            if total >= 1:
                return j
            j += 1


class Positions(BasePort):
    """Sends positions in the list of errors, not examples"""

    def sample(self, D, W, chance):
        return super().sample(dict(enumerate(D.values())), W, chance)


class ByWeight(BasePort):
    """Draws by weight, not by increase"""

    def sample(self, D, W, chance):
        return super().sample({e: W[e] for e in D}, W, chance)


class AcceptsEarly(BasePort):
    """Accepts one round early, with one error left"""

    def accepts(self, wrong):
        return len(wrong) <= 1


class ForgetsWeights(BasePort):
    """Never stores the new weights"""

    def remember(self, weights):
        return self


class ScalesDown(BasePort):
    """Halves increases above 1, but keeps r draws"""

    def sample(self, D, W, chance):
        parts = max(1, ceil(sum(D.values())))
        return chance.draws({e: d / parts for e, d in D.items()}, self.r)


class SendsEveryError(BasePort):
    """Sends every error"""

    def sample(self, D, W, chance):
        return frozenset(D)


class GivesUp:
    def restart(self, then, figures):
        return Fail(figures)


class AgnoGivesUp(GivesUp, AgnoPort):
    """Passes FAIL on"""


class AgnoKeepsWeights(AgnoPort):
    """No reset of the weights between phases"""

    def next_phase(self, wrong):
        return replace(self.inner, r=2 * self.inner.r)


class AgnoStandsStill(AgnoPort):
    """Never raises its guess of N"""

    def next_phase(self, wrong):
        return replace(self.inner, weights=())


class AgnoAsksAgain(AgnoPort):
    """Asks the learner again after FAIL"""

    states = 12  # its phases have no end, and only chains of Again can be cut off

    def restart(self, then, figures):
        return Send(frozenset(), then, figures)


class ErrOmegaTooSmall(ErrPort):
    """Gives each bucket the ω of its lower end"""

    @staticmethod
    def bucket(setting, i, last):
        return AgnoPort.start(setting, 10 * (last - i + 1) ** 2, 2 ** (2**i // 2))


class ErrBucketEdge(ErrPort):
    """Puts 2^(2^i) errors in the bucket below"""

    def index(self, errors):
        return super().index(max(errors - 1, 0))


class ErrSameGuess(ErrPort):
    """Starts every bucket at N⁰ = 10"""

    @staticmethod
    def bucket(setting, i, last):
        return AgnoPort.start(setting, 10, 2**2**i)


class ErrGivesUp(ErrPort):
    """A bucket passes FAIL on"""

    @staticmethod
    def bucket(setting, i, last):
        return AgnoGivesUp(ErrPort.bucket(setting, i, last).inner)


class CoverAcceptsEarly(CoverPort):
    """Accepts one round early, with one error unsent"""

    def accepts(self, wrong, kappa):
        return len(wrong) <= kappa + 1


class CoverDemandsOne(CoverPort):
    """Covers once, not κ + 1 times"""

    def demand(self, kappa):
        return 1


class CoverUncapped(CoverPort):
    """Lets a weight pass 1"""

    def raised(self, w):
        return max(Fraction(1, len(self.weights)), 2 * w)


class CoverByWeight(CoverPort):
    """Tosses by weight, not by increase"""

    def bias(self, increase, weight):
        return super().bias(weight, weight)


class CoverNeverFails(CoverPort):
    """Goes on when nothing new was sent"""

    def fails(self, heads):
        return False


class CoverAgnoForgetsSent(CoverAgnoPort):
    """Forgets what was sent between phases"""

    def next_phase(self, wrong):
        return replace(super().next_phase(wrong), sent=frozenset())


class CoverAgnoKeepsWeights(CoverAgnoPort):
    """No reset of the weights between phases"""

    states = 120  # it can start new phases for ever

    def next_phase(self, wrong):
        return replace(self.inner, rate=2 * self.inner.rate)


class CoverAgnoStandsStill(CoverAgnoPort):
    """Never doubles λ"""

    def next_phase(self, wrong):
        return replace(super().next_phase(wrong), rate=self.inner.rate)


class CloseOmegaIsM(ClosePort):
    """Keeps ω = m"""

    def teacher_for(self, wrong):
        return self.inner or BasePort(self.m, self.m, self.r)


class CloseStartsOver(ClosePort):
    """Takes err₁ anew from every hypothesis"""

    def teacher_for(self, wrong):
        return BasePort(self.m, len(wrong), self.r)


class CloseIgnoresAlpha(ClosePort):
    """Leaves α out of r"""

    @staticmethod
    def draws(N, alpha):
        return ClosePort.draws(N, Fraction(0))


class CloseOneDraw(ClosePort):
    """One draw a round"""

    @staticmethod
    def draws(N, alpha):
        return 1


class CloseAgnoGivesUp(GivesUp, CloseAgnoPort):
    """Passes FAIL on"""


class CloseAgnoKeepsWeights(CloseAgnoPort):
    """No reset of err₁ and the weights between phases"""

    def next_phase(self, wrong):
        r, base = 2 * self.inner.r, self.inner.inner
        return replace(self.inner, r=r, inner=base and replace(base, r=r))


class CloseAgnoStandsStill(CloseAgnoPort):
    """Never raises its guess of N"""

    def next_phase(self, wrong):
        return replace(self.inner, inner=None)


class RandAcceptsAny(RandPort):
    """Accepts when any of the batch is right, not all"""

    def accepts(self, batch):
        return not all(batch)


class RandRarest(RandPort):
    """Sends the example that the fewest get wrong"""

    def choose(self, covered):
        return min(sorted(covered), key=covered.get)


class RandTiesHigh(RandPort):
    """Breaks ties towards the last example"""

    def choose(self, covered):
        return max(sorted(covered, reverse=True), key=covered.get)


class RandShortPhases(RandPort):
    """A phase lasts T rounds, not 2T"""

    def phase_length(self):
        return self.batch_size


class ThresholdHalfRate(ThresholdPort):
    """λ = ln(N/δ), as Appendix A prints it"""

    @staticmethod
    def miss(N):
        return Fraction(1, N)


class ThresholdByWeight(ThresholdPort):
    """Tosses by weight, not by increase"""

    def bias(self, increase, weight):
        return super().bias(weight, weight)


class ThresholdFlatCoin(ThresholdPort):
    """One coin of 1 − q, whatever the increase"""

    def bias(self, increase, weight):
        return 1 - self.q


BROKEN = [
    teacher
    for teacher in list(globals().values())
    if getattr(teacher, "__module__", "") == __name__
    and isinstance(teacher, type)
    and hasattr(teacher, "start")
]
