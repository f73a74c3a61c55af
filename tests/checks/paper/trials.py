"""The classes and parameters on which the ports and the broken teachers are checked."""

from fractions import Fraction

from checks.paper.ports import PORTS
from support import class_of

from teachcert.checks import check
from teachcert.exact.explorer import Limits

TRIALS = {
    "base": [("- 0 1 01", {}), ("- 0 012", {}), ("- 12", {}), ("- 012345", {})],
    "threshold": [("- 0 1 01", {}), ("- 012", {})],
    "agno": [("- 0 1 01", {"N0": 2})],
    "err": [("- 0 01", {}), ("- 012", {})],
    "nonrealizable": [("- 0 01", {"rate": 1}), ("01 012", {"rate": 1}), ("01 012", {})],
    "nonrealizable-agno": [("0 01", {"rate": 1}), ("01 012", {"rate": 1})],
    "close": [("- 0 1 01", {"alpha": 0}), ("- 01 02 12", {"alpha": Fraction(1, 4)})],
    "close-agno": [("- 01 02 12", {"N0": 2})],
    "rand": [("- 0 1 2", {}), ("- 0 01 12", {})],
}


def checked(teacher, text, **options):
    """The result on the class with exactly these error sets."""
    without_target = "-" not in text.split()
    return check(teacher, class_of(text), without_target=without_target, **options).results[0]


def caught_by(teacher, reference):
    """The reference's claims that some trial violates, and `like` if one shows a difference."""
    found = set()
    for text, parameters in TRIALS[reference]:
        result = checked(
            teacher.start,
            text,
            parameters=parameters,
            claims_of=reference,
            like=None if "like" in found else reference,
            limits=Limits(states=getattr(teacher, "states", 2_000)),
        )
        assert result.limit is None or hasattr(teacher, "states")
        found |= violated(result)
    return found


def violated(result):
    return {claim.name for claim in result.claims if claim.verdict == "violated"}


def reference_of(teacher):
    """The name of the reference whose port this teacher is made from."""
    return next(name for kind in teacher.__mro__ for name, port in PORTS.items() if port is kind)
