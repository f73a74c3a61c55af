"""Stand-ins for a procedure's generator, by which the checker follows every draw."""
