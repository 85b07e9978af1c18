"""Notation trees to expressions and claims."""
