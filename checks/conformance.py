"""Whether a teacher has the same law of replies as another, after every history.

A history holds what the learner offered and what was sent. Several states of a teacher may lie
behind one history, so it is followed as a law over states. The comparison is itself written as a
teacher, which fails where the two differ, and the explorer does the rest. These are not compared:
figures, private coins, a short chain of Again where the other side has none and, if the model is
known not to notice them, examples that are sent a second time. An endless chain gives "unknown".
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.judging import Values, judge_bounds, require_confirmed, value_text
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.confirming import kernel_of
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.kernel.chance import law_of
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.quantities import Most
from teachcert.reference import Accept, Again, Chance, Fail, Run, Send, Task
from teachcert.reference.arithmetic.numbers import fraction
from teachcert.reference.models import FirstOf
from teachcert.reference.protocol import Reply
from teachcert.reference.replies import takes_batches
from teachcert.reference.task import mask_of, members
from teachcert.usercode.evidence.subject import Subject, Way
from teachcert.usercode.states import Errors, State, States

if TYPE_CHECKING:
    from teachcert.exact.explorer import Exploration

HIDDEN_STEPS = 4, 8, 16, 64, 256
MAX_BITS = 1 << 9
"""Each phase of a wrapper doubles the length of its probabilities, so stop at this one."""
AGAIN = "again", 0, 0
_DIFFERENCES = Most("differences")

Belief = frozenset[tuple[State, Fraction]]
Seen = tuple[str, int, int]
"""A reply's kind, the new examples sent as a bit set, and how many hypotheses it asks for next."""
Replies = dict[Seen, tuple[Fraction, Belief]]


@dataclass(frozen=True)
class _Pair:
    mine: States
    theirs: States
    budget: Budget
    my_states: Belief
    their_states: Belief
    ignores_repeats: bool
    sent: int = 0
    """Those that are not compared when they are sent again."""

    def laws(self, offer: Errors) -> tuple[Replies, Replies]:
        """Where only one side says Again, its steps are followed to the reply that ends them."""
        mine = partial(_replies, self.mine, self.my_states, offer, self.sent, self.budget)
        theirs = partial(_replies, self.theirs, self.their_states, offer, self.sent, self.budget)
        my_law, their_law = mine(0), theirs(0)
        if AGAIN in my_law and AGAIN in their_law:  # a procedure's is only a pause of the checker's
            my_law = (self.mine.subject.by_frames and _followed(mine)) or my_law
            their_law = (self.theirs.subject.by_frames and _followed(theirs)) or their_law
        if AGAIN in my_law and AGAIN not in their_law:
            return _followed(mine, their_law) or my_law, their_law
        if AGAIN in their_law and AGAIN not in my_law:
            return my_law, _followed(theirs, my_law) or their_law
        return my_law, their_law

    def after(self, laws: tuple[Replies, Replies], seen: Seen) -> Self:
        mine, theirs = (law[seen][1] for law in laws)
        sent = self.sent | seen[1] if self.ignores_repeats else 0
        return replace(self, my_states=mine, their_states=theirs, sent=sent)

    def batch_sizes(self) -> list[set[int]]:
        return [{s.batch_size for s, _ in side} for side in (self.my_states, self.their_states)]

    def compare(self, offer: Sequence[frozenset[int]], chance: Chance) -> Reply:
        my_sizes, their_sizes = self.batch_sizes()
        if my_sizes != their_sizes:
            return Fail({"differences": 1})
        laws = self.laws(tuple(tuple(sorted(wrong)) for wrong in offer))
        mine, theirs = ({seen: p for seen, (p, _) in law.items()} for law in laws)
        if mine != theirs:
            return Fail({"differences": 1})
        kind, examples, _ = seen = chance.pick(theirs)
        if kind == "send":
            return Send(frozenset(members(examples)), self.after(laws, seen))
        return Again(self.after(laws, seen)) if kind == "again" else Accept()


class _Single(_Pair):
    def respond(self, wrong: frozenset[int], chance: Chance) -> Reply:
        return self.compare([wrong], chance)


class _Batched(_Pair):
    @property
    def batch_size(self) -> int:
        return min(self.batch_sizes()[1])

    def respond_to_batch(self, batch: Sequence[frozenset[int]], chance: Chance) -> Reply:
        return self.compare(batch, chance)


class _Comparison(Subject):
    """A pair as a teacher. Its states are ours, and hold only what the two teachers have given."""

    is_ours = is_users = is_made_by_us = True
    by_frames = False

    def __init__(self, game: Game, theirs: Subject, budget: Budget) -> None:
        self.role, self.way, self.found = "teacher", Way.VALUE, {}
        self._both, self._budget = (game.teacher, theirs), budget
        sides = [States.of(one, game.task.m, whole=True) for one in self._both]
        starts = (frozenset({(states.start, Fraction(1))}) for states in sides)
        kind = _Batched if takes_batches(theirs.first) else _Single
        self.first = kind(*sides, budget, *starts, game.model.narrows)  # type: ignore[call-arg, arg-type]

    def key(self, state: Any, reader: object = None) -> Any:
        return state

    @contextmanager
    def watched(self) -> Iterator[None]:
        with self._both[0].watched(), self._both[1].watched(), self._budget.alarm():
            yield


def comparison(game: Game, liked: Subject, budget: Budget) -> Game:
    """The game of a teacher that fails where the two differ."""
    both = replace(game, teacher=_Comparison(game, liked, budget))
    if game.model.hears_steps:  # it may go by figures and coins, which a pair does not show
        return replace(both, model=game.model.rests_on, learner=None)
    return replace(both, model=game.model.within) if isinstance(game.model, FirstOf) else both


def require_both_repeatable(both: Game, budget: Budget) -> None:
    with both.teacher.watched():
        for states in (both.teacher.first.mine, both.teacher.first.theirs):
            states.repeat(budget.poll)


def explored_comparison(game: Game, liked: Subject, budget: Budget) -> "Exploration":
    from teachcert.exact.explorer.exploration import explored

    return explored(comparison(game, liked, budget), budget)


def conformance(game: Game, liked: Subject, name: str, budget: Budget) -> Verdict:
    """The verdict on `like`. A violation's run is a shortest history where the laws differ."""
    task, title = game.task, like_title(name)
    try:
        both = (exploration := explored_comparison(game, liked, budget)).game
        found = judge_likeness(exploration, task.m, name)
        require_both_repeatable(both, exploration.budget)
        if found.verdict == "proved":
            require_confirmed(found, judge_likeness(kernel_of(exploration), task.m, name))
    except LimitReached as reached:
        return Verdict(*title, "unknown", detail=str(reached))
    if found.verdict != "violated":
        return Verdict(*title, found.verdict, epsilon=found.epsilon, detail=found.detail)
    pair, (*history, last) = (
        both.teacher.first,
        exploration.worst(_DIFFERENCES).strategy.run().steps,
    )
    for step in history:
        laws = pair.laws(tuple(task.errors[h] for h in step.offered))
        pair = pair.after(laws, step.tosses[0].answer)
    run = Run(task, tuple(replace(step, tosses=()) for step in history), "unfinished")
    return Verdict(*title, "violated", detail=_difference(pair, task, last.offered), run=run)


def like_title(name: str) -> tuple[str, str, str]:
    return "like", f"it has the law of replies of {name} after every history", "conformance"


def judge_likeness(values: Values, m: int, name: str) -> Verdict:
    never = [Bound(_DIFFERENCES, 0)]
    return judge_bounds(values, m, Claim(*like_title(name), lambda context: never), never)


def _replies(
    states: States, belief: Belief, offer: Errors, sent: int, budget: Budget, hidden: int
) -> Replies:
    """The law of replies, with up to `hidden` steps of Again taken as part of the reply."""
    joint: dict[Seen, dict[State, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    joint[AGAIN].update(belief)
    for _ in range(hidden + 1):
        for state, share in joint.pop(AGAIN, {}).items():
            for low, high, outcome in law_of(states, state, offer, {}, budget.poll):
                if low != high:
                    raise LimitReached("laws with an irrational probability cannot be compared")
                reply, examples, then, *_ = outcome
                asks = then.batch_size if then and reply == "send" else 0
                joint[reply, mask_of(examples) & ~sent, asks][then] += share * fraction(low)  # type: ignore[index]
        if AGAIN not in joint:
            break
    totals = {seen: sum(joint[seen].values(), Fraction(0)) for seen in sorted(joint)}
    return {
        seen: (total, frozenset((state, p / total) for state, p in joint[seen].items()))
        for seen, total in totals.items()
    }


def _followed(replies: Callable[[int], Replies], other: Replies | None = None) -> Replies | None:
    """The law once every Again is over, or None if it differs from `other` before that."""
    for hidden in HIDDEN_STEPS:
        law = replies(hidden)
        if law.pop(AGAIN, None) is None:
            return law
        if other and any(seen not in other or p > other[seen][0] for seen, (p, _) in law.items()):
            return None
        if max((p.denominator.bit_length() for p, _ in law.values()), default=0) > MAX_BITS:
            break
    raise LimitReached(f"one side says Again over {hidden:,} times in a row, and the other never")


def _difference(pair: _Pair, task: Task, offered: tuple[int, ...]) -> str:
    my_sizes, their_sizes = pair.batch_sizes()
    if my_sizes != their_sizes:
        return (
            f"The teacher asks for {' or '.join(map(str, sorted(my_sizes)))} hypotheses here, "
            f"and the other for {min(their_sizes)}."
        )
    laws = pair.laws(tuple(task.errors[h] for h in offered))
    chances = {
        seen: [law[seen][0] if seen in law else Fraction(0) for law in laws]
        for seen in laws[1] | laws[0]
    }
    kind, examples, asks = seen = max(
        chances, key=lambda seen: abs(chances[seen][0] - chances[seen][1])
    )
    mine, theirs = chances[seen]
    digits = next((d for d in range(2, 60) if value_text(mine, d) != value_text(theirs, d)), 60)
    does = {"accept": "accepts", "fail": "returns FAIL", "again": "says Again"}.get(kind)

    def named(examples: Sequence[int]) -> str:
        return ", ".join(task.examples[e] for e in examples) or "nothing"

    sends = f"sends {named(members(examples))}"
    if isinstance(pair, _Batched):
        sends += f" and asks for a batch of {asks}"
    answers = ", ".join(f"{task.names[h]} (wrong on {named(task.errors[h])})" for h in offered)
    return (
        f"Offered {answers}, the teacher {does or sends} with probability "
        f"{value_text(mine, digits)}, and the other with {value_text(theirs, digits)}."
    )
