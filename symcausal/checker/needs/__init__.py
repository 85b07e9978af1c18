"""The search for what a step needs."""
