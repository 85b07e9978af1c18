"""Recovering a query from data in which some variables are missing for some units."""
