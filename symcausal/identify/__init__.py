"""Formulas for interventional queries."""
