"""What a verdict has shown, in a sentence: how many claims held, and which were no evidence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from teachcert.checks.claims.verdicts import LeftOut, Outcome, Verdict, overall


class Standing(NamedTuple):
    """One claim, over all the targets or classes that were asked about."""

    name: str
    verdict: Outcome | Literal["left out"]
    judged: int
    vacuous: int
    left_out: int

    @property
    def word(self) -> str:
        held = self.verdict in ("proved", "consistent")
        return "vacuous" if held and self.vacuous == self.judged else self.verdict


class Judged(Protocol):
    @property
    def claims(self) -> Sequence[Verdict]: ...
    @property
    def left_out(self) -> Sequence[LeftOut]: ...


def standings(targets: Sequence[Judged]) -> list[Standing]:
    verdicts: dict[str, list[Verdict]] = {}
    left_out = Counter(name for target in targets for name, _ in target.left_out)
    for verdict in (verdict for target in targets for verdict in target.claims):
        verdicts.setdefault(verdict.name, []).append(verdict)
    return [
        Standing(
            name,
            overall(one.verdict for one in found) if found else "left out",
            len(found),
            sum(one.vacuous for one in found),
            left_out[name],
        )
        for name, found in (verdicts | {n: verdicts.get(n, []) for n in left_out}).items()
    ]


def claims_summary(claims: Iterable[Standing]) -> str:
    """Such as `Claims: 5 proved, 1 vacuous (examples).` A vacuous claim never counts as proved."""
    claims, parts = list(claims), []
    for word in "violated", "unknown", "proved", "consistent", "vacuous", "left out":
        if these := [claim for claim in claims if claim.word == word]:
            named = word not in ("proved", "consistent") and len(these) < len(claims)
            parts.append(f"{len(these):,} {word}" + (f" ({_names(these)})" if named else ""))
    held = [claim for claim in claims if claim.word in ("proved", "consistent")]
    caveats = {
        "Mostly vacuous": [claim for claim in held if 2 * claim.vacuous > claim.judged],
        "Left out in places": [claim for claim in claims if claim.judged and claim.left_out],
    }
    sentences = (f" {title}: {_names(these)}." for title, these in caveats.items() if these)
    return f"Claims: {', '.join(parts) or 'none'}.{''.join(sentences)}"


def _names(claims: Iterable[Standing]) -> str:
    return ", ".join(dict.fromkeys(claim.name for claim in claims))
