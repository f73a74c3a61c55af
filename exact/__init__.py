"""Exact answers: optima with certificates, and worst cases over every learner."""
