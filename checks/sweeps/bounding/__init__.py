"""Sweeping all classes on m examples at once."""
