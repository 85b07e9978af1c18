"""A question about bounds, and its answer."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import prod
from typing import Literal

from symcausal.base.errors import Budget, InputError, listing
from symcausal.bounding.models import Wiring
from symcausal.bounding.polytope import Constraint
from symcausal.bounding.responses import Responses
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.nodes import ONE, ZERO, Expectation, Expr, Independence
from symcausal.expr.printer import describe, plain
from symcausal.formats.models.network import Network
from symcausal.graph.mixed import MixedGraph, neighbours
from symcausal.graph.projection import project
from symcausal.graph.separation import holds
from symcausal.kernel.hypotheses import distinct_pairs
from symcausal.kernel.setting import Setting
from symcausal.model.evaluate import Claim, as_relation, difference, truth
from symcausal.model.numbers import Undefined
from symcausal.model.sampling import ValueLists

Ends = tuple[Fraction | None, Fraction | None]  # None where there is no bound on that side
Formulas = tuple[list[Expr], list[Expr]]


@dataclass
class FoundBounds:
    """`bounded` means sharp. An `undecided` answer may still have bounds that hold."""

    verdict: Literal["bounded", "infeasible", "undecided"]
    ends: Ends | None = None
    formulas: Formulas | None = None
    models: tuple[Network | None, Network | None] = (None, None)
    is_linear: bool | None = None
    reason: str | None = None  # why it isn't `bounded`
    inequality: Relation | None = None  # that holds in every model, and not in the data
    observed: Fraction | None = None  # its left side in the data
    notes: list[str] = field(default_factory=list)


def claims_of(graph: MixedGraph, setting: Setting) -> list[Claim]:
    """The assumptions that add something to the graph."""
    claims = [claim for claim in setting.assumptions if not (claim.is_plain and holds(graph, claim))]
    for claim in (claim for claim in claims if claim.cut_into or claim.cut_out_of):
        raise InputError(f"the graph doesn't have {describe(claim)}", advice="remove the edges that break it")
    return [*claims, *setting.relations]


def undefined(gap: Undefined | None = None) -> InputError:
    what = f"the condition of {plain(gap.term)}" if gap and gap.term else "a condition or a divisor"
    return InputError(f"the query has no value: {what} is zero in every model", code="undefined")


def _simplified(graph: MixedGraph, intervened: Container[str]) -> MixedGraph:
    """With `Z -> X` for `Z <-> X` where that splits a district, as it does for a confounded instrument.

    If Z has no parent and no other hidden cause, X may as well draw that cause given Z. Only an intervention
    on Z would show the difference.
    """
    edges = [
        (name, graph.names_in(siblings)[0])
        for name, parents, siblings in zip(graph.names, graph.parents, graph.siblings, strict=True)
        if not parents and siblings.bit_count() == 1 and name not in intervened
        if neighbours(graph.siblings, siblings).bit_count() > 1
    ]
    kept = [edge for edge in graph.bidirected if edge not in edges and edge[::-1] not in edges]
    return graph.with_edges([*graph.directed, *edges], kept) if edges else graph


class BoundsQuestion:
    """`values` has those of every variable that the query, the data or an assumption mentions.

    `hidden` has those of the others that may not take any number of values.
    """

    def __init__(
        self,
        query: Expr,
        graph: MixedGraph,
        claims: Sequence[Claim],
        values: ValueLists,
        hidden: ValueLists,
        intervened: Container[str],
        budget: Budget,
    ) -> None:
        self.query, self.claims = query, claims
        self.responses = Responses(
            _simplified(project(graph, graph.mask(values)), intervened), values, budget
        )
        self.wiring = Wiring(graph, self.responses, hidden)
        self.assumed = [Constraint(case, claim) for claim in claims for case in self._cases(claim)]

    def _cases(self, claim: Claim) -> Iterator[Relation]:
        relation, values = as_relation(claim), self.responses.values
        if isinstance(claim, UnitRelation):  # as a sum of shares that is zero, which rules out each of them
            relation = Relation(Expectation(difference(ONE, truth(claim))), "=", ZERO)
        symbols = free_symbols(relation.left, relation.right)
        pairs = () if isinstance(claim, Independence) else distinct_pairs(claim.left, claim.right)
        self.responses.budget.spend(1_000 * prod(len(values[symbol.variable]) for symbol in symbols))
        for setting in product(*(values[symbol.variable] for symbol in symbols)):
            at = dict(zip(symbols, setting, strict=True))
            if all(at[first] != at[second] for first, second in pairs):
                yield Relation(substitute(relation.left, at), relation.sign, substitute(relation.right, at))

    def relaxations(self, unused: Sequence[Constraint]) -> list[str]:
        """How the linear program allows more than the question does."""
        found = [f"no one hidden cause is behind all of {listing(names)}" for names in self.wiring.unjoined]
        found += [f"{name} is unobserved and has declared values" for name in self.wiring.restricted]
        stated = dict.fromkeys(described(constraint.claim) for constraint in unused)
        return found + [f"{listing(list(stated), 3)} can't be put as linear constraints"] * bool(stated)


def described(claim: Claim) -> str:
    if isinstance(claim, Independence):
        return describe(claim)
    return f"{plain(claim.left)} {claim.sign} {plain(claim.right)}"


def not_linear(reasons: Sequence[str]) -> str:
    return f"the problem isn't linear: {'; '.join(reasons)}"
