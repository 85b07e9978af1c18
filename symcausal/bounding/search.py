"""The linear program for a question, and where that falls short, the one for a more confounded graph."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached, Place
from symcausal.bounding.data import cells_of
from symcausal.bounding.formulas import symbolic_bounds
from symcausal.bounding.numbers import numeric_bounds
from symcausal.bounding.question import BoundsQuestion, FoundBounds, not_linear
from symcausal.bounding.ratios import NotLinear
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Expr, Prob, events_in, generic_event, terms_of, variables_in
from symcausal.formats.models.network import Network
from symcausal.graph.mixed import MixedGraph
from symcausal.model.evaluate import Claim, Evaluator, as_relation
from symcausal.model.facts import Fact
from symcausal.model.sampling import ValueLists
from symcausal.numeric.term_by_term import evaluation_budget

UNPLACED = Place("<model>", 1, 1, 0, "")


def is_exogenous(graph: MixedGraph, name: str) -> bool:
    return not (graph.parents[graph.index[name]] or graph.siblings[graph.index[name]])


@dataclass(frozen=True)
class BoundsSearch:
    """With `facts` the bounds are numbers, and with None they are formulas in the `sources`."""

    query: Expr
    graph: MixedGraph
    claims: Sequence[Claim]
    values: ValueLists
    hidden: ValueLists
    facts: Sequence[Fact] | None
    sources: Sequence[Prob]
    budget: Budget = field(default_factory=lambda: Budget(limits.BOUNDING_WORK, "steps"))

    def answer(self) -> FoundBounds:
        """One hidden cause of all the variables makes the problem linear, and its bounds hold here too.

        An exogenous variable that all the data mention is first left apart, since it may be an instrument.
        """
        found, everywhere = self._direct(), set(self.values).intersection(*map(variables_in, self._data))
        some = tuple(
            name for name in self.values if not (name in everywhere and is_exogenous(self.graph, name))
        )
        with suppress(LimitReached):
            for joined in dict.fromkeys([some, tuple(self.values)]):
                found = self._improved(found, joined) if found.verdict == "undecided" else found
        return found

    @property
    def _data(self) -> Sequence[Expr]:
        return self.sources if self.facts is None else [fact.left for fact in self.facts]

    def _direct(self) -> FoundBounds:
        sides = [side for claim in map(as_relation, self.claims) for side in (claim.left, claim.right)]
        terms = [term for expr in (self.query, *self._data, *sides) for term in terms_of(without_means(expr))]
        worlds = [term.do for term in terms]
        worlds += [world for e in events_in(*terms) for world in (e.world, getattr(e.value, "world", ()))]
        intervened = {event.variable for world in worlds for event in world}
        question = BoundsQuestion(
            self.query, self.graph, self.claims, self.values, self.hidden, intervened, self.budget
        )
        try:
            if self.facts is None:
                return symbolic_bounds(question, self.sources)
            return numeric_bounds(question, self.facts)
        except NotLinear as error:
            return FoundBounds("undecided", is_linear=False, reason=not_linear([f"the query {error}"]))
        except LimitReached as error:
            if self.budget.left >= 0 or not question.responses.type_count:
                raise
            raise LimitReached(f"{error}, for {question.responses.type_count:,} response types") from None

    def _improved(self, first: FoundBounds, joined: Sequence[str]) -> FoundBounds:
        """The answer with what follows from giving these variables one hidden cause."""
        graph = self.graph
        self.budget.spend(100 * len(joined) ** 2)
        wider = graph.with_edges(graph.directed, [*graph.bidirected, *combinations(joined, 2)])
        second = replace(self, graph=wider, hidden={})._direct()
        if second.verdict == "infeasible":
            return second
        if second.formulas:
            is_fixed = second.formulas[0] == second.formulas[1]
            earlier = [[each for each in side if terms_of(each)] for side in first.formulas or ([], [])]
            both = (
                [*dict.fromkeys(earlier[0] + second.formulas[0])],
                [*dict.fromkeys(earlier[1] + second.formulas[1])],
            )
            return replace(second, is_linear=False) if is_fixed else replace(first, formulas=both)
        if second.ends is None:
            return first
        ends, models = list(first.ends or (None, None)), list(first.models)
        for side, (sign, end, model) in enumerate(zip((1, -1), second.ends, second.models, strict=True)):
            known = ends[side]
            if end is not None and (known is None or sign * end >= sign * known) and not models[side]:
                ends[side], models[side] = end, self._like(model, side, end) if model else None
        found = replace(first, ends=(ends[0], ends[1]), models=(models[0], models[1]))
        return replace(found, verdict="bounded", reason=None) if all(models) else found

    def _like(self, model: Network, side: int, end: Fraction) -> Network | None:
        """A model of the graph itself at that end, with the joint distribution of this one."""
        evaluator = Evaluator(model, evaluation_budget(), is_positive=False)
        cells = cells_of(Prob(tuple(map(generic_event, self.values))), self.values)
        joint = [Fact(cell, evaluator.value(cell, {}), UNPLACED) for cell in cells]
        found = replace(self, facts=[*joint, *(self.facts or ())])._direct()
        return found.models[side] if found.ends and found.ends[side] == end else None
