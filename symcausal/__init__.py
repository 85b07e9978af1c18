"""Check causal derivations line by line, identify effects, and typeset both."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symcausal.api.batch import batch as batch
    from symcausal.api.bounds import Bounds as Bounds
    from symcausal.api.bounds import bounds as bounds
    from symcausal.api.derivation import Derivation as Derivation
    from symcausal.api.equality import Equality as Equality
    from symcausal.api.equality import equal as equal
    from symcausal.api.equality import prove as prove
    from symcausal.api.evaluation import Evaluation as Evaluation
    from symcausal.api.expression import Expression as Expression
    from symcausal.api.expression import parse as parse
    from symcausal.api.grading import Gradebook as Gradebook
    from symcausal.api.grading import grade as grade
    from symcausal.api.graph.graph import Graph as Graph
    from symcausal.api.identification import Estimand as Estimand
    from symcausal.api.identification import identify as identify
    from symcausal.api.model import Model as Model
    from symcausal.api.report import Report as Report
    from symcausal.api.report import check as check
    from symcausal.api.report import check_file as check_file
    from symcausal.api.report import check_files as check_files
    from symcausal.api.simplification import simplify as simplify
    from symcausal.base.errors import InputError as InputError
    from symcausal.rules.apply import RuleError as RuleError

# Each is imported on first use, so that a command loads only what it runs.
_EXPORTS = {
    "api.batch": "batch",
    "api.bounds": "Bounds bounds",
    "api.derivation": "Derivation",
    "api.equality": "Equality equal prove",
    "api.evaluation": "Evaluation",
    "api.expression": "Expression parse",
    "api.grading": "Gradebook grade",
    "api.graph.graph": "Graph",
    "api.identification": "Estimand identify",
    "api.model": "Model",
    "api.report": "Report check check_file check_files",
    "api.simplification": "simplify",
    "base.errors": "InputError",
    "rules.apply": "RuleError",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("symcausal")
    if name not in _HOMES:
        raise AttributeError(f"module 'symcausal' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"symcausal.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
