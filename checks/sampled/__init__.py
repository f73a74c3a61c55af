"""Played and recorded runs, which can refute a claim and never prove it."""
