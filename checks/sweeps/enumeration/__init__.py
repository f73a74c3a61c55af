"""Sweeping class by class."""
