"""Graphs in other programs' formats, and drawings."""
