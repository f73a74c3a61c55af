"""Teachers written as a loop with mutable state, which run on a real generator."""
