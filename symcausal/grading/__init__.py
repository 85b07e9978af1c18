"""Marking whole assignments."""
