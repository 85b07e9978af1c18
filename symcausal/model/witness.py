"""Two models that agree on all that is given and differ on the query, confirmed by evaluation."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.nodes import Constant, Expr, Prob, Symbol, generic_event, variables_in
from symcausal.formats.models.network import Network
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.model.evaluate import Evaluator
from symcausal.model.functions import Functions, FunctionTables, random_functions
from symcausal.model.mentions import Mentions
from symcausal.model.tables import Table

_FUNCTIONS_TRIED = 8


@dataclass(frozen=True)
class Witness:
    models: tuple[Network, Network]
    at: Mapping[Symbol, Constant]
    values: tuple[Fraction, Fraction]
    functions: FunctionTables = field(default_factory=dict)  # such as a policy, which both models share


class Question:
    """A query, what is given, and the setting."""

    def __init__(self, query: Expr, sources: Sequence[Prob], setting: Setting) -> None:
        self.query, self.sources, self.setting = query, sources, setting
        self.budget = Budget(limits.WITNESS_CELLS, "table cells in the search for two models")
        self.variables = variables_in(query)
        self.mentions = Mentions([query], setting, sources)

    def among(self, source: Prob, variables: set[str]) -> Prob | None:
        """The source without variables that are independent of all others, or None if nothing is left."""
        parts = [
            tuple(e for e in part if e.variable in variables)
            for part in (source.outcomes, source.given, source.do)
        ]
        return Prob(*parts) if parts[0] else None

    def table(self, network: Network, term: Prob, order: Sequence[str]) -> Table:
        """The term at every value of its symbols, which run over the variables `order`."""
        return Evaluator(network, self.budget).table(term, list(map(Symbol, order)))

    def confirmed(self, first: Network, second: Network) -> Witness | None:
        evaluators = [Evaluator(network, self.budget) for network in (first, second)]
        difference = self._difference(evaluators, first)
        if difference is None:
            return None
        involved = first.graph.joined | second.graph.joined
        involved.update(name for name, table in first.tables.items() if table != second.tables[name])
        for source in filter(None, (self.among(source, involved) for source in self.sources)):
            term, order = open_symbols(source)
            one, other = (self.table(network, term, order) for network in (first, second))
            if any(a * one.scale != b * other.scale for a, b in zip(one.cells, other.cells, strict=True)):
                return None
        if not all(evaluator.fits(self.setting) for evaluator in evaluators):
            return None
        return Witness((first, second), *difference)

    def _difference(
        self, evaluators: Sequence[Evaluator], network: Network
    ) -> tuple[dict[Symbol, Constant], tuple[Fraction, Fraction], FunctionTables] | None:
        for seed in range(_FUNCTIONS_TRIED if self.mentions.has_functions else 1):
            functions = Functions(random_functions(seed, self.mentions.ranges(network.values), False))
            for evaluator in evaluators:
                evaluator.functions = functions
            for at in self.mentions.assignments(network.values, Random(0)):
                with suppress(ZeroDivisionError):
                    first, second = (evaluator.value(self.query, at) for evaluator in evaluators)
                    if first != second:
                        return at, (first, second), functions.tables
        return None


def require_small(graph: MixedGraph) -> None:
    if len(graph.joined) > limits.WITNESS_VARIABLES:
        raise LimitReached(f"two models would need more than {limits.WITNESS_VARIABLES} variables")


def open_symbols(source: Prob) -> tuple[Prob, list[str]]:
    """The source with unmarked symbols, and their variables."""
    parts = (source.outcomes, source.given, source.do)
    term = Prob(
        *(
            tuple(e if isinstance(e.value, Constant) else generic_event(e.variable) for e in part)
            for part in parts
        )
    )
    return term, [event.variable for event in term.events if isinstance(event.value, Symbol)]
