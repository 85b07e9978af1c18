"""The ordinary assumptions that a step's shape suggests. These are guesses, for the kernel to try."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, islice, permutations, product
from typing import TypeVar

from symcausal.base import limits
from symcausal.elaborate.context import SAMPLE_POINT
from symcausal.elaborate.laws import LAW
from symcausal.expr.assumptions import Arrows, UnitRelation, Values
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import (
    ZERO,
    Call,
    Constant,
    Event,
    Events,
    Expr,
    Independence,
    Outcome,
    Prob,
    Quantity,
    Sum,
    Symbol,
    events_in,
    is_causal,
    is_counterfactual,
    own_events,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.expr.values import in_order
from symcausal.expr.worlds import is_nested, parts, potential, with_subscripts
from symcausal.graph.mixed import Edge
from symcausal.rules.blocks import key

# Variables that stand for the choice of a distribution or a sample. Anything may depend on them.
AUXILIARY = (LAW, SAMPLE_POINT)

Group = list[Independence]
Term = TypeVar("Term", bound=Expr)


class Candidates:
    """The guesses for one step. Of each kind, the more natural come first."""

    def __init__(self, left: Expr, right: Expr) -> None:
        self.sides = left, right
        self.variables = variables_in(left, right)
        self.has_worlds = is_counterfactual(left, right)
        self.is_causal = is_causal(left, right)
        self.auxiliaries = set(AUXILIARY).intersection(self.variables)
        others = [name for name in self.variables if name not in self.auxiliaries]
        self.auxiliary_edges = list(product(sorted(self.auxiliaries), others))

    @cached_property
    def terms(self) -> list[list[Prob]]:
        """Each side's probabilities, with means written out. The side that is split further comes first."""
        found = (
            [t for t in terms_of(without_means(side)) if not t.is_indicator] for side in self.sides[::-1]
        )
        sides = [list(map(with_subscripts, each)) if self.has_worlds else each for each in found]
        return sorted(sides, key=len, reverse=True)

    @cached_property
    def changed(self) -> list[list[Prob]]:
        return unshared(self.terms)

    @cached_property
    def listed(self) -> dict[str, list[Constant]]:
        return _listed(self.sides)

    def values(self, domains: Domains, others: Sequence[Expr]) -> list[Values]:
        """For each undeclared variable, the values that the step and some premises list, or else two."""
        listed = _listed([*self.sides, *others])
        nodes = [node for side in self.sides for node in walk(side)]
        averaged = (node.value for node in nodes if isinstance(node, Quantity))
        numbers = {value.variable for value in averaged if isinstance(value, Outcome)}
        paired = {symbol.variable for symbol in free_symbols(*self.sides) if symbol.mark}
        found = []
        measured = {event.variable for terms in self.terms for term in terms for event in term.outcomes}
        measured |= {symbol.variable for node in nodes if isinstance(node, Sum) for symbol in node.symbols}
        measured |= numbers | set(variables_in(*others))
        for call in (node for node in nodes if isinstance(node, Call) and node.name == "<"):
            if ZERO not in call.arguments:  # a threshold suggests many values
                measured -= set(variables_in(call))
        for name in (
            name for name in self.variables if name in measured - self.auxiliaries and not domains.of(name)
        ):
            values = listed.get(name, [])
            if sum(value.number is None for value in self.listed.get(name, [])) > 1:
                values = [value for value in values if value.number is None or value in self.listed[name]]
            if set(values) <= set(BINARY) and (values or name in numbers | paired):
                found.append(Values(name, BINARY))
            elif len(values) > 1:
                found.append(Values(name, tuple(in_order(values))))
        return found

    @cached_property
    def exchanges(self) -> list[Group]:
        """For a step that only changes the conditions of some terms: what each change needs."""
        outcomes = [Counter(frozenset(_members(term.outcomes)) for term in side) for side in self.changed]
        return self._paired if outcomes[0] == outcomes[1] else []

    @cached_property
    def _paired(self) -> list[Group]:
        def distance(pair: tuple[Prob, ...]) -> int:
            return len(set(pair[0].events) ^ set(pair[1].events))

        pairs: list[tuple[Prob, Prob]] = []
        for first, second in sorted(product(*self.changed), key=distance):
            is_taken = any(first is one or second is other for one, other in pairs)
            if not is_taken and set(_members(first.outcomes)) == set(_members(second.outcomes)):
                pairs.append((first, second))
        return [[claim for pair in pairs for claim in _between(*pair, way)] for way in (0, 1)]

    def exchangeabilities(self) -> Iterator[Group]:
        """Given all the covariates: the likeliest claims alone, then all. Then given fewer."""
        for group in self.exchangeable[:1]:
            yield from ([claim] for claim in group[: limits.NEED_SINGLES])
            yield group
        yield from (group[:1] for group in self.exchangeable[1:])

    def unusual(self) -> Iterator[Group]:
        factored = [self._of_factors(side) for side in (0, 1)]
        yield from (*factored, *self._paired, *self.exchangeable[1:])
        yield [*self.actions(), *chain(*self.exchangeable[:1]), *factored[0], *self._paired[0]]

    def _of_factors(self, side: int) -> Group:
        """Each new factor is independent of all else that it could have been conditioned on."""
        every = [term for terms in self.terms for term in terms]
        found = []
        for term in (term for term in self.changed[side] if not is_nested(term.events)):
            outcomes, given, do = (_members(part) for part in (term.outcomes, term.given, term.do))
            later = _reached(self.terms[side], outcomes)
            named = {parts(member)[0] for member in (*later, *given, *do)}
            events = (event for other in every for event in other.outcomes + other.given)
            others = _members(e for e in events if e.variable not in named and not is_nested([e]))
            found += [Independence(outcomes, others, do + given, do)] if others else []
        return found

    def actions(self) -> Group:
        """The rules by which each factor on one side would come from the interventions on the other."""
        found: Group = []
        for terms, others in permutations(self.changed):
            for term, do in product(terms, dict.fromkeys(other.do for other in others if other.do)):
                acted = variables_of(do)
                is_clear = all(e in do for e in term.given if e.variable in acted)
                if is_clear and set(term.do) < set(do) and set(acted).isdisjoint(variables_of(term.outcomes)):
                    given = tuple(event for event in term.given if event.variable not in acted)
                    found += _between(Prob(term.outcomes, given, do), term, 0)
        return found

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Each variable in each of its worlds, with a symbol for the value of a nested outcome."""
        found = []
        for term in (term for terms in self.terms[::-1] for term in terms if self.has_worlds):
            for name, value, world in own_events(term):
                settings = value.world if isinstance(value, Outcome) else world
                flat = (Event(n, Symbol(n) if isinstance(v, Outcome) else v) for n, v, _ in settings)
                found += [Outcome(name, tuple(flat))] if settings else []
        return list(dict.fromkeys(found))

    @cached_property
    def exchangeable(self) -> list[Group]:
        """The usual assumptions about potential outcomes, given all the covariates and then fewer."""
        involved = {name for each in self.outcomes for name in (each.variable, *variables_of(each.world))}
        covariates = [name for name in self.variables if name not in involved]
        sets = (some for size in range(len(covariates), -1, -1) for some in combinations(covariates, size))
        chosen = islice(sets, limits.NEED_CONDITIONS if self.outcomes else 0)
        return [list(islice(self._exchangeable(given), limits.NEED_CANDIDATES)) for given in chosen]

    def _exchangeable(self, covariates: tuple[str, ...]) -> Iterator[Independence]:
        families: dict[Outcome, list[Outcome]] = defaultdict(list)
        for outcome in self.outcomes:
            families[Outcome(outcome.variable, _generic(outcome.world))].append(outcome)
        factors = [term for term in self.terms[0] if not is_counterfactual(term)]
        for family, members in families.items():
            outcome = members[0] if len(members) == 1 else family
            for place, (treatment, *_) in enumerate(outcome.world):
                earlier = (potential(name, (), value) for name, value, _ in outcome.world[:place])
                later = _reached(factors, [treatment]) if len(outcome.world) > 1 else ()
                given = (
                    *earlier,
                    *(self._as_seen(name, outcome) for name in covariates if name not in later),
                )
                yield Independence((potential(*outcome),), (treatment,), given)
            for name in (name for name in covariates if name in self.listed):
                others = tuple(other for other in covariates if other != name)
                yield Independence((potential(*outcome),), (name,), others)
        for first, second in combinations(families, 2):
            other = potential(second.variable, _generic(second.world, "'"))
            yield Independence((potential(*first),), (other,), covariates)
        observed = variables_of(event for terms in self.terms for term in terms for event in term.given)
        for treatment in dict.fromkeys(name for name, _ in self.effects if name in observed):
            others = tuple(potential(*each) for each in self.outcomes if each.variable != treatment)
            if len({parts(member)[0] for member in others}) > 1:
                yield Independence(others, (treatment,), covariates)
        for family, members in families.items():
            if len(members) > 1:
                together = tuple(potential(*member) for member in members)
                yield Independence(together, variables_of(family.world), covariates)
                yield Independence(together[:1], together[1:2], covariates)

    def _as_seen(self, covariate: str, outcome: Outcome) -> str:
        """A covariate that has several values in the step, at the one where the outcome is observed."""
        terms = (term for side in self.terms for term in side if not is_counterfactual(term))
        seen = (term.given for term in terms if outcome.variable in variables_of(term.outcomes))
        values = {value for given in seen for name, value, _ in given if name == covariate}
        listed = self.listed.get(covariate, [])
        is_context = len(listed) > 1 and len(values) == 1 and values <= set(listed)
        return potential(covariate, (), values.pop()) if is_context else covariate

    def exclusions(self) -> list[UnitRelation]:
        """That a setting which one side has and the other lacks has no effect."""
        sides = [
            {
                Outcome(event.variable, event.world): term.given
                for term in terms
                for event in term.outcomes + term.given
                if not is_nested([event])
            }
            for terms in self.changed
        ]
        found = []
        for side, other in permutations(sides):
            for full, part in product(side, other):
                if full not in other and full.variable == part.variable and set(part.world) < set(full.world):
                    kept = tuple(event for event in full.world if event in part.world + other[part])
                    found.append((full, Outcome(full.variable, kept)))
        return [UnitRelation(Quantity(full), "=", Quantity(part)) for full, part in found if full != part]

    def monotonicities(self) -> list[UnitRelation]:
        """That a treatment never lowers an outcome."""
        families = dict.fromkeys(
            (outcome.variable, outcome.world[0].variable)
            for outcome in self.outcomes
            if len(outcome.world) == 1 and outcome.world[0].value in BINARY
        )
        return [
            UnitRelation(treated, ">=", untreated)
            for name, treatment in families
            for untreated, treated in [[Quantity(Outcome(name, (Event(treatment, v),))) for v in BINARY]]
        ]

    @property
    def effects(self) -> list[Edge]:
        """Each treatment with the variables that have it in a subscript."""
        return [(event.variable, outcome.variable) for outcome in self.outcomes for event in outcome.world]

    def complete_graph(self) -> Arrows:
        """Every edge that a graph could have, first those that the terms suggest."""
        suggested = [
            *self.auxiliary_edges,
            *self.effects,
            *edges_of([term for side in self.terms for term in side]),
        ]
        below = {name: {name} for name in self.variables}
        directed = []
        for parent, child in dict.fromkeys([*suggested, *permutations(self.variables, 2)]):
            if parent not in below[child]:
                directed.append((parent, child))
                for reached in below.values():
                    reached |= below[child] if parent in reached else set()
        bidirected = tuple(combinations(self.variables, 2)) if self.is_causal else ()
        return Arrows(tuple(directed), bidirected, tuple(self.variables))


def edges_of(terms: Sequence[Prob]) -> list[Edge]:
    """From what each term sets, and then from what it observes, to its outcomes."""
    causes = [*((term, term.do) for term in terms), *((term, term.given) for term in terms)]
    return [
        (cause.variable, e.variable) for term, events in causes for cause in events for e in term.outcomes
    ]


def in_context(claim: Independence, events: Sequence[Event]) -> Independence:
    """The claim at just those values of its conditions that a step is about.

    A step about single events says nothing of contexts, so its claim stays as it is.
    """
    values: dict[str, set[object]] = defaultdict(set)
    for name, value, _ in events:
        values[name].add(value)
    only = {
        name: v for name, seen in values.items() for v in seen if len(seen) == 1 and isinstance(v, Constant)
    }
    if claim.cut_into or claim.cut_out_of or all(member in only for member in claim.x):
        return claim
    return claim._replace(given=tuple(potential(m, (), only[m]) if m in only else m for m in claim.given))


def _listed(expressions: Sequence[Expr]) -> dict[str, list[Constant]]:
    found: dict[str, list[Constant]] = {}
    for name, value in dict.fromkeys(event[:2] for event in events_in(*expressions)):
        if isinstance(value, Constant):
            found.setdefault(name, []).append(value)
    return found


def unshared(sides: Sequence[list[Term]]) -> list[list[Term]]:
    """Each side's terms that it has more often than the other."""
    first, second = (Counter(map(key, side)) for side in sides)
    extra = first - second, second - first
    return [
        list(dict.fromkeys(t for t in side if key(t) in more))
        for side, more in zip(sides, extra, strict=True)
    ]


def _members(events: Iterable[Event]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(potential(event.variable, event.world) for event in events))


def _generic(world: Events, mark: str = "") -> Events:
    return tuple(Event(name, Symbol(name, mark)) for name in variables_of(world))


def _reached(terms: Sequence[Prob], start: Iterable[str]) -> list[str]:
    """The members, and all that some factors condition on them, directly or not."""
    found = list(start)
    for member in found:  # grows as it goes
        for term in terms:
            if member in _members(term.given + term.do):
                found += [each for each in _members(term.outcomes) if each not in found]
    return found


def _between(first: Prob, second: Prob, way: int) -> Iterator[Independence]:
    """The conditions under which both terms come down to what they share.

    There are two ways to drop an action beside an observation: it reaches neither, or it may be observed.
    """
    if is_nested(first.events + second.events):
        return
    outcomes = _members(first.outcomes)
    for term, other in ((first, second), (second, first)):
        known = {event._replace(world=()) if event in other.do else event for event in other.given + other.do}
        seen = _members(event for event in term.given if event in known)
        kept = _members(event for event in term.do if event in other.do)
        observed = _members(event for event in term.do if event in other.given)
        idle = _members(event for event in term.do if event not in known)
        extra = _members(event for event in term.given if event not in known)
        do = kept + observed + idle
        if extra and not set(extra) & {*seen, *outcomes}:
            yield Independence(outcomes, extra, do + seen, do)
        if idle and seen and way:
            yield Independence(outcomes, idle, kept + observed + seen, kept + observed, idle)
            yield Independence(outcomes, idle, kept + observed + seen, kept + observed)
        elif idle:
            yield Independence(outcomes + seen, idle, kept + observed, do)
        if observed:
            yield Independence(outcomes, observed, kept + seen, kept, observed)
