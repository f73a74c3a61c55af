"""Claims and their verdicts."""

from teachcert.checks.checking import check as check
from teachcert.checks.claims.claim import Bound as Bound
from teachcert.checks.claims.claim import Claim as Claim
from teachcert.checks.claims.verdicts import Verdict as Verdict
from teachcert.checks.findings import Report as Report
from teachcert.checks.findings import Result as Result
from teachcert.checks.question import Question as Question
from teachcert.checks.sampled.running import Sample as Sample
from teachcert.checks.sampled.running import run as run
from teachcert.checks.verifying import verify as verify
from teachcert.exact.kernel import ProofRejected as ProofRejected
