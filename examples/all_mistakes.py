"""A teacher that meets the example bound of `base` on every small class, and not on wide ones."""

from dataclasses import dataclass

from teachcert import Accept, Chance, Send, Setting


@dataclass(frozen=True)
class AllMistakes:
    """Correct every mistake of the learner's at once."""

    setting: Setting

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Send:
        return Send(wrong, then=self) if wrong else Accept()
