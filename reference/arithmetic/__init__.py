"""Exact numbers, and intervals for those that are irrational."""
