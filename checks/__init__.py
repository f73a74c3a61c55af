"""Claims and their verdicts."""

from teachcert.checks.checking import check
from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.findings import Report, Result
from teachcert.checks.question import Question
from teachcert.checks.sampled.running import Sample, run
from teachcert.checks.verifying import verify
from teachcert.exact.kernel import ProofRejected

__all__ = [
    "Bound",
    "Claim",
    "ProofRejected",
    "Question",
    "Report",
    "Result",
    "Sample",
    "Verdict",
    "check",
    "run",
    "verify",
]
