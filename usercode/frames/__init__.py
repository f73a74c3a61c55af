"""A procedure's state, read from its frames, so that runs which are alike from there on merge."""
