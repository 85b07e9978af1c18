"""The public `Graph`, and the answers to its questions."""
