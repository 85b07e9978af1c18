"""What a step needs: a smallest natural set of assumptions under which the kernel proves it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import cached_property

from symcausal.base import limits
from symcausal.base.fewest import fewest
from symcausal.checker.candidates import Candidates, in_context, is_unknown
from symcausal.checker.decide import Need
from symcausal.checker.scope import Fact, Scope, assuming, graph_of_arrows, variables_about
from symcausal.expr.assumptions import Arrows, Assumption, Relation, UnitRelation
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    ZERO,
    Addition,
    Call,
    Expr,
    Independence,
    Quotient,
    events_in,
    has_terms,
    is_counterfactual,
    terms_of,
    walk,
)
from symcausal.expr.printer import describe
from symcausal.expr.worlds import parts, with_subscripts
from symcausal.graph.mixed import Edge, MixedGraph
from symcausal.graph.separation import holds
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_independence, proves_without_consistency
from symcausal.rules.steps import Step
from symcausal.rules.worlds import covers

Facts = list[Fact]


def needs_of(facts: Sequence[Fact]) -> tuple[Need, ...]:
    return tuple({need.claim: need for fact in facts for need in fact.needs}.values())


class Search:
    """The search for one step's needs. `is_proved` asks the kernel about the step in some setting."""

    def __init__(self, left: Expr, right: Expr, scope: Scope, is_proved: Callable[[Setting], bool]) -> None:
        self.scope, self.is_proved = scope, is_proved
        self.sides = left, right
        self.candidates = Candidates(left, right)
        self.size = sum(1 for side in self.sides for _ in walk(side)) + len(events_in(left, right))
        graph = scope.setting.graph
        self.size += len(graph.names) if graph else 0
        self.work_left = limits.NEED_WORK
        self._tried: dict[frozenset[Assumption], bool] = {frozenset(): False}
        self.known = self._relevant(scope.facts)
        self.stated = [fact for fact in self.known if fact.is_stated]

    def run(self) -> Facts | None:
        """What the document states comes first, then what other steps need, then anything ordinary."""
        found = self.among_known() or next(filter(None, self._guesses()), None)
        return found and list(map(self._placed, found))

    def among_known(self) -> Facts | None:
        for facts in (self.stated, self.known):
            # The kernel can use more assumptions with no graph, since they may name other variables.
            for tried in (facts, _without_graphs(facts)):
                if found := self._enough(tried):
                    return self._with_separations(found)
        return None

    @property
    def is_spent(self) -> bool:
        return self.work_left < 0

    @cached_property
    def values(self) -> Facts:
        """The values that the step's variables would have, where nothing states them."""
        domains = self.setting_with(_without_graphs(self.stated)).domains
        return list(map(self.scope.fact, self.candidates.values(domains)))

    def setting_with(self, facts: Sequence[Fact]) -> Setting:
        return assuming(self.scope.setting, [fact.assumption for fact in facts])

    def independent(self, facts: Sequence[Fact]) -> Setting:
        """The models of some facts in which all variables are independent. These fit every graph."""
        setting = self.setting_with(_without_graphs(facts))
        related = (name for relation in setting.relations for name in variables_about(relation))
        return replace(setting, graph=MixedGraph([*self.candidates.variables, *related]), assumptions=())

    def _relevant(self, facts: Sequence[Fact]) -> Facts:
        """The facts about the step's variables and functions, or about those that such a fact brings in."""
        variables, graph = set(self.candidates.variables), self.scope.setting.graph
        names = variables | _functions(*self.sides)
        found: Facts = []
        for _ in range(2):
            found = [fact for fact in facts if _is_about(fact.assumption, names)][: limits.NEED_FACTS]
            for fact in _without_graphs(found):
                names = names.union(_names(fact.assumption))

        # A few arrows in the text don't replace the graph that has them.
        def is_whole(arrows: Arrows) -> bool:
            named = set(variables_about(arrows))
            return variables <= named and not (graph and named < set(graph.names))

        return [f for f in found if not isinstance(f.assumption, Arrows) or is_whole(f.assumption)]

    def _suffice(self, facts: Sequence[Fact]) -> bool:
        assumptions = frozenset(fact.assumption for fact in facts)
        if assumptions not in self._tried:
            self._tried[assumptions] = self._spend(len(facts)) and self.is_proved(self.setting_with(facts))
        return self._tried[assumptions]

    def _spend(self, assumptions: int) -> bool:
        self.work_left -= self.size * (1 + assumptions)
        return not self.is_spent

    def _enough(self, facts: Facts) -> Facts | None:
        """The fewest of some facts that prove the step. The earlier ones are kept by preference."""
        if not self._suffice(facts):
            return None
        kept = facts
        for fact in reversed(facts):
            if self._suffice(rest := [other for other in kept if other is not fact]):
                kept = rest
        return kept

    def _guesses(self) -> Iterator[Facts | None]:
        """The outcome of each attempt, the most natural first."""
        guess, candidates = self.scope.fact, self.candidates
        stated = _without_graphs(self.stated)
        bases = [stated, stated + self.values] if self.values else [stated]
        yield self._enough(bases[-1])
        # A step that fails where all is independent can't be saved by an independence or a graph.
        hopeful = [base for base in bases if self._may_hold_if_independent(base)]
        for base in hopeful:
            yield from self._with_independencies(base)
        every_kind = self._groups[-1:] if hopeful else []
        for monotonicity in map(guess, candidates.monotonicities() if hopeful else ()):
            yield from (self._weakest([*bases[-1], *group, monotonicity]) for group in ([], *every_kind))
        for extra in [[], *([guess(each)] for each in candidates.monotonicities())]:
            yield from (self._with_a_graph(base + extra, candidates.effects) for base in hopeful)
        if self.scope.is_open:
            yield from (self._enough([*bases[-1], guess(meaning)]) for meaning in candidates.meanings())
        for equation in candidates.equations():
            facts = [*stated, guess(equation, is_likely_slip=True)]
            if self._suffice(facts) and not self._vanishes(facts):
                yield self._enough(facts)
        yield from (self._with_a_graph(base, ()) for base in hopeful if candidates.effects)

    def _with_independencies(self, base: Facts) -> Iterator[Facts | None]:
        candidates = self.candidates
        if not candidates.is_causal:
            yield from (self._weakest(base + self._facts(group)) for group in candidates.exchanges[:1])
            yield self._by_factorization(base)
        yield from (self._weakest(base + group) for group in self._groups)
        if exclusions := list(map(self.scope.fact, candidates.exclusions())):
            yield from (self._weakest(base + exclusions + group) for group in ([], *self._groups[-1:]))

    @cached_property
    def _groups(self) -> list[Facts]:
        """The sets of independencies to try."""
        groups = dict.fromkeys(tuple(dict.fromkeys(group)) for group in self.candidates.independencies())
        return [self._facts(group) for group in groups if group]

    def _facts(self, claims: Sequence[Independence]) -> Facts:
        facts = (self._placed(self.scope.fact(claim)) for claim in dict.fromkeys(claims))
        return sorted(facts, key=lambda fact: not fact.is_stated)

    def _may_hold_if_independent(self, facts: Facts) -> bool:
        nodes = (node for side in self.sides for node in walk(side))
        may_divide_by_zero = any(
            isinstance(n, Quotient) and isinstance(n.denominator, Addition) for n in nodes
        )
        return self._spend(0) and (may_divide_by_zero or self.is_proved(self.independent(facts)))

    def _vanishes(self, facts: Facts) -> bool:
        return all(map(has_terms, self.sides)) and proves(self.sides[0], ZERO, self.setting_with(facts))

    def _with_a_graph(self, base: Facts, effects: Sequence[Edge]) -> Facts | None:
        graph = self.scope.setting.graph
        whole = Arrows(graph.directed, graph.bidirected, graph.declared) if graph else None
        arrows = self._fullest(base, whole, effects)
        return self._enough([*base, self.scope.fact(arrows)]) if arrows else None

    def _fullest(self, base: Facts, whole: Arrows | None, effects: Sequence[Edge] = ()) -> Arrows | None:
        """The effects, and as many more edges of a graph as the step allows. By default any edge will do."""
        if len(whole.variables if whole else self.candidates.variables) > limits.NEED_GRAPH_VARIABLES:
            return None
        directed, bidirected, variables = astuple(whole or self.candidates.complete_graph())

        def without(absent: list[tuple[Edge, bool]]) -> Arrows:
            kept = tuple(edge for edge in directed if (edge, False) not in absent)
            return Arrows(kept, tuple(edge for edge in bidirected if (edge, True) not in absent), variables)

        def suffices(absent: list[tuple[Edge, bool]]) -> bool:
            return self._suffice([*base, Fact(without(absent), ())])

        others = [(edge, False) for edge in directed if edge not in effects]
        others += [(edge, True) for edge in bidirected]
        return without(fewest(others, suffices)) if suffices(others) else None

    def _by_factorization(self, base: Facts) -> Facts | None:
        """The independencies that a graph's missing edges stand for. A proof on a graph is much quicker."""
        plain = [fact for fact in base if not isinstance(fact.assumption, Independence)]
        if not (arrows := self._fullest(plain, None)):
            return None
        claims = []
        order = MixedGraph(arrows.variables, self.candidates.complete_graph().directed).names
        for position, name in enumerate(order):
            parents = tuple(other for other in order if (other, name) in arrows.directed)
            if others := tuple(other for other in order[:position] if other not in parents):
                claims.append(Independence((name,), others, parents))
        facts = self._facts(claims)
        if len(claims) <= limits.NEED_FEW:
            return self._weakest(base + facts)
        kept = fewest(plain, lambda rest: self._suffice([*rest, Fact(arrows, ())]))
        is_listed = len(claims) <= limits.NEED_MANY and self._suffice(kept + facts)
        if is_listed:
            return kept + facts
        return None if self.scope.setting.graph else [*kept, self.scope.fact(arrows)]

    def _with_separations(self, facts: Facts) -> Facts:
        """In place of a stated graph, the few of its separations that the step uses."""
        rest = _without_graphs(facts)
        if len(rest) < len(facts) and all(fact.is_stated for fact in facts):
            for group in self._groups:
                separations = [fact for fact in group if fact.is_stated]
                if len(separations) <= limits.NEED_FEW and (found := self._enough(rest + separations)):
                    return found
        return facts

    def _weakest(self, tried_facts: Facts) -> Facts | None:
        """`_enough`, with each guessed independence about as few variables and values as will do."""
        facts = list(self._enough(tried_facts) or ())
        for position, fact in enumerate(facts):
            claim = fact.assumption
            if not isinstance(claim, Independence) or fact in self.known:
                continue

            def tried(old: Independence, new: Independence, at: int = position) -> Independence:
                trial = [*facts[:at], self.scope.fact(new), *facts[at + 1 :]]
                if new.x and new.y and new != old and self._suffice(trial):
                    facts[at] = trial[at]
                    return new
                return old

            for member in reversed(claim.x + claim.y):
                x, y = (tuple(other for other in side if other != member) for side in claim[:2])
                claim = tried(claim, claim._replace(x=x, y=y))
            if not self._placed(facts[position]).is_stated:
                tried(claim, in_context(claim, events_in(*self.sides)))
        return facts

    def _placed(self, fact: Fact) -> Fact:
        """A guessed independence is stated where a graph that has it is."""
        claim = fact.assumption
        if fact.is_stated or not isinstance(claim, Independence) or not self._stated_graph:
            return fact
        graph, source = self._stated_graph
        if not all(name in graph.index for name in variables_about(claim)):
            return fact
        follows = holds(graph, claim) if claim.is_plain else proves_independence(claim, Setting(graph))
        return self.scope.fact(claim, source.needs[0].stated) if follows else fact

    @cached_property
    def _stated_graph(self) -> tuple[MixedGraph, Fact] | None:
        facts = (fact for fact in self.scope.facts if fact.is_stated and not self.scope.setting.graph)
        return next(
            ((graph_of_arrows(f.assumption), f) for f in facts if isinstance(f.assumption, Arrows)), None
        )


def _without_graphs(facts: Sequence[Fact]) -> Facts:
    return [fact for fact in facts if not isinstance(fact.assumption, Arrows)]


def _functions(*expressions: Expr) -> set[str]:
    nodes = (node for expr in expressions for node in walk(expr))
    return {f"{node.name}()" for node in nodes if isinstance(node, Call) and is_unknown(node)}


def _names(assumption: Assumption) -> set[str]:
    if isinstance(assumption, Relation | UnitRelation):
        return {*variables_about(assumption), *_functions(assumption.left, assumption.right)}
    return set(variables_about(assumption))


def _is_about(assumption: Assumption, names: set[str]) -> bool:
    if isinstance(assumption, Independence):
        return all(any(parts(member)[0] in names for member in side) for side in assumption[:2])
    return not names.isdisjoint(_names(assumption))


def assumptions_used(left: Expr, right: Expr, setting: Setting) -> list[str]:
    """For a proved equation: stated assumptions that suffice, none to spare, then the understood ones."""

    def suffice(kept: list[Independence]) -> bool:
        return proves(
            left, right, replace(setting, assumptions=tuple(kept)) if kept or setting.graph else setting.bare
        )

    stated = fewest(setting.assumptions, suffice)
    if (setting.graph or not is_counterfactual(left, right)) and all(claim.is_plain for claim in stated):
        return list(map(describe, stated))
    if not stated:
        return listed([], not proves_without_consistency(left, right, setting))
    # With each outcome in the same worlds on both sides, none was turned into an observation.
    worlds = [
        {
            (e.variable, frozenset(e.world))
            for t in terms_of(without_means(side))
            for e in with_subscripts(t).events
        }
        for side in (left, right)
    ]
    outcomes = {name for name, world in worlds[0] | worlds[1] if world}
    return listed(stated, not outcomes or any(name in outcomes for name, _ in worlds[0] ^ worlds[1]))


def listed(stated: Sequence[Independence], has_consistency: bool) -> list[str]:
    return [*map(describe, stated), *(["consistency"] if has_consistency else []), "positivity"]


def assumptions_behind(moves: Sequence[Step], setting: Setting) -> list[str] | None:
    """Those of a chain with no graph, if each independence in it is an instance of a stated one."""
    needs = [move.condition for move in moves if move.condition]
    found = [next((claim for claim in setting.assumptions if covers(claim, need)), None) for need in needs]
    if setting.graph or not needs or None in found:
        return None
    stated = [claim for claim in dict.fromkeys(setting.assumptions) if claim in found]
    return listed(stated, any(move.rule == "consistency" for move in moves))
