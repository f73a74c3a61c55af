"""The listing of orbits, and the dimensions of many classes at once."""

from itertools import permutations

import numpy as np
import pytest
from definitions import brute_force

from teachcert.exact.dimensions import clash_batches, dimensions
from teachcert.exact.dimensions.batches import QUICK, batch_of, class_of
from teachcert.exact.dimensions.clash_batches import NO, OPEN, YES, nctd_at_most
from teachcert.exact.dimensions.listing import Listing, images, listing


def least_of_orbits(m):
    """For every code, by trying every symmetry."""
    codes = least = np.arange(1 << (1 << m), dtype=np.uint32)
    for order in permutations(range(m)):
        renamed = [sum((h >> e & 1) << order[e] for e in range(m)) for h in range(1 << m)]
        for swap in range(1 << m):
            image = sum((codes >> h & 1) << (new ^ swap) for h, new in enumerate(renamed))
            least = np.minimum(least, image)
    return least


def quick(codes, m):
    batch = batch_of(codes, m)
    values = {name: function(batch) for name, function in QUICK.items()}
    return {**values, "NCTD": sum(nctd_at_most(batch, k) == NO for k in range(m))}


def by_definition(code, m):
    rows = list(map(tuple, class_of(code, m).matrix().tolist()))
    stages, values = brute_force(rows, 2)
    return {**dict(zip(["TD", "RTD", "VCD", "NCTD"], values, strict=True)), "TS_min": stages[0][0]}


@pytest.mark.parametrize("m", [1, 2, 3, 4])
def test_the_listing_has_each_orbit_once_with_its_size(m):
    codes, sizes = np.unique(least_of_orbits(m)[1:], return_counts=True)
    found = listing(m)
    assert len(codes) == [2, 5, 21, 401][m - 1]
    assert sorted(zip(found.codes, found.orbit_sizes, strict=True)) == [
        *zip(codes, sizes, strict=True)
    ]


def test_five_examples_have_the_published_number_of_orbits():
    found = listing(5)
    assert (len(np.unique(found.codes)), found.orbit_sizes.sum()) == (1_228_157, 2**32 - 1)
    for code, size in zip(found.codes[::9973].tolist(), found.orbit_sizes[::9973], strict=True):
        assert (images(code, 5).min(), len(images(code, 5))) == (code, size)


def test_a_listing_with_an_orbit_missing_or_twice_is_noticed():
    whole = listing(3)
    for kept in np.delete(np.arange(21), 7), np.append(np.arange(21), 7):
        with pytest.raises(RuntimeError, match="not complete"):
            Listing(whole.codes[kept], whole.orbit_sizes[kept]).require_complete(3)


def test_all_classes_of_four_examples_agree_with_brute_force_and_the_general_solver():
    found, least = quick(np.arange(1, 1 << 16, dtype=np.uint32), 4), least_of_orbits(4)[1:]
    assert all((values == values[least - 1]).all() for values in found.values())
    for code in np.unique(least).tolist():
        ours = {name: values[code - 1] for name, values in found.items()}
        general = dimensions(class_of(code, 4))
        assert ours == by_definition(code, 4) == {name: general[name].value for name in ours}


def test_a_seeded_sample_of_five_examples_agrees_too():
    """Brute force cannot rule out every assignment of a large class."""
    random = np.random.default_rng(0)
    codes = [sum(1 << int(h) for h in random.permutation(32)[:n]) for n in [*range(1, 33)] * 2]
    found = quick(codes, 5)
    assert set(found["NCTD"]) == {0, 1, 2, 3}
    for at, code in enumerate(codes):
        ours = {name: values[at] for name, values in found.items()}
        general = dimensions(class_of(code, 5))
        assert ours == {name: general[name].value for name in ours}
        assert code.bit_count() > 14 or ours == by_definition(code, 5)


def test_a_class_without_an_assignment_settles_those_that_hold_it_and_no_others(monkeypatch):
    monkeypatch.setattr(clash_batches, "WORK", 0)
    monkeypatch.setattr(clash_batches, "MOST_LARGE_ORBITS", 0)
    known, codes = clash_batches._Known(3, 1), listing(3).codes
    expected = [int(by_definition(code, 3)["NCTD"] <= 1) for code in codes.tolist()]
    assert known.settle(codes).tolist() == known.settle(codes).tolist() == expected
    assert 0 < len(known.lacking) < expected.count(NO)


def test_past_five_examples_the_values_agree_and_a_search_that_stops_is_left_open(monkeypatch):
    random = np.random.default_rng(1)
    codes = [sum(1 << int(h) for h in random.permutation(512)[:n]) for n in (2, 9, 30)]
    batch = batch_of(codes, 9)
    for at, code in enumerate(codes):
        general = dimensions(class_of(code, 9))
        assert all(function(batch)[at] == general[name].value for name, function in QUICK.items())
    assert nctd_at_most(batch, 1).tolist() == [YES, YES, NO]
    monkeypatch.setattr(clash_batches, "WORK", 1)
    assert nctd_at_most(batch, 1).tolist() == [YES, OPEN, NO]
