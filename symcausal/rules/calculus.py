"""The rules that change one term, and the shortest way to rewrite one term as another with them."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import LimitReached
from symcausal.expr.nodes import Events, Independence, Prob, events_in, is_counterfactual, variables_of
from symcausal.expr.worlds import potential
from symcausal.graph.separation import exchangeable, holds
from symcausal.kernel.forms import Form
from symcausal.kernel.setting import Setting
from symcausal.prover.closure import closure
from symcausal.prover.prove import proves, proves_independence, term_forms
from symcausal.rules import worlds
from symcausal.rules.blocks import key
from symcausal.rules.probability import without
from symcausal.rules.steps import Step

_SMALL_GRAPH = 200  # variables


class Exchange(NamedTuple):
    """One rule's change to the conditions of a term. It is valid if `condition` holds.

    Consistency and exclusion have no independence as their condition.
    """

    rule: str
    before: Prob
    after: Prob
    changed: Events
    condition: Independence | None


class Calculus:
    """The do-calculus and the counterfactual rules, in one setting."""

    def __init__(
        self, setting: Setting, preferred: frozenset[str] = frozenset(), may_act: bool = True
    ) -> None:
        self.setting = setting
        self.graph = setting.graph
        self.preferred = preferred  # rules that win a tie between equally short routes
        self.may_act = may_act  # whether a route may pass through a term with `do`
        self._cores: dict[Prob, list[Prob]] = {}
        self._reduced: dict[Prob, Prob] = {}
        self._routes: dict[tuple[Prob, Prob], list[Exchange] | None] = {}
        self._forms: dict[Prob, list[Form]] = {}
        self._allowed: dict[Independence, bool] = {}

    def exchange(self, before: Prob, after: Prob) -> Exchange | None:
        """The rule whose two sides look like these terms, whether or not its condition holds."""
        if not (before.is_simple and after.is_simple):
            charge(max(limits.ATTEMPT_WORK, len(events_in(before, after))))
            found = worlds.shape(before, after, self.setting) if is_counterfactual(before, after) else None
            return found and Exchange(found[0], before, after, *found[1:])
        if set(before.outcomes) != set(after.outcomes):
            return None
        for fuller, other in ((before, after), (after, before)):
            if without(other.do, fuller.do):
                continue
            actions = without(fuller.do, other.do)
            extra, lacking = without(fuller.given, other.given), without(other.given, fuller.given)
            if extra and not actions and not lacking:
                rule, changed = "rule1" if fuller.do else "independence", extra
            elif actions and not extra and set(lacking) in (set(), set(actions)):
                rule, changed = "rule2" if lacking else "rule3", actions
            else:
                continue
            return Exchange(rule, before, after, changed, self._condition(rule, fuller, changed))
        return None

    def _condition(self, rule: str, fuller: Prob, changed: Events) -> Independence:
        y, z = variables_of(fuller.outcomes), variables_of(changed)
        observed = without(fuller.given, changed)
        x, w = variables_of(without(fuller.do, changed)), variables_of(observed)
        if rule == "independence":
            values = {e.variable: e.value for e in observed if e in self.setting.fixed_conditions}
            if values and not self._implies(Independence(y, z, w)):
                return Independence(y, z, tuple(potential(name, (), values.get(name)) for name in w))
        if rule != "rule3":
            return Independence(y, z, x + w, x, z if rule == "rule2" else ())
        if graph := self.graph:  # an action that leads to an observation keeps its arrows
            above = graph.names_in(graph.ancestors(graph.mask(w), graph.mask(x)) & graph.mask(z))
            return Independence(y, z, x + w, x + tuple(name for name in z if name not in above))
        return Independence(y, z, x + w, x + z)

    def allows(self, exchange: Exchange) -> bool:
        condition = exchange.condition
        self._charge_search()
        if condition is None:
            terms = exchange.before, exchange.after
            fits = exchange.rule == "consistency" or worlds.follows_by_exclusion(*terms, self.graph)
            return fits and self._agree(*terms)
        are_simple = exchange.before.is_simple and exchange.after.is_simple
        if not (are_simple and condition.is_plain):
            if not (are_simple or self._agree(exchange.before, exchange.after)):
                return False
            if condition not in self._allowed:
                is_stated = any(worlds.covers(claim, condition) for claim in self.setting.potential)
                self._allowed[condition] = is_stated or proves_independence(condition, self.setting)
            return self._allowed[condition]
        if exchange.rule == "independence":
            return self._implies(condition)
        if self.graph:
            return holds(self.graph, condition)
        # With no graph, a rule's condition can be assumed.
        is_assumed = any(claim.cut_into or claim.cut_out_of for claim in self.setting.assumptions)
        return is_assumed and proves(exchange.before, exchange.after, self.setting)

    def _charge_search(self) -> None:
        """On a small graph, a search of it is paid for by the move that asks."""
        if self.graph and len(self.graph.names) > _SMALL_GRAPH:
            charge(len(self.graph.names) // 3)

    def _implies(self, claim: Independence) -> bool:
        if self.graph and holds(self.graph, claim):
            return True
        return bool(self.setting.assumptions) and closure(self.setting).implies(*claim[:3])

    def _agree(self, first: Prob, second: Prob) -> bool:
        for term in (first, second):
            if term not in self._forms:
                charge(4 * limits.ATTEMPT_WORK)
                self._forms[term] = []
                with suppress(LimitReached):
                    self._forms[term] += term_forms(term, self.setting)
        return any(form in self._forms[second] for form in self._forms[first])

    def without_subscripts(self, term: Prob) -> Prob | None:
        """An equal term that lies in one world, observed if it can be."""
        guesses = (guess for guess in worlds.simple_guesses(term, self.graph) if self._agree(term, guess))
        return next((guess for guess in guesses if self.route(term, guess) is not None), None)

    def valid(self, before: Prob, after: Prob) -> Exchange | None:
        exchange = self.exchange(before, after)
        return exchange if exchange and self.allows(exchange) else None

    def core(self, term: Prob) -> Prob:
        """The form that equal terms share: rule 2 makes every action that it can, and rule 3 drops any."""
        return self._way_to_core(term)[-1]

    def reduced(self, term: Prob) -> Prob:
        """An equal term that mentions only the variables that it depends on, in the same roles."""
        if term not in self._reduced and not term.is_simple:
            simple = self.without_subscripts(term) if is_counterfactual(term) else None
            self._reduced[term] = simple or term
        if term not in self._reduced:
            if self.setting.assumptions and not term.do and term.is_simple:
                needed = set(
                    closure(self.setting).relevant(variables_of(term.outcomes), variables_of(term.given))
                )
            else:
                needed = set(variables_of(self.core(term).events))
            given, do = (tuple(e for e in part if e.variable in needed) for part in (term.given, term.do))
            trial = Prob(term.outcomes, given, do)
            self._reduced[term] = term if self.route(term, trial) is None else trial
        return self._reduced[term]

    def _way_to_core(self, term: Prob) -> list[Prob]:
        way = self._cores.get(term)
        if way is None:
            if (graph := self.graph) and term.is_simple:
                outcomes, do, given = (
                    graph.mask(variables_of(p)) for p in (term.outcomes, term.do, term.given)
                )
                self._charge_search()
                acted = exchangeable(graph, outcomes, do, given)
                causes = graph.ancestors(outcomes | given & ~acted, do | acted)

                def among(events: Events, variables: int) -> Events:
                    return tuple([event for event in events if variables >> graph.index[event.variable] & 1])

                seen, actions = among(term.given, ~acted), term.do + among(term.given, acted)
                way = [Prob(term.outcomes, seen, do) for do in (actions, among(actions, causes))]
            way = self._cores[term] = way or [term]
        return way

    def route(self, start: Prob, goal: Prob) -> list[Exchange] | None:
        """The fewest valid exchanges that turn one term into the other, or None."""
        if key(start) == key(goal):
            return []
        if (start, goal) not in self._routes:
            self._routes[start, goal] = self._search(start, goal)
        return self._routes[start, goal]

    def steps(self, start: Prob, goal: Prob) -> list[Step] | None:
        """The route, as steps on the term alone."""
        route = self.route(start, goal)
        return (
            None if route is None else [Step(e.after, e.rule, e.before, e.after, e.condition) for e in route]
        )

    def _search(self, start: Prob, goal: Prob) -> list[Exchange] | None:
        if not (start.is_simple and goal.is_simple) or (self.setting.potential and (start.do or goal.do)):
            return self._search_worlds(start, goal)
        if not (self.graph or self.setting.assumptions) or set(start.outcomes) != set(goal.outcomes):
            return None
        if direct := self.exchange(start, goal):
            # Terms that one rule relates are equal only if its condition holds.
            return [direct] if self.allows(direct) else None
        if not self.setting.assumptions and key(self.core(start)) != key(self.core(goal)):
            return None
        stops = (goal, *_mixtures(start, goal), *self._way_to_core(start), *self._way_to_core(goal))
        return self._shortest(start, goal, stops)

    def _search_worlds(self, start: Prob, goal: Prob) -> list[Exchange] | None:
        if worlds.values_of(start.outcomes) != worlds.values_of(goal.outcomes):
            return None
        if direct := self.valid(start, goal):
            return [direct]
        if not self._agree(start, goal):
            return None
        stops = [stop for stop in worlds.stops_between(start, goal, self.graph) if self._agree(start, stop)]
        if not (start.do or goal.do) and (route := self._shortest(start, goal, (goal, *stops))):
            return route
        stops += [acted for stop in stops if (acted := worlds.with_do(stop))]
        cores = [core for stop in (start, goal, *stops) if stop.is_simple for core in self._way_to_core(stop)]
        return self._shortest(start, goal, (goal, *stops, *cores))

    def _shortest(self, start: Prob, goal: Prob, stops: Iterable[Prob]) -> list[Exchange] | None:
        unvisited: dict[Hashable, Prob] = {}
        for stop in (stop for stop in stops if self.may_act or not stop.do):
            unvisited.setdefault(key(stop), stop)
        unvisited.pop(key(start), None)
        level: list[tuple[Prob, list[Exchange]]] = [(start, [])]
        while level:
            reached = [
                (stop, [*way, exchange])
                for term, way in level
                for stop in unvisited.values()
                if (exchange := self.valid(term, stop))
            ]
            reached.sort(key=lambda found: not any(step.rule in self.preferred for step in found[1]))
            level = [(stop, way) for stop, way in reached if unvisited.pop(key(stop), None)]
            for stop, way in level:
                if stop is goal:
                    return way
        return None


def _mixtures(start: Prob, goal: Prob) -> Iterator[Prob]:
    """Terms in which some kinds of change between the two have been made, and the others not."""
    old, new = (
        {**dict.fromkeys(term.given, "given"), **dict.fromkeys(term.do, "do")} for term in (start, goal)
    )
    kinds = {event: (old.get(event), new.get(event)) for event in {**old, **new}}
    changes = list(dict.fromkeys(kind for kind in kinds.values() if kind[0] != kind[1]))
    for size in range(1, len(changes)):
        for made in combinations(changes, size):
            roles = {event: kind[kind in made] for event, kind in kinds.items()}
            given, do = (tuple(e for e, has in roles.items() if has == role) for role in ("given", "do"))
            yield Prob(start.outcomes, given, do)
