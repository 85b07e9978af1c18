"""Check causal derivations line by line, identify effects, and typeset both."""

from symcausal.api.derivation import Derivation
from symcausal.api.equality import Equality, equal, prove
from symcausal.api.expression import Expression, parse
from symcausal.api.graph import Graph
from symcausal.api.identification import Estimand, identify
from symcausal.api.report import Report, check, check_file
from symcausal.errors import InputError
from symcausal.rules.apply import RuleError

__all__ = [
    "Derivation",
    "Equality",
    "Estimand",
    "Expression",
    "Graph",
    "InputError",
    "Report",
    "RuleError",
    "check",
    "check_file",
    "equal",
    "identify",
    "parse",
    "prove",
]
