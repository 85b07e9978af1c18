"""Check causal derivations line by line, identify effects, and typeset both."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symcausal.api.derivation import Derivation
from symcausal.api.equality import Equality, equal, prove
from symcausal.api.expression import Expression, parse
from symcausal.api.graph import Graph
from symcausal.api.identification import Estimand, identify
from symcausal.api.report import Report, check, check_file
from symcausal.errors import InputError
from symcausal.rules.apply import RuleError

if TYPE_CHECKING:
    from symcausal.api.evaluation import Evaluation
    from symcausal.api.model import Model

_LOADED_ON_USE = {"Evaluation": "symcausal.api.evaluation", "Model": "symcausal.api.model"}

__all__ = [
    "Derivation",
    "Equality",
    "Estimand",
    "Evaluation",
    "Expression",
    "Graph",
    "InputError",
    "Model",
    "Report",
    "RuleError",
    "check",
    "check_file",
    "equal",
    "identify",
    "parse",
    "prove",
]


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module 'symcausal' has no attribute {name!r}")
    return getattr(import_module(_LOADED_ON_USE[name]), name)
