"""Check causal derivations line by line, identify effects, and typeset both."""

from symcausal.api.graph import Graph
from symcausal.errors import InputError

__all__ = ["Graph", "InputError"]
