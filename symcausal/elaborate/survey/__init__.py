"""How formulas use their names, found before any of them is given a meaning."""
