"""Teachers written as a loop with mutable state, and the generators that stand in for theirs."""
