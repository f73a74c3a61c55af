"""Smallest covers: the engine behind every optimum."""
