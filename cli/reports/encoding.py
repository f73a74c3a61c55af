"""Results as JSON. A rational is the text `p/q`, and infinity is null."""

from fractions import Fraction
from typing import Any

from teachcert.checks import Sample
from teachcert.reference.arithmetic.numbers import exact_text
from teachcert.reference.formats.records import plain

enclosure = run_json = findings_json = result_json = plain


def number(value: Fraction | float) -> str | None:
    return None if isinstance(value, float) else exact_text(value)


def sample_json(sample: Sample) -> dict[str, Any]:
    kept = {k: v for k, v in sample.record().items() if k not in ("runs", "places", "sets")}
    endings = [run.ending for run in sample.runs]
    return dict(plain(kept | {"examples": sample.examples, "endings": endings}))
