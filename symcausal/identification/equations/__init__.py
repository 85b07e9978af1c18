"""Identification from assumed equations and inequalities, by solving them for what is unknown."""
