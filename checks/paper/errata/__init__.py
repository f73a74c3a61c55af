"""Where the paper needs a correction, with a witness for each."""
