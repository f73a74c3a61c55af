"""The weights of examples, as an immutable value."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from immutables import Map


class Weights(Mapping[int, int]):
    """Lists only the examples whose weight has changed. An update costs only its own size."""

    __slots__ = ("listed",)

    def __init__(self, listed: Map[int, int]) -> None:
        self.listed = listed

    def of(self, examples: Iterable[int], initial: int) -> dict[int, int]:
        get = self.listed.get
        return {e: get(e, initial) for e in examples}

    def updated(self, weights: dict[int, int], forgetting: Iterable[int] = ()) -> "Weights":
        listed = self.listed.mutate()
        listed.update(weights)
        for e in forgetting:
            del listed[e]
        return Weights(listed.finish())

    def renamed(self, new: Sequence[int]) -> "Weights":
        return Weights(Map({new[e]: w for e, w in self.listed.items()}))

    def __getitem__(self, example: int) -> int:
        return self.listed[example]

    def __iter__(self) -> Iterator[int]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)

    def __eq__(self, other: object) -> bool:
        return type(other) is Weights and self.listed == other.listed

    def __hash__(self) -> int:
        # Map's own hash does not see which example has which weight.
        return hash(frozenset(self.listed.items()))

    def __repr__(self) -> str:
        return f"Weights({dict(sorted(self.listed.items()))})"


NO_WEIGHTS = Weights(Map())
