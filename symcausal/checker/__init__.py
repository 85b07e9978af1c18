"""Judging equations, steps, reasons and whole worksheets."""
