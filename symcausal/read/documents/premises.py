"""What a document has established, and how far each premise reaches."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from symcausal.base.errors import Place
from symcausal.checker.claims import Premise
from symcausal.checker.scope import claim_text, graph_of_arrows, joined_arrows, variables_about
from symcausal.elaborate.chains.sides import Written
from symcausal.elaborate.context import Definition
from symcausal.elaborate.definitions import with_definition
from symcausal.expr.assumptions import Arrows, Assumption, Relation, UnitRelation, Values
from symcausal.expr.names import Names
from symcausal.expr.nodes import (
    Expr,
    Independence,
    Prob,
    Product,
    Symbol,
    has_terms,
    variables_in,
    variables_of,
)
from symcausal.graph.mixed import CycleError, MixedGraph
from symcausal.graph.separation import holds


@dataclass
class _Division:
    level: int
    premises: dict[Hashable, Premise] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    indexed: list[tuple[Written, Place]] = field(default_factory=list)


class Premises:
    """A premise applies to the end of its section or exercise, and a later one about the same thing
    replaces it.
    """

    def __init__(self) -> None:
        self.all: list[Premise] = []
        self._open = [_Division(-1)]
        self._drawings: set[Premise] = set()
        self._in_scope: tuple[Premise, ...] | None = ()

    def enter(self, level: int) -> None:
        """Start a division, and end those that are no larger."""
        while self._open[-1].level >= level:
            self._open.pop()
        outer = self._open[-1]
        self._open.append(_Division(level, dict(outer.premises), outer.definitions, list(outer.indexed)))
        self._in_scope = None

    @property
    def in_scope(self) -> tuple[Premise, ...]:
        if self._in_scope is None:
            self._in_scope = tuple(self._open[-1].premises.values())
        return self._in_scope

    @property
    def definitions(self) -> Mapping[str, Definition]:
        return self._open[-1].definitions

    @property
    def indexed(self) -> list[tuple[Written, Place]]:
        """The independencies that are stated for every index."""
        return self._open[-1].indexed

    def with_graph(self, drawn: Premise) -> tuple[Premise, ...]:
        """The premises with a drawing, unless a factorization in scope gives another network."""
        if any(premise.is_factorization for premise in self.in_scope):
            return self.in_scope
        if drawn not in self._drawings:
            self._drawings.add(drawn)
            self.all.append(drawn)
        return drawn, *self.in_scope

    def deny(self, claim: Independence) -> None:
        """End what a stated dependence contradicts: that independence, or arrows that imply it."""
        premises = self._open[-1].premises
        arrows = {key: p.assumption for key, p in premises.items() if isinstance(p.assumption, Arrows)}
        graph = graph_of_arrows(joined_arrows(arrows.values()))
        is_implied = claim.is_plain and set(claim.members) <= set(graph.names) and holds(graph, claim)
        for key in (claim, claim._replace(x=claim.y, y=claim.x), *(arrows if is_implied else ())):
            premises.pop(key, None)
        self._in_scope = None

    def end_arrows_between(self, names: Iterable[str]) -> None:
        """Arrows in the text are no longer a whole graph once an edge between them can't be read."""
        premises = self._open[-1].premises
        arrows = {key: p.assumption for key, p in premises.items() if isinstance(p.assumption, Arrows)}
        if len({name for each in arrows.values() for name in variables_about(each)}.intersection(names)) > 1:
            for key in arrows:
                del premises[key]
            self._in_scope = None

    def define(self, key: str, definition: Definition, place: Place, text: str) -> None:
        self._open[-1].definitions = with_definition(self.definitions, key, definition)
        self.all.append(Premise(None, place, text))

    def add(
        self,
        assumptions: Iterable[Assumption],
        place: Place,
        names: Names,
        is_listed: bool = True,
        is_hedged: bool = False,
    ) -> None:
        premises = self._open[-1].premises
        for assumption in assumptions:
            premise = Premise(assumption, place, claim_text(assumption, names), is_hedged=is_hedged)
            if isinstance(assumption, Arrows):  # to turn an arrow round is to start another graph
                turned = {edge[::-1] for edge in assumption.directed}
                for old in [key for key in premises if isinstance(key, Arrows) and turned & {*key.directed}]:
                    del premises[old]
            if isinstance(assumption, Arrows) and assumption.variables:  # a whole network
                earlier = {key: p for key, p in premises.items() if isinstance(p.assumption, Arrows)}
                causal = (p.assumption for p in earlier.values() if not p.is_factorization)
                edges = {edge for each in causal if isinstance(each, Arrows) for edge in each.directed}
                premise = replace(premise, is_factorization=edges != set(assumption.directed))
                for key in earlier if premise.is_factorization else ():
                    del premises[key]
            premises.pop(_subject(assumption), None)
            premises[_subject(assumption)] = premise
            self.all += [premise] * is_listed
            self._in_scope = None


def _subject(assumption: Assumption) -> Hashable:
    if isinstance(assumption, Values):
        return assumption.variable
    is_equation = isinstance(assumption, Relation | UnitRelation) and assumption.sign == "="
    if isinstance(assumption, Relation | UnitRelation) and is_equation:
        is_given = (
            isinstance(assumption, UnitRelation)
            or not variables_in(assumption.right)
            or not has_terms(assumption.left)
        )
        return (isinstance(assumption, UnitRelation), assumption.left) if is_given else assumption
    return assumption


def network_of(joint: Expr, factorized: Expr) -> Arrows | None:
    """The graph that a joint of three or more variables defines, written as a product of conditionals.

    A complete graph says nothing, and gives None: that equation is the chain rule.
    """
    terms = factorized.factors if isinstance(factorized, Product) else ()
    tables = [
        term
        for term in terms
        if isinstance(term, Prob) and len(term.outcomes) == 1 and not term.do and term.is_simple
    ]
    if (
        not isinstance(joint, Prob)
        or joint.given
        or joint.do
        or not joint.is_simple
        or len(tables) < max(3, len(terms))
    ):
        return None
    if not all(isinstance(event.value, Symbol) for event in joint.outcomes):
        return None
    outcomes = [term.outcomes[0] for term in tables]
    if sorted(outcomes) != sorted(joint.outcomes) or any(
        event not in outcomes for term in tables for event in term.given
    ):
        return None
    edges = tuple(
        (parent, term.outcomes[0].variable) for term in tables for parent in variables_of(term.given)
    )
    arrows = Arrows(edges, (), variables_of(outcomes))
    try:
        MixedGraph(variables_about(arrows), edges)
    except CycleError:
        return None
    return arrows if len(edges) < len(tables) * (len(tables) - 1) // 2 else None
