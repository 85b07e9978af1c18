"""A worked solution: a formula in what is known, then the numbers in its place."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.binding import all_symbols, as_sum, free_symbols, substitute
from symcausal.expr.nodes import (
    Event,
    Events,
    Expectation,
    Expr,
    Prob,
    Quantity,
    Quotient,
    addition,
    is_causal,
    map_children,
    number,
    product,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.graph.mixed import MixedGraph, members
from symcausal.kernel.terms import uncancelled
from symcausal.model.facts import canonical, written_out
from symcausal.model.numbers import Cell, Undefined, as_tree, simplest
from symcausal.numeric.completions import chain_rule_graph
from symcausal.numeric.knowledge import Knowledge
from symcausal.numeric.standardize import standardizations
from symcausal.rules.probability import truncated_factorization

Line = tuple[Expr, str]  # an expression, and the reason for it


class _Solver:
    def __init__(self, knowledge: Knowledge, query: Expr) -> None:
        self.knowledge = knowledge
        self.taken = all_symbols(query)
        self.room = Budget(limits.WORKED_PRODUCTS, "products to write out")
        self.reasons: dict[str, None] = {}

    def each_term(self, expr: Expr, rewrite: Callable[[Prob], Expr]) -> Expr:
        if canonical(expr) in self.knowledge.stated:
            return expr
        if isinstance(expr, Expectation):
            facts, setting = self.knowledge.facts, self.knowledge.setting
            if any(map(self.knowledge.is_open, variables_in(expr.body))):
                if rewrite != self.identified:
                    return expr
                self.reasons["adjustment"] = None
                formulas = standardizations(expr, facts, setting)
                return next(filter(self._is_stated, formulas), expr)
            return self.each_term(as_sum(expr), rewrite)
        if isinstance(expr, Prob):
            return rewrite(expr)
        return map_children(expr, lambda child: self.each_term(child, rewrite))

    def _is_stated(self, formula: Expr) -> bool:
        means = (node for node in walk(self.written_out(formula)) if isinstance(node, Expectation))
        return all(canonical(mean) in self.knowledge.stated for mean in means)

    def identified(self, term: Prob) -> Expr:
        knowledge = self.knowledge
        if not is_causal(term) or knowledge.is_complete:
            return term
        formula = knowledge.formula(term)
        if isinstance(formula, Undefined):
            return term
        self.reasons["identification"] = None
        idle = [symbol for symbol in free_symbols(formula) if symbol not in free_symbols(term)]
        return substitute(formula, {symbol: knowledge.values[symbol.variable][0] for symbol in idle})

    def in_tables(self, term: Prob) -> Expr:
        """The term in the tables of the model, where those have its numbers."""
        knowledge, graph = self.knowledge, self.knowledge.setting.graph
        if knowledge.joint or (graph and graph.bidirected):
            return term
        if not (graph := graph or chain_rule_graph(knowledge, variables_in(term))):
            return term
        is_structural = bool(graph.latent) and all(
            not graph.parents[v] or (name in knowledge.tables and knowledge.tables[name].is_deterministic)
            for v, name in enumerate(graph.names)
        )
        if is_structural and knowledge.is_complete and not free_symbols(term):
            self.reasons["the settings of the exogenous variables"] = None
            top = self._settings(term.outcomes + term.given, term, graph)
            return Quotient(top, self._settings(term.given, term, graph)) if term.given else top
        if not term.is_simple or (term.do and not knowledge.setting.graph):
            return term
        kept = uncancelled(graph, term) or 0
        top = self._factorized(term.outcomes + term.given, term.do, graph, kept)
        if top == term:
            return term
        self.reasons["truncated factorization" if term.do else "chain rule"] = None
        if kept & graph.mask(variables_of(term.given)):
            self.reasons["definition of a conditional"] = None
            return Quotient(top, self._factorized(term.given, term.do, graph, kept))
        return top

    def _factorized(self, events: Events, do: Events, graph: MixedGraph, kept: int) -> Expr:
        cut = graph.mask(variables_of(do))
        kept &= graph.ancestors(graph.mask(variables_of(events)), cut)
        return truncated_factorization(Prob(events, (), do), graph, kept, self.taken)

    def _settings(self, events: Events, term: Prob, graph: MixedGraph) -> Expr:
        """The sum over the settings of the exogenous variables in which the events happen."""
        knowledge, cut = self.knowledge, graph.mask(variables_of(term.do))
        causes = graph.ancestors(graph.mask(variables_in(Prob(events))), cut) & ~cut
        roots = [graph.names[v] for v in members(causes) if not graph.parents[v]]
        if prod(len(knowledge.values[name]) for name in roots) > limits.WORKED_SETTINGS:
            raise LimitReached("too many settings")

        def cases(chosen: Events) -> Iterator[Expr]:
            chance = knowledge.value(Prob(events, chosen, term.do))
            if chance == 1:
                self.room.spend(1)
                yield product(Prob((event,)) for event in chosen)
            elif chance != 0 and not isinstance(chance, Undefined):
                name = next((n for n in roots if n not in variables_of(chosen) and matters(n, chosen)), None)
                name = name or next(n for n in roots if n not in variables_of(chosen))
                for value in knowledge.values[name]:
                    yield from cases((*chosen, Event(name, value)))

        def matters(name: str, chosen: Events) -> bool:
            parts = ((*chosen, Event(name, value)) for value in knowledge.values[name])
            return len({knowledge.value(Prob(events, part, term.do)) for part in parts}) > 1

        return addition(cases(()))

    def written_out(self, expr: Expr) -> Expr:
        return written_out(expr, self.knowledge.values.__getitem__, self.room)

    def with_numbers(self, expr: Expr) -> Expr:
        joint = self.knowledge.joint
        if (
            joint
            and isinstance(expr, Prob)
            and not is_causal(expr)
            and set(variables_in(expr)) <= set(joint.values)
        ):
            top, bottom = (
                Fraction(joint.weight(events)) for events in (expr.outcomes + expr.given, expr.given)
            )
            if bottom and bottom != 1:
                return Quotient(as_tree(top), as_tree(bottom))
        if isinstance(expr, Prob | Expectation | Quantity):
            value = self.knowledge.value(expr)
            if isinstance(value, Undefined):
                raise LimitReached("a term has no value")
            return as_tree(value)
        return map_children(expr, self.with_numbers)


def worked_lines(query: Expr, value: Cell | None, knowledge: Knowledge) -> Sequence[Line]:
    """The lines after the query. With no single value, only its formula. Each is evaluated too."""
    lines: list[Line] = []
    solver = _Solver(knowledge, query)

    def last() -> Expr:
        return lines[-1][0] if lines else query

    def add(expr: Expr, reason: str) -> None:
        rows = knowledge.compare(expr, query)
        if expr != last() and rows and not any(row.differs or row.gap for row in rows):
            lines.append((expr, reason))

    for rewrite in (solver.identified, solver.in_tables):
        with suppress(LimitReached):
            solver.reasons = {}
            expr = solver.each_term(last(), rewrite)
            solver.taken |= all_symbols(expr)
            add(expr, ", ".join(solver.reasons) or "definition")
    if value is None:
        return lines
    is_substituted = False
    with suppress(LimitReached):
        solver.room.left = limits.WORKED_PRODUCTS
        expanded = solver.written_out(last())
        if len(terms_of(expanded)) <= limits.WORKED_TERMS:
            add(expanded, "writing out the sum")
        add(solver.with_numbers(expanded), "substitution")
        is_substituted = True
    result = number(value) if isinstance(value, Fraction) else as_tree(simplest(value))
    if result != last():
        lines.append((result, "arithmetic" if is_substituted else "variable elimination"))
    return lines
