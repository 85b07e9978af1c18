"""Trying sets of assumptions on one step, within a budget."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, Need, as_comparison
from symcausal.checker.needs.candidates import Candidates, in_context
from symcausal.checker.needs.residue import unknown_calls
from symcausal.checker.scope import (
    KnownFact,
    StepScope,
    assuming,
    constants_in,
    graph_of_arrows,
    is_given_number,
    variables_about,
)
from symcausal.expr.assumptions import Arrows, Assumption, Relation, UnitRelation, Values
from symcausal.expr.binding import free_symbols, substitute, without_means
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Constant,
    Event,
    Expr,
    Independence,
    Prob,
    Symbol,
    events_in,
    has_terms,
    terms_of,
    variables_in,
    variables_of,
)
from symcausal.expr.worlds import parts, with_subscripts
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.separation import holds
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem
from symcausal.prover.prove import proves, proves_independence, try_prove, try_prove_independence

Facts = list[KnownFact]


def needs_of(facts: Sequence[KnownFact]) -> tuple[Need, ...]:
    return tuple({need.claim: need for fact in facts for need in fact.needs}.values())


def proof_of(link: Link, setting: Setting, budget: Budget | None = None) -> Theorem | None:
    if claim := link.independence:
        return try_prove_independence(claim, with_cuts(claim, setting), budget)
    comparison = as_comparison(link.left, link.relation, link.right, link.varying)
    return comparison and try_prove(comparison[0], comparison[2], setting, comparison[1], budget)


def with_cuts(claim: Independence, setting: Setting) -> Setting:
    """The setting in which a statement about a cut graph is a plain one."""
    if not (claim.cut_into or claim.cut_out_of):
        return setting
    graph = setting.graph
    alike = tuple(
        each._replace(cut_into=(), cut_out_of=())
        for each in setting.assumptions
        if _cuts(each) == _cuts(claim)
    )
    return Setting(
        graph and graph.cut(graph.mask(claim.cut_into), graph.mask(claim.cut_out_of)), alike, setting.domains
    )


def _cuts(claim: Independence) -> tuple[set[str], set[str]]:
    return set(claim.cut_into), set(claim.cut_out_of)


def without_graphs(facts: Sequence[KnownFact]) -> Facts:
    return [fact for fact in facts if not isinstance(fact.assumption, Arrows)]


def simple_facts(facts: Sequence[KnownFact], also: type = Values) -> Facts:
    """The independencies and values, which cost the kernel little."""
    return [fact for fact in facts if isinstance(fact.assumption, (Independence, Values, also))]


class Trials:
    """Asks the kernel whether some facts prove a step, and makes those that do as few and weak as it can."""

    def __init__(self, link: Link, scope: StepScope) -> None:
        self.link, self.scope = link, scope
        self.sides = link.left, link.right
        self.candidates = Candidates(*self.sides)
        self.work_left = self._allowance = 0
        self._exhausted = 0  # tries that spent their whole budget
        self.is_cut_short = (
            False  # whether some need went untried or unproved, so that nothing may be refuted
        )
        graph = scope.setting.graph
        self._size = len(events_in(*self.sides)) + (len(graph.names) if graph else 0)
        self._proofs: dict[frozenset[Assumption], Theorem | None] = {frozenset(): None}
        self.known = _relevant(scope, link)
        self.stated = [fact for fact in self.known if fact.is_stated]

    def conditional(self, facts: Facts) -> Decision:
        self._begin_stage()
        return Decision("conditional", needs=needs_of(facts), theorem=self._proof(facts))

    @cached_property
    def values(self) -> Facts:
        """The values that the step's variables would have, where nothing states them."""
        setting = self.setting_with(without_graphs(self.stated))
        constants = (pair for fact in self.stated + self.numbers for pair in constants_in(fact.assumption))
        written: list[Expr] = [Prob(tuple(Event(*pair) for pair in constants))]
        written += [side for relation in setting.relations for side in (relation.left, relation.right)]
        return list(map(self.scope.fact, self.candidates.values(setting.domains, written)))

    @cached_property
    def numbers(self) -> Facts:
        """The stated numbers of the step's variables."""
        facts = (fact for fact in self.scope.facts if is_given_number(fact.assumption) and fact.is_stated)
        variables = set(self.candidates.variables)
        return [
            f for f in facts if not f.is_tentative and variables.issuperset(variables_about(f.assumption))
        ]

    @property
    def graph(self) -> MixedGraph | None:
        """The declared graph, or else the one that the text states."""
        return self._stated_graph[0] if self._stated_graph else self.scope.setting.graph

    @cached_property
    def _stated_graph(self) -> tuple[MixedGraph, KnownFact] | None:
        facts = (fact for fact in self.scope.facts if fact.is_stated and not self.scope.setting.graph)
        return next(
            ((graph_of_arrows(f.assumption), f) for f in facts if isinstance(f.assumption, Arrows)), None
        )

    def setting_with(self, facts: Sequence[KnownFact]) -> Setting:
        return assuming(self.scope.setting, [fact.assumption for fact in facts])

    def independent(self, facts: Sequence[KnownFact]) -> Setting:
        """The models of some facts in which all variables are independent. These fit every graph."""
        setting = self.setting_with(without_graphs(facts))
        related = (name for relation in setting.relations for name in variables_about(relation))
        named = [name for claim in setting.assumptions for name in variables_about(claim)]
        graph = MixedGraph([*self.candidates.variables, *related, *named], self.candidates.auxiliary_edges)
        return replace(setting, graph=graph, assumptions=())

    def _begin_stage(self, least: int = 0) -> None:
        """Each stage of the search has its own allowance, so that none starves the next."""
        self.work_left = self._allowance = max(self.scope.work, least)

    def _suffice(self, facts: Sequence[KnownFact]) -> bool:
        return self._proof(facts) is not None

    def _proof(self, facts: Sequence[KnownFact]) -> Theorem | None:
        assumptions = frozenset(fact.assumption for fact in facts)
        if assumptions not in self._proofs and self.work_left > 0:
            self._proofs[assumptions] = self._tried(self.link, self.setting_with(facts))
        return self._proofs.get(assumptions)

    def _tried(self, link: Link, setting: Setting) -> Theorem | None:
        if self.work_left <= 0:
            return None
        most = max(self._allowance // 4, limits.NEED_PROOF_WORK)
        # Proofs that succeed are mostly short, so a long file stops waiting for those of a hard step.
        is_hurried = self._exhausted >= limits.NEED_PATIENCE and self.scope.work <= limits.NEED_LEAST_WORK
        budget = work_budget(most // 3 if is_hurried else most)
        theorem = proof_of(link, setting, budget)
        self._exhausted += budget.left < 0
        spent = most if budget.left < 0 else budget.amount - budget.left
        self.work_left -= spent + limits.NEED_TRY_WORK + 4 * self._size
        return theorem

    def _equals(self, value: Expr, facts: Facts) -> bool:
        """Whether the facts give the left side this value."""
        budget = work_budget(limits.NEED_PROOF_WORK // 2)
        return proves(self.link.left, value, self.setting_with(facts), "=", budget)

    def _holds_as(self, sides: tuple[Expr, Expr], setting: Setting) -> bool:
        return bool(self._tried(replace(self.link, left=sides[0], right=sides[1]), setting))

    def _enough(self, facts: Facts) -> Facts | None:
        """The fewest of some facts that prove the step. The earlier ones are kept by preference."""
        if not (theorem := self._proof(facts)):
            return None
        self.work_left += self._allowance // 2
        used = [f for f in facts if f.assumption in theorem.hypotheses or isinstance(f.assumption, Arrows)]
        kept = used if self._suffice(used) else facts
        for fact in reversed(kept):
            if self._suffice(rest := [other for other in kept if other is not fact]):
                kept = rest
        # A document's relations can contradict each other, and then they prove anything.
        has_relations = any(fact in self.known for fact in kept if fact not in simple_facts(kept, Arrows))
        return None if has_relations and self._equals(Addition((self.link.left, ONE)), kept) else kept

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

    def _facts(self, claims: Sequence[Independence]) -> Facts:
        usable = (claim for claim in claims if self.candidates.auxiliaries.isdisjoint(claim.x + claim.y))
        facts = (self._placed(self.scope.fact(claim)) for claim in dict.fromkeys(usable))
        return sorted(facts, key=lambda fact: not fact.is_stated)

    def _placed(self, fact: KnownFact) -> KnownFact:
        """A guessed independence is stated where a graph that has it is."""
        claim = fact.assumption
        if fact.is_stated or not isinstance(claim, Independence) or not self._stated_graph:
            return fact
        graph, source = self._stated_graph
        if not all(name in graph.index for name in variables_about(claim)):
            return fact
        follows = holds(graph, claim) if claim.is_plain else proves_independence(claim, Setting(graph))
        return self.scope.fact(claim, source.needs[0].stated) if follows else fact


def _relevant(scope: StepScope, link: Link) -> list[KnownFact]:
    """The facts about the step's variables and functions, and then the relations, the most like it first."""
    charge(3 * len(scope.facts))
    sides = link.left, link.right
    variables = set(variables_in(*sides))
    facts = [
        _about_events(fact, link)
        for fact in scope.facts
        if (not is_given_number(fact.assumption) or (link.relation != "=" and fact.is_stated))
        and not _is_about_other_values(fact.assumption, link)
    ]
    likeness = {position: _likeness(fact, sides) for position, fact in enumerate(facts)}
    ranked = sorted(filter(likeness.get, likeness), key=lambda at: (not facts[at].is_stated, -likeness[at]))
    relations = [facts[position] for position in ranked[: limits.NEED_FACTS]]
    names = variables.union(
        *(variables_about(fact.assumption) for fact in relations[: limits.NEED_RELATIONS])
    )
    listed = [event[:2] for event in events_in(*sides) if isinstance(event.value, Constant)]
    graph = scope.setting.graph
    if graph and variables <= set(graph.names):  # a statement about a confounder bears on the step too
        names |= set(graph.names_in(graph.ancestors(graph.mask(variables))))

    def fits(fact: KnownFact) -> bool:
        match fact.assumption:
            case Independence(x, y):
                return all(any(parts(member)[0] in names for member in side) for side in (x, y))
            case Values(variable, values):
                return variable in names and all(
                    value in values for name, value in listed if name == variable
                )
            case Arrows() as arrows:  # a few arrows in the text don't replace the graph that has them
                named = set(variables_about(arrows))
                return bool(variables) and variables <= named and not (graph and named < set(graph.names))
        return False

    for fact in filter(fits, facts):  # an independence may bring in a variable that another is about
        names |= set(variables_about(fact.assumption)) if isinstance(fact.assumption, Independence) else set()
    return [*list(filter(fits, facts))[: limits.NEED_FACTS], *relations]


def _about_events(fact: KnownFact, link: Link) -> KnownFact:
    """In a step about single events, `P(A) = P(B)` speaks of those, and not of all values of A and B."""
    match fact.assumption:
        case Relation(Prob(outcomes) as left, "=", right) if has_terms(right):
            lone = set(free_symbols(left)).symmetric_difference(free_symbols(right))
            names = {symbol.variable for symbol in lone}.intersection(variables_of(outcomes))
            events = (
                event for event in events_in(link.left, link.right) if isinstance(event.value, Constant)
            )
            if any(event.variable in names - set(variables_in(right)) for event in events):
                true = dict.fromkeys(lone, BINARY[1])
                return fact._replace(
                    assumption=Relation(substitute(left, true), "=", substitute(right, true))
                )
    return fact


def _is_about_other_values(assumption: Assumption, link: Link) -> bool:
    """`P(z) = 0` and `P(y|x) > P(y|x')` aren't meant at all values, only at those written."""
    match assumption:
        case Relation(Prob(outcomes), "=", value) if value == ZERO:
            return all(isinstance(event.value, Symbol) and not event.value.mark for event in outcomes)
        case Relation(Prob() as left, "<" | ">" as sign, Prob() as right):
            is_symmetric = variables_of(left.given) == variables_of(right.given) and any(
                symbol.mark for symbol in free_symbols(left, right)
            )
            side = link.left if link.relation.startswith(sign) else link.right
            return is_symmetric and left not in terms_of(side)
    return False


def _likeness(fact: KnownFact, sides: tuple[Expr, Expr]) -> float:
    """The share of a relation's parts that the step has. It is 0 for any other fact."""
    match fact.assumption:
        case Relation(left, _, right):
            theirs, ours = _shapes(left, right), _shapes(*sides)
            share = len(theirs & ours) / max(1, len(theirs))
            if share or fact.is_tentative or not fact.is_stated:
                return share
            # A premise may still serve in its margins or its parts.
            names = _names(left, right)
            return len(names & _names(*sides)) / len(names) / 4 if _names(left) & _names(*sides) else 0
        case UnitRelation(left, _, right):
            names, ours = _names(left, right), _names(*sides)
            return (
                len(names & ours) / max(1, len(names)) if _names(left) & ours or _names(right) <= ours else 0
            )
    return 0


@lru_cache(maxsize=1024)
def _names(*expressions: Expr) -> frozenset[object]:
    return frozenset([*variables_in(*expressions), *((call.name,) for call in unknown_calls(*expressions))])


@lru_cache(maxsize=1024)
def _shapes(left: Expr, right: Expr) -> frozenset[object]:
    """Each outcome with the variables of its world and its conditions, and each function."""
    terms = (with_subscripts(term) for side in (left, right) for term in terms_of(without_means(side)))
    found: set[object] = {
        (name, frozenset(variables_of(world)), frozenset(variables_of(term.given)))
        for term in terms
        for name, _, world in term.outcomes
    }
    return frozenset(found | {call.name for call in unknown_calls(left, right)})
