"""Stated numbers, rounding and worked solutions."""
