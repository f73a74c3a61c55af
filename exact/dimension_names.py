"""What the dimensions are called, and what each means. It loads no solver."""

from collections.abc import Iterable

from teachcert.reference import InputError

DIMENSIONS = {
    "TD": "teaching dimension, the largest TS of any hypothesis",
    "TS_min": "the least TS of any hypothesis",
    "RTD": "recursive teaching dimension, the largest TS met in a plan that removes the hypotheses "
    "of least TS, stage by stage",
    "VCD": "VC dimension, the most examples that are shattered: labelled in every possible way",
    "NCTD": "no-clash teaching dimension, the fewest examples to give each hypothesis so that no "
    "two clash: both fit the other's",
}


def dimensions_named(names: str | Iterable[str]) -> list[str]:
    """In their usual order and spelling. Letter case does not matter."""
    known = {name.lower(): name for name in DIMENSIONS}
    asked = [names] if isinstance(names, str) else list(names)
    unknown = [name for name in asked if name.lower() not in known]
    if unknown or not asked:
        what = f"{unknown[0]!r} is no dimension" if unknown else "no dimension is named"
        raise InputError(f"{what}: choose from {', '.join(DIMENSIONS)}")
    return [name for key, name in known.items() if key in map(str.lower, asked)]
