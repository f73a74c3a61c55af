"""A teacher played against every learner and every coin."""

from teachcert.exact.budget import Limits
from teachcert.exact.explorer.exploration import Exploration, explore
from teachcert.exact.explorer.strategy import Strategy
from teachcert.exact.terms.quantities import ExpectedExamples, Most, Peak, Probability, Tail
from teachcert.exact.terms.worst import Worst

__all__ = [
    "ExpectedExamples",
    "Exploration",
    "Limits",
    "Most",
    "Peak",
    "Probability",
    "Strategy",
    "Tail",
    "Worst",
    "explore",
]
