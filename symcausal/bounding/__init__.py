"""Bounds on a query that has no formula, by linear programming over response types."""
