"""Exact evaluation in concrete models, and the search for counterexamples."""
