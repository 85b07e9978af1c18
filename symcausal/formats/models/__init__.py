"""Numeric models: mechanisms, networks and tables."""
