"""Random models that are built around a setting's relations. The caller confirms each by evaluation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import compress, product
from math import prod
from random import Random
from typing import NamedTuple

from symcausal.base.errors import Budget
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import free_symbols, outcomes_in, substitute, with_outcomes, without_means
from symcausal.expr.nodes import (
    INTERPRETED,
    ONE,
    Addition,
    Call,
    Constant,
    Expr,
    Independence,
    Outcome,
    Quantity,
    Sum,
    Symbol,
    addition,
    children,
    summed,
    terms_of,
    variables_in,
)
from symcausal.expr.worlds import parts
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import CycleError, Edge, MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.model.evaluate import Claim, Evaluator, difference, truth
from symcausal.model.fitting import Fitting, is_positive, unknown_functions
from symcausal.model.functions import Draw, Functions
from symcausal.model.mentions import Mentions, as_constant
from symcausal.model.sampling import (
    Try,
    ValueLists,
    certain,
    hidden_names,
    numbered,
    padded,
    random_row,
    require_small_table,
    unlike_rows,
    with_hidden_causes,
)


class StructuralEquation(NamedTuple):
    """A structural equation. The formula has an unmarked symbol for each input that it reads."""

    relation: UnitRelation
    inputs: tuple[str, ...]
    formula: Expr


def is_contextual(claim: Independence) -> bool:
    """Whether it is about the actual world at some fixed values, like `X _||_ Y | Z=1`."""
    return not claim.is_plain and not any(parts(member)[1] for member in claim.members)


def _definition(relation: UnitRelation, target: Outcome, side: Expr) -> StructuralEquation | None:
    """`Y = b X + U`, or with the inputs set by a world, `Y(x) = b x + U`."""
    settings = {e.value: Symbol(e.variable) for e in target.world if isinstance(e.value, Symbol)}
    inputs = (*dict.fromkeys([*variables_in(side), *(symbol.variable for symbol in settings)]),)
    if (
        len(settings) < len(target.world)
        or target.variable in inputs
        or set(free_symbols(side)) - {*settings}
    ):
        return None
    if any(set(outcome.world) - set(target.world) for outcome in outcomes_in(side)):
        return None
    formula = with_outcomes(substitute(side, settings), lambda outcome: Symbol(outcome.variable))
    return StructuralEquation(relation, inputs, formula)


def _solved_forms(relation: UnitRelation) -> Iterator[tuple[Outcome, Expr]]:
    """The equation solved for each variable that is a side or a term of one, whole sides first."""
    sides = (relation.left, relation.right), (relation.right, relation.left)
    forms = list(sides)
    for side, other in sides:
        terms = side.terms if isinstance(side, Addition) else ()
        for at in reversed(range(len(terms))):
            forms.append((terms[at], difference(other, addition(terms[:at] + terms[at + 1 :]))))
    for target, formula in forms:
        if isinstance(target, Quantity) and isinstance(target.value, Outcome):
            yield target.value, formula


def definitions(setting: Setting, variables: Sequence[str]) -> dict[str, StructuralEquation]:
    """The equations that can serve as their variables' mechanisms, with no cycle and no edge to add."""
    found: dict[str, StructuralEquation] = {}
    for relation in setting.relations:
        if not isinstance(relation, UnitRelation) or relation.sign != "=":
            continue
        for outcome, side in _solved_forms(relation):
            if outcome.variable not in found and (definition := _definition(relation, outcome, side)):
                edges = edges_of({**found, outcome.variable: definition})
                if not setting.graph or set(edges) <= set(setting.graph.directed):
                    with suppress(CycleError):
                        MixedGraph(variables, edges)
                        found[outcome.variable] = definition
                        break
    return found


def normalizations(trees: Sequence[Expr], setting: Setting) -> list[Relation]:
    """That each unknown function sums to 1 over the arguments that the first sum around it binds."""
    settled = {
        *INTERPRETED,
        *(name for relation in setting.relations for name in unknown_functions(relation)),
    }
    found = []

    def visit(node: Expr, bound: frozenset[Symbol]) -> None:
        if isinstance(node, Call) and node.name not in settled and not node.is_fixed:
            symbols = free_symbols(node)
            if node.arguments == tuple(map(Quantity, symbols)) and not bound.isdisjoint(symbols):
                settled.add(node.name)
                found.append(Relation(summed(filter(bound.__contains__, symbols), node), "=", ONE))
        for child in children(node):
            visit(child, bound.union(node.symbols) if isinstance(node, Sum) else bound)

    for tree in trees:
        visit(tree, frozenset())
    return found


def edges_of(defined: dict[str, StructuralEquation]) -> list[Edge]:
    return [(source, name) for name, definition in defined.items() for source in definition.inputs]


class Builder:
    """Makes models on a graph that has the edges of `defined`, and no other edge into those variables."""

    def __init__(
        self,
        setting: Setting,
        mentions: Mentions,
        defined: dict[str, StructuralEquation],
        structural: bool,
        budget: Budget,
    ) -> None:
        self.setting, self.defined, self.structural, self.budget = setting, defined, structural, budget
        self.mentions, self.random = mentions, Random(0)
        # Relations for every unit rule values out, so they go before those that only weigh the values.
        self.claims: list[Claim] = sorted(setting.relations, key=lambda claim: isinstance(claim, Relation))
        self.claims += setting.assumptions

    def models(
        self, graph: MixedGraph, values: ValueLists, sizes: Try, draw: Draw
    ) -> Iterator[tuple[Network, Draw]]:
        """One model, or none."""
        with suppress(ZeroDivisionError):
            values = {name: self._allowed(name, domain, draw) for name, domain in values.items()}
            if all(values.values()) and (start := self._start(graph, values, sizes, draw)):
                frozen = {name for one in self.defined.values() for name in unknown_functions(one.relation)}
                frozen.update(self.mentions.choosers)
                fitting = Fitting(*start, draw, frozen, is_positive(self.setting), self.budget)
                if fitting.meet(self._tightened() if self.random.random() < 0.2 else self.claims):
                    yield fitting.network, fitting.draw

    def _tightened(self) -> list[Claim]:
        """With weak inequalities as equations, since some claims fail only on that boundary."""
        return [
            replace(claim, sign="=") if isinstance(claim, Relation) and claim.sign in ("<=", ">=") else claim
            for claim in self.claims
        ]

    def _allowed(self, name: str, domain: tuple[Constant, ...], draw: Draw) -> tuple[Constant, ...]:
        """The values that relations on this variable alone, like `Y >= 0`, leave it."""
        for relation in () if self.setting.domains.of(name) else self.setting.relations:
            if isinstance(relation, UnitRelation) and len(outcomes_in(test := truth(relation))) == 1:
                test = with_outcomes(test, lambda outcome: Symbol(outcome.variable, "unit"))
                if domain and variables_in(test) == [name] and not terms_of(without_means(test)):
                    evaluator = Evaluator(Network({name: domain}, {}), self.budget, functions=Functions(draw))
                    if len(symbols := free_symbols(test)) == 1:
                        domain = tuple(compress(domain, (c == 1 for c in evaluator.cells(test, symbols))))
        return domain

    def _start(
        self, graph: MixedGraph, values: ValueLists, sizes: Try, draw: Draw
    ) -> tuple[Network, dict[str, str]] | None:
        """A model that meets the structural equations, and each noise variable's child."""
        parents, hidden = with_hidden_causes(graph)
        domains = {**dict.fromkeys(hidden, numbered(sizes.hidden_size)), **values}
        tables: dict[str, Conditional] = {}
        noise: dict[str, str] = {}
        spare_names = hidden_names(parents)
        for name, inputs in parents.items():
            size, settings = len(domains[name]), prod(len(domains[parent]) for parent in inputs)
            require_small_table(size * settings)
            self.budget.spend(4 * size * settings)
            if name in self.defined:
                outputs = self._outputs(name, inputs, Network(domains, tables), draw)
                needed = self.mentions.written.get(name, ())
                domains[name] = self.setting.domains.of(name) or padded(
                    [*dict.fromkeys([*outputs, *needed])], len(self.mentions.free.get(name, ()))
                )
                if not set(outputs) <= set(domains[name]):
                    return None
                require_small_table(len(outputs) * len(domains[name]))
                rows = [certain(domains[name].index(output), len(domains[name])) for output in outputs]
            elif self.structural and inputs:
                responses = self._responses([len(domains[parent]) for parent in inputs], size, sizes)
                noise[source := next(spare_names)] = name
                domains[source] = numbered(len(responses))
                tables[source] = Conditional((), [random_row(len(responses), sizes.denominator, self.random)])
                rows = [certain(output, size) for column in zip(*responses, strict=True) for output in column]
                inputs = [*inputs, source]
            else:
                rows = unlike_rows(settings, size, sizes.denominator, self.random)
            tables[name] = Conditional(tuple(inputs), rows)
        latent = (*hidden, *noise, *graph.names_in(graph.latent))
        return Network({name: domains[name] for name in tables}, tables, latent), noise

    def _responses(self, parent_sizes: list[int], size: int, sizes: Try) -> list[list[int]]:
        """Functions of the parents: the constant ones, then some that each read only some of the parents."""
        settings = list(product(*map(range, parent_sizes)))
        found = [[output] * len(settings) for output in range(size)]
        for _ in range(sizes.hidden_size**2 + 2):
            is_read = [self.random.random() < 0.7 for _ in parent_sizes]
            keys = [tuple(compress(setting, is_read)) for setting in settings]
            outputs = {key: self.random.randrange(size) for key in dict.fromkeys(keys)}
            if (response := [outputs[key] for key in keys]) not in found:
                found.append(response)
        return found

    def _outputs(self, name: str, inputs: list[str], earlier: Network, draw: Draw) -> list[Constant]:
        evaluator = Evaluator(earlier, self.budget, False, None, Functions(draw))
        cells = evaluator.cells(self.defined[name].formula, list(map(Symbol, inputs)))
        if not all(isinstance(cell, Fraction) for cell in cells):
            raise ZeroDivisionError
        return list(map(as_constant, cells))
