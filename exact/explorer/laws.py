"""The exact law of a teacher's reply to a prompt, which is asked once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import comb, prod
from typing import NamedTuple

from teachcert.exact.explorer.branching import Blind, Branching, CanTell, Leaf
from teachcert.exact.explorer.cells import Cells
from teachcert.exact.explorer.draws import MAX_OUTCOMES, Groups, seen_sets
from teachcert.reference.errors import LimitReached
from teachcert.reference.runs import Toss
from teachcert.usercode.flow import Sites
from teachcert.usercode.lending import Change, Row
from teachcert.usercode.states import Errors, Outcome, State, States


class Prompt(NamedTuple):
    state: State
    errors: Errors
    rows: tuple[tuple[int, Row], ...] = ()
    """Of a teacher with a table: each cell among the errors, with its row."""
    orbits: Groups = ()
    """If given, one set drawn stands for those that differ only within these groups."""
    blind: bool = False
    """Whether a spread may stand for all sets that are not empty."""


class Reply(NamedTuple):
    leaf: Leaf
    rows: Sequence[Row]
    """Those of the prompt's cells, afterwards."""


class Laws:
    def __init__(self, states: States, cells: Cells) -> None:
        self._states, self._cells = states, cells
        self._sites: Sites = states.found.setdefault(Sites, Sites())
        self.known: dict[Prompt, list[Reply]] = {}
        if cells.single:  # they then serve every class
            self.known = states.found.setdefault(Laws, {})

    def of(self, prompt: Prompt, poll: Callable[[], None]) -> list[Reply]:
        if prompt not in self.known:
            self.known[prompt] = list(self._ask(prompt, poll))
        return self.known[prompt]

    def _ask(self, prompt: Prompt, poll: Callable[[], None]) -> Iterator[Reply]:
        states, cell, rows = self._states, self._cells.of, dict(prompt.rows)
        first, *others = prompt.errors
        errors = sorted(set(first).union(*others)) if others else first
        lent = {e: rows.get(cell[e], ()) for e in errors} if states.local else {}
        run = partial(states.run, prompt.state, prompt.errors, lent)
        blind = Blind(self._sites, lent, cell, states.subject.is_ours) if prompt.blind else None
        try:
            leaves = list(Branching(run, prompt.orbits, blind).leaves(poll))
        except CanTell:
            leaves = list(Branching(run, prompt.orbits, None).leaves(poll))
        change, after = None, []
        for leaf in leaves:
            if leaf.outcome.change != change:
                change = leaf.outcome.change
                after = self._cells.rows_after(change, rows, errors) if rows else []
            # All that is written is in the rows now, and on a wide class the rest is large.
            kept = Change(change.kept, ({},) * len(change.writes))
            leaf = leaf._replace(outcome=leaf.outcome._replace(change=kept, calls=()))
            for one in _by_orbits(leaf, prompt.orbits) if prompt.orbits and leaf.spread else [leaf]:
                yield Reply(one, after)


def with_set(leaf: Leaf, examples: frozenset[int]) -> Outcome:
    """The outcome in which its spread gives this set."""
    tosses = list(leaf.outcome.tosses)
    for place, example in leaf.calls.items():
        method = tosses[place].method
        seen = examples if example is None else examples & {example}
        answer = min(seen) if method == "pick" else bool(seen) if method == "coin" else seen
        tosses[place] = Toss(method, answer)
    return leaf.outcome._replace(examples=examples, tosses=tuple(tosses))


def _by_orbits(leaf: Leaf, orbits: Groups) -> Iterator[Leaf]:
    """The sets of a spread, by how many of each group they hold."""
    spread = leaf.spread
    assert spread
    masses = spread.masses
    groups = tuple(group for group in orbits if group[0] in masses)
    if {e: masses[group[0]] for group in groups for e in group} != masses:
        groups = tuple((e,) for e in masses)
    if spread.times is None:
        sets = _coin_sets(groups, masses)
    else:
        weights = [masses[group[0]][0] for group in groups]
        seen, parts, _ = seen_sets(groups, weights, spread.nothing[1], spread.times)
        sets = dict(zip(seen, parts, strict=True))
    total = leaf.total * spread.total
    for drawn, weight in sets.items():
        if drawn:
            outcome = with_set(leaf, frozenset(drawn))
            yield Leaf(leaf.low * weight, leaf.high * weight, total, outcome)


def _coin_sets(groups: Groups, misses: Mapping[int, tuple[int, int]]) -> dict[tuple[int, ...], int]:
    if prod(len(group) + 1 for group in groups) > MAX_OUTCOMES:
        raise LimitReached(f"one reply has more than {MAX_OUTCOMES:,} outcomes")
    sets: dict[tuple[int, ...], int] = {(): 1}
    for group in groups:
        (miss, of), n = misses[group[0]], len(group)
        ways = {group[:k]: comb(n, k) * (of - miss) ** k * miss ** (n - k) for k in range(n + 1)}
        sets = {seen + more: sets[seen] * ways[more] for seen in sets for more in ways}
    return sets
