"""Exit statuses."""

DONE, VIOLATED, BAD_INPUT, UNDECIDED, INTERNAL_ERROR, INTERRUPTED = 0, 1, 2, 3, 4, 130


def status_of(verdict: str) -> int:
    """The exit status for a verdict."""
    return {"proved": DONE, "consistent": DONE, "violated": VIOLATED, "unknown": UNDECIDED}[verdict]
