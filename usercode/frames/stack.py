"""The key of a running procedure: the place in each of its frames, and what is live there."""

import random
import sys
from collections.abc import Container
from itertools import pairwise
from types import CellType, FrameType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from teachcert.reference.procedures.loop import is_users, line_of
from teachcert.usercode.evidence.plain import Key, NotPlain
from teachcert.usercode.frames.places import Dotted, Place, place_of
from teachcert.usercode.frames.slots import UNBOUND, slot_names, slots_of_frame
from teachcert.usercode.frames.values import Parts, Values


class Frame:
    """One frame of the user's, as it is now."""

    def __init__(self, frame: FrameType, place: Place) -> None:
        self.frame, self.place = frame, place
        self.slots = slots_of_frame(frame, len(place.names) + place.loops)

    def meaning(self, dotted: Dotted, *, fields: bool = True) -> Any:
        """None if it is not plain to see, or unless `fields`, may have changed. No code runs."""
        (name, *attributes), frame, names = dotted, self.frame, self.place.names
        if names.count(name) == 1:
            value = self.slots[names.index(name)]
            value = _contents(value) if type(value) is CellType else value
        elif name not in names:
            value = frame.f_globals.get(name, frame.f_builtins.get(name))
        else:
            return None
        for attribute in attributes:
            own = object.__getattribute__(value, "__dict__") if type(value).__dictoffset__ else {}
            if attribute in own:
                value = own[attribute] if fields or type(value) is ModuleType else None
            else:
                method = getattr(type(value), attribute, None)
                value = method if callable(method) else None
        return value

    def calls(self, callee: FrameType) -> bool:
        """Whether no function written in C stands between the two, with a state of its own."""
        function = self.meaning(self.place.callee) if self.place.callee else None
        function = function.__func__ if type(function) is MethodType else function
        return type(function) is FunctionType and function.__code__ is callee.f_code

    def key(self, values: Values, cells: list[CellType]) -> Key:
        """Dead cells are added to `cells`: a closure may show what is later put in one."""
        place, frame = self.place, self.frame
        for dotted in place.waiting:
            if dotted[1:] and self.meaning(dotted, fields=False) is None:
                raise NotPlain(f"the value of `{'.'.join(dotted)}`, in a half-done expression")
        keys = [id(frame.f_code), id(frame.f_globals), place.call.end_lineno]
        keys.append(place.call.end_col_offset)
        for number, value in enumerate(self.slots):
            name = place.names[number] if number < len(place.names) else None
            try:
                if name is None or name in place.live:
                    keys.append(values.key(value))
                    continue
                if type(value) is CellType:
                    cells.append(value)
                    value = _contents(value)
                spent = type(value) is GeneratorType and value.gi_frame is None
                if hasattr(type(value), "__del__") and not spent:
                    raise NotPlain(f"a {type(value).__name__} that runs code when it is dropped")
            except NotPlain as found:
                raise NotPlain(f"{found}, in {f'`{name}`' if name else 'a `for` loop'}") from None
        return tuple(keys)


class Stack:
    """Reads the frames of one procedure, from inside its loop."""

    def __init__(self, function: Any, watched: Container[int], by_identity: bool) -> None:
        self._function, self._watched, self._by_identity = function, watched, by_identity
        self._places: dict[tuple[int, int], Place | str] = {}
        self._kinds: dict[type, Parts] = {}
        self._codes: list[Any] = []  # so that their ids stay theirs

    def frame(self, frame: FrameType) -> Frame:
        site = id(frame.f_code), frame.f_lasti
        if site not in self._places:
            self._codes.append(frame.f_code)
            try:
                self._places[site] = place_of(frame)
            except NotPlain as found:
                self._places[site] = str(found)
        if isinstance(place := self._places[site], str):
            raise NotPlain(place)
        return Frame(frame, place)

    def key(self, *, drawing: bool) -> Key:
        """In `learner.send`, or else `drawing`: at the start of a method of the generator.

        Raises `NotPlain`, with what could not be read and where.
        """
        frames = users_frames()
        if getattr(self._function, "__code__", None) is not frames[0].f_code:
            raise NotPlain("a library's function, which is wrapped around the procedure")
        values, keys = Values(self._watched, self._by_identity, self._kinds), []
        cells: list[CellType] = []
        for frame, callee in pairwise(frames):
            try:
                known = is_ours(callee) if callee is frames[-1] else is_users(callee)
                if not ((read := self.frame(frame)).calls(callee) and known):
                    raise NotPlain("a call through other code, which may have a state of its own")
                keys.append(read.key(values, cells))
                if drawing and callee is frames[-1]:
                    arguments = slots_of_frame(callee, len(slot_names(callee.f_code)))
                    keys += id(callee.f_code), *map(values.key, arguments)
            except (NotPlain, RecursionError) as found:
                what = found if isinstance(found, NotPlain) else "values that are nested too deeply"
                raise NotPlain(f"{what}, at {line_of(frame)}") from None
        return *keys, *map(values.number, cells)


def users_frames() -> list[FrameType]:
    """From the outermost to the innermost, with all between, and then the frame that it called."""
    frames = [sys._getframe()]
    while caller := frames[-1].f_back:
        frames.append(caller)
    frames.reverse()
    own = [number for number, frame in enumerate(frames) if is_users(frame)]
    return frames[own[0] : own[-1] + 2] if own else frames


def is_ours(frame: FrameType) -> bool:
    """Whether it is a method of `learner` or `rng`, which inherits some from `random.Random`."""
    return str(frame.f_globals.get("__name__")).startswith(
        ("teachcert.usercode.draws.", "teachcert.reference.procedures.")
    ) or (frame.f_globals is vars(random))


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return UNBOUND
