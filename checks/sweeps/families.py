"""The classes that a sweep visits. A family is a class's error sets, each as a bit set."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, permutations

import numpy as np

from teachcert.reference import HypothesisClass, SeededChance, Task
from teachcert.reference.task import mask_of, members

Family = tuple[int, ...]
"""It holds 0, the empty set, if the target is in the class."""

MAX_ENUMERATED = 4
MAX_PERMUTED = 4
MAX_LISTED = 4
"""On 10 examples there are thousands of classes of 4 hypotheses, and over 100,000 of 5."""
MAX_RANDOM_ERRORS = 6


def task_of(family: Family, m: int) -> Task:
    """With the target in the class, the first member of the family comes last."""
    order = family[1:] + family[:1] if 0 in family else family
    cls = HypothesisClass.from_error_sets(map(members, order), m)
    return cls.task(without_target=0 not in family)


def error_sets_text(error_sets: Iterable[Sequence[int]], most: int = 16) -> str:
    ordered = sorted(error_sets, key=lambda errors: (len(errors), errors))
    words = ["{" + ",".join(map(str, errors)) + "}" for errors in ordered[:most]]
    return " ".join(words) + (f" and {len(ordered) - most:,} more" if ordered[most:] else "")


def orders_of(family: Family) -> list[Family]:
    """For a model that sees the order of the hypotheses: all orders of a few, and two of more."""
    if len(family) <= MAX_PERMUTED:
        return list(permutations(family))
    return [family, (family[1], family[0], *family[:1:-1]) if 0 in family else family[::-1]]


def every_family(m: int, *, without_target: bool, up_to_renaming: bool) -> list[Family]:
    """Those with the fewest hypotheses first, and of these, those with the fewest errors."""
    codes = np.arange(1 << (1 << m))  # bit B of a code says whether B is an error set
    codes = codes[(codes > 0) & (codes % 2 != without_target)]
    for new in permutations(range(m)) if up_to_renaming else ():
        images = [mask_of(new[e] for e in members(mask)) for mask in range(1 << m)]
        renamed = sum((codes >> mask & 1) << image for mask, image in enumerate(images))
        codes = codes[codes <= renamed]
    return sorted(map(members, codes.tolist()), key=simplicity)


def simplicity(family: Family) -> tuple[int, int, Family]:
    return len(family), sum(map(int.bit_count, family)), family


@lru_cache(maxsize=MAX_LISTED)
def small_families(m: int, n: int) -> list[Family]:
    """Every class of n hypotheses with its target, up to renaming.

    An example is known by the rivals that get it wrong, so such a class is a multiset of m columns.
    """
    rivals, columns = range(n - 1), range(1 << n - 1)
    reorderings = [
        [mask_of(new[h] for h in members(column)) for column in columns]
        for new in permutations(rivals)
    ]
    found = []
    for chosen in combinations_with_replacement(columns, m):
        if all(list(chosen) <= sorted(new[column] for column in chosen) for new in reorderings):
            masks = {mask_of(e for e in range(m) if chosen[e] >> h & 1) for h in rivals}
            if len(family := tuple(sorted({0, *masks}))) == n:
                found.append(family)
    return found


def small_TS(family: Family) -> int:
    """TS, by trying each mistake of the first rival. For a class of a few hypotheses."""
    rivals = [mask for mask in family if mask]
    if not rivals:
        return 0
    rests = {tuple(mask for mask in rivals if not mask >> e & 1) for e in members(rivals[0])}
    return 1 + min(map(small_TS, rests))


def random_families(m: int, count: int, seed: int, *, without_target: bool) -> Iterator[Family]:
    """Of many sizes and densities, and small enough to be checked exactly."""
    chance = SeededChance(f"sweep {seed} {m}")
    for _ in range(count):
        most_errors = 1 + chance.below(min(m, MAX_RANDOM_ERRORS))
        masks = set() if without_target else {0}
        for _ in range(1 + chance.below(min(3 * m, 24))):
            shuffled = sorted(range(m), key=lambda _: chance.below(1 << 32))
            masks.add(mask_of(shuffled[: 1 + chance.below(most_errors)]))
        yield tuple(sorted(masks))
