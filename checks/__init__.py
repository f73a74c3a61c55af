"""Claims and their verdicts."""

from teachcert.checks.checking import Report, Result, check
from teachcert.checks.claims import Bound, Claim
from teachcert.checks.question import Question
from teachcert.checks.sampling import Sample, run
from teachcert.checks.verdicts import Verdict

__all__ = ["Bound", "Claim", "Question", "Report", "Result", "Sample", "Verdict", "check", "run"]
