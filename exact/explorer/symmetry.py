"""Merging positions and moves that differ only in the names of examples.

This is sound if the teacher is symmetric, as it declares by having `renamed`.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise, repeat
from typing import Any

from teachcert.exact.explorer.isomorphism import Blocks, Shape, Shapes
from teachcert.exact.explorer.oracle import Oracle, State
from teachcert.exact.explorer.position import Position
from teachcert.exact.explorer.snapshots import attributes, snapshot
from teachcert.reference import Consistent, Smooth, Task, TeacherError, Uniform
from teachcert.reference.models import LearnerModel
from teachcert.reference.replies import check_teacher, own_traceback, takes_batches
from teachcert.reference.task import mask_of, members
from teachcert.reference.teachers.weights import Weights

MAX_EXAMPLES = 64
_SCALARS = {int, bool, str, Fraction, type(None)}


def declares_symmetry(teacher: object) -> bool:
    """Whether it has `renamed`. A subclass does not inherit that claim about other code."""
    owners = [kind for kind in type(teacher).__mro__ if "renamed" in vars(kind)]
    ours = type(teacher).__module__.startswith("teachcert.reference.")
    return bool(owners) and (ours or owners[0] is type(teacher))


def symmetry_applies(teacher: object, task: Task, model: LearnerModel) -> bool:
    """Whether positions can be merged. Renamings here see error sets, and not labels."""
    needs_labels = task.wrong_labels is not None and isinstance(model, Smooth | Uniform)
    return (
        declares_symmetry(teacher)
        and not takes_batches(teacher)
        and not needs_labels
        and task.m <= MAX_EXAMPLES
    )


def renamed_state(oracle: Oracle, state: State, new: Sequence[int]) -> State:
    """The teacher's own renaming of a state."""
    teacher = oracle.teacher(state)
    if oracle.trusted:
        return teacher.renamed(new)  # type: ignore[no-any-return]
    try:
        renamed = teacher.renamed(tuple(new))
    except Exception as error:
        raise TeacherError(f"the teacher's `renamed` raised:\n{own_traceback(error)}") from error
    check_teacher(renamed)
    return oracle.state(renamed)


def likeness(oracle: Oracle, state: State | None) -> object:
    """Equal for equal teachers. A symmetric one cannot depend on how its sets iterate."""
    if oracle.trusted or state is None:
        return state
    return snapshot(oracle.teacher(state), ordered=False)


def renamed_mask(mask: int, new: Sequence[int]) -> int:
    return mask_of([new[e] for e in members(mask)])


def symmetry_fault(
    oracle: Oracle,
    state: State,
    errors: tuple[int, ...],
    new: Sequence[int],
    poll: Callable[[], None],
) -> TeacherError | None:
    """The error to raise, if renaming a state and a hypothesis does not rename the replies."""

    def law(state: State, errors: Sequence[int], new: Sequence[int] | None) -> dict[Any, Fraction]:
        branches, total = oracle.law(state, (tuple(sorted(errors)),), poll)
        weights: dict[Any, int] = {}
        for weight, reply, examples, then, figures, _ in branches:
            if new is not None:
                examples = renamed_mask(examples, new)
                then = None if then is None else renamed_state(oracle, then, new)
            key = reply, examples, likeness(oracle, then), figures
            weights[key] = weights.get(key, 0) + weight
        return {key: Fraction(int(weight), int(total)) for key, weight in weights.items()}

    if law(state, errors, new) == law(
        renamed_state(oracle, state, new), [new[e] for e in errors], None
    ):
        return None
    return TeacherError(
        f"the teacher declares a symmetry that it does not have: in the state "
        f"{oracle.teacher(state)!r}, on the errors {list(errors)}, renaming the examples to "
        f"{list(new)} does not rename its replies. Mend `renamed`, or remove it."
    )


class Symmetry:
    def __init__(self, oracle: Oracle, task: Task, model: LearnerModel) -> None:
        self._oracle, self._task = oracle, task
        # A smooth learner measures from an answer that was ruled out, so it needs the whole class.
        shrinks = not isinstance(model, Smooth) and (isinstance(model, Consistent) or task.k == 0)
        self._shapes = Shapes(task, shrinks)
        self._frames: dict[int, tuple[Shape, list[list[list[int]]]]] = {}
        self._hypothesis = {mask: h for h, mask in reversed(list(enumerate(task.masks)))}
        self._examples = range(task.m)
        self._whole: set[State] = set()

    def representative(self, position: Position) -> tuple[Position, list[int]]:
        """The position that stands for this one, and the name that each example has there."""
        if not self._oracle.trusted:
            self._require_nothing_lost(position.state)
        shape, alternatives = self._frame(position.sent)
        colour = self._colours(position).__getitem__
        sources = [sorted(block, key=colour) for block in alternatives[0]]
        if len(alternatives) > 1:
            sources = min(
                ([sorted(block, key=colour) for block in blocks] for blocks in alternatives),
                key=lambda blocks: [colour(e) for block in blocks for e in block],
            )
        new = list(self._examples)
        for source, block in zip(sources, shape.blocks, strict=True):
            for e, name in zip(source, block, strict=True):
                new[e] = name
        return self._renamed(position, new, shape.sent), new

    def twins(self, position: Position) -> Blocks:
        """Blocks of examples that can be swapped without changing this position."""
        colours, blocks = self._colours(position), []
        for block in self._frame(position.sent)[1][0]:
            ordered = sorted(block, key=colours.__getitem__)
            blocks.append([ordered[0]])
            for a, b in pairwise(ordered):
                swap = list(self._examples)
                swap[a], swap[b] = b, a
                if colours[a] == colours[b] and self._fixes(position, swap):
                    blocks[-1].append(b)
                else:
                    blocks.append([b])
        return tuple(map(tuple, blocks))

    def distinct_answers(self, position: Position, twins: Blocks, answers: list[int]) -> list[int]:
        """Enough of the answers to stand for all, at a representative position."""
        masks = self._task.masks
        for block in twins:
            for a, b in pairwise(block):
                pair, later = 1 << a | 1 << b, 1 << b
                answers = [h for h in answers if masks[h] & pair != later]
        shape = self._frame(position.sent)[0]
        for new in shape.automorphisms[1:] if shape.sent == position.sent else ():
            if self._fixes(position, new):
                kept = set(answers)
                images = ((h, self.renamed_answer(h, new)) for h in answers)
                answers = [h for h, image in images if image >= h or image not in kept]
        return answers

    def renamed_answer(self, hypothesis: int, new: Sequence[int]) -> int:
        return self._hypothesis[mask_of([new[e] for e in self._task.errors[hypothesis]])]

    def _require_nothing_lost(self, state: State) -> None:
        """Only renamed states are explored, so no later test would miss a field that is dropped."""
        if state not in self._whole:
            oracle = self._oracle
            same = renamed_state(oracle, state, self._examples)
            if same is not state and likeness(oracle, same) != likeness(oracle, state):
                raise TeacherError(
                    f"the teacher's `renamed` changes more than names: with every name kept, it "
                    f"turns {oracle.teacher(state)!r} into {oracle.teacher(same)!r}. Mend "
                    "`renamed`, for example with dataclasses.replace, or remove it."
                )
            self._whole.add(state)

    def _fixes(self, position: Position, new: Sequence[int]) -> bool:
        image = self._renamed(position, new, position.sent)
        return image[1:] == position[1:] and (
            likeness(self._oracle, image.state) == likeness(self._oracle, position.state)
        )

    def _renamed(self, position: Position, new: Sequence[int], sent: int) -> Position:
        state, _, last, pending = position
        return Position(
            renamed_state(self._oracle, state, new),
            sent,
            None if last is None else self.renamed_answer(last, new),
            None if pending is None else (self.renamed_answer(pending[0], new),),
        )

    def _frame(self, sent: int) -> tuple[Shape, list[list[list[int]]]]:
        """The shape of `sent`, and each way to lay these examples on the shape's blocks."""
        if sent not in self._frames:
            shape, source = self._shapes.match(sent)
            self._frames[sent] = (
                shape,
                [[[source[g[e]] for e in b] for b in shape.blocks] for g in shape.automorphisms],
            )
        return self._frames[sent]

    def _colours(self, position: Position) -> list[int]:
        """A guess at what the position holds about each example. A bad one only merges less."""
        columns: list[Any] = []
        _add_columns(self._oracle.teacher(position.state), self._examples, columns)
        for answer in position.last, *(position.pending or ()):
            if answer is not None:
                columns.append(map(self._task.errors[answer].__contains__, self._examples))
        if not columns:
            return [0] * len(self._examples)
        try:
            return list(map(hash, zip(*columns, strict=True)))
        except TypeError:  # it holds something unhashable
            return [0] * len(self._examples)


def _add_columns(value: Any, examples: range, columns: list[Any], depth: int = 0) -> None:
    kind = type(value)
    if kind is Weights:
        columns.append(map(value.listed.get, examples, repeat(0)))
    elif isinstance(value, Mapping):
        columns.append(map(value.get, examples, repeat(0)))
    elif kind is frozenset and all(type(item) is int for item in value):
        columns.append(map(value.__contains__, examples))
    elif kind in (tuple, frozenset) and all(type(p) is tuple and len(p) == 2 for p in value):
        columns.append(map(dict(value).get, examples, repeat(0)))
    elif kind is tuple and len(value) == len(examples) and {*map(type, value)} <= _SCALARS:
        columns.append([item or 0 for item in value])
    elif depth < 6:
        fields = getattr(value, "__dict__", None) or attributes(value)
        for part in value if kind is tuple else fields.values():
            if type(part) not in _SCALARS:
                _add_columns(part, examples, columns, depth + 1)
