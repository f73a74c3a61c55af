"""Exact worst cases and certified optima for machine teaching."""
