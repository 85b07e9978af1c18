"""Immutable expression trees, their names and binders, and their plain text."""
